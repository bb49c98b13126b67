//! Tasks: starting and stopping them, and standing for the user while they run.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::FutureExt;
use purlin_agent::Host;
use purlin_protocol::failure::Failure;
use purlin_protocol::methods::RunEvent;
use purlin_protocol::run::{
    Approval, ApprovalParams, Decision, Event, EventParams, Outcome, RunParams, RunResponse, TaskError,
    TaskResult, Usage,
};
use purlin_text::{EditSet, RelPath};
use tokio_util::sync::CancellationToken;

use super::failure::usage;
use super::landing::ClosedFiles;
use super::methods::Audience;
use super::outline::Outline;
use super::session::Session;
use super::transport::internal_fault;
use super::{lock, workspace_edit};

#[derive(Default)]
pub(super) struct Runs {
    started: AtomicU64,
    /// Ended runs stay, since a cancel may cross a run's last event and is then no mistake.
    by_id: Mutex<HashMap<String, CancellationToken>>,
}

impl Runs {
    pub(super) fn cancel(&self, run_id: &str) -> Result<(), Failure> {
        let run = lock(&self.by_id).get(run_id).cloned();
        run.map(|run| run.cancel()).ok_or_else(|| usage(format!("no task has the id `{run_id}`")))
    }

    pub(super) fn cancel_all(&self) {
        lock(&self.by_id).values().for_each(CancellationToken::cancel);
    }
}

impl Session {
    /// Does not wait for anything, which is what puts the reply ahead of the run's events.
    pub(super) fn start_run(
        self: &Arc<Self>,
        params: RunParams,
        audience: Audience,
    ) -> Result<RunResponse, Failure> {
        let conversation = self.project.agent().session(params.session_id.as_deref()).map_err(usage)?;
        let run_id = format!("run-{}", self.runs.started.fetch_add(1, Ordering::Relaxed) + 1);
        let response = RunResponse { run_id: run_id.clone(), session_id: conversation.id().to_owned() };
        let cancel = self.editor.link.closed.child_token();
        lock(&self.runs.by_id).insert(run_id.clone(), cancel.clone());

        let (host, unfinished) = (RunHost { session: self.clone(), run_id, audience }, self.begin_work());
        tokio::spawn(async move {
            let _unfinished = unfinished;
            host.session.editor.link.after_reply().await;
            let run = host.session.project.agent().run(&params, &conversation, &host, &cancel);
            if AssertUnwindSafe(run).catch_unwind().await.is_err() {
                host.emit(Event::Finished(crashed(conversation.id())));
            }
        });
        Ok(response)
    }
}

/// Every run ends with a `finished` event, or its client would wait for ever.
fn crashed(session_id: &str) -> TaskResult {
    let message = format!("{}. Edits that the task had made are still in place", internal_fault().message);
    TaskResult {
        ok: false,
        outcome: Outcome::Failed,
        error: Some(TaskError { message }),
        reply: String::new(),
        usage: Usage::default(),
        changed_files: Vec::new(),
        duration_ms: 0,
        session_id: session_id.to_owned(),
        flags: Vec::new(),
        results: Vec::new(),
    }
}

struct RunHost {
    session: Arc<Session>,
    run_id: String,
    audience: Audience,
}

#[async_trait]
impl Host for RunHost {
    fn emit(&self, event: Event) {
        self.session.show_notices();
        if let (Audience::Person, Event::Finished(result)) = (self.audience, &event) {
            self.session.present(Outline::of_task(result));
        }
        self.session.editor.notify::<RunEvent>(EventParams { run_id: self.run_id.clone(), event });
    }

    async fn approve(&self, approval: Approval, edits: Option<&EditSet>) -> Decision {
        // An edit that no longer fits has no preview. Landing it will say why.
        let edit = match edits.cloned() {
            Some(edits) => self
                .session
                .blocking(move |session| workspace_edit::of_edits(&session.documents, &edits))
                .await
                .ok(),
            None => None,
        };
        self.session.ask_approval(ApprovalParams { run_id: self.run_id.clone(), approval, edit }).await
    }

    async fn land(&self, title: &str, edits: &EditSet) -> Result<(), String> {
        let landing = self.session.land(title.to_owned(), edits.clone(), ClosedFiles::ToDisk);
        landing.await.map_err(|failure| failure.message)
    }

    async fn save(&self, paths: &[RelPath]) -> Vec<RelPath> {
        self.session.save(paths.to_vec()).await.unwrap_or_else(|_| paths.to_vec())
    }
}
