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
        let (recording, workspace) = (self.setup.kinship.recording.clone(), self.setup.workspace.clone());
        let title = self.setup.kinship.owner.as_ref().unwrap_or(&self.setup.title).clone();
        let settings = self.setup.settings.checkpoints;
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
        let _changing = self.unless_cancelled(self.setup.kinship.changing.lock()).await?;
        self.record(Recording::before_command).await?;
        let outcome = work.await;
        let changed = self.record(Recording::after_command).await?;
        self.state.lock().touched.extend(changed.iter().map(RelPath::to_string));
        Ok((outcome, changed))
    }

    /// The files that this task has left different from how it found them.
    pub fn changed_files(&self) -> Vec<String> {
        let mut files =
            self.setup.kinship.recording.lock().as_ref().map(Recording::changed_files).unwrap_or_default();
        files.retain(|path| self.is_own(path));
        files
    }

    /// A helper answers only for its own part of the record.
    fn is_own(&self, path: &str) -> bool {
        self.setup.kinship.owner.is_none() || self.state.lock().touched.contains(path)
    }

    /// Each changed file as it would be without this task.
    pub async fn without_the_task(&self) -> Result<Vec<(RelPath, Option<Document>)>, ToolError> {
        let mut files = self.record(|recording| recording.without_the_task()).await?;
        files.retain(|(path, _)| self.is_own(path.as_str()));
        Ok(files)
    }

    /// Ends the record, and returns the checkpoint's id if there is one.
    pub async fn close(&self) -> Option<u32> {
        let recording =
            self.setup.kinship.recording.lock().take_if(|_| self.setup.kinship.owner.is_none())?;
        let id = recording.checkpoint();
        blocking(|| recording.finish()).await.ok().and(id)
    }
}
