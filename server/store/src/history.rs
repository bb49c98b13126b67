//! One project's conversations, with their runs, messages and events, and its audit log.

mod capabilities;
mod delegation;
mod spending;

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, OptionalExtension, params};

pub use capabilities::{JudgedRun, TrialRow, Uses};
pub use delegation::{PlanRow, WorktreeRow};
pub use spending::{RunRow, Spending};

use crate::database::{Claim, Database};
use crate::error::Cause;
use crate::{ProjectData, StoreError};

const MIGRATIONS: &[&str] = &[
    include_str!("history/1.sql"),
    include_str!("history/2.sql"),
    include_str!("history/3.sql"),
    include_str!("history/4.sql"),
];

/// Cheap to clone.
#[derive(Clone)]
pub struct History(Arc<Database>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConversationRow {
    pub id: String,
    pub title: String,
    pub name: Option<String>,
    pub updated: i64,
    pub runs: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AuditRow {
    pub at: i64,
    pub action: String,
    pub subject: String,
    pub outcome: String,
}

impl History {
    pub fn open(data: &ProjectData) -> Result<Self, StoreError> {
        Database::open(data.join("history.sqlite"), MIGRATIONS, Some(data.notices.clone()))
            .map(Arc::new)
            .map(Self)
    }

    /// One that is gone when the process ends.
    pub fn in_memory() -> Self {
        Self(Database::in_memory(MIGRATIONS).into())
    }

    /// Keeps a conversation, a plan or a worktree from other processes while the value lives. `None` if one of them has it.
    pub fn claim(&self, name: &str) -> Result<Option<Claim>, StoreError> {
        self.0.claim(name)
    }

    /// The latest first.
    pub fn conversations(&self) -> Result<Vec<ConversationRow>, StoreError> {
        self.conversations_with(None)
    }

    /// The one of this id, even a helper's, or else the user's own.
    pub fn conversations_with(&self, id: Option<&str>) -> Result<Vec<ConversationRow>, StoreError> {
        let select = "SELECT id, title, name, updated, (SELECT count(*) FROM runs WHERE conversation = c.id)
            FROM conversations c WHERE iif(?1 ISNULL, parent ISNULL, id = ?1) ORDER BY updated DESC, rowid DESC";
        self.0.select(select, [id], |row| {
            let (id, title, name, updated, runs) = row.try_into()?;
            Ok(ConversationRow { id, title, name, updated, runs })
        })
    }

    /// Takes the name from any other conversation that has it. One that is not stored yet is now.
    pub fn set_name(&self, conversation: &str, name: &str) -> Result<(), StoreError> {
        self.0.transact(|connection| {
            touch(connection, conversation, "")?;
            connection.execute("UPDATE conversations SET name = NULL WHERE name = ?", [name])?;
            connection.execute("UPDATE conversations SET name = ? WHERE id = ?", [name, conversation])?;
            Ok(())
        })
    }

    /// Returns the run's id. A conversation keeps the first title that it is given.
    pub fn begin_run(&self, conversation: &str, title: &str) -> Result<i64, StoreError> {
        self.0.transact(|connection| {
            touch(connection, conversation, title)?;
            let insert = "INSERT INTO runs (conversation, started) VALUES (?, ?)";
            Ok(connection.prepare_cached(insert)?.insert(params![conversation, now()])?)
        })
    }

    pub fn set_model(&self, run: i64, model: &str) -> Result<(), StoreError> {
        self.0.execute("UPDATE runs SET model = ? WHERE id = ?", params![model, run])
    }

    pub fn set_steps(&self, run: i64, steps: &str) -> Result<(), StoreError> {
        self.0.execute("UPDATE runs SET steps = ? WHERE id = ?", params![steps, run])
    }

    /// The latest step list of any of the conversation's runs.
    pub fn steps(&self, conversation: &str) -> Result<Option<String>, StoreError> {
        self.text(
            "SELECT steps FROM runs WHERE conversation = ? AND steps NOTNULL ORDER BY id DESC",
            conversation,
        )
    }

    pub fn set_context(&self, run: i64, task: &str, record: &str) -> Result<(), StoreError> {
        self.0.execute("UPDATE runs SET task = ?, context = ? WHERE id = ?", params![task, record, run])
    }

    /// The record of the conversation's latest run that has one.
    pub fn context(&self, conversation: &str) -> Result<Option<String>, StoreError> {
        self.text(
            "SELECT context FROM runs WHERE conversation = ? AND context NOTNULL ORDER BY id DESC",
            conversation,
        )
    }

    pub fn reads(&self, conversation: &str) -> Result<Option<String>, StoreError> {
        self.text("SELECT reads FROM conversations WHERE id = ?", conversation)
    }

    pub fn set_reads(&self, conversation: &str, reads: &str) -> Result<(), StoreError> {
        self.0.execute("UPDATE conversations SET reads = ? WHERE id = ?", [reads, conversation])
    }

    pub fn add_message(&self, run: i64, body: &str) -> Result<(), StoreError> {
        self.add_body("INSERT INTO messages (run, body, artifact) VALUES (?, ?, ?)", run, body)
    }

    pub fn add_event(&self, run: i64, body: &str) -> Result<(), StoreError> {
        self.add_body("INSERT INTO events (run, body, artifact) VALUES (?, ?, ?)", run, body)
    }

    fn add_body(&self, insert: &str, run: i64, body: &str) -> Result<(), StoreError> {
        let name = format!("{:032x}.json", xxhash_rust::xxh3::xxh3_128(body.as_bytes()));
        let is_spilled = self.0.spill(&name, body.as_bytes()).map_err(|error| self.0.error(error))?;
        self.0.execute(insert, params![run, (!is_spilled).then_some(body), is_spilled.then_some(name)])
    }

    /// Every message of the conversation, oldest first.
    pub fn messages(&self, conversation: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.0.read(|connection| {
            let mut select = connection.prepare_cached(
                "SELECT body, artifact FROM messages JOIN runs ON runs.id = run
                 WHERE conversation = ? ORDER BY messages.id",
            )?;
            let rows =
                select.query_map([conversation], |row| <(Option<String>, Option<String>)>::try_from(row))?;
            rows.map(|row| match row? {
                (_, Some(artifact)) => Ok(self.0.spilled(&artifact)?),
                (body, None) => Ok(body.unwrap_or_default().into_bytes()),
            })
            .collect()
        })
    }

    pub fn audit(
        &self,
        conversation: Option<&str>,
        action: &str,
        subject: &str,
        outcome: &str,
    ) -> Result<(), StoreError> {
        self.0.execute(
            "INSERT INTO audit (at, conversation, action, subject, outcome) VALUES (?, ?, ?, ?, ?)",
            params![now(), conversation, action, subject, outcome],
        )
    }

    /// Oldest first. Without a conversation, the whole project's.
    pub fn audit_log(&self, conversation: Option<&str>) -> Result<Vec<AuditRow>, StoreError> {
        let select =
            "SELECT at, action, subject, outcome FROM audit WHERE ?1 ISNULL OR conversation = ?1 ORDER BY id";
        self.0.select(select, [conversation], |row| {
            let (at, action, subject, outcome) = row.try_into()?;
            Ok(AuditRow { at, action, subject, outcome })
        })
    }

    /// In the order in which they were last added.
    pub fn list(&self, name: &str) -> Result<Vec<String>, StoreError> {
        self.0.select("SELECT item FROM lists WHERE name = ? ORDER BY rowid", [name], |row| row.get(0))
    }

    pub fn add_to_list(&self, name: &str, item: &str) -> Result<(), StoreError> {
        self.0.execute("REPLACE INTO lists VALUES (?, ?)", [name, item])
    }

    pub fn set_list(&self, name: &str, items: &[String]) -> Result<(), StoreError> {
        self.0.transact(|connection| {
            connection.execute("DELETE FROM lists WHERE name = ?", [name])?;
            for item in items {
                connection.execute("REPLACE INTO lists VALUES (?, ?)", [name, item])?;
            }
            Ok(())
        })
    }

    fn text(&self, select: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.0.read(|connection| Ok(connection.query_row(select, [key], |row| row.get(0)).optional()?))
    }
}

fn touch(connection: &Connection, conversation: &str, title: &str) -> Result<(), Cause> {
    let upsert = "INSERT INTO conversations (id, title, updated) VALUES (?1, ?2, ?3)
        ON CONFLICT (id) DO UPDATE SET updated = ?3, title = iif(title = '', ?2, title)";
    connection.prepare_cached(upsert)?.execute(params![conversation, title, now()])?;
    Ok(())
}

/// In milliseconds since 1970.
pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::database::INLINE_BYTES;

    #[test]
    fn a_large_message_stays_on_disk_and_comes_back_in_its_place() {
        let folder = tempfile::tempdir().unwrap();
        let data = ProjectData::new(folder.path(), Path::new("/project"));
        let (history, large) = (History::open(&data).unwrap(), "x".repeat(INLINE_BYTES + 1));
        let run = history.begin_run("a", "title").unwrap();
        ["first", &large, "last"].iter().for_each(|body| history.add_message(run, body).unwrap());

        let messages = History::open(&data).unwrap().messages("a").unwrap();
        assert_eq!(messages, ["first", &large, "last"].map(str::as_bytes));
        assert_eq!(data.join("history").read_dir().unwrap().count(), 1);
    }

    #[test]
    fn the_audit_log_can_only_grow() {
        let history = History::in_memory();
        history.audit(None, "bash", "ls", "done").unwrap();
        for statement in ["DELETE FROM audit", "UPDATE audit SET subject = ''"] {
            assert!(history.0.execute(statement, []).unwrap_err().to_string().contains("append-only"));
        }
    }
}
