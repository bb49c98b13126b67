//! What a view or an overlay is, and all that it can reach.
//!
//! Panes never hold one another. One that wants something of another leaves an [`Action`] in the [`Context`].

use std::time::Duration;

use purlin_protocol::failure::Failure;
use purlin_protocol::models::AskParams;
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{ApprovalParams, ApprovalResponse, EventParams, Usage};
use ratatui::layout::Rect;
use serde_json::Value;

use crate::canvas::Canvas;
use crate::input::{Key, NEXT_LETTER};
use crate::server::Server;
use crate::text::{Place, Row, row};
use crate::tokens::{FAINT, Status};

pub(crate) trait Pane {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome;

    fn paste(&mut self, _text: &str, _cx: &mut Context) {}

    /// Called after every input and message, to take up the answers that have come.
    fn update(&mut self, _cx: &mut Context) -> Outcome {
        Outcome::Used
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect);

    /// The keys that matter at this moment, the most useful first.
    fn hints(&self) -> Vec<Binding>;
}

pub(crate) trait View: Pane {
    fn title(&self) -> &'static str;

    /// All its keys, for the help and the palette.
    fn bindings(&self) -> &'static [Binding];

    fn rail(&self, canvas: &mut Canvas) -> Vec<Section>;

    /// It has come into sight, or the project may have changed under it. Until then it asks the server nothing.
    fn refresh(&mut self, _cx: &mut Context) {}

    /// Every view is offered each action that is not the app's own.
    fn act(&mut self, _action: &Action, _cx: &mut Context) -> Attention {
        Attention::None
    }

    /// Whether a digit or a `?` would be part of a text.
    fn is_typing(&self) -> bool {
        false
    }

    /// Whether it takes clicks, at the cost of the terminal's own selecting.
    fn wants_mouse(&self) -> bool {
        false
    }

    /// What the user has typed and not sent.
    fn unsent(&self) -> Vec<String> {
        Vec::new()
    }

    /// What to leave on the terminal.
    fn farewell(&self) -> Vec<Row> {
        Vec::new()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Unused,
    Used,
    /// An overlay is done.
    Closed,
}

impl From<bool> for Outcome {
    fn from(is_used: bool) -> Self {
        if is_used { Self::Used } else { Self::Unused }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attention {
    None,
    /// Bring this view into sight.
    Wanted,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub keys: &'static str,
    pub does: &'static str,
    /// What the palette presses for it. A mere motion has none.
    pub key: Option<Key>,
}

pub(crate) const fn hint(keys: &'static str, does: &'static str) -> Binding {
    Binding { keys, does, key: None }
}

pub(crate) const fn bind(key: Key, keys: &'static str, does: &'static str) -> Binding {
    Binding { keys, does, key: Some(key) }
}

/// A part of the rail.
pub(crate) struct Section {
    pub title: String,
    pub rows: Vec<Row>,
    pub cut: Cut,
    /// What the page has in place of `rows`, with the room that it has.
    pub in_full: Option<Vec<Row>>,
}

/// What the rail keeps of a section that is too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    Start,
    End,
    /// Nothing but its length, even if there is room.
    Count,
}

impl Section {
    pub(crate) fn new(title: impl Into<String>, rows: Vec<Row>) -> Self {
        Self { title: title.into(), rows, cut: Cut::Start, in_full: None }
    }

    /// Says `empty` if it has no rows.
    pub(crate) fn or(mut self, empty: &str) -> Self {
        self.rows.extend(self.rows.is_empty().then(|| row(FAINT, empty)));
        self
    }
}

pub(crate) enum Action {
    // The app's own.
    Push(Box<dyn Pane>),
    Show(usize),
    /// A key for the view of this number, or else for the app.
    Press(Option<usize>, Key),
    /// The project's files have changed.
    Changed,
    /// Something for the loop that holds the terminal.
    Demand(Demand),
    /// A tool that the user has asked for with a key, which is consent to it.
    Call(&'static str, Value, Telling),

    // From the server.
    Event(Box<EventParams>),
    Approval(Value, Box<ApprovalParams>),
    Question(Value, Box<AskParams>),
    Warn(String),

    // Between panes.
    Open(Place),
    /// A task or a slash command.
    Send(String),
    /// Text for the draft, at its cursor.
    Insert(String),
    /// A whole draft. The one that it replaces goes to the history.
    Draft(String),
    Answer(Value, ApprovalResponse),
    /// The user has applied a plan, taken hunks back, or failed to.
    Applied(Result<Applied, Failure>),
    /// Ctrl+C.
    Interrupt,
}

/// How the user hears that a call has gone well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Telling {
    /// The view shows it.
    Quiet,
    FirstLine,
    Whole,
}

pub(crate) enum Applied {
    Plan(Box<PlanReport>),
    Rejection(purlin_protocol::checkpoints::UndoReport),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    Leave,
    Suspend,
    Repaint,
    Mouse(bool),
    OpenPage(String),
    /// Run this on the user's terminal, and answer the question with how it went.
    Shell(Value, String),
}

/// What the status bar says.
#[derive(Debug, Default)]
pub(crate) struct Standing {
    pub status: Status,
    pub doing: String,
    /// When the running task began.
    pub since: Option<Duration>,
    /// The request that waits for the user's answer.
    pub approval: Option<Value>,
    /// A dialog holds a question of the server's.
    pub has_question: bool,
    pub usage: Usage,
    pub model: Option<String>,
    pub branch: Option<String>,
    pub modes: Vec<Mode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Plan,
    Yes,
    Overdrive,
    ShowsSecrets,
}

pub(crate) struct Context {
    pub server: Server,
    /// Since 1970.
    pub now: Duration,
    pub standing: Standing,
    /// Is shown until the next key: in place of the hints, or above them if it is long.
    pub flash: Option<String>,
    /// When a letter last went to the draft, or to nothing.
    pub last_letter: Duration,
    pub actions: std::collections::VecDeque<Action>,
}

impl Context {
    /// Whether the key that has just been pressed may be part of a sentence, and so must not agree to anything.
    pub(crate) fn is_mid_sentence(&self) -> bool {
        self.now.saturating_sub(self.last_letter) < 2 * NEXT_LETTER
    }

    pub(crate) fn act(&mut self, action: Action) {
        self.actions.push_back(action);
    }

    pub(crate) fn push(&mut self, overlay: impl Pane + 'static) {
        self.act(Action::Push(Box::new(overlay)));
    }

    pub(crate) fn call(&mut self, tool: &'static str, arguments: Value, telling: Telling) {
        self.act(Action::Call(tool, arguments, telling));
    }

    pub(crate) fn demand(&mut self, demand: Demand) {
        self.act(Action::Demand(demand));
    }

    pub(crate) fn flash(&mut self, message: impl Into<String>) {
        self.flash = Some(message.into());
    }
}
