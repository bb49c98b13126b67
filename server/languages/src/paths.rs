//! Paths as manifests and imports write them, and as installed code has them.

use std::path::{Component, Path, PathBuf};

/// A path from `folder`, without `.` and `..`.
pub fn joined(folder: &Path, relative: &str) -> PathBuf {
    let whole = folder.join(relative);
    let is_plain = |text: &str| !(text.contains("/.") || text.contains("//") || text.ends_with('/'));
    if cfg!(unix) && whole.to_str().is_some_and(|it| it.starts_with('/') && is_plain(it)) {
        return whole;
    }
    let mut path = PathBuf::new();
    for component in whole.components() {
        match component {
            Component::ParentDir => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}

/// What a folder holds, in order. Nothing if it cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}
