//! The tools for worktrees.

use purlin_tools::{Access, Context, Definition, Effect, Family, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, entries};
use crate::delegation::Errand;

pub(crate) fn tools() -> Vec<Definition> {
    vec![
        Definition::of::<List>(),
        Definition::of::<Review>(),
        Definition::of::<Integrate>(),
        Definition::of::<Discard>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {}

impl Tool for List {
    const NAME: &'static str = "worktree_list";
    const DESCRIPTION: &'static str = "List the worktrees that helpers have left.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let entries = entries(context.workspace(), context.history())?;
        let lines: Vec<_> =
            entries.iter().map(|it| format!("{} ({}): {}", it.name, it.state, it.title)).collect();
        Ok(Effect::Answer(if lines.is_empty() { "There are none.".to_owned() } else { lines.join("\n") }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Review {
    /// The worktree's, or the id of its node.
    name: String,
}

impl Tool for Review {
    const NAME: &'static str = "worktree_review";
    const DESCRIPTION: &'static str =
        "Get a worktree's diff, and the graph's verdict on whether its change is complete.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Worktree(Action::Review, self.name).into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Integrate {
    /// The worktree's, or the id of its node.
    name: String,
}

impl Tool for Integrate {
    const NAME: &'static str = "worktree_integrate";
    const DESCRIPTION: &'static str =
        "Merge a worktree's changes into the project's files, without a commit. A conflict changes nothing.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Worktree(Action::Integrate, self.name).into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Discard {
    /// The worktree's, or the id of its node.
    name: String,
}

impl Tool for Discard {
    const NAME: &'static str = "worktree_discard";
    const DESCRIPTION: &'static str = "Delete a worktree and its branch.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Worktree(Action::Discard, self.name).into())
    }
}
