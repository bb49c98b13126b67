//! The gate's side of the task's checkpoint.

use purlin_text::{Document, RelPath};
use purlin_workspace::Recording;

use super::{Gate, blocking};
use crate::ToolError;

impl Gate<'_> {
    /// Takes the checkpoint first, if this is the task's first effect.
    pub(super) async fn record<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Recording) -> T + Send + 'static,
    ) -> Result<T, ToolError> {
        let (recording, workspace) = (self.recording.clone(), self.setup.workspace.clone());
        let (title, settings) = (self.setup.title.clone(), self.setup.settings.checkpoints);
        blocking(move || {
            work(recording.lock().get_or_insert_with(|| Recording::begin(workspace, &title, settings)))
        })
        .await
    }

    /// Runs something that may change any file, and returns the files that it changed.
    pub(super) async fn watch<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<(T, Vec<RelPath>), ToolError> {
        self.record(Recording::before_command).await?;
        let outcome = work.await;
        Ok((outcome, self.record(Recording::after_command).await?))
    }

    /// The files that this task has left different from how it found them.
    pub fn changed_files(&self) -> Vec<String> {
        self.recording.lock().as_ref().map(Recording::changed_files).unwrap_or_default()
    }

    /// Each changed file as it would be without this task.
    pub async fn without_the_task(&self) -> Result<Vec<(RelPath, Option<Document>)>, ToolError> {
        self.record(|recording| recording.without_the_task()).await
    }

    /// Ends the record, and returns the checkpoint's id if there is one.
    pub async fn close(&self) -> Option<u32> {
        let recording = self.recording.lock().take()?;
        let id = recording.checkpoint();
        blocking(|| recording.finish()).await.ok().and(id)
    }
}
