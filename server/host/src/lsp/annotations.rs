//! What the graph says in the margins, to a client that has asked for it: lenses, hints and warnings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use purlin_agent::counted;
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::graph::Verdict;
use purlin_protocol::params::InitializationOptions;
use purlin_text::RelPath;
use purlin_workspace::{Questions, Subject};
use serde_json::json;
use tower_lsp::lsp_types::request::CodeLensRefresh;
use tower_lsp::lsp_types::{
    CodeLens, Command, Diagnostic, DiagnosticSeverity, DiagnosticTag, MessageType, TextDocumentIdentifier,
    TextDocumentPositionParams,
};

use super::actions::is_function;
use super::documents::{from_lsp, lsp_range, word_range};
use super::methods::read;
use super::session::Session;

const TYPING_PAUSE: Duration = Duration::from_millis(750);
/// A commit ends a change's warnings, and no editor reports one.
const RECHECK_INTERVAL: Duration = Duration::from_secs(30);

type Marks = BTreeMap<RelPath, Vec<Diagnostic>>;

impl Session {
    /// They are counted one by one, as the editor comes to show them.
    pub(super) async fn lenses(
        self: &Arc<Self>,
        document: TextDocumentIdentifier,
    ) -> Result<Vec<CodeLens>, Failure> {
        let path = self.documents.path(&document.uri).ok().filter(|_| self.options.caller_lenses);
        let Some(path) = path else { return Ok(Vec::new()) };
        self.query_quietly(move |_, graph| {
            let Ok(text) = graph.snapshot().read(&path) else { return Ok(Vec::new()) };
            let functions = graph.graph().outline(&path).unwrap_or_default().into_iter().filter(is_function);
            let lens = |function: purlin_graph::Symbol| {
                let range = lsp_range(&text, &function.place.range());
                CodeLens {
                    range,
                    command: None,
                    data: Some(json!({"textDocument": document, "position": range.start})),
                }
            };
            Ok(functions.map(lens).collect())
        })
        .await
    }

    pub(super) async fn resolve_lens(self: &Arc<Self>, lens: CodeLens) -> Result<CodeLens, Failure> {
        let argument = lens.data.clone().unwrap_or_default();
        let cursor: TextDocumentPositionParams = read("codeLens/resolve", &argument)?;
        let subject =
            Subject::Cursor(self.documents.path(&cursor.text_document.uri)?, from_lsp(cursor.position));
        // The text may have moved under the lens, which the editor is then about to replace.
        let title = self.query_quietly(move |_, graph| graph.callers(&subject)).await.map_or(
            "…".to_owned(),
            |found| {
                let certain = found.sites.iter().filter(|site| site.verdict == Verdict::Resolved).count();
                match found.sites.len() - certain {
                    0 => counted(certain, "caller"),
                    doubtful => format!("{}, {doubtful} not certain", counted(certain, "caller")),
                }
            },
        );
        Ok(CodeLens {
            command: Some(Command::new(title, "purlin.callers".into(), Some(vec![argument]))),
            ..lens
        })
    }

    /// Keeps the margins in step until the folder is closed, and then clears them.
    pub(super) async fn annotate(self: Arc<Self>) {
        let mut shown = Marks::new();
        self.closed.run_until_cancelled(self.keep_in_step(&mut shown)).await;
        self.replace_marks(&mut shown, Marks::new());
    }

    fn replace_marks(&self, shown: &mut Marks, marks: Marks) {
        let paths: BTreeSet<_> = shown.keys().chain(marks.keys()).collect();
        for path in paths.into_iter().filter(|path| shown.get(*path) != marks.get(*path)) {
            if let Ok(uri) = self.documents.uri(path) {
                self.editor.publish(uri, marks.get(path).cloned().unwrap_or_default());
            }
        }
        *shown = marks;
    }

    /// A keystroke stops the work under way.
    async fn keep_in_step(self: &Arc<Self>, shown: &mut Marks) {
        let InitializationOptions { caller_lenses, dead_code_hints, verify_warnings, .. } = self.options;
        if !(caller_lenses || dead_code_hints || verify_warnings) {
            return;
        }
        let (mut activity, mut said) = (self.documents.activity(), BTreeSet::new());
        loop {
            while tokio::time::timeout(TYPING_PAUSE, activity.changed()).await.is_ok() {}
            let (marks, problems) = tokio::select! {
                found = self.query_quietly(|session, graph| Ok(session.marks(graph))) => found.unwrap_or_default(),
                _ = activity.changed() => continue,
            };
            for problem in problems.into_iter().filter(|problem| said.insert(problem.clone())) {
                self.editor.show(MessageType::WARNING, &problem);
            }
            self.replace_marks(shown, marks);
            if caller_lenses {
                // An editor that cannot refresh keeps its counts until the document changes.
                let _ = self.editor.instruct::<CodeLensRefresh>(()).await;
            }
            let patience =
                if shown.is_empty() || !verify_warnings { Duration::MAX } else { RECHECK_INTERVAL };
            let _ = tokio::time::timeout(patience, activity.changed()).await;
        }
    }

    /// With them comes the reason for each kind that could not be found.
    fn marks(&self, graph: &Questions<'_>) -> (Marks, Vec<String>) {
        let (mut marks, mut problems) = (Marks::new(), Vec::new());
        let mut add = |(path, line, column): (&str, u32, u32), severity, message: String| {
            let path = RelPath::new(path);
            let Ok(text) = graph.snapshot().read(&path) else { return };
            let tags = (severity == DiagnosticSeverity::HINT).then(|| vec![DiagnosticTag::UNNECESSARY]);
            let range = word_range(&text, line, column);
            let mark = Diagnostic { range, severity: Some(severity), message, tags, ..Diagnostic::default() };
            marks.entry(path).or_default().push(mark);
        };
        let mut note = |what: &str, failure: Failure| {
            problems.extend(
                (failure.kind != FailureKind::Cancelled).then(|| format!("no {what}: {}", failure.message)),
            )
        };
        match self.options.dead_code_hints.then(|| graph.dead_code()) {
            Some(Ok(found)) => found.symbols.iter().for_each(|it| {
                let message = format!("nothing reaches the {} {}", it.kind, it.name);
                add((&it.path, it.line, it.column), DiagnosticSeverity::HINT, message)
            }),
            Some(Err(failure)) => note("dead-code hints", failure),
            None => {}
        }
        match self.options.verify_warnings.then(|| graph.verify(None)) {
            Some(Ok(found)) => found.missed.into_iter().for_each(|it| {
                add((&it.site.path, it.site.line, it.site.column), DiagnosticSeverity::WARNING, it.message)
            }),
            Some(Err(failure)) => note("warnings from verify", failure),
            None => {}
        }
        (marks, problems)
    }
}
