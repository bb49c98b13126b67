//! A plugin's process, and JSON-RPC with it: one message to a line, on its standard input and output.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use futures::StreamExt;
use parking_lot::Mutex;
use purlin_config::McpServer;
use purlin_tools::child::{self, Complaints};
use purlin_workspace::Workspace;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};

use super::Plugin;
use crate::foreign::{Arguments, Offer, Outcome, silent};

const PROTOCOL: u32 = 1;
const MAX_MESSAGE_BYTES: usize = 32 << 20;
/// A plugin that falls further behind than this misses events, and holds up no task.
const QUEUED_MESSAGES: usize = 4096;
const CLEANUP_TIME: Duration = Duration::from_secs(3);
const LAST_LINES_TIME: Duration = Duration::from_millis(200);

type Askers = HashMap<u64, oneshot::Sender<Answer>>;

/// What a plugin answers `activate` with.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Contribution {
    pub tools: Vec<Offer>,
    /// Folders of skills, from the plugin's own.
    pub skills: Vec<PathBuf>,
    pub mcp_servers: BTreeMap<String, McpServer>,
    events: Vec<String>,
}

/// Dropping it kills the process.
pub(crate) struct Process {
    pub contribution: Contribution,
    outgoing: mpsc::Sender<String>,
    /// `None` once it has ended.
    awaited: Arc<Mutex<Option<Askers>>>,
    sent: AtomicU64,
    has_said_too_much: Arc<AtomicBool>,
    complaints: Complaints,
    tasks: Mutex<JoinSet<()>>,
}

#[derive(Deserialize)]
struct Answer {
    id: u64,
    #[serde(default)]
    result: Value,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Process {
    /// Each error follows the plugin's name in a sentence.
    pub async fn start(
        plugin: &Plugin,
        workspace: &Workspace,
        data: &Path,
        time_limit: Duration,
    ) -> Result<Self, String> {
        let node = ["node", "--input-type=module", "--eval", include_str!("host.mjs")].map(str::to_owned);
        let words = plugin.command.as_deref().unwrap_or(&node);
        let (program, arguments) = words.split_first().ok_or("has an empty `command`")?;
        let mut command = child::command(program, &plugin.folder, workspace.environment());
        command.args(arguments).env("PYTHONDONTWRITEBYTECODE", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process =
            Self::over(command).map_err(|error| format!("cannot be started: {program}: {error}"))?;

        std::fs::create_dir_all(data).map_err(|error| format!("has no place for its data: {error}"))?;
        let params = json!({"protocol": PROTOCOL, "name": plugin.name, "workspace": workspace.root().path(), "dataFolder": data});
        process.contribution = process.ask("activate", params, time_limit).await?;
        Ok(process)
    }

    fn over(command: tokio::process::Command) -> std::io::Result<Self> {
        let (mut child, leash) = child::spawn(command)?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
        let (complaints, awaited) = (Complaints::of(&mut child), Arc::new(Mutex::new(Some(HashMap::new()))));
        let ((outgoing, mut queued), mut tasks) = (mpsc::channel::<String>(QUEUED_MESSAGES), JoinSet::new());
        tasks.spawn(async move {
            while let Some(line) = queued.recv().await
                && input.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_MESSAGE_BYTES);
        let (mut lines, waiting) = (FramedRead::new(output, codec), awaited.clone());
        let has_said_too_much = Arc::new(AtomicBool::new(false));
        let overflow = has_said_too_much.clone();
        tasks.spawn(async move {
            let reading = async {
                while let Some(line) = lines.next().await {
                    let Ok(line) = line else {
                        let is_too_long = matches!(line, Err(AnyDelimiterCodecError::MaxChunkLengthExceeded));
                        return overflow.store(is_too_long, Ordering::Relaxed);
                    };
                    let Ok(answer) = serde_json::from_slice::<Answer>(&line) else { continue };
                    let asker: Option<oneshot::Sender<_>> =
                        waiting.lock().as_mut().and_then(|it| it.remove(&answer.id));
                    asker.map(|asker| asker.send(answer));
                }
            };
            // What it has started may hold the pipe open after it.
            let ending = async { (child.wait().await, tokio::time::sleep(LAST_LINES_TIME).await) };
            tokio::select! { () = reading => {}, _ = ending => {} }
            drop((leash, waiting.lock().take()));
        });
        Ok(Self {
            contribution: Contribution::default(),
            outgoing,
            awaited,
            sent: AtomicU64::new(1),
            has_said_too_much,
            complaints,
            tasks: tasks.into(),
        })
    }

    pub fn is_running(&self) -> bool {
        self.awaited.lock().is_some()
    }

    pub async fn how_it_ended(&self) -> String {
        if self.has_said_too_much.load(Ordering::Relaxed) {
            return format!("was stopped for a message of over {} MiB", MAX_MESSAGE_BYTES >> 20);
        }
        format!("has ended{}", self.complaints.last_words().await)
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
        time_limit: Duration,
    ) -> Result<T, String> {
        let (id, (asker, answer)) = (self.sent.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.awaited.lock().as_mut().map(|awaited| awaited.insert(id, asker));
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let asking = async {
            let _ = self.outgoing.send(format!("{request}\n")).await;
            answer.await
        };
        match tokio::time::timeout(time_limit, asking).await {
            Ok(Ok(Answer { error: Some(Refusal { message }), .. })) => Err(format!("failed: {message}")),
            Ok(Ok(Answer { result, .. })) => serde_json::from_value(result)
                .map_err(|error| format!("gave an answer to `{method}` that cannot be read: {error}")),
            Ok(Err(_)) => Err(self.how_it_ended().await),
            Err(_) => Err(silent(time_limit)),
        }
    }

    pub async fn call(
        &self,
        tool: &str,
        arguments: Arguments,
        time_limit: Duration,
    ) -> Result<Outcome, String> {
        self.ask("callTool", json!({"name": tool, "arguments": arguments}), time_limit).await
    }

    pub fn tell(&self, event: &Value) {
        if self.contribution.events.iter().any(|kind| kind == "*" || event["kind"] == **kind) {
            let _ = self
                .outgoing
                .try_send(format!("{}\n", json!({"jsonrpc": "2.0", "method": "event", "params": event})));
        }
    }

    /// It has heard every event by the time that it cleans up.
    pub async fn stop(&self) {
        let _ = self.ask::<IgnoredAny>("deactivate", json!({}), CLEANUP_TIME).await;
        let mut tasks = std::mem::take(&mut *self.tasks.lock());
        tasks.shutdown().await;
        self.awaited.lock().take();
    }
}
