//! A finished task's changes as hunks, and taking some of them back.
//!
//! Hunks come from the record alone, so their ids do not depend on what has happened to the files since. Whether
//! one has been taken back is not stored, and is told from the file as it is now.

use std::sync::Arc;

use purlin_protocol::checkpoints::{ChangedFile, ChangesReport, LeftAlone, RejectParams};
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_store::{ChangeRow, CheckpointRow, Checkpoints};
use purlin_text::{Document, FileChange, Hunk, RelPath, Whole, hunks_of};

use super::contents::Contents;
use super::reversal::{LINK, Reversal};
use super::sides::{self, Side, carry, is_same};
use super::{by_file, is_by_product, is_real_change, no_such, refused, runs};
use crate::{Workspace, reports};

/// How the title of a rejection's own checkpoint starts.
const REJECTION: &str = "Reject from checkpoint ";

pub fn rejection_title(RejectParams { checkpoint, hunks }: &RejectParams) -> String {
    let ids: Vec<_> = hunks.iter().map(u32::to_string).collect();
    format!("{REJECTION}{checkpoint}: {} {}", if ids.len() == 1 { "hunk" } else { "hunks" }, ids.join(", "))
}

/// One file's part in a task.
struct Part {
    path: RelPath,
    new_folders: u32,
    is_undone: bool,
    /// Oldest first. There are several if somebody else edited the file in between. The error is why it has none.
    steps: Result<Vec<Step>, String>,
}

/// An unbroken run of a task's changes to one file.
struct Step {
    before: Option<Side>,
    after: Option<Side>,
    hunks: Vec<Hunk>,
}

impl Workspace {
    /// Without an `id`, of the latest task that changed something.
    pub fn changes(&self, id: Option<u32>) -> Result<ChangesReport, Failure> {
        let (row, parts) = self.parts_of(id)?;
        let mut report = ChangesReport { checkpoint: row.id, title: row.title, ..ChangesReport::default() };
        for Part { path, is_undone, steps, .. } in parts {
            let steps = match steps {
                _ if self.root().denies(&path) => Err("`paths_deny` covers it".to_owned()),
                steps => steps,
            };
            match steps {
                Ok(steps) => {
                    let now =
                        sides::current(self, &path).map(|(disk, buffer)| disk.as_ref().and(buffer).or(disk));
                    let hunks =
                        || steps.iter().flat_map(|step| step.hunks.iter().map(move |hunk| (step, hunk)));
                    let reverted = hunks().filter(|(step, hunk)| {
                        now.as_ref().ok().and_then(|now| step.is_reverted(hunk, now)).unwrap_or(is_undone)
                    });
                    report.reverted.extend(reverted.map(|(_, hunk)| hunk.id));
                    let hunks = hunks().map(|(_, hunk)| reports::hunk(hunk)).collect();
                    report.files.push(ChangedFile { path: path.to_string(), hunks });
                }
                Err(reason) => report.not_shown.push(LeftAlone { path: path.to_string(), reason }),
            }
        }
        Ok(report)
    }

    pub fn plan_rejection(&self, params: &RejectParams) -> Result<Reversal, Failure> {
        let RejectParams { checkpoint, hunks: rejected } = params;
        if rejected.is_empty() {
            return Err(Failure::new(FailureKind::Usage, "name the hunks to reject; `changes` lists them"));
        }
        let (row, parts) = self.parts_of(Some(*checkpoint))?;
        let count: usize =
            parts.iter().flat_map(|part| &part.steps).flatten().map(|step| step.hunks.len()).sum();
        if let Some(id) = rejected.iter().find(|id| !(1..=count).contains(&(**id as usize))) {
            return Err(refused(format!(
                "checkpoint {checkpoint} has no hunk {id}, so nothing was changed; `changes {checkpoint}` lists them"
            )));
        }
        let (mut reversal, is_rejected) = (Reversal::of(&row)?, |hunk: &Hunk| rejected.contains(&hunk.id));
        for part in &parts {
            let steps = part.steps.iter().flatten().rev().filter(|step| step.hunks.iter().any(is_rejected));
            let moves: Vec<_> = steps.map(|step| (&step.after, step.without(is_rejected))).collect();
            if !moves.is_empty() {
                let take_back = |now| moves.iter().try_fold(now, |now, (from, to)| carry(now, from, to));
                reversal.add(self, &part.path, part.new_folders, take_back);
            }
        }
        for path in reversal.drop_links() {
            let reason = format!("{LINK}, which only undo can take back");
            reversal.report.conflicts.push(LeftAlone { path: path.to_string(), reason });
        }
        Ok(reversal)
    }

