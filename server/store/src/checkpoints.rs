//! One project's checkpoints: what each task changed, and the contents that it takes to go back.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use rusqlite::{OptionalExtension, Row, params};

use crate::database::{Database, make_folder_for};
use crate::history::now;
use crate::{ProjectData, StoreError};

const MIGRATIONS: &[&str] = &[include_str!("checkpoints/1.sql")];
const INTENT: &str = "intent.json";

/// As long as the id of a git object, so that one can serve for both.
pub type ContentId = [u8; 20];

pub struct Checkpoints(Database);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckpointRow {
    pub id: u32,
    pub title: String,
    pub at: i64,
    /// Or why there is none.
    pub manifest: Result<ContentId, String>,
    pub is_in_command: bool,
    /// Higher for a later undo.
    pub undone: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub content: ContentId,
    pub mode: u32,
}

/// One step in the life of one file. `None` is no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangeRow {
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// How many of the folders above the file were made for it.
    pub new_folders: u32,
    /// Why its contents were not kept.
    pub uncopied: Option<String>,
    pub is_undone: bool,
}

impl Checkpoints {
    pub fn open(data: &ProjectData) -> Result<Self, StoreError> {
        let checkpoints =
            Self(Database::open(data.join("checkpoints.sqlite"), MIGRATIONS, Some(data.notices.clone()))?);
        if let Ok(title) = fs::read(missed_note(data)) {
            checkpoints.begin(&String::from_utf8_lossy(&title), "the store could not be used")?;
            fs::remove_file(missed_note(data)).map_err(|error| checkpoints.0.error(error))?;
        }
        Ok(checkpoints)
    }

    pub fn in_memory() -> Self {
        Self(Database::in_memory(MIGRATIONS))
    }

    pub fn is_on_disk(&self) -> bool {
        self.0.beside("").is_some()
    }

    /// Leaves word of a task for a database that could not be told, so that it is not taken to be up to date.
    pub fn note_missed(data: &ProjectData, title: &str) {
        // The user has been told that there is no checkpoint, which is all that is left to do if this fails.
        // It is written in place, since a full disk may still take an empty file.
        let note = missed_note(data);
        let _ = make_folder_for(&note).and_then(|_| fs::write(&note, title));
    }

    /// Adds a checkpoint that is `missing` until it is given its manifest.
    pub fn begin(&self, title: &str, missing: &str) -> Result<u32, StoreError> {
        let insert = "INSERT INTO checkpoints (title, at, missing) VALUES (?, ?, ?) RETURNING id";
        self.0.write(|it| Ok(it.query_one(insert, params![title, now(), missing], |row| row.get(0))?))
    }

    pub fn set_manifest(&self, id: u32, manifest: Result<ContentId, &str>) -> Result<(), StoreError> {
        let update = "UPDATE checkpoints SET manifest = ?, missing = ? WHERE id = ?";
        self.0.execute(update, params![manifest.ok(), manifest.err(), id])
    }

    pub fn set_in_command(&self, id: u32, is_in_command: bool) -> Result<(), StoreError> {
        self.0.execute("UPDATE checkpoints SET is_in_command = ? WHERE id = ?", params![is_in_command, id])
    }

    /// The latest first.
    pub fn list(&self) -> Result<Vec<CheckpointRow>, StoreError> {
        let select = "SELECT id, title, at, manifest, missing, is_in_command, undone FROM checkpoints ORDER BY id DESC";
        self.0.select(select, [], |row| {
            let (id, title, at, manifest, missing, is_in_command, undone): (
                _,
                _,
                _,
                Option<_>,
                Option<_>,
                _,
                _,
            ) = row.try_into()?;
            let manifest = manifest.ok_or(missing.unwrap_or_default());
            Ok(CheckpointRow { id, title, at, manifest, is_in_command, undone })
        })
    }

