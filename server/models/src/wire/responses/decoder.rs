//! The reply of `/v1/responses`: deltas to show, each output item once it is whole, and a last event.

use std::mem;

use serde::Deserialize;
use serde_json::Value;

use crate::error::{ErrorBody, ServerError};
use crate::wire::completions::decoder::CachedTokens;
use crate::wire::events::EventDecoder;
use crate::wire::show_reasoning;
use crate::wire::size::Size;
use crate::{FinishReason, ModelError, Native, Reply, Sink, ToolCall};

#[derive(Default)]
pub(crate) struct Items {
    reply: Reply,
    size: Size,
    /// From the events that end them: in those that add them, the encrypted reasoning may be incomplete.
    items: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "response.output_text.delta", alias = "response.refusal.delta")]
    Text { delta: String },
    #[serde(rename = "response.reasoning_summary_text.delta", alias = "response.reasoning_text.delta")]
    Reasoning { delta: String },
    #[serde(rename = "response.output_item.done")]
    Item { item: Value },
    #[serde(rename = "response.completed")]
    Completed { response: Response },
    #[serde(rename = "response.incomplete")]
    Incomplete { response: Response },
    #[serde(rename = "response.failed")]
    Failed { response: Response },
    #[serde(rename = "error")]
    Error(ServerError),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Response {
    model: Option<String>,
    output: Option<Vec<Value>>,
    usage: Option<Counts>,
    incomplete_details: Option<Incomplete>,
    error: Option<ServerError>,
}

#[derive(Default, Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    input_tokens_details: Option<CachedTokens>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

impl EventDecoder for Items {
    fn event(&mut self, data: &str, sink: &mut Sink<'_>) -> Result<Option<Reply>, ModelError> {
        if let Ok(ErrorBody { error: error @ (ServerError::Text(_) | ServerError::Object { .. }) }) =
            serde_json::from_str(data)
        {
            return Err(error.into());
        }
        match serde_json::from_str(data).map_err(ModelError::malformed)? {
            Event::Text { delta } => {
                self.size.add_text(&delta)?;
                self.reply.add_text(&delta, sink);
            }
            Event::Reasoning { delta } => {
                self.size.add_text(&delta)?;
                show_reasoning(&delta, sink);
            }
            Event::Item { item } => self.size.add_part(self.items.push_mut(item))?,
            Event::Completed { response } => return Ok(Some(self.finish(response, "completed", sink))),
            Event::Incomplete { response } => return Ok(Some(self.finish(response, "incomplete", sink))),
            Event::Failed { response } => return Err(response.error.map_or(ModelError::Cut, Into::into)),
            Event::Error(error) => return Err(error.into()),
            Event::Other => {}
        }
        Ok(None)
    }
}

impl Items {
    fn finish(&mut self, response: Response, status: &str, sink: &mut Sink<'_>) -> Reply {
        let items = Some(mem::take(&mut self.items))
            .filter(|it| !it.is_empty())
            .or(response.output)
            .unwrap_or_default();
        let of_type = |kind| items.iter().filter(move |item| item["type"] == kind);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        if self.reply.text.is_empty() {
            let parts = of_type("message").filter_map(|item| item["content"].as_array()).flatten();
            parts.for_each(|part| self.reply.add_text(&text(&part["text"]), sink));
        }
        let call = |item: &Value| ToolCall {
            id: text(&item["call_id"]),
            name: text(&item["name"]),
            arguments: text(&item["arguments"]),
        };
        let tool_calls: Vec<_> = of_type("function_call").map(call).collect();
        let reason = response.incomplete_details.and_then(|details| details.reason);
        let counts = response.usage.unwrap_or_default();
        Reply {
            finish: FinishReason::from_wire(reason.as_deref().unwrap_or(status), !tool_calls.is_empty()),
            tool_calls,
            usage: counts
                .input_tokens_details
                .unwrap_or_default()
                .of(counts.input_tokens, counts.output_tokens),
            model: response.model.unwrap_or_default(),
            native: Native::of(items),
            ..mem::take(&mut self.reply)
        }
    }
}
