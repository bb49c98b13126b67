//! What the languages' own servers make of the code: its faults, and the sites that the graph cannot tell.

use std::sync::Arc;

use purlin_agent::Diagnostic;
use purlin_config::LanguageServer;
use purlin_protocol::graph::{Opinion, Role, SecondOpinion, Site, Verdict};
use purlin_protocol::plan::PlanReport;
use purlin_text::{Position, RelPath};
use tower_lsp::lsp_types::{self as lsp, DiagnosticSeverity};

use super::Checkers;
use super::client::Checker;

const MAX_OPINIONS: usize = 200;

impl Checkers {
    /// `None` if no server checks any of `paths`.
    pub(crate) async fn diagnose(
        &self,
        setting: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>> {
        let mut groups: Vec<(Arc<Checker>, Vec<RelPath>)> = Vec::new();
        for path in paths {
            match self.for_file(setting, path).await {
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

    pub(crate) async fn add_second_opinions(
        &self,
        setting: &LanguageServer,
        plan: &mut PlanReport,
    ) -> Result<(), String> {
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
            let Ok(text) = self.workspace.read(self.workspace.root(), &path) else { continue };
            let checker = match self.for_file(setting, &path).await {
                Some(Ok(checker)) => checker,
                Some(Err(reason)) => return Err(format!("no second opinion: {reason}")),
                None => continue,
            };
            let place = |site: &&mut Site| {
                text.utf16_position(
                    text.offset(Position { line: site.line, column: site.column }).unwrap_or(0),
                )
            };
            let Some(answers) = checker.definitions(&path, &file.iter().map(place).collect::<Vec<_>>()).await
            else {
                return Err(format!("no second opinion: {} did not answer", checker.name));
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
        Ok(())
    }
}

/// `None` for a hint or a piece of information.
pub(crate) fn fault(path: &RelPath, diagnostic: &lsp::Diagnostic, source: &str) -> Option<Diagnostic> {
    let severity = diagnostic.severity.unwrap_or(DiagnosticSeverity::ERROR);
    (severity <= DiagnosticSeverity::WARNING).then(|| Diagnostic {
        is_warning: severity == DiagnosticSeverity::WARNING,
        path: path.clone(),
        line: diagnostic.range.start.line.saturating_add(1),
        message: diagnostic.message.clone(),
        source: source.to_owned(),
    })
}
