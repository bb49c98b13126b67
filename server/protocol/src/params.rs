//! What a client sends with each graph request, and when it connects.

use lsp_types::{Position, TextDocumentIdentifier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The `initializationOptions` that Purlin understands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct InitializationOptions {
    /// Also offer what a language's own server would: rename, references, definition, symbols and
    /// call hierarchy.
    pub standalone: bool,
    /// Neither index in the background nor watch the disk, for a client that asks one thing and leaves.
    pub on_demand: bool,
    /// With `on_demand`, still run the project's automations when they are due.
    pub automations: bool,
    /// The client answers `purlin/ask`, and has a user to ask.
    pub prompts: bool,
    /// The client lets its user choose among the hunks of an edit.
    pub review: bool,
    /// The client wants `usage` and `commandOutput` events, and each tool's `output`.
    pub details: bool,
    /// A folder stands for the git repository that holds it, for an editor that names one for each language.
    pub whole_repository: bool,
    /// A code lens with the number of callers on each function.
    pub caller_lenses: bool,
    pub dead_code_hints: bool,
    /// A warning at each site that the uncommitted change has left behind.
    pub verify_warnings: bool,
}

/// What a question is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, try_from = "SubjectFields", rename_all_fields = "camelCase")]
pub enum Subject {
    /// The name under a cursor. The position counts from 0, in UTF-16 units, as everywhere in LSP.
    Cursor {
        #[schemars(with = "serde_json::Value")]
        text_document: TextDocumentIdentifier,
        #[schemars(with = "serde_json::Value")]
        position: Position,
    },
    /// `name`, `Type.member` or `path:line:column`. For impact it may also be a file's path.
    Symbol { symbol: String },
    /// A whole file, relative to the root. Only impact takes one.
    File { path: String },
}

/// A subject as it is read, so that a wrong mix of fields gets a message that names them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SubjectFields {
    #[schemars(with = "Option<serde_json::Value>")]
    text_document: Option<TextDocumentIdentifier>,
    #[schemars(with = "Option<serde_json::Value>")]
    position: Option<Position>,
    symbol: Option<String>,
    path: Option<String>,
}

impl TryFrom<SubjectFields> for Subject {
    type Error = &'static str;

    fn try_from(fields: SubjectFields) -> Result<Self, Self::Error> {
        match (fields.text_document, fields.position, fields.symbol, fields.path) {
            (Some(text_document), Some(position), None, None) => Ok(Self::Cursor { text_document, position }),
            (None, None, Some(symbol), None) => Ok(Self::Symbol { symbol }),
            (None, None, None, Some(path)) => Ok(Self::File { path }),
            _ => Err("give exactly one of `textDocument` with `position`, `symbol`, or `path`"),
        }
    }
}

/// The parameters of a method that needs none. `{}`, `null` and no parameters all read as this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NoParams {}

/// Parameters of `purlin/symbols`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SymbolsParams {
    /// A name, or a part of one.
    pub query: String,
}

/// Parameters of `purlin/impact`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ImpactParams {
    #[serde(flatten)]
    pub subject: Subject,
    /// How many levels of callers to follow. All, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
}

/// Parameters of `purlin/callers` and `purlin/missingImpls`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SubjectParams {
    #[serde(flatten)]
    pub subject: Subject,
}

/// Parameters of `purlin/renamePlan` and `purlin/rename`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RenameParams {
    #[serde(flatten)]
    pub subject: Subject,
    pub new_name: String,
    /// Edit the ambiguous sites too.
    #[serde(default)]
    pub include_ambiguous: bool,
    /// Ask the language's own server about the unknown sites.
    #[serde(default)]
    pub second_opinion: bool,
    /// Doubtful sites to edit too, each as `path:line:column`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pick: Vec<String>,
    /// The plan that the user looked at, whose files must not have changed since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan_id: Option<String>,
    /// Also give an edit of every site, annotated for an editor's own preview.
    #[serde(default)]
    pub preview: bool,
}

impl RenameParams {
    /// Of the resolved sites alone.
    pub fn new(subject: Subject, new_name: String) -> Self {
        let (include_ambiguous, second_opinion, pick, plan_id, preview) = Default::default();
        Self { subject, new_name, include_ambiguous, second_opinion, pick, plan_id, preview }
    }
}

/// Parameters of `purlin/signaturePlan` and `purlin/signature`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SignatureParams {
    #[serde(flatten)]
    pub subject: Subject,
    /// Each is `DECLARATION=ARGUMENT`: a parameter as the language writes it, and what calls pass for it.
    #[serde(default)]
    pub add: Vec<String>,
    #[serde(default)]
    pub remove: Vec<String>,
    /// These parameters, old or new, trade places to stand in this order.
    #[serde(default)]
    pub order: Vec<String>,
    /// More of the same, as a user types it: `add limit int=10; remove force; order key,limit`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    /// As for a rename.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan_id: Option<String>,
    #[serde(default)]
    pub preview: bool,
}

impl SignatureParams {
    /// With no change yet.
    pub fn new(subject: Subject) -> Self {
        let (add, remove, order, change, plan_id, preview) = Default::default();
        Self { subject, add, remove, order, change, plan_id, preview }
    }
}

/// Parameters of `purlin/verify` and `purlin/testGaps`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct BaseParams {
    /// The git revision to compare the working tree with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
}

/// Parameters of `purlin/context`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ContextParams {
    pub task: String,
    /// Names, words or phrases to look for. Without any, they are taken from the task.
    #[serde(default)]
    pub terms: Vec<String>,
    /// In tokens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<u32>,
}

/// Parameters of `purlin/init`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct InitParams {
    /// Replace an existing PURLIN.md.
    #[serde(default)]
    pub force: bool,
}
