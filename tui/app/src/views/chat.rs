//! Chat: the transcript, the draft under it, and in the rail what the task is at.

mod activity;
mod approval;
mod call;
mod completion;
mod composer;
mod conversation;
mod entry;
mod event_log;
mod questions;
mod transcript;

use std::time::Duration;

use purlin_protocol::run::RunParams;
use ratatui::layout::Rect;

use crate::canvas::{Canvas, split_bottom, split_top};
use crate::input::Key;
use crate::overlays::{Page, Review};
use crate::pane::{Action, Attention, Binding, Context, Demand, Outcome, Pane, Section, View, bind, hint};
use crate::report;
use crate::run::Start;
use crate::text::words::{count, dotted};
use crate::text::{Row, row, rows};
use crate::tokens::{DOUBTFUL, FAINT, PLAIN, Status};
use approval::{Answered, Asking, Heard};
use composer::{Composed, Composer};
use conversation::Conversation;
use entry::Entry;

const QUEUED_LINES: usize = 3;

const BINDINGS: &[Binding] = &[
    hint("enter", "Send; during a task, queue it for the model's next turn"),
    hint("alt+enter ctrl+j", "Start a new line; so do shift+enter, and \\ before enter"),
    hint("/ @", "Complete a command; name a file or a symbol"),
    hint("↑ ↓ pgup pgdn", "Scroll; ctrl+home and ctrl+end go to the ends"),
    hint("ctrl+p ctrl+n", "Go back and forth in the history"),
    bind(Key::Ctrl('r'), "ctrl+r", "Search the history"),
    bind(Key::Tab, "tab", "Pick a tool call or a result, to open with enter"),
    bind(Key::Ctrl('o'), "ctrl+o", "Unfold or fold everything"),
    bind(Key::Ctrl('g'), "ctrl+g", "Review the latest plan or changes"),
    bind(Key::Ctrl('s'), "ctrl+s", "Go on with another conversation"),
];

pub(crate) struct Chat {
    conversation: Conversation,
    composer: Composer,
    asking: Option<Asking>,
    last_answer: Duration,
    /// The last key was a Ctrl+C with nothing to stop.
    is_about_to_leave: bool,
}

impl Chat {
    pub(crate) fn new(options: RunParams, start: Start, cx: &mut Context) -> Self {
        let conversation = Conversation::new(options, start, cx);
        Self {
            conversation,
            composer: Composer::new(cx),
            asking: None,
            last_answer: Duration::ZERO,
            is_about_to_leave: false,
        }
    }

    fn send(&mut self, text: String, cx: &mut Context) {
        let words: Vec<_> = text.split_whitespace().take(3).map(str::to_lowercase).collect();
        let hears = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            _ if self.composer.is_the_projects("mouse") => return self.conversation.send(text, cx),
            ["/mouse"] | ["/mouse", "on"] => true,
            ["/mouse", "off"] => false,
            ["/mouse", ..] => return cx.flash("Write it as /mouse or /mouse off"),
            _ => return self.conversation.send(text, cx),
        };
        cx.demand(Demand::Mouse(hears));
        cx.flash(if hears {
            "The wheel scrolls. /mouse off lets you select text again"
        } else {
            "The mouse selects text"
        });
    }

    fn interrupt(&mut self, cx: &mut Context) {
        if self.conversation.cancel(cx) {
            self.end_asking(None, cx);
        } else if !self.composer.is_empty() {
            self.composer.replace(String::new());
            cx.flash("Cleared. ctrl+p brings it back");
        } else if std::mem::replace(&mut self.is_about_to_leave, true) {
            cx.demand(Demand::Leave);
        } else {
            cx.flash("Press ctrl+c again to leave");
        }
    }

    fn end_asking(&mut self, answer: Answered, cx: &mut Context) {
        if let Some(asking) = self.asking.take() {
            self.last_answer = cx.now;
            asking.conclude(answer, &mut self.conversation.transcript, cx);
        }
    }

    /// Opens what the entry holds, or else folds or unfolds it.
    fn open(&mut self, index: usize, cx: &mut Context) {
        let transcript = &mut self.conversation.transcript;
        match transcript.entry(index) {
            Entry::Result(result) => cx.push(Page::new(report::graph_result(result))),
            Entry::Ending(ending) => cx.push(Review::of_changes(ending.checkpoint, cx)),
            _ => transcript.toggle(index),
        }
    }

    /// Reviews the latest plan or change that is no later than the picked entry.
    fn review(&self, cx: &mut Context) {
        let review = self.conversation.transcript.back_from_the_pick().find_map(|entry| match entry {
            Entry::Result(result) => Review::of_plan(result.plan()?),
            Entry::Ending(ending) => Some(Review::of_changes(Some(ending.checkpoint?), cx)),
            Entry::Outcome(..) => Some(Review::of_changes(None, cx)),
            _ => None,
        });
        cx.push(review.unwrap_or_else(|| Review::of_changes(None, cx)));
    }

    /// Says whether `key` was for the entry that is picked. Any other key goes back to the draft.
    fn key_while_picking(&mut self, key: Key, picked: usize, cx: &mut Context) -> bool {
        let transcript = &mut self.conversation.transcript;
        match key {
            Key::Up | Key::BackTab => transcript.pick_earlier(),
            Key::Down => transcript.pick_later(),
            Key::Enter | Key::Char(' ') => self.open(picked, cx),
            Key::Ctrl('g') => self.review(cx),
            Key::Esc | Key::Tab => transcript.picked = None,
            _ if transcript.key(key) => {}
            _ => {
                transcript.picked = None;
                return false;
            }
        }
        true
    }
}

