//! The drop-down console: one editable line, its history, Tab completion and scrollback.

use std::collections::VecDeque;

use winit::keyboard::KeyCode;

use crate::canvas::Area;
use crate::layer::{Colour, Layer};
use crate::line::Line;
use crate::text::{Cell, Typeface, wrap};

const PROMPT: &str = "> ";
const MOST_LINES: usize = 500;
const LONGEST_LINE: usize = 1000;
/// Rows that Page Up and Page Down move by: fewer than the console shows at 640×360.
const PAGE: usize = 8;
const GREETING: &str = "Tab completes, Up recalls, Page Up scrolls, Esc closes.";

pub struct Console {
    completions: Vec<String>,
    line: Line,
    /// Newest first, as is `output`.
    history: VecDeque<String>,
    /// Which entry of the history is being shown, and the line that was being typed before.
    recalled: Option<(usize, Vec<char>)>,
    output: VecDeque<(Vec<char>, Colour)>,
    /// Rows scrolled back from the newest.
    scroll: usize,
}

impl Console {
    /// `completions` are words or whole commands.
    pub fn new(completions: Vec<String>) -> Self {
        let (history, output) = Default::default();
        let mut console =
            Self { completions, line: Line::new(LONGEST_LINE), history, recalled: None, output, scroll: 0 };
        console.add_output(GREETING, Colour::MUTED);
        console
    }

    pub fn print(&mut self, text: &str) {
        self.add_output(text, Colour::TEXT);
    }

    fn add_output(&mut self, text: &str, colour: Colour) {
        for line in text.split('\n') {
            let printable =
                line.chars().map(|character| if character.is_control() { ' ' } else { character });
            self.output.push_front((printable.take(LONGEST_LINE).collect(), colour));
            self.output.truncate(MOST_LINES);
        }
    }

    /// Takes a key and the text that it types, and returns the line if that submitted one.
    pub fn key(&mut self, key: KeyCode, text: &str) -> Option<String> {
        match key {
            KeyCode::Enter | KeyCode::NumpadEnter => return self.submit(),
            KeyCode::Tab => self.complete(),
            KeyCode::ArrowUp => self.recall_older(),
            KeyCode::ArrowDown => self.recall_newer(),
            KeyCode::PageUp => self.scroll += PAGE,
            KeyCode::PageDown => self.scroll = self.scroll.saturating_sub(PAGE),
            _ => self.line.key(key, text),
        }
        None
    }

    fn submit(&mut self) -> Option<String> {
        let line = self.line.trimmed();
        self.line.set(Vec::new());
        (self.recalled, self.scroll) = (None, 0);
        if line.is_empty() {
            return None;
        }
        self.add_output(&format!("{PROMPT}{line}"), Colour::ACCENT);
        if self.history.front() != Some(&line) {
            self.history.push_front(line.clone());
            self.history.truncate(MOST_LINES);
        }
        Some(line)
    }

    fn recall_older(&mut self) {
        let index = self.recalled.as_ref().map_or(0, |(index, _)| index + 1);
        if let Some(entry) = self.history.get(index) {
            let replaced = self.line.set(entry.chars().collect());
            self.recalled = Some((index, self.recalled.take().map_or(replaced, |(_, draft)| draft)));
        }
    }

    fn recall_newer(&mut self) {
        match self.recalled.take() {
            Some((0, draft)) => drop(self.line.set(draft)),
            Some((index, draft)) => {
                self.line.set(self.history[index - 1].chars().collect());
                self.recalled = Some((index - 1, draft));
            }
            None => {}
        }
    }

