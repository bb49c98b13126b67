//! The pages of worktrees, bridges and automations.

use std::time::Duration;

use purlin_protocol::delegation::{
    AutomationEntry, AutomationOutcome, BridgeEntry, WorktreeEntry, WorktreeState,
};

use crate::text::words::age;
use crate::text::{Row, row};
use crate::tokens::{BAD, DOUBTFUL, FAINT, GOOD, GUTTER, PLAIN, STRONG};

/// A name and how it stands, and then a line for each fact that is not empty.
pub(super) fn card(name: &str, standing: Row, facts: &[(&str, &str)]) -> Vec<Row> {
    let width = facts.iter().map(|(label, _)| label.len()).max().unwrap_or(0) + 2;
    let line = |(label, text): &(&str, &str)| {
        row(FAINT, format!("{label:width$}")).then(PLAIN, text).indented(GUTTER)
    };
    let facts = facts.iter().filter(|(_, text)| !text.is_empty()).map(line);
    [row(STRONG, format!("{name}  ")).and(standing)].into_iter().chain(facts).collect()
}

pub(super) fn cards<T>(entries: &[T], card: impl Fn(&T) -> Vec<Row>, if_empty: &str) -> Vec<Row> {
    if entries.is_empty() {
        vec![row(FAINT, if_empty)]
    } else {
        entries.iter().map(card).collect::<Vec<_>>().join(&Row::default())
    }
}

pub fn worktrees(entries: &[WorktreeEntry]) -> Vec<Row> {
    cards(entries, worktree, "No helper has left a worktree.")
}

pub(crate) fn worktree(entry: &WorktreeEntry) -> Vec<Row> {
    card(
        &entry.name,
        worktree_state(entry),
        &[("task", &entry.title), ("branch", &entry.branch), ("folder", &entry.path)],
    )
}

pub(crate) fn worktree_state(WorktreeEntry { state, .. }: &WorktreeEntry) -> Row {
    let ink = match state {
        WorktreeState::Ready => GOOD,
        WorktreeState::Unfinished => DOUBTFUL,
        WorktreeState::Working | WorktreeState::Integrated => FAINT,
    };
    row(ink, state.to_string())
}

pub fn bridges(entries: &[BridgeEntry]) -> Vec<Row> {
    cards(entries, bridge, "Every bridge is disabled.")
}

pub(crate) fn bridge(entry: &BridgeEntry) -> Vec<Row> {
    card(&entry.name, bridge_state(entry), &[("about", &entry.description), ("runs", &entry.runs)])
}

pub(crate) fn bridge_state(entry: &BridgeEntry) -> Row {
    if entry.installed { row(GOOD, "installed") } else { row(FAINT, "not installed") }
}

/// `now` is since 1970.
pub(crate) fn automation(entry: &AutomationEntry, now: Duration) -> Vec<Row> {
    let facts = [("runs", &*entry.schedule), ("job", &entry.job), ("allowed", &entry.grant)];
    let runs = entry.history.iter().map(|run| {
        let ink = match run.outcome {
            AutomationOutcome::Done => GOOD,
            AutomationOutcome::Failed | AutomationOutcome::Interrupted => BAD,
            _ => DOUBTFUL,
        };
        let line = row(FAINT, format!("{:9}", age(run.started, now))).then(ink, run.outcome.to_string());
        line.aside(run.detail.lines().next().unwrap_or_default()).indented(GUTTER)
    });
    card(&entry.name, automation_state(entry, now), &facts).into_iter().chain(runs).collect()
}

pub(crate) fn automation_state(entry: &AutomationEntry, now: Duration) -> Row {
    let seconds = entry.next.map(|next| (next / 1000).saturating_sub_unsigned(now.as_secs()));
    match seconds {
        _ if entry.history.first().is_some_and(|run| run.outcome == AutomationOutcome::Running) => {
            row(GOOD, "running")
        }
        _ if entry.paused => row(DOUBTFUL, "paused"),
        None => row(FAINT, "over"),
        Some(..=0) => row(FAINT, "due"),
        Some(seconds @ ..120) => row(FAINT, format!("in {seconds}s")),
        Some(seconds @ ..7200) => row(FAINT, format!("in {}m", seconds / 60)),
        Some(seconds) => row(FAINT, format!("in {}h", seconds / 3600)),
    }
}
