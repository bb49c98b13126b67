//! The tools for automations.

use purlin_protocol::delegation::{AutomationEntry, AutomationRun};
use purlin_text::one_line;
use purlin_tools::{Access, Context, Definition, Effect, Family, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::schedule::{local_time, next_run};
use super::{Request, Timetable, unknown};
use crate::delegation::Errand;

const DETAIL_BYTES: usize = 200;

pub(crate) fn tools() -> Vec<Definition> {
    vec![
        Definition::of::<Create>(),
        Definition::of::<Edit>(),
        Definition::of::<List>(),
        Definition::of::<Pause>(),
        Definition::of::<Resume>(),
        Definition::of::<Run>(),
        Definition::of::<Delete>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draft {
    /// The automation's.
    pub name: String,
    /// A task for the agent. Give this, or `command`, or `tool`.
    pub prompt: Option<String>,
    /// A command line.
    pub command: Option<String>,
    /// The name of a tool to call.
    pub tool: Option<String>,
    /// That tool's.
    pub arguments: Option<Map<String, Value>>,
    /// An interval such as 15m or 1d. Give this, or `cron`, or `at`.
    pub every: Option<String>,
    /// A cron line of five fields.
    pub cron: Option<String>,
    /// One time, such as `2031-03-14 09:30` or `in 20m`.
    pub at: Option<String>,
    /// For `cron` or `at`, such as Europe/Oslo. The default is this machine's.
    pub timezone: Option<String>,
    /// True to let it do whatever would be asked about.
    #[serde(default)]
    pub yes: bool,
    /// Patterns of commands that it may run.
    #[serde(default)]
    pub allow: Vec<String>,
    /// True to keep it from changing anything.
    #[serde(default)]
    pub plan: bool,
    /// In dollars, for each run.
    pub max_cost: Option<f64>,
    /// The most calls to the model in each run.
    pub max_turns: Option<u32>,
    /// Only the user can choose another than this task's.
    pub model: Option<String>,
}

fn describe(entry: &AutomationEntry, runs: usize) -> String {
    let AutomationEntry { name, schedule, job, grant, paused, next, history } = entry;
    let state = if *paused { "It is paused.".to_owned() } else { next_run(*next) };
    let run = |AutomationRun { started, outcome, detail, .. }: &AutomationRun| {
        format!("\n  {}  {outcome}  {}", local_time(*started), one_line(detail, DETAIL_BYTES))
            .trim_end()
            .to_owned()
    };
    format!("{name} runs {schedule}. {state}\n  {job}\n  allowed: {grant}")
        + &history.iter().take(runs).map(run).collect::<String>()
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct Create(Draft);

impl Tool for Create {
    const NAME: &'static str = "automation_create";
    const DESCRIPTION: &'static str =
        "Schedule a prompt, a command or a tool to run unattended: on an interval, by a cron line, or once.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Keep;
    const CUES: &'static [&'static str] =
        &["automation", "schedule", "every day", "every hour", "every morning", "nightly"];

    fn subject(&self) -> String {
        self.0.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Automation(Request::Create(self.0.into())).into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct Edit(Draft);

impl Tool for Edit {
    const NAME: &'static str = "automation_edit";
    const DESCRIPTION: &'static str =
        "Change an automation. What is left out stays, but a new job needs `yes` and `allow` anew.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.0.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Automation(Request::Edit(self.0.into())).into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {
    /// Only this one, with its latest runs.
    name: Option<String>,
}

impl Tool for List {
    const NAME: &'static str = "automation_list";
    const DESCRIPTION: &'static str = "List this project's automations, or give the history of one.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.name.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (workspace, runs) = (context.workspace(), if self.name.is_some() { usize::MAX } else { 1 });
        let entries = Timetable::existing(workspace.home())?
            .map(|it| it.entries(workspace.root().path()))
            .transpose()?;
        let wanted =
            entries.iter().flatten().filter(|it| self.name.as_ref().is_none_or(|name| *name == it.name));
        match (wanted.map(|it| describe(it, runs)).collect::<Vec<_>>().join("\n\n"), self.name) {
            (text, _) if !text.is_empty() => Ok(Effect::Answer(text)),
            (_, Some(name)) => Err(unknown(&name, entries.iter().flatten().map(|it| it.name.as_str()))),
            (_, None) => Ok(Effect::Answer("This project has no automation.".to_owned())),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pause {
    /// The automation's.
    name: String,
}

impl Tool for Pause {
    const NAME: &'static str = "automation_pause";
    const DESCRIPTION: &'static str = "Keep an automation from running until it is resumed.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Automation(Request::Pause(self.name)).into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Resume {
    /// The automation's.
    name: String,
}

impl Tool for Resume {
    const NAME: &'static str = "automation_resume";
    const DESCRIPTION: &'static str = "Let a paused automation run again.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Automation(Request::Resume(self.name)).into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {
    /// The automation's.
    name: String,
}

impl Tool for Run {
    const NAME: &'static str = "automation_run";
    const DESCRIPTION: &'static str = "Run an automation now, with its own permissions, and get how it went.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Automation(Request::Run(self.name)).into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Delete {
    /// The automation's.
    name: String,
}

impl Tool for Delete {
    const NAME: &'static str = "automation_delete";
    const DESCRIPTION: &'static str = "Delete an automation and its history.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Errand::Automation(Request::Delete(self.name)).into())
    }
}
