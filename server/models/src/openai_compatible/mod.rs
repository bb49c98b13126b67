//! Any server that speaks OpenAI's chat completions: llama-server, vLLM, LM Studio, OpenRouter and more.

mod decoder;
mod request;

use async_trait::async_trait;
use purlin_config::Environment;
use reqwest::Url;

use crate::http::{Advice, Server};
use crate::{ModelError, ModelSpec, Provider, Reply, Request, TextSink, keys};
pub(crate) use decoder::CompletionDecoder;
use request::CompletionRequest;
pub(crate) use request::OfferedTool;

pub(crate) struct OpenAiCompatible {
    server: Server,
    base_url: Url,
    model: String,
}

impl OpenAiCompatible {
    pub(crate) fn new(base_url: Url, model: String, environment: &Environment) -> Result<Self, ModelError> {
        let advice = Advice {
            unreachable: "Check that the server is running, and the URL in the model's spec",
            not_found: format!("Check that it serves `{model}`, and that {} is its API", base_url.path()),
            context_exceeded: "Give the server a larger context, or split the task",
        };
        let key_variable = keys::openai_compatible_variable(&base_url, environment);
        let server = Server::new(base_url.clone(), Some(key_variable), advice, environment)?;
        Ok(Self { server, base_url, model })
    }
}

#[async_trait]
impl Provider for OpenAiCompatible {
    fn spec(&self) -> ModelSpec {
        ModelSpec::OpenAiCompatible { base_url: self.base_url.clone(), model: self.model.clone() }
    }

    async fn complete(&self, request: Request<'_>, on_text: &mut TextSink<'_>) -> Result<Reply, ModelError> {
        let body = CompletionRequest::new(&self.model, request);
        let decoder = CompletionDecoder::default();
        let reply = self.server.stream_reply("chat/completions", &body, decoder, on_text).await?;
        Ok(reply.completed(request, &self.model))
    }
}
