//! What the tools remember from one call to the next within a conversation.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use purlin_protocol::plan::PlanReport;
use purlin_text::{ContentHash, Document, FileChange, RelPath};

use crate::ToolError;
use crate::graph::PendingPlan;

/// Each plan holds on to a snapshot.
const KEPT_PLANS: usize = 8;

/// Some of the `total` lines of a file, as a model was shown them.
pub(crate) struct Read {
    pub path: RelPath,
    pub hash: ContentHash,
    pub lines: Range<u32>,
    pub total: u32,
}

#[derive(Clone, Default)]
pub struct Memory {
    /// The content that the model believes each file to have.
    seen: BTreeMap<RelPath, ContentHash>,
    /// Those of them of which it does not have the whole text, each with the first line that it lacks.
    forgotten: BTreeMap<RelPath, u32>,
    edited: BTreeSet<RelPath>,
    /// Oldest first.
    plans: Vec<PendingPlan>,
    is_answering_a_question: bool,
}

/// The stored form: each path with its hash, and whether the model still has the text.
type Reads = BTreeMap<String, (String, bool)>;

impl Memory {
    /// `task` is in the user's own words. `reads` is what [`Self::reads`] last gave, in any process.
    pub fn begin_task(&mut self, task: &str, reads: Option<&str>) {
        self.is_answering_a_question = !purlin_workspace::is_change(task);
        (self.seen, self.forgotten) = Default::default();
        for (path, (hash, is_at_hand)) in
            reads.and_then(|it| serde_json::from_str::<Reads>(it).ok()).unwrap_or_default()
        {
            self.seen.extend(hash.parse().map(|hash| (RelPath::new(&path), hash)));
            self.forgotten.extend((!is_at_hand).then(|| (RelPath::new(&path), 1)));
        }
    }

    pub fn reads(&self) -> String {
        let read = |(path, hash): (&RelPath, &ContentHash)| {
            (path.to_string(), (hash.to_string(), self.has_read(path)))
        };
        serde_json::to_string(&self.seen.iter().map(read).collect::<Reads>()).unwrap_or_default()
    }

    /// The model may no longer replace a file whole, unless `is_kept` says that it still has its text.
    pub fn forget_texts(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.forgotten
            .extend(self.seen.keys().filter(|path| !is_kept(path.as_str())).map(|path| (path.clone(), 1)));
    }

    pub(crate) fn is_answering_a_question(&self) -> bool {
        self.is_answering_a_question
    }

    pub(crate) fn note_lines(&mut self, Read { path, hash, lines, total }: Read) {
        let is_same = self.seen.get(&path) == Some(&hash);
        let lacked = if is_same { self.forgotten.get(&path).copied().unwrap_or(u32::MAX) } else { 1 };
        let lacked = if lines.start <= lacked { lacked.max(lines.end) } else { lacked };
        self.note_read(path.clone(), hash);
        self.forgotten.extend((lacked <= total).then_some((path, lacked)));
    }

    fn note_read(&mut self, path: RelPath, hash: ContentHash) {
        self.forgotten.remove(&path);
        self.seen.insert(path, hash);
    }

    pub(crate) fn has_read(&self, path: &RelPath) -> bool {
        self.seen.contains_key(path) && !self.forgotten.contains_key(path)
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
        if model_wrote_it && change.before.is_none() {
            self.note_read(change.path.clone(), change.after.hash());
        } else if model_wrote_it {
            self.follow(&change.path, change.before.as_deref(), &change.after);
        }
        self.edited.insert(change.destination().clone());
    }

    /// If the model knew the file as `before`, it now knows it as `after`.
    pub(crate) fn follow(&mut self, path: &RelPath, before: Option<&Document>, after: &Document) {
        if let Some(seen) = self.seen.get_mut(path).filter(|seen| Some(**seen) == before.map(Document::hash))
        {
            *seen = after.hash();
        }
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
