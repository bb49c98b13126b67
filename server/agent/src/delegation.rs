//! Handing work on: to subagents, to the nodes of a plan, to other agents, and to a schedule.
//!
//! A helper is a task like any other, with a conversation and a gate of its own. What it inherits is its
//! [`Lineage`], and what its parent hears of it is a [`Helper`].

mod bridges;
mod deputy;
mod helpers;
mod plans;
mod subagents;
pub(crate) mod worktrees;

use std::any::Any;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use purlin_config::{MAX_SUBAGENT_DEPTH, Permissions, Settings};
use purlin_protocol::delegation::Helper;
use purlin_protocol::run::{Event, RunParams, Usage};
use purlin_tools::{
    Definition, Delegate, Effect, Grant, Host, Kinship, Mode, Output, Passing, Setup, ToolError,
};
use purlin_workspace::UNATTENDED;
use tokio_util::sync::CancellationToken;

use crate::search::TASKS_PATIENCE;
use crate::{Agent, automations};
pub(crate) use deputy::Deputy;
pub(crate) use helpers::ended;

/// Of one task of the user's, at all depths.
const MAX_HELPERS: usize = 1000;

/// What a task has from those that it works for. The default is that of a user's own task.
#[derive(Clone)]
pub(crate) struct Lineage {
    /// The user's conversation that it works for, and the run that started it.
    pub parent: Option<(String, Option<i64>)>,
    pub depth: u8,
    /// By the whole family, which has one budget.
    pub spent: Arc<Mutex<Usage>>,
    /// How many helpers the whole family has asked for.
    pub enlisted: Arc<Mutex<usize>>,
    pub kinship: Kinship,
    /// All that it may do, if nobody watches it.
    pub ceiling: Option<Ceiling>,
    /// For the model, after its instructions.
    pub advice: &'static str,
    /// For the model too. It is no part of the task, by whose words the guards go.
    pub background: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Ceiling {
    pub permissions: Permissions,
    pub grants: Vec<Grant>,
    /// Commands that it may run although the rules would ask.
    pub allowed: Vec<String>,
}

impl Default for Lineage {
    fn default() -> Self {
        let spent = Mutex::new(Usage { cost_usd: Some(0.0), ..Usage::default() }).into();
        Self {
            parent: None,
            depth: 0,
            spent,
            enlisted: Arc::default(),
            kinship: Kinship::default(),
            ceiling: None,
            advice: "",
            background: None,
        }
    }
}

impl Lineage {
    fn enlist(&self, helpers: usize) -> Result<(), ToolError> {
        let mut enlisted = self.enlisted.lock();
        if *enlisted + helpers > MAX_HELPERS {
            return Err(ToolError::Failed(format!(
                "a task may have {MAX_HELPERS} helpers in all, and this one has had {enlisted}"
            )));
        }
        *enlisted += helpers;
        Ok(())
    }

    pub fn bound(&self, mut settings: Settings) -> Settings {
        if let Some(Ceiling { permissions, allowed, .. }) = &self.ceiling {
            settings.permissions = settings.permissions.within(permissions);
            settings.permissions.bash_allow.extend(allowed.iter().cloned());
        }
        settings
    }
}

/// One task's side of its errands.
pub(crate) struct Delegation<'a> {
    pub agent: &'a Agent,
    pub host: &'a dyn Host,
    pub cancel: &'a CancellationToken,
    /// The task's own, with the model that it has been given.
    pub params: RunParams,
    pub lineage: &'a Lineage,
    /// Its conversation and its run.
    pub place: (&'a str, Option<i64>),
    pub ended: Mutex<Vec<Helper>>,
}

pub(crate) enum Errand {
    Subagent(subagents::Subagent),
    Plan(plans::Request),
    Bridge(bridges::Request),
    Worktree(worktrees::Action, String),
    Automation(automations::Request),
}

impl From<Errand> for Effect {
    fn from(errand: Errand) -> Self {
        Self::Errand(Box::new(errand))
    }
}

/// Several calls to it in one reply run side by side.
pub(crate) const SUBAGENT: &str = <subagents::Subagent as purlin_tools::Tool>::NAME;

pub(crate) fn tools() -> Vec<Definition> {
    let mut tools = vec![Definition::of::<subagents::Subagent>()];
    tools.extend(
        [plans::tools(), worktrees::tools(), bridges::tools(), automations::tools()].into_iter().flatten(),
    );
    tools
}

#[async_trait]
impl Delegate for Delegation<'_> {
    async fn carry_out(
        &self,
        errand: Box<dyn Any + Send>,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError> {
        let errand =
            *errand.downcast::<Errand>().map_err(|_| ToolError::failed("this errand is not the agent's"))?;
        let starts_helpers = matches!(errand, Errand::Subagent(_) | Errand::Plan(_) | Errand::Bridge(_));
        if starts_helpers && self.lineage.depth >= passing.settings().subagent_depth {
            return Err(ToolError::Failed(format!(
                "this task cannot hand work on, by `subagents.max_depth`, which counts up to {MAX_SUBAGENT_DEPTH}; \
                 do it yourself"
            )));
        }
        if !starts_helpers && self.lineage.parent.is_some() {
            return Err(ToolError::Denied(
                "only the user's own task can see to worktrees and automations".to_owned(),
            ));
        }
        match errand {
            Errand::Subagent(subagent) => Box::pin(self.run_subagent(subagent, passing)).await,
            Errand::Plan(request) => Box::pin(self.run_plan(request, passing)).await,
            Errand::Bridge(request) => Box::pin(self.hand_over(request, passing)).await,
            Errand::Worktree(action, name) => Box::pin(self.see_to_worktree(action, &name, passing)).await,
            Errand::Automation(request) => Box::pin(self.see_to_automation(request, passing)).await,
        }
    }
}

impl<'a> Delegation<'a> {
    pub fn new(
        agent: &'a Agent,
        (host, cancel): (&'a dyn Host, &'a CancellationToken),
        params: RunParams,
        lineage: &'a Lineage,
        place: (&'a str, Option<i64>),
    ) -> Self {
        Self { agent, host, cancel, params, lineage, place, ended: Mutex::default() }
    }

    /// For the gate of its task.
    pub fn setup(&self, title: String, settings: Settings, mode: Mode) -> Setup<'_> {
        let agent = self.agent;
        Setup {
            workspace: agent.workspace.clone(),
            environment: &agent.environment,
            host: self.host,
            cancel: self.cancel,
            history: &agent.history().0,
            conversation: self.place.0,
            redactor: agent.redactor.clone(),
            catalog: agent.capabilities.clone(),
            search: agent.aids(&settings, TASKS_PATIENCE),
            runtime: agent.runtime.clone(),
            delegate: self,
            kinship: self.lineage.kinship.clone(),
            grants_within: self.lineage.ceiling.as_ref().map(|ceiling| ceiling.grants.clone()),
            title: if self.lineage.ceiling.is_some() { format!("{UNATTENDED}{title}") } else { title },
            settings,
            mode,
        }
    }

    /// Where its helpers are recorded.
    fn as_parent(&self) -> (String, Option<i64>) {
        let conversation =
            self.lineage.parent.as_ref().map_or(self.place.0, |(conversation, _)| conversation);
        (conversation.to_owned(), self.place.1)
    }

    pub fn announce(&self, helper: &Helper) {
        self.host.emit(Event::Helper { helper: helper.clone().into() });
    }

    pub fn conclude(&self, helper: Helper) -> Helper {
        self.announce(&helper);
        self.ended.lock().push(helper.clone());
        helper
    }
}
