//! The editor's open documents: their text goes to the workspace, their URIs and versions stay here.
//!
//! Editors spell one file in many ways, so documents are kept by their real path, and whatever goes back
//! uses the editor's own spelling.
//!
//! Some editors do not reload a file that changes on disk. A buffer that had nothing unsaved then falls *behind*:
//! it stops standing in for its file, since an edit made in it and saved would wipe the change out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_text::{Document, ReadError, RelPath, Root, Utf16Position, read_document, same_lines};
use purlin_workspace::Workspace;
use tokio::sync::watch;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, Position, Range, Url};

#[derive(Clone)]
pub(super) struct OpenDocument {
    pub(super) uri: Url,
    pub(super) version: i32,
    /// False once a change has been lost, until the editor next sends the whole text.
    pub(super) is_in_step: bool,
    /// The last version that was seen to be the disk's text.
    saved_version: Option<i32>,
    /// The editor's text, while it is behind.
    behind: Option<Arc<Document>>,
}

impl OpenDocument {
    fn is_spelled(&self, uri: &Url) -> bool {
        self.uri == *uri || self.uri.to_file_path() == uri.to_file_path()
    }
}

pub(super) struct Documents {
    workspace: Arc<Workspace>,
    /// The root as the editor named it, which may be through a symlink.
    spelled_root: PathBuf,
    open: Mutex<BTreeMap<RelPath, OpenDocument>>,
    activity: watch::Sender<()>,
}

impl Documents {
    pub(super) fn new(workspace: Arc<Workspace>, spelled_root: PathBuf) -> Self {
        Self { workspace, spelled_root, open: Mutex::default(), activity: watch::Sender::new(()) }
    }

    pub(super) fn path(&self, uri: &Url) -> Result<RelPath, Failure> {
        let file = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
        let file =
            file.ok_or_else(|| usage(format!("{uri} is not a file; save it inside the project first")))?;
        self.workspace.root().confine(file).map_err(usage)
    }

    pub(super) fn is_root(&self, folder: &Path) -> bool {
        folder == self.spelled_root
            || Root::new(folder).is_ok_and(|it| it.path() == self.workspace.root().path())
    }

    pub(super) fn root_uri(&self) -> Option<Url> {
        Url::from_file_path(&self.spelled_root).ok()
    }

    pub(super) fn uri(&self, path: &RelPath) -> Result<Url, Failure> {
        match self.get(path) {
            Some(open) => Ok(open.uri),
            None => Url::from_file_path(self.spelled_root.join(path.as_str()))
                .map_err(|()| refused(format!("{path} cannot be written as a URI"))),
        }
    }

    pub(super) fn get(&self, path: &RelPath) -> Option<OpenDocument> {
        self.open.lock().get(path).cloned()
    }

    /// Whether the editor's text stands in for the file.
    pub(super) fn has_buffer(&self, path: &RelPath) -> bool {
        self.get(path).is_some_and(|document| document.behind.is_none())
    }

    /// For what goes by the text that the editor shows: a cursor, or an edit that it is to make.
    pub(super) fn refuse_if_behind(&self, path: &RelPath) -> Result<(), Failure> {
        match self.get(path).and_then(|document| document.behind) {
            Some(_) => Err(refused(format!("{path} has changed on disk; reload it first"))),
            None => Ok(()),
        }
    }

    /// Reads each open file, and returns those that have just fallen behind.
    pub(super) fn compare_with_disk(&self) -> Vec<RelPath> {
        let mut fallen = Vec::new();
        for (path, then) in self.all() {
            let Some(text) = then.behind.or_else(|| self.workspace.buffer(&path).map(Arc::new)) else {
                continue;
            };
            let saved = read_document(self.workspace.root(), &path);
            let is_saved = saved.is_ok_and(|saved| same_lines(saved.text(), text.text()));
            let mut open = self.open.lock();
            let Some(document) = open.get_mut(&path).filter(|now| now.version == then.version) else {
                continue;
            };
            if is_saved {
                document.saved_version = Some(document.version);
                self.restore(&path, document);
            } else if document.saved_version == Some(document.version) && document.behind.is_none() {
                document.behind = Some(text);
                self.workspace.close_buffer(&path);
                fallen.push(path);
            }
        }
        fallen
    }

