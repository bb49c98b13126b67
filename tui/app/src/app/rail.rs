//! The sections beside a view, sharing the height that there is.

use ratatui::layout::Rect;

use crate::canvas::Canvas;
use crate::pane::{Cut, Section};
use crate::text::words::count;
use crate::text::{Row, row};
use crate::tokens::{FAINT, STRONG};

pub(super) fn draw(canvas: &mut Canvas, area: Rect, sections: &[Section]) {
    // Each has a title, and all but the first a gap.
    let room = (usize::from(area.height) + 1).saturating_sub(2 * sections.len());
    let wanted = |section: &Section| if section.cut == Cut::Count { 1 } else { section.rows.len() };
    let height = |limit: usize| sections.iter().map(|section| wanted(section).min(limit)).sum::<usize>();
    let limit = (1..=room).rev().find(|limit| height(*limit) <= room).unwrap_or(1);
    let cut = |Section { rows, cut, .. }: &Section| match (cut, rows.len().saturating_sub(limit)) {
        (Cut::Count, _) => vec![row(FAINT, format!("{} · ctrl+t", count(rows.len(), "place")))],
        (_, 0) => rows.clone(),
        (Cut::End, hidden) => rows[hidden..].to_vec(),
        (Cut::Start, hidden) => {
            [&rows[..limit - 1], &[row(FAINT, format!("{} more · ctrl+t", hidden + 1))]].concat()
        }
    };
    canvas.rows(area, titled(sections, cut));
}

pub(super) fn whole(sections: &[Section]) -> Vec<Row> {
    titled(sections, |section| section.in_full.as_ref().unwrap_or(&section.rows).clone())
}

fn titled(sections: &[Section], rows: impl Fn(&Section) -> Vec<Row>) -> Vec<Row> {
    let parts = sections.iter().map(|section| [vec![row(STRONG, &section.title)], rows(section)].concat());
    parts.collect::<Vec<_>>().join(&Row::default())
}
