//! Programs that go on running between calls, each on a terminal of its own.

mod process;
mod terminal;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use purlin_protocol::runtime::ProcessEntry;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::shell::checked_line;
use crate::{Access, Context, Definition, Effect, Family, Invocation, Tool, ToolError};
use process::{Launch, Process};

const MAX_RUNNING: usize = 16;
const MAX_KEPT: usize = 32;
const MAX_TYPED_BYTES: usize = 64 << 10;
const MAX_WAIT_SECONDS: u32 = 300;

pub(crate) fn tools() -> Vec<Definition> {
    vec![
        Definition::of::<Start>(),
        Definition::of::<Read>(),
        Definition::of::<Write>(),
        Definition::of::<Stop>(),
        Definition::of::<List>(),
    ]
}

#[derive(Default)]
pub(crate) struct Processes(Mutex<BTreeMap<u32, Arc<Process>>>);

impl Processes {
    fn start(&self, launch: Launch) -> Result<Arc<Process>, ToolError> {
        let mut all = self.0.lock();
        if all.values().filter(|it| it.ending().is_none()).count() >= MAX_RUNNING {
            return Err(ToolError::Failed(format!(
                "{MAX_RUNNING} processes are running already; stop one first"
            )));
        }
        let id = all.keys().last().map_or(1, |last| last + 1);
        let process = Process::start(id, launch)
            .map_err(|reason| ToolError::Failed(format!("cannot start it on a terminal: {reason}")))?;
        let oldest_ended = all.values().find(|it| it.ending().is_some()).map(|it| it.entry().id);
        if let Some(oldest) = oldest_ended.filter(|_| all.len() >= MAX_KEPT) {
            all.remove(&oldest);
        }
        Ok(all.entry(id).or_insert(process.into()).clone())
    }

    pub fn find(&self, id: u32) -> Result<Arc<Process>, ToolError> {
        let found = self.0.lock().get(&id).cloned();
        found
            .ok_or_else(|| ToolError::Failed(format!("there is no process {id}; process_list gives the ids")))
    }

    pub fn list(&self) -> Vec<ProcessEntry> {
        self.0.lock().values().map(|it| it.entry()).collect()
    }

    pub async fn stop(&self) {
        let all = std::mem::take(&mut *self.0.lock());
        join_all(all.values().map(|process| process.stop())).await;
    }
}

/// Without a text to wait for, a call is quick unless it says otherwise.
fn patience(tool: &str, wait_for: Option<&str>, seconds: Option<u32>) -> Result<Duration, ToolError> {
    match seconds.unwrap_or(if wait_for.is_some() { 30 } else { 2 }) {
        seconds @ ..=MAX_WAIT_SECONDS => Ok(Duration::from_secs(seconds.into())),
        _ => Err(ToolError::invalid(tool, format!("`seconds` is at most {MAX_WAIT_SECONDS}"))),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Start {
    /// The command line.
    command: String,
    /// Wait until its output has this text.
    wait_for: Option<String>,
    /// How long to wait at most.
    seconds: Option<u32>,
}

impl Tool for Start {
    const NAME: &'static str = "process_start";
    const DESCRIPTION: &'static str = "Start a server, a watcher or an interactive program in the \
        background, on a terminal. It runs until it is stopped or Purlin ends.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.command.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let patience = patience(Self::NAME, self.wait_for.as_deref(), self.seconds)?;
        let (invocation, runtime) =
            (checked_line(Self::NAME, self.command)?, context.resources.runtime.clone());
        let launch = Launch {
            shown: context.without_secrets(&invocation.line),
            words: invocation.words.clone(),
            folder: context.root.path().to_owned(),
            environment: context.environment().clone(),
            jobs: runtime.jobs.clone(),
        };
        Ok(Effect::act([invocation.into()], async move {
            let process = runtime.processes.start(launch)?;
            Ok(process.read(self.wait_for.as_deref(), patience).await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Read {
    /// The process's.
    id: u32,
    /// Wait until the new output has this text.
    wait_for: Option<String>,
    /// How long to wait at most.
    seconds: Option<u32>,
}

impl Tool for Read {
    const NAME: &'static str = "process_read";
    const DESCRIPTION: &'static str = "Get what a background process has printed since it was last read.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.id.to_string()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let patience = patience(Self::NAME, self.wait_for.as_deref(), self.seconds)?;
        let process = context.resources.runtime.processes.find(self.id)?;
        Ok(Effect::act([], async move { Ok(process.read(self.wait_for.as_deref(), patience).await) }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Write {
    /// The process's.
    id: u32,
    /// What to type. `\u0003` is Ctrl+C.
    text: String,
    /// False for no Enter after it.
    enter: Option<bool>,
    /// Wait until the new output has this text.
    wait_for: Option<String>,
    /// How long to wait at most.
    seconds: Option<u32>,
}

impl Tool for Write {
    const NAME: &'static str = "process_write";
    const DESCRIPTION: &'static str = "Type into a background process, and get what it prints.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        format!("{} {}", self.id, self.text)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let patience = patience(Self::NAME, self.wait_for.as_deref(), self.seconds)?;
        if self.text.len() > MAX_TYPED_BYTES {
            return Err(ToolError::invalid(Self::NAME, "`text` is over 64 KiB; write it to a file"));
        }
        let process = context.resources.runtime.processes.find(self.id)?;
        let title = format!("Type {:?} into `{}`", self.text, process.entry().command);
        let line = process.line_with(&self.text);
        Ok(Effect::act([Invocation::typed(&line, title)?.into()], async move {
            process.write(&self.text, self.enter.unwrap_or(!self.text.ends_with(char::is_control)))?;
            Ok(process.read(self.wait_for.as_deref(), patience).await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Stop {
    /// The process's.
    id: u32,
}

impl Tool for Stop {
    const NAME: &'static str = "process_stop";
    const DESCRIPTION: &'static str = "Stop a background process, with all that it started.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.id.to_string()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let process = context.resources.runtime.processes.find(self.id)?;
        Ok(Effect::act([], async move {
            process.stop().await;
            Ok(process.news())
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {}

impl Tool for List {
    const NAME: &'static str = "process_list";
    const DESCRIPTION: &'static str = "List the background processes that Purlin has started.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let lines: Vec<_> =
            context.resources.runtime.processes.list().iter().map(ToString::to_string).collect();
        Ok(Effect::Answer(if lines.is_empty() { "There are none.".to_owned() } else { lines.join("\n") }))
    }
}
