//! A cursor in a list of one-line items, of which only those in sight are made.

use ratatui::layout::Rect;

use crate::canvas::Canvas;
use crate::input::Key;
use crate::text::Row;
use crate::tokens::{ACCENT, Band, CURSOR, FAINT, GUTTER};

#[derive(Debug, Default)]
pub(crate) struct List {
    pub index: usize,
    top: usize,
    height: usize,
}

/// `row` under the cursor.
pub(crate) fn selected(row: Row) -> Row {
    row.marked(ACCENT, CURSOR).on(Band::Selected)
}

impl List {
    /// Says whether `key` is a motion.
    pub(crate) fn key(&mut self, key: Key, length: usize) -> bool {
        let page = self.height.max(1) as isize;
        let step = match key {
            Key::Up | Key::Ctrl('p') => -1,
            Key::Down | Key::Ctrl('n') => 1,
            Key::Wheel(lines) => lines.signum(),
            Key::PageUp => -page,
            Key::PageDown => page,
            Key::Top => isize::MIN,
            Key::Bottom => isize::MAX,
            _ => return false,
        };
        self.index = self.index.saturating_add_signed(step).min(length.saturating_sub(1));
        true
    }

    /// `item` is given the width that is left beside the gutter.
    pub(crate) fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        (length, has_focus): (usize, bool),
        item: impl Fn(usize, usize) -> Row,
    ) {
        self.height = area.height.into();
        self.index = self.index.min(length.saturating_sub(1));
        self.top = self.top.min(self.index).max((self.index + 1).saturating_sub(self.height));
        self.top = self.top.min(length.saturating_sub(self.height));
        let end = length.min(self.top + self.height);
        let line = |index: usize| {
            let row = item(index, usize::from(area.width).saturating_sub(GUTTER));
            match index {
                _ if index == self.index && has_focus => selected(row),
                _ if index == self.index => row.marked(FAINT, CURSOR),
                _ if index == self.top && index > 0 => row.marked(FAINT, "↑ "),
                _ if index + 1 == end && end < length => row.marked(FAINT, "↓ "),
                _ => row.indented(GUTTER),
            }
        };
        canvas.rows(area, (self.top..end).map(line));
    }
}
