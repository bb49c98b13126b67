//! The `purlin/*` requests. Their command twins come through here too, so there is one way to answer each.

use std::sync::Arc;

use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::findings::InitReport;
use purlin_protocol::graph::{GraphReport, IndexReport};
use purlin_protocol::methods::{self, PlanResponse};
use purlin_protocol::params::{
    self, BaseParams, ContextParams, ImpactParams, InitParams, SubjectParams, SymbolsParams,
};
use purlin_protocol::run::{CancelParams, GraphResult, QueueParams, RunParams, RunResponse};
use purlin_workspace::{ContextRequest, Questions, Subject, is_change};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::{ProgressToken, WorkDoneProgressParams};

use super::browsing::{BrowseCall, View};
use super::documents::from_lsp;
use super::knowledge::{Knowledge, KnowledgeCall};
use super::landing::ClosedFiles;
use super::plans::PlanRequest;
use super::records::{Record, RecordCall};
use super::session::Session;
use crate::fault::internal_fault;

/// Who is on the other side of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Audience {
    /// A client of the `purlin/*` methods, which shows results itself.
    Program,
    /// Someone who ran a command in an editor that knows nothing of Purlin.
    Person,
}

impl Audience {
    pub(super) fn closed_files(self) -> ClosedFiles {
        match self {
            Self::Program => ClosedFiles::ToDisk,
            Self::Person => ClosedFiles::ToEditor,
        }
    }
}

/// A request that has been read and checked.
pub(super) enum Call {
    Index,
    Symbols(SymbolsParams),
    Impact(ImpactParams),
    Callers(SubjectParams),
    Graph,
    Plan(PlanRequest),
    Apply(PlanRequest),
    MissingImpls(SubjectParams),
    DeadCode,
    TestGaps(BaseParams),
    Verify(BaseParams),
    Context(ContextParams),
    Init(InitParams),
    Run(RunParams),
    Cancel(CancelParams),
    Queue(QueueParams),
    Browse(BrowseCall),
    Knowledge(KnowledgeCall),
    Record(RecordCall),
}

impl Call {
    pub(super) fn read(method: &str, params: &Value) -> Result<Self, Failure> {
        Ok(match method {
            methods::Index::METHOD => Self::Index,
            methods::Symbols::METHOD => Self::Symbols(read(method, params)?),
            methods::Impact::METHOD => Self::Impact(read(method, params)?),
            methods::Callers::METHOD => Self::Callers(read(method, params)?),
            methods::Graph::METHOD => Self::Graph,
            methods::RenamePlan::METHOD => Self::Plan(PlanRequest::rename(read(method, params)?)),
            methods::Rename::METHOD => Self::Apply(PlanRequest::rename(read(method, params)?)),
            methods::SignaturePlan::METHOD => Self::Plan(PlanRequest::signature(read(method, params)?)?),
            methods::Signature::METHOD => Self::Apply(PlanRequest::signature(read(method, params)?)?),
            methods::MissingImpls::METHOD => Self::MissingImpls(read(method, params)?),
            methods::DeadCode::METHOD => Self::DeadCode,
            methods::TestGaps::METHOD => Self::TestGaps(read(method, params)?),
            methods::Verify::METHOD => Self::Verify(read(method, params)?),
            methods::Context::METHOD => Self::Context(read(method, params)?),
            methods::Init::METHOD => Self::Init(read(method, params)?),
            methods::Run::METHOD => Self::Run(read(method, params)?),
            methods::Cancel::METHOD => Self::Cancel(read(method, params)?),
            methods::Queue::METHOD => Self::Queue(read(method, params)?),
            _ if let Some(call) = BrowseCall::read(method, params)? => Self::Browse(call),
            _ if let Some(call) = KnowledgeCall::read(method, params)? => Self::Knowledge(call),
            _ => Self::Record(RecordCall::read(method, params)?),
        })
    }
}

