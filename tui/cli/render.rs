//! Reports and events as styled text for people. Everything here returns a string and prints nothing.

mod diff;
mod findings;
mod reports;
mod sections;
mod steps;

pub use diff::diff;
pub use findings::{context, dead_code, impact, init, missing_implementations, test_gaps, verification};
pub use reports::{callers, candidates, graph, graph_result, index, plan, plan_next_step, symbols};
pub use steps::{step, task_summary};

use anstyle::Style;

use crate::console::plain_line;

/// One line's worth of text, made safe and then styled.
fn paint(style: Style, text: impl AsRef<str>) -> String {
    format!("{style}{}{style:#}", plain_line(text.as_ref()))
}

/// "1 file", "2 files".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
