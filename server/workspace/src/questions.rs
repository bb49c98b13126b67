//! Questions to the graph, answered as the protocol's reports.

mod context;
mod findings;
mod mentions;
mod planning;
mod project_map;
mod review;
mod touched;
mod verify;

use std::sync::Arc;

pub use context::{ContextRequest, clauses, is_change, is_verb_of_change};
pub use mentions::{Meaning, Offer, mentions};
pub use planning::Goal;
use purlin_graph::{Graph, QueryError, Selector, SiteRole, Target, Watcher};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::files::RelatedReport;
use purlin_protocol::graph::{
    CallersReport, Coverage, Gap, GapKind, GraphReport, IndexReport, LanguageFiles, References, SymbolsReport,
};
use purlin_text::{ReadError, RelPath, Snapshot, Utf16Position};
pub use review::Review;

use crate::{Workspace, reports};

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
    pub(crate) _asking: Arc<()>,
}

impl Questions<'_> {
    /// Lets `watcher` follow the progress of each question, and cancel it.
    pub fn watched_by(mut self, watcher: Arc<dyn Watcher>) -> Self {
        self.graph = self.graph.watched_by(watcher);
        self
    }

    /// The text that the answers are about.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// For a front that needs more than a report holds, such as byte ranges.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The files that the graph is made from.
    pub fn sources(&self) -> Vec<RelPath> {
        self.snapshot.paths().iter().filter(|path| self.graph.role(path).is_some()).cloned().collect()
    }

    /// Other questions do not wait behind these.
    pub fn in_background(mut self) -> Self {
        self.graph = self.graph.in_background();
        self
    }

    pub fn index(&self) -> Result<IndexReport, Failure> {
        self.index_with(&self.graph)
    }

    /// Like [`Self::index`], but other questions do not wait behind it.
    pub fn index_in_background(&self) -> Result<IndexReport, Failure> {
        self.index_with(&self.graph.in_background())
    }

    fn index_with(&self, graph: &Graph) -> Result<IndexReport, Failure> {
        let summary = graph.index().map_err(reports::failure)?;
        self.workspace.cache().forget_files_gone_from(&self.snapshot);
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

    /// The report has no `text` yet.
    pub fn related(&self, path: &RelPath) -> Result<RelatedReport, Failure> {
        let outside = RelatedReport { path: path.to_string(), ..RelatedReport::default() };
        let found = match self.graph.related(path) {
            Err(QueryError::NotInGraph { reason, .. }) if self.graph.covers(path) => {
                let gap = Gap { kind: GapKind::Skipped, path: path.to_string(), line: None, message: reason };
                return Ok(RelatedReport { coverage: Coverage { files: 1, gaps: vec![gap] }, ..outside });
            }
            Err(QueryError::NotInGraph { .. })
                if self.snapshot.contains(path) || self.snapshot.root().join(path).exists() =>
            {
                return Ok(outside);
            }
            Err(QueryError::NotInGraph { .. }) => {
                return Err(refused(ReadError::NotFound(path.clone())));
            }
            found => found.map_err(reports::failure)?,
        };
        Ok(RelatedReport {
            in_graph: true,
            symbols: reports::symbols(&found.symbols),
            uses: found.uses.iter().map(reports::link).collect(),
            used_by: found.used_by.iter().map(reports::link).collect(),
            coverage: self.coverage(&found.coverage),
            ..outside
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

    /// The one symbol that `subject` means.
    pub fn find(&self, subject: &Subject) -> Result<Target, Failure> {
        let selector = match subject {
            Subject::Symbol(text) => Selector::parse(text).map_err(reports::failure)?,
            Subject::Cursor(path, position) => {
                let document = self.snapshot.read(path).map_err(refused)?;
                Selector::Offset { path: path.clone(), offset: document.utf16_offset(*position) }
            }
            Subject::File(path) => {
                let message =
                    format!("{path} is a file; name a symbol in it, or a place as {path}:LINE:COLUMN");
                return Err(usage(message));
            }
        };
        self.graph.find(&selector).map_err(reports::failure)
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

/// What a question worked out is stored before its answer goes out, since the process may end right then.
impl Drop for Questions<'_> {
    fn drop(&mut self) {
        self.workspace.cache().flush();
    }
}
