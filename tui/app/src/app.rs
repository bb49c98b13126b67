//! The whole client as a value: inputs and messages go in, and frames come out.

mod chrome;
mod digits;
mod errands;
mod rail;

use std::time::Duration;

use purlin_protocol::commands::CompleteParams;
use purlin_protocol::lsp_types::ShowMessageParams;
use purlin_protocol::lsp_types::notification::{Notification, ShowMessage};
use purlin_protocol::lsp_types::request::{Request, WorkDoneProgressCreate};
use purlin_protocol::methods::{AddToHistory, Ask, AskApproval, RunEvent};
use ratatui::Frame;
use serde::Serialize;
use serde_json::Value;

use crate::canvas::Canvas;
use crate::connection::{Message, Outbox, decode};
use crate::input::{Input, Key};
use crate::overlays::{self, Page};
use crate::pane::{Action, Attention, Binding, Context, Demand, Outcome, Pane, Section, View, bind, hint};
use crate::picture::Placement;
use crate::run::Launch;
use crate::server::{Remote, Server};
use crate::text::Row;
use crate::theme::Theme;
use crate::views;
use digits::Digit;
use errands::Errands;

const CHAT: usize = 0;

pub(crate) const BINDINGS: &[Binding] = &[
    hint("1 … 6", "Switch views; with Alt, also while typing"),
    hint("ctrl+k", "Open the command palette"),
    bind(Key::Help, "? f1", "Show the keys"),
    bind(Key::Ctrl('t'), "ctrl+t", "Open the rail as a page"),
    bind(Key::Ctrl('c'), "ctrl+c", "Cancel the task, or clear the draft"),
    bind(Key::Ctrl('l'), "ctrl+l", "Refresh and redraw"),
    bind(Key::Ctrl('z'), "ctrl+z", "Suspend"),
    hint("ctrl+d", "Leave"),
];

pub(crate) struct App {
    project: String,
    theme: Theme,
    views: Vec<Box<dyn View>>,
    shown: usize,
    /// The last is on top, and has the keys.
    overlays: Vec<Box<dyn Pane>>,
    cx: Context,
    demands: Vec<Demand>,
    /// The last key, if it may yet turn out to start a message.
    digit: Option<Digit>,
    /// The rail as of the last frame.
    rail: Vec<Section>,
    errands: Errands,
    /// The user has asked for the mouse in every view.
    hears_mouse: bool,
    /// What the last frame would have the terminal draw in pixels.
    pub(crate) placement: Option<Placement>,
}

impl App {
    pub(crate) fn new(
        outbox: Outbox,
        Launch { project, options, start, theme, warning }: Launch,
        now: Duration,
    ) -> Self {
        let (standing, flash, actions, last_letter) = Default::default();
        let mut cx = Context { server: Server::new(outbox), now, standing, flash, actions, last_letter };
        let views = views::all(options, start, &mut cx);
        cx.actions.extend(warning.map(Action::Warn));
        let (overlays, demands, rail, errands, hears_mouse, placement) = Default::default();
        let mut app = Self {
            project,
            theme,
            views,
            shown: CHAT,
            overlays,
            cx,
            demands,
            digit: None,
            rail,
            errands,
            hears_mouse,
            placement,
        };
        app.settle();
        app
    }

    pub(crate) fn input(&mut self, input: Input, now: Duration) {
        self.cx.now = now;
        if matches!(input, Input::Key(_) | Input::Paste(_)) {
            self.cx.flash = None;
        }
        match input {
            Input::Key(key) => self.key(key),
            Input::Paste(text) => match self.overlays.last_mut() {
                Some(overlay) => overlay.paste(&text, &mut self.cx),
                None if self.shown != CHAT && self.views[self.shown].is_typing() => {
                    self.views[self.shown].paste(&text, &mut self.cx)
                }
                None => {
                    let digit = self.digit.take().filter(|it| it.is_chats).map(|it| it.digit);
                    self.cx.act(Action::Insert(digit.into_iter().chain(text.chars()).collect()));
                }
            },
            Input::Focused => self.cx.act(Action::Changed),
            Input::Background(background) => self.theme.background = Some(background),
            Input::Resized => {}
        }
        self.settle();
    }

