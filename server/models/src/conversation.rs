//! What is said to a model and what it says back, whoever serves it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Image, ModelError};

/// Everything that a model sees for one turn.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub messages: &'a [Message],
    pub tools: &'a [ToolDefinition],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Message {
    System(String),
    User { text: String, images: Vec<Image> },
    Assistant { text: String, tool_calls: Vec<ToolCall>, native: Option<Native> },
    ToolResult { call_id: String, tool_name: String, content: String },
}

impl Message {
    pub fn user(text: String) -> Self {
        Self::User { text, images: Vec::new() }
    }
}

/// An assistant turn as its own server wrote it, reasoning and signatures included. It is stored with the
/// conversation, and goes back to that model alone, either untouched or not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Native {
    pub(crate) model: String,
    /// A digest of the request that it answered.
    pub(crate) prefix: String,
    pub parts: Vec<Value>,
}

impl Native {
    pub(crate) fn of(parts: Vec<Value>) -> Option<Self> {
        (!parts.is_empty()).then(|| Self { parts, ..Self::default() })
    }
}

/// What there is to show while a reply is on its way.
#[derive(Clone, Copy, Debug)]
pub enum Delta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    /// Nothing has been shown yet, and the request will be sent again.
    Retry {
        error: &'a ModelError,
        delay: Duration,
    },
}

pub type Sink<'a> = dyn FnMut(Delta<'_>) + Send + 'a;

/// A tool as it is offered to a model.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    /// A JSON Schema. Keep it free of `$ref` and `oneOf`, which Ollama reduces to `{}`.
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ToolCall {
    /// Never empty: one is made up when the server gives none.
    pub id: String,
    pub name: String,
    /// JSON text as the model wrote it, so possibly malformed. No arguments at all are `{}`.
    pub arguments: String,
}

impl ToolCall {
    /// The arguments as they are replayed in later requests. Servers reject a history that holds anything
    /// but an object, which would turn one malformed call into the end of the conversation.
    pub(crate) fn replayable_arguments(&self) -> Map<String, Value> {
        serde_json::from_str(&self.arguments).unwrap_or_default()
    }
}

/// One whole assistant turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    /// Safe to run only when `finish` is [`FinishReason::ToolCalls`].
    pub tool_calls: Vec<ToolCall>,
    pub finish: FinishReason,
    pub usage: Usage,
    /// The model that answered, as the server names it.
    pub model: String,
    /// Retries included.
    pub duration: Duration,
    /// In dollars. `None` when it is not known, which is never the same as free.
    pub cost: Option<f64>,
    pub native: Option<Native>,
}

impl Reply {
    pub(crate) fn add_text(&mut self, text: &str, sink: &mut Sink<'_>) {
        if !text.is_empty() {
            sink(Delta::Text(text));
            self.text.push_str(text);
        }
    }

    /// Fills in what servers leave out, so that callers see one shape.
    pub(crate) fn completed(mut self, request: Request<'_>, requested_model: &str) -> Self {
        if self.finish == FinishReason::Stop
            && let Some((text, calls)) = crate::recovery::calls_in(&self.text, request.tools)
        {
            (self.text, self.tool_calls, self.finish) = (text, calls, FinishReason::ToolCalls);
            self.native = None;
        }
        for (position, call) in self.tool_calls.iter_mut().enumerate() {
            if call.id.is_empty() {
                call.id = format!("call_{}_{position}", request.messages.len());
            }
            if matches!(call.arguments.trim(), "" | "null") {
                call.arguments = "{}".to_owned();
            }
        }
        let parse = |call: &ToolCall| serde_json::from_str::<Map<String, Value>>(&call.arguments);
        // Local servers call a reply complete although its token limit fell inside a call.
        if self.tool_calls.last().is_some_and(|call| parse(call).is_err_and(|error| error.is_eof())) {
            self.finish = FinishReason::Length;
        }
        let is_replayable = match self.finish {
            FinishReason::Stop => !self.text.trim().is_empty(),
            FinishReason::ToolCalls => self.tool_calls.iter().all(|call| parse(call).is_ok()),
            FinishReason::Length | FinishReason::Other(_) => false,
        };
        self.native.take_if(|_| !is_replayable);
        if self.model.is_empty() {
            self.model = requested_model.to_owned();
        }
        self
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum FinishReason {
    /// The model has said all that it meant to.
    #[default]
    Stop,
    /// The model waits for the results of its calls.
    ToolCalls,
    /// A token limit cut the reply off.
    Length,
    /// Anything else, such as `content_filter`, in the server's words.
    Other(String),
}

impl FinishReason {
    /// Ollama and Gemini stop in the same way after a tool call, so the calls decide between the normal endings.
    pub(crate) fn from_wire(reason: &str, has_tool_calls: bool) -> Self {
        match reason.to_lowercase().as_str() {
            "stop" | "tool_calls" | "end_turn" | "stop_sequence" | "tool_use" | "completed" => {
                if has_tool_calls {
                    Self::ToolCalls
                } else {
                    Self::Stop
                }
            }
            "length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_context_window_exceeded"
            | "continuation" => Self::Length,
            _ => Self::Other(reason.to_owned()),
        }
    }
}

/// Tokens as the server counted them; zero when it does not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Those that were read from a cache or written to one included.
    pub input_tokens: u64,
    /// Reasoning included.
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}
