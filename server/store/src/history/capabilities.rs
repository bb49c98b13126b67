//! How tools and skills have been used, and how the texts of a skill have fared against one another.

use rusqlite::params;

use super::{History, now};
use crate::StoreError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uses {
    pub kind: String,
    pub name: String,
    pub count: u32,
    /// When the latest run that used it began.
    pub latest: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrialRow {
    pub baseline: String,
    pub candidate: String,
    pub task: String,
    pub baseline_score: f64,
    pub candidate_score: f64,
    pub is_self_reported: bool,
}

/// A run in which a skill was active.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JudgedRun {
    pub task: String,
    pub model: Option<String>,
    pub version: String,
    /// `None` if no test, check or guard could tell.
    pub has_passed: Option<bool>,
}

impl History {
    pub fn add_use(&self, run: i64, kind: &str, name: &str, version: Option<&str>) -> Result<(), StoreError> {
        self.0.execute("INSERT INTO uses VALUES (?, ?, ?, ?)", params![run, kind, name, version])
    }

    pub fn uses(&self) -> Result<Vec<Uses>, StoreError> {
        let select = "SELECT kind, name, count(*), max(started) FROM uses JOIN runs ON runs.id = run GROUP BY kind, name";
        self.0.select(select, [], |row| {
            let (kind, name, count, latest) = row.try_into()?;
            Ok(Uses { kind, name, count, latest })
        })
    }

    /// The conversation's latest run with this skill, once for each of its texts that the run had.
    pub fn runs_with(&self, conversation: &str, skill: &str) -> Result<Vec<JudgedRun>, StoreError> {
        let select = "SELECT DISTINCT task, model, version, passed FROM uses JOIN runs ON runs.id = run
            WHERE version NOTNULL AND name = ?2 AND run = (SELECT max(run) FROM uses JOIN runs ON runs.id = run
                WHERE conversation = ?1 AND name = ?2 AND version NOTNULL AND task NOTNULL)";
        self.0.select(select, [conversation, skill], |row| {
            let (task, model, version, has_passed) = row.try_into()?;
            Ok(JudgedRun { task, model, version, has_passed })
        })
    }

    pub fn keep_skill_text(&self, skill: &str, version: &str, text: &str) -> Result<(), StoreError> {
        let insert = "INSERT OR IGNORE INTO skill_texts VALUES (?, ?, ?, ?)";
        self.0.execute(insert, params![skill, version, text, now()])
    }

    /// Each version with its text, oldest first.
    pub fn skill_texts(&self, skill: &str) -> Result<Vec<(String, String)>, StoreError> {
        let select = "SELECT version, text FROM skill_texts WHERE skill = ? ORDER BY rowid";
        self.0.select(select, [skill], |row| row.try_into())
    }

    pub fn add_trial(&self, skill: &str, trial: &TrialRow) -> Result<(), StoreError> {
        let TrialRow { baseline, candidate, task, baseline_score, candidate_score, is_self_reported } = trial;
        self.0.execute(
            "INSERT INTO skill_trials VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                skill,
                baseline,
                candidate,
                task,
                baseline_score,
                candidate_score,
                is_self_reported,
                now()
            ],
        )
    }

    /// Oldest first.
    pub fn trials(&self, skill: &str) -> Result<Vec<TrialRow>, StoreError> {
        let select = "SELECT baseline, candidate, task, baseline_score, candidate_score, self_reported
            FROM skill_trials WHERE skill = ? ORDER BY id";
        self.0.select(select, [skill], |row| {
            let (baseline, candidate, task, baseline_score, candidate_score, is_self_reported) =
                row.try_into()?;
            Ok(TrialRow { baseline, candidate, task, baseline_score, candidate_score, is_self_reported })
        })
    }
}
