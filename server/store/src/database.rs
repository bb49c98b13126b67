//! A database of the user's: opened by several processes at once, migrated, and with large values beside it.

mod damage;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Params, Row, Transaction, TransactionBehavior};

use crate::error::Cause;
use crate::{Notices, StoreError};

/// A larger value is a file of its own, which keeps the database small and quick to read.
pub(crate) const INLINE_BYTES: usize = 64 * 1024;
/// How long a write waits for another process's.
const PATIENCE: Duration = Duration::from_secs(10);
/// The same from when that has run out until a write gets through, or a task would wait at each of its steps.
const SHORT_PATIENCE: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_millis(10);
const LOCK: &str = "lock";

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
    migrations: &'static [&'static str],
    /// Hears of what is set aside. Without it, that is the error of the call that finds the damage.
    notices: Option<Notices>,
    /// `None` until it is needed again, once its file has been set aside.
    opened: Mutex<Option<Opened>>,
}

struct Opened {
    connection: Connection,
    /// Of the file, which another process may move.
    identity: Option<u64>,
}

impl Database {
    /// Each of `migrations` takes the schema one version on. A released one is never edited.
    pub fn open(
        file: PathBuf,
        migrations: &'static [&'static str],
        notices: Option<Notices>,
    ) -> Result<Self, StoreError> {
        let database = Self { file: Some(file), migrations, notices, opened: Mutex::default() };
        database.read(|_| Ok(())).map(|()| database)
    }

    pub fn in_memory(migrations: &'static [&'static str]) -> Self {
        let mut connection = Connection::open_in_memory().expect("there is memory for an empty database");
        migrate(&mut connection, migrations).expect("the migrations are valid");
        let opened = Mutex::new(Some(Opened { connection, identity: None }));
        Self { file: None, migrations, notices: None, opened }
    }

    /// Damage has the file set aside, and the next call begins a new one.
    fn with<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Cause>) -> Result<T, Cause> {
        let mut slot = self.opened.lock();
        let Some(file) = &self.file else {
            return work(&slot.as_ref().expect("one in memory is never closed").connection);
        };
        let (opened, identity) = match slot.take() {
            Some(opened) if opened.identity != damage::identity(file) => return Err(Cause::Replaced),
            Some(opened) => (Ok(opened.connection), opened.identity),
            None => {
                let _unmoved = damage::hold_in_place(file)?;
                let copy = damage::copy_unreadable_log(file)?;
                // This comes first, since it is what clears that log away.
                let connected = connect(file, self.migrations);
                copy.map_or(Ok(()), |copy| self.tell(Cause::LogUnreadable(copy)))?;
                (connected, damage::identity(file))
            }
        };
        let outcome =
            opened.and_then(|connection| work(&slot.insert(Opened { connection, identity }).connection));
        match outcome {
            Err(cause) if cause.is_damage() => {
                slot.take().iter().try_for_each(|opened| write_on_close(&opened.connection, false))?;
                let Some(place) = damage::set_aside(file, identity)? else { return Err(Cause::Replaced) };
                self.tell(Cause::SetAside(place)).and(Err(Cause::Replaced))
            }
            outcome => outcome,
        }
    }

    fn tell(&self, news: Cause) -> Result<(), Cause> {
        let Some(notices) = &self.notices else { return Err(news) };
        notices.add(self.error(news).to_string());
        Ok(())
    }

    /// If the file turns out to be damaged, the answer is that of the empty one that takes its place.
    pub fn read<T>(&self, work: impl Fn(&Connection) -> Result<T, Cause>) -> Result<T, StoreError> {
        match self.with(&work) {
            Err(Cause::Replaced) => self.with(&work),
            outcome => outcome,
        }
        .map_err(|cause| self.error(cause))
    }

    /// It is never tried again on a new file, where the ids that it holds would mean other rows.
    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Cause>) -> Result<T, StoreError> {
        let written = self.with(|connection| {
            let outcome = work(connection);
            let is_locked = outcome.as_ref().is_err_and(Cause::is_busy);
            connection.busy_timeout(if is_locked { SHORT_PATIENCE } else { PATIENCE })?;
            outcome
        });
        written.map_err(|cause| self.error(cause))
    }

    pub fn execute(&self, statement: &str, values: impl Params) -> Result<(), StoreError> {
        self.write(|connection| Ok(connection.prepare_cached(statement)?.execute(values).map(drop)?))
    }

    pub fn select<T>(
        &self,
        statement: &str,
        values: impl Params + Copy,
        read: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        self.read(|it| {
            Ok(it.prepare_cached(statement)?.query_map(values, &read)?.collect::<Result<_, _>>()?)
        })
    }

    /// Like [`Self::write`], whole or not at all.
    pub fn transact<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Cause>) -> Result<T, StoreError> {
        self.write(|connection| {
            let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }

    pub fn error(&self, cause: impl Into<Cause>) -> StoreError {
        StoreError::new(self.file.clone().unwrap_or_default(), cause.into())
    }

    /// The place of a file that goes with this database: `history/NAME` for `history.sqlite`.
    pub fn beside(&self, name: &str) -> Option<PathBuf> {
        self.file.as_ref().map(|file| file.with_extension("").join(name))
    }

    /// `None` if somebody holds `name`, in this process or another.
    pub fn claim(&self, name: &str) -> Result<Option<Claim>, StoreError> {
        let Some(place) = self.beside(&format!("{name}.{LOCK}")) else { return Ok(Some(Claim(None))) };
        let file =
            make_folder_for(&place).and_then(|_| fs::File::create(&place)).map_err(|it| self.error(it))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Claim(Some(file)))),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(error)) => Err(self.error(error)),
        }
    }

    /// Writes `bytes` beside the database if they are too many for it, and says whether it did.
    ///
    /// `name` is made from the bytes, and a row names the file only once it is whole. So it is written in place,
    /// over any earlier copy, and a kill can neither spoil that nor leave a temporary file.
    pub fn spill(&self, name: &str, bytes: &[u8]) -> io::Result<bool> {
        let Some(place) = self.beside(name).filter(|_| bytes.len() > INLINE_BYTES) else { return Ok(false) };
        make_folder_for(&place)?;
        let mut file = fs::File::options().write(true).create(true).truncate(false).open(place)?;
        file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64)).map(|()| true)
    }

    pub fn spilled(&self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.beside(name).ok_or(io::ErrorKind::NotFound)?)
    }
}

