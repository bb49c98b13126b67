//! The project's root, and paths confined to it.

use std::fmt;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::RwLock;

use crate::DeniedPaths;

/// Why a path cannot be used in this project.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("{} is outside the project", .0.display())]
    OutsideRoot(PathBuf),
    #[error("{} is denied by `paths_deny`", .0.display())]
    Denied(PathBuf),
    #[error("the name of {} is not UTF-8; rename the file", .0.display())]
    NotUnicode(PathBuf),
    #[error("cannot follow {}: {reason}", .path.display())]
    Unresolvable { path: PathBuf, reason: String },
}

/// A `/`-separated path relative to the root. The root itself is the empty path.
///
/// It is only a name: [`Root::resolve`] decides whether it stays inside the project.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelPath(Arc<str>);

impl RelPath {
    /// Drops empty and `.` segments, and folds `..` into the segment before it.
    pub fn new(path: &str) -> Self {
        if !path.as_bytes().split(|byte| *byte == b'/').any(|segment| matches!(segment, b"" | b"." | b"..")) {
            return Self(path.into());
        }
        let mut segments = Vec::new();
        for segment in path.split('/') {
            match segment {
                "" | "." => {}
                ".." if segments.last().is_some_and(|last| *last != "..") => {
                    segments.pop();
                }
                _ => segments.push(segment),
            }
        }
        Self(segments.join("/").into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Only a root that [reaches](Root::reaching) outside hands out or accepts such a path.
    pub fn is_outside(&self) -> bool {
        &*self.0 == ".." || self.0.starts_with("../")
    }

    /// Whether this is `folder`, or something in it.
    pub fn is_within(&self, folder: &Self) -> bool {
        Path::new(self.as_str()).starts_with(folder.as_str())
    }

    /// The folder that holds this path: empty at the top level.
    pub fn directory(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(directory, _)| directory)
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn extension(&self) -> Option<&str> {
        Path::new(self.as_str()).extension()?.to_str()
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}

/// The project's folder, with symlinks resolved, and the bounds of what may be reached from it.
#[derive(Clone, Debug)]
pub struct Root {
    folder: Arc<Path>,
    /// Shared by every clone, so that a new rule binds all who hold one.
    denied: Arc<RwLock<DeniedPaths>>,
    reach: Reach,
}

/// Where a path may lead besides into the project.
#[derive(Clone, Debug)]
enum Reach {
    /// These real places, and all that is beneath them.
    Places(Arc<[PathBuf]>),
    Anywhere,
}

impl Root {
    pub fn new(folder: impl AsRef<Path>) -> io::Result<Self> {
        let folder = dunce::canonicalize(folder)?;
        if !folder.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Self { folder: folder.into(), denied: Arc::default(), reach: Reach::Places(Arc::default()) })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// The same root, from which a path may lead outside. Denied paths stay denied.
    pub fn unconfined(&self) -> Self {
        Self { reach: Reach::Anywhere, ..self.clone() }
    }

    /// The same root, from which a path may also lead into `places`, which are absolute or from the root.
    pub fn reaching(&self, places: impl IntoIterator<Item = PathBuf>) -> Self {
        let real = places.into_iter().filter_map(|place| follow_links(&self.folder.join(place)).ok());
        Self { reach: Reach::Places(real.collect()), ..self.clone() }
    }

    fn reaches(&self, real: &Path) -> bool {
        match &self.reach {
            Reach::Places(places) => {
                real.starts_with(&self.folder) || places.iter().any(|it| real.starts_with(it))
            }
            Reach::Anywhere => true,
        }
    }

    pub fn deny(&self, denied: DeniedPaths) {
        *self.denied.write() = denied;
    }

    pub fn denies_anything(&self) -> bool {
        !self.denied.read().is_empty()
    }

    /// Whether a rule covers `path` as it is spelled. [`Self::confine`] also asks where it leads.
    pub fn denies(&self, path: &RelPath) -> bool {
        let denied = self.denied.read();
        !denied.is_empty() && denied.cover(path, &without_parents(&self.join(path)))
    }

    /// Where `path` is spelled on disk, without following links or confining it.
    pub fn join(&self, path: &RelPath) -> PathBuf {
        self.folder.join(path.as_str())
    }

    /// The real place of `path`, which need not exist yet, provided that it is within bounds.
    pub fn resolve(&self, path: &RelPath) -> Result<PathBuf, PathError> {
        self.confine(path.as_str()).map(|real| self.join(&real))
    }

    /// The project's name for an absolute or root-relative path, after following every symlink in it.
    pub fn confine(&self, path: impl AsRef<Path>) -> Result<RelPath, PathError> {
        let path = path.as_ref();
        let place = self.folder.join(path);
        let real = follow_links(&place)
            .map_err(|error| PathError::Unresolvable { path: path.into(), reason: error.to_string() })?;
        if !self.reaches(&real) {
            return Err(PathError::OutsideRoot(path.into()));
        }
        let real = self.way_to(&real)?;
        if self.denies(&real) || self.way_to(&without_parents(&place)).is_ok_and(|it| self.denies(&it)) {
            return Err(PathError::Denied(path.into()));
        }
        Ok(real)
    }

    /// Like [`Self::confine`], but a link at the end of `path` stands for itself.
    pub fn confine_entry(&self, path: impl AsRef<Path>) -> Result<RelPath, PathError> {
        let path = path.as_ref();
        let place: PathBuf = self.folder.join(path).components().collect();
        let link = place.parent().zip(place.file_name().and_then(|name| name.to_str()));
        let Some((folder, name)) = link.filter(|_| place.is_symlink()) else { return self.confine(path) };
        let entry = RelPath::new(&format!("{}/{name}", self.confine(folder)?));
        if self.denies(&entry) { Err(PathError::Denied(path.into())) } else { Ok(entry) }
    }

    /// The path from the root to an absolute `place`, going up as far as it must.
    fn way_to(&self, place: &Path) -> Result<RelPath, PathError> {
        let mut shared = self.folder.ancestors().enumerate();
        let found = shared.find_map(|(steps, folder)| Some((steps, place.strip_prefix(folder).ok()?)));
        let (steps, below) = found.ok_or_else(|| PathError::OutsideRoot(place.into()))?;
        let text = below.to_str().ok_or_else(|| PathError::NotUnicode(below.into()))?;
        Ok(RelPath::new(&("../".repeat(steps) + &text.replace(std::path::MAIN_SEPARATOR, "/"))))
    }

    /// The project's name for an absolute path that is spelled under the root. Follows no links.
    pub fn relative(&self, path: &Path) -> Result<RelPath, PathError> {
        let plain = path
            .to_str()
            .zip(self.folder.to_str())
            .and_then(|(path, root)| path.strip_prefix(root)?.strip_prefix('/'));
        if let Some(inside) = plain.filter(|_| cfg!(unix)) {
            return Ok(RelPath::new(inside));
        }
        let inside = path.strip_prefix(&self.folder).map_err(|_| PathError::OutsideRoot(path.into()))?;
        let text = inside.to_str().ok_or_else(|| PathError::NotUnicode(inside.into()))?;
        Ok(RelPath::new(&text.replace(std::path::MAIN_SEPARATOR, "/")))
    }
}

fn without_parents(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut kept, component| {
        match component {
            Component::ParentDir => _ = kept.pop(),
            _ => kept.push(component),
        }
        kept
    })
}

/// Like `canonicalize`, but the last parts may be missing. A dangling link is an error, since writing
/// through it would create a file wherever it points.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        if real.is_symlink() {
            real = dunce::canonicalize(&real)?;
        }
    }
    Ok(real)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_are_equal() {
        assert_eq!(RelPath::new("./a//b/../c.go").as_str(), "a/c.go");
        assert_eq!(RelPath::new("../../a").as_str(), "../../a");
    }

    #[test]
    fn a_path_may_be_missing_but_not_outside() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::new(folder.path()).unwrap();
        assert_eq!(root.confine("new/../new/a.go"), Ok(RelPath::new("new/a.go")));
        assert_eq!(root.confine(root.path().join("a.go")), Ok(RelPath::new("a.go")));
        assert!(matches!(root.confine("missing/../../a.go"), Err(PathError::OutsideRoot(_))));
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_before_confining() {
        use std::os::unix::fs::symlink;
        let (folder, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let root = Root::new(folder.path()).unwrap();
        std::fs::create_dir(root.path().join("real")).unwrap();
        symlink("real", root.path().join("alias")).unwrap();
        symlink(outside.path(), root.path().join("away")).unwrap();
        symlink(outside.path().join("missing"), root.path().join("dangling")).unwrap();

        assert_eq!(root.confine("alias/a.go"), Ok(RelPath::new("real/a.go")));
        assert!(matches!(root.confine("away/a.go"), Err(PathError::OutsideRoot(_))));
        assert!(matches!(root.confine("dangling"), Err(PathError::Unresolvable { .. })));
    }
}
