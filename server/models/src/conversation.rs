//! What is said to a model and what it says back, whoever serves it.

use std::ops::AddAssign;

use serde_json::{Map, Value};

/// Everything that a model sees for one turn.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub messages: &'a [Message],
    pub tools: &'a [ToolDefinition],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    System(String),
    User(String),
    Assistant { text: String, tool_calls: Vec<ToolCall> },
    ToolResult { call_id: String, tool_name: String, content: String },
}

/// A tool as it is offered to a model.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    /// A JSON Schema. Keep it free of `$ref` and `oneOf`, which Ollama reduces to `{}`.
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    /// Safe to run only when `finish` is [`FinishReason::ToolCalls`].
    pub tool_calls: Vec<ToolCall>,
    pub finish: FinishReason,
    pub usage: Usage,
    /// The model that answered, as the server names it.
    pub model: String,
}

impl Reply {
    /// This turn as an entry of the history.
    pub fn to_message(&self) -> Message {
        Message::Assistant { text: self.text.clone(), tool_calls: self.tool_calls.clone() }
    }

    /// Fills in what servers leave out, so that callers see one shape.
    pub(crate) fn completed(mut self, request: Request<'_>, requested_model: &str) -> Self {
        if self.finish == FinishReason::Stop
            && let Some((text, calls)) = crate::recovery::calls_in(&self.text, request.tools)
        {
            (self.text, self.tool_calls, self.finish) = (text, calls, FinishReason::ToolCalls);
        }
        for (position, call) in self.tool_calls.iter_mut().enumerate() {
            if call.id.is_empty() {
                call.id = format!("call_{}_{position}", request.messages.len());
            }
            if matches!(call.arguments.trim(), "" | "null") {
                call.arguments = "{}".to_owned();
            }
        }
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
    /// Ollama says `stop` even after a tool call, so the calls decide between the two normal endings.
    pub(crate) fn from_wire(reason: &str, has_tool_calls: bool) -> Self {
        match reason {
            "stop" | "tool_calls" if has_tool_calls => Self::ToolCalls,
            "stop" | "tool_calls" => Self::Stop,
            "length" => Self::Length,
            other => Self::Other(other.to_owned()),
        }
    }
}

/// Tokens as the server counted them; zero when it does not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}
