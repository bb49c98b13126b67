//! Fitting rows to a width, in a terminal's cells.

use std::ops::Range;

use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

use super::{Piece, Row};
use crate::tokens::{FAINT, PLAIN, TAB};

/// However deep a gutter is, this much is left for the text.
const LEAST_ROOM: usize = 8;

/// Each character as a reader sees it, with its offset and its width.
pub(crate) fn cells(text: &str) -> impl Iterator<Item = (usize, &str, usize)> {
    text.grapheme_indices(true).map(|(offset, grapheme)| {
        let width = match grapheme {
            "\t" => TAB.len(),
            _ if grapheme.len() == 1 => 1,
            _ => grapheme.cell_width().into(),
        };
        (offset, grapheme, width)
    })
}

pub(crate) fn width(text: &str) -> usize {
    if text.is_ascii() && !text.contains('\t') { text.len() } else { cells(text).map(|it| it.2).sum() }
}

/// The lines that `text` takes. They end after a space where there is one, and hold every byte.
pub(crate) fn breaks(text: &str, room: usize) -> Vec<Range<usize>> {
    let (mut lines, mut start, mut used) = (Vec::new(), 0, 0);
    // The end of the line's last space that follows a word, and the width up to there.
    let (mut gap, mut has_word) = (None, false);
    for (offset, grapheme, width) in cells(text) {
        // One space may hang past the edge.
        while used + width > room + usize::from(grapheme == " ") && offset > start {
            let (end, taken) = gap.take().unwrap_or((offset, used));
            lines.push(start..end);
            (start, used, has_word) = (end, used - taken, end < offset);
        }
        used += width;
        match grapheme {
            " " if has_word => gap = Some((offset + 1, used)),
            " " | "\t" => {}
            _ => has_word = true,
        }
    }
    lines.push(start..text.len());
    lines
}

impl Row {
    /// At least one row, none of them wider than `columns`.
    pub(crate) fn wrapped(&self, columns: usize) -> Vec<Self> {
        if self.width() <= columns {
            return vec![self.clone()];
        }
        let gutter: usize = self.lead.iter().map(|piece| width(&piece.text)).sum();
        if gutter > 0 && gutter + LEAST_ROOM > columns {
            return Self::default().and(self.clone()).wrapped(columns);
        }
        let text: String = self.pieces.iter().map(Piece::text).collect();
        let (mut pieces, mut piece_start) = (self.pieces.iter().peekable(), 0);
        let line = |range: Range<usize>| {
            let lead = if range.start == 0 { &self.lead } else { &self.hang };
            let mut line = Self { lead: lead.clone(), fill: self.fill, ..Self::default() };
            let is_cut_at_a_space = range.end < text.len() && text[..range.end].ends_with(' ');
            let end = range.end - usize::from(is_cut_at_a_space);
            while let Some(piece) = pieces.peek() {
                let piece_end = piece_start + piece.text.len();
                line.push(
                    piece.ink,
                    text.get(range.start.max(piece_start)..end.min(piece_end)).unwrap_or(""),
                );
                if piece_end > range.end {
                    break;
                }
                (piece_start, _) = (piece_end, pieces.next());
            }
            line
        };
        breaks(&text, columns - gutter).into_iter().map(line).collect()
    }

    /// As much as fits in `columns`, with an ellipsis if that is not all.
    pub(crate) fn clipped(&self, columns: usize) -> Self {
        if self.width() <= columns {
            return self.clone();
        }
        let mut clipped = Self { fill: self.fill, ..Self::default() };
        let Some(mut room) = columns.checked_sub(1) else { return clipped };
        for piece in self.pieces() {
            let overflow =
                cells(&piece.text).find(|it| room.checked_sub(it.2).map(|left| room = left).is_none());
            clipped.push(piece.ink, &piece.text[..overflow.map_or(piece.text.len(), |it| it.0)]);
            if overflow.is_some() {
                break;
            }
        }
        clipped.then(FAINT.on(self.fill), "…")
    }

    pub(crate) fn padded(self, columns: usize) -> Self {
        let missing = columns.saturating_sub(self.width());
        self.then(PLAIN, " ".repeat(missing))
    }

    /// Like [`Self::against`], but it is this row that gives way.
    pub(crate) fn before(self, right: Self, columns: usize) -> Self {
        self.clipped(columns.saturating_sub(right.width() + 2)).against(right, columns)
    }

    /// With `right` at the edge of `columns`. It gives way when both do not fit.
    pub(crate) fn against(self, right: Self, columns: usize) -> Self {
        let room = columns.saturating_sub(right.width() + 2);
        if room < self.width().min(columns / 2) {
            self
        } else {
            self.clipped(room).padded(room + 2).and(right)
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::text::row;
    use crate::tokens::{BAD, PLAIN};

    #[test]
    fn rows_break_at_spaces_and_hang_under_their_marker() {
        let text =
            row(PLAIN, "one two ").then(BAD, "three four").then(PLAIN, " abcdefghijklm").marked(PLAIN, "• ");
        let lines: Vec<_> = text.wrapped(11).iter().map(|it| it.text()).collect();
        assert_eq!(lines, ["• one two", "  three", "  four", "  abcdefghi", "  jklm"]);
        assert_eq!(text.wrapped(11)[2].pieces().last().map(|it| it.ink), Some(BAD));
    }

    #[test]
    fn no_width_loses_a_character_or_overflows() {
        let text =
            row(PLAIN, "日本語 e\u{301}\t👩‍👩‍👧 ").then(BAD, "ｶﾞ  x\u{1b}[2J 語語語語語語").marked(PLAIN, "12. ");
        let ink = |text: String| text.replace(' ', "");
        for columns in 4..50 {
            let lines = text.wrapped(columns);
            assert!(lines.iter().all(|line| line.width() <= columns), "{columns}: {lines:?}");
            assert_eq!(ink(lines.iter().map(|it| it.text()).collect()), ink(text.text()));
            assert!(text.clipped(columns).width() <= columns);
        }
    }
}
