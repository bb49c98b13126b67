//! Finding the project's files. Opens none of them but the ignore files.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkState};
use purlin_protocol::graph::{Gap, GapKind};
use purlin_text::{ListedFile, PathError, RelPath, Root, Snapshot, Stamp};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub(crate) const VERSION_CONTROL_FOLDERS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) files: Vec<ListedFile>,
    pub(crate) layout: Layout,
    /// What could not be listed, sorted by path.
    pub(crate) gaps: Vec<Gap>,
    /// The files that `paths_deny` covers.
    pub(crate) denied: Vec<RelPath>,
}

/// What a scan found besides files.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    /// Shared with the later layouts of the same scan.
    pub(crate) folders: Arc<HashSet<PathBuf>>,
    /// The files that were written to since the scan.
    relisted: BTreeSet<RelPath>,
    /// Those that lead to no file.
    pub(crate) links: Vec<RelPath>,
    passed_over: OnceLock<BTreeMap<RelPath, Stamp>>,
}

impl Layout {
    pub(crate) fn with_relisted(&self, files: &[ListedFile]) -> Self {
        let mut layout = self.clone();
        layout.relisted.extend(files.iter().map(|file| file.path().clone()));
        layout
    }

    /// At least the files that were written to since `earlier`, if nothing else has happened.
    pub(crate) fn written_since(&self, earlier: &Self) -> Option<&BTreeSet<RelPath>> {
        Arc::ptr_eq(&self.folders, &earlier.folders).then_some(&self.relisted)
    }

    /// The ignored and denied entries of the scanned folders, once they have been listed.
    pub(crate) fn passed_over(&self) -> &BTreeMap<RelPath, Stamp> {
        static NONE: BTreeMap<RelPath, Stamp> = BTreeMap::new();
        self.passed_over.get().unwrap_or(&NONE)
    }

