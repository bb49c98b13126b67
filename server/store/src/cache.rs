//! One project's disposable cache.
//!
//! It never fails and never gives a wrong answer: a busy, damaged or unwritable database is a miss.
//! A key says all that its bytes depend on, so processes can share the file without agreeing on anything.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::disposable;
use crate::error::Cause;

/// Losing the last writes to a power cut is harmless, since every row carries a checksum.
const SCHEMA: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA page_size = 16384;
    CREATE TABLE IF NOT EXISTS blobs (key INTEGER PRIMARY KEY, path TEXT, written INTEGER, sum INTEGER, bytes BLOB);
    CREATE INDEX IF NOT EXISTS blobs_by_path ON blobs (path, written);
    CREATE TABLE IF NOT EXISTS glances (path TEXT UNIQUE, key INTEGER, sum INTEGER, bytes BLOB);
    CREATE TABLE IF NOT EXISTS summaries (path TEXT UNIQUE, key INTEGER, sum INTEGER, bytes BLOB);";

/// Enough to switch between a few branches without parsing again.
const VERSIONS_PER_PATH: u32 = 4;
const BATCH_BYTES: usize = 4 << 20;
const PATIENCE: Duration = Duration::from_millis(500);
/// How long it is left alone once that has run out, or a question would wait again for each of its files.
const REST: Duration = Duration::from_secs(10);

/// Where a row is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// Large rows, read one by one. A path keeps its latest few.
    Blobs,
    /// These two hold small rows, read all at once. A path keeps one on each.
    Glances,
    Summaries,
}

impl Shelf {
    fn table(self) -> &'static str {
        match self {
            Shelf::Blobs => "blobs",
            Shelf::Glances => "glances",
            Shelf::Summaries => "summaries",
        }
    }
}

/// The rows of one shelf, by key.
pub type Notes = FxHashMap<u64, Vec<u8>>;

struct Row {
    shelf: Shelf,
    path: String,
    key: u64,
    bytes: Vec<u8>,
}

pub struct Cache {
    file: PathBuf,
    is_new: bool,
    /// `None` until it is needed, and after a fault.
    connection: Mutex<Option<Connection>>,
    found_locked: Mutex<Option<Instant>>,
    unwritten: Mutex<(Vec<Row>, usize)>,
}

impl Cache {
    /// The cache of one project for one version of the program. Opens nothing yet.
    pub fn new(folder: &Path, project: u64, version: u64) -> Self {
        let (file, is_new) = disposable::place(folder, project, version);
        Self {
            file,
            is_new,
            connection: Mutex::default(),
            found_locked: Mutex::default(),
            unwritten: Mutex::default(),
        }
    }

    /// Whether no earlier run had written to it.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    pub fn blob(&self, key: u64) -> Option<Vec<u8>> {
        let (sum, bytes) = self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT sum, bytes FROM blobs WHERE key = ?")?;
            select.query_row([key.cast_signed()], |row| <(i64, Vec<u8>)>::try_from(row)).optional()
        })??;
        (sum == checksum(key, &bytes)).then_some(bytes)
    }

    pub fn notes(&self, shelf: Shelf) -> Notes {
        let notes = self.read(|connection| {
            let mut select = connection.prepare(&format!("SELECT key, sum, bytes FROM {}", shelf.table()))?;
            let rows = select.query_map([], |row| <(i64, i64, Vec<u8>)>::try_from(row))?;
            rows.collect::<Result<Vec<_>, _>>()
        });
        let notes = notes.into_iter().flatten().map(|(key, sum, bytes)| (key.cast_unsigned(), sum, bytes));
        notes
            .filter(|(key, sum, bytes)| *sum == checksum(*key, bytes))
            .map(|(key, _, bytes)| (key, bytes))
            .collect()
    }

    /// The row is written with the next batch.
    pub fn keep(&self, shelf: Shelf, path: &str, key: u64, bytes: Vec<u8>) {
        let mut unwritten = self.unwritten.lock();
        unwritten.1 += bytes.len();
        unwritten.0.push(Row { shelf, path: path.to_owned(), key, bytes });
        if unwritten.1 > BATCH_BYTES {
            drop(unwritten);
            self.flush();
        }
    }

    pub fn flush(&self) {
        let (rows, _) = std::mem::take(&mut *self.unwritten.lock());
        if !rows.is_empty()
            && self.with(|connection| write(connection, &rows)).is_none()
            && !self.file.exists()
        {
            self.with(|connection| write(connection, &rows));
        }
    }

    /// Drops what is kept about the files that have notes and are gone.
    pub fn forget(&self, is_gone: impl Fn(&str) -> bool) {
        let noted = self.read(|connection| {
            let mut select = connection.prepare("SELECT path FROM glances")?;
            select.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()
        });
        self.forget_paths(&Vec::from_iter(
            noted.iter().flatten().map(String::as_str).filter(|path| is_gone(path)),
        ));
    }

    pub fn forget_paths(&self, paths: &[&str]) {
        if paths.is_empty() {
            return;
        }
        self.read(|connection| {
            let transaction = connection.transaction()?;
            for table in [Shelf::Blobs, Shelf::Glances, Shelf::Summaries].map(Shelf::table) {
                let mut delete = transaction.prepare(&format!("DELETE FROM {table} WHERE path = ?"))?;
                paths.iter().try_for_each(|path| delete.execute([path]).map(drop))?;
            }
            transaction.commit()
        });
    }

    /// Like [`Self::with`], but it does not make a database only to find it empty.
    fn read<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Option<T> {
        if self.is_new && self.connection.lock().is_none() { None } else { self.with(work) }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Option<T> {
        let mut slot = self.connection.lock();
        if self.found_locked.lock().is_some_and(|then| then.elapsed() < REST) {
            return None;
        }
        let outcome = slot.take().map_or_else(|| open(&self.file), Ok).and_then(|it| work(slot.insert(it)));
        let outcome = outcome.map_err(Cause::from);
        if let Err(cause) = &outcome {
            *slot = None;
            *self.found_locked.lock() = cause.is_busy().then(Instant::now);
            if !cause.is_passing() {
                // If this fails too, the next use tries again.
                let _ = fs::remove_file(&self.file);
            }
        }
        outcome.ok()
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.flush();
    }
}

