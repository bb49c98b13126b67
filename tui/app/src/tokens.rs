//! The design tokens: what text may look like, the grid that it stands on, and the signs for how things stand.
//!
//! They name meanings. Only a [theme](crate::theme) knows colours, and no meaning rests on colour alone.

use std::time::Duration;

use anstyle::Effects;

/// Every marker, cursor and status sign stands in a gutter this wide, and each level of nesting adds one.
pub(crate) const GUTTER: usize = 2;
/// Between the text and the edge of the screen, or a divider.
pub(crate) const MARGIN: u16 = 1;
pub(crate) const TAB: &str = "    ";
/// In a narrower terminal the rail hides, and the header sheds detail.
pub(crate) const WIDE: u16 = 108;
pub(crate) const CURSOR: &str = "❯ ";

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
pub(crate) const SPINNER_STEP: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Text,
    Faint,
    Rule,
    Accent,
    Green,
    Red,
    Yellow,
    Cyan,
    Blue,
    Magenta,
}

/// A background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Band {
    #[default]
    None,
    Panel,
    Selected,
    Added,
    AddedWord,
    Removed,
    RemovedWord,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ink {
    pub(crate) tone: Tone,
    pub(crate) band: Band,
    pub(crate) effects: Effects,
}

pub const PLAIN: Ink = Ink::of(Tone::Text);
pub const STRONG: Ink = PLAIN.bold();
pub const FAINT: Ink = Ink::of(Tone::Faint);
pub const GOOD: Ink = Ink::of(Tone::Green);
pub const BAD: Ink = Ink::of(Tone::Red);
pub const DOUBTFUL: Ink = Ink::of(Tone::Yellow);
/// A path, an address, or a name from the code.
pub const PLACE: Ink = Ink::of(Tone::Cyan);
/// What has the focus, and the keys to press.
pub(crate) const ACCENT: Ink = Ink::of(Tone::Accent);
pub(crate) const RULE: Ink = Ink::of(Tone::Rule);
/// A safeguard is off.
pub const ALARM: Ink = BAD.bold().with(Effects::INVERT);

pub(crate) const KEYWORD: Ink = Ink::of(Tone::Magenta);
pub(crate) const FUNCTION: Ink = Ink::of(Tone::Blue);
pub(crate) const TYPE: Ink = Ink::of(Tone::Cyan);
pub(crate) const STRING: Ink = Ink::of(Tone::Green);
pub(crate) const NUMBER: Ink = Ink::of(Tone::Yellow);
pub(crate) const COMMENT: Ink = FAINT.italic();

impl Ink {
    const fn of(tone: Tone) -> Self {
        Self { tone, band: Band::None, effects: Effects::new() }
    }

    pub(crate) const fn with(self, effects: Effects) -> Self {
        Self { effects: self.effects.insert(effects), ..self }
    }

    pub(crate) const fn on(self, band: Band) -> Self {
        Self { band, ..self }
    }

    pub const fn bold(self) -> Self {
        self.with(Effects::BOLD)
    }

    pub(crate) const fn italic(self) -> Self {
        self.with(Effects::ITALIC)
    }

    pub(crate) const fn underline(self) -> Self {
        self.with(Effects::UNDERLINE)
    }

    pub(crate) const fn struck(self) -> Self {
        self.with(Effects::STRIKETHROUGH)
    }
}

/// How a task, a step, a tool or a request stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    #[default]
    Idle,
    Working,
    /// For the user.
    Waiting,
    Done,
    /// Done, with something to look at.
    Doubtful,
    Failed,
    Stopped,
}

impl Status {
    /// A gutter's worth. The spinner goes by the clock, so it turns evenly however often it is drawn.
    pub(crate) fn sign(self, now: Duration) -> String {
        let sign = match self {
            Self::Idle => "○",
            Self::Working => SPINNER[(now.as_millis() / SPINNER_STEP.as_millis()) as usize % SPINNER.len()],
            Self::Waiting => "?",
            Self::Done => "✓",
            Self::Doubtful => "!",
            Self::Failed => "✗",
            Self::Stopped => "■",
        };
        format!("{sign:GUTTER$}")
    }

    pub(crate) fn ink(self) -> Ink {
        match self {
            Self::Idle | Self::Stopped => FAINT,
            Self::Working => ACCENT,
            Self::Waiting | Self::Doubtful => DOUBTFUL.bold(),
            Self::Done => GOOD,
            Self::Failed => BAD,
        }
    }
}
