//! The requests with which a client browses the project: its files, and its git repository.

use std::sync::Arc;

use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::files::{FileReport, FilesReport, PathParams, RelatedReport};
use purlin_protocol::git::{
    GitBranchesReport, GitDiffParams, GitDiffReport, GitLogParams, GitLogReport, GitStashReport,
    GitStatusReport, GitWorktreesReport,
};
use purlin_protocol::methods;
use purlin_workspace::Git;
use serde::Serialize;
use serde_json::Value;
use tower_lsp::lsp_types::ProgressToken;
use tower_lsp::lsp_types::request::Request;

use super::methods::read;
use super::session::Session;
use crate::wording;

pub(super) enum BrowseCall {
    Files,
    File(PathParams),
    Related(PathParams),
    Git(GitCall),
}

pub(super) enum GitCall {
    Status,
    Diff(GitDiffParams),
    Log(GitLogParams),
    Branches,
    Stash,
    Worktrees,
}

impl BrowseCall {
    /// `None` for a method of another subject.
    pub(super) fn read(method: &str, params: &Value) -> Result<Option<Self>, Failure> {
        Ok(Some(match method {
            methods::Files::METHOD => Self::Files,
            methods::File::METHOD => Self::File(read(method, params)?),
            methods::Related::METHOD => Self::Related(read(method, params)?),
            methods::GitStatus::METHOD => Self::Git(GitCall::Status),
            methods::GitDiff::METHOD => Self::Git(GitCall::Diff(read(method, params)?)),
            methods::GitLog::METHOD => Self::Git(GitCall::Log(read(method, params)?)),
            methods::GitBranches::METHOD => Self::Git(GitCall::Branches),
            methods::GitStash::METHOD => Self::Git(GitCall::Stash),
            methods::GitWorktrees::METHOD => Self::Git(GitCall::Worktrees),
            _ => return Ok(None),
        }))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum View {
    Files(FilesReport),
    File(FileReport),
    Related(RelatedReport),
    Status(GitStatusReport),
    Diff(GitDiffReport),
    Log(GitLogReport),
    Branches(GitBranchesReport),
    Stash(GitStashReport),
    Worktrees(GitWorktreesReport),
}

impl View {
    pub(super) fn text(&self) -> String {
        match self {
            Self::Files(report) => wording::files(report),
            Self::File(report) => wording::file(report),
            Self::Diff(report) => wording::git::diff(report),
            Self::Related(RelatedReport { text, .. })
            | Self::Status(GitStatusReport { text, .. })
            | Self::Log(GitLogReport { text, .. })
            | Self::Branches(GitBranchesReport { text, .. })
            | Self::Stash(GitStashReport { text, .. })
            | Self::Worktrees(GitWorktreesReport { text, .. }) => text.clone(),
        }
    }
}

impl Session {
    /// Dropping the future stops the work.
    pub(super) async fn browse(
        self: &Arc<Self>,
        call: BrowseCall,
        token: Option<ProgressToken>,
    ) -> Result<View, Failure> {
        match call {
            BrowseCall::Files => {
                self.blocking(|session| Ok(View::Files(session.configured()?.files()))).await
            }
            BrowseCall::File(PathParams { path }) => {
                let reading = self.blocking(move |session| {
                    session.look_at_the_disk();
                    let workspace = session.configured()?;
                    workspace.file(&workspace.root().confine(path).map_err(refused)?)
                });
                reading.await.map(View::File)
            }
            BrowseCall::Related(PathParams { path }) => {
                let asking = self.query("Relating files", token, move |session, questions| {
                    questions.related(&session.workspace().root().confine(path).map_err(refused)?)
                });
                asking
                    .await
                    .map(|report| View::Related(RelatedReport { text: wording::related(&report), ..report }))
            }
            BrowseCall::Git(call) => {
                let cancelled = self.closed.child_token();
                let _stop_when_dropped = cancelled.clone().drop_guard();
                let asking = move |session: &Self| {
                    ask_git(&Git::discover(session.configured()?.root())?, call, &|| cancelled.is_cancelled())
                };
                self.blocking(asking).await
            }
        }
    }
}

fn ask_git(git: &Git, call: GitCall, is_cancelled: &dyn Fn() -> bool) -> Result<View, Failure> {
    Ok(match call {
        GitCall::Status => {
            let (branch, changes) = (git.branch(), git.status()?);
            View::Status(GitStatusReport {
                text: wording::git::status(branch.as_deref(), &changes),
                branch,
                changes,
            })
        }
        GitCall::Diff(params) => View::Diff(git.diff(&params, is_cancelled)?),
        GitCall::Log(params) => {
            let report = git.log(&params, is_cancelled)?;
            View::Log(GitLogReport { text: wording::git::log(&report), ..report })
        }
        GitCall::Branches => {
            let branches = git.branches()?;
            View::Branches(GitBranchesReport { text: wording::git::branches(&branches), branches })
        }
        GitCall::Stash => {
            let stashes = git.stashes()?;
            View::Stash(GitStashReport { text: wording::git::stashes(&stashes), stashes })
        }
        GitCall::Worktrees => {
            let worktrees = git.worktrees()?;
            View::Worktrees(GitWorktreesReport { text: wording::git::worktrees(&worktrees), worktrees })
        }
    })
}
