//! A page to browse: the cursor steps from place to place, and Enter shows the code there.

use ratatui::layout::Rect;

use super::peek::Peek;
use crate::canvas::Canvas;
use crate::input::Key;
use crate::pane::{Action, Binding, Context, Outcome, Pane, hint};
use crate::text::{Row, Shown};
use crate::widgets::Pager;

pub(crate) struct Page(Pager);

impl Page {
    pub(crate) fn new(mut rows: Vec<Row>) -> Self {
        rows.retain(|row| row.shown != Shown::InPrint);
        let mut pager = Pager::new(rows);
        pager.stop_at(|row| row.place.is_some());
        Self(pager)
    }
}

impl Pane for Page {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        match key.as_motion() {
            Key::Esc | Key::Char('q' | '?') | Key::Ctrl('t') | Key::Help => Outcome::Closed,
            Key::Enter | Key::Right if let Some(place) = self.0.place() => {
                cx.push(Peek::at(place, cx));
                Outcome::Used
            }
            Key::Char('o') if let Some(place) = self.0.place() => {
                cx.act(Action::Open(place.clone()));
                Outcome::Closed
            }
            key => self.0.key(key).into(),
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        canvas.clear(area);
        self.0.draw(canvas, area);
    }

    fn hints(&self) -> Vec<Binding> {
        match self.0.cursor() {
            Some(_) => vec![
                hint("↑↓", "move"),
                hint("enter", "show the code"),
                hint("o", "open in Files"),
                hint("esc", "back"),
            ],
            None => vec![hint("↑↓", "scroll"), hint("esc", "back")],
        }
    }
}
