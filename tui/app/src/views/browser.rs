//! Browser: the agent's browser tab as it is now, to watch and to click, with its console and requests in the rail.

use purlin_protocol::methods;
use purlin_protocol::params::NoParams;
use purlin_protocol::runtime::PageReport;
use ratatui::layout::Rect;
use serde_json::json;

use crate::canvas::{Canvas, split_top};
use crate::input::Key;
use crate::overlays::Form;
use crate::pane::{Binding, Context, Cut, Outcome, Pane, Section, Telling, View, bind, hint};
use crate::picture::Picture;
use crate::server::Live;
use crate::text::row;
use crate::tokens::{BAD, PLACE, PLAIN};
use crate::widgets::{draw_placeholder, tabs};

const LINE_PIXELS: isize = 40;
const PAGE_LINES: isize = 18;
const TITLE_COLUMNS: usize = 24;

const BINDINGS: &[Binding] = &[
    hint("click", "Click the page"),
    hint("↑ ↓ pgup pgdn", "Scroll it"),
    hint("← →", "Go to the next tab"),
    bind(Key::Char('o'), "o", "Open an address"),
    bind(Key::Char('n'), "n", "Open an address in a new tab"),
    bind(Key::Char('t'), "t", "Type into the page"),
    hint("enter tab", "Press that key in the page"),
    bind(Key::Char('x'), "x", "Close this tab"),
    bind(Key::Char('X'), "X", "Close the browser"),
];

#[derive(Default)]
pub(crate) struct Browser {
    page: Live<PageReport>,
    picture: Option<Picture>,
    /// The cells that it covered in the last frame.
    covered: Rect,
}

impl Browser {
    /// The id of the tab so many after the current one.
    fn tab(&self, steps: isize) -> Option<u32> {
        let tabs = &self.page.remote.get()?.tabs;
        let current = tabs.iter().position(|tab| tab.current)?.cast_signed();
        Some(tabs[(current + steps).rem_euclid(tabs.len().cast_signed()).cast_unsigned()].id)
    }

    fn on_page(&self, key: Key, cx: &mut Context) -> Option<()> {
        let (current, scroll) =
            (self.tab(0)?, |lines| ("browser_scroll", json!({"pixels": lines * LINE_PIXELS})));
        let (tool, arguments) = match key {
            Key::Click(cell) => {
                let (x, y) = self.picture.as_ref()?.pixel_at(self.covered, cell)?;
                ("browser_click", json!({"x": x, "y": y}))
            }
            Key::Wheel(lines) => scroll(lines),
            Key::Up => scroll(-2),
            Key::Down => scroll(2),
            Key::PageUp => scroll(-PAGE_LINES),
            Key::PageDown => scroll(PAGE_LINES),
            Key::Left => ("browser_tabs", json!({"switch": self.tab(-1)})),
            Key::Right => ("browser_tabs", json!({"switch": self.tab(1)})),
            Key::Enter => ("browser_type", json!({"key": "Enter"})),
            Key::Tab => ("browser_type", json!({"key": "Tab"})),
            Key::Backspace => ("browser_type", json!({"key": "Backspace"})),
            Key::Char('x') => ("browser_tabs", json!({"close": current})),
            Key::Char('X') => ("browser_close", json!({})),
            _ => return None,
        };
        cx.call(tool, arguments, Telling::Quiet);
        Some(())
    }
}

fn section(title: &str, lines: &[String], is_bad: fn(&str) -> bool) -> Section {
    let rows: Vec<_> = lines.iter().map(|line| row(if is_bad(line) { BAD } else { PLAIN }, line)).collect();
    Section { cut: Cut::End, ..Section::new(title, rows).or("nothing yet") }
}

impl Pane for Browser {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        match key.as_motion() {
            Key::Char(letter @ ('o' | 'n')) => {
                let arguments = move |url| json!({"url": url, "new_tab": letter == 'n'});
                cx.push(Form::for_call(
                    "Open an address, or a file of the project's",
                    ("browser_navigate", Telling::Quiet),
                    arguments,
                ))
            }
            Key::Char('t') if self.tab(0).is_some() => cx.push(Form::for_call(
                "Type into the page",
                ("browser_type", Telling::Quiet),
                |text| json!({"text": text}),
            )),
            key => return self.on_page(key, cx).is_some().into(),
        }
        Outcome::Used
    }

    fn update(&mut self, cx: &mut Context) -> Outcome {
        if self.page.update(cx.now, || cx.server.ask::<methods::Page>(NoParams {}))
            && let Some(page) = self.page.remote.get()
        {
            match &page.picture {
                Some(new) if self.picture.as_ref().is_none_or(|old| *old.base64 != new.base64) => {
                    self.picture = Picture::decode(&new.base64)
                }
                None if page.tabs.is_empty() => self.picture = None,
                _ => {}
            }
        }
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.page.keep_fresh(canvas);
        let open = self.page.remote.get().map_or(&[][..], |page| &page.tabs);
        let Some(current) = open.iter().position(|tab| tab.current) else {
            let empty = "No page is open. Press o to open one";
            return draw_placeholder(canvas, area, self.page.remote.answer(), empty);
        };
        let (top, area) = split_top(area, 2);
        let titles = open.iter().map(|tab| row(PLAIN, &tab.title).clipped(TITLE_COLUMNS).text());
        canvas.rows(top, [tabs(titles, current, top.width), row(PLACE, &open[current].url)]);
        self.covered = self.picture.as_mut().map_or(Rect::ZERO, |picture| canvas.picture(area, picture));
    }

    fn hints(&self) -> Vec<Binding> {
        let mut hints = vec![hint("o", "open")];
        if self.tab(0).is_some() {
            hints.extend([
                hint("t", "type"),
                hint("↑↓", "scroll"),
                hint("←→", "tab"),
                hint("x", "close"),
                hint("ctrl+t", "console"),
            ]);
        }
        hints
    }
}

impl View for Browser {
    fn title(&self) -> &'static str {
        "Browser"
    }

    fn bindings(&self) -> &'static [Binding] {
        BINDINGS
    }

    fn rail(&self, _: &mut Canvas) -> Vec<Section> {
        let (console, network) =
            self.page.remote.get().map_or((&[][..], &[][..]), |it| (&it.console, &it.network));
        let is_error = |line: &str| line.starts_with("error") || line.starts_with("uncaught");
        let has_failed = |line: &str| !line.starts_with(['1', '2', '3', '…']);
        // The rail is narrow, and the page's own site is known.
        let current = self.page.remote.get().and_then(|page| page.tabs.iter().find(|tab| tab.current));
        let site = current.map_or(String::new(), |tab| tab.url.split_inclusive('/').take(3).collect());
        let network: Vec<_> =
            network.iter().map(|line| line.replacen(&site, "/", usize::from(!site.is_empty()))).collect();
        vec![section("Console", console, is_error), section("Network", &network, has_failed)]
    }

    fn refresh(&mut self, _: &mut Context) {
        self.page.ask_soon();
    }

    fn wants_mouse(&self) -> bool {
        true
    }
}