    fn restore(&self, path: &RelPath, document: &mut OpenDocument) {
        if let Some(text) = document.behind.take() {
            self.workspace.open_buffer(path.clone(), text.text());
        }
    }

    pub(super) fn all(&self) -> BTreeMap<RelPath, OpenDocument> {
        self.open.lock().clone()
    }

    /// The buffer if there is one, else the disk, as it is at this moment.
    pub(super) fn text(&self, path: &RelPath) -> Result<Arc<Document>, ReadError> {
        self.workspace
            .buffer(path)
            .map_or_else(|| read_document(self.workspace.root(), path), Ok)
            .map(Arc::new)
    }

    /// Wakes whenever a document is opened, changed, saved or closed.
    pub(super) fn activity(&self) -> watch::Receiver<()> {
        self.activity.subscribe()
    }

    /// Documents outside the project are none of our business.
    pub(super) fn open(&self, uri: &Url, version: i32, text: &str) {
        let Ok(path) = self.path(uri) else { return };
        let mut open = self.open.lock();
        self.workspace.open_buffer(path.clone(), text);
        let document =
            OpenDocument { uri: uri.clone(), version, is_in_step: true, saved_version: None, behind: None };
        open.insert(path, document);
        self.activity.send_replace(());
    }

    /// Says whether the document is one of these.
    pub(super) fn change(&self, params: &DidChangeTextDocumentParams) -> bool {
        let changed = self.update(&params.text_document.uri, |path, document| {
            for change in &params.content_changes {
                let range = change.range.map(|range| from_lsp(range.start)..from_lsp(range.end));
                document.is_in_step |= range.is_none();
                self.workspace.change_buffer(path, range, &change.text);
            }
            document.version = params.text_document.version;
        });
        changed.is_some()
    }

    /// If it is the opening that was lost, the disk's text stands in, so that nothing is written under the buffer.
    pub(super) fn lose_step(&self, uri: &Url) {
        if let Ok(path) = self.path(uri)
            && self.get(&path).is_none()
            && let Ok(saved) = read_document(self.workspace.root(), &path)
        {
            self.open(uri, 0, saved.text());
        }
        self.update(uri, |_, document| document.is_in_step = false);
    }

    pub(super) fn saved(&self, uri: &Url) -> Option<RelPath> {
        self.update(uri, |path, _| self.workspace.note_save(path))
    }

    pub(super) fn close(&self, uri: &Url) {
        for (path, _) in self.open.lock().extract_if(.., |_, document| document.is_spelled(uri)) {
            self.workspace.close_buffer(&path);
        }
        self.activity.send_replace(());
    }

    /// Goes by the spelling, not the real path: the file may be gone, and a keystroke should touch no disk.
    fn update(&self, uri: &Url, update: impl FnOnce(&RelPath, &mut OpenDocument)) -> Option<RelPath> {
        let mut open = self.open.lock();
        let (path, document) = open.iter_mut().find(|(_, open)| open.is_spelled(uri))?;
        self.restore(path, document);
        update(path, document);
        self.note_activity();
        Some(path.clone())
    }

    pub(super) fn note_activity(&self) {
        self.activity.send_replace(());
    }
}

pub(crate) fn from_lsp(position: Position) -> Utf16Position {
    Utf16Position { line: position.line, character: position.character }
}

pub(super) fn lsp_range(document: &Document, range: &std::ops::Range<usize>) -> Range {
    let position = |offset| {
        let Utf16Position { line, character } = document.utf16_position(offset);
        Position { line, character }
    };
    Range { start: position(range.start), end: position(range.end) }
}

/// The word at a place that a report names.
pub(super) fn word_range(document: &Document, line: u32, column: u32) -> Range {
    let start = document.offset(purlin_text::Position { line, column }).unwrap_or(0);
    let rest = &document.text()[start..];
    let length = rest.find(|it: char| !it.is_alphanumeric() && !"_$#".contains(it)).unwrap_or(rest.len());
    lsp_range(document, &(start..start + length))
}
