//! Durable notes: those of one project, or the user's own. Only [`Notebook::purge`] ever loses a text.

use std::path::{Path, PathBuf};

use rusqlite::params;

use crate::database::Database;
use crate::history::now;
use crate::{Notices, ProjectData, StoreError};

const MIGRATIONS: &[&str] = &[include_str!("notebook/1.sql")];
const FILE: &str = "memory.sqlite";

pub struct Notebook(Database);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NoteRow {
    pub id: i64,
    pub title: String,
    pub text: String,
    pub sources: String,
    pub is_by_model: bool,
    pub saved: i64,
    pub is_deleted: bool,
}

impl Notebook {
    /// The file of a project's notebook.
    pub fn of_project(data: &ProjectData) -> PathBuf {
        data.join(FILE)
    }

    /// The file of the one that every project sees.
    pub fn of_user(data_folder: &Path) -> PathBuf {
        data_folder.join(FILE)
    }

    pub fn open(file: PathBuf, notices: &Notices) -> Result<Self, StoreError> {
        Database::open(file, MIGRATIONS, Some(notices.clone())).map(Self)
    }

    /// Deleted ones too, oldest first.
    pub fn notes(&self) -> Result<Vec<NoteRow>, StoreError> {
        let select = "SELECT id, title, text, sources, by_model, saved, deleted FROM notes ORDER BY id";
        self.0.select(select, [], |row| {
            let (id, title, text, sources, is_by_model, saved, is_deleted) = row.try_into()?;
            Ok(NoteRow { id, title, text, sources, is_by_model, saved, is_deleted })
        })
    }

    /// Adds a note, or replaces the one with this `key`. Returns its id.
    pub fn save(&self, key: &str, note: &NoteRow) -> Result<i64, StoreError> {
        self.0.transact(|connection| {
            let keep = "INSERT INTO earlier SELECT id, text, saved FROM notes WHERE key = ? AND text != ?";
            connection.execute(keep, [key, &note.text])?;
            let values = params![key, note.title, note.text, note.sources, note.is_by_model, now()];
            // An upsert would use up an id each time.
            let update = "UPDATE notes SET title = ?2, text = ?3, sources = ?4, by_model = ?5, saved = ?6,
                deleted = 0 WHERE key = ?1";
            if connection.execute(update, values)? == 0 {
                connection.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)", values)?;
            }
            Ok(connection.query_one("SELECT id FROM notes WHERE key = ?", [key], |row| row.get(0))?)
        })
    }

    /// Each text with the time at which it was saved, the latest first.
    pub fn earlier(&self, id: i64) -> Result<Vec<(String, i64)>, StoreError> {
        self.0.select("SELECT text, saved FROM earlier WHERE note = ? ORDER BY rowid DESC", [id], |row| {
            row.try_into()
        })
    }

    pub fn set_sources(&self, id: i64, sources: &str) -> Result<(), StoreError> {
        self.0.execute("UPDATE notes SET sources = ?, saved = ? WHERE id = ?", params![sources, now(), id])
    }

    pub fn set_deleted(&self, id: i64, is_deleted: bool) -> Result<(), StoreError> {
        self.0.execute("UPDATE notes SET deleted = ? WHERE id = ?", params![is_deleted, id])
    }

    /// Its texts are overwritten on disk too.
    pub fn purge(&self, id: i64) -> Result<(), StoreError> {
        self.0.execute("DELETE FROM notes WHERE id = ?", [id])?;
        self.0.write(|connection| Ok(connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?))
    }
}
