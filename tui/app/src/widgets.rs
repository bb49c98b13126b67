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

use purlin_protocol::failure::Failure;

use crate::canvas::Canvas;
use crate::text::{Row, row};
use crate::tokens::{FAINT, Status};

/// What stands in for something that has not come, has failed, or is `empty`.
pub(crate) fn placeholder<T>(canvas: &mut Canvas, answer: Option<&Result<T, Failure>>, empty: &str) -> Row {
    match answer {
        None => canvas.signed(Status::Working, row(FAINT, "Looking…")),
        Some(Err(failure)) => canvas.signed(Status::Doubtful, row(FAINT, &failure.message)),
        Some(Ok(_)) => row(FAINT, empty),
    }
}
