// Keys go by position, as Linux's evdev codes, so WASD stays under the hand on any layout.

/** @param {string} prefix @param {string} names */
const each = (prefix, names) => [...names].map((name) => prefix + name);

/** Runs of keys whose codes are consecutive, by the code of the first. @type {[number, string[]][]} */
const RUNS = [
  [1, ["Escape", ...each("Digit", "1234567890"), "Minus", "Equal", "Backspace", "Tab"]],
  [16, [...each("Key", "QWERTYUIOP"), "BracketLeft", "BracketRight", "Enter", "ControlLeft"]],
  [30, [...each("Key", "ASDFGHJKL"), "Semicolon", "Quote", "Backquote", "ShiftLeft", "Backslash"]],
  [44, [...each("Key", "ZXCVBNM"), "Comma", "Period", "Slash", "ShiftRight", "NumpadMultiply"]],
  [56, ["AltLeft", "Space", "CapsLock", ...each("F", "123456789"), "F10", "NumLock", "ScrollLock"]],
  [71, [...each("Numpad", "789"), "NumpadSubtract", ...each("Numpad", "456"), "NumpadAdd"]],
  [79, [...each("Numpad", "1230"), "NumpadDecimal"]],
  [86, ["IntlBackslash", "F11", "F12"]],
  [96, ["NumpadEnter", "ControlRight", "NumpadDivide", "PrintScreen", "AltRight"]],
  [102, ["Home", "ArrowUp", "PageUp", "ArrowLeft", "ArrowRight", "End", "ArrowDown", "PageDown"]],
  [110, ["Insert", "Delete"]],
  [119, ["Pause"]],
  [125, ["MetaLeft", "MetaRight", "ContextMenu"]],
];

/** By `KeyboardEvent.code`. */
export const KEYS = new Map(RUNS.flatMap(([first, names]) => names.map((name, index) => [name, first + index])));

/** By `MouseEvent.button`: left, middle, right, back and forward. */
export const BUTTONS = [0x110, 0x112, 0x111, 0x113, 0x114];
