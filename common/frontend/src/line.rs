//! Text being typed, and the cursor in it.

use winit::keyboard::KeyCode;

pub struct Line {
    pub characters: Vec<char>,
    pub cursor: usize,
    longest: usize,
}

impl Line {
    pub fn new(longest: usize) -> Self {
        Self { characters: Vec::new(), cursor: 0, longest }
    }

    /// Its text without the spaces around it.
    pub fn trimmed(&self) -> String {
        String::from_iter(&self.characters).trim().to_owned()
    }

    /// It as a number, with either a point or a comma before the decimals.
    pub fn number(&self) -> Option<f64> {
        self.trimmed().replace(',', ".").parse().ok()
    }

    /// Takes a key and the text that it types.
    pub fn key(&mut self, key: KeyCode, text: &str) {
        match key {
            KeyCode::ArrowLeft => self.cursor = self.cursor.saturating_sub(1),
            KeyCode::ArrowRight => self.cursor = self.characters.len().min(self.cursor + 1),
            KeyCode::Home => self.cursor = 0,
            KeyCode::End => self.cursor = self.characters.len(),
            KeyCode::Backspace => self.replace(self.cursor.saturating_sub(1), ""),
            KeyCode::Delete if self.cursor < self.characters.len() => {
                self.characters.remove(self.cursor);
            }
            _ => self.replace(self.cursor, text),
        }
    }

    /// Puts `text` in place of everything from `start` to the cursor.
    pub fn replace(&mut self, start: usize, text: &str) {
        let room = self.longest.saturating_sub(self.characters.len() - (self.cursor - start));
        let text: Vec<_> = text.chars().filter(|character| !character.is_control()).take(room).collect();
        let end = std::mem::replace(&mut self.cursor, start + text.len());
        self.characters.splice(start..end, text);
    }

    /// Returns what it held before.
    pub fn set(&mut self, characters: Vec<char>) -> Vec<char> {
        self.cursor = characters.len();
        std::mem::replace(&mut self.characters, characters)
    }
}

/// The characters of `text` that can be part of a number.
pub fn numeric(text: &str) -> String {
    text.chars().filter(|character| matches!(character, '0'..='9' | '.' | ',' | '-')).collect()
}
