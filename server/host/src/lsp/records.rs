//! The requests about what is kept for a project: checkpoints, conversations, trust, models and commands.

use std::sync::Arc;

use purlin_agent::Agent;
use purlin_protocol::checkpoints::{
    ChangesReport, CheckpointsReport, RejectParams, RestoreParams, UndoParams, UndoReport,
};
use purlin_protocol::commands::{CommandsReport, CompleteParams, Completions, TrustParams, TrustReport};
use purlin_protocol::conversations::{
    SessionParams, SessionReport, SessionsReport, StatusParams, StatusReport,
};
use purlin_protocol::doctor::DoctorReport;
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::methods;
use purlin_protocol::models::ModelsReport;
use purlin_workspace::Direction;
use serde::Serialize;
use serde_json::Value;
use tower_lsp::lsp_types::request::Request;

use super::methods::{Audience, read};
use super::runs::RunHost;
use super::session::Session;
use crate::fault::internal_fault;
use crate::{doctor, wording};

pub(super) enum RecordCall {
    Reverse(Direction, UndoParams),
    Checkpoints,
    Restore(RestoreParams),
    Changes(UndoParams),
    Reject(RejectParams),
    Status(StatusParams),
    Doctor,
    Sessions,
    Session(SessionParams),
    Trust(TrustParams),
    Models,
    Commands,
    Complete(CompleteParams),
    AddToHistory(CompleteParams),
}

impl RecordCall {
    pub(super) fn read(method: &str, params: &Value) -> Result<Self, Failure> {
        Ok(match method {
            methods::Undo::METHOD => Self::Reverse(Direction::Undo, read(method, params)?),
            methods::Redo::METHOD => Self::Reverse(Direction::Redo, read(method, params)?),
            methods::Checkpoints::METHOD => Self::Checkpoints,
            methods::Restore::METHOD => Self::Restore(read(method, params)?),
            methods::Changes::METHOD => Self::Changes(read(method, params)?),
            methods::Reject::METHOD => Self::Reject(read(method, params)?),
            methods::Status::METHOD => Self::Status(read(method, params)?),
            methods::Doctor::METHOD => Self::Doctor,
            methods::Sessions::METHOD => Self::Sessions,
            methods::Session::METHOD => Self::Session(read(method, params)?),
            methods::Trust::METHOD => Self::Trust(read(method, params)?),
            methods::Models::METHOD => Self::Models,
            methods::Commands::METHOD => Self::Commands,
            methods::AddToHistory::METHOD => Self::AddToHistory(read(method, params)?),
            methods::Complete::METHOD => Self::Complete(read(method, params)?),
            _ => return Err(usage(format!("there is no method `{method}`"))),
        })
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Record {
    Undo(UndoReport),
    Checkpoints(CheckpointsReport),
    Changes(ChangesReport),
    Status(StatusReport),
    Doctor(DoctorReport),
    Sessions(SessionsReport),
    Session(Box<SessionReport>),
    Trust(TrustReport),
    Models(ModelsReport),
    Commands(CommandsReport),
    Completions(Completions),
    Nothing,
}

impl Record {
    pub(super) fn text(&self) -> String {
        match self {
            Self::Undo(UndoReport { text, .. })
            | Self::Checkpoints(CheckpointsReport { text, .. })
            | Self::Status(StatusReport { text, .. })
            | Self::Doctor(DoctorReport { text, .. })
            | Self::Sessions(SessionsReport { text, .. })
            | Self::Models(ModelsReport { text, .. })
            | Self::Trust(TrustReport { text, .. }) => text.clone(),
            Self::Changes(report) => wording::changes(report),
            Self::Session(report) => report.text.clone(),
            Self::Commands(report) => {
                report.commands.iter().map(|it| format!("/{}: {}\n", it.name, it.description)).collect()
            }
            Self::Nothing => "That is in the history now.".to_owned(),
            Self::Completions(completions) => completions.lines.join("\n"),
        }
    }
}

impl Session {
    pub(super) async fn answer_record(
        self: &Arc<Self>,
        call: RecordCall,
        audience: Audience,
    ) -> Result<Record, Failure> {
        match call {
            RecordCall::Reverse(direction, UndoParams { checkpoint }) => {
                let (session, host) = (self.clone(), RunHost::new(self, audience));
                self.to_the_end(
                    async move { session.project.agent().reverse(direction, checkpoint, &host).await },
                )
                .await
            }
            RecordCall::Restore(params) => {
                let (session, host) = (self.clone(), RunHost::new(self, audience));
                self.to_the_end(async move { session.project.agent().restore(params, &host).await }).await
            }
            RecordCall::Reject(params) => {
                let (session, host) = (self.clone(), RunHost::new(self, audience));
                self.to_the_end(async move { session.project.agent().reject(params, &host).await }).await
            }
            RecordCall::Changes(UndoParams { checkpoint }) => {
                let reading = self.blocking(move |session| {
                    session.look_at_the_disk();
                    session.configured()?.changes(checkpoint)
                });
                reading.await.map(Record::Changes)
            }
            RecordCall::Status(params) => self.project.agent().status(params).await.map(Record::Status),
            RecordCall::Doctor => self.examine().await.map(Record::Doctor),
            RecordCall::Checkpoints => self.look_up(Agent::checkpoints).await.map(Record::Checkpoints),
            RecordCall::Sessions => self.look_up(Agent::sessions).await.map(Record::Sessions),
            RecordCall::Session(SessionParams { session }) => self
                .look_up(move |agent| agent.show_session(&session))
                .await
                .map(Box::new)
                .map(Record::Session),
            RecordCall::Trust(TrustParams { revoke }) => {
                self.look_up(move |agent| agent.trust(!revoke)).await.map(Record::Trust)
            }
            RecordCall::Models => self.project.agent().models().await.map(Record::Models),
            RecordCall::AddToHistory(CompleteParams { line }) => {
                self.look_up(move |agent| {
                    agent.add_to_history(&line);
                    Ok(Record::Nothing)
                })
                .await
            }
            RecordCall::Commands => self.look_up(|agent| Ok(agent.commands())).await.map(Record::Commands),
            RecordCall::Complete(CompleteParams { line }) => {
                self.complete(&line).await.map(Record::Completions)
            }
        }
    }

    async fn examine(self: &Arc<Self>) -> Result<DoctorReport, Failure> {
        let (project, workspace) = (&self.project, self.workspace());
        let (files, index, models, editors) = tokio::join!(
            self.blocking(|session| Ok(doctor::check_files(&session.project))),
            self.query("Indexing", None, |_, questions| questions.index()),
            project.agent().check_models(),
            doctor::check_editors(workspace.root().path(), workspace.environment()),
        );
        let servers = self.blocking(|session| Ok(doctor::check_servers(&session.project))).await?;
        Ok(doctor::report([files?, doctor::check_graph(index), servers, models, editors].concat()))
    }

    async fn look_up<T: Send + 'static>(
        self: &Arc<Self>,
        ask: impl FnOnce(&Agent) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.blocking(move |session| ask(session.project.agent())).await
    }

    /// Files that have been changed must be noted as such, even if the request is dropped meanwhile.
    async fn to_the_end(
        &self,
        work: impl Future<Output = Result<UndoReport, Failure>> + Send + 'static,
    ) -> Result<Record, Failure> {
        let unfinished = self.begin_work();
        let outcome = tokio::spawn(async move { (work.await, unfinished).0 }).await;
        self.show_notices();
        outcome.map_err(|_| internal_fault())?.map(Record::Undo)
    }
}
