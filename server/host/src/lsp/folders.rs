//! A client's workspace folders: a session for each, and the choice of the one that a message is for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use purlin_config::Environment;
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::params::InitializationOptions;
use purlin_text::Buffer;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;
use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, InitializeParams, MessageType, TextDocumentItem, Url,
    WorkspaceFoldersChangeEvent,
};

use super::desk::Desk;
use super::documents::from_lsp;
use super::editor::Editor;
use super::progress::Queries;
use super::session::{Session, Shared};
use crate::fault::off_the_io_task;

pub(super) struct Folders {
    pub(super) shared: Shared,
    sessions: Mutex<Vec<Arc<Session>>>,
    /// Every open document with its version, since a folder that is added may hold some of them.
    open: Mutex<HashMap<Url, (i32, Buffer)>>,
}

impl Folders {
    /// It may block. Only the first folder has to open.
    pub(super) fn open(
        params: InitializeParams,
        editor: Editor,
        environment: Environment,
    ) -> Result<Self, Failure> {
        let options = params.initialization_options.map(InitializationOptions::deserialize).transpose();
        let options =
            options.map_err(|error| usage(format!("cannot read initializationOptions: {error}")))?;
        let shows_progress = params.capabilities.window.and_then(|window| window.work_done_progress);
        let shared = Shared {
            environment,
            options: options.unwrap_or_default(),
            queries: Arc::new(Queries::new(shows_progress == Some(true))),
            runs: Arc::default(),
            desk: Arc::new(Desk::new(editor.clone())),
            work: watch::Sender::new(()),
            editor,
        };
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        let mut uris = params.root_uri.into_iter().chain(folders);
        let first = match uris.next() {
            Some(uri) => root_for(&uri, &shared)?,
            None => std::env::current_dir().map_err(|error| usage(format!("no root was given: {error}")))?,
        };
        let sessions = Mutex::new(vec![Arc::new(Session::open(first, shared.clone())?)]);
        let folders = Self { shared, sessions, open: Mutex::default() };
        uris.for_each(|uri| _ = folders.add(&uri));
        Ok(folders)
    }

    pub(super) fn all(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().clone()
    }

    fn at(&self, folder: &Url) -> Option<Arc<Session>> {
        let root = root_for(folder, &self.shared).ok()?;
        self.all().into_iter().find(|session| session.documents.is_root(&root))
    }

    /// `None` if it is there already, or cannot be opened.
    fn add(&self, folder: &Url) -> Option<Arc<Session>> {
        if self.at(folder).is_some() {
            return None;
        }
        let opened =
            root_for(folder, &self.shared).and_then(|folder| Session::open(folder, self.shared.clone()));
        let warn = |failure: &Failure| self.shared.editor.show(MessageType::WARNING, &failure.message);
        let session = Arc::new(opened.inspect_err(warn).ok()?);
        for (uri, (version, buffer)) in self.open.lock().iter() {
            session.documents.open(uri, *version, buffer.to_document().text());
        }
        self.sessions.lock().push(session.clone());
        Some(session)
    }

    pub(super) async fn change_folders(self: &Arc<Self>, event: WorkspaceFoldersChangeEvent) {
        for gone in event.removed.iter().filter_map(|folder| self.at(&folder.uri)) {
            gone.closed.cancel();
            self.sessions.lock().retain(|session| !Arc::ptr_eq(session, &gone));
        }
        for folder in event.added {
            let folders = self.clone();
            if let Ok(Some(session)) = off_the_io_task(move || Ok(folders.add(&folder.uri))).await {
                session.warm_up();
            }
        }
    }

    /// The innermost project that holds a document.
    pub(super) fn holding(&self, uri: &Url) -> Option<Arc<Session>> {
        let holds = |session: &Arc<Session>| session.documents.path(uri).is_ok();
        self.all().into_iter().filter(holds).max_by_key(|it| it.workspace().root().path().as_os_str().len())
    }

    /// A document outside every project goes to the first, which knows what to say of it.
    pub(super) fn for_document(&self, uri: Option<&Url>) -> Result<Arc<Session>, Failure> {
        let session = uri.and_then(|uri| self.holding(uri)).or_else(|| self.all().into_iter().next());
        session.ok_or_else(|| usage("no folder is open"))
    }

    /// `otherwise` is a document of the project to use if the parameters point to none.
    pub(super) fn for_params(&self, params: &Value, otherwise: Option<Url>) -> Result<Arc<Session>, Failure> {
        if let Some(folder) = params.get("folder").filter(|folder| !folder.is_null()) {
            let session = Url::deserialize(folder).ok().and_then(|uri| self.at(&uri));
            return session.ok_or_else(|| usage(format!("{folder} is not the URI of a workspace folder")));
        }
        let focus = || Url::from_file_path(params["focus"][0]["path"].as_str()?).ok();
        let document = Url::deserialize(&params["textDocument"]["uri"]).ok().or_else(focus);
        self.for_document(document.or(otherwise).as_ref())
    }

