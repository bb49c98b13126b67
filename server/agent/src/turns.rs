//! The loop with a model: ask, run the calls in its reply, and ask again until it has none.
//!
//! Every call gets a result, even one that never ran, so the history is always valid to send again.

mod calls;
mod window;

use purlin_models::{FinishReason, ModelSpec, Provider, Reply, Request, ToolDefinition};
use purlin_protocol::run::{Event, Flag, RunParams, Step};
use purlin_tools::{Host, ReadFile, Registry};

use crate::guards::Guards;
use crate::run::Run;
use crate::stop::Stop;
use crate::transcript::Entry;
use crate::wall::Wall;
use crate::{briefing, compaction, ledger};

const DEFAULT_MAX_TURNS: u32 = 40;
const DEFAULT_CONTEXT_WINDOW: u32 = 128_000;
const MAX_INSTRUCTION_BYTES: usize = 64_000;

pub(crate) struct Briefing<'a> {
    pub params: &'a RunParams,
    pub is_plan: bool,
    pub context_window: Option<u32>,
}

struct Turns<'a, 'run> {
    run: &'a mut Run<'run>,
    provider: &'a dyn Provider,
    registry: Registry,
    instructions: String,
    /// The most tokens that a request may have.
    room: u64,
    wall: Wall,
    guards: Guards<'a>,
}

pub(crate) async fn converse(
    run: &mut Run<'_>,
    provider: &dyn Provider,
    briefing: Briefing<'_>,
) -> Result<(), Stop> {
    let Briefing { params, is_plan, context_window } = briefing;
    let window = [provider.context_window(), context_window].into_iter().flatten().min();
    let window = u64::from(window.unwrap_or(DEFAULT_CONTEXT_WINDOW));
    // A token is over three bytes, so this is under a quarter of the window.
    let instruction_bytes = MAX_INSTRUCTION_BYTES.min(window as usize * 3 / 4);
    let (instructions, notices) =
        briefing::instructions(run.workspace, run.gate.redactor(), is_plan, instruction_bytes);
    notices.iter().for_each(|notice| run.notice(notice));
    run.count_redactions(&instructions);
    run.workspace.watch();

    let mut turns = Turns {
        run,
        provider,
        registry: Registry::native(),
        instructions,
        room: window - (window / 8).min(8000),
        wall: Wall::for_task(&params.task),
        guards: Guards::new(&params.task, is_plan),
    };
    turns.attach(&params.task).await;
    turns.take(params.max_turns.unwrap_or(DEFAULT_MAX_TURNS)).await
}

impl Turns<'_, '_> {
    async fn take(&mut self, max_turns: u32) -> Result<(), Stop> {
        for turns_left in (0..max_turns).rev() {
            for text in self.run.caller.inbox.take() {
                self.run.push(Entry::Queued { text });
            }
            let reply = self.ask().await?;
            if reply.tool_calls.is_empty() {
                self.refuse_if_broken(&reply)?;
                if turns_left > 0 && !self.run.caller.inbox.is_empty() {
                    continue;
                }
                match self.guards.judge(self.run, turns_left > 0).await? {
                    Some(text) => self.run.push(Entry::Harness { text }),
                    None => return Ok(()),
                }
            } else {
                self.answer(&reply).await;
                self.run.save_progress(None);
                if self.run.caller.cancel.is_cancelled() {
                    return Err(Stop::cancelled());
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
        run.push(Entry::Assistant { text, calls: Vec::new() });
        self.guards.review(run).await;
        stop
    }

    async fn attach(&mut self, task: &str) {
        let mut room = self.room / 3;
        for (number, path) in briefing::named_files(self.run.workspace, task).into_iter().enumerate() {
            let reads = self.run.gate.with_memory(|memory| memory.clone());
            let (id, read) = (format!("attachment-{number}"), ReadFile::from_the_start(path.clone()));
            let Ok(mut output) = self.run.gate.pass(&id, read.into()).await else { continue };
            let pointed = self.replace_with_pointer(&mut output);
            let Some(left) = room.checked_sub(compaction::tokens(output.text.len())) else {
                self.run.gate.with_memory(|memory| *memory = reads);
                self.run.notice(format!("{path} was not attached, for want of room in the model's window"));
                continue;
            };
            room = left;
            let is_whole = output.whole_read.is_some();
            let path = output.whole_read.map(|path| path.to_string()).or(pointed).unwrap_or(path);
            self.run.push(Entry::Attachment { path, text: output.text, is_whole });
        }
    }

    async fn ask(&mut self) -> Result<Reply, Stop> {
        let offered = self.registry.definitions().iter().filter(|tool| self.wall.admits(tool.family));
        let tools: Vec<ToolDefinition> = offered
            .map(|tool| ToolDefinition {
                name: tool.name.to_owned(),
                description: tool.description.to_owned(),
                parameters: tool.parameters.clone(),
            })
            .collect();
        let overhead = compaction::tokens_of_tools(&tools);
        let mut messages = self.fitted(overhead);
        let reply = loop {
            let usage = &mut self.run.result.usage;
            usage.model_calls += 1;
            if !matches!(self.provider.spec(), ModelSpec::Ollama { .. }) {
                usage.cost_usd = None;
            }
            let log = self.run.log;
            let mut on_text = |text: &str| log.emit(Event::Text { text: text.to_owned() });
            let completion =
                self.provider.complete(Request { messages: &messages, tools: &tools }, &mut on_text);
            match self.run.caller.cancel.run_until_cancelled(completion).await.ok_or_else(Stop::cancelled)? {
                // The window is smaller than we took it to be.
                Err(error) if error.is_context_exceeded() => {
                    let sent = compaction::tokens_of(&messages);
                    self.room = (sent + overhead) * 2 / 3;
                    messages = self.fitted(overhead);
                    if compaction::tokens_of(&messages) >= sent {
                        return Err(error.into());
                    }
                }
                reply => break reply?,
            }
        };
        let run = &mut *self.run;
        let usage = &mut run.result.usage;
        usage.input_tokens = usage.input_tokens.saturating_add(reply.usage.input_tokens);
        usage.output_tokens = usage.output_tokens.saturating_add(reply.usage.output_tokens);
        run.result.reply.clone_from(&reply.text);
        run.push(Entry::Assistant {
            text: reply.text.clone(),
            calls: reply.tool_calls.iter().map(Into::into).collect(),
        });
        Ok(reply)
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
