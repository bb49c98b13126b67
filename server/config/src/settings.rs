//! The settings in force, once the user's and the project's have been laid together.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::ModelSettings;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub permissions: Permissions,
    pub hooks: Hooks,
    pub language_server: LanguageServer,
    pub checkpoints: Checkpoints,
    /// In tokens, for a model whose server does not say.
    pub context_window: Option<u32>,
    pub models: ModelSettings,
    /// The spec of the model that search goes by besides words.
    pub embeddings: Option<String>,
    /// How many distinct trials a skill's new text needs.
    pub min_trials: u32,
    pub web_search: WebSearch,
    /// A program and its arguments, in place of the Chromium on `PATH`.
    pub browser: Option<Vec<String>>,
    /// In place of the official one.
    pub mcp_registry: Option<String>,
    /// How long an MCP server or a plugin has to start, and to answer a call.
    pub mcp_timeout: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `provider`")]
pub struct WebSearch {
    pub provider: Option<SearchProvider>,
    /// In place of the provider's own.
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchProvider {
    Brave,
    Searxng,
    Tavily,
}

/// Ordered from the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Allow,
    Ask,
    Deny,
}

/// `paths_deny` is not here: it needs no trust, and the project's root enforces it for every reader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permissions {
    pub bash: Level,
    pub edit: Level,
    pub write: Level,
    pub fetch: Level,
    /// For the tools of MCP servers and plugins.
    pub tools: Level,
    pub bash_allow: Vec<String>,
    pub bash_deny: Vec<String>,
    pub paths_allow: Vec<String>,
    pub fetch_allow: Vec<String>,
    pub tools_allow: Vec<String>,
    pub tools_deny: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hooks {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pre_bash: Vec<Hook>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub post_edit: Vec<Hook>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub post_write: Vec<Hook>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub post_task: Vec<Hook>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    /// The commands or paths that it runs for. Without a pattern, all.
    #[serde(default, rename = "match", skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    pub run: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub block_on_fail: bool,
}

/// Where diagnostics come from when the editor does not forward its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LanguageServer {
    Disabled,
    Installed,
    /// A program and its arguments.
    Command(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoints {
    pub is_enabled: bool,
    pub max_bytes: u64,
}
