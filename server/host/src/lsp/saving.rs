//! Getting buffers onto the disk, where a command can see them. LSP has no request for that.

use std::sync::Arc;
use std::time::Duration;

use purlin_protocol::failure::Failure;
use purlin_protocol::methods::{Save, SaveParams};
use purlin_text::{RelPath, read_document};
use tower_lsp::lsp_types::MessageType;

use super::landing::{ECHO_LIMIT, list};
use super::session::Session;

const USER_LIMIT: Duration = Duration::from_secs(300);

impl Session {
    /// Has the editor save whichever of `paths` differ from the disk, and returns those that still do.
    pub(super) async fn save(self: &Arc<Self>, paths: Vec<RelPath>) -> Result<Vec<RelPath>, Failure> {
        let unsaved = self.wait_for_saves(Duration::ZERO, paths).await?;
        let open = unsaved.iter().filter_map(|path| self.documents.get(path));
        let uris: Vec<String> = open.map(|document| document.uri.into()).collect();
        if uris.is_empty() || self.editor.instruct::<Save>(SaveParams { uris }).await.is_err() {
            return Ok(unsaved);
        }
        self.wait_for_saves(ECHO_LIMIT, unsaved).await
    }

    /// The same by the user's hand, in an editor that cannot be told to.
    pub(super) async fn ask_to_save(self: &Arc<Self>, paths: Vec<RelPath>) -> Result<Vec<RelPath>, Failure> {
        let request =
            format!("save your files to go on: a command has to see the edits in {}.", list(&paths));
        self.editor.show(MessageType::WARNING, &request);
        self.wait_for_saves(USER_LIMIT, paths).await
    }

    async fn wait_for_saves(
        self: &Arc<Self>,
        limit: Duration,
        paths: Vec<RelPath>,
    ) -> Result<Vec<RelPath>, Failure> {
        self.wait_until_none(limit, move |session| {
            let unsaved = paths.iter().filter(|path| session.is_unsaved(path)).cloned().collect();
            // What is saved now may be changed by a command at once.
            session.look_at_the_disk();
            unsaved
        })
        .await
    }

    fn is_unsaved(&self, path: &RelPath) -> bool {
        self.documents.has_buffer(path)
            && !self.holds(path, read_document(self.workspace().root(), path).ok().as_ref())
    }
}
