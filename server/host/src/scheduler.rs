//! Running automations when they are due, in the daemon and beside an editor or the terminal client.
//!
//! Each run opens its project anew and shares nothing with the editor's, so it meets unsaved files as any other
//! process does: it cannot write them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use purlin_agent::reports::now;
use purlin_agent::{CancellationToken, Timetable, Turn};
use purlin_config::{Environment, Home};
use purlin_protocol::delegation::{AutomationOutcome, AutomationRun};
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::run::{TaskError, TaskResult};
use tokio::task::JoinSet;

use crate::WIND_DOWN_LIMIT;
use crate::fault::{internal_fault, off_the_io_task};
use crate::project::Project;
use crate::unattended::Unattended;

/// How soon it hears of an automation that another process has added or changed.
const DAEMON_GLANCE: Duration = Duration::from_secs(1);
const EDITOR_GLANCE: Duration = Duration::from_secs(5);

/// What there is to say: whether it went well, and a line.
type News = (bool, String);

/// Runs every project's automations until `stop` is done, and then cancels those that are running. Each line
/// that it says starts with the time in UTC.
pub async fn serve(
    environment: Environment,
    stop: impl Future<Output = ()>,
    say: impl Fn(&str),
) -> Result<(), Failure> {
    let say = |line: &str| say(&format!("{:.0} {line}", jiff::Timestamp::now()));
    let home = Home::locate(&environment).map_err(usage)?;
    // Damage is an error only once, since its file is then set aside.
    if let Err(fault) = Timetable::existing(&home) {
        Timetable::existing(&home)?;
        say(&fault.message);
    }
    say("Running automations until stopped.");
    let cancel = CancellationToken::new();
    let stopping = async { (stop.await, cancel.cancel()) };
    tokio::join!(keep_time(environment, None, &cancel, |(_, line)| say(&line)), stopping);
    Ok(())
}

/// For one project, or for all.
pub(crate) async fn keep_time(
    environment: Environment,
    project: Option<PathBuf>,
    cancel: &CancellationToken,
    say: impl Fn(News),
) {
    let Ok(home) = Home::locate(&environment) else { return };
    let glance = if project.is_some() { EDITOR_GLANCE } else { DAEMON_GLANCE };
    let (mut running, mut faults) = (JoinSet::new(), HashSet::new());
    let tell = |ended: Result<News, _>| say(ended.unwrap_or_else(|_| (false, internal_fault().message)));
    while !cancel.is_cancelled() {
        let (home, project) = (home.clone(), project.clone());
        let taking =
            move || Timetable::existing(&home)?.map(|it| it.take_due(project.as_deref())).transpose();
        let (turns, next) = off_the_io_task(taking)
            .await
            .unwrap_or_else(|fault| Some((vec![Err(fault)], None)))
            .unwrap_or_default();
        for turn in turns {
            match turn {
                Ok(turn) => _ = running.spawn(take(turn, environment.clone(), cancel.clone())),
                Err(fault) if faults.insert(fault.message.clone()) => say((false, fault.message)),
                Err(_) => {}
            }
        }
        let until_next = next.map(|next| Duration::from_millis((next - now()).try_into().unwrap_or(0)));
        tokio::select! {
            () = tokio::time::sleep(until_next.map_or(glance, |it| it.min(glance))) => {}
            Some(ended) = running.join_next() => tell(ended),
            () = cancel.cancelled() => {}
        }
    }
    while let Ok(Some(ended)) = tokio::time::timeout(WIND_DOWN_LIMIT, running.join_next()).await {
        tell(ended);
    }
}

async fn take(turn: Turn, environment: Environment, cancel: CancellationToken) -> News {
    let result = match Project::open(&turn.project, environment) {
        Ok(project) => {
            let result = project
                .agent()
                .take_turn(&turn, &Unattended { project: &project, hear: drop }, &cancel)
                .await;
            project.stop().await;
            result
        }
        Err(Failure { message, .. }) => {
            TaskResult { error: Some(TaskError { message }), ..TaskResult::default() }
        }
    };
    let subject = format!("the automation {} of {}", turn.name, turn.project.display());
    match turn.end(&result) {
        Ok(AutomationRun { outcome: AutomationOutcome::Failed, detail, .. }) => {
            (false, format!("{subject} failed: {}", detail.lines().next().unwrap_or_default()))
        }
        Ok(run) => (true, format!("{subject}: {}", run.outcome)),
        Err(fault) => (false, format!("how {subject} went was not recorded: {}", fault.message)),
    }
}
