//! Plans, kept so that they can be applied by id and never have to be retyped.

use std::collections::VecDeque;
use std::sync::Arc;

use purlin_protocol::plan::PlanReport;
use purlin_text::{EditSet, Snapshot};

/// Each plan holds on to a snapshot, so a server that runs for days keeps only the newest.
const KEPT_PLANS: usize = 32;

/// A change that has been worked out and not yet applied.
#[derive(Clone, Debug)]
pub struct Plan {
    pub report: PlanReport,
    /// Empty when the report has conflicts.
    pub edits: EditSet,
    /// The text that the plan was made from.
    pub snapshot: Snapshot,
}

impl Plan {
    /// The report to give once the edits have been made.
    pub fn applied_report(&self) -> PlanReport {
        PlanReport { applied: true, changed_files: self.report.planned_files.clone(), ..self.report.clone() }
    }
}

#[derive(Default)]
pub(crate) struct Plans {
    kept: VecDeque<Arc<Plan>>,
    made: u64,
}

impl Plans {
    /// Gives the plan its id.
    pub(crate) fn keep(&mut self, mut plan: Plan) -> Arc<Plan> {
        self.made += 1;
        plan.report.plan_id = format!("plan-{}", self.made);
        let plan = Arc::new(plan);
        self.kept.push_front(plan.clone());
        self.kept.truncate(KEPT_PLANS);
        plan
    }

    pub(crate) fn get(&self, id: &str) -> Option<Arc<Plan>> {
        self.kept.iter().find(|plan| plan.report.plan_id == id).cloned()
    }
}
