//! A program's output as a person would see it: progress bars redrawn, colours gone.

use std::num::NonZeroU16;

use vt100::capture::{BasicFormattedCaptureState, RowContents, basic_formatted_to_plain};
use vt100::{Callbacks, Parser, Screen};

pub(super) const ROWS: NonZeroU16 = NonZeroU16::new(40).expect("it is not zero");
pub(super) const COLUMNS: NonZeroU16 = NonZeroU16::new(160).expect("it is not zero");

/// Of what has scrolled off the screen, between this much and twice as much is kept.
const KEPT_BYTES: usize = 100_000;

pub(super) struct Terminal {
    parser: Parser<Above>,
    /// How much had scrolled off at the last read, and what was on the screen.
    seen: (usize, String),
}

/// The rows that have scrolled off.
#[derive(Default)]
struct Above {
    text: String,
    dropped: usize,
    answer: Option<String>,
}

impl Callbacks for Above {
    fn on_scroll(&mut self, row: RowContents<'_>, is_alternate_screen: bool) {
        if is_alternate_screen {
            return;
        }
        // Only what goes before the next row tells whether this one wrapped.
        let (mut state, mut formatted, mut twice) =
            (BasicFormattedCaptureState::new(), String::new(), String::new());
        let _ = row.write_formatted_basic(&mut formatted, &mut state);
        let _ = row.write_formatted_basic(&mut twice, &mut state);
        self.text.extend(basic_formatted_to_plain(&formatted));
        if twice.starts_with('\n') {
            self.text.truncate(self.text.trim_end_matches(' ').len());
            self.text.push('\n');
        }
        if self.text.len() > 2 * KEPT_BYTES {
            let cut = self.text.len() - purlin_text::tail(&self.text, KEPT_BYTES).len();
            self.text.drain(..cut);
            self.dropped += cut;
        }
    }

    /// Line editors ask where the cursor is, and hang until they hear.
    fn unhandled_csi(
        &mut self,
        screen: &mut Screen,
        _: Option<u8>,
        _: Option<u8>,
        params: &[&[u16]],
        last: char,
    ) {
        if let ('n', [[6]]) = (last, params) {
            let (row, column) = screen.cursor_position();
            self.answer = Some(format!("\x1b[{};{}R", row + 1, column + 1));
        }
    }
}

impl Terminal {
    pub fn new() -> Self {
        Self {
            parser: Parser::new_with_callbacks(ROWS, COLUMNS, 0, Above::default()),
            seen: Default::default(),
        }
    }

    /// Returns what the terminal says back.
    pub fn take_in(&mut self, bytes: &[u8]) -> Option<String> {
        self.parser.process(bytes);
        self.parser.callbacks_mut().answer.take()
    }

    fn screen(&self) -> String {
        self.parser
            .screen()
            .contents()
            .lines()
            .map(|line| line.trim_end_matches(' ').to_owned() + "\n")
            .collect()
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.parser.callbacks().text, self.screen()).trim_end().to_owned()
    }

    /// From the first line that is not as it was at the last read.
    pub fn news(&self) -> String {
        let (Above { text, dropped, .. }, (scrolled, screen)) = (self.parser.callbacks(), &self.seen);
        let Some(since) = scrolled.checked_sub(*dropped).and_then(|start| text.get(start..)) else {
            return format!("[earlier output was dropped]\n{}", self.text());
        };
        let now = since.to_owned() + &self.screen();
        let pairs = now.split_inclusive('\n').zip(screen.split_inclusive('\n'));
        let same: usize = pairs.take_while(|(now, then)| now == then).map(|(line, _)| line.len()).sum();
        now[same..].trim_end().to_owned()
    }

    pub fn take_news(&mut self) -> String {
        let (news, above) = (self.news(), self.parser.callbacks());
        self.seen = (above.dropped + above.text.len(), self.screen());
        news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_news_once_however_the_reads_fall() {
        let (mut terminal, mut heard) = (Terminal::new(), Vec::new());
        let lines: Vec<_> = (0..300).map(|number| format!("{number} {}", "x".repeat(number + 1))).collect();
        for (number, line) in lines.iter().enumerate() {
            terminal.take_in(format!("\x1b[31m{line}\x1b[0m\r\n").as_bytes());
            if number % 7 == 0 || number == 299 {
                heard.push(terminal.take_news());
            }
        }
        assert_eq!(heard.join("\n"), lines.join("\n"));
        assert_eq!(terminal.take_news(), "");
    }

    #[test]
    fn a_line_that_is_redrawn_is_given_as_it_stands() {
        let mut terminal = Terminal::new();
        terminal.take_in(b"fetching\r\n10%\r50%");
        assert_eq!(terminal.take_news(), "fetching\n50%");
        assert_eq!(terminal.take_in(b"\r100%\x1b[6n").as_deref(), Some("\x1b[2;5R"));
        assert_eq!(terminal.take_news(), "100%");
    }

    #[test]
    fn a_flood_keeps_its_end() {
        let mut terminal = Terminal::new();
        (0..3000).for_each(|number| _ = terminal.take_in(format!("{number:0100}\r\n").as_bytes()));
        let news = terminal.take_news();
        assert!(news.starts_with("[earlier output was dropped]") && news.ends_with("2999"));
        assert!(news.len() < 3 * KEPT_BYTES);
    }
}
