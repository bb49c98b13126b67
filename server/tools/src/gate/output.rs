//! What comes out of the gate, and how much of it.

use purlin_text::{RelPath, head};

use super::Ran;
use crate::{Activation, Ending, Picture};

/// The most that one result may put into a model's context. Tools page themselves well below it.
pub(super) const MAX_RESULT_BYTES: usize = 40_000;
/// How much of it a client is shown.
const MAX_SHOWN_BYTES: usize = 8000;

/// The result of a call that went through.
#[derive(Debug, Default)]
pub struct Output {
    /// For the model.
    pub text: String,
    pub commands: Vec<Ran>,
    /// The file that `text` holds all of.
    pub whole_read: Option<RelPath>,
    pub changed: Vec<RelPath>,
    /// Why it counts as failed, although there is a result.
    pub failure: Option<String>,
    pub pictures: Vec<Picture>,
    /// Whether it changed something outside the project's files, such as a note.
    pub has_kept: bool,
    pub activated: Vec<Activation>,
    /// The work that was asked for waits elsewhere: on a branch, or for its time.
    pub is_handed_on: bool,
}

impl Output {
    /// How the first of its commands to fail ended, or else its last.
    pub fn ending(&self) -> Option<Ending> {
        let failed = self.commands.iter().find(|it| it.ending != Ending::Exited(0));
        failed.or(self.commands.last()).map(|it| it.ending)
    }

    /// Why it counts as failed: a command's ending, or else the tool's own reason.
    pub fn fault(&self) -> Option<String> {
        let failed = self.ending().filter(|ending| *ending != Ending::Exited(0));
        failed.map(|ending| format!("the command failed ({ending})")).or_else(|| self.failure.clone())
    }
}

pub(super) fn first_lines(text: &str) -> &str {
    match head(text, MAX_SHOWN_BYTES) {
        start if start.len() == text.len() => text,
        start => start.rfind('\n').map_or(start, |end| &start[..=end]),
    }
}

/// Keeps both ends: a result opens with what it is, and closes with how it ended.
pub(super) fn bounded(text: String) -> String {
    if text.len() <= MAX_RESULT_BYTES {
        return text;
    }
    let head = text.floor_char_boundary(MAX_RESULT_BYTES / 2);
    let tail = text.ceil_char_boundary(text.len() - MAX_RESULT_BYTES / 2);
    format!("{}\n[cut by Purlin: {} bytes]\n{}", &text[..head], tail - head, &text[tail..])
}