impl Pane for Chat {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        self.is_about_to_leave = false;
        if let Some(asking) = &mut self.asking {
            let Heard::Typing(first) =
                asking.key(key, !self.composer.is_empty(), &self.conversation.transcript, cx)
            else {
                return Outcome::Used;
            };
            first.into_iter().for_each(|letter| self.composer.insert(&letter.to_string(), cx));
        }
        if self.conversation.transcript.picked.is_some_and(|picked| self.key_while_picking(key, picked, cx)) {
            return Outcome::Used;
        }
        match key {
            Key::Ctrl('d') if self.composer.is_empty() && cx.standing.since.is_some() => {
                cx.flash("A task is running. ctrl+c cancels it");
            }
            Key::Ctrl('d') if self.composer.is_empty() => cx.demand(Demand::Leave),
            Key::Ctrl('o') => self.conversation.transcript.toggle_all(),
            Key::Ctrl('g') if self.asking.is_none() => self.review(cx),
            Key::Ctrl('s') => cx.push(questions::sessions(cx)),
            _ => match self.composer.key(key, cx) {
                Composed::Sent(text) => self.send(text, cx),
                Composed::Used => {}
                Composed::Unused if matches!(key, Key::Tab | Key::BackTab) => match &mut self.asking {
                    Some(asking) => asking.take_focus(),
                    None => self.conversation.transcript.pick_earlier(),
                },
                Composed::Unused if key == Key::Esc && self.conversation.is_running() => {
                    cx.flash("ctrl+c cancels the task")
                }
                Composed::Unused => return self.conversation.transcript.key(key).into(),
            },
        }
        Outcome::Used
    }

    fn update(&mut self, cx: &mut Context) -> Outcome {
        self.composer.update();
        self.conversation.update(cx);
        self.composer.take_back(self.conversation.take_unsent(), cx);
        if cx.standing.since.is_none() {
            self.end_asking(None, cx);
        }
        self.asking.iter_mut().for_each(|asking| asking.update(&self.conversation.transcript, cx));
        if self.asking.is_some() || (cx.standing.has_question && cx.standing.since.is_some()) {
            (cx.standing.status, cx.standing.doing) = (Status::Waiting, "waiting for your answer".to_owned());
        }
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let has_draft = !self.composer.is_empty();
        let question = self.asking.as_ref().map(|asking| asking.rows(canvas, area.width.into(), has_draft));
        let draft_height =
            if question.is_some() && !has_draft { 0 } else { self.composer.height(area.width) };
        let (above, draft) = split_bottom(area, draft_height.min(usize::from(area.height) * 2 / 5));
        let (above, foot) = split_bottom(above, 1 + question.as_ref().map_or(0, Vec::len));
        let (rule, foot) = split_top(foot, 1);
        let queued: Vec<_> = self.conversation.queued().map(composer::without_a_key).collect();
        let (messages, queue) = split_bottom(above, queued.len().min(QUEUED_LINES));
        let waiting =
            |text: &String| row(FAINT, "queued  ").then(PLAIN, text.replace('\n', " ")).marked(FAINT, "↳ ");
        canvas.rows(queue, queued[queued.len() - usize::from(queue.height)..].iter().map(waiting));

        let transcript = &mut self.conversation.transcript;
        transcript.draw(canvas, messages);
        let unseen = [
            self.asking
                .as_ref()
                .and_then(|asking| transcript.lines_above(asking.entry))
                .map(|lines| format!("↑ {} more of this above", count(lines, "line"))),
            (!transcript.is_at_end()).then(|| "↓ more below".to_owned()),
        ];
        canvas.rule(rule, row(DOUBTFUL.bold(), dotted(unseen)));
        canvas.rows(foot, question.into_iter().flatten());
        self.composer.draw(canvas, draft, above);
        let is_elsewhere =
            transcript.picked.is_some() || self.asking.as_ref().is_some_and(|it| it.listens(has_draft));
        canvas.cursor = canvas.cursor.filter(|_| !is_elsewhere);
    }

    fn hints(&self) -> Vec<Binding> {
        let transcript = &self.conversation.transcript;
        if self.asking.is_some() {
            return vec![hint("↑↓", "scroll"), hint("ctrl+c", "cancel the task")];
        }
        if transcript.picked.is_some() {
            return vec![hint("↑↓", "pick"), hint("enter", "open or fold"), hint("esc", "back to the draft")];
        }
        self.composer.hints().unwrap_or_else(|| match self.conversation.is_running() {
            true => vec![
                hint("ctrl+c", "cancel"),
                hint("enter", "queue"),
                hint("tab", "browse"),
                hint("ctrl+o", "unfold"),
            ],
            false if self.is_typing() => {
                vec![hint("enter", "send"), hint("alt+enter", "new line"), hint("@", "file or symbol")]
            }
            false => vec![
                hint("/", "commands"),
                hint("tab", "browse"),
                hint("ctrl+p", "history"),
                hint("ctrl+k", "palette"),
            ],
        })
    }
}

