//! `/cost`: what a conversation and its project have spent, model by model.

use purlin_models::catalog;
use purlin_protocol::failure::{Failure, refused};
use purlin_tools::wording::{spending, total_cost};

use crate::Agent;

impl Agent {
    pub(crate) fn describe_cost(&self, conversation: &str) -> Result<String, Failure> {
        let by_model = |conversation| self.history().0.spending_by_model(conversation).map_err(refused);
        Ok(format!(
            "This conversation: {}\nThis project: {}\nPrices are those of {}, or your own in `models.prices`.",
            spending(&by_model(Some(conversation))?),
            total_cost(&by_model(None)?),
            catalog::DATE
        ))
    }
}
