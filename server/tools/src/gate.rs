//! The one way from a call to its effect.
//!
//! A [`Call`] is already valid. The gate has its tool prepare an effect, confines that, applies the policy,
//! gets approval, runs the hooks and the effect, and then redacts, bounds and audits the result. Each step
//! sees the effect as a value, so a rule about edits or commands holds for every tool that has one.

mod acts;
mod commands;
mod consent;
mod delegation;
mod diagnostics;
mod edits;
mod fetch;
mod hooks;
mod inquiries;
mod keeping;
mod output;
mod picks;
mod record;
mod review;
mod setup;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use purlin_protocol::graph::Verdict;
use purlin_protocol::run::{Consent, Event, GraphResult, Step};
use purlin_text::{RelPath, Root};

pub use commands::Ran;
pub use delegation::{Delegate, Kinship, Passing};
pub use output::Output;
use output::{bounded, first_lines};
pub use setup::{Mode, Setup, Supervision};

use crate::context::{Resources, Traces};
use crate::policy::{expand_home, matches_name};
use crate::web::{Resolver, system_resolver};
use crate::{Access, Call, Context, Effect, Memory, Redactor, ToolError, graph};

/// The gate of one task, and its record of what has passed. Several calls may pass at once.
pub struct Gate<'a> {
    setup: Setup<'a>,
    /// The bounds of this task.
    root: Root,
    /// For what goes to the model.
    redactor: Redactor,
    resources: Arc<Resources>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    memory: Arc<Memory>,
    calls: usize,
    /// Each with the number of its call, since calls that run side by side end in any order.
    results: Vec<(usize, GraphResult)>,
    steps: Vec<Step>,
    said: BTreeSet<String>,
    /// The files that its own calls have changed.
    touched: BTreeSet<String>,
}

/// One call on its way through.
#[derive(Default)]
struct Passage {
    tool: String,
    number: usize,
    allowed_by: Option<Consent>,
    /// The hunks that the user did not want.
    rejected: BTreeSet<u32>,
    /// The doubtful sites that they want edited too.
    picked: Vec<String>,
    /// What they said with their answer.
    comment: Option<String>,
}

impl<'a> Gate<'a> {
    pub fn new(setup: Setup<'a>, memory: Memory) -> Self {
        Self::resolving_by(system_resolver(), setup, memory)
    }

    fn resolving_by(resolver: Resolver, setup: Setup<'a>, memory: Memory) -> Self {
        let (root, mode) = (setup.workspace.root(), setup.mode);
        let allowed = setup.settings.permissions.paths_allow.iter();
        let allowed = allowed.map(|place| expand_home(place, setup.environment.get("HOME")).into());
        Self {
            root: if mode.supervision == Supervision::Overdrive {
                root.unconfined()
            } else {
                root.reaching(allowed)
            },
            redactor: if mode.redacts { setup.redactor.clone() } else { setup.redactor.switched_off() },
            resources: Arc::new(Resources {
                history: setup.history.clone(),
                catalog: setup.catalog.clone(),
                search: setup.search.clone(),
                settings: setup.settings.clone(),
                redactor: setup.redactor.clone(),
                runtime: setup.runtime.clone(),
                environment: setup.environment.clone(),
                cancel: setup.cancel.clone(),
                grants_within: setup.grants_within.clone(),
                mode,
                resolver,
            }),
            state: Mutex::new(State { memory: Arc::new(memory), ..State::default() }),
            setup,
        }
    }

