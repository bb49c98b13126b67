//! Carries messages between a pipe and a tower-lsp service.
//!
//! It stands in for `tower_lsp::Server`, which runs every handler on the reading task, a few at a time,
//! stops at the first message that it cannot decode, and outlives a client that hangs up. Here:
//!
//! - A notification is handled to its end before the next message is read, so changes keep their order.
//! - A request is polled once in that same order, and then gets a task of its own. There is no limit.
//! - A panic ends one message. `exit` or the end of the input ends everything.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, Sink, SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use super::failure::to_rpc_error;
use super::framing::{self, Frame};
use crate::fault::internal_fault;
use crate::intake;

/// How long a client that has hung up gets to read what is still queued. One that is stuck never would.
const FLUSH_LIMIT: Duration = Duration::from_secs(3);

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(super) enum Message {
    Request(Request),
    Response(Response),
}

/// The handlers' hold on the transport.
#[derive(Clone)]
pub(super) struct Link {
    outgoing: mpsc::UnboundedSender<Message>,
    /// Held from a message's arrival until its handler has been polled once.
    dispatching: Arc<Mutex<()>>,
    /// Cancelled once nothing more will be read.
    pub(super) closed: CancellationToken,
}

impl Link {
    pub(super) fn new() -> (Self, mpsc::UnboundedReceiver<Message>) {
        let (outgoing, queue) = mpsc::unbounded_channel();
        (Self { outgoing, dispatching: Arc::default(), closed: CancellationToken::new() }, queue)
    }

    /// Messages leave in the order of these calls.
    pub(super) fn send(&self, message: Message) {
        // It fails only once the client has gone, and then there is nobody to tell.
        let _ = self.outgoing.send(message);
    }

    /// Lets a task that a handler spawned wait for that handler's reply to be sent. The handler must not
    /// await anything itself.
    pub(super) async fn after_reply(&self) {
        drop(self.dispatching.lock().await);
    }
}

/// A chance to look at a message before tower-lsp, which is strict about parameters and silent about
/// notifications that it cannot read.
pub(super) trait Screen {
    /// `None` drops the message.
    fn screen(&self, request: Request) -> Option<Request>;
}

pub(super) async fn carry<Handlers: LanguageServer + Screen>(
    reader: impl AsyncRead + Unpin,
    mut writer: impl AsyncWrite + Unpin,
    service: &mut LspService<Handlers>,
    socket: ClientSocket,
    link: &Link,
    mut outgoing: mpsc::UnboundedReceiver<Message>,
) {
    let (questions, answers) = socket.split();
    let ask = questions.for_each(async |question| link.send(Message::Request(question)));
    let read = async {
        tokio::select! {
            () = read_messages(reader, service, answers, link) => {}
            () = ask => {}
            () = link.closed.cancelled() => {}
        }
        link.closed.cancel();
    };
    let write = async {
        loop {
            let message = tokio::select! {
                // What is already queued still leaves, the reply to `shutdown` above all.
                biased;
                Some(message) = outgoing.recv() => message,
                () = link.closed.cancelled() => break,
            };
            if framing::write(&mut writer, &message).await.is_err() {
                break;
            }
        }
        link.closed.cancel();
    };
    let give_up = async {
        link.closed.cancelled().await;
        tokio::time::sleep(FLUSH_LIMIT).await;
    };
    tokio::join!(read, async {
        tokio::select! {
            () = write => {}
            () = give_up => {}
        }
    });
}

async fn read_messages<Handlers: LanguageServer + Screen>(
    reader: impl AsyncRead + Unpin,
    service: &mut LspService<Handlers>,
    mut answers: impl Sink<Response> + Unpin,
    link: &Link,
) {
    let mut reader = BufReader::new(reader);
    loop {
        let message = match framing::read(&mut reader).await {
            Ok(Frame::Body(body)) => decode(&body),
            Ok(Frame::Malformed(reason)) => Err(rejection(Id::Null, ErrorCode::ParseError, reason)),
            Ok(Frame::End) | Err(_) => return,
        };
        match message {
            Ok(Message::Request(request)) if request.method() == "exit" => return,
            Ok(Message::Request(request)) => dispatch(service, request, link).await,
            Ok(Message::Response(answer)) => {
                if answers.send(answer).await.is_err() {
                    return;
                }
            }
            Err(rejection) => link.send(Message::Response(*rejection)),
        }
    }
}

fn decode(body: &[u8]) -> Result<Message, Box<Response>> {
    intake::check_values(body).map_err(|reason| rejection(Id::Null, ErrorCode::ParseError, reason))?;
    let value: Value =
        serde_json::from_slice(body).map_err(|error| rejection(Id::Null, ErrorCode::ParseError, error))?;
    if value.get("method").is_none() {
        let answer = serde_json::from_value(value).map(Message::Response);
        return answer.map_err(|error| rejection(Id::Null, ErrorCode::InvalidRequest, error));
    }
    let id = Id::deserialize(&value["id"]).unwrap_or(Id::Null);
    serde_json::from_value(value)
        .map(Message::Request)
        .map_err(|error| rejection(id, ErrorCode::InvalidRequest, error))
}

fn rejection(id: Id, code: ErrorCode, reason: impl ToString) -> Box<Response> {
    Box::new(Response::from_error(id, Error { code, message: reason.to_string().into(), data: None }))
}

async fn dispatch<Handlers: LanguageServer + Screen>(
    service: &mut LspService<Handlers>,
    request: Request,
    link: &Link,
) {
    let _dispatching = link.dispatching.lock().await;
    let Some(request) = service.inner().screen(request) else { return };
    let id = request.id().cloned();
    // Whatever follows `initialize` would be turned away until it is done.
    let holds_the_line = id.is_none() || request.method() == "initialize";
    let handler = AssertUnwindSafe(service.call(request)).catch_unwind();
    let replies = link.clone();
    let mut reply = Box::pin(async move {
        let response = match handler.await {
            Ok(response) => response.ok().flatten(),
            Err(_) => id.map(|id| Response::from_error(id, to_rpc_error(internal_fault()))),
        };
        if let Some(response) = response {
            replies.send(Message::Response(response));
        }
    });
    if holds_the_line {
        reply.await;
    } else if futures::poll!(&mut reply).is_pending() {
        tokio::spawn(link.closed.clone().run_until_cancelled_owned(reply));
    }
}

#[cfg(test)]
mod tests;
