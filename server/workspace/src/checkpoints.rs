//! Checkpoints: what the project held when a task began, what the task then changed, and the way back.
//!
//! A [`Recording`] follows one task. A [`Reversal`] takes one back. Neither writes to a git repository, so
//! HEAD, the refs and the index stay as they are; git only spares us copying what it already holds.

mod capture;
mod contents;
mod difference;
mod git;
mod intent;
mod manifest;
mod recording;
mod reversal;
mod review;
mod sides;
mod step;

use std::collections::HashSet;

use purlin_protocol::checkpoints::Checkpoint;
use purlin_protocol::failure::{Failure, refused};
use purlin_store::{ChangeRow, CheckpointRow, Checkpoints, StoreError};
pub use recording::Recording;
pub use reversal::{Direction, Reversal};
pub use review::rejection_title;

use crate::Workspace;
use manifest::Manifest;

const MAX_CHECKPOINTS: usize = 200;

/// Why a change to an ignored file has no copy. Such a change is named by undo, but does not make a task
/// one that changed something: builds and test runs make them all the time.
const IGNORED: &str = "it is ignored, so no copy was kept";

/// Starts the title of an automation's checkpoint, which is undone only by its number.
pub const UNATTENDED: &str = "Automation: ";
const UNATTENDED_KEPT: usize = 20;

impl Workspace {
    /// The store, in step with the files whatever a kill has cut short.
    fn open_checkpoints(&self) -> Result<Checkpoints, StoreError> {
        self.settle_interrupted_edit();
        let store = Checkpoints::open(&self.undo_data())?;
        intent::settle(&store, self.root()).map(|()| store)
    }

    /// The latest first.
    pub fn checkpoints(&self) -> Result<Vec<Checkpoint>, Failure> {
        let store = self.open_checkpoints().map_err(refused)?;
        let rows = store.list().map_err(refused)?.into_iter();
        rows.map(|row| {
            Ok(Checkpoint {
                changed_files: changed_files(&store.changes(row.id).map_err(refused)?),
                id: row.id,
                title: row.title,
                time: row.at,
                undone: row.undone.is_some(),
                missing: row.manifest.err(),
            })
        })
        .collect()
    }

    pub fn undone_checkpoints(&self) -> Result<Vec<u32>, Failure> {
        let rows = self.open_checkpoints().and_then(|store| store.list()).map_err(refused)?;
        Ok(rows.into_iter().filter(|row| row.undone.is_some()).map(|row| row.id).collect())
    }
}

/// Each file's changes, from rows that are sorted by path.
fn by_file(changes: &[ChangeRow]) -> impl Iterator<Item = &[ChangeRow]> {
    changes.chunk_by(|a, b| a.path == b.path)
}

/// One file's changes, with each unbroken run as one. Where a run breaks, somebody else edited the file.
fn runs(changes: &[ChangeRow]) -> Vec<ChangeRow> {
    let unbroken = changes.chunk_by(|a, b| a.after.map(|it| it.content) == b.before.map(|it| it.content));
    let joined = unbroken.map(|run| ChangeRow {
        after: run[run.len() - 1].after,
        uncopied: run.iter().find_map(|change| change.uncopied.clone()),
        ..run[0].clone()
    });
    joined.filter(|run| run.before != run.after).collect()
}

fn is_real_change(changes: &[ChangeRow]) -> bool {
    !is_by_product(&changes[0]) && runs(changes).iter().any(|run| run.uncopied.as_deref() != Some(IGNORED))
}

/// What an installer or a test run leaves in a project that does not ignore it yet. Undo removes it, but it is
/// not the task's work: it neither counts as a change nor is judged as one.
fn is_by_product(change: &ChangeRow) -> bool {
    #[rustfmt::skip]
    const FOLDERS: [&str; 12] = [
        "/.gradle/", "/.mypy_cache/", "/.pytest_cache/", "/.ruff_cache/", "/.tox/", "/.venv/", "/__pycache__/",
        "/node_modules/", "/site-packages/", "/target/debug/", "/target/release/", "/venv/bin/",
    ];
    let path = format!("/{}", change.path);
    (change.before.is_none() || path.ends_with(".pyc")) && FOLDERS.iter().any(|folder| path.contains(folder))
}

fn changed_files(changes: &[ChangeRow]) -> Vec<String> {
    by_file(changes).filter(|file| is_real_change(file)).map(|file| file[0].path.clone()).collect()
}

/// Drops the oldest checkpoints, a quarter at a time, until the store is within bounds or has only `kept`.
fn make_room(store: &Checkpoints, kept: u32, max_bytes: u64) -> Result<(), StoreError> {
    loop {
        let mut rows = store.list()?;
        let is_too_much = rows.len() > MAX_CHECKPOINTS || store.size()? > max_bytes;
        let older = || rows.iter().filter(|row| row.id < kept);
        // A frequent automation must not crowd out the user's own tasks.
        let mut dropped: Vec<_> =
            older().filter(|row| is_unattended(row)).skip(UNATTENDED_KEPT).map(|row| row.id).collect();
        if dropped.is_empty() {
            dropped.extend(older().rev().take(older().count().div_ceil(4)).map(|row| row.id));
        }
        if !is_too_much || dropped.is_empty() {
            return Ok(());
        }
        rows.retain(|row| !dropped.contains(&row.id));
        let mut needed = HashSet::new();
        for row in rows {
            let versions =
                store.changes(row.id)?.into_iter().flat_map(|change| [change.before, change.after]);
            needed.extend(versions.flatten().map(|version| version.content));
            if let Ok(id) = row.manifest {
                needed.insert(id);
                needed.extend(Manifest::load(store, &id)?.iter().flat_map(Manifest::contents));
            }
        }
        store.remove_all(&dropped, &needed)?;
    }
}

fn is_unattended(row: &CheckpointRow) -> bool {
    row.title.starts_with(UNATTENDED)
}

fn no_such(id: u32) -> Failure {
    refused(format!("there is no checkpoint {id}; `checkpoints` lists those that are kept"))
}
