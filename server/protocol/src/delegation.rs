//! Work that a task hands on, the worktrees that it leaves, and work that runs on a schedule.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A subagent, a node of a plan, a bridge or an automation, at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Helper {
    /// Such as `plan-3/api`. Its worktree has the same name.
    pub id: String,
    pub role: HelperRole,
    /// The start of its task.
    pub title: String,
    pub status: HelperStatus,
    /// What it is at while it runs, and then its summary or its fault.
    pub detail: String,
    /// Its own conversation.
    pub session_id: Option<String>,
    /// Where its changes are, if they are not in the project's files.
    pub branch: Option<String>,
    pub changed_files: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum HelperRole {
    #[default]
    Subagent,
    Node,
    Bridge,
    Automation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum HelperStatus {
    #[default]
    Waiting,
    Running,
    Done,
    Failed,
    /// A node that it depends on was not done.
    Blocked,
    Cancelled,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorktreeEntry {
    pub name: String,
    pub title: String,
    pub branch: String,
    pub path: String,
    pub state: WorktreeState,
    /// In milliseconds since 1970.
    pub created: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum WorktreeState {
    #[default]
    Working,
    Ready,
    /// Its helper failed, or was stopped.
    Unfinished,
    Integrated,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AutomationEntry {
    pub name: String,
    /// These three are in words.
    pub schedule: String,
    pub job: String,
    pub grant: String,
    pub paused: bool,
    /// When it is due, in milliseconds since 1970. `null` if never again.
    pub next: Option<i64>,
    /// Its latest runs, the latest first.
    pub history: Vec<AutomationRun>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AutomationRun {
    /// In milliseconds since 1970.
    pub started: i64,
    pub outcome: AutomationOutcome,
    /// The end of its reply, or why it failed.
    pub detail: String,
    pub session_id: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum AutomationOutcome {
    #[default]
    Running,
    Done,
    NeedsReview,
    Failed,
    Cancelled,
    /// Its Purlin was killed.
    Interrupted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BridgeEntry {
    pub name: String,
    pub description: String,
    /// Its command line, with `{prompt}` for the task.
    pub runs: String,
    /// Its program is on `PATH`.
    pub installed: bool,
}

impl fmt::Display for HelperStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for WorktreeState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for AutomationOutcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
