//! Searching the project's text by its words, and by its meaning.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::graph::Coverage;

/// Parameters of `purlin/search`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchParams {
    /// Words or names. Its punctuation is text.
    pub query: String,
    /// Only this file or folder.
    #[serde(default)]
    pub path: Option<String>,
    #[serde(default)]
    pub limit: Option<u32>,
}

/// The answer to `search`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchReport {
    /// The best first.
    pub results: Vec<SearchResult>,
    /// The model whose embeddings took part.
    pub embeddings: Option<String>,
    /// How many files were left out because they may hold credentials.
    pub withheld: usize,
    pub coverage: Coverage,
    pub warnings: Vec<String>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchResult {
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    /// The declaration or the heading that it is.
    pub name: Option<String>,
    /// The line that has most of the query.
    pub focus: u32,
    /// That line's text.
    pub text: String,
}
