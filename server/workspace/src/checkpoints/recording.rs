//! One task's checkpoint, and the record of what the task changes.
//!
//! An edit is recorded as it was planned. A command's changes are the difference between the disk just
//! before it and just after. So whatever the user edits between two steps is in neither.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use purlin_store::{ChangeRow, Checkpoints, ContentId, StoreError, Version};
use purlin_text::{Document, FileChange, ListedFile, RelPath, Snapshot, Whole};

use super::capture::{Capture, stamp};
use super::contents::{Contents, id_of};
use super::difference::{Moment, differences};
use super::git::Index;
use super::manifest::{Entry, Keeping, Manifest, PLAIN_FILE, padded, why_uncopied};
use super::sides::{self, Side};
use super::{by_file, changed_files, is_real_change, make_room, runs};
use crate::Workspace;
use crate::journal::missing_folders;
use crate::scan::Layout;

/// The file system's clock lags the system's by up to this much.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// Every method blocks. A fault of the store costs the checkpoint, is said, and never stops the task.
pub struct Recording {
    workspace: Arc<Workspace>,
    title: String,
    /// The user's store, or one in memory once there is no checkpoint.
    store: Checkpoints,
    id: u32,
    /// The task's row in the user's store, while that is not `store`.
    placeholder: Option<(Checkpoints, u32)>,
    /// `None` once there is no checkpoint.
    max_bytes: Option<u64>,
    disk: Manifest,
    /// The scan that `disk` goes with, and the files beside it that `disk` follows.
    layout: Option<Arc<Layout>>,
    unlisted: Vec<RelPath>,
    /// The files that a tool has said it will write.
    named: HashSet<RelPath>,
    /// Sorted by path, and for each path oldest first.
    changes: Vec<ChangeRow>,
    command: Option<(Arc<Layout>, SystemTime)>,
}

/// What a look at the disk has replaced in a [`Recording`]'s manifest.
enum Update {
    Nothing,
    Part { earlier: Manifest, now: Manifest },
    Whole { earlier: Manifest },
}

impl Recording {
    pub fn begin(workspace: Arc<Workspace>, title: &str, settings: purlin_config::Checkpoints) -> Self {
        let opened = workspace.open_checkpoints().and_then(|store| {
            let id = store.begin(title, "Purlin was stopped while it was being taken")?;
            Ok((store, id))
        });
        let (problem, (store, id)) = match opened {
            Ok(opened) => (None, opened),
            Err(error) => (Some(error), scratch()),
        };
        let mut recording = Self {
            workspace,
            title: title.to_owned(),
            store,
            id,
            placeholder: None,
            max_bytes: Some(settings.max_bytes),
            disk: Manifest::default(),
            layout: None,
            unlisted: Vec::new(),
            named: HashSet::new(),
            changes: Vec::new(),
            command: None,
        };
        match problem {
            Some(error) => recording.fail(&error),
            None if !settings.is_enabled => _ = recording.give_up("checkpoints are switched off"),
            None => {}
        }
        recording.attempt(Self::take_checkpoint);
        recording
    }

    /// The checkpoint's id, if there is one.
    pub fn checkpoint(&self) -> Option<u32> {
        self.max_bytes.map(|_| self.id)
    }

    /// The files that differ from how the task found them, by its own doing.
    pub fn changed_files(&self) -> Vec<String> {
        changed_files(&self.changes)
    }

    /// Tries once more without a checkpoint, so that the task's changes are still known.
    fn attempt<T: Default>(&mut self, work: impl Fn(&mut Self) -> Result<T, StoreError>) -> T {
        work(self).unwrap_or_else(|error| {
            self.fail(&error);
            work(self).unwrap_or_default()
        })
    }

    fn fail(&mut self, error: &StoreError) {
        self.workspace.notify(format!("this task has no checkpoint, so it cannot be undone: {error}"));
        let has_row = self.store.is_on_disk();
        if !self.give_up(&error.to_string()) || !has_row {
            Checkpoints::note_missed(&self.workspace.undo_data(), &self.title);
        }
    }