    fn key(&mut self, key: Key) {
        let digit = self.digit.take();
        match key {
            Key::Ctrl('z') => self.cx.demand(Demand::Suspend),
            Key::Ctrl('l') => {
                self.cx.demand(Demand::Repaint);
                self.cx.act(Action::Changed);
            }
            // The task is cancelled before its question is declined, or the model would be told of that.
            Key::Ctrl('c') => {
                let overlays = std::mem::take(&mut self.overlays);
                if overlays.is_empty() || self.cx.standing.since.is_some() {
                    self.perform(Action::Interrupt);
                }
                self.close(overlays);
            }
            _ if let Some(overlay) = self.overlays.last_mut() => {
                match (overlay.key(key, &mut self.cx), key) {
                    (Outcome::Closed, _) => _ = self.overlays.pop(),
                    (Outcome::Unused, Key::Char(_)) => self.cx.last_letter = self.cx.now,
                    _ => {}
                }
            }
            _ if let Some(text) = digit.and_then(|digit| digit.followed_by(key, self.cx.now)) => {
                self.cx.act(Action::Insert(text));
                self.cx.actions.extend((key == Key::Enter).then_some(Action::Press(None, key)));
            }
            _ => self.key_in_a_view(key, digit),
        }
    }

    fn key_in_a_view(&mut self, key: Key, digit: Option<Digit>) {
        let (is_typing, now) = (self.views[self.shown].is_typing(), self.cx.now);
        let numbered =
            |digit: char| (digit.to_digit(10)? as usize).checked_sub(1).filter(|it| *it < self.views.len());
        match key {
            Key::Alt(digit) if let Some(view) = numbered(digit) => self.show(view),
            Key::Char(digit) if let Some(view) = numbered(digit).filter(|_| !is_typing) => {
                self.digit =
                    (self.shown == CHAT).then_some(Digit { digit, pressed: now, is_chats: view == CHAT });
                if (self.shown, view) == (CHAT, CHAT) {
                    self.cx.flash("This is the chat. Type on to start a message with 1");
                }
                self.show(view);
            }
            Key::Char('?') if !is_typing => self.key(Key::Help),
            Key::Help => self.cx.push(overlays::keys(&*self.views[self.shown])),
            Key::Ctrl('k') => {
                let palette = overlays::palette(&self.views, self.shown, &self.cx);
                self.cx.push(palette);
            }
            Key::Ctrl('t') => self.cx.push(Page::new(rail::whole(&self.rail))),
            _ if self.views[self.shown].key(key, &mut self.cx) != Outcome::Unused => {}
            _ if let Some(text) = digit.and_then(|digit| digit.followed_by_unused(key, now)) => {
                self.cx.act(Action::Insert(text))
            }
            Key::Esc | Key::Char('q') => self.show(CHAT),
            Key::Char(_) => self.cx.last_letter = now,
            Key::Ctrl('d') if self.shown != CHAT => self.cx.act(Action::Press(Some(CHAT), key)),
            _ => {}
        }
    }

    /// One that has a reason to stay does.
    fn close(&mut self, overlays: Vec<Box<dyn Pane>>) {
        for mut overlay in overlays.into_iter().rev() {
            if overlay.key(Key::Esc, &mut self.cx) != Outcome::Closed {
                self.overlays.insert(0, overlay);
            }
        }
    }

    fn show(&mut self, view: usize) {
        let before = std::mem::replace(&mut self.shown, view);
        if before != view {
            self.views[view].refresh(&mut self.cx);
        }
        if self.views[before].wants_mouse() != self.views[view].wants_mouse() {
            self.demands.push(Demand::Mouse(self.hears_mouse || self.views[view].wants_mouse()));
        }
    }