    /// Completes the longest run of words before the cursor that begins any completion, ignoring case.
    fn complete(&mut self) {
        let starts = (0..=self.line.cursor)
            .filter(|&at| at == 0 || (at < self.line.cursor && self.line.characters[at - 1] == ' '));
        let found = starts.map(|start| (start, self.candidates(start))).find(|(_, found)| !found.is_empty());
        let Some((start, found)) = found else { return };
        if let [only] = &found[..] {
            return self.line.replace(start, &format!("{only} "));
        }
        let shared = |other: &String| {
            found[0].chars().zip(other.chars()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
        };
        let length = found.iter().map(shared).min().unwrap_or(0);
        self.line.replace(start, &found[0].chars().take(length).collect::<String>());
        self.add_output(&found.join("  "), Colour::MUTED);
    }

    /// The completions of the text from `start` to the cursor, each cut at the end of the word being typed.
    fn candidates(&self, start: usize) -> Vec<String> {
        let typed = String::from_iter(&self.line.characters[start..self.line.cursor]);
        let cut = |completion: &String| {
            let (head, rest) = completion.split_at_checked(typed.len())?;
            head.eq_ignore_ascii_case(&typed)
                .then(|| format!("{head}{}", rest.split(' ').next().unwrap_or(rest)))
        };
        let mut found: Vec<_> = self.completions.iter().filter_map(cut).collect();
        found.sort();
        found.dedup();
        found
    }

    pub fn draw(&mut self, typeface: &mut Typeface, cell: Cell, area: Area) -> Layer {
        let mut layer = Layer::panel(area);
        let columns = (area.width / cell.width).saturating_sub(2).max(PROMPT.len() + 1);
        let (x, prompt_y) = (cell.width, area.height.saturating_sub(cell.height() + cell.width / 2));
        let rule_y = prompt_y.saturating_sub(cell.width / 2);
        layer.fill(Area { x: 0, y: rule_y, width: area.width, height: 1 }, Colour::RULE);

        let rows: Vec<_> = self
            .output
            .iter()
            .flat_map(|(line, colour)| {
                wrap(line, columns as f32, |_| 1.0).into_iter().rev().map(move |row| (&line[row], *colour))
            })
            .collect();
        let shown = rule_y.saturating_sub(2) / cell.height();
        self.scroll = self.scroll.min(rows.len().saturating_sub(shown));
        for (age, (row, colour)) in (1..=shown).zip(&rows[self.scroll..]) {
            layer.write(
                typeface,
                cell,
                (x, rule_y - 2 - age * cell.height()),
                &String::from_iter(*row),
                *colour,
            );
        }

        let hidden = (self.line.cursor + PROMPT.len() + 1).saturating_sub(columns);
        let line_x = x + cell.width_of(PROMPT);
        layer.write(typeface, cell, (x, prompt_y), PROMPT, Colour::ACCENT);
        layer.write(
            typeface,
            cell,
            (line_x, prompt_y),
            &String::from_iter(&self.line.characters[hidden..]),
            Colour::TEXT,
        );
        let cursor_x = line_x + (self.line.cursor - hidden) * cell.width;
        layer.fill(
            Area { x: cursor_x, y: prompt_y, width: cell.width / 4, height: cell.height() },
            Colour::ACCENT,
        );
        layer
    }
}

#[cfg(test)]
mod tests {
    use KeyCode::*;

    use super::*;

    fn console() -> Console {
        Console::new(
            ["cloudRtt basic", "cloudRtt direct", "lateWarp", "latencyPatch"].map(String::from).into(),
        )
    }

    /// Types `text`, then presses `keys` and Enter.
    fn enter(console: &mut Console, text: &str, keys: &[KeyCode]) -> Option<String> {
        console.key(KeyA, text);
        keys.iter().for_each(|&key| assert_eq!(console.key(key, ""), None));
        console.key(Enter, "\r")
    }

    #[test]
    fn editing_works_on_characters_and_stops_at_both_ends() {
        let keys = [Delete, ArrowRight, ArrowLeft, Backspace, Home, ArrowLeft, Backspace, Delete];
        assert_eq!(enter(&mut console(), "x50µs", &keys).unwrap(), "50s");
        assert_eq!(enter(&mut console(), "  ", &[]), None);
    }

    #[test]
    fn history_goes_back_and_returns_to_the_unfinished_line() {
        let mut console = console();
        for line in ["one", "two", "two"] {
            enter(&mut console, line, &[]);
        }
        assert_eq!(enter(&mut console, "", &[ArrowUp, ArrowUp, ArrowUp]).unwrap(), "one");
        assert_eq!(
            enter(&mut console, "dr", &[ArrowUp, ArrowUp, ArrowDown, ArrowDown, ArrowDown]).unwrap(),
            "dr"
        );
    }

    #[test]
    fn tab_completes_one_word_as_far_as_it_is_certain() {
        let cases = [
            ("CLOUD", "cloudRtt"),
            ("cloudrtt d", "cloudRtt direct"),
            ("get latew", "get lateWarp"),
            ("la", "late"),
            ("é", "é"),
        ];
        for (typed, completed) in cases {
            assert_eq!(enter(&mut console(), typed, &[Tab]).unwrap(), completed);
        }
    }

    #[test]
    fn lines_and_scrollback_are_bounded() {
        let mut console = console();
        console.print(&"line\n".repeat(10 * MOST_LINES));
        assert_eq!(console.output.len(), MOST_LINES);
        assert_eq!(enter(&mut console, &"x".repeat(10 * LONGEST_LINE), &[]).unwrap().len(), LONGEST_LINE);
    }
}
