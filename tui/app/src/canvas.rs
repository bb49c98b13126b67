//! One frame in the making: where rows meet the theme and become cells.

use std::time::Duration;

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Margin, Position, Rect};
use ratatui::widgets::{Block, BorderType, Widget};

use crate::picture::{Picture, Placement};
use crate::text::{Row, row};
use crate::theme::Theme;
use crate::tokens::{MARGIN, PLAIN, RULE, SPINNER_STEP, STRONG, Status, TAB};

pub(crate) struct Canvas<'a> {
    buffer: &'a mut Buffer,
    theme: Theme,
    /// Since 1970.
    pub now: Duration,
    pub cursor: Option<Position>,
    /// What is at work is held up by a question, so its spinner gives way to the sign for waiting.
    pub is_held_up: bool,
    /// When this frame will be out of date. If never, nothing runs until something happens.
    pub stale_after: Option<Duration>,
    pub placement: Option<Placement>,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(buffer: &'a mut Buffer, theme: Theme, now: Duration) -> Self {
        Self { buffer, theme, now, cursor: None, is_held_up: false, stale_after: None, placement: None }
    }

    pub(crate) fn draw_again_after(&mut self, delay: Duration) {
        self.stale_after = Some(self.stale_after.map_or(delay, |other| other.min(delay)));
    }

    /// `row` behind the sign of `status`, which is kept turning if it is a spinner.
    pub(crate) fn signed(&mut self, status: Status, row: Row) -> Row {
        let status = if status == Status::Working && self.is_held_up { Status::Waiting } else { status };
        if status == Status::Working {
            let into_step = self.now.as_millis() % SPINNER_STEP.as_millis();
            self.draw_again_after(SPINNER_STEP - Duration::from_millis(into_step as u64));
        }
        row.marked(status.ink(), status.sign(self.now))
    }

    /// On the first line of `area`, cut to its width.
    pub(crate) fn row(&mut self, area: Rect, row: &Row) {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return;
        }
        let mut x = area.x;
        for piece in row.clipped(area.width.into()).pieces() {
            let (text, room) = (piece.text().replace('\t', TAB), usize::from(area.right() - x));
            (x, _) = self.buffer.set_stringn(x, area.y, text, room, self.theme.style(piece.ink));
        }
        let rest = Rect { x, width: area.right() - x, height: 1, ..area };
        self.buffer.set_style(
            rest,
            ratatui::style::Style { bg: self.theme.style(PLAIN.on(row.fill)).bg, ..Default::default() },
        );
    }

    pub(crate) fn rows(&mut self, area: Rect, rows: impl IntoIterator<Item = Row>) {
        area.rows().zip(rows).for_each(|(line, row)| self.row(line, &row));
    }

    /// Like [`Self::rows`], with long ones wrapped.
    pub(crate) fn paragraph(&mut self, area: Rect, rows: impl IntoIterator<Item = Row>) {
        self.rows(area, rows.into_iter().flat_map(|row| row.wrapped(area.width.into())));
    }

    /// As large as fits at the top left of `area`. Returns the cells that it covers.
    pub(crate) fn picture(&mut self, area: Rect, picture: &mut Picture) -> Rect {
        let area = picture.fitted(area.intersection(self.buffer.area));
        for (position, halves) in area.positions().zip(picture.halves(area)) {
            let (symbol, style) = self.theme.half_blocks(*halves);
            self.buffer[position].set_symbol(symbol).set_style(style);
        }
        self.placement = self.theme.graphics.map(|graphics| picture.placed(area, graphics));
        area
    }

    /// A line across `area`, with `label` set into it.
    pub(crate) fn rule(&mut self, area: Rect, label: Row) {
        let columns = usize::from(area.width);
        let start = if label.is_empty() {
            label
        } else {
            row(RULE, "─ ").and(label.clipped(columns.saturating_sub(4))).then(PLAIN, " ")
        };
        let rest = "─".repeat(columns.saturating_sub(start.width()));
        self.row(area, &start.then(RULE, rest));
    }

    /// Splits `area` into a left part of `width` and the rest, with a line between them.
    pub(crate) fn divide(&mut self, area: Rect, width: u16) -> [Rect; 2] {
        let (left, rest) = split_left(area, width);
        let (gap, right) = split_left(rest, 2 * MARGIN + 1);
        self.rows(gap, std::iter::repeat(row(RULE, "│").indented(MARGIN.into())));
        [left, right]
    }

    pub(crate) fn clear(&mut self, area: Rect) {
        let area = area.intersection(self.buffer.area);
        area.positions().for_each(|position| self.buffer[position].reset());
        self.cursor = self.cursor.filter(|cursor| !area.contains(*cursor));
        // Half of a wide character would hide the first cell.
        for y in area.top()..area.bottom() {
            if let Some(cell) = area.x.checked_sub(1).and_then(|x| self.buffer.cell_mut((x, y)))
                && cell.cell_width() > 1
            {
                cell.set_symbol(" ");
            }
        }
    }

    /// A box in the upper middle of `area`. Returns its inside, which is `size` if there is room.
    pub(crate) fn dialog(&mut self, area: Rect, title: &str, (width, height): (u16, u16)) -> Rect {
        let width = width.saturating_add(2 + 2 * MARGIN).min(area.width);
        let height = height.saturating_add(2).min(area.height);
        let outline = Rect::new(
            area.x + (area.width - width) / 2,
            area.y + ((area.height - height) / 2).min(2),
            width,
            height,
        );
        self.clear(outline);
        self.cursor = None;
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.style(RULE))
            .render(outline, self.buffer);
        self.row(outline.inner(Margin::new(1 + MARGIN, 0)), &row(STRONG, format!(" {title} ")));
        outline.inner(Margin::new(1 + MARGIN, 1))
    }
}

pub(crate) fn split_top(area: Rect, lines: usize) -> (Rect, Rect) {
    let height = lines.min(area.height.into()) as u16;
    (Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area })
}

/// The rest, and then the last `lines`.
pub(crate) fn split_bottom(area: Rect, lines: usize) -> (Rect, Rect) {
    split_top(area, usize::from(area.height).saturating_sub(lines))
}

pub(crate) fn split_left(area: Rect, columns: u16) -> (Rect, Rect) {
    let width = columns.min(area.width);
    (Rect { width, ..area }, Rect { x: area.x + width, width: area.width - width, ..area })
}
