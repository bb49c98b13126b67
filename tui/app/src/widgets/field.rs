//! Text that is being typed, with readline's keys. It holds exactly what was typed or pasted.

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use crate::canvas::Canvas;
use crate::input::Key;
use crate::text::{Row, breaks, cells, plain_line, row, width};
use crate::tokens::{FAINT, PLAIN};

/// Far more than a key, an address or a command needs.
const MAX_LINE_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub(crate) struct Field {
    text: String,
    cursor: usize,
    pub is_masked: bool,
    /// What Ctrl+Y brings back.
    cut: String,
    /// The first line in sight, and the width, as last drawn.
    top: usize,
    columns: usize,
}

impl Field {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// Returns the text that it had.
    pub(crate) fn set(&mut self, text: impl Into<String>) -> String {
        let old = std::mem::replace(&mut self.text, text.into());
        self.cursor = self.text.len();
        old
    }

    pub(crate) fn insert(&mut self, text: &str) {
        self.replace_from(self.cursor, text);
    }

    /// For a field of one line. The error is for the user.
    pub(crate) fn paste_line(&mut self, text: &str) -> Result<(), &'static str> {
        if self.text.len() + text.len() > MAX_LINE_BYTES {
            return Err("Not pasted: this line may have 16 KiB");
        }
        self.insert(&text.lines().collect::<Vec<_>>().join(" "));
        Ok(())
    }

    /// Replaces what lies between `start` and the cursor.
    pub(crate) fn replace_from(&mut self, start: usize, text: &str) {
        self.text.replace_range(start..self.cursor, text);
        self.cursor = start + text.len();
    }

    /// Says whether `key` was for it. An arrow that would leave the text is not.
    pub(crate) fn key(&mut self, key: Key) -> bool {
        let (before, after) = self.text.split_at(self.cursor);
        let line = before.rfind('\n').map_or(0, |end| end + 1)
            ..self.cursor + after.find('\n').unwrap_or(after.len());
        let previous = || {
            unicode_segmentation::UnicodeSegmentation::grapheme_indices(before, true)
                .next_back()
                .map_or(0, |it| it.0)
        };
        let next = || self.cursor + cells(after).next().map_or(0, |it| it.1.len());
        let is_gap = |it: char| !it.is_alphanumeric();
        let word_start = || before.trim_end_matches(is_gap).trim_end_matches(char::is_alphanumeric).len();
        let word_end = || {
            self.text.len() - after.trim_start_matches(is_gap).trim_start_matches(char::is_alphanumeric).len()
        };
        match key {
            Key::Char(character) => self.insert(character.encode_utf8(&mut [0; 4])),
            Key::Left | Key::Ctrl('b') => self.cursor = previous(),
            Key::Right | Key::Ctrl('f') => self.cursor = next(),
            Key::Alt('b') => self.cursor = word_start(),
            Key::Alt('f') => self.cursor = word_end(),
            Key::Home | Key::Ctrl('a') => self.cursor = line.start,
            Key::End | Key::Ctrl('e') => self.cursor = line.end,
            Key::Backspace => self.replace_from(previous(), ""),
            Key::Delete | Key::Ctrl('d') => self.text.replace_range(self.cursor..next(), ""),
            Key::Ctrl('w') => self
                .cut(before.trim_end().trim_end_matches(|it: char| !it.is_whitespace()).len()..self.cursor),
            Key::Alt('d') => self.cut(self.cursor..word_end()),
            Key::Ctrl('u') => self.cut(line.start..self.cursor),
            Key::Ctrl('y') => self.insert(&self.cut.clone()),
            Key::Up => return self.step(-1),
            Key::Down => return self.step(1),
            _ => return false,
        }
        true
    }

    fn cut(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.cursor = range.start;
            self.cut = self.text.drain(range).collect();
        }
    }

    fn step(&mut self, by: isize) -> bool {
        let lines = self.lines();
        let (index, column) = self.locate(&lines);
        let Some(line) = index.checked_add_signed(by).and_then(|index| lines.get(index)) else {
            return false;
        };
        // The end of a wrapped line is the start of the next.
        let is_wrapped = !self.text[line.end..].starts_with('\n') && line.end < self.text.len();
        let starts = cells(&self.text[line.clone()])
            .map(|it| line.start + it.0)
            .chain((!is_wrapped).then_some(line.end));
        let within = starts.take_while(|end| width(&self.shown(line.start..*end)) <= column);
        self.cursor = within.last().unwrap_or(line.start);
        true
    }

    fn shown(&self, range: Range<usize>) -> String {
        let text = &self.text[range];
        if self.is_masked { "•".repeat(text.chars().count()) } else { plain_line(text) }
    }

    /// The bytes of each line on the screen.
    fn lines(&self) -> Vec<Range<usize>> {
        let (mut lines, mut start) = (Vec::new(), 0);
        for paragraph in self.text.split('\n') {
            // One column is kept for the cursor at the end of a full line.
            let room = if self.columns == 0 { usize::MAX / 2 } else { self.columns.max(3) - 1 };
            if width(paragraph) <= room {
                lines.push(start..start + paragraph.len());
            } else {
                lines.extend(breaks(paragraph, room).into_iter().map(|it| start + it.start..start + it.end));
            }
            start += paragraph.len() + 1;
        }
        lines
    }

    /// The cursor's line and column.
    fn locate(&self, lines: &[Range<usize>]) -> (usize, usize) {
        let index = lines.partition_point(|line| line.start <= self.cursor) - 1;
        (index, width(&self.shown(lines[index].start..self.cursor)))
    }

    pub(crate) fn height(&mut self, columns: u16) -> usize {
        self.columns = columns.into();
        self.lines().len()
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas, area: Rect, placeholder: &str) {
        if area.is_empty() {
            return;
        }
        self.columns = area.width.into();
        let (lines, height) = (self.lines(), usize::from(area.height));
        let (index, column) = self.locate(&lines);
        self.top = self
            .top
            .min(index)
            .max((index + 1).saturating_sub(height))
            .min(lines.len().saturating_sub(height));
        let line = |line: &Range<usize>| -> Row {
            if self.text.is_empty() { row(FAINT, placeholder) } else { row(PLAIN, self.shown(line.clone())) }
        };
        canvas.rows(area, lines[self.top..].iter().map(line));
        let x = area.x + column.min(self.columns - 1) as u16;
        canvas.cursor = Some(Position::new(x, area.y + (index - self.top) as u16));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(text: &str, keys: &[Key]) -> String {
        let mut field = Field { columns: 10, ..Field::default() };
        field.set(text);
        keys.iter().for_each(|key| _ = field.key(*key));
        field.insert("|");
        field.text
    }

    #[test]
    fn keys_move_by_whole_characters_words_and_lines() {
        assert_eq!(after("a👩‍👩‍👧e\u{301}", &[Key::Backspace, Key::Left]), "a|👩‍👩‍👧");
        assert_eq!(after("one two.three", &[Key::Alt('b'), Key::Alt('b')]), "one |two.three");
        assert_eq!(after("one two", &[Key::Ctrl('w'), Key::Home, Key::Ctrl('y')]), "two|one ");
        assert_eq!(after("日本語\nabcd", &[Key::Up]), "日本|語\nabcd");
        assert_eq!(after("one two three", &[Key::Up]), "one t|wo three");
        assert_eq!(after("a\n\nb", &[Key::Up, Key::Ctrl('u'), Key::Delete]), "a\n|b");
    }
}
