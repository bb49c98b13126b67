//! What goes on running between one project's calls and tasks.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use purlin_protocol::runtime::{JobEntry, PageReport, RuntimeParams, RuntimeReport, TabEntry};

use crate::browser::Browser;
use crate::cells::Kernels;
use crate::processes::Processes;
use crate::wording::now;
use crate::{Ending, Redactor};

const KEPT_JOBS: usize = 100;

#[derive(Default)]
pub struct Runtime {
    pub(crate) processes: Processes,
    pub(crate) kernels: Kernels,
    pub(crate) browser: Browser,
    pub(crate) jobs: Jobs,
}

/// The commands that have ended, the latest first.
#[derive(Clone, Default)]
pub(crate) struct Jobs(Arc<Mutex<VecDeque<JobEntry>>>);

impl Jobs {
    pub fn note(&self, command: String, started: i64, ended: i64, ending: Ending) {
        let duration_ms = ended.saturating_sub(started).try_into().unwrap_or(0);
        let (mut jobs, ok) = (self.0.lock(), ending == Ending::Exited(0));
        jobs.push_front(JobEntry { command, started, duration_ms, ending: ending.to_string(), ok });
        jobs.truncate(KEPT_JOBS);
    }

    pub fn note_end(&self, command: String, started: i64, ending: Ending) {
        self.note(command, started, now(), ending);
    }
}

impl Runtime {
    pub fn report(&self, params: &RuntimeParams, redactor: &Redactor) -> RuntimeReport {
        let process = params.process.and_then(|id| self.processes.find(id).ok());
        RuntimeReport {
            processes: self.processes.list(),
            tabs: redacted(self.browser.tabs(), redactor),
            jobs: self.jobs.0.lock().iter().cloned().collect(),
            output: process.map(|process| redactor.redact(&process.output())),
            ..RuntimeReport::default()
        }
    }

    pub async fn page(&self, redactor: &Redactor) -> PageReport {
        let mut page = self.browser.report().await;
        page.console.iter_mut().chain(&mut page.network).for_each(|line| *line = redactor.redact(line));
        PageReport { tabs: redacted(page.tabs, redactor), ..page }
    }

    /// Gives each the chance to end in good order. Dropping them kills them.
    pub async fn stop(&self) {
        tokio::join!(self.processes.stop(), self.browser.close());
    }
}

fn redacted(tabs: Vec<TabEntry>, redactor: &Redactor) -> Vec<TabEntry> {
    let redact = |tab: TabEntry| TabEntry {
        url: redactor.redact(&tab.url),
        title: redactor.redact(&tab.title),
        ..tab
    };
    tabs.into_iter().map(redact).collect()
}
