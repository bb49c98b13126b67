//! The reports about the git repository, as plain text.

use purlin_protocol::git::{Branch, Commit, GitChange, GitDiffReport, GitLogReport, Upstream, Worktree};

use super::{ago, counted, left_out, listing};

pub fn status(branch: Option<&str>, changes: &[GitChange]) -> String {
    let head = branch.map_or("HEAD is detached".to_owned(), |branch| format!("On {branch}"));
    let line = |GitChange { path, state, moved_from, staged, unstaged }: &GitChange| {
        let from = moved_from.as_ref().map(|old| format!("{old} -> ")).unwrap_or_default();
        let stage = match (staged, unstaged) {
            (true, true) => "  (partly staged)",
            (true, false) => "  (staged)",
            (false, _) => "",
        };
        format!("{} {from}{path}{stage}", state.letter())
    };
    listing(format!("{head}, with {}", counted(changes.len(), "changed file")), changes.iter().map(line))
}

pub fn diff(GitDiffReport { message, diff, not_shown }: &GitDiffReport) -> String {
    let summary = match message {
        _ if diff.is_empty() && not_shown.is_empty() => "Nothing differs",
        Some(_) => "The commit's changes",
        None => "The uncommitted changes",
    };
    let diff = Some(diff.clone()).filter(|diff| !diff.is_empty());
    listing(summary.to_owned(), message.clone().into_iter().chain(diff).chain(not_shown.iter().map(left_out)))
}

pub fn log(GitLogReport { commits, more, .. }: &GitLogReport) -> String {
    let more = if *more { ", and there may be earlier ones" } else { "" };
    let line = |it: &Commit| format!("{}  {}  ({}, {})", it.short_id(), it.title, it.author, ago(it.time));
    listing(counted(commits.len(), "commit") + more, commits.iter().map(line))
}

pub fn branches(branches: &[Branch]) -> String {
    let width = branches.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
    let line = |Branch { name, current, upstream, commit, .. }: &Branch| {
        let upstream = upstream.as_ref().map(|Upstream { name, ahead, behind }| match (ahead, behind) {
            (0, 0) => format!("[{name}] "),
            _ => format!("[{name}: {ahead} ahead, {behind} behind] "),
        });
        format!(
            "{} {name:width$}  {}  {}{}",
            mark(*current),
            commit.short_id(),
            upstream.unwrap_or_default(),
            commit.title
        )
    };
    let noun = if branches.len() == 1 { "branch" } else { "branches" };
    listing(format!("{} {noun}", branches.len()), branches.iter().map(line))
}

pub fn stashes(stashes: &[Commit]) -> String {
    let line = |(index, it): (usize, &Commit)| format!("stash@{{{index}}}  {}  ({})", it.title, ago(it.time));
    listing(
        if stashes.is_empty() {
            "Nothing is stashed".to_owned()
        } else {
            format!("The stash holds {}", counted(stashes.len(), "change"))
        },
        stashes.iter().enumerate().map(line),
    )
}

pub fn worktrees(worktrees: &[Worktree]) -> String {
    let line = |Worktree { path, branch, commit, current, locked, prunable }: &Worktree| {
        let notes = [
            commit.as_ref().map(Commit::short_id),
            branch.as_deref().or(commit.as_ref().map(|_| "(detached)")),
            locked.then_some("(locked)"),
            prunable.then_some("(its folder is gone)"),
        ];
        notes
            .into_iter()
            .flatten()
            .fold(format!("{} {path}", mark(*current)), |line, note| line + "  " + note)
    };
    listing(counted(worktrees.len(), "worktree"), worktrees.iter().map(line))
}

fn mark(is_current: bool) -> char {
    if is_current { '*' } else { ' ' }
}
