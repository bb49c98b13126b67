//! Finding the project's files. Opens none of them but the ignore files.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use purlin_protocol::graph::{Gap, GapKind};
use purlin_text::{ListedFile, Root, Snapshot};

const VERSION_CONTROL_FOLDERS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) files: Vec<ListedFile>,
    pub(crate) folders: Vec<PathBuf>,
    /// What could not be listed, sorted by path.
    pub(crate) gaps: Vec<Gap>,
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
            Box::new(|entry| match sender.send(classify(root, entry)) {
                Ok(()) => WalkState::Continue,
                Err(_) => WalkState::Quit,
            })
        });
    let mut scan = Scan::default();
    for found in receiver.try_iter() {
        match found {
            Ok(Entry::File(file)) => scan.files.push(file),
            Ok(Entry::Folder(folder)) => scan.folders.push(folder),
            Ok(Entry::Other) => {}
            Err(gap) => scan.gaps.push(gap),
        }
    }
    scan.gaps.sort_by(|left, right| left.path.cmp(&right.path));
    scan
}

enum Entry {
    File(ListedFile),
    Folder(PathBuf),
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
    if !is_file {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        return Ok(if is_folder { Entry::Folder(entry.into_path()) } else { Entry::Other });
    }
    let path = root.relative(entry.path()).map_err(|error| skipped(root, entry.path(), &error))?;
    Ok(Entry::File(ListedFile::inspect(root, path, is_link)))
}

fn skipped(root: &Root, path: &Path, reason: &dyn std::error::Error) -> Gap {
    let path = path.strip_prefix(root.path()).unwrap_or(path).display().to_string();
    Gap { kind: GapKind::Skipped, path, line: None, message: reason.to_string() }
}
