//! Git: what the repository and the checkpoints hold, with a file's history in the rail. It never changes the
//! repository; undo and restore go through the chat, as the commands that they are.

mod detail;
mod topic;

use purlin_protocol::git::{GitLogParams, GitLogReport};
use purlin_protocol::methods;
use ratatui::layout::Rect;

use crate::canvas::{Canvas, split_top};
use crate::input::Key;
use crate::overlays::{Confirm, Review};
use crate::pane::{Action, Binding, Context, Outcome, Pane, Section, View, bind, hint};
use crate::server::Remote;
use crate::text::row;
use crate::text::words::age;
use crate::tokens::{ACCENT, DOUBTFUL, FAINT, PLACE, PLAIN};
use crate::widgets::{List, draw_placeholder, list_over_details, placeholder, tabs};
use detail::{Detail, Target};
use topic::{Item, Listing, TOPICS, Topic};

const COMMITS_AT_A_TIME: u32 = 200;
const HISTORY_LENGTH: u32 = 30;

const BINDINGS: &[Binding] = &[
    hint("← →", "Go to the next topic"),
    hint("↑ ↓", "Move in the list, or scroll the diff"),
    hint("tab enter", "Switch between the list and the diff"),
    hint("pgup pgdn", "Scroll the diff"),
    hint("[ ]", "Go to the diff's next file"),
    bind(Key::Char('C'), "C", "Show the changes"),
    bind(Key::Char('L'), "L", "Show the log"),
    bind(Key::Char('B'), "B", "Show the branches"),
    bind(Key::Char('S'), "S", "Show the stash"),
    bind(Key::Char('P'), "P", "Show the checkpoints"),
    bind(Key::Char('W'), "W", "Show the worktrees"),
    bind(Key::Char('o'), "o", "Open the file at the top of the diff"),
    bind(Key::Char('v'), "v", "Review this checkpoint's hunks"),
    bind(Key::Char('u'), "u", "Undo or redo this checkpoint's task"),
    bind(Key::Char('R'), "R", "Restore this checkpoint, after a preview"),
];

#[derive(Default)]
pub(crate) struct Git {
    topic: Topic,
    listing: Remote<Listing>,
    list: List,
    /// How often the end of the log has been reached.
    extensions: u32,
    detail: Detail,
    is_in_detail: bool,
    history: (String, Remote<GitLogReport>),
}

impl Git {
    fn items(&self) -> &[Item] {
        self.listing.get().map_or(&[], |listing| &listing.items)
    }

    fn has_more(&self) -> bool {
        self.listing.get().is_some_and(|listing| listing.has_more)
    }

    fn target(&self) -> Option<&Target> {
        self.items().get(self.list.index).map(|item| &item.target)
    }

    fn turn_to(&mut self, topic: Topic, cx: &mut Context) {
        *self = Self { topic, ..Self::default() };
        self.refresh(cx);
    }

    fn load(&mut self, cx: &Context) {
        self.listing.renew(topic::list(self.topic, COMMITS_AT_A_TIME * (self.extensions + 1), cx));
    }

    fn on_checkpoint(&mut self, key: char, cx: &mut Context) {
        let Some(Target::Checkpoint { id, is_undone }) = self.target().cloned() else {
            self.turn_to(Topic::Checkpoints, cx);
            return cx.flash(format!("Choose a checkpoint, then press {key}"));
        };
        match key {
            'v' => cx.push(Review::of_changes(Some(id), cx)),
            'u' => {
                let verb = if is_undone { "Redo" } else { "Undo" };
                let command = format!("/{} {id}", verb.to_lowercase());
                let send = move |agreed: Option<()>, cx: &mut Context| {
                    cx.actions.extend(agreed.map(|()| Action::Send(command.clone())))
                };
                cx.push(Confirm::new(
                    &format!("{verb} this task?"),
                    vec![self.items()[self.list.index].label.clone()],
                    send,
                ));
            }
            _ => cx.act(Action::Send(format!("/restore {id}"))),
        }
    }
}

