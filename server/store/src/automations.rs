//! The automations of all of the user's projects, in one place so that one daemon can run them.

use std::path::Path;
use std::sync::Arc;

use rusqlite::params;

use crate::StoreError;
use crate::database::{Claim, Database};
use crate::history::now;

const FILE: &str = "automations.sqlite";
const MIGRATIONS: &[&str] = &[include_str!("automations/1.sql")];
const KEPT_RUNS: u32 = 200;

/// Cheap to clone.
#[derive(Clone)]
pub struct Automations(Arc<Database>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AutomationRow {
    pub id: i64,
    pub project: String,
    pub name: String,
    pub definition: String,
    pub is_paused: bool,
    pub due: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AutomationRunRow {
    pub started: i64,
    pub outcome: Option<String>,
    pub detail: String,
    pub conversation: Option<String>,
}

impl Automations {
    pub fn open(data_folder: &Path) -> Result<Self, StoreError> {
        Database::open(data_folder.join(FILE), MIGRATIONS, None).map(Arc::new).map(Self)
    }

    /// `None` if the user has never had one, so that looking creates nothing.
    pub fn existing(data_folder: &Path) -> Result<Option<Self>, StoreError> {
        data_folder.join(FILE).exists().then(|| Self::open(data_folder)).transpose()
    }

    /// One project's or all, by name.
    pub fn list(&self, project: Option<&str>) -> Result<Vec<AutomationRow>, StoreError> {
        self.0.select(
            "SELECT * FROM automations WHERE ?1 ISNULL OR project = ?1 ORDER BY name",
            [project],
            |row| {
                let (id, project, name, definition, is_paused, due) = row.try_into()?;
                Ok(AutomationRow { id, project, name, definition, is_paused, due })
            },
        )
    }

    pub fn add(
        &self,
        project: &str,
        name: &str,
        definition: &str,
        due: Option<i64>,
    ) -> Result<(), StoreError> {
        let insert = "INSERT INTO automations (project, name, definition, due) VALUES (?, ?, ?, ?)";
        self.0.execute(insert, params![project, name, definition, due])
    }

    pub fn redefine(&self, id: i64, definition: &str) -> Result<(), StoreError> {
        self.0.execute("UPDATE automations SET definition = ? WHERE id = ?", params![definition, id])
    }

    pub fn set_due(&self, id: i64, due: Option<i64>) -> Result<(), StoreError> {
        self.0.execute("UPDATE automations SET due = ? WHERE id = ?", params![due, id])
    }

    pub fn set_paused(&self, id: i64, is_paused: bool) -> Result<(), StoreError> {
        self.0.execute("UPDATE automations SET paused = ? WHERE id = ?", params![is_paused, id])
    }

    pub fn delete(&self, id: i64) -> Result<(), StoreError> {
        self.0.execute("DELETE FROM automations WHERE id = ?", [id])
    }

    /// It is held for as long as the automation runs. `None` if it is running.
    pub fn claim(&self, id: i64) -> Result<Option<Claim>, StoreError> {
        self.0.claim(&id.to_string())
    }

    /// Returns the run's id. With `next`, it also makes that the time when `row` is due, and begins no run unless
    /// `row` is still as it was read: of two processes that find it due, one gets it.
    pub fn begin_run(
        &self,
        row: &AutomationRow,
        next: Option<Option<i64>>,
    ) -> Result<Option<i64>, StoreError> {
        self.0.transact(|connection| {
            let advance = "UPDATE automations SET due = ? WHERE id = ? AND due = ? AND definition = ? AND NOT paused";
            if let Some(next) = next
                && connection.execute(advance, params![next, row.id, row.due, row.definition])? == 0
            {
                return Ok(None);
            }
            let prune = "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE automation = ? ORDER BY id DESC LIMIT -1 OFFSET ?)";
            connection.execute(prune, params![row.id, KEPT_RUNS - 1])?;
            let mut insert = connection.prepare("INSERT INTO runs (automation, started) VALUES (?, ?)")?;
            Ok(Some(insert.insert(params![row.id, now()])?))
        })
    }

    pub fn end_run(
        &self,
        run: i64,
        outcome: &str,
        detail: &str,
        conversation: Option<&str>,
    ) -> Result<(), StoreError> {
        let update = "UPDATE runs SET outcome = ?, detail = ?, conversation = ? WHERE id = ?";
        self.0.execute(update, params![outcome, detail, conversation, run])
    }

    /// The latest first.
    pub fn runs(&self, id: i64, limit: u32) -> Result<Vec<AutomationRunRow>, StoreError> {
        let select = "SELECT started, outcome, detail, conversation FROM runs WHERE automation = ? ORDER BY id DESC LIMIT ?";
        self.0.select(select, params![id, limit], |row| {
            let (started, outcome, detail, conversation) = row.try_into()?;
            Ok(AutomationRunRow { started, outcome, detail, conversation })
        })
    }
}
