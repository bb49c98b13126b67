//! The body of a request to `/chat/completions`.

use purlin_config::Vendor;
use serde::Serialize;
use serde_json::Value;

use crate::wire::messages::request::CacheControl;
use crate::{Image, Message, ModelSpec, Request, ToolCall, ToolDefinition};

#[derive(Serialize)]
pub(crate) struct Body<'a> {
    model: &'a str,
    messages: Vec<CompletionMessage<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<OfferedTool<'a>>,
    stream: bool,
    stream_options: StreamOptions,
    /// Through OpenRouter too, Anthropic's models cache only when asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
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
        content: Content<'a>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<ReplayedCall<'a>>,
        /// Under whichever names the server gave it.
        #[serde(flatten)]
        reasoning: Option<&'a Value>,
    },
    Tool {
        content: &'a str,
        tool_call_id: &'a str,
    },
}

/// Some servers take only text, so a list is sent only with images.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(&'a str),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: &'a str },
    ImageUrl { image_url: ImageUrl },
}

#[derive(Serialize)]
struct ImageUrl {
    url: String,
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

impl<'a> Body<'a> {
    pub(crate) fn new(spec: &'a ModelSpec, request: Request<'a>) -> Self {
        let asks_to_cache =
            spec.vendor() == Some(Vendor::OpenRouter) && spec.model().starts_with("anthropic/");
        Self {
            model: spec.model(),
            cache_control: asks_to_cache.then_some(CacheControl::Ephemeral),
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
            Message::User { text, images } if images.is_empty() => {
                Self::User { content: Content::Text(text) }
            }
            Message::User { text, images } => {
                let part = |image: &Image| Part::ImageUrl { image_url: ImageUrl { url: image.data_url() } };
                let parts = [Part::Text { text }].into_iter().chain(images.iter().map(part));
                Self::User { content: Content::Parts(parts.collect()) }
            }
            Message::Assistant { text, tool_calls, native } => Self::Assistant {
                content: text,
                tool_calls: tool_calls.iter().map(Into::into).collect(),
                reasoning: native.as_ref().and_then(|native| native.parts.first()),
            },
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
