//! What goes on running between calls: processes, the browser's tabs, worktrees and automations.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::capabilities::Picture;
use crate::delegation::{AutomationEntry, WorktreeEntry};

/// Parameters of `purlin/runtime`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RuntimeParams {
    /// The process whose output is wanted.
    #[serde(default)]
    pub process: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RuntimeReport {
    pub processes: Vec<ProcessEntry>,
    pub tabs: Vec<TabEntry>,
    /// The commands and processes that have ended, the latest first.
    pub jobs: Vec<JobEntry>,
    pub worktrees: Vec<WorktreeEntry>,
    pub automations: Vec<AutomationEntry>,
    /// Of the process that was asked for, as its terminal shows it.
    pub output: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProcessEntry {
    pub id: u32,
    pub command: String,
    /// In milliseconds since 1970.
    pub started: i64,
    /// How it ended. `null` while it runs.
    pub ending: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TabEntry {
    pub id: u32,
    pub url: String,
    pub title: String,
    /// It is the one that the browser's tools act on.
    pub current: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobEntry {
    pub command: String,
    /// In milliseconds since 1970.
    pub started: i64,
    pub duration_ms: u64,
    pub ending: String,
    pub ok: bool,
}

/// The answer to `purlin/page`: the browser's current tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageReport {
    /// Empty when no browser runs.
    pub tabs: Vec<TabEntry>,
    /// A PNG, a pixel of which is a pixel of the page.
    pub picture: Option<Picture>,
    /// The latest lines, oldest first.
    pub console: Vec<String>,
    pub network: Vec<String>,
}

impl std::fmt::Display for ProcessEntry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({}): {}", self.id, self.ending.as_deref().unwrap_or("running"), self.command)
    }
}

impl std::fmt::Display for TabEntry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let current = if self.current { " (current)" } else { "" };
        write!(formatter, "Tab {}{current}: {:?} at {}", self.id, self.title, self.url)
    }
}
