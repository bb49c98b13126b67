//! One client's connection to one project, from `initialize` on.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use purlin_config::Environment;
use purlin_protocol::failure::Failure;
use purlin_protocol::params::InitializationOptions;
use purlin_workspace::Workspace;
use tokio::sync::{Mutex, watch};
use tower_lsp::lsp_types::{InitializeParams, MessageType};

use super::approvals::Approvals;
use super::checkers::Checkers;
use super::diagnostics::Forwarded;
use super::documents::Documents;
use super::editor::Editor;
use super::failure::usage;
use super::listing::Listings;
use super::progress::Queries;
use super::runs::Runs;
use super::transport::internal_fault;
use crate::project::Project;

/// How long tasks and edits get to wind down after the client has gone.
const WIND_DOWN_LIMIT: Duration = Duration::from_secs(10);
/// While the user types, unsaved files are looked for no more often.
const ANNOUNCE_INTERVAL: Duration = Duration::from_millis(300);

pub(super) struct Session {
    pub(super) project: Project,
    pub(super) options: InitializationOptions,
    works_ahead: bool,
    pub(super) editor: Editor,
    pub(super) documents: Documents,
    pub(super) queries: Queries,
    pub(super) runs: Runs,
    pub(super) approvals: Approvals,
    pub(super) listings: Listings,
    pub(super) checkers: Checkers,
    pub(super) forwarded: Forwarded,
    /// Held while an edit lands, so that two never interleave.
    pub(super) landing: Arc<Mutex<()>>,
    /// Each piece of unfinished work holds a receiver.
    work: watch::Sender<()>,
}

impl Session {
    pub(super) fn open(
        params: InitializeParams,
        editor: Editor,
        environment: Environment,
    ) -> Result<Self, Failure> {
        let options = params.initialization_options.map(serde_json::from_value).transpose();
        let options =
            options.map_err(|error| usage(format!("cannot read initializationOptions: {error}")))?;
        let first_folder = params.workspace_folders.into_iter().flatten().next().map(|folder| folder.uri);
        let folder = match params.root_uri.or(first_folder) {
            Some(uri) => {
                uri.to_file_path().map_err(|()| usage(format!("the root {uri} is not a local folder")))?
            }
            None => std::env::current_dir().map_err(|error| usage(format!("no root was given: {error}")))?,
        };
        let options: InitializationOptions = options.unwrap_or_default();
        // An editor that was opened on a lone file may name the user's whole home as the root.
        let is_home = environment.get("HOME").is_some_and(|home| Path::new(home).starts_with(&folder));
        let project = Project::open(&folder, environment.clone())?;
        let shows_progress = params.capabilities.window.and_then(|window| window.work_done_progress);
        Ok(Self {
            documents: Documents::new(project.workspace.clone(), folder),
            checkers: Checkers::new(project.workspace.clone(), environment),
            forwarded: Forwarded::default(),
            project,
            works_ahead: !options.on_demand && !is_home,
            options,
            editor,
            queries: Queries::new(shows_progress == Some(true)),
            runs: Runs::default(),
            approvals: Approvals::default(),
            listings: Listings::default(),
            landing: Arc::default(),
            work: watch::Sender::new(()),
        })
    }

    pub(super) fn workspace(&self) -> &Workspace {
        &self.project.workspace
    }

    /// Starts to watch the disk and to fill the cache. No answer waits for either, or depends on them.
    pub(super) fn warm_up(self: &Arc<Self>) {
        tokio::spawn(self.clone().announce_unsaved_files(self.documents.activity()));
        if self.works_ahead {
            self.workspace().watch();
            let session = self.clone();
            tokio::spawn(
                async move { session.query("Indexing", None, |_, it| it.index_in_background()).await },
            );
        }
    }

    /// Keeps the terminal and other editors from writing under this editor's unsaved changes.
    async fn announce_unsaved_files(self: Arc<Self>, mut activity: watch::Receiver<()>) {
        while let Some(Ok(())) = self.editor.link.closed.run_until_cancelled(activity.changed()).await {
            let announcing = self.blocking(|session| {
                session.workspace().announce_modified_buffers();
                Ok(())
            });
            let _ = announcing.await;
            tokio::time::sleep(ANNOUNCE_INTERVAL).await;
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

    pub(super) async fn finish(&self) {
        // Past the limit, an orphan process is the greater harm: the journal covers an edit cut short.
        let _ = tokio::time::timeout(WIND_DOWN_LIMIT, self.work.closed()).await;
        self.listings.remove_all();
    }
}

/// Runs `job` on a thread that may block. A panic there is this one request's failure.
pub(super) async fn off_the_io_task<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(job).await.unwrap_or_else(|_| Err(internal_fault()))
}
