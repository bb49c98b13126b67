//! The loop with a model: ask, run the calls in its reply, and ask again until it has none.
//!
//! Every call gets a result, even one that never ran, so the history is always valid to send again.

mod active;
mod ask;
mod attachments;
mod calls;
mod planning;
mod symbols;
mod window;

use std::sync::Arc;

use purlin_extensions::{Capabilities, KERNEL};
use purlin_models::{FinishReason, Model, Reply};
use purlin_protocol::run::{Event, Flag, RunParams, Step};
use purlin_tools::{Activation, Host};
use purlin_workspace::SearchAids;

use crate::guards::Guards;
use crate::ledger;
use crate::run::Run;
use crate::stop::Stop;
use crate::transcript::Entry;
use crate::wall::Wall;

pub(crate) const DEFAULT_MAX_TURNS: u32 = 40;
const DEFAULT_CONTEXT_WINDOW: u32 = 128_000;

pub(crate) struct Briefing<'a> {
    pub params: &'a RunParams,
    pub is_plan: bool,
    pub context_window: Option<u32>,
    pub capabilities: &'a Arc<Capabilities>,
    pub search: SearchAids,
    /// Those that the user asked for.
    pub skills: Vec<Activation>,
}

struct Turns<'a, 'run> {
    run: &'a mut Run<'run>,
    model: &'a Model,
    params: &'a RunParams,
    /// The model has turned out to have no vision.
    is_blind: bool,
    has_met_images: bool,
    capabilities: &'a Arc<Capabilities>,
    /// The tools that can be called, in the order in which they are offered.
    active: Vec<String>,
    instructions: String,
    /// The most tokens that a request may have.
    room: u64,
    wall: Wall,
    guards: Guards<'a>,
}

pub(crate) async fn converse(run: &mut Run<'_>, model: &Model, briefing: Briefing<'_>) -> Result<(), Stop> {
    let Briefing { params, is_plan, context_window, capabilities, search, skills } = briefing;
    let window = [model.context_window, context_window].into_iter().flatten().min();
    let window = u64::from(window.unwrap_or(DEFAULT_CONTEXT_WINDOW));
    run.workspace.watch();

    let mut turns = Turns {
        run,
        model,
        params,
        is_blind: false,
        has_met_images: false,
        capabilities,
        active: KERNEL.map(str::to_owned).into(),
        instructions: String::new(),
        room: window - (window / 8).min(8000),
        wall: Wall::for_task(&params.task),
        guards: Guards::new(&params.task, is_plan),
    };
    turns.attach().await;
    turns.plan(window, is_plan, search, skills).await?;
    turns.take(params.max_turns.unwrap_or(DEFAULT_MAX_TURNS)).await
}

impl Turns<'_, '_> {
    async fn take(&mut self, max_turns: u32) -> Result<(), Stop> {
        self.over_budget().map_or(Ok(()), Err)?;
        for turns_left in (0..max_turns).rev() {
            for text in self.run.caller.inbox.take() {
                self.run.log.emit(Event::Heard { text: text.clone() });
                self.run.push(Entry::Queued { text });
            }
            let reply = self.ask().await?;
            if reply.tool_calls.is_empty() {
                self.refuse_if_broken(&reply)?;
                let may_go_on = turns_left > 0 && self.over_budget().is_none();
                if may_go_on && !self.run.caller.inbox.is_empty() {
                    continue;
                }
                match self.guards.judge(self.run, may_go_on).await? {
                    Some(text) => self.run.push(Entry::Harness { text }),
                    None => return Ok(()),
                }
            } else {
                self.answer(&reply).await;
                self.run.save_progress(None);
                if self.run.caller.cancel.is_cancelled() {
                    return Err(Stop::cancelled());
                }
                if let Some(stop) = self.over_budget() {
                    let stop = self.sum_up(stop).await;
                    self.run.result.reply =
                        format!("{}\n\n{}", reply.text, self.run.result.reply).trim_start().to_owned();
                    return Err(stop);
                }
                if let Some(stop) = self.guards.repeats.stop() {
                    return Err(self.sum_up(stop).await);
                }
                self.wall.end_turn();
            }
        }
        let message =
            format!("the task reached its turn limit of {max_turns} unfinished; --max-turns raises it");
        Err(self.sum_up(Stop::flagged(Flag::TurnLimit, message)).await)
    }

    /// A task that was stopped short has no last word from the model, so the record speaks for it.
    async fn sum_up(&mut self, stop: Stop) -> Stop {
        let run = &mut *self.run;
        let text = format!(
            "Stopped before the end: check this work before you rely on it.\n{}{}{}",
            ledger::deeds_of(&run.transcript.entries[run.transcript.task_start()..]),
            ledger::list("- Changed", run.gate.changed_files().into_iter()),
            ledger::list("- Steps", run.gate.steps().iter().map(Step::to_string)),
        );
        run.log.emit(Event::Text { text: text.clone() });
        run.result.reply.clone_from(&text);
        run.push(Entry::said(text));
        self.guards.review(run).await;
        stop
    }

    fn refuse_if_broken(&self, reply: &Reply) -> Result<(), Stop> {
        match &reply.finish {
            FinishReason::Length => Err(Stop::flagged(
                Flag::ReplyCutOff,
                "the model's reply hit its length limit; ask for less at once",
            )),
            FinishReason::Other(reason) => Err(Stop::failed(format!("the model stopped early ({reason:?})"))),
            _ if reply.text.trim().is_empty() && self.run.result.usage.model_calls == 1 => {
                Err(Stop::failed("the model's reply was empty; try again, or try another model"))
            }
            _ => Ok(()),
        }
    }
}
