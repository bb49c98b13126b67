//! The loop that joins the app to the terminal, the server, the signals and the clock.

use std::io;
use std::time::{Duration, SystemTime};

use crossterm::event::EventStream;
use futures::{FutureExt, StreamExt};
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::models::{AskResponse, YES};
use purlin_protocol::run::RunParams;
use tokio::time::{Instant, sleep_until, timeout};

use crate::app::App;
use crate::connection::{Connection, Inbox};
use crate::input::Decoder;
use crate::pane::{Action, Demand};
use crate::signals::{self, Signal, Signals};
use crate::terminal::{self, Screen};
use crate::text::Row;
use crate::theme::Theme;

/// What comes in a burst shares a frame. What comes after a pause is drawn at once.
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

const KEEPING_LIMIT: Duration = Duration::from_secs(1);

pub struct Launch {
    /// What the header calls the project.
    pub project: String,
    /// The options of every task.
    pub options: RunParams,
    pub start: Start,
    pub theme: Theme,
    /// To say before the first task.
    pub warning: Option<String>,
}

/// Which conversation to open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    New,
    Latest,
    Chosen,
}

/// What setting up a model needs of the user's machine.
pub trait Outside {
    fn open_page(&self, url: &str);

    /// Runs a shell line on the user's terminal. The error says how it failed.
    fn run_command(&self, line: &str) -> impl Future<Output = Result<(), String>>;
}

pub struct Ending {
    /// To print once the screen has been given back.
    pub farewell: Vec<Row>,
    /// Unless the user chose to leave.
    pub failure: Option<Failure>,
}

/// Takes the terminal until the user leaves, and then hangs up. `connection` has been initialised, with the
/// options `prompts`, `review` and `details`.
pub async fn run(connection: Connection, launch: Launch, outside: &impl Outside) -> Ending {
    let asks_for_background = launch.theme.lacks_background();
    let mut app = App::new(connection.outbox, launch, now());
    let ended = async {
        let (signals, screen) = (signals::listen()?, Screen::take()?);
        if asks_for_background {
            screen.ask_for_background()?;
        }
        let mut session = Session { app: &mut app, inbox: connection.inbox, screen, signals, events: None };
        let ending = session.until_the_end(outside).await;
        terminal::give_back();
        let _ = timeout(KEEPING_LIMIT, session.keep_unsent()).await;
        ending
    };
    let unusable =
        |error: io::Error| Failure::new(FailureKind::Internal, format!("cannot use the terminal: {error}"));
    let failure = ended.await.unwrap_or_else(|error| Some(unusable(error)));
    Ending { farewell: app.farewell(), failure }
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

struct Session<'a> {
    app: &'a mut App,
    inbox: Inbox,
    /// Let go of while another program reads the terminal.
    events: Option<EventStream>,
    screen: Screen,
    signals: Signals,
}

impl Session<'_> {
    async fn until_the_end(&mut self, outside: &impl Outside) -> io::Result<Option<Failure>> {
        let mut decoder = Decoder::default();
        let (mut drawn, mut due) = (Instant::now(), Some(Instant::now()));
        loop {
            if due.is_some_and(|due| due <= Instant::now()) {
                let mut stale_after = None;
                self.screen.draw(|frame| {
                    stale_after = self.app.draw(frame, now());
                    self.app.placement.take()
                })?;
                drawn = Instant::now();
                due = stale_after.map(|delay| drawn + delay);
            }
            let soon = due.into_iter().chain([drawn + FRAME_INTERVAL]).min();
            let events = self.events.get_or_insert_default();
            tokio::select! {
                biased;
                Some(signal) = self.signals.next() => {
                    match signal {
                        Signal::End => return Ok(Some(Failure::new(FailureKind::Cancelled, "ended by a signal"))),
                        Signal::Stop => self.suspend(false)?,
                        Signal::Continued => self.screen.take_again()?,
                    }
                    due = soon;
                }
                Some(event) = events.next() => {
                    if let Some(input) = decoder.decode(event?) {
                        self.app.input(input, now());
                        due = soon;
                    }
                }
                message = self.inbox.receive() => {
                    match message {
                        Ok(message) => self.app.receive(message, now()),
                        Err(failure) => return Ok(Some(failure)),
                    }
                    due = soon;
                }
                () = sleep_until(due.unwrap_or(drawn)), if due.is_some() => {}
            }
            for demand in self.app.take_demands() {
                match demand {
                    Demand::Leave => return Ok(None),
                    Demand::Suspend => self.suspend(true)?,
                    Demand::Repaint => self.screen.repaint()?,
                    Demand::Mouse(hears) => self.screen.hear_mouse(hears)?,
                    Demand::OpenPage(url) => outside.open_page(&url),
                    Demand::Shell(question, line) => {
                        let outcome = self.lend_the_terminal(outside.run_command(&line)).await?;
                        self.app.respond(
                            question,
                            AskResponse { answer: outcome.is_ok().then(|| YES.to_owned()) },
                        );
                        outcome.unwrap_or_else(|failure| self.app.perform(Action::Warn(failure)));
                    }
                }
            }
        }
    }

    /// The terminal may have gone, and with it the farewell.
    async fn keep_unsent(&mut self) {
        for mut kept in self.app.keep_unsent() {
            while kept.take().is_none()
                && let Ok(message) = self.inbox.receive().await
            {
                if message.method.is_none() {
                    self.app.deliver(message);
                }
            }
        }
    }

    fn suspend(&mut self, whole_job: bool) -> io::Result<()> {
        terminal::give_back();
        signals::stop(whole_job);
        self.screen.take_again()
    }

    async fn lend_the_terminal<T>(&mut self, work: impl Future<Output = T>) -> io::Result<T> {
        self.events = None;
        terminal::give_back();
        let outcome = work.await;
        // A Ctrl+C meanwhile was for the other program.
        while let Some(Some(_)) = self.signals.next().now_or_never() {}
        self.screen.take_again().map(|()| outcome)
    }
}
