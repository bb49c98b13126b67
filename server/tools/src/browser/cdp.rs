//! The Chrome DevTools Protocol over a pair of pipes: JSON messages, each ended by a NUL.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::StreamExt;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use crate::ToolError;

const MAX_MESSAGE_BYTES: usize = 128 << 20;
const QUEUED_EVENTS: usize = 256;
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(30);

type Awaited = Mutex<Option<HashMap<u64, oneshot::Sender<Message>>>>;

#[derive(Clone)]
pub(super) struct Cdp {
    outgoing: mpsc::UnboundedSender<String>,
    /// `None` once the browser has gone.
    awaited: Arc<Awaited>,
    sent: Arc<AtomicU64>,
}

/// An answer, or an event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Message {
    id: Option<u64>,
    result: Value,
    error: Option<Refusal>,
    pub session_id: Option<String>,
    pub method: String,
    pub params: Value,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Cdp {
    /// Whoever takes the events must not wait for an answer between two of them.
    pub fn over(
        mut input: ChildStdin,
        output: ChildStdout,
        tasks: &mut JoinSet<()>,
    ) -> (Self, mpsc::Receiver<Message>) {
        let ((outgoing, mut queued), (events, heard)) =
            (mpsc::unbounded_channel::<String>(), mpsc::channel(QUEUED_EVENTS));
        let cdp = Self { outgoing, awaited: Mutex::new(Some(HashMap::new())).into(), sent: Arc::default() };
        tasks.spawn(async move {
            while let Some(text) = queued.recv().await
                && input.write_all(text.as_bytes()).await.is_ok()
            {}
        });
        let codec = AnyDelimiterCodec::new_with_max_length(vec![0], Vec::new(), MAX_MESSAGE_BYTES);
        let (mut frames, awaited) = (FramedRead::new(output, codec), cdp.awaited.clone());
        tasks.spawn(async move {
            while let Some(Ok(frame)) = frames.next().await {
                let Some(message) = decode(&frame) else { continue };
                match message.id {
                    Some(id) => {
                        _ = awaited
                            .lock()
                            .as_mut()
                            .and_then(|it| it.remove(&id))
                            .map(|it| it.send(message).is_ok())
                    }
                    None => _ = events.send(message).await,
                }
            }
            awaited.lock().take();
        });
        (cdp, heard)
    }

    pub fn is_open(&self) -> bool {
        self.awaited.lock().is_some()
    }

    /// Waits for no answer.
    pub fn tell(&self, session: Option<&str>, method: &str, params: Value) {
        self.send(self.sent.fetch_add(1, Ordering::Relaxed), session, method, params);
    }

    fn send(&self, id: u64, session: Option<&str>, method: &str, params: Value) {
        let mut message = json!({"id": id, "method": method, "params": params});
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        let _ = self.outgoing.send(format!("{message}\0"));
    }

    pub async fn ask<Answer: DeserializeOwned>(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<Answer, ToolError> {
        let (id, (sender, answer)) = (self.sent.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.awaited.lock().as_mut().map(|awaited| awaited.insert(id, sender));
        self.send(id, session, method, params);
        match tokio::time::timeout(TIME_LIMIT, answer).await {
            Ok(Ok(Message { error: Some(Refusal { message }), .. })) => {
                Err(ToolError::Failed(format!("the browser says: {message}")))
            }
            Ok(Ok(Message { result, .. })) => serde_json::from_value(result).map_err(|error| {
                ToolError::Failed(format!("the browser's answer to {method} cannot be read: {error}"))
            }),
            Ok(Err(_)) => Err(ToolError::failed("the browser has ended")),
            Err(_) => Err(ToolError::Failed(format!(
                "the page did not answer within {TIME_LIMIT:?}; close its tab if it hangs"
            ))),
        }
    }

    pub async fn order(&self, session: Option<&str>, method: &str, params: Value) -> Result<(), ToolError> {
        self.ask::<IgnoredAny>(session, method, params).await.map(drop)
    }
}

/// A page's strings may hold half of a surrogate pair, which is no Rust string. Its caller still gets an answer.
fn decode(frame: &[u8]) -> Option<Message> {
    #[derive(Deserialize)]
    struct Addressed {
        id: u64,
    }
    serde_json::from_slice(frame).ok().or_else(|| {
        let Addressed { id } = serde_json::from_slice(frame).ok()?;
        let message = "its answer is nested too deeply, or holds text that is not Unicode".to_owned();
        Some(Message { id: Some(id), error: Some(Refusal { message }), ..Message::default() })
    })
}
