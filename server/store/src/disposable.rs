//! A database in the cache folder: where it is, and what is done when it is old or damaged.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode};

use crate::StoreError;
use crate::database::{Cause, open_shared};

const HOUR: Duration = Duration::from_secs(3600);
const MONTH: Duration = Duration::from_secs(30 * 24 * 3600);

/// One that is made anew when it is damaged, and lives in memory where it cannot be made.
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

    /// After an error that says [`StoreError::is_lasting`], the database is empty.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let mut slot = self.connection.lock();
        let opened = slot.take().map_or_else(|| self.open(), Ok);
        let outcome = opened.and_then(|connection| Ok(work(slot.insert(connection))?));
        outcome.map_err(|cause| {
            let error = StoreError::new(self.file.clone(), cause);
            if error.is_lasting() {
                *slot = None;
                self.remove();
            }
            error
        })
    }

    fn open(&self) -> Result<Connection, Cause> {
        let prepare =
            |connection: Connection| Ok(connection.execute_batch(self.schema).map(|()| connection)?);
        match open_shared(&self.file).and_then(prepare) {
            Err(Cause::Sql(error)) if is_passing(&error) => Err(error.into()),
            Err(_) => {
                self.remove();
                open_shared(&self.file).and_then(prepare).or_else(|_| prepare(Connection::open_in_memory()?))
            }
            opened => opened,
        }
    }

    fn remove(&self) {
        for ending in ["sqlite", "sqlite-wal", "sqlite-shm"] {
            // If this fails, the next use tries again.
            let _ = fs::remove_file(self.file.with_extension(ending));
        }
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

/// Whether the database may be sound despite this.
pub(crate) fn is_passing(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::ReadOnly)
    )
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
