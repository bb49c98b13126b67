//! From a Rust syntax tree to facts.

mod attributes;
mod definitions;
mod expressions;
mod imports;
mod items;
mod macros;
mod patterns;
mod statements;
mod strings;
mod tokens;
mod types;

use purlin_graph::facts::*;
use purlin_graph::{Cause, Depth, Lowering, TokenClass};
use tree_sitter::{Node, Parser};

use super::vocabulary::space;
use crate::syntax;

pub fn file(text: &str, depth: Depth) -> Result<Facts, String> {
    let mut parser = syntax::parser(&tree_sitter_rust::LANGUAGE.into())?;
    let tree = syntax::parse_with(&mut parser, text.as_bytes(), None)?;
    let mut lowerer = Lowerer {
        facts: Lowering::new(
            text,
            &tree,
            if depth == Depth::Whole { classify } else { |_| TokenClass::Other },
        )?,
        is_whole: depth == Depth::Whole,
        parser,
        code: text.as_bytes().to_vec(),
        item_scope: ScopeId::FILE,
        exits: Vec::new(),
        breaks: Vec::new(),
        marks: Namespaces::empty(),
        far_reaching: 0,
        macro_depth: 0,
        macro_name: "",
    };
    lowerer.statements(tree.root_node());
    // Where `macro_rules!` is itself a macro's argument, the grammar splits its metavariables.
    lowerer.facts.dismiss_identifiers_after('$');
    Ok(lowerer.facts.finish())
}

fn classify(kind: &str) -> TokenClass {
    match kind {
        "identifier" | "type_identifier" | "field_identifier" | "shorthand_field_identifier" => {
            TokenClass::Identifier
        }
        "line_comment" | "block_comment" | "string_literal" | "raw_string_literal" | "char_literal" => {
            TokenClass::Prose
        }
        _ => TokenClass::Other,
    }
}

struct Lowerer<'t> {
    facts: Lowering<'t>,
    is_whole: bool,
    parser: Parser,
    /// The text that is parsed again: the file's, with macro bodies made to look like code.
    code: Vec<u8>,
    /// Where items are declared. Each `let` opens a scope inside it, which they must not see.
    item_scope: ScopeId,
    /// For each function, closure and async block around this point, what it returns early.
    exits: Vec<Exits>,
    /// For each loop around this point, the values that it breaks with.
    breaks: Vec<Vec<ExpressionId>>,
    /// Added to the namespaces of every name that is looked up.
    marks: Namespaces,
    /// How many items so far can matter outside a body that holds them.
    far_reaching: usize,
    macro_depth: usize,
    /// The macro whose arguments these are.
    macro_name: &'t str,
}

#[derive(Default)]
struct Exits {
    annotation: Option<ExpressionId>,
    values: Vec<ExpressionId>,
}

impl Lowerer<'_> {
    /// A name's span, without the prefix of a raw identifier.
    fn token(&self, token: impl Into<Span>) -> Span {
        let span = token.into();
        if self.facts.text(span).starts_with("r#") { Span { start: span.start + 2, ..span } } else { span }
    }

    fn declare(&mut self, name: Node<'_>, kind: Kind, extent: Node<'_>, within: Namespaces) -> DeclarationId {
        let declaration = self.facts.declare(self.token(name), kind, extent);
        self.facts[declaration].namespaces = within;
        declaration
    }

    fn declare_implied(
        &mut self,
        name: &str,
        kind: Kind,
        extent: Node<'_>,
        within: Namespaces,
    ) -> DeclarationId {
        let declaration = self.facts.declare_implied(name, kind, extent);
        self.facts[declaration].namespaces = within;
        declaration
    }

    fn reference(&mut self, token: impl Into<Span>, meaning: Meaning, within: Namespaces) -> ExpressionId {
        let span = self.token(token);
        let occurrence = self.facts.occurrence(span, meaning, Role::Reference);
        self.facts[occurrence].namespaces = within | self.marks;
        self.facts.expression(span, Shape::Reference(occurrence))
    }

    /// A reference that no token spells.
    fn implied(&mut self, name: &str, at: usize, meaning: Meaning, within: Namespaces) -> ExpressionId {
        let reference = self.reference(at..at, meaning, within);
        self.facts.adjust(reference, |occurrence| occurrence.name = name.into());
        reference
    }

    /// Records an identifier that names nothing, such as the key of an attribute.
    fn word(&mut self, token: Node<'_>) {
        if self.is_whole {
            let occurrence = self.facts.occurrence(token, Meaning::Lexical, Role::Reference);
            self.facts[occurrence].namespaces = Namespaces::empty();
        }
    }

    /// The identifier of a lifetime or a label.
    fn label(&mut self, node: Node<'_>) {
        if let Some(name) = node.named_child(0).filter(|_| self.is_whole) {
            self.reference(name, Meaning::Lexical, space::LABELS);
        }
    }

    fn declare_label(&mut self, node: Node<'_>) {
        if let Some(name) = node.named_child(0).filter(|_| self.is_whole) {
            self.declare(name, Kind::Label, node, space::LABELS);
        }
    }

    fn unknown(&mut self, span: impl Into<Span>) -> ExpressionId {
        self.facts.expression(span, Shape::Opaque(Cause::Uninferred))
    }

    /// Lowers in a new local scope, and returns to the present one.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.facts.owner, self.facts.scope, self.item_scope);
        self.item_scope = self.facts.open(ScopeKind::Local);
        let result = lower(self);
        (self.facts.owner, self.facts.scope, self.item_scope) = outer;
        result
    }

    /// Lowers the insides of a declaration, in a scope for its generics and parameters.
    fn inside<T>(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.facts.owner.replace(owner);
        let result = self.scoped(lower);
        self.facts.owner = outer;
        result
    }

    fn open_members(&mut self) {
        self.item_scope = self.facts.open(ScopeKind::Members);
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}
