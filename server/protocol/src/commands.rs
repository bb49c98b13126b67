//! What a client needs for its prompt, and what it tells the server between tasks.

use lsp_types::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The answer to `purlin/commands`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommandsReport {
    pub commands: Vec<SlashCommand>,
    /// The tasks and commands last sent in this project, oldest first.
    pub history: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SlashCommand {
    /// Without its slash.
    pub name: String,
    /// What may follow the name, as a hint.
    pub arguments: String,
    pub description: String,
    /// The file of a project's command. A built-in one has none.
    pub path: Option<String>,
}

/// Parameters of `purlin/complete` and `purlin/addToHistory`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompleteParams {
    /// What has been typed, up to the cursor.
    pub line: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Completions {
    /// Whole lines, each of which starts with the one given.
    pub lines: Vec<String>,
    /// What may take the place of the line's last word, the likeliest first.
    #[serde(default)]
    pub suggestions: Vec<Suggestion>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Suggestion {
    /// With its `/` or `@`, if it has one.
    pub word: String,
    /// May be empty.
    pub description: String,
}

/// Parameters of `purlin/trust`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrustParams {
    #[serde(default)]
    pub revoke: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrustReport {
    pub trusted: bool,
    /// The project's settings that need trust, one to an entry.
    pub settings: Vec<String>,
    pub text: String,
}

/// Parameters of the `purlin/diagnostics` notification: all that other servers now say of one document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiagnosticsParams {
    pub uri: String,
    #[schemars(with = "Vec<serde_json::Value>")]
    pub diagnostics: Vec<Diagnostic>,
}
