//! Making an edit set real, whole or not at all, when some of its files belong to the editor.
//!
//! An editor's `applied: true` proves nothing: some skip a stale file and say it anyway, and some stop half
//! way. So an edit counts as made only once the text that the editor reports back is the text expected.
//! The editor goes first and the disk second, because the disk can refuse without leaving a trace.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use purlin_protocol::failure::{Failure, refused};
use purlin_text::{
    Document, EditError, EditSet, FileChange, RelPath, edits_between, merge, read_document, same_lines,
};
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{
    ApplyWorkspaceEditParams, ApplyWorkspaceEditResponse, MessageType, WorkspaceEdit,
};

use super::editor::{REPLY_LIMIT, Unanswered};
use super::session::Session;
use super::workspace_edit::{self, CheckedChange};
use crate::fault::internal_fault;

/// How long after its reply an editor may take to report the new text. Editors batch their changes.
pub(super) const ECHO_LIMIT: Duration = Duration::from_secs(3);

type Reply = Result<ApplyWorkspaceEditResponse, Unanswered>;

/// Where the edits to files that are not open go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ClosedFiles {
    ToDisk,
    /// For the user's own action, so that it is one workspace edit and the editor can undo it.
    ToEditor,
}

impl Session {
    /// Once started, it runs to its end even if the future is dropped.
    pub(super) async fn land(
        self: &Arc<Self>,
        title: String,
        edits: EditSet,
        closed_files: ClosedFiles,
    ) -> Result<(), Failure> {
        let mut alone = self.landing.clone().lock_owned().await;
        let (session, unfinished) = (self.clone(), self.begin_work());
        let landing = tokio::spawn(async move {
            let _unfinished = unfinished;
            let outcome = session.land_alone(&title, edits, closed_files, *alone).await;
            *alone += u64::from(outcome.is_ok());
            (outcome, alone)
        });
        let landed = landing.await;
        self.documents.note_activity();
        landed.map_or_else(|_| Err(internal_fault()), |(outcome, _alone)| outcome)
    }

    pub(super) fn is_landing(&self) -> bool {
        self.landing.try_lock().is_err()
    }

    async fn land_alone(
        self: &Arc<Self>,
        title: &str,
        edits: EditSet,
        closed_files: ClosedFiles,
        landed_before: u64,
    ) -> Result<(), Failure> {
        let (edit, in_editor, on_disk) = self
            .blocking(move |session| {
                let (in_editor, on_disk) = edits.partition(|path| {
                    let is_closed = session.documents.get(path).is_none();
                    !edits.is_whole(path)
                        && if is_closed {
                            closed_files == ClosedFiles::ToEditor
                        } else {
                            session.documents.has_buffer(path)
                        }
                });
                on_disk
                    .changes_against(|path| read_document(session.workspace().root(), path).map(Arc::new))
                    .map_err(refused)?;
                let in_editor = workspace_edit::check(&session.documents, &in_editor)?;
                Ok((
                    workspace_edit::of_changes(&session.documents, &in_editor)?,
                    unchecked(in_editor),
                    on_disk,
                ))
            })
            .await?;

        let mut reply = self.send_edit(title, edit, &in_editor);
        let mut outcome = match tokio::time::timeout(REPLY_LIMIT, &mut reply).await {
            Ok(reply) => self.confirm(reply, &in_editor).await,
            Err(_) => {
                let late = self.clone().take_back_when_made(
                    title.to_owned(),
                    reply,
                    in_editor.clone(),
                    landed_before,
                );
                tokio::spawn(late);
                Err(refused(
                    "the editor did not answer, so the edit was given up; if it makes its part later, that is taken back",
                ))
            }
        };
        if outcome.is_ok() {
            outcome = self
                .blocking(move |session| session.workspace().apply(&on_disk).map(drop).map_err(refused))
                .await;
        }
        let Err(failure) = outcome else { return Ok(()) };
        match self.take_back(title, in_editor).await?.as_slice() {
            [] => Err(failure),
            stuck => Err(refused(format!(
                "{}. However, the editor may still hold part of the edit: check {}",
                failure.message,
                list(stuck)
            ))),
        }
    }

