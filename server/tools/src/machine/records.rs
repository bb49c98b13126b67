//! What Purlin has done in this project, and what that cost.

use purlin_store::{RunRow, Spending};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::wording::{ago, counted, listing, spending};
use crate::{Access, Context, Effect, Family, Tool, ToolError};

const DEFAULT_RUNS: u32 = 20;
const MAX_RUNS: u32 = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RunHistory {
    /// The most to list. 20 by default.
    limit: Option<u32>,
}

impl Tool for RunHistory {
    const NAME: &'static str = "run_history";
    const DESCRIPTION: &'static str =
        "This project's earlier tasks, the latest first, each with its outcome and tokens.";
    const FAMILY: Family = Family::System;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let runs = context
            .history()
            .runs(self.limit.unwrap_or(DEFAULT_RUNS).clamp(1, MAX_RUNS))
            .map_err(ToolError::failed)?;
        let line = |RunRow { conversation, title, started, model, outcome, spent }: &RunRow| {
            let Spending { input_tokens, output_tokens, .. } = spent;
            let (model, outcome) =
                (model.as_deref().unwrap_or("no model"), outcome.as_deref().unwrap_or("unfinished"));
            format!(
                "{}, in {conversation} {title:?}: {outcome}, {model}, {input_tokens} tokens in, {output_tokens} out",
                ago(*started)
            )
        };
        Ok(Effect::Answer(listing(counted(runs.len(), "task"), runs.iter().map(line))))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Usage {}

impl Tool for Usage {
    const NAME: &'static str = "usage_report";
    const DESCRIPTION: &'static str = "The cost and tokens that this project has spent, model by model.";
    const FAMILY: Family = Family::System;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let rows = context.history().spending_by_model(None).map_err(ToolError::failed)?;
        Ok(Effect::Answer(format!("This project: {}", spending(&rows))))
    }
}
