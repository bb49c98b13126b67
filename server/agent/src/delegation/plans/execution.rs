//! Running a plan's nodes as they become ready, and saying what came of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use purlin_protocol::delegation::{Helper, HelperRole, HelperStatus};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::run::{Event, RunParams};
use purlin_store::{History, WorktreeRow};
use purlin_tools::{Kinship, Output, Passing, ToolError};
use purlin_workspace::Workspace;

use super::graph::Graph;
use super::{Request, done_in};
use crate::delegation::Delegation;
use crate::delegation::helpers::{Assignment, Footing, Mode, account};
use crate::delegation::worktrees::UNMERGED;

const SYMBOLS_NAMED: usize = 10;

struct Execution<'a> {
    delegation: &'a Delegation<'a>,
    history: &'a History,
    id: u32,
    graph: Graph,
    /// One for each node.
    helpers: Vec<Helper>,
    inherited: RunParams,
    kinship: Kinship,
    /// A model has asked for it.
    has_model: bool,
    /// The commit of the user's state, or why there can be none.
    base: Result<String, Failure>,
}

impl Delegation<'_> {
    pub(in crate::delegation) async fn run_plan(
        &self,
        request: Request,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError> {
        let (Request { graph, stored, parallel }, history) = (request, self.agent.stored()?);
        let editor = graph.nodes.iter().find(|node| node.mode == Mode::Edit).map(|node| node.id.clone());
        if let Some(node) = editor.as_ref().filter(|_| passing.mode().is_plan) {
            return Err(ToolError::PlanMode(format!("the node `{node}` would edit")));
        }
        self.lineage.enlist(graph.nodes.len())?;
        let mut inherited = self.inheritance(passing);
        inherited.model = inherited.model.or_else(|| stored.as_ref()?.model.clone());
        let written = || self.agent.without_secrets(serde_json::json!(graph.nodes)).to_string();
        let id = stored
            .as_ref()
            .map_or_else(|| history.add_plan(&written(), inherited.model.as_deref()), |it| Ok(it.id))
            .map_err(ToolError::failed)?;
        let claim = history.claim(&format!("plan-{id}")).map_err(ToolError::failed)?;
        let _claim = claim.ok_or_else(|| ToolError::Failed(format!("plan {id} is running already")))?;

        let base = if editor.is_some() {
            self.base_of(id, stored.and_then(|it| it.base)).await
        } else {
            Ok(String::new())
        };
        let done = done_in(id, history)?;
        let helpers = graph.nodes.iter().map(|node| {
            let (id, title) = (format!("plan-{id}/{}", node.id), self.agent.title(&node.task));
            done.iter().find(|it| it.id == id).cloned().unwrap_or(Helper {
                id,
                title,
                role: HelperRole::Node,
                ..Helper::default()
            })
        });
        let (helpers, kinship) = (helpers.collect(), passing.kinship());
        let has_model = passing.mode().has_model;
        let mut execution =
            Execution { delegation: self, history, id, graph, helpers, inherited, kinship, has_model, base };
        execution.reopen_discarded()?;
        execution.run(parallel).await;
        execution.report().await
    }

    /// A plan that goes on keeps the state that it began from, so that its branches fit together.
    async fn base_of(&self, plan: u32, earlier: Option<String>) -> Result<String, Failure> {
        let taking = move |workspace: &Arc<Workspace>| {
            let branches = workspace.branches()?;
            earlier.filter(|it| branches.has_commit(it)).map_or_else(|| branches.snapshot(), Ok)
        };
        let base = self.agent.blocking(taking).await?;
        self.agent.stored()?.set_plan_base(plan, &base).map_err(refused).map(|()| base)
    }
}

