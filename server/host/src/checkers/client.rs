//! Keeping one language server in step with our text, and knowing when it has had its say.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use purlin_agent::child;
use purlin_config::Environment;
use purlin_text::{ContentHash, RelPath, Snapshot, Utf16Position};
use purlin_workspace::Workspace;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::timeout;
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::connection::{Connection, News};
use super::inquiries::targets;
use super::{Launch, language_of};

/// A first answer needs the project loaded.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// For a server that was too slow last time, and for one that says nothing when nothing is new.
const SHORT_LIMIT: Duration = Duration::from_secs(2);
/// What an edit breaks in other files is published a moment after its own.
pub(crate) const QUIET_PERIOD: Duration = Duration::from_millis(200);

pub(crate) struct Checker {
    pub name: String,
    workspace: Arc<Workspace>,
    connection: Connection,
    /// Whether diagnostics are asked for, and not waited for.
    pulls: bool,
    told: Mutex<Told>,
}

/// What the server knows from us.
#[derive(Default)]
struct Told {
    open: BTreeMap<RelPath, OpenFile>,
    snapshot: Option<Snapshot>,
    was_late: bool,
}

struct OpenFile {
    version: i32,
    hash: ContentHash,
    /// How many publications there had been when this version was sent.
    sent_after: u64,
}

impl Checker {
    pub(super) async fn start(
        launch: &Launch,
        workspace: Arc<Workspace>,
        environment: &Environment,
    ) -> Result<Self, String> {
        let (name, root) = (launch.name().to_owned(), workspace.root().path());
        let mut command = child::command(&launch.program, root, environment);
        command.args(&launch.arguments);
        let connection =
            Connection::open(command).map_err(|error| format!("cannot start {name}: {error}"))?;
        let (uri, pulls) = (Url::from_file_path(root).ok(), name == "rust-analyzer");
        let capabilities = json!({
            "textDocument": {"publishDiagnostics": {"versionSupport": true}, "diagnostic": pulls.then(|| json!({}))},
            "experimental": {"serverStatusNotification": true},
        });
        let params = json!({
            "processId": std::process::id(),
            "rootUri": uri,
            "workspaceFolders": [{"uri": uri, "name": "project"}],
            "capabilities": capabilities,
            "initializationOptions": launch.options(),
        });
        let answer = timeout(TIME_LIMIT, connection.request("initialize", params)).await;
        answer.ok().flatten().filter(|it| !it.is_null()).ok_or_else(|| format!("{name} did not start up"))?;
        connection.notify("initialized", json!({}));
        Ok(Self { name, workspace, connection, pulls, told: Mutex::default() })
    }

    /// All that the server says of the project, once it has seen `paths` as they are now.
    pub async fn diagnose(&self, paths: &[RelPath]) -> Result<Vec<(RelPath, Diagnostic)>, String> {
        let mut told = self.told.lock().await;
        let has_sent = self.catch_up(&mut told, paths).await;
        let limit = if told.was_late { SHORT_LIMIT } else { TIME_LIMIT };
        let answer = timeout(limit, self.hear(&told, has_sent)).await;
        told.was_late = answer.is_err();
        answer
            .map_err(|_| format!("{} is taking too long", self.name))?
            .ok_or_else(|| format!("{} has stopped", self.name))
    }

    /// Where the name at each place is declared, as files and lines from 1. Empty where it cannot tell.
    pub async fn definitions(
        &self,
        path: &RelPath,
        places: &[Utf16Position],
    ) -> Option<Vec<Vec<(Option<RelPath>, u32)>>> {
        self.diagnose(std::slice::from_ref(path)).await.ok()?;
        let mut found = Vec::new();
        for Utf16Position { line, character } in places {
            let position = json!({"line": line, "character": character});
            let params = json!({"textDocument": {"uri": self.uri(path)}, "position": position});
            let answer = timeout(TIME_LIMIT, self.connection.request("textDocument/definition", params))
                .await
                .ok()??;
            let inside = |uri: &Url| self.workspace.root().confine(uri.to_file_path().ok()?).ok();
            found.push(targets(answer).iter().map(|(uri, start)| (inside(uri), start.line + 1)).collect());
        }
        Some(found)
    }

