//! Running one helper's task, in its parent's files or in a worktree.

use std::sync::Arc;

use purlin_protocol::delegation::{Helper, HelperStatus, WorktreeState};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::run::{Flag, RunParams, TaskResult};
use purlin_store::WorktreeRow;
use purlin_text::head;
use purlin_tools::wording::now;
use purlin_tools::{Kinship, Passing, counted};
use purlin_workspace::Workspace;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;

use super::{Delegation, Deputy, Lineage, worktrees};
use crate::stop::bare_result;
use crate::turns::DEFAULT_MAX_TURNS;
use crate::{Caller, Inbox, Session};

const SUMMARY_BYTES: usize = 8000;
const FILES_NAMED: usize = 20;
const EDITING: &str = "\nYou are a helper, and nobody can answer a question of yours. Only your last message is \
    passed on: make it a short, whole account of what you found or did.\n";
const INSPECTING: &str = "\nYou are a helper that can read and search, and every change is refused. Nobody can \
    answer a question of yours. Only your last message is passed on: make it a short, whole account of what you found.\n";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    #[default]
    Inspect,
    Edit,
}

pub(super) struct Assignment {
    pub helper: Helper,
    pub session: Session,
    /// With all that it inherits.
    pub params: RunParams,
    pub kinship: Kinship,
    pub background: Option<String>,
}

/// What a helper's worktree starts from.
pub(super) struct Footing {
    /// The commit of the user's state.
    pub base: String,
    /// The worktrees whose changes it has besides.
    pub needs: Vec<WorktreeRow>,
}

impl Delegation<'_> {
    /// What any helper of this task starts from: its rules, its budget, its model or the cheaper one, and half its turns.
    pub(super) fn inheritance(&self, passing: &Passing<'_, '_>) -> RunParams {
        let RunParams { yes, overdrive, no_direct, max_turns, max_cost, .. } = self.params;
        RunParams {
            model: passing.settings().subagent_model.clone().or_else(|| self.params.model.clone()),
            plan: passing.mode().is_plan,
            max_turns: Some((max_turns.unwrap_or(DEFAULT_MAX_TURNS) / 2).max(1)),
            yes,
            overdrive,
            no_direct,
            max_cost,
            ..RunParams::default()
        }
    }

    /// Without a `footing` it works in its parent's files.
    pub(super) async fn assign(&self, mut assignment: Assignment, footing: Option<Footing>) -> Helper {
        assignment.helper.status = HelperStatus::Running;
        assignment.helper.session_id = Some(assignment.session.id().to_owned());
        self.announce(&assignment.helper);
        let helper = assignment.helper.clone();
        let ended = match footing {
            Some(footing) => self.work_apart(assignment, footing).await,
            None => Ok(ended(helper.clone(), self.work(assignment, None).await)),
        };
        let failed = |failure: Failure| Helper {
            status: HelperStatus::Failed,
            detail: failure.message,
            session_id: None,
            ..helper
        };
        let ended = ended.unwrap_or_else(failed);
        self.conclude(Helper { detail: self.agent.redactor.redact(&ended.detail), ..ended })
    }

    async fn work(&self, assignment: Assignment, worktree: Option<&Arc<Workspace>>) -> TaskResult {
        let Assignment { helper, session, params, kinship, background } = assignment;
        let lineage = Lineage {
            parent: Some(self.as_parent()),
            depth: self.lineage.depth + 1,
            kinship: if worktree.is_some() { kinship.elsewhere() } else { kinship },
            advice: if params.plan { INSPECTING } else { EDITING },
            background,
            ..self.lineage.clone()
        };
        let (host, inbox) = (Deputy { parent: self.host, helper: &helper, worktree }, Inbox::default());
        let caller = Caller { host: &host, prompter: None, cancel: self.cancel, inbox: &inbox };
        let result = self.agent.carry_out_in(worktree.cloned(), &params, &session, caller, &lineage).await;
        result.unwrap_or_else(|stop| bare_result(Err(stop), session.id()))
    }

    /// Whatever it leaves is committed, however it ends. A worktree with nothing in it is removed.
    async fn work_apart(&self, mut assignment: Assignment, footing: Footing) -> Result<Helper, Failure> {
        let (history, helper) = (self.agent.stored()?, assignment.helper.clone());
        let _claim = worktrees::claim(history, &helper.id)?;
        let earlier = history.worktrees().map_err(refused)?.into_iter().find(|it| it.name == helper.id);
        let is_resumed = earlier.is_some();
        let mut row = match earlier {
            Some(row) => row,
            None => self.branch_off(&helper, footing).await?,
        };
        worktrees::set_state(history, &mut row, WorktreeState::Working)?;
        if is_resumed {
            *assignment.background.get_or_insert_default() +=
                "\n\nAn earlier attempt at this task did not finish. What it changed is in the files.";
        }
        let branch = row.branch.clone();
        let worktree = Arc::new(self.agent.blocking(move |it| it.branches()?.open(&branch)).await?);
        let is_inspecting = assignment.params.plan;
        let mut result = self.work(assignment, Some(&worktree)).await;

        let WorktreeRow { branch, start, title, .. } = row.clone();
        let keeping = move |workspace: &Arc<Workspace>| {
            let branches = workspace.branches()?;
            if is_inspecting {
                return branches.remove(&branch).map(|()| (Vec::new(), Vec::new()));
            }
            let changed = branches.changed_files(&start, &branches.commit(&branch, &title)?)?;
            let left = branches.left_out(&branch)?;
            (changed.is_empty() && left.is_empty()).then(|| branches.remove(&branch)).transpose()?;
            Ok((changed, left))
        };
        let (changed, left) = self.agent.blocking(keeping).await?;
        result.changed_files = changed;
        if result.changed_files.is_empty() && left.is_empty() {
            history.forget_worktree(&row.name).map_err(refused)?;
            return Ok(ended(helper, result));
        }
        if result.flags == [Flag::NoChange] && !result.changed_files.is_empty() {
            (result.ok, result.error) = (true, None);
        }
        worktrees::set_state(
            history,
            &mut row,
            if result.ok { WorktreeState::Ready } else { WorktreeState::Unfinished },
        )?;
        let helper = ended(helper, result);
        Ok(Helper { branch: Some(row.branch), detail: helper.detail + &worktrees::left_out(&left), ..helper })
    }

    async fn branch_off(
        &self,
        helper: &Helper,
        Footing { base, needs }: Footing,
    ) -> Result<WorktreeRow, Failure> {
        let (name, title) = (helper.id.clone(), helper.title.clone());
        let branching = move |workspace: &Arc<Workspace>| {
            let (needs, theirs): (_, Vec<_>) = needs.into_iter().map(|it| (it.name, it.branch)).unzip();
            let branches = workspace.branches()?;
            let start = branches.combine(&base, &theirs)?;
            let branch = branches.create(&name, &start)?;
            Ok(WorktreeRow { name, title, branch, start, needs, created: now(), ..WorktreeRow::default() })
        };
        self.agent.blocking(branching).await
    }
}

