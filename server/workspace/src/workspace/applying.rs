//! When an edit may reach the disk: under no unsaved buffer, and after any that a kill cut short.

use std::sync::Arc;

use purlin_text::{EditSet, RelPath, Root, read_document};

use super::Workspace;
use crate::apply::{self, ApplyError};

impl Workspace {
    /// Writes `edits` to disk, whole or not at all, and returns the paths that it touched.
    pub fn apply(&self, edits: &EditSet) -> Result<Vec<RelPath>, ApplyError> {
        self.apply_within(&self.root, edits)
    }

    /// Like [`Self::apply`], with `root` giving the bounds.
    pub fn apply_within(&self, root: &Root, edits: &EditSet) -> Result<Vec<RelPath>, ApplyError> {
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let paths = edits.paths();
        let unsaved_elsewhere = self.editors.lock().unsaved_elsewhere();
        for path in &paths {
            for path in [path.clone(), root.confine(path.as_str())?] {
                if unsaved_elsewhere.contains(path.as_str())
                    || (self.is_modified(&path) && !self.spares(edits, &path))
                {
                    return Err(ApplyError::ModifiedBuffer(path));
                }
            }
        }
        let journal = self.journal.lock()?;
        journal.recover()?.into_iter().for_each(|notice| self.notify(notice));
        let written = apply::write(root, &journal, edits);
        self.view.lock().is_stale = true;
        written.map(|()| paths)
    }

    /// A buffer loses nothing when its file is deleted, or given the buffer's own text.
    fn spares(&self, edits: &EditSet, path: &RelPath) -> bool {
        let (own, _) = edits.partition(|it| it == path && edits.is_whole(it));
        let changes = own.changes_against(|path| read_document(&self.root, path).map(Arc::new));
        let buffer = self.buffer(path).map(|it| it.hash());
        changes
            .unwrap_or_default()
            .iter()
            .any(|it| it.outcome().is_none_or(|after| Some(after.hash()) == buffer))
    }

    /// For one of another process, which was killed while this one ran.
    pub(crate) fn settle_interrupted_edit(&self) {
        // The next apply meets the same fault, and says so.
        if let Ok(Some(notice)) = self.journal.recover() {
            self.view.lock().is_stale = true;
            self.notify(notice);
        }
    }
}
