//! The documents that stand in for a user interface, in an editor without a plugin.
//!
//! Each is a new temporary file, because an editor does not reload one that it already shows, and is never
//! edited afterwards, because an unsaved buffer would keep the user from quitting. None is opened under the
//! hands of a user who is typing, and a task's is not opened over one that awaits an answer.

mod checklist;
mod prompt;

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub(super) use checklist::{Checklist, Purpose};
use parking_lot::Mutex;
use purlin_protocol::actions::Input;
use serde_json::json;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;
use tower_lsp::lsp_types::request::ShowDocument;
use tower_lsp::lsp_types::{CodeAction, MessageType, Range, ShowDocumentParams, Url};

use super::actions::action;
use super::commands::{REPLY, SHOW};
use super::editor::Editor;
use super::session::Session;
use crate::outline::Outline;

/// Of older ones, only those that await an answer stay.
const KEPT_SHEETS: usize = 100;

pub(super) struct Desk {
    editor: Editor,
    state: Mutex<State>,
    /// A typed answer names no question, so only one approval is open at a time.
    pub(super) asking: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    /// It lies outside the project, and goes when the server does.
    folder: Option<TempDir>,
    /// By the number in each one's name.
    sheets: BTreeMap<usize, Sheet>,
    /// The project's document that the user was in last.
    last_document: Option<Url>,
    /// They have typed since they last saved or gave a command.
    is_typing: bool,
    /// The sheets that could not be opened when they came, the oldest first.
    held: VecDeque<usize>,
    /// The prompt or the review that was opened last, until it has its answer.
    in_front: Option<usize>,
}

struct Sheet {
    uri: Url,
    text: String,
    /// The project that its places are in.
    folder: Option<Url>,
    kind: Kind,
}

enum Kind {
    List,
    Reply,
    Prompt { closed: CancellationToken },
    Review(checklist::Open),
}

impl Desk {
    pub(super) fn new(editor: Editor) -> Self {
        Self { editor, state: Mutex::default(), asking: Default::default() }
    }

    /// Returns the new sheet's number, its file and its URI. A failure is shown.
    fn write(&self, text: &str, folder: Option<Url>, kind: Kind) -> Option<(usize, PathBuf, Url)> {
        let (stem, extension) = match kind {
            Kind::List => ("list", "purlin"),
            Kind::Reply => ("reply", "md"),
            Kind::Prompt { .. } => ("prompt", "purlin"),
            Kind::Review(_) => ("review", "diff"),
        };
        // Some editors draw a file's control characters straight onto the terminal.
        let text = text.replace(|it: char| it.is_control() && !"\n\t".contains(it), "\u{fffd}");
        let mut state = self.state.lock();
        let write = || {
            let number = state.sheets.keys().next_back().map_or(1, |last| last + 1);
            state.forget_sheets_up_to(number.saturating_sub(KEPT_SHEETS));
            let directory = state.folder.take().map_or_else(|| TempDir::with_prefix("purlin-"), Ok)?;
            let file = state.folder.insert(directory).path().join(format!("{stem}-{number}.{extension}"));
            std::fs::write(&file, &text)?;
            let uri = Url::from_file_path(&file).map_err(|()| io::ErrorKind::InvalidFilename)?;
            state.sheets.insert(number, Sheet { uri: uri.clone(), text, folder, kind });
            Ok((number, file, uri))
        };
        let say = |error: &io::Error| {
            self.editor.show(MessageType::ERROR, &format!("cannot write a document: {error}"))
        };
        write().inspect_err(say).ok()
    }

    /// Says `message`, and opens the sheet unless that would be in the user's way.
    fn announce(&self, number: usize, is_a_tasks: bool, (level, message): (MessageType, &str)) {
        let mut state = self.state.lock();
        if state.is_typing || (is_a_tasks && state.in_front.is_some()) {
            self.editor.show(level, &format!("{message} To see it, save or run {SHOW}."));
            state.held.push_back(number);
        } else {
            self.editor.show(level, message);
            self.open_sheet(&mut state, number, None);
        }
    }

    fn open_sheet(&self, state: &mut State, number: usize, selection: Option<Range>) {
        let Some(Sheet { uri, kind, .. }) = state.sheets.get(&number) else { return };
        if let Kind::Prompt { .. } | Kind::Review(_) = kind {
            state.in_front = Some(number);
        }
        state.held.retain(|held| *held != number);
        self.open(uri.clone(), selection);
    }

    /// Says whether there was any.
    fn open_held(&self) -> bool {
        let mut state = self.state.lock();
        state.held.front().copied().map(|number| self.open_sheet(&mut state, number, None)).is_some()
    }

    /// Tried whatever the editor advertised, since some can and do not say so.
    pub(super) fn open(&self, uri: Url, selection: Option<Range>) {
        let editor = self.editor.clone();
        tokio::spawn(async move {
            let params =
                ShowDocumentParams { uri: uri.clone(), external: None, take_focus: Some(true), selection };
            if !editor.instruct::<ShowDocument>(params).await.is_ok_and(|shown| shown.success) {
                editor.show(MessageType::INFO, &format!("open {uri}"));
            }
        });
    }

