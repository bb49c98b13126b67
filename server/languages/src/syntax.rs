//! Parsing, and walking a syntax tree without a cursor at hand.

use std::ops::Range;

use tree_sitter::{Language, Node, Parser, Point, Tree};

/// Parses `text`, or only the given ranges of it.
pub fn parse(grammar: &Language, text: &str, only: Option<&[Range<usize>]>) -> Result<Tree, String> {
    let mut parser = Parser::new();
    parser.set_language(grammar).map_err(|error| error.to_string())?;
    if let Some(ranges) = only {
        // Facts hold byte offsets alone, so rows and columns need only to grow.
        let included = |range: &Range<usize>| tree_sitter::Range {
            start_byte: range.start,
            end_byte: range.end,
            start_point: Point::new(0, range.start),
            end_point: Point::new(0, range.end),
        };
        let ranges: Vec<_> = ranges.iter().map(included).collect();
        parser.set_included_ranges(&ranges).map_err(|error| error.to_string())?;
    }
    parser.parse(text, None).ok_or_else(|| "the parser gave up".to_owned())
}

pub trait Syntax<'t>: Copy {
    fn field(self, name: &str) -> Option<Node<'t>>;

    /// The named children under one field.
    fn fields(self, name: &str) -> Vec<Node<'t>>;

    /// The named children, without comments.
    fn parts(self) -> Vec<Node<'t>>;

    /// Whether this keyword or punctuation is among the children.
    fn has_token(self, token: &str) -> bool;
}

impl<'t> Syntax<'t> for Node<'t> {
    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn fields(self, name: &str) -> Vec<Node<'t>> {
        self.children_by_field_name(name, &mut self.walk()).filter(is_part).collect()
    }

    fn parts(self) -> Vec<Node<'t>> {
        self.children(&mut self.walk()).filter(is_part).collect()
    }

    fn has_token(self, token: &str) -> bool {
        self.children(&mut self.walk()).any(|child| !child.is_named() && child.kind() == token)
    }
}

fn is_part(node: &Node<'_>) -> bool {
    node.is_named() && (node.is_error() || !node.is_extra())
}
