//! The question that the server asks before it changes a file, runs a command or fetches a page.

use lsp_types::WorkspaceEdit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The parameters of `purlin/approval`, a request from the server to the client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalParams {
    pub run_id: String,
    #[serde(flatten)]
    pub approval: Approval,
    /// For an edit: the same change in the form that an editor can preview. The client does not apply it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub edit: Option<WorkspaceEdit>,
    /// For an edit, if the client has the option `review`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<ReviewedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewedFile {
    pub path: String,
    pub uri: String,
    pub moved_to: Option<String>,
    /// `null` for a new file.
    pub before: Option<String>,
    /// `null` for a deleted one.
    pub after: Option<String>,
    pub hunks: Vec<ReviewedHunk>,
}

/// `old_lines` lines from `line` give way to `new_lines` lines from `new_line`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewedHunk {
    pub id: u32,
    pub line: usize,
    pub old_lines: usize,
    pub new_line: usize,
    pub new_lines: usize,
    pub diff: String,
}

/// What the user is asked to allow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub tool: String,
    /// One line, fit to be followed by a question mark: "Edit main.go".
    pub title: String,
    /// Why this is asked although a rule or `yes` would allow it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The rule that the decision `always` would add, with its scope. Without one, `always` is `allow`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub always: Option<String>,
    /// The rename plan that this edit applies, whose doubtful sites the answer may `pick`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan_id: Option<String>,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Action {
    /// `diff` is a unified diff of the whole change.
    Edit {
        paths: Vec<String>,
        diff: String,
    },
    Command {
        command: String,
    },
    Fetch {
        url: String,
    },
}

/// The answer to `purlin/approval`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ApprovalResponse {
    pub decision: Decision,
    /// The hunks to leave out of an edit that is allowed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejected: Vec<u32>,
    /// Doubtful sites of the approval's plan to edit too, each as `path:line:column`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pick: Vec<String>,
    /// The user's words to the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl From<Decision> for ApprovalResponse {
    fn from(decision: Decision) -> Self {
        Self { decision, rejected: Vec::new(), pick: Vec::new(), comment: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    Allow,
    /// Allow, and keep the approval's `always` rule.
    Always,
    Deny,
    /// There was nobody to ask, or no answer came. It counts as a refusal.
    Unanswered,
}
