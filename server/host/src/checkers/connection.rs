//! JSON-RPC with a server that we have started, and what it has published.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use purlin_agent::child::{self, Leash};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::BufReader;
use tokio::process::{Child, Command};
use tokio::sync::{mpsc, oneshot, watch};
use tower_lsp::lsp_types::{Diagnostic, PublishDiagnosticsParams};

use crate::lsp::framing::{self, Frame};

#[derive(Default)]
pub(super) struct News {
    pub by_file: BTreeMap<PathBuf, Publication>,
    /// Counts the publications.
    pub count: u64,
    /// rust-analyzer answers from what it has loaded so far, and says when that is all.
    pub is_quiescent: bool,
}

pub(super) struct Publication {
    pub number: u64,
    pub version: Option<i32>,
    pub diagnostics: Vec<Diagnostic>,
}

type Waiting = Arc<Mutex<HashMap<u64, oneshot::Sender<Result<Value, String>>>>>;

pub(super) struct Connection {
    /// It closes when the server ends.
    pub news: watch::Receiver<News>,
    outgoing: mpsc::UnboundedSender<Value>,
    waiting: Waiting,
    requests: AtomicU64,
    _process: (Child, Leash),
}

impl Connection {
    pub fn open(mut command: Command) -> std::io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut process, leash) = child::spawn(command)?;
        let (mut input, output) =
            process.stdin.take().zip(process.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Value>();
        tokio::spawn(async move {
            while let Some(mut message) = queue.recv().await {
                message["jsonrpc"] = "2.0".into();
                if framing::write(&mut input, &message).await.is_err() {
                    break;
                }
            }
        });
        let ((publisher, news), waiting) = (watch::channel(News::default()), Waiting::default());
        let (replies, answered) = (outgoing.clone(), waiting.clone());
        tokio::spawn(async move {
            let mut output = BufReader::new(output);
            while let Ok(Frame::Body(body)) = framing::read(&mut output).await {
                let reply = take_in(serde_json::from_slice(&body).unwrap_or_default(), &publisher, &answered);
                let _ = reply.map(|reply| replies.send(reply));
            }
        });
        Ok(Self { news, outgoing, waiting, requests: AtomicU64::new(0), _process: (process, leash) })
    }

    /// A server that has gone is noticed by whoever next waits for it.
    pub fn notify(&self, method: &str, params: Value) {
        let _ = self.outgoing.send(json!({"method": method, "params": params}));
    }

    /// `None` if the server ends first. An error of its own is `null`.
    pub async fn request(&self, method: &str, params: Value) -> Option<Value> {
        self.answer(method, params).await.map(Result::unwrap_or_default)
    }

    /// `None` if the server ends first.
    pub async fn answer(&self, method: &str, params: Value) -> Option<Result<Value, String>> {
        let (id, (sender, answer)) = (self.requests.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.waiting.lock().insert(id, sender);
        self.outgoing.send(json!({"id": id, "method": method, "params": params})).ok()?;
        let mut news = self.news.clone();
        tokio::select! {
            biased;
            answer = answer => answer.ok(),
            () = async { while news.changed().await.is_ok() {} } => None,
        }
    }
}

/// Returns the reply that the message needs. We have no settings to give, and do nothing that is asked.
fn take_in(mut message: Value, news: &watch::Sender<News>, waiting: &Waiting) -> Option<Value> {
    let (id, params) = (message.get("id").cloned(), &message["params"]);
    match (message["method"].as_str(), id) {
        (Some("workspace/configuration"), Some(id)) => {
            return Some(
                json!({"id": id, "result": vec![Value::Null; params["items"].as_array().map_or(0, Vec::len)]}),
            );
        }
        (Some(_), Some(id)) => return Some(json!({"id": id, "result": null})),
        (Some("textDocument/publishDiagnostics"), None) => {
            let PublishDiagnosticsParams { uri, diagnostics, version } =
                Deserialize::deserialize(params).ok()?;
            let file = uri.to_file_path().ok()?;
            news.send_modify(|news| {
                news.count += 1;
                news.by_file.insert(file, Publication { number: news.count, version, diagnostics });
            });
        }
        (Some("experimental/serverStatus"), None) => {
            news.send_modify(|news| news.is_quiescent = params["quiescent"] == true)
        }
        (Some(_), None) => {}
        (None, id) => {
            let error = message["error"]["message"].as_str().map(str::to_owned);
            _ = waiting.lock().remove(&id?.as_u64()?)?.send(error.map_or(Ok(message["result"].take()), Err));
        }
    }
    None
}
