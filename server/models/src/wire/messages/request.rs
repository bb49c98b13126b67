//! The body of a request to `/v1/messages`.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::wire::{Piece, alternating, instructions, unless_blank};
use crate::{Message, Request, ToolDefinition, catalog};

/// It must be given, and includes thinking. Every current model allows this many.
const MAX_TOKENS: u32 = 32_000;

#[derive(Serialize)]
pub(crate) struct Body<'a> {
    model: &'a str,
    max_tokens: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    system: Vec<Instructions>,
    messages: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Thinking>,
    /// Here it marks the last block, so each turn reads the one before from the cache.
    cache_control: CacheControl,
    stream: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum CacheControl {
    Ephemeral,
}

/// Its own mark keeps the tools and the instructions cached through a compaction, and for the next conversation.
#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct Instructions {
    text: String,
    cache_control: CacheControl,
}

/// Newer models say what they are doing between calls only in thinking blocks, which are empty by default.
#[derive(Serialize)]
#[serde(tag = "type", rename = "adaptive")]
struct Thinking {
    display: &'static str,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    content: Vec<Piece<'a, Block<'a>>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text { text: &'a str },
    Image { source: Source<'a> },
    ToolUse { id: &'a str, name: &'a str, input: Map<String, Value> },
    ToolResult { tool_use_id: &'a str, content: &'a str },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

impl<'a> Body<'a> {
    pub(crate) fn new(model: &'a str, request: Request<'a>) -> Self {
        let system = Some(instructions(request.messages)).filter(|text| !text.is_empty());
        let tool = |ToolDefinition { name, description, parameters }: &'a ToolDefinition| Tool {
            name,
            description,
            input_schema: parameters,
        };
        let turns = alternating(request.messages.iter().map(blocks)).into_iter();
        Self {
            model,
            max_tokens: MAX_TOKENS,
            system: Vec::from_iter(
                system.map(|text| Instructions { text, cache_control: CacheControl::Ephemeral }),
            ),
            messages: turns.map(|(role, content)| Turn { role, content }).collect(),
            tools: request.tools.iter().map(tool).collect(),
            thinking: catalog::thinks_adaptively(model).then_some(Thinking { display: "summarized" }),
            cache_control: CacheControl::Ephemeral,
            stream: true,
        }
    }
}

fn blocks(message: &Message) -> (&'static str, Vec<Piece<'_, Block<'_>>>) {
    let words = |text| unless_blank(text).map(|text| Block::Text { text });
    match message {
        Message::System(_) => ("user", Vec::new()),
        Message::User { text, images } => {
            let images = images.iter().map(|it| Source { media_type: &it.media_type, data: &it.base64 });
            (
                "user",
                images.map(|source| Block::Image { source }).chain(words(text)).map(Piece::Built).collect(),
            )
        }
        Message::Assistant { native: Some(native), .. } => {
            ("assistant", native.parts.iter().map(Piece::Native).collect())
        }
        Message::Assistant { text, tool_calls, .. } => {
            let calls = tool_calls.iter();
            let calls = calls.map(|it| Block::ToolUse {
                id: &it.id,
                name: &it.name,
                input: it.replayable_arguments(),
            });
            ("assistant", words(text).into_iter().chain(calls).map(Piece::Built).collect())
        }
        Message::ToolResult { call_id, content, .. } => {
            ("user", vec![Piece::Built(Block::ToolResult { tool_use_id: call_id, content })])
        }
    }
}
