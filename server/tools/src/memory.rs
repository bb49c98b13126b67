//! What the tools remember from one call to the next within a conversation.

use std::collections::{BTreeMap, BTreeSet};

use purlin_protocol::plan::PlanReport;
use purlin_text::{ContentHash, Document, FileChange, RelPath};

use crate::ToolError;
use crate::graph::PendingPlan;

/// Each plan holds on to a snapshot.
const KEPT_PLANS: usize = 8;

#[derive(Clone, Default)]
pub struct Memory {
    /// The content that the model believes each file to have.
    seen: BTreeMap<RelPath, ContentHash>,
    edited: BTreeSet<RelPath>,
    /// Oldest first.
    plans: Vec<PendingPlan>,
    is_answering_a_question: bool,
}

impl Memory {
    /// `task` is in the user's own words.
    pub fn begin_task(&mut self, task: &str) {
        self.is_answering_a_question = !purlin_workspace::is_change(task);
    }

    pub(crate) fn is_answering_a_question(&self) -> bool {
        self.is_answering_a_question
    }

    pub(crate) fn note_read(&mut self, path: RelPath, document: &Document) {
        self.seen.insert(path, document.hash());
    }

    pub(crate) fn has_read(&self, path: &RelPath) -> bool {
        self.seen.contains_key(path)
    }

    pub(crate) fn refuse_if_stale(&self, path: &RelPath, current: &Document) -> Result<(), ToolError> {
        match self.seen.get(path) {
            Some(seen) if *seen != current.hash() => Err(ToolError::Failed(format!(
                "{path} has changed since you read it, so it was left alone; read it again"
            ))),
            _ => Ok(()),
        }
    }

    /// The model can follow an edit that it wrote. After a plan it has yet to see the new text.
    pub(crate) fn note_landed(&mut self, change: &FileChange, model_wrote_it: bool) {
        if model_wrote_it && (change.before.is_none() || self.has_read(&change.path)) {
            self.note_read(change.destination().clone(), &change.after);
        }
        self.edited.insert(change.destination().clone());
    }

    pub(crate) fn keep_plan(&mut self, plan: PendingPlan) {
        if self.plans.len() == KEPT_PLANS {
            self.plans.remove(0);
        }
        self.plans.push(plan);
    }

    /// The plan with this id, or without one the latest.
    pub(crate) fn plan(&self, id: Option<&str>) -> Option<&PendingPlan> {
        self.plans.iter().rfind(|pending| id.is_none_or(|id| pending.plan.report.plan_id == id))
    }

    pub(crate) fn forget_plans_for(&mut self, applied: &PlanReport) {
        self.plans.retain(|pending| pending.plan.report.references.symbol != applied.references.symbol);
    }

    /// Every file that this conversation has changed.
    pub(crate) fn edited(&self) -> Vec<RelPath> {
        self.edited.iter().cloned().collect()
    }
}
