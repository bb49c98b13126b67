//! Files: the project's tree, a highlighted preview, and in the rail the file's place in the graph.

mod tree;

use purlin_protocol::files::{FilesReport, Link, PathParams, RelatedReport};
use purlin_protocol::graph::Gap;
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;
use ratatui::layout::Rect;

use crate::canvas::Canvas;
use crate::input::Key;
use crate::overlays::{Choice, Picker};
use crate::pane::{Action, Attention, Binding, Context, Cut, Outcome, Pane, Section, View, bind, hint};
use crate::preview::Preview;
use crate::report::sections::gap_rows;
use crate::server::Remote;
use crate::text::{Place, Row, row};
use crate::tokens::{FAINT, PLACE, PLAIN, WIDE};
use crate::widgets::placeholder;

use tree::Tree;

const BINDINGS: &[Binding] = &[
    hint("↑ ↓", "Move in the tree, or scroll the preview"),
    hint("→ ← enter", "Open and close a folder; go into the preview and back"),
    hint("tab", "Switch between the tree and the preview"),
    hint("pgup pgdn", "Scroll the preview"),
    bind(Key::Char('/'), "/", "Find a file"),
    bind(Key::Char('@'), "@", "Name this file in the draft"),
    bind(Key::Char('i'), "i", "Ask what a change to this file may touch"),
];

#[derive(Default)]
pub(crate) struct Files {
    listing: Remote<FilesReport>,
    tree: Tree,
    preview: Preview,
    related: Remote<RelatedReport>,
    is_in_preview: bool,
}

impl Files {
    fn open(&mut self, place: &Place, cx: &Context) {
        self.preview = Preview::of(place, cx);
        self.related = cx.server.ask::<methods::Related>(PathParams { path: place.path.clone() });
    }

    fn follow_the_tree(&mut self, cx: &Context) {
        if let Some(path) = self.tree.file().filter(|path| *path != self.preview.path()).map(str::to_owned) {
            self.open(&Place { path, line: 0 }, cx);
        }
    }

    fn finder(&self, cx: &Context) -> Picker<String> {
        let listing = cx.server.ask::<methods::Files>(NoParams {});
        let choice = |path: String| Choice { label: path.clone(), note: String::new(), value: path };
        let open = |path: Option<String>, cx: &mut Context| {
            cx.actions.extend(path.map(|path| Action::Open(Place { path, line: 0 })));
        };
        Picker::new("Find a file", Vec::new(), open)
            .with_more(listing.map(move |report| report.files.into_iter().map(choice).collect()))
    }
}

/// As a task names a file.
fn named(path: &str) -> String {
    if path.contains(char::is_whitespace) { format!("@\"{path}\"") } else { format!("@{path}") }
}

impl Pane for Files {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        let path = self.preview.path();
        match key.as_motion() {
            Key::Char('/') => cx.push(self.finder(cx)),
            Key::Char('@' | 'i') if path.is_empty() => cx.flash("Choose a file first"),
            Key::Char('@') => cx.act(Action::Insert(named(path) + " ")),
            Key::Char('i') => cx.act(Action::Send(format!("impact of {}", named(path)))),
            Key::Tab | Key::BackTab => self.is_in_preview = !self.is_in_preview && !path.is_empty(),
            Key::Left if self.is_in_preview => self.is_in_preview = false,
            key if self.is_in_preview || matches!(key, Key::PageUp | Key::PageDown | Key::Wheel(_)) => {
                return self.preview.key(key).into();
            }
            Key::Right | Key::Enter if self.tree.file().is_some() => self.is_in_preview = true,
            key if self.tree.key(key) => self.follow_the_tree(cx),
            _ => return Outcome::Unused,
        }
        Outcome::Used
    }

    fn update(&mut self, cx: &mut Context) -> Outcome {
        if self.listing.arrive() {
            self.tree.set_files(self.listing.get().map_or(&[], |listing| &listing.files));
            if self.preview.path().is_empty() {
                self.follow_the_tree(cx);
            }
        }
        self.preview.update();
        self.related.arrive();
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        if self.is_in_preview && area.width < WIDE {
            return self.preview.draw(canvas, area, true);
        }
        let [left, right] = canvas.divide(area, (area.width * 3 / 10).clamp(12, 40));
        if self.tree.is_empty() {
            let line = placeholder(canvas, self.listing.answer(), "No files");
            canvas.paragraph(left, [line]);
        }
        self.tree.draw(canvas, left, !self.is_in_preview);
        self.preview.draw(canvas, right, self.is_in_preview);
    }

    fn hints(&self) -> Vec<Binding> {
        let moving = match self.is_in_preview {
            true => [hint("↑↓", "scroll"), hint("←", "tree")],
            false => [hint("↑↓", "move"), hint("→", "open")],
        };
        [
            &moving[..],
            &[hint("/", "find"), hint("@", "name it"), hint("i", "impact"), hint("ctrl+t", "graph")],
        ]
        .concat()
    }
}

impl View for Files {
    fn title(&self) -> &'static str {
        "Files"
    }

    fn bindings(&self) -> &'static [Binding] {
        BINDINGS
    }

    fn rail(&self, canvas: &mut Canvas) -> Vec<Section> {
        let mut sections = match self.related.get().filter(|related| related.in_graph) {
            Some(related) => place_in_the_graph(related),
            None if self.preview.path().is_empty() => {
                vec![Section::new("Graph", vec![row(FAINT, "Choose a file")])]
            }
            None => vec![Section::new(
                "Graph",
                vec![placeholder(canvas, self.related.answer(), "Not in the graph")],
            )],
        };
        sections.extend(self.listing.get().and_then(|listing| gaps("Not listed", &listing.gaps)));
        sections
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.listing.renew(cx.server.ask::<methods::Files>(NoParams {}));
        if !self.preview.path().is_empty() {
            self.preview.refresh(cx);
            self.related.renew(
                cx.server.ask::<methods::Related>(PathParams { path: self.preview.path().to_owned() }),
            );
        }
    }

    fn act(&mut self, action: &Action, cx: &mut Context) -> Attention {
        let Action::Open(place) = action else { return Attention::None };
        self.tree.reveal(&place.path);
        self.open(place, cx);
        self.is_in_preview = true;
        Attention::Wanted
    }
}

fn place_in_the_graph(related: &RelatedReport) -> Vec<Section> {
    let section = |title: &str, rows: Vec<Row>| match rows.len() {
        0 => Section::new(title, vec![row(FAINT, "nothing")]),
        length => Section::new(format!("{title} {length}"), rows),
    };
    let link = |Link { path, line, count }: &Link| {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        row(PLACE, name).then(FAINT, format!(" ×{count}")).aside(folder).at(path, *line)
    };
    let symbols = related.symbols.iter().map(|it| row(PLAIN, &it.name).aside(&it.kind).at(&it.path, it.line));
    let mut sections = vec![
        section("Declares", symbols.collect()),
        section("Used by", related.used_by.iter().map(link).collect()),
        section("Uses", related.uses.iter().map(link).collect()),
    ];
    sections.extend(gaps("Not covered", &related.coverage.gaps));
    sections
}

fn gaps(title: &str, gaps: &[Gap]) -> Option<Section> {
    let rows = gap_rows(gaps).into_iter().take(gaps.len()).collect();
    (!gaps.is_empty()).then(|| Section { cut: Cut::Count, ..Section::new(title, rows) })
}
