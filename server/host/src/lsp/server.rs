//! The handlers that tower-lsp calls. Each only hands its message to the session.

use std::sync::{Arc, OnceLock};

use purlin_config::Environment;
use purlin_protocol::commands::DiagnosticsParams;
use purlin_protocol::methods::{Cancel, Diagnostics, METHODS, Sender};
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Request, Result};
use tower_lsp::lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Notification, WorkDoneProgressCancel,
};
use tower_lsp::lsp_types::request::{Request as _, Shutdown};
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::commands;
use super::editor::Editor;
use super::failure::to_rpc_error;
use super::session::{Session, off_the_io_task};
use super::transport::{Link, Screen};

pub(super) struct Server {
    editor: Editor,
    environment: Environment,
    session: OnceLock<Arc<Session>>,
}

impl Server {
    pub(super) fn service(link: Link, environment: Environment) -> (LspService<Self>, ClientSocket) {
        let server =
            |client| Self { editor: Editor::new(client, link), environment, session: OnceLock::new() };
        let mut builder = LspService::build(server)
            .custom_method(WorkDoneProgressCancel::METHOD, Self::cancel_progress)
            .custom_method(Diagnostics::METHOD, Self::forward_diagnostics);
        for method in
            METHODS.iter().filter(|method| method.sender == Sender::Client && method.result.is_some())
        {
            builder = builder.custom_method(method.name, move |server: &Self, params: Value| {
                let session = server.session().cloned();
                async move {
                    let answer = session?.answer_request(method.name, params).await;
                    answer.map_err(to_rpc_error)
                }
            });
        }
        builder.finish()
    }

    pub(super) async fn finish(&self) {
        if let Some(session) = self.session.get() {
            session.finish().await;
        }
    }

    /// tower-lsp lets nothing through before `initialize` has succeeded.
    fn session(&self) -> Result<&Arc<Session>> {
        self.session.get().ok_or_else(Error::invalid_request)
    }

    /// Beside a language's own server, a second rename would be applied on top of the first.
    fn standalone(&self) -> Result<&Arc<Session>> {
        self.session.get().filter(|session| session.options.standalone).ok_or_else(Error::method_not_found)
    }

    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        if let Some(session) = self.session.get() {
            session.queries.cancel(&params.token);
        }
    }

    async fn forward_diagnostics(&self, params: DiagnosticsParams) {
        if let Some(session) = self.session.get() {
            session.take_forwarded(params);
        }
    }

    /// A lost change would shift every later edit of that document, so it is said and remembered.
    fn check_readable<Method: Notification>(&self, params: &Value) {
        let (Err(error), Some(session)) = (Method::Params::deserialize(params), self.session.get()) else {
            return;
        };
        if let Ok(uri) = Url::deserialize(&params["textDocument"]["uri"]) {
            session.documents.lose_step(&uri);
        }
        let message =
            format!("cannot read the editor's {} ({error}); close and reopen the file", Method::METHOD);
        self.editor.show(MessageType::ERROR, &message);
    }
}

impl Screen for Server {
    fn screen(&self, request: Request) -> Option<Request> {
        let (method, id, params) = request.into_parts();
        let params = params.unwrap_or_default();
        match &*method {
            DidOpenTextDocument::METHOD => self.check_readable::<DidOpenTextDocument>(&params),
            DidChangeTextDocument::METHOD => self.check_readable::<DidChangeTextDocument>(&params),
            DidCloseTextDocument::METHOD => self.check_readable::<DidCloseTextDocument>(&params),
            // An edit that has begun to land cannot be stopped, and must not be reported as cancelled.
            notification::Cancel::METHOD
                if self.session.get().is_some_and(|session| session.is_landing()) =>
            {
                return None;
            }
            // Stopping needs no reply, so it may come as a notification.
            Cancel::METHOD if id.is_none() => {
                if let (Some(session), Some(run_id)) = (self.session.get(), params["runId"].as_str()) {
                    let _ = session.runs.cancel(run_id);
                }
            }
            _ => {}
        }
        // Clients spell "no parameters" in three ways, and tower-lsp accepts one for each method.
        let mut request = Request::build(method.clone());
        if method != Shutdown::METHOD {
            request =
                request.params(if params.is_null() { Value::Object(Default::default()) } else { params });
        }
        Some(match id {
            Some(id) => request.id(id).finish(),
            None => request.finish(),
        })
    }
}

fn capabilities(is_standalone: bool) -> ServerCapabilities {
    let beside = ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..TextDocumentSyncOptions::default()
        })),
        code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::REFACTOR]),
            ..CodeActionOptions::default()
        })),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::names(),
            ..Default::default()
        }),
        ..ServerCapabilities::default()
    };
    if !is_standalone {
        return beside;
    }
    let rename =
        RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    ServerCapabilities {
        rename_provider: Some(OneOf::Right(rename)),
        references_provider: Some(OneOf::Left(true)),
        definition_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(CallHierarchyServerCapability::Simple(true)),
        ..beside
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let (editor, environment) = (self.editor.clone(), self.environment.clone());
        let session =
            off_the_io_task(|| Session::open(params, editor, environment)).await.map_err(to_rpc_error)?;
        let session = self.session.get_or_init(|| Arc::new(session));
        Ok(InitializeResult {
            capabilities: capabilities(session.options.standalone),
            server_info: Some(ServerInfo {
                name: "purlin".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if let Some(session) = self.session.get() {
            session.show_notices();
            session.warm_up();
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.session()?.runs.cancel_all();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        if let Some(session) = self.session.get() {
            session.documents.open(params.text_document);
        }
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        if let Some(session) = self.session.get() {
            session.documents.change(params);
        }
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        if let Some(session) = self.session.get() {
            session.documents.saved(&params.text_document.uri);
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some(session) = self.session.get() {
            session.documents.close(&params.text_document.uri);
        }
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.session()?.code_actions(params).await.map(Some).map_err(to_rpc_error)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let answer = self.session()?.execute(params).await;
        answer.and_then(|answer| answer.to_value()).map(Some).map_err(to_rpc_error)
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.standalone()?.prepare_rename(params).await.map_err(to_rpc_error)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.standalone()?.rename_edit(params).await.map(Some).map_err(to_rpc_error)
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.standalone()?.references(params).await.map_err(to_rpc_error)
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let location = self.standalone()?.definition(params.text_document_position_params).await;
        Ok(location.map_err(to_rpc_error)?.map(GotoDefinitionResponse::Scalar))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let symbols = self.standalone()?.document_symbols(&params.text_document.uri).await;
        Ok(Some(DocumentSymbolResponse::Flat(symbols.map_err(to_rpc_error)?)))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.standalone()?.workspace_symbols(params).await.map(Some).map_err(to_rpc_error)
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        let item = self.standalone()?.hierarchy_item(params.text_document_position_params).await;
        Ok(item.map_err(to_rpc_error)?.map(|item| vec![item]))
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.standalone()?.incoming_calls(params.item).await.map_err(to_rpc_error)
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.standalone()?.outgoing_calls(params.item).await.map_err(to_rpc_error)
    }
}
