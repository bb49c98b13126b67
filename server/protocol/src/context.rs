//! The record of what a model was given with a task, and why.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Parameters of `purlin/why`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WhyParams {
    /// Without it, the project's latest conversation.
    #[serde(default)]
    pub session_id: Option<String>,
    /// Only what bears on this file.
    #[serde(default)]
    pub path: Option<String>,
}

/// The answer to `why`. It is stored too: a field that is added needs a default, and none may be renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WhyReport {
    /// Its first words.
    pub task: String,
    /// The model's window. All sizes are in tokens, by estimate.
    pub window: u64,
    pub shares: Vec<Share>,
    /// By part, and within one the best first.
    pub candidates: Vec<Candidate>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Share {
    pub part: Part,
    /// `null` for what is sent whatever its size.
    pub budget: Option<u64>,
    pub used: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    /// Kept free for the reply.
    #[default]
    Reserve,
    /// The schemas of tools, and the descriptions of skills.
    Capabilities,
    Instructions,
    /// Earlier messages, the task, and what it names.
    Conversation,
    /// Manifests, the state of git and the latest commits' messages.
    Snapshot,
    Tree,
    Memory,
    Source,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub part: Part,
    /// A path, with lines if it is part of a file; or the name of a note, a tool or a skill.
    pub name: String,
    pub path: Option<String>,
    pub included: bool,
    pub tokens: u64,
    /// For what was ranked.
    pub score: Option<Score>,
    pub reason: String,
}

/// Each from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub total: f64,
    /// How much of the task's wording it has.
    pub overlap: f64,
    /// Its place among the results of the search.
    pub retrieval: f64,
    /// How well its kind of file suits the task.
    pub role: f64,
    pub recency: f64,
    /// How surely it is what the user means, going by where it came from.
    pub provenance: f64,
}

impl std::fmt::Display for Part {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
