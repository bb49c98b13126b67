//! From a TypeScript or JavaScript syntax tree to facts.

mod assignments;
mod classes;
mod comments;
mod expressions;
mod functions;
mod guards;
mod jsdoc;
mod literals;
mod modules;
mod patterns;
mod repairs;
mod statements;
mod tags;
mod types;

use purlin_graph::facts::*;
use purlin_graph::{Cause, Depth, Lowering, TokenClass};
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::vocabulary::*;
use super::{is_declaration_file, is_javascript};
use crate::syntax::{self, Syntax};
use guards::Guard;
use tags::Tag;

pub fn parse(file_name: &str, text: &str) -> Result<tree_sitter::Tree, String> {
    let is_javascript = is_javascript(file_name);
    let grammar = match file_name {
        _ if is_javascript => tree_sitter_javascript::LANGUAGE,
        _ if file_name.ends_with(".tsx") => tree_sitter_typescript::LANGUAGE_TSX,
        _ => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    };
    if is_javascript {
        syntax::parse(&grammar.into(), text, None)
    } else {
        repairs::parse(&grammar.into(), text)
    }
}

pub fn file(file_name: &str, text: &str, depth: Depth) -> Result<Facts, String> {
    let (is_javascript, tree) = (is_javascript(file_name), parse(file_name, text)?);
    let facts = Lowering::new(text, &tree, classify)?;
    let doc_tree = if is_javascript { jsdoc::parse_types(text, facts.prose())? } else { None };
    let doc_types = doc_tree.as_ref().map(jsdoc::types_by_offset).unwrap_or_default();
    let root = tree.root_node();
    let functions = root.parts().into_iter().filter(|it| it.kind() == "function_declaration");
    let mut lowerer = Lowerer {
        hoisted: functions.filter_map(|it| it.field("name")).map(|name| facts.text(name)).collect(),
        facts,
        is_javascript,
        is_outline: depth == Depth::Outline,
        is_ambient: is_declaration_file(file_name),
        exporting: None,
        frame: Frame { function: None, variables: ScopeId::FILE, results: Vec::new() },
        this: This::default(),
        conditional: None,
        guards: Vec::new(),
        doc: Vec::new(),
        parsed_types: doc_types.keys().copied().collect(),
        doc_types,
        doc_links: Vec::new(),
        prose_read: 0,
        earliest_changed: 0,
    };
    if [".mjs", ".cjs", ".mts", ".cts"].iter().any(|it| file_name.ends_with(it)) {
        lowerer.mark_as_module();
    }
    lowerer.doc_declarations();
    lowerer.statements(root);
    lowerer.link_comments_before(text.len());
    lowerer.remaining_doc_types();
    Ok(lowerer.facts.finish())
}

fn classify(kind: &str) -> TokenClass {
    match kind {
        "identifier"
        | "type_identifier"
        | "property_identifier"
        | "private_property_identifier"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern"
        | "statement_identifier" => TokenClass::Identifier,
        "comment" | "string" | "string_fragment" | "jsx_text" | "regex_pattern" => TokenClass::Prose,
        _ => TokenClass::Other,
    }
}

struct Lowerer<'t> {
    facts: Lowering<'t>,
    is_javascript: bool,
    is_outline: bool,
    /// Whether declarations here are exported without saying so.
    is_ambient: bool,
    /// The scope whose new declarations an `export` keyword covers.
    exporting: Option<ScopeId>,
    /// The top-level functions, which code above them can use.
    hoisted: FxHashSet<&'t str>,
    frame: Frame,
    this: This,
    /// The conditional type that takes the `infer` names, with its scope.
    conditional: Option<(DeclarationId, ScopeId)>,
    guards: Vec<Guard<'t>>,
    /// The tags of the present statement or member, until its function or class takes them.
    doc: Vec<Tag<'t>>,
    /// The types written in doc comments, by the offset of their brace.
    doc_types: FxHashMap<usize, Node<'t>>,
    /// The same offsets, which stay when a type is taken.
    parsed_types: FxHashSet<usize>,
    /// The links of the latest doc comment.
    doc_links: Vec<OccurrenceId>,
    /// How many comments and strings have been searched for links.
    prose_read: usize,
    /// Where the first thing starts that the code in [`Self::sealed`] has added to.
    earliest_changed: u32,
}

/// The innermost function.
struct Frame {
    function: Option<DeclarationId>,
    /// Where `var` declares.
    variables: ScopeId,
    /// What it returns or, as a generator, yields.
    results: Vec<ExpressionId>,
}

/// What `this` and `super` mean.
#[derive(Clone, Copy, Default)]
struct This {
    value: Option<ExpressionId>,
    /// What `this.name = ...` declares a member of, in JavaScript.
    holder: Option<ExpressionId>,
    /// The type parameter that `this` denotes.
    own_type: Option<DeclarationId>,
    /// What the class extends.
    base: Option<ExpressionId>,
    is_static: bool,
}

impl<'t> Lowerer<'t> {
    fn mark_as_module(&mut self) {
        self.facts.file().unit = MODULE_UNIT.into();
        self.earliest_changed = 0;
    }

