//! An edit's way through the gate.

use std::collections::HashMap;
use std::sync::Arc;

use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Action, Event};
use purlin_text::{EditSet, FileChange, Proposal, RelPath};

use super::consent::Question;
use super::{Gate, Output, Passage, blocking, review};
use crate::effect::Change;
use crate::files::removal::{copy_folders, remove_if_empty};
use crate::graph::PendingPlan;
use crate::policy::Ruling;
use crate::{Sight, ToolError};

const RETRIES_AROUND_TYPING: u32 = 4;

impl Gate<'_> {
    pub(super) async fn edit(&self, passage: &mut Passage, change: Change) -> Result<Output, ToolError> {
        if self.setup.mode.is_plan {
            return Err(ToolError::PlanMode("files cannot be changed".to_owned()));
        }
        let proposal = self.propose(passage, &change).await?;
        let (is_partial, has_picks) = (!passage.rejected.is_empty(), !passage.picked.is_empty());
        let Change { kind, title, edits, answer, plan, vacated } =
            if has_picks { self.with_picked(passage, change).await? } else { change };
        let (edits, answer) = if is_partial {
            review::accepted(
                &proposal,
                &passage.rejected,
                has_picks.then_some(&edits),
                self.setup.mode.has_model,
            )?
        } else {
            (edits, answer)
        };
        if edits.is_empty() {
            return Err(ToolError::Declined { title });
        }
        let paths = edits.paths();
        let known_faults = self.diagnose(&paths).await?;
        // What has been typed since may be a new site, so a plan is not carried over it.
        let changes = self.settle_and_land(&title, &edits, &proposal, plan.is_none()).await?;
        self.with_memory(|memory| {
            changes.iter().for_each(|change| memory.note_landed(change, plan.is_none() && !is_partial))
        });
        if let Some(plan) = plan {
            let report = plan.plan.applied_report();
            let complete = report.complete && !is_partial;
            self.record_applied(
                passage.number,
                PlanReport { complete, changed_files: names(&paths), ..report },
            );
        }
        if let Some((folder, to)) = &vacated {
            to.iter().for_each(|to| copy_folders(&self.root.join(folder), &self.root.join(to)));
            remove_if_empty(&self.root.join(folder));
        }
        self.setup.host.emit(Event::FilesChanged { paths: names(&paths) });

        let warnings = self.run_file_hooks(kind, &changes).await;
        let faults = self.new_diagnostics(known_faults, &paths).await;
        Ok(Output { text: answer + &warnings + &faults, changed: paths, ..Output::default() })
    }

    pub(super) fn rule_on(&self, change: &Change) -> Result<Ruling, ToolError> {
        let real: Result<Vec<_>, _> =
            change.edits.paths().iter().map(|path| self.root.confine(path.as_str())).collect();
        Ok(self.policy().change(change.kind, &real?))
    }

    /// Returns what was allowed. The user's reservations are left in `passage`.
    async fn propose(&self, passage: &mut Passage, change: &Change) -> Result<Arc<Proposal>, ToolError> {
        let ruling = self.rule_on(change)?;
        let (workspace, root, planned) =
            (self.setup.workspace.clone(), self.root.clone(), change.edits.clone());
        let changes = blocking(move || planned.changes_against(|path| workspace.read(&root, path))).await??;

        let proposal = Arc::new(Proposal::new(change.edits.clone(), changes));
        let action = || Action::Edit {
            paths: names(&change.edits.paths()),
            diff: proposal.changes().iter().map(FileChange::unified_diff).collect(),
        };
        let plan_id = change.plan.as_ref().and_then(PendingPlan::id_for_picking);
        let question = Question { title: &change.title, action, proposal: Some(&proposal), plan_id };
        self.obtain_consent(passage, ruling, question).await?;
        Ok(proposal)
    }

    /// A keystroke can come between the two steps, and then both are taken again.
    async fn settle_and_land(
        &self,
        title: &str,
        edits: &EditSet,
        proposal: &Arc<Proposal>,
        may_move: bool,
    ) -> Result<Vec<FileChange>, ToolError> {
        let mut retries = 0..if may_move { RETRIES_AROUND_TYPING } else { 0 };
        loop {
            let (settled, changes) = self.settle(edits.clone(), proposal.clone(), may_move).await?;
            let Err(failure) = self.land(title, settled, changes.clone()).await else { return Ok(changes) };
            let is_typed_in = |change: &FileChange| {
                let now = self.setup.workspace.buffer(&change.path).map(|it| it.hash());
                now.is_some_and(|now| change.before.iter().chain([&change.after]).all(|it| it.hash() != now))
            };
            if !changes.iter().any(is_typed_in) || retries.next().is_none() {
                return Err(failure);
            }
        }
    }

    /// Fits the edits to the text of this moment, or refuses them.
    async fn settle(
        &self,
        mut edits: EditSet,
        proposal: Arc<Proposal>,
        may_move: bool,
    ) -> Result<(EditSet, Vec<FileChange>), ToolError> {
        for path in edits.paths() {
            self.unless_cancelled(self.setup.host.catch_up(&Sight::File(path.to_string()))).await?;
        }
        let (workspace, root) = (self.setup.workspace.clone(), self.root.clone());
        blocking(move || {
            if may_move {
                let intended = review::changes_within(&edits, &proposal, (&workspace, &root))?;
                edits = review::around_typing(edits, &intended, &workspace)?;
            }
            let changes = edits.changes_against(|path| workspace.read(&root, path))?;
            Ok((edits, changes))
        })
        .await?
    }

    /// Not raced with cancellation: an edit that has begun to land is seen through.
    async fn land(&self, title: &str, edits: EditSet, changes: Vec<FileChange>) -> Result<(), ToolError> {
        let (intended, kinship) = (changes.clone(), &self.setup.kinship);
        let _changing = self.unless_cancelled(kinship.changing.lock()).await?;
        kinship.edited.lock().extend(changes.iter().map(|change| change.destination().clone()));
        let noted = self.record(move |recording| recording.note_edits(&intended)).await?;
        let landed = if edits.paths().iter().any(RelPath::is_outside) {
            // An editor tells us nothing of files outside the project.
            let (workspace, root) = (self.setup.workspace.clone(), self.root.clone());
            blocking(move || workspace.apply_within(&root, &edits).map(drop).map_err(|it| it.to_string()))
                .await?
        } else {
            self.setup.host.land(title, &edits).await
        };
        if landed.is_err() {
            self.record(move |recording| recording.retract(&noted, &changes)).await?;
        }
        landed.map_err(ToolError::Failed)
    }

    fn record_applied(&self, number: usize, mut report: PlanReport) {
        self.with_memory(|memory| memory.forget_plans_for(&report));
        let is_superseded =
            |plan: &PlanReport| !plan.applied && plan.references.symbol == report.references.symbol;
        let results = &mut self.state.lock().results;
        let superseded: Vec<_> =
            results.extract_if(.., |(_, it)| it.plan().is_some_and(is_superseded)).collect();
        // The report that the user was shown has the second opinions.
        if let Some(shown) =
            superseded.iter().filter_map(|(_, it)| it.plan()).find(|it| it.plan_id == report.plan_id)
        {
            let opinions: HashMap<_, _> =
                shown.references.sites.iter().map(|site| (site.place(), &site.second_opinion)).collect();
            for site in &mut report.references.sites {
                site.second_opinion = opinions.get(&site.place()).and_then(|opinion| (*opinion).clone());
            }
        }
        results.push((number, report.into()));
    }
}

fn names(paths: &[RelPath]) -> Vec<String> {
    paths.iter().map(RelPath::to_string).collect()
}
