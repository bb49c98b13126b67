//! An immutable view of the project: overlays on top of a scan of the disk.
//!
//! Snapshots share their disk layer, so the one after a keystroke costs as much as there are overlays,
//! however large the project. A file is read when first asked for, and stays the same from then on.

mod listing;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::{Document, EditError, EditSet, ListedFile, ReadError, RelPath, Root};
use listing::{DiskFile, Listing};

/// Text that hides the disk. `None` hides a file that an edit has moved away.
type Overlays = BTreeMap<RelPath, Option<Arc<Document>>>;

/// Cheap to clone and to send between threads.
#[derive(Clone, Debug)]
pub struct Snapshot {
    root: Root,
    /// `None` when the snapshot lives in memory alone.
    disk: Option<Arc<Listing>>,
    overlays: Arc<Overlays>,
    paths: Arc<[RelPath]>,
}

/// One file as a snapshot has it, without holding on to the rest.
#[derive(Clone, Debug)]
pub struct FileVersion(Source);

#[derive(Clone, Debug)]
enum Source {
    Memory(Arc<Document>),
    Disk(Root, Arc<DiskFile>),
}

impl FileVersion {
    pub fn read(&self) -> Result<Arc<Document>, ReadError> {
        match &self.0 {
            Source::Memory(document) => Ok(document.clone()),
            Source::Disk(root, file) => file.read(root),
        }
    }

    /// In bytes. Reads nothing.
    pub fn length(&self) -> u64 {
        match &self.0 {
            Source::Memory(document) => document.text().len() as u64,
            Source::Disk(_, file) => file.length(),
        }
    }

    /// Stands for the path and its content on disk, without reading it. `None` for an overlay, and
    /// for a file that was read while it may still have been changing.
    pub fn fingerprint(&self) -> Option<u64> {
        match &self.0 {
            Source::Memory(_) => None,
            Source::Disk(_, file) => file.fingerprint(),
        }
    }

    /// The same file, whose text the snapshot will not keep once it has been read.
    pub fn detached(&self) -> Self {
        match &self.0 {
            Source::Memory(_) => self.clone(),
            Source::Disk(root, file) => Self(Source::Disk(root.clone(), file.twin())),
        }
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self.0, Source::Disk(..))
    }
}

impl Snapshot {
    /// A view of the files that a scan found. Reads none of them.
    pub fn of_disk(root: Root, files: Vec<ListedFile>) -> Self {
        Self::assemble(root, None, Arc::default()).rescanned(files)
    }

