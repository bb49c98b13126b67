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
use ratatui::layout::Rect;

use crate::canvas::{Canvas, split_top};
use crate::text::{Row, row};
use crate::tokens::{ACCENT, FAINT, GUTTER, PLAIN, Status};

/// What stands in for something that has not come, has failed, or is `empty`.
pub(crate) fn placeholder<T>(canvas: &mut Canvas, answer: Option<&Result<T, Failure>>, empty: &str) -> Row {
    match answer {
        None => canvas.signed(Status::Working, row(FAINT, "Looking…")),
        Some(Err(failure)) => canvas.signed(Status::Doubtful, row(FAINT, &failure.message)),
        Some(Ok(_)) => row(FAINT, empty),
    }
}

/// The same in place of a view's list.
pub(crate) fn draw_placeholder<T>(
    canvas: &mut Canvas,
    area: Rect,
    answer: Option<&Result<T, Failure>>,
    empty: &str,
) {
    let line = placeholder(canvas, answer, empty).indented(GUTTER);
    canvas.paragraph(area, [Row::default(), line]);
}

/// Room for a list of `length`, which may take one part in `share` of the height, for a rule, and for the details.
pub(crate) fn list_over_details(area: Rect, length: usize, share: usize) -> [Rect; 3] {
    let (list, rest) = split_top(area, length.min((usize::from(area.height) / share).max(1)));
    let (rule, details) = split_top(rest, 1);
    [list, rule, details]
}

/// The brackets show which is chosen where colour cannot. The first ones give way to keep it within `columns`.
pub(crate) fn tabs(titles: impl Iterator<Item = impl Display>, chosen: usize, columns: u16) -> Row {
    let tabs: Vec<Row> = titles
        .enumerate()
        .map(|(index, title)| match index == chosen {
            true => row(ACCENT.bold(), format!("[{title}]")).then(PLAIN, " "),
            false => row(FAINT, format!(" {title}  ")),
        })
        .collect();
    let lead = |first: usize| row(FAINT, if first > 0 { "…" } else { "" });
    let fits = |first: &usize| {
        let width: usize = tabs.iter().take(chosen + 1).skip(*first).map(Row::width).sum();
        lead(*first).width() + width <= usize::from(columns)
    };
    let first = (0..chosen).find(fits).unwrap_or(chosen);
    tabs.into_iter().skip(first).fold(lead(first), Row::and)
}
