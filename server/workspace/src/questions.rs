//! Questions to the graph, answered as the protocol's reports.

use std::sync::Arc;

use purlin_graph::{DEFAULT_IMPACT_DEPTH, Graph, Inclusion, Selector, SiteRole, Target, Watcher};
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::graph::{
    CallersReport, Coverage, Gap, GraphReport, ImpactReport, IndexReport, LanguageFiles, References,
    RenameReport, SymbolsReport,
};
use purlin_text::{RelPath, Snapshot, Utf16Position};

use crate::{Plan, Workspace, reports};

/// What a question is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// `name`, `Type.member` or `path:line:column`. For an impact it may also be a file's path.
    Symbol(String),
    /// The name under an editor's cursor.
    Cursor(RelPath, Utf16Position),
    /// A whole file. Only an impact takes one.
    File(RelPath),
}

/// The graph at one moment. Every question blocks until it is answered.
pub struct Questions<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) snapshot: Snapshot,
    pub(crate) graph: Graph,
    pub(crate) scan_gaps: Vec<Gap>,
}

impl Questions<'_> {
    /// Lets `watcher` follow the progress of each question, and cancel it.
    pub fn watched_by(self, watcher: Arc<dyn Watcher>) -> Self {
        Self { graph: self.graph.watched_by(watcher), ..self }
    }

    /// The text that the answers are about.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// For a front that needs more than a report holds, such as byte ranges.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn index(&self) -> Result<IndexReport, Failure> {
        let summary = self.graph.index().map_err(reports::failure)?;
        let languages = summary.languages.iter();
        Ok(IndexReport {
            languages: languages
                .map(|&(name, files)| LanguageFiles { name: name.to_owned(), files })
                .collect(),
            lines: summary.lines,
            symbols: summary.symbols,
            coverage: self.coverage(&summary.coverage),
        })
    }

    pub fn symbols(&self, query: &str) -> Result<SymbolsReport, Failure> {
        let found = self.graph.symbols(query).map_err(reports::failure)?;
        Ok(SymbolsReport {
            symbols: reports::symbols(&found.symbols),
            coverage: self.coverage(&found.coverage),
        })
    }

    pub fn call_graph(&self) -> Result<GraphReport, Failure> {
        let found = self.graph.call_graph().map_err(reports::failure)?;
        Ok(GraphReport {
            functions: found.functions.iter().enumerate().map(reports::function).collect(),
            calls: found.calls.iter().filter_map(reports::call).collect(),
            coverage: self.coverage(&found.coverage),
        })
    }

    /// Every site of the symbol, declarations included.
    pub fn references(&self, subject: &Subject) -> Result<References, Failure> {
        let found = self.graph.references(&self.find(subject)?).map_err(reports::failure)?;
        Ok(self.report_references(&found))
    }

    /// The sites that call the symbol or use it as a value, through which it may be called.
    pub fn callers(&self, subject: &Subject) -> Result<CallersReport, Failure> {
        let mut found = self.graph.references(&self.find(subject)?).map_err(reports::failure)?;
        found.sites.retain(|site| {
            matches!(site.role, SiteRole::Call | SiteRole::Reference) && !site.is_documentation
        });
        Ok(self.report_references(&found))
    }

    pub fn impact(&self, subject: &Subject, depth: Option<u32>) -> Result<ImpactReport, Failure> {
        let depth = depth.map_or(DEFAULT_IMPACT_DEPTH, |depth| depth as usize);
        let found = match self.file_named_by(subject) {
            Some(path) => self.graph.file_impact(&path, depth),
            None => self.graph.impact(&self.find(subject)?, depth),
        };
        let found = found.map_err(reports::failure)?;
        Ok(ImpactReport {
            references: self.report_references(&found.references),
            affected: reports::symbols(&found.affected),
            tests: reports::symbols(&found.tests),
        })
    }

    /// Plans a rename, and keeps the plan under its id. Conflicts are part of the plan, not a failure.
    pub fn rename(
        &self,
        subject: &Subject,
        new_name: &str,
        include_ambiguous: bool,
    ) -> Result<Arc<Plan>, Failure> {
        let inclusion = Inclusion { ambiguous: include_ambiguous, ..Inclusion::default() };
        let found =
            self.graph.rename(&self.find(subject)?, new_name, &inclusion).map_err(reports::failure)?;
        let edits = if found.conflicts.is_empty() { found.edits } else { Default::default() };
        let diff =
            edits.unified_diff(&self.snapshot).map_err(|error| Failure::new(FailureKind::Refused, error))?;
        let report = RenameReport {
            references: self.report_references(&found.references),
            new_name: found.new_name,
            conflicts: found.conflicts.iter().map(reports::conflict).collect(),
            complete: found.complete && self.scan_gaps.is_empty(),
            include_ambiguous,
            planned_files: edits.paths().iter().map(RelPath::to_string).collect(),
            diff,
            ..RenameReport::default()
        };
        Ok(self.workspace.keep_plan(Plan { report, edits, snapshot: self.snapshot.clone() }))
    }

    /// The one symbol that `subject` means.
    pub fn find(&self, subject: &Subject) -> Result<Target, Failure> {
        let selector = match subject {
            Subject::Symbol(text) => Selector::parse(text).map_err(reports::failure)?,
            Subject::Cursor(path, position) => {
                let document =
                    self.snapshot.read(path).map_err(|error| Failure::new(FailureKind::Refused, error))?;
                Selector::Offset { path: path.clone(), offset: document.utf16_offset(*position) }
            }
            Subject::File(path) => {
                let message =
                    format!("{path} is a file; name a symbol in it, or a place as {path}:LINE:COLUMN");
                return Err(Failure::new(FailureKind::Usage, message));
            }
        };
        self.graph.find(&selector).map_err(reports::failure)
    }

    fn file_named_by(&self, subject: &Subject) -> Option<RelPath> {
        match subject {
            Subject::File(path) => Some(path.clone()),
            Subject::Symbol(text) => self.snapshot.root().confine(text).ok().filter(|path| {
                // A built program is often named like a function: `server`, `main`.
                path.extension().is_some() && self.snapshot.contains(path)
            }),
            Subject::Cursor(..) => None,
        }
    }

    fn report_references(&self, found: &purlin_graph::References) -> References {
        References {
            symbol: reports::symbol(&found.symbol),
            sites: found.sites.iter().filter_map(reports::site).collect(),
            excluded: found.excluded.len(),
            mentions: found.mentions.iter().map(reports::mention).collect(),
            coverage: self.coverage(&found.coverage),
        }
    }

    fn coverage(&self, coverage: &purlin_graph::Coverage) -> Coverage {
        let gaps = self.scan_gaps.iter().cloned().chain(coverage.gaps.iter().map(reports::gap));
        Coverage { files: coverage.files, gaps: gaps.collect() }
    }
}
