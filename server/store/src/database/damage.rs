//! Setting a damaged database aside, with all that belongs to it. Nothing here deletes or changes a byte of it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{LOCK, make_folder_for};
use crate::now;

/// How a write-ahead log starts, before the byte that gives its byte order.
const LOG_MAGIC: [u8; 3] = [0x37, 0x7f, 0x06];

/// Tells the file from one that has taken its place. Other systems than Unix move no file that is open.
pub(super) fn identity(file: &Path) -> Option<u64> {
    #[cfg(unix)]
    let of = |metadata| std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let of = |_| 0;
    file.metadata().ok().map(of)
}

/// While the result lives, no process sets the database aside, so it and its log are opened as a pair.
pub(super) fn hold_in_place(file: &Path) -> io::Result<File> {
    let lock = lock_of(file)?;
    lock.lock_shared().map(|()| lock)
}

/// Returns where the file is now. `None` if it is no longer the `damaged` one, since another process was first.
pub(super) fn set_aside(file: &Path, damaged: Option<u64>) -> io::Result<Option<PathBuf>> {
    let lock = lock_of(file)?;
    lock.lock()?;
    if identity(file) != damaged {
        return Ok(None);
    }
    let place = new_place(file)?;
    let values = fs::read_dir(file.with_extension("")).into_iter().flatten().flatten();
    // The locks are those of work that is still going on.
    for value in values.filter(|it| it.path().extension().is_none_or(|ending| ending != LOCK)) {
        let moved = place.with_extension("").join(value.file_name());
        make_folder_for(&moved)?;
        fs::rename(value.path(), moved)?;
    }
    for ending in ["sqlite-wal", "sqlite-shm", "sqlite"] {
        if file.with_extension(ending).exists() {
            fs::rename(file.with_extension(ending), place.with_extension(ending))?;
        }
    }
    Ok(Some(place))
}

/// SQLite takes a log with a wrong header for an empty one, and writes over it. Returns where its copy is.
pub(super) fn copy_unreadable_log(file: &Path) -> io::Result<Option<PathBuf>> {
    let (log, mut start) = (file.with_extension("sqlite-wal"), [0; LOG_MAGIC.len()]);
    if File::open(&log).and_then(|mut it| it.read_exact(&mut start)).is_err() || start == LOG_MAGIC {
        return Ok(None);
    }
    let copy = new_place(file)?.with_extension("sqlite-wal");
    fs::copy(log, &copy).map(|_| Some(copy))
}

fn lock_of(file: &Path) -> io::Result<File> {
    make_folder_for(file)?;
    File::options().read(true).write(true).create(true).truncate(false).open(file.with_extension(LOCK))
}

/// The file's name in a new folder beside it.
fn new_place(file: &Path) -> io::Result<PathBuf> {
    let folder = tempfile::TempDir::with_prefix_in(format!("damaged-{}-", now()), make_folder_for(file)?)?;
    Ok(folder.keep().join(file.file_name().unwrap_or_default()))
}
