//! One model on one server, ready to be asked.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use purlin_config::Vendor;

use crate::error::Complaint;
use crate::http::Server;
use crate::replay::{self, Audience};
use crate::wire::{self, Format, Target};
use crate::{Delta, Message, ModelError, ModelSpec, Price, Reply, Request, Sink, ollama, retry};

pub struct Model {
    pub spec: ModelSpec,
    /// In tokens, if it is known.
    pub context_window: Option<u32>,
    pub price: Option<Price>,
    /// The user's own price counts even where the server names a cost.
    pub(crate) has_own_price: bool,
    pub(crate) server: Server,
    pub(crate) max_retries: u32,
    pub(crate) refused_before: AtomicUsize,
}

impl Model {
    /// Whether it is known to have no vision. Ollama may ignore an image in silence, so it is asked first;
    /// other servers refuse the request.
    pub async fn is_blind(&self) -> bool {
        self.spec.vendor() == Some(Vendor::Ollama)
            && ollama::capabilities(&self.server, self.spec.model())
                .await
                .is_ok_and(|all| !all.is_empty() && !all.iter().any(|it| it == "vision"))
    }

    /// Asks for the next assistant turn, and again after a passing fault as long as `sink` has shown nothing.
    /// Dropping the future cancels the request.
    pub async fn complete(&self, request: Request<'_>, sink: &mut Sink<'_>) -> Result<Reply, ModelError> {
        let (started, name, mut retries) = (Instant::now(), self.spec.to_string(), 0);
        loop {
            let audience = Audience {
                model: &name,
                binds_to_prefix: self.server.endpoint.format == Format::Messages
                    || self.spec.model().starts_with("anthropic/"),
                refused_before: self.refused_before.load(Ordering::Relaxed),
            };
            let (messages, prefix) = replay::prepare(request, &audience);
            let (prepared, mut has_shown) = (Request { messages: &messages, ..request }, false);
            let target =
                Target { server: &self.server, spec: &self.spec, context_window: self.context_window };
            let mut showing = |delta: Delta<'_>| {
                has_shown = true;
                sink(delta);
            };
            let error = match wire::exchange(target, prepared, &mut showing).await {
                Ok(reply) => {
                    let mut reply = reply.completed(request, self.spec.model());
                    reply
                        .native
                        .iter_mut()
                        .for_each(|it| (it.model, it.prefix) = (name.clone(), prefix.clone()));
                    let billed = reply.cost.filter(|cost| *cost >= 0.0 && !self.has_own_price);
                    let cost = billed.or_else(|| self.price?.of(reply.usage));
                    return Ok(Reply { duration: started.elapsed(), cost, ..reply });
                }
                Err(error) if has_shown => return Err(error),
                Err(error) => error,
            };
            // Another account, or another way of writing the same request, voids a signature.
            let has_native =
                |message: &Message| matches!(message, Message::Assistant { native: Some(_), .. });
            if error.complaint() == Some(Complaint::Reasoning) && messages.iter().any(has_native) {
                self.refused_before.store(messages.len(), Ordering::Relaxed);
                continue;
            }
            let Some(delay) = retry::delay(&error, retries).filter(|_| retries < self.max_retries) else {
                return Err(error);
            };
            sink(Delta::Retry { error: &error, delay });
            tokio::time::sleep(delay).await;
            retries += 1;
        }
    }
}
