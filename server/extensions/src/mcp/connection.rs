//! One connection to a server, by the `rmcp` crate. Each error follows the server's name in a sentence.

use std::error::Error;
use std::process::Stdio;
use std::time::Duration;

use purlin_tools::child::{self, Complaints, Leash};
use purlin_tools::{client_builder, innermost_cause};
use purlin_workspace::Workspace;
use rmcp::model::{
    CallToolRequestParams, ClientConfig, GetPromptRequestParams, Implementation, ProtocolVersion,
    ReadResourceRequestParams,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::{RoleClient, ServiceError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::process::Child;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::Listing;
use super::placeholders::Target;
use crate::foreign::{Arguments, Outcome, silent};

/// As the SDK has it for HTTP.
const MAX_MESSAGE_BYTES: usize = 16 << 20;
const ENDED: &str = "ended before it had answered";
const CLOSING_TIME: Duration = Duration::from_secs(1);

type Service = RunningService<RoleClient, ClientConfig>;

pub(crate) struct Connection {
    service: Service,
    process: Option<Process>,
}

struct Process {
    child: Mutex<Child>,
    complaints: Complaints,
    _leash: Leash,
}

impl Connection {
    /// Some servers from before the stateless protocol end when they are asked for it, so one that
    /// fails gets a second start, with the handshake alone.
    pub(super) async fn open(
        target: &Target,
        workspace: &Workspace,
        time_limit: Duration,
    ) -> Result<Self, String> {
        let either = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let mut complaints = None;
        let opening = async {
            match Self::open_by(either, target, workspace, &mut complaints).await {
                Ok(connection) => Ok(connection),
                Err(_) => {
                    Self::open_by(ClientLifecycleMode::Initialize, target, workspace, &mut complaints).await
                }
            }
        };
        match timeout(time_limit, opening).await.unwrap_or_else(|_| Err(silent(time_limit))) {
            Ok(connection) => Ok(connection),
            Err(fault) => Err(fault + &last_words(complaints.as_ref()).await),
        }
    }

    async fn open_by(
        mode: ClientLifecycleMode,
        target: &Target,
        workspace: &Workspace,
        heard: &mut Option<Complaints>,
    ) -> Result<Self, String> {
        let mut client = ClientConfig::default();
        client.client_info = Implementation::new("purlin", env!("CARGO_PKG_VERSION"));
        client.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        match target {
            Target::Address { url, headers } => {
                let header = |(name, value): &(String, String)| {
                    name.parse()
                        .ok()
                        .zip(value.parse().ok())
                        .ok_or_else(|| format!("has a header `{name}` that cannot be sent"))
                };
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .custom_headers(headers.iter().map(header).collect::<Result<_, _>>()?);
                // A redirect would take its headers to wherever it leads.
                let http = client_builder()
                    .redirect(reqwest::redirect::Policy::none())
                    .build()
                    .map_err(|it| unreached(&it))?;
                let transport = StreamableHttpClientTransport::with_client(http, config);
                Ok(Self {
                    service: client.serve_with_lifecycle(transport, mode).await.map_err(unopened)?,
                    process: None,
                })
            }
            Target::Program { words, variables, folder } => {
                let (program, arguments) = words.split_first().ok_or("has no command")?;
                if !folder.is_dir() {
                    return Err(format!(
                        "cannot be started: its `cwd`, {}, is not a folder",
                        folder.display()
                    ));
                }
                let mut command = child::command(program, folder, workspace.environment());
                command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
                for (name, value) in variables {
                    match value {
                        Some(value) => command.env(name, value),
                        None => command.env_remove(name),
                    };
                }
                let (mut child, leash) = child::spawn(command)
                    .map_err(|error| format!("cannot be started: {program}: {error}"))?;
                let complaints = heard.insert(Complaints::of(&mut child)).clone();
                let (output, input) = child.stdout.take().zip(child.stdin.take()).ok_or("has no pipes")?;
                let transport =
                    AsyncRwTransport::new_client(output, input).with_max_line_length(MAX_MESSAGE_BYTES);
                let service =
                    client.serve_with_lifecycle(transport, mode).await.map_err(|error| match error {
                        ClientInitializeError::ConnectionClosed(_)
                        | ClientInitializeError::TransportError { .. } => ENDED.to_owned(),
                        other => unopened(other),
                    })?;
                Ok(Self {
                    service,
                    process: Some(Process { child: child.into(), complaints, _leash: leash }),
                })
            }
        }
    }

    pub(super) fn is_open(&self) -> bool {
        !self.service.is_closed() && !self.service.is_transport_closed()
    }

    /// Closing its input is how a server is told to end.
    pub(super) async fn close(&self) {
        self.service.cancellation_token().cancel();
        if let Some(process) = &self.process {
            let _ = timeout(CLOSING_TIME, async { process.child.lock().await.wait().await }).await;
        }
    }

    /// Gives the answer in a type of ours, which has only the fields that we use.
    async fn ask<Ours: DeserializeOwned>(
        &self,
        request: impl Future<Output = Result<impl Serialize, ServiceError>>,
        time_limit: Duration,
    ) -> Result<Ours, String> {
        let fault = match timeout(time_limit, request).await {
            Ok(Ok(answer)) => {
                let ours = serde_json::to_value(answer).and_then(serde_json::from_value);
                return ours.map_err(|error| format!("gave an answer that cannot be read: {error}"));
            }
            Ok(Err(ServiceError::McpError(error))) => return Err(format!("refused: {}", error.message)),
            Ok(Err(ServiceError::TransportClosed)) => ENDED.to_owned(),
            Ok(Err(error)) => format!("failed: {}", innermost_cause(&error)),
            Err(_) => silent(time_limit),
        };
        Err(fault + &last_words(self.process.as_ref().map(|it| &it.complaints)).await)
    }

    pub(super) async fn list(&self, time_limit: Duration) -> Result<Listing, String> {
        let (peer, about) =
            (self.service.peer(), self.service.peer_info().ok_or("did not say what it offers")?);
        let (protocol, instructions) = (about.protocol_version.to_string(), about.instructions.clone());
        let mut listing = Listing { protocol, instructions, ..Listing::default() };
        if about.capabilities.tools.is_some() {
            listing.tools = self.ask(peer.list_all_tools(), time_limit).await?;
        }
        // Many servers announce these and then refuse one of the lists, which need not cost us their tools.
        if about.capabilities.resources.is_some() {
            listing.resources = self.ask(peer.list_all_resources(), time_limit).await.unwrap_or_default();
            listing.resources.extend(
                self.ask::<Vec<_>>(peer.list_all_resource_templates(), time_limit).await.unwrap_or_default(),
            );
        }
        if about.capabilities.prompts.is_some() {
            listing.prompts = self.ask(peer.list_all_prompts(), time_limit).await.unwrap_or_default();
        }
        Ok(listing)
    }

    pub(super) async fn call(
        &self,
        tool: &str,
        arguments: Arguments,
        time_limit: Duration,
    ) -> Result<Outcome, String> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        self.ask(self.service.call_tool(request), time_limit).await
    }

    pub(super) async fn read(&self, uri: &str, time_limit: Duration) -> Result<Outcome, String> {
        let reading =
            async { Ok(self.service.read_resource(ReadResourceRequestParams::new(uri)).await?.contents) };
        Ok(Outcome { content: self.ask(reading, time_limit).await?, ..Outcome::default() })
    }

    pub(super) async fn prompt(
        &self,
        name: &str,
        arguments: Arguments,
        time_limit: Duration,
    ) -> Result<Outcome, String> {
        let getting = async {
            let prompt =
                self.service.get_prompt(GetPromptRequestParams::new(name).with_arguments(arguments)).await?;
            Ok(prompt.messages.into_iter().map(|message| message.content).collect::<Vec<_>>())
        };
        Ok(Outcome { content: self.ask(getting, time_limit).await?, ..Outcome::default() })
    }
}

fn unopened(error: ClientInitializeError) -> String {
    match error {
        error if error.is_authorization_required() => {
            "wants authorization; give it a token in `headers`".to_owned()
        }
        ClientInitializeError::TransportError { error, .. } => match error.error.downcast_ref() {
            Some(StreamableHttpError::<reqwest::Error>::Client(cause)) => unreached(cause),
            _ => unreached(&error),
        },
        other => format!("did not connect: {other}"),
    }
}

fn unreached(error: &(dyn Error + 'static)) -> String {
    format!("cannot be reached: {}", innermost_cause(error))
}

async fn last_words(complaints: Option<&Complaints>) -> String {
    match complaints {
        Some(complaints) => complaints.last_words().await,
        None => String::new(),
    }
}
