//! Handing a task to another agent, and the router that chooses between those and a subagent.

use std::sync::Arc;

use purlin_config::no_such;
use purlin_extensions::Bridge;
use purlin_protocol::delegation::{Helper, HelperRole, HelperStatus};
use purlin_protocol::run::Event;
use purlin_store::Spending;
use purlin_text::RelPath;
use purlin_tools::{Access, Context, Definition, Effect, Ending, Family, Output, Passing, Tool, ToolError};
use purlin_workspace::{ContextRequest, Workspace};
use schemars::JsonSchema;
use serde::Deserialize;

use super::subagents::{Subagent, output_of};
use super::{Delegation, Errand};
use crate::log::Log;
use crate::models::kind_of;
use crate::transcript::Entry;

/// The prompt is one argument, of which Linux takes 128 KiB.
const MAX_TASK_BYTES: usize = 64 << 10;
const CONTEXT_TOKENS: u32 = 2000;
const SCOPE: &str = "Do this task in the project in your working folder, and change nothing that it does not ask for. \
    Make no commit. End with a short account of what you did.";

pub(crate) struct Request {
    task: String,
    /// `None` leaves the choice to the router.
    bridge: Option<Bridge>,
}

pub(super) fn tools() -> Vec<Definition> {
    vec![Definition::of::<Run>(), Definition::of::<Route>()]
}

fn request(tool: &str, task: String, bridge: Option<Bridge>) -> Result<Effect, ToolError> {
    if task.trim().is_empty() || task.len() > MAX_TASK_BYTES {
        return Err(ToolError::invalid(tool, "`task` must be some text, of at most 64 KiB"));
    }
    Ok(Errand::Bridge(Request { task, bridge }).into())
}

