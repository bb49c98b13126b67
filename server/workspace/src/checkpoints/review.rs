//! A finished task's changes as hunks, and taking some of them back.
//!
//! Hunks come from the record alone, so their ids do not depend on what has happened to the files since. Whether
//! one has been taken back is not stored, and is told from the file as it is now.

use purlin_protocol::checkpoints::{ChangedFile, ChangesReport, LeftAlone, RejectParams};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::git::FileState;
use purlin_store::{ChangeRow, CheckpointRow, Checkpoints, StoreError};
use purlin_text::RelPath;

use super::contents::Contents;
use super::reversal::{LINK, Reversal};
use super::sides;
use super::step::Step;
use super::{by_file, is_by_product, is_real_change, is_unattended, no_such, runs};
use crate::{Workspace, reports};

/// How the title of a rejection's own checkpoint starts.
const REJECTION: &str = "Reject from checkpoint ";

pub fn rejection_title(RejectParams { checkpoint, hunks }: &RejectParams) -> String {
    let ids: Vec<_> = hunks.iter().map(u32::to_string).collect();
    format!("{REJECTION}{checkpoint}: {} {}", if ids.len() == 1 { "hunk" } else { "hunks" }, ids.join(", "))
}

/// The rejections from a task, the latest first, each with its changes that have not been undone.
pub(super) fn rejections_from(
    store: &Checkpoints,
    task: u32,
) -> Result<Vec<(u32, Vec<ChangeRow>)>, StoreError> {
    let title = format!("{REJECTION}{task}:");
    let rows = store.list()?.into_iter().filter(|row| row.title.starts_with(&title));
    rows.map(|row| Ok((row.id, store.changes(row.id)?.into_iter().filter(|it| !it.is_undone).collect())))
        .collect()
}

/// One file's part in a task.
struct Part {
    path: RelPath,
    new_folders: u32,
    is_undone: bool,
    /// Oldest first. There are several if somebody else edited the file in between. The error is why it has none.
    steps: Result<Vec<Step>, String>,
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
                    if let Ok(now) = now {
                        report.reverted.extend(steps.iter().flat_map(|step| step.reverted(&now, is_undone)));
                    }
                    let hunks = steps.iter().flat_map(|step| &step.hunks).map(reports::hunk).collect();
                    let state = steps.iter().map(Step::state).rfind(|state| *state != FileState::Modified);
                    report.files.push(ChangedFile {
                        path: path.to_string(),
                        state: state.unwrap_or(FileState::Modified),
                        hunks,
                    });
                }
                Err(reason) => report.not_shown.push(LeftAlone { path: path.to_string(), reason }),
            }
        }
        Ok(report)
    }

    pub fn plan_rejection(&self, params: &RejectParams) -> Result<Reversal, Failure> {
        let RejectParams { checkpoint, hunks: rejected } = params;
        if rejected.is_empty() {
            return Err(usage("name the hunks to reject; `changes` lists them"));
        }
        let (row, parts) = self.parts_of(Some(*checkpoint))?;
        let count: usize =
            parts.iter().flat_map(|part| &part.steps).flatten().map(|step| step.hunks.len()).sum();
        if let Some(id) = rejected.iter().find(|id| !(1..=count).contains(&(**id as usize))) {
            return Err(refused(format!(
                "checkpoint {checkpoint} has no hunk {id}, so nothing was changed; `changes {checkpoint}` lists them"
            )));
        }
        let mut reversal = Reversal::of(&row)?;
        for part in &parts {
            let is_touched = |step: &&Step| step.hunks.iter().any(|hunk| rejected.contains(&hunk.id));
            let steps: Vec<_> = part.steps.iter().flatten().rev().filter(is_touched).collect();
            if !steps.is_empty() {
                let take_back = |now| steps.iter().try_fold(now, |now, step| step.reject(rejected, now));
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
        let store = self.open_checkpoints().map_err(refused)?;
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
    let is_wanted = |row: &CheckpointRow| {
        id.map_or(!row.title.starts_with(REJECTION) && !is_unattended(row), |id| row.id == id)
    };
    for row in store.list().map_err(refused)?.into_iter().filter(is_wanted) {
        let changes = store.changes(row.id).map_err(refused)?;
        if id.is_some() || row.manifest.is_err() || by_file(&changes).any(is_real_change) {
            return Ok((row, changes));
        }
    }
    Err(id
        .map_or_else(|| refused("there is nothing to review: no task has changed this project yet"), no_such))
}
