//! What is left to do once the edits of an undo or a redo have landed, and doing it if a kill came between.
//!
//! Without this a task that has been redone would still count as undone, and the next undo would take an older one.

use std::collections::BTreeSet;
use std::fs;

use purlin_store::{Checkpoints, StoreError};
use purlin_text::{Document, FileChange, RelPath, Root, read_document};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Aftermath {
    /// Each deleted file, with how many of its folders were made for it.
    pub emptied: Vec<(String, u32)>,
    /// The rejections from the task, which are undone with it, and last the task. A restore has none.
    pub checkpoints: Vec<u32>,
    /// Their files that need nothing more.
    pub settled: Vec<String>,
    pub is_undo: bool,
}

#[derive(Serialize, Deserialize)]
struct Intent {
    /// Each file with the hash that it has once the edits have landed. `None` is no file.
    outcome: Vec<(String, Option<String>)>,
    aftermath: Aftermath,
}

impl Aftermath {
    pub fn remove_folders(&self, root: &Root) {
        let places: Vec<_> = self
            .emptied
            .iter()
            .map(|(path, count)| (root.join(&RelPath::new(path)), *count as usize))
            .collect();
        let folders: BTreeSet<_> =
            places.iter().flat_map(|(place, count)| place.ancestors().skip(1).take(*count)).collect();
        for folder in folders.into_iter().rev() {
            // Fails, as it should, on a folder that has gained other files.
            let _ = fs::remove_dir(folder);
        }
    }

    pub fn record(&self, store: &Checkpoints) -> Result<(), StoreError> {
        self.checkpoints.iter().try_for_each(|id| store.set_undone(*id, &self.settled, self.is_undo))?;
        store.forget_intent();
        Ok(())
    }
}

/// Call it before `changes` land. Under a buffer, the disk may have the outcome already, and then tells nothing.
pub(super) fn note(
    store: &Checkpoints,
    root: &Root,
    aftermath: Aftermath,
    changes: &[FileChange],
) -> Result<(), StoreError> {
    let telling = |change: &FileChange| {
        let after = hash(change.outcome().map(AsRef::as_ref));
        (hash(change.before.as_deref()) != after && hash_on_disk(root, &change.path) != after)
            .then(|| (change.path.to_string(), after))
    };
    let outcome: Vec<_> = changes.iter().filter_map(telling).collect();
    if outcome.is_empty() {
        return Ok(());
    }
    store.note_intent(
        &serde_json::to_vec(&Intent { outcome, aftermath }).expect("strings and numbers can be written"),
    )
}

/// The files tell whether the edits landed, since they land whole or not at all.
pub(super) fn settle(store: &Checkpoints, root: &Root) -> Result<(), StoreError> {
    let Some(noted) = store.intent() else { return Ok(()) };
    let holds = |(path, expected): &(String, _)| hash_on_disk(root, &RelPath::new(path)) == *expected;
    match serde_json::from_slice(&noted) {
        Ok(Intent { outcome, aftermath }) if outcome.iter().all(holds) => {
            aftermath.remove_folders(root);
            aftermath.record(store)?;
        }
        _ => store.forget_intent(),
    }
    Ok(())
}

fn hash_on_disk(root: &Root, path: &RelPath) -> Option<String> {
    hash(read_document(root, path).ok().as_ref())
}

fn hash(document: Option<&Document>) -> Option<String> {
    document.map(|document| document.hash().to_string())
}