fn open(file: &Path) -> rusqlite::Result<Connection> {
    // Opening reports a folder that could not be made.
    let _ = file.parent().map(fs::create_dir_all);
    let connection = Connection::open(file)?;
    connection.busy_timeout(PATIENCE)?;
    connection.execute_batch(SCHEMA)?;
    Ok(connection)
}

fn write(connection: &mut Connection, rows: &[Row]) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for Row { shelf, path, key, bytes } in rows {
        let values = params![key.cast_signed(), path, checksum(*key, bytes), bytes];
        let insert = match shelf {
            Shelf::Blobs => {
                let make_room = "DELETE FROM blobs WHERE key IN
                    (SELECT key FROM blobs WHERE path = ? ORDER BY written DESC LIMIT -1 OFFSET ?)";
                transaction.prepare_cached(make_room)?.execute(params![path, VERSIONS_PER_PATH - 1])?;
                "REPLACE INTO blobs (key, path, sum, bytes, written) VALUES (?, ?, ?, ?, unixepoch())"
            }
            Shelf::Glances => "REPLACE INTO glances (key, path, sum, bytes) VALUES (?, ?, ?, ?)",
            Shelf::Summaries => "REPLACE INTO summaries (key, path, sum, bytes) VALUES (?, ?, ?, ?)",
        };
        transaction.prepare_cached(insert)?.execute(values)?;
    }
    transaction.commit()
}

fn checksum(key: u64, bytes: &[u8]) -> i64 {
    xxh3_64_with_seed(bytes, key).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(folder: &Path) -> PathBuf {
        let cache = Cache::new(folder, 1, 1);
        cache.keep(Shelf::Blobs, "a", 7, b"the facts of a".to_vec());
        cache.keep(Shelf::Glances, "a", 8, b"old".to_vec());
        cache.keep(Shelf::Glances, "a", 9, b"new".to_vec());
        cache.file.clone()
    }

    #[test]
    fn rows_outlive_the_process_but_not_the_version() {
        let folder = tempfile::tempdir().unwrap();
        filled(folder.path());
        let cache = Cache::new(folder.path(), 1, 1);
        assert_eq!(cache.blob(7).unwrap(), b"the facts of a");
        assert_eq!(cache.notes(Shelf::Glances), FxHashMap::from_iter([(9, b"new".to_vec())]));
        assert_eq!(Cache::new(folder.path(), 1, 2).blob(7), None);

        cache.forget(|path| path == "a");
        assert_eq!((cache.blob(7), cache.notes(Shelf::Glances).len()), (None, 0));
    }

    #[test]
    fn a_changed_byte_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let file = filled(folder.path());
        let mut bytes = fs::read(&file).unwrap();
        let at = bytes.windows(5).position(|it| it == b"facts").unwrap();
        bytes[at] = b'p';
        fs::write(&file, bytes).unwrap();
        assert_eq!(Cache::new(folder.path(), 1, 1).blob(7), None);
    }

    #[test]
    fn a_ruined_file_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(filled(folder.path()), [0xAB; 9000]).unwrap();
        filled(folder.path());
        assert!(Cache::new(folder.path(), 1, 1).blob(7).is_some());
    }

    #[test]
    fn a_path_keeps_only_its_latest_versions() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path(), 1, 1);
        (0..10).for_each(|key| cache.keep(Shelf::Blobs, "a", key, vec![1]));
        cache.flush();
        assert_eq!((0..10).filter_map(|key| cache.blob(key)).count(), VERSIONS_PER_PATH as usize);
    }
}
