//! One call to the model: what it is sent, what the user sees meanwhile, and what it costs.

use purlin_models::{Delta, Message, ModelError, Reply, Request, ToolDefinition};
use purlin_protocol::run::{Event, Flag, Usage};
use purlin_tools::Host;

use super::Turns;
use crate::stop::Stop;
use crate::transcript::Entry;
use crate::{compaction, images};

impl Turns<'_, '_> {
    pub(super) async fn ask(&mut self) -> Result<Reply, Stop> {
        let tools = self.offered();
        let overhead = compaction::tokens_of_tools(&tools);
        let mut messages = self.fitted(overhead);
        if images::are_in(&messages)
            && !std::mem::replace(&mut self.has_met_images, true)
            && self.model.is_blind().await
        {
            self.go_blind("has no vision");
        }
        let reply = loop {
            if self.is_blind {
                images::leave_out(&mut messages);
            }
            match self.call(&messages, &tools).await? {
                // The window is smaller than we took it to be.
                Err(error) if error.is_context_exceeded() => {
                    let (sent, entries) =
                        (compaction::tokens_of(&messages), self.run.transcript.entries.len());
                    self.room = (sent + overhead) * 2 / 3;
                    messages = self.fitted(overhead);
                    if self.run.transcript.entries.len() == entries {
                        return Err(error.into());
                    }
                }
                Err(error) if error.is_about_images() && images::are_in(&messages) => {
                    if !self.params.images.is_empty() {
                        self.run.push(Entry::ImagesRefused);
                        let spec = &self.model.spec;
                        return Err(Stop::failed(format!(
                            "{spec} has no vision, or cannot take this image: {error}"
                        )));
                    }
                    self.go_blind(&format!("refused an image ({})", error.summary()));
                }
                reply => break reply?,
            }
        };
        let total = self.count(|usage| {
            usage.input_tokens = usage.input_tokens.saturating_add(reply.usage.input_tokens);
            usage.output_tokens = usage.output_tokens.saturating_add(reply.usage.output_tokens);
            usage.cached_tokens = usage.cached_tokens.saturating_add(reply.usage.cache_read_tokens);
            usage.cost_usd = usage.cost_usd.zip(reply.cost).map(|(so_far, cost)| so_far + cost);
        });
        self.run.log.emit(Event::Usage { usage: total });
        self.run.result.reply.clone_from(&reply.text);
        self.run.push(Entry::Assistant {
            text: reply.text.clone(),
            calls: reply.tool_calls.iter().map(Into::into).collect(),
            native: reply.native.clone(),
        });
        Ok(reply)
    }

    /// Adds to what this run has used, and to what its whole family has, which it returns.
    fn count(&mut self, add: impl Fn(&mut Usage)) -> Usage {
        let mut total = self.run.lineage.spent.lock();
        add(&mut self.run.result.usage);
        add(&mut total);
        *total
    }

    /// The outer error is a cancellation.
    async fn call(
        &mut self,
        messages: &[Message],
        tools: &[ToolDefinition],
    ) -> Result<Result<Reply, ModelError>, Stop> {
        self.count(|usage| usage.model_calls += 1);
        let (log, mut has_begun) = (self.run.log, false);
        let mut show = |delta: Delta<'_>| {
            has_begun = !matches!(delta, Delta::Retry { .. });
            log.emit(match delta {
                Delta::Text(text) => Event::Text { text: text.to_owned() },
                Delta::Reasoning(text) => Event::Reasoning { text: text.to_owned() },
                Delta::Retry { error, delay } => Event::notice(format!(
                    "{}; trying again in {:.1} s",
                    error.summary(),
                    delay.as_secs_f64()
                )),
            });
        };
        let completion = self.model.complete(Request { messages, tools }, &mut show);
        let outcome = self.run.caller.cancel.run_until_cancelled(completion).await;
        if has_begun && !matches!(outcome, Some(Ok(_))) && !self.is_free() {
            self.run.notice("the reply that was cut short may be billed, and is not in the cost");
        }
        outcome.ok_or_else(Stop::cancelled)
    }

    fn is_free(&self) -> bool {
        self.model.price.is_some_and(|price| price.is_free())
    }

    fn go_blind(&mut self, reason: &str) {
        self.is_blind = true;
        self.run.notice(format!("{} {reason}, so it goes on without the images", self.model.spec));
    }

    /// Why nothing more may be started, if so.
    pub(super) fn over_budget(&self) -> Option<Stop> {
        let limit = self.params.max_cost?;
        let message = match self.run.lineage.spent.lock().cost_usd {
            Some(spent) if spent < limit || (spent == 0.0 && self.is_free()) => return None,
            Some(spent) => format!(
                "the task has cost ${spent:.4} and reached its limit of ${limit}; --max-cost raises it"
            ),
            None => "the server does not count tokens, so the cost is unknown and --max-cost cannot be kept"
                .to_owned(),
        };
        Some(Stop::flagged(Flag::CostLimit, message))
    }
}
