//! One task in progress, and the judgement of how it ended.

use std::collections::BTreeSet;
use std::time::Duration;

use purlin_models::{Message, ModelError};
use purlin_protocol::run::{Flag, GraphResult, Outcome, TaskError, TaskResult, Usage};
use purlin_tools::{Ending, Gate, Host, ToolError};
use tokio_util::sync::CancellationToken;

pub(crate) struct Run<'a> {
    pub gate: Gate<'a>,
    pub host: &'a dyn Host,
    pub cancel: &'a CancellationToken,
    pub messages: &'a mut Vec<Message>,
    pub reply: String,
    pub usage: Usage,
    pub flags: BTreeSet<Flag>,
}

impl<'a> Run<'a> {
    pub fn new(
        gate: Gate<'a>,
        host: &'a dyn Host,
        cancel: &'a CancellationToken,
        messages: &'a mut Vec<Message>,
    ) -> Self {
        let usage = Usage { cost_usd: Some(0.0), ..Usage::default() };
        Self { gate, host, cancel, messages, reply: String::new(), usage, flags: BTreeSet::new() }
    }

    pub fn finish(mut self, ending: Result<(), Stop>, session_id: &str, duration: Duration) -> TaskResult {
        let mut plans = self.gate.results().iter().filter_map(GraphResult::plan);
        self.flags.extend(plans.any(|plan| plan.applied && !plan.complete).then_some(Flag::DoubtfulSites));
        let (outcome, error) = match ending {
            Ok(()) if self.flags.contains(&Flag::DoubtfulSites) => (Outcome::NeedsReview, None),
            Ok(()) => (Outcome::Done, None),
            Err(Stop { outcome, message, flag }) => {
                self.flags.extend(flag);
                (outcome, Some(TaskError { message }))
            }
        };
        TaskResult {
            ok: error.is_none(),
            outcome,
            error,
            reply: self.reply,
            usage: self.usage,
            changed_files: self.gate.changed_files(),
            duration_ms: duration.as_millis().try_into().unwrap_or(u64::MAX),
            session_id: session_id.to_owned(),
            flags: self.flags.into_iter().collect(),
            results: self.gate.results().to_vec(),
        }
    }
}

/// Why a task was not done.
pub(crate) struct Stop {
    outcome: Outcome,
    pub message: String,
    flag: Option<Flag>,
}

impl Stop {
    pub fn failed(message: impl ToString) -> Self {
        Self { outcome: Outcome::Failed, message: message.to_string(), flag: None }
    }

    pub fn misconfigured(message: impl ToString) -> Self {
        Self { outcome: Outcome::Misconfigured, ..Self::failed(message) }
    }

    pub fn flagged(flag: Flag, message: impl ToString) -> Self {
        Self { flag: Some(flag), ..Self::failed(message) }
    }

    pub fn cancelled() -> Self {
        Self::flagged(Flag::Cancelled, "the task was cancelled")
    }

    /// `None` when the check passed.
    pub fn for_check(command: &str, ending: Ending) -> Option<Self> {
        match ending {
            Ending::Exited(0) => None,
            Ending::Cancelled => Some(Self::cancelled()),
            _ => Some(Self::flagged(Flag::CheckFailed, format!("the check `{command}` failed ({ending})"))),
        }
    }
}

impl From<&ToolError> for Stop {
    fn from(error: &ToolError) -> Self {
        match error {
            ToolError::Cancelled => Self::cancelled(),
            _ if error.is_unapproved() => Self::flagged(Flag::NotApproved, error),
            _ => Self::failed(error),
        }
    }
}

impl From<ModelError> for Stop {
    fn from(error: ModelError) -> Self {
        if error.is_configuration() { Self::misconfigured(error) } else { Self::failed(error) }
    }
}