    /// Opens what is held or awaits an answer, else the latest list or reply. Says whether there was any.
    pub(super) fn open_latest(&self) -> bool {
        self.open_held() || {
            let mut state = self.state.lock();
            let latest = |is_it: fn(&Sheet) -> bool| state.sheets.iter().rfind(|(_, sheet)| is_it(sheet));
            let found =
                latest(|it| matches!(it.kind, Kind::Review(_))).or_else(|| latest(|it| !it.text.is_empty()));
            found.map(|(number, _)| *number).map(|number| self.open_sheet(&mut state, number, None)).is_some()
        }
    }

    /// A sheet that has had its answer offers nothing more.
    fn retire(&self, number: usize) -> Option<Kind> {
        let mut state = self.state.lock();
        let sheet = state.sheets.get_mut(&number)?;
        let (uri, kind) = (sheet.uri.clone(), std::mem::replace(&mut sheet.kind, Kind::List));
        sheet.text.clear();
        state.held.retain(|held| *held != number);
        state.in_front.take_if(|front| *front == number);
        if matches!(kind, Kind::Review(_)) {
            self.editor.publish(uri, Vec::new());
        }
        Some(kind)
    }

    /// Takes the user back to their work, and on to what was held for them.
    fn go_back(&self) {
        self.note_command();
        self.last_document().into_iter().for_each(|uri| self.open(uri, None));
        self.open_held();
    }

    pub(super) fn last_document(&self) -> Option<Url> {
        self.state.lock().last_document.clone()
    }

    pub(super) fn note_use(&self, uri: &Url) {
        self.state.lock().last_document = Some(uri.clone());
    }

    pub(super) fn note_typing(&self) {
        self.state.lock().is_typing = true;
    }

    pub(super) fn note_command(&self) {
        self.state.lock().is_typing = false;
    }

    pub(super) fn note_save(&self, uri: &Url) {
        self.note_command();
        if self.state.lock().find(uri).is_none() {
            self.open_held();
        }
    }

    pub(super) fn note_closed(&self, uri: &Url) {
        let mut state = self.state.lock();
        state.last_document.take_if(|last| last == uri);
        if let Some((_, Sheet { kind: Kind::Prompt { closed }, .. })) = state.find(uri) {
            closed.cancel();
        }
    }

    /// `None` for a document that is not one of these.
    pub(super) fn actions(&self, uri: &Url, line: u32) -> Option<Vec<CodeAction>> {
        let state = self.state.lock();
        let (number, Sheet { text, folder, kind, .. }) = state.find(uri)?;
        let place = text.lines().nth(line as usize).and_then(place_of);
        let go =
            place.map(|place| action("Go to this place", SHOW, json!({"folder": folder, "place": place})));
        let own = match kind {
            Kind::Review(review) => review.actions(number, line),
            Kind::Reply => {
                let input = Input { field: "text".into(), title: "Reply".into(), ..Input::default() };
                vec![action("Reply...", REPLY, json!({"folder": folder, "input": input}))]
            }
            Kind::List | Kind::Prompt { .. } => Vec::new(),
        };
        Some(own.into_iter().chain(go).collect())
    }

    /// For the menu of any other document.
    pub(super) fn reminder(&self) -> Option<CodeAction> {
        self.state.lock().held.front().map(|_| action("Show what Purlin has for you", SHOW, json!({})))
    }

    pub(super) fn clear(&self) {
        *self.state.lock() = State::default();
    }
}

impl State {
    fn forget_sheets_up_to(&mut self, last: usize) {
        let is_read_only = |_: &usize, sheet: &mut Sheet| matches!(sheet.kind, Kind::List | Kind::Reply);
        for (number, sheet) in self.sheets.extract_if(..=last, is_read_only) {
            self.held.retain(|held| *held != number);
            // It goes with its folder otherwise.
            let _ = sheet.uri.to_file_path().map(std::fs::remove_file);
        }
    }

    /// By its folder's name and its own, since an editor may resolve links on the way there.
    fn find(&self, uri: &Url) -> Option<(usize, &Sheet)> {
        let ending = |uri: &Url| Some(uri.path_segments()?.rev().take(2).collect::<Vec<_>>().join("/"));
        let wanted = ending(uri)?;
        let found = self.sheets.iter().find(|(_, sheet)| ending(&sheet.uri).as_ref() == Some(&wanted));
        found.map(|(number, sheet)| (*number, sheet))
    }
}

/// The path, line and column that a list's line starts with.
fn place_of(line: &str) -> Option<(&str, u32, u32)> {
    let line = line.trim_start_matches("[x] ").trim_start_matches("[?] ");
    line.match_indices(": ").find_map(|(end, _)| {
        let mut parts = line[..end].rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some((parts.next()?, line, column))
    })
}

impl Session {
    pub(super) fn present(self: &Arc<Self>, outline: Outline) {
        self.present_as(outline, Kind::List);
    }

    pub(super) fn present_task(self: &Arc<Self>, outline: Outline) {
        self.present_as(outline, Kind::Reply);
    }

    fn present_as(&self, Outline { level, summary, lines }: Outline, kind: Kind) {
        let is_a_tasks = matches!(kind, Kind::Reply);
        let write = || {
            self.desk.write(&format!("{summary}\n\n{}\n", lines.join("\n")), self.documents.root_uri(), kind)
        };
        match (!lines.is_empty()).then(write).flatten() {
            Some((number, _, _)) => self.desk.announce(number, is_a_tasks, (level, &summary)),
            None => self.editor.show(level, &summary),
        }
    }
}
