//! The whole client as a value: inputs and messages go in, and frames come out.

mod chrome;
mod rail;

use std::time::Duration;

use purlin_protocol::lsp_types::ShowMessageParams;
use purlin_protocol::lsp_types::notification::{Notification, ShowMessage};
use purlin_protocol::lsp_types::request::{Request, WorkDoneProgressCreate};
use purlin_protocol::methods::{Ask, AskApproval, RunEvent};
use ratatui::Frame;
use serde::Serialize;
use serde_json::Value;

use crate::canvas::Canvas;
use crate::connection::{Message, Outbox, decode};
use crate::input::{Input, Key};
use crate::overlays::{self, Page};
use crate::pane::{Action, Attention, Binding, Context, Demand, Outcome, Pane, View, bind, hint};
use crate::run::Launch;
use crate::server::Server;
use crate::text::Row;
use crate::theme::Theme;
use crate::views;

const CHAT: usize = 0;

pub(crate) const BINDINGS: &[Binding] = &[
    hint("1 2 3", "Switch views; with Alt, also while typing"),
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
    /// The digit that was last pressed in an empty chat. It may yet turn out to start a message.
    digit: Option<char>,
    /// The rail as of the last frame.
    rail: Vec<crate::pane::Section>,
}

impl App {
    pub(crate) fn new(
        outbox: Outbox,
        Launch { project, options, start, theme }: Launch,
        now: Duration,
    ) -> Self {
        let (standing, flash, actions) = Default::default();
        let mut cx = Context { server: Server::new(outbox), now, standing, flash, actions };
        let views = views::all(options, start, &mut cx);
        let (overlays, demands, rail) = Default::default();
        let mut app = Self { project, theme, views, shown: CHAT, overlays, cx, demands, digit: None, rail };
        app.settle();
        app
    }

    pub(crate) fn input(&mut self, input: Input, now: Duration) {
        self.cx.now = now;
        match input {
            Input::Key(key) => {
                self.cx.flash = None;
                self.key(key);
            }
            Input::Paste(text) => match self.overlays.last_mut() {
                Some(overlay) => overlay.paste(&text, &mut self.cx),
                None => {
                    self.cx.act(Action::Insert(self.digit.take().into_iter().chain(text.chars()).collect()))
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
            Key::Ctrl('c') if self.overlays.is_empty() || self.cx.standing.since.is_some() => {
                self.perform(Action::Interrupt);
                self.close_overlays();
            }
            Key::Ctrl('c') => self.close_overlays(),
            _ if let Some(overlay) = self.overlays.last_mut() => {
                if overlay.key(key, &mut self.cx) == Outcome::Closed {
                    self.overlays.pop();
                }
            }
            _ => self.key_in_a_view(key, digit),
        }
    }

    fn key_in_a_view(&mut self, key: Key, digit: Option<char>) {
        let is_typing = self.views[self.shown].is_typing();
        let numbered =
            |digit: char| (digit.to_digit(10)? as usize).checked_sub(1).filter(|it| *it < self.views.len());
        match key {
            Key::Alt(digit) if let Some(view) = numbered(digit) => self.show(view),
            Key::Char(digit) if let Some(view) = numbered(digit).filter(|_| !is_typing) => {
                self.digit = Some(digit).filter(|_| self.shown == CHAT);
                self.show(view);
            }
            Key::Char('?') if !is_typing => self.key(Key::Help),
            Key::Help => self.cx.push(overlays::keys(&*self.views[self.shown])),
            Key::Ctrl('k') => {
                let palette = overlays::palette(&self.views, self.shown, &self.cx);
                self.cx.push(palette);
            }
            Key::Ctrl('t') => self.cx.push(Page::new(rail::whole(&self.rail))),
            // "2 things" and "1. Do this" are messages, since no view has a use for their second key.
            Key::Char(next)
                if let Some(digit) = digit.filter(|_| self.shown == CHAT && !"/@".contains(next)) =>
            {
                self.cx.act(Action::Insert(format!("{digit}{next}")));
            }
            _ => match (self.views[self.shown].key(key, &mut self.cx), key, digit) {
                (Outcome::Unused, Key::Char(next), Some(digit)) => {
                    self.cx.act(Action::Insert(format!("{digit}{next}")))
                }
                (Outcome::Unused, Key::Esc | Key::Char('q'), _) => self.show(CHAT),
                (Outcome::Unused, Key::Ctrl('d'), _) if self.shown != CHAT => {
                    self.cx.act(Action::Press(Some(CHAT), key))
                }
                _ => {}
            },
        }
    }

    fn close_overlays(&mut self) {
        for mut overlay in std::mem::take(&mut self.overlays).into_iter().rev() {
            // One that is applying something stays, to say how that went.
            if overlay.key(Key::Esc, &mut self.cx) != Outcome::Closed {
                self.overlays.insert(0, overlay);
            }
        }
    }

    fn show(&mut self, view: usize) {
        if std::mem::replace(&mut self.shown, view) != view {
            self.views[view].refresh(&mut self.cx);
        }
    }

    pub(crate) fn receive(&mut self, message: Message, now: Duration) {
        self.cx.now = now;
        let Message { id, method: Some(method), params, .. } = message else {
            self.cx.server.deliver(message);
            return self.settle();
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

    pub(crate) fn respond(&self, id: Value, result: impl Serialize) {
        self.cx.server.respond(id, result);
    }

    pub(crate) fn perform(&mut self, action: Action) {
        self.cx.act(action);
        self.settle();
    }

    /// Lets every pane take up its answers, and carries out what they then want.
    fn settle(&mut self) {
        loop {
            self.views.iter_mut().for_each(|view| _ = view.update(&mut self.cx));
            self.overlays.retain_mut(|overlay| overlay.update(&mut self.cx) != Outcome::Closed);
            let Some(action) = self.cx.actions.pop_front() else { break };
            match action {
                Action::Push(overlay) => self.overlays.push(overlay),
                Action::Show(view) => self.show(view),
                Action::Press(Some(view), key) => {
                    self.show(view);
                    self.views[view].key(key, &mut self.cx);
                }
                Action::Press(None, key) => self.key(key),
                Action::Changed => self.views[self.shown].refresh(&mut self.cx),
                Action::Demand(demand) => self.demands.push(demand),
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
    }

    pub(crate) fn take_demands(&mut self) -> Vec<Demand> {
        std::mem::take(&mut self.demands)
    }

    /// Returns how long the frame will do, if not for ever.
    pub(crate) fn draw(&mut self, frame: &mut Frame, now: Duration) -> Option<Duration> {
        let area = frame.area();
        let mut canvas = Canvas::new(frame.buffer_mut(), self.theme, now);
        self.draw_on(&mut canvas, area);
        let Canvas { cursor, stale_after, .. } = canvas;
        cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
        // What is in sight may decide what to ask for.
        self.settle();
        stale_after
    }

    pub(crate) fn farewell(&self) -> Vec<Row> {
        self.views.iter().flat_map(|view| view.farewell()).collect()
    }
}
