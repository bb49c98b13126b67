//! The tools that the user calls from a view. One goes on when its view is left, and says how it went.

use purlin_protocol::capabilities::{ToolParams, ToolReport};
use purlin_protocol::methods;
use serde_json::Value;

use crate::overlays::Page;
use crate::pane::{Action, Context, Telling};
use crate::server::Remote;
use crate::text::rows;
use crate::tokens::{DOUBTFUL, PLAIN};

/// A longer message would be cut off where the hints are.
const FLASH_BYTES: usize = 70;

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

    pub(super) fn update(&mut self, cx: &mut Context) {
        self.0.retain_mut(|(errand, telling)| {
            let Some(answer) = errand.take() else { return true };
            cx.flash = None;
            match (answer, telling) {
                (Ok(_), Telling::Quiet) => {}
                (Ok(report), Telling::FirstLine) => {
                    cx.flash(report.result.lines().next().unwrap_or_default())
                }
                (Ok(report), Telling::Whole) => cx.push(Page::new(rows(PLAIN, &report.result))),
                (Err(failure), _) if failure.message.len() <= FLASH_BYTES => cx.flash(failure.message),
                (Err(failure), _) => cx.push(Page::new(rows(DOUBTFUL, &failure.message))),
            }
            cx.act(Action::Changed);
            false
        });
    }
}
