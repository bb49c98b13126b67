//! The worktrees that helpers have left. None is merged until somebody says so.

mod tools;

use std::sync::Arc;

use purlin_config::no_such;
use purlin_protocol::delegation::{WorktreeEntry, WorktreeState};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::findings::{Completeness, VerifyReport};
use purlin_protocol::run::GraphResult;
use purlin_store::{Claim, History, WorktreeRow};
use purlin_tools::{Effect, Keeping, Output, Passing, ToolError, counted, hex};
use purlin_workspace::Workspace;
pub(super) use tools::tools;

use super::Delegation;
use super::helpers::some_of;

pub(super) const UNMERGED: &str =
    "\nNothing has been merged. Each worktree can be reviewed, and then integrated or discarded.";
const LATER_CHANGES: &str = "Changes made in the worktree";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Review,
    Integrate,
    Discard,
}

pub(super) fn claim(history: &History, name: &str) -> Result<Claim, Failure> {
    let claim = history.claim(&format!("worktree-{}", hex(name.as_bytes()))).map_err(refused)?;
    claim.ok_or_else(|| refused(format!("{name} is still being worked in")))
}

pub(super) fn set_state(
    history: &History,
    row: &mut WorktreeRow,
    state: WorktreeState,
) -> Result<(), Failure> {
    (row.state, row.integration) = (state.to_string(), None);
    history.keep_worktree(row).map_err(refused)
}

/// Oldest first, and so each after those that it was built on. An integration that was undone does not count.
fn rows(workspace: &Workspace, history: &History) -> Result<Vec<WorktreeRow>, Failure> {
    let mut rows = history.worktrees().map_err(refused)?;
    if rows.iter().any(|row| row.integration.is_some()) {
        let undone = workspace.undone_checkpoints()?;
        rows.iter_mut().for_each(|row| _ = row.integration.take_if(|id| undone.contains(id)));
    }
    Ok(rows)
}

/// A sentence about what is in a worktree and in no commit, or nothing.
pub(super) fn left_out(paths: &[String]) -> String {
    if paths.is_empty() {
        String::new()
    } else {
        format!("\nOnly in its folder, and not on its branch: {}.", some_of(paths))
    }
}

pub(crate) fn entries(workspace: &Workspace, history: &History) -> Result<Vec<WorktreeEntry>, Failure> {
    let entry = |WorktreeRow { name, title, branch, state, created, integration, .. }| {
        let state = match serde_json::from_value(serde_json::Value::String(state)).unwrap_or_default() {
            _ if integration.is_some() => WorktreeState::Integrated,
            WorktreeState::Working if claim(history, &name).is_ok() => WorktreeState::Unfinished,
            state => state,
        };
        WorktreeEntry {
            path: workspace.worktree_folder(&branch).display().to_string(),
            name,
            title,
            branch,
            state,
            created,
        }
    };
    Ok(rows(workspace, history)?.into_iter().map(entry).collect())
}

/// By its name or its branch, or by its node's id if only one has that.
fn find(rows: &[WorktreeRow], name: &str) -> Result<WorktreeRow, Failure> {
    let ending = format!("/{name}");
    let found: Vec<_> =
        rows.iter().filter(|it| it.name == name || it.branch == name || it.name.ends_with(&ending)).collect();
    match found[..] {
        [only] => Ok(only.clone()),
        [] => {
            let known = rows.iter().map(|row| row.name.as_str());
            Err(refused(no_such("worktree", name, known, "`purlin worktrees` lists them")))
        }
        _ => Err(refused(format!(
            "`{name}` may be {}",
            found.iter().map(|it| &*it.name).collect::<Vec<_>>().join(" or ")
        ))),
    }
}

