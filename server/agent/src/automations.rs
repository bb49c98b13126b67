//! Automations: a prompt, a tool or a command that runs on a schedule, with nobody there to ask.
//!
//! So each carries a [`Grant`], made when it was created. Rules that have been tightened since hold too, and
//! rules that have been loosened do not.

mod changes;
mod definition;
mod schedule;
mod timetable;
mod tools;

use std::fmt;

use purlin_config::{Permissions, no_such};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::run::{RunParams, TaskResult, ToolCall};
use purlin_store::AutomationRow;
use purlin_tools::{Bash, Host, Tool, ToolError};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::delegation::{Ceiling, Lineage};
use crate::stop::bare_result;
use crate::{Agent, Caller, Inbox};
pub(crate) use changes::Request;
use schedule::Schedule;
pub use timetable::{Timetable, Turn};
pub(crate) use tools::tools;

const UNATTENDED: &str =
    "\nThis task runs on a schedule, and nobody can answer a question or approve a step.\n";

/// It is stored as JSON.
#[derive(Clone, Serialize, Deserialize)]
struct Automation {
    schedule: Schedule,
    job: Job,
    grant: Grant,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Job {
    Prompt(String),
    Command(String),
    Tool(ToolCall),
}

#[derive(Clone, Serialize, Deserialize)]
struct Grant {
    /// The user's rules as they were, and what they had allowed for good.
    permissions: Permissions,
    denied_paths: Vec<Vec<String>>,
    always: Vec<purlin_tools::Grant>,
    /// Commands besides.
    allow: Vec<String>,
    yes: bool,
    plan: bool,
    max_cost: Option<f64>,
    max_turns: Option<u32>,
    model: Option<String>,
}

impl Automation {
    fn of(row: &AutomationRow) -> Result<Self, Failure> {
        serde_json::from_str(&row.definition)
            .map_err(|error| refused(format!("cannot read the automation {}: {error}", row.name)))
    }
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> ToolError {
    ToolError::Failed(no_such("automation", name, known, "`purlin automations` lists them"))
}

impl Agent {
    /// `host` must answer no question. The result has no secrets.
    pub async fn take_turn(&self, turn: &Turn, host: &dyn Host, cancel: &CancellationToken) -> TaskResult {
        let Automation { job, grant, .. } = turn.automation.clone();
        let Grant { permissions, denied_paths, always, allow, yes, plan, max_cost, max_turns, model } = grant;
        let mut params = RunParams {
            task: job.to_string(),
            yes,
            plan,
            max_cost,
            max_turns,
            model,
            ..RunParams::default()
        };
        match job {
            Job::Prompt(prompt) => params.task = prompt,
            Job::Tool(call) => params.call = Some(call),
            // It was agreed to word for word, and is all that will run.
            Job::Command(command) => {
                let arguments = [("command".to_owned(), command.into())].into_iter().collect();
                (params.yes, params.call) = (true, Some(ToolCall { name: Bash::NAME.to_owned(), arguments }));
            }
        }
        let lineage = Lineage {
            parent: Some((String::new(), None)),
            ceiling: Some(Ceiling { permissions, grants: always, allowed: allow }),
            advice: UNATTENDED,
            ..Lineage::default()
        };
        let (session, inbox) = (self.sessions.start(), Inbox::default());
        let caller = Caller { host, prompter: None, cancel, inbox: &inbox };
        // Paths are denied by a workspace, which it must not share if it has patterns of its own.
        let has_own = denied_paths.iter().any(|layer| !layer.is_empty());
        let result = match has_own.then(|| self.workspace.reopened_denying(denied_paths)).transpose() {
            Ok(own) => self.carry_out_in(own.map(Into::into), &params, &session, caller, &lineage).await,
            Err(failure) => Err(failure.into()),
        };
        let mut result = result.unwrap_or_else(|stop| bare_result(Err(stop), ""));
        for text in result.error.iter_mut().map(|error| &mut error.message).chain([&mut result.reply]) {
            *text = self.redactor.redact(text);
        }
        self.tell_plugins(session.id(), &purlin_protocol::run::Event::Finished(result.clone().into()));
        result
    }
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prompt(prompt) => write!(formatter, "prompt: {prompt}"),
            Self::Command(command) => write!(formatter, "command: {command}"),
            Self::Tool(ToolCall { name, arguments }) => {
                write!(formatter, "tool: {name} {}", serde_json::json!(arguments))
            }
        }
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match (self.plan, self.yes) {
            (true, _) => "only reading",
            (_, true) => "whatever no rule denies",
            _ => "what the rules allowed when it was granted",
        })?;
        self.allow.iter().try_for_each(|rule| write!(formatter, ", `{rule}`"))?;
        self.model.iter().try_for_each(|model| write!(formatter, "; with {model}"))?;
        match self.max_cost {
            Some(dollars) => write!(formatter, "; up to ${dollars} a run"),
            None => formatter.write_str("; no cost limit"),
        }
    }
}
