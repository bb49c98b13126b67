//! What a tool may look at while it works out its effect, and what it leaves there for the gate.

use std::any::Any;
use std::cell::OnceCell;
use std::sync::Arc;

use purlin_config::{Environment, Settings};
use purlin_protocol::run::{GraphResult, Step};
use purlin_store::History;
use purlin_text::{Document, RelPath, Root, Snapshot};
use purlin_workspace::{SearchAids, Workspace};
use tokio_util::sync::CancellationToken;

use crate::graph::PendingPlan;
use crate::memory::Read;
use crate::web::Resolver;
use crate::{Catalog, Effect, FetchRules, Grant, Memory, Mode, Redactor, Runtime, Supervision, ToolError};

/// All that a tool may look at.
pub struct Context<'a> {
    pub(crate) workspace: &'a Workspace,
    /// The bounds of this task.
    pub(crate) root: &'a Root,
    pub(crate) memory: &'a Memory,
    pub(crate) redactor: &'a Redactor,
    pub(crate) resources: &'a Resources,
    pub(crate) snapshot: OnceCell<Snapshot>,
    pub(crate) traces: Traces,
}

/// What only some tools need.
pub(crate) struct Resources {
    pub history: History,
    pub catalog: Arc<dyn Catalog>,
    pub search: SearchAids,
    pub settings: Settings,
    /// On, whatever the model is allowed to see.
    pub redactor: Redactor,
    pub runtime: Arc<Runtime>,
    pub environment: Environment,
    pub cancel: CancellationToken,
    pub mode: Mode,
    pub resolver: Resolver,
    pub grants_within: Option<Vec<Grant>>,
}

impl Resources {
    /// They are read each time, since another conversation may have added one.
    pub fn grants(&self) -> Vec<Grant> {
        let mut grants = Grant::load(&self.history).unwrap_or_default();
        grants.retain(|grant| self.grants_within.as_ref().is_none_or(|within| within.contains(grant)));
        grants
    }

    pub fn fetch_rules(&self, root: &Root) -> FetchRules {
        FetchRules {
            permissions: self.settings.permissions.clone(),
            grants: self.grants(),
            root: root.clone(),
            is_agreed: self.mode.supervision != Supervision::Ask,
            resolver: self.resolver.clone(),
        }
    }
}

/// What a call leaves behind if it is seen through. One that a cancellation abandons leaves nothing.
#[derive(Default)]
pub(crate) struct Traces {
    /// Payloads for the user. They never reach the model.
    pub relayed: Vec<GraphResult>,
    pub reads: Vec<Read>,
    pub plans: Vec<PendingPlan>,
    pub steps: Option<Vec<Step>>,
    /// The file that the answer holds all of.
    pub whole_read: Option<RelPath>,
    /// For the user.
    pub notices: Vec<String>,
}

impl Context<'_> {
    pub fn workspace(&self) -> &Workspace {
        self.workspace
    }

    pub fn history(&self) -> &History {
        &self.resources.history
    }

    pub fn settings(&self) -> &Settings {
        &self.resources.settings
    }

    pub fn environment(&self) -> &Environment {
        &self.resources.environment
    }

    /// The catalog as the crate that made it knows it, for that crate's own tools.
    pub fn catalog<Own: Catalog>(&self) -> Result<Arc<Own>, ToolError> {
        let catalog: Arc<dyn Any + Send + Sync> = self.resources.catalog.clone();
        catalog.downcast().map_err(|_| ToolError::failed("this tool is not of this catalog"))
    }

    /// On, whatever the model is allowed to see.
    pub fn redactor(&self) -> Redactor {
        self.resources.redactor.clone()
    }

    /// Whether a model makes the call, and not the user.
    pub fn has_model(&self) -> bool {
        self.resources.mode.has_model
    }

    pub fn fetch_rules(&self) -> FetchRules {
        self.resources.fetch_rules(self.root)
    }

    /// `text` as it may be stored.
    pub fn without_secrets(&self, text: &str) -> String {
        self.resources.redactor.redact(text)
    }

    /// The project's name for a path that a model wrote, with every symlink followed.
    pub fn confine(&self, path: &str) -> Result<RelPath, ToolError> {
        Ok(self.root.confine(path)?)
    }

    /// It costs a scan, which a tool that names its file does without.
    pub(crate) fn snapshot(&self) -> &Snapshot {
        self.snapshot.get_or_init(|| self.workspace.refresh())
    }

    /// As a reading of the whole file.
    pub(crate) fn note_read(&mut self, path: RelPath, document: &Document) {
        self.traces.reads.push(Read { path, hash: document.hash(), lines: 1..1, total: 0 });
    }

    /// Gives `result` to the user and `answer` to the model.
    pub(crate) fn relay(&mut self, answer: String, result: GraphResult) -> Effect {
        self.relay_once(answer, result, None)
    }

    /// Like [`Self::relay`], but the user is not shown the result again for each later page.
    pub(crate) fn relay_once(&mut self, answer: String, result: GraphResult, page: Option<usize>) -> Effect {
        self.traces.relayed.extend(page.is_none_or(|first| first <= 1).then_some(result));
        Effect::Answer(answer)
    }
}
