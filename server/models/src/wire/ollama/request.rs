//! The body of a request to `/api/chat`.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::wire::completions::request::OfferedTool;
use crate::{Message, Request, ToolCall};

#[derive(Serialize)]
pub(crate) struct Body<'a> {
    model: &'a str,
    messages: Vec<ChatMessage<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<OfferedTool<'a>>,
    stream: bool,
    /// When true, Ollama forgets the oldest messages, the task among them, and does not say so.
    truncate: bool,
    /// The same, for a context that fills up while the reply is written.
    shift: bool,
    options: Options,
}

#[derive(Serialize)]
struct Options {
    num_ctx: Option<u32>,
    /// Ollama's default punishes repetition, and so misspells identifiers that the model should copy.
    repeat_penalty: u8,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum ChatMessage<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        images: Vec<&'a str>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<ReplayedCall<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        thinking: Option<&'a Value>,
    },
    Tool {
        content: &'a str,
        tool_name: &'a str,
        tool_call_id: &'a str,
    },
}

#[derive(Serialize)]
struct ReplayedCall<'a> {
    id: &'a str,
    function: ReplayedFunction<'a>,
}

#[derive(Serialize)]
struct ReplayedFunction<'a> {
    name: &'a str,
    arguments: Map<String, Value>,
}

impl<'a> Body<'a> {
    pub(crate) fn new(model: &'a str, context_length: Option<u32>, request: Request<'a>) -> Self {
        Self {
            model,
            messages: request.messages.iter().map(ChatMessage::from).collect(),
            tools: request.tools.iter().map(OfferedTool::from).collect(),
            stream: true,
            truncate: false,
            shift: false,
            options: Options { num_ctx: context_length, repeat_penalty: 1 },
        }
    }
}

impl<'a> From<&'a Message> for ChatMessage<'a> {
    fn from(message: &'a Message) -> Self {
        match message {
            Message::System(content) => Self::System { content },
            Message::User { text, images } => {
                Self::User { content: text, images: images.iter().map(|image| &*image.base64).collect() }
            }
            Message::Assistant { text, tool_calls, native } => Self::Assistant {
                content: text,
                tool_calls: tool_calls.iter().map(Into::into).collect(),
                thinking: native.as_ref().and_then(|native| native.parts.first()),
            },
            Message::ToolResult { call_id, tool_name, content } => {
                Self::Tool { content, tool_name, tool_call_id: call_id }
            }
        }
    }
}

impl<'a> From<&'a ToolCall> for ReplayedCall<'a> {
    fn from(call: &'a ToolCall) -> Self {
        let function = ReplayedFunction { name: &call.name, arguments: call.replayable_arguments() };
        Self { id: &call.id, function }
    }
}
