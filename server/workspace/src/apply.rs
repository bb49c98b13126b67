//! Writing an edit set to disk: every file or none.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use purlin_text::{Document, EditError, EditSet, PathError, RelPath, Root, Whole, read_document};

use crate::journal::{LockedJournal, Step};

/// Why an edit set was not applied.
#[derive(Debug, thiserror::Error)]
pub enum ApplyError {
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("{0} has unsaved changes in the editor, so nothing was changed; save it and try again")]
    ModifiedBuffer(RelPath),
    #[error("{0} is read-only, so nothing was changed")]
    ReadOnly(RelPath),
    #[error("{0} is a symbolic link, so nothing was changed; move it by hand")]
    MovedLink(RelPath),
    #[error("{0} is reached through a link too, and the two would get different edits; nothing was changed")]
    LinkedTwice(RelPath),
    #[error("cannot write {path} ({source}), so nothing was changed")]
    Write { path: RelPath, source: io::Error },
    #[error(
        "cannot restore {path} after an edit that did not finish ({source}); fix that and run Purlin again"
    )]
    Restore { path: RelPath, source: io::Error },
    #[error("cannot use the edit journal in {} ({source}); check that folder, or set PURLIN_HOME", .folder.display())]
    Journal { folder: PathBuf, source: io::Error },
}

/// Checks every guard against the disk itself, then writes under the journal's protection.
pub(crate) fn write(root: &Root, journal: &LockedJournal<'_>, edits: &EditSet) -> Result<(), ApplyError> {
    let steps = steps(root, edits)?;
    journal.begin(&steps)?;
    for (index, step) in steps.iter().enumerate() {
        if let Err(error) = step.perform(root) {
            journal.roll_back(&steps[..=index])?;
            return Err(error);
        }
    }
    journal.end()
}

/// One step for each real file, removals last, so that no moment is without a copy of a moved file.
pub(crate) fn steps(root: &Root, edits: &EditSet) -> Result<Vec<Step>, ApplyError> {
    let mut writes: BTreeMap<RelPath, Step> = BTreeMap::new();
    let mut removals = Vec::new();
    for change in edits.changes_against(|path| read_document(root, path).map(Arc::new))? {
        let source = root.confine(change.path.as_str())?;
        let permissions = root.join(&source).metadata().ok().map(|metadata| metadata.permissions());
        if change.whole.is_none() && permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
            return Err(ApplyError::ReadOnly(change.path));
        }
        let mut before = change.before.as_deref().map(Document::to_bytes);
        if change.moved_to.is_some() {
            if root.join(&change.path).is_symlink() {
                return Err(ApplyError::MovedLink(change.path));
            }
            removals.push(Step::new(root, &source, before.take(), None, permissions.as_ref()));
        }
        let target = root.confine(change.destination().as_str())?;
        let after = change.outcome().map(|after| after.to_bytes());
        let mut step = Step::new(root, &target, before, after, permissions.as_ref());
        if let Some(Whole::Replaced { mode }) = change.whole {
            step.new_mode = mode;
        }
        if writes.get(&target).is_some_and(|earlier| *earlier != step) {
            return Err(ApplyError::LinkedTwice(target));
        }
        writes.insert(target, step);
    }
    Ok(writes.into_values().chain(removals).collect())
}
