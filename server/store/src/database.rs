//! A database of the user's: opened by several processes at once, migrated, and with large values beside it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

/// A larger value is a file of its own, which keeps the database small and quick to read.
pub(crate) const INLINE_BYTES: usize = 64 * 1024;
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Debug, thiserror::Error)]
#[error("cannot use {}: {cause}", .file.display())]
pub struct StoreError {
    file: PathBuf,
    cause: Cause,
}

impl StoreError {
    pub(crate) fn new(file: PathBuf, cause: Cause) -> Self {
        Self { file, cause }
    }

    /// Whether waiting would not help.
    pub fn is_lasting(&self) -> bool {
        !matches!(&self.cause, Cause::Sql(error) if crate::disposable::is_passing(error))
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("a newer Purlin has written it; upgrade this one")]
    TooNew,
}

/// A lock, which ends when this is dropped or its process is killed.
pub struct Claim(Option<fs::File>);

impl Drop for Claim {
    /// A child that is being started has a copy of the file for a moment, which would keep it locked.
    fn drop(&mut self) {
        self.0.iter().for_each(|file| _ = file.unlock());
    }
}

pub(crate) struct Database {
    /// `None` for one that lives in memory.
    file: Option<PathBuf>,
    connection: Mutex<Connection>,
}

impl Database {
    /// Each of `migrations` takes the schema one version on. A released one is never edited.
    pub fn open(file: PathBuf, migrations: &[&str]) -> Result<Self, StoreError> {
        match connect(&file, migrations) {
            Ok(connection) => Ok(Self { file: Some(file), connection: Mutex::new(connection) }),
            Err(cause) => Err(StoreError { file, cause }),
        }
    }

    pub fn in_memory(migrations: &[&str]) -> Self {
        let mut connection = Connection::open_in_memory().expect("there is memory for an empty database");
        migrate(&mut connection, migrations).expect("the migrations are valid");
        Self { file: None, connection: Mutex::new(connection) }
    }

    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Cause>) -> Result<T, StoreError> {
        work(&self.connection.lock()).map_err(|cause| self.error(cause))
    }

    pub fn execute(&self, statement: &str, values: impl rusqlite::Params) -> Result<(), StoreError> {
        self.with(|connection| Ok(connection.prepare_cached(statement)?.execute(values).map(drop)?))
    }

    pub fn select<T>(
        &self,
        statement: &str,
        values: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        self.with(|it| {
            Ok(it.prepare_cached(statement)?.query_map(values, read)?.collect::<Result<_, _>>()?)
        })
    }

    /// Like [`Self::with`], whole or not at all.
    pub fn transact<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Cause>) -> Result<T, StoreError> {
        self.with(|connection| {
            let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }

    pub fn error(&self, cause: impl Into<Cause>) -> StoreError {
        StoreError { file: self.file.clone().unwrap_or_default(), cause: cause.into() }
    }

    /// The place of a file that goes with this database: `history/NAME` for `history.sqlite`.
    pub fn beside(&self, name: &str) -> Option<PathBuf> {
        self.file.as_ref().map(|file| file.with_extension("").join(name))
    }

    /// `None` if somebody holds `name`, in this process or another.
    pub fn claim(&self, name: &str) -> Result<Option<Claim>, StoreError> {
        let Some(place) = self.beside(&format!("{name}.lock")) else { return Ok(Some(Claim(None))) };
        let file =
            make_folder_for(&place).and_then(|_| fs::File::create(&place)).map_err(|it| self.error(it))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Claim(Some(file)))),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(error)) => Err(self.error(error)),
        }
    }

    /// Writes `bytes` beside the database if they are too many for it, and says whether it did.
    pub fn spill(&self, name: &str, bytes: &[u8]) -> io::Result<bool> {
        let Some(place) = self.beside(name).filter(|_| bytes.len() > INLINE_BYTES) else { return Ok(false) };
        write_private(&place, bytes).map(|()| true)
    }

    pub fn spilled(&self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.beside(name).ok_or(io::ErrorKind::NotFound)?)
    }
}

fn connect(file: &Path, migrations: &[&str]) -> Result<Connection, Cause> {
    let mut connection = open_shared(file)?;
    migrate(&mut connection, migrations)?;
    Ok(connection)
}

/// In the mode in which readers never wait for a writer.
pub(crate) fn open_shared(file: &Path) -> Result<Connection, Cause> {
    make_folder_for(file)?;
    let connection = Connection::open(file)?;
    connection.busy_timeout(PATIENCE)?;
    connection.pragma_update(None, "foreign_keys", true)?;
    // A commit then survives a kill without a sync, and a power cut loses only the last few.
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    // SQLite does not wait when two processes make this switch at once.
    let mut attempts = PATIENCE.as_millis() / RETRY_INTERVAL.as_millis();
    while let Err(error) = connection.pragma_update(None, "journal_mode", "WAL") {
        attempts -= 1;
        if attempts == 0 || error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) {
            return Err(error.into());
        }
        thread::sleep(RETRY_INTERVAL);
    }
    Ok(connection)
}

fn migrate(connection: &mut Connection, migrations: &[&str]) -> Result<(), Cause> {
    let pending = |connection: &Connection| {
        let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        migrations.get(version as usize..).ok_or(Cause::TooNew)
    };
    if pending(connection)?.is_empty() {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    pending(&transaction)?.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
    transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
    Ok(transaction.commit()?)
}

/// The folders are their owner's alone, as copies of code and conversations should be.
pub(crate) fn make_folder_for(file: &Path) -> io::Result<&Path> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map(|()| folder)
}

/// A reader sees all of it or none.
pub(crate) fn write_private(place: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(make_folder_for(place)?)?;
    file.write_all(bytes)?;
    file.persist(place)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_keep_the_rows_and_a_newer_schema_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let open = |migrations: &[&str]| Database::open(folder.path().join("a.sqlite"), migrations);
        let steps = ["CREATE TABLE t (a); INSERT INTO t VALUES (1)", "ALTER TABLE t ADD b DEFAULT 2"];
        open(&steps[..1]).unwrap();

        let sum = |it: &Connection| Ok(it.query_one("SELECT a + b FROM t", [], |row| row.get::<_, u8>(0))?);
        assert_eq!(open(&steps).unwrap().with(sum).unwrap(), 3);
        assert!(open(&steps[..1]).err().unwrap().to_string().contains("a newer Purlin"));
    }
}
