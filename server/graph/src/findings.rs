//! The answers to the questions that reach beyond one symbol's name.

use std::ops::RangeInclusive;

use purlin_text::{EditSet, RelPath};

use crate::{Conflict, Coverage, Place, References, Site, Symbol};

/// What a change to a symbol, or to all that a file declares, may touch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Impact {
    /// For a file, `symbol` names the file and has kind [`crate::Kind::Module`].
    pub references: References,
    /// Nearest first. Tests are not repeated here.
    pub affected: Vec<Reached>,
    pub tests: Vec<Reached>,
    pub test_commands: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reached {
    pub symbol: Symbol,
    /// The symbols through which the change gets here, from the one that this uses back to the changed one.
    pub via: Vec<String>,
}

/// A site, with something to say about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub site: Site,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct SignaturePlan {
    pub references: References,
    /// The new list of parameters, as the target will have it.
    pub signature: String,
    /// A plan with conflicts must not be applied.
    pub conflicts: Vec<Conflict>,
    /// The uses that the plan cannot rewrite.
    pub unedited: Vec<Remark>,
    /// Rewritten calls that may now do something else.
    pub warnings: Vec<Remark>,
    pub edits: EditSet,
    pub complete: bool,
}

/// What says that a type is meant to implement another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// A heritage clause or an implementation block.
    Declared,
    /// The code takes its values for the other type.
    Converted,
    /// It has most of the members.
    Shape,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lack {
    pub symbol: Symbol,
    pub missing: Vec<String>,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingImplementations {
    pub symbol: Symbol,
    pub lacking: Vec<Lack>,
    /// How many types have all that was asked about.
    pub implemented: usize,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadCode {
    pub dead: Vec<Symbol>,
    /// Other projects may use these. This one does not.
    pub unreferenced_exports: Vec<Symbol>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestGaps {
    /// Each function with the number of symbols that use it, the most first.
    pub untested: Vec<(Symbol, usize)>,
    /// How many functions were considered, and how many tests there are.
    pub functions: usize,
    pub tests: usize,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Renamed,
    Signature,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContractChange {
    pub kind: ChangeKind,
    /// As it is now, or as it was if it has been removed.
    pub symbol: Symbol,
    pub description: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verification {
    pub changes: Vec<ContractChange>,
    /// The sites that still keep to an old contract.
    pub missed: Vec<Remark>,
    /// The sites that may.
    pub review: Vec<Remark>,
    /// The names that were renamed or removed, sorted.
    pub lost_names: Vec<String>,
    pub coverage: Coverage,
}

/// Why some lines are part of a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Match,
    Caller,
    Callee,
    Test,
}

/// A symbol that bears on a task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lead {
    pub symbol: Symbol,
    pub relation: Relation,
    /// The match that it is related to.
    pub of: Option<String>,
    pub path: RelPath,
    /// The lines that say the most: a match's whole declaration, a use, a callee's head.
    pub lines: RangeInclusive<u32>,
    /// The one among them that matters most.
    pub focus: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leads {
    /// The most useful first.
    pub leads: Vec<Lead>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProjectCommand {
    /// A word such as `Build` or `Test`.
    pub purpose: &'static str,
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderSize {
    pub path: String,
    pub files: usize,
    pub lines: usize,
    pub languages: Vec<&'static str>,
}

/// A project at a glance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overview {
    pub index: crate::IndexSummary,
    /// Each folder that holds source, with what lies directly in it.
    pub folders: Vec<FolderSize>,
    pub commands: Vec<ProjectCommand>,
    pub entry_points: Vec<Symbol>,
    /// Each with the number of symbols that use it, the most first.
    pub most_used: Vec<(Symbol, usize)>,
    pub functions: usize,
    pub tests: usize,
}

/// One file's place among the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub symbols: Vec<Symbol>,
    /// Each the most named first.
    pub uses: Vec<Link>,
    pub used_by: Vec<Link>,
    pub coverage: Coverage,
}

/// The resolved sites that tie another file to the one in question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// In the other file: the first site, or the first declaration that one names.
    pub place: Place,
    pub count: usize,
}
