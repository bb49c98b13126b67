//! The one way from a call to its effect.
//!
//! A [`Call`] is already valid. The gate has its tool prepare an effect, confines that to the project,
//! gets approval, carries it out and bounds the result. Each step sees the effect as a value, so a rule
//! about edits or commands holds for every tool that has one.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use purlin_config::Environment;
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Action, Approval, Decision, Event, GraphResult};
use purlin_text::{ContentHash, EditSet, FileChange, RelPath, Snapshot};
use purlin_workspace::Workspace;
use tokio_util::sync::CancellationToken;

use crate::tool::{Change, Context, Effect};
use crate::{Call, Ending, Host, Memory, ToolError, shell};

/// The most that one result may put into a model's context. Tools page themselves well below it.
const MAX_RESULT_BYTES: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permissions {
    /// Ask before every edit and command.
    Ask,
    Granted,
}

/// The result of a call that went through.
#[derive(Debug)]
pub struct Output {
    /// For the model.
    pub text: String,
    /// The command that was run, and how it ended.
    pub command: Option<(String, Ending)>,
}

/// The gate of one task, and its record of what has passed.
pub struct Gate<'a> {
    workspace: Arc<Workspace>,
    environment: &'a Environment,
    host: &'a dyn Host,
    permissions: Permissions,
    cancel: &'a CancellationToken,
    memory: &'a mut Memory,
    /// Each edited file's content before the task and now; `None` where there was or is no file.
    contents: BTreeMap<RelPath, (Option<ContentHash>, Option<ContentHash>)>,
    results: Vec<GraphResult>,
}

impl<'a> Gate<'a> {
    pub fn new(
        workspace: Arc<Workspace>,
        environment: &'a Environment,
        host: &'a dyn Host,
        permissions: Permissions,
        cancel: &'a CancellationToken,
        memory: &'a mut Memory,
    ) -> Self {
        let (contents, results) = Default::default();
        Self { workspace, environment, host, permissions, cancel, memory, contents, results }
    }

    /// The files that this task's edits have left different from how it found them.
    pub fn changed_files(&self) -> Vec<String> {
        let changed = self.contents.iter().filter(|(_, (before, now))| before != now);
        changed.map(|(path, _)| path.to_string()).collect()
    }

    /// The graph's answers so far. A plan that was applied says so.
    pub fn results(&self) -> &[GraphResult] {
        &self.results
    }

    pub async fn pass(&mut self, call_id: &str, call: Call) -> Result<Output, ToolError> {
        let tool = call.name;
        self.announce(call_id, tool, call.subject.clone());
        let result = self.carry_out(call).await;
        self.conclude(call_id, tool, result)
    }

    /// Reports a call that must not run, in the same way as one that did.
    pub fn turn_away(&self, call_id: &str, tool: &str, reason: ToolError) -> Result<Output, ToolError> {
        self.announce(call_id, tool, String::new());
        self.conclude(call_id, tool, Err(reason))
    }

    fn announce(&self, call_id: &str, tool: &str, subject: String) {
        self.host.emit(Event::ToolStarted { call_id: call_id.to_owned(), tool: tool.to_owned(), subject });
    }

    fn conclude(
        &self,
        call_id: &str,
        tool: &str,
        result: Result<Output, ToolError>,
    ) -> Result<Output, ToolError> {
        let result = match result {
            Ok(output) => Ok(Output { text: bounded(output.text), ..output }),
            Err(error) if error.to_string().len() > MAX_RESULT_BYTES => {
                Err(ToolError::Failed(bounded(error.to_string())))
            }
            Err(error) => Err(error),
        };
        let error = result.as_ref().err().map(ToolError::to_string);
        self.host.emit(Event::ToolFinished { call_id: call_id.to_owned(), tool: tool.to_owned(), error });
        result
    }

    async fn carry_out(&mut self, call: Call) -> Result<Output, ToolError> {
        let tool = call.name;
        let (effect, snapshot) = self.prepare(call).await?;
        match effect {
            Effect::Answer(text) => Ok(Output { text, command: None }),
            Effect::Edit(change) => self.edit(tool, change, &snapshot).await,
            Effect::Command(command) => self.run(tool, command, &snapshot).await,
        }
    }

    async fn prepare(&mut self, call: Call) -> Result<(Effect, Snapshot), ToolError> {
        // The tool works on a copy, so that one abandoned by a cancellation leaves no trace.
        let (workspace, mut memory) = (self.workspace.clone(), self.memory.clone());
        let work = tokio::task::spawn_blocking(move || {
            let snapshot = workspace.refresh();
            let mut context =
                Context { workspace: &workspace, snapshot, memory: &mut memory, relayed: Vec::new() };
            let effect = (call.prepare)(&mut context);
            let Context { snapshot, relayed, .. } = context;
            (effect, snapshot, relayed, memory)
        });
        let (effect, snapshot, relayed, memory) = self.unless_cancelled(work).await?.map_err(|error| {
            ToolError::Failed(format!("the tool crashed, which is a bug in Purlin: {error}"))
        })?;
        *self.memory = memory;
        for result in relayed {
            self.host.emit(Event::Result { result: result.clone() });
            self.results.push(result);
        }
        Ok((effect?, snapshot))
    }

