//! What the graph reports. The command line prints these as they are with `--json`.
//!
//! Paths are relative to the root and use `/`. Lines and columns count from 1, columns in characters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A declaration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Symbol {
    /// Qualified by its owner: `Type.method`.
    pub name: String,
    /// A lower-case word such as `function`, `method` or `field`. New languages add more.
    pub kind: String,
    /// Absolute when the symbol is declared outside the project.
    pub path: String,
    pub line: u32,
    pub column: u32,
}

/// What a token does with the symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Declaration,
    Implementation,
    Call,
    Reference,
    Import,
}

/// How sure the graph is that a token means the symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// It does. A rename edits it.
    Resolved,
    /// It may. A rename edits it on request.
    Ambiguous,
    /// There is no evidence either way.
    Unknown,
}

/// A token that is, or may be, the symbol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Site {
    pub path: String,
    pub line: u32,
    pub column: u32,
    pub role: Role,
    pub verdict: Verdict,
    /// The nearest method or top-level function, else the field or type. `null` outside any declaration.
    pub enclosing: Option<String>,
    /// The line that holds the token, trimmed.
    pub text: String,
    /// Why the site is not resolved, as a stable word such as `syntax-error`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The cause, worded for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    /// What the language's own server makes of an unknown site. It changes neither the verdict nor the plan.
    #[serde(default, rename = "secondOpinion", skip_serializing_if = "Option::is_none")]
    pub second_opinion: Option<SecondOpinion>,
    /// The site is doubtful, and a plan edits it because the user said so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub picked: bool,
}

impl Site {
    /// `path:line:column`.
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.path, self.line, self.column)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SecondOpinion {
    pub server: String,
    pub says: Opinion,
}

/// Where a server finds a token's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Opinion {
    Same,
    Other,
    Unsure,
}

impl std::fmt::Display for SecondOpinion {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let says = match self.says {
            Opinion::Same => "it is this symbol",
            Opinion::Other => "it is something else",
            Opinion::Unsure => "it cannot tell either",
        };
        write!(formatter, "second opinion of {}: {says}", self.server)
    }
}

/// The symbol's name in a comment or a string.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mention {
    pub path: String,
    pub line: u32,
    pub column: u32,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    /// A file or folder was not read: it is unreadable or past a limit.
    Skipped,
    SyntaxError,
    MissingDependency,
    UnreadableManifest,
    /// A value goes to code that the graph cannot see, which may need the old name.
    UnseenUse,
}

/// Something that an answer could not look at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub kind: GapKind,
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub message: String,
}

/// How much of the project an answer rests on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    /// The number of source files searched.
    pub files: usize,
    pub gaps: Vec<Gap>,
}

/// A site, with something to say about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    #[serde(flatten)]
    pub site: Site,
    pub message: String,
}

/// Where a symbol is used. On its own this is the answer to `callers`, whose sites are the calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct References {
    pub symbol: Symbol,
    /// Resolved, ambiguous and unknown, in file order.
    pub sites: Vec<Site>,
    /// How many tokens spell the name and are known to be something else.
    pub excluded: usize,
    pub mentions: Vec<Mention>,
    pub coverage: Coverage,
}

impl References {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.sites.iter().filter(|site| site.verdict == verdict).count()
    }
}

/// The answer to `callers`.
pub type CallersReport = References;

/// The answer to `symbols`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SymbolsReport {
    pub symbols: Vec<Symbol>,
    pub coverage: Coverage,
}

/// A function, method or constructor in the call graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Function {
    pub id: usize,
    pub name: String,
    pub path: String,
    /// The line that holds the name.
    pub line: u32,
    pub end_line: u32,
}

/// A call from one function to the declaration that it binds to, by their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    pub caller: usize,
    pub callee: usize,
    pub verdict: Verdict,
}

/// The answer to `graph`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GraphReport {
    pub functions: Vec<Function>,
    pub calls: Vec<Call>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LanguageFiles {
    pub name: String,
    pub files: usize,
}

/// The answer to `index`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct IndexReport {
    pub languages: Vec<LanguageFiles>,
    pub lines: usize,
    /// The number of declarations.
    pub symbols: usize,
    pub coverage: Coverage,
}
