//! How a command ends: its exit code, and the envelope that every JSON answer shares.

use std::process::ExitCode;

use purlin_protocol::failure::{Failure, FailureKind};
use serde::Serialize;

use crate::console::{BAD, Console, plain};
use crate::render;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// A plan was applied or a change verified, and sites remain to be reviewed.
    NeedsReview = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// A report's own fields beside `ok`, and `error` when that is false.
#[derive(Serialize)]
pub struct Envelope<'a, Report> {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Failure>,
    #[serde(flatten)]
    report: Report,
}

impl<'a, Report> Envelope<'a, Report> {
    pub fn new(report: Report, error: Option<&'a Failure>) -> Self {
        Self { ok: error.is_none(), error, report }
    }
}

/// Reports a failure that left no report to print, and settles the exit code.
pub fn conclude(ended: Result<Exit, Failure>, console: &Console) -> Exit {
    let exit = ended.unwrap_or_else(|failure| {
        if console.is_json() {
            console.print_json(&Envelope::new((), Some(&failure)));
        } else {
            print_error(&failure.message, console);
            console.narrate(&render::page(&render::candidates(&failure)));
        }
        if failure.kind == FailureKind::Usage { Exit::Usage } else { Exit::Failed }
    });
    let Some(error) = console.lost_output() else { return exit };
    print_error(&format!("cannot write the output: {error}"), console);
    Exit::Failed
}

pub fn print_error(message: &str, console: &Console) {
    let style = BAD.bold();
    console.narrate(&format!("{style}error:{style:#} {}\n", plain(message)));
}
