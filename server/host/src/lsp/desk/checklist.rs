//! A document to review: items to tick and an answer to give, all through code actions.

use std::fmt::Write;
use std::ops::Range;

use purlin_protocol::actions::Input;
use purlin_protocol::approval::Decision;
use purlin_protocol::failure::{Failure, refused};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::oneshot;
use tower_lsp::lsp_types::{
    self as lsp, CodeAction, Diagnostic, DiagnosticSeverity, MessageType, Position, Url,
};

use super::{Desk, Kind, Sheet};
use crate::lsp::actions::action;
use crate::lsp::commands::{ALLOW, ALWAYS, DENY, TICK};

pub(in crate::lsp) enum Purpose {
    /// The items are hunks. `always` is the rule that the user may add.
    Approval { always: Option<String> },
    /// The items are doubtful sites, in the project at `folder`.
    Rename { folder: Option<Url> },
}

pub(in crate::lsp) struct Checklist {
    purpose: Purpose,
    text: String,
    lines: u32,
    groups: usize,
    items: Vec<Item>,
}

struct Item {
    lines: Range<u32>,
    group: usize,
    is_ticked: bool,
}

pub(in crate::lsp) struct Answer {
    pub decision: Decision,
    /// For each item.
    pub ticks: Vec<bool>,
    pub comment: Option<String>,
}

/// The argument of the command that ticks.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::lsp) struct Tick {
    sheet: usize,
    items: Range<usize>,
    is_ticked: bool,
}

/// A checklist that awaits its answer.
pub(super) struct Open {
    list: Checklist,
    answer: oneshot::Sender<Answer>,
}

impl Checklist {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, text: String::new(), lines: 0, groups: 0, items: Vec::new() }
    }

    pub fn add_heading(&mut self, text: &str) {
        text.lines().for_each(|line| self.add_text(&format!("# {line}")));
    }

    pub fn add_text(&mut self, text: &str) {
        for line in text.lines() {
            let _ = writeln!(self.text, "{line}");
            self.lines += 1;
        }
    }

    /// The items that follow are of one file.
    pub fn begin_group(&mut self, text: &str) {
        self.add_text(text);
        self.groups += 1;
    }

    pub fn add_item(&mut self, text: &str, is_ticked: bool) {
        let start = self.lines;
        self.add_text(text);
        self.items.push(Item { lines: start..self.lines, group: self.groups, is_ticked });
    }

    fn is_a_tasks(&self) -> bool {
        matches!(self.purpose, Purpose::Approval { .. })
    }

    fn ticked(&self) -> usize {
        self.items.iter().filter(|item| item.is_ticked).count()
    }

    fn tally(&self) -> String {
        let noun = if let Purpose::Approval { .. } = self.purpose { "hunk" } else { "doubtful site" };
        format!("{} of {}", self.ticked(), purlin_agent::counted(self.items.len(), noun))
    }

    fn marks(&self) -> Vec<Diagnostic> {
        let mark = |item: &Item| {
            let (severity, message) = match (&self.purpose, item.is_ticked) {
                (Purpose::Approval { .. }, true) => return None,
                (Purpose::Approval { .. }, false) => (DiagnosticSeverity::ERROR, "rejected"),
                (Purpose::Rename { .. }, true) => {
                    (DiagnosticSeverity::INFORMATION, "ticked: will be renamed")
                }
                (Purpose::Rename { .. }, false) => {
                    (DiagnosticSeverity::WARNING, "not ticked: stays as it is")
                }
            };
            let range = lsp::Range::new(Position::new(item.lines.start, 0), Position::new(item.lines.end, 0));
            Some(Diagnostic {
                range,
                severity: Some(severity),
                message: message.to_owned(),
                ..Default::default()
            })
        };
        self.items.iter().filter_map(mark).collect()
    }
}

impl Open {
    pub(super) fn actions(&self, sheet: usize, line: u32) -> Vec<CodeAction> {
        let (list, answer) =
            (&self.list, |title: &str, command| action(title, command, json!({"sheet": sheet})));
        let mut actions = self.ticks(sheet, line);
        match &list.purpose {
            Purpose::Approval { always } => {
                let is_partial = list.ticked() < list.items.len();
                actions.push(answer(
                    &if is_partial { format!("Allow {}", list.tally()) } else { "Allow".into() },
                    ALLOW,
                ));
                actions.extend(always.iter().map(|rule| answer(&format!("Always allow {rule}"), ALWAYS)));
                actions.push(answer("Deny", DENY));
                let input = Input {
                    field: "comment".into(),
                    title: "Tell the model why not".into(),
                    ..Input::default()
                };
                actions.push(action("Deny, and say why...", DENY, json!({"sheet": sheet, "input": input})));
            }
            Purpose::Rename { .. } if list.items.is_empty() => {
                actions.extend([answer("Rename", ALLOW), answer("Discard", DENY)])
            }
            Purpose::Rename { .. } => {
                actions.extend([
                    answer(&format!("Rename, with {}", list.tally()), ALLOW),
                    answer("Discard", DENY),
                ]);
            }
        }
        actions
    }