    /// A typed FILE is absolute, relative to the root, or else the end of an open document's path. It is made
    /// relative to its root where it is not.
    pub(super) fn for_command(&self, arguments: &mut [Value]) -> Result<Arc<Session>, Failure> {
        let params = arguments.first().unwrap_or(&Value::Null);
        let usual = self.for_params(params, self.shared.desk.last_document())?;
        let Some(Value::String(file)) = super::arguments::file(arguments).map(|index| &mut arguments[index])
        else {
            return Ok(usual);
        };
        // A key joins the editor's folder and a name that may start from the top or from the home itself.
        if let Some(restart) = file.rfind("//").max(file.rfind("/~/")) {
            file.drain(..=restart);
        }
        if let Ok(uri) = Url::from_file_path(&file) {
            return self.for_typed_file(&uri, file);
        }
        let is_meant =
            |uri: &Url| uri.to_file_path().is_ok_and(|it| it.ends_with(file.trim_start_matches("~/")));
        let mut meant: Vec<_> = self.open.lock().keys().filter(|uri| is_meant(uri)).cloned().collect();
        meant.retain(|uri| self.holding(uri).is_some());
        let is_from_the_root = |uri: &Url| usual.documents.path(uri).is_ok_and(|it| it.as_str() == file);
        match &meant[..] {
            [] => Ok(usual),
            _ if meant.iter().any(is_from_the_root) => Ok(usual),
            [uri] => self.for_typed_file(uri, file),
            _ if usual.workspace().root().path().join(Path::new(file)).exists() => Ok(usual),
            _ => Err(usage(format!("several open files are called {file}; give more of its path"))),
        }
    }

    fn for_typed_file(&self, uri: &Url, file: &mut String) -> Result<Arc<Session>, Failure> {
        let session = self.for_document(Some(uri))?;
        *file = session.documents.path(uri)?.to_string();
        self.note_use(uri);
        Ok(session)
    }

    pub(super) fn open_document(&self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.all().iter().for_each(|session| session.documents.open(&uri, version, &text));
        self.note_use(&uri);
        self.open.lock().insert(uri, (version, Buffer::new(&text)));
    }

    pub(super) fn change_document(&self, params: &DidChangeTextDocumentParams) {
        let uri = &params.text_document.uri;
        if let Some((version, buffer)) = self.open.lock().get_mut(uri) {
            *version = params.text_document.version;
            for change in &params.content_changes {
                buffer.replace(change.range.map(|it| from_lsp(it.start)..from_lsp(it.end)), &change.text);
            }
        }
        // Whether it is ours is settled first: the change may be the one that a landing waits for.
        let is_ours = self.is_landing();
        let sessions = self.all();
        let in_projects = sessions.iter().filter(|session| session.documents.change(params)).count();
        if in_projects > 0 && !is_ours {
            self.shared.desk.note_use(uri);
        }
        if !is_ours {
            self.shared.desk.note_typing();
        }
    }

    pub(super) fn save_document(&self, uri: &Url) {
        for session in self.all() {
            if let Some(path) = session.documents.saved(uri) {
                session.applied.lock().remove(&path);
            }
        }
        self.shared.desk.note_save(uri);
    }

    pub(super) fn close_document(&self, uri: &Url) {
        self.all().iter().for_each(|session| session.documents.close(uri));
        self.open.lock().remove(uri);
        self.shared.desk.note_closed(uri);
    }

    /// The user is in this document, unless an edit of ours has opened it.
    pub(super) fn note_use(&self, uri: &Url) {
        if !self.is_landing() && self.holding(uri).is_some() {
            self.shared.desk.note_use(uri);
        }
    }

    pub(super) fn is_landing(&self) -> bool {
        self.sessions.lock().iter().any(|session| session.is_landing())
    }

    pub(super) async fn finish(&self) {
        let _ = tokio::time::timeout(crate::WIND_DOWN_LIMIT, self.shared.work.closed()).await;
        self.shared.desk.clear();
        futures::future::join_all(self.all().iter().map(|session| session.project.stop())).await;
    }
}

/// A home that is a repository of settings is nobody's project.
fn root_for(folder: &Url, shared: &Shared) -> Result<PathBuf, Failure> {
    let folder =
        folder.to_file_path().map_err(|()| usage(format!("the root {folder} is not a local folder")))?;
    let is_wanted = |it: &&Path| {
        shared.options.whole_repository && shared.environment.get("HOME").map(Path::new) != Some(it)
    };
    let repository = folder.ancestors().take_while(is_wanted).find(|it| it.join(".git").exists());
    Ok(repository.unwrap_or(&folder).to_owned())
}
