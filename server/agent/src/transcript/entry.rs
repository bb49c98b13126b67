//! One entry of a conversation, in the form in which it is stored.

use purlin_models::{Image, Native, ToolCall};
use purlin_protocol::context::Part;
use purlin_tools::{READ_POINTER, Redactor};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Stored as JSON. A field that is added needs a default, and none may be renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Entry {
    Task {
        text: String,
    },
    /// From the user, in the middle of a task.
    Queued {
        text: String,
    },
    Attachment {
        path: String,
        text: String,
        is_whole: bool,
    },
    Image {
        path: String,
        image: Image,
    },
    /// The server would not take this task's images, so later tasks go without them.
    ImagesRefused,
    /// What the planner chose for a task, and the tools that were primed for it.
    Planned {
        pieces: Vec<Piece>,
        tools: Vec<String>,
        /// The texts of those that the user asked for. They are part of the task, and are never trimmed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        skills: Vec<String>,
    },
    /// From a guard.
    Harness {
        text: String,
    },
    Assistant {
        text: String,
        calls: Vec<StoredCall>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        native: Option<Native>,
    },
    Result(CallResult),
    Ended {
        outcome: String,
        changed_files: Vec<String>,
    },
    /// From here on, `ledger` stands for the entries before `kept_from`.
    Compacted {
        ledger: String,
        kept_from: usize,
    },
    /// From here on, the results and attachments before `kept_from` are left out.
    Trimmed {
        kept_from: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub part: Part,
    /// What it is a text of.
    #[serde(default)]
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredCall {
    pub id: String,
    pub tool: String,
    /// A string if what the model wrote was no JSON.
    pub arguments: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallResult {
    pub call_id: String,
    pub tool: String,
    pub subject: String,
    pub text: String,
    /// How it failed, or how its command ended.
    pub ending: Option<String>,
    /// The file that `text` holds all of.
    pub whole_read: Option<String>,
    /// The file that `text` is a pointer to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points_to: Option<String>,
    /// The tools that it made callable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub activated: Vec<String>,
}

impl Entry {
    /// A reply that no model wrote.
    pub fn said(text: String) -> Self {
        Self::Assistant { text, calls: Vec::new(), native: None }
    }

    pub fn redacted(&self, redactor: &Redactor) -> Self {
        let mut entry = self.clone();
        let texts = match &mut entry {
            Self::Task { text }
            | Self::Queued { text }
            | Self::Harness { text }
            | Self::Attachment { text, .. } => vec![text],
            Self::Planned { pieces, skills, .. } => {
                pieces.iter_mut().flat_map(|it| [&mut it.name, &mut it.text]).chain(skills).collect()
            }
            Self::Compacted { ledger, .. } => vec![ledger],
            Self::Assistant { text, calls, native } => {
                native.iter_mut().flat_map(|it| &mut it.parts).for_each(|part| redactor.redact_json(part));
                calls.iter_mut().for_each(|call| redactor.redact_json(&mut call.arguments));
                vec![text]
            }
            Self::Result(CallResult { subject, text, ending, .. }) => {
                ending.iter_mut().chain([subject, text]).collect()
            }
            Self::Ended { outcome, .. } => vec![outcome],
            Self::Image { path, .. } => vec![path],
            Self::Trimmed { .. } | Self::ImagesRefused => Vec::new(),
        };
        texts.into_iter().for_each(|text| *text = redactor.redact(text));
        // A signature would not fit the altered turn.
        if matches!(self, Self::Assistant { .. })
            && entry != *self
            && let Self::Assistant { native, .. } = &mut entry
        {
            *native = None;
        }
        entry
    }

    pub(super) fn pointed_file(&self) -> Option<&str> {
        match self {
            Self::Attachment { path, text, .. } if text == READ_POINTER => Some(path),
            Self::Result(result) => result.points_to.as_deref(),
            _ => None,
        }
    }

    /// The path and the text, if this has all of a file.
    pub(super) fn whole_file(&self) -> Option<(&str, &str)> {
        match self {
            Self::Attachment { path, text, is_whole: true } => Some((path, text)),
            Self::Result(result) => Some((result.whole_read.as_ref()?, &result.text)),
            _ => None,
        }
    }
}

impl From<&ToolCall> for StoredCall {
    fn from(call: &ToolCall) -> Self {
        let arguments =
            serde_json::from_str(&call.arguments).unwrap_or_else(|_| call.arguments.as_str().into());
        Self { id: call.id.clone(), tool: call.name.clone(), arguments }
    }
}
