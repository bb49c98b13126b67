//! Ollama, through its native `/api/chat`: its OpenAI-compatible endpoint cannot set the context length
//! and drops the start of a long conversation without a word.

mod address;
mod decoder;
mod installed;
mod request;

use async_trait::async_trait;
use purlin_config::Environment;

use crate::http::{Advice, Server};
use crate::{ModelError, ModelSpec, Provider, Reply, Request, TextSink, keys, variables};
pub(crate) use decoder::ChatDecoder;
pub(crate) use installed::{choose_installed_model, installed_tags};
use request::ChatRequest;

pub(crate) struct Ollama {
    server: Server,
    tag: String,
    context_length: u32,
}

impl Ollama {
    pub(crate) fn new(tag: String, environment: &Environment) -> Result<Self, ModelError> {
        Ok(Self {
            server: server(environment, format!("Install the model with `ollama pull {tag}`"))?,
            context_length: variables::ollama_context_length(environment)?,
            tag,
        })
    }
}

#[async_trait]
impl Provider for Ollama {
    fn spec(&self) -> ModelSpec {
        ModelSpec::Ollama { tag: self.tag.clone() }
    }

    fn context_window(&self) -> Option<u32> {
        Some(self.context_length)
    }

    async fn complete(&self, request: Request<'_>, on_text: &mut TextSink<'_>) -> Result<Reply, ModelError> {
        let body = ChatRequest::new(&self.tag, self.context_length, request);
        let reply = self.server.stream_reply("api/chat", &body, ChatDecoder::default(), on_text).await?;
        Ok(reply.completed(request, &self.tag))
    }
}

fn server(environment: &Environment, not_found: String) -> Result<Server, ModelError> {
    let url = address::parse(environment.get("OLLAMA_HOST").unwrap_or_default()).ok_or(
        ModelError::InvalidVariable { name: "OLLAMA_HOST", expected: "HOST, HOST:PORT or an http(s) URL" },
    )?;
    let advice = Advice {
        unreachable: "Start Ollama with `ollama serve`, or set OLLAMA_HOST to where it runs",
        not_found,
        context_exceeded: "Raise OLLAMA_CONTEXT_LENGTH, or split the task",
    };
    let key_variable = keys::vendor_variable(&url);
    Server::new(url, key_variable, advice, environment)
}
