//! Why a call did not happen. The same words go to the model and to the user.

use purlin_text::{EditError, PathError, ReadError};

#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("there is no tool named {name:?}; the tools are {available}")]
    UnknownTool { name: String, available: String },
    #[error("the arguments of {tool} are not valid: {problem}")]
    InvalidArguments { tool: String, problem: String },
    #[error("the user declined: {title}")]
    Declined { title: String },
    #[error("not approved: {title}. Nobody could be asked; {advice}")]
    NobodyToAsk { title: String, advice: &'static str },
    /// By a rule or a hook of the user's.
    #[error("denied: {0}")]
    Denied(String),
    #[error("plan mode is on, and {0}. Describe the change instead of making it")]
    PlanMode(String),
    /// The graph has nothing by that name, so only the other tools can find it.
    #[error("{0}")]
    NotInGraph(String),
    #[error("cancelled by the user")]
    Cancelled,
    #[error(transparent)]
    Path(#[from] PathError),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("{0}")]
    Failed(String),
}

impl ToolError {
    pub fn invalid(tool: &str, problem: impl ToString) -> Self {
        Self::InvalidArguments { tool: tool.to_owned(), problem: problem.to_string() }
    }

    pub fn failed(reason: impl ToString) -> Self {
        Self::Failed(reason.to_string())
    }

    /// The same kind of error, with the text that came from files, models or commands passed through `change`.
    pub(crate) fn reworded(self, change: impl Fn(&str) -> String) -> Self {
        match self {
            Self::InvalidArguments { tool, problem } => {
                Self::InvalidArguments { tool, problem: change(&problem) }
            }
            Self::Declined { title } => Self::Declined { title: change(&title) },
            Self::NobodyToAsk { title, advice } => Self::NobodyToAsk { title: change(&title), advice },
            Self::Denied(text) => Self::Denied(change(&text)),
            Self::PlanMode(text) => Self::PlanMode(change(&text)),
            Self::NotInGraph(text) => Self::NotInGraph(change(&text)),
            Self::Cancelled => Self::Cancelled,
            other => Self::Failed(change(&other.to_string())),
        }
    }

    pub fn is_unapproved(&self) -> bool {
        matches!(self, Self::Declined { .. } | Self::NobodyToAsk { .. } | Self::Denied(_))
    }
}
