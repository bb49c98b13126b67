//! Making plans. Conflicts are part of a plan, not a failure.

use std::sync::Arc;

use purlin_graph::{self as graph, Inclusion, ParameterChange};
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::plan::{Intent, PlanReport};
use purlin_text::{EditSet, RelPath};

use super::{Questions, Subject};
use crate::{Plan, reports};

/// What a plan is to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    Rename { new_name: String, include_ambiguous: bool },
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
        let diff =
            edits.unified_diff(&self.snapshot).map_err(|error| Failure::new(FailureKind::Refused, error))?;
        let report = PlanReport {
            references: self.report_references(&references),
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

    fn draft(&self, target: &graph::Target, goal: &Goal) -> Result<Draft, graph::QueryError> {
        Ok(match goal {
            Goal::Rename { new_name, include_ambiguous } => {
                let inclusion = Inclusion { ambiguous: *include_ambiguous, ..Inclusion::default() };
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
