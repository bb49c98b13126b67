//! The user's own ways back: undo, redo, restore and reject. Also the record of a plan that they apply themselves.

use std::sync::Arc;

use purlin_config::Level;
use purlin_protocol::checkpoints::{
    Checkpoint, CheckpointsReport, LeftAlone, RejectParams, RestoreParams, UndoReport,
};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::run::{Action, Approval, Decision};
use purlin_text::{EditSet, FileChange, RelPath};
use purlin_tools::{Host, Sight, counted};
use purlin_workspace::{Direction, Recording, Reversal, Workspace, rejection_title};

use crate::{Agent, ago};

const FILES_LISTED: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Undoable {
    Should,
    /// It overwrites what is kept nowhere else.
    Must,
}

impl Agent {
    pub fn checkpoints(&self) -> Result<CheckpointsReport, Failure> {
        let checkpoints = self.workspace.checkpoints()?;
        let line = |Checkpoint { id, title, time, changed_files, undone, missing }: &Checkpoint| {
            let state = match missing {
                Some(reason) => format!("missing: {reason}"),
                None => counted(changed_files.len(), "file") + if *undone { ", undone" } else { "" },
            };
            format!("{id:>3}  {title}  ({}, {state})", ago(*time))
        };
        let lines: Vec<_> = checkpoints.iter().map(line).collect();
        let text = if lines.is_empty() {
            "No task has changed this project yet.".to_owned()
        } else {
            lines.join("\n")
        };
        Ok(CheckpointsReport { checkpoints, text })
    }

    pub async fn reverse(
        &self,
        direction: Direction,
        id: Option<u32>,
        host: &dyn Host,
    ) -> Result<UndoReport, Failure> {
        let (verb, done) = if direction == Direction::Undo { ("Undo", "Undid") } else { ("Redo", "Redid") };
        self.workspace.configure().map_err(usage)?;
        host.catch_up(&Sight::Any).await;
        let (mut report, mut unsaved) = self.reverse_once(direction, id, verb, host).await?;
        // A file that was in a folder's way, or a folder in a file's, has gone now.
        if !report.conflicts.is_empty()
            && !report.changed_files.is_empty()
            && let Ok((again, more)) = self.reverse_once(direction, Some(report.checkpoint), verb, host).await
        {
            report.conflicts.retain(|conflict| !again.changed_files.contains(&conflict.path));
            report.changed_files.extend(again.changed_files);
            unsaved.extend(more);
        }
        let mut report = self.describe(report, &unsaved, (verb, done));
        if direction == Direction::Undo && !report.changed_files.is_empty() {
            report.text += "\nRedo brings back all that this took away.";
        }
        Ok(report)
    }

    async fn reverse_once(
        &self,
        direction: Direction,
        id: Option<u32>,
        verb: &str,
        host: &dyn Host,
    ) -> Result<(UndoReport, Vec<RelPath>), Failure> {
        let plan = || self.blocking(move |workspace| workspace.plan_reversal(direction, id));
        let (mut reversal, known) = (plan().await?, self.workspace.open_buffers());
        for path in reversal.edits.paths() {
            host.catch_up(&Sight::File(path.to_string())).await;
        }
        if self.workspace.open_buffers() != known {
            reversal = plan().await?;
        }
        host.land(&format!("{verb}: {}", reversal.report.title), &reversal.edits).await.map_err(refused)?;
        self.conclude(reversal, host).await
    }

    /// It is itself recorded, so undo brings back whatever it overwrites.
    pub async fn restore(&self, params: RestoreParams, host: &dyn Host) -> Result<UndoReport, Failure> {
        let (id, settings) = (params.checkpoint, self.quiet_settings()?.checkpoints);
        host.catch_up(&Sight::Any).await;
        let planning = move |workspace: &Arc<Workspace>| {
            let reversal = workspace.plan_restore(id)?;
            Ok((reversal.changes(workspace)?, reversal))
        };
        let (changes, reversal) = self.blocking(planning).await?;
        let title = format!("Restore checkpoint {id}, from before \"{}\"", reversal.report.title);
        if !params.yes && !changes.is_empty() {
            let (paths, diff) = (
                reversal.report.changed_files.clone(),
                changes.iter().map(FileChange::unified_diff).collect(),
            );
            let action = Action::Edit { paths, diff };
            let approval = Approval {
                tool: "restore".to_owned(),
                title: title.clone(),
                reason: None,
                always: None,
                plan_id: None,
                action,
            };
            if !matches!(host.approve(approval, None).await.decision, Decision::Allow | Decision::Always) {
                return Err(refused("the restore was not approved, so nothing was changed"));
            }
        }
        let (report, unsaved) = self.land_undoably(&title, (changes, reversal), settings, host).await?;
        Ok(self.describe(report, &unsaved, ("Restore", "Went back to before")))
    }

