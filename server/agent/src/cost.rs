//! `/cost`: what a conversation and its project have spent, model by model.

use purlin_models::catalog;
use purlin_protocol::failure::{Failure, refused};
use purlin_store::Spending;
use purlin_tools::counted;

use crate::Agent;

impl Agent {
    pub(crate) fn describe_cost(&self, conversation: &str) -> Result<String, Failure> {
        let by_model = |conversation| self.history().0.spending_by_model(conversation).map_err(refused);
        let (here, all) = (by_model(Some(conversation))?, by_model(None)?);
        let mut text = format!("This conversation: {}", total(&here));
        for (model, Spending { model_calls, input_tokens, output_tokens, cached_tokens, cost_usd, .. }) in
            &here
        {
            let cost = cost_usd.map_or("cost unknown".to_owned(), |dollars| format!("${dollars:.4}"));
            let cached =
                if *cached_tokens > 0 { format!(" ({cached_tokens} cached)") } else { String::new() };
            let calls = counted(*model_calls as usize, "call");
            text += &format!(
                "\n  {model}: {cost}, {calls}, {input_tokens} tokens in{cached}, {output_tokens} out"
            );
        }
        Ok(format!(
            "{text}\nThis project: {}\nPrices are those of {}, or your own in `models.prices`.",
            total(&all),
            catalog::DATE
        ))
    }
}

fn total(rows: &[(String, Spending)]) -> String {
    let known = rows.iter().filter_map(|(_, spent)| spent.cost_usd).fold(0.0, |sum, dollars| sum + dollars);
    match rows.iter().any(|(_, spent)| spent.cost_usd.is_none()) {
        false => format!("${known:.4}"),
        true if known > 0.0 => format!("${known:.4}, and more that is unknown"),
        true => "unknown".to_owned(),
    }
}
