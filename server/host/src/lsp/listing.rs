//! Results for an editor without a plugin: a line in its status bar, and the rest in a file that it opens.
//!
//! Lines start with `path:line:column`, which editors can follow. Each listing gets a new file, because an
//! editor does not reload one that it already shows.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use purlin_protocol::failure::Failure;
use purlin_protocol::graph::{Coverage, ImpactReport, References, RenameReport, Site, Symbol, SymbolsReport};
use purlin_protocol::run::{GraphResult, TaskResult};
use tempfile::TempPath;
use tower_lsp::lsp_types::request::ShowDocument;
use tower_lsp::lsp_types::{MessageType, ShowDocumentParams, Url};

use super::failure::refused;
use super::lock;
use super::methods::Answer;
use super::session::Session;

/// The files shown so far. They lie outside the project and go when the server does.
#[derive(Default)]
pub(super) struct Listings(Mutex<Vec<TempPath>>);

impl Listings {
    fn write(&self, outline: &Outline) -> io::Result<Url> {
        let mut file = tempfile::Builder::new().prefix("purlin-").suffix(".txt").tempfile()?;
        writeln!(file, "{}\n\n{}", outline.summary, outline.lines.join("\n"))?;
        let uri = Url::from_file_path(file.path()).map_err(|()| io::ErrorKind::InvalidFilename)?;
        lock(&self.0).push(file.into_temp_path());
        Ok(uri)
    }

    pub(super) fn remove_all(&self) {
        lock(&self.0).clear();
    }
}

impl Session {
    /// Returns at once; the listing follows.
    pub(super) fn present(self: &Arc<Self>, outline: Outline) {
        self.editor.show(outline.level, &outline.summary);
        if outline.lines.is_empty() {
            return;
        }
        let session = self.clone();
        tokio::spawn(async move {
            let written = session.blocking(move |session| {
                session
                    .listings
                    .write(&outline)
                    .map_err(|error| refused(format!("cannot write the list: {error}")))
            });
            match written.await {
                Ok(uri) => session.show_listing(uri).await,
                Err(failure) => session.editor.show(MessageType::ERROR, &failure.message),
            }
        });
    }

    /// Tried whatever the editor advertised, since some can and do not say so.
    async fn show_listing(&self, uri: Url) {
        let params =
            ShowDocumentParams { uri: uri.clone(), external: None, take_focus: Some(true), selection: None };
        if !self.editor.instruct::<ShowDocument>(params).await.is_ok_and(|shown| shown.success) {
            self.editor.show(MessageType::INFO, &format!("the list is in {uri}"));
        }
    }
}

/// A result in words.
pub(super) struct Outline {
    pub(super) level: MessageType,
    pub(super) summary: String,
    pub(super) lines: Vec<String>,
}

impl Outline {
    fn new(summary: String, lines: impl Iterator<Item = String>, coverage: &Coverage) -> Self {
        let gaps = coverage.gaps.iter();
        let gaps =
            gaps.map(|gap| format!("{}:{}:1: not seen: {}", gap.path, gap.line.unwrap_or(1), gap.message));
        let level = if coverage.gaps.is_empty() { MessageType::INFO } else { MessageType::WARNING };
        Self { level, summary, lines: lines.chain(gaps).collect() }
    }

    pub(super) fn of_answer(answer: &Answer) -> Option<Self> {
        Some(match answer {
            Answer::Index(index) => {
                let (files, symbols) = (count(index.coverage.files, "file"), count(index.symbols, "symbol"));
                Self::new(format!("indexed {files} with {symbols}."), std::iter::empty(), &index.coverage)
            }
            Answer::Graph(graph) => {
                let calls = graph.calls.iter().map(|call| {
                    let (caller, callee) = (&graph.functions[call.caller], &graph.functions[call.callee]);
                    format!("{}:{}:1: {} calls {}", caller.path, caller.line, caller.name, callee.name)
                });
                let (functions, total) =
                    (count(graph.functions.len(), "function"), count(graph.calls.len(), "call"));
                Self::new(format!("{functions} and {total}."), calls, &graph.coverage)
            }
            Answer::Symbols(report) => Self::of_symbols(report),
            Answer::Impact(report) => Self::of_impact(report),
            Answer::Callers(report) => Self::of_callers(report),
            Answer::RenamePlan(plan) => Self::of_rename(&plan.report),
            Answer::Rename(report) => Self::of_rename(report),
            Answer::Run(_) | Answer::Nothing => return None,
        })
    }

