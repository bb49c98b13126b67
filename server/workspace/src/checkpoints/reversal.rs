//! Undo, redo and restore, each worked out as one edit set before anything is touched.

use std::collections::HashSet;
use std::{fs, io};

use purlin_protocol::checkpoints::{LeftAlone, UndoReport};
use purlin_protocol::failure::{Failure, refused};
use purlin_store::{ChangeRow, CheckpointRow, Checkpoints, Version};
use purlin_text::{EditSet, FileChange, RelPath, Root, edits_between, read_document, write_atomically};

use super::capture::stamp;
use super::contents::{Contents, id_of};
use super::intent::{self, Aftermath};
use super::manifest::{Manifest, fingerprint, is_link};
use super::review::rejections_from;
use super::sides::{self, Side, carry, is_same};
use super::{by_file, is_real_change, is_unattended, no_such, runs};
use crate::Workspace;
use crate::journal::mode;

pub(super) const LINK: &str = "it is or was a symbolic link";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// Land `edits`, have the editor save `to_save`, and then [`Reversal::conclude`].
#[derive(Default)]
pub struct Reversal {
    pub edits: EditSet,
    /// Open files whose saved text needs the change too.
    pub to_save: Vec<RelPath>,
    pub report: UndoReport,
    /// An edit set reads through links, so a file that is or becomes one is replaced apart.
    links: Vec<(RelPath, Option<Side>)>,
    aftermath: Aftermath,
}

impl Workspace {
    /// Without an `id`, for the latest task that there is something to do about.
    pub fn plan_reversal(&self, direction: Direction, id: Option<u32>) -> Result<Reversal, Failure> {
        let store = self.open_checkpoints().map_err(refused)?;
        let (row, changes) = choose(&store, direction, id)?;
        let mut reversal = Reversal::of(&row)?;
        if row.is_in_command && direction == Direction::Undo {
            let reason = format!(
                "Purlin was stopped during a command, so what that changed is not on record; \
                 restoring checkpoint {} shows all that differs",
                row.id
            );
            reversal.report.conflicts.push(LeftAlone { path: ".".to_owned(), reason });
        }
        let mut rejections = rejections_from(&store, row.id).map_err(refused)?;
        let undone = rejections.iter().rev().filter(|(_, changes)| changes.is_empty());
        for (id, _) in undone.filter(|_| direction == Direction::Redo) {
            reversal.report.text +=
                &format!("\nThe hunks that you had rejected are back too; redo {id} rejects them again.");
        }
        rejections.retain(|(_, changes)| direction == Direction::Undo && !changes.is_empty());
        reversal.aftermath.checkpoints = rejections.iter().map(|(id, _)| *id).chain([row.id]).collect();
        reversal.aftermath.is_undo = direction == Direction::Undo;
        let contents = Contents::new(&store, self.root());
        for file in by_file(&changes) {
            let (path, runs) = (RelPath::new(&file[0].path), steps(file, direction));
            // What was rejected is put back first: among repeated lines, a merge might take it out twice.
            let put_back = |now: Option<Side>, rejected: &ChangeRow| {
                let side = |version| Side::load(&contents, version).ok();
                let carried = || carry(now.clone(), &side(rejected.after)?, &side(rejected.before)?).ok();
                carried().unwrap_or(now)
            };
            let reverse = |now| {
                let rejected = rejections.iter().flat_map(|(_, changes)| changes);
                let now = rejected.filter(|it| it.path == path.as_str()).fold(now, put_back);
                let made = if direction == Direction::Undo { made_of(file, &now) } else { file };
                steps(made, direction).iter().try_fold(now, |now, run| {
                    carry(now, &Side::load(&contents, run.before)?, &Side::load(&contents, run.after)?)
                })
            };
            if let Some(reason) = runs.iter().find_map(|run| run.uncopied.clone()) {
                reversal.report.left_alone.push(LeftAlone { path: path.to_string(), reason });
            } else if !runs.is_empty() && !reversal.add(self, &path, file[0].new_folders, reverse) {
                continue;
            }
            reversal.aftermath.settled.push(path.to_string());
        }
        let mut aftermath = reversal.aftermath.clone();
        aftermath.settled.retain(|path| reversal.links.iter().all(|(link, _)| link.as_str() != path));
        intent::note(&store, self.root(), aftermath, &reversal.changes(self)?).map_err(refused)?;
        Ok(reversal)
    }

