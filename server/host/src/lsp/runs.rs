//! Tasks: starting and stopping them, and standing for the user while they run.

use std::collections::{BTreeMap, HashMap};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use futures::FutureExt;
use parking_lot::Mutex;
use purlin_agent::{Caller, Diagnostic, Finding, Host, Inbox, Inquiry, Prompter, Sight};
use purlin_config::LanguageServer;
use purlin_protocol::delegation::{Helper, HelperStatus};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::methods::{Ask, RunEvent};
use purlin_protocol::models::{AskParams, Question};
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{
    Approval, ApprovalResponse, Event, EventParams, QueueParams, RunParams, RunResponse,
};
use purlin_text::{EditSet, Proposal, RelPath};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower_lsp::lsp_types::MessageType;

use super::landing::ClosedFiles;
use super::methods::{Answer, Audience};
use super::session::Session;
use crate::fault::crashed;
use crate::outline::Outline;

const WORKING: &str = "working";
const ID_PREFIX: &str = "run-";

#[derive(Default)]
pub(super) struct Runs {
    started: AtomicU64,
    running: Mutex<HashMap<String, (CancellationToken, Inbox)>>,
}

impl Runs {
    /// `None` if it has ended. A cancel may cross a run's last event, and is then no mistake.
    fn find(&self, run_id: &str) -> Result<Option<(CancellationToken, Inbox)>, Failure> {
        let number = run_id.strip_prefix(ID_PREFIX).and_then(|number| number.parse().ok());
        if number.is_none_or(|number| !(1..=self.started.load(Ordering::Relaxed)).contains(&number)) {
            return Err(usage(format!("no task has the id `{run_id}`")));
        }
        Ok(self.running.lock().get(run_id).cloned())
    }

    pub(super) fn cancel(&self, run_id: &str) -> Result<(), Failure> {
        self.find(run_id).map(|found| found.iter().for_each(|(run, _)| run.cancel()))
    }

    pub(super) fn queue(&self, QueueParams { run_id, text }: QueueParams) -> Result<(), Failure> {
        let is_taken = self.find(&run_id)?.is_some_and(|(_, inbox)| inbox.offer(text));
        is_taken.then_some(()).ok_or_else(|| refused("that task has ended; send this as a new one"))
    }

    pub(super) fn cancel_all(&self) {
        self.running.lock().values().for_each(|(run, _)| run.cancel());
    }

