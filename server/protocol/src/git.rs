//! What the project's git repository holds. No method changes it.
//!
//! Paths are from the project's root, and what lies outside that is left out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The answer to `git status`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GitStatusReport {
    /// `null` when HEAD is detached.
    pub branch: Option<String>,
    /// Sorted by path.
    pub changes: Vec<GitChange>,
    pub text: String,
}

/// How a file differs from HEAD.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GitChange {
    pub path: String,
    pub state: FileState,
    pub moved_from: Option<String>,
    /// The index differs from HEAD.
    pub staged: bool,
    /// The file differs from the index.
    pub unstaged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FileState {
    Added,
    Conflicted,
    Deleted,
    Modified,
    Renamed,
    Untracked,
}

impl FileState {
    /// As `git status --short` writes it.
    pub fn letter(self) -> char {
        match self {
            Self::Added => 'A',
            Self::Conflicted => 'U',
            Self::Deleted => 'D',
            Self::Modified => 'M',
            Self::Renamed => 'R',
            Self::Untracked => '?',
        }
    }
}

/// Parameters of `purlin/gitDiff`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GitDiffParams {
    /// A commit or a stash, to compare with its first parent. Without it, the files are compared with HEAD.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// Only this file or folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// The answer to `git diff`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GitDiffReport {
    /// The commit's whole message.
    pub message: Option<String>,
    /// Unified, with `--- a/PATH` and `+++ b/PATH` as each file's only header.
    pub diff: String,
    /// The files that differ and are not in `diff`: binary, denied, or past a limit.
    pub not_shown: Vec<crate::checkpoints::LeftAlone>,
}

/// Parameters of `purlin/gitLog`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GitLogParams {
    /// Where to start. HEAD, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// Only the commits that changed this file, under any of its names, or this folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The most commits to give. 100, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<u32>,
}

/// The answer to `git log`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GitLogReport {
    /// The latest first.
    pub commits: Vec<Commit>,
    /// There are, or may be, earlier ones.
    pub more: bool,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    pub id: String,
    /// The first line of its message.
    pub title: String,
    pub author: String,
    /// In milliseconds since 1970.
    pub time: i64,
}

impl Commit {
    pub fn short_id(&self) -> &str {
        self.id.get(..7).unwrap_or(&self.id)
    }
}

/// The answer to `git branches`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GitBranchesReport {
    /// The current one, the other local ones, then the remote ones; each kind with its latest first.
    pub branches: Vec<Branch>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Branch {
    pub name: String,
    pub current: bool,
    pub remote: bool,
    pub upstream: Option<Upstream>,
    pub commit: Commit,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Upstream {
    pub name: String,
    pub ahead: usize,
    pub behind: usize,
}

/// The answer to `git stash`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GitStashReport {
    /// `stash@{0}` first.
    pub stashes: Vec<Commit>,
    pub text: String,
}

/// The answer to `git worktrees`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GitWorktreesReport {
    /// The main one first.
    pub worktrees: Vec<Worktree>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Worktree {
    /// Absolute.
    pub path: String,
    pub branch: Option<String>,
    /// `null` if it has none yet, or its folder is gone.
    pub commit: Option<Commit>,
    /// The project is in it.
    pub current: bool,
    pub locked: bool,
    /// Its folder is gone.
    pub prunable: bool,
}
