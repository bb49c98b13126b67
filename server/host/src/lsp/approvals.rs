//! Asking the user. An editor that does not know `purlin/approval` is answered through two commands.

use std::sync::Arc;
use std::time::Duration;

use purlin_protocol::failure::Failure;
use purlin_protocol::methods::AskApproval;
use purlin_protocol::run::{Action, Approval, ApprovalParams, Decision};
use tokio::sync::oneshot;
use tower_lsp::lsp_types::MessageType;

use super::editor::Unanswered;
use super::failure::refused;
use super::lock;
use super::outline::Outline;
use super::session::Session;

pub(super) const ALLOW: &str = "purlin.allow";
pub(super) const DENY: &str = "purlin.deny";

/// A status line is easy to miss, and an old question should not take a new answer.
const ANSWER_LIMIT: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(super) struct Approvals {
    /// The commands name no question, so only one is open at a time.
    asking: tokio::sync::Mutex<()>,
    waiting: std::sync::Mutex<Option<oneshot::Sender<Decision>>>,
}

impl Approvals {
    pub(super) fn answer(&self, decision: Decision) -> Result<(), Failure> {
        let answered = lock(&self.waiting).take().and_then(|question| question.send(decision).ok());
        answered.ok_or_else(|| refused("no question is waiting for an answer"))
    }
}

impl Session {
    pub(super) async fn ask_approval(self: &Arc<Self>, params: ApprovalParams) -> Decision {
        let approval = params.approval.clone();
        match self.editor.ask::<AskApproval>(params).await {
            Ok(response) => response.decision,
            Err(Unanswered::Unsupported) => self.ask_through_commands(approval).await,
            Err(Unanswered::Failed(_) | Unanswered::Silence) => Decision::Unanswered,
        }
    }

    async fn ask_through_commands(self: &Arc<Self>, approval: Approval) -> Decision {
        let _asking = self.approvals.asking.lock().await;
        let (question, answer) = oneshot::channel();
        *lock(&self.approvals.waiting) = Some(question);
        let (Action::Edit { diff: details, .. }
        | Action::Command { command: details }
        | Action::Fetch { url: details }) = approval.action;
        self.present(Outline {
            level: MessageType::WARNING,
            summary: format!("{}? Answer with {ALLOW} or {DENY}.", approval.title),
            lines: details.lines().map(str::to_owned).collect(),
        });
        let answer = tokio::time::timeout(ANSWER_LIMIT, answer).await;
        answer.ok().and_then(Result::ok).unwrap_or(Decision::Unanswered)
    }
}
