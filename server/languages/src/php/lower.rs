//! From a PHP syntax tree to facts.
//!
//! A name's token never includes its `$`, so a rename leaves that alone.

mod calls;
mod classes;
mod conditions;
mod doc_types;
mod docblocks;
mod expressions;
mod flow;
mod functions;
mod names;
mod statements;
mod types;
mod variables;

use std::borrow::Cow;

use purlin_graph::facts::*;
use purlin_graph::{Depth, Lowering, TokenClass};
use rustc_hash::FxHashSet;
use tree_sitter::{Node, Tree};

use super::vocabulary::*;
use crate::syntax;
use classes::Class;
use functions::Body;
use names::Namespace;

pub fn parse(text: &str) -> Result<Tree, String> {
    syntax::parse(&tree_sitter_php::LANGUAGE_PHP.into(), &with_plain_names(text), None)
}

/// Respells the names that PHP takes and the grammar does not, at the same length: those with a character of
/// four bytes, such as an emoji, and those like `E2`, which it reads as the end of a number.
fn with_plain_names(text: &str) -> Cow<'_, str> {
    let is_wide = |it: char| it.len_utf8() == 4;
    let has_wide = !text.is_ascii() && text.contains(is_wide);
    let mut plain = if has_wide { Cow::Owned(text.replace(is_wide, "éé")) } else { Cow::Borrowed(text) };
    for (before, bytes) in text.as_bytes().windows(3).enumerate() {
        if let [first, b'e' | b'E', b'0'..=b'9'] = bytes
            && !(first.is_ascii_alphanumeric() || matches!(first, b'.' | b'_'))
        {
            plain.to_mut().replace_range(before + 1..before + 2, "x");
        }
    }
    plain
}

pub fn file(text: &str, depth: Depth) -> Result<Facts, String> {
    let tree = parse(text)?;
    let mut lowerer = Lowerer {
        facts: Lowering::new(text, &tree, classify)?,
        depth,
        namespace: Namespace::default(),
        outer_scope: ScopeId::FILE,
        class: None,
        body: Body::new(ScopeId::FILE, None),
        postponed: Vec::new(),
        effects: 0,
        docblocks: FxHashSet::default(),
        has_errors: tree.root_node().has_error(),
    };
    lowerer.enter_namespace("");
    lowerer.namespace_body(tree.root_node());
    Ok(lowerer.facts.finish())
}

fn classify(kind: &str) -> TokenClass {
    match kind {
        "name" => TokenClass::Identifier,
        "comment"
        | "string"
        | "encapsed_string"
        | "heredoc"
        | "nowdoc"
        | "shell_command_expression"
        | "text" => TokenClass::Prose,
        _ => TokenClass::Other,
    }
}

struct Lowerer<'t> {
    facts: Lowering<'t>,
    depth: Depth,
    namespace: Namespace,
    /// The innermost scope that has no variables. A function sees none of those around it.
    outer_scope: ScopeId,
    class: Option<Class>,
    body: Body,
    /// What a function declares for the whole program. It is lowered once no function is open.
    postponed: Vec<Node<'t>>,
    /// Counts what bodies have contributed to the outline, such as a value for a property.
    effects: usize,
    has_errors: bool,
    /// Those that have been lowered.
    docblocks: FxHashSet<Span>,
}

impl<'t> Lowerer<'t> {
    fn declare(
        &mut self,
        token: impl Into<Span>,
        kind: Kind,
        namespaces: Namespaces,
        extent: impl Into<Span>,
    ) -> DeclarationId {
        let declaration = self.facts.declare(token, kind, extent);
        self.facts[declaration].namespaces = namespaces;
        if let Some(name) = self.facts[declaration].occurrence {
            self.facts[name].namespaces = namespaces;
        }
        declaration
    }

    /// Another name for what `target` means. Without a token of its own it keeps the name.
    fn declare_alias(
        &mut self,
        token: Option<Node<'_>>,
        target: ExpressionId,
        extent: Node<'_>,
    ) -> DeclarationId {
        let (name, namespaces) = self
            .facts
            .occurrence_of(target)
            .map_or((Name::default(), NOTHING), |it| (it.name.clone(), it.namespaces));
        let alias = match token {
            Some(token) => self.declare(token, Kind::Alias, namespaces, extent),
            None => self.facts.declare_implied(&name, Kind::Alias, extent),
        };
        if let (None, Shape::Reference(occurrence)) = (token, &self.facts[target].shape) {
            self.facts[alias].occurrence = Some(*occurrence);
        }
        (self.facts[alias].namespaces, self.facts[alias].value) = (namespaces, Some(target));
        alias
    }

    /// Lowers something as a part of `owner` in `scope`, and returns to the present place.
    fn within<T>(
        &mut self,
        owner: Option<DeclarationId>,
        scope: ScopeId,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = (self.facts.owner, self.facts.scope, self.outer_scope);
        (self.facts.owner, self.facts.scope) = (owner, scope);
        let result = lower(self);
        (self.facts.owner, self.facts.scope, self.outer_scope) = outer;
        result
    }

    fn inside<T>(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Some(owner), self.facts.scope, lower)
    }

    /// Accounts for a word that names no declaration.
    fn dismiss(&mut self, token: impl Into<Span>) {
        let occurrence = self.facts.occurrence(token, Meaning::Lexical, Role::Reference);
        self.facts[occurrence].namespaces = NOTHING;
    }

    /// Whether a name that the parser took to stand alone has lost what came before it to a syntax error.
    fn is_torn_off(&self, node: Node<'_>) -> bool {
        let before = self.facts.source()[..node.start_byte()].trim_end();
        self.has_errors
            && [
                "->",
                "::",
                "public",
                "protected",
                "private",
                "static",
                "function",
                "const",
                "new",
                "extends",
                "implements",
            ]
            .iter()
            .any(|it| before.ends_with(it))
    }

    fn either(&mut self, at: impl Into<Span>, values: &[ExpressionId]) -> ExpressionId {
        self.facts.operation(at, Operator::Either, values)
    }

    fn flag(&mut self, declaration: DeclarationId, modifiers: Modifiers) {
        self.facts[declaration].modifiers |= modifiers;
    }
}

/// An empty span at the start of another.
fn start_of(span: impl Into<Span>) -> Span {
    let start = span.into().start;
    Span { start, end: start }
}
