//! Rows as text for a stream, and the pages that only the command line has. Nothing here prints.

mod reports;
mod steps;

use purlin_app::text::{self, Piece, Row, Shown};
pub use reports::{candidates, context, graph, index, init, plan_next_step};
pub use steps::{long_impact, step};

pub fn page(rows: &[Row]) -> String {
    let paint = |piece: &Piece| {
        let style = piece.ink.in_sixteen_colours();
        format!("{style}{}{style:#}", piece.text())
    };
    let printed = rows.iter().filter(|row| row.shown != Shown::OnScreen);
    printed.map(|row| row.pieces().map(paint).collect::<String>() + "\n").collect()
}

pub fn diff(unified: &str) -> String {
    page(&text::diff::patch(unified))
}
