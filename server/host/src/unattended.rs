//! The host of work that nobody watches: it has no buffers, and nobody to ask.

use std::sync::Arc;

use async_trait::async_trait;
use purlin_agent::{Diagnostic, Finding, Host, Inquiry};
use purlin_config::LanguageServer;
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Approval, ApprovalResponse, Decision, Event};
use purlin_text::{EditSet, Proposal, RelPath};

use crate::project::Project;

pub(crate) struct Unattended<'a, Hear> {
    pub project: &'a Project,
    pub hear: Hear,
}

#[async_trait]
impl<Hear: Fn(Event) + Send + Sync> Host for Unattended<'_, Hear> {
    fn emit(&self, event: Event) {
        (self.hear)(event);
    }

    async fn approve(&self, _: Approval, _: Option<&Arc<Proposal>>) -> ApprovalResponse {
        Decision::Unanswered.into()
    }

    async fn land(&self, _title: &str, edits: &EditSet) -> Result<(), String> {
        let (workspace, edits) = (self.project.workspace.clone(), edits.clone());
        let applying = tokio::task::spawn_blocking(move || workspace.apply(&edits));
        applying.await.map_err(|it| it.to_string())?.map(drop).map_err(|it| it.to_string())
    }

    async fn save(&self, _: &[RelPath]) -> Vec<RelPath> {
        Vec::new()
    }

    async fn diagnose(
        &self,
        server: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>> {
        self.project.checkers.diagnose(server, paths).await
    }

    async fn inquire(
        &self,
        server: &LanguageServer,
        path: &RelPath,
        inquiry: Inquiry,
    ) -> Result<Finding, String> {
        self.project.checkers.inquire(server, path, inquiry).await
    }

    async fn add_second_opinions(&self, server: &LanguageServer, plan: &mut PlanReport) {
        if let Err(problem) = self.project.checkers.add_second_opinions(server, plan).await {
            self.emit(Event::notice(problem));
        }
    }
}
