//! Paths as manifests and imports write them.

use std::path::{Component, Path, PathBuf};

/// A path from `folder`, without `.` and `..`.
pub fn joined(folder: &Path, relative: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for component in folder.join(relative).components() {
        match component {
            Component::ParentDir => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}
