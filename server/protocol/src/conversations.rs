//! Stored conversations.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::run::{Savings, Step, Usage};

/// The answer to `sessions`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionsReport {
    /// This project's, the latest first.
    pub sessions: Vec<SessionSummary>,
    /// The same as a numbered list, for people.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    pub id: String,
    pub title: String,
    /// What the user has called it.
    pub name: Option<String>,
    /// When its last task began, in milliseconds since 1970.
    pub time: i64,
    pub tasks: u32,
}

/// Parameters of `purlin/session`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionParams {
    /// An id, a name, or a number in the list.
    pub session: String,
}

/// One conversation, whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SessionReport {
    pub session: SessionSummary,
    pub messages: Vec<StoredMessage>,
    pub steps: Vec<Step>,
    pub usage: Usage,
    pub savings: Savings,
    pub audit: Vec<AuditEntry>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoredMessage {
    pub role: Speaker,
    pub text: String,
    /// Of a tool's message: the tool, and what it was called about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Of a tool's message: how the call failed, or how its command ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<String>,
    /// Of the last message of a task that came to an end: `done`, or `failed: ` and why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Speaker {
    User,
    Assistant,
    Tool,
    /// Purlin itself, to the model.
    Harness,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    /// In milliseconds since 1970.
    pub time: i64,
    /// A tool, or something that the user did, such as `trust`.
    pub action: String,
    pub subject: String,
    pub outcome: String,
}

/// Parameters of `purlin/status`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatusParams {
    /// Without it, the answer is for a new conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// What the client would pass to `purlin/run`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

/// The answer to `status`: how a conversation's next task would start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatusReport {
    /// A spec, or `auto`. `null` if there is no model.
    pub model: Option<String>,
    pub plan: bool,
    /// Redaction is off.
    pub shows_secrets: bool,
    /// Of the whole conversation so far.
    pub usage: Usage,
    /// `null` outside a repository, and when HEAD is detached.
    pub branch: Option<String>,
    pub text: String,
}
