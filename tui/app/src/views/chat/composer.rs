//! The draft, with its history and its completions.

use std::time::Duration;

use purlin_protocol::commands::CommandsReport;
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;
use ratatui::layout::Rect;

use super::completion::{Completion, Step};
use crate::canvas::Canvas;
use crate::input::Key;
use crate::overlays::{Choice, Picker, draw_prompt};
use crate::pane::{Action, Binding, Context};
use crate::server::Remote;
use crate::tokens::GUTTER;
use crate::widgets::Field;

/// No model's window is much larger, and each key lays the whole draft out.
const MAX_DRAFT_BYTES: usize = 1024 * 1024;

pub(super) enum Composed {
    Unused,
    Used,
    Sent(String),
}

pub(super) struct Composer {
    field: Field,
    completion: Completion,
    commands: Remote<CommandsReport>,
    /// Oldest first.
    history: Vec<String>,
    has_stored_history: bool,
    /// How far back in it the draft is from, and the draft that was there before.
    recalled: Option<(usize, String)>,
}

/// Somebody will paste a key after `/login`.
pub(super) fn without_a_key(line: &str) -> String {
    match line.split_once(char::is_whitespace) {
        Some((command, rest)) if command.eq_ignore_ascii_case("/login") && rest.trim().len() > 16 => {
            format!("{command} …")
        }
        _ => line.to_owned(),
    }
}

impl Composer {
    pub(super) fn new(cx: &Context) -> Self {
        let (field, completion, history, recalled) = Default::default();
        let commands = cx.server.ask::<methods::Commands>(NoParams {});
        Self { field, completion, commands, history, has_stored_history: false, recalled }
    }

    pub(super) fn text(&self) -> &str {
        self.field.text()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text().is_empty()
    }

    pub(super) fn is_the_projects(&self, command: &str) -> bool {
        self.commands
            .get()
            .iter()
            .flat_map(|it| &it.commands)
            .any(|it| it.name == command && it.path.is_some())
    }

    /// Puts queued messages before the draft. A command is no part of a message, and is in the history.
    pub(super) fn take_back(&mut self, unsent: Vec<String>, cx: &mut Context) {
        let (commands, mut texts): (Vec<_>, Vec<_>) =
            unsent.into_iter().partition(|text| text.starts_with('/'));
        if let Some(command) = commands.first() {
            cx.flash(format!("{} was not run; ctrl+p brings it back", without_a_key(command)));
        }
        if !texts.is_empty() {
            texts.extend((!self.is_empty()).then(|| self.text().to_owned()));
            self.field.set(texts.join("\n"));
            self.completion.close();
        }
    }

    pub(super) fn update(&mut self) {
        let has_commands = self.commands.arrive();
        if let Some(report) = self.commands.get().filter(|_| has_commands) {
            if !std::mem::replace(&mut self.has_stored_history, true) {
                self.history.splice(..0, report.history.iter().cloned());
            }
            self.completion.set_commands(&report.commands);
        }
        self.completion.update();
    }

    /// What was there goes to the history, and is returned.
    pub(super) fn replace(&mut self, text: String) -> String {
        let old = self.field.set(text);
        let set_aside = self.recalled.take().map(|(_, draft)| draft);
        for text in set_aside.iter().chain([&old]).map(|text| without_a_key(text.trim_end())) {
            if !text.is_empty() && self.history.last() != Some(&text) {
                self.history.push(text);
            }
        }
        self.completion.close();
        old
    }

    pub(super) fn start(&mut self, text: &str, cx: &mut Context) {
        self.replace(String::new());
        self.insert(text, cx);
    }

    pub(super) fn insert(&mut self, text: &str, cx: &mut Context) {
        if self.text().len() + text.len() > MAX_DRAFT_BYTES {
            return cx.flash("Not pasted: a draft may have 1 MiB. Save it as a file, and name that with @");
        }
        let needs_space =
            text.starts_with('@') && self.field.before_cursor().ends_with(|it: char| !it.is_whitespace());
        self.field.insert(&format!("{}{text}", if needs_space { " " } else { "" }));
        self.edited(cx);
    }

    fn edited(&mut self, cx: &mut Context) {
        cx.last_letter = cx.now;
        // A project's commands are files, which may have changed.
        if self.text() == "/" {
            self.commands.renew(cx.server.ask::<methods::Commands>(NoParams {}));
        }
        self.completion.follow(self.field.before_cursor(), cx);
    }

    pub(super) fn key(&mut self, key: Key, cx: &mut Context) -> Composed {
        match (self.completion.key(key), key) {
            (Step::Used, _) => return Composed::Used,
            (Step::Fill(start, word), _) => self.field.replace_from(start, &word),
            (Step::Unused, Key::Enter) if self.field.before_cursor().ends_with('\\') => {
                self.field.replace_from(self.field.before_cursor().len() - 1, "\n");
            }
            (Step::Unused, Key::Enter) if self.text().trim().is_empty() => return Composed::Used,
            (Step::Unused, Key::Enter) => {
                cx.last_letter = Duration::ZERO;
                return Composed::Sent(self.replace(String::new()).trim().to_owned());
            }
            (Step::Unused, Key::NewLine) => self.field.insert("\n"),
            (Step::Unused, Key::Ctrl(letter @ ('p' | 'n'))) => {
                self.recall(if letter == 'p' { 1 } else { -1 });
                return Composed::Used;
            }
            (Step::Unused, Key::Ctrl('r')) => cx.push(self.search()),
            (Step::Unused, Key::Home | Key::End) if self.is_empty() => return Composed::Unused,
            (Step::Unused, _) if self.field.key(key) => {}
            (Step::Unused, _) => return Composed::Unused,
        }
        self.edited(cx);
        Composed::Used
    }

    fn recall(&mut self, further: isize) {
        // A recalled text that has been edited is a draft of its own.
        let is_edited =
            |(back, _): &mut (usize, String)| self.history[self.history.len() - *back] != self.field.text();
        let set_aside = self.recalled.take_if(is_edited).map(|(_, draft)| draft);
        self.history.extend(set_aside.filter(|draft| !draft.is_empty()));
        let (back, draft) = self.recalled.take().unwrap_or_else(|| (0, self.text().to_owned()));
        let back = back.saturating_add_signed(further).min(self.history.len());
        self.field.set(self.history.get(self.history.len() - back).unwrap_or(&draft));
        self.recalled = (back > 0).then_some((back, draft));
        self.completion.close();
    }

    fn search(&self) -> Picker<String> {
        let mut seen = std::collections::HashSet::new();
        let latest_first = self.history.iter().rev().filter(|text| seen.insert(*text));
        let choice = |text: &String| Choice {
            label: text.replace('\n', " "),
            note: String::new(),
            value: text.clone(),
        };
        Picker::new("History", latest_first.map(choice).collect(), |text, cx| {
            cx.actions.extend(text.map(Action::Draft))
        })
    }

    pub(super) fn height(&mut self, columns: u16) -> usize {
        self.field.height(columns.saturating_sub(GUTTER as u16))
    }

    /// The popup covers the bottom of `above`.
    pub(super) fn draw(&mut self, canvas: &mut Canvas, area: Rect, above: Rect) {
        self.completion.draw(canvas, above);
        draw_prompt(canvas, area, &mut self.field, "Ask, or say what to change");
    }

    /// The popup's, if it is open.
    pub(super) fn hints(&self) -> Option<Vec<Binding>> {
        self.completion.hints()
    }
}
