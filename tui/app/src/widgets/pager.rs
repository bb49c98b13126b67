//! Rows that wrap and scroll, with a cursor if some of them are stops.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use ratatui::layout::Rect;

use super::{Scroll, selected};
use crate::canvas::Canvas;
use crate::input::Key;
use crate::text::{Place, Row};
use crate::tokens::{Band, GUTTER};

#[derive(Default)]
pub(crate) struct Pager {
    rows: Vec<Row>,
    scroll: Scroll,
    /// The rows that the cursor can be on, and the one of them that it is on.
    stops: Vec<usize>,
    stop: usize,
    /// The rows of the last frame.
    in_sight: Range<usize>,
    has_paged: bool,
    wrapped: (usize, HashMap<usize, Rc<[Row]>>),
}

impl Pager {
    pub(crate) fn new(rows: Vec<Row>) -> Self {
        Self { rows, ..Self::default() }
    }

    /// One that stays at its end as it grows.
    pub(crate) fn following() -> Self {
        Self { scroll: Scroll::following(), ..Self::default() }
    }

    pub(crate) fn stop_at(&mut self, is_stop: impl Fn(&Row) -> bool) {
        self.set_stops((0..self.rows.len()).filter(|index| is_stop(&self.rows[*index])).collect());
    }

    pub(crate) fn set_stops(&mut self, stops: Vec<usize>) {
        self.stops = stops;
    }

    /// Keeps the position.
    pub(crate) fn replace(&mut self, rows: Vec<Row>) {
        (self.rows, self.wrapped) = (rows, Default::default());
    }

    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(crate) fn stop(&self) -> usize {
        self.stop
    }

    pub(crate) fn cursor(&self) -> Option<usize> {
        self.stops.get(self.stop).copied()
    }

    /// Of the row under the cursor.
    pub(crate) fn place(&self) -> Option<&Place> {
        self.rows[self.cursor()?].place.as_ref()
    }

    /// The first that a row in sight, or below, leads to.
    pub(crate) fn place_at_top(&self) -> Option<&Place> {
        self.rows.get(self.scroll.top()..)?.iter().find_map(|row| row.place.as_ref())
    }

    /// Scrolls to the start of the next file's rows, or of the file above.
    pub(crate) fn go_to_another_file(&mut self, is_forward: bool) {
        let path = |index: usize| self.rows[index].place.as_ref().map(|place| &place.path);
        let is_start = |index: &usize| {
            path(*index).is_some() && index.checked_sub(1).is_none_or(|above| path(above) != path(*index))
        };
        let top = self.scroll.top().min(self.rows.len());
        let start = if is_forward {
            (top + 1..self.rows.len()).find(is_start)
        } else {
            (0..top).rfind(is_start).or(Some(0))
        };
        start.into_iter().for_each(|start| self.scroll.jump(start));
    }

    /// Says whether `key` is a motion. An arrow goes to the next stop if that is near, and else scrolls towards
    /// it, so that nothing between two stops is passed unseen.
    pub(crate) fn key(&mut self, key: Key) -> bool {
        let next = match key {
            Key::Up => self.stop.checked_sub(1),
            Key::Down => Some(self.stop + 1),
            _ => None,
        };
        let near = self.in_sight.start.saturating_sub(1)..self.in_sight.end + 1;
        match next.filter(|next| self.stops.get(*next).is_some_and(|row| near.contains(row))) {
            Some(next) => {
                self.stop = next;
                self.scroll.reveal(self.stops[next]);
                self.in_sight =
                    self.in_sight.start.min(self.stops[next])..self.in_sight.end.max(self.stops[next] + 1);
            }
            None => {
                self.has_paged = !matches!(key, Key::Up | Key::Down);
                return self.scroll.key(key);
            }
        }
        true
    }

    /// Moves the cursor by `stops`, and shows all that there is up to the stop after it.
    pub(crate) fn step(&mut self, stops: isize) {
        self.stop = self.stop.saturating_add_signed(stops).min(self.stops.len().saturating_sub(1));
        if let Some(row) = self.cursor() {
            let end = self.stops.get(self.stop + 1).copied().unwrap_or(self.rows.len());
            self.scroll.reveal_all(if self.stop == 0 { 0 } else { row }..end);
        }
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let columns = usize::from(area.width).saturating_sub(if self.stops.is_empty() { 0 } else { GUTTER });
        if self.wrapped.0 != columns {
            self.wrapped = (columns, HashMap::new());
        }
        let mut lines = |index: usize| {
            self.wrapped.1.entry(index).or_insert_with(|| self.rows[index].wrapped(columns).into()).clone()
        };
        let window = self.scroll.window(self.rows.len(), area.height.into(), &mut lines);
        self.in_sight = self.scroll.top()..self.scroll.bottom() + 1;
        if std::mem::take(&mut self.has_paged)
            && self.cursor().is_some_and(|row| !self.in_sight.contains(&row))
        {
            let first = self.stops.partition_point(|row| *row < self.in_sight.start);
            let is_in_sight = self.stops.get(first).is_some_and(|row| self.in_sight.contains(row));
            self.stop = if is_in_sight { first } else { first.saturating_sub(1) };
        }
        let mark = |((index, line), row): (_, Row)| match self.cursor() {
            None => row,
            Some(cursor) if (index, line) == (cursor, 0) => selected(row),
            Some(cursor) if index == cursor => row.indented(GUTTER).on(Band::Selected),
            Some(_) => row.indented(GUTTER),
        };
        canvas.rows(area, window.into_iter().map(mark));
    }
}
