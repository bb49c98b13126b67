//! What a transcript holds, and how each thing looks. Every row starts with a gutter.

use purlin_protocol::failure::Failure;
use purlin_protocol::run::{
    Action, Approval, ApprovalResponse, Decision, Flag, GraphResult, Outcome, TaskResult,
};

use super::call::Call;
use crate::canvas::Canvas;
use crate::pane::Applied;
use crate::report;
use crate::text::code::Listing;
use crate::text::words::{count, dotted, rounded, task_summary};
use crate::text::{Row, Shown, diff, markdown, row, rows};
use crate::tokens::{
    ACCENT, ALARM, BAD, Band, COMMENT, DOUBTFUL, FAINT, GUTTER, PLACE, PLAIN, RULE, STRONG, Status,
};

/// How much of each kind stays in sight when it is folded.
const TASK_LINES: usize = 12;
const RESULT_LINES: usize = 16;
const DIFF_LINES: usize = 12;
const BAR_WIDTH: u64 = 24;

pub(super) enum Entry {
    Welcome,
    Task(String),
    /// A model's, in Markdown.
    Reply(String),
    /// Purlin's own reply.
    Said(String),
    Thought(String),
    Call(Box<Call>),
    Approval {
        approval: Box<Approval>,
        verdict: Option<ApprovalResponse>,
    },
    Result(Box<GraphResult>),
    Download {
        model: String,
        done: u64,
        total: u64,
        status: Status,
    },
    Notice {
        message: String,
        is_loud: bool,
    },
    /// How the user's own change went, or a task of a stored conversation.
    Outcome(Status, String),
    Ending(Box<TaskResult>),
}

pub(super) struct Look<'a> {
    pub columns: usize,
    pub is_unfolded: bool,
    pub listings: &'a mut Vec<Listing>,
}

pub(super) fn status_of(result: &TaskResult) -> Status {
    match result.outcome {
        _ if result.flags.contains(&Flag::Cancelled) => Status::Stopped,
        Outcome::Failed if result.flags == [Flag::NotApproved] => Status::Stopped,
        Outcome::Done if result.flags.is_empty() => Status::Done,
        Outcome::Done | Outcome::NeedsReview => Status::Doubtful,
        Outcome::Failed | Outcome::Misconfigured => Status::Failed,
    }
}

impl Entry {
    pub(super) fn notice(message: &str) -> Self {
        Self::Notice { message: message.to_owned(), is_loud: false }
    }

    pub(super) fn applied(applied: &Result<Applied, Failure>) -> Self {
        let (status, text) = match applied {
            Err(failure) => (Status::Failed, failure.message.clone()),
            Ok(Applied::Rejection(report)) => {
                (report.failure().map_or(Status::Done, |_| Status::Failed), report.text.clone())
            }
            Ok(Applied::Plan(plan)) if !plan.applied => (Status::Failed, "Nothing was changed.".to_owned()),
            Ok(Applied::Plan(plan)) => {
                let done = format!(
                    "{} {} in {}.",
                    plan.verbs().1,
                    plan.change(),
                    count(plan.changed_files.len(), "file")
                );
                match plan.left_to_review() {
                    0 if plan.complete => (Status::Done, done + " /undo takes it back."),
                    0 => (Status::Doubtful, done + " Some places are not covered."),
                    left => {
                        (Status::Doubtful, format!("{done} {} left as before.", count(left, "doubtful site")))
                    }
                }
            }
        };
        Self::Outcome(status, text)
    }

    /// Whether Enter does something with it.
    pub(super) fn opens(&self) -> bool {
        match self {
            Self::Thought(_) | Self::Result(_) => true,
            Self::Task(text) => text.lines().nth(TASK_LINES).is_some(),
            Self::Call(call) => !call.output.is_empty() || call.error.is_some(),
            Self::Approval { approval, .. } => matches!(approval.action, Action::Edit { .. }),
            Self::Ending(ending) => ending.checkpoint.is_some(),
            _ => false,
        }
    }

