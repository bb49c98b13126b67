//! What goes on running between one project's calls and tasks.

use crate::browser::Browsers;
use crate::processes::Processes;

#[derive(Default)]
pub struct Runtime {
    pub processes: Processes,
    pub browsers: Browsers,
}

impl Runtime {
    pub(crate) fn note_job(&self, _: String, _: i64, _: std::time::Duration, _: crate::Ending) {}

    /// Gives each the chance to end in good order. Dropping them kills them.
    pub async fn stop(&self) {
        tokio::join!(self.processes.stop(), self.browsers.stop());
    }
}
