//! The `purlin/*` requests. Their command twins come through here too, so there is one way to answer each.

use std::sync::Arc;

use purlin_protocol::failure::Failure;
use purlin_protocol::graph::{
    CallersReport, GraphReport, ImpactReport, IndexReport, RenameReport, SymbolsReport,
};
use purlin_protocol::methods::{self, RenamePlanResponse};
use purlin_protocol::params::{self, CallersParams, ImpactParams, RenameParams, SymbolsParams};
use purlin_protocol::run::{CancelParams, RunParams, RunResponse};
use purlin_workspace::{Plan, Questions, Subject};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::{ProgressToken, WorkDoneProgressParams};

use super::documents::from_lsp;
use super::failure::{refused, usage};
use super::landing::ClosedFiles;
use super::session::Session;
use super::transport::internal_fault;
use super::workspace_edit;

/// Who is on the other side of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Audience {
    /// A client of the `purlin/*` methods, which shows results itself.
    Program,
    /// Someone who ran a command in an editor that knows nothing of Purlin.
    Person,
}

/// A request that has been read and checked.
pub(super) enum Call {
    Index,
    Symbols(SymbolsParams),
    Impact(ImpactParams),
    Callers(CallersParams),
    Graph,
    RenamePlan(RenameParams),
    Rename(RenameParams),
    Run(RunParams),
    Cancel(CancelParams),
}

impl Call {
    pub(super) fn read(method: &str, params: &Value) -> Result<Self, Failure> {
        Ok(match method {
            methods::Index::METHOD => Self::Index,
            methods::Symbols::METHOD => Self::Symbols(read(method, params)?),
            methods::Impact::METHOD => Self::Impact(read(method, params)?),
            methods::Callers::METHOD => Self::Callers(read(method, params)?),
            methods::Graph::METHOD => Self::Graph,
            methods::RenamePlan::METHOD => Self::RenamePlan(read(method, params)?),
            methods::Rename::METHOD => Self::Rename(read(method, params)?),
            methods::Run::METHOD => Self::Run(read(method, params)?),
            methods::Cancel::METHOD => Self::Cancel(read(method, params)?),
            _ => return Err(usage(format!("there is no method `{method}`"))),
        })
    }
}

fn read<Params: DeserializeOwned>(method: &str, params: &Value) -> Result<Params, Failure> {
    Params::deserialize(params).map_err(|error| usage(format!("wrong parameters for {method}: {error}")))
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Answer {
    Index(IndexReport),
    Symbols(SymbolsReport),
    Impact(ImpactReport),
    Callers(CallersReport),
    Graph(GraphReport),
    RenamePlan(RenamePlanResponse),
    Rename(RenameReport),
    Run(RunResponse),
    Nothing,
}

impl Answer {
    pub(super) fn to_value(&self) -> Result<Value, Failure> {
        serde_json::to_value(self).map_err(|_| internal_fault())
    }
}

impl Session {
    pub(super) async fn answer_request(
        self: &Arc<Self>,
        method: &str,
        params: Value,
    ) -> Result<Answer, Failure> {
        let token =
            WorkDoneProgressParams::deserialize(&params).ok().and_then(|params| params.work_done_token);
        self.answer(Call::read(method, &params)?, token, Audience::Program).await
    }

    pub(super) async fn answer(
        self: &Arc<Self>,
        call: Call,
        token: Option<ProgressToken>,
        audience: Audience,
    ) -> Result<Answer, Failure> {
        match call {
            Call::Index => self.query("Indexing", token, |_, graph| graph.index().map(Answer::Index)).await,
            Call::Graph => {
                self.query("Following calls", token, |_, graph| graph.call_graph().map(Answer::Graph)).await
            }
            Call::Symbols(SymbolsParams { query }) => {
                self.query("Finding symbols", token, move |_, graph| {
                    graph.symbols(&query).map(Answer::Symbols)
                })
                .await
            }
            Call::Impact(ImpactParams { subject, depth }) => {
                self.query_about(subject, "Tracing impact", token, move |_, graph, subject| {
                    graph.impact(subject, depth).map(Answer::Impact)
                })
                .await
            }
            Call::Callers(CallersParams { subject }) => {
                self.query_about(subject, "Finding callers", token, |_, graph, subject| {
                    graph.callers(subject).map(Answer::Callers)
                })
                .await
            }
            Call::RenamePlan(params) => self.rename_plan(params, token).await.map(Answer::RenamePlan),
            Call::Rename(params) => self.rename(params, token, audience).await.map(Answer::Rename),
            Call::Run(params) => self.start_run(params, audience).map(Answer::Run),
            Call::Cancel(params) => self.runs.cancel(&params.run_id).map(|()| Answer::Nothing),
        }
    }

    /// A query about a subject. A cursor means something only in the text that it was sent for, so the
    /// query fails if its document moves on before the graph has been fixed.
    pub(super) async fn query_about<T: Send + 'static>(
        self: &Arc<Self>,
        subject: params::Subject,
        title: &'static str,
        token: Option<ProgressToken>,
        ask: impl FnOnce(&Self, &Questions<'_>, &Subject) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let subject = match subject {
            params::Subject::Symbol { symbol } => Subject::Symbol(symbol),
            params::Subject::File { path } => {
                Subject::File(self.workspace().root().confine(path).map_err(usage)?)
            }
            params::Subject::Cursor { text_document, position } => {
                Subject::Cursor(self.documents.path(&text_document.uri)?, from_lsp(position))
            }
        };
        let under_cursor = match &subject {
            Subject::Cursor(path, _) => self.documents.get(path).map(|document| (path.clone(), document)),
            Subject::Symbol(_) | Subject::File(_) => None,
        };
        self.query(title, token, move |session, graph| {
            if let Some((path, then)) = under_cursor
                && session.documents.get(&path) != Some(then)
            {
                return Err(refused(format!("{path} changed while this was being asked; ask again")));
            }
            ask(session, graph, &subject)
        })
        .await
    }

    async fn plan(
        self: &Arc<Self>,
        params: RenameParams,
        token: Option<ProgressToken>,
    ) -> Result<Arc<Plan>, Failure> {
        let RenameParams { subject, new_name, include_ambiguous } = params;
        self.query_about(subject, "Planning the rename", token, move |_, graph, subject| {
            graph.rename(subject, &new_name, include_ambiguous)
        })
        .await
    }

    pub(super) async fn rename_plan(
        self: &Arc<Self>,
        params: RenameParams,
        token: Option<ProgressToken>,
    ) -> Result<RenamePlanResponse, Failure> {
        let plan = self.plan(params, token).await?;
        self.blocking(move |session| {
            let is_sound = plan.report.conflicts.is_empty();
            let edit = is_sound.then(|| workspace_edit::of_edits(&session.documents, &plan.edits));
            Ok(RenamePlanResponse { edit: edit.transpose()?, report: plan.report.clone() })
        })
        .await
    }

    async fn rename(
        self: &Arc<Self>,
        params: RenameParams,
        token: Option<ProgressToken>,
        audience: Audience,
    ) -> Result<RenameReport, Failure> {
        let plan = self.plan(params, token).await?;
        if !plan.report.conflicts.is_empty() {
            return Ok(plan.report.clone());
        }
        let title = format!("Rename {} to {}", plan.report.references.symbol.name, plan.report.new_name);
        let closed_files = match audience {
            Audience::Program => ClosedFiles::ToDisk,
            Audience::Person => ClosedFiles::ToEditor,
        };
        self.land(title, plan.edits.clone(), closed_files).await?;
        Ok(plan.applied_report())
    }
}
