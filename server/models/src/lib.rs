//! Streaming chat with language models, in one shape for every provider.
//!
//! [`connect`] turns what the user wrote after `--model` into a [`Provider`]. No provider's wire format
//! leaves this crate, a stream that broke off is never returned as a reply, and a vendor's key is never
//! sent to anyone but that vendor.

mod conversation;
mod error;
mod http;
mod keys;
mod ollama;
mod openai_compatible;
mod recovery;
mod spec;
mod stream;
mod variables;

use std::sync::Arc;

use async_trait::async_trait;
use purlin_config::Environment;

pub use conversation::{FinishReason, Message, Reply, Request, ToolCall, ToolDefinition, Usage};
pub use error::ModelError;
pub use spec::ModelSpec;

use ollama::Ollama;
use openai_compatible::OpenAiCompatible;

/// Receives each piece of a reply's text as it arrives.
pub type TextSink<'a> = dyn FnMut(&str) + Send + 'a;

/// One model on one server.
#[async_trait]
pub trait Provider: Send + Sync {
    /// What to write after `--model` to get this model again.
    fn spec(&self) -> ModelSpec;

    /// In tokens, if it is known.
    fn context_window(&self) -> Option<u32> {
        None
    }

    /// Asks for the next assistant turn. Dropping the future cancels the request.
    async fn complete(&self, request: Request<'_>, on_text: &mut TextSink<'_>) -> Result<Reply, ModelError>;
}

/// The provider that `spec` names or, without one, an installed Ollama model that can call tools.
///
/// Only the latter touches the network.
pub async fn connect(spec: Option<&str>, environment: &Environment) -> Result<Arc<dyn Provider>, ModelError> {
    Ok(match spec.map(str::parse).transpose()? {
        Some(ModelSpec::Ollama { tag }) => Arc::new(Ollama::new(tag, environment)?),
        Some(ModelSpec::OpenAiCompatible { base_url, model }) => {
            Arc::new(OpenAiCompatible::new(base_url, model, environment)?)
        }
        None => Arc::new(Ollama::new(ollama::choose_installed_model(environment).await?, environment)?),
    })
}

/// The specs of the models that Ollama has. None if it does not answer at once.
pub async fn installed(environment: &Environment) -> Vec<String> {
    let tags = ollama::installed_tags(environment).await.unwrap_or_default();
    tags.into_iter().map(|tag| ModelSpec::Ollama { tag }.to_string()).collect()
}
