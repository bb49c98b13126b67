//! Everything that the server says to its client, or asks of it.

use std::time::Duration;

use tower_lsp::jsonrpc::{self, ErrorCode};
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics, ShowMessage};
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::{Diagnostic, MessageType, PublishDiagnosticsParams, ShowMessageParams, Url};

use super::transport::{Link, Message};

/// How long the editor has for a request that needs nothing from the user. It is generous because an
/// editor may hold its replies while a prompt is on screen.
pub(super) const REPLY_LIMIT: Duration = Duration::from_secs(60);

/// Of the diagnostics that Purlin publishes.
pub(super) const SOURCE: &str = "purlin";

/// Why a question got no answer.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Unanswered {
    /// The client does not know the method.
    Unsupported,
    Failed(String),
    /// The client has gone, or took too long. It may still act on the request.
    Silence,
}

#[derive(Clone)]
pub(super) struct Editor {
    client: tower_lsp::Client,
    pub(super) link: Link,
}

impl Editor {
    pub(super) fn new(client: tower_lsp::Client, link: Link) -> Self {
        Self { client, link }
    }

    /// Never waits, and keeps its place in the order of everything sent.
    pub(super) fn notify<Method: Notification>(&self, params: Method::Params) {
        if let Ok(params) = serde_json::to_value(params) {
            self.link.send(Message::Request(jsonrpc::Request::build(Method::METHOD).params(params).finish()));
        }
    }

    /// Shows one line of plain text, whatever `message` holds: some editors draw it on a terminal.
    pub(super) fn show(&self, level: MessageType, message: &str) {
        let message = message.trim().replace(char::is_control, " ");
        self.notify::<ShowMessage>(ShowMessageParams { typ: level, message });
    }

    pub(super) fn publish(&self, uri: Url, diagnostics: Vec<Diagnostic>) {
        let ours = |diagnostic| Diagnostic { source: Some(SOURCE.to_owned()), ..diagnostic };
        let diagnostics = diagnostics.into_iter().map(ours).collect();
        self.notify::<PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version: None });
    }

    /// Asks, and waits for as long as the client is there. The future may be dropped at any time.
    pub(super) async fn ask<Method>(&self, params: Method::Params) -> Result<Method::Result, Unanswered>
    where
        Method: Request<Params: Send + 'static, Result: Send + 'static> + 'static,
    {
        let (client, closed) = (self.client.clone(), self.link.closed.clone());
        // tower-lsp panics at a reply that nobody awaits, so a task awaits it for as long as one can come.
        let reply =
            tokio::spawn(
                async move { closed.run_until_cancelled(client.send_request::<Method>(params)).await },
            );
        match reply.await {
            Ok(Some(Ok(answer))) => Ok(answer),
            Ok(Some(Err(error))) if error.code == ErrorCode::MethodNotFound => Err(Unanswered::Unsupported),
            Ok(Some(Err(error))) => Err(Unanswered::Failed(error.message.into_owned())),
            Ok(None) | Err(_) => Err(Unanswered::Silence),
        }
    }

    /// Like [`Editor::ask`], for what the editor does without the user.
    pub(super) async fn instruct<Method>(&self, params: Method::Params) -> Result<Method::Result, Unanswered>
    where
        Method: Request<Params: Send + 'static, Result: Send + 'static> + 'static,
    {
        tokio::time::timeout(REPLY_LIMIT, self.ask::<Method>(params))
            .await
            .unwrap_or(Err(Unanswered::Silence))
    }
}
