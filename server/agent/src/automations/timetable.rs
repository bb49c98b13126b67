//! The stored automations as any number of processes share them: what is due, who runs it, and how it went.

use std::path::{Path, PathBuf};

use purlin_config::Home;
use purlin_protocol::delegation::{AutomationEntry, AutomationOutcome, AutomationRun};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::run::{Flag, Outcome, TaskResult};
use purlin_store::{AutomationRow, AutomationRunRow, Automations, Claim};
use purlin_text::tail;
use purlin_tools::wording::now;

use super::Automation;

const DETAIL_BYTES: usize = 2000;
const RUNS_LISTED: u32 = 20;

pub struct Timetable(pub(super) Automations);

/// One run of an automation, which no other process has.
pub struct Turn {
    pub project: PathBuf,
    pub name: String,
    pub(super) automation: Automation,
    store: Automations,
    run: i64,
    _claim: Claim,
}

/// The runs to make now, and the time of the next.
type Due = (Vec<Result<Turn, Failure>>, Option<i64>);

impl Timetable {
    /// `None` if the user has never had an automation.
    pub fn existing(home: &Home) -> Result<Option<Self>, Failure> {
        Ok(Automations::existing(home.data_folder()).map_err(refused)?.map(Self))
    }

    pub(super) fn rows(&self, project: Option<&Path>) -> Result<Vec<AutomationRow>, Failure> {
        self.0.list(project.map(Path::to_string_lossy).as_deref()).map_err(refused)
    }

    /// Takes what is due in one project or in all. One that is still running stays due.
    pub fn take_due(&self, project: Option<&Path>) -> Result<Due, Failure> {
        let (now, rows) = (now(), self.rows(project)?);
        let due = rows.iter().filter(|row| !row.is_paused && row.due.is_some_and(|due| due <= now));
        let turns = due.filter_map(|row| self.take(row, Some(now)).transpose()).collect();
        let coming = self.rows(project)?.into_iter().filter(|row| !row.is_paused).filter_map(|row| row.due);
        Ok((turns, coming.filter(|due| *due > now).min()))
    }

    /// At a time, it is the run that was due. `None` if it is running, or another process was first.
    pub(super) fn take(&self, row: &AutomationRow, time: Option<i64>) -> Result<Option<Turn>, Failure> {
        let automation = Automation::of(row)?;
        if !Path::new(&row.project).is_dir() {
            return Err(refused(format!(
                "the automation {} waits for its folder, {}",
                row.name, row.project
            )));
        }
        let Some(claim) = self.0.claim(row.id).map_err(refused)? else { return Ok(None) };
        let next = time.map(|now| automation.schedule.next(row.due.unwrap_or(now), now));
        let (project, name, store) = (PathBuf::from(&row.project), row.name.clone(), self.0.clone());
        Ok(self.0.begin_run(row, next).map_err(refused)?.map(|run| Turn {
            project,
            name,
            automation,
            store,
            run,
            _claim: claim,
        }))
    }

    pub fn entries(&self, project: &Path) -> Result<Vec<AutomationEntry>, Failure> {
        self.rows(Some(project))?.into_iter().map(|row| self.entry(row)).collect()
    }

    fn entry(&self, row: AutomationRow) -> Result<AutomationEntry, Failure> {
        let (Automation { schedule, job, grant }, runs) =
            (Automation::of(&row)?, || self.0.runs(row.id, RUNS_LISTED).map_err(refused));
        let is_open = runs()?.first().is_some_and(|run| run.outcome.is_none());
        let is_running = is_open && self.0.claim(row.id).map_err(refused)?.is_none();
        let run = |(place, AutomationRunRow { started, outcome, detail, conversation }): (usize, _)| {
            let unended = if place == 0 && (is_running || !is_open) {
                AutomationOutcome::Running
            } else {
                AutomationOutcome::Interrupted
            };
            let outcome = outcome.and_then(|it| serde_json::from_value(it.into()).ok()).unwrap_or(unended);
            AutomationRun { started, outcome, detail, session_id: conversation }
        };
        // They are read again, since one may have ended just before its claim was tried.
        let history = runs()?.into_iter().enumerate().map(run).collect();
        let (schedule, job, grant) = (schedule.to_string(), job.to_string(), grant.to_string());
        Ok(AutomationEntry {
            name: row.name,
            schedule,
            job,
            grant,
            paused: row.is_paused,
            next: row.due,
            history,
        })
    }
}

impl Turn {
    /// Records how it went, from a result that has no secrets.
    pub fn end(self, result: &TaskResult) -> Result<AutomationRun, Failure> {
        let outcome = match result.outcome {
            _ if result.flags.contains(&Flag::Cancelled) => AutomationOutcome::Cancelled,
            Outcome::Done => AutomationOutcome::Done,
            Outcome::NeedsReview => AutomationOutcome::NeedsReview,
            Outcome::Failed | Outcome::Misconfigured => AutomationOutcome::Failed,
        };
        let parts = result
            .error
            .iter()
            .map(|error| error.message.as_str())
            .chain([tail(result.reply.trim(), DETAIL_BYTES)]);
        let detail = parts.collect::<Vec<_>>().join("\n").trim().to_owned();
        let session_id = Some(result.session_id.clone()).filter(|it| !it.is_empty());
        self.store
            .end_run(self.run, &outcome.to_string(), &detail, session_id.as_deref())
            .map_err(refused)?;
        Ok(AutomationRun { started: now(), outcome, detail, session_id })
    }
}