    /// Says whether the store took the news.
    fn give_up(&mut self, reason: &str) -> bool {
        let is_noted = self.store.set_manifest(self.id, Err(reason)).is_ok();
        let (store, id) = scratch();
        let row = (std::mem::replace(&mut self.store, store), std::mem::replace(&mut self.id, id));
        self.placeholder.get_or_insert(row);
        self.max_bytes = None;
        is_noted
    }

    fn take_checkpoint(&mut self) -> Result<(), StoreError> {
        let (workspace, store) = (&*self.workspace, &self.store);
        let last = || match store.list()?.into_iter().find_map(|row| row.manifest.ok()) {
            Some(id) => Manifest::load(store, &id).map(Option::unwrap_or_default),
            None => Ok(Manifest::default()),
        };
        let ((snapshot, layout), (index, last)) =
            rayon::join(|| workspace.survey(), || (Index::read(workspace.root()), last()));
        let capture = Capture {
            store,
            checkpoint: self.id,
            max_bytes: self.max_bytes,
            snapshot: &snapshot,
            layout: &layout,
        };
        self.disk = capture.begin(&last?, index.as_ref())?;
        if self.max_bytes.is_none() {
            return Ok(());
        }
        let left_out = self.disk.0.iter().filter(|(_, entry)| entry.keeping == Keeping::OverCap).count();
        if left_out > 0 {
            workspace.notify(format!(
                "the checkpoint has no room for the {left_out} largest of the files, so a command's changes to them \
                 cannot be undone; raise `checkpoints.max_megabytes`, or ignore them"
            ));
        }

        let (mut manifest, mut contents) = (Cow::Borrowed(&self.disk), Vec::new());
        for path in workspace
            .modified_buffers()
            .into_iter()
            .filter(|path| why_uncopied(workspace.root(), path).is_none())
        {
            let Some(bytes) = workspace.buffer(&path).map(|buffer| buffer.to_bytes()) else { continue };
            let (content, mode) = (id_of(&bytes), self.mode_of(&path));
            manifest.to_mut().insert(
                path,
                Entry { fingerprint: 0, is_settled: false, content, mode, keeping: Keeping::InStore },
            );
            contents.push((content, bytes));
        }
        let (id, bytes) = manifest.to_content();
        contents.push((id, bytes));
        store.add_contents(self.id, &contents)?;
        store.set_manifest(self.id, Ok(id))
    }

    /// Call it before the edits land, so that a kill cannot leave one unrecorded. Returns what to give
    /// [`Self::retract`] if they then do not land.
    pub fn note_edits(&mut self, edits: &[FileChange]) -> Vec<String> {
        let (mut changes, mut contents) = (Vec::new(), Vec::new());
        for edit in edits {
            let mode = self.mode_of(&edit.path);
            let mut note = |path: &RelPath, before: Option<&Arc<Document>>, after: Option<&Arc<Document>>| {
                let uncopied = why_uncopied(self.workspace.root(), path);
                let mut version = |document: &Document, mode| {
                    let bytes = document.to_bytes();
                    let content = id_of(&bytes);
                    if uncopied.is_some() {
                        // A whole hash would let someone test guesses at a password.
                        return Version {
                            content: padded(u16::from_le_bytes([content[0], content[1]]).into()),
                            mode,
                        };
                    }
                    contents.push((content, bytes));
                    Version { content, mode }
                };
                let new_mode =
                    if let Some(Whole::Replaced { mode: Some(new) }) = edit.whole { new } else { mode };
                changes.push(ChangeRow {
                    path: path.to_string(),
                    before: before.map(|document| version(document, mode)),
                    after: after.map(|document| version(document, new_mode)),
                    new_folders: missing_folders(self.workspace.root(), path) as u32,
                    uncopied: uncopied.map(str::to_owned),
                    is_undone: false,
                });
            };
            match &edit.moved_to {
                Some(destination) => {
                    note(&edit.path, edit.before.as_ref(), None);
                    note(destination, None, edit.outcome());
                }
                None => note(&edit.path, edit.before.as_ref(), edit.outcome()),
            }
        }
        self.keep(&changes, &contents);
        changes.into_iter().map(|change| change.path).collect()
    }

