//! The reply of `/v1/messages`: numbered blocks, each opened and then filled in by deltas.

use std::collections::BTreeMap;
use std::mem;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::ServerError;
use crate::wire::events::EventDecoder;
use crate::wire::size::Size;
use crate::wire::{append, show_reasoning, unless_blank};
use crate::{FinishReason, ModelError, Native, Reply, Sink, ToolCall, Usage};

#[derive(Default)]
pub(crate) struct Blocks {
    reply: Reply,
    size: Size,
    blocks: BTreeMap<usize, Block>,
    counts: Counts,
    stop_reason: Option<String>,
}

#[derive(Default)]
struct Block {
    members: Map<String, Value>,
    /// A call's arguments. One that has none may stream nothing.
    partial_json: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Opening,
    },
    ContentBlockStart {
        index: usize,
        content_block: Map<String, Value>,
    },
    ContentBlockDelta {
        index: usize,
        delta: BlockDelta,
    },
    MessageDelta {
        delta: Closing,
        usage: Option<Counts>,
    },
    MessageStop,
    Error {
        error: ServerError,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Opening {
    model: Option<String>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Closing {
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum BlockDelta {
    TextDelta {
        text: String,
    },
    ThinkingDelta {
        thinking: String,
    },
    SignatureDelta {
        signature: String,
    },
    InputJsonDelta {
        partial_json: String,
    },
    #[serde(other)]
    Other,
}

/// Running totals: a later one replaces an earlier one.
#[derive(Clone, Copy, Default, Deserialize)]
struct Counts {
    /// Only those that no cache was used for.
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

impl Counts {
    fn update(&mut self, later: Option<Self>) {
        let later = later.unwrap_or_default();
        self.input_tokens = later.input_tokens.or(self.input_tokens);
        self.output_tokens = later.output_tokens.or(self.output_tokens);
        self.cache_read_input_tokens = later.cache_read_input_tokens.or(self.cache_read_input_tokens);
        self.cache_creation_input_tokens =
            later.cache_creation_input_tokens.or(self.cache_creation_input_tokens);
    }

    fn usage(self) -> Usage {
        let [fresh, output_tokens, cache_read_tokens, cache_write_tokens] = [
            self.input_tokens,
            self.output_tokens,
            self.cache_read_input_tokens,
            self.cache_creation_input_tokens,
        ]
        .map(Option::unwrap_or_default);
        let input_tokens = fresh.saturating_add(cache_read_tokens).saturating_add(cache_write_tokens);
        Usage { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens }
    }
}

impl EventDecoder for Blocks {
    fn event(&mut self, data: &str, sink: &mut Sink<'_>) -> Result<Option<Reply>, ModelError> {
        match serde_json::from_str(data).map_err(ModelError::malformed)? {
            Event::MessageStart { message } => {
                self.reply.model = message.model.unwrap_or_default();
                self.counts.update(message.usage);
            }
            Event::ContentBlockStart { index, content_block } => {
                self.size.add_part(&content_block)?;
                let block = Block { members: content_block, partial_json: String::new() };
                self.reply.add_text(block.text("text"), sink);
                self.blocks.insert(index, block);
            }
            Event::ContentBlockDelta { index, delta } => self.add(index, delta, sink)?,
            Event::MessageDelta { delta, usage } => {
                self.stop_reason = delta.stop_reason.or(self.stop_reason.take());
                self.counts.update(usage);
            }
            Event::MessageStop => return self.finish().map(Some),
            Event::Error { error } => return Err(error.into()),
            Event::Other => {}
        }
        Ok(None)
    }
}

impl Block {
    fn text(&self, member: &str) -> &str {
        self.members.get(member).and_then(Value::as_str).unwrap_or_default()
    }
}

impl Blocks {
    fn add(&mut self, index: usize, delta: BlockDelta, sink: &mut Sink<'_>) -> Result<(), ModelError> {
        if !self.blocks.contains_key(&index) {
            self.size.add_part(&())?;
        }
        let block = self.blocks.entry(index).or_default();
        let (member, piece) = match &delta {
            BlockDelta::TextDelta { text } => {
                self.reply.add_text(text, sink);
                ("text", text)
            }
            BlockDelta::ThinkingDelta { thinking } => {
                show_reasoning(thinking, sink);
                ("thinking", thinking)
            }
            BlockDelta::SignatureDelta { signature } => ("signature", signature),
            BlockDelta::InputJsonDelta { partial_json } => {
                block.partial_json += partial_json;
                return self.size.add_text(partial_json);
            }
            BlockDelta::Other => return Ok(()),
        };
        append(&mut block.members, member, piece);
        self.size.add_text(piece)
    }

    fn finish(&mut self) -> Result<Reply, ModelError> {
        let reason = self.stop_reason.take().ok_or(ModelError::Cut)?;
        let (mut parts, mut tool_calls) = (Vec::new(), Vec::new());
        for mut block in mem::take(&mut self.blocks).into_values() {
            match block.text("type") {
                "" => continue,
                "text" if unless_blank(block.text("text")).is_none() => continue,
                "tool_use" => {
                    let given = || block.members.get("input").map(Value::to_string).unwrap_or_default();
                    let call = ToolCall {
                        id: block.text("id").to_owned(),
                        name: block.text("name").to_owned(),
                        arguments: unless_blank(&block.partial_json).map_or_else(given, str::to_owned),
                    };
                    block.members.insert("input".to_owned(), call.replayable_arguments().into());
                    tool_calls.push(call);
                }
                _ => {}
            }
            parts.push(block.members.into());
        }
        Ok(Reply {
            finish: FinishReason::from_wire(&reason, !tool_calls.is_empty()),
            tool_calls,
            usage: self.counts.usage(),
            native: Native::of(parts),
            ..mem::take(&mut self.reply)
        })
    }
}