pub(crate) fn ended(helper: Helper, result: TaskResult) -> Helper {
    let status = match result.ok {
        true => HelperStatus::Done,
        false if result.flags.contains(&Flag::Cancelled) => HelperStatus::Cancelled,
        false => HelperStatus::Failed,
    };
    let (reply, kept) = (result.reply.trim(), head(result.reply.trim(), SUMMARY_BYTES));
    let parts = [
        result.error.map(|error| error.message),
        Some(kept.to_owned()).filter(|it| !it.is_empty()),
        (kept.len() < reply.len()).then(|| "[cut by Purlin]".to_owned()),
        result.flags.contains(&Flag::DoubtfulSites).then(|| "[it left sites to review]".to_owned()),
    ];
    let detail = parts.into_iter().flatten().collect::<Vec<_>>().join("\n");
    Helper { status, detail, changed_files: result.changed_files, ..helper }
}

/// What its parent is told. All but its summary is Purlin's own word.
pub(super) fn account(Helper { id, status, detail, branch, changed_files, .. }: &Helper) -> String {
    let mut facts = format!("{id}: {status}");
    if !changed_files.is_empty() {
        facts += &format!(", changed {}", some_of(changed_files));
        facts.extend(branch.iter().map(|branch| format!(" on the branch {branch}")));
    }
    format!("[{facts}]\n{detail}").trim_end().to_owned()
}

pub(super) fn some_of(paths: &[String]) -> String {
    match paths.split_at(paths.len().min(FILES_NAMED)) {
        (named, []) => named.join(", "),
        (named, more) => format!("{} and {}", named.join(", "), counted(more.len(), "other")),
    }
}