    /// It is recorded as a restore is, so undo brings the hunks back.
    pub async fn reject(&self, mut params: RejectParams, host: &dyn Host) -> Result<UndoReport, Failure> {
        let settings = self.quiet_settings()?.checkpoints;
        params.hunks.sort_unstable();
        params.hunks.dedup();
        host.catch_up(&Sight::Any).await;
        let title = self.title(&rejection_title(&params));
        let planning = move |workspace: &Arc<Workspace>| {
            let reversal = workspace.plan_rejection(&params)?;
            Ok((reversal.changes(workspace)?, reversal))
        };
        let (report, unsaved) =
            self.land_undoably(&title, self.blocking(planning).await?, settings, host).await?;
        let mut report = self.describe(report, &unsaved, ("Reject", "Rejected a part of"));
        if !report.changed_files.is_empty() {
            report.text += "\nUndo brings it back.";
        }
        Ok(report)
    }

    async fn land_undoably(
        &self,
        title: &str,
        (changes, reversal): (Vec<FileChange>, Reversal),
        settings: purlin_config::Checkpoints,
        host: &dyn Host,
    ) -> Result<(UndoReport, Vec<RelPath>), Failure> {
        // Switched off or not: this may overwrite the user's own work.
        let settings = purlin_config::Checkpoints { is_enabled: true, ..settings };
        let landing = async { host.land(title, &reversal.edits).await.map_err(refused) };
        self.recorded(title, changes, settings, Undoable::Must, landing).await?;
        self.conclude(reversal, host).await
    }

    /// For `--apply`, which is consent enough. Deny rules still hold, and undo can take it back.
    pub async fn apply_for_user(
        &self,
        title: &str,
        edits: &EditSet,
        landing: impl Future<Output = Result<(), Failure>>,
    ) -> Result<(), Failure> {
        let settings = self.quiet_settings()?;
        if settings.permissions.edit == Level::Deny {
            return Err(refused("denied: `permissions.edit` is \"deny\""));
        }
        let edits = edits.clone();
        let reading = move |it: &Arc<Workspace>| {
            edits.changes_against(|path| it.read(it.root(), path)).map_err(refused)
        };
        self.recorded(title, self.blocking(reading).await?, settings.checkpoints, Undoable::Should, landing)
            .await
    }

    async fn recorded(
        &self,
        title: &str,
        changes: Vec<FileChange>,
        settings: purlin_config::Checkpoints,
        undoable: Undoable,
        landing: impl Future<Output = Result<(), Failure>>,
    ) -> Result<(), Failure> {
        if changes.is_empty() {
            return Ok(());
        }
        let title = title.to_owned();
        let beginning = move |workspace: &Arc<Workspace>| {
            let mut recording = Recording::begin(workspace.clone(), &title, settings);
            Ok((recording.note_edits(&changes), recording, changes))
        };
        let (noted, mut recording, changes) = self.blocking(beginning).await?;
        let landed = match recording.checkpoint() {
            None if undoable == Undoable::Must => {
                Err(refused("nothing was changed, since that could not have been undone"))
            }
            _ => landing.await,
        };
        self.blocking(move |_| {
            if landed.is_err() {
                recording.retract(&noted, &changes);
            }
            recording.finish();
            landed
        })
        .await
    }

    /// Also returns the files that the editor would not save.
    async fn conclude(
        &self,
        reversal: Reversal,
        host: &dyn Host,
    ) -> Result<(UndoReport, Vec<RelPath>), Failure> {
        let unsaved = host.save(&reversal.to_save).await;
        Ok((self.blocking(move |workspace| reversal.conclude(workspace)).await?, unsaved))
    }

    fn describe(&self, report: UndoReport, unsaved: &[RelPath], (verb, done): (&str, &str)) -> UndoReport {
        let changed = counted(report.changed_files.len(), "file");
        self.audit(None, &verb.to_lowercase(), &report.title, &format!("changed {changed}"));

        let reasons = |files: &[LeftAlone]| {
            files.iter().map(|it| format!("{}: {}", it.path, it.reason)).collect::<Vec<_>>()
        };
        let mut text =
            section(&format!("{done} \"{}\": {changed} changed", report.title), &report.changed_files);
        for (heading, lines) in [
            ("Not changed, though they should have been:", reasons(&report.conflicts)),
            ("Left alone:", reasons(&report.left_alone)),
            (
                "Changed in the editor, and still to be saved:",
                unsaved.iter().map(ToString::to_string).collect(),
            ),
        ] {
            text.extend((!lines.is_empty()).then(|| format!("\n{}", section(heading, &lines))));
        }
        UndoReport { text: text + &report.text, ..report }
    }
}

fn section(heading: &str, lines: &[String]) -> String {
    let more = (lines.len() > FILES_LISTED).then(|| format!("and {} more", lines.len() - FILES_LISTED));
    lines.iter().take(FILES_LISTED).chain(&more).fold(heading.to_owned(), |text, line| text + "\n  " + line)
}
