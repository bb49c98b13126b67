//! The reply of `/api/chat`: a JSON object per line, the last of which says `done`.

use std::mem;

use serde::Deserialize;
use serde_json::Value;

use crate::error::ServerError;
use crate::stream::Decoder;
use crate::{FinishReason, ModelError, Reply, TextSink, ToolCall, Usage};

#[derive(Default)]
pub(crate) struct ChatDecoder {
    reply: Reply,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    error: Option<ServerError>,
    model: String,
    message: ChunkMessage,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: u64,
    eval_count: u64,
}

#[derive(Default, Deserialize)]
struct ChunkMessage {
    content: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    #[serde(default)]
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Value,
}

impl Decoder for ChatDecoder {
    fn line(&mut self, line: &str, on_text: &mut TextSink<'_>) -> Result<Option<Reply>, ModelError> {
        if line.trim().is_empty() {
            return Ok(None);
        }
        let chunk: Chunk = serde_json::from_str(line).map_err(ModelError::malformed)?;
        if let Some(error) = chunk.error {
            return Err(error.into());
        }
        if let Some(text) = chunk.message.content.filter(|text| !text.is_empty()) {
            on_text(&text);
            self.reply.text.push_str(&text);
        }
        self.reply.tool_calls.extend(chunk.message.tool_calls.into_iter().flatten().map(|call| ToolCall {
            id: call.id,
            name: call.function.name,
            arguments: call.function.arguments.to_string(),
        }));
        if !chunk.done {
            return Ok(None);
        }
        let reason = chunk.done_reason.as_deref().unwrap_or("stop");
        Ok(Some(Reply {
            finish: FinishReason::from_wire(reason, !self.reply.tool_calls.is_empty()),
            usage: Usage { input_tokens: chunk.prompt_eval_count, output_tokens: chunk.eval_count },
            model: chunk.model,
            ..mem::take(&mut self.reply)
        }))
    }
}
