//! Carries out a task: by the direct route when the whole sentence is a graph request, else with a model.
//!
//! Both routes act only through the gate of `purlin-tools`, so they run under the same permissions. How a
//! task ended is judged from what passed that gate, never from what a model says.

mod automations;
mod briefing;
mod capabilities;
mod checkup;
mod commands;
mod compaction;
mod conversations;
mod cost;
mod delegation;
mod direct;
mod evidence;
mod extensions;
#[cfg(test)]
mod fuzzing;
mod guards;
mod images;
mod inbox;
mod ledger;
mod log;
mod models;
mod notes;
mod planner;
mod run;
mod search;
mod session;
mod status;
mod stop;
mod task;
mod transcript;
mod trust;
mod turns;
mod undo;
mod wall;
mod wording;

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use purlin_config::Environment;
use purlin_extensions::Capabilities;
use purlin_models::Keys;
use purlin_protocol::failure::{Failure, FailureKind, refused};
use purlin_protocol::run::{Event, RunParams, TaskResult};
use purlin_store::History;
use purlin_tools::{Memory, Redactor, Runtime};
use purlin_workspace::Workspace;

pub use automations::{Timetable, Turn};
pub use capabilities::Requester;
use delegation::Lineage;
pub use inbox::Inbox;
pub use models::Prompter;
pub use purlin_tools::wording::{self as reports, ago};
pub use purlin_tools::{Diagnostic, Finding, Host, Inquiry, Sight, child, counted, matches_name};
pub use search::search;
pub use session::Session;
use stop::Stop;
pub use tokio_util::sync::CancellationToken;

use session::Sessions;

/// The agent of one project. It opens its store, and connects to a model, only when it needs them.
pub struct Agent {
    workspace: Arc<Workspace>,
    environment: Environment,
    redactor: Redactor,
    keys: Arc<Keys>,
    embeddings_timed_out: Arc<parking_lot::Mutex<Option<Instant>>>,
    sessions: Sessions,
    capabilities: Arc<Capabilities>,
    runtime: Arc<Runtime>,
    /// What the tools that the user calls directly remember.
    users_calls: tokio::sync::Mutex<Memory>,
    /// One in memory, with the reason, when the user's cannot be opened.
    history: OnceLock<(History, Option<String>)>,
}

/// Whom a task runs for, and how they can steer it.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub host: &'a dyn Host,
    /// `None` if there is nobody to ask for a key or a choice.
    pub prompter: Option<&'a dyn Prompter>,
    pub cancel: &'a CancellationToken,
    pub inbox: &'a Inbox,
}

impl Agent {
    pub fn new(workspace: Arc<Workspace>, environment: Environment) -> Self {
        let (redactor, keys) = (Redactor::new(&environment), Keys::new(&environment));
        Self {
            capabilities: Capabilities::new(workspace.clone(), delegation::tools).into(),
            runtime: Arc::default(),
            users_calls: Default::default(),
            workspace,
            environment,
            redactor,
            keys: keys.into(),
            embeddings_timed_out: Arc::default(),
            sessions: Sessions::default(),
            history: OnceLock::new(),
        }
    }

    /// In a `workspace` of its own the task has an agent of its own, which ends with it. The store, with the user's
    /// trust and grants, is still this project's.
    async fn carry_out_in(
        &self,
        workspace: Option<Arc<Workspace>>,
        params: &RunParams,
        session: &Session,
        caller: Caller<'_>,
        lineage: &Lineage,
    ) -> Result<TaskResult, Stop> {
        let apart = workspace.map(|workspace| Self {
            redactor: self.redactor.clone(),
            keys: self.keys.clone(),
            history: self.history().clone().into(),
            ..Self::new(workspace, self.environment.clone())
        });
        let result =
            Box::pin(apart.as_ref().unwrap_or(self).carry_out(params, session, caller, lineage)).await;
        if let Some(agent) = apart {
            agent.stop().await;
        }
        result
    }

    /// Runs a task or a slash command to its end, which is emitted as [`Event::Finished`].
    pub async fn run(&self, params: RunParams, session: &Session, caller: Caller<'_>) {
        let started = Instant::now();
        let result = self.interpret(params, session, caller).await;
        let duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        let finished =
            Event::Finished(Box::new(TaskResult { duration_ms, unread: caller.inbox.close(), ..result }));
        self.tell_plugins(session.id(), &finished);
        caller.host.emit(finished);
    }

    /// Lets whatever still runs for this project end in good order.
    pub async fn stop(&self) {
        tokio::join!(self.runtime.stop(), self.capabilities.stop());
    }

    /// A task goes on without the user's store, and says so.
    fn history(&self) -> &(History, Option<String>) {
        self.history.get_or_init(|| match History::open(self.workspace.data()) {
            Ok(history) => (history, None),
            Err(error) => (History::in_memory(), Some(error.to_string())),
        })
    }

    /// For what makes no sense unless it is kept.
    fn stored(&self) -> Result<&History, Failure> {
        let (history, problem) = self.history();
        problem.as_ref().map_or(Ok(history), |problem| Err(refused(problem)))
    }

    /// For what the user did. It has been done, whether or not this can be written.
    fn audit(&self, conversation: Option<&str>, action: &str, subject: &str, outcome: &str) {
        let _ = self.history().0.audit(conversation, action, &self.redactor.redact(subject), outcome);
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Arc<Workspace>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let workspace = self.workspace.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&workspace)).await;
        outcome.map_err(|error| Failure::new(FailureKind::Internal, error))?
    }
}
