//! The words of one project's files, in chunks. It holds terms and line numbers, and no text.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, Row, TransactionBehavior, params};

use crate::StoreError;
use crate::disposable::Disposable;
use crate::word_index::any_of;

const SCHEMA: &str = "
    PRAGMA cache_size = -32000;
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp INTEGER, hash TEXT, skipped TEXT);
    CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, file INTEGER, line, end_line, name, digest);
    CREATE INDEX IF NOT EXISTS chunks_by_file ON chunks (file);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(place, title, body, content = '', contentless_delete = 1);";

const PASSAGE: &str = "path, line, end_line, name, digest";
/// A path is under `?1` if it is that file or in that folder. Every path is under the empty one.
const IS_UNDER: &str = "(?1 = '' OR path = ?1 OR substr(path, 1, length(?1) + 1) = ?1 || '/')";

pub struct TextIndex(Disposable);

/// Which version of a file the index has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stored {
    /// `None` if only its content can tell whether it has changed.
    pub stamp: Option<u64>,
    pub hash: String,
    /// Why it has no chunks, if that is worth saying.
    pub skipped: Option<String>,
}

pub struct FileRow {
    pub path: String,
    pub version: Stored,
    /// The terms of its path.
    pub place: String,
    /// `None` keeps those that are there.
    pub chunks: Option<Vec<ChunkRow>>,
}

pub struct ChunkRow {
    pub lines: (u32, u32),
    pub name: String,
    /// What its vector is kept under.
    pub digest: u64,
    pub title: String,
    pub body: String,
}

/// A chunk as it is found.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub path: String,
    pub lines: (u32, u32),
    pub name: String,
    pub digest: u64,
    /// BM25. More is better.
    pub score: f64,
}

impl Passage {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (path, line, end_line, name, digest, score): (_, _, _, _, i64, _) = row.try_into()?;
        Ok(Self { path, lines: (line, end_line), name, digest: digest.cast_unsigned(), score })
    }
}

impl TextIndex {
    pub fn new(folder: &Path, project: u64, version: u64) -> Self {
        Self(Disposable::new(folder, project, version, SCHEMA))
    }

    pub fn is_unmade(&self) -> bool {
        self.0.is_unmade()
    }

    pub fn start_from(&self, other: &Self) {
        self.0.start_from(&other.0);
    }

    pub fn files(&self) -> Result<HashMap<String, Stored>, StoreError> {
        self.0.with(|connection| {
            let mut select = connection.prepare_cached("SELECT path, stamp, hash, skipped FROM files")?;
            let rows = select.query_map([], |row| {
                let (path, stamp, hash, skipped): (_, Option<i64>, _, _) = row.try_into()?;
                Ok((path, Stored { stamp: stamp.map(i64::cast_unsigned), hash, skipped }))
            })?;
            rows.collect()
        })
    }

    pub fn write(&self, files: &[FileRow], gone: &[String]) -> Result<(), StoreError> {
        if files.is_empty() && gone.is_empty() {
            return Ok(());
        }
        self.0.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            gone.iter().try_for_each(|path| remove(&transaction, path))?;
            files.iter().try_for_each(|file| add(&transaction, file))?;
            transaction.commit()
        })
    }

    /// The best chunks with any of `terms` at or under a path. `unsaved` stands in for what is stored.
    pub fn best(
        &self,
        unsaved: &[FileRow],
        under: &str,
        terms: &[String],
        limit: u32,
    ) -> Result<Vec<Passage>, StoreError> {
        let select = format!(
            "SELECT {PASSAGE}, -bm25(words, 1, 6, 1) AS score
             FROM words CROSS JOIN chunks ON chunks.id = words.rowid CROSS JOIN files ON files.id = file
             WHERE words MATCH ?2 AND {IS_UNDER} ORDER BY score DESC, path, line LIMIT ?3"
        );
        self.select(unsaved, &select, params![under, any_of(terms), limit])
    }

    /// In the order of their paths and lines.
    pub fn all(&self, unsaved: &[FileRow], under: &str) -> Result<Vec<Passage>, StoreError> {
        let select = format!(
            "SELECT {PASSAGE}, 0.0 FROM files JOIN chunks ON file = files.id WHERE {IS_UNDER} ORDER BY path, line"
        );
        self.select(unsaved, &select, params![under])
    }

    /// Unsaved text is written and rolled back: it is ranked with the rest, and no other process ever sees it.
    fn select(
        &self,
        unsaved: &[FileRow],
        select: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<Passage>, StoreError> {
        self.0.with(|connection| {
            let behavior = if unsaved.is_empty() {
                TransactionBehavior::Deferred
            } else {
                TransactionBehavior::Immediate
            };
            let transaction = connection.transaction_with_behavior(behavior)?;
            unsaved.iter().try_for_each(|file| add(&transaction, file))?;
            transaction.prepare_cached(select)?.query_map(values, Passage::read)?.collect()
        })
    }
}

fn remove(connection: &Connection, path: &str) -> rusqlite::Result<()> {
    let mut select = connection
        .prepare_cached("SELECT chunks.id FROM files JOIN chunks ON file = files.id WHERE path = ?")?;
    for id in select.query_map([path], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()? {
        connection.prepare_cached("DELETE FROM words WHERE rowid = ?")?.execute([id])?;
        connection.prepare_cached("DELETE FROM chunks WHERE id = ?")?.execute([id])?;
    }
    connection.prepare_cached("DELETE FROM files WHERE path = ?")?.execute([path]).map(drop)
}

fn add(connection: &Connection, FileRow { path, version, place, chunks }: &FileRow) -> rusqlite::Result<()> {
    let stamp = version.stamp.map(u64::cast_signed);
    let Some(chunks) = chunks else {
        let mut update =
            connection.prepare_cached("UPDATE files SET stamp = ? WHERE path = ? AND hash = ?")?;
        return update.execute(params![stamp, path, version.hash]).map(drop);
    };
    remove(connection, path)?;
    let mut insert = connection.prepare_cached("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)")?;
    let file = insert.insert(params![path, stamp, version.hash, version.skipped])?;
    let mut add_chunk = connection.prepare_cached("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)")?;
    let mut add_words =
        connection.prepare_cached("INSERT INTO words (rowid, place, title, body) VALUES (?, ?, ?, ?)")?;
    for ChunkRow { lines, name, digest, title, body } in chunks {
        let id = add_chunk.insert(params![file, lines.0, lines.1, name, digest.cast_signed()])?;
        add_words.execute(params![id, place, title, body])?;
    }
    Ok(())
}
