//! What a language's own server would answer, for a client that runs Purlin without one.
//!
//! These answers have no room for doubt, so references are the resolved sites alone, and a rename shows
//! what it left apart from its edit.

use std::sync::Arc;

use purlin_graph::{Kind, Origin, Place, SiteRole, Symbol, Target, Verdict};
use purlin_protocol::failure::{Failure, FailureKind, refused};
use purlin_protocol::params::{self, Subject};
use purlin_protocol::plan::PlanReport;
use purlin_text::Document;
use purlin_workspace::{Questions, query_failure};
use tower_lsp::lsp_types::{
    Location, MessageType, PrepareRenameResponse, ProgressToken, ReferenceParams, RenameParams,
    SymbolInformation, SymbolKind, TextDocumentPositionParams, Url, WorkspaceEdit, WorkspaceSymbolParams,
};

use super::documents::lsp_range;
use super::plans::PlanRequest;
use super::session::Session;
use crate::outline::Outline;

impl Session {
    /// Asks about the symbol under a cursor. LSP's answer for a place without one is `null`, not an error.
    pub(super) async fn query_at<T: Send + 'static>(
        self: &Arc<Self>,
        cursor: TextDocumentPositionParams,
        title: &'static str,
        token: Option<ProgressToken>,
        ask: impl FnOnce(&Self, &Questions<'_>, Target) -> Result<Option<T>, Failure> + Send + 'static,
    ) -> Result<Option<T>, Failure> {
        if self.documents.path(&cursor.text_document.uri).is_err() {
            return Ok(None);
        }
        self.query_about(subject(cursor), title, token, |session, graph, subject| match graph.find(subject) {
            Ok(target) => ask(session, graph, target),
            Err(failure) if failure.kind == FailureKind::Cancelled => Err(failure),
            Err(_) => Ok(None),
        })
        .await
    }

    pub(super) async fn prepare_rename(
        self: &Arc<Self>,
        cursor: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>, Failure> {
        self.query_at(cursor, "Finding the symbol", None, |session, graph, target| {
            let Symbol { name, place, .. } = &target.symbol;
            if place.origin.in_project().is_none() {
                return Err(refused(format!("{name} is declared outside the project, in {}", place.origin)));
            }
            Ok(session.location(graph, &target.token).map(|token| PrepareRenameResponse::Range(token.range)))
        })
        .await
    }

    pub(super) async fn rename_edit(
        self: &Arc<Self>,
        params: RenameParams,
    ) -> Result<WorkspaceEdit, Failure> {
        let subject = subject(params.text_document_position);
        let rename = params::RenameParams::new(subject, params.new_name);
        let plan = self
            .preview(PlanRequest::rename(rename), params.work_done_progress_params.work_done_token)
            .await?;
        let Some(edit) = plan.edit else { return Err(refused(Outline::of_plan(&plan.report).summary)) };
        let outline = Outline::of_plan(&PlanReport { applied: true, ..plan.report });
        if outline.level != MessageType::INFO {
            self.present(outline);
        }
        Ok(edit)
    }

    pub(super) async fn references(
        self: &Arc<Self>,
        params: ReferenceParams,
    ) -> Result<Option<Vec<Location>>, Failure> {
        let (cursor, token) =
            (params.text_document_position, params.work_done_progress_params.work_done_token);
        self.query_at(cursor, "Finding references", token, move |session, graph, target| {
            let sites = graph.graph().references(&target).map_err(query_failure)?.sites;
            let wanted = sites.iter().filter(|site| {
                let is_declaration = matches!(site.role, SiteRole::Declaration | SiteRole::Implementation);
                site.verdict == Verdict::Resolved && (params.context.include_declaration || !is_declaration)
            });
            Ok(Some(wanted.filter_map(|site| session.location(graph, &site.place)).collect()))
        })
        .await
    }

    pub(super) async fn definition(
        self: &Arc<Self>,
        cursor: TextDocumentPositionParams,
    ) -> Result<Option<Location>, Failure> {
        self.query_at(cursor, "Finding the definition", None, |session, graph, target| {
            Ok(session.location(graph, &target.symbol.place))
        })
        .await
    }

    pub(super) async fn document_symbols(
        self: &Arc<Self>,
        uri: &Url,
    ) -> Result<Vec<SymbolInformation>, Failure> {
        let Ok(path) = self.documents.path(uri) else { return Ok(Vec::new()) };
        self.query("Finding symbols", None, move |session, graph| {
            let symbols = graph.graph().outline(&path).map_err(query_failure)?;
            Ok(symbols.iter().filter_map(|symbol| session.information(graph, symbol)).collect())
        })
        .await
    }

    pub(super) async fn workspace_symbols(
        self: &Arc<Self>,
        params: WorkspaceSymbolParams,
    ) -> Result<Vec<SymbolInformation>, Failure> {
        self.query(
            "Finding symbols",
            params.work_done_progress_params.work_done_token,
            move |session, graph| {
                let symbols = graph.graph().symbols(&params.query).map_err(query_failure)?.symbols;
                Ok(symbols.iter().filter_map(|symbol| session.information(graph, symbol)).collect())
            },
        )
        .await
    }

    #[expect(deprecated, reason = "lsp-types keeps a deprecated field that a literal has to name")]
    fn information(&self, graph: &Questions<'_>, symbol: &Symbol) -> Option<SymbolInformation> {
        Some(SymbolInformation {
            name: symbol.name.clone(),
            kind: symbol_kind(symbol.kind),
            tags: None,
            deprecated: None,
            location: self.location(graph, &symbol.place)?,
            container_name: None,
        })
    }

    pub(super) fn location(&self, graph: &Questions<'_>, place: &Place) -> Option<Location> {
        let (uri, text) = self.source(graph, &place.origin)?;
        Some(Location { uri, range: lsp_range(&text, &place.range()) })
    }

    /// `None` for a stub, which is no file that an editor could open.
    pub(super) fn source(&self, graph: &Questions<'_>, origin: &Origin) -> Option<(Url, Arc<Document>)> {
        match origin {
            Origin::Project(path) => {
                Some((self.documents.uri(path).ok()?, graph.snapshot().read(path).ok()?))
            }
            Origin::Outside(file) => {
                let text = Document::from_bytes(std::fs::read(file).ok()?);
                Some((Url::from_file_path(file).ok()?, Arc::new(text)))
            }
            Origin::Stub(_) => None,
        }
    }
}

fn subject(cursor: TextDocumentPositionParams) -> Subject {
    Subject::Cursor { text_document: cursor.text_document, position: cursor.position }
}

pub(super) fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Module | Kind::Alias => SymbolKind::MODULE,
        Kind::Struct => SymbolKind::STRUCT,
        Kind::Class | Kind::Type | Kind::TypeAlias => SymbolKind::CLASS,
        Kind::Interface | Kind::Trait => SymbolKind::INTERFACE,
        Kind::Implementation => SymbolKind::OBJECT,
        Kind::Enum => SymbolKind::ENUM,
        Kind::TypeParameter => SymbolKind::TYPE_PARAMETER,
        Kind::Function | Kind::Signature | Kind::Macro => SymbolKind::FUNCTION,
        Kind::Method => SymbolKind::METHOD,
        Kind::Constructor => SymbolKind::CONSTRUCTOR,
        Kind::Field => SymbolKind::FIELD,
        Kind::Variant => SymbolKind::ENUM_MEMBER,
        Kind::Variable | Kind::Parameter => SymbolKind::VARIABLE,
        Kind::Constant => SymbolKind::CONSTANT,
        Kind::Label => SymbolKind::KEY,
    }
}