    /// The answer to `textDocument/METHOD` about `path` as it is now.
    pub async fn ask(&self, path: &RelPath, method: &str, mut params: Value) -> Result<Value, String> {
        self.diagnose(std::slice::from_ref(path)).await?;
        params["textDocument"] = json!({"uri": self.uri(path)});
        let (name, method) = (&self.name, format!("textDocument/{method}"));
        match timeout(TIME_LIMIT, self.connection.answer(&method, params)).await {
            Ok(Some(answer)) => answer.map_err(|message| format!("{name} refused {method}: {message}")),
            Ok(None) => Err(format!("{name} has stopped")),
            Err(_) => Err(format!("{name} is taking too long")),
        }
    }

    fn uri(&self, path: &RelPath) -> Option<Url> {
        Url::from_file_path(self.workspace.root().join(path)).ok()
    }

    /// Says whether there was anything to tell.
    async fn catch_up(&self, told: &mut Told, paths: &[RelPath]) -> bool {
        let workspace = self.workspace.clone();
        let Ok(now) = tokio::task::spawn_blocking(move || workspace.refresh()).await else { return false };
        let sent_after = self.connection.news.borrow().count;
        let earlier = told.snapshot.replace(now.clone()).unwrap_or_else(|| now.clone());
        // LSP's numbers for created, changed and deleted.
        let kind = |path| 1 + u8::from(earlier.contains(path)) + u8::from(!now.contains(path));
        let changed = now.changes_since(&earlier);
        let events: Vec<_> =
            changed.iter().map(|path| json!({"uri": self.uri(path), "type": kind(path)})).collect();
        let mut has_sent = !events.is_empty();
        if has_sent {
            self.connection.notify("workspace/didChangeWatchedFiles", json!({"changes": events}));
        }
        for path in told.open.keys().chain(paths).cloned().collect::<Vec<_>>() {
            let (uri, known) = (self.uri(&path), told.open.get(&path));
            let Ok(document) = now.read(&path) else {
                if told.open.remove(&path).is_some() {
                    self.connection.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
                }
                continue;
            };
            let (version, text) = (known.map_or(1, |known| known.version + 1), document.text());
            let (method, params) = match known {
                Some(known) if known.hash == document.hash() => continue,
                Some(_) => (
                    "didChange",
                    json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]}),
                ),
                None => {
                    let language = language_of(&path);
                    let item = json!({"uri": uri, "version": version, "languageId": language, "text": text});
                    ("didOpen", json!({"textDocument": item}))
                }
            };
            self.connection.notify(&format!("textDocument/{method}"), params);
            told.open.insert(path, OpenFile { version, hash: document.hash(), sent_after });
            has_sent = true;
        }
        has_sent
    }

    /// `None` if the server ends.
    async fn hear(&self, told: &Told, has_sent: bool) -> Option<Vec<(RelPath, Diagnostic)>> {
        let (mut news, root) = (self.connection.news.clone(), self.workspace.root());
        if self.pulls {
            news.wait_for(|news| news.is_quiescent).await.ok()?;
            return self.pull(told).await;
        }
        let has_spoken = |news: &News, is_strict: bool| {
            told.open.iter().all(|(path, open)| {
                news.by_file.get(&root.join(path)).is_some_and(|said| match said.version {
                    Some(version) => version >= open.version,
                    None => said.number > open.sent_after || !is_strict,
                })
            })
        };
        news.wait_for(|news| has_spoken(news, false)).await.ok()?;
        if has_sent {
            let _ = timeout(SHORT_LIMIT, news.wait_for(|news| has_spoken(news, true))).await.map(drop);
            while let Ok(change) = timeout(QUIET_PERIOD, news.changed()).await {
                change.ok()?;
            }
        }
        let news = news.borrow();
        let inside = news.by_file.iter().filter_map(|(file, said)| Some((root.relative(file).ok()?, said)));
        Some(
            inside
                .flat_map(|(path, said)| said.diagnostics.iter().map(move |it| (path.clone(), it.clone())))
                .collect(),
        )
    }

    async fn pull(&self, told: &Told) -> Option<Vec<(RelPath, Diagnostic)>> {
        let mut found = Vec::new();
        for path in told.open.keys() {
            let mut report = Value::Null;
            // A request that a change overtakes is refused, and is to be sent again.
            while report.is_null() {
                report = self
                    .connection
                    .request("textDocument/diagnostic", json!({"textDocument": {"uri": self.uri(path)}}))
                    .await?;
                tokio::time::sleep(if report.is_null() { QUIET_PERIOD } else { Duration::ZERO }).await;
            }
            found.extend(
                Vec::deserialize(&report["items"])
                    .unwrap_or_default()
                    .into_iter()
                    .map(|it| (path.clone(), it)),
            );
        }
        Some(found)
    }
}
