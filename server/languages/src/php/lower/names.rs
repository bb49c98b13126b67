//! Namespaces, imports, and the names of classes, functions and constants.
//!
//! A file alone says which namespace a qualified name is in. So its last part is lowered as a member of
//! that namespace, and the other parts name nothing.

use purlin_graph::facts::*;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::functions::Body;
use super::{Lowerer, start_of};
use crate::php::catalog::folded;
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

pub struct Namespace {
    name: String,
    pub scope: ScopeId,
    /// The imports so far that may start a qualified name, each with the full name that it stands for.
    imports: FxHashMap<Name, (DeclarationId, String)>,
}

impl Default for Namespace {
    fn default() -> Self {
        Self { name: String::new(), scope: ScopeId::FILE, imports: FxHashMap::default() }
    }
}

impl<'t> Lowerer<'t> {
    /// Opens a scope for the namespace's declarations, and one for the variables of its statements.
    pub(super) fn enter_namespace(&mut self, name: &str) {
        let scope = self.open_namespace(name);
        self.namespace = Namespace { name: name.to_owned(), scope, imports: FxHashMap::default() };
        self.outer_scope = scope;
        self.body = Body::new(self.facts.open(ScopeKind::Local), None);
    }

    pub(super) fn open_namespace(&mut self, name: &str) -> ScopeId {
        self.facts.scope = ScopeId::FILE;
        let scope = self.facts.open(ScopeKind::File);
        let marker = self.facts.declare_implied(NAMESPACE, Kind::Module, Span::default());
        self.facts[marker].namespaces = NOTHING;
        self.facts[marker].value = Some(self.facts.constant(Span::default(), name));
        scope
    }

    pub(super) fn namespace_definition(&mut self, node: Node<'t>) {
        node.listed("name").into_iter().for_each(|it| self.dismiss(it));
        let name = node.field("name").map_or("", |it| self.facts.text(it));
        if self.facts.file().unit.is_empty() {
            self.facts.file().unit = name.into();
        }
        self.enter_namespace(name);
        if let Some(body) = node.field("body") {
            self.namespace_body(body);
        }
    }

    pub(super) fn import(&mut self, node: Node<'t>) {
        let shared = node.part("namespace_name");
        shared.into_iter().flat_map(Syntax::parts).for_each(|it| self.dismiss(it));
        let shared = shared.map_or("", |it| self.facts.text(it));
        let mut clauses = node.field("body").unwrap_or(node).parts();
        clauses.retain(|it| it.kind() == "namespace_use_clause");
        // Outside a group, the grammar gives the statement's keyword to its first clause.
        let first = clauses.first().filter(|_| node.field("body").is_none());
        let keyword = node.field("type").or_else(|| first?.field("type"));
        for clause in clauses {
            let Some(written) = clause.parts().first().copied() else { continue };
            let namespaces = match clause.field("type").or(keyword).map(|it| it.kind()) {
                Some("function") => FUNCTIONS,
                Some("const") => CONSTANTS,
                _ => CLASSES,
            };
            let full_name = join_name(shared, self.facts.text(written).trim_start_matches('\\'));
            self.within(None, self.namespace.scope, |this| {
                let (namespace, token) = (split_name(&full_name).0, this.last_part(written.into()));
                this.dismiss_prefix(written);
                let target = this.in_namespace(namespace, token, namespaces);
                this.facts.adjust(target, |it| it.role = Role::Import);
                let alias = this.declare_alias(clause.field("alias"), target, clause);
                if namespaces == CLASSES {
                    this.facts.expression(clause, Shape::Import(full_name.as_str().into()));
                    this.namespace.imports.insert(folded(&this.facts[alias].name), (alias, full_name));
                }
            });
        }
    }

    fn last_part(&self, name: Span) -> Span {
        Span { start: name.end - split_name(self.facts.text(name)).1.len() as u32, end: name.end }
    }

    fn dismiss_prefix(&mut self, name: Node<'_>) {
        name.part("namespace_name").into_iter().flat_map(Syntax::parts).for_each(|it| self.dismiss(it));
    }

    pub(super) fn in_namespace(&mut self, namespace: &str, token: Span, sought: Namespaces) -> ExpressionId {
        let base = self.facts.literal(start_of(token), &format!("\\{namespace}"));
        self.facts.name_in(Some(base), token, sought)
    }

    /// A class of PHP's own that the syntax implies.
    pub(super) fn built_in_class(&mut self, name: &str, at: impl Into<Span>) -> ExpressionId {
        let class = self.in_namespace("", start_of(at), CLASSES);
        self.facts.adjust(class, |it| it.name = name.into());
        class
    }

    /// A name of any form in the code.
    pub(super) fn qualified(&mut self, node: Node<'_>, sought: Namespaces) -> ExpressionId {
        self.dismiss_prefix(node);
        let name = self.qualified_at(node.into(), sought);
        if node.kind() == "name" && self.facts.occurrence_of(name).is_none() {
            self.dismiss(node);
        }
        name
    }

    /// The name that is written at `span`, in the code or in a comment.
    pub(super) fn qualified_at(&mut self, span: Span, sought: Namespaces) -> ExpressionId {
        let written = self.facts.text(span);
        let Some((prefix, _)) = written.rsplit_once('\\') else {
            let relative = (sought == CLASSES).then(|| self.relative_class(written, span)).flatten();
            return relative.unwrap_or_else(|| self.facts.name_in(None, span, sought));
        };
        let (first, rest) = prefix.split_once('\\').unwrap_or((prefix, ""));
        let namespace = match self.namespace.imports.get(&folded(first)).cloned() {
            _ if first.is_empty() => rest.to_owned(),
            _ if first.eq_ignore_ascii_case("namespace") => join_name(&self.namespace.name, rest),
            Some((alias, imported)) => {
                self.flag(alias, PREFIX);
                join_name(&imported, rest)
            }
            None => join_name(&self.namespace.name, prefix),
        };
        let name = self.in_namespace(&namespace, self.last_part(span), sought);
        self.facts[name].span = span;
        name
    }

    /// `self`, `static` or `parent`.
    pub(super) fn relative_class(&mut self, word: &str, at: Span) -> Option<ExpressionId> {
        let word = ["self", "static", "parent"].into_iter().find(|it| it.eq_ignore_ascii_case(word))?;
        let Some(class) = self.class.as_ref().map(|it| it.declaration) else {
            return Some(self.facts.literal(at, MIXED));
        };
        // In a trait, `self` is whichever class uses it.
        let is_late = word == "static" || (word == "self" && self.facts[class].kind == Kind::Trait);
        let meant = self.facts[class].receiver.filter(|_| is_late).unwrap_or(class);
        let written = self.facts.expression(at, Shape::Declared(meant));
        Some(if word == "parent" { self.facts.operation(at, PARENT, &[written]) } else { written })
    }

    /// The class on which the method at this point was called.
    pub(super) fn late_class(&mut self, at: impl Into<Span>) -> ExpressionId {
        let at = at.into();
        self.relative_class("static", at).unwrap_or_else(|| self.facts.literal(at, MIXED))
    }
}
