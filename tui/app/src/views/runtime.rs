//! Runtime: what runs in the background or on a schedule, and what helpers have left, with the jobs that have ended in the rail.

mod item;

use purlin_protocol::methods;
use purlin_protocol::runtime::{JobEntry, RuntimeParams, RuntimeReport};
use ratatui::layout::Rect;
use serde_json::json;

use crate::canvas::{Canvas, split_top};
use crate::input::Key;
use crate::overlays::Form;
use crate::pane::{Binding, Context, Outcome, Pane, Section, Telling, View, bind, hint};
use crate::server::Live;
use crate::text::row;
use crate::text::words::age;
use crate::tokens::{BAD, FAINT, GUTTER, PLAIN, Status};
use crate::widgets::{List, Pager, draw_placeholder, list_over_details, tabs};
use item::Item;

type Items = for<'a> fn(&'a RuntimeReport) -> Vec<Item<'a>>;

/// Each with what is said when it has nothing.
const TABS: [(&str, &str, Items); 4] = [
    ("Processes", "Nothing runs. Press r to run a command", |it| {
        it.processes.iter().map(Item::Process).collect()
    }),
    ("Browser tabs", "No page is open", |it| it.tabs.iter().map(Item::Page).collect()),
    ("Worktrees", "No helper has left one", |it| it.worktrees.iter().map(Item::Worktree).collect()),
    ("Automations", "Nothing is scheduled. Press n to add one", |it| {
        it.automations.iter().map(Item::Automation).collect()
    }),
];

const BINDINGS: &[Binding] = &[
    hint("← →", "Go to the next tab"),
    hint("↑ ↓", "Move in the list"),
    hint("pgup pgdn", "Scroll the details"),
    bind(Key::Char('r'), "r", "Run a command"),
    bind(Key::Enter, "enter", "Type into, show, review or run this one"),
    bind(Key::Char('x'), "x", "Stop, close, discard or delete it"),
    bind(Key::Char('c'), "c", "Send this process Ctrl+C"),
    bind(Key::Char('i'), "i", "Integrate this worktree"),
    bind(Key::Char('n'), "n", "Add an automation"),
    bind(Key::Char('p'), "p", "Pause or resume this automation"),
    bind(Key::Char('e'), "e", "Change its schedule"),
];

#[derive(Default)]
pub(crate) struct Runtime {
    report: Live<RuntimeReport>,
    tab: usize,
    list: List,
    /// The tab and the line that `details` is about.
    described: Option<(usize, usize)>,
    details: Pager,
    /// The id of the newest process that has been seen.
    newest: u32,
}

impl Runtime {
    fn items(&self, tab: usize) -> Vec<Item<'_>> {
        self.report.remote.get().map(TABS[tab].2).unwrap_or_default()
    }

    fn chosen(&self) -> Option<Item<'_>> {
        self.items(self.tab).get(self.list.index).copied()
    }

    fn params(&self) -> RuntimeParams {
        RuntimeParams {
            process: if let Some(Item::Process(it)) = self.chosen() { Some(it.id) } else { None },
        }
    }

    fn turn(&mut self, steps: usize) {
        (self.tab, self.list.index) = ((self.tab + steps) % TABS.len(), 0);
    }

    fn take_in(&mut self, cx: &Context) {
        let Some(report) = self.report.remote.get() else { return };
        let output = report.output.as_deref().unwrap_or_default();
        let details = self.chosen().map(|it| it.details(output, cx.now)).unwrap_or_default();
        self.details.replace(details);
        if let Some(newest) = report.processes.last().filter(|it| it.id > self.newest && self.tab == 0) {
            (self.newest, self.list.index) = (newest.id, report.processes.len() - 1);
        }
    }
}

impl Pane for Runtime {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        match key.as_motion() {
            Key::Right | Key::Tab => self.turn(1),
            Key::Left | Key::BackTab => self.turn(TABS.len() - 1),
            Key::Char('r') => {
                self.tab = 0;
                let arguments = |command| json!({"command": command, "seconds": 0});
                cx.push(Form::for_call("Run a command", ("process_start", Telling::Quiet), arguments))
            }
            Key::Char('n') => {
                self.tab = TABS.len() - 1;
                item::new_automation(cx);
            }
            key @ (Key::PageUp | Key::PageDown | Key::Wheel(_)) => return self.details.key(key).into(),
            key if self.chosen().is_some_and(|it| it.key(key, cx)) => {}
            key => {
                let length = self.items(self.tab).len();
                return self.list.key(key, length).into();
            }
        }
        Outcome::Used
    }

    fn update(&mut self, cx: &mut Context) -> Outcome {
        let params = self.params();
        if self.report.update(cx.now, || cx.server.ask::<methods::Runtime>(params)) {
            self.take_in(cx);
        }
        let chosen = self.chosen().map(|_| (self.tab, self.list.index));
        if std::mem::replace(&mut self.described, chosen) != chosen {
            let params = self.params();
            self.details = if params.process.is_some() { Pager::following() } else { Pager::default() };
            self.report.remote.renew(cx.server.ask::<methods::Runtime>(params));
        }
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.report.keep_fresh(canvas);
        let (top, area) = split_top(area, 1);
        let titles =
            TABS.iter().enumerate().map(|(tab, (title, ..))| format!("{title} {}", self.items(tab).len()));
        canvas.row(top, &tabs(titles, self.tab, top.width));
        let (items, now) = (self.report.remote.get().map(TABS[self.tab].2).unwrap_or_default(), canvas.now);
        if items.is_empty() {
            return draw_placeholder(canvas, area, self.report.remote.answer(), TABS[self.tab].1);
        }
        let [above, rule, below] = list_over_details(area, items.len(), 3);
        self.list.draw(canvas, above, (items.len(), true), |index, columns| items[index].line(columns, now));
        canvas.rule(rule, row(FAINT, format!("{} of {}", self.list.index + 1, items.len())));
        self.details.draw(canvas, below);
    }

    fn hints(&self) -> Vec<Binding> {
        let own = self.chosen().map(Item::hints).unwrap_or_default();
        [own, vec![hint("r", "run"), hint("←→", "tab"), hint("n", "automate"), hint("ctrl+t", "jobs")]]
            .concat()
    }
}

impl View for Runtime {
    fn title(&self) -> &'static str {
        "Runtime"
    }

    fn bindings(&self) -> &'static [Binding] {
        BINDINGS
    }

    fn rail(&self, canvas: &mut Canvas) -> Vec<Section> {
        let mut lines = Vec::new();
        for JobEntry { command, started, duration_ms, ending, ok } in
            self.report.remote.get().iter().flat_map(|it| &it.jobs)
        {
            lines.push(canvas.signed(if *ok { Status::Done } else { Status::Failed }, row(PLAIN, command)));
            let when = format!("{:.1}s, {}", *duration_ms as f64 / 1000.0, age(*started, canvas.now));
            lines.push(
                row(BAD, if *ok { String::new() } else { format!("{ending} ") })
                    .then(FAINT, when)
                    .indented(GUTTER),
            );
        }
        vec![Section::new("Jobs", lines).or("none yet")]
    }

    fn refresh(&mut self, _: &mut Context) {
        self.report.ask_soon();
    }
}
