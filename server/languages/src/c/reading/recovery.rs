//! Parsing, so that an error costs only the statement or the declaration that it is in.

use std::ops::Range;

use tree_sitter::{InputEdit, Parser, Point, Tree};

use super::respelling::{Reason, Respelling};
use super::tokens::span_of;
use crate::syntax::parse_with;

/// A statement, a declaration or a condition.
pub(super) struct Item {
    tokens: Range<usize>,
    /// The text before and after it that makes it a whole file.
    frame: (&'static str, &'static str),
    /// What stands in for it.
    filler: &'static str,
}

impl Respelling<'_, '_> {
    /// Says that some tokens can be tried by themselves if the file does not parse.
    pub(super) fn note_item(
        &mut self,
        tokens: Range<usize>,
        frame: (&'static str, &'static str),
        filler: &'static str,
    ) {
        self.items.extend((tokens.len() > 1).then_some(Item { tokens, frame, filler }));
    }

    /// The grammar's own recovery can take a whole class apart for one member, so each item that does
    /// not parse by itself is left out, and the rest is parsed again.
    pub fn parse(&mut self, parser: &mut Parser) -> Result<Tree, String> {
        let tree = parse_with(parser, &self.bytes, None)?;
        if !tree.root_node().has_error() {
            return Ok(tree);
        }
        let mut earlier: Option<Tree> = None;
        // Inner items come first. One that is sound is blanked in the trials of those around it.
        let mut trial = self.bytes.clone();
        for item in std::mem::take(&mut self.items) {
            let span = span_of(&self.at.tokens[item.tokens.clone()]);
            let holder = tree.root_node().descendant_for_byte_range(span.start as usize, span.end as usize);
            let is_suspect = holder.is_none_or(|it| it.has_error());
            let (before, after) = (item.frame.0.as_bytes(), item.frame.1.as_bytes());
            let mut is_sound = || {
                let alone = parse_with(parser, &[before, &trial[span.range()], after].concat(), None);
                alone.is_ok_and(|it| !it.root_node().has_error())
            };
            let is_broken = is_suspect && !is_sound() && !self.is_old_style(&item);
            // A word fills all of the place, so that no node ends inside one of the file's characters.
            trial[span.range()].fill(item.filler.bytes().find(|it| *it != b';').unwrap_or(b' '));
            trial[span.range()][..item.filler.len()].copy_from_slice(item.filler.as_bytes());
            if is_broken {
                self.set_aside(item.tokens, Reason::Broken);
                self.bytes[span.range()].copy_from_slice(&trial[span.range()]);
                // Facts hold byte offsets alone, so rows and columns do not matter.
                let (start_byte, end, nowhere) = (span.start as usize, span.end as usize, Point::default());
                earlier.get_or_insert_with(|| tree.clone()).edit(&InputEdit {
                    start_byte,
                    old_end_byte: end,
                    new_end_byte: end,
                    start_position: nowhere,
                    old_end_position: nowhere,
                    new_end_position: nowhere,
                });
            }
        }
        earlier.map_or(Ok(tree), |earlier| parse_with(parser, &self.bytes, Some(&earlier)))
    }

    /// The head of a function whose parameters are declared after it, which is no whole.
    fn is_old_style(&self, item: &Item) -> bool {
        !self.is_cpp
            && item.filler.is_empty()
            && self.at.before(item.tokens.end) == ")"
            && self.at.text(item.tokens.end) != "}"
    }
}
