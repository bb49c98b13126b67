//! The catalog of what an agent can use, and calling a tool without a model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::delegation::BridgeEntry;
use crate::run::GraphResult;

/// Parameters of `purlin/capabilities`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CapabilitiesParams {
    /// Only what has some of these words, the best first.
    #[serde(default)]
    pub query: Option<String>,
    /// Start no plugin, and so leave out what those that do not run would add.
    #[serde(default)]
    pub no_start: bool,
}

/// The answer to `capabilities`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CapabilitiesReport {
    pub tools: Vec<ToolEntry>,
    pub skills: Vec<SkillEntry>,
    /// The MCP servers.
    #[serde(default)]
    pub servers: Vec<ExtensionEntry>,
    #[serde(default)]
    pub plugins: Vec<ExtensionEntry>,
    #[serde(default)]
    pub bridges: Vec<BridgeEntry>,
    /// What could not be read, each with its place.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolEntry {
    pub name: String,
    pub description: String,
    pub read_only: bool,
    pub risk: Risk,
    /// It is offered in every run, with no need to activate it.
    pub kernel: bool,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
    #[serde(flatten)]
    pub usage: Uses,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Risk {
    /// It reads the project, or changes only Purlin's own records.
    #[default]
    Low,
    /// It changes files or reaches the network.
    Medium,
    /// It runs programs.
    High,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillEntry {
    pub name: String,
    pub description: String,
    pub origin: Origin,
    /// Its SKILL.md: from the root for a project's, absolute for the user's.
    pub path: Option<String>,
    #[serde(flatten)]
    pub usage: Uses,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    #[default]
    Project,
    User,
    Bundled,
}

/// An MCP server or a plugin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtensionEntry {
    pub name: String,
    pub description: String,
    /// Where it is defined: from the root for a project's, absolute for the user's.
    pub source: String,
    /// The command or the address, with its placeholders and without its secrets.
    pub runs: String,
    /// It starts without a question.
    pub trusted: bool,
    pub running: bool,
    /// Why it did not start, or has ended.
    pub fault: Option<String>,
    /// Its tools, as far as they are known.
    pub tools: Vec<String>,
}

/// By the models of this project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Uses {
    pub uses: u32,
    /// In milliseconds since 1970.
    pub last_used: Option<i64>,
}

/// Parameters of `purlin/skill`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillParams {
    /// `NAME`, or `NAME@VERSION` for another of its texts.
    pub name: String,
}

/// The answer to `skills show`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillReport {
    pub skill: SkillEntry,
    /// The id of `content`.
    pub version: String,
    /// The whole of SKILL.md.
    pub content: String,
    /// The other files in its folder.
    pub files: Vec<String>,
    /// The texts that it has had or been offered, oldest first.
    pub versions: Vec<SkillVersion>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillVersion {
    pub version: String,
    /// It was the skill's text when another was tried against it.
    pub earlier: bool,
    /// Distinct tasks, against the text that the skill has now.
    pub trials: u32,
    /// How many of those rest on somebody's word.
    pub self_reported: u32,
    /// The mean gain in score.
    pub uplift: f64,
    pub regressions: u32,
    /// Why it cannot be promoted yet.
    pub obstacle: Option<String>,
}

/// Parameters of `purlin/tool`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolParams {
    pub name: String,
    /// An object. `null` is an empty one.
    #[serde(default)]
    pub arguments: Value,
    /// These three are as for a task.
    #[serde(default)]
    pub yes: bool,
    #[serde(default)]
    pub overdrive: bool,
    #[serde(default)]
    pub plan: bool,
}

/// The answer to `tool`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolReport {
    /// What a model would be given.
    pub result: String,
    pub results: Vec<GraphResult>,
    pub changed_files: Vec<String>,
    /// Why it counts as failed although it has a result, as when its command did not end with 0.
    pub failure: Option<String>,
    /// What a model with vision would be shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<Picture>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    pub media_type: String,
    pub base64: String,
}

impl std::fmt::Display for Risk {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