    pub(super) fn is_animated(&self) -> bool {
        matches!(self, Self::Call(call) if call.status == Status::Working)
            || matches!(self, Self::Download { status: Status::Working, .. })
    }

    /// Whether it follows `above` with no gap.
    pub(super) fn goes_on_from(&self, above: &Self) -> bool {
        matches!(
            (above, self),
            (Self::Call(_) | Self::Thought(_), Self::Call(_) | Self::Approval { .. })
                | (Self::Notice { .. }, Self::Notice { .. })
        )
    }

    pub(super) fn rows(&self, look: Look, canvas: &mut Canvas) -> Vec<Row> {
        let limit = |lines: usize| if look.is_unfolded { usize::MAX } else { lines };
        let (sign, rows) = match self {
            Self::Welcome => (None, welcome()),
            Self::Task(text) => {
                let lines = first(rows(STRONG, text), limit(TASK_LINES)).into_iter().enumerate();
                return lines
                    .map(|(index, it)| {
                        it.marked(ACCENT, if index == 0 { "› " } else { "  " }).on(Band::Panel)
                    })
                    .collect();
            }
            Self::Reply(text) => {
                (None, markdown::render(text, look.columns.saturating_sub(GUTTER), look.listings))
            }
            Self::Said(text) => (None, rows(PLAIN, text.trim_end())),
            Self::Thought(text) if look.is_unfolded => {
                (None, [vec![row(COMMENT, "Thinking ▾")], rows(COMMENT, text.trim())].concat())
            }
            Self::Thought(text) => {
                let latest = row(COMMENT, "Thinking ▸ ")
                    .then(COMMENT, text.trim().lines().next_back().unwrap_or_default());
                (None, vec![latest.clipped(look.columns.saturating_sub(GUTTER))])
            }
            Self::Call(call) => (Some(call.status), call.rows(&look)),
            Self::Approval { approval, verdict } => {
                (None, approval_rows(approval, verdict, limit(DIFF_LINES)))
            }
            Self::Result(result) => (None, result_rows(result, &look)),
            Self::Download { model, done, total, status } => (Some(*status), download(model, *done, *total)),
            Self::Notice { message, is_loud: true } => {
                (Some(Status::Doubtful), vec![row(ALARM, " WARNING ").then(STRONG, format!(" {message}"))])
            }
            Self::Notice { message, .. } => (Some(Status::Doubtful), rows(DOUBTFUL, message)),
            Self::Outcome(status, text) => {
                (Some(*status), rows(if *status == Status::Failed { BAD } else { PLAIN }, text))
            }
            Self::Ending(result) => (Some(status_of(result)), ending(result)),
        };
        let gutter = |(index, line): (usize, Row)| match sign.filter(|_| index == 0) {
            Some(status) => canvas.signed(status, line),
            None => line.indented(GUTTER),
        };
        rows.into_iter().enumerate().map(gutter).collect()
    }
}

/// At most `limit` rows, the last of which says how many are folded away.
fn first(mut rows: Vec<Row>, limit: usize) -> Vec<Row> {
    if rows.len() > limit {
        let folded = rows.split_off(limit - 1).len();
        rows.push(row(FAINT, format!("▸ {folded} more lines")));
    }
    rows
}

fn welcome() -> Vec<Row> {
    let example = |text: &str| row(PLACE, text).indented(GUTTER);
    vec![
        Row::default(),
        row(ACCENT.bold(), "Purlin").then(FAINT, " knows your code's graph."),
        Row::default(),
        row(PLAIN, "These need no model:"),
        example("who calls @Name"),
        example("rename @Name to NewName"),
        example("find dead code"),
        Row::default(),
        row(PLAIN, "Anything else goes to a model, which ").then(PLACE, "/model").then(PLAIN, " chooses."),
        row(PLAIN, "What a task changes, ").then(PLACE, "/undo").then(PLAIN, " takes back."),
    ]
}

