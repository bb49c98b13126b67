//! What becomes of an edit while the user looks at it: they reject some hunks, or type in its file.

use std::collections::BTreeSet;
use std::sync::Arc;

use purlin_text::{EditError, EditSet, FileChange, Hunk, Proposal, Root, edits_between, merge};
use purlin_workspace::Workspace;

use crate::{ToolError, counted};

/// The edits that the user took, and what the model is to hear of the others. `wider` is the proposal with the
/// sites that they picked.
pub(super) fn accepted(
    proposal: &Proposal,
    rejected: &BTreeSet<u32>,
    wider: Option<&EditSet>,
    has_model: bool,
) -> Result<(EditSet, String), ToolError> {
    let is_rejected = |hunk: &Hunk| rejected.contains(&hunk.id);
    let (mut total, mut matched, mut diff) = (0, 0, String::new());
    for (change, hunks) in proposal.files() {
        let left_out: Vec<_> = hunks.iter().filter(|it| is_rejected(it)).map(|it| it.diff.as_str()).collect();
        (total, matched) = (total + hunks.len(), matched + left_out.len());
        diff.extend((!left_out.is_empty()).then(|| format!("In {}:\n{}", change.path, left_out.concat())));
    }
    if matched < rejected.len() {
        let fault = "the answer rejects a hunk that this edit does not have, so nothing was changed";
        return Err(ToolError::Failed(fault.to_owned()));
    }
    let hunks = counted(total, "hunk");
    let account = match has_model {
        true => format!(
            "The user rejected {matched} of {hunks}, and the rest was applied. These are NOT in the files; do not make \
             them again unless you are asked to.\n{diff}"
        ),
        false => format!("You rejected {matched} of {hunks}, and the rest was applied. "),
    };
    Ok(match wider {
        Some(wider) => {
            let account = account + "The doubtful sites that were picked were edited too.";
            (proposal.left_out_of(wider, is_rejected)?, account)
        }
        None => (proposal.without(is_rejected)?, account),
    })
}

/// Carries `edits` over whatever has been typed since they were made, where that is on other lines. Typing on
/// the same lines is left for the guard to refuse.
pub(super) fn around_typing(
    mut edits: EditSet,
    changes: &[FileChange],
    workspace: &Workspace,
) -> Result<EditSet, EditError> {
    for change in changes.iter().filter(|change| change.is_textual()) {
        if let (Some(before), Some(now)) = (&change.before, workspace.buffer(&change.path))
            && now.hash() != before.hash()
            && let Some(merged) = merge(before.text(), change.after.text(), now.text())
        {
            edits = edits.partition(|path| *path == change.path).1;
            edits.edit(change.path.clone(), &now, edits_between(now.text(), &merged))?;
        }
    }
    Ok(edits)
}

/// What `edits` do to the texts that `proposal` was made from.
pub(super) fn changes_within(
    edits: &EditSet,
    proposal: &Proposal,
    (workspace, root): (&Workspace, &Root),
) -> Result<Vec<FileChange>, EditError> {
    edits.changes_against(|path| {
        let known = proposal.changes().iter().find(|change| change.path == *path);
        known.and_then(|it| it.before.as_ref()).map(Arc::clone).map_or_else(|| workspace.read(root, path), Ok)
    })
}
