//! The Agent Client Protocol front: the same agent, for an editor that brings its own chat.
//!
//! A handler holds up every later message, so each only starts a task that answers when it is done.

mod buffers;
mod permission;
mod prompt;
mod threads;
mod turn;
mod updates;

use std::io;
use std::sync::Arc;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, Implementation, InitializeRequest, InitializeResponse,
    ListSessionsRequest, LoadSessionRequest, McpCapabilities, NewSessionRequest, PromptCapabilities,
    PromptRequest, SessionCapabilities, SessionListCapabilities, SetSessionModeRequest,
};
use agent_client_protocol::{
    Agent, Client, Error, JsonRpcResponse, Lines, on_receive_notification, on_receive_request,
};
use futures::SinkExt;
use purlin_config::Environment;
use purlin_protocol::failure::{Failure, FailureKind, refused};
use purlin_protocol::run::RunParams;
use threads::Threads;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{FramedWrite, LinesCodec};

use crate::intake;

type Connection = agent_client_protocol::v1::ConnectionTo<Client>;
type Responder<Response> = agent_client_protocol::Responder<Response, agent_client_protocol::V1>;

/// Serves one client until it hangs up, and then stops its tasks. `defaults` has the options of every task.
pub async fn serve(
    reader: impl AsyncRead + Send + 'static,
    writer: impl AsyncWrite + Send + 'static,
    environment: Environment,
    defaults: RunParams,
) -> Result<(), Failure> {
    let outgoing =
        SinkExt::<String>::sink_map_err(FramedWrite::new(writer, LinesCodec::new()), io::Error::other);
    let threads = &Arc::new(Threads::new(environment, defaults));
    let ended = Agent
        .v1()
        .on_receive_request(
            async |request: InitializeRequest, responder, _| {
                threads.set_file_methods(request.client_capabilities.fs);
                responder.respond(introduction())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: NewSessionRequest, responder, client| {
                tokio::spawn(threads.clone().start(request, responder, client));
                Ok(())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: LoadSessionRequest, responder, client| {
                answer_later(responder, threads.clone().load(request, client))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: ListSessionsRequest, responder, _| {
                answer_later(responder, threads.clone().list(request))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: SetSessionModeRequest, responder, _| {
                responder.respond_with_result(threads.set_mode(&request).map_err(to_error))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: PromptRequest, responder, _| match threads.begin_turn(&request.session_id) {
                Ok(turn) => answer_later(responder, turn.take(request.prompt)),
                Err(failure) => responder.respond_with_error(to_error(failure)),
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async |notification: CancelNotification, _| {
                threads.cancel(&notification.session_id);
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_to(Lines::new(outgoing, intake::lines(reader)))
        .await;
    threads.finish().await;
    ended.map_err(|error| refused(format!("the connection to the editor broke: {error}")))
}

fn introduction() -> InitializeResponse {
    let capabilities = AgentCapabilities::new()
        .load_session(true)
        .mcp_capabilities(McpCapabilities::new().http(true))
        .prompt_capabilities(PromptCapabilities::new().image(true).embedded_context(true))
        .session_capabilities(SessionCapabilities::new().list(SessionListCapabilities::new()));
    let purlin = Implementation::new("purlin", env!("CARGO_PKG_VERSION")).title("Purlin".to_owned());
    InitializeResponse::new(ProtocolVersion::V1).agent_capabilities(capabilities).agent_info(purlin)
}

fn answer_later<Response: JsonRpcResponse>(
    responder: Responder<Response>,
    work: impl Future<Output = Result<Response, Failure>> + Send + 'static,
) -> Result<(), Error> {
    tokio::spawn(async move { responder.respond_with_result(work.await.map_err(to_error)) });
    Ok(())
}

fn to_error(failure: Failure) -> Error {
    let kind =
        if failure.kind == FailureKind::Usage { Error::invalid_params() } else { Error::internal_error() };
    Error::new(i32::from(kind.code), failure.message)
}
