//! The handlers that tower-lsp calls. Each only hands its message to its project's session.

use std::sync::{Arc, OnceLock};

use purlin_config::Environment;
use purlin_protocol::commands::DiagnosticsParams;
use purlin_protocol::failure::Failure;
use purlin_protocol::methods::{Cancel, Diagnostics, METHODS, Sender};
use purlin_protocol::params::InitializationOptions;
use purlin_text::MAX_FILE_BYTES;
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
use super::folders::Folders;
use super::session::Session;
use super::transport::{Link, Screen};
use crate::fault::off_the_io_task;

pub(super) struct Server {
    editor: Editor,
    environment: Environment,
    folders: OnceLock<Arc<Folders>>,
}

impl Server {
    pub(super) fn service(link: Link, environment: Environment) -> (LspService<Self>, ClientSocket) {
        let server =
            |client| Self { editor: Editor::new(client, link), environment, folders: OnceLock::new() };
        let mut builder = LspService::build(server)
            .custom_method(WorkDoneProgressCancel::METHOD, Self::cancel_progress)
            .custom_method(Diagnostics::METHOD, Self::forward_diagnostics);
        for method in
            METHODS.iter().filter(|method| method.sender == Sender::Client && method.result.is_some())
        {
            builder = builder.custom_method(method.name, move |server: &Self, params: Value| {
                let session =
                    server.folders().and_then(|it| it.for_params(&params, None).map_err(to_rpc_error));
                async move {
                    let answer = session?.answer_request(method.name, params).await;
                    answer.map_err(to_rpc_error)
                }
            });
        }
        builder.finish()
    }

    pub(super) async fn finish(&self) {
        if let Some(folders) = self.folders.get() {
            folders.finish().await;
        }
    }

    /// tower-lsp lets nothing through before `initialize` has succeeded.
    fn folders(&self) -> Result<&Arc<Folders>> {
        self.folders.get().ok_or_else(Error::invalid_request)
    }

    fn session(&self, document: &Url) -> Result<Arc<Session>> {
        self.folders()?.for_document(Some(document)).map_err(to_rpc_error)
    }

    /// Beside a language's own server, a second rename would be applied on top of the first.
    fn standalone(&self, document: &Url) -> Result<Arc<Session>> {
        Some(self.session(document)?).filter(|it| it.options.standalone).ok_or_else(Error::method_not_found)
    }

    fn sessions(&self) -> Vec<Arc<Session>> {
        self.folders.get().map(|folders| folders.all()).unwrap_or_default()
    }

    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        if let Some(folders) = self.folders.get() {
            folders.shared.queries.cancel(&params.token);
        }
    }

    async fn forward_diagnostics(&self, params: DiagnosticsParams) {
        self.sessions().iter().for_each(|session| session.take_forwarded(params.clone()));
    }

    /// A lost change would shift every later edit of that document, so it is said and remembered.
    fn check_readable<Method: Notification>(&self, params: &Value) {
        let Err(error) = Method::Params::deserialize(params) else { return };
        self.lose_step(params);
        let message =
            format!("cannot read the editor's {} ({error}); close and reopen the file", Method::METHOD);
        self.editor.show(MessageType::ERROR, &message);
    }

    fn lose_step(&self, params: &Value) {
        if let Ok(uri) = Url::deserialize(&params["textDocument"]["uri"]) {
            self.sessions().iter().for_each(|session| session.documents.lose_step(&uri));
        }
    }
}

/// Such a text would be copied several times, only for every reader to refuse it.
fn has_too_large_a_text(params: &Value) -> bool {
    let changes = params["contentChanges"].as_array().into_iter().flatten();
    let mut texts = changes.chain([&params["textDocument"]]).filter_map(|it| it["text"].as_str());
    texts.any(|text| text.len() as u64 > MAX_FILE_BYTES)
}

