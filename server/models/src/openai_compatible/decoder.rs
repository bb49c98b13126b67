//! The reply of `/chat/completions`: server-sent events, each with a fragment of the turn.

use std::collections::BTreeMap;
use std::mem;

use serde::Deserialize;

use crate::error::ServerError;
use crate::stream::Decoder;
use crate::{FinishReason, ModelError, Reply, TextSink, ToolCall, Usage};

#[derive(Default)]
pub(crate) struct CompletionDecoder {
    /// The data of the event being read.
    event: String,
    reply: Reply,
    calls_by_index: BTreeMap<usize, ToolCall>,
    finish_reason: Option<String>,
}

// Servers differ in whether an absent member is left out or null, hence all the options.
#[derive(Deserialize)]
struct Chunk {
    error: Option<ServerError>,
    model: Option<String>,
    choices: Option<Vec<Choice>>,
    usage: Option<ChunkUsage>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    tool_calls: Option<Vec<CallFragment>>,
}

#[derive(Deserialize)]
struct CallFragment {
    index: Option<usize>,
    id: Option<String>,
    function: Option<FunctionFragment>,
}

#[derive(Default, Deserialize)]
struct FunctionFragment {
    name: Option<String>,
    arguments: Option<String>,
}

#[derive(Deserialize)]
struct ChunkUsage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

impl Decoder for CompletionDecoder {
    fn line(&mut self, line: &str, on_text: &mut TextSink<'_>) -> Result<Option<Reply>, ModelError> {
        if line.is_empty() {
            return self.end_event(on_text);
        }
        if let Some(data) = line.strip_prefix("data:") {
            self.event.push_str(data);
            self.event.push('\n');
        } else if line.starts_with(['{', '<']) {
            return Err(ModelError::malformed(format!("expected a stream of events, got {line}")));
        }
        Ok(None)
    }

    /// Not every server sends `[DONE]`; the finish reason is what shows that a reply is whole.
    fn closed(&mut self, on_text: &mut TextSink<'_>) -> Result<Reply, ModelError> {
        self.end_event(on_text)?.map_or_else(|| self.finish(), Ok)
    }
}

impl CompletionDecoder {
    fn end_event(&mut self, on_text: &mut TextSink<'_>) -> Result<Option<Reply>, ModelError> {
        match mem::take(&mut self.event).trim() {
            "" => {}
            "[DONE]" => return self.finish().map(Some),
            data => self.add_chunk(serde_json::from_str(data).map_err(ModelError::malformed)?, on_text)?,
        }
        Ok(None)
    }

    fn add_chunk(&mut self, chunk: Chunk, on_text: &mut TextSink<'_>) -> Result<(), ModelError> {
        if let Some(error) = chunk.error {
            return Err(error.into());
        }
        keep_first(&mut self.reply.model, chunk.model);
        if let Some(usage) = chunk.usage {
            self.reply.usage = Usage {
                input_tokens: usage.prompt_tokens.unwrap_or(0),
                output_tokens: usage.completion_tokens.unwrap_or(0),
            };
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        let delta = choice.delta.unwrap_or_default();
        if let Some(text) = delta.content.filter(|text| !text.is_empty()) {
            on_text(&text);
            self.reply.text.push_str(&text);
        }
        for fragment in delta.tool_calls.into_iter().flatten() {
            self.add_call_fragment(fragment);
        }
        if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason);
        }
        Ok(())
    }

    fn add_call_fragment(&mut self, fragment: CallFragment) {
        let function = fragment.function.unwrap_or_default();
        // Without an index, a name opens the next call and anything else continues the last.
        let continues = function.name.as_deref().is_none_or(str::is_empty);
        let index = fragment.index.unwrap_or(self.calls_by_index.len().saturating_sub(continues.into()));
        let call = self.calls_by_index.entry(index).or_default();
        keep_first(&mut call.id, fragment.id);
        keep_first(&mut call.name, function.name);
        call.arguments.extend(function.arguments);
    }

    fn finish(&mut self) -> Result<Reply, ModelError> {
        let reason = self.finish_reason.take().ok_or(ModelError::Cut)?;
        Ok(Reply {
            finish: FinishReason::from_wire(&reason, !self.calls_by_index.is_empty()),
            tool_calls: mem::take(&mut self.calls_by_index).into_values().collect(),
            ..mem::take(&mut self.reply)
        })
    }
}

/// Some servers repeat an id or a name in every fragment, and others follow it with empty ones.
fn keep_first(field: &mut String, value: Option<String>) {
    if field.is_empty() {
        *field = value.unwrap_or_default();
    }
}