    pub fn add_changes(&self, id: u32, changes: &[ChangeRow]) -> Result<(), StoreError> {
        self.0.transact(|connection| {
            let mut insert = connection.prepare_cached(
                "INSERT INTO changes (checkpoint, path, before, before_mode, after, after_mode, new_folders, uncopied)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            )?;
            for ChangeRow { path, before, after, new_folders, uncopied, .. } in changes {
                let [before, after] = [before, after].map(|it| it.map(|it| (it.content, it.mode)).unzip());
                insert.execute(params![id, path, before.0, before.1, after.0, after.1, new_folders, uncopied])?;
            }
            Ok(())
        })
    }

    /// Takes back the last `count` changes, which turned out not to have been made.
    pub fn retract_changes(&self, id: u32, count: u32) -> Result<(), StoreError> {
        let delete = "DELETE FROM changes WHERE id IN
            (SELECT id FROM changes WHERE checkpoint = ? ORDER BY id DESC LIMIT ?)";
        self.0.execute(delete, [id, count])
    }

    /// By path, and for each path oldest first.
    pub fn changes(&self, id: u32) -> Result<Vec<ChangeRow>, StoreError> {
        fn version(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<Version>> {
            let (content, mode): (Option<_>, Option<_>) = (row.get(column)?, row.get(column + 1)?);
            Ok(content.zip(mode).map(|(content, mode)| Version { content, mode }))
        }
        let select = "SELECT path, before, before_mode, after, after_mode, new_folders, uncopied, is_undone
            FROM changes WHERE checkpoint = ? ORDER BY path, id";
        self.0.select(select, [id], |row| {
            Ok(ChangeRow {
                path: row.get(0)?,
                before: version(row, 1)?,
                after: version(row, 3)?,
                new_folders: row.get(5)?,
                uncopied: row.get(6)?,
                is_undone: row.get(7)?,
            })
        })
    }

    /// Notes that these files' changes have been undone, or made again. A command that was cut short has
    /// been reported by then.
    pub fn set_undone(&self, id: u32, paths: &[String], is_undone: bool) -> Result<(), StoreError> {
        self.0.transact(|connection| {
            let paths: HashSet<_> = paths.iter().collect();
            let mut select = connection.prepare("SELECT id, path FROM changes WHERE checkpoint = ?")?;
            let rows = select
                .query_map([id], |row| <(i64, String)>::try_from(row))?
                .collect::<Result<Vec<_>, _>>()?;
            let mut update = connection.prepare("UPDATE changes SET is_undone = ? WHERE id = ?")?;
            for (change, _) in rows.iter().filter(|(_, path)| paths.contains(path)) {
                update.execute(params![is_undone, change])?;
            }
            let update = "UPDATE checkpoints SET is_in_command = 0,
                undone = (SELECT 1 + coalesce(max(undone), 0) FROM checkpoints) WHERE id = ?";
            connection.execute(update, [id])?;
            let update = "UPDATE checkpoints SET undone = NULL
                WHERE id = ?1 AND NOT EXISTS (SELECT * FROM changes WHERE checkpoint = ?1 AND is_undone)";
            Ok(connection.execute(update, [id]).map(drop)?)
        })
    }

    /// Keeps word of an undo or a redo that is about to be made, in place of any earlier one.
    pub fn note_intent(&self, intent: &[u8]) -> Result<(), StoreError> {
        let Some(place) = self.0.beside(INTENT) else { return Ok(()) };
        make_folder_for(&place).and_then(|_| fs::write(&place, intent)).map_err(|error| self.0.error(error))
    }

    /// A kill may have cut it short.
    pub fn intent(&self) -> Option<Vec<u8>> {
        self.0.spilled(INTENT).ok()
    }

    pub fn forget_intent(&self) {
        // Mostly there is none.
        let _ = self.0.beside(INTENT).map(fs::remove_file);
    }

    pub fn add_contents(&self, id: u32, contents: &[(ContentId, Vec<u8>)]) -> Result<(), StoreError> {
        self.0.transact(|connection| {
            let mut renew = connection.prepare_cached("UPDATE contents SET checkpoint = ? WHERE id = ?")?;
            let mut insert = connection.prepare_cached("INSERT INTO contents VALUES (?, ?, ?, ?)")?;
            for (content, bytes) in contents {
                if renew.execute(params![id, content])? == 0 {
                    let inline = (!self.0.spill(&file_name(content), bytes)?).then_some(bytes);
                    insert.execute(params![content, id, bytes.len() as i64, inline])?;
                }
            }
            Ok(())
        })
    }

    pub fn content(&self, content: &ContentId) -> Result<Option<Vec<u8>>, StoreError> {
        self.0.read(|connection| {
            let mut select = connection.prepare_cached("SELECT bytes FROM contents WHERE id = ?")?;
            Ok(match select.query_one([content], |row| row.get(0)).optional()? {
                Some(None) => Some(self.0.spilled(&file_name(content))?),
                found => found.flatten(),
            })
        })
    }

    /// The bytes of all contents.
    pub fn size(&self) -> Result<u64, StoreError> {
        let select = "SELECT total(size) FROM contents";
        self.0.read(|connection| Ok(connection.query_one(select, [], |row| row.get::<_, f64>(0))? as u64))
    }

    pub fn remove(&self, id: u32) -> Result<(), StoreError> {
        self.0.execute("DELETE FROM checkpoints WHERE id = ?", [id])
    }

    /// Removes these checkpoints, and those of their contents that are not `needed`.
    pub fn remove_all(&self, ids: &[u32], needed: &HashSet<ContentId>) -> Result<(), StoreError> {
        self.0.transact(|connection| {
            for id in ids {
                connection.prepare_cached("DELETE FROM checkpoints WHERE id = ?")?.execute([id])?;
            }
            let select = "SELECT id FROM contents WHERE checkpoint NOT IN (SELECT id FROM checkpoints)";
            let mut select = connection.prepare(select)?;
            let old = select.query_map([], |row| row.get(0))?.collect::<Result<Vec<ContentId>, _>>()?;
            for content in old.iter().filter(|content| !needed.contains(*content)) {
                connection.prepare_cached("DELETE FROM contents WHERE id = ?")?.execute([content])?;
                // Most have no file.
                let _ = self.0.beside(&file_name(content)).map(fs::remove_file);
            }
            Ok(())
        })
    }
}

fn missed_note(data: &ProjectData) -> PathBuf {
    data.join("missed-checkpoint")
}

fn file_name(content: &ContentId) -> String {
    content.iter().map(|byte| format!("{byte:02x}")).collect()
}
