//! One task in progress, and the judgement of how it ended.

use std::collections::BTreeSet;
use std::sync::Arc;

use purlin_protocol::run::{Event, Flag, GraphResult, Outcome, TaskResult};
use purlin_store::Spending;
use purlin_tools::{Gate, Host, Redactor, count_redactions, counted};
use purlin_workspace::Workspace;

use crate::Caller;
use crate::delegation::Lineage;
use crate::evidence::Evidence;
use crate::log::Log;
use crate::stop::{Stop, bare_result};
use crate::transcript::{Entry, Transcript};

pub(crate) struct Run<'a> {
    pub gate: Gate<'a>,
    pub log: &'a Log<'a>,
    pub caller: Caller<'a>,
    pub workspace: &'a Arc<Workspace>,
    /// On, whatever the model is allowed to see.
    pub redactor: &'a Redactor,
    pub evidence: Evidence<'a>,
    pub lineage: &'a Lineage,
    pub transcript: Transcript,
    pub flags: BTreeSet<Flag>,
    /// Whether a test or a check has passed since the last edit, and no guard objects.
    pub is_checked: bool,
    /// Filled in as the task goes.
    pub result: TaskResult,
}

impl Run<'_> {
    pub fn notice(&self, message: impl ToString) {
        self.log.emit(Event::notice(message));
    }

    /// The one way into the conversation, and so to the model.
    pub fn push(&mut self, entry: Entry) {
        let entry = entry.redacted(self.gate.redactor());
        self.log.add(&entry);
        match &entry {
            Entry::Task { text } | Entry::Queued { text } | Entry::Attachment { text, .. } => {
                self.count_redactions(text)
            }
            Entry::Planned { pieces, .. } => {
                self.count_redactions(&pieces.iter().map(|it| &*it.text).collect::<String>())
            }
            Entry::Result(result) => self.count_redactions(&result.text),
            _ => {}
        }
        self.transcript.entries.push(entry);
    }

    pub fn count_redactions(&mut self, text: &str) {
        let counts = count_redactions(text);
        if counts.is_empty() {
            return;
        }
        let kinds: Vec<_> = counts.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        let total = counted(counts.values().sum::<u32>() as usize, "secret");
        self.notice(format!("redacted {total}: {}", kinds.join(", ")));
        for (kind, count) in counts {
            *self.result.redactions.entry(kind.to_owned()).or_default() += count;
        }
    }

    /// Stores what a kill should not lose besides the messages.
    pub fn save_progress(&self, outcome: Option<&str>) {
        let TaskResult { usage, savings, session_id, .. } = &self.result;
        let spending = Spending {
            model_calls: usage.model_calls,
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            cached_tokens: usage.cached_tokens,
            cost_usd: usage.cost_usd,
            pointer_tokens: savings.pointer_tokens,
            compacted_tokens: savings.compacted_tokens,
        };
        self.log.write(|history, run| history.set_spending(run, spending, outcome));
        self.log.write(|history, _| {
            history.set_reads(session_id, &self.gate.with_memory(|memory| memory.reads()))
        });
    }

    /// Whether the model's work held, for the router. `None` if nothing but its own word says.
    pub fn verdict(&self, result: &TaskResult) -> Option<bool> {
        let is_the_models_fault = |flag: &Flag| {
            !matches!(flag, Flag::Cancelled | Flag::CostLimit | Flag::DoubtfulSites | Flag::NotApproved)
        };
        let is_plan_applied =
            result.results.iter().filter_map(GraphResult::plan).any(|it| it.applied && it.complete);
        match &result.flags[..] {
            [] => (result.ok && (self.is_checked || is_plan_applied)).then_some(true),
            flags => flags.iter().all(is_the_models_fault).then_some(false),
        }
    }

    pub async fn finish(&mut self, ending: Result<(), Stop>) -> TaskResult {
        let results = [self.gate.results(), std::mem::take(&mut self.result.results)].concat();
        let mut plans = results.iter().filter_map(GraphResult::plan);
        self.flags.extend(plans.any(|plan| plan.applied && !plan.complete).then_some(Flag::DoubtfulSites));
        let TaskResult { ok, outcome, error, flags, .. } = bare_result(ending, "");
        self.flags.extend(flags);
        if outcome != Outcome::Misconfigured && self.lineage.depth == 0 {
            self.gate.run_task_hooks().await;
        }
        let outcome =
            if ok && self.flags.contains(&Flag::DoubtfulSites) { Outcome::NeedsReview } else { outcome };

        let changed_files = self.gate.changed_files();
        let account = error.as_ref().map_or("done".to_owned(), |error| format!("failed: {}", error.message));
        self.push(Entry::Ended { outcome: account, changed_files: changed_files.clone() });
        self.save_progress(serde_json::json!(outcome).as_str());
        let checkpoint = self.gate.close().await.filter(|_| !changed_files.is_empty());
        self.evidence.done().await;
        TaskResult {
            ok,
            outcome,
            error,
            changed_files,
            flags: self.flags.iter().copied().collect(),
            results,
            steps: self.gate.steps(),
            checkpoint,
            ..std::mem::take(&mut self.result)
        }
    }
}
