//! The app against a server that the test plays, with its frames as text. Time moves only when it is told to.

mod chat;
mod fixtures;
mod screens;
mod views;

use std::time::Duration;

use purlin_protocol::run::RunParams;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, CellWidth};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::app::App;
use crate::connection::Connection;
use crate::input::{Input, Key};
use crate::run::{Launch, Start};
use crate::theme::{Depth, Theme};

const SMALL: (u16, u16) = (80, 24);

struct Rig {
    app: App,
    now: Duration,
    outgoing: UnboundedReceiver<Value>,
    /// What the app has sent, and the test has not yet taken.
    sent: Vec<Value>,
    stale_after: Option<Duration>,
}

impl Rig {
    /// With the first requests answered.
    fn new() -> Self {
        let mut rig =
            Self::starting(Start::New, Theme { depth: Depth::NoColor, background: None, graphics: None });
        rig.answer("purlin/status", fixtures::status()).answer("purlin/commands", fixtures::commands());
        rig
    }

    fn starting(start: Start, theme: Theme) -> Self {
        let (sender, outgoing) = unbounded_channel();
        let outbox = Connection::new(sender, unbounded_channel().1).outbox;
        let launch =
            Launch { project: "shop".to_owned(), options: RunParams::default(), start, theme, warning: None };
        let now = Duration::from_millis(fixtures::NOW);
        Self { app: App::new(outbox, launch, now), now, outgoing, sent: Vec::new(), stale_after: None }
    }

    fn press(&mut self, keys: &[Key]) -> &mut Self {
        for key in keys {
            self.app.input(Input::Key(*key), self.now);
            self.draw(SMALL);
        }
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        self.press(
            &text.chars().map(|it| if it == '\r' { Key::Enter } else { Key::Char(it) }).collect::<Vec<_>>(),
        )
    }

    /// As between one deliberate key and the next.
    fn pause(&mut self) -> &mut Self {
        self.now += Duration::from_secs(2);
        self.draw(SMALL);
        self
    }

    fn slowly(&mut self, keys: &str) -> &mut Self {
        keys.chars().for_each(|key| _ = self.write(&key.to_string()).pause());
        self
    }

    fn receive(&mut self, message: Value) -> &mut Self {
        self.app.receive(serde_json::from_value(message).unwrap(), self.now);
        self
    }

    /// The latest message that fits, which is then forgotten.
    fn take(&mut self, fits: impl Fn(&Value) -> bool) -> Option<Value> {
        self.sent.extend(std::iter::from_fn(|| self.outgoing.try_recv().ok()));
        self.sent.iter().rposition(fits).map(|index| self.sent.remove(index))
    }

    fn params(&mut self, method: &str) -> Option<Value> {
        self.take(|message| message["method"] == method).map(|message| message["params"].clone())
    }

    fn response(&mut self, id: &str) -> Option<Value> {
        self.take(|message| message["id"] == id).map(|message| message["result"].clone())
    }

    #[track_caller]
    fn answer(&mut self, method: &str, result: Value) -> &mut Self {
        let request = self.take(|message| message["method"] == method);
        let request = request.unwrap_or_else(|| panic!("no {method} among {:#?}", self.sent));
        self.receive(json!({"id": request["id"], "result": result}))
    }

    fn start(&mut self, task: &str) -> &mut Self {
        self.write(task).write("\r").answer("purlin/run", json!({"runId": "run", "sessionId": "session"}));
        self.hear([json!({"kind": "started", "model": "ollama:scripted"})])
    }

    fn hear(&mut self, events: impl IntoIterator<Item = Value>) -> &mut Self {
        for mut event in events {
            event["runId"] = "run".into();
            self.receive(json!({"method": "purlin/event", "params": event}));
        }
        self
    }

    /// The request's id is its method.
    fn ask(&mut self, method: &str, mut params: Value) -> &mut Self {
        params["runId"] = "run".into();
        self.receive(json!({"id": method, "method": method, "params": params}))
    }

    fn draw(&mut self, (width, height): (u16, u16)) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| self.stale_after = self.app.draw(frame, self.now)).unwrap().buffer.clone()
    }

    fn screen_at(&mut self, size: (u16, u16)) -> String {
        let buffer = self.draw(size);
        let line = |y| {
            let (mut line, mut x) = (String::new(), 0);
            while x < size.0 {
                line += buffer[(x, y)].symbol();
                x += buffer[(x, y)].cell_width();
            }
            line.trim_end().to_owned() + "\n"
        };
        (0..size.1).map(line).collect()
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen_at(SMALL);
        assert!(screen.contains(text), "no {text:?} in:\n{screen}");
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen_at(SMALL);
        assert!(!screen.contains(text), "{text:?} is in:\n{screen}");
        self
    }
}
