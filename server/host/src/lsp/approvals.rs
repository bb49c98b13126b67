//! Asking the user. An editor that does not know `purlin/approval` is shown the question as a document.

use std::sync::Arc;
use std::time::Duration;

use purlin_protocol::approval::{Action, Approval, ApprovalParams, ApprovalResponse, Decision, ReviewedFile};
use purlin_protocol::failure::Failure;
use purlin_protocol::methods::AskApproval;
use purlin_text::{FileChange, Hunk, Proposal};
use purlin_workspace::reviewed_hunk;
use tower_lsp::lsp_types::MessageType;

use super::commands::{ALLOW, DENY};
use super::desk::{Checklist, Purpose};
use super::editor::Unanswered;
use super::session::Session;
use super::workspace_edit;

/// A status line is easy to miss, and an old question should not take a new answer.
const ANSWER_LIMIT: Duration = Duration::from_secs(300);

impl Session {
    pub(super) async fn ask_approval(
        self: &Arc<Self>,
        run_id: String,
        approval: Approval,
        proposal: Option<Arc<Proposal>>,
    ) -> ApprovalResponse {
        let mut params = ApprovalParams { run_id, approval: approval.clone(), edit: None, files: Vec::new() };
        if let Some(proposal) = proposal.clone() {
            let views = self.blocking(move |session| {
                let files = session.options.review.then(|| session.reviewed_files(&proposal).ok());
                // An edit that no longer fits has no preview. Landing it will say why.
                Ok((
                    workspace_edit::of_edits(&session.documents, proposal.edits()).ok(),
                    files.flatten().unwrap_or_default(),
                ))
            });
            (params.edit, params.files) = views.await.unwrap_or_default();
        }
        match self.editor.ask::<AskApproval>(params).await {
            Ok(response) => response,
            Err(Unanswered::Unsupported) => self.ask_in_a_document(approval, proposal).await,
            Err(Unanswered::Failed(_) | Unanswered::Silence) => Decision::Unanswered.into(),
        }
    }

    fn reviewed_files(&self, proposal: &Proposal) -> Result<Vec<ReviewedFile>, Failure> {
        let file = |(change, hunks): (&FileChange, &[Hunk])| {
            Ok(ReviewedFile {
                path: change.path.to_string(),
                uri: self.documents.uri(&change.path)?.into(),
                moved_to: change.moved_to.as_ref().map(ToString::to_string),
                before: change.before.as_ref().map(|text| text.text().to_owned()),
                after: change.outcome().map(|text| text.text().to_owned()),
                hunks: hunks.iter().map(reviewed_hunk).collect(),
            })
        };
        proposal.files().map(file).collect()
    }

    async fn ask_in_a_document(
        self: &Arc<Self>,
        approval: Approval,
        proposal: Option<Arc<Proposal>>,
    ) -> ApprovalResponse {
        let _alone = self.desk.asking.lock().await;
        let question = format!("{}? Answer with a code action, {ALLOW} or {DENY}.", approval.title);
        let Ok(checklist) = self.blocking(move |_| Ok(checklist(approval, proposal.as_deref()))).await else {
            return Decision::Unanswered.into();
        };
        let answering = self.desk.review(checklist, (MessageType::WARNING, &question));
        let answer = tokio::time::timeout(ANSWER_LIMIT, answering).await.ok().flatten();
        answer.map_or(Decision::Unanswered.into(), |answer| {
            let unticked = answer.ticks.iter().zip(1..).filter(|(is_ticked, _)| !**is_ticked);
            let rejected = unticked.map(|(_, id)| id).collect();
            ApprovalResponse { rejected, comment: answer.comment, ..answer.decision.into() }
        })
    }
}

/// Its items are the hunks, in the order of their ids.
fn checklist(approval: Approval, proposal: Option<&Proposal>) -> Checklist {
    let mut list = Checklist::new(Purpose::Approval { always: approval.always });
    list.add_heading(&format!("{}?", approval.title));
    approval.reason.iter().for_each(|reason| list.add_heading(reason));
    list.add_heading("Answer from the code action menu.");
    let Some(proposal) = proposal else {
        let (Action::Edit { diff: details, .. }
        | Action::Command { command: details }
        | Action::Fetch { url: details }) = approval.action;
        list.add_text(&format!("\n{details}"));
        return list;
    };
    list.add_heading("On a hunk, the menu can also reject that hunk or its file.");
    for (change, hunks) in proposal.files() {
        let old = change.before.as_ref().map_or("/dev/null".to_owned(), |_| format!("a/{}", change.path));
        list.begin_group(&format!("\n--- {old}\n+++ b/{}", change.destination()));
        hunks.iter().for_each(|hunk| list.add_item(&hunk.diff, true));
    }
    list
}
