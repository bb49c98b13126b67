//! Carrying out a request about an automation, for the user or with their consent.

use purlin_protocol::delegation::{Helper, HelperRole, HelperStatus};
use purlin_store::{AutomationRow, Automations, StoreError};
use purlin_tools::wording::now;
use purlin_tools::{Effect, Keeping, Need, Output, Passing, ToolError};

use super::schedule::next_run;
use super::tools::Draft;
use super::{Automation, Timetable, unknown};
use crate::delegation::{Delegation, Deputy, ended};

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
            let found = rows.iter().find(|row| row.name == name.trim()).cloned();
            found.ok_or_else(|| unknown(name, rows.iter().map(|row| row.name.as_str())))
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

    /// Leave to write files is no leave to run commands for ever after, nor to end the user's.
    pub(super) fn guarded(&self, keeping: Keeping, reason: &str) -> Effect {
        Effect::Keep(if self.params.yes || self.params.overdrive {
            keeping
        } else {
            keeping.guarded(reason.to_owned())
        })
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

fn keeping(
    title: String,
    answer: String,
    work: impl FnOnce() -> Result<(), StoreError> + Send + 'static,
) -> Keeping {
    Keeping::new(|_, _| work().map(|()| answer).map_err(ToolError::failed)).if_allowed(title, "", "", "")
}
