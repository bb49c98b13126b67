//! Reading and writing single files, and telling cheaply whether one has changed.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{Document, PathError, RelPath, Root};

/// Larger files are refused unread: they are data or generated code, and a parse would cost gigabytes.
pub const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;

/// Why a file's text is not available.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("{0} does not exist")]
    NotFound(RelPath),
    #[error("{} is not a regular file", if .0.as_str().is_empty() { "." } else { .0.as_str() })]
    NotAFile(RelPath),
    #[error("{path} has {bytes} bytes, and the limit for one file is {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge { path: RelPath, bytes: u64 },
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("cannot read {path}: {reason}")]
    Io { path: RelPath, reason: String },
}

/// What changes whenever a file is written, as far as the file system's clock can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub length: u64,
    pub modified: Option<SystemTime>,
    /// This and `changed` catch tools that restore the modification time, or swap in another file.
    /// Both are zero, and `mode` is that of a plain file, where the system has none.
    pub inode: u64,
    /// In seconds and nanoseconds.
    pub changed: (i64, i64),
    /// The kind of file and its permissions, as Unix has them.
    pub mode: u32,
}

impl Stamp {
    /// `None` when the file, or what it links to, is missing or cannot be inspected.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (inode, changed, mode) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()), metadata.mode())
        };
        #[cfg(not(unix))]
        let (inode, changed, mode) = (0, (0, 0), if metadata.is_dir() { 0o040755 } else { 0o100644 });
        Self { length: metadata.len(), modified: metadata.modified().ok(), inode, changed, mode }
    }
}

/// A file that a scan found, not yet read.
#[derive(Clone, Debug)]
pub struct ListedFile {
    pub(crate) path: RelPath,
    pub(crate) stamp: Option<Stamp>,
    pub(crate) may_be_linked: bool,
}

impl ListedFile {
    /// `may_be_linked` is false only when no part of `path` is a symlink, which saves resolving it.
    pub fn inspect(root: &Root, path: RelPath, may_be_linked: bool) -> Self {
        Self { stamp: Stamp::of(&root.join(&path)), path, may_be_linked }
    }

    pub fn path(&self) -> &RelPath {
        &self.path
    }

    /// `None` for what may be a link, whose stamp is that of its target.
    pub fn own_stamp(&self) -> Option<Stamp> {
        self.stamp.filter(|_| !self.may_be_linked)
    }

    pub(crate) fn read(&self, root: &Root) -> Result<Document, ReadError> {
        if self.may_be_linked {
            read_document(root, &self.path)
        } else {
            read_resolved(&root.join(&self.path), &self.path)
        }
    }
}

/// What the disk holds for `path` at this moment.
pub fn read_document(root: &Root, path: &RelPath) -> Result<Document, ReadError> {
    read_resolved(&root.resolve(path)?, path)
}

fn read_resolved(real: &Path, path: &RelPath) -> Result<Document, ReadError> {
    let describe = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => ReadError::NotFound(path.clone()),
        _ => ReadError::Io { path: path.clone(), reason: error.to_string() },
    };
    // Checked before opening, which would block for ever on a named pipe.
    let metadata = fs::metadata(real).map_err(describe)?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile(path.clone()));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge { path: path.clone(), bytes: metadata.len() });
    }
    fs::read(real).map(Document::from_bytes).map_err(describe)
}

/// Where the next content of `target` is put together. The name is fixed so that what a kill leaves
/// behind can be found and removed.
pub fn staging_path(target: &Path) -> PathBuf {
    let name = target.file_name().map(OsString::from).unwrap_or_default();
    let digest = xxhash_rust::xxh3::xxh3_64(name.as_encoded_bytes());
    target.with_file_name(format!(".purlin-{digest:016x}.tmp"))
}

/// Gives `target` its new content in one step: a reader or a crash sees all of the old or all of the new.
///
/// `target` must be resolved already, or a symlink would be replaced instead of written through. It keeps
/// its mode and, where the system allows, its owner; a new file gets `permissions`, or the default.
pub fn write_atomically(target: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let staged = staging_path(target);
    // Its writer holds it locked, so one that is free was left by a kill.
    if staged.is_file() && File::open(&staged).is_ok_and(|left| left.try_lock().is_ok()) {
        fs::remove_file(&staged)?;
    }
    let file = File::create_new(&staged)?;
    // Not every file system has locks, and the write does not depend on this one.
    let _ = file.try_lock();
    let written = fill(&file, target, bytes, permissions).and_then(|()| fs::rename(&staged, target));
    if written.is_err() {
        // The first failure is the one worth reporting.
        let _ = fs::remove_file(&staged);
    }
    written
}

fn fill(mut file: &File, target: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let existing = fs::metadata(target).ok();
    #[cfg(unix)]
    if let Some(existing) = &existing {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a privileged user may give a file away; for anyone else it becomes theirs, as in an editor.
        let _ = fchown(file, Some(existing.uid()), Some(existing.gid()));
    }
    if let Some(permissions) = existing.map(|existing| existing.permissions()).or(permissions) {
        file.set_permissions(permissions)?;
    }
    file.write_all(bytes)?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        File::create(folder.path().join("big")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        let error = read_document(&Root::new(folder.path()).unwrap(), &RelPath::new("big")).unwrap_err();
        assert_eq!(error.to_string(), "big has 16777217 bytes, and the limit for one file is 16 MiB");
    }

    #[cfg(unix)]
    #[test]
    fn a_write_keeps_the_mode_and_leaves_nothing_behind() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("run");
        fs::write(&script, "old").unwrap();
        fs::set_permissions(&script, Permissions::from_mode(0o750)).unwrap();
        fs::write(staging_path(&script), "left by a kill").unwrap();

        write_atomically(&script, b"new", None).unwrap();

        assert_eq!(fs::read(&script).unwrap(), b"new");
        assert_eq!(fs::metadata(&script).unwrap().permissions().mode() & 0o777, 0o750);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
