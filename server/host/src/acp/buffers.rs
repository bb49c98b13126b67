//! The editor's buffers, through its two file methods.
//!
//! The protocol does not say which files are open, so they are asked for just before a call reads them, and
//! one whose text is not the disk's is laid over it. Editors drop a byte order mark and turn line endings into
//! `\n`, or do neither, so a text is written back in the form in which it came.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol::v1::schema::{ErrorCode, ReadTextFileRequest, WriteTextFileRequest};
use futures::StreamExt;
use purlin_agent::Sight;
use purlin_text::{Document, EditSet, FileChange, RelPath, read_document, same_lines};
use purlin_workspace::{ApplyError, Workspace};
use tokio::time::timeout;

use super::threads::Thread;
use super::updates::aside;
use crate::fault::off_the_io_task;

/// An editor opens each file that it is asked for, so only a project of up to so many is read whole.
const MAX_FILES_FOR_A_QUESTION: usize = 200;
const MAX_FILES_FOR_A_PLAN: usize = 2000;
const READS_AT_ONCE: usize = 16;
const REPLY_LIMIT: Duration = Duration::from_secs(60);
const BYTE_ORDER_MARK: char = '\u{feff}';

/// For one turn.
pub(super) struct Buffers {
    thread: Arc<Thread>,
    has_read_all: AtomicBool,
    has_warned_of_size: AtomicBool,
    has_warned_of_a_fault: AtomicBool,
}

impl Buffers {
    pub fn new(thread: Arc<Thread>) -> Self {
        let [has_read_all, has_warned_of_size, has_warned_of_a_fault] = Default::default();
        Self { thread, has_read_all, has_warned_of_size, has_warned_of_a_fault }
    }

    fn workspace(&self) -> &Workspace {
        &self.thread.project.workspace
    }