    /// What any text that is bound for the model must go through.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub fn with_memory<T>(&self, work: impl FnOnce(&mut Memory) -> T) -> T {
        work(Arc::make_mut(&mut self.state.lock().memory))
    }

    /// The graph's answers so far. A plan that was applied says so.
    pub fn results(&self) -> Vec<GraphResult> {
        let mut results = self.state.lock().results.clone();
        results.sort_by_key(|(number, _)| *number);
        results.into_iter().map(|(_, result)| result).collect()
    }

    pub fn steps(&self) -> Vec<Step> {
        self.state.lock().steps.clone()
    }

    pub async fn pass(&self, call_id: &str, call: Call) -> Result<Output, ToolError> {
        let mut passage =
            Passage { tool: call.name.clone(), number: self.next_number(), ..Passage::default() };
        let subject = self.announce(call_id, &call.name, &call.subject);
        let mut result = self.carry_out(&mut passage, call).await;
        self.state.lock().touched.extend(result.iter().flat_map(|it| &it.changed).map(RelPath::to_string));
        if let Some(comment) = &passage.comment {
            let with_comment = |text: &str| format!("{text}\nThe user says: {comment}");
            result = match result {
                Ok(output) => Ok(Output { text: with_comment(&output.text), ..output }),
                Err(error) => Err(error.reworded(with_comment)),
            };
        }
        self.conclude(call_id, &passage.tool, &subject, passage.allowed_by, result)
    }

    /// Reports a call that must not run, in the same way as one that did.
    pub fn turn_away(&self, call_id: &str, tool: &str, reason: ToolError) -> Result<Output, ToolError> {
        self.announce(call_id, tool, "");
        self.conclude(call_id, tool, "", None, Err(reason))
    }

    fn next_number(&self) -> usize {
        let mut state = self.state.lock();
        state.calls += 1;
        state.calls
    }

    /// Returns the subject as it may be shown and kept.
    fn announce(&self, call_id: &str, tool: &str, subject: &str) -> String {
        let subject = self.setup.redactor.redact(subject);
        let (call_id, tool) = (call_id.to_owned(), tool.to_owned());
        self.setup.host.emit(Event::ToolStarted { call_id, tool, subject: subject.clone() });
        subject
    }

    fn conclude(
        &self,
        call_id: &str,
        tool: &str,
        subject: &str,
        allowed_by: Option<Consent>,
        result: Result<Output, ToolError>,
    ) -> Result<Output, ToolError> {
        let result = match result {
            Ok(output) => Ok(Output { text: bounded(self.redactor.redact(&output.text)), ..output }),
            Err(error) => Err(error.reworded(|text| bounded(self.redactor.redact(text)))),
        };
        let error = result.as_ref().err().map(|error| self.setup.redactor.redact(&error.to_string()));
        let outcome = match (&result, &error) {
            (Ok(output), _) if let Some(ending) = output.ending() => ending.to_string(),
            (Ok(Output { failure: Some(failure), .. }), _) => self.setup.redactor.redact(failure),
            (_, Some(error)) => error.lines().next().unwrap_or_default().to_owned(),
            _ => "done".to_owned(),
        };
        self.audit(tool, subject, &outcome);
        let (call_id, tool) = (call_id.to_owned(), tool.to_owned());
        let output = result.as_ref().ok().map(|output| first_lines(&output.text).to_owned());
        self.setup.host.emit(Event::ToolFinished { call_id, tool, error, allowed_by, output });
        result
    }

    fn audit(&self, action: &str, subject: &str, outcome: &str) {
        let Setup { history, conversation, redactor, .. } = &self.setup;
        if let Err(error) = history.audit(Some(conversation), action, &redactor.redact(subject), outcome) {
            self.say_once(format!("the audit log is not being written: {error}"));
        }
    }

    fn say_once(&self, message: String) {
        if self.state.lock().said.insert(message.clone()) {
            self.setup.host.emit(Event::notice(message));
        }
    }

    fn refuse_if_denied(&self, tool: &str) -> Result<(), ToolError> {
        let rule = self.setup.settings.permissions.tools_deny.iter().find(|it| matches_name(it, tool));
        rule.map_or(Ok(()), |rule| Err(ToolError::Denied(format!("`tools_deny` has `{rule}`"))))
    }

    async fn carry_out(&self, passage: &mut Passage, call: Call) -> Result<Output, ToolError> {
        self.refuse_if_denied(&call.name)?;
        self.unless_cancelled(self.setup.host.catch_up(&call.sight)).await?;
        let access = call.access;
        let (effect, traces) = self.prepare(call).await?;
        let whole_read = traces.whole_read.clone();
        let opinions = self.take_in(passage.number, traces).await;
        match effect? {
            Effect::Answer(text) => Ok(Output { text: text + &opinions, whole_read, ..Output::default() }),
            effect => self.bring_about(passage, access, effect).await,
        }
    }

    async fn bring_about(
        &self,
        passage: &mut Passage,
        access: Access,
        effect: Effect,
    ) -> Result<Output, ToolError> {
        match effect {
            Effect::Answer(text) => Ok(Output { text, ..Output::default() }),
            Effect::Edit(change) => self.edit(passage, change).await,
            Effect::Commands(invocations) => self.run(passage, invocations).await,
            Effect::Inquire(path, document, inquiry) => self.inquire(passage, path, &document, inquiry).await,
            Effect::Act(act) => self.act(passage, access, act).await,
            Effect::Fetch(url, offset) => self.fetch(passage, url, offset).await,
            Effect::Keep(keeping) => self.keep(passage, keeping).await,
            Effect::Errand(errand) => {
                self.setup.delegate.carry_out(errand, &mut Passing { gate: self, passage, access }).await
            }
        }
    }

    async fn prepare(&self, call: Call) -> Result<(Result<Effect, ToolError>, Traces), ToolError> {
        let (workspace, root, redactor) =
            (self.setup.workspace.clone(), self.root.clone(), self.redactor.clone());
        let (memory, resources) = (self.state.lock().memory.clone(), self.resources.clone());
        self.unless_cancelled(blocking(move || {
            let (snapshot, traces) = Default::default();
            let mut context = Context {
                workspace: &workspace,
                root: &root,
                memory: &memory,
                redactor: &redactor,
                resources: &resources,
                snapshot,
                traces,
            };
            ((call.prepare)(&mut context), context.traces)
        }))
        .await?
    }

    /// Returns what the model is to hear of any second opinion.
    async fn take_in(&self, number: usize, traces: Traces) -> String {
        let Traces { relayed, reads, plans, steps, notices, .. } = traces;
        notices.into_iter().for_each(|notice| self.say_once(notice));
        self.with_memory(|memory| {
            reads.into_iter().for_each(|read| memory.note_lines(read));
            plans.into_iter().for_each(|plan| memory.keep_plan(plan));
        });
        if let Some(steps) = steps {
            self.state.lock().steps.clone_from(&steps);
            self.setup.host.emit(Event::Steps { steps });
        }
        let mut opinions = String::new();
        for mut result in relayed {
            if let GraphResult::Rename(plan) | GraphResult::Signature(plan) = &mut result
                && plan.conflicts.is_empty()
                && plan.references.count(Verdict::Unknown) > 0
            {
                let asking = self.setup.host.add_second_opinions(&self.setup.settings.language_server, plan);
                self.setup.cancel.run_until_cancelled(asking).await;
                opinions += &graph::second_opinions(plan);
            }
            self.setup.host.emit(Event::Result { result: result.clone().into() });
            self.state.lock().results.push((number, result));
        }
        opinions
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, ToolError> {
        tokio::select! {
            biased;
            () = self.setup.cancel.cancelled() => Err(ToolError::Cancelled),
            output = work => Ok(output),
        }
    }
}

/// Runs what may block, off the task that serves the user.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ToolError> {
    let crashed = |error| ToolError::Failed(format!("the tool crashed, which is a bug in Purlin: {error}"));
    tokio::task::spawn_blocking(work).await.map_err(crashed)
}
