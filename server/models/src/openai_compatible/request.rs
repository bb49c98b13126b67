//! The body of a request to `/chat/completions`. It sets no sampling parameters: some models refuse them.

use serde::Serialize;
use serde_json::Value;

use crate::{Message, Request, ToolCall, ToolDefinition};

#[derive(Serialize)]
pub(super) struct CompletionRequest<'a> {
    model: &'a str,
    messages: Vec<CompletionMessage<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<OfferedTool<'a>>,
    stream: bool,
    stream_options: StreamOptions,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

/// Ollama offers tools in this form too.
#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(crate) struct OfferedTool<'a> {
    function: &'a ToolDefinition,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum CompletionMessage<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<ReplayedCall<'a>>,
    },
    Tool {
        content: &'a str,
        tool_call_id: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ReplayedCall<'a> {
    id: &'a str,
    function: ReplayedFunction<'a>,
}

#[derive(Serialize)]
struct ReplayedFunction<'a> {
    name: &'a str,
    arguments: String,
}

impl<'a> CompletionRequest<'a> {
    pub(super) fn new(model: &'a str, request: Request<'a>) -> Self {
        Self {
            model,
            messages: request.messages.iter().map(CompletionMessage::from).collect(),
            tools: request.tools.iter().map(OfferedTool::from).collect(),
            stream: true,
            stream_options: StreamOptions { include_usage: true },
        }
    }
}

impl<'a> From<&'a ToolDefinition> for OfferedTool<'a> {
    fn from(function: &'a ToolDefinition) -> Self {
        Self { function }
    }
}

impl<'a> From<&'a Message> for CompletionMessage<'a> {
    fn from(message: &'a Message) -> Self {
        match message {
            Message::System(content) => Self::System { content },
            Message::User(content) => Self::User { content },
            Message::Assistant { text, tool_calls } => {
                Self::Assistant { content: text, tool_calls: tool_calls.iter().map(Into::into).collect() }
            }
            Message::ToolResult { call_id, content, .. } => Self::Tool { content, tool_call_id: call_id },
        }
    }
}

impl<'a> From<&'a ToolCall> for ReplayedCall<'a> {
    fn from(call: &'a ToolCall) -> Self {
        let arguments = Value::Object(call.replayable_arguments()).to_string();
        Self { id: &call.id, function: ReplayedFunction { name: &call.name, arguments } }
    }
}
