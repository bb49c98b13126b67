//! Other servers' views of the code: the editor's if it forwards them, else those of servers that we start.

use std::collections::BTreeMap;
use std::time::Duration;

use purlin_agent::Diagnostic;
use purlin_config::LanguageServer;
use purlin_protocol::commands::DiagnosticsParams;
use purlin_protocol::plan::PlanReport;
use purlin_text::{ContentHash, RelPath};
use tokio::sync::watch;
use tokio::time::timeout;
use tower_lsp::lsp_types::{self as lsp, Url};

use super::editor::SOURCE;
use super::session::Session;
use crate::checkers::{QUIET_PERIOD, fault};

/// An editor need not send anything when an edit changes no diagnostic, so silence is an answer.
const FORWARD_LIMIT: Duration = Duration::from_secs(3);

/// For each document, its text when the editor last spoke of it, and what it said.
pub(super) type Forwarded = watch::Sender<BTreeMap<RelPath, (Option<ContentHash>, Vec<lsp::Diagnostic>)>>;

impl Session {
    pub(super) fn take_forwarded(&self, mut params: DiagnosticsParams) {
        let Some(path) = Url::parse(&params.uri).ok().and_then(|uri| self.documents.path(&uri).ok()) else {
            return;
        };
        let hash = self.buffer_hash(&path);
        params.diagnostics.retain(|it| it.source.as_deref() != Some(SOURCE));
        self.forwarded.send_modify(|all| _ = all.insert(path, (hash, params.diagnostics)));
    }

    fn buffer_hash(&self, path: &RelPath) -> Option<ContentHash> {
        self.workspace().buffer(path).map(|buffer| buffer.hash())
    }

    pub(super) async fn diagnose(
        &self,
        setting: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>> {
        let is_forwarded =
            |path| self.documents.has_buffer(path) && self.forwarded.borrow().contains_key(path);
        if paths.iter().all(is_forwarded) {
            return Some(Ok(self.hear_editor(paths).await));
        }
        self.project.checkers.diagnose(setting, paths).await
    }

    async fn hear_editor(&self, paths: &[RelPath]) -> Vec<Diagnostic> {
        let mut news = self.forwarded.subscribe();
        let now: Vec<_> = paths.iter().map(|path| (path, self.buffer_hash(path))).collect();
        let is_current = |all: &BTreeMap<RelPath, (Option<ContentHash>, _)>| {
            now.iter().all(|(path, hash)| all[*path].0 == *hash)
        };
        if !is_current(&news.borrow()) {
            let hearing = async {
                let _ = news.wait_for(is_current).await.map(drop);
                while let Ok(Ok(())) = timeout(QUIET_PERIOD, news.changed()).await {}
            };
            let _ = timeout(FORWARD_LIMIT, hearing).await;
        }
        self.forwarded.send_modify(|all| {
            now.iter().for_each(|(path, hash)| all.entry((*path).clone()).or_default().0 = *hash)
        });
        let all = self.forwarded.borrow();
        all.iter()
            .flat_map(|(path, (_, said))| said.iter().filter_map(move |it| fault(path, it, "editor")))
            .collect()
    }

    pub(super) async fn add_second_opinions(&self, setting: &LanguageServer, plan: &mut PlanReport) {
        if let Err(problem) = self.project.checkers.add_second_opinions(setting, plan).await {
            self.editor.show(lsp::MessageType::WARNING, &problem);
        }
    }
}
