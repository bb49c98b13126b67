//! From a C# syntax tree to facts.

mod attributes;
mod calls;
mod classes;
mod documentation;
mod expressions;
mod functions;
mod members;
mod namespaces;
mod patterns;
mod statements;
mod types;

use purlin_graph::facts::*;
use purlin_graph::{Cause, Lowering, TokenClass};
use rustc_hash::FxHashSet;
use tree_sitter::Node;

pub use expressions::integer_value;

use super::directives::{Parsed, Variant};
use super::scanner;
use super::vocabulary::*;
use crate::syntax::Syntax;

pub fn file(text: &str) -> Result<Facts, String> {
    let parsed = Parsed::new(text)?;
    for variant in &parsed.variants {
        // It is swept only to learn whether it nests too deeply.
        Lowering::new(text, &variant.tree, |_| TokenClass::Other)?;
    }
    let mut lowerer = Lowerer {
        facts: Lowering::new(text, &parsed.main, classify)?,
        variants: &parsed.variants,
        class: None,
        function: None,
        returned: Vec::new(),
        receiver: None,
        latest_name: None,
        aliases: FxHashSet::default(),
        lowered: FxHashSet::default(),
    };
    lowerer.compilation_unit(parsed.main.root_node());
    for range in parsed.left_out {
        lowerer.unread_names(range);
    }
    Ok(lowerer.facts.finish())
}

fn classify(kind: &str) -> TokenClass {
    match kind {
        "identifier" | "implicit_parameter" => TokenClass::Identifier,
        "comment"
        | "documentation_comment"
        | "string_literal"
        | "verbatim_string_literal"
        | "raw_string_literal"
        | "character_literal"
        | "string_content"
        | "interpolation_format_clause" => TokenClass::Prose,
        _ => TokenClass::Other,
    }
}

struct Lowerer<'t> {
    facts: Lowering<'t>,
    variants: &'t [Variant],
    /// The innermost type around this point.
    class: Option<DeclarationId>,
    /// What a `return` leaves, and what it has returned so far.
    function: Option<DeclarationId>,
    returned: Vec<ExpressionId>,
    /// The value before the innermost `?.`.
    receiver: Option<ExpressionId>,
    /// The name that was lowered last, with any type arguments.
    latest_name: Option<ExpressionId>,
    aliases: FxHashSet<&'t str>,
    /// Where the names start that have been lowered, if there are variants.
    lowered: FxHashSet<u32>,
}

impl<'t> Lowerer<'t> {
    /// The name in a token, which starts after its `@`.
    fn token(&mut self, token: impl Into<Span>) -> Span {
        let mut span = token.into();
        span.start += u32::from(self.facts.text(span).starts_with('@'));
        if !self.variants.is_empty() {
            self.lowered.insert(span.start);
        }
        span
    }

    fn declare(
        &mut self,
        name: Node<'_>,
        kind: Kind,
        namespaces: Namespaces,
        extent: impl Into<Span>,
    ) -> DeclarationId {
        let token = self.token(name);
        let declaration = self.facts.declare(token, kind, extent);
        self.facts[declaration].namespaces = namespaces;
        declaration
    }

    fn declare_implied(
        &mut self,
        name: &str,
        kind: Kind,
        namespaces: Namespaces,
        extent: impl Into<Span>,
    ) -> DeclarationId {
        let declaration = self.facts.declare_implied(name, kind, extent);
        self.facts[declaration].namespaces = namespaces;
        declaration
    }

