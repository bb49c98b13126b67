//! What is shown under the list: the diff of a change, a commit or a task, or the commits of a branch.

use std::time::Duration;

use purlin_protocol::checkpoints::{ChangesReport, UndoParams};
use purlin_protocol::failure::Failure;
use purlin_protocol::git::{GitDiffParams, GitDiffReport, GitLogParams, GitLogReport};
use purlin_protocol::methods;
use ratatui::layout::Rect;

use super::topic::commit;
use crate::canvas::Canvas;
use crate::pane::Context;
use crate::report::not_shown;
use crate::report::sections::join;
use crate::server::Remote;
use crate::text::{Row, diff, row, rows};
use crate::tokens::{FAINT, PLACE, PLAIN, STRONG};
use crate::widgets::{Pager, placeholder};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Change(String),
    Commit(String),
    /// A branch or a worktree.
    Line {
        name: String,
        tip: Option<String>,
    },
    Checkpoint {
        id: u32,
        is_undone: bool,
    },
}

#[derive(Default)]
pub(super) struct Detail {
    target: Option<Target>,
    pub pager: Pager,
    awaited: Remote<Vec<Row>>,
    answer: Option<Result<(), Failure>>,
}

impl Detail {
    /// Also takes up an answer that has come.
    pub(super) fn show(&mut self, target: Option<Target>, cx: &Context) {
        if self.target != target {
            *self = Self { target, ..Self::default() };
            self.refresh(cx);
        }
        if let Some(answer) = self.awaited.take() {
            self.pager.replace(answer.clone().unwrap_or_default());
            self.answer = Some(answer.map(drop));
        }
    }

    pub(super) fn refresh(&mut self, cx: &Context) {
        let diff =
            |revision, path| cx.server.ask::<methods::GitDiff>(GitDiffParams { revision, path }).map(of_diff);
        let now = cx.now;
        self.awaited = match self.target.clone() {
            Some(Target::Change(path)) => diff(None, Some(path)),
            Some(Target::Commit(id)) => diff(Some(id), None),
            Some(Target::Line { tip: revision @ Some(_), .. }) => {
                let params = GitLogParams { revision, ..GitLogParams::default() };
                cx.server.ask::<methods::GitLog>(params).map(move |log| of_log(&log, now))
            }
            Some(Target::Checkpoint { id, .. }) => {
                cx.server.ask::<methods::Changes>(UndoParams { checkpoint: Some(id) }).map(of_changes)
            }
            Some(Target::Line { tip: None, .. }) | None => return self.answer = Some(Ok(())),
        };
    }

    pub(super) fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        if self.pager.rows().is_empty() {
            let line = placeholder(canvas, self.answer.as_ref(), "There is no text to show.");
            canvas.paragraph(area, [line]);
        }
        self.pager.draw(canvas, area);
    }
}

fn of_diff(report: GitDiffReport) -> Vec<Row> {
    let message = report.message.unwrap_or_default();
    let (title, body) = message.trim_end().split_once('\n').unwrap_or((message.trim_end(), ""));
    join([
        [rows(STRONG, title), rows(PLAIN, body)].concat(),
        diff::numbered(&report.diff, ""),
        not_shown(&report.not_shown),
    ])
}

fn of_log(log: &GitLogReport, now: Duration) -> Vec<Row> {
    let items = log.commits.iter().map(|it| commit(it, it.short_id(), now));
    items
        .map(|item| item.label.aside(item.note.text()))
        .chain(log.more.then(|| row(FAINT, "and earlier ones")))
        .collect()
}

fn of_changes(changes: ChangesReport) -> Vec<Row> {
    let hunks = changes.files.iter().flat_map(|file| file.hunks.iter().map(move |hunk| (&file.path, hunk)));
    let hunks = hunks.map(|(path, hunk)| {
        let state = if changes.reverted.contains(&hunk.id) { "taken back" } else { "" };
        let head = row(PLACE.bold(), format!("{path}:{}", hunk.new_line)).aside(state);
        [vec![head], diff::numbered(&hunk.diff, path)].concat()
    });
    join(hunks.chain([not_shown(&changes.not_shown)]))
}
