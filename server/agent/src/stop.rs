//! Why a task was not done.

use purlin_models::ModelError;
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::run::{Flag, Outcome, TaskError, TaskResult, Usage};
use purlin_tools::{Ending, ToolError};

pub(crate) struct Stop {
    pub outcome: Outcome,
    pub message: String,
    pub flag: Option<Flag>,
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

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        if failure.kind == FailureKind::Usage {
            Self::misconfigured(failure.message)
        } else {
            Self::failed(failure.message)
        }
    }
}

/// The result of something that ended so, and did nothing else.
pub(crate) fn bare_result(ending: Result<(), Stop>, session_id: &str) -> TaskResult {
    let stop = ending.err();
    TaskResult {
        ok: stop.is_none(),
        outcome: stop.as_ref().map_or(Outcome::Done, |stop| stop.outcome),
        flags: stop.iter().filter_map(|stop| stop.flag).collect(),
        error: stop.map(|stop| TaskError { message: stop.message }),
        usage: Usage { cost_usd: Some(0.0), ..Usage::default() },
        session_id: session_id.to_owned(),
        ..TaskResult::default()
    }
}