    /// Gives every file the text that it had at a checkpoint, whoever has changed it since.
    pub fn plan_restore(&self, id: u32) -> Result<Reversal, Failure> {
        let store = self.open_checkpoints().map_err(refused)?;
        let rows = store.list().map_err(refused)?;
        let row = rows.iter().find(|row| row.id == id).ok_or_else(|| no_such(id))?;
        let mut reversal = Reversal::of(row)?;
        let manifest = row.manifest.iter().find_map(|it| Manifest::load(&store, it).transpose()).transpose();
        let manifest =
            manifest.map_err(refused)?.ok_or_else(|| refused(format!("checkpoint {id} is damaged")))?;

        let (root, contents) = (self.root(), Contents::new(&store, self.root()));
        let modified: HashSet<_> = self.modified_buffers().into_iter().collect();
        for (path, entry) in &manifest.0 {
            let is_as_then = stamp(root, path).is_some_and(|it| fingerprint(&it) == entry.fingerprint);
            if is_as_then && entry.is_settled && !modified.contains(path) {
                continue;
            }
            match entry.keeping.why_uncopied() {
                Some(reason) => reversal.leave(path, reason),
                None => _ = reversal.add(self, path, 0, |_| Side::load(&contents, Some(entry.version()))),
            }
        }
        let mut made = Vec::new();
        for later in rows.iter().filter(|row| row.id >= id) {
            made.extend(store.changes(later.id).map_err(refused)?);
        }
        made.retain(|change| change.before.is_none() && change.uncopied.is_none());
        made.sort_by(|a, b| a.path.cmp(&b.path));
        for path in self.refresh().paths().iter().filter(|path| manifest.get(path).is_none()) {
            match made.binary_search_by(|change| change.path.as_str().cmp(path.as_str())) {
                Ok(index) => _ = reversal.add(self, path, made[index].new_folders, |_| Ok(None)),
                Err(_) => reversal.leave(path, "it is newer, but no task made it"),
            }
        }
        for path in reversal.drop_links() {
            reversal.leave(&path, LINK);
        }
        Ok(reversal)
    }
}

/// The runs of one file's changes, in the order and the direction in which they are to be made.
fn steps(changes: &[ChangeRow], direction: Direction) -> Vec<ChangeRow> {
    let mut runs = runs(changes);
    if direction == Direction::Undo {
        runs.reverse();
        runs.iter_mut().for_each(|run| std::mem::swap(&mut run.before, &mut run.after));
    }
    runs
}

/// An edit is recorded before it lands. If the file is just as the last one found it, a kill came between.
fn made_of<'a>(changes: &'a [ChangeRow], now: &Option<Side>) -> &'a [ChangeRow] {
    let now = now.as_ref().map(|it| Version { content: id_of(&it.document.to_bytes()), mode: it.mode });
    changes.split_last().filter(|(last, _)| last.before == now).map_or(changes, |(_, earlier)| earlier)
}

/// A task with its changes that are still to be reversed. One without a checkpoint is chosen like any other,
/// and then refused: going past it would undo the wrong task.
fn choose(
    store: &Checkpoints,
    direction: Direction,
    id: Option<u32>,
) -> Result<(CheckpointRow, Vec<ChangeRow>), Failure> {
    let mut rows = store.list().map_err(refused)?;
    let is_redo = direction == Direction::Redo;
    rows.retain(|row| id.map_or(is_redo || !is_unattended(row), |id| row.id == id));
    if let (Some(id), []) = (id, &rows[..]) {
        return Err(no_such(id));
    }
    if is_redo {
        rows.retain(|row| row.undone.is_some());
        rows.sort_by_key(|row| std::cmp::Reverse(row.undone));
    }
    for row in rows {
        let mut changes = store.changes(row.id).map_err(refused)?;
        changes.retain(|change| change.is_undone == is_redo);
        // Deleting ignored files cannot be undone, and that must be said before an older task is.
        let has_deleted = changes.iter().any(|it| it.uncopied.is_some() && it.after.is_none());
        if row.manifest.is_err() || row.is_in_command || has_deleted || by_file(&changes).any(is_real_change)
        {
            return Ok((row, changes));
        }
    }
    Err(refused(format!(
        "there is nothing to {} in this folder's project",
        if is_redo { "redo" } else { "undo" }
    )))
}

impl Reversal {
    pub(super) fn of(row: &CheckpointRow) -> Result<Self, Failure> {
        if let Err(reason) = &row.manifest {
            return Err(refused(format!(
                "\"{}\" has no checkpoint ({reason}), so nothing was changed. To undo an earlier task, give its \
                 number from `checkpoints`",
                row.title
            )));
        }
        let report = UndoReport { checkpoint: row.id, title: row.title.clone(), ..UndoReport::default() };
        Ok(Self { report, ..Self::default() })
    }

    /// For a reversal that is undone through the record of its edits, since these would not be in it.
    pub(super) fn drop_links(&mut self) -> Vec<RelPath> {
        let paths: Vec<_> = self.links.drain(..).map(|(path, _)| path).collect();
        self.report.changed_files.retain(|changed| !paths.iter().any(|path| path.as_str() == changed));
        paths
    }

