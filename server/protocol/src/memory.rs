//! Notes that outlast a conversation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Parameters of `purlin/memory`. Without any, it lists every note.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemoryParams {
    /// Only the notes with some of these words, the best first.
    #[serde(default)]
    pub query: Option<String>,
    /// Only this one, by its id or title, and with its earlier texts.
    #[serde(default)]
    pub note: Option<String>,
    /// The deleted notes, in place of the others.
    #[serde(default)]
    pub deleted: bool,
}

/// Parameters of `purlin/remember`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RememberParams {
    /// A note that has this title is replaced.
    pub title: String,
    pub text: String,
    /// The files that it is about.
    #[serde(default)]
    pub sources: Vec<String>,
    /// For every project.
    #[serde(default)]
    pub global: bool,
}

/// Parameters of `purlin/changeMemory`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeMemoryParams {
    pub action: MemoryAction,
    /// An id or a title. Only `tidy` takes none.
    #[serde(default)]
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum MemoryAction {
    /// Deletes the notes that repeat another, and those whose sources are all gone.
    #[default]
    Tidy,
    /// Says that the note still holds for its sources as they are now.
    Refresh,
    Delete,
    Restore,
    /// Deletes it for good, with its earlier texts.
    Purge,
}

/// The notes that were asked for, or changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemoryReport {
    pub notes: Vec<Note>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    /// A number, after a `g` if the note is global.
    pub id: String,
    pub title: String,
    pub text: String,
    pub global: bool,
    pub by_model: bool,
    /// When it was saved or refreshed, in milliseconds since 1970.
    pub time: i64,
    pub sources: Vec<Source>,
    /// Some source is not as it was when the note was saved or refreshed.
    pub stale: bool,
    pub deleted: bool,
    /// The texts that it had before, the latest first. Only for a note that is asked for alone, or saved.
    pub earlier: Vec<EarlierText>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub path: String,
    pub state: SourceState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SourceState {
    #[default]
    Fresh,
    Changed,
    Deleted,
    /// It now leads out of the project, or is denied.
    Escaped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EarlierText {
    pub text: String,
    pub time: i64,
}

impl std::fmt::Display for SourceState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
