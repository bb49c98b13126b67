//! A database in the cache folder: where it is, and what is done when it is old or damaged.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode};

use crate::StoreError;
use crate::database::{make_folder_for, share};
use crate::error::Cause;

const HOUR: Duration = Duration::from_secs(3600);
const MONTH: Duration = Duration::from_secs(30 * 24 * 3600);

/// One that is made anew when it is damaged, and lives in memory once its file cannot be used.
pub(crate) struct Disposable {
    file: PathBuf,
    schema: &'static str,
    connection: Mutex<Option<Connection>>,
}

impl Disposable {
    /// Opens nothing yet.
    pub fn new(folder: &Path, project: u64, version: u64, schema: &'static str) -> Self {
        Self { file: place(folder, project, version).0, schema, connection: Mutex::default() }
    }

    /// After an error the database is empty, and worth another try.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let mut slot = self.connection.lock();
        let opened = slot.take().map_or_else(|| self.open().or_else(|cause| self.replace(&cause)), Ok);
        let outcome = opened.and_then(|connection| Ok(work(slot.insert(connection))?));
        outcome.map_err(|cause| {
            // It is closed first, since not every system removes a file that is open.
            *slot = None;
            *slot = self.replace(&cause).ok();
            StoreError::new(self.file.clone(), cause)
        })
    }

    pub fn is_unmade(&self) -> bool {
        self.connection.lock().is_none() && !self.file.exists()
    }

    /// Makes an unmade one as a copy of `other`. If that fails it starts empty, and `other` is not to blame.
    pub fn start_from(&self, other: &Self) {
        let unopened = self.connection.lock();
        let Some(file) = self.file.to_str().filter(|_| unopened.is_none() && !self.file.exists()) else {
            return;
        };
        let copy = |connection: &mut Connection| Ok(connection.execute("VACUUM INTO ?", [file]).is_ok());
        if make_folder_for(&self.file).is_ok() && !other.with(copy).unwrap_or(false) {
            // A part that stays is found damaged, and replaced.
            let _ = fs::remove_file(file);
        }
    }

    fn open(&self) -> Result<Connection, Cause> {
        make_folder_for(&self.file)?;
        let connection = Connection::open(&self.file)?;
        share(&connection)?;
        self.prepare(connection)
    }

    fn prepare(&self, connection: Connection) -> Result<Connection, Cause> {
        Ok(connection.execute_batch(self.schema).map(|()| connection)?)
    }

    /// A new file after damage. A lock, a full disk or a read-only one would only be met again.
    fn replace(&self, cause: &Cause) -> Result<Connection, Cause> {
        if !cause.is_passing() {
            for ending in ["sqlite", "sqlite-wal", "sqlite-shm"] {
                // Whether it has gone is looked at below.
                let _ = fs::remove_file(self.file.with_extension(ending));
            }
        }
        let is_full = matches!(cause.code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure));
        let anew = (!is_full && !cause.is_passing() && !self.file.exists()).then(|| self.open().ok());
        anew.flatten().map_or_else(|| self.prepare(Connection::open_in_memory()?), Ok)
    }
}

/// The file of one project for one version of the program, and whether it has yet to be made.
pub(crate) fn place(folder: &Path, project: u64, version: u64) -> (PathBuf, bool) {
    let file = folder.join(format!("{project:016x}-{version:016x}.sqlite"));
    let is_new = !file.exists();
    if is_new {
        remove_outdated(folder, &format!("{project:016x}-"));
    }
    (file, is_new)
}

/// Another version's cache of this project is spared while it may be in use, as beside an editor.
fn remove_outdated(folder: &Path, project: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let idle = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        if name.contains(".sqlite") && idle > Some(if name.starts_with(project) { HOUR } else { MONTH }) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
