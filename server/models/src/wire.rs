//! The five wire formats. Each is a request and a decoder, and none sets a sampling parameter for a hosted
//! model, since some refuse them. Events and fields that are not known are passed over.

mod events;
mod size;
#[cfg(test)]
mod tests;

/// Any server that speaks OpenAI's chat completions: llama-server, vLLM, LM Studio, OpenRouter and more.
mod completions {
    pub mod decoder;
    pub mod request;
}
mod gemini {
    pub mod decoder;
    pub mod request;
}
/// Anthropic's.
mod messages {
    pub mod decoder;
    pub mod request;
}
/// Ollama's OpenAI-compatible endpoint cannot set the context length, and drops the start of a long
/// conversation without a word.
mod ollama {
    pub mod decoder;
    pub mod request;
}
/// OpenAI's own. Its recent models cannot both reason and call tools through chat completions.
mod responses {
    pub mod decoder;
    pub mod request;
}

use events::Events;
use serde::Serialize;
use serde_json::Value;

use crate::http::Server;
use crate::retry::Retry;
use crate::{Delta, Message, ModelError, ModelSpec, Reply, Request, Sink};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Ollama,
    Completions,
    Responses,
    Messages,
    Gemini,
}

#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub server: &'a Server,
    pub spec: &'a ModelSpec,
    pub context_window: Option<u32>,
}

/// One request and its streamed reply.
pub(crate) async fn exchange(
    target: Target<'_>,
    request: Request<'_>,
    sink: &mut Sink<'_>,
) -> Result<Reply, ModelError> {
    let (Target { server, spec, context_window }, model) = (target, target.spec.model());
    match server.endpoint.format {
        Format::Ollama => {
            let body = ollama::request::Body::new(model, context_window, request);
            let decoder = ollama::decoder::ChatDecoder::default();
            let reply = server.stream(server.url("api/chat", &[]), &body, decoder, sink).await?;
            // An Ollama from before `truncate` cuts the input down to the window, and so gives itself away.
            if context_window.is_some_and(|window| reply.usage.input_tokens == u64::from(window)) {
                let message =
                    "Ollama cut the input to its context length; raise OLLAMA_CONTEXT_LENGTH".to_owned();
                return Err(ModelError::Failed { message, retry: Retry::Never });
            }
            Ok(reply)
        }
        Format::Completions => {
            let body = completions::request::Body::new(spec, request);
            let decoder = Events::<completions::decoder::Chunks>::default();
            server.stream(server.url("chat/completions", &[]), &body, decoder, sink).await
        }
        Format::Responses => {
            let body = responses::request::Body::new(model, request);
            let decoder = Events::<responses::decoder::Items>::default();
            server.stream(server.url("responses", &[]), &body, decoder, sink).await
        }
        Format::Messages => {
            let body = messages::request::Body::new(model, request);
            let decoder = Events::<messages::decoder::Blocks>::default();
            server.stream(server.url("messages", &[]), &body, decoder, sink).await
        }
        Format::Gemini => {
            let url = server.url(&format!("models/{model}:streamGenerateContent"), &[("alt", "sse")]);
            let decoder = Events::<gemini::decoder::Parts>::default();
            server.stream(url, &gemini::request::Body::new(request), decoder, sink).await
        }
    }
}

/// A piece of a request: the server's own words, or ours.
#[derive(Serialize)]
#[serde(untagged)]
enum Piece<'a, Built> {
    Native(&'a Value),
    Built(Built),
}

/// Every system message, for the formats that take them apart from the rest.
fn instructions(messages: &[Message]) -> String {
    let texts = messages
        .iter()
        .filter_map(|it| if let Message::System(text) = it { Some(text.as_str()) } else { None });
    texts.collect::<Vec<_>>().join("\n\n")
}

/// Joins the pieces of neighbours with one role, for the formats in which roles must take turns. That also
/// puts all the results of a turn's calls into the one message after it, ahead of anything else.
fn alternating<Part>(
    turns: impl Iterator<Item = (&'static str, Vec<Part>)>,
) -> Vec<(&'static str, Vec<Part>)> {
    let mut joined: Vec<(_, Vec<Part>)> = Vec::new();
    for (role, parts) in turns.filter(|(_, parts)| !parts.is_empty()) {
        match joined.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(parts),
            _ => joined.push((role, parts)),
        }
    }
    joined
}

/// Servers refuse a block of text with nothing in it.
fn unless_blank(text: &str) -> Option<&str> {
    (!text.trim().is_empty()).then_some(text)
}

fn show_reasoning(text: &str, sink: &mut Sink<'_>) {
    if !text.is_empty() {
        sink(Delta::Reasoning(text));
    }
}

/// Adds to a text member of a JSON object.
fn append(object: &mut serde_json::Map<String, Value>, member: &str, more: &str) {
    match object.get_mut(member) {
        Some(Value::String(text)) => text.push_str(more),
        _ => _ = object.insert(member.to_owned(), more.into()),
    }
}