impl Delegation<'_> {
    pub(super) async fn see_to_worktree(
        &self,
        action: Action,
        name: &str,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError> {
        let history = self.agent.stored()?;
        let rows = rows(&self.agent.workspace, history)?;
        let row = find(&rows, name.trim())?;
        let _claim = claim(history, &row.name)?;
        match action {
            Action::Review => self.review(row, passing).await,
            Action::Integrate => self.integrate(row, &rows, passing).await,
            Action::Discard => passing.bring_about(discarding(row)).await,
        }
    }

    /// It goes by the worktree as it is now, with whatever the user has done there.
    async fn review(&self, row: WorktreeRow, passing: &Passing<'_, '_>) -> Result<Output, ToolError> {
        let WorktreeRow { branch, start, .. } = row.clone();
        let looking = move |workspace: &Arc<Workspace>| {
            let branches = workspace.branches()?;
            let tip = branches.commit(&branch, LATER_CHANGES)?;
            let diff = branches.diff(&start, &tip)? + left_out(&branches.left_out(&branch)?).trim_start();
            Ok((diff, branches.open(&branch)?.questions().verify(Some(&start))?))
        };
        let (diff, report) = self.agent.blocking(looking).await?;
        let VerifyReport { verdict, missed, review, unchecked, .. } = &report;
        let word = serde_json::json!(verdict);
        let mut lines = vec![format!("{} on {}: {}", row.name, row.branch, row.title), diff];
        lines.push(format!("Verify: {}.", word.as_str().unwrap_or_default()));
        lines.extend(
            missed
                .iter()
                .chain(review)
                .map(|it| format!("{}:{}: {}", it.site.path, it.site.line, it.message)),
        );
        lines.extend(unchecked.iter().map(|gap| format!("{}: not checked: {}", gap.path, gap.message)));
        let failure = (*verdict == Completeness::Incomplete)
            .then(|| format!("{} left {} behind", row.name, counted(missed.len(), "site")));
        passing.relay(GraphResult::Verify(report));
        Ok(Output { text: lines.join("\n"), failure, ..Output::default() })
    }

    /// It brings along the worktrees that it was built on, as they are now, except those that are integrated or discarded.
    async fn integrate(
        &self,
        row: WorktreeRow,
        rows: &[WorktreeRow],
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError> {
        let along = rows.iter().filter(|it| row.needs.contains(&it.name) && it.integration.is_none());
        let names: Vec<_> = along.clone().map(|it| it.name.as_str()).collect();
        let all: Vec<_> = along.chain([&row]).cloned().collect();
        let merged = all.clone();
        let merging = move |workspace: &Arc<Workspace>| {
            let (branches, mut changes, mut left) = (workspace.branches()?, Vec::new(), Vec::new());
            for WorktreeRow { branch, start, .. } in merged {
                changes.push((start, branches.commit(&branch, LATER_CHANGES)?));
                left.extend(branches.left_out(&branch)?);
            }
            Ok((branches.integration(&changes)?, left))
        };
        let (edits, left) = self.agent.blocking(merging).await?;
        let with = if names.is_empty() { String::new() } else { format!(", with {}", names.join(", ")) };
        let unfinished = if row.state == WorktreeState::Ready.to_string() {
            ""
        } else {
            ", which its helper did not finish"
        };
        let subject = format!("{}{unfinished}{with}", row.name);
        let mut output = if edits.is_empty() {
            Output { text: format!("The project has all of {} already.", row.name), ..Output::default() }
        } else {
            let files = counted(edits.paths().len(), "file");
            let answer = format!("Integrated {subject}: {files}, not committed. Undo takes it back.");
            passing.bring_about(Effect::edit(format!("Integrate {subject}"), answer, edits)).await?
        };
        for row in all {
            let integration = passing.checkpoint().or(row.integration).or(Some(0));
            self.agent.stored()?.keep_worktree(&WorktreeRow { integration, ..row }).map_err(refused)?;
        }
        output.text += &left_out(&left);
        Ok(output)
    }
}

/// What is there is committed first, so that git can bring it back for as long as it keeps loose commits.
fn discarding(WorktreeRow { name, branch, integration, .. }: WorktreeRow) -> Effect {
    let title = format!("Discard the worktree {name} and the branch {branch}");
    let keeping = Keeping::new(move |workspace, history| {
        let branches = workspace.branches()?;
        let mut answer = format!("Discarded {name}.");
        if branches.has_commit(&branch) {
            let (tip, left) = (branches.commit(&branch, LATER_CHANGES)?, branches.left_out(&branch)?);
            answer += &format!(" `git branch {branch} {}` brings it back", &tip[..12]);
            answer +=
                &if left.is_empty() { ".".to_owned() } else { format!(", but not {}.", some_of(&left)) };
        }
        if integration.is_some() {
            super::plans::note_integration(&name, history)?;
        }
        branches.remove(&branch)?;
        history.forget_worktree(&name).map_err(ToolError::failed).map(|()| answer)
    });
    Effect::Keep(keeping.if_allowed(title, "", "", ""))
}
