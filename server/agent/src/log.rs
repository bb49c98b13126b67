//! Writing a run to the store as it goes. A fault there is said once, and the task goes on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use purlin_config::LanguageServer;
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Approval, ApprovalResponse, Event};
use purlin_store::{History, StoreError};
use purlin_text::{EditSet, Proposal, RelPath};
use purlin_tools::{Diagnostic, Finding, Host, Inquiry, Sight};

use crate::Agent;
use crate::transcript::Entry;

/// Stands between a run and its host, so that what the user is shown is what is kept.
pub(crate) struct Log<'a> {
    host: &'a dyn Host,
    history: &'a History,
    agent: &'a Agent,
    conversation: &'a str,
    run: i64,
    has_failed: AtomicBool,
}

impl<'a> Log<'a> {
    pub fn begin(agent: &'a Agent, host: &'a dyn Host, conversation: &'a str, title: &str) -> Self {
        let mut log = Self {
            host,
            history: &agent.history().0,
            agent,
            conversation,
            run: 0,
            has_failed: AtomicBool::new(false),
        };
        let mut run = 0;
        log.write(|history, _| history.begin_run(conversation, title).map(|id| run = id));
        log.run = run;
        log
    }

    /// `None` if it is not being stored.
    pub fn run(&self) -> Option<i64> {
        (!self.has_failed.load(Ordering::Relaxed)).then_some(self.run)
    }

    /// Nothing is written after a fault, since entries count on those before them.
    pub fn write(&self, write: impl FnOnce(&History, i64) -> Result<(), StoreError>) {
        if !self.has_failed.load(Ordering::Relaxed)
            && let Err(error) = write(self.history, self.run)
        {
            self.has_failed.store(true, Ordering::Relaxed);
            self.host.emit(Event::notice(format!("the rest of this task is not being saved: {error}")));
        }
    }

    pub fn add(&self, entry: &Entry) {
        let body = serde_json::to_string(&entry.redacted(&self.agent.redactor)).unwrap_or_default();
        self.write(|history, run| history.add_message(run, &body));
    }
}

#[async_trait]
impl Host for Log<'_> {
    fn emit(&self, event: Event) {
        // The reply is stored whole, and a secret could straddle two of its pieces.
        if !matches!(event, Event::Text { .. } | Event::Reasoning { .. })
            && let Some(Ok(mut body)) = event.clone().without_details().map(serde_json::to_value)
        {
            self.agent.redactor.redact_json(&mut body);
            self.write(|history, run| history.add_event(run, &body.to_string()));
            match &event {
                Event::Started { model: Some(model) } => {
                    self.write(|history, run| history.set_model(run, &self.agent.redactor.redact(model)))
                }
                Event::Steps { .. } => {
                    self.write(|history, run| history.set_steps(run, &body["steps"].to_string()))
                }
                _ => {}
            }
        }
        self.agent.tell_plugins(self.conversation, &event);
        self.host.emit(event);
    }

    async fn catch_up(&self, sight: &Sight) {
        self.host.catch_up(sight).await;
    }

    async fn approve(&self, approval: Approval, proposal: Option<&Arc<Proposal>>) -> ApprovalResponse {
        self.host.approve(approval, proposal).await
    }

    async fn land(&self, title: &str, edits: &EditSet) -> Result<(), String> {
        self.host.land(title, edits).await
    }

    async fn save(&self, paths: &[RelPath]) -> Vec<RelPath> {
        self.host.save(paths).await
    }

    async fn save_for_command(&self, paths: &[RelPath]) -> Vec<RelPath> {
        self.host.save_for_command(paths).await
    }

    async fn diagnose(
        &self,
        server: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>> {
        self.host.diagnose(server, paths).await
    }

    async fn inquire(
        &self,
        server: &LanguageServer,
        path: &RelPath,
        inquiry: Inquiry,
    ) -> Result<Finding, String> {
        self.host.inquire(server, path, inquiry).await
    }

    async fn add_second_opinions(&self, server: &LanguageServer, plan: &mut PlanReport) {
        self.host.add_second_opinions(server, plan).await;
    }
}
