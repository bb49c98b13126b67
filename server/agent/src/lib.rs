//! Carries out a task: by the direct route when the whole sentence is a graph request, else with a model.
//!
//! Both routes act only through the gate of `purlin-tools`, so they run under the same permissions. How a
//! task ended is judged from what passed that gate, never from what a model says.

mod direct;
mod run;
mod session;
mod turns;
mod wall;
mod wording;

use std::sync::Arc;
use std::time::Instant;

use purlin_config::Environment;
use purlin_protocol::run::{Event, RunParams, TaskResult};
use purlin_tools::{Bash, Gate, Permissions, Registry};
use purlin_workspace::Workspace;

pub use purlin_tools::Host;
pub use session::{Session, UnknownSession};
pub use tokio_util::sync::CancellationToken;

use run::{Run, Stop};
use session::{Conversation, Sessions};

/// The agent of one project. It connects to a model only when a task needs one.
pub struct Agent {
    workspace: Arc<Workspace>,
    environment: Environment,
    sessions: Sessions,
}

impl Agent {
    pub fn new(workspace: Arc<Workspace>, environment: Environment) -> Self {
        Self { workspace, environment, sessions: Sessions::default() }
    }

    /// The conversation with this id, or without one a new conversation.
    pub fn session(&self, id: Option<&str>) -> Result<Session, UnknownSession> {
        id.map_or_else(|| Ok(self.sessions.start()), |id| self.sessions.find(id))
    }

    /// Runs a task to its end, which is emitted as [`Event::Finished`] and also returned.
    pub async fn run(
        &self,
        params: &RunParams,
        session: &Session,
        host: &dyn Host,
        cancel: &CancellationToken,
    ) -> TaskResult {
        let started = Instant::now();
        let (mut lock, mut unused) = (session.conversation.try_lock(), Conversation::default());
        let is_busy = lock.is_err();
        let Conversation { messages, memory } = lock.as_deref_mut().unwrap_or(&mut unused);
        memory.begin_task(&params.task);
        let permissions = if params.yes { Permissions::Granted } else { Permissions::Ask };
        let gate = Gate::new(self.workspace.clone(), &self.environment, host, permissions, cancel, memory);
        let mut run = Run::new(gate, host, cancel, messages);

        let ending = if is_busy {
            Err(Stop::failed("this conversation is busy with another task; wait for it or cancel it"))
        } else {
            self.route(&mut run, params).await
        };
        let result = run.finish(ending, session.id(), started.elapsed());
        // A client may send its next task the moment it hears of the end.
        drop(lock);
        host.emit(Event::Finished(result.clone()));
        result
    }

    async fn route(&self, run: &mut Run<'_>, params: &RunParams) -> Result<(), Stop> {
        if params.task.trim().is_empty() {
            return Err(Stop::misconfigured("the task is empty; say what you want done"));
        }
        Bash::check_settings(&self.environment).map_err(Stop::misconfigured)?;
        if !params.no_direct
            && let Some(request) = direct::parse(&params.task)
        {
            return direct::carry_out(run, &params.task, request).await;
        }
        let connecting = purlin_models::connect(params.model.as_deref(), &self.environment);
        let provider = run.cancel.run_until_cancelled(connecting).await.ok_or_else(Stop::cancelled)??;
        turns::converse(run, provider.as_ref(), &Registry::native(), params).await
    }
}
