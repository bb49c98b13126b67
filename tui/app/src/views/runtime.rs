//! Runtime: what runs in the background, with the jobs that have ended in the rail.

use purlin_protocol::methods;
use purlin_protocol::runtime::{JobEntry, ProcessEntry, RuntimeParams, RuntimeReport, TabEntry};
use ratatui::layout::Rect;
use serde_json::json;

use super::BROWSER;
use crate::canvas::{Canvas, split_top};
use crate::input::Key;
use crate::overlays::Form;
use crate::pane::{Action, Attention, Binding, Context, Outcome, Pane, Section, Telling, View, bind, hint};
use crate::server::Live;
use crate::text::words::age;
use crate::text::{Row, row, rows};
use crate::tokens::{BAD, FAINT, GOOD, GUTTER, PLAIN, Status};
use crate::widgets::{List, Pager, placeholder, tabs};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Processes,
    Browser,
    Automations,
}

/// Each with what is said when it has nothing.
const TABS: [(Tab, &str, &str); 3] = [
    (Tab::Processes, "Processes", "Nothing runs. Press r to run a command"),
    (Tab::Browser, "Browser tabs", "No page is open"),
    (Tab::Automations, "Automations", "No automation is set up"),
];

const BINDINGS: &[Binding] = &[
    hint("← →", "Go to the next tab"),
    hint("↑ ↓", "Move in the list"),
    hint("pgup pgdn", "Scroll the output"),
    bind(Key::Char('r'), "r", "Run a command"),
    bind(Key::Enter, "enter", "Type a line into this process, or show this page"),
    bind(Key::Char('c'), "c", "Send this process Ctrl+C"),
    bind(Key::Char('x'), "x", "Stop this process, or close this page"),
];

#[derive(Default)]
pub(crate) struct Runtime {
    report: Live<RuntimeReport>,
    tab: Tab,
    list: List,
    /// The process whose output has been asked for, and the newest that has been seen.
    followed: Option<u32>,
    newest: u32,
    output: Pager,
}

impl Runtime {
    fn length(&self, tab: Tab) -> usize {
        self.report.remote.get().map_or(0, |report| match tab {
            Tab::Processes => report.processes.len(),
            Tab::Browser => report.tabs.len(),
            Tab::Automations => 0,
        })
    }

    fn process(&self) -> Option<&ProcessEntry> {
        self.report.remote.get()?.processes.get(self.list.index).filter(|_| self.tab == Tab::Processes)
    }

    fn page(&self) -> Option<&TabEntry> {
        self.report.remote.get()?.tabs.get(self.list.index).filter(|_| self.tab == Tab::Browser)
    }

    fn turn(&mut self, steps: usize) {
        (self.tab, self.list.index) = (TABS[(self.tab as usize + steps) % TABS.len()].0, 0);
    }

    fn on_chosen(&self, key: Key, cx: &mut Context) -> bool {
        match (key, self.process().map(|it| it.id), self.page().map(|it| it.id)) {
            (Key::Enter, Some(id), _) => {
                let arguments = move |text| json!({"id": id, "text": text, "seconds": 0});
                cx.push(Form::for_call("Type a line", ("process_write", Telling::Quiet), arguments))
            }
            (Key::Char('c'), Some(id), _) => {
                cx.call("process_write", json!({"id": id, "text": "\u{3}", "seconds": 0}), Telling::Quiet)
            }
            (Key::Char('x'), Some(id), _) => cx.call("process_stop", json!({"id": id}), Telling::Quiet),
            (Key::Char('x'), _, Some(id)) => cx.call("browser_tabs", json!({"close": id}), Telling::Quiet),
            (Key::Enter, _, Some(id)) => {
                cx.call("browser_tabs", json!({"switch": id}), Telling::Quiet);
                cx.act(Action::Show(BROWSER));
            }
            _ => return false,
        }
        true
    }

