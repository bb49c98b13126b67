//! A task's events on the two output streams.

use std::io::{self, IsTerminal};

use purlin_app::report;
use purlin_app::text::words::task_summary;
use purlin_protocol::run::{Event, GraphResult, Outcome, TaskResult};

use crate::console::{Console, FAINT, plain};
use crate::ending::print_error;
use crate::progress::Progress;
use crate::render;

/// The reply and the graph's results go to standard output, unless JSON needs it. The rest is narration.
pub struct Transcript<'a> {
    console: &'a Console,
    /// Without one, what the graph says is the answer itself.
    has_model: bool,
    is_mid_line: bool,
    is_reasoning: bool,
    last_diff: Option<String>,
    download: Progress,
    /// How much of a download has been reported where no bar can be drawn.
    tenths: Option<u64>,
}

impl<'a> Transcript<'a> {
    pub fn new(console: &'a Console) -> Self {
        let download = Progress::default();
        Self {
            console,
            has_model: false,
            is_mid_line: false,
            is_reasoning: false,
            last_diff: None,
            download,
            tenths: None,
        }
    }

    /// The terminal has shown `^C`, wherever the cursor was.
    pub fn interrupt(&mut self) {
        (self.is_mid_line, self.is_reasoning) = (false, false);
        self.download.clear();
        self.console.narrate("\n");
    }

    pub fn show(&mut self, event: Event) {
        self.has_model |= matches!(event, Event::Started { model: Some(_) });
        match event {
            Event::Text { text } if text.is_empty() => {}
            // It is there to be watched, and would only swell a log.
            Event::Reasoning { .. } if !io::stderr().is_terminal() => {}
            Event::Reasoning { text } => {
                if !self.is_reasoning {
                    self.end_line();
                }
                self.is_reasoning = true;
                self.console.narrate(&format!("{FAINT}{}{FAINT:#}", plain(&text)));
            }
            Event::Download { model, done, total } if io::stderr().is_terminal() => {
                self.download.download(&model, done, total)
            }
            Event::Download { model, done, total } => {
                let tenths = done.saturating_mul(10).checked_div(total);
                if tenths > self.tenths {
                    self.tenths = tenths;
                    self.console.narrate(&format!(
                        "Downloading {}: {}%\n",
                        plain(&model),
                        tenths.unwrap_or(0) * 10
                    ));
                }
            }
            Event::Text { text } => {
                self.end_aside();
                self.answer(&plain(&text));
                self.is_mid_line = !text.ends_with('\n');
            }
            Event::Result { result } => {
                self.end_line();
                let brief = match &*result {
                    GraphResult::Impact(impact) if self.has_model && io::stdout().is_terminal() => {
                        render::long_impact(impact)
                    }
                    _ => None,
                };
                self.answer(&render::page(&brief.unwrap_or_else(|| report::graph_result(&result))));
                if let Some(plan) = result.plan() {
                    self.last_diff = Some(plan.diff.clone());
                }
            }
            Event::Notice { message, loud } => {
                self.end_line();
                if loud { self.console.alarm(&message) } else { self.console.warn(&message) }
            }
            step => {
                self.end_line();
                self.console.narrate(&render::page(&render::step(&step)));
            }
        }
    }

    pub fn finish(&mut self, result: &TaskResult, may_print_json: bool) {
        self.end_line();
        if result.outcome != Outcome::Misconfigured && result.command.is_none() {
            self.console.narrate(&render::page(&[task_summary(result)]));
        }
        if self.console.is_json() && may_print_json {
            self.console.print_json(result);
        } else if let Some(error) = &result.error {
            print_error(&error.message, self.console);
        }
    }

    pub fn diff_on_screen(&self) -> Option<&str> {
        self.last_diff.as_deref().filter(|_| self.console.is_json() || io::stdout().is_terminal())
    }

    fn answer(&self, text: &str) {
        if self.console.is_json() { self.console.narrate(text) } else { self.console.print(text) }
    }

    fn end_aside(&mut self) {
        self.download.clear();
        if std::mem::take(&mut self.is_reasoning) {
            self.console.narrate("\n");
        }
    }

    pub fn end_line(&mut self) {
        self.end_aside();
        if std::mem::take(&mut self.is_mid_line) {
            self.answer("\n");
        }
    }
}
