//! What a tool is: its arguments, and a function from them to an [`Effect`].

use std::any::Any;
use std::cell::OnceCell;
use std::sync::Arc;

use purlin_config::{Environment, Settings};
use purlin_protocol::run::{GraphResult, Step};
use purlin_store::History;
use purlin_text::{Document, EditSet, RelPath, Root, Snapshot, edits_between, unified_diff};
use purlin_workspace::{SearchAids, Workspace};
use reqwest::Url;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use crate::act::Act;
use crate::files::refuse_markers;
use crate::graph::PendingPlan;
use crate::memory::Read;
use crate::web::Resolver;
use crate::{
    Catalog, FetchRules, Grant, Inquiry, Invocation, Memory, Mode, Redactor, Runtime, Sight, Supervision,
    ToolError,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Files,
    Search,
    Shell,
    Graph,
    Web,
    Steps,
    Memory,
    Capabilities,
    Skills,
    Git,
    /// They start programs, or have a running one do something.
    Programs,
    /// They tell of this machine, or of what Purlin has done on it.
    System,
    Browser,
    /// An MCP server's or a plugin's, of which we know only what it says.
    Foreign,
    /// They hand work to a helper, or to a schedule.
    Delegation,
}

/// The most that a tool's calls may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Such calls may run side by side.
    Read,
    /// It changes only what later calls see, such as which plan is the latest.
    Note,
    /// It changes what Purlin keeps, and none of the user's files.
    Keep,
    Change,
}

impl Access {
    /// Whether it leaves everything as it was once the conversation is over.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Read | Self::Note)
    }
}

/// Implemented by a tool's arguments, whose field comments the model reads as the schema's descriptions.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const FAMILY: Family;
    const ACCESS: Access;
    /// It is offered only where one of these is installed, if there are any.
    const PROGRAMS: &'static [&'static str] = &[];
    /// The words in a task that call for it, besides its name and those in the catalog's own table.
    const CUES: &'static [&'static str] = &[];

    /// What the call is about, in a few words for the user.
    fn subject(&self) -> String;

    fn sight(&self) -> Sight {
        if Self::FAMILY == Family::Graph { Sight::Graph } else { Sight::Any }
    }

    /// Works out what the call would do. It may block, and changes nothing but the context.
    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError>;
}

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

/// What a call asks the gate to do.
pub enum Effect {
    /// Nothing: this text is the result.
    Answer(String),
    Edit(Change),
    /// They run side by side.
    Commands(Vec<Invocation>),
    /// The page's text, from this byte on.
    Fetch(Url, usize),
    Keep(Keeping),
    Act(Act),
    /// For the task's [`Delegate`](crate::Delegate).
    Errand(Box<dyn Any + Send>),
    /// A question for the language's own server, about this text of a file.
    Inquire(RelPath, Arc<Document>, Inquiry),
}

impl Effect {
    /// Gives a project's SKILL.md this text. It holds `before`, or is new.
    pub fn write_skill(
        title: String,
        answer: String,
        path: RelPath,
        before: Option<&Document>,
        text: &str,
    ) -> Result<Self, ToolError> {
        refuse_markers(before.map_or("", Document::text), text)?;
        let mut edits = EditSet::new();
        match before {
            Some(before) => edits.edit(path, before, edits_between(before.text(), text))?,
            None => edits.create(path, text),
        }
        Ok(Self::Edit(Change::new(ChangeKind::Inert, title, edits, answer)))
    }

    /// Makes edits that were worked out elsewhere. They count as a write if they create or delete a file.
    pub fn edit(title: String, answer: String, edits: EditSet) -> Self {
        let is_whole = edits.paths().iter().any(|path| edits.is_whole(path));
        Self::Edit(Change::new(
            if is_whole { ChangeKind::Write } else { ChangeKind::Edit },
            title,
            edits,
            answer,
        ))
    }

    /// Creates the first files of a project's plugin.
    pub fn write_plugin(
        title: String,
        answer: String,
        files: impl IntoIterator<Item = (RelPath, String)>,
    ) -> Self {
        let mut edits = EditSet::new();
        files.into_iter().for_each(|(path, text)| edits.create(path, &text));
        Self::Edit(Change::new(ChangeKind::Inert, title, edits, answer))
    }
}

type Keep = Box<dyn FnOnce(&Workspace, &History) -> Result<String, ToolError> + Send>;

/// A change outside the project's files, which no checkpoint covers. It must keep whatever it replaces.
pub struct Keeping {
    pub(crate) question: Option<(String, String)>,
    pub(crate) guard: Option<String>,
    pub(crate) work: Keep,
}

impl Keeping {
    /// `work` gives the call's result.
    pub fn new(
        work: impl FnOnce(&Workspace, &History) -> Result<String, ToolError> + Send + 'static,
    ) -> Self {
        Self { question: None, guard: None, work: Box::new(work) }
    }

    /// For what is the user's own, or reaches other projects too. It is asked about as a write is.
    pub fn if_allowed(self, title: String, name: &str, before: &str, after: &str) -> Self {
        let name = RelPath::new(name);
        Self { question: Some((title, unified_diff(Some(&name), Some(&name), before, after))), ..self }
    }

    /// No rule and no flag then answers that question for a model.
    pub fn guarded(self, reason: String) -> Self {
        Self { guard: Some(reason), ..self }
    }
}

/// Which permission and which hooks apply to a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    Edit,
    /// A new file, or all of an old one.
    Write,
    /// A write of a SKILL.md or a new plugin, which sets no rule and runs nothing until it is trusted.
    Inert,
}

pub struct Change {
    pub(crate) kind: ChangeKind,
    /// What the user is asked to allow.
    pub(crate) title: String,
    pub(crate) edits: EditSet,
    /// The result, once the edits have landed.
    pub(crate) answer: String,
    /// The plan that these edits carry out.
    pub(crate) plan: Option<PendingPlan>,
    /// A folder that goes once they have emptied it, and where it has moved to.
    pub(crate) vacated: Option<(RelPath, Option<RelPath>)>,
}

impl Change {
    pub(crate) fn new(kind: ChangeKind, title: String, edits: EditSet, answer: String) -> Self {
        Self { kind, title, edits, answer, plan: None, vacated: None }
    }
}

type Prepare = Box<dyn FnOnce(&mut Context) -> Result<Effect, ToolError> + Send>;

/// A call whose arguments are known to be valid.
pub struct Call {
    pub(crate) name: String,
    pub(crate) access: Access,
    pub(crate) subject: String,
    pub(crate) sight: Sight,
    pub(crate) prepare: Prepare,
}

impl Call {
    /// Of a tool that is not known until Purlin runs. `prepare` is as a [`Tool`]'s.
    pub fn new(
        name: &str,
        access: Access,
        subject: String,
        prepare: impl FnOnce(&mut Context) -> Result<Effect, ToolError> + Send + 'static,
    ) -> Self {
        Self { name: name.to_owned(), access, subject, sight: Sight::Any, prepare: Box::new(prepare) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn subject(&self) -> &str {
        &self.subject
    }
}

impl<Arguments: Tool> From<Arguments> for Call {
    fn from(arguments: Arguments) -> Self {
        Self {
            name: Arguments::NAME.to_owned(),
            access: Arguments::ACCESS,
            subject: arguments.subject(),
            sight: arguments.sight(),
            prepare: Box::new(|context| arguments.prepare(context)),
        }
    }
}
