//! What a tool is: its arguments, and a function from them to an [`Effect`].

use std::sync::Arc;

use purlin_protocol::run::GraphResult;
use purlin_text::{EditSet, RelPath, Snapshot};
use purlin_workspace::{Plan, Workspace};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{Memory, ToolError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Files,
    Search,
    Shell,
    Graph,
}

/// Implemented by a tool's arguments, whose field comments the model reads as the schema's descriptions.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const FAMILY: Family;

    /// What the call is about, in a few words for the user.
    fn subject(&self) -> String;

    /// Works out what the call would do. It may block, and changes nothing but the context.
    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError>;
}

/// All that a tool may look at.
pub struct Context<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) snapshot: Snapshot,
    pub(crate) memory: &'a mut Memory,
    /// Payloads for the user. They never reach the model.
    pub(crate) relayed: Vec<GraphResult>,
}

impl Context<'_> {
    /// The project's name for a path that a model wrote, with every symlink followed.
    pub(crate) fn confine(&self, path: &str) -> Result<RelPath, ToolError> {
        Ok(self.snapshot.root().confine(path)?)
    }

    /// Gives `result` to the user and `answer` to the model.
    pub(crate) fn relay(&mut self, answer: String, result: GraphResult) -> Effect {
        self.relay_once(answer, result, None)
    }

    /// Like [`Self::relay`], but the user is not shown the result again for each later page.
    pub(crate) fn relay_once(&mut self, answer: String, result: GraphResult, page: Option<usize>) -> Effect {
        self.relayed.extend(page.is_none_or(|first| first <= 1).then_some(result));
        Effect::Answer(answer)
    }
}

/// What a call asks the gate to do.
pub enum Effect {
    /// Nothing: this text is the result.
    Answer(String),
    Edit(Change),
    Command(String),
}

pub struct Change {
    /// What the user is asked to allow.
    pub(crate) title: String,
    pub(crate) edits: EditSet,
    /// The result, once the edits have landed.
    pub(crate) answer: String,
    /// The plan that these edits carry out.
    pub(crate) plan: Option<Arc<Plan>>,
}

type Prepare = Box<dyn FnOnce(&mut Context) -> Result<Effect, ToolError> + Send>;

/// A call whose arguments are known to be valid.
pub struct Call {
    pub(crate) name: &'static str,
    pub(crate) subject: String,
    pub(crate) prepare: Prepare,
}

impl<Arguments: Tool> From<Arguments> for Call {
    fn from(arguments: Arguments) -> Self {
        Self {
            name: Arguments::NAME,
            subject: arguments.subject(),
            prepare: Box::new(|context| arguments.prepare(context)),
        }
    }
}

/// "1 file", "2 files".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