impl Delegation<'_> {
    pub(super) async fn hand_over(
        &self,
        Request { task, bridge }: Request,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError> {
        let obstacle = match (passing.mode().is_plan, self.params.max_cost) {
            (true, _) => Some(ToolError::PlanMode("another agent cannot be kept from editing".to_owned())),
            (_, Some(_)) => {
                Some(ToolError::failed("what another agent costs is unknown, so --max-cost cannot be kept"))
            }
            _ => None,
        };
        if let Some(bridge) = bridge {
            return output_of(&match obstacle {
                Some(obstacle) => return Err(obstacle),
                None => self.cross(&bridge, &task, passing).await?,
            });
        }
        let (kind, say) = (kind_of(&task), |notice: String| self.host.emit(Event::notice(notice)));
        let class = format!("a {} task of the domain {}", kind.complexity, kind.domain);
        match (
            Bridge::suited_to(kind.domain, kind.complexity, passing.settings(), &self.agent.environment),
            obstacle,
        ) {
            (None, _) => say(format!("chose a subagent: no installed bridge is for {class}")),
            (Some(bridge), Some(obstacle)) => {
                say(format!("chose a subagent over {}: {obstacle}", bridge.name))
            }
            (Some(bridge), None) => {
                say(format!("chose {}: this is {class}", bridge.name));
                let helper = self.cross(&bridge, &task, passing).await?;
                // After half of a change, somebody has to look at it first.
                if helper.status != HelperStatus::Failed || !helper.changed_files.is_empty() {
                    return output_of(&helper);
                }
                say(format!("{} failed and changed nothing, so a subagent takes the task", bridge.name));
            }
        }
        self.run_subagent(Subagent::of(task), passing).await
    }

    /// It is a command of this task's, and so is under its rules, in its checkpoint, and cancelled with it.
    async fn cross(
        &self,
        bridge: &Bridge,
        task: &str,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Helper, ToolError> {
        self.lineage.enlist(1)?;
        let invocation = bridge.invocation(task, &self.prompt(task).await, &self.agent.environment)?;
        let (session, title) = (self.agent.sessions.start(), self.agent.title(task));
        let id = format!("{}-{}", bridge.name, &session.id()[..6]);
        let mut helper = Helper {
            id,
            role: HelperRole::Bridge,
            title,
            status: HelperStatus::Running,
            ..Helper::default()
        };
        self.announce(&helper);
        let ran = passing.bring_about(Effect::Commands(vec![invocation])).await.inspect_err(|error| {
            let status = if matches!(error, ToolError::Cancelled) {
                HelperStatus::Cancelled
            } else {
                HelperStatus::Failed
            };
            self.conclude(Helper {
                status,
                detail: self.agent.redactor.redact(&error.to_string()),
                ..helper.clone()
            });
        })?;
        let (status, fault) = match ran.ending() {
            Some(Ending::Exited(0)) | None => (HelperStatus::Done, None),
            Some(Ending::Cancelled) => (HelperStatus::Cancelled, Some("it was cancelled".to_owned())),
            Some(Ending::TimedOut(limit)) => (
                HelperStatus::Failed,
                Some(format!(
                    "it timed out after {limit:?}; `agentBridges.{}.timeout` sets that",
                    bridge.name
                )),
            ),
            Some(ending) => (HelperStatus::Failed, Some(format!("it failed ({ending})"))),
        };
        let said = fault.iter().map(String::as_str).chain(ran.commands.iter().map(|it| it.output.trim()));
        helper.detail = self.agent.redactor.redact(said.collect::<Vec<_>>().join("\n").trim());
        helper.changed_files = ran.changed.iter().map(RelPath::to_string).collect();
        let helper = Helper { status, session_id: Some(session.id().to_owned()), ..helper };
        self.record(bridge, task, &helper);
        Ok(self.conclude(helper))
    }

    /// The task never comes first, where it could be taken for an option.
    async fn prompt(&self, task: &str) -> String {
        let wanted = task.to_owned();
        let gathering = move |workspace: &Arc<Workspace>| {
            let request =
                ContextRequest { task: &wanted, terms: &[], budget: Some(CONTEXT_TOKENS), is_change: false };
            workspace.questions().context(&request)
        };
        let found = self.agent.blocking(gathering).await.ok().filter(|it| !it.symbols.is_empty());
        let context = found.map_or(String::new(), |it| {
            format!("\n\nPurlin's graph of the project finds these for it:\n{}", it.text)
        });
        self.agent.redactor.redact(&format!("{SCOPE}\n\n{task}{context}"))
    }

    fn record(&self, bridge: &Bridge, task: &str, helper: &Helper) {
        let log = Log::begin(
            self.agent,
            self.host,
            helper.session_id.as_deref().unwrap_or_default(),
            &helper.title,
        );
        let ((conversation, parent), outcome) = (self.as_parent(), helper.status.to_string());
        log.write(|history, run| history.set_parent(run, &conversation, parent));
        log.write(|history, run| history.set_model(run, &format!("bridge:{}", bridge.name)));
        log.write(|history, run| history.set_spending(run, Spending::default(), Some(&outcome)));
        log.add(&Entry::Task { text: task.to_owned() });
        log.add(&Entry::said(helper.detail.clone()));
        log.add(&Entry::Ended { outcome, changed_files: helper.changed_files.clone() });
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {
    /// The agent's name.
    bridge: String,
    /// All that it needs to know.
    task: String,
}

impl Tool for Run {
    const NAME: &'static str = "bridge_run";
    const DESCRIPTION: &'static str = "Hand a task to another coding agent that is installed: claude, \
        codex, opencode, copilot, hermes, aider, or one of the user's.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Change;
    const CUES: &'static [&'static str] =
        &["claude code", "codex", "opencode", "aider", "ask claude", "ask copilot", "ask hermes"];

    fn subject(&self) -> String {
        format!("{} {}", self.bridge, self.task)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (all, name) = (Bridge::all(context.settings()), self.bridge.trim());
        match all.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
            Some(bridge) if bridge.is_installed(context.environment()) => {
                request(Self::NAME, self.task, Some(bridge.clone()))
            }
            Some(bridge) => Err(ToolError::Failed(format!(
                "the bridge {name} needs {}, which is not on PATH",
                bridge.program()
            ))),
            None => {
                let known = all.iter().map(|it| it.name.as_str());
                Err(ToolError::invalid(
                    Self::NAME,
                    no_such("bridge", name, known, "`purlin bridges` lists them"),
                ))
            }
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Route {
    /// All that it needs to know.
    task: String,
}

impl Tool for Route {
    const NAME: &'static str = "agent_route";
    const DESCRIPTION: &'static str =
        "Hand a task to whichever installed coding agent suits it, or else to a subagent.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Change;
    const CUES: &'static [&'static str] = &["another agent"];

    fn subject(&self) -> String {
        self.task.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        request(Self::NAME, self.task, None)
    }
}
