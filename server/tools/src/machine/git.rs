//! Reading the project's repository. No program is run for it, so nothing is asked, and denied files stay out.

use purlin_protocol::failure::Failure;
use purlin_protocol::git::{GitDiffParams, GitLogParams};
use purlin_workspace::Git;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::wording::git as wording;
use crate::{Access, Context, Effect, Family, Tool, ToolError};

const DEFAULT_COMMITS: u32 = 20;
const MAX_COMMITS: u32 = 200;

fn read(
    context: &Context,
    describe: impl FnOnce(&Git, &dyn Fn() -> bool) -> Result<String, Failure>,
) -> Result<Effect, ToolError> {
    let is_cancelled = || context.resources.cancel.is_cancelled();
    let text = Git::discover(context.workspace.root()).and_then(|git| describe(&git, &is_cancelled));
    text.map(Effect::Answer).map_err(|failure| ToolError::Failed(failure.message))
}

fn diff(context: &Context, params: &GitDiffParams) -> Result<Effect, ToolError> {
    read(context, |git, is_cancelled| Ok(wording::diff(&git.diff(params, is_cancelled)?)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Status {}

impl Tool for Status {
    const NAME: &'static str = "git_status";
    const DESCRIPTION: &'static str =
        "The current git branch, and the files that differ from its last commit.";
    const FAMILY: Family = Family::Git;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        read(context, |git, _| Ok(wording::status(git.branch().as_deref(), &git.status()?)))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Diff {
    /// Only this file or folder.
    path: Option<String>,
}

impl Tool for Diff {
    const NAME: &'static str = "git_diff";
    const DESCRIPTION: &'static str = "The uncommitted changes, staged or not, as a diff.";
    const FAMILY: Family = Family::Git;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.path.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        diff(context, &GitDiffParams { revision: None, path: self.path })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Show {
    /// Such as HEAD~1, a branch or an id.
    revision: String,
    /// Only this file or folder.
    path: Option<String>,
}

impl Tool for Show {
    const NAME: &'static str = "git_show";
    const DESCRIPTION: &'static str = "One git commit's message and diff.";
    const FAMILY: Family = Family::Git;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.revision.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        diff(context, &GitDiffParams { revision: Some(self.revision), path: self.path })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Log {
    /// Where to start. HEAD by default.
    revision: Option<String>,
    /// Only this file or folder.
    path: Option<String>,
    /// The most commits. 20 by default.
    limit: Option<u32>,
}

impl Tool for Log {
    const NAME: &'static str = "git_log";
    const DESCRIPTION: &'static str = "The history of git commits, the latest first.";
    const FAMILY: Family = Family::Git;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.path.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let limit = Some(self.limit.unwrap_or(DEFAULT_COMMITS).clamp(1, MAX_COMMITS));
        let params = GitLogParams { revision: self.revision, path: self.path, limit };
        read(context, |git, is_cancelled| Ok(wording::log(&git.log(&params, is_cancelled)?)))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Branches {}

impl Tool for Branches {
    const NAME: &'static str = "git_branches";
    const DESCRIPTION: &'static str = "List the git branches, with how far each is from its upstream.";
    const FAMILY: Family = Family::Git;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        read(context, |git, _| Ok(wording::branches(&git.branches()?)))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Worktrees {}

impl Tool for Worktrees {
    const NAME: &'static str = "git_worktrees";
    const DESCRIPTION: &'static str = "List the git worktrees.";
    const FAMILY: Family = Family::Git;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        read(context, |git, _| Ok(wording::worktrees(&git.worktrees()?)))
    }
}
