//! The two output streams.

use std::cell::OnceCell;
use std::io::{self, Write};

use anstyle::Style;
pub use purlin_app::text::{plain, plain_line};
use purlin_app::tokens;
use serde::Serialize;

pub const STRONG: Style = tokens::STRONG.in_sixteen_colours();
pub const FAINT: Style = tokens::FAINT.in_sixteen_colours();
pub const BAD: Style = tokens::BAD.in_sixteen_colours();
pub const DOUBTFUL: Style = tokens::DOUBTFUL.in_sixteen_colours();
pub const PLACE: Style = tokens::PLACE.in_sixteen_colours();

/// Styles are always written, and dropped here for a pipe or under `NO_COLOR`.
pub struct Console {
    json: bool,
    lost_output: OnceCell<io::Error>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, lost_output: OnceCell::new() }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Writes to standard output.
    pub fn print(&self, text: &str) {
        self.write_out(anstream::stdout(), text);
    }

    pub fn print_json(&self, value: &impl Serialize) {
        let text = serde_json::to_string(value).expect("wire types have only string keys");
        self.write_out(io::stdout(), &(text + "\n"));
    }

    fn write_out(&self, mut stream: impl Write, text: &str) {
        let written = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
        // A reader that has seen enough, such as `head`, is no failure.
        if let Err(error) = written
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            self.lost_output.get_or_init(|| error);
        }
    }

    /// Writes to standard error. If that fails there is nowhere left to say so.
    pub fn narrate(&self, text: &str) {
        let _ = anstream::stderr().write_all(text.as_bytes());
    }

    pub fn warn(&self, message: &str) {
        self.narrate(&format!("{DOUBTFUL}note:{DOUBTFUL:#} {}\n", plain(message)));
    }

    /// For a safeguard that is off.
    pub fn alarm(&self, message: &str) {
        let style = tokens::ALARM.in_sixteen_colours();
        self.narrate(&format!("{style} WARNING {style:#} {STRONG}{}{STRONG:#}\n", plain(message)));
    }

    /// Why some of standard output was not delivered.
    pub fn lost_output(&self) -> Option<&io::Error> {
        self.lost_output.get()
    }
}
