//! What the graph answers with: plain values that outlive the query that made them.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use purlin_text::{EditSet, RelPath};
use serde::{Deserialize, Serialize};

use crate::facts::{Kind, OccurrenceId};

/// Where a file lives.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    Project(RelPath),
    /// An installed dependency or standard library.
    Outside(PathBuf),
    /// One of our own partial descriptions of a library that is not installed.
    Stub(&'static str),
}

impl Origin {
    pub fn in_project(&self) -> Option<&RelPath> {
        match self {
            Origin::Project(path) => Some(path),
            Origin::Outside(_) | Origin::Stub(_) => None,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Origin::Project(path) => formatter.write_str(path.as_str()),
            Origin::Outside(path) => path.display().fmt(formatter),
            Origin::Stub(name) => write!(formatter, "<{name}>"),
        }
    }
}

/// A stretch of one file. `line` and `column` count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub origin: Origin,
    pub line: u32,
    pub column: u32,
    pub start: usize,
    pub end: usize,
}

impl Place {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.origin, self.line, self.column)
    }
}

/// A declaration, as people see it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// Qualified by its owners: `Type.method`.
    pub name: String,
    pub kind: Kind,
    /// The name's token.
    pub place: Place,
    /// The bytes of the whole declaration.
    pub extent: Range<usize>,
    pub end_line: u32,
}

/// The one symbol that a selector meant. It is valid only for the graph that found it.
#[derive(Clone, Debug)]
pub struct Target {
    pub symbol: Symbol,
    /// The project token through which the symbol was found.
    pub token: Place,
    pub(crate) occurrence: OccurrenceId,
}

/// Why a token is not `resolved`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Cause {
    SyntaxError,
    UnsupportedSyntax,
    Undefined,
    NoSuchMember,
    MissingDependency,
    Dynamic,
    Uninferred,
    BuildVariants,
    Cycle,
    TooComplex,
    SeveralCandidates,
    ShapeOnly,
    Macro,
    Dependent,
}

impl Cause {
    /// The stable word for scripts.
    pub fn code(self) -> &'static str {
        self.wording().0
    }

    /// The sentence for people.
    pub fn explanation(self) -> &'static str {
        self.wording().1
    }

    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Cause::SyntaxError => ("syntax-error", "the code around it does not parse"),
            Cause::UnsupportedSyntax => ("unsupported-syntax", "the graph does not follow this syntax"),
            Cause::Undefined => ("undefined", "it depends on a name that is not declared"),
            Cause::NoSuchMember => ("no-such-member", "it depends on a member that its type lacks"),
            Cause::MissingDependency => ("missing-dependency", "it depends on code that is not installed"),
            Cause::Dynamic => ("dynamic", "its receiver's type is known only at run time"),
            Cause::Uninferred => ("uninferred", "its receiver's type could not be inferred"),
            Cause::BuildVariants => ("build-variants", "its receiver's type differs between builds"),
            Cause::Cycle => ("cycle", "its type depends on itself"),
            Cause::TooComplex => ("too-complex", "working out its type passed a limit"),
            Cause::SeveralCandidates => ("several-candidates", "it may mean this symbol or another"),
            Cause::ShapeOnly => ("shape-only", "the types match, but no conversion ties them together"),
            Cause::Macro => ("macro", "its meaning depends on how a macro is expanded"),
            Cause::Dependent => ("dependent", "its meaning depends on a template's arguments"),
        }
    }
}

/// How one token stands to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    Resolved,
    Ambiguous(Cause),
    Unknown(Cause),
    Excluded,
}

impl Verdict {
    pub fn cause(self) -> Option<Cause> {
        match self {
            Verdict::Ambiguous(cause) | Verdict::Unknown(cause) => Some(cause),
            Verdict::Resolved | Verdict::Excluded => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteRole {
    Declaration,
    Implementation,
    Call,
    Reference,
    Import,
}

/// A token that is, or may be, the target. Its place is always in the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub place: Place,
    pub role: SiteRole,
    /// The token is in a doc comment: a rename edits it, but nothing runs through it.
    pub is_documentation: bool,
    /// Never [`Verdict::Excluded`].
    pub verdict: Verdict,
    /// The nearest method or top-level function, else the field, variable or type.
    pub enclosing: Option<Symbol>,
    /// The line that holds the token, trimmed.
    pub text: String,
}

/// The target's name inside a comment or a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub place: Place,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GapKind {
    /// The file was not read: it is unreadable or past a limit.
    Skipped,
    SyntaxError,
    MissingDependency,
    UnreadableManifest,
    /// A value goes to code that we cannot see, which may need the old name.
    UnseenUse,
}

/// Something that the answer could not look at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gap {
    pub kind: GapKind,
    pub path: RelPath,
    pub line: Option<u32>,
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The source files that were searched.
    pub files: usize,
    pub gaps: Vec<Gap>,
}

/// Every token that spells one of the target's names, each with one verdict. Lists are in file order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct References {
    pub symbol: Symbol,
    pub sites: Vec<Site>,
    pub excluded: Vec<Place>,
    pub mentions: Vec<Mention>,
    pub coverage: Coverage,
}

/// Which doubtful sites a rename edits besides the resolved ones.
#[derive(Clone, Debug, Default)]
pub struct Inclusion {
    pub ambiguous: bool,
    /// Sites picked one by one, by file and the byte offset where they start.
    pub picked: Vec<(RelPath, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ConflictKind {
    IllegalName,
    /// Another declaration already has the new name.
    Collision,
    /// A use of either name would come to mean something else.
    Capture,
    LostVisibility,
    OutsideProject,
    /// The language or its tools give the old name a meaning.
    Reserved,
    /// The new parameters cannot be written here, or the code here needs an old one.
    Parameters,
}

/// A reason to refuse a plan.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Conflict {
    pub place: Place,
    pub kind: ConflictKind,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct RenamePlan {
    pub references: References,
    pub new_name: String,
    /// A plan with conflicts must not be applied.
    pub conflicts: Vec<Conflict>,
    pub edits: EditSet,
    /// No conflict, no doubtful site left unedited, and no gap that could hide a site.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbols {
    pub symbols: Vec<Symbol>,
    pub coverage: Coverage,
}

/// A call from one function to another, by their indexes in [`CallGraph::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub caller: usize,
    pub callee: usize,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallGraph {
    pub functions: Vec<Symbol>,
    pub calls: Vec<Call>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexSummary {
    /// Each language that has files here, with their number.
    pub languages: Vec<(&'static str, usize)>,
    pub lines: usize,
    pub symbols: usize,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    #[error("`{selector}` is not a symbol: write name, Type.member or path:line:column")]
    MalformedSelector { selector: String },
    #[error("no symbol matches `{selector}`")]
    NoMatch { selector: String, candidates: Vec<Symbol> },
    #[error("`{selector}` matches {} symbols: name one by its owner or as path:line:column", candidates.len())]
    SeveralMatches { selector: String, candidates: Vec<Symbol> },
    #[error("the name at {place} could not be resolved: {}", cause.explanation())]
    Unresolved { place: Place, cause: Cause },
    #[error("{path} is not in the graph: {reason}")]
    NotInGraph { path: String, reason: String },
    #[error("{0}")]
    Unsuitable(String),
    #[error("the system refused to start the graph's threads")]
    NoThreads,
    #[error("cancelled")]
    Cancelled,
}