impl Screen for Server {
    fn screen(&self, request: Request) -> Option<Request> {
        let (method, id, params) = request.into_parts();
        let params = params.unwrap_or_default();
        match &*method {
            DidOpenTextDocument::METHOD | DidChangeTextDocument::METHOD if has_too_large_a_text(&params) => {
                self.lose_step(&params);
                let (uri, limit) =
                    (params["textDocument"]["uri"].as_str().unwrap_or_default(), MAX_FILE_BYTES >> 20);
                let message =
                    format!("the editor's text of {uri} is over the limit of {limit} MiB, and is not used");
                self.editor.show(MessageType::WARNING, &message);
                return None;
            }
            DidOpenTextDocument::METHOD => self.check_readable::<DidOpenTextDocument>(&params),
            DidChangeTextDocument::METHOD => self.check_readable::<DidChangeTextDocument>(&params),
            DidCloseTextDocument::METHOD => self.check_readable::<DidCloseTextDocument>(&params),
            // An edit that has begun to land cannot be stopped, and must not be reported as cancelled.
            notification::Cancel::METHOD
                if self.folders.get().is_some_and(|folders| folders.is_landing()) =>
            {
                return None;
            }
            // Stopping needs no reply, so it may come as a notification.
            Cancel::METHOD if id.is_none() => {
                if let (Some(folders), Some(run_id)) = (self.folders.get(), params["runId"].as_str()) {
                    let _ = folders.shared.runs.cancel(run_id);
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

fn capabilities(options: &InitializationOptions) -> ServerCapabilities {
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let beside = ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..TextDocumentSyncOptions::default()
        })),
        code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR]),
            ..CodeActionOptions::default()
        })),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::names(),
            ..Default::default()
        }),
        code_lens_provider: options.caller_lenses.then_some(CodeLensOptions { resolve_provider: Some(true) }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..ServerCapabilities::default()
    };
    if !options.standalone {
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
        let folders =
            off_the_io_task(|| Folders::open(params, editor, environment)).await.map_err(to_rpc_error)?;
        let folders = self.folders.get_or_init(|| Arc::new(folders));
        Ok(InitializeResult {
            capabilities: capabilities(&folders.shared.options),
            server_info: Some(ServerInfo {
                name: "purlin".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.sessions().iter().for_each(Session::warm_up);
    }

    async fn shutdown(&self) -> Result<()> {
        self.folders()?.shared.runs.cancel_all();
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        if let Some(folders) = self.folders.get() {
            folders.change_folders(params.event).await;
        }
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        if let Some(folders) = self.folders.get() {
            folders.open_document(params.text_document);
        }
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        if let Some(folders) = self.folders.get() {
            folders.change_document(&params);
        }
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        if let Some(folders) = self.folders.get() {
            folders.save_document(&params.text_document.uri);
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some(folders) = self.folders.get() {
            folders.close_document(&params.text_document.uri);
        }
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (folders, uri) = (self.folders()?, &params.text_document.uri);
        folders.note_use(uri);
        let actions = match folders.shared.desk.actions(uri, params.range.start.line) {
            Some(actions) => actions,
            None => self.session(uri)?.code_actions(params).await.map_err(to_rpc_error)?,
        };
        Ok(Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let session = self.session(&params.text_document.uri)?;
        session.lenses(params.text_document).await.map(Some).map_err(to_rpc_error)
    }

    async fn code_lens_resolve(&self, lens: CodeLens) -> Result<CodeLens> {
        let session = self.folders()?.for_params(lens.data.as_ref().unwrap_or(&Value::Null), None);
        session.map_err(to_rpc_error)?.resolve_lens(lens).await.map_err(to_rpc_error)
    }

    async fn execute_command(&self, mut params: ExecuteCommandParams) -> Result<Option<Value>> {
        let say = |failure: &Failure| self.editor.show(MessageType::ERROR, &failure.message);
        let session = self.folders()?.for_command(&mut params.arguments).inspect_err(say);
        let answer = session.map_err(to_rpc_error)?.execute(params).await;
        answer.and_then(|answer| answer.to_value()).map(Some).map_err(to_rpc_error)
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.standalone(&params.text_document.uri)?.prepare_rename(params).await.map_err(to_rpc_error)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let session = self.standalone(&params.text_document_position.text_document.uri)?;
        session.rename_edit(params).await.map(Some).map_err(to_rpc_error)
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let session = self.standalone(&params.text_document_position.text_document.uri)?;
        session.references(params).await.map_err(to_rpc_error)
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let cursor = params.text_document_position_params;
        let location = self.standalone(&cursor.text_document.uri)?.definition(cursor).await;
        Ok(location.map_err(to_rpc_error)?.map(GotoDefinitionResponse::Scalar))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let uri = &params.text_document.uri;
        let symbols = self.standalone(uri)?.document_symbols(uri).await;
        Ok(Some(DocumentSymbolResponse::Flat(symbols.map_err(to_rpc_error)?)))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        if !self.folders()?.shared.options.standalone {
            return Err(Error::method_not_found());
        }
        let mut symbols = Vec::new();
        for session in self.sessions() {
            symbols.extend(session.workspace_symbols(params.clone()).await.map_err(to_rpc_error)?);
        }
        Ok(Some(symbols))
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        let cursor = params.text_document_position_params;
        let item = self.standalone(&cursor.text_document.uri)?.hierarchy_item(cursor).await;
        Ok(item.map_err(to_rpc_error)?.map(|item| vec![item]))
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.standalone(&params.item.uri)?.incoming_calls(params.item).await.map_err(to_rpc_error)
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.standalone(&params.item.uri)?.outgoing_calls(params.item).await.map_err(to_rpc_error)
    }
}
