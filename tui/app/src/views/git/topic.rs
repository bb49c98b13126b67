//! The Git view's six lists.

use std::time::Duration;

use purlin_protocol::checkpoints::Checkpoint;
use purlin_protocol::git::{Branch, Commit, FileState, GitChange, GitLogParams, Worktree};
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;

use super::detail::Target;
use crate::pane::Context;
use crate::server::Remote;
use crate::text::words::{age, count, dotted};
use crate::text::{Row, row};
use crate::tokens::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, STRONG};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Topic {
    #[default]
    Changes,
    Log,
    Branches,
    Stash,
    Checkpoints,
    Worktrees,
}

/// In their order, each with its key and its title.
pub(super) const TOPICS: [(Topic, char, &str); 6] = [
    (Topic::Changes, 'C', "Changes"),
    (Topic::Log, 'L', "Log"),
    (Topic::Branches, 'B', "Branches"),
    (Topic::Stash, 'S', "Stash"),
    (Topic::Checkpoints, 'P', "Checkpoints"),
    (Topic::Worktrees, 'W', "Worktrees"),
];

impl Topic {
    pub(super) fn if_empty(self) -> &'static str {
        match self {
            Self::Changes => "Nothing has changed since the last commit.",
            Self::Log | Self::Branches => "There is no commit yet.",
            Self::Stash => "Nothing is stashed.",
            Self::Checkpoints => "No task has changed this project yet.",
            Self::Worktrees => "There is no worktree.",
        }
    }
}

pub(super) struct Item {
    pub label: Row,
    pub note: Row,
    pub target: Target,
}

pub(super) struct Listing {
    pub items: Vec<Item>,
    pub has_more: bool,
}

impl FromIterator<Item> for Listing {
    fn from_iter<Items: IntoIterator<Item = Item>>(items: Items) -> Self {
        Self { items: items.into_iter().collect(), has_more: false }
    }
}

/// A log is given up to `commits`.
pub(super) fn list(topic: Topic, commits: u32, Context { server, now, .. }: &Context) -> Remote<Listing> {
    let now = *now;
    match topic {
        Topic::Changes => server
            .ask::<methods::GitStatus>(NoParams {})
            .map(|status| status.changes.iter().map(change).collect()),
        Topic::Log => {
            let params = GitLogParams { limit: Some(commits), ..GitLogParams::default() };
            server.ask::<methods::GitLog>(params).map(move |log| Listing {
                items: log.commits.iter().map(|it| commit(it, it.short_id(), now)).collect(),
                has_more: log.more,
            })
        }
        Topic::Branches => server
            .ask::<methods::GitBranches>(NoParams {})
            .map(move |report| report.branches.iter().map(|it| branch(it, now)).collect()),
        Topic::Stash => server.ask::<methods::GitStash>(NoParams {}).map(move |report| {
            let stashes = report.stashes.iter().enumerate();
            stashes.map(|(index, it)| commit(it, &format!("stash@{{{index}}}"), now)).collect()
        }),
        Topic::Checkpoints => server
            .ask::<methods::Checkpoints>(NoParams {})
            .map(move |report| report.checkpoints.iter().map(|it| checkpoint(it, now)).collect()),
        Topic::Worktrees => server
            .ask::<methods::GitWorktrees>(NoParams {})
            .map(|report| report.worktrees.iter().map(worktree).collect()),
    }
}

fn change(GitChange { path, state, moved_from, staged, unstaged }: &GitChange) -> Item {
    let ink = match state {
        FileState::Added | FileState::Untracked => GOOD,
        FileState::Conflicted | FileState::Deleted => BAD,
        FileState::Modified | FileState::Renamed => DOUBTFUL,
    };
    let note = match (state, staged, unstaged) {
        (FileState::Conflicted, ..) => "in conflict",
        (FileState::Untracked, ..) => "untracked",
        (_, true, true) => "partly staged",
        (_, true, false) => "staged",
        (_, false, _) => "",
    };
    let from = moved_from.as_ref().map(|from| format!("from {from}")).unwrap_or_default();
    let label = row(PLAIN, path).aside(from).marked(ink.bold(), format!("{} ", state.letter()));
    Item { label, note: row(FAINT, note), target: Target::Change(path.clone()) }
}

pub(super) fn commit(commit: &Commit, name: &str, now: Duration) -> Item {
    Item {
        label: row(PLAIN, &commit.title).marked(DOUBTFUL, format!("{name} ")),
        note: row(FAINT, format!("{} · {}", age(commit.time, now), commit.author)),
        target: Target::Commit(commit.id.clone()),
    }
}

fn current(name: &str, is_current: bool) -> Row {
    row(if is_current { STRONG } else { PLAIN }, name).marked(GOOD, if is_current { "* " } else { "  " })
}

fn branch(Branch { name, current: is_current, remote, upstream, commit }: &Branch, now: Duration) -> Item {
    let tracking = match upstream {
        Some(it) if it.ahead + it.behind > 0 => format!("{} ↑{} ↓{}", it.name, it.ahead, it.behind),
        Some(it) => it.name.clone(),
        None => if *remote { "remote" } else { "" }.to_owned(),
    };
    let target = Target::Line { name: name.clone(), tip: Some(commit.id.clone()) };
    Item {
        label: current(name, *is_current).aside(tracking),
        note: row(FAINT, age(commit.time, now)),
        target,
    }
}

fn checkpoint(
    Checkpoint { id, title, time, changed_files, undone, missing }: &Checkpoint,
    now: Duration,
) -> Item {
    let state = match (missing, undone) {
        (Some(_), _) => "not saved".to_owned(),
        (None, true) => "undone".to_owned(),
        (None, false) => count(changed_files.len(), "file"),
    };
    Item {
        label: row(if *undone { FAINT } else { PLAIN }, title).marked(DOUBTFUL, format!("{id:>3} ")),
        note: row(FAINT, format!("{state} · {}", age(*time, now))),
        target: Target::Checkpoint { id: *id, is_undone: *undone },
    }
}

fn worktree(Worktree { path, branch, commit, current: is_current, locked, prunable }: &Worktree) -> Item {
    let states = [
        Some(branch.as_deref().unwrap_or("detached")),
        locked.then_some("locked"),
        prunable.then_some("its folder is gone"),
    ];
    let note = dotted(states);
    let target = Target::Line { name: path.clone(), tip: commit.as_ref().map(|it| it.id.clone()) };
    Item { label: current(path, *is_current), note: row(FAINT, note), target }
}
