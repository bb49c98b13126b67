//! The reply of `streamGenerateContent`: chunks of whole parts, one of them with a finish reason.

use std::mem;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::ServerError;
use crate::wire::events::EventDecoder;
use crate::wire::size::Size;
use crate::wire::{append, show_reasoning};
use crate::{FinishReason, ModelError, Native, Reply, Sink, ToolCall, Usage};

type Part = Map<String, Value>;

#[derive(Default)]
pub(crate) struct Parts {
    reply: Reply,
    size: Size,
    parts: Vec<Part>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chunk {
    error: Option<ServerError>,
    candidates: Vec<Candidate>,
    prompt_feedback: Feedback,
    usage_metadata: Option<Counts>,
    model_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Content,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<Part>,
}

/// A prompt that is blocked has this in place of candidates.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(rename = "promptTokenCount")]
    prompt: u64,
    #[serde(rename = "cachedContentTokenCount")]
    cached: u64,
    #[serde(rename = "candidatesTokenCount")]
    candidates: u64,
    /// On top of `candidates`.
    #[serde(rename = "thoughtsTokenCount")]
    thoughts: u64,
}

impl EventDecoder for Parts {
    fn event(&mut self, data: &str, sink: &mut Sink<'_>) -> Result<Option<Reply>, ModelError> {
        let chunk: Chunk = serde_json::from_str(data).map_err(ModelError::malformed)?;
        if let Some(error) = chunk.error {
            return Err(error.into());
        }
        if let Some(Counts { prompt, cached, candidates, thoughts }) =
            chunk.usage_metadata.filter(|it| it.prompt > 0)
        {
            let output_tokens = candidates.saturating_add(thoughts);
            self.reply.usage = Usage {
                input_tokens: prompt,
                output_tokens,
                cache_read_tokens: cached,
                cache_write_tokens: 0,
            };
        }
        self.reply.model = chunk.model_version.unwrap_or(mem::take(&mut self.reply.model));
        let candidate = chunk.candidates.into_iter().next().unwrap_or_default();
        candidate.content.parts.into_iter().try_for_each(|part| self.add(part, sink))?;
        let reason = candidate.finish_reason.or(chunk.prompt_feedback.block_reason);
        self.finish_reason = reason.or(self.finish_reason.take());
        Ok(None)
    }

    /// There is no last event, and the counts may follow the finish reason.
    fn closed(&mut self) -> Result<Reply, ModelError> {
        let reason = self.finish_reason.take().ok_or(ModelError::Cut)?;
        Ok(Reply {
            finish: FinishReason::from_wire(&reason, !self.reply.tool_calls.is_empty()),
            native: Native::of(self.parts.drain(..).map(Value::Object).collect()),
            ..mem::take(&mut self.reply)
        })
    }
}

impl Parts {
    fn add(&mut self, part: Part, sink: &mut Sink<'_>) -> Result<(), ModelError> {
        let words = |value: Option<&Value>| value.and_then(Value::as_str).unwrap_or_default().to_owned();
        let text = words(part.get("text"));
        if part.get("thought") == Some(&Value::Bool(true)) {
            show_reasoning(&text, sink);
        } else {
            self.reply.add_text(&text, sink);
        }
        if let Some(call) = part.get("functionCall") {
            let (id, name) = (words(call.get("id")), words(call.get("name")));
            self.reply.tool_calls.push(ToolCall { id, name, arguments: call["args"].to_string() });
        }
        // A signature must stay on the part that it came on, so only bare text is joined.
        let is_bare_text = |part: &Part| part.keys().all(|member| member == "text");
        match self.parts.last_mut() {
            _ if is_bare_text(&part) && text.is_empty() => Ok(()),
            Some(last) if is_bare_text(&part) && is_bare_text(last) => {
                append(last, "text", &text);
                self.size.add_text(&text)
            }
            _ => self.size.add_part(self.parts.push_mut(part)),
        }
    }
}