    pub(crate) fn receive(&mut self, message: Message, now: Duration) {
        self.cx.now = now;
        let Message { id, method: Some(method), params, .. } = message else {
            self.deliver(message);
            self.settle();
            return;
        };
        let action = match (method.as_str(), id.clone()) {
            (RunEvent::METHOD, _) => decode(params).map(Action::Event),
            (ShowMessage::METHOD, _) => decode(params).map(|it: ShowMessageParams| Action::Warn(it.message)),
            (AskApproval::METHOD, Some(id)) => decode(params).map(|params| Action::Approval(id, params)),
            (Ask::METHOD, Some(id)) => decode(params).map(|params| Action::Question(id, params)),
            (WorkDoneProgressCreate::METHOD, Some(id)) => return self.respond(id, ()),
            (_, Some(id)) => return self.cx.server.decline(id),
            (_, None) => return,
        };
        self.perform(action.unwrap_or_else(|failure| {
            id.into_iter().for_each(|id| self.cx.server.decline(id));
            Action::Warn(format!("a {method} message could not be read: {}", failure.message))
        }));
    }

    pub(crate) fn deliver(&self, response: Message) {
        self.cx.server.deliver(response);
    }

    pub(crate) fn respond(&self, id: Value, result: impl Serialize) {
        self.cx.server.respond(id, result);
    }

    pub(crate) fn perform(&mut self, action: Action) {
        self.cx.act(action);
        self.settle();
    }

    /// Lets every pane take up its answers, and carries out what they then want. Says whether they wanted anything.
    fn settle(&mut self) -> bool {
        let mut has_acted = false;
        loop {
            self.views.iter_mut().for_each(|view| _ = view.update(&mut self.cx));
            self.overlays.retain_mut(|overlay| overlay.update(&mut self.cx) != Outcome::Closed);
            self.errands.update(&mut self.cx);
            let Some(action) = self.cx.actions.pop_front() else { break };
            has_acted = true;
            match action {
                Action::Push(overlay) => self.overlays.push(overlay),
                Action::Show(view) => self.show(view),
                Action::Press(Some(view), key) => {
                    self.show(view);
                    self.views[view].key(key, &mut self.cx);
                }
                Action::Press(None, key) => self.key(key),
                Action::Changed => self.views[self.shown].refresh(&mut self.cx),
                Action::Demand(demand) => {
                    if let Demand::Mouse(hears) = demand {
                        self.hears_mouse = hears;
                    }
                    self.demands.push(demand);
                }
                Action::Approval(id, params) if self.errands.is_asking(&self.cx) => {
                    errands::ask(id, params.approval, &mut self.cx)
                }
                Action::Call(tool, arguments, telling) => {
                    self.errands.start(tool, arguments, telling, &mut self.cx)
                }
                action => {
                    for view in 0..self.views.len() {
                        if self.views[view].act(&action, &mut self.cx) == Attention::Wanted {
                            self.show(view);
                        }
                    }
                }
            }
        }
        self.cx.server.cancel_abandoned();
        has_acted
    }

    pub(crate) fn take_demands(&mut self) -> Vec<Demand> {
        std::mem::take(&mut self.demands)
    }

    /// Returns how long the frame will do, if not for ever.
    pub(crate) fn draw(&mut self, frame: &mut Frame, now: Duration) -> Option<Duration> {
        let area = frame.area();
        let mut canvas = Canvas::new(frame.buffer_mut(), self.theme, now);
        self.draw_on(&mut canvas, area);
        let Canvas { cursor, stale_after, placement, .. } = canvas;
        self.placement = placement.filter(|_| self.overlays.is_empty());
        cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
        // What is in sight may decide what to ask for, and what waits for the clock may be due.
        self.cx.now = now;
        if self.settle() { Some(Duration::ZERO) } else { stale_after }
    }

    /// Asks the server to keep what was never sent. The answers say when it has.
    pub(crate) fn keep_unsent(&self) -> Vec<Remote<()>> {
        let unsent = self.views.iter().flat_map(|view| view.unsent());
        unsent.map(|line| self.cx.server.ask::<AddToHistory>(CompleteParams { line })).collect()
    }

    pub(crate) fn farewell(&self) -> Vec<Row> {
        self.views.iter().flat_map(|view| view.farewell()).collect()
    }
}
