//! Taking a manifest of the disk, and reading as few files for it as will do.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use purlin_store::{Checkpoints, StoreError};
use purlin_text::{ListedFile, MAX_FILE_BYTES, RelPath, Root, Snapshot, Stamp, batches};
use rayon::prelude::*;

use super::contents::{self, id_of};
use super::git::Index;
use super::manifest::{Cursor, Entry, Keeping, Manifest, is_credential, is_file_or_link, since_1970};
use crate::scan::Layout;

const BATCH_BYTES: usize = 16 << 20;

pub(super) struct Capture<'a> {
    pub store: &'a Checkpoints,
    pub checkpoint: u32,
    /// The most that one manifest's copies may take. `None` when checkpoints are off.
    pub max_bytes: Option<u64>,
    pub snapshot: &'a Snapshot,
    pub layout: &'a Layout,
}

impl Capture<'_> {
    /// The first of a task. `last` is an earlier task's, whose copies are still in the store.
    pub fn begin(&self, last: &Manifest, index: Option<&Index>) -> Result<Manifest, StoreError> {
        let tracked = index.map_or(&[][..], |index| &index.entries);
        let may_filter = index.is_some_and(|index| index.may_filter(self.snapshot.root()));
        let (mut in_last, mut in_index) = (Cursor(&last.0), Cursor(tracked));
        self.take(self.files(tracked.iter().map(|(path, _)| path)), 0, |path, stamp, unread| {
            let known = in_last.seek(path).filter(|it| it.holds_for(&unread));
            let in_git = index.zip(in_index.seek(path)).and_then(|(index, entry)| {
                let content = index.unchanged(entry, stamp)?;
                let is_checked = !may_filter || known.is_some_and(|it| it.content == content);
                (is_checked || index.has_length(entry.id, stamp.length)).then_some(content)
            });
            let in_git = in_git.map(|content| Entry { content, keeping: Keeping::InGit, ..unread });
            let kept = known.filter(|it| it.keeping == Keeping::InStore).copied().or(in_git);
            kept.filter(|_| why_withheld(path, stamp).is_none())
        })
    }

    /// A later one. A file that is `followed`, or was in `earlier`, stays in even if it is now ignored.
    pub fn again(&self, earlier: &Manifest, followed: &[RelPath]) -> Result<Manifest, StoreError> {
        let mut in_earlier = Cursor(&earlier.0);
        let files = self.files(earlier.0.iter().map(|(path, _)| path).chain(followed));
        self.take(files, 0, |path, _, unread| {
            in_earlier.seek(path).filter(|it| it.holds_for(&unread)).copied()
        })
    }

    /// The part of a later one that has these files, where no other has changed.
    pub fn part(&self, earlier: &Manifest, paths: &BTreeSet<RelPath>) -> Result<Manifest, StoreError> {
        let stamp_of = |path| {
            self.snapshot
                .listed_at(path)
                .and_then(ListedFile::own_stamp)
                .or_else(|| stamp(self.snapshot.root(), path))
        };
        let others =
            earlier.0.iter().filter(|(path, it)| it.keeping == Keeping::InStore && !paths.contains(path));
        let held = others.filter_map(|(path, _)| stamp_of(path)).map(|it| it.length).sum();
        let files = paths.iter().filter_map(|path| Some((path.clone(), stamp_of(path)?))).collect();
        self.take(files, held, |path, _, unread| {
            earlier.get(path).filter(|it| it.holds_for(&unread)).copied()
        })
    }

    /// `held` is what the copies of other files take.
    fn take(
        &self,
        files: Vec<(RelPath, Stamp)>,
        mut held: u64,
        mut known: impl FnMut(&RelPath, &Stamp, Entry) -> Option<Entry>,
    ) -> Result<Manifest, StoreError> {
        let (mut manifest, mut wanted) = (Manifest::default(), Vec::new());
        for (path, stamp) in files {
            let unread = |keeping| Entry::unread(&stamp, keeping);
            let entry = if let Some(entry) = known(&path, &stamp, unread(Keeping::OverCap)) {
                held += if entry.keeping == Keeping::InStore { stamp.length } else { 0 };
                entry
            } else if let Some(keeping) = why_withheld(&path, &stamp) {
                unread(keeping)
            } else if self.max_bytes.is_none() {
                unread(Keeping::SwitchedOff)
            } else {
                wanted.push((manifest.0.len(), stamp));
                unread(Keeping::OverCap)
            };
            manifest.0.push((path, entry));
        }
        self.copy(&mut manifest, wanted, held)?;
        Ok(manifest)
    }

    /// Sorted by path. Links stand for themselves.
    fn files<'p>(&self, also: impl Iterator<Item = &'p RelPath>) -> Vec<(RelPath, Stamp)> {
        let root = self.snapshot.root();
        let listed = self.snapshot.listed().filter_map(|file| {
            Some((file.path().clone(), file.own_stamp().or_else(|| stamp(root, file.path()))?))
        });
        let mut files: Vec<_> = listed.collect();
        let mut in_files = Cursor(&files);
        let is_unlisted = |path: &&RelPath| {
            in_files.seek(path).is_none() && files.binary_search_by(|it| it.0.cmp(path)).is_err()
        };
        let unlisted: BTreeSet<_> =
            also.filter(is_unlisted).cloned().chain(self.layout.links.clone()).collect();
        let unlisted = unlisted.into_iter().filter(|path| !path.is_outside() && !root.denies(path));
        files.extend(unlisted.filter_map(|path| stamp(root, &path).map(|stamp| (path, stamp))));
        files.sort_by(|a, b| a.0.cmp(&b.0));
        files
    }

    /// The smallest go first, so that when room runs out it is data that is left and not source.
    fn copy(
        &self,
        manifest: &mut Manifest,
        mut wanted: Vec<(usize, Stamp)>,
        held: u64,
    ) -> Result<(), StoreError> {
        let mut room = self.max_bytes.unwrap_or(0).saturating_sub(held);
        wanted.sort_by_key(|(_, stamp)| stamp.length);
        wanted.retain(|(_, stamp)| room.checked_sub(stamp.length).map(|left| room = left).is_some());

        let root = self.snapshot.root();
        for batch in batches(&wanted, BATCH_BYTES, |(_, stamp)| stamp.length as usize) {
            let now = SystemTime::now();
            let read = |(index, stamp): &(usize, Stamp)| {
                contents::read(root, &manifest.0[*index].0, stamp.mode)
                    .ok()
                    .map(|bytes| (id_of(&bytes), bytes))
            };
            let copies: Vec<_> = batch.par_iter().map(read).collect();
            for ((index, stamp), copy) in batch.iter().zip(&copies) {
                let entry = &mut manifest.0[*index].1;
                *entry = match *copy {
                    Some((content, _)) => Entry {
                        content,
                        is_settled: is_settled(stamp, now),
                        keeping: Keeping::InStore,
                        ..*entry
                    },
                    None => Entry { keeping: Keeping::Unreadable, ..*entry },
                };
            }
            self.store.add_contents(self.checkpoint, &copies.into_iter().flatten().collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

fn why_withheld(path: &RelPath, stamp: &Stamp) -> Option<Keeping> {
    let too_large = (stamp.length > MAX_FILE_BYTES).then_some(Keeping::TooLarge);
    is_credential(path).then_some(Keeping::Credential).or(too_large)
}

/// `None` unless there is a file or a link.
pub(super) fn stamp(root: &Root, path: &RelPath) -> Option<Stamp> {
    root.join(path).symlink_metadata().ok().as_ref().map(Stamp::from).filter(|it| is_file_or_link(it.mode))
}

/// Two writes within one tick of the file system's clock may leave the same stamp.
fn is_settled(stamp: &Stamp, now: SystemTime) -> bool {
    let modified = since_1970(stamp.modified);
    let tick = Duration::from_millis(if modified.subsec_nanos() == 0 { 2000 } else { 50 });
    modified + tick < since_1970(Some(now))
}
