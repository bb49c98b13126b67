//! From a Go syntax tree to facts.

mod comments;
mod declarations;
mod expressions;
mod statements;
mod types;

use std::path::Path;

use purlin_graph::facts::{DeclarationId, Facts, Kind, Modifiers, Namespaces, ScopeId, Span, Visibility};
use purlin_graph::{Depth, Lowering, TokenClass};
use tree_sitter::Node;

use super::{builds, is_exported, scanner};
use crate::syntax;

pub fn file(path: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
    let outline = (depth == Depth::Outline).then(|| scanner::outline_ranges(text)).flatten();
    let tree = syntax::parse(&tree_sitter_go::LANGUAGE.into(), text, outline.as_deref())?;
    let file_name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let mut lowerer = Lowerer {
        facts: Lowering::new(text, &tree, classify)?,
        is_test_file: file_name.ends_with("_test.go"),
        function: None,
        results: Vec::new(),
        bodies: Vec::new(),
    };
    let header = scanner::header(text);
    lowerer.facts.file().unit = header.package.into();
    lowerer.facts.file().condition = builds::condition(file_name, header.constraint);
    lowerer.statements(tree.root_node());
    lowerer.doc_links();
    Ok(lowerer.facts.finish())
}

fn classify(kind: &str) -> TokenClass {
    match kind {
        // The parser gives the predeclared constants kinds of their own, but any scope may redeclare them.
        "nil" | "true" | "false" | "iota" => TokenClass::Identifier,
        "identifier" | "type_identifier" | "field_identifier" | "package_identifier" | "label_name" => {
            TokenClass::Identifier
        }
        "comment" | "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => TokenClass::Prose,
        _ => TokenClass::Other,
    }
}

/// A field with a tag, which some encoder reads.
pub const TAGGED: Modifiers = Modifiers::own(0);

struct Lowerer<'t> {
    facts: Lowering<'t>,
    is_test_file: bool,
    /// The innermost function around this point, and its outermost scope, which holds its labels.
    function: Option<(DeclarationId, ScopeId)>,
    /// The names of that function's results.
    results: Vec<&'t str>,
    /// The bodies of the top-level functions, in order.
    bodies: Vec<Span>,
}

impl Lowerer<'_> {
    fn declare(&mut self, name: Node<'_>, kind: Kind, extent: impl Into<Span>) -> DeclarationId {
        let declaration = self.facts.declare(name, kind, extent);
        let fact = &mut self.facts[declaration];
        if !is_exported(&fact.name) {
            fact.visibility = Visibility::Unit;
        }
        if fact.name == "_" {
            fact.namespaces = Namespaces::empty();
        }
        declaration
    }

    /// Lowers the insides of a declaration, and returns to the present scope.
    fn inside<T>(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.facts.owner.replace(owner), self.facts.scope);
        let result = lower(self);
        (self.facts.owner, self.facts.scope) = outer;
        result
    }
}
