//! What a call would do, as a value that the gate can judge.

use std::any::Any;
use std::sync::Arc;

use purlin_store::History;
use purlin_text::{Document, EditSet, RelPath, edits_between, unified_diff};
use purlin_workspace::Workspace;
use reqwest::Url;

use crate::act::Act;
use crate::files::refuse_markers;
use crate::graph::PendingPlan;
use crate::{Inquiry, Invocation, ToolError};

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

type Keep = Box<dyn FnOnce(&Arc<Workspace>, &History) -> Result<String, ToolError> + Send>;

/// A change outside the project's files, which no checkpoint covers. It must keep whatever it replaces.
pub struct Keeping {
    pub(crate) question: Option<(String, String)>,
    pub(crate) guard: Option<String>,
    pub(crate) work: Keep,
}

impl Keeping {
    /// `work` gives the call's result.
    pub fn new(
        work: impl FnOnce(&Arc<Workspace>, &History) -> Result<String, ToolError> + Send + 'static,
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