    async fn blocking<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Workspace) -> T + Send + 'static,
    ) -> Result<T, String> {
        let workspace = self.thread.project.workspace.clone();
        off_the_io_task(move || Ok(job(&workspace))).await.map_err(|failure| failure.message)
    }

    pub async fn catch_up(&self, sight: &Sight) {
        if !self.thread.file_methods.read_text_file {
            return;
        }
        let mut paths = BTreeSet::from_iter(self.workspace().open_buffers());
        match sight {
            Sight::File(path) => paths = self.workspace().root().confine(path).into_iter().collect(),
            Sight::Any => {}
            Sight::Graph if self.has_read_all.load(Ordering::Relaxed) => {}
            Sight::Graph | Sight::Plan => {
                let sources =
                    self.blocking(|workspace| workspace.questions().sources()).await.unwrap_or_default();
                let limit =
                    if *sight == Sight::Plan { MAX_FILES_FOR_A_PLAN } else { MAX_FILES_FOR_A_QUESTION };
                if sources.len() <= limit {
                    self.has_read_all.store(true, Ordering::Relaxed);
                    paths.extend(sources);
                } else {
                    self.warn(&self.has_warned_of_size, &format!(
                        "in a project of over {limit} source files, this sees unsaved changes only in files that were mentioned or read"
                    ));
                }
            }
        }
        futures::stream::iter(paths)
            .for_each_concurrent(READS_AT_ONCE, async |path| _ = self.read(&path).await)
            .await;
    }

    /// Brings the workspace in step for one file, and returns the editor's own text, if it has any that counts.
    async fn read(&self, path: &RelPath) -> Option<String> {
        let saved = read_document(self.workspace().root(), path).ok();
        let is_text = saved.as_ref().is_none_or(|saved| saved.is_utf8() && !saved.is_binary());
        let reply = if is_text && self.thread.file_methods.read_text_file {
            self.ask_for(path).await
        } else {
            Ok(None)
        };
        let given = match reply {
            // What was known of it stays, and keeps the disk from being written under unsaved text.
            Err(reason) if saved.is_some() => {
                let warning =
                    format!("the editor did not give {path} ({reason}), so unsaved changes may be missed");
                self.warn(&self.has_warned_of_a_fault, &warning);
                return None;
            }
            reply => reply.ok().flatten(),
        };
        let text = given.as_deref().map(|text| text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text));
        let Some(text) = text.filter(|text| !self.is_behind(path, text, saved.as_ref())) else {
            self.workspace().close_buffer(path);
            return None;
        };
        if is_saved(text, saved.as_ref()) {
            self.workspace().close_buffer(path);
        } else {
            let ending = saved.filter(|_| !text.contains('\r')).map_or("\n", |saved| saved.line_ending_at(0));
            self.workspace().open_buffer(path.clone(), &text.replace('\n', ending));
        }
        given
    }

    async fn ask_for(&self, path: &RelPath) -> Result<Option<String>, String> {
        let request =
            ReadTextFileRequest::new(self.thread.id.clone(), self.thread.folder.join(path.as_str()));
        match timeout(REPLY_LIMIT, self.thread.client.send_request(request).block_task()).await {
            Ok(Ok(reply)) => Ok(Some(reply.content)),
            Ok(Err(error)) if error.code == ErrorCode::ResourceNotFound => Ok(None),
            Ok(Err(error)) => Err(error.message),
            Err(_) => Err("it did not answer".to_owned()),
        }
    }

    /// Whether the editor still has what the disk held earlier. Writing that back would wipe out the change since.
    fn is_behind(&self, path: &RelPath, text: &str, saved: Option<&Document>) -> bool {
        let (mut known, hash) =
            (self.thread.saved_texts.lock(), BuildHasherDefault::<DefaultHasher>::new().hash_one(text));
        if is_saved(text, saved) {
            known.insert(path.clone(), hash);
            return false;
        }
        known.get(path) == Some(&hash)
    }

    fn warn(&self, has_warned: &AtomicBool, warning: &str) {
        if !has_warned.swap(true, Ordering::Relaxed) {
            self.thread.send(aside("Note", warning));
        }
    }

    /// Those of `paths` whose text is not on the disk. The protocol has no way to ask for a save.
    pub async fn unsaved(&self, paths: &[RelPath]) -> Vec<RelPath> {
        for path in paths {
            self.read(path).await;
        }
        paths.iter().filter(|path| self.workspace().buffer(path).is_some()).cloned().collect()
    }

    /// Whole or not at all. The editor goes first and the disk second, which can refuse without leaving a trace.
    pub async fn land(&self, edits: &EditSet) -> Result<Vec<FileChange>, String> {
        let (paths, mut given) = (edits.paths(), Vec::new());
        for path in &paths {
            given.extend(self.read(path).await.map(|text| (path, text)));
        }
        if let Some(path) = self.workspace().unsaved_elsewhere(&paths) {
            return Err(ApplyError::ModifiedBuffer(path).to_string());
        }
        let workspace = self.workspace();
        let changes = edits
            .changes_against(|path| workspace.read(workspace.root(), path))
            .map_err(|it| it.to_string())?;
        let textual =
            changes.iter().filter(|change| change.is_textual() && self.thread.file_methods.write_text_file);
        let in_editor: Vec<_> = textual
            .filter_map(|change| {
                Some((change, given.iter().find(|(path, _)| **path == change.path)?.1.as_str()))
            })
            .collect();
        let (_, on_disk) = edits.partition(|path| in_editor.iter().any(|(change, _)| change.path == *path));

        let mut tried = 0;
        let attempt = async {
            for (change, old) in &in_editor {
                // A write replaces the whole text, and the user has had time to type during the ones before.
                if tried > 0 && self.read(&change.path).await.as_deref() != Some(old) {
                    return Err(format!("{} changed during the edit, so nothing was changed", change.path));
                }
                tried += 1;
                self.write(&change.path, old, in_the_form_of(old, change.after.text())).await?;
            }
            self.blocking(move |workspace| workspace.apply(&on_disk))
                .await?
                .map_err(|error| error.to_string())
        };
        let outcome = attempt.await;
        let stuck = if outcome.is_err() { self.take_back(&in_editor[..tried]).await } else { Vec::new() };
        self.blocking(|workspace| drop(workspace.refresh())).await?;
        match outcome {
            Ok(_) => Ok(changes),
            Err(reason) if stuck.is_empty() => Err(reason),
            Err(reason) => {
                Err(format!("{reason}. However, part of the edit may remain: check {}", stuck.join(", ")))
            }
        }
    }

    /// It counts as made once the file no longer reads as `old`. It need not read as `new`: an editor may format it.
    async fn write(&self, path: &RelPath, old: &str, new: String) -> Result<(), String> {
        let changes_lines = !same_lines(old, &new);
        let request =
            WriteTextFileRequest::new(self.thread.id.clone(), self.thread.folder.join(path.as_str()), new);
        let problem = match timeout(REPLY_LIMIT, self.thread.client.send_request(request).block_task()).await
        {
            Ok(Ok(_)) if self.read(path).await.is_some_and(|now| now != old || !changes_lines) => {
                return Ok(());
            }
            Ok(Ok(_)) => "its text is as it was".to_owned(),
            Ok(Err(error)) => error.message,
            Err(_) => "it did not answer".to_owned(),
        };
        Err(format!("the editor did not make the edit in {path} ({problem}), so nothing was changed"))
    }

    /// Undoes what the editor made exactly, and returns the files that are still not as they were.
    async fn take_back(&self, tried: &[(&FileChange, &str)]) -> Vec<String> {
        let mut stuck = Vec::new();
        for (change, old) in tried {
            let is_back = match self.read(&change.path).await {
                Some(now) if now == in_the_form_of(old, change.after.text()) => {
                    self.write(&change.path, &now, (*old).to_owned()).await.is_ok()
                }
                now => now.as_deref() == Some(old),
            };
            stuck.extend((!is_back).then(|| change.path.to_string()));
        }
        stuck
    }
}

fn is_saved(text: &str, saved: Option<&Document>) -> bool {
    same_lines(saved.map_or("", Document::text), text)
}

fn in_the_form_of(given: &str, text: &str) -> String {
    let mark = given.starts_with(BYTE_ORDER_MARK).then_some(BYTE_ORDER_MARK);
    String::from_iter(mark) + &if given.contains('\r') { text.to_owned() } else { text.replace("\r\n", "\n") }
}