    fn take_in(&mut self) {
        let Some(report) = self.report.remote.get() else { return };
        self.output.replace(rows(PLAIN, report.output.as_deref().unwrap_or_default()));
        if let Some(newest) = report.processes.last().filter(|it| it.id > self.newest) {
            self.newest = newest.id;
            (self.tab, self.list.index) = (Tab::Processes, report.processes.len() - 1);
        }
    }
}

fn line(report: &RuntimeReport, tab: Tab, index: usize, columns: usize) -> Row {
    if tab == Tab::Browser {
        let page = &report.tabs[index];
        return row(PLAIN, &page.title)
            .aside(&page.url)
            .against(row(GOOD, if page.current { "current" } else { "" }), columns);
    }
    let process = &report.processes[index];
    let standing = process.ending.as_ref().map_or(row(GOOD, "running"), |ending| row(FAINT, ending));
    let name = row(FAINT, format!("{} ", process.id)).then(PLAIN, &process.command);
    name.clipped(columns.saturating_sub(standing.width() + 2)).against(standing, columns)
}

impl Pane for Runtime {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        match key.as_motion() {
            Key::Right | Key::Tab => self.turn(1),
            Key::Left | Key::BackTab => self.turn(TABS.len() - 1),
            Key::Char('r' | '!') => {
                let arguments = |command| json!({"command": command, "seconds": 0});
                cx.push(Form::for_call("Run a command", ("process_start", Telling::Quiet), arguments))
            }
            key @ (Key::PageUp | Key::PageDown | Key::Wheel(_)) => return self.output.key(key).into(),
            key => return (self.on_chosen(key, cx) || self.list.key(key, self.length(self.tab))).into(),
        }
        Outcome::Used
    }

    fn update(&mut self, cx: &mut Context) -> Outcome {
        let process = self.followed;
        if self.report.update(cx.now, || cx.server.ask::<methods::Runtime>(RuntimeParams { process })) {
            self.take_in();
        }
        let process = self.process().map(|it| it.id);
        if std::mem::replace(&mut self.followed, process) != process {
            self.output = Pager::following();
            self.report.remote.renew(cx.server.ask::<methods::Runtime>(RuntimeParams { process }));
        }
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.report.keep_fresh(canvas);
        let ((top, area), length) = (split_top(area, 1), self.length(self.tab));
        let titles = TABS.iter().map(|(tab, title, _)| format!("{title} {}", self.length(*tab)));
        canvas.row(top, &tabs(titles, self.tab as usize));
        let Some(report) = self.report.remote.get().filter(|_| length > 0) else {
            let line = placeholder(canvas, self.report.remote.answer(), TABS[self.tab as usize].2);
            return canvas.paragraph(area, [Row::default(), line.indented(GUTTER)]);
        };
        let (above, rest) = split_top(area, length.min((usize::from(area.height) / 3).max(1)));
        self.list
            .draw(canvas, above, (length, true), |index, columns| line(report, self.tab, index, columns));
        if let Some(process) = self.process() {
            let (rule, below) = split_top(rest, 1);
            canvas.rule(rule, row(FAINT, format!("started {}", age(process.started, canvas.now))));
            self.output.draw(canvas, below);
        }
    }

    fn hints(&self) -> Vec<Binding> {
        let mut hints = vec![hint("r", "run"), hint("←→", "tab")];
        if self.process().is_some_and(|it| it.ending.is_none()) {
            hints.extend([hint("enter", "type"), hint("c", "ctrl+c"), hint("x", "stop")]);
        } else if self.page().is_some() {
            hints.extend([hint("enter", "show"), hint("x", "close")]);
        }
        hints.push(hint("ctrl+t", "jobs"));
        hints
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
        vec![Section::new("Jobs", if lines.is_empty() { vec![row(FAINT, "none yet")] } else { lines })]
    }

    fn refresh(&mut self, _: &mut Context) {
        self.report.ask_soon();
    }

    fn act(&mut self, _: &Action, _: &mut Context) -> Attention {
        Attention::None
    }
}