fn connect(file: &Path, migrations: &[&str]) -> Result<Connection, Cause> {
    let mut connection = Connection::open(file)?;
    write_on_close(&connection, false)?;
    share(&connection)?;
    migrate(&mut connection, migrations)?;
    write_on_close(&connection, true)?;
    Ok(connection)
}

/// Closing moves the log into the file and deletes it, which is not for one that is damaged or too new.
fn write_on_close(connection: &Connection, is_wanted: bool) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !is_wanted).map(drop)
}

/// Chooses the mode in which readers never wait for a writer.
pub(crate) fn share(connection: &Connection) -> rusqlite::Result<()> {
    connection.busy_timeout(PATIENCE)?;
    connection.pragma_update(None, "foreign_keys", true)?;
    // A commit then survives a kill without a sync, and a power cut loses only the last few.
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    // SQLite does not wait when two processes make this switch at once.
    let started = Instant::now();
    while let Err(error) = connection.pragma_update(None, "journal_mode", "WAL") {
        if started.elapsed() > PATIENCE || error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) {
            return Err(error);
        }
        thread::sleep(RETRY_INTERVAL);
    }
    Ok(())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_keep_the_rows_and_a_newer_schema_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let open = |migrations| Database::open(folder.path().join("a.sqlite"), migrations, None);
        let steps: &[&str] =
            &["CREATE TABLE t (a); INSERT INTO t VALUES (1)", "ALTER TABLE t ADD b DEFAULT 2"];
        open(&steps[..1]).unwrap();

        let sum = |it: &Connection| Ok(it.query_one("SELECT a + b FROM t", [], |row| row.get::<_, u8>(0))?);
        assert_eq!(open(steps).unwrap().read(sum).unwrap(), 3);
        assert!(open(&steps[..1]).err().unwrap().to_string().contains("a newer Purlin"));
    }
}
