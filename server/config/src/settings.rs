//! The settings in force, once the user's and the project's have been laid together.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Complexity, Domain, ModelSettings};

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
    /// In place of their parent's.
    pub subagent_model: Option<String>,
    /// How many levels of helpers a task may have.
    pub subagent_depth: u8,
    pub bridges: BTreeMap<String, BridgeSettings>,
}

/// A bridge of the user's own, or what they have changed of one that Purlin knows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `command` and `args`")]
pub struct BridgeSettings {
    pub command: Option<String>,
    pub args: Option<Vec<String>>,
    pub description: Option<String>,
    /// The variables with model providers' keys that it is given.
    pub keys: Option<Vec<String>>,
    /// In seconds.
    pub timeout: Option<NonZeroU32>,
    /// The hardest tasks that the router gives it, and their domains.
    pub complexity: Option<Complexity>,
    pub domains: Option<Vec<Domain>>,
    pub disabled: bool,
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
///
/// Automations store these, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

impl Permissions {
    /// What both allow.
    pub fn within(self, other: &Self) -> Self {
        // A list need not name what its level allows outright.
        let allowed =
            |(own, level): (Vec<String>, Level), (theirs, their_level): (&Vec<String>, Level)| match (
                level,
                their_level,
            ) {
                (_, Level::Allow) => own,
                (Level::Allow, _) => theirs.clone(),
                _ => own.into_iter().filter(|rule| theirs.contains(rule)).collect(),
            };
        let listed = |own, theirs| allowed((own, Level::Ask), (theirs, Level::Ask));
        Self {
            bash: self.bash.max(other.bash),
            edit: self.edit.max(other.edit),
            write: self.write.max(other.write),
            fetch: self.fetch.max(other.fetch),
            tools: self.tools.max(other.tools),
            bash_allow: allowed((self.bash_allow, self.bash), (&other.bash_allow, other.bash)),
            tools_allow: allowed((self.tools_allow, self.tools), (&other.tools_allow, other.tools)),
            fetch_allow: listed(self.fetch_allow, &other.fetch_allow),
            paths_allow: listed(self.paths_allow, &other.paths_allow),
            bash_deny: [self.bash_deny, other.bash_deny.clone()].concat(),
            tools_deny: [self.tools_deny, other.tools_deny.clone()].concat(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with lists of hooks")]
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
#[serde(deny_unknown_fields, expecting = "an object with `run`")]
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