    /// Lowers the insides of a declaration in a scope of their own, and returns to the present one.
    fn inside<T>(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.facts.owner.replace(owner), self.class);
        let result = self.in_block(lower);
        (self.facts.owner, self.class) = outer;
        result
    }

    fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.facts.scope;
        self.facts.open(ScopeKind::Local);
        let result = lower(self);
        self.facts.scope = outer;
        result
    }

    fn in_scope<T>(&mut self, scope: ScopeId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.facts.scope, scope);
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
        let token = self.token(token);
        let name = self.facts.name_in(base, token, sought);
        self.latest_name = Some(name);
        name
    }

    /// A member that the syntax uses without spelling it.
    fn implied_member(
        &mut self,
        base: ExpressionId,
        name: &str,
        at: usize,
        sought: Namespaces,
    ) -> ExpressionId {
        let member = self.facts.implied_name(name, at);
        self.adjust_last_name(member, |it| {
            (it.meaning, it.namespaces, it.role) = (Meaning::Member(base), sought, Role::Implied)
        });
        member
    }

    /// It looks through type arguments, and does nothing to what ends in no name.
    fn adjust_last_name(&mut self, expression: ExpressionId, change: impl FnOnce(&mut OccurrenceFact)) {
        match self.facts[expression].shape {
            Shape::Instantiation { generic, .. } => self.adjust_last_name(generic, change),
            Shape::Reference(occurrence) => change(&mut self.facts[occurrence]),
            _ => {}
        }
    }

    fn last_name(&self, expression: ExpressionId) -> Option<&OccurrenceFact> {
        match self.facts[expression].shape {
            Shape::Instantiation { generic, .. } => self.last_name(generic),
            Shape::Reference(occurrence) => Some(&self.facts[occurrence]),
            _ => None,
        }
    }

    /// For each variant, its own version of a node with members, and the members that no earlier parse had whole.
    fn in_variants(&self, body: Node<'_>) -> Vec<(Node<'t>, Vec<Node<'t>>)> {
        let twin = |variant: &'t Variant| {
            let root = variant.tree.root_node();
            let own = match body.kind() {
                "compilation_unit" => root,
                "file_scoped_namespace_declaration" => root.part(body.kind())?,
                kind => {
                    let closing =
                        root.descendant_for_byte_range(body.end_byte().checked_sub(1)?, body.end_byte())?;
                    closing.parent().filter(|it| it.kind() == kind && it.end_byte() == body.end_byte())?
                }
            };
            let is_fresh = |it: &Node<'_>| {
                !it.has_error()
                    && variant
                        .fresh
                        .iter()
                        .any(|fresh| fresh.start < it.end_byte() && it.start_byte() < fresh.end)
            };
            Some((own, own.parts().into_iter().filter(is_fresh).collect()))
        };
        self.variants.iter().filter_map(twin).collect()
    }

    /// The members of a body in every variant. A type or a namespace comes once, and sees to its own.
    fn members_of<'n>(&self, body: Node<'n>) -> Vec<Node<'n>>
    where
        't: 'n,
    {
        let mut members = body.parts();
        for member in self.in_variants(body).into_iter().flat_map(|it| it.1) {
            let is_container = |it: &Node<'_>| {
                it.kind().ends_with("namespace_declaration") || classes::kind_of(it.kind()).is_some()
            };
            let is_same = |it: &Node<'_>| {
                is_container(it)
                    && (it.end_byte() == member.end_byte()
                        || it.kind() == "file_scoped_namespace_declaration")
            };
            if !(is_container(&member) && members.iter().any(is_same)) {
                members.push(member);
            }
        }
        members
    }

    /// Keeps the promise that no identifier is lost, for the branches that the main parse lacks.
    fn unread_names(&mut self, range: std::ops::Range<usize>) {
        for (offset, token) in scanner::tokens(&self.facts.source()[range.clone()]) {
            let start = range.start + offset;
            if token.starts_with(['$', '@']) && token.len() > 2 && token[..2].contains('$') {
                self.unread_holes(start, token);
            } else if scanner::is_word(token) && !is_keyword(token) && self.lowered.insert(start as u32) {
                self.facts.occurrence(
                    start..start + token.len(),
                    Meaning::Opaque(Cause::BuildVariants),
                    Role::Reference,
                );
            }
        }
    }

    fn unread_holes(&mut self, start: usize, string: &str) {
        for (opening, _) in string.match_indices('{') {
            let length = string[opening + 1..].find(['{', '}']).unwrap_or_default();
            self.unread_names(start + opening + 1..start + opening + 1 + length);
        }
    }
}

fn parts_of_kind<'t>(node: Node<'t>, kind: &'static str) -> impl Iterator<Item = Node<'t>> {
    node.parts().into_iter().filter(move |it| it.kind() == kind)
}

/// The children, with `this` and `base`, which the grammar leaves unnamed.
fn operands(node: Node<'_>) -> Vec<Node<'_>> {
    let is_operand = |it: &Node<'_>| match it.is_named() {
        true => it.is_error() || !it.is_extra(),
        false => matches!(it.kind(), "this" | "base"),
    };
    node.children(&mut node.walk()).filter(is_operand).collect()
}
