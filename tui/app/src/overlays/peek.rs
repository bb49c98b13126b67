//! A look at the code around a place, from a list that stays open underneath.

use ratatui::layout::Rect;

use crate::canvas::Canvas;
use crate::input::Key;
use crate::pane::{Binding, Context, Outcome, Pane, hint};
use crate::preview::Preview;
use crate::text::Place;

pub(super) struct Peek(Preview);

impl Peek {
    pub(super) fn at(place: &Place, cx: &Context) -> Self {
        Self(Preview::of(place, cx))
    }
}

impl Pane for Peek {
    fn key(&mut self, key: Key, _: &mut Context) -> Outcome {
        match key.as_motion() {
            Key::Esc | Key::Left | Key::Char('q' | 'o') => Outcome::Closed,
            key => self.0.key(key).into(),
        }
    }

    fn update(&mut self, _: &mut Context) -> Outcome {
        self.0.update();
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        canvas.clear(area);
        self.0.draw(canvas, area, true);
    }

    fn hints(&self) -> Vec<Binding> {
        vec![hint("↑↓", "scroll"), hint("esc", "back")]
    }
}