    fn next_id(&self) -> String {
        format!("{ID_PREFIX}{}", self.started.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

impl Session {
    /// Waits for nothing once the run is spawned, which is what puts the reply ahead of its events.
    pub(super) async fn start_run(
        self: &Arc<Self>,
        params: RunParams,
        audience: Audience,
    ) -> Result<RunResponse, Failure> {
        let id = params.session_id.clone();
        let conversation =
            self.blocking(move |session| session.project.agent().session(id.as_deref())).await?;
        let host = RunHost::new(self, audience);
        let run_id = host.run_id.clone();
        let response = RunResponse { run_id: run_id.clone(), session_id: conversation.id().to_owned() };
        if audience == Audience::Person {
            *self.last_task.lock() = Some(response.clone());
        }
        let (cancel, inbox) = (self.closed.child_token(), Inbox::default());
        self.runs.running.lock().insert(run_id, (cancel.clone(), inbox.clone()));

        let unfinished = self.begin_work();
        tokio::spawn(async move {
            let _unfinished = unfinished;
            host.session.editor.link.after_reply().await;
            let prompter = host.session.options.prompts.then_some(&host as &dyn Prompter);
            let run = host.session.project.agent().run(
                params,
                &conversation,
                Caller { host: &host, prompter, cancel: &cancel, inbox: &inbox },
            );
            let ending = tokio::select! {
                biased;
                ending = AssertUnwindSafe(run).catch_unwind() => ending,
                never = host.session.report_task(host.doing.subscribe(), &cancel) => match never {},
            };
            if ending.is_err() {
                host.emit(Event::Finished(crashed(conversation.id()).into()));
            }
            host.session.runs.running.lock().remove(&host.run_id);
        });
        Ok(response)
    }

    /// Says more in the conversation that a command last began, else in the project's latest: to its task, or as
    /// its next.
    pub(super) async fn reply(self: &Arc<Self>, text: String) -> Result<Answer, Failure> {
        let last = self.last_task.lock().clone();
        let session_id = match last {
            Some(RunResponse { run_id, session_id }) => {
                if self.runs.queue(QueueParams { run_id, text: text.clone() }).is_ok() {
                    self.editor.show(MessageType::INFO, "the model will read that at its next turn.");
                    return Ok(Answer::Nothing);
                }
                session_id
            }
            None => {
                let stored = self.blocking(|session| session.project.agent().sessions()).await?.sessions;
                let latest = stored.into_iter().next();
                latest
                    .ok_or_else(|| refused("there is nothing to reply to; start a task with purlin.run"))?
                    .id
            }
        };
        let params = RunParams { task: text, session_id: Some(session_id), ..RunParams::default() };
        self.start_run(params, Audience::Person).await.map(Answer::Run)
    }
}

pub(super) struct RunHost {
    session: Arc<Session>,
    run_id: String,
    audience: Audience,
    /// What the task is at, in a few words.
    doing: watch::Sender<String>,
    /// What each running helper is at, by its id.
    helpers: Mutex<BTreeMap<String, String>>,
}

impl RunHost {
    pub(super) fn new(session: &Arc<Session>, audience: Audience) -> Self {
        Self {
            session: session.clone(),
            run_id: session.runs.next_id(),
            audience,
            doing: watch::Sender::new(WORKING.to_owned()),
            helpers: Mutex::default(),
        }
    }

    /// For an editor that shows only a line of progress.
    fn helpers_at_work(&self, helper: &Helper) -> String {
        let mut running = self.helpers.lock();
        match helper.status {
            HelperStatus::Running => {
                running.insert(helper.id.clone(), format!("{} {}", helper.id, helper.detail))
            }
            _ => running.remove(&helper.id),
        };
        let lines: Vec<_> = running.values().map(|line| line.trim_end()).collect();
        if lines.is_empty() { WORKING.to_owned() } else { lines.join("; ") }
    }
}

#[async_trait]
impl Prompter for RunHost {
    async fn ask(&self, title: String, question: Question) -> Option<String> {
        self.session
            .editor
            .ask::<Ask>(AskParams { run_id: self.run_id.clone(), title, question })
            .await
            .ok()?
            .answer
    }
}

#[async_trait]
impl Host for RunHost {
    fn emit(&self, event: Event) {
        self.session.show_notices();
        match &event {
            Event::ToolStarted { tool, subject, .. } => {
                _ = self.doing.send_replace(format!("{tool} {subject}"))
            }
            Event::Helper { helper } => _ = self.doing.send_replace(self.helpers_at_work(helper)),
            Event::ToolFinished { .. } => _ = self.doing.send_replace(WORKING.to_owned()),
            _ if self.audience == Audience::Program => {}
            Event::Notice { message, .. } => self.session.editor.show(MessageType::WARNING, message),
            Event::Finished(result) => {
                if let Some(last) =
                    self.session.last_task.lock().as_mut().filter(|it| it.run_id == self.run_id)
                {
                    last.session_id.clone_from(&result.session_id);
                }
                self.session.present_task(Outline::of_task(result));
            }
            _ => {}
        }
        if let Some(event) = if self.session.options.details { Some(event) } else { event.without_details() }
        {
            self.session.editor.notify::<RunEvent>(EventParams { run_id: self.run_id.clone(), event });
        }
    }

    async fn catch_up(&self, _: &Sight) {
        if !self.session.documents.all().is_empty() {
            let looking = self.session.blocking(|session| {
                session.look_at_the_disk();
                Ok(())
            });
            let _ = looking.await;
        }
    }

    async fn approve(&self, approval: Approval, proposal: Option<&Arc<Proposal>>) -> ApprovalResponse {
        self.doing.send_replace(format!("waiting for your answer: {}", approval.title));
        self.session.ask_approval(self.run_id.clone(), approval, proposal.cloned()).await
    }

    async fn land(&self, title: &str, edits: &EditSet) -> Result<(), String> {
        let landing = self.session.land(title.to_owned(), edits.clone(), ClosedFiles::ToDisk);
        landing.await.map_err(|failure| failure.message)
    }

    async fn save(&self, paths: &[RelPath]) -> Vec<RelPath> {
        self.session.save(paths.to_vec()).await.unwrap_or_else(|_| paths.to_vec())
    }

    async fn save_for_command(&self, paths: &[RelPath]) -> Vec<RelPath> {
        let mut wanted = self.session.applied.lock().clone();
        wanted.extend(paths.iter().cloned());
        let unsaved = self.save(&Vec::from_iter(wanted)).await;
        if unsaved.is_empty() || self.audience == Audience::Program {
            return unsaved;
        }
        self.doing.send_replace("waiting for you to save".to_owned());
        self.session.ask_to_save(unsaved.clone()).await.unwrap_or(unsaved)
    }

    async fn diagnose(
        &self,
        server: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>> {
        self.session.diagnose(server, paths).await
    }

    async fn inquire(
        &self,
        server: &LanguageServer,
        path: &RelPath,
        inquiry: Inquiry,
    ) -> Result<Finding, String> {
        self.session.project.checkers.inquire(server, path, inquiry).await
    }

    async fn add_second_opinions(&self, server: &LanguageServer, plan: &mut PlanReport) {
        self.session.add_second_opinions(server, plan).await;
    }
}