    /// A project of exactly these paths and texts, which never looks at the disk.
    pub fn in_memory(
        root: Root,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<String>)>,
    ) -> Self {
        let overlays = files
            .into_iter()
            .map(|(path, text)| (RelPath::new(path.as_ref()), Some(Arc::new(Document::new(text)))));
        Self::assemble(root, None, Arc::new(overlays.collect()))
    }

    fn assemble(root: Root, disk: Option<Arc<Listing>>, overlays: Arc<Overlays>) -> Self {
        let on_disk = disk.iter().flat_map(|disk| disk.paths()).filter(|path| !overlays.contains_key(path));
        let overlaid = overlays.iter().filter(|(_, text)| text.is_some()).map(|(path, _)| path);
        let mut paths: Vec<_> = on_disk.chain(overlaid).cloned().collect();
        paths.sort();
        Self { root, disk, overlays, paths: paths.into() }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The project's files, sorted. Ignored files are left out unless they have an overlay.
    pub fn paths(&self) -> &[RelPath] {
        &self.paths
    }

    /// What the scan found on disk, sorted by path.
    pub fn listed(&self) -> impl Iterator<Item = &ListedFile> {
        self.disk.iter().flat_map(|disk| disk.listed())
    }

    pub fn listed_at(&self, path: &RelPath) -> Option<&ListedFile> {
        self.disk.as_ref()?.listed_at(path)
    }

    pub fn contains(&self, path: &RelPath) -> bool {
        self.paths.binary_search(path).is_ok()
    }

    /// The text of any file inside the root, ignored or not.
    pub fn read(&self, path: &RelPath) -> Result<Arc<Document>, ReadError> {
        match (self.overlays.get(path), &self.disk) {
            (Some(Some(document)), _) => Ok(document.clone()),
            (None, Some(disk)) => disk.read(&self.root, path),
            (Some(None), _) | (None, None) => Err(ReadError::NotFound(path.clone())),
        }
    }

    /// `None` unless the path is among [`Self::paths`].
    pub fn version(&self, path: &RelPath) -> Option<FileVersion> {
        Some(FileVersion(match self.overlays.get(path) {
            Some(overlay) => Source::Memory(overlay.clone()?),
            None => {
                let disk = self.disk.as_ref().filter(|disk| disk.contains(path))?;
                Source::Disk(self.root.clone(), disk.file(path)?)
            }
        }))
    }

    /// Whether a linked or ignored file that this view holds has been written since the scan.
    pub fn has_unwatched_change(&self) -> bool {
        self.disk.as_ref().is_some_and(|disk| disk.has_unwatched_change(&self.root))
    }

    /// The paths added, removed or changed since `earlier`, sorted. Reads nothing, so a file that nobody
    /// had read counts as changed once it has been written to.
    pub fn changes_since(&self, earlier: &Self) -> Vec<RelPath> {
        let mut suspects: BTreeSet<_> =
            self.overlays.keys().chain(earlier.overlays.keys()).cloned().collect();
        match (&self.disk, &earlier.disk) {
            (Some(now), Some(before)) if Arc::ptr_eq(now, before) => {}
            (Some(now), Some(before)) => suspects.extend(now.differences(before)),
            (Some(only), None) | (None, Some(only)) => suspects.extend(only.paths().cloned()),
            (None, None) => {}
        }
        suspects.into_iter().filter(|path| !self.is_known_to_match(earlier, path)).collect()
    }

    fn is_known_to_match(&self, other: &Self, path: &RelPath) -> bool {
        let is_moved_away = |snapshot: &Self| matches!(snapshot.overlays.get(path), Some(None));
        match (self.loaded(path), other.loaded(path)) {
            (Some(ours), Some(theirs)) => {
                ours.hash() == theirs.hash() && self.contains(path) == other.contains(path)
            }
            _ => is_moved_away(self) && is_moved_away(other),
        }
    }

    fn loaded(&self, path: &RelPath) -> Option<Arc<Document>> {
        match self.overlays.get(path) {
            Some(overlay) => overlay.clone(),
            None => self.disk.as_ref()?.loaded(path),
        }
    }

    /// The same overlays on a new scan of the disk.
    pub fn rescanned(&self, files: Vec<ListedFile>) -> Self {
        let disk = self.disk.clone().unwrap_or_default().rescanned(&self.root, files);
        Self::assemble(self.root.clone(), Some(Arc::new(disk)), self.overlays.clone())
    }

    /// The same, where only these files can have changed. Each is one of [`Self::listed`].
    pub fn relisted(&self, files: Vec<ListedFile>) -> Self {
        let disk = self.disk.as_ref().map(|disk| Arc::new(disk.relisted(&self.root, files)));
        Self { disk, ..self.clone() }
    }

    pub fn with_overlay(&self, path: RelPath, document: Document) -> Self {
        let unchanged = self.read(&path).ok().filter(|current| current.hash() == document.hash());
        let mut overlays = Overlays::clone(&self.overlays);
        overlays.insert(path, Some(unchanged.unwrap_or_else(|| Arc::new(document))));
        self.with_overlays(overlays)
    }

    pub fn without_overlay(&self, path: &RelPath) -> Self {
        let mut overlays = Overlays::clone(&self.overlays);
        overlays.remove(path);
        self.with_overlays(overlays)
    }

    /// A scratch view in which these files hold other text, or with `None` do not exist.
    pub fn with_texts(&self, texts: impl IntoIterator<Item = (RelPath, Option<Document>)>) -> Self {
        let mut overlays = Overlays::clone(&self.overlays);
        overlays.extend(texts.into_iter().map(|(path, text)| (path, text.map(Arc::new))));
        self.with_overlays(overlays)
    }

    /// A scratch view in which `edits` have been made. The disk is not touched.
    pub fn with_edits(&self, edits: &EditSet) -> Result<Self, EditError> {
        let mut overlays = Overlays::clone(&self.overlays);
        for change in edits.changes(self)? {
            overlays.insert(change.path.clone(), None);
            overlays.insert(change.destination().clone(), change.outcome().cloned());
        }
        Ok(self.with_overlays(overlays))
    }

    fn with_overlays(&self, overlays: Overlays) -> Self {
        let will_contain = |path: &RelPath| match overlays.get(path) {
            Some(overlay) => overlay.is_some(),
            None => self.disk.as_ref().is_some_and(|disk| disk.contains(path)),
        };
        let mut touched = overlays.keys().chain(self.overlays.keys());
        if touched.all(|path| will_contain(path) == self.contains(path)) {
            Self { overlays: Arc::new(overlays), ..self.clone() }
        } else {
            Self::assemble(self.root.clone(), self.disk.clone(), Arc::new(overlays))
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::Edit;

    fn scan(root: &Root, names: &[&str]) -> Vec<ListedFile> {
        names.iter().map(|name| ListedFile::inspect(root, RelPath::new(name), false)).collect()
    }

    /// Each file holds its own name.
    fn project(names: &[&str]) -> (tempfile::TempDir, Snapshot) {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::new(folder.path()).unwrap();
        for name in names {
            fs::write(root.path().join(name), name).unwrap();
        }
        (folder, Snapshot::of_disk(root.clone(), scan(&root, names)))
    }

    fn paths(names: &[&str]) -> Vec<RelPath> {
        names.iter().map(|name| RelPath::new(name)).collect()
    }

    #[test]
    fn a_keystroke_reads_no_other_file_and_copies_no_listing() {
        let (_folder, first) = project(&["a", "b"]);
        let second = first.with_overlay(RelPath::new("a"), Document::new("typed"));

        assert_eq!(second.changes_since(&first), paths(&["a"]));
        assert!(second.loaded(&RelPath::new("b")).is_none());
        assert!(Arc::ptr_eq(&first.paths, &second.paths));
        assert_eq!(first.read(&RelPath::new("a")).unwrap().text(), "a");
    }

    #[test]
    fn opening_a_file_changes_nothing() {
        let (_folder, first) = project(&["a"]);
        assert_eq!(first.with_overlay(RelPath::new("a"), Document::new("a")).changes_since(&first), []);
    }

    #[test]
    fn a_rescan_finds_changes_and_shares_the_rest() {
        let (folder, first) = project(&["changed", "removed", "touched", "unread"]);
        let touched = first.read(&RelPath::new("touched")).unwrap();
        first.read(&RelPath::new("changed")).unwrap();
        for (name, text) in [("changed", "CHANGED"), ("touched", "touched"), ("added", "")] {
            fs::write(folder.path().join(name), text).unwrap();
        }

        let second = first.rescanned(scan(first.root(), &["added", "changed", "touched", "unread"]));

        assert_eq!(second.changes_since(&first), paths(&["added", "changed", "removed"]));
        assert!(Arc::ptr_eq(&touched, &second.read(&RelPath::new("touched")).unwrap()));
        assert_eq!(first.read(&RelPath::new("changed")).unwrap().text(), "changed");
        assert!(second.loaded(&RelPath::new("unread")).is_none());
    }

    #[test]
    fn an_unlisted_file_can_be_read_and_is_then_watched() {
        let (folder, first) = project(&[]);
        let ignored = RelPath::new("ignored");
        fs::write(folder.path().join("ignored"), "old").unwrap();
        assert_eq!(first.read(&ignored).unwrap().text(), "old");

        fs::write(folder.path().join("ignored"), "new").unwrap();
        let second = first.rescanned(Vec::new());

        assert_eq!(second.read(&ignored).unwrap().text(), "new");
        assert_eq!((second.changes_since(&first), second.paths()), (vec![ignored], &[][..]));
        assert!(matches!(second.read(&RelPath::new("../ignored")), Err(ReadError::Path(_))));
    }

    #[test]
    fn scratch_edits_move_and_create_files_without_touching_the_disk() {
        let (folder, first) = project(&["a"]);
        let (from, to) = (RelPath::new("a"), RelPath::new("b"));
        let mut edits = EditSet::new();
        let append = Edit { range: 1..1, replacement: "!".to_owned() };
        edits.edit(from.clone(), &first.read(&from).unwrap(), vec![append]).unwrap();
        edits.move_file(from, to.clone());
        edits.create(RelPath::new("c"), "new");

        let second = first.with_edits(&edits).unwrap();

        assert_eq!(second.paths(), paths(&["b", "c"]));
        assert_eq!(second.changes_since(&first), edits.paths());
        assert_eq!(second.read(&to).unwrap().text(), "a!");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
