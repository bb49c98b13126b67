//! What the tools remember from one call to the next within a conversation.

use std::collections::{BTreeMap, BTreeSet};

use purlin_text::{ContentHash, Document, FileChange, RelPath};

use crate::ToolError;

#[derive(Clone, Default)]
pub struct Memory {
    /// The content that the model believes each file to have.
    seen: BTreeMap<RelPath, ContentHash>,
    edited: BTreeSet<RelPath>,
}

impl Memory {
    pub(crate) fn note_read(&mut self, path: RelPath, document: &Document) {
        self.seen.insert(path, document.hash());
    }

    pub(crate) fn has_read(&self, path: &RelPath) -> bool {
        self.seen.contains_key(path)
    }

    pub(crate) fn refuse_if_stale(&self, path: &RelPath, current: &Document) -> Result<(), ToolError> {
        match self.seen.get(path) {
            Some(seen) if *seen != current.hash() => Err(ToolError::Failed(format!(
                "{path} has changed since you read it, so it was left alone; read it again"
            ))),
            _ => Ok(()),
        }
    }

    /// The model can follow an edit that it wrote. After a rename it has yet to see the new text.
    pub(crate) fn note_landed(&mut self, change: &FileChange, model_wrote_it: bool) {
        if model_wrote_it && (change.before.is_none() || self.has_read(&change.path)) {
            self.note_read(change.destination().clone(), &change.after);
        }
        self.edited.insert(change.destination().clone());
    }

    /// Every file that this conversation has changed.
    pub(crate) fn edited(&self) -> Vec<RelPath> {
        self.edited.iter().cloned().collect()
    }
}
