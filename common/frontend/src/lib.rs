//! The window, input, overlay and console.
