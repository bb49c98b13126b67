//! Rewritten lists as edits. One list may lie inside an item that another moves: `f(f(a, b), c)`.

use std::collections::BTreeMap;

use purlin_text::{Edit, EditSet};

use super::list::Piece;
use crate::facts::Span;
use crate::{Origin, QueryError, SourceFile};

#[derive(Default)]
pub(super) struct Rewrites<'g> {
    files: BTreeMap<&'g Origin, (&'g SourceFile, BTreeMap<Span, Vec<Piece>>)>,
    /// The arguments that are gone.
    dropped: Vec<(&'g SourceFile, Span)>,
}

impl<'g> Rewrites<'g> {
    pub fn replace(&mut self, file: &'g SourceFile, span: Span, pieces: Vec<Piece>) {
        self.files.entry(file.origin()).or_insert_with(|| (file, BTreeMap::new())).1.insert(span, pieces);
    }

    pub fn note_dropped(&mut self, file: &'g SourceFile, span: Span) {
        self.dropped.push((file, span));
    }

    pub fn drops(&self, file: &SourceFile, span: Span) -> bool {
        self.dropped.iter().any(|(from, dropped)| *from == file && dropped.contains(span))
    }

    /// Each file, with its first rewrite.
    pub fn files(&self) -> Vec<(&'g SourceFile, Span)> {
        self.files.values().filter_map(|(file, lists)| Some((*file, *lists.keys().next()?))).collect()
    }

    pub fn edits(&self) -> Result<EditSet, QueryError> {
        let mut set = EditSet::new();
        for (file, lists) in self.files.values() {
            let Some(path) = file.origin().in_project() else { continue };
            let text = file.text();
            let edit = |(span, pieces): (Span, &[Piece])| {
                let replacement = render(text, lists, pieces);
                (replacement != text[span.range()]).then(|| Edit { range: span.range(), replacement })
            };
            let edits = outermost(lists, (0..text.len()).into()).filter_map(edit).collect();
            let refused =
                |error| QueryError::NotInGraph { path: path.to_string(), reason: format!("{error}") };
            set.edit(path.clone(), file.document(), edits).map_err(refused)?;
        }
        Ok(set)
    }
}

/// The rewrites inside a span that lie inside no other.
fn outermost(lists: &BTreeMap<Span, Vec<Piece>>, within: Span) -> impl Iterator<Item = (Span, &[Piece])> {
    let later = lists.range(Span { start: within.start + 1, end: 0 }..);
    let mut passed = 0;
    let inside = later.take_while(move |(span, _)| span.start < within.end).filter(move |(span, _)| {
        let is_outermost = span.start >= passed && span.end <= within.end;
        passed = if is_outermost { span.end } else { passed };
        is_outermost
    });
    inside.map(|(span, pieces)| (*span, pieces.as_slice()))
}

pub(super) fn render(text: &str, lists: &BTreeMap<Span, Vec<Piece>>, pieces: &[Piece]) -> String {
    let mut rendered = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(literal) => rendered += literal,
            Piece::Source(span) => {
                let mut start = span.start as usize;
                for (inner, pieces) in outermost(lists, *span) {
                    rendered += &text[start..inner.start as usize];
                    rendered += &render(text, lists, pieces);
                    start = inner.end as usize;
                }
                rendered += &text[start..span.end as usize];
            }
        }
    }
    rendered
}
