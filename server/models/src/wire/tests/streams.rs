//! Turns made at random, and the events in which each format would send them.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::ToolCall;
use crate::wire::Format;
use purlin_fuzzing::one_of;

pub struct Turn {
    pub text: String,
    pub calls: Vec<ToolCall>,
}

/// A reply in two parts, so that one can be cut short and still be given its ending.
pub struct Stream {
    pub content: Vec<Value>,
    pub ending: Vec<Value>,
}

fn words(random: &mut Rng) -> String {
    let words =
        ["a", "é", "名", "🦀", " ", "\n", "\r", "\"", "\\", "}", "data: ", "[DONE]", "\u{feff}", "\u{2028}"];
    (0..random.u8(..8)).map(|_| one_of(random, &words)).collect()
}

fn pieces<'a>(random: &mut Rng, mut text: &'a str) -> Vec<&'a str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(random.usize(..12)));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

fn parsed(call: &ToolCall) -> Value {
    serde_json::from_str(&call.arguments).unwrap()
}

impl Turn {
    pub fn new(random: &mut Rng) -> Self {
        let text = words(random);
        let calls = (0..random.u8(..4)).map(|number| ToolCall {
            id: format!("id{number}"),
            name: one_of(random, &["bash", "grep"]).to_owned(),
            arguments: json!({"a": words(random), "b": [{}, number]}).to_string(),
        });
        Self { text, calls: calls.collect() }
    }

    pub fn stream(&self, format: Format, random: &mut Rng) -> Stream {
        let texts = pieces(random, &self.text);
        // An index is a name and no position, however large it is.
        let first_index = [0, 1, u32::MAX as usize, usize::MAX - 8][random.usize(..4)];
        let calls = self.calls.iter().zip(first_index + 1..);
        let mut content = Vec::new();
        let ending = match format {
            Format::Ollama => {
                content.extend(texts.iter().map(|it| json!({"message": {"content": it}})));
                for call in &self.calls {
                    let call =
                        json!({"id": call.id, "function": {"name": call.name, "arguments": parsed(call)}});
                    content.push(json!({"message": {"tool_calls": [call]}}));
                }
                vec![json!({"done": true, "done_reason": "stop"})]
            }
            Format::Completions => {
                let delta = |delta| json!({"choices": [{"delta": delta}]});
                content.extend(texts.iter().map(|it| delta(json!({"content": it}))));
                let numbering = random.u8(..3);
                for (call, index) in calls {
                    let index = [Some(index), Some(0), None][usize::from(numbering)];
                    let opening = json!({"index": index, "id": call.id, "function": {"name": call.name}});
                    let more = |it| json!({"index": index, "function": {"arguments": it}});
                    let fragments =
                        [opening].into_iter().chain(pieces(random, &call.arguments).into_iter().map(more));
                    content.extend(fragments.map(|it| delta(json!({"tool_calls": [it]}))));
                }
                vec![json!({"choices": [{"finish_reason": "stop"}]})]
            }
            Format::Responses => {
                content.extend(
                    texts.iter().map(|it| json!({"type": "response.output_text.delta", "delta": it})),
                );
                for ToolCall { id, name, arguments } in &self.calls {
                    let item =
                        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
                    content.push(json!({"type": "response.output_item.done", "item": item}));
                }
                vec![json!({"type": "response.completed", "response": {}})]
            }
            Format::Messages => {
                let start =
                    |index, it| json!({"type": "content_block_start", "index": index, "content_block": it});
                let delta = |index, it| json!({"type": "content_block_delta", "index": index, "delta": it});
                content.push(start(first_index, json!({"type": "text", "text": ""})));
                content.extend(
                    texts.iter().map(|it| delta(first_index, json!({"type": "text_delta", "text": it}))),
                );
                for (call, index) in calls {
                    content.push(start(index, json!({"type": "tool_use", "id": call.id, "name": call.name})));
                    let more = |it| delta(index, json!({"type": "input_json_delta", "partial_json": it}));
                    content.extend(pieces(random, &call.arguments).into_iter().map(more));
                }
                let closing = json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}});
                vec![closing, json!({"type": "message_stop"})]
            }
            Format::Gemini => {
                let part = |part| json!({"candidates": [{"content": {"parts": [part]}}]});
                content.extend(texts.iter().map(|it| part(json!({"text": it}))));
                for call in &self.calls {
                    content.push(part(
                        json!({"functionCall": {"id": call.id, "name": call.name, "args": parsed(call)}}),
                    ));
                }
                vec![json!({"candidates": [{"finishReason": "STOP"}]})]
            }
        };
        Stream { content, ending }
    }
}

impl Stream {
    /// In any of the ways that the framing allows.
    pub fn bytes(&self, format: Format, random: &mut Rng) -> Vec<u8> {
        let mut text = one_of(random, &["", "\u{feff}", "\n"]).to_owned();
        for event in self.content.iter().chain(&self.ending) {
            if format == Format::Ollama {
                text += &format!("{event}\n");
                continue;
            }
            text +=
                one_of(random, &["", "", "event: a\n", ": waiting\n\n", "id: 1\nretry: 5\n", "data:\n\n"]);
            let data = if random.u8(..4) == 0 { format!("{event:#}") } else { event.to_string() };
            text.extend(data.lines().flat_map(|line| [one_of(random, &["data: ", "data:"]), line, "\n"]));
            text += "\n";
        }
        text.replace('\n', one_of(random, &["\n", "\r\n"])).into()
    }
}