impl Pane for Git {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        let beside = |step: usize| TOPICS[(self.topic as usize + step) % TOPICS.len()].0;
        match key.as_motion() {
            Key::Right => self.turn_to(beside(1), cx),
            Key::Left => self.turn_to(beside(TOPICS.len() - 1), cx),
            Key::Char(letter) if let Some(topic) = TOPICS.iter().find(|it| it.1 == letter) => {
                self.turn_to(topic.0, cx)
            }
            Key::Tab | Key::BackTab | Key::Enter => {
                self.is_in_detail = !self.is_in_detail && self.target().is_some()
            }
            Key::Esc if self.is_in_detail => self.is_in_detail = false,
            Key::Char(bracket @ ('[' | ']')) => self.detail.pager.go_to_another_file(bracket == ']'),
            Key::Char('o') => match self.detail.pager.place_at_top() {
                Some(place) => cx.act(Action::Open(place.clone())),
                None => cx.flash("There is no file here"),
            },
            Key::Char(key @ ('v' | 'u' | 'R')) => self.on_checkpoint(key, cx),
            key if self.is_in_detail || matches!(key, Key::PageUp | Key::PageDown | Key::Wheel(_)) => {
                return self.detail.pager.key(key).into();
            }
            key => {
                let length = self.items().len();
                let is_motion = self.list.key(key, length);
                if is_motion && self.list.index + 1 == length && self.has_more() && !self.listing.is_awaited()
                {
                    self.extensions += 1;
                    self.load(cx);
                }
                return is_motion.into();
            }
        }
        Outcome::Used
    }

    fn update(&mut self, cx: &mut Context) -> Outcome {
        let before = self.target().cloned();
        if self.listing.arrive() {
            let items = self.items();
            let same = items.iter().position(|item| Some(&item.target) == before.as_ref());
            self.list.index = same.unwrap_or(self.list.index).min(items.len().saturating_sub(1));
        }
        self.detail.show(self.target().cloned(), cx);
        let path = match self.target() {
            Some(Target::Change(path)) => path.as_str(),
            _ => self.detail.pager.place_at_top().map_or("", |place| &place.path),
        };
        if path != self.history.0 {
            self.history = (path.to_owned(), history_of(path, cx));
        }
        self.history.1.arrive();
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (top, area) = split_top(area, 1);
        canvas.row(top, &tabs(TOPICS.iter().map(|topic| topic.2), self.topic as usize, top.width));
        let items = self.listing.get().map_or(&[][..], |listing| &listing.items);
        if items.is_empty() {
            return draw_placeholder(canvas, area, self.listing.answer(), self.topic.if_empty());
        }
        let [list, rule, detail] = list_over_details(area, items.len(), 3);
        self.list.draw(canvas, list, (items.len(), !self.is_in_detail), |index, columns| {
            items[index].label.clone().against(items[index].note.clipped((columns / 4).max(22)), columns)
        });
        let more = if self.has_more() { "+" } else { "" };
        let position = format!("{} of {}{more}", self.list.index + 1, items.len());
        canvas.rule(
            rule,
            row(if self.is_in_detail { ACCENT.bold() } else { FAINT }, position).aside(&self.history.0),
        );
        self.detail.draw(canvas, detail);
    }

    fn hints(&self) -> Vec<Binding> {
        let mut hints =
            vec![hint("←→", "topic"), hint("tab", if self.is_in_detail { "list" } else { "diff" })];
        match self.target() {
            Some(Target::Checkpoint { is_undone, .. }) => {
                hints.extend([
                    hint("v", "review"),
                    hint("u", if *is_undone { "redo" } else { "undo" }),
                    hint("R", "restore"),
                ]);
            }
            _ => hints.extend([
                hint("pgdn", "scroll"),
                hint("]", "next file"),
                hint("o", "open"),
                hint("ctrl+t", "history"),
            ]),
        }
        hints
    }
}

fn history_of(path: &str, cx: &Context) -> Remote<GitLogReport> {
    let params = GitLogParams { path: Some(path.to_owned()), limit: Some(HISTORY_LENGTH), revision: None };
    if path.is_empty() { Remote::default() } else { cx.server.ask::<methods::GitLog>(params) }
}

impl View for Git {
    fn title(&self) -> &'static str {
        "Git"
    }

    fn bindings(&self) -> &'static [Binding] {
        BINDINGS
    }

    fn rail(&self, canvas: &mut Canvas) -> Vec<Section> {
        let (path, history) = &self.history;
        if path.is_empty() {
            return vec![Section::new("History", vec![row(FAINT, "No file is in sight")])];
        }
        let mut rows = vec![row(PLACE, path).at(path, 0)];
        for commit in history.get().iter().flat_map(|log| &log.commits) {
            rows.push(row(PLAIN, &commit.title).marked(DOUBTFUL, format!("{} ", commit.short_id())));
            rows.push(
                row(FAINT, format!("{} · {}", age(commit.time, canvas.now), commit.author)).indented(8),
            );
        }
        match history.get() {
            Some(log) if log.more => rows.push(row(FAINT, "and perhaps earlier ones")),
            _ if rows.len() == 1 => rows.push(placeholder(canvas, history.answer(), "Never committed")),
            _ => {}
        }
        vec![Section::new("History", rows)]
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.load(cx);
        self.detail.refresh(cx);
        self.history.1.renew(history_of(&self.history.0, cx));
    }
}
