//! An effect that is neither an edit nor one command: work that says in advance which consent it needs.

use futures::future::BoxFuture;
use purlin_text::RelPath;
use reqwest::Url;

use crate::{Activation, Effect, Invocation, ToolError};

/// What the gate must allow before the work starts.
pub enum Need {
    /// It runs this, or has a program do as much. The rules and hooks for commands apply.
    Command(Box<Invocation>),
    /// It creates, replaces or removes these files or folders on the disk.
    Write { title: String, paths: Vec<RelPath> },
    /// It asks for this address. It must still connect by way of [`FetchRules`](crate::FetchRules).
    Fetch(Url),
    /// It has an MCP server, a plugin or a web page do something, and these are its arguments.
    Foreign(String),
    /// The same, where the rules know it by this name in place of its own.
    ForeignAs(String, String),
    /// It starts what came with the project and is not trusted, which only the user can allow.
    Trust { title: String, command: String },
}

impl Need {
    /// Several tools of one server need it started only once.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Trust { title, .. }, Self::Trust { title: known, .. }) if title == known)
    }
}

impl From<Invocation> for Need {
    fn from(invocation: Invocation) -> Self {
        Self::Command(invocation.into())
    }
}

pub struct Act {
    pub(crate) needs: Vec<Need>,
    pub(crate) work: BoxFuture<'static, Result<Reply, ToolError>>,
}

#[derive(Default)]
pub struct Reply {
    pub text: String,
    /// For a model with vision, each with a few words that say what it shows.
    pub pictures: Vec<Picture>,
    pub activated: Vec<Activation>,
    /// Why the call counts as failed, although there is a result to read.
    pub failure: Option<String>,
    /// What the work has found that it must do. It passes the gate in its turn, and gives the result.
    pub next: Option<Box<Effect>>,
}

#[derive(Clone, Debug)]
pub struct Picture {
    pub caption: String,
    /// A PNG, JPEG, GIF or WebP file.
    pub bytes: Vec<u8>,
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<Effect> for Reply {
    fn from(next: Effect) -> Self {
        Self { next: Some(next.into()), ..Self::default() }
    }
}

impl Effect {
    /// `work` is not polled until each of `needs` is met, and in plan mode only if its tool changes nothing.
    ///
    /// A cancellation drops it, unless it writes: then it is seen through, and may watch for that itself.
    pub fn act<Answer: Into<Reply>>(
        needs: impl IntoIterator<Item = Need>,
        work: impl Future<Output = Result<Answer, ToolError>> + Send + 'static,
    ) -> Self {
        Self::Act(Act { needs: Vec::from_iter(needs), work: Box::pin(async { work.await.map(Into::into) }) })
    }
}