    pub fn retract(&mut self, noted: &[String], edits: &[FileChange]) {
        for path in noted {
            let end = self.changes.partition_point(|change| change.path <= *path);
            self.changes.remove(end - 1);
        }
        self.attempt(|it| it.store.retract_changes(it.id, noted.len() as u32));
        // An editor that went away half way has left some of them, for undo to take back.
        let is_made = |edit: &&FileChange| {
            let now = self.workspace.read(self.workspace.root(), &edit.path);
            edit.is_textual() && now.is_ok_and(|now| now.hash() == edit.after.hash())
        };
        let left: Vec<_> = edits.iter().filter(is_made).cloned().collect();
        self.note_edits(&left);
    }

    fn keep(&mut self, changes: &[ChangeRow], contents: &[(ContentId, Vec<u8>)]) {
        if changes.is_empty() {
            return;
        }
        self.attempt(|it| {
            it.store.add_contents(it.id, contents).and_then(|()| it.store.add_changes(it.id, changes))
        });
        self.changes.extend_from_slice(changes);
        self.changes.sort_by(|a, b| a.path.cmp(&b.path));
    }

    fn mode_of(&self, path: &RelPath) -> u32 {
        let real = self.workspace.root().confine(path.as_str()).ok();
        real.and_then(|real| stamp(self.workspace.root(), &real)).map_or(PLAIN_FILE, |stamp| stamp.mode)
    }

    /// From now on a command's changes to these are recorded, even if they are ignored.
    pub fn follow(&mut self, paths: Vec<RelPath>) {
        self.named.extend(paths.into_iter().filter(|path| !path.is_outside()));
        self.layout = None;
    }

    pub fn before_command(&mut self) {
        self.workspace.take_saves();
        let (_, layout) = self.look_again();
        self.attempt(|it| it.store.set_in_command(it.id, true));
        self.command = Some((layout, SystemTime::now() - CLOCK_LAG));
    }

    /// Brings `disk` up to date, and returns the layout that goes with it.
    fn look_again(&mut self) -> (Update, Arc<Layout>) {
        let (snapshot, layout) = self.workspace.survey();
        layout.list_passed_over(&snapshot);
        let is_unchanged = |path| match (self.disk.get(path), stamp(self.workspace.root(), path)) {
            (Some(entry), Some(now)) => entry.holds_for(&Entry::unread(&now, entry.keeping)),
            (entry, now) => entry.is_none() && now.is_none(),
        };
        let earlier = self.layout.replace(layout.clone()).filter(|_| self.unlisted.iter().all(is_unchanged));
        let update = match earlier.as_ref().and_then(|it| Some((it, layout.written_since(it)?))) {
            Some((earlier, _)) if Arc::ptr_eq(earlier, &layout) => Update::Nothing,
            Some((_, written)) => {
                let now = self.attempt(|it| it.capture_again(&snapshot, &layout).part(&it.disk, written));
                Update::Part { earlier: self.disk.exchange(written, &now), now }
            }
            None => Update::Whole { earlier: self.look_at_everything(&snapshot, &layout) },
        };
        (update, layout)
    }

