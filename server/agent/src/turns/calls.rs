//! Answering the calls of one reply.

use futures::future::join_all;
use purlin_extensions::{TOOL, is_in_a_skill};
use purlin_models::{FinishReason, Reply, ToolCall};
use purlin_tools::{Access, Call, Family, Output, ToolError};

use super::Turns;
use crate::delegation::SUBAGENT;
use crate::images;
use crate::transcript::{CallResult, Entry};
use crate::wall::Wall;

const MAX_SIDE_BY_SIDE: usize = 8;

impl Turns<'_, '_> {
    /// Calls that only read and stand together run together, and so do subagents. Any other waits for all before it.
    pub(super) async fn answer(&mut self, reply: &Reply) {
        let (mut calls, mut pictures) = (&reply.tool_calls[..], Vec::new());
        while !calls.is_empty() {
            let only_reads =
                |call: &&ToolCall| self.definition(&call.name).is_some_and(|it| it.access == Access::Read);
            // Behind the wall, each answer decides whether the next call may run.
            let most = if self.wall == Wall::Down { MAX_SIDE_BY_SIDE } else { 1 };
            let next = || calls.iter().take(most);
            let together = next()
                .take_while(only_reads)
                .count()
                .max(next().take_while(|it| it.name == SUBAGENT).count());
            let (group, rest) = calls.split_at(together.max(1));
            let answers = join_all(group.iter().map(|call| self.pass(call, &reply.finish))).await;
            for (call, (subject, mut result)) in group.iter().zip(answers) {
                pictures.extend(result.iter_mut().flat_map(|output| output.pictures.drain(..)));
                self.take_in(call, subject, result).await;
            }
            calls = rest;
        }
        // Few servers take a picture in a result, and none takes anything else between two results.
        for picture in pictures {
            match images::of_a_tool(picture) {
                Ok(image) => self.run.push(image),
                Err(reason) => self.run.notice(reason),
            }
        }
    }

    /// The subject is there if the call was admitted.
    async fn pass(
        &self,
        call: &ToolCall,
        finish: &FinishReason,
    ) -> (Option<String>, Result<Output, ToolError>) {
        match self.admit(call, finish) {
            Ok(admitted) => {
                (Some(admitted.subject().to_owned()), self.run.gate.pass(&call.id, admitted).await)
            }
            Err(reason) => (None, self.run.gate.turn_away(&call.id, &call.name, reason)),
        }
    }

    fn family(&self, call: &ToolCall) -> Option<Family> {
        self.definition(&call.name).map(|tool| tool.family)
    }

    fn admit(&self, call: &ToolCall, finish: &FinishReason) -> Result<Call, ToolError> {
        if self.run.caller.cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        if self.over_budget().is_some() {
            return Err(ToolError::Failed("not run: the task has reached its cost limit".to_owned()));
        }
        if *finish != FinishReason::ToolCalls {
            let advice = "the reply was cut off, so none of its calls ran; do the work in smaller steps";
            return Err(ToolError::Failed(advice.to_owned()));
        }
        if self.family(call).is_some_and(|family| !self.wall.admits(family)) {
            return Err(Wall::refusal(&call.name));
        }
        self.guards.repeats.admit(call)?;
        self.refuse_unless_active(&call.name)?;
        self.capabilities.registry().validate(&call.name, &call.arguments)
    }

    async fn take_in(
        &mut self,
        call: &ToolCall,
        subject: Option<String>,
        mut result: Result<Output, ToolError>,
    ) {
        if subject.is_some() {
            self.run.log.write(|history, run| history.add_use(run, TOOL, &call.name, None));
            if self.family(call) == Some(Family::Graph) {
                self.wall.note_graph_call(result.as_ref().err());
            }
            self.guards.note(&mut self.run.flags, &call.name, &result);
        }
        let activated =
            self.activate(result.as_mut().map(|it| std::mem::take(&mut it.activated)).unwrap_or_default());
        if result.as_ref().is_ok_and(|output| output.changed.iter().any(is_in_a_skill)) {
            self.look_for_skills().await;
        }
        let has_changed = result.as_ref().is_ok_and(|output| !output.changed.is_empty());
        let warning =
            self.guards.repeats.note(call, result.as_ref().ok().map(|it| it.text.as_str()), has_changed);
        let subject = self.run.redactor.redact(&subject.unwrap_or_default());
        self.run.evidence.note(&call.name, &subject, result.is_err()).await;

        let points_to = result.as_mut().ok().and_then(|output| self.replace_with_pointer(output));
        let (mut text, ending, mut whole_read) = match result {
            Ok(output) => {
                let ending = output.ending().map(|it| it.to_string()).or(output.failure);
                (output.text, ending, output.whole_read)
            }
            Err(error) => {
                (format!("Error: {error}"), error.to_string().lines().next().map(str::to_owned), None)
            }
        };
        if let Some(warning) = warning {
            self.run
                .notice(format!("the model keeps repeating a call to {}, and has been warned", call.name));
            (text, whole_read) = (text + warning, None);
        }
        let (call_id, tool, whole_read) =
            (call.id.clone(), call.name.clone(), whole_read.map(|it| it.to_string()));
        self.run.push(Entry::Result(CallResult {
            call_id,
            tool,
            subject,
            text,
            ending,
            whole_read,
            points_to,
            activated,
        }));
    }
}
