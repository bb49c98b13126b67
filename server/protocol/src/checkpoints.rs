//! Checkpoints, and going back to them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::approval::ReviewedHunk;
use crate::git::FileState;

/// Parameters of `purlin/undo`, `purlin/redo` and `purlin/changes`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UndoParams {
    /// The task's checkpoint. Without it, the latest task that changed something, or that was undone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<u32>,
}

/// Parameters of `purlin/restore`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RestoreParams {
    pub checkpoint: u32,
    /// Do not ask, and so show no preview.
    #[serde(default)]
    pub yes: bool,
}

/// The answer to `undo`, `redo`, `restore` and `reject`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UndoReport {
    pub checkpoint: u32,
    pub title: String,
    pub changed_files: Vec<String>,
    /// Files that should have changed and did not. They make it a failure.
    pub conflicts: Vec<LeftAlone>,
    /// Files that are beyond the reach of checkpoints.
    pub left_alone: Vec<LeftAlone>,
    /// All of this, for people.
    pub text: String,
}

impl UndoReport {
    /// Why it counts as a failure, though the other files were changed.
    pub fn failure(&self) -> Option<String> {
        self.conflicts.first().map(|first| format!("{} was not changed: {}", first.path, first.reason))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LeftAlone {
    pub path: String,
    pub reason: String,
}

/// The answer to `checkpoints`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckpointsReport {
    /// The latest first.
    pub checkpoints: Vec<Checkpoint>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    pub id: u32,
    /// The task that it was taken for.
    pub title: String,
    /// In milliseconds since 1970.
    pub time: i64,
    pub changed_files: Vec<String>,
    pub undone: bool,
    /// Why the project was not saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}

/// The answer to `changes`: what one task did, whatever has happened to its files since.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangesReport {
    pub checkpoint: u32,
    pub title: String,
    pub files: Vec<ChangedFile>,
    /// The ids of the hunks that have been taken back, by an undo, a rejection or the user's own hand.
    pub reverted: Vec<u32>,
    /// Changed files of which there is no copy to compare, or that are denied.
    pub not_shown: Vec<LeftAlone>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedFile {
    pub path: String,
    /// Added, deleted or modified.
    pub state: FileState,
    /// Their ids count from 1 through the task, and are the same each time.
    pub hunks: Vec<ReviewedHunk>,
}

/// Parameters of `purlin/reject`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RejectParams {
    pub checkpoint: u32,
    /// The ids of the hunks to take back.
    pub hunks: Vec<u32>,
}
