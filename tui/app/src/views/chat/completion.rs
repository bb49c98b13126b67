//! The popup over the draft: commands, their arguments, models, and what an `@` may name.

use purlin_protocol::commands::{CompleteParams, Completions, SlashCommand, Suggestion};
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;
use ratatui::layout::Rect;

use super::questions;
use crate::canvas::{Canvas, split_bottom, split_top};
use crate::input::Key;
use crate::overlays::{Choice, choice_row};
use crate::pane::{Binding, Context, hint};
use crate::server::Remote;
use crate::text::{Row, row, width};
use crate::tokens::{FAINT, Status};
use crate::widgets::{List, best_first};

const LINES: usize = 10;
const MODEL: &str = "/model";

pub(super) enum Step {
    Unused,
    Used,
    /// Put this in place of what lies between an offset and the cursor.
    Fill(usize, String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Closed,
    Command,
    Argument,
    Model,
    Name,
}

#[derive(Default)]
pub(super) struct Completion {
    stage: Stage,
    /// The word that is being completed, and its offset.
    word: String,
    start: usize,
    commands: Vec<Choice<String>>,
    /// What the server has offered, or is about to, for any stage but the first.
    offered: Remote<Vec<Choice<String>>>,
    matches: Vec<usize>,
    list: List,
    has_moved: bool,
}

impl Completion {
    pub(super) fn set_commands(&mut self, commands: &[SlashCommand]) {
        let choice = |SlashCommand { name, arguments, description, .. }: &SlashCommand| Choice {
            label: format!("/{name} {arguments}"),
            note: description.clone(),
            value: format!("/{name}"),
        };
        self.commands = commands.iter().map(choice).collect();
        self.narrow();
    }

    /// Until the next edit.
    pub(super) fn close(&mut self) {
        *self = Self { commands: std::mem::take(&mut self.commands), ..Self::default() };
    }

    /// `typed` is the draft up to its cursor.
    pub(super) fn follow(&mut self, typed: &str, cx: &Context) {
        let word = typed.rsplit(char::is_whitespace).next().unwrap_or_default();
        let start = typed.len() - word.len();
        let command = Some(typed[..start].trim_end_matches(' '))
            .filter(|it| it.starts_with('/') && !it.contains(char::is_whitespace));
        let stage = match command {
            _ if word.starts_with('@') => Stage::Name,
            None if start == 0 && word.starts_with('/') => Stage::Command,
            Some(command) if command.eq_ignore_ascii_case(MODEL) => Stage::Model,
            Some(_) => Stage::Argument,
            None => Stage::Closed,
        };
        let is_new = (stage, start) != (self.stage, self.start);
        if !is_new && word == self.word {
            return;
        } else if is_new {
            self.close();
        }
        (self.stage, self.start, self.word) = (stage, start, word.to_owned());
        (self.list.index, self.has_moved) = (0, false);
        let suggestions = |line: &str| {
            cx.server.ask::<methods::Complete>(CompleteParams { line: line.to_owned() }).map(choices)
        };
        match stage {
            Stage::Name => self.offered.renew(suggestions(word)),
            Stage::Argument if is_new => self.offered = suggestions(&typed[..start]),
            Stage::Model if is_new => {
                let list = cx.server.ask::<methods::Models>(NoParams {});
                self.offered = list.map(|list| questions::models(&list).into_iter().map(|it| it.0).collect());
            }
            _ => {}
        }
        self.narrow();
    }

    pub(super) fn update(&mut self) {
        if self.offered.arrive() {
            self.narrow();
        }
    }

    fn choices(&self) -> &[Choice<String>] {
        if self.stage == Stage::Command {
            &self.commands
        } else {
            self.offered.get().map_or(&[], Vec::as_slice)
        }
    }

    fn narrow(&mut self) {
        let (word, choices) = (self.word.to_lowercase(), self.choices());
        let mut matches: Vec<_> = match self.stage {
            // The server's order stands. This only drops what an earlier word brought, until its answer has come.
            Stage::Name if self.offered.is_awaited() => {
                let mut matches = best_first(&word, choices.iter().map(|it| it.value.as_str()));
                matches.sort_unstable();
                matches
            }
            Stage::Name => (0..choices.len()).collect(),
            _ => {
                let part = word.trim_start_matches('/');
                let mut matches: Vec<_> = (0..choices.len())
                    .filter(|it| choices[*it].value.to_lowercase().contains(part))
                    .collect();
                if self.stage != Stage::Model {
                    matches.sort_by_key(|index| !choices[*index].value.to_lowercase().starts_with(&word));
                }
                matches
            }
        };
        matches.sort_by_key(|index| choices[*index].value != self.word);
        self.matches = matches;
    }

    /// An argument may be left out, so Enter after a command runs it unless one has been begun or chosen.
    fn has_selection(&self) -> bool {
        self.stage != Stage::Argument || self.has_moved || !self.word.is_empty()
    }

    pub(super) fn key(&mut self, key: Key) -> Step {
        let Some(choice) = self.matches.get(self.list.index).map(|index| &self.choices()[*index]) else {
            return match key {
                Key::Esc | Key::Tab if self.is_waiting() => {
                    (key == Key::Esc).then(|| self.close());
                    Step::Used
                }
                _ => Step::Unused,
            };
        };
        let is_typed_out = choice.value == self.word && choice.value != MODEL;
        match key {
            Key::Enter if is_typed_out || !self.has_selection() => return Step::Unused,
            Key::Enter | Key::Tab => return Step::Fill(self.start, format!("{} ", choice.value)),
            Key::Esc => self.close(),
            Key::Up | Key::Down if !self.has_selection() => self.has_moved = true,
            _ if self.list.key(key, self.matches.len()) => self.has_moved = true,
            _ => return Step::Unused,
        }
        Step::Used
    }

    fn is_waiting(&self) -> bool {
        matches!(self.stage, Stage::Model | Stage::Name) && self.offered.is_awaited()
    }

    pub(super) fn draw(&mut self, canvas: &mut Canvas, above: Rect) {
        if self.matches.is_empty() && !self.is_waiting() {
            return;
        }
        let (_, area) = split_bottom(above, 1 + self.matches.len().clamp(1, LINES));
        let (rule, lines) = split_top(area, 1);
        canvas.clear(area);
        canvas.rule(rule, Row::default());
        if self.matches.is_empty() {
            let waiting = canvas.signed(Status::Working, row(FAINT, "Looking…"));
            return canvas.row(lines, &waiting);
        }
        let (mut list, choices) = (std::mem::take(&mut self.list), self.choices());
        let widest = self.matches.iter().map(|index| width(&choices[*index].label)).max().unwrap_or(0);
        let widest = if self.stage == Stage::Command { widest.min(22) } else { widest };
        list.draw(canvas, lines, (self.matches.len(), self.has_selection()), |index, columns| {
            let Choice { label, note, .. } = &choices[self.matches[index]];
            choice_row(label, note, widest, columns)
        });
        self.list = list;
    }

    pub(super) fn hints(&self) -> Option<Vec<Binding>> {
        let filling = if self.has_selection() {
            vec![hint("tab enter", "fill")]
        } else {
            vec![hint("enter", "run"), hint("tab", "fill")]
        };
        (!self.matches.is_empty()).then(|| [filling, vec![hint("↑↓", "move"), hint("esc", "close")]].concat())
    }
}

fn choices(completions: Completions) -> Vec<Choice<String>> {
    let choice =
        |Suggestion { word, description }| Choice { label: word.clone(), note: description, value: word };
    completions.suggestions.into_iter().map(choice).collect()
}
