//! The reply of `/api/chat`: a JSON object per line, the last of which says `done`.

use std::mem;

use serde::Deserialize;
use serde_json::Value;

use crate::error::ServerError;
use crate::stream::Decoder;
use crate::wire::show_reasoning;
use crate::wire::size::Size;
use crate::{FinishReason, ModelError, Native, Reply, Sink, ToolCall, Usage};

#[derive(Default)]
pub(crate) struct ChatDecoder {
    reply: Reply,
    size: Size,
    thinking: String,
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
    thinking: Option<String>,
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
    type Output = Reply;

    fn line(&mut self, line: &str, sink: &mut Sink<'_>) -> Result<Option<Reply>, ModelError> {
        if line.trim().is_empty() {
            return Ok(None);
        }
        let chunk: Chunk = serde_json::from_str(line).map_err(ModelError::malformed)?;
        if let Some(error) = chunk.error {
            return Err(error.into());
        }
        let thinking = chunk.message.thinking.unwrap_or_default();
        let text = chunk.message.content.unwrap_or_default();
        [&thinking, &text].into_iter().try_for_each(|it| self.size.add_text(it))?;
        show_reasoning(&thinking, sink);
        self.thinking += &thinking;
        self.reply.add_text(&text, sink);
        for Call { id, function: Function { name, arguments } } in
            chunk.message.tool_calls.into_iter().flatten()
        {
            self.size.add_part(&(&id, &name, &arguments))?;
            self.reply.tool_calls.push(ToolCall { id, name, arguments: arguments.to_string() });
        }
        if !chunk.done {
            return Ok(None);
        }
        let reason = chunk.done_reason.as_deref().unwrap_or("stop");
        Ok(Some(Reply {
            finish: FinishReason::from_wire(reason, !self.reply.tool_calls.is_empty()),
            usage: Usage {
                input_tokens: chunk.prompt_eval_count,
                output_tokens: chunk.eval_count,
                ..Usage::default()
            },
            native: (!self.thinking.is_empty())
                .then(|| vec![mem::take(&mut self.thinking).into()])
                .and_then(Native::of),
            model: chunk.model,
            ..mem::take(&mut self.reply)
        }))
    }
}
