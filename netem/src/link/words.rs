//! Splits a link's text into words as a shell would, and walks through them.

use super::{LinkError, refuse};

pub(super) struct Words {
    words: Vec<String>,
    position: usize,
}

impl Words {
    /// Starts after `netem` when the text is a whole tc command.
    pub fn new(text: &str) -> Result<Words, LinkError> {
        let words = split(text)?;
        let qdisc = words.iter().position(|word| word == "qdisc");
        let netem = (qdisc.unwrap_or(0)..words.len())
            .find(|&index| words[index] == "netem" && (index == 0 || words[index - 1] != "dev"));
        let position = match (qdisc, netem) {
            (Some(_), Some(netem)) | (None, Some(netem @ 0)) => netem + 1,
            (Some(_), None) => refuse!("`{}` is a tc command, but not for the `netem` qdisc", text.trim()),
            (None, _) => 0,
        };
        let mut words = Words { words, position };
        // `tc qdisc show` puts the qdisc's handle and place before its options.
        if words.peek().is_some_and(|handle| handle.ends_with(':')) {
            let options = words.words.iter().position(|word| word == "limit");
            words.position = options.unwrap_or(position);
        }
        Ok(words)
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The words taken since `start`, quoted so that they split the same way again.
    pub fn since(&self, start: usize) -> String {
        let quoted = self.words[start..self.position].iter().map(|word| {
            if word.contains('"') {
                format!("\"{}\"", word.replace('"', "\"'\"'\""))
            } else if word.is_empty() || word.contains(|c: char| c.is_whitespace() || "'#\\".contains(c)) {
                format!("\"{word}\"")
            } else {
                word.clone()
            }
        });
        quoted.collect::<Vec<_>>().join(" ")
    }

    pub fn peek(&self) -> Option<&str> {
        self.words.get(self.position).map(String::as_str)
    }

    pub fn at_number(&self) -> bool {
        self.peek().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)))
    }

    /// Takes the next word if it is `keyword`.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let found = self.peek().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        self.position += usize::from(found);
        found
    }

    /// Takes the next word, which must be there. `what` describes it for the error.
    pub fn expect(&mut self, what: &str) -> Result<String, LinkError> {
        let Some(word) = self.words.get(self.position) else {
            refuse!("`{}` must be followed by {what}", self.words.last().map_or("", String::as_str));
        };
        self.position += 1;
        Ok(word.clone())
    }

    /// Takes and reads the next word if it is a number.
    pub fn optional<T>(&mut self, read: fn(&str) -> Result<T, LinkError>) -> Result<Option<T>, LinkError> {
        self.at_number().then(|| read(&self.expect("a number")?)).transpose()
    }
}

/// Backslashes stay as they are, for Windows paths, except for the lone one that continues a line.
fn split(text: &str) -> Result<Vec<String>, LinkError> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' | '\'' => {
                let Some((quoted, rest)) = characters.as_str().split_once(character) else {
                    refuse!("The quote before `{}` is never closed", characters.as_str());
                };
                word.get_or_insert_default().push_str(quoted);
                characters = rest.chars();
            }
            '#' if word.is_none() => _ = characters.find(|&c| c == '\n'),
            '\\' if characters.as_str().starts_with(['\r', '\n']) => {}
            _ if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    Ok(words)
}

/// The known word that `word` most likely misspells or abbreviates.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Below this, suggestions are unrelated words that happen to share letters.
    const LEAST_SIMILARITY: f64 = 0.75;
    let word = word.to_lowercase();
    known
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

pub(super) fn unknown(kind: &str, word: &str, known: &[&str]) -> LinkError {
    LinkError(match nearest(word, known.iter().copied()) {
        Some(nearest) => format!("`{word}` is not a {kind}. Did you mean `{nearest}`?"),
        None => format!("`{word}` is not a {kind}. Choose from: {}", known.join(", ")),
    })
}
