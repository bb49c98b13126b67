//! The command line's side of a language server session: the handshake, progress, messages and Ctrl+C.

use std::io;
use std::path::Path;

use purlin_app::connection::{Connection, Message, decode};
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::lsp_types::notification::{self, Notification};
use purlin_protocol::lsp_types::request::{self, Request};
use purlin_protocol::lsp_types::{
    ClientCapabilities, ClientInfo, InitializeParams, InitializedParams, ShowMessageParams, Url,
    WindowClientCapabilities,
};
use purlin_protocol::methods::{Ask, AskApproval, RunEvent};
use purlin_protocol::models::AskParams;
use purlin_protocol::params::InitializationOptions;
use purlin_protocol::run::{ApprovalParams, ApprovalResponse, Decision, Event, EventParams};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::approval;
use crate::console::Console;
use crate::keyboard;
use crate::progress::Progress;

/// What the client cannot deal with by itself.
pub enum Incoming {
    Response(Box<Message>),
    Event(Box<EventParams>),
    Approval {
        id: Value,
        params: Box<ApprovalParams>,
    },
    Question {
        id: Value,
        params: Box<AskParams>,
    },
    /// The user pressed Ctrl+C, or the process was asked to end.
    Interrupt,
    Typed(String),
}

pub struct Client<'a> {
    pub console: &'a Console,
    pub connection: Connection,
    pub interrupts: Interrupts,
    /// Whether a line that is typed while we wait is for us, and not for the shell afterwards.
    pub hears_typing: bool,
    progress: Progress,
    server: JoinHandle<()>,
}

impl<'a> Client<'a> {
    /// Starts a server for the project at `root`, an absolute path.
    pub async fn start(
        root: &Path,
        options: InitializationOptions,
        console: &'a Console,
    ) -> Result<Self, Failure> {
        let window = WindowClientCapabilities { work_done_progress: Some(true), ..Default::default() };
        let options = InitializationOptions { on_demand: true, ..options };
        let params = InitializeParams {
            initialization_options: Some(serde_json::to_value(options).map_err(internal)?),
            root_uri: Url::from_directory_path(root).ok(),
            client_info: Some(ClientInfo { name: "purlin".to_owned(), version: None }),
            capabilities: ClientCapabilities { window: Some(window), ..Default::default() },
            ..Default::default()
        };
        let (connection, server) = crate::server::start();
        let mut client = Self {
            console,
            connection,
            server,
            interrupts: Interrupts::listen().map_err(internal)?,
            hears_typing: false,
            progress: Progress::default(),
        };
        client.call::<request::Initialize>(params).await?;
        client.connection.outbox.notify(notification::Initialized::METHOD, InitializedParams {});
        Ok(client)
    }

    /// Lets work that was cut short wind down, unless the user interrupts that too.
    pub async fn stop(mut self) {
        drop(self.connection);
        tokio::select! {
            // A server that panicked has said so on standard error, and has stopped too.
            _ = self.server => {}
            () = self.interrupts.recv() => {}
        }
    }

    /// Once `user` has hung up, waits for the server, which soon ends. The signal that ended `user` must not cut
    /// that short, or what a cancelled command changed could not be undone.
    pub async fn hand_over<T>(self, user: impl AsyncFnOnce(Connection) -> T) -> T {
        let outcome = user(self.connection).await;
        let _ = self.server.await;
        outcome
    }

    /// Sends a request and waits for its answer. An interrupt cancels it.
    pub async fn call<R: Request>(&mut self, params: R::Params) -> Result<R::Result, Failure> {
        let id = self.connection.outbox.request(R::METHOD, params);
        loop {
            match self.next().await? {
                Incoming::Response(response) if response.id == Some(id.into()) => {
                    return decode(response.into_result()?);
                }
                Incoming::Approval { id, params } => {
                    let decision = tokio::select! {
                        decision = approval::ask(&params.approval, None, self.console) => decision,
                        _ = self.interrupts.recv() => Decision::Unanswered,
                    };
                    self.connection.outbox.respond(id, ApprovalResponse::from(decision));
                }
                Incoming::Interrupt => self.connection.outbox.cancel(id),
                Incoming::Question { id, .. } => self.connection.outbox.decline(id),
                Incoming::Event(params) => {
                    if let Event::Notice { message, .. } = &params.event {
                        self.console.warn(message);
                    }
                }
                Incoming::Response(_) | Incoming::Typed(_) => {}
            }
        }
    }

    /// Waits for the next thing that needs a decision, with no progress bar left on the screen.
    pub async fn next(&mut self) -> Result<Incoming, Failure> {
        loop {
            let incoming = tokio::select! {
                message = self.connection.inbox.receive() => self.handle(message?)?,
                () = self.interrupts.recv() => Some(Incoming::Interrupt),
                Some(line) = keyboard::line(), if self.hears_typing => Some(Incoming::Typed(line)),
            };
            if let Some(incoming) = incoming {
                self.progress.clear();
                return Ok(incoming);
            }
        }
    }

    fn handle(&mut self, message: Message) -> Result<Option<Incoming>, Failure> {
        let Some(method) = &message.method else { return Ok(Some(Incoming::Response(message.into()))) };
        match (method.as_str(), message.id) {
            (RunEvent::METHOD, _) => return Ok(Some(Incoming::Event(decode(message.params)?))),
            (AskApproval::METHOD, Some(id)) => {
                return Ok(Some(Incoming::Approval { id, params: decode(message.params)? }));
            }
            (Ask::METHOD, Some(id)) => {
                return Ok(Some(Incoming::Question { id, params: decode(message.params)? }));
            }
            (notification::Progress::METHOD, _) => self.progress.update(decode(message.params)?),
            (notification::ShowMessage::METHOD, _) => {
                self.progress.clear();
                self.console.warn(&decode::<ShowMessageParams>(message.params)?.message);
            }
            (request::WorkDoneProgressCreate::METHOD, Some(id)) => self.connection.outbox.respond(id, ()),
            (_, Some(id)) => self.connection.outbox.decline(id),
            (_, None) => {}
        }
        Ok(None)
    }
}

/// Ctrl+C, and being terminated or hung up on, so that the commands of a task end with it.
pub struct Interrupts {
    /// True for a signal that asks the whole program to end.
    receiver: mpsc::UnboundedReceiver<bool>,
    pub must_end: bool,
}

impl Interrupts {
    pub fn listen() -> io::Result<Self> {
        #[cfg(unix)]
        let signals = {
            use tokio::signal::unix::{SignalKind, signal};
            [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal)
        };
        #[cfg(windows)]
        let signals = [tokio::signal::windows::ctrl_c()];

        let (sender, receiver) = mpsc::unbounded_channel();
        for (index, signal) in signals.into_iter().enumerate() {
            let (mut signal, sender) = (signal?, sender.clone());
            tokio::spawn(
                async move { while signal.recv().await.is_some() && sender.send(index > 0).is_ok() {} },
            );
        }
        Ok(Self { receiver, must_end: false })
    }

    pub async fn recv(&mut self) {
        self.must_end |= self.receiver.recv().await.unwrap_or(true);
    }
}

fn internal(error: impl ToString) -> Failure {
    Failure::new(FailureKind::Internal, error)
}
