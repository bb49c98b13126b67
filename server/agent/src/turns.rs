//! The loop with a model: ask, run the calls in its reply, and ask again until it has none.
//!
//! Every call gets a result, even one that never ran, so the history is always valid to send again.

use std::collections::BTreeMap;

use purlin_models::{FinishReason, Message, ModelSpec, Provider, Reply, Request, ToolCall, ToolDefinition};
use purlin_protocol::run::{Event, Flag, RunParams};
use purlin_tools::{ApplyRenamePlan, Call, Family, Output, Registry, Tool, ToolError};

use crate::run::{Run, Stop};
use crate::wall::Wall;

const INSTRUCTIONS: &str = include_str!("instructions.md");
const DEFAULT_MAX_TURNS: u32 = 40;

pub(crate) async fn converse(
    run: &mut Run<'_>,
    provider: &dyn Provider,
    registry: &Registry,
    params: &RunParams,
) -> Result<(), Stop> {
    run.host.emit(Event::Started { model: Some(provider.spec().to_string()) });
    if !matches!(run.messages.first(), Some(Message::System(_))) {
        run.messages.insert(0, Message::System(INSTRUCTIONS.to_owned()));
    }
    run.messages.push(Message::User(params.task.clone()));

    let task = params.task.as_str();
    let mut turns =
        Turns { run, provider, registry, task, wall: Wall::for_task(task), unmet: BTreeMap::new() };
    let max_turns = params.max_turns.unwrap_or(DEFAULT_MAX_TURNS);
    for _ in 0..max_turns {
        let reply = turns.ask().await?;
        if reply.tool_calls.is_empty() {
            return turns.conclude(&reply);
        }
        for call in &reply.tool_calls {
            turns.answer(call, &reply.finish).await;
        }
        if turns.run.cancel.is_cancelled() {
            return Err(Stop::cancelled());
        }
        turns.wall.end_turn();
    }
    let message = format!("the task reached its turn limit of {max_turns} unfinished; --max-turns raises it");
    Err(Stop::flagged(Flag::TurnLimit, message))
}

struct Turns<'a, 'run> {
    run: &'a mut Run<'run>,
    provider: &'a dyn Provider,
    registry: &'a Registry,
    task: &'a str,
    wall: Wall,
    /// What fails the task, whatever the model says, unless a later call makes it good.
    unmet: BTreeMap<Obligation, Stop>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Obligation {
    /// A call to this tool was not approved, or its plan could not be applied.
    Tool(String),
    /// This command, which the task spells out, failed.
    Check(String),
}

impl Turns<'_, '_> {
    async fn ask(&mut self) -> Result<Reply, Stop> {
        let offered = self.registry.definitions().iter().filter(|tool| self.wall.admits(tool.family));
        let tools: Vec<ToolDefinition> = offered
            .map(|tool| ToolDefinition {
                name: tool.name.to_owned(),
                description: tool.description.to_owned(),
                parameters: tool.parameters.clone(),
            })
            .collect();
        let run = &mut *self.run;
        run.usage.model_calls += 1;
        if !matches!(self.provider.spec(), ModelSpec::Ollama { .. }) {
            run.usage.cost_usd = None;
        }

        let mut on_text = |text: &str| run.host.emit(Event::Text { text: text.to_owned() });
        let completion =
            self.provider.complete(Request { messages: run.messages, tools: &tools }, &mut on_text);
        let reply = run.cancel.run_until_cancelled(completion).await.ok_or_else(Stop::cancelled)??;

        run.usage.input_tokens = run.usage.input_tokens.saturating_add(reply.usage.input_tokens);
        run.usage.output_tokens = run.usage.output_tokens.saturating_add(reply.usage.output_tokens);
        run.reply.clone_from(&reply.text);
        run.messages.push(reply.to_message());
        Ok(reply)
    }

    async fn answer(&mut self, call: &ToolCall, finish: &FinishReason) {
        let family = self.registry.find(&call.name).map(|tool| tool.family);
        let result = match self.admit(call, family, finish) {
            Ok(admitted) => {
                let result = self.run.gate.pass(&call.id, admitted).await;
                if family == Some(Family::Graph) {
                    self.wall.note_graph_call(result.as_ref().err());
                }
                self.note(&call.name, &result);
                result
            }
            Err(reason) => self.run.gate.turn_away(&call.id, &call.name, reason),
        };
        let content = result.map_or_else(|error| format!("Error: {error}"), |output| output.text);
        self.run.messages.push(Message::ToolResult {
            call_id: call.id.clone(),
            tool_name: call.name.clone(),
            content,
        });
    }

    fn admit(
        &self,
        call: &ToolCall,
        family: Option<Family>,
        finish: &FinishReason,
    ) -> Result<Call, ToolError> {
        if self.run.cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        if *finish != FinishReason::ToolCalls {
            let advice = "the reply was cut off, so none of its calls ran; do the work in smaller steps";
            return Err(ToolError::Failed(advice.to_owned()));
        }
        if family.is_some_and(|family| !self.wall.admits(family)) {
            return Err(Wall::refusal(&call.name));
        }
        self.registry.validate(&call.name, &call.arguments)
    }

    fn note(&mut self, tool: &str, result: &Result<Output, ToolError>) {
        match result {
            Ok(output) => {
                self.unmet.remove(&Obligation::Tool(tool.to_owned()));
                if let Some((command, ending)) = &output.command
                    && crate::wording::names_as_check(self.task, command)
                {
                    let check = Obligation::Check(command.clone());
                    self.unmet.remove(&check);
                    self.unmet.extend(Stop::for_check(command, *ending).map(|stop| (check, stop)));
                }
            }
            Err(error) if error.is_unapproved() || tool == ApplyRenamePlan::NAME => {
                self.run.flags.extend(error.is_unapproved().then_some(Flag::NotApproved));
                self.unmet.insert(Obligation::Tool(tool.to_owned()), error.into());
            }
            Err(_) => {}
        }
    }

    fn conclude(self, reply: &Reply) -> Result<(), Stop> {
        match &reply.finish {
            FinishReason::Length => Err(Stop::flagged(
                Flag::ReplyCutOff,
                "the model's reply hit its length limit; ask for less at once",
            )),
            FinishReason::Other(reason) => Err(Stop::failed(format!("the model stopped early ({reason:?})"))),
            _ if reply.text.trim().is_empty() && self.run.usage.model_calls == 1 => {
                Err(Stop::failed("the model's reply was empty; try again, or try another model"))
            }
            _ => self.unmet.into_values().next().map_or(Ok(()), Err),
        }
    }
}