impl View for Chat {
    fn title(&self) -> &'static str {
        "Chat"
    }

    fn bindings(&self) -> &'static [Binding] {
        BINDINGS
    }

    fn rail(&self, canvas: &mut Canvas) -> Vec<Section> {
        self.conversation.activity.sections(canvas)
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.conversation.ask_for_status(cx);
    }

    fn act(&mut self, action: &Action, cx: &mut Context) -> Attention {
        match action {
            Action::Event(params) => self.conversation.hear(params, cx),
            Action::Warn(message) => self.conversation.transcript.push(Entry::notice(message)),
            Action::Interrupt => self.interrupt(cx),
            Action::Approval(id, params) => {
                self.end_asking(None, cx);
                let transcript = &mut self.conversation.transcript;
                self.asking = Some(Asking::new(id, params, self.last_answer, transcript, cx));
            }
            Action::Answer(id, response) if cx.standing.approval.as_ref() == Some(id) => {
                self.end_asking(Some(response.clone()), cx)
            }
            Action::Question(id, params) => questions::ask(id.clone(), params, cx),
            Action::Answer(..) => {}
            _ => {
                match action {
                    Action::Send(text) => self.send(text.clone(), cx),
                    Action::Insert(text) => self.composer.insert(text, cx),
                    Action::Draft(text) => self.composer.start(text, cx),
                    Action::Applied(applied) => self.conversation.transcript.note_applied(applied),
                    _ => return Attention::None,
                }
                (self.conversation.transcript.picked, self.is_about_to_leave) = (None, false);
                return Attention::Wanted;
            }
        }
        Attention::None
    }

    fn is_typing(&self) -> bool {
        !self.composer.is_empty() || self.asking.as_ref().is_some_and(Asking::is_pending)
    }

    fn unsent(&self) -> Vec<String> {
        let texts =
            self.conversation.queued().chain([self.composer.text()]).filter(|text| !text.trim().is_empty());
        texts.map(composer::without_a_key).collect()
    }

    fn farewell(&self) -> Vec<Row> {
        let unsent = self.unsent().into_iter().flat_map(|text| rows(PLAIN, &text));
        let mut lines = report::sections::titled(DOUBTFUL, "Not sent:", unsent.collect());
        lines.extend(
            self.conversation
                .is_stored()
                .then(|| row(FAINT, "`purlin --continue` goes on with this conversation.")),
        );
        lines
    }
}
