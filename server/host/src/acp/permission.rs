//! An approval as permission requests: one for the whole, and on request one for each hunk.

use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    ToolCallContent, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};
use purlin_protocol::approval::{Action, Approval, ApprovalResponse, Decision};
use purlin_text::Proposal;

use super::threads::Thread;
use super::updates::{diffs, fenced};

const ALLOW: &str = "allow";
const ALWAYS: &str = "always";
const BY_HUNK: &str = "hunks";
const DENY: &str = "deny";

pub(super) async fn ask(
    thread: &Thread,
    call_id: String,
    approval: Approval,
    proposal: Option<&Proposal>,
) -> ApprovalResponse {
    let Approval { title, reason, always, action, .. } = approval;
    let mut content = match (proposal, action) {
        (Some(proposal), _) => diffs(proposal.changes(), &thread.folder),
        (None, Action::Edit { diff, .. }) => vec![fenced("diff", &diff).into()],
        (None, Action::Command { command: text } | Action::Fetch { url: text }) => {
            vec![fenced("", &text).into()]
        }
    };
    content.extend(reason.map(|reason| fenced("", &reason).into()));
    let hunks = proposal.into_iter().flat_map(Proposal::files);
    let hunks: Vec<_> =
        hunks.flat_map(|(change, hunks)| hunks.iter().map(move |hunk| (change, hunk))).collect();

    let always = always.map(|rule| {
        PermissionOption::new(ALWAYS, format!("Always allow {rule}"), PermissionOptionKind::AllowAlways)
    });
    let by_hunk = (hunks.len() > 1)
        .then(|| PermissionOption::new(BY_HUNK, "Choose hunk by hunk", PermissionOptionKind::AllowOnce));
    match choose(thread, &call_id, &title, content, always.into_iter().chain(by_hunk).collect())
        .await
        .as_deref()
    {
        Some(ALLOW) => return Decision::Allow.into(),
        Some(ALWAYS) => return Decision::Always.into(),
        Some(DENY) => return Decision::Deny.into(),
        Some(BY_HUNK) if hunks.len() > 1 => {}
        _ => return Decision::Unanswered.into(),
    }
    let mut answer = ApprovalResponse::from(Decision::Allow);
    for (change, hunk) in &hunks {
        let title = format!("{title}: hunk {} of {}, in {}", hunk.id, hunks.len(), change.path);
        match choose(thread, &call_id, &title, vec![fenced("diff", &hunk.diff).into()], Vec::new())
            .await
            .as_deref()
        {
            Some(ALLOW) => {}
            Some(DENY) => answer.rejected.push(hunk.id),
            _ => return Decision::Unanswered.into(),
        }
    }
    answer
}

/// Offers `more` besides a yes and a no, which come first for clients that pick an option by its kind.
async fn choose(
    thread: &Thread,
    call_id: &str,
    title: &str,
    content: Vec<ToolCallContent>,
    more: Vec<PermissionOption>,
) -> Option<String> {
    let yes_and_no = [
        PermissionOption::new(ALLOW, "Allow", PermissionOptionKind::AllowOnce),
        PermissionOption::new(DENY, "Deny", PermissionOptionKind::RejectOnce),
    ];
    let call = ToolCallUpdate::new(
        call_id.to_owned(),
        ToolCallUpdateFields::new().title(title.to_owned()).status(ToolCallStatus::Pending).content(content),
    );
    let request =
        RequestPermissionRequest::new(thread.id.clone(), call, yes_and_no.into_iter().chain(more).collect());
    match thread.client.send_request(request).block_task().await.ok()?.outcome {
        RequestPermissionOutcome::Selected(selected) => Some(selected.option_id.to_string()),
        _ => {
            thread.cancel();
            None
        }
    }
}
