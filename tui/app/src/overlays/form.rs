//! Asking for a line of text, or for a yes.

use ratatui::layout::Rect;
use serde_json::Value;

use super::{DIALOG_WIDTH, Reply};
use crate::canvas::{Canvas, split_bottom, split_left};
use crate::input::Key;
use crate::pane::{Action, Binding, Context, Outcome, Pane, Telling, hint};
use crate::text::{Row, row};
use crate::tokens::{ACCENT, CURSOR, FAINT, GUTTER};
use crate::widgets::Field;

/// Draws a dialog with `notes` at its top, and returns the one line under them.
fn frame(canvas: &mut Canvas, area: Rect, title: &str, notes: &[Row]) -> Rect {
    let width = DIALOG_WIDTH.min(area.width.saturating_sub(4));
    let lines: Vec<_> = notes.iter().flat_map(|note| note.wrapped(width.into())).collect();
    let height = if lines.is_empty() { 1 } else { lines.len().min(area.height.into()) as u16 + 2 };
    let (above, last) = split_bottom(canvas.dialog(area, title, (width, height)), 1);
    canvas.rows(above, lines);
    last
}

/// Draws `field` behind the cursor's sign.
pub(crate) fn draw_prompt(canvas: &mut Canvas, area: Rect, field: &mut Field, placeholder: &str) {
    let (gutter, text) = split_left(area, GUTTER as u16);
    canvas.row(gutter, &row(ACCENT, CURSOR));
    field.draw(canvas, text, placeholder);
}

pub(crate) struct Form {
    title: String,
    notes: Vec<Row>,
    field: Field,
    reply: Reply<String>,
}

impl Form {
    pub(crate) fn new(
        title: &str,
        notes: Vec<Row>,
        reply: impl Fn(Option<String>, &mut Context) + 'static,
    ) -> Self {
        Self { title: title.to_owned(), notes, field: Field::default(), reply: Box::new(reply) }
    }

    /// One whose text becomes the arguments of a tool.
    pub(crate) fn for_call(
        title: &str,
        (tool, telling): (&'static str, Telling),
        arguments: impl Fn(String) -> Value + 'static,
    ) -> Self {
        Self::new(title, Vec::new(), move |text, cx| {
            cx.actions.extend(text.map(|text| Action::Call(tool, arguments(text), telling)))
        })
    }

    pub(crate) fn masked(mut self) -> Self {
        self.field.is_masked = true;
        self
    }
}

impl Pane for Form {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        match (key, self.field.text().trim()) {
            (Key::Enter, "") => return Outcome::Used,
            (Key::Enter, text) => (self.reply)(Some(text.to_owned()), cx),
            (Key::Esc, _) => (self.reply)(None, cx),
            _ => return self.field.key(key).into(),
        }
        Outcome::Closed
    }

    fn paste(&mut self, text: &str, cx: &mut Context) {
        self.field.paste_line(text).unwrap_or_else(|refusal| cx.flash(refusal));
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let line = frame(canvas, area, &self.title, &self.notes);
        let placeholder = if self.field.is_masked { "What you type or paste is hidden" } else { "" };
        draw_prompt(canvas, line, &mut self.field, placeholder);
    }

    fn hints(&self) -> Vec<Binding> {
        vec![hint("enter", "done"), hint("esc", "cancel")]
    }
}

/// Only `y` agrees, and not in the middle of a sentence. A second Enter cannot.
pub(crate) struct Confirm {
    title: String,
    notes: Vec<Row>,
    reply: Reply<()>,
}

impl Confirm {
    pub(crate) fn for_call(title: &str, tool: &'static str, arguments: Value) -> Self {
        Self::new(title, Vec::new(), move |agreed, cx| {
            cx.actions.extend(agreed.map(|()| Action::Call(tool, arguments.clone(), Telling::FirstLine)))
        })
    }

    pub(crate) fn new(
        title: &str,
        notes: Vec<Row>,
        reply: impl Fn(Option<()>, &mut Context) + 'static,
    ) -> Self {
        Self { title: title.to_owned(), notes, reply: Box::new(reply) }
    }
}

impl Pane for Confirm {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        match key {
            Key::Char(_) if cx.is_mid_sentence() => return Outcome::Unused,
            Key::Char('y' | 'Y') => (self.reply)(Some(()), cx),
            Key::Char('n' | 'N') | Key::Esc => (self.reply)(None, cx),
            _ => return Outcome::Unused,
        }
        Outcome::Closed
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let line = frame(canvas, area, &self.title, &self.notes);
        canvas.row(
            line,
            &row(ACCENT.bold(), "y").then(FAINT, " yes   ").then(ACCENT.bold(), "n").then(FAINT, " no"),
        );
    }

    fn hints(&self) -> Vec<Binding> {
        vec![hint("y", "yes"), hint("n", "no")]
    }
}