impl Execution<'_> {
    fn has(&self, place: usize, status: HelperStatus) -> bool {
        self.helpers[place].status == status
    }

    /// An ancestor of `place` whose changes are in no worktree any more: neither its own, nor one built on it.
    fn lost_to(&self, place: usize, rows: &[WorktreeRow]) -> Option<usize> {
        let ancestors = &self.graph.ancestors[place];
        let (kept, mut discarded): (Vec<usize>, Vec<usize>) = ancestors
            .iter()
            .filter(|it| self.helpers[**it].branch.is_some())
            .partition(|it| rows.iter().any(|row| row.name == self.helpers[**it].id));
        discarded.retain(|it| !kept.iter().any(|later| self.graph.ancestors[*later].contains(it)));
        discarded.pop()
    }

    /// A node that is done runs again if its work has been discarded, and another has yet to build on it.
    /// Not if it was integrated: the plan's base lacks its changes, and the project would get them twice.
    fn reopen_discarded(&mut self) -> Result<(), ToolError> {
        let endings = super::endings_of(self.id, self.history)?;
        let rows = self.history.worktrees().map_err(refused)?;
        let mut waiting: Vec<_> =
            (0..self.helpers.len()).filter(|it| self.has(*it, HelperStatus::Waiting)).collect();
        while let Some(&place) = waiting.last() {
            let Some(lost) = self.lost_to(place, &rows) else {
                waiting.pop();
                continue;
            };
            let Helper { id, title, role, .. } = self.helpers[lost].clone();
            if endings.iter().any(|it| it.helper.id == id && it.was_integrated) {
                return Err(ToolError::failed(format!(
                    "{} needs {id}, which was integrated and discarded; put what is left in a new plan",
                    self.graph.nodes[place].id
                )));
            }
            let notice =
                format!("{id} runs again: it was discarded, and {} needs it", self.graph.nodes[place].id);
            self.delegation.host.emit(Event::notice(notice));
            self.end(lost, Helper { id, title, role, ..Helper::default() });
            waiting.push(lost);
        }
        Ok(())
    }

    fn next_ready(&self) -> Option<usize> {
        let is_ready = |place: &usize| {
            self.has(*place, HelperStatus::Waiting)
                && self.graph.ancestors[*place].iter().all(|it| self.has(*it, HelperStatus::Done))
        };
        (0..self.helpers.len()).find(is_ready).filter(|_| !self.delegation.cancel.is_cancelled())
    }

    async fn run(&mut self, parallel: usize) {
        let (delegation, mut running) = (self.delegation, FuturesUnordered::new());
        for helper in &self.helpers {
            match helper.status {
                HelperStatus::Done => _ = delegation.conclude(helper.clone()),
                _ => delegation.announce(helper),
            }
        }
        loop {
            while running.len() < parallel
                && let Some(place) = self.next_ready()
            {
                self.helpers[place].status = HelperStatus::Running;
                match self.footing(place) {
                    Ok(footing) => {
                        let assignment = self.assignment(place);
                        running.push(async move { (place, delegation.assign(assignment, footing).await) });
                    }
                    Err(failure) => self.end_unrun(place, HelperStatus::Failed, failure.message),
                }
            }
            let Some((place, helper)) = running.next().await else { break };
            self.end(place, helper);
        }
        while let Some(place) = (0..self.helpers.len()).find(|it| self.has(*it, HelperStatus::Waiting)) {
            self.end_unrun(place, HelperStatus::Cancelled, String::new());
        }
    }

    fn assignment(&self, place: usize) -> Assignment {
        let node = &self.graph.nodes[place];
        let accounts: Vec<_> =
            self.graph.dependencies[place].iter().map(|it| account(&self.helpers[*it])).collect();
        let mut params =
            RunParams { task: node.task.clone(), plan: node.mode == Mode::Inspect, ..self.inherited.clone() };
        // The direct route shows its sites to the user, and has only counts in its reply.
        let is_read_by_a_model =
            self.has_model || self.graph.dependencies.iter().any(|it| it.contains(&place));
        params.no_direct |= node.mode == Mode::Inspect && is_read_by_a_model;
        let session = self.delegation.agent.sessions.start();
        let background = (!accounts.is_empty())
            .then(|| format!("The work that this task builds on:\n\n{}", accounts.join("\n\n")));
        Assignment {
            helper: self.helpers[place].clone(),
            session,
            params,
            kinship: self.kinship.clone(),
            background,
        }
    }

    /// An inspecting node needs a worktree only to see its dependencies' changes.
    fn footing(&self, place: usize) -> Result<Option<Footing>, Failure> {
        let rows = self.history.worktrees().map_err(refused)?;
        if let Some(lost) = self.lost_to(place, &rows) {
            return Err(refused(format!(
                "it needs {}, which has been discarded meanwhile",
                self.helpers[lost].id
            )));
        }
        let ancestors = self.graph.ancestors[place].iter().map(|it| &self.helpers[*it]);
        let row = |helper: &Helper| rows.iter().find(|row| row.name == helper.id).cloned();
        let needs: Vec<_> = ancestors.filter(|it| it.branch.is_some()).filter_map(row).collect();
        if needs.is_empty() && self.graph.nodes[place].mode == Mode::Inspect {
            return Ok(None);
        }
        Ok(Some(Footing { base: self.base.clone()?, needs }))
    }

    fn end_unrun(&mut self, place: usize, status: HelperStatus, detail: String) {
        self.end(place, self.delegation.conclude(Helper { status, detail, ..self.helpers[place].clone() }));
    }

    fn end(&mut self, place: usize, helper: Helper) {
        let (node, has_failed) = (self.graph.nodes[place].id.clone(), helper.status == HelperStatus::Failed);
        if let Err(error) = self.history.end_node(self.id, &node, &serde_json::json!(helper).to_string()) {
            self.delegation.host.emit(Event::notice(format!(
                "{} would run again if the plan were resumed: {error}",
                helper.id
            )));
        }
        self.helpers[place] = helper;
        for other in 0..self.helpers.len() {
            if has_failed
                && self.has(other, HelperStatus::Waiting)
                && self.graph.ancestors[other].contains(&place)
            {
                self.end_unrun(other, HelperStatus::Blocked, format!("it needs {node}, which failed"));
            }
        }
    }

    async fn report(&self) -> Result<Output, ToolError> {
        let (id, count) = (self.id, |status| self.helpers.iter().filter(|it| it.status == status).count());
        let resume = format!("`purlin plan resume {id}` runs what is not done");
        if self.delegation.cancel.is_cancelled() {
            self.delegation.host.emit(Event::notice(resume));
            return Err(ToolError::Cancelled);
        }
        let tally = [HelperStatus::Done, HelperStatus::Failed, HelperStatus::Blocked]
            .into_iter()
            .filter(|it| count(*it) > 0);
        let tally = tally.map(|status| format!("{} {status}", count(status))).collect::<Vec<_>>().join(", ");
        let mut parts: Vec<_> = self.helpers.iter().map(account).collect();
        parts.extend(self.overlaps().await.iter().map(|overlap| format!("Warning: {overlap}.")));
        let is_handed_on = self.helpers.iter().any(|it| it.branch.is_some());
        parts.push(format!("Plan {id}: {tally}.{}", if is_handed_on { UNMERGED } else { "" }));
        let failure = (count(HelperStatus::Done) < self.helpers.len())
            .then(|| format!("plan {id} is not done; {resume}"));
        Ok(Output { text: parts.join("\n\n"), failure, is_handed_on, ..Output::default() })
    }

    /// The nodes that did not see each other's work, and touched the same symbols. Git may merge those without a word.
    async fn overlaps(&self) -> Vec<String> {
        let shares_a_file = |one: &Helper, other: &Helper| {
            one.changed_files.iter().any(|it| other.changed_files.contains(it))
        };
        let pairs = (0..self.helpers.len()).flat_map(|other| (0..other).map(move |one| (one, other)));
        let (mut touched, mut overlaps) = (vec![None; self.helpers.len()], Vec::new());
        for (one, other) in pairs.filter(|(a, b)| {
            self.graph.are_parallel(*a, *b) && shares_a_file(&self.helpers[*a], &self.helpers[*b])
        }) {
            for place in [one, other] {
                if touched[place].is_none() {
                    touched[place] = Some(self.touched_by(&self.helpers[place]).await);
                }
            }
            let names = format!("{} and {}", self.graph.nodes[one].id, self.graph.nodes[other].id);
            match (&touched[one], &touched[other]) {
                (Some(Ok(first)), Some(Ok(second))) if !first.is_disjoint(second) => {
                    let both: Vec<_> =
                        first.intersection(second).take(SYMBOLS_NAMED).map(String::as_str).collect();
                    overlaps.push(format!("{names} both changed {}", both.join(", ")));
                }
                (Some(Err(failure)), _) | (_, Some(Err(failure))) => overlaps.push(format!(
                    "{names} changed the same file, and their symbols cannot be compared: {}",
                    failure.message
                )),
                _ => {}
            }
        }
        overlaps
    }

    async fn touched_by(&self, helper: &Helper) -> Result<BTreeSet<String>, Failure> {
        let row = self.history.worktrees().map_err(refused)?.into_iter().find(|row| row.name == helper.id);
        let Some(row) = row else { return Ok(BTreeSet::new()) };
        self.delegation
            .agent
            .blocking(move |it| it.branches()?.open(&row.branch)?.questions().touched(&row.start))
            .await
    }
}
