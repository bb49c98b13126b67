//! The parts that views and overlays are built from. None of them knows the server.

mod field;
mod list;
mod matching;
mod pager;
mod scroll;

pub(crate) use field::Field;
pub(crate) use list::{List, selected};
pub(crate) use matching::best_first;
pub(crate) use pager::Pager;
pub(crate) use scroll::Scroll;

use std::fmt::Display;

use purlin_protocol::failure::Failure;

use crate::canvas::Canvas;
use crate::text::{Row, row};
use crate::tokens::{ACCENT, FAINT, PLAIN, Status};

/// What stands in for something that has not come, has failed, or is `empty`.
pub(crate) fn placeholder<T>(canvas: &mut Canvas, answer: Option<&Result<T, Failure>>, empty: &str) -> Row {
    match answer {
        None => canvas.signed(Status::Working, row(FAINT, "Looking…")),
        Some(Err(failure)) => canvas.signed(Status::Doubtful, row(FAINT, &failure.message)),
        Some(Ok(_)) => row(FAINT, empty),
    }
}

/// The brackets show which is chosen where colour cannot.
pub(crate) fn tabs(titles: impl Iterator<Item = impl Display>, chosen: usize) -> Row {
    titles.enumerate().fold(Row::default(), |line, (index, title)| match index == chosen {
        true => line.then(ACCENT.bold(), format!("[{title}]")).then(PLAIN, " "),
        false => line.then(FAINT, format!(" {title}  ")),
    })
}
