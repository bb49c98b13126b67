//! What runs cost, and how each model has fared.

use rusqlite::{Row, params};

use super::History;
use crate::StoreError;

/// One unknown cost makes the sum unknown.
const SUMS: &str = "total(model_calls), total(input_tokens), total(output_tokens), total(cached_tokens),
    total(pointer_tokens), total(compacted_tokens), iif(count(cost_usd) = count(*), total(cost_usd), NULL)";
const FAMILY: &str = "SELECT id FROM conversations WHERE ?1 IN (id, parent)";
/// A model's older runs say little about it, since prompts and projects change.
const JUDGED_RUNS: u32 = 20;

/// What a run, or several, used and saved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spending {
    pub model_calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cached_tokens: u64,
    pub cost_usd: Option<f64>,
    pub pointer_tokens: u64,
    pub compacted_tokens: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunRow {
    pub conversation: String,
    /// Its conversation's.
    pub title: String,
    pub started: i64,
    pub model: Option<String>,
    /// `None` while it runs, and for ever if it was killed.
    pub outcome: Option<String>,
    pub spent: Spending,
}

impl Spending {
    fn from_sums(row: &Row<'_>) -> rusqlite::Result<Self> {
        let total = |column| row.get::<_, f64>(column).map(|sum| sum as u64);
        Ok(Self {
            model_calls: total(0)? as u32,
            input_tokens: total(1)?,
            output_tokens: total(2)?,
            cached_tokens: total(3)?,
            pointer_tokens: total(4)?,
            compacted_tokens: total(5)?,
            cost_usd: row.get(6)?,
        })
    }
}

impl History {
    pub fn set_spending(&self, run: i64, spent: Spending, outcome: Option<&str>) -> Result<(), StoreError> {
        let [input, output, cached, pointers, compacted] = [
            spent.input_tokens,
            spent.output_tokens,
            spent.cached_tokens,
            spent.pointer_tokens,
            spent.compacted_tokens,
        ]
        .map(|tokens| u32::try_from(tokens).unwrap_or(u32::MAX));
        self.0.execute(
            "UPDATE runs SET outcome = ?, model_calls = ?, input_tokens = ?, output_tokens = ?, cached_tokens = ?,
             cost_usd = ?, pointer_tokens = ?, compacted_tokens = ? WHERE id = ?",
            params![outcome, spent.model_calls, input, output, cached, spent.cost_usd, pointers, compacted, run],
        )
    }

    /// The sum over a conversation's runs, and its helpers'.
    pub fn spending(&self, conversation: &str) -> Result<Spending, StoreError> {
        let select = format!("SELECT {SUMS} FROM runs WHERE conversation IN ({FAMILY})");
        self.0.read(|connection| Ok(connection.query_one(&select, [conversation], Spending::from_sums)?))
    }

    /// In the order of first use, with a model's unpriced runs apart. Without a conversation, the project's.
    pub fn spending_by_model(
        &self,
        conversation: Option<&str>,
    ) -> Result<Vec<(String, Spending)>, StoreError> {
        let select = format!(
            "SELECT {SUMS}, model FROM runs WHERE model NOTNULL AND (?1 ISNULL OR conversation IN ({FAMILY}))
             GROUP BY model, cost_usd ISNULL ORDER BY min(id)"
        );
        self.0.select(&select, [conversation], |row| Ok((row.get("model")?, Spending::from_sums(row)?)))
    }

    /// The latest first.
    pub fn runs(&self, limit: u32) -> Result<Vec<RunRow>, StoreError> {
        let select = format!(
            "SELECT {SUMS}, conversation, title, started, model, outcome FROM runs
             JOIN conversations ON conversations.id = conversation GROUP BY runs.id ORDER BY runs.id DESC LIMIT ?"
        );
        self.0.select(&select, [limit], |row| {
            Ok(RunRow {
                conversation: row.get("conversation")?,
                title: row.get("title")?,
                started: row.get("started")?,
                model: row.get("model")?,
                outcome: row.get("outcome")?,
                spent: Spending::from_sums(row)?,
            })
        })
    }

    pub fn set_verdict(&self, run: i64, domain: &str, has_passed: bool) -> Result<(), StoreError> {
        self.0
            .execute("UPDATE runs SET domain = ?, passed = ? WHERE id = ?", params![domain, has_passed, run])
    }

    /// How many of the model's latest judged runs in `domain` passed, and how many failed.
    pub fn verdicts(&self, model: &str, domain: &str) -> Result<(u32, u32), StoreError> {
        let select = "SELECT count(*) FILTER (WHERE passed), count(*) FILTER (WHERE NOT passed)
            FROM (SELECT passed FROM runs WHERE model = ? AND domain = ? ORDER BY id DESC LIMIT ?)";
        self.0.read(|connection| {
            Ok(connection.query_one(select, params![model, domain, JUDGED_RUNS], |row| row.try_into())?)
        })
    }
}
