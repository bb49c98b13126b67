//! The project's files, and each one's place in the graph.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::graph::{Coverage, Gap, Symbol};

/// Parameters of `purlin/file` and `purlin/related`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PathParams {
    /// Absolute, or from the root.
    pub path: String,
}

/// The answer to `files`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FilesReport {
    /// Sorted. Ignored and denied files are left out.
    pub files: Vec<String>,
    /// What could not be listed.
    pub gaps: Vec<Gap>,
}

/// The answer to `file`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileReport {
    pub path: String,
    pub bytes: u64,
    /// The editor's text if the file is open, without a byte order mark. `null` for a binary file.
    pub content: Option<String>,
}

/// The answer to `related`. Its lists are empty for a file that the graph does not read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RelatedReport {
    pub path: String,
    pub in_graph: bool,
    /// What it declares, in source order.
    pub symbols: Vec<Symbol>,
    /// The project's files whose declarations it names, the most named first.
    pub uses: Vec<Link>,
    /// The files that name its declarations, in the same order.
    pub used_by: Vec<Link>,
    pub coverage: Coverage,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub path: String,
    /// In that file: the first of the sites, or of the declarations that they name.
    pub line: u32,
    /// How many resolved sites tie the two files.
    pub count: usize,
}
