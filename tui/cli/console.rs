//! The two output streams, and keeping other people's text from acting on a terminal.

use std::cell::OnceCell;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const PLACE: Style = AnsiColor::Cyan.on_default();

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
        let style = BAD.bold().invert();
        self.narrate(&format!("{style} WARNING {style:#} {STRONG}{}{STRONG:#}\n", plain(message)));
    }

    /// Why some of standard output was not delivered.
    pub fn lost_output(&self) -> Option<&io::Error> {
        self.lost_output.get()
    }
}

/// Text from a file, a model or a command, made safe to print. Lines and tabs are kept.
pub fn plain(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

/// Like [`plain`], for text that must stay on one line.
pub fn plain_line(text: &str) -> String {
    escape(text, &['\t'])
}

/// Escapes rather than drops, so that an approval never hides a part of what it allows.
fn escape(text: &str, kept: &[char]) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders_text || (character.is_control() && !kept.contains(&character)) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_visible_text() {
        assert_eq!(plain("é\t\u{1b}[2J\r\nrm\rls\u{202e}"), "é\t\\u{1b}[2J\nrm\\rls\\u{202e}");
        assert_eq!(plain_line("a\nb"), "a\\nb");
    }
}