    async fn edit(&mut self, tool: &str, change: Change, snapshot: &Snapshot) -> Result<Output, ToolError> {
        let Change { title, edits, answer, plan } = change;
        for path in edits.paths() {
            snapshot.root().resolve(&path)?;
        }
        let changes = edits.changes(snapshot)?;
        let paths: Vec<String> = edits.paths().iter().map(RelPath::to_string).collect();
        let diff = || changes.iter().map(FileChange::unified_diff).collect();
        self.approve(tool, &title, || Action::Edit { paths: paths.clone(), diff: diff() }, Some(&edits))
            .await?;

        // Not raced with cancellation: an edit that has begun to land is seen through.
        self.host.land(&title, &edits).await.map_err(ToolError::Failed)?;
        for change in &changes {
            self.memory.note_landed(change, plan.is_none());
            let before = change.before.as_ref().map(|document| document.hash());
            self.contents.entry(change.path.clone()).or_insert((before, None)).1 = None;
            self.contents.entry(change.destination().clone()).or_default().1 = Some(change.after.hash());
        }
        if let Some(plan) = plan {
            self.record_applied(plan.applied_report());
        }
        self.host.emit(Event::FilesChanged { paths });
        Ok(Output { text: answer, command: None })
    }

    fn record_applied(&mut self, report: PlanReport) {
        self.memory.forget_plans_for(&report);
        let is_superseded =
            |plan: &PlanReport| !plan.applied && plan.references.symbol == report.references.symbol;
        self.results.retain(|result| !result.plan().is_some_and(is_superseded));
        self.results.push(report.into());
    }

    async fn run(&self, tool: &str, command: String, snapshot: &Snapshot) -> Result<Output, ToolError> {
        let timeout = shell::timeout(self.environment)?;
        let title = format!("Run `{command}`");
        self.approve(tool, &title, || Action::Command { command: command.clone() }, None).await?;
        self.save_edited_files().await?;

        let (ending, output) =
            shell::run(&command, snapshot.root().path(), self.environment, timeout, self.cancel)
                .await
                .map_err(|error| {
                    ToolError::Failed(format!("cannot run bash: {error}; check that it is on PATH"))
                })?;
        let text = format!(
            "{output}{}[{ending}]",
            if output.is_empty() || output.ends_with('\n') { "" } else { "\n" }
        );
        let exit_code = if let Ending::Exited(code) = ending { Some(code) } else { None };
        self.host.emit(Event::CommandFinished { command: command.clone(), exit_code, output });
        Ok(Output { text, command: Some((command, ending)) })
    }

    /// A command sees only the disk, so with our edits still in a buffer it would judge the old code.
    async fn save_edited_files(&self) -> Result<(), ToolError> {
        let edited = self.memory.edited();
        if edited.is_empty() {
            return Ok(());
        }
        let unsaved = self.unless_cancelled(self.host.save(&edited)).await?;
        if unsaved.is_empty() {
            return Ok(());
        }
        let unsaved: Vec<&str> = unsaved.iter().map(RelPath::as_str).collect();
        Err(ToolError::Failed(format!(
            "the command was not run, because it would see stale files: the editor holds unsaved edits to {}. \
             Save them and run it again",
            unsaved.join(", ")
        )))
    }

    async fn approve(
        &self,
        tool: &str,
        title: &str,
        action: impl FnOnce() -> Action,
        edits: Option<&EditSet>,
    ) -> Result<(), ToolError> {
        if self.permissions == Permissions::Granted {
            return Ok(());
        }
        let title = title.to_owned();
        let approval = Approval { tool: tool.to_owned(), title: title.clone(), action: action() };
        match self.unless_cancelled(self.host.approve(approval, edits)).await? {
            Decision::Allow => Ok(()),
            Decision::Deny => Err(ToolError::Declined { title }),
            Decision::Unanswered => Err(ToolError::NobodyToAsk { title }),
        }
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, ToolError> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(ToolError::Cancelled),
            output = work => Ok(output),
        }
    }
}

/// Keeps both ends: a result opens with what it is, and closes with how it ended.
fn bounded(text: String) -> String {
    if text.len() <= MAX_RESULT_BYTES {
        return text;
    }
    let head = text.floor_char_boundary(MAX_RESULT_BYTES / 2);
    let tail = text.ceil_char_boundary(text.len() - MAX_RESULT_BYTES / 2);
    format!("{}\n[cut by Purlin: {} bytes]\n{}", &text[..head], tail - head, &text[tail..])
}