    fn parts_of(&self, id: Option<u32>) -> Result<(CheckpointRow, Vec<Part>), Failure> {
        let store = Checkpoints::open(self.data()).map_err(refused)?;
        let (row, changes) = choose(&store, id)?;
        if let Err(reason) = &row.manifest {
            let message =
                format!("\"{}\" has no checkpoint ({reason}), so its changes are not on record", row.title);
            return Err(refused(message));
        }
        let contents = Contents::new(&store, self.root());
        let part = |file: &[ChangeRow]| {
            let path = RelPath::new(&file[0].path);
            let steps = runs(file).iter().map(|run| Step::load(&contents, &path, run)).collect();
            Part { path, new_folders: file[0].new_folders, is_undone: file[0].is_undone, steps }
        };
        let files = by_file(&changes).filter(|file| !is_by_product(&file[0]) && !runs(file).is_empty());
        let mut parts: Vec<_> = files.map(part).collect();
        let hunks =
            parts.iter_mut().flat_map(|part| &mut part.steps).flatten().flat_map(|step| &mut step.hunks);
        hunks.zip(1..).for_each(|(hunk, id)| hunk.id = id);
        Ok((row, parts))
    }
}

/// A rejection is passed over, so that the ids that the user has just seen go on meaning the same.
fn choose(store: &Checkpoints, id: Option<u32>) -> Result<(CheckpointRow, Vec<ChangeRow>), Failure> {
    let is_wanted = |row: &CheckpointRow| id.map_or(!row.title.starts_with(REJECTION), |id| row.id == id);
    for row in store.list().map_err(refused)?.into_iter().filter(is_wanted) {
        let changes = store.changes(row.id).map_err(refused)?;
        if id.is_some() || row.manifest.is_err() || by_file(&changes).any(is_real_change) {
            return Ok((row, changes));
        }
    }
    Err(id
        .map_or_else(|| refused("there is nothing to review: no task has changed this project yet"), no_such))
}

impl Step {
    fn load(contents: &Contents, path: &RelPath, run: &ChangeRow) -> Result<Self, String> {
        run.uncopied.clone().map_or(Ok(()), Err)?;
        let (before, after) = (Side::load(contents, run.before)?, Side::load(contents, run.after)?);
        let document = |side: &Option<Side>| side.as_ref().map(|it| Arc::new(it.document.clone()));
        let has_same_text = is_same(&before, &after);
        let whole = match &after {
            None => Some(Whole::Deleted),
            Some(_) if !has_same_text && before.iter().chain(&after).all(Side::is_text) => None,
            Some(_) => Some(Whole::Replaced { mode: None }),
        };
        let mut hunks = hunks_of(&FileChange {
            path: path.clone(),
            moved_to: None,
            before: document(&before),
            after: document(&after).unwrap_or_else(|| Arc::new(Document::new(""))),
            whole,
            edits: Vec::new(),
        });
        for hunk in hunks.iter_mut().filter(|hunk| has_same_text || hunk.diff.is_empty()) {
            hunk.diff = format!("The mode or the encoding of {path} differs\n");
        }
        Ok(Self { before, after, hunks })
    }

    /// The file as this step would have left it without some of its hunks.
    fn without(&self, is_rejected: impl Fn(&Hunk) -> bool) -> Option<Side> {
        let (false, Some(before), Some(after)) =
            (self.hunks.iter().all(&is_rejected), &self.before, &self.after)
        else {
            return self.before.clone();
        };
        let [old, mut lines] =
            [before, after].map(|it| Vec::from_iter(it.document.text().split_inclusive('\n')));
        for hunk in self.hunks.iter().rev().filter(|hunk| is_rejected(hunk)) {
            lines.splice(hunk.new_lines.clone(), old[hunk.old_lines.clone()].iter().copied());
        }
        let bytes = [after.document.byte_order_mark(), lines.concat().as_bytes()].concat();
        Some(Side { document: Document::from_bytes(bytes), mode: after.mode })
    }

    /// Whether rejecting the hunk would leave the file as it is. `None` if later edits leave no telling.
    fn is_reverted(&self, hunk: &Hunk, now: &Option<Side>) -> Option<bool> {
        if is_same(&self.before, &self.after) {
            return Some(now.as_ref()?.mode == self.before.as_ref()?.mode && is_same(now, &self.before));
        } else if is_same(now, &self.before) || is_same(now, &self.after) {
            return Some(is_same(now, &self.before));
        }
        // A merge for each hunk is slow in a file with hundreds, and most lack their old lines.
        if let (Some(before), Some(now)) = (&self.before, now) {
            let old = before.document.text().split_inclusive('\n').take(hunk.old_lines.end);
            now.document.text().contains(&String::from_iter(old.skip(hunk.old_lines.start))).then_some(())?;
        }
        let rejected = carry(now.clone(), &self.after, &self.without(|it| it.id == hunk.id)).ok()?;
        Some(is_same(&rejected, now))
    }
}
