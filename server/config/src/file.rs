//! One `config.json`, as it is written.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{BridgeSettings, Hooks, Level, ModelSettings, WebSearch};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object of settings")]
pub(crate) struct File {
    #[serde(rename = "$schema", skip_serializing)]
    pub schema: Option<String>,
    pub permissions: Permissions,
    pub hooks: Hooks,
    pub lsp: Lsp,
    pub checkpoints: Checkpoints,
    pub context_window: Option<NonZeroU32>,
    pub models: ModelSettings,
    pub search: Search,
    pub skills: Skills,
    pub web_search: WebSearch,
    pub browser: Browser,
    pub mcp: Mcp,
    pub subagents: Subagents,
    #[serde(rename = "agentBridges")]
    pub agent_bridges: BTreeMap<String, BridgeSettings>,
    /// They are read with those of the other files, and each is trusted by itself.
    #[serde(rename = "mcpServers", skip_serializing)]
    pub mcp_servers: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `model` or `max_depth`")]
pub(crate) struct Subagents {
    pub model: Option<String>,
    pub max_depth: Option<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `registry` or `timeout`")]
pub(crate) struct Mcp {
    pub registry: Option<String>,
    pub timeout: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `command`")]
pub(crate) struct Browser {
    pub command: Option<CommandLine>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `embeddings`")]
pub(crate) struct Search {
    pub embeddings: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `min_trials`")]
pub(crate) struct Skills {
    pub min_trials: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object of permissions")]
pub(crate) struct Permissions {
    pub bash: Option<Level>,
    pub edit: Option<Level>,
    pub write: Option<Level>,
    pub fetch: Option<Level>,
    pub tools: Option<Level>,
    pub bash_allow: Vec<String>,
    pub bash_deny: Vec<String>,
    pub paths_deny: Vec<PathPattern>,
    pub paths_allow: Vec<Place>,
    pub fetch_allow: Vec<String>,
    pub tools_allow: Vec<String>,
    pub tools_deny: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `command` or `disabled`")]
pub(crate) struct Lsp {
    pub command: Option<CommandLine>,
    pub disabled: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `disabled` or `max_megabytes`")]
pub(crate) struct Checkpoints {
    pub disabled: Option<bool>,
    pub max_megabytes: Option<NonZeroU32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct PathPattern(pub String);

impl PathPattern {
    pub fn doubt(&self) -> Option<String> {
        let is_windows_path = self.0.split('\\').skip(1).any(|it| it.starts_with(char::is_alphanumeric));
        is_windows_path
            .then(|| format!("`{}` protects no file in a folder; write `/` between folders", self.0))
    }
}

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match globset::Glob::new(&text) {
            Ok(_) => Ok(Self(text)),
            Err(error) => Err(format!("`{text}` is not a pattern: {}", error.kind())),
        }
    }
}

/// A file, or a folder with all that is in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Place(pub String);

impl TryFrom<String> for Place {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().strip_suffix("**").unwrap_or(text.trim()) {
            place if place.is_empty() || place.contains('*') => {
                Err(format!("`{text}` is not the path of one file or folder"))
            }
            place => Ok(Self(place.to_owned())),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct CommandLine(pub Vec<String>);

impl TryFrom<String> for CommandLine {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let words = shlex::split(&text).filter(|words| !words.is_empty());
        words.map(Self).ok_or_else(|| format!("`{text}` is not a program with its arguments"))
    }
}
