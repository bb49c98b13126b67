//! One line of the runtime's lists: how it is shown, and what its keys do.

use std::time::Duration;

use purlin_protocol::delegation::{AutomationEntry, WorktreeEntry};
use purlin_protocol::runtime::{ProcessEntry, TabEntry};
use serde_json::{Value, json};

use crate::input::Key;
use crate::overlays::{Confirm, Form};
use crate::pane::Telling::{FirstLine, Quiet, Whole};
use crate::pane::{Action, Binding, Context, hint};
use crate::report::delegation;
use crate::text::{Row, row};
use crate::tokens::{FAINT, GOOD, PLAIN};
use crate::views::BROWSER;

const SCHEDULES: &str = "every 15m, at 2031-03-14 09:30, in 20m, or a cron line";

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Process(&'a ProcessEntry),
    Page(&'a TabEntry),
    Worktree(&'a WorktreeEntry),
    Automation(&'a AutomationEntry),
}

impl Item<'_> {
    pub(super) fn line(self, columns: usize, now: Duration) -> Row {
        let (name, standing) = match self {
            Self::Process(it) => (
                row(FAINT, format!("{} ", it.id)).then(PLAIN, &it.command),
                it.ending.as_ref().map_or(row(GOOD, "running"), |ending| row(FAINT, ending)),
            ),
            Self::Page(it) => {
                (row(PLAIN, &it.title).aside(&it.url), row(GOOD, if it.current { "current" } else { "" }))
            }
            Self::Worktree(it) => (row(PLAIN, &it.name).aside(&it.title), delegation::worktree_state(it)),
            Self::Automation(it) => {
                (row(PLAIN, &it.name).aside(&it.schedule), delegation::automation_state(it, now))
            }
        };
        name.before(standing, columns)
    }

    /// `output` is that of the process.
    pub(super) fn details(self, output: &str, now: Duration) -> Vec<Row> {
        match self {
            Self::Process(_) => crate::text::rows(PLAIN, output),
            Self::Page(_) => Vec::new(),
            Self::Worktree(it) => delegation::worktree(it),
            Self::Automation(it) => delegation::automation(it, now),
        }
    }

    /// Says whether `key` is one of its own.
    pub(super) fn key(self, key: Key, cx: &mut Context) -> bool {
        match (self, key) {
            (Self::Process(&ProcessEntry { id, .. }), Key::Enter) => {
                let arguments = move |text| json!({"id": id, "text": text, "seconds": 0});
                cx.push(Form::for_call("Type a line", ("process_write", Quiet), arguments))
            }
            (Self::Process(it), Key::Char('c')) => {
                cx.call("process_write", json!({"id": it.id, "text": "\u{3}", "seconds": 0}), Quiet)
            }
            (Self::Process(it), Key::Char('x')) => cx.call("process_stop", json!({"id": it.id}), Quiet),
            (Self::Page(it), Key::Char('x')) => cx.call("browser_tabs", json!({"close": it.id}), Quiet),
            (Self::Page(it), Key::Enter) => {
                cx.call("browser_tabs", json!({"switch": it.id}), Quiet);
                cx.act(Action::Show(BROWSER));
            }
            (Self::Worktree(it), Key::Enter) => cx.call("worktree_review", json!({"name": it.name}), Whole),
            (Self::Worktree(it), Key::Char('i')) => confirm("Integrate", "worktree_integrate", &it.name, cx),
            (Self::Worktree(it), Key::Char('x')) => confirm("Discard", "worktree_discard", &it.name, cx),
            (Self::Automation(it), Key::Enter) => confirm("Run", "automation_run", &it.name, cx),
            (Self::Automation(it), Key::Char('x')) => confirm("Delete", "automation_delete", &it.name, cx),
            (Self::Automation(it), Key::Char('p')) => cx.call(
                if it.paused { "automation_resume" } else { "automation_pause" },
                json!({"name": it.name}),
                FirstLine,
            ),
            (Self::Automation(it), Key::Char('e')) => {
                ask_when("automation_edit", json!({"name": it.name}), cx)
            }
            _ => return false,
        }
        true
    }

    pub(super) fn hints(self) -> Vec<Binding> {
        match self {
            Self::Process(ProcessEntry { ending: Some(_), .. }) => Vec::new(),
            Self::Process(_) => vec![hint("enter", "type"), hint("c", "ctrl+c"), hint("x", "stop")],
            Self::Page(_) => vec![hint("enter", "show"), hint("x", "close")],
            Self::Worktree(_) => vec![hint("enter", "review"), hint("i", "integrate"), hint("x", "discard")],
            Self::Automation(it) => {
                let pause = hint("p", if it.paused { "resume" } else { "pause" });
                vec![hint("enter", "run now"), pause, hint("e", "schedule"), hint("x", "delete")]
            }
        }
    }
}

fn confirm(verb: &str, tool: &'static str, name: &str, cx: &mut Context) {
    cx.push(Confirm::for_call(&format!("{verb} {name}?"), tool, json!({"name": name})));
}

/// Asks for its name, its job and its schedule in turn.
pub(super) fn new_automation(cx: &mut Context) {
    cx.push(Form::new("Name the automation", Vec::new(), |name, cx| {
        let Some(name) = name else { return };
        let notes = vec![row(
            FAINT,
            "A task for the agent, or ! and a command. It may do only what your rules allow now.",
        )];
        cx.push(Form::new("What is it to do?", notes, move |job, cx| {
            let Some(job) = job else { return };
            let (field, text) =
                job.strip_prefix('!').map_or(("prompt", &*job), |command| ("command", command.trim()));
            ask_when("automation_create", json!({"name": name, field: text}), cx);
        }));
    }));
}

fn ask_when(tool: &'static str, arguments: Value, cx: &mut Context) {
    cx.push(Form::new("When is it to run?", vec![row(FAINT, SCHEDULES)], move |when, cx| {
        let Some(when) = when else { return };
        let (field, text) = match when.split_once(' ') {
            Some((word @ ("every" | "at"), rest)) => (word, rest),
            Some(("in", _)) => ("at", &*when),
            _ => ("cron", &*when),
        };
        let mut arguments = arguments.clone();
        arguments[field] = text.into();
        cx.call(tool, arguments, FirstLine);
    }));
}
