//! Choosing from a list that narrows as you type.

use ratatui::layout::Rect;

use super::form::draw_prompt;
use super::{DIALOG_WIDTH, Reply};
use crate::canvas::{Canvas, split_top};
use crate::input::Key;
use crate::pane::{Binding, Context, Outcome, Pane, hint};
use crate::server::Remote;
use crate::text::{Row, row, width};
use crate::tokens::{DOUBTFUL, FAINT, GUTTER, PLAIN};
use crate::widgets::{Field, List, best_first};

const LINES: usize = 14;

pub(crate) struct Choice<T> {
    pub label: String,
    pub note: String,
    pub value: T,
}

/// A label, and its note in a column after the widest of them.
pub(crate) fn choice_row(label: &str, note: &str, widest: usize, columns: usize) -> Row {
    let column = widest.min(columns * 3 / 5);
    if note.is_empty() {
        row(PLAIN, label)
    } else {
        row(PLAIN, label).clipped(column).padded(column).aside(note)
    }
}

pub(crate) struct Picker<T> {
    title: String,
    notes: Vec<Row>,
    choices: Vec<Choice<T>>,
    /// Of each choice, what the query is matched against.
    texts: Vec<String>,
    matches: Vec<usize>,
    widest: usize,
    more: Remote<Vec<Choice<T>>>,
    /// Makes a value of a query that matches nothing.
    otherwise: Option<fn(String) -> T>,
    query: Field,
    list: List,
    reply: Reply<T>,
}

impl<T: 'static> Picker<T> {
    pub(crate) fn new(
        title: &str,
        choices: Vec<Choice<T>>,
        reply: impl Fn(Option<T>, &mut Context) + 'static,
    ) -> Self {
        let mut picker = Self {
            title: title.to_owned(),
            notes: Vec::new(),
            choices: Vec::new(),
            texts: Vec::new(),
            matches: Vec::new(),
            widest: 0,
            more: Remote::default(),
            otherwise: None,
            query: Field::default(),
            list: List::default(),
            reply: Box::new(reply),
        };
        picker.add(choices);
        picker
    }

    pub(crate) fn with_notes(self, notes: Vec<Row>) -> Self {
        Self { notes, ..self }
    }

    pub(crate) fn with_more(self, more: Remote<Vec<Choice<T>>>) -> Self {
        Self { more, ..self }
    }

    pub(crate) fn or_any_text(self, otherwise: fn(String) -> T) -> Self {
        Self { otherwise: Some(otherwise), ..self }
    }

    fn add(&mut self, choices: Vec<Choice<T>>) {
        self.texts.extend(choices.iter().map(|it| format!("{} {}", it.label, it.note)));
        self.widest = choices.iter().map(|it| width(&it.label)).fold(self.widest, usize::max);
        self.choices.extend(choices);
        self.narrow();
    }

    fn narrow(&mut self) {
        let query = self.query.text().trim();
        self.matches = best_first(query, self.texts.iter().map(String::as_str));
        // What may be typed freely must not be taken for a choice that merely has its letters.
        if self.otherwise.is_some() {
            let query = query.to_lowercase();
            self.matches.retain(|index| self.texts[*index].to_lowercase().contains(&query));
        }
    }

    fn retype(&mut self, edit: impl FnOnce(&mut Field) -> bool) -> bool {
        let before = self.query.text().to_owned();
        let is_used = edit(&mut self.query);
        if self.query.text() != before {
            self.list.index = 0;
            self.narrow();
        }
        is_used
    }
}

impl<T: 'static> Pane for Picker<T> {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        let chosen = match (key, self.matches.get(self.list.index), self.otherwise) {
            (Key::Esc, ..) => None,
            (Key::Enter, Some(index), _) => Some(self.choices.swap_remove(*index).value),
            (Key::Enter, None, Some(make)) => Some(make(self.query.text().trim().to_owned())),
            _ => {
                return (self.list.key(key, self.matches.len()) || self.retype(|query| query.key(key)))
                    .into();
            }
        };
        (self.reply)(chosen, cx);
        Outcome::Closed
    }

    fn paste(&mut self, text: &str, cx: &mut Context) {
        self.retype(|query| query.paste_line(text.trim()).map_err(|refusal| cx.flash(refusal)).is_ok());
    }

    fn update(&mut self, _: &mut Context) -> Outcome {
        match self.more.take() {
            Some(Ok(choices)) => self.add(choices),
            Some(Err(failure)) => self.notes.push(row(DOUBTFUL, failure.message)),
            None => {}
        }
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let height = self.notes.len() + 2 + self.choices.len().clamp(1, LINES);
        let inside = canvas.dialog(area, &self.title, (DIALOG_WIDTH, height as u16));
        let (notes, rest) = split_top(inside, self.notes.len().min(usize::from(inside.height) / 3));
        let ((prompt, rule), lines) = (split_top(split_top(rest, 2).0, 1), split_top(rest, 2).1);
        canvas.rows(notes, self.notes.iter().cloned());
        draw_prompt(canvas, prompt, &mut self.query, "Type to narrow");
        canvas.rule(rule, Row::default());
        if self.matches.is_empty() {
            let text = match (self.more.is_awaited(), self.otherwise) {
                (true, _) => "Looking…",
                (false, Some(_)) => "Enter takes it as it is typed",
                (false, None) if self.choices.is_empty() => "There is none yet",
                (false, None) => "Nothing matches",
            };
            canvas.row(lines, &row(FAINT, text).indented(GUTTER));
        }
        self.list.draw(canvas, lines, (self.matches.len(), true), |index, columns| {
            let Choice { label, note, .. } = &self.choices[self.matches[index]];
            choice_row(label, note, self.widest, columns)
        });
    }

    fn hints(&self) -> Vec<Binding> {
        vec![hint("↑↓", "move"), hint("enter", "choose"), hint("esc", "close")]
    }
}
