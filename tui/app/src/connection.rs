//! A client's end of JSON-RPC. Knows no method by name, and nothing of what carries the messages.

use purlin_protocol::failure::{Failure, FailureKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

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

/// A server that has stopped takes no message. That shows when the next one is to be received.
pub struct Connection {
    pub outbox: Outbox,
    pub inbox: Inbox,
}

impl Connection {
    pub fn new(outgoing: UnboundedSender<Value>, incoming: UnboundedReceiver<Message>) -> Self {
        Self { outbox: Outbox { outgoing, last_id: 0 }, inbox: Inbox(incoming) }
    }
}

pub struct Inbox(UnboundedReceiver<Message>);

impl Inbox {
    /// Safe to race against other futures: no message is lost when it is dropped.
    pub async fn receive(&mut self) -> Result<Message, Failure> {
        let stopped = || Failure::new(FailureKind::Internal, "the server stopped before it answered");
        self.0.recv().await.ok_or_else(stopped)
    }
}

/// Dropping it hangs up.
pub struct Outbox {
    outgoing: UnboundedSender<Value>,
    last_id: i32,
}

impl Outbox {
    /// Returns the id that the response will carry.
    pub fn request(&mut self, method: &str, params: impl Serialize) -> i32 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn cancel(&self, id: i32) {
        self.notify("$/cancelRequest", json!({"id": id}));
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn respond(&self, id: Value, result: impl Serialize) {
        self.send(json!({"id": id, "result": result}));
    }

    pub fn decline(&self, id: Value) {
        let error = json!({"code": METHOD_NOT_FOUND, "message": "the terminal does not do this"});
        self.send(json!({"id": id, "error": error}));
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let _ = self.outgoing.send(message);
    }
}

pub fn decode<T: DeserializeOwned>(value: Value) -> Result<T, Failure> {
    serde_json::from_value(value).map_err(|error| Failure::new(FailureKind::Internal, error))
}
