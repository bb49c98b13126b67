//! The tools that ask the code graph, and the relay: each sends its full answer to the user as typed
//! data, and tells the model only counts, flags and an id.

mod findings;
mod plans;
mod summary;

use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::run::GraphResult;
use purlin_workspace::Subject;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use findings::CodeContext;
pub use findings::{DeadCode, InitProject, MissingImplementations, TestGaps, VerifyChange};
pub(crate) use plans::PendingPlan;
pub use plans::{ApplyRenamePlan, RenamePlan, SignaturePlan};
pub(crate) use summary::second_opinions;

use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SearchSymbols {
    /// A name, or a part of one.
    query: String,
}

impl Tool for SearchSymbols {
    const NAME: &'static str = "search_symbols";
    const DESCRIPTION: &'static str = "Find declarations by name, with their kind and place.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.query.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let report = context.workspace.questions().symbols(&self.query)?;
        let gaps = summary::gaps(&report.coverage);
        if report.symbols.is_empty() {
            return Err(ToolError::NotInGraph(format!("no symbol matches `{}`.{gaps}", self.query)));
        }
        let count = counted(report.symbols.len(), "symbol");
        let answer = format!("{count}.{gaps}{}", summary::symbols(&report.symbols));
        Ok(context.relay(answer, GraphResult::Symbols(report)))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeImpact {
    /// A name, Type.member or path:line:column.
    symbol: Option<String>,
    /// A file, in place of a symbol.
    path: Option<String>,
    /// Only if you must edit the sites yourself: list a page of them, from this one on. The first is 1.
    list_sites_from: Option<usize>,
}

impl ChangeImpact {
    /// `subject` is a symbol or a file's path.
    pub fn of(subject: String) -> Self {
        Self { symbol: Some(subject), path: None, list_sites_from: None }
    }
}

impl Tool for ChangeImpact {
    const NAME: &'static str = "change_impact";
    const DESCRIPTION: &'static str = "Find every caller and use of a symbol, or of what a file declares, \
        and the tests that they reach. The user is shown the list; you get the counts.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        [&self.symbol, &self.path].into_iter().flatten().cloned().collect()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let given = |field: Option<String>| field.filter(|text| !text.is_empty());
        let subject = match (given(self.symbol), given(self.path)) {
            (Some(symbol), None) => Subject::Symbol(symbol),
            (None, Some(path)) => Subject::File(context.confine(&path)?),
            _ => {
                let problem = "give exactly one of `symbol` and `path`".to_owned();
                return Err(ToolError::invalid(Self::NAME, problem));
            }
        };
        let report = context.workspace.questions().impact(&subject, None)?;
        let page = summary::page(
            report.references.sites.iter().map(summary::site),
            self.list_sites_from,
            "list_sites_from",
        );
        Ok(context.relay_once(
            summary::impact(&report) + &page,
            GraphResult::Impact(report),
            self.list_sites_from,
        ))
    }
}

/// For the direct route. A model is not offered it, since `change_impact` says as much and more.
#[derive(Deserialize, JsonSchema)]
pub struct Callers {
    pub symbol: String,
}

impl Tool for Callers {
    const NAME: &'static str = "callers";
    const DESCRIPTION: &'static str = "Find every caller of a symbol.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.symbol.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let report = context.workspace.questions().callers(&Subject::Symbol(self.symbol))?;
        Ok(context.relay(summary::references(&report), GraphResult::Callers(report)))
    }
}

impl From<Failure> for ToolError {
    fn from(failure: Failure) -> Self {
        let message = match &failure.candidates[..] {
            [] => failure.message,
            candidates => format!("{}. Candidates:{}", failure.message, summary::symbols(candidates)),
        };
        match failure.kind {
            FailureKind::UnknownSymbol => Self::NotInGraph(message),
            _ => Self::Failed(message),
        }
    }
}
