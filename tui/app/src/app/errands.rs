//! The tools that the user calls from a view. One goes on when its view is left, and says how it went.

use purlin_protocol::capabilities::{ToolParams, ToolReport};
use purlin_protocol::failure::Failure;
use purlin_protocol::methods;
use purlin_protocol::run::{Action as Step, Approval, ApprovalResponse, Decision};
use serde_json::Value;

use crate::overlays::{Confirm, Page};
use crate::pane::{Action, Context, Telling};
use crate::server::Remote;
use crate::text::{row, rows};
use crate::tokens::{BAD, DOUBTFUL, GOOD, Ink, PLAIN};

/// A longer message is something to scroll through, and gets a page.
const FLASH_BYTES: usize = 400;
const FLASH_LINES: usize = 4;

#[derive(Default)]
pub(super) struct Errands(Vec<(Remote<ToolReport>, Telling)>);

impl Errands {
    pub(super) fn start(&mut self, tool: &str, arguments: Value, telling: Telling, cx: &mut Context) {
        let params = ToolParams { name: tool.to_owned(), arguments, yes: true, ..ToolParams::default() };
        self.0.push((cx.server.ask::<methods::Tool>(params), telling));
        if telling != Telling::Quiet {
            cx.flash("Working…");
        }
    }

    /// Whether a question from the server is an errand's. During a task, the chat takes them all.
    pub(super) fn is_asking(&self, cx: &Context) -> bool {
        !self.0.is_empty() && cx.standing.since.is_none()
    }

    pub(super) fn update(&mut self, cx: &mut Context) {
        self.0.retain_mut(|(errand, telling)| {
            let Some(answer) = errand.take() else { return true };
            cx.flash = None;
            match (answer, telling) {
                (Ok(_), Telling::Quiet) => {}
                (Ok(report), Telling::FirstLine) => {
                    cx.flash(report.result.lines().next().unwrap_or_default())
                }
                (Ok(report), Telling::Whole) => {
                    cx.push(Page::new(report.result.lines().map(|it| row(ink_of(it), it)).collect()))
                }
                (Err(Failure { message, .. }), _)
                    if message.len() <= FLASH_BYTES && message.lines().count() <= FLASH_LINES =>
                {
                    cx.flash(message)
                }
                (Err(failure), _) => cx.push(Page::new(rows(DOUBTFUL, &failure.message))),
            }
            cx.act(Action::Changed);
            false
        });
    }
}

pub(super) fn ask(id: Value, Approval { title, reason, action, .. }: Approval, cx: &mut Context) {
    let (Step::Command { command: what } | Step::Fetch { url: what } | Step::Edit { diff: what, .. }) =
        action;
    let notes = [rows(PLAIN, &what), rows(DOUBTFUL, &reason.unwrap_or_default())].concat();
    cx.push(Confirm::new(&format!("{title}?"), notes, move |agreed, cx| {
        cx.server.respond(
            id.clone(),
            ApprovalResponse::from(if agreed.is_some() { Decision::Allow } else { Decision::Deny }),
        )
    }));
}

/// A review is mostly a diff.
fn ink_of(line: &str) -> Ink {
    match line.as_bytes().first() {
        Some(b'+') => GOOD,
        Some(b'-') => BAD,
        _ => PLAIN,
    }
}
