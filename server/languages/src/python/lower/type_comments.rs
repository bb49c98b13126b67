//! Types in `# type:` comments, which stand for annotations.

use std::ops::Range;

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::annotations::listed_types;
use crate::syntax::Syntax;

const LABEL: &str = "type";

/// Where the word `type` stands in a comment, and where the text after its colon does.
struct TypeComment {
    label: Range<usize>,
    text: Range<usize>,
}

/// What `# type: (A, B) -> C` says.
pub struct CommentedSignature {
    pub parameters: Vec<ExpressionId>,
    pub result: Option<ExpressionId>,
}

impl Lowerer<'_> {
    /// The type on the line where an assignment or a parameter ends. Of a list, only the names count.
    pub(super) fn commented_type(&mut self, node: Node<'_>) -> Option<ExpressionId> {
        let comment = type_comment(self.facts.source(), node.end_byte(), &[' ', '\t', ','])?;
        let tree = self.parse_trimmed(comment.text)?;
        let types: Vec<_> = listed_types(&tree)?.into_iter().map(|it| self.deferred_type(it)).collect();
        types.first().copied().filter(|_| types.len() == 1)
    }

    /// The head of a `for` or a `with` may have types for its targets. Only the names in them count.
    pub(super) fn commented_targets(&mut self, statement: Node<'_>) {
        if let Some(colon) = colon(statement) {
            self.commented_type(colon);
        }
    }

    pub(super) fn commented_signature(&mut self, function: Node<'_>) -> Option<CommentedSignature> {
        let source = self.facts.source();
        let TypeComment { label, text } =
            type_comment(source, colon(function)?.end_byte(), &[' ', '\t', '\r', '\n'])?;
        let arrow = text.start + source[text.clone()].rfind("->")?;
        // Without its colon, `type: (A, *B)` is a call.
        let tree = self.parse_embedded(&[label, text.start..arrow])?;
        let list = tree.root_node().named_child(0)?.named_child(0)?.field("arguments")?;
        let written = list.parts().into_iter().filter(|it| it.kind() != "ellipsis");
        let written =
            written.filter_map(|it| if it.kind().ends_with("_splat") { it.named_child(0) } else { Some(it) });
        let parameters = written.map(|it| self.deferred_type(it)).collect();
        Some(CommentedSignature { parameters, result: self.embedded_type(arrow + "->".len()..text.end) })
    }
}

fn colon(statement: Node<'_>) -> Option<Node<'_>> {
    statement.children(&mut statement.walk()).find(|it| it.kind() == ":")
}

/// The type comment that only `skipped` characters part from the token that ends at `offset`.
fn type_comment(source: &str, offset: usize, skipped: &[char]) -> Option<TypeComment> {
    let labelled = source[offset..].trim_start_matches(skipped).strip_prefix('#')?.trim_start_matches(' ');
    let rest = labelled.strip_prefix(LABEL)?.strip_prefix(':')?;
    let text = rest.split(['#', '\r', '\n']).next()?;
    let first_word = text.trim_start().split(['[', ' ']).next()?;
    let (label, start) = (source.len() - labelled.len(), source.len() - rest.len());
    (first_word != "ignore")
        .then(|| TypeComment { label: label..label + LABEL.len(), text: start..start + text.len() })
}
