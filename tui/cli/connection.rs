//! JSON-RPC over an in-process pipe to the server. Knows no method by name.

use purlin_host::Environment;
use purlin_host::framing::{self, Frame};
use purlin_protocol::failure::{Failure, FailureKind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{BufReader, DuplexStream};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

const PIPE_BYTES: usize = 256 * 1024;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const REQUEST_CANCELLED: i64 = -32800;

/// A request, a notification or a response, told apart by whether `id` and `method` are there.
#[derive(Deserialize)]
pub struct Message {
    pub id: Option<Value>,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    #[serde(default)]
    result: Value,
    error: Option<ResponseError>,
}

#[derive(Deserialize)]
struct ResponseError {
    code: i64,
    message: String,
    #[serde(default)]
    data: Value,
}

impl Message {
    pub fn into_result(self) -> Result<Value, Failure> {
        let Some(error) = self.error else { return Ok(self.result) };
        if error.code == REQUEST_CANCELLED {
            return Err(Failure::new(FailureKind::Cancelled, "cancelled"));
        }
        let kind = if error.code == INVALID_PARAMS { FailureKind::Usage } else { FailureKind::Internal };
        Err(serde_json::from_value(error.data).unwrap_or_else(|_| Failure::new(kind, error.message)))
    }
}

pub struct Connection {
    outgoing: DuplexStream,
    incoming: mpsc::UnboundedReceiver<Message>,
    server: JoinHandle<()>,
    last_id: i32,
}

impl Connection {
    pub fn to_new_server() -> Self {
        let (outgoing, server_input) = tokio::io::duplex(PIPE_BYTES);
        let (server_output, from_server) = tokio::io::duplex(PIPE_BYTES);
        let server =
            tokio::spawn(purlin_host::serve(server_input, server_output, Environment::from_process()));
        let (sender, incoming) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut reader = BufReader::new(from_server);
            while let Ok(Frame::Body(body)) = framing::read(&mut reader).await
                && let Ok(message) = serde_json::from_slice(&body)
                && sender.send(message).is_ok()
            {}
        });
        Self { outgoing, incoming, server, last_id: 0 }
    }

    /// Returns once the server has stopped its tasks and left no edit half made.
    pub async fn hang_up(self) {
        drop(self.outgoing);
        // A server that panicked has said so on standard error, and has stopped too.
        let _ = self.server.await;
    }

    /// Safe to race against other futures: no message is lost when it is dropped.
    pub async fn receive(&mut self) -> Result<Message, Failure> {
        self.incoming.recv().await.ok_or_else(stopped)
    }

    /// Returns the id that the response will carry.
    pub async fn request(&mut self, method: &str, params: impl Serialize) -> Result<i32, Failure> {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params})).await?;
        Ok(self.last_id)
    }

    pub async fn notify(&mut self, method: &str, params: impl Serialize) -> Result<(), Failure> {
        self.send(json!({"method": method, "params": params})).await
    }

    pub async fn respond(&mut self, id: Value, result: impl Serialize) -> Result<(), Failure> {
        self.send(json!({"id": id, "result": result})).await
    }

    pub async fn decline(&mut self, id: Value) -> Result<(), Failure> {
        let error = json!({"code": METHOD_NOT_FOUND, "message": "the command line does not do this"});
        self.send(json!({"id": id, "error": error})).await
    }

    async fn send(&mut self, mut message: Value) -> Result<(), Failure> {
        message["jsonrpc"] = "2.0".into();
        framing::write(&mut self.outgoing, &message).await.map_err(|_| stopped())
    }
}

fn stopped() -> Failure {
    Failure::new(FailureKind::Internal, "the server stopped before it answered")
}