    /// The future waits for as long as the editor is there.
    fn send_edit(
        &self,
        title: &str,
        edit: WorkspaceEdit,
        changes: &[FileChange],
    ) -> BoxFuture<'static, Reply> {
        if changes.is_empty() {
            let made =
                ApplyWorkspaceEditResponse { applied: true, failure_reason: None, failed_change: None };
            return std::future::ready(Ok(made)).boxed();
        }
        let (editor, params) =
            (self.editor.clone(), ApplyWorkspaceEditParams { label: Some(title.to_owned()), edit });
        async move { editor.ask::<ApplyWorkspaceEdit>(params).await }.boxed()
    }

    /// For an editor that wakes after its edit was given up. A later edit that has landed may rest on that text.
    async fn take_back_when_made(
        self: Arc<Self>,
        title: String,
        reply: BoxFuture<'static, Reply>,
        changes: Arc<[FileChange]>,
        landed_before: u64,
    ) {
        if self.confirm(reply.await, &changes).await.is_err() {
            return;
        }
        let landed = self.landing.lock().await;
        if *landed != landed_before
            || !self.take_back(&title, changes.clone()).await.is_ok_and(|it| it.is_empty())
        {
            let paths: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
            let warning =
                format!("the editor has made its part of \"{title}\" too late: check {}", list(&paths));
            self.editor.show(MessageType::WARNING, &warning);
        }
    }

    async fn confirm(self: &Arc<Self>, reply: Reply, changes: &Arc<[FileChange]>) -> Result<(), Failure> {
        if changes.is_empty() {
            return Ok(());
        }
        let refusal = match reply {
            Ok(reply) if reply.applied => None,
            Ok(reply) => Some(reply.failure_reason.unwrap_or_else(|| "it gave no reason".into())),
            Err(Unanswered::Failed(reason)) => Some(reason),
            Err(Unanswered::Unsupported) => Some("it cannot apply edits".into()),
            Err(Unanswered::Silence) => {
                return Err(refused("the editor did not answer, and may yet make its part of the edit"));
            }
        };
        if let Some(reason) = refusal {
            return Err(refused(format!("the editor refused the edit ({reason}), so nothing was changed")));
        }
        let changes = changes.clone();
        let missing = self
            .wait_until_none(ECHO_LIMIT, move |session| {
                let missing = changes.iter().filter(|change| !session.is_made(change));
                missing.map(|change| change.path.clone()).collect()
            })
            .await?;
        if missing.is_empty() {
            return Ok(());
        }
        Err(refused(format!(
            "the editor did not make the edit in {}, so nothing was changed",
            list(&missing)
        )))
    }

    /// Undoes the changes that the editor made, and returns the files that are still not as they were.
    async fn take_back(
        self: &Arc<Self>,
        title: &str,
        changes: Arc<[FileChange]>,
    ) -> Result<Vec<RelPath>, Failure> {
        let attempted = changes.clone();
        let undo = self.blocking(move |session| {
            let mut inverse = EditSet::new();
            for change in attempted.iter().filter(|change| session.is_made(change)) {
                let now = session.documents.text(change.destination()).map_err(refused)?;
                add_inverse(&mut inverse, change, &now).map_err(refused)?;
            }
            let checked = workspace_edit::check(&session.documents, &inverse)?;
            Ok((workspace_edit::of_changes(&session.documents, &checked)?, unchecked(checked)))
        });
        if let Ok((edit, inverse)) = undo.await {
            // How it went is judged by the text, below.
            let reply = self.send_edit(&format!("Take back: {title}"), edit, &inverse);
            if let Ok(reply) = tokio::time::timeout(REPLY_LIMIT, reply).await {
                let _ = self.confirm(reply, &inverse).await;
            }
        }
        self.blocking(move |session| {
            let stuck =
                changes.iter().filter(|change| !session.holds(&change.path, change.before.as_deref()));
            Ok(stuck.map(|change| change.path.clone()).collect())
        })
        .await
    }

    /// Looks again whenever the editor reports something, and returns what is still pending at the limit.
    pub(super) async fn wait_until_none(
        self: &Arc<Self>,
        limit: Duration,
        find_pending: impl Fn(&Session) -> Vec<RelPath> + Clone + Send + 'static,
    ) -> Result<Vec<RelPath>, Failure> {
        let mut activity = self.documents.activity();
        let deadline = tokio::time::Instant::now() + limit;
        loop {
            let is_last_look =
                tokio::time::Instant::now() >= deadline || self.editor.link.closed.is_cancelled();
            let find_pending = find_pending.clone();
            let pending = self.blocking(move |session| Ok(find_pending(session))).await?;
            if pending.is_empty() || is_last_look {
                return Ok(pending);
            }
            tokio::select! {
                _ = activity.changed() => {}
                () = tokio::time::sleep_until(deadline) => {}
                () = self.editor.link.closed.cancelled() => {}
            }
        }
    }

    /// The user may have typed on, on other lines: the change is there if merging it in adds nothing.
    fn is_made(&self, change: &FileChange) -> bool {
        let is_typed_over = || {
            let now = self.documents.text(change.destination()).ok()?;
            let merged = merge(change.before.as_ref()?.text(), change.after.text(), now.text())?;
            Some(merged == now.text())
        };
        self.holds(change.destination(), Some(&change.after)) || is_typed_over() == Some(true)
    }

    pub(super) fn holds(&self, path: &RelPath, expected: Option<&Document>) -> bool {
        match (self.documents.text(path), expected) {
            (Ok(actual), Some(expected)) => same_lines(actual.text(), expected.text()),
            (Err(_), None) => true,
            (Ok(_), None) | (Err(_), Some(_)) => false,
        }
    }
}

fn unchecked(changes: Vec<CheckedChange>) -> Arc<[FileChange]> {
    changes.into_iter().map(|checked| checked.change).collect()
}

/// A created file has no inverse: it stays, and is named to the user.
fn add_inverse(inverse: &mut EditSet, change: &FileChange, now: &Document) -> Result<(), EditError> {
    let without = |before: &Arc<Document>| match same_lines(now.text(), change.after.text()) {
        true => Some(before.text().to_owned()),
        false => merge(change.after.text(), before.text(), now.text()),
    };
    let Some(text) = change.before.as_ref().and_then(without) else { return Ok(()) };
    inverse.edit(change.destination().clone(), now, edits_between(now.text(), &text))?;
    if let Some(destination) = &change.moved_to {
        inverse.move_file(destination.clone(), change.path.clone());
    }
    Ok(())
}

pub(super) fn list(paths: &[RelPath]) -> String {
    paths.iter().map(RelPath::as_str).collect::<Vec<_>>().join(", ")
}
