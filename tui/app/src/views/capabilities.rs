//! Capabilities: one catalog of all that the agent can use, with how much it has been used in the rail.

mod entry;
mod manage;

use purlin_protocol::capabilities::{
    CapabilitiesParams, CapabilitiesReport, Origin, SkillParams, SkillReport, Uses,
};
use purlin_protocol::methods;
use ratatui::layout::Rect;

use crate::canvas::{Canvas, split_top};
use crate::input::Key;
use crate::pane::{Action, Binding, Context, Outcome, Pane, Section, View, bind, hint};
use crate::server::Remote;
use crate::text::words::{age, count};
use crate::text::{Place, Row, row, rows};
use crate::tokens::{ACCENT, DOUBTFUL, FAINT, PLAIN};
use crate::widgets::{Field, List, Pager, best_first, draw_placeholder, list_over_details, tabs};
use entry::Entry;

const MOST_USED: usize = 10;

/// Each with what is said when it has nothing.
const TABS: [(&str, &str); 5] = [
    ("Tools", "There are no tools"),
    ("Skills", "There are no skills"),
    ("MCP servers", "No MCP server is defined. Press s to search the registry"),
    ("Plugins", "No plugin is installed. Press i to install one, or n to write one"),
    ("Bridges", "Every bridge is disabled"),
];

const BINDINGS: &[Binding] = &[
    hint("← →", "Go to the next tab"),
    hint("↑ ↓", "Move in the list"),
    hint("pgup pgdn", "Scroll the details"),
    bind(Key::Char('/'), "/", "Search the catalog"),
    bind(Key::Enter, "enter", "Use this skill or bridge, or restart this server or plugin"),
    bind(Key::Char('o'), "o", "Open this skill's file"),
    bind(Key::Char('x'), "x", "Stop this server or plugin"),
    bind(Key::Char('i'), "i", "Install a server or a plugin"),
    bind(Key::Char('d'), "d", "Remove this server or plugin"),
    bind(Key::Char('s'), "s", "Search the MCP registry"),
    bind(Key::Char('n'), "n", "Write a new plugin"),
];

#[derive(Default)]
pub(crate) struct Capabilities {
    catalog: Remote<CapabilitiesReport>,
    entries: Vec<Entry>,
    /// For each tab, the entries that the search leaves.
    shown: [Vec<usize>; TABS.len()],
    tab: usize,
    list: List,
    search: Field,
    is_searching: bool,
    /// The tab and the name of what `details` is about.
    described: Option<(usize, String)>,
    skill: Remote<SkillReport>,
    details: Pager,
}

impl Capabilities {
    fn chosen(&self) -> Option<&Entry> {
        self.shown[self.tab].get(self.list.index).map(|index| &self.entries[*index])
    }

    /// Names match loosely and come first. A description must have every word as it is typed.
    fn narrow(&mut self) {
        let query = self.search.text().to_lowercase();
        let mut is_taken = vec![false; self.entries.len()];
        let has_words = |index: &usize| {
            let (name, description, _) = self.entries[*index].facts();
            let text = format!("{name} {description}").to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        let named = best_first(&query, self.entries.iter().map(|entry| entry.facts().0));
        let mut shown = <[Vec<usize>; TABS.len()]>::default();
        for index in named.into_iter().chain((0..self.entries.len()).filter(has_words)) {
            shown[self.entries[index].tab()]
                .extend((!std::mem::replace(&mut is_taken[index], true)).then_some(index));
        }
        self.shown = shown;
    }

    fn search_changed(&mut self) {
        self.narrow();
        self.list.index = 0;
        if self.shown[self.tab].is_empty() {
            self.tab = self.shown.iter().position(|it| !it.is_empty()).unwrap_or(self.tab);
        }
    }

    fn describe(&mut self, cx: &Context) {
        let chosen = self.chosen().cloned();
        let subject = chosen.as_ref().map(|entry| (entry.tab(), entry.facts().0.to_owned()));
        if std::mem::replace(&mut self.described, subject) != self.described {
            self.details = Pager::new(chosen.as_ref().map(Entry::details).unwrap_or_default());
            self.skill = match chosen {
                Some(Entry::Skill(skill)) => {
                    cx.server.ask::<methods::Skill>(SkillParams { name: skill.name })
                }
                _ => Remote::default(),
            };
        }
        match self.skill.take() {
            Some(Ok(report)) => self.details.replace(rows(PLAIN, &report.text)),
            Some(Err(failure)) => self.details.replace(rows(DOUBTFUL, &failure.message)),
            None => {}
        }
    }

    fn on_skill(&self, key: Key, cx: &mut Context) {
        let Some(Entry::Skill(skill)) = self.chosen() else {
            return cx.flash("Only a skill can be used or opened from here");
        };
        match (key, &skill.path) {
            (Key::Enter, _) => cx.act(Action::Draft(format!("/skill {} ", skill.name))),
            (_, Some(path)) if skill.origin == Origin::Project => {
                cx.act(Action::Open(Place { path: path.clone(), line: 0 }))
            }
            _ => cx.flash("That skill is not in this project"),
        }
    }
}

/// On one line, the rail would cut the fault off.
fn place_and_fault(warning: &str) -> [Row; 2] {
    let (place, fault) = warning.split_once(" was left out: ").unwrap_or((warning, ""));
    [row(PLAIN, place.trim_start_matches("the skill ")), row(DOUBTFUL, fault)]
}

impl Pane for Capabilities {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        let length = self.shown[self.tab].len();
        match if self.is_searching { key } else { key.as_motion() } {
            Key::Esc if self.is_searching || !self.search.text().is_empty() => {
                (self.is_searching, self.search) = Default::default();
                self.search_changed();
            }
            Key::Enter if self.is_searching => self.is_searching = false,
            key @ (Key::PageUp | Key::PageDown | Key::Wheel(_)) => return self.details.key(key).into(),
            key @ (Key::Up | Key::Down) => _ = self.list.key(key, length),
            Key::Tab => (self.tab, self.list.index) = ((self.tab + 1) % TABS.len(), 0),
            Key::BackTab => (self.tab, self.list.index) = ((self.tab + TABS.len() - 1) % TABS.len(), 0),
            key if self.is_searching => {
                let is_used = self.search.key(key);
                self.search_changed();
                return is_used.into();
            }
            Key::Right => return self.key(Key::Tab, cx),
            Key::Left => return self.key(Key::BackTab, cx),
            Key::Char('/') => self.is_searching = true,
            key if manage::key(self.tab, self.chosen().map(|it| it.facts().0), key, cx) => {}
            key @ (Key::Enter | Key::Char('o')) => self.on_skill(key, cx),
            key => return self.list.key(key, length).into(),
        }
        Outcome::Used
    }

