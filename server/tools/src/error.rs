//! Why a call did not happen. The same words go to the model and to the user.

use purlin_text::{EditError, PathError, ReadError};

#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("there is no tool named {name:?}; the tools are {available}")]
    UnknownTool { name: String, available: String },
    #[error("the arguments of {tool} are not valid: {problem}")]
    InvalidArguments { tool: &'static str, problem: String },
    #[error("the user declined: {title}")]
    Declined { title: String },
    #[error("not approved: {title}. Nobody could be asked; run the task again with --yes to allow it")]
    NobodyToAsk { title: String },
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
    pub fn is_unapproved(&self) -> bool {
        matches!(self, Self::Declined { .. } | Self::NobodyToAsk { .. })
    }
}