    fn ticks(&self, sheet: usize, line: u32) -> Vec<CodeAction> {
        let items = &self.list.items;
        let Some(index) = items.iter().position(|item| item.lines.contains(&line)) else { return Vec::new() };
        let Item { group, is_ticked, .. } = items[index];
        let (verb, noun) = match (&self.list.purpose, is_ticked) {
            (Purpose::Approval { .. }, true) => ("Reject", "hunk"),
            (Purpose::Approval { .. }, false) => ("Accept", "hunk"),
            (Purpose::Rename { .. }, true) => ("Untick", "site"),
            (Purpose::Rename { .. }, false) => ("Tick", "site"),
        };
        let tick = |noun: &str, items| {
            action(&format!("{verb} this {noun}"), TICK, json!(Tick { sheet, items, is_ticked: !is_ticked }))
        };
        let file =
            items.partition_point(|it| it.group < group)..items.partition_point(|it| it.group <= group);
        let whole = (file.len() > 1).then(|| tick("file", file));
        [tick(noun, index..index + 1)].into_iter().chain(whole).collect()
    }
}

/// Takes a question back when its asker stops waiting.
struct Asked<'a>(&'a Desk, usize);

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        self.0.retire(self.1);
    }
}

impl Desk {
    /// `None` if it could not be shown, or it is a preview and a later one has taken its place.
    pub(in crate::lsp) async fn review(
        &self,
        list: Checklist,
        message: (MessageType, &str),
    ) -> Option<Answer> {
        let is_a_tasks = list.is_a_tasks();
        let is_preview = |sheet: &Sheet| matches!(&sheet.kind, Kind::Review(open) if !open.list.is_a_tasks());
        let previews: Vec<_> = self
            .state
            .lock()
            .sheets
            .iter()
            .filter(|(_, it)| !is_a_tasks && is_preview(it))
            .map(|(number, _)| *number)
            .collect();
        previews.into_iter().for_each(|number| _ = self.retire(number));

        let (answer, answered) = oneshot::channel();
        let (text, marks) = (list.text.clone(), list.marks());
        let folder = if let Purpose::Rename { folder } = &list.purpose { folder.clone() } else { None };
        let (number, _, uri) = self.write(&text, folder, Kind::Review(Open { list, answer }))?;
        let _asked = Asked(self, number);
        self.editor.publish(uri, marks);
        self.announce(number, is_a_tasks, message);
        answered.await.ok()
    }

    pub(in crate::lsp) fn tick(&self, Tick { sheet, items, is_ticked }: Tick) -> Result<(), Failure> {
        let mut state = self.state.lock();
        let Some(Sheet { uri, kind: Kind::Review(Open { list, .. }), .. }) = state.sheets.get_mut(&sheet)
        else {
            return Err(no_question());
        };
        list.items.get_mut(items).into_iter().flatten().for_each(|item| item.is_ticked = is_ticked);
        self.editor.publish(uri.clone(), list.marks());
        self.editor.show(MessageType::INFO, &format!("{} will be applied.", list.tally()));
        Ok(())
    }

    /// Without a `sheet`, it answers the review that was opened last, and never one that the user has not seen.
    pub(in crate::lsp) fn answer(
        &self,
        sheet: Option<usize>,
        decision: Decision,
        comment: Option<String>,
    ) -> Result<(), Failure> {
        let number = {
            let state = self.state.lock();
            let is_review = |number: &usize| {
                state.sheets.get(number).is_some_and(|it| matches!(it.kind, Kind::Review(_)))
            };
            let number = sheet.or(state.in_front).filter(is_review);
            if number.is_none() && sheet.is_none() && state.sheets.keys().any(is_review) {
                drop(state);
                self.open_latest();
                return Err(refused("look at this first, and then answer"));
            }
            number
        };
        let Some(Kind::Review(Open { list, answer })) = number.and_then(|number| self.retire(number)) else {
            return Err(no_question());
        };
        self.go_back();
        let ticks = list.items.iter().map(|item| item.is_ticked).collect();
        answer.send(Answer { decision, ticks, comment }).map_err(|_| no_question())
    }
}

fn no_question() -> Failure {
    refused("no question is waiting for an answer")
}
