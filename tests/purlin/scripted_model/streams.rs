//! A turn in each wire format. The shapes follow the types in the vendors' SDKs.

use serde_json::{Value, json};

use super::turn::{Ending, Turn};
use super::{CACHED_TOKENS, Format, INPUT_TOKENS, MODEL, OUTPUT_TOKENS};

impl Turn {
    /// `number` keeps the ids of different turns apart.
    pub(super) fn stream(&self, format: Format, number: usize) -> String {
        let ids: Vec<_> = (0..self.calls.len()).map(|index| format!("call_{number}_{index}")).collect();
        let events = match format {
            Format::Ollama => return self.as_ollama().iter().map(|chunk| format!("{chunk}\n")).collect(),
            Format::OpenAi => self.as_completions(&ids),
            Format::Responses => self.as_responses(&ids),
            Format::Anthropic => self.as_messages(&ids),
            Format::Gemini => self.as_gemini(&ids),
        };
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        let is_done = format == Format::OpenAi && self.reason("", "", "").is_some();
        events.iter().map(frame).chain(is_done.then(|| "data: [DONE]\n\n".to_owned())).collect()
    }

    fn reason(&self, stop: &'static str, calls: &'static str, length: &'static str) -> Option<&'static str> {
        match self.ending {
            Ending::Whole => Some(if self.calls.is_empty() { stop } else { calls }),
            Ending::OutOfTokens => Some(length),
            Ending::BrokenOff | Ending::Stalled | Ending::Rejected(_) => None,
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.text.split_inclusive(' ')
    }

    fn signature(&self) -> Option<String> {
        Some(format!("signed:{}", self.thought.as_ref()?.split(' ').next()?))
    }

    fn as_ollama(&self) -> Vec<Value> {
        let mut messages = Vec::from_iter(self.thought.iter().map(|thought| json!({"thinking": thought})));
        messages.extend(self.words().map(|word| json!({"content": word})));
        for (name, arguments) in &self.calls {
            messages.push(json!({"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}));
        }
        let last = self.reason("stop", "stop", "length").map(|reason| {
            json!({
                "model": MODEL, "done": true, "done_reason": reason,
                "prompt_eval_count": INPUT_TOKENS, "eval_count": OUTPUT_TOKENS,
            })
        });
        messages.iter().map(|message| json!({"model": MODEL, "message": message})).chain(last).collect()
    }

    fn as_completions(&self, ids: &[String]) -> Vec<Value> {
        let mut deltas =
            Vec::from_iter(self.thought.iter().map(|thought| json!({"reasoning_content": thought})));
        deltas.extend(self.words().map(|word| json!({"content": word})));
        for (index, (name, arguments)) in self.calls.iter().enumerate() {
            deltas.push(
                json!({"tool_calls": [{"index": index, "id": ids[index], "function": {"name": name}}]}),
            );
            for fragment in arguments.to_string().split_inclusive(':') {
                deltas.push(json!({"tool_calls": [{"index": index, "function": {"arguments": fragment}}]}));
            }
        }
        let mut events: Vec<_> =
            deltas.iter().map(|delta| json!({"model": MODEL, "choices": [{"delta": delta}]})).collect();
        if let Some(reason) = self.reason("stop", "tool_calls", "length") {
            let usage = json!({"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS});
            events.push(json!({"choices": [{"delta": {}, "finish_reason": reason}]}));
            events.push(json!({"choices": [], "usage": usage}));
        }
        events
    }

    fn as_responses(&self, ids: &[String]) -> Vec<Value> {
        let done = |item| json!({"type": "response.output_item.done", "item": item});
        let mut events = vec![json!({"type": "response.created", "response": {"error": null}})];
        if let Some(thought) = &self.thought {
            let summary = json!([{"type": "summary_text", "text": thought}]);
            events.push(done(
                json!({"type": "reasoning", "summary": summary, "encrypted_content": self.signature()}),
            ));
        }
        events.extend(self.words().map(|word| json!({"type": "response.output_text.delta", "delta": word})));
        if !self.text.is_empty() {
            let content = json!([{"type": "output_text", "text": self.text, "annotations": []}]);
            events.push(done(json!({"type": "message", "role": "assistant", "content": content})));
        }
        for ((name, arguments), id) in self.calls.iter().zip(ids) {
            let arguments = arguments.to_string();
            events.push(done(
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}),
            ));
        }
        events.extend(self.reason("completed", "completed", "incomplete").map(|status| {
            let cached = json!({"cached_tokens": CACHED_TOKENS});
            let usage = json!({"input_tokens": INPUT_TOKENS, "input_tokens_details": cached, "output_tokens": OUTPUT_TOKENS});
            let details = (status == "incomplete").then(|| json!({"reason": "max_output_tokens"}));
            let response = json!({"model": MODEL, "usage": usage, "incomplete_details": details});
            json!({"type": format!("response.{status}"), "response": response})
        }));
        events
    }

    fn as_messages(&self, ids: &[String]) -> Vec<Value> {
        let mut blocks = Vec::new();
        if let Some(thought) = &self.thought {
            let signature = json!({"type": "signature_delta", "signature": self.signature()});
            let deltas = vec![json!({"type": "thinking_delta", "thinking": thought}), signature];
            blocks.push((json!({"type": "thinking", "thinking": "", "signature": ""}), deltas));
        }
        let words = self.words().map(|word| json!({"type": "text_delta", "text": word}));
        blocks.push((json!({"type": "text", "text": ""}), words.collect()));
        for ((name, arguments), id) in self.calls.iter().zip(ids) {
            let delta = |piece| json!({"type": "input_json_delta", "partial_json": piece});
            let arguments = arguments.to_string();
            let deltas = arguments.split_inclusive(':').map(str::to_owned).map(delta).collect();
            blocks.push((json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas));
        }
        let usage =
            json!({"input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS});
        let mut events = vec![json!({"type": "message_start", "message": {"model": MODEL, "usage": usage}})];
        for (index, (block, deltas)) in blocks.into_iter().enumerate() {
            events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
            events.extend(
                deltas.iter().map(|it| json!({"type": "content_block_delta", "index": index, "delta": it})),
            );
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        if let Some(reason) = self.reason("end_turn", "tool_use", "max_tokens") {
            let usage = json!({"output_tokens": OUTPUT_TOKENS});
            events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}));
            events.push(json!({"type": "message_stop"}));
        }
        events
    }

    fn as_gemini(&self, ids: &[String]) -> Vec<Value> {
        let mut parts: Vec<_> = self.words().map(|word| json!({"text": word})).collect();
        for ((name, arguments), id) in self.calls.iter().zip(ids) {
            parts.push(json!({"functionCall": {"id": id, "name": name, "args": arguments}}));
        }
        if let (Some(thought), Some(first)) = (&self.thought, parts.first_mut()) {
            first["thoughtSignature"] = self.signature().into();
            parts.insert(0, json!({"text": thought, "thought": true}));
        }
        let last = self.reason("STOP", "STOP", "MAX_TOKENS").map(|reason| {
            let usage = json!({
                "promptTokenCount": INPUT_TOKENS, "cachedContentTokenCount": CACHED_TOKENS,
                "candidatesTokenCount": OUTPUT_TOKENS - 1, "thoughtsTokenCount": 1,
            });
            json!({"candidates": [{"finishReason": reason}], "usageMetadata": usage, "modelVersion": MODEL})
        });
        let chunk = |part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
        parts.into_iter().map(chunk).chain(last).collect()
    }
}