pub(super) fn read<Params: DeserializeOwned>(method: &str, params: &Value) -> Result<Params, Failure> {
    Params::deserialize(params).map_err(|error| usage(format!("wrong parameters for {method}: {error}")))
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Answer {
    Index(IndexReport),
    Graph(GraphReport),
    Result(Box<GraphResult>),
    Plan(Box<PlanResponse>),
    Init(InitReport),
    Run(RunResponse),
    View(View),
    Knowledge(Box<Knowledge>),
    Record(Record),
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
        let result = match call {
            Call::Index => return self.query("Indexing", token, |_, it| it.index().map(Answer::Index)).await,
            Call::Graph => {
                return self
                    .query("Following calls", token, |_, it| it.call_graph().map(Answer::Graph))
                    .await;
            }
            Call::Plan(request) => return self.preview(request, token).await.map(Box::new).map(Answer::Plan),
            Call::Run(params) => return self.start_run(params, audience).await.map(Answer::Run),
            Call::Queue(params) => return self.runs.queue(params).map(|()| Answer::Nothing),
            Call::Browse(call) => return self.browse(call, token).await.map(Answer::View),
            Call::Knowledge(call) => {
                return self
                    .answer_knowledge(call, token, audience)
                    .await
                    .map(Box::new)
                    .map(Answer::Knowledge);
            }
            Call::Record(call) => return self.answer_record(call, audience).await.map(Answer::Record),
            Call::Cancel(params) => return self.runs.cancel(&params.run_id).map(|()| Answer::Nothing),
            Call::Init(InitParams { force }) => {
                let (report, edits) =
                    self.query("Mapping the project", token, move |_, it| it.project_map(force)).await?;
                let title = format!("Write {}", report.path);
                let landing = self.land(title.clone(), edits.clone(), ClosedFiles::ToDisk);
                self.project.agent().apply_for_user(&title, &edits, landing).await?;
                return Ok(Answer::Init(report));
            }
            Call::Apply(request) => self.apply(request, token, audience).await?.into(),
            Call::Symbols(SymbolsParams { query }) => GraphResult::Symbols(
                self.query("Finding symbols", token, move |_, it| it.symbols(&query)).await?,
            ),
            Call::Impact(ImpactParams { subject, depth }) => GraphResult::Impact(
                self.query_about(subject, "Tracing impact", token, move |_, it, of| it.impact(of, depth))
                    .await?,
            ),
            Call::Callers(SubjectParams { subject }) => GraphResult::Callers(
                self.query_about(subject, "Finding callers", token, |_, it, of| it.callers(of)).await?,
            ),
            Call::MissingImpls(SubjectParams { subject }) => GraphResult::MissingImpls(
                self.query_about(subject, "Finding implementations", token, |_, it, of| {
                    it.missing_implementations(of)
                })
                .await?,
            ),
            Call::DeadCode => {
                GraphResult::DeadCode(self.query("Finding dead code", token, |_, it| it.dead_code()).await?)
            }
            Call::TestGaps(BaseParams { base }) => GraphResult::TestGaps(
                self.query("Finding test gaps", token, move |_, it| it.test_gaps(base.as_deref())).await?,
            ),
            Call::Verify(BaseParams { base }) => GraphResult::Verify(
                self.query("Verifying", token, move |_, it| it.verify(base.as_deref())).await?,
            ),
            Call::Context(ContextParams { task, terms, budget }) => {
                let gather = move |_: &Self, questions: &Questions<'_>| {
                    questions.context(&ContextRequest {
                        task: &task,
                        terms: &terms,
                        budget,
                        is_change: is_change(&task),
                    })
                };
                GraphResult::Context(self.query("Gathering context", token, gather).await?)
            }
        };
        Ok(Answer::Result(result.into()))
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
            Subject::Cursor(path, _) => {
                self.documents.get(path).map(|document| (path.clone(), document.version))
            }
            Subject::Symbol(_) | Subject::File(_) => None,
        };
        self.query(title, token, move |session, graph| {
            if let Some((path, version)) = under_cursor {
                if session.documents.get(&path).map(|document| document.version) != Some(version) {
                    return Err(refused(format!("{path} changed while this was being asked; ask again")));
                }
                session.documents.refuse_if_behind(&path)?;
            }
            ask(session, graph, &subject)
        })
        .await
    }
}