    /// Lowers a body or a value. If its type is written, the rest of the code can do without it, unless it adds
    /// to something outside.
    fn sealed<T>(&mut self, node: Node<'t>, is_typed: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.earliest_changed, u32::MAX);
        let result = lower(self);
        if is_typed && !self.is_javascript && self.earliest_changed as usize >= node.start_byte() {
            match node.kind() {
                "statement_block" => self.facts.seal(node),
                // The description tells one symbol from another.
                _ if self.facts.text(node).starts_with("Symbol(") => {}
                _ => self.facts.seal_value(node),
            }
        }
        self.earliest_changed = self.earliest_changed.min(outer);
        result
    }

    /// Widens the type of a variable that has none written.
    fn add_later_value(&mut self, variable: DeclarationId, value: ExpressionId) {
        self.facts[variable].supertypes.push(value);
        self.earliest_changed = self.earliest_changed.min(self.facts[variable].extent.start);
    }

    fn declare(&mut self, name: impl Into<Span>, kind: Kind, extent: impl Into<Span>) -> DeclarationId {
        let declaration = self.facts.declare(name, kind, extent);
        let is_exported =
            self.exporting == Some(self.facts.scope) || (self.is_ambient && kind != Kind::Alias);
        let fact = &mut self.facts[declaration];
        fact.modifiers.set(EXPORTED, is_exported);
        fact.namespaces = match kind {
            Kind::Alias | Kind::Enum => ANY_MEANING,
            Kind::Module => Namespaces::VALUES | MODULES,
            Kind::Class | Kind::Variant => Namespaces::ORDINARY,
            Kind::Interface | Kind::TypeAlias | Kind::TypeParameter => Namespaces::TYPES,
            Kind::Label => Namespaces::LABELS,
            // A JavaScript function may be a constructor, and so a type.
            Kind::Function if self.is_javascript => Namespaces::ORDINARY,
            _ => Namespaces::VALUES,
        };
        declaration
    }

    /// A nameless declaration, and the expression that stands for it.
    fn nameless(&mut self, kind: Kind, extent: impl Into<Span>) -> (DeclarationId, ExpressionId) {
        let extent = extent.into();
        let declaration = self.facts.declare_implied("", kind, extent);
        let expression = self.facts.expression(extent, Shape::Declared(declaration));
        self.facts[declaration].attributes.push(expression);
        (declaration, expression)
    }

    /// Lowers the insides of a declaration, and returns to the present scope.
    fn inside<T>(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.facts.owner.replace(owner), self.facts.scope);
        let result = lower(self);
        (self.facts.owner, self.facts.scope) = outer;
        result
    }

    /// The declaration that a value's name has among those lowered so far.
    fn declared_so_far(&self, name: &str) -> Option<DeclarationId> {
        let is_visible = |id: &&DeclarationId| {
            let fact = &self.facts[**id];
            fact.namespaces.contains(Namespaces::VALUES) && !fact.modifiers.contains(EXPORT_ONLY)
        };
        std::iter::successors(Some(self.facts.scope), |scope| self.facts[*scope].parent)
            .filter(|scope| self.facts[*scope].kind != ScopeKind::Members)
            .find_map(|scope| self.facts.declared_in(scope, name).iter().find(is_visible).copied())
    }

    fn name(&mut self, token: impl Into<Span>, namespaces: Namespaces) -> ExpressionId {
        let name = self.facts.name(token);
        self.facts.adjust(name, |it| it.namespaces = namespaces)
    }

    fn member(&mut self, base: ExpressionId, token: impl Into<Span>, namespaces: Namespaces) -> ExpressionId {
        let token = token.into();
        let base = self.uncast(base, token);
        let member = self.facts.member(base, token);
        // The base of an import or a pattern may come after the name.
        self.facts[member].span.start = self.facts[member].span.start.min(token.start);
        self.facts.adjust(member, |it| it.namespaces = namespaces)
    }

    /// People write `(x as any).name` to reach a member that `x` hides, and expect a rename to follow.
    fn uncast(&mut self, base: ExpressionId, member: Span) -> ExpressionId {
        match self.facts[base].shape {
            Shape::Cast { value, annotation }
                if matches!(self.facts[annotation].shape, Shape::Opaque(Cause::Dynamic)) =>
            {
                let name = self.facts.constant(member, self.facts.text(member));
                self.facts.operation(self.facts[base].span, UNCAST, &[value, name])
            }
            _ => base,
        }
    }

    fn any(&mut self, span: impl Into<Span>) -> ExpressionId {
        self.facts.expression(span, Shape::Opaque(Cause::Dynamic))
    }
}

/// What stands between a string's quotes.
fn unquoted(string: Node<'_>) -> Span {
    let start = (string.start_byte() + 1).min(string.end_byte());
    let end = string.named_children(&mut string.walk()).last().map_or(start, |last| last.end_byte());
    (start..end.max(start)).into()
}

/// The text that a key, or a name in an import, consists of.
fn key_span(key: Node<'_>) -> Span {
    if key.kind() == "string" { unquoted(key) } else { key.into() }
}

fn first_part(node: Node<'_>) -> Option<Node<'_>> {
    node.parts().first().copied()
}

fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}
