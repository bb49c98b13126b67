//! Making plans. Conflicts are part of a plan, not a failure.

use std::collections::BTreeSet;
use std::sync::Arc;

use purlin_graph::{self as graph, Inclusion, ParameterChange};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::graph::{References, Site};
use purlin_protocol::plan::{Intent, PlanReport};
use purlin_text::{EditSet, Position, RelPath};

use super::{Questions, Subject};
use crate::{Plan, reports};

/// What a plan is to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// `pick` has doubtful sites to edit too, as `path:line:column`.
    Rename {
        new_name: String,
        include_ambiguous: bool,
        pick: Vec<String>,
    },
    Signature(ParameterChange),
}

/// What the graph's plans have in common.
struct Draft {
    references: graph::References,
    intent: Intent,
    conflicts: Vec<graph::Conflict>,
    edits: EditSet,
    complete: bool,
}

impl Questions<'_> {
    /// The plan is kept under its id.
    pub fn plan(&self, subject: &Subject, goal: &Goal) -> Result<Arc<Plan>, Failure> {
        let Draft { references, intent, conflicts, edits, complete } =
            self.draft(&self.find(subject)?, goal).map_err(reports::failure)?;
        let edits = if conflicts.is_empty() { edits } else { EditSet::new() };
        let diff = edits.unified_diff(&self.snapshot).map_err(refused)?;
        let mut references = self.report_references(&references);
        if let Goal::Rename { pick, .. } = goal {
            mark_picked(&mut references, pick)?;
        }
        let report = PlanReport {
            references,
            intent,
            conflicts: conflicts.iter().map(reports::conflict).collect(),
            complete: complete && self.scan_gaps.is_empty(),
            include_ambiguous: matches!(goal, Goal::Rename { include_ambiguous: true, .. }),
            applied: false,
            changed_files: Vec::new(),
            planned_files: edits.paths().iter().map(RelPath::to_string).collect(),
            diff,
            plan_id: String::new(),
        };
        Ok(self.workspace.keep_plan(Plan { report, edits, snapshot: self.snapshot.clone() }))
    }

    /// A plan's edits if every site were picked that can be. They have not passed the plan's checks.
    pub fn widest_edits(
        &self,
        subject: &Subject,
        Plan { report, edits, .. }: &Plan,
    ) -> Result<EditSet, Failure> {
        let (Intent::Rename { new_name }, Some(_)) = (&report.intent, report.doubtful_sites().next()) else {
            return Ok(edits.clone());
        };
        let pick = report.references.sites.iter().filter(|it| it.cause.is_some()).map(Site::place).collect();
        let goal = Goal::Rename { new_name: new_name.clone(), include_ambiguous: true, pick };
        Ok(self.draft(&self.find(subject)?, &goal).map_err(reports::failure)?.edits)
    }

    fn offset_of(&self, place: &str) -> Option<(RelPath, usize)> {
        let mut parts = place.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let path = RelPath::new(parts.next()?);
        let offset = self.snapshot.read(&path).ok()?.offset(Position { line, column })?;
        Some((path, offset))
    }

    fn draft(&self, target: &graph::Target, goal: &Goal) -> Result<Draft, graph::QueryError> {
        Ok(match goal {
            Goal::Rename { new_name, include_ambiguous, pick } => {
                let picked = pick.iter().filter_map(|place| self.offset_of(place)).collect();
                let inclusion = Inclusion { ambiguous: *include_ambiguous, picked };
                let graph::RenamePlan { references, new_name, conflicts, edits, complete } =
                    self.graph.rename(target, new_name, &inclusion)?;
                Draft { references, intent: Intent::Rename { new_name }, conflicts, edits, complete }
            }
            Goal::Signature(change) => {
                let graph::SignaturePlan {
                    references,
                    signature,
                    conflicts,
                    unedited,
                    warnings,
                    edits,
                    complete,
                } = self.graph.change_signature(target, change)?;
                let (unedited, warnings) = (reports::remarks(&unedited), reports::remarks(&warnings));
                Draft {
                    references,
                    intent: Intent::Signature { signature, unedited, warnings },
                    conflicts,
                    edits,
                    complete,
                }
            }
        })
    }
}

fn mark_picked(references: &mut References, pick: &[String]) -> Result<(), Failure> {
    let mut unmatched: BTreeSet<_> = pick.iter().collect();
    for site in references.sites.iter_mut().filter(|_| !pick.is_empty()) {
        site.picked = unmatched.remove(&site.place()) && site.cause.is_some();
    }
    unmatched.first().map_or(Ok(()), |place| {
        let message = format!("{place} is not a site of {}; plan the rename again", references.symbol.name);
        Err(refused(message))
    })
}
