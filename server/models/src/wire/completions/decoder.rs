//! The reply of `/chat/completions`: server-sent events, each with a fragment of the turn.

use std::mem;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::error::ServerError;
use crate::wire::events::EventDecoder;
use crate::wire::size::Size;
use crate::wire::{append, show_reasoning};
use crate::{FinishReason, ModelError, Native, Reply, Sink, ToolCall, Usage};

#[derive(Default)]
pub(crate) struct Chunks {
    /// The members of the message that hold its reasoning as text.
    reasoning: Map<String, Value>,
    /// OpenRouter's blocks, with their signatures.
    details: Vec<Map<String, Value>>,
    reply: Reply,
    size: Size,
    /// Each with the index that the server gave it.
    calls: Vec<(Option<usize>, ToolCall)>,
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
    refusal: Option<String>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Map<String, Value>>>,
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
    prompt_tokens_details: Option<CachedTokens>,
    /// In dollars from OpenRouter. Others use the name for other things.
    #[serde(default)]
    cost: Value,
}

/// The Responses format has these too.
#[derive(Default, Deserialize)]
pub(crate) struct CachedTokens {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

impl CachedTokens {
    pub(crate) fn of(self, input_tokens: Option<u64>, output_tokens: Option<u64>) -> Usage {
        Usage {
            input_tokens: input_tokens.unwrap_or(0),
            output_tokens: output_tokens.unwrap_or(0),
            cache_read_tokens: self.cached_tokens.unwrap_or(0),
            cache_write_tokens: self.cache_write_tokens.unwrap_or(0),
        }
    }
}

impl EventDecoder for Chunks {
    fn event(&mut self, data: &str, sink: &mut Sink<'_>) -> Result<Option<Reply>, ModelError> {
        self.add_chunk(serde_json::from_str(data).map_err(ModelError::malformed)?, sink).map(|()| None)
    }

    /// Not every server sends `[DONE]`; the finish reason is what shows that a reply is whole.
    fn closed(&mut self) -> Result<Reply, ModelError> {
        let reason = self.finish_reason.take().ok_or(ModelError::Cut)?;
        let mut reasoning = mem::take(&mut self.reasoning);
        if !self.details.is_empty() {
            reasoning.insert("reasoning_details".to_owned(), mem::take(&mut self.details).into());
        }
        Ok(Reply {
            finish: FinishReason::from_wire(&reason, !self.calls.is_empty()),
            tool_calls: self.calls.drain(..).map(|(_, call)| call).collect(),
            native: (!reasoning.is_empty()).then(|| vec![reasoning.into()]).and_then(Native::of),
            ..mem::take(&mut self.reply)
        })
    }
}

impl Chunks {
    fn add_chunk(&mut self, chunk: Chunk, sink: &mut Sink<'_>) -> Result<(), ModelError> {
        if let Some(error) = chunk.error {
            return Err(error.into());
        }
        keep_first(&mut self.reply.model, chunk.model);
        if let Some(usage) = chunk.usage {
            let cached = usage.prompt_tokens_details.unwrap_or_default();
            self.reply.usage = cached.of(usage.prompt_tokens, usage.completion_tokens);
            self.reply.cost = usage.cost.as_f64();
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        let delta = choice.delta.unwrap_or_default();
        let named = [("reasoning_content", delta.reasoning_content), ("reasoning", delta.reasoning)];
        if let Some((name, text)) =
            named.into_iter().find_map(|(name, text)| Some((name, text.filter(|it| !it.is_empty())?)))
        {
            self.size.add_text(&text)?;
            show_reasoning(&text, sink);
            append(&mut self.reasoning, name, &text);
        }
        delta.reasoning_details.into_iter().flatten().try_for_each(|detail| self.add_detail(detail))?;
        for text in [delta.content, delta.refusal].iter().flatten() {
            self.size.add_text(text)?;
            self.reply.add_text(text, sink);
        }
        for fragment in delta.tool_calls.into_iter().flatten() {
            self.add_call_fragment(fragment)?;
        }
        if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason);
        }
        Ok(())
    }

    fn add_call_fragment(&mut self, fragment: CallFragment) -> Result<(), ModelError> {
        let function = fragment.function.unwrap_or_default();
        let has_name = function.name.as_deref().is_some_and(|name| !name.is_empty());
        let has_other_id =
            |call: &ToolCall| fragment.id.as_ref().is_some_and(|id| !id.is_empty() && *id != call.id);
        let is_whole = |call: &ToolCall| serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
        // Some servers give no index, and some give every call the same one.
        let opens_after =
            |call| has_name && (fragment.index.is_none() || (has_other_id(call) && is_whole(call)));
        let latest =
            self.calls.iter().rposition(|(index, _)| fragment.index.is_none() || *index == fragment.index);
        let (_, call) = match latest.filter(|position| !opens_after(&self.calls[*position].1)) {
            Some(position) => &mut self.calls[position],
            None => {
                self.size.add_part(&())?;
                self.calls.push_mut((fragment.index, ToolCall::default()))
            }
        };
        self.size.add_text(keep_first(&mut call.id, fragment.id))?;
        self.size.add_text(keep_first(&mut call.name, function.name))?;
        let arguments = function.arguments.unwrap_or_default();
        call.arguments += &arguments;
        self.size.add_text(&arguments)
    }

    /// A block of text comes in pieces, the last with its signature. An encrypted one comes whole.
    fn add_detail(&mut self, detail: Map<String, Value>) -> Result<(), ModelError> {
        let continues = |last: &&mut Map<String, Value>| {
            !detail.contains_key("data")
                && ["type", "index"].iter().all(|it| last.get(*it) == detail.get(*it))
        };
        let Some(block) = self.details.last_mut().filter(continues) else {
            return self.size.add_part(self.details.push_mut(detail));
        };
        for (name, value) in detail {
            match value.as_str() {
                Some(piece) if name == "text" || name == "summary" => {
                    self.size.add_text(piece)?;
                    append(block, &name, piece);
                }
                _ if value.is_null() || value == "" || block.get(&name) == Some(&value) => {}
                _ => {
                    self.size.add_part(&(&name, &value))?;
                    block.insert(name, value);
                }
            }
        }
        Ok(())
    }
}

/// Some servers repeat an id or a name in every fragment, and others follow it with empty ones.
/// Returns what is new.
fn keep_first(field: &mut String, value: Option<String>) -> &str {
    if !field.is_empty() {
        return "";
    }
    *field = value.unwrap_or_default();
    field
}