/// Until it is answered, nothing of it is folded.
fn approval_rows(approval: &Approval, verdict: &Option<ApprovalResponse>, limit: usize) -> Vec<Row> {
    let exactly = match (&approval.action, verdict) {
        (Action::Edit { diff, .. }, _) => diff::numbered(diff, ""),
        (Action::Command { command: text } | Action::Fetch { url: text }, None) => {
            text.split('\n').map(|line| row(PLAIN, line).indented(1).on(Band::Panel)).collect()
        }
        (Action::Command { .. } | Action::Fetch { .. }, Some(_)) => Vec::new(),
    };
    let Some(ApprovalResponse { decision, rejected, pick, comment }) = verdict else { return exactly };
    let notes = [
        (*decision == Decision::Always).then(|| "always allowed".to_owned()),
        (*decision == Decision::Deny)
            .then(|| comment.as_ref().map_or("denied".to_owned(), |it| format!("denied: {it}"))),
        (*decision == Decision::Unanswered).then(|| "not answered".to_owned()),
        (*decision == Decision::Allow && !rejected.is_empty())
            .then(|| format!("{} left out", count(rejected.len(), "hunk"))),
        (!pick.is_empty()).then(|| format!("{} added", count(pick.len(), "doubtful site"))),
    ];
    let note = dotted(notes);
    [first(exactly, limit), rows(DOUBTFUL, &note)].concat()
}

fn result_rows(result: &GraphResult, look: &Look) -> Vec<Row> {
    let mut page = match (result, result.plan()) {
        (GraphResult::Context(report), _) if !look.is_unfolded => {
            return vec![row(FAINT, format!("Context: {} ▸", count(report.symbols.len(), "symbol")))];
        }
        (_, Some(plan)) if !plan.conflicts.is_empty() => return report::plan(plan),
        (_, Some(plan)) => report::plan_around(plan, Vec::new()),
        (_, None) => report::graph_result(result),
    };
    page.retain(|row| row.shown != Shown::InPrint);
    if !look.is_unfolded {
        // The tally is last, and says what is in doubt.
        let last_section = page.iter().rposition(Row::is_empty).map_or(0, |gap| gap + 1);
        let tally = page.split_off(last_section.max(page.len().saturating_sub(2)));
        let lines = first(page, RESULT_LINES)
            .into_iter()
            .map(|line| line.clipped(look.columns.saturating_sub(GUTTER)));
        page = lines.chain(tally).collect();
    }
    let is_open = matches!(result, GraphResult::Rename(plan) if !plan.applied);
    page.extend(is_open.then(|| row(FAINT, "ctrl+g reviews and applies it")));
    page
}

fn download(model: &str, done: u64, total: u64) -> Vec<Row> {
    let part = |whole: u64| done.min(total).saturating_mul(whole).checked_div(total).unwrap_or(0);
    let bar = row(ACCENT, "━".repeat(part(BAR_WIDTH) as usize))
        .then(RULE, "─".repeat((BAR_WIDTH - part(BAR_WIDTH)) as usize));
    let amount = format!("{}B of {}B", rounded(done), rounded(total));
    vec![
        row(PLAIN, format!("Downloading {model}")),
        bar.then(PLAIN, format!(" {}%", part(100))).aside(amount),
    ]
}

fn ending(result: &TaskResult) -> Vec<Row> {
    let error = result.error.as_ref().filter(|_| !result.flags.contains(&Flag::Cancelled));
    let mut lines = rows(BAD, error.map_or("", |error| &error.message));
    let findings = result.findings.iter();
    lines.extend(
        findings.map(|it| {
            row(PLACE, format!("{}:{}", it.path, it.line)).then(PLAIN, format!("  {}", it.message))
        }),
    );
    if lines.is_empty() || (result.command.is_none() && result.outcome != Outcome::Misconfigured) {
        lines.push(task_summary(result));
    }
    lines.extend(
        result
            .checkpoint
            .map(|id| row(FAINT, format!("ctrl+g reviews the changes, and /undo {id} takes them back"))),
    );
    lines
}
