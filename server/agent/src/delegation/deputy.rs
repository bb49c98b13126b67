//! The host of a helper. The user sees a line for what it is at, and is asked what it needs to ask.

use std::sync::Arc;

use async_trait::async_trait;
use purlin_config::LanguageServer;
use purlin_protocol::delegation::{Helper, HelperRole};
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Approval, ApprovalResponse, Decision, Event};
use purlin_text::{EditSet, Proposal, RelPath, one_line};
use purlin_tools::{Diagnostic, Finding, Host, Inquiry, Sight};
use purlin_workspace::Workspace;

const TITLE_BYTES: usize = 40;
const DOING_BYTES: usize = 120;

pub(crate) struct Deputy<'a> {
    pub parent: &'a dyn Host,
    /// As it is while it runs.
    pub helper: &'a Helper,
    /// Its files, if they are not its parent's. No editor has them open, and no language server knows them.
    pub worktree: Option<&'a Arc<Workspace>>,
}

impl Deputy<'_> {
    /// The parent's host, for what concerns files that they share.
    fn shared(&self) -> Option<&dyn Host> {
        self.worktree.is_none().then_some(self.parent)
    }

    fn is_watched(&self) -> bool {
        self.helper.role != HelperRole::Automation
    }
}

#[async_trait]
impl Host for Deputy<'_> {
    fn emit(&self, event: Event) {
        self.parent.emit(match event {
            Event::ToolStarted { tool, subject, .. } => {
                let detail = one_line(&format!("{tool} {subject}"), DOING_BYTES);
                Event::Helper { helper: Helper { detail, ..self.helper.clone() }.into() }
            }
            Event::Notice { message, loud: false } => Event::notice(format!("{}: {message}", self.helper.id)),
            Event::FilesChanged { .. } if self.worktree.is_none() => event,
            Event::Usage { .. } if self.is_watched() => event,
            Event::Result { ref result }
                if self.helper.role == HelperRole::Node && result.plan().is_none() =>
            {
                event
            }
            Event::Helper { .. } => event,
            _ => return,
        });
    }

    async fn catch_up(&self, sight: &Sight) {
        if let Some(parent) = self.shared() {
            parent.catch_up(sight).await;
        }
    }

    async fn approve(&self, approval: Approval, proposal: Option<&Arc<Proposal>>) -> ApprovalResponse {
        if !self.is_watched() {
            return Decision::Unanswered.into();
        }
        let place = if self.worktree.is_some() { " in its worktree" } else { "" };
        let asker = format!(
            "{} asks this{place}, for \"{}\"",
            self.helper.id,
            one_line(&self.helper.title, TITLE_BYTES)
        );
        let reason = Some(approval.reason.map_or(asker.clone(), |reason| format!("{asker}: {reason}")));
        // The user has not been shown its plan, so they have no sites to pick from.
        let approval = Approval { reason, plan_id: None, ..approval };
        self.parent.approve(approval, proposal.filter(|_| self.worktree.is_none())).await
    }

    async fn land(&self, title: &str, edits: &EditSet) -> Result<(), String> {
        let Some(worktree) = self.worktree.cloned() else { return self.parent.land(title, edits).await };
        let edits = edits.clone();
        let applied = tokio::task::spawn_blocking(move || worktree.apply(&edits)).await;
        applied.map_err(|it| it.to_string())?.map(drop).map_err(|it| it.to_string())
    }

    async fn save(&self, paths: &[RelPath]) -> Vec<RelPath> {
        if let Some(parent) = self.shared() { parent.save(paths).await } else { Vec::new() }
    }

    async fn save_for_command(&self, paths: &[RelPath]) -> Vec<RelPath> {
        if let Some(parent) = self.shared() { parent.save_for_command(paths).await } else { Vec::new() }
    }

    async fn diagnose(
        &self,
        server: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>> {
        self.shared()?.diagnose(server, paths).await
    }

    async fn inquire(
        &self,
        server: &LanguageServer,
        path: &RelPath,
        inquiry: Inquiry,
    ) -> Result<Finding, String> {
        self.shared().ok_or("no language server runs in a worktree")?.inquire(server, path, inquiry).await
    }

    async fn add_second_opinions(&self, server: &LanguageServer, plan: &mut PlanReport) {
        if let Some(parent) = self.shared() {
            parent.add_second_opinions(server, plan).await;
        }
    }
}