    /// A command's changes get room of their own, or a full checkpoint would leave none for them.
    fn capture_again<'a>(&'a self, snapshot: &'a Snapshot, layout: &'a Layout) -> Capture<'a> {
        let max_bytes = self.max_bytes.map(|bytes| bytes.saturating_mul(2));
        Capture { store: &self.store, checkpoint: self.id, max_bytes, snapshot, layout }
    }

    /// Returns the earlier manifest.
    fn look_at_everything(&mut self, snapshot: &Snapshot, layout: &Layout) -> Manifest {
        let own = by_file(&self.changes).filter(|file| file.iter().all(|it| it.uncopied.is_none()));
        let followed: Vec<_> =
            own.map(|file| RelPath::new(&file[0].path)).chain(self.named.iter().cloned()).collect();
        let now = self.attempt(|it| it.capture_again(snapshot, layout).again(&it.disk, &followed));
        // The watcher answers for the files that a scan lists, and these few are looked at one by one.
        let mut listed = snapshot.listed().map(ListedFile::path).peekable();
        let is_unlisted = |path: &&RelPath| {
            while listed.next_if(|it| it < path).is_some() {}
            listed.next_if_eq(path).is_none()
        };
        let unlisted = now.0.iter().map(|(path, _)| path).filter(is_unlisted);
        let absent = followed.iter().filter(|path| now.get(path).is_none());
        self.unlisted = unlisted.chain(absent).cloned().collect();
        std::mem::replace(&mut self.disk, now)
    }

    /// Returns the files that the command changed.
    pub fn after_command(&mut self) -> Vec<RelPath> {
        let Some((earlier_layout, started)) = self.command.take() else { return Vec::new() };
        let (update, layout) = self.look_again();
        let (earlier, now) = match &update {
            Update::Nothing => {
                self.attempt(|it| it.store.set_in_command(it.id, false));
                return Vec::new();
            }
            Update::Part { earlier, now } => (earlier, now),
            Update::Whole { earlier } => (earlier, &self.disk),
        };
        let (before, after) =
            (Moment { disk: earlier, layout: &earlier_layout }, Moment { disk: now, layout: &layout });
        let mut changes = differences(self.workspace.root(), &before, &after, &self.named, started);
        // What the editor saved meanwhile is the user's doing.
        let saved = self.workspace.take_saves();
        changes.retain(|change| !saved.contains(&RelPath::new(&change.path)));

        // Git may drop what it held for us at its next collection.
        let contents = Contents::new(&self.store, self.workspace.root());
        let mut rescued = Vec::new();
        for change in &mut changes {
            let entry = earlier.get(&RelPath::new(&change.path)).filter(|it| it.keeping == Keeping::InGit);
            match entry.map(|entry| (entry.content, contents.get(&entry.content).ok().flatten())) {
                Some((id, Some(bytes))) => rescued.push((id, bytes)),
                Some((_, None)) => change.uncopied = Some("only git had a copy, and that is gone".to_owned()),
                None => {}
            }
        }
        drop(contents);
        self.keep(&changes, &rescued);
        self.attempt(|it| it.store.set_in_command(it.id, false));
        changes.chunks(1).filter(|it| is_real_change(it)).map(|it| RelPath::new(&it[0].path)).collect()
    }

    /// Each changed file as it would be without the task, so with the user's edits meanwhile. `None` is no
    /// file. One whose earlier text is not known is left out.
    pub fn without_the_task(&self) -> Vec<(RelPath, Option<Document>)> {
        let contents = Contents::new(&self.store, self.workspace.root());
        let earlier = by_file(&self.changes).filter(|file| is_real_change(file)).filter_map(|file| {
            let (path, runs) = (RelPath::new(&file[0].path), runs(file));
            let side = |version| Side::load(&contents, version).ok();
            let merged = sides::current(&self.workspace, &path).ok().and_then(|(disk, buffer)| {
                runs.iter().rev().try_fold(buffer.or(disk), |now, run| {
                    sides::carry(now, &side(run.after)?, &side(run.before)?).ok()
                })
            });
            let side = merged.or_else(|| side(file[0].before))?;
            Some((path, side.map(|side| side.document)))
        });
        earlier.collect()
    }

    pub fn finish(self) {
        // What fails here is left for the next task: an old checkpoint too many, or a row that says little.
        let _ = match &self.placeholder {
            Some((store, id)) if self.changed_files().is_empty() => store.remove(*id),
            Some(_) => Ok(()),
            None => make_room(&self.store, self.id, self.max_bytes.unwrap_or(u64::MAX)),
        };
    }
}

fn scratch() -> (Checkpoints, u32) {
    let store = Checkpoints::in_memory();
    let id = store.begin("", "").expect("an empty database in memory takes a row");
    (store, id)
}
