//! The reports that reach beyond one symbol's name. Those that list symbols call the list `symbols`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::graph::{Coverage, Gap, References, Remark, Symbol};

/// The answer to `impact`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImpactReport {
    #[serde(flatten)]
    pub references: References,
    /// What uses the symbol, directly or through others, nearest first. Tests are not repeated here.
    pub affected: Vec<Reached>,
    pub tests: Vec<Reached>,
    /// Shell lines that run those tests from the root.
    pub test_commands: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reached {
    #[serde(flatten)]
    pub symbol: Symbol,
    /// The symbols through which the change gets here, from the one that this uses back to the changed one.
    pub via: Vec<String>,
}

/// The answer to `missing-impls`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MissingImplsReport {
    pub symbol: Symbol,
    pub symbols: Vec<Lack>,
    /// How many types have all that was asked about.
    pub implemented: usize,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lack {
    #[serde(flatten)]
    pub symbol: Symbol,
    /// The names of the members that it lacks.
    pub missing: Vec<String>,
    pub evidence: Evidence,
}

/// What says that a type is meant to implement another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Evidence {
    Declared,
    /// The code takes its values for the other type.
    Converted,
    /// It has most of the members.
    Shape,
}

/// The answer to `dead-code`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeadCodeReport {
    pub symbols: Vec<Symbol>,
    /// Other projects may use these. This one does not.
    pub unreferenced_exports: Vec<Symbol>,
    pub coverage: Coverage,
}

/// The answer to `test-gaps`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestGapsReport {
    /// The most depended-on first.
    pub symbols: Vec<Untested>,
    /// How many functions were considered.
    pub functions: usize,
    /// How many tests the project has.
    pub tests: usize,
    /// When given, only the functions that have changed since this revision were considered.
    pub base: Option<String>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Untested {
    #[serde(flatten)]
    pub symbol: Symbol,
    /// How many symbols use it.
    pub dependents: usize,
}

/// The answer to `verify`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct VerifyReport {
    pub verdict: Completeness,
    pub base: String,
    pub changes: Vec<ContractChange>,
    /// The sites that still keep to an old contract.
    pub missed: Vec<Remark>,
    /// The sites that may.
    pub review: Vec<Remark>,
    /// What could hide more of them.
    pub unchecked: Vec<Gap>,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Completeness {
    Complete,
    /// No site is known to be left behind, but some are doubtful or could not be checked.
    Review,
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ContractChange {
    /// As it is now, or as it was if it has been removed.
    #[serde(flatten)]
    pub symbol: Symbol,
    pub change: ChangeKind,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ChangeKind {
    Renamed,
    Signature,
    Removed,
    Added,
}

/// The answer to `context`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ContextReport {
    /// The most useful first.
    pub symbols: Vec<Lead>,
    /// The stretches of source that `text` quotes. None unless the task is a change.
    pub windows: Vec<Window>,
    /// All of it, as a model is given it.
    pub text: String,
    /// An estimate for `text`.
    pub tokens: usize,
    /// How many more symbols the budget had no room for.
    pub omitted: usize,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lead {
    #[serde(flatten)]
    pub symbol: Symbol,
    pub relation: Relation,
    /// The match that it is related to.
    pub of: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Relation {
    Match,
    Caller,
    Callee,
    Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    pub path: String,
    pub line: u32,
    pub end_line: u32,
}

/// The answer to `init`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct InitReport {
    pub path: String,
    pub text: String,
    /// Whether the file was there before.
    pub replaced: bool,
    pub coverage: Coverage,
}