    /// This reads every folder again, which only a command's record needs.
    pub(crate) fn list_passed_over(&self, snapshot: &Snapshot) {
        self.passed_over.get_or_init(|| {
            let listed: FxHashSet<_> = snapshot.listed().map(ListedFile::path).chain(&self.links).collect();
            let entries = self
                .folders
                .par_iter()
                .flat_map_iter(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
            let passed_over = entries.filter_map(|entry| {
                let place = entry.path();
                let path = snapshot.root().relative(&place).ok()?;
                let is_known = listed.contains(&path)
                    || self.folders.contains(&place)
                    || VERSION_CONTROL_FOLDERS.contains(&path.file_name());
                Some(((!is_known).then_some(path)?, Stamp::from(&entry.metadata().ok()?)))
            });
            passed_over.collect()
        });
    }
}

/// The `touched` files as they are now, if a scan would find nothing else that is new. That is so when each is a
/// plain file that was listed and still is, or one that came and was renamed, as an editor's temporary file is.
pub(crate) fn look_again(
    touched: &BTreeSet<PathBuf>,
    snapshot: &Snapshot,
    (layout, denied): (&Layout, &[RelPath]),
) -> Option<Vec<ListedFile>> {
    let (root, mut files) = (snapshot.root(), Vec::new());
    for place in touched {
        let path = root.relative(place).ok().filter(|it| !IGNORE_FILES.contains(&it.file_name()))?;
        match (snapshot.listed_at(&path), place.symlink_metadata()) {
            (Some(listed), Ok(now)) if listed.own_stamp().is_some() && is_plain(&now) => {
                files.push(ListedFile::inspect(root, path, false));
            }
            (None, Err(error))
                if error.kind() == ErrorKind::NotFound
                    && !layout.folders.contains(place)
                    && !layout.passed_over().contains_key(&path)
                    && !layout.links.iter().chain(denied).any(|known| *known == path) => {}
            _ => return None,
        }
    }
    Some(files)
}

/// A write to a file with several names raises an event for only one.
fn is_plain(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(metadata) > 1 {
        return false;
    }
    metadata.is_file()
}

/// The files that a workspace would start with, for a caller that never edits through one.
pub fn snapshot_of_disk(root: Root) -> Snapshot {
    let files = scan(&root).files;
    Snapshot::of_disk(root, files)
}

/// Honours `.gitignore` and `.ignore`, with or without a repository. Does not enter linked folders.
pub(crate) fn scan(root: &Root) -> Scan {
    // Rules above the root count only as far up as the repository that holds it.
    let in_repository = root.path().ancestors().any(|folder| folder.join(".git").exists());
    let (sender, receiver) = mpsc::channel();
    WalkBuilder::new(root.path())
        .hidden(false)
        .require_git(in_repository)
        .parents(in_repository)
        .current_dir(root.path())
        .filter_entry(|entry| !VERSION_CONTROL_FOLDERS.iter().any(|name| entry.file_name() == *name))
        .build_parallel()
        .run(|| {
            let mut share = Share { found: Vec::new(), sender: sender.clone() };
            Box::new(move |entry| {
                share.add(classify(root, entry));
                WalkState::Continue
            })
        });
    let (mut scan, mut folders) = (Scan::default(), HashSet::new());
    for found in receiver.try_iter().flatten() {
        match found {
            Ok(Entry::File(file)) => scan.files.push(file),
            Ok(Entry::Folder(folder)) => _ = folders.insert(folder),
            Ok(Entry::Link(path)) => scan.layout.links.push(path),
            Ok(Entry::Denied(path)) => scan.denied.push(path),
            Ok(Entry::Other) => {}
            Err(gap) => scan.gaps.push(gap),
        }
    }
    scan.layout.folders = folders.into();
    scan.gaps.sort_by(|left, right| left.path.cmp(&right.path));
    scan.denied.sort();
    scan
}

/// What one thread has found. It is handed in when the thread ends, with its files in order, so that the
/// sorting is shared too.
struct Share {
    found: Vec<Result<Entry, Gap>>,
    sender: mpsc::Sender<Vec<Result<Entry, Gap>>>,
}

impl Share {
    fn add(&mut self, entry: Result<Entry, Gap>) {
        self.found.push(entry);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        fn path(found: &Result<Entry, Gap>) -> Option<&RelPath> {
            if let Ok(Entry::File(file)) = found { Some(file.path()) } else { None }
        }
        self.found.sort_unstable_by(|a, b| path(a).cmp(&path(b)));
        let _ = self.sender.send(std::mem::take(&mut self.found));
    }
}

enum Entry {
    File(ListedFile),
    Folder(PathBuf),
    Link(RelPath),
    Denied(RelPath),
    Other,
}

fn classify(root: &Root, entry: Result<DirEntry, ignore::Error>) -> Result<Entry, Gap> {
    let entry = entry.map_err(|error| match error {
        ignore::Error::WithPath { path, err } => skipped(root, &path, &err),
        other => skipped(root, root.path(), &other),
    })?;
    let is_link = entry.path_is_symlink();
    let is_file =
        if is_link { entry.path().is_file() } else { entry.file_type().is_some_and(|kind| kind.is_file()) };
    if !is_file && !is_link {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        return Ok(if is_folder { Entry::Folder(entry.into_path()) } else { Entry::Other });
    }
    let path = root.relative(entry.path()).map_err(|error| skipped(root, entry.path(), &error))?;
    if root.denies(&path)
        || (is_link && matches!(root.unconfined().resolve(&path), Err(PathError::Denied(_))))
    {
        return Ok(Entry::Denied(path));
    }
    Ok(if is_file { Entry::File(ListedFile::inspect(root, path, is_link)) } else { Entry::Link(path) })
}

fn skipped(root: &Root, path: &Path, reason: &dyn std::error::Error) -> Gap {
    let path = path.strip_prefix(root.path()).unwrap_or(path).display().to_string();
    Gap { kind: GapKind::Skipped, path, line: None, message: reason.to_string() }
}