    fn leave(&mut self, path: &RelPath, reason: &str) {
        self.report.left_alone.push(LeftAlone { path: path.to_string(), reason: reason.to_owned() });
    }

    /// Plans for one file to become what `target` makes of it. False if that is a conflict.
    pub(super) fn add(
        &mut self,
        workspace: &Workspace,
        path: &RelPath,
        new_folders: u32,
        target: impl Fn(Option<Side>) -> Result<Option<Side>, String>,
    ) -> bool {
        let planned = sides::current(workspace, path).and_then(|(disk, buffer)| {
            let on_disk = target(disk.clone());
            let wanted = match &buffer {
                Some(open) if disk.is_some() || on_disk.as_ref().is_ok_and(Option::is_none) => {
                    let wanted = target(buffer.clone())?;
                    if let Some(wanted) =
                        wanted.as_ref().filter(|it| it.document.hash() != open.document.hash())
                    {
                        self.to_save
                            .extend(on_disk.is_ok_and(|it| !is_same(&it, &disk)).then(|| path.clone()));
                        let edits = edits_between(open.document.text(), wanted.document.text());
                        let added = self.edits.edit(path.clone(), &open.document, edits);
                        return added.map(|()| true).map_err(|error| error.to_string());
                    }
                    // The editor has the wanted text already, as when it has not seen a command's change.
                    match on_disk {
                        Ok(on_disk) if is_same(&on_disk, &wanted) => on_disk,
                        _ if wanted.is_none() => None,
                        _ => return Ok(false),
                    }
                }
                _ => on_disk?,
            };
            self.aftermath.emptied.extend(wanted.is_none().then(|| (path.to_string(), new_folders)));
            Ok(self.add_on_disk(path, disk, wanted))
        });
        match planned {
            Ok(is_changed) => self.report.changed_files.extend(is_changed.then(|| path.to_string())),
            Err(ref reason) => {
                self.report.conflicts.push(LeftAlone { path: path.to_string(), reason: reason.clone() })
            }
        }
        planned.is_ok()
    }

    /// Says whether there is anything to do.
    fn add_on_disk(&mut self, path: &RelPath, found: Option<Side>, wanted: Option<Side>) -> bool {
        let exact = |side: &Option<Side>| side.as_ref().map(|it| (it.document.to_bytes(), it.mode));
        if exact(&found) == exact(&wanted) {
            return false;
        }
        match (found, wanted) {
            (found, wanted) if found.iter().chain(&wanted).any(|side| is_link(side.mode)) => {
                self.links.push((path.clone(), wanted));
            }
            (found, Some(Side { document, mode })) => {
                self.edits.replace(
                    path.clone(),
                    found.as_ref().map(|it| &it.document),
                    document.to_bytes(),
                    Some(mode),
                );
            }
            (found, None) => found.iter().for_each(|found| self.edits.delete(path.clone(), &found.document)),
        }
        true
    }

    /// The edits against the text that they were planned on.
    pub fn changes(&self, workspace: &Workspace) -> Result<Vec<FileChange>, Failure> {
        let root = workspace.root();
        let read = |path: &RelPath| {
            if self.edits.is_whole(path) {
                read_document(root, path).map(Into::into)
            } else {
                workspace.read(root, path)
            }
        };
        self.edits.changes_against(read).map_err(refused)
    }

    /// Call it once the edits have landed.
    pub fn conclude(mut self, workspace: &Workspace) -> Result<UndoReport, Failure> {
        let root = workspace.root();
        for (path, wanted) in &self.links {
            if let Err(error) = relink(root, path, wanted.as_ref()) {
                self.report.changed_files.retain(|changed| changed != path.as_str());
                self.report.conflicts.push(LeftAlone { path: path.to_string(), reason: error.to_string() });
            }
        }
        self.aftermath.remove_folders(root);
        if !self.aftermath.checkpoints.is_empty() {
            let marked =
                Checkpoints::open(&workspace.undo_data()).and_then(|store| self.aftermath.record(&store));
            marked.map_err(|error| {
                refused(format!("the files were changed, but that is not on record: {error}"))
            })?;
        }
        Ok(self.report)
    }
}

fn relink(root: &Root, path: &RelPath, wanted: Option<&Side>) -> io::Result<()> {
    let place = root.join(path);
    if place.symlink_metadata().is_ok() {
        fs::remove_file(&place)?;
    }
    let Some(Side { document, mode }) = wanted else { return Ok(()) };
    place.parent().map_or(Ok(()), fs::create_dir_all)?;
    #[cfg(unix)]
    if is_link(*mode) {
        use std::os::unix::ffi::OsStringExt;
        return std::os::unix::fs::symlink(std::ffi::OsString::from_vec(document.to_bytes()), place);
    }
    write_atomically(&place, &document.to_bytes(), mode::to_permissions(*mode))
}
