//! One file's text, highlighted only as far as it has been read, and never for long in one frame.

use std::time::Duration;

use purlin_protocol::files::{FileReport, PathParams};
use purlin_protocol::methods;
use ratatui::layout::Rect;

use crate::canvas::{Canvas, split_top};
use crate::input::Key;
use crate::pane::Context;
use crate::server::Remote;
use crate::text::code::Highlighter;
use crate::text::words::{count, rounded};
use crate::text::{Place, Row, row};
use crate::tokens::{ACCENT, Band, FAINT, PLACE, PLAIN};
use crate::widgets::{Scroll, placeholder};

/// What is further down is shown plain until its turn comes.
const BYTES_IN_A_FRAME: usize = 6000;
/// After a longer jump, highlighting starts afresh a short way above. It may then start inside a comment.
const LONGEST_RUN_UP: usize = 5000;
const SHORT_RUN_UP: usize = 500;
/// Past this a line is minified code or data, and is cut.
const LONGEST_LINE: usize = 2000;
/// Above the line that was asked for.
const CONTEXT: usize = 5;

#[derive(Default)]
pub(crate) struct Preview {
    path: String,
    file: Remote<FileReport>,
    lines: Vec<String>,
    /// The lines from `first_painted` on.
    painted: Vec<Row>,
    first_painted: usize,
    highlighter: Highlighter,
    /// Counted from 0.
    marked: Option<usize>,
    scroll: Scroll,
}

impl Preview {
    pub(crate) fn of(Place { path, line }: &Place, cx: &Context) -> Self {
        let marked = (*line as usize).checked_sub(1);
        let mut preview = Self { path: path.to_owned(), marked, ..Self::default() };
        preview.scroll.jump(marked.unwrap_or(0).saturating_sub(CONTEXT));
        preview.refresh(cx);
        preview
    }

    /// Empty if there is none.
    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn refresh(&mut self, cx: &Context) {
        self.file.renew(cx.server.ask::<methods::File>(PathParams { path: self.path.clone() }));
    }

    pub(crate) fn update(&mut self) {
        if !self.file.arrive() {
            return;
        }
        let text = self.file.get().and_then(|file| file.content.as_deref()).unwrap_or_default();
        let cut = |line: &str| match line.floor_char_boundary(LONGEST_LINE) {
            end if end < line.len() => format!("{}… and {} bytes more", &line[..end], line.len() - end),
            _ => line.to_owned(),
        };
        let lines: Vec<_> = text.lines().map(cut).collect();
        if lines != self.lines {
            self.lines = lines;
            self.paint_from(0);
        }
    }

    fn paint_from(&mut self, line: usize) {
        self.highlighter = Highlighter::new(self.path.rsplit('/').next().unwrap_or_default());
        (self.painted, self.first_painted) = (Vec::new(), line);
    }

    pub(crate) fn key(&mut self, key: Key) -> bool {
        self.scroll.key(key)
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas, area: Rect, has_focus: bool) {
        if self.path.is_empty() {
            return canvas.row(area, &row(FAINT, "Choose a file, or find one with /"));
        }
        let (head, body) = split_top(area, 1);
        let name = row(if has_focus { ACCENT.bold() } else { PLACE.bold() }, &self.path);
        let size = if self.lines.is_empty() { String::new() } else { count(self.lines.len(), "line") };
        canvas.row(head, &name.against(row(FAINT, size), head.width.into()));
        if self.lines.is_empty() {
            let binary = self.file.get().filter(|file| file.content.is_none());
            let empty =
                binary.map_or("Empty".to_owned(), |file| format!("Binary, {} bytes", rounded(file.bytes)));
            let line = placeholder(canvas, self.file.answer(), &empty);
            return canvas.paragraph(body, [line]);
        }

        let height = usize::from(body.height);
        let top = self.scroll.top().min(self.lines.len().saturating_sub(height));
        if top < self.first_painted || top > self.first_painted + self.painted.len() + LONGEST_RUN_UP {
            self.paint_from(if top > LONGEST_RUN_UP { top - SHORT_RUN_UP } else { 0 });
        }
        self.paint_up_to(top + 2 * height);
        let digits = self.lines.len().to_string().len().max(3);
        let mut lines = |index: usize| {
            let line = index
                .checked_sub(self.first_painted)
                .and_then(|index| self.painted.get(index))
                .cloned()
                .unwrap_or_else(|| row(PLAIN, &self.lines[index]));
            let line = match self.marked == Some(index) {
                true => line.marked(ACCENT.bold(), format!("{:>digits$}❯ ", index + 1)).on(Band::Selected),
                false => line.marked(FAINT, format!("{:>digits$}  ", index + 1)),
            };
            line.wrapped(body.width.into()).into()
        };
        let window = self.scroll.window(self.lines.len(), height, &mut lines);
        if self.scroll.top() < self.first_painted
            || self.scroll.bottom() >= self.first_painted + self.painted.len()
        {
            canvas.draw_again_after(Duration::ZERO);
        }
        canvas.rows(body, window.into_iter().map(|it| it.1));
    }

    fn paint_up_to(&mut self, end: usize) {
        let mut bytes = 0;
        for line in self.lines.iter().take(end).skip(self.first_painted + self.painted.len()) {
            self.painted.push(self.highlighter.line(line));
            bytes += line.len() + 1;
            if bytes > BYTES_IN_A_FRAME {
                break;
            }
        }
    }
}
