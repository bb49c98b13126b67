//! An edit's way through the gate.

use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Action, Event};
use purlin_text::{EditSet, FileChange, RelPath};

use super::consent::Question;
use super::{Gate, Output, Passage, blocking};
use crate::tool::Change;
use crate::{ToolError, lock};

impl Gate<'_> {
    pub(super) async fn edit(&self, passage: &mut Passage, change: Change) -> Result<Output, ToolError> {
        let Change { kind, title, edits, answer, plan } = change;
        if self.setup.mode.is_plan {
            return Err(ToolError::PlanMode("files cannot be changed".to_owned()));
        }
        let paths = edits.paths();
        let real: Result<Vec<_>, _> = paths.iter().map(|path| self.root.confine(path.as_str())).collect();
        let ruling = self.policy().change(kind, &real?);
        let (workspace, root, planned) = (self.setup.workspace.clone(), self.root.clone(), edits.clone());
        let changes = blocking(move || planned.changes_against(|path| workspace.read(&root, path))).await??;

        let names: Vec<String> = paths.iter().map(RelPath::to_string).collect();
        let action = || Action::Edit {
            paths: names.clone(),
            diff: changes.iter().map(FileChange::unified_diff).collect(),
        };
        self.obtain_consent(passage, ruling, Question { title: &title, action, edits: Some(&edits) }).await?;

        let known_faults = self.diagnose(&paths).await?;
        self.land(&title, edits, changes.clone()).await?;
        self.with_memory(|memory| {
            changes.iter().for_each(|change| memory.note_landed(change, plan.is_none()))
        });
        if let Some(plan) = plan {
            self.record_applied(passage.number, plan.applied_report());
        }
        self.setup.host.emit(Event::FilesChanged { paths: names });

        let warnings = self.run_file_hooks(kind, &changes).await;
        let faults = self.new_diagnostics(known_faults, &paths).await;
        Ok(Output { text: answer + &warnings + &faults, changed: paths, ..Output::default() })
    }

    /// Not raced with cancellation: an edit that has begun to land is seen through.
    async fn land(&self, title: &str, edits: EditSet, changes: Vec<FileChange>) -> Result<(), ToolError> {
        let noted = self.record(move |recording| recording.note_edits(&changes)).await?;
        let landed = if edits.paths().iter().any(RelPath::is_outside) {
            // An editor tells us nothing of files outside the project.
            let (workspace, root) = (self.setup.workspace.clone(), self.root.clone());
            blocking(move || workspace.apply_within(&root, &edits).map(drop).map_err(|it| it.to_string()))
                .await?
        } else {
            self.setup.host.land(title, &edits).await
        };
        if landed.is_err() {
            self.record(move |recording| recording.retract(&noted)).await?;
        }
        landed.map_err(ToolError::Failed)
    }

    fn record_applied(&self, number: usize, mut report: PlanReport) {
        self.with_memory(|memory| memory.forget_plans_for(&report));
        let is_superseded =
            |plan: &PlanReport| !plan.applied && plan.references.symbol == report.references.symbol;
        let results = &mut lock(&self.state).results;
        let superseded: Vec<_> =
            results.extract_if(.., |(_, it)| it.plan().is_some_and(is_superseded)).collect();
        // The report that the user was shown has the second opinions.
        if let Some(shown) =
            superseded.iter().filter_map(|(_, it)| it.plan()).find(|it| it.plan_id == report.plan_id)
        {
            report.references.sites.clone_from(&shown.references.sites);
        }
        results.push((number, report.into()));
    }
}
