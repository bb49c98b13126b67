//! The way through the gate of work that a crate above this one does, such as running another task.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use purlin_config::Settings;
use purlin_protocol::run::{Event, GraphResult};
use purlin_text::RelPath;
use purlin_workspace::Recording;

use super::{Gate, Mode, Output, Passage};
use crate::{Access, Effect, Grant, Need, ToolError};

/// Takes each [`Effect::Errand`]. Whatever that does to the project must pass a gate in its turn.
#[async_trait]
pub trait Delegate: Send + Sync {
    async fn carry_out(
        &self,
        errand: Box<dyn Any + Send>,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError>;
}

/// What a task's gate has in common with those of its helpers.
#[derive(Clone, Default)]
pub struct Kinship {
    /// Begun at the first edit or command, so that a question costs no checkpoint.
    pub(super) recording: Arc<Mutex<Option<Recording>>>,
    /// The title of the task whose recording it is, if that is another's.
    pub(super) owner: Option<String>,
    /// Held by whatever changes files, so that each change is put down to the call that made it.
    pub(super) changing: Arc<tokio::sync::Mutex<()>>,
    /// What any of them has edited, which an editor must save before a command.
    pub(super) edited: Arc<Mutex<BTreeSet<RelPath>>>,
    /// The user gets one question at a time.
    pub(super) asking: Arc<tokio::sync::Mutex<()>>,
}

/// An errand's call, on its way through.
pub struct Passing<'p, 'g> {
    pub(super) gate: &'p Gate<'g>,
    pub(super) passage: &'p mut Passage,
    pub(super) access: Access,
}

impl Passing<'_, '_> {
    pub async fn bring_about(&mut self, effect: Effect) -> Result<Output, ToolError> {
        self.gate.bring_about(self.passage, self.access, effect).await
    }

    pub async fn meet(&mut self, need: Need) -> Result<(), ToolError> {
        self.gate.meet(self.passage, &need).await.map(drop)
    }

    pub fn mode(&self) -> Mode {
        self.gate.setup.mode
    }

    pub fn settings(&self) -> &Settings {
        &self.gate.setup.settings
    }

    /// Once the task has changed something.
    pub fn checkpoint(&self) -> Option<u32> {
        self.gate.setup.kinship.recording.lock().as_ref()?.checkpoint()
    }

    pub fn grants(&self) -> Vec<Grant> {
        self.gate.resources.grants()
    }

    /// Gives the user an answer of the graph's.
    pub fn relay(&self, result: GraphResult) {
        self.gate.setup.host.emit(Event::Result { result: result.clone().into() });
        self.gate.state.lock().results.push((self.passage.number, result));
    }

    /// For a helper in the same files. Its changes are a part of this task's, and are undone with them.
    pub fn kinship(&self) -> Kinship {
        let Gate { setup, .. } = self.gate;
        Kinship {
            owner: setup.kinship.owner.clone().or_else(|| Some(setup.title.clone())),
            ..setup.kinship.clone()
        }
    }
}

impl Kinship {
    /// For a helper with files of its own.
    pub fn elsewhere(&self) -> Self {
        Self { asking: self.asking.clone(), ..Self::default() }
    }
}
