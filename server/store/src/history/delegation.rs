//! Helpers, the plans that they are nodes of, and the worktrees that they leave.

use rusqlite::params;

use super::{History, now};
use crate::StoreError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanRow {
    pub id: u32,
    pub nodes: String,
    pub model: Option<String>,
    pub base: Option<String>,
    pub created: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorktreeRow {
    pub name: String,
    pub title: String,
    pub branch: String,
    pub start: String,
    pub needs: Vec<String>,
    pub state: String,
    pub created: i64,
    /// The checkpoint of its integration, or 0 if that had none.
    pub integration: Option<u32>,
}

impl History {
    /// Makes `run` and its conversation a helper's.
    pub fn set_parent(
        &self,
        run: i64,
        conversation: &str,
        parent_run: Option<i64>,
    ) -> Result<(), StoreError> {
        self.0.transact(|connection| {
            connection.execute("UPDATE runs SET parent = ? WHERE id = ?", params![parent_run, run])?;
            let update =
                "UPDATE conversations SET parent = ? WHERE id = (SELECT conversation FROM runs WHERE id = ?)";
            Ok(connection.execute(update, params![conversation, run]).map(drop)?)
        })
    }

    pub fn add_plan(&self, nodes: &str, model: Option<&str>) -> Result<u32, StoreError> {
        let insert = "INSERT INTO plans (nodes, model, created) VALUES (?, ?, ?) RETURNING id";
        self.0.write(|connection| {
            Ok(connection.query_one(insert, params![nodes, model, now()], |row| row.get(0))?)
        })
    }

    pub fn set_plan_base(&self, plan: u32, base: &str) -> Result<(), StoreError> {
        self.0.execute("UPDATE plans SET base = ? WHERE id = ?", params![base, plan])
    }

    /// The latest first.
    pub fn plans(&self) -> Result<Vec<PlanRow>, StoreError> {
        self.0.select("SELECT id, nodes, model, base, created FROM plans ORDER BY id DESC", [], |row| {
            let (id, nodes, model, base, created) = row.try_into()?;
            Ok(PlanRow { id, nodes, model, base, created })
        })
    }

    pub fn end_node(&self, plan: u32, node: &str, ending: &str) -> Result<(), StoreError> {
        self.0.execute("REPLACE INTO plan_nodes VALUES (?, ?, ?)", params![plan, node, ending])
    }

    pub fn node_endings(&self, plan: u32) -> Result<Vec<String>, StoreError> {
        self.0.select("SELECT ending FROM plan_nodes WHERE plan = ?", [plan], |row| row.get(0))
    }

    pub fn keep_worktree(&self, row: &WorktreeRow) -> Result<(), StoreError> {
        let WorktreeRow { name, title, branch, start, needs, state, created, integration } = row;
        let values = params![name, title, branch, start, needs.join("\n"), state, created, integration];
        self.0.execute("REPLACE INTO worktrees VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
    }

    pub fn forget_worktree(&self, name: &str) -> Result<(), StoreError> {
        self.0.execute("DELETE FROM worktrees WHERE name = ?", [name])
    }

    /// Oldest first.
    pub fn worktrees(&self) -> Result<Vec<WorktreeRow>, StoreError> {
        self.0.select("SELECT * FROM worktrees ORDER BY created, name", [], |row| {
            let (name, title, branch, start, needs, state, created, integration) = row.try_into()?;
            let needs: String = needs;
            let needs = needs.lines().map(str::to_owned).collect();
            Ok(WorktreeRow { name, title, branch, start, needs, state, created, integration })
        })
    }
}
