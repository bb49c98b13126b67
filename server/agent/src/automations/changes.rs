//! Creating, changing, pausing and running automations, for the user or with their consent.

use purlin_config::likely;
use purlin_protocol::delegation::{Helper, HelperRole, HelperStatus};
use purlin_protocol::run::ToolCall;
use purlin_store::{AutomationRow, Automations, StoreError};
use purlin_tools::wording::now;
use purlin_tools::{Effect, Keeping, Need, Output, Passing, ToolError};

use super::schedule::{Schedule, local_time};
use super::tools::Draft;
use super::{Automation, Grant, Job, Timetable};
use crate::delegation::{Delegation, Deputy, ended};

const MAX_NAME_BYTES: usize = 64;
const WHILE_PURLIN_RUNS: &str =
    "It runs while `purlin daemon` does, or this project is open in the terminal client or an editor.";

pub(crate) enum Request {
    Create(Box<Draft>),
    Edit(Box<Draft>),
    Pause(String),
    Resume(String),
    Run(String),
    Delete(String),
}

impl Delegation<'_> {
    pub(crate) async fn see_to_automation(
        &self,
        request: Request,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError> {
        let timetable = Timetable(
            Automations::open(self.agent.workspace.home().data_folder()).map_err(ToolError::failed)?,
        );
        let (rows, store) = (timetable.rows(Some(self.agent.workspace.root().path()))?, timetable.0.clone());
        let find = |name: &str| {
            rows.iter().find(|row| row.name == name.trim()).cloned().ok_or_else(|| {
                let guess = likely(name, rows.iter().map(|row| row.name.as_str()))
                    .map_or(String::new(), |it| format!("; did you mean {it}?"));
                ToolError::Failed(format!("there is no automation `{name}`{guess}"))
            })
        };
        let effect = match request {
            Request::Create(draft) if find(&draft.name).is_ok() => {
                return Err(ToolError::Failed(format!(
                    "there is an automation `{}` already; edit it, or choose another name",
                    draft.name
                )));
            }
            Request::Create(draft) => self.defining(*draft, None, store, passing)?,
            Request::Edit(draft) => {
                let row = find(&draft.name)?;
                self.defining(*draft, Some(row), store, passing)?
            }
            Request::Pause(name) => {
                let id = find(&name)?.id;
                let pausing = move || store.set_paused(id, true);
                Effect::Keep(keeping(
                    format!("Pause the automation {name}"),
                    format!("Paused {name}."),
                    pausing,
                ))
            }
            Request::Resume(name) => {
                // What fell due during the pause was not missed, unless it was its only time.
                let row = find(&name)?;
                let schedule = Automation::of(&row)?.schedule;
                let due = row.due.map(|due| {
                    if row.is_paused && due < now() { schedule.next(due, now()).unwrap_or(due) } else { due }
                });
                let resuming =
                    move || store.set_due(row.id, due).and_then(|()| store.set_paused(row.id, false));
                let answer = format!("Resumed {name}. {}", next_run(due));
                self.guarded(
                    keeping(format!("Resume the automation {name}"), answer, resuming),
                    "it will run with nobody to ask",
                )
            }
            Request::Delete(name) => {
                let id = find(&name)?.id;
                let title = format!("Delete the automation {name} and its history");
                self.guarded(
                    keeping(title, format!("Deleted {name}."), move || store.delete(id)),
                    "that cannot be undone",
                )
            }
            Request::Run(name) => return self.run_now(&timetable, &find(&name)?, passing).await,
        };
        Ok(Output { is_handed_on: true, ..passing.bring_about(effect).await? })
    }

    fn defining(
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

    /// Leave to write files is no leave to run commands for ever after, nor to end the user's.
    fn guarded(&self, keeping: Keeping, reason: &str) -> Effect {
        Effect::Keep(if self.params.yes || self.params.overdrive {
            keeping
        } else {
            keeping.guarded(reason.to_owned())
        })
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

    /// As its schedule would run it, and without moving that.
    async fn run_now(
        &self,
        timetable: &Timetable,
        row: &AutomationRow,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError> {
        if passing.mode().is_plan {
            return Err(ToolError::PlanMode("an automation may change something".to_owned()));
        }
        let Automation { job, grant, .. } = Automation::of(row)?;
        if self.params.max_cost.is_some() && passing.mode().has_model {
            return Err(ToolError::failed(
                "an automation has a budget of its own, so --max-cost cannot be kept",
            ));
        }
        passing.meet(Need::Foreign(format!("{} ({job}; allowed: {grant})", row.name))).await?;
        let turn = timetable
            .take(row, None)?
            .ok_or_else(|| ToolError::Failed(format!("{} is running already", row.name)))?;
        let (id, title) = (row.name.clone(), self.agent.title(&job.to_string()));
        let helper = Helper {
            id,
            title,
            role: HelperRole::Automation,
            status: HelperStatus::Running,
            ..Helper::default()
        };
        self.announce(&helper);
        let result = self
            .agent
            .take_turn(&turn, &Deputy { parent: self.host, helper: &helper, worktree: None }, self.cancel)
            .await;
        let run = turn.end(&result)?;
        let helper = self.conclude(Helper { session_id: run.session_id, ..ended(helper, result) });
        let failure =
            (helper.status != HelperStatus::Done).then(|| format!("{} {}", row.name, helper.status));
        Ok(Output {
            text: format!("[{}: {}]\n{}", row.name, run.outcome, run.detail),
            failure,
            is_handed_on: true,
            ..Output::default()
        })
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

fn keeping(
    title: String,
    answer: String,
    work: impl FnOnce() -> Result<(), StoreError> + Send + 'static,
) -> Keeping {
    Keeping::new(|_, _| work().map(|()| answer).map_err(ToolError::failed)).if_allowed(title, "", "", "")
}

pub(super) fn next_run(due: Option<i64>) -> String {
    due.map_or("It will not run again.".to_owned(), |due| format!("It is next due at {}.", local_time(due)))
}
