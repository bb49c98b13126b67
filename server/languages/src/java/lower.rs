//! From a Java syntax tree to facts.

mod calls;
mod classes;
mod expressions;
mod imports;
mod javadoc;
mod members;
mod patterns;
mod statements;
mod types;

use purlin_graph::facts::*;
use purlin_graph::{Depth, Lowering, TokenClass};
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::scanner;
use crate::syntax::{self, Syntax};
use imports::StaticImport;

pub fn parse(text: &str, only: Option<&[std::ops::Range<usize>]>) -> Result<tree_sitter::Tree, String> {
    // The grammar rejects an annotation before `...`, but takes one before `[]`.
    syntax::parse(&tree_sitter_java::LANGUAGE.into(), &text.replace("...", "[] "), only)
}

pub fn file(text: &str, depth: Depth) -> Result<Facts, String> {
    let outline = (depth == Depth::Outline).then(|| scanner::outline_ranges(text));
    let tree = parse(text, outline.as_deref())?;
    let mut lowerer = Lowerer {
        facts: Lowering::new(text, &tree, classify)?,
        depth,
        class: None,
        returned: Vec::new(),
        yielded: Vec::new(),
        pattern_variables: FxHashMap::default(),
        static_imports: Vec::new(),
    };
    lowerer.facts.file().unit = scanner::package(text).into();
    let root = tree.root_node();
    for part in root.parts() {
        match part.kind() {
            "package_declaration" => lowerer.package(part),
            "import_declaration" => lowerer.import(part),
            "module_declaration" => lowerer.module(part),
            kind if classes::is_class(kind) => lowerer.class(part),
            // These fell out of a class that does not parse, so nothing can be said of their names.
            _ if root.has_error() => {}
            _ => lowerer.class_member(part),
        }
    }
    lowerer.unused_static_imports();
    Ok(lowerer.facts.finish())
}

fn classify(kind: &str) -> TokenClass {
    match kind {
        "identifier" | "type_identifier" => TokenClass::Identifier,
        "line_comment" | "block_comment" | "string_literal" | "character_literal" => TokenClass::Prose,
        _ => TokenClass::Other,
    }
}

struct Lowerer<'t> {
    facts: Lowering<'t>,
    depth: Depth,
    /// The innermost class around this point.
    class: Option<DeclarationId>,
    /// What the innermost method or lambda has returned so far.
    returned: Vec<ExpressionId>,
    /// What the innermost switch has yielded so far.
    yielded: Vec<ExpressionId>,
    /// The variables of each `instanceof`, by its node.
    pattern_variables: FxHashMap<usize, Vec<DeclarationId>>,
    static_imports: Vec<StaticImport>,
}

impl Lowerer<'_> {
    fn declare(
        &mut self,
        name: Node<'_>,
        kind: Kind,
        namespaces: Namespaces,
        extent: Node<'_>,
    ) -> DeclarationId {
        let declaration = self.facts.declare(name, kind, extent);
        let is_in_block = self.facts[self.facts.scope].kind == ScopeKind::Local;
        let fact = &mut self.facts[declaration];
        fact.namespaces = if fact.name == "_" { Namespaces::empty() } else { namespaces };
        if is_in_block && !matches!(kind, Kind::TypeParameter | Kind::Parameter) {
            fact.visible_from = name.start_byte() as u32;
        }
        declaration
    }

    /// Lowers the insides of a declaration, and returns to the present scope.
    fn inside<T>(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.facts.owner.replace(owner), self.facts.scope, self.class);
        let result = lower(self);
        (self.facts.owner, self.facts.scope, self.class) = outer;
        result
    }

    fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.facts.scope;
        self.facts.open(ScopeKind::Local);
        let result = lower(self);
        self.facts.scope = outer;
        result
    }

    /// A name on its own, or after `base` and a dot.
    fn name(
        &mut self,
        base: Option<ExpressionId>,
        token: impl Into<Span>,
        sought: Namespaces,
    ) -> ExpressionId {
        let token = token.into();
        let name = self.facts.name_in(base, token, sought);
        if base.is_none() {
            self.use_static_imports(token, name);
        }
        name
    }

    /// The innermost class, as a written type.
    fn own_class(&mut self, at: Node<'_>) -> ExpressionId {
        match self.class {
            Some(class) => self.facts.expression(at, Shape::Declared(class)),
            None => self.facts.opaque(at),
        }
    }
}
