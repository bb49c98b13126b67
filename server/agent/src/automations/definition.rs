//! From what was asked for to the automation that is stored: its schedule, its job and its grant.

use purlin_protocol::run::ToolCall;
use purlin_store::{AutomationRow, Automations};
use purlin_tools::wording::now;
use purlin_tools::{Effect, Keeping, Passing, ToolError};

use super::schedule::{Schedule, next_run};
use super::tools::Draft;
use super::{Automation, Grant, Job};
use crate::delegation::Delegation;
use crate::task::check_length;

const MAX_NAME_BYTES: usize = 64;
const WHILE_PURLIN_RUNS: &str =
    "It runs while `purlin daemon` does, or this project is open in the terminal client or an editor.";

impl Delegation<'_> {
    pub(super) fn defining(
        &self,
        draft: Draft,
        row: Option<AutomationRow>,
        store: Automations,
        passing: &Passing<'_, '_>,
    ) -> Result<Effect, ToolError> {
        let invalid = |fault: String| {
            ToolError::invalid(if row.is_some() { "automation_edit" } else { "automation_create" }, fault)
        };
        let (name, earlier) = (draft.name.trim().to_owned(), row.as_ref().map(Automation::of).transpose()?);
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            return Err(invalid(format!("the name must be 1 to {MAX_NAME_BYTES} bytes on one line")));
        }
        let (new_schedule, new_job) =
            (schedule_of(&draft).map_err(invalid)?, self.job_of(&draft).map_err(invalid)?);
        let has_new_job = new_job.is_some();
        let is_rescheduled = new_schedule.is_some();
        let automation = Automation {
            schedule: new_schedule
                .or(earlier.clone().map(|it| it.schedule))
                .ok_or_else(|| invalid("give it a schedule: `every`, `cron` or `at`".into()))?,
            job: new_job
                .or(earlier.clone().map(|it| it.job))
                .ok_or_else(|| invalid("give it a job: `prompt`, `command` or `tool`".into()))?,
            grant: self.grant_of(draft, earlier.map(|it| it.grant), has_new_job, passing).map_err(invalid)?,
        };
        let Automation { schedule, job, grant } = &automation;
        let due =
            if is_rescheduled { schedule.next(now(), now()) } else { row.as_ref().and_then(|it| it.due) };
        let account = format!("{name} runs {schedule}.\n  {job}\n  allowed: {grant}");
        let (project, definition) = (
            self.agent.workspace.root().path().to_string_lossy().into_owned(),
            serde_json::json!(automation).to_string(),
        );
        let answer = format!("{account}\n{} {WHILE_PURLIN_RUNS}", next_run(due));
        let (title, shown) = (format!("Schedule the automation {name}"), name.clone());
        let storing = Keeping::new(move |_, _| {
            let stored = match row {
                Some(row) if is_rescheduled => {
                    store.redefine(row.id, &definition).and_then(|()| store.set_due(row.id, due))
                }
                Some(row) => store.redefine(row.id, &definition),
                None => store.add(&project, &name, &definition, due),
            };
            stored.map(|()| answer).map_err(ToolError::failed)
        });
        let storing = storing.if_allowed(title, &shown, "", &(account + "\n"));
        Ok(self.guarded(storing, "it will run with nobody to ask"))
    }

    fn job_of(&self, draft: &Draft) -> Result<Option<Job>, String> {
        let job = match (draft.prompt.clone(), draft.command.clone(), draft.tool.clone()) {
            (_, _, None) if draft.arguments.is_some() => return Err("`arguments` go with `tool`".to_owned()),
            (None, None, None) => return Ok(None),
            (Some(text), None, None) | (None, Some(text), None) if text.trim().is_empty() => {
                return Err("its job is empty".to_owned());
            }
            (Some(prompt), None, None) => Job::Prompt(prompt),
            (None, Some(command), None) => Job::Command(command),
            (None, None, Some(name)) => {
                let arguments = draft.arguments.clone().unwrap_or_default();
                self.agent
                    .validate(&name, &serde_json::json!(arguments).to_string())
                    .map_err(|it| it.message)?;
                Job::Tool(ToolCall { name, arguments })
            }
            _ => return Err("give only one of `prompt`, `command` and `tool`".to_owned()),
        };
        check_length(job.to_string().len())?;
        match job.to_string() {
            text if self.agent.redactor.redact(&text) != text => {
                Err("its job holds a secret, which would be stored; use a variable".to_owned())
            }
            _ => Ok(Some(job)),
        }
    }

    /// A limit stays until it is replaced, and a leave goes with the job. A model can grant no more than its own task has.
    fn grant_of(
        &self,
        draft: Draft,
        earlier: Option<Grant>,
        has_new_job: bool,
        passing: &Passing<'_, '_>,
    ) -> Result<Grant, String> {
        let Draft { yes, allow, plan, mut max_cost, mut max_turns, mut model, .. } = draft;
        if max_cost.is_some_and(|dollars| dollars < 0.0) || max_turns == Some(0) {
            return Err("`max_cost` must be 0 or more, and `max_turns` 1 or more".to_owned());
        }
        model.as_deref().map(str::parse::<purlin_models::Choice>).transpose().map_err(|it| it.to_string())?;
        let (has_model, gives_leave) = (passing.mode().has_model, yes || !allow.is_empty());
        if has_model && gives_leave && !(self.params.yes || self.params.overdrive) {
            return Err("`yes` and `allow` need a task that was started with --yes".to_owned());
        }
        if let Some(earlier) = &earlier {
            (max_cost, max_turns) = (max_cost.or(earlier.max_cost), max_turns.or(earlier.max_turns));
            model = model.filter(|_| !has_model).or(earlier.model.clone());
        } else if has_model {
            model.clone_from(&self.params.model);
        }
        if has_model {
            max_cost = max_cost.into_iter().chain(self.params.max_cost).reduce(f64::min);
            max_turns = max_turns.into_iter().chain(self.params.max_turns).min();
        }
        let plan = plan || (!gives_leave && earlier.as_ref().is_some_and(|it| it.plan));
        if let Some(earlier) = earlier.filter(|_| !has_new_job && !gives_leave) {
            return Ok(Grant { plan, max_cost, max_turns, model, ..earlier });
        }
        let (permissions, always) = (passing.settings().permissions.clone(), passing.grants());
        let denied_paths = self.agent.workspace.denied_paths();
        Ok(Grant { permissions, denied_paths, always, allow, yes, plan, max_cost, max_turns, model })
    }
}

fn schedule_of(Draft { every, cron, at, timezone, .. }: &Draft) -> Result<Option<Schedule>, String> {
    match (every, cron, at) {
        (_, None, None) if timezone.is_some() => Err("`timezone` goes with `cron` or `at`".to_owned()),
        (None, None, None) => Ok(None),
        (Some(interval), None, None) => Schedule::every(interval).map(Some),
        (None, Some(line), None) => Schedule::cron(line, timezone.as_deref(), now()).map(Some),
        (None, None, Some(time)) => Schedule::once(time, timezone.as_deref(), now()).map(Some),
        _ => Err("give only one of `every`, `cron` and `at`".to_owned()),
    }
}
