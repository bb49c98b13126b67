//! The wall: a task that the graph can answer starts with the graph's tools and no others.
//!
//! Models reach for grep out of habit, and asking them not to does little. So the other tools are not
//! offered, and a call to one is refused. This needs nothing of the provider, such as a forced tool choice.

use purlin_tools::{Family, ToolError};

use crate::wording;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wall {
    Up,
    /// The graph has answered, but the rest of this turn's calls were written before the model saw that.
    Lifting,
    Down,
}

impl Wall {
    pub fn for_task(task: &str) -> Self {
        if wording::is_graph_shaped(task) { Self::Up } else { Self::Down }
    }

    pub fn admits(self, family: Family) -> bool {
        self == Self::Down || family == Family::Graph
    }

    pub fn refusal(tool: &str) -> ToolError {
        ToolError::Failed(format!(
            "{tool} is not available yet, because the code graph can answer this task. Start with \
             one of the tools that you were offered; the others open once you have asked it"
        ))
    }

    /// Notes that a graph tool has run. A refused call does not count, or trying twice would get past.
    pub fn note_graph_call(&mut self, error: Option<&ToolError>) {
        *self = match (*self, error) {
            (Self::Down, _) | (_, Some(ToolError::NotInGraph(_))) => Self::Down,
            _ => Self::Lifting,
        };
    }

    pub fn end_turn(&mut self) {
        if *self == Self::Lifting {
            *self = Self::Down;
        }
    }
}
