//! The body of a request to `/v1/responses`. It holds the whole conversation, and OpenAI stores none of it.

use serde::Serialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::wire::{Piece, instructions, unless_blank};
use crate::{Message, Request, ToolCall, ToolDefinition};

#[derive(Serialize)]
pub(crate) struct Body<'a> {
    model: &'a str,
    instructions: String,
    input: Vec<Piece<'a, Item<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    /// Requests with one key are sent to where their common start is cached.
    prompt_cache_key: String,
    stream: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    definition: &'a ToolDefinition,
    /// Left out, the server tries strict mode, in which optional arguments become required.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: Vec<Part<'a>>,
    },
    /// As a list of parts, it would need the id and the status that only the server can give.
    #[serde(rename = "message")]
    PlainMessage {
        role: &'static str,
        content: &'a str,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        arguments: String,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    InputText { text: &'a str },
    InputImage { image_url: String, detail: &'static str },
}

impl<'a> Body<'a> {
    pub(crate) fn new(model: &'a str, request: Request<'a>) -> Self {
        let instructions = instructions(request.messages);
        // A model that does not reason refuses to be asked for its reasoning.
        let reasons = !["gpt-3", "gpt-4", "chatgpt"].iter().any(|old| model.starts_with(old));
        Self {
            model,
            prompt_cache_key: format!("purlin-{:016x}", xxh3_64(instructions.as_bytes())),
            instructions,
            input: request.messages.iter().flat_map(items).collect(),
            tools: request.tools.iter().map(|definition| Tool { definition, strict: false }).collect(),
            store: false,
            include: reasons.then_some(["reasoning.encrypted_content"]),
            stream: true,
        }
    }
}

fn items<'a>(message: &'a Message) -> Vec<Piece<'a, Item<'a>>> {
    match message {
        Message::System(_) => Vec::new(),
        Message::User { text, images } => {
            let images =
                images.iter().map(|it| Part::InputImage { image_url: it.data_url(), detail: "auto" });
            let content = [Part::InputText { text }].into_iter().chain(images).collect();
            vec![Piece::Built(Item::Message { role: "user", content })]
        }
        Message::Assistant { native: Some(native), .. } => native.parts.iter().map(Piece::Native).collect(),
        Message::Assistant { text, tool_calls, .. } => {
            let words = |content| Item::PlainMessage { role: "assistant", content };
            let call = |call: &'a ToolCall| Item::FunctionCall {
                call_id: &call.id,
                name: &call.name,
                arguments: Value::Object(call.replayable_arguments()).to_string(),
            };
            unless_blank(text)
                .map(words)
                .into_iter()
                .chain(tool_calls.iter().map(call))
                .map(Piece::Built)
                .collect()
        }
        Message::ToolResult { call_id, content, .. } => {
            vec![Piece::Built(Item::FunctionCallOutput { call_id, output: content })]
        }
    }
}
