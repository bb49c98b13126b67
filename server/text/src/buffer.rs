//! An editor's copy of a file, changed a keystroke at a time.

use std::ops::Range;

use ropey::Rope;

use crate::{Document, Utf16Position};

/// Mutable text in which a change costs little however long the file is.
#[derive(Clone, Debug)]
pub struct Buffer(Rope);

impl Buffer {
    pub fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    /// Replaces `range`, or everything when there is none. Places past an end mean that end.
    pub fn replace(&mut self, range: Option<Range<Utf16Position>>, text: &str) {
        let Some(range) = range else {
            *self = Self::new(text);
            return;
        };
        let start = self.character_index(range.start);
        let end = self.character_index(range.end).max(start);
        self.0.remove(start..end);
        self.0.insert(start, text);
    }

    pub fn to_document(&self) -> Document {
        Document::new(&self.0)
    }

    fn character_index(&self, position: Utf16Position) -> usize {
        let Some(line) = self.0.get_line(position.line as usize) else { return self.0.len_chars() };
        let from_the_end = line.chars_at(line.len_chars()).reversed();
        let ending = from_the_end.take_while(|character| matches!(character, '\r' | '\n')).count();
        let units = (position.character as usize).min(line.len_utf16_cu() - ending);
        self.0.line_to_char(position.line as usize) + line.utf16_cu_to_char(units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_and_a_document_agree_on_every_place() {
        let text = "a😀b\r\n\u{2028}é\r\n\nlast\rx";
        let document = Document::new(text);
        for (line, character) in (0..7).flat_map(|line| (0..7).map(move |character| (line, character))) {
            let place = Utf16Position { line, character };
            let mut buffer = Buffer::new(text);
            buffer.replace(Some(place..place), "|");
            assert_eq!(
                buffer.to_document().text().find('|'),
                Some(document.utf16_offset(place)),
                "{place:?}"
            );
        }
    }

    #[test]
    fn a_range_may_span_lines() {
        let mut buffer = Buffer::new("one\ntwo\n");
        let range = Utf16Position { line: 0, character: 1 }..Utf16Position { line: 1, character: 2 };
        buffer.replace(Some(range), "-");
        assert_eq!(buffer.to_document().text(), "o-o\n");
    }
}
