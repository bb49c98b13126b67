//! From a Python syntax tree to facts.

mod annotations;
mod bindings;
mod conditions;
mod definitions;
mod docstrings;
mod expressions;
mod flow;
mod imports;
mod patterns;
mod statements;
mod type_comments;

use std::path::Path;

use purlin_graph::facts::*;
use purlin_graph::{Depth, Lowering, TokenClass};
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::vocabulary::FALLBACK;
use crate::syntax::{self, Syntax};
use bindings::Assignment;
use flow::{Flow, Loop};

pub fn file(path: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
    let tree = syntax::parse(&tree_sitter_python::LANGUAGE.into(), text, None)?;
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let mut lowerer = Lowerer {
        facts: Lowering::new(text, &tree, classify)?,
        depth,
        is_test_file: stem.starts_with("test") || stem.ends_with("_test"),
        body: Body::new(ScopeId::FILE),
        values: FxHashMap::default(),
        attributes: Vec::new(),
        outer_assignments: Vec::new(),
        is_fallback: false,
        is_type: false,
        is_deferred: path.extension().is_some_and(|it| it == "pyi"),
    };
    // The first declaration is the module itself. No scope can see it.
    let package = path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
    let name = package.filter(|_| stem == "__init__").unwrap_or(stem);
    let module = lowerer.facts.declare_implied(name, Kind::Module, 0..0);
    lowerer.facts[module].namespaces = Namespaces::empty();

    let root = tree.root_node();
    if !root.is_error() {
        lowerer.docstring(root, None);
        lowerer.block(Some(root));
    }
    lowerer.settle_variables();
    Ok(lowerer.facts.finish())
}

fn classify(kind: &str) -> TokenClass {
    match kind {
        "identifier" => TokenClass::Identifier,
        "comment" | "string_content" => TokenClass::Prose,
        _ => TokenClass::Other,
    }
}

struct Lowerer<'t> {
    facts: Lowering<'t>,
    depth: Depth,
    is_test_file: bool,
    body: Body<'t>,
    /// Everything that is assigned to each variable.
    values: FxHashMap<DeclarationId, Vec<ExpressionId>>,
    /// The assignments through `self` in the innermost class.
    attributes: Vec<Assignment>,
    /// The assignments to `global` and `nonlocal` names.
    outer_assignments: Vec<Assignment>,
    is_fallback: bool,
    /// Whether a string here is a quoted type.
    is_type: bool,
    /// Whether a written type here is left for type checkers, and never evaluated.
    is_deferred: bool,
}

/// The module, class or function whose statements are being lowered.
struct Body<'t> {
    scope: ScopeId,
    flow: Flow,
    loops: Vec<Loop>,
    returns: Vec<ExpressionId>,
    yields: Vec<ExpressionId>,
    /// Each `global` or `nonlocal` name, with the scope to look for it from.
    outer_names: Vec<(&'t str, ScopeId)>,
    /// The class of the method around this point, and the method's name for `self`.
    method: Option<(DeclarationId, &'t str)>,
}

impl Body<'_> {
    fn new(scope: ScopeId) -> Self {
        Self {
            scope,
            flow: Flow::default(),
            loops: Vec::new(),
            returns: Vec::new(),
            yields: Vec::new(),
            outer_names: Vec::new(),
            method: None,
        }
    }
}

impl<'t> Lowerer<'t> {
    fn declare(&mut self, token: impl Into<Span>, kind: Kind, extent: impl Into<Span>) -> DeclarationId {
        let declaration = self.facts.declare(token, kind, extent);
        self.place(declaration);
        declaration
    }

    fn place(&mut self, declaration: DeclarationId) {
        let is_in_class = self.is_in_class();
        let fact = &mut self.facts[declaration];
        fact.modifiers.set(FALLBACK, self.is_fallback);
        // Until a class body has bound a name, it sees the module's.
        if is_in_class && fact.kind != Kind::Class {
            fact.visible_from = fact.extent.end;
        }
    }

    fn is_in_class(&self) -> bool {
        self.facts[self.facts.scope].kind == ScopeKind::Members
    }

    /// Lowers the insides of a declaration, and returns to the present scope.
    fn inside<T>(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.facts.owner.replace(owner), self.facts.scope);
        let result = lower(self);
        (self.facts.owner, self.facts.scope) = outer;
        result
    }

    fn either(&mut self, at: impl Into<Span>, values: &[ExpressionId]) -> ExpressionId {
        match values {
            [only] => *only,
            _ => self.facts.operation(at, Operator::Either, values),
        }
    }

    /// The last name of `a.b.c`, or of what `a.b.c(...)` calls.
    fn last_name(&self, node: Node<'_>) -> &'t str {
        let inner = match node.kind() {
            "identifier" => return self.facts.text(node),
            "attribute" => node.field("attribute"),
            "call" => node.field("function"),
            "type" | "decorator" => node.named_child(0),
            _ => None,
        };
        inner.map_or("", |inner| self.last_name(inner))
    }
}

/// The text between the quotes of a string without interpolations.
fn string_content(node: Node<'_>) -> Option<Node<'_>> {
    match node.parts()[..] {
        [_, content, _] if node.kind() == "string" && content.kind() == "string_content" => Some(content),
        _ => None,
    }
}
