//! Parsing, and walking a syntax tree without a cursor at hand.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::num::NonZeroU16;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::{Language, Node, Parser, Point, Tree};

/// tree-sitter searches its list of ranges for every token, so only the widest gaps are left out of it.
/// The others are filled with spaces.
const MAX_RANGES: usize = 96;

/// What a parse may read beyond its usual passes over the text. Some grammars look to the end of a long
/// run, such as of `<`, from each of its tokens.
const MAX_BYTES_REREAD: usize = 256 << 20;
const USUAL_PASSES: usize = 32;
const CHUNK_BYTES: usize = 4096;

pub fn parser(grammar: &Language) -> Result<Parser, String> {
    let mut parser = Parser::new();
    parser.set_language(grammar).map_err(|error| error.to_string())?;
    Ok(parser)
}

/// Parses with a parser that is used again. `earlier` is an edited tree of much the same text.
pub fn parse_with(parser: &mut Parser, bytes: &[u8], earlier: Option<&Tree>) -> Result<Tree, String> {
    parse_within(USUAL_PASSES * bytes.len() + MAX_BYTES_REREAD, parser, bytes, earlier)
}

fn parse_within(
    allowance: usize,
    parser: &mut Parser,
    bytes: &[u8],
    earlier: Option<&Tree>,
) -> Result<Tree, String> {
    let mut read = 0;
    let mut chunk_at = |offset: usize, _| {
        let rest = bytes.get(offset..).filter(|_| read <= allowance).unwrap_or_default();
        let chunk = &rest[..rest.len().min(CHUNK_BYTES)];
        read += chunk.len();
        chunk
    };
    let tree = parser.parse_with_options(&mut chunk_at, earlier, None);
    tree.filter(|_| read <= allowance).ok_or_else(|| "parsing it would take too long".to_owned())
}

/// Parses `text`, or only the given ranges of it.
pub fn parse(grammar: &Language, text: &str, only: Option<&[Range<usize>]>) -> Result<Tree, String> {
    let mut parser = parser(grammar)?;
    let mut bytes = Cow::Borrowed(text.as_bytes());
    if let Some(ranges) = only {
        // Facts hold byte offsets alone, so rows and columns need only to grow.
        let included = |range: Range<usize>| tree_sitter::Range {
            start_byte: range.start,
            end_byte: range.end,
            start_point: Point::new(0, range.start),
            end_point: Point::new(0, range.end),
        };
        let ranges: Vec<_> = join_ranges(ranges, &mut bytes).into_iter().map(included).collect();
        parser.set_included_ranges(&ranges).map_err(|error| error.to_string())?;
    }
    parse_with(&mut parser, &bytes, None)
}

fn join_ranges(ranges: &[Range<usize>], bytes: &mut Cow<'_, [u8]>) -> Vec<Range<usize>> {
    let mut widths: Vec<_> = ranges.windows(2).map(|pair| pair[1].start - pair[0].end).collect();
    widths.sort_unstable_by_key(|width| Reverse(*width));
    let mut joined = ranges.to_vec();
    if let Some(&narrow) = widths.get(MAX_RANGES - 1) {
        joined.dedup_by(|next, last| {
            let is_narrow = next.start - last.end <= narrow;
            if is_narrow {
                bytes.to_mut()[last.end..next.start].fill(b' ');
                last.end = next.end;
            }
            is_narrow
        });
    }
    joined
}

pub trait Syntax<'t>: Copy {
    fn field(self, name: &str) -> Option<Node<'t>>;

    /// The named children under one field.
    fn fields(self, name: &str) -> Vec<Node<'t>>;

    /// The named children, without comments.
    fn parts(self) -> Vec<Node<'t>>;

    /// The named children of the child under one field.
    fn listed(self, field: &str) -> Vec<Node<'t>> {
        self.field(field).map(Syntax::parts).unwrap_or_default()
    }

    /// The first named child of this kind.
    fn part(self, kind: &str) -> Option<Node<'t>> {
        self.parts().into_iter().find(|it| it.kind() == kind)
    }

    /// The first child of this kind, which may be a keyword or punctuation.
    fn child_of_kind(self, kind: &str) -> Option<Node<'t>>;

    /// Whether this keyword or punctuation is among the children.
    fn has_token(self, token: &str) -> bool;
}

impl<'t> Syntax<'t> for Node<'t> {
    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_id(field_id(&self.language(), name)?.get())
    }

    fn fields(self, name: &str) -> Vec<Node<'t>> {
        let Some(id) = field_id(&self.language(), name) else { return Vec::new() };
        self.children_by_field_id(id, &mut self.walk()).filter(is_part).collect()
    }

    fn parts(self) -> Vec<Node<'t>> {
        self.children(&mut self.walk()).filter(is_part).collect()
    }

    fn child_of_kind(self, kind: &str) -> Option<Node<'t>> {
        self.children(&mut self.walk()).find(|child| child.kind() == kind)
    }

    fn has_token(self, token: &str) -> bool {
        self.children(&mut self.walk()).any(|child| !child.is_named() && child.kind() == token)
    }
}

/// tree-sitter finds a field's id by comparing its name with all the others, which costs more than
/// finding the child.
fn field_id(grammar: &Language, name: &str) -> Option<NonZeroU16> {
    type Fields = FxHashMap<Box<str>, Option<NonZeroU16>>;
    thread_local! {
        static KNOWN: RefCell<Vec<(Language, Fields)>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        let index = known.iter().position(|(it, _)| it == grammar).unwrap_or_else(|| {
            known.push((grammar.clone(), Fields::default()));
            known.len() - 1
        });
        let fields = &mut known[index].1;
        fields
            .get(name)
            .copied()
            .unwrap_or_else(|| *fields.entry(name.into()).or_insert(grammar.field_id_for_name(name)))
    })
}

fn is_part(node: &Node<'_>) -> bool {
    node.is_named() && (node.is_error() || !node.is_extra())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_in_usual_passes(text: &str) -> Result<Tree, String> {
        let mut parser = parser(&tree_sitter_c_sharp::LANGUAGE.into()).unwrap();
        parse_within(USUAL_PASSES * text.len(), &mut parser, text.as_bytes(), None)
    }

    #[test]
    fn a_parse_that_reads_the_same_text_over_and_over_is_given_up() {
        let text = format!("class A {{ void F() {{ {}A{} a; }} }}", "G<".repeat(3000), ">".repeat(3000));
        assert_eq!(parse_in_usual_passes(&text).err().unwrap(), "parsing it would take too long");
    }

    #[test]
    fn characters_are_whole_across_chunks() {
        let text = "class 漢字漢字é { G<int> 漢字; }\n".repeat(2000);
        let tree = parse_in_usual_passes(&text).unwrap();
        assert!(!tree.root_node().has_error());
        assert_eq!(tree.root_node().parts().len(), 2000);
    }

    #[test]
    fn past_the_limit_narrow_gaps_are_blanked_and_wide_ones_stay_out() {
        let text = format!("{}a#####b", "a#".repeat(MAX_RANGES));
        let ranges: Vec<_> = text.match_indices(['a', 'b']).map(|(at, _)| at..at + 1).collect();
        let mut bytes = Cow::Borrowed(text.as_bytes());
        assert_eq!(join_ranges(&ranges, &mut bytes), [0..text.len() - 6, text.len() - 1..text.len()]);
        assert!(bytes.ends_with(b"a a a#####b"));
    }
}