    fn paste(&mut self, text: &str, cx: &mut Context) {
        self.search.paste_line(text).unwrap_or_else(|refusal| cx.flash(refusal));
        self.search_changed();
    }

    fn update(&mut self, cx: &mut Context) -> Outcome {
        if self.catalog.arrive() {
            self.entries = Entry::all(self.catalog.get().cloned().unwrap_or_default());
            self.narrow();
            let before = self.described.take().map(|(_, name)| name);
            let same = self.shown[self.tab]
                .iter()
                .position(|it| Some(self.entries[*it].facts().0) == before.as_deref());
            self.list.index = same.unwrap_or(0);
        }
        self.describe(cx);
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (top, area) = split_top(area, 1);
        let titles =
            TABS.iter().zip(&self.shown).map(|((title, _), shown)| format!("{title} {}", shown.len()));
        canvas.row(top, &tabs(titles, self.tab, top.width));
        let has_query = !self.search.text().is_empty();
        let (field, area) = split_top(area, usize::from(self.is_searching || has_query));
        match self.is_searching {
            true => self.search.draw(canvas, field, "Search names and descriptions"),
            false => canvas.row(field, &row(PLAIN, self.search.text()).marked(ACCENT, "/ ")),
        }
        let length = self.shown[self.tab].len();
        if length == 0 {
            let empty = if has_query { "Nothing matches" } else { TABS[self.tab].1 };
            return draw_placeholder(canvas, area, self.catalog.answer(), empty);
        }
        let [above, rule, below] = list_over_details(area, length, 2);
        let line = |index: usize, columns| self.entries[self.shown[self.tab][index]].line(columns);
        self.list.draw(canvas, above, (length, true), line);
        canvas.rule(rule, row(FAINT, format!("{} of {length}", self.list.index + 1)));
        self.details.draw(canvas, below);
    }

    fn hints(&self) -> Vec<Binding> {
        match (self.is_searching, self.chosen()) {
            (true, _) => vec![hint("enter", "done"), hint("tab", "next tab"), hint("esc", "clear")],
            (_, chosen) if let Some(hints) = manage::hints(self.tab, chosen.is_some()) => hints,
            (_, Some(Entry::Skill(_))) => vec![
                hint("←→", "tab"),
                hint("/", "search"),
                hint("enter", "use"),
                hint("o", "open"),
                hint("ctrl+t", "usage"),
            ],
            _ => {
                vec![hint("←→", "tab"), hint("/", "search"), hint("pgdn", "scroll"), hint("ctrl+t", "usage")]
            }
        }
    }
}

impl View for Capabilities {
    fn title(&self) -> &'static str {
        "Capabilities"
    }

    fn bindings(&self) -> &'static [Binding] {
        BINDINGS
    }

    fn rail(&self, canvas: &mut Canvas) -> Vec<Section> {
        let mut sections = Vec::new();
        if let Some((name, _, Uses { uses, last_used })) =
            self.chosen().filter(|it| it.tab() < manage::SERVERS).map(Entry::facts)
        {
            let usage = last_used
                .map(|time| format!("{}, last {}", count(uses as usize, "use"), age(time, canvas.now)));
            sections.push(Section::new(
                "Usage",
                vec![row(PLAIN, name), row(FAINT, usage.as_deref().unwrap_or("Not used in this project"))],
            ));
        }
        let mut used: Vec<_> = self.entries.iter().map(Entry::facts).filter(|it| it.2.uses > 0).collect();
        used.sort_by_key(|it| std::cmp::Reverse(it.2.uses));
        let lines: Vec<_> = used
            .iter()
            .take(MOST_USED)
            .map(|it| row(PLAIN, it.0).then(FAINT, format!(" ×{}", it.2.uses)))
            .collect();
        sections.push(Section::new("Most used", lines).or("nothing yet"));
        let warnings = self.catalog.get().map_or(&[][..], |catalog| &catalog.warnings);
        let warned = || {
            Section::new(
                format!("Left out {}", warnings.len()),
                warnings.iter().flat_map(|it| place_and_fault(it)).collect(),
            )
        };
        sections.extend((!warnings.is_empty()).then(warned));
        sections
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.catalog.renew(cx.server.ask::<methods::Capabilities>(CapabilitiesParams::default()));
    }

    fn is_typing(&self) -> bool {
        self.is_searching
    }
}