    pub(super) fn of_failure(failure: &Failure) -> Self {
        let lines = symbol_lines("candidate", &failure.candidates).collect();
        Self { level: MessageType::ERROR, summary: failure.message.clone(), lines }
    }

    pub(super) fn of_task(task: &TaskResult) -> Self {
        let results = task.results.iter().flat_map(|result| match result {
            GraphResult::Symbols(report) => Self::of_symbols(report).lines,
            GraphResult::Callers(report) => Self::of_callers(report).lines,
            GraphResult::Impact(report) => Self::of_impact(report).lines,
            GraphResult::Rename(report) => Self::of_rename(report).lines,
        });
        let lines = task.reply.lines().map(str::to_owned).chain(results).collect();
        match &task.error {
            Some(error) => Self { level: MessageType::ERROR, summary: error.message.clone(), lines },
            None => {
                let summary =
                    format!("the task is done, and changed {}.", count(task.changed_files.len(), "file"));
                Self { level: MessageType::INFO, summary, lines }
            }
        }
    }

    fn of_symbols(report: &SymbolsReport) -> Self {
        let summary = format!("found {}.", count(report.symbols.len(), "symbol"));
        Self::new(summary, symbol_lines("match", &report.symbols), &report.coverage)
    }

    fn of_callers(report: &References) -> Self {
        let summary = format!("{} is used at {}.", report.symbol.name, count(report.sites.len(), "site"));
        Self::new(summary, report.sites.iter().map(site_line), &report.coverage)
    }

    fn of_impact(report: &ImpactReport) -> Self {
        let References { symbol, sites, coverage, .. } = &report.references;
        let summary = format!(
            "{} has {}, and reaches {} and {}.",
            symbol.name,
            count(sites.len(), "site"),
            count(report.affected.len(), "symbol"),
            count(report.tests.len(), "test")
        );
        let reached = symbol_lines("affected", &report.affected).chain(symbol_lines("test", &report.tests));
        Self::new(summary, sites.iter().map(site_line).chain(reached), coverage)
    }

    pub(super) fn of_rename(report: &RenameReport) -> Self {
        let References { symbol, sites, coverage, .. } = &report.references;
        let change = format!("{} to {}", symbol.name, report.new_name);
        if let Some(first) = report.conflicts.first() {
            let lines = report.conflicts.iter().map(|conflict| {
                format!("{}:{}:{}: {}", conflict.path, conflict.line, conflict.column, conflict.message)
            });
            let summary =
                format!("cannot rename {change}: {} ({}:{})", first.message, first.path, first.line);
            return Self { level: MessageType::ERROR, summary, lines: lines.collect() };
        }
        let doubtful = report.sites_to_review().count();
        let summary = format!(
            "{} {change} at {} in {}; {} to review.",
            if report.applied { "renamed" } else { "would rename" },
            count(sites.len() - doubtful, "site"),
            count(report.planned_files.len(), "file"),
            count(doubtful + coverage.gaps.len(), "place")
        );
        let diff = report.diff.lines().filter(|_| !report.applied).map(str::to_owned);
        let mut outline = Self::new(summary, report.sites_to_review().map(site_line).chain(diff), coverage);
        if doubtful > 0 {
            outline.level = MessageType::WARNING;
        }
        outline
    }
}

fn site_line(site: &Site) -> String {
    let doubt = site.explanation.as_ref().map(|why| format!("    <- not certain: {why}")).unwrap_or_default();
    format!("{}:{}:{}: {}{doubt}", site.path, site.line, site.column, site.text)
}

fn symbol_lines(label: &str, symbols: &[Symbol]) -> impl Iterator<Item = String> {
    symbols.iter().map(move |Symbol { name, kind, path, line, column }| {
        format!("{path}:{line}:{column}: {label}: {kind} {name}")
    })
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
