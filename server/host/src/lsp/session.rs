//! One client's connection to one project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use purlin_config::Environment;
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::params::InitializationOptions;
use purlin_protocol::run::RunResponse;
use purlin_text::RelPath;
use purlin_workspace::Workspace;
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;
use tower_lsp::lsp_types::MessageType;

use super::desk::Desk;
use super::diagnostics::Forwarded;
use super::documents::Documents;
use super::editor::Editor;
use super::landing::list;
use super::progress::Queries;
use super::runs::Runs;
use crate::fault::off_the_io_task;
use crate::project::Project;
use crate::scheduler;

/// While the user types, unsaved files are looked for no more often.
const ANNOUNCE_INTERVAL: Duration = Duration::from_millis(300);

/// What all the projects of one client have in common.
#[derive(Clone)]
pub(super) struct Shared {
    pub(super) environment: Environment,
    pub(super) options: InitializationOptions,
    pub(super) editor: Editor,
    pub(super) queries: Arc<Queries>,
    pub(super) runs: Arc<Runs>,
    pub(super) desk: Arc<Desk>,
    /// Each piece of unfinished work holds a receiver.
    pub(super) work: watch::Sender<()>,
}

pub(super) struct Session {
    pub(super) project: Project,
    pub(super) options: InitializationOptions,
    works_ahead: bool,
    pub(super) editor: Editor,
    pub(super) documents: Documents,
    pub(super) queries: Arc<Queries>,
    pub(super) runs: Arc<Runs>,
    pub(super) desk: Arc<Desk>,
    pub(super) forwarded: Forwarded,
    /// Held while an edit lands, so that two never interleave. It counts those that have landed.
    pub(super) landing: Arc<Mutex<u64>>,
    /// Held while every file's names are read for completion, so that each keystroke does not start again.
    pub(super) filling_roster: Arc<Mutex<()>>,
    /// The files of the user's own plans, until they are saved.
    pub(super) applied: parking_lot::Mutex<BTreeSet<RelPath>>,
    /// The latest task that a command began.
    pub(super) last_task: parking_lot::Mutex<Option<RunResponse>>,
    /// Cancelled when the client or the folder has gone.
    pub(super) closed: CancellationToken,
    work: watch::Sender<()>,
}

impl Session {
    pub(super) fn open(folder: PathBuf, shared: Shared) -> Result<Self, Failure> {
        let Shared { environment, options, editor, queries, runs, desk, work } = shared;
        // An editor that was opened on a lone file may name the user's whole home as the root.
        let is_home = environment.get("HOME").is_some_and(|home| Path::new(home).starts_with(&folder));
        let project = Project::open(&folder, environment)?;
        Ok(Self {
            documents: Documents::new(project.workspace.clone(), folder),
            forwarded: Forwarded::default(),
            project,
            works_ahead: !options.on_demand && !is_home,
            closed: editor.link.closed.child_token(),
            options,
            editor,
            queries,
            runs,
            desk,
            landing: Arc::default(),
            filling_roster: Arc::default(),
            applied: Default::default(),
            last_task: Default::default(),
            work,
        })
    }

    pub(super) fn workspace(&self) -> &Workspace {
        &self.project.workspace
    }

    /// Starts to watch the disk and to fill the cache. No answer waits for either, or depends on them.
    pub(super) fn warm_up(self: &Arc<Self>) {
        self.show_notices();
        tokio::spawn(self.clone().announce_unsaved_files(self.documents.activity()));
        if !self.options.on_demand || self.options.automations {
            tokio::spawn(self.clone().keep_time());
        }
        if self.works_ahead {
            self.workspace().watch();
            tokio::spawn(self.clone().annotate());
            let session = self.clone();
            tokio::spawn(
                async move { session.query("Indexing", None, |_, it| it.index_in_background()).await },
            );
        }
    }

    async fn keep_time(self: Arc<Self>) {
        let (_unfinished, workspace) = (self.begin_work(), self.workspace());
        let say = |(is_well, line): (bool, String)| {
            if !is_well {
                self.editor.show(MessageType::WARNING, &line);
            }
        };
        scheduler::keep_time(
            workspace.environment().clone(),
            Some(workspace.root().path().to_owned()),
            &self.closed,
            say,
        )
        .await;
    }

    /// Keeps the terminal and other editors from writing under this editor's unsaved changes.
    async fn announce_unsaved_files(self: Arc<Self>, mut activity: watch::Receiver<()>) {
        while let Some(Ok(())) = self.closed.run_until_cancelled(activity.changed()).await {
            let announcing = self.blocking(|session| {
                session.look_at_the_disk();
                session.workspace().announce_modified_buffers();
                Ok(())
            });
            let _ = announcing.await;
            tokio::time::sleep(ANNOUNCE_INTERVAL).await;
        }
    }

    /// It may block. A plugin reloads files itself, so its user is not told to.
    pub(super) fn look_at_the_disk(&self) {
        let behind = self.documents.compare_with_disk();
        if !behind.is_empty() && !self.options.review {
            self.editor
                .show(MessageType::WARNING, &format!("reload what has changed on disk: {}", list(&behind)));
        }
    }

    /// The workspace, with the denied paths of this moment in force.
    pub(super) fn configured(&self) -> Result<&Workspace, Failure> {
        self.workspace().configure().map(|_| self.workspace()).map_err(usage)
    }

    /// Runs what may block, and then passes on anything that the workspace wants the user to know.
    pub(super) async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let session = self.clone();
        let outcome = off_the_io_task(move || job(&session)).await;
        self.show_notices();
        outcome
    }

    pub(super) fn show_notices(&self) {
        for notice in self.workspace().take_notices() {
            self.editor.show(MessageType::WARNING, &notice);
        }
    }

    /// The server does not end while the returned value lives.
    pub(super) fn begin_work(&self) -> impl Send + use<> {
        self.work.subscribe()
    }
}
