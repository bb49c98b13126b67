//! A tool call in the transcript: one line, with its output folded away unless it is at work or has failed.

use purlin_protocol::run::{Step, StepStatus};

use super::entry::Look;
use crate::text::words::{count, dotted};
use crate::text::{Row, row, rows};
use crate::tokens::{BAD, FAINT, GUTTER, PLAIN, RULE, STRONG, Status};

const TAIL_LINES: usize = 6;

pub(super) struct Call {
    pub id: String,
    pub tool: String,
    pub subject: String,
    pub status: Status,
    pub output: String,
    pub error: Option<String>,
    /// Of a command: `None` inside for one that was stopped.
    pub exit_code: Option<Option<i32>>,
    pub changed: Vec<String>,
}

impl Call {
    pub(super) fn new(id: &str, tool: &str, subject: &str, status: Status) -> Self {
        let (output, error, exit_code, changed) = Default::default();
        Self {
            id: id.to_owned(),
            tool: tool.to_owned(),
            subject: subject.to_owned(),
            status,
            output,
            error,
            exit_code,
            changed,
        }
    }

    /// `ending` is how it failed, or how its command ended.
    pub(super) fn stored(title: &str, output: String, ending: Option<String>) -> Self {
        let (tool, subject) = title.split_once(' ').unwrap_or((title, ""));
        let status = match ending.as_deref() {
            None | Some("exit code 0") => Status::Done,
            Some("cancelled") => Status::Stopped,
            Some(_) => Status::Failed,
        };
        Self { output, ..Self::new("", tool, subject, status) }
    }

    pub(super) fn end_command(&mut self, exit_code: Option<i32>, output: &str) {
        (self.exit_code, self.output) = (Some(exit_code), output.to_owned());
    }

    /// So that the steps are in sight where the rail is not.
    pub(super) fn list_steps(&mut self, steps: &[Step]) {
        let active = steps.iter().position(|step| step.status != StepStatus::Done);
        self.subject = active.map_or("all done".to_owned(), |index| {
            format!("{} of {}: {}", index + 1, steps.len(), steps[index].title)
        });
        self.output = steps.iter().map(|step| format!("{step}\n")).collect();
    }

    pub(super) fn finish(&mut self, error: &Option<String>, output: &Option<String>) {
        self.status = match (self.exit_code, error) {
            (Some(None), _) => Status::Stopped,
            (None | Some(Some(0)), None) => Status::Done,
            _ => Status::Failed,
        };
        self.error.clone_from(error);
        if self.exit_code.is_none() && self.output.is_empty() {
            self.output = output.clone().unwrap_or_default();
        }
    }

    pub(super) fn rows(&self, look: &Look) -> Vec<Row> {
        let (output, error) = (self.output.trim_end(), self.error.as_deref().unwrap_or_default());
        let length = output.lines().count();
        let folded = length + error.lines().skip(1).count();
        let notes = [
            self.exit_code
                .filter(|it| *it != Some(0))
                .map(|it| it.map_or("stopped".to_owned(), |code| format!("exit {code}"))),
            (!self.changed.is_empty()).then(|| format!("changed {}", count(self.changed.len(), "file"))),
            (folded > 0 && self.status != Status::Working)
                .then(|| format!("{} {}", if look.is_unfolded { "▾" } else { "▸" }, count(folded, "line"))),
        ];
        let note = Row::default().aside(dotted(notes));
        let head = row(STRONG, &self.tool).then(PLAIN, format!(" {}", self.subject).trim_end());
        let (head, shown, error) = match look.is_unfolded {
            true => (head, length, rows(BAD, error)),
            false => {
                let shown =
                    if matches!(self.status, Status::Failed | Status::Working) { TAIL_LINES } else { 0 };
                (
                    head.clipped(look.columns.saturating_sub(GUTTER + note.width())),
                    shown,
                    rows(BAD, error.lines().next().unwrap_or_default()),
                )
            }
        };
        let tail = output.lines().skip(length.saturating_sub(shown)).map(|line| row(FAINT, line));
        [head.and(note)].into_iter().chain(tail.chain(error).map(|line| line.barred(RULE, "│ "))).collect()
    }
}
