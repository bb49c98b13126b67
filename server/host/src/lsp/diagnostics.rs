//! Other servers' views of the code: the editor's if it forwards them, else those of servers that we start.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use purlin_agent::Diagnostic;
use purlin_config::LanguageServer;
use purlin_protocol::commands::DiagnosticsParams;
use purlin_protocol::graph::{Opinion, Role, SecondOpinion, Site, Verdict};
use purlin_protocol::plan::PlanReport;
use purlin_text::{ContentHash, Position, RelPath};
use tokio::sync::watch;
use tokio::time::timeout;
use tower_lsp::lsp_types::{self as lsp, DiagnosticSeverity, Url};

use super::checkers::{Checker, QUIET_PERIOD};
use super::editor::SOURCE;
use super::session::Session;

/// An editor need not send anything when an edit changes no diagnostic, so silence is an answer.
const FORWARD_LIMIT: Duration = Duration::from_secs(3);
const MAX_OPINIONS: usize = 200;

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
            |path| self.documents.get(path).is_some() && self.forwarded.borrow().contains_key(path);
        if paths.iter().all(is_forwarded) {
            return Some(Ok(self.hear_editor(paths).await));
        }
        let mut groups: Vec<(Arc<Checker>, Vec<RelPath>)> = Vec::new();
        for path in paths {
            match self.checkers.for_file(setting, path).await {
                Some(Ok(checker)) => {
                    match groups.iter_mut().find(|(known, _)| Arc::ptr_eq(known, &checker)) {
                        Some((_, paths)) => paths.push(path.clone()),
                        None => groups.push((checker, vec![path.clone()])),
                    }
                }
                Some(Err(reason)) => return Some(Err(reason)),
                None => {}
            }
        }
        let mut found = Vec::new();
        for (checker, paths) in &groups {
            match checker.diagnose(paths).await {
                Ok(said) => found.extend(said.iter().filter_map(|(path, it)| fault(path, it, &checker.name))),
                Err(reason) => return Some(Err(reason)),
            }
        }
        (!groups.is_empty()).then_some(Ok(found))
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
        let sites = &mut plan.references.sites;
        let is_ours = |it: &&Site| {
            it.verdict == Verdict::Resolved && matches!(it.role, Role::Declaration | Role::Implementation)
        };
        let ours: Vec<_> =
            sites.iter().filter(is_ours).map(|it| (Some(RelPath::new(&it.path)), it.line)).collect();
        let mut unknown: Vec<_> =
            sites.iter_mut().filter(|it| it.verdict == Verdict::Unknown).take(MAX_OPINIONS).collect();
        for file in unknown.chunk_by_mut(|a, b| a.path == b.path) {
            let path = RelPath::new(&file[0].path);
            let Ok(text) = self.documents.text(&path) else { continue };
            let checker = match self.checkers.for_file(setting, &path).await {
                Some(Ok(checker)) => checker,
                Some(Err(reason)) => {
                    return self
                        .editor
                        .show(lsp::MessageType::WARNING, &format!("no second opinion: {reason}"));
                }
                None => continue,
            };
            let place = |site: &&mut Site| {
                text.utf16_position(
                    text.offset(Position { line: site.line, column: site.column }).unwrap_or(0),
                )
            };
            let Some(answers) = checker.definitions(&path, &file.iter().map(place).collect::<Vec<_>>()).await
            else {
                return self.editor.show(
                    lsp::MessageType::WARNING,
                    &format!("no second opinion: {} did not answer", checker.name),
                );
            };
            for (site, targets) in file.iter_mut().zip(answers) {
                let says = match targets.iter().filter(|target| ours.contains(target)).count() {
                    0 if !targets.is_empty() => Opinion::Other,
                    count if count == targets.len() && count > 0 => Opinion::Same,
                    _ => Opinion::Unsure,
                };
                site.second_opinion = Some(SecondOpinion { server: checker.name.clone(), says });
            }
        }
    }
}

/// `None` for a hint or a piece of information.
fn fault(path: &RelPath, diagnostic: &lsp::Diagnostic, source: &str) -> Option<Diagnostic> {
    let severity = diagnostic.severity.unwrap_or(DiagnosticSeverity::ERROR);
    (severity <= DiagnosticSeverity::WARNING).then(|| Diagnostic {
        is_warning: severity == DiagnosticSeverity::WARNING,
        path: path.clone(),
        line: diagnostic.range.start.line.saturating_add(1),
        message: diagnostic.message.clone(),
        source: source.to_owned(),
    })
}
