//! Imports. Each declares an alias, and each step of a path is a member of the step before.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::python::vocabulary::MODULES;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn import(&mut self, node: Node<'_>) {
        for item in node.fields("name") {
            let path = item.field("name").unwrap_or(item);
            let (_, steps) = self.module_path(path);
            match (item.field("alias"), path.named_child(0), &steps[..]) {
                (Some(alias), _, [.., last]) => self.alias(alias, true, *last, item),
                (None, Some(name), [first, ..]) => self.alias(name, false, *first, item),
                _ => {}
            }
        }
    }

    pub(super) fn import_from(&mut self, node: Node<'_>) {
        let Some(path) = node.field("module_name") else { return };
        let (module, _) = self.module_path(path);
        if node.parts().iter().any(|part| part.kind() == "wildcard_import") {
            self.facts[ScopeId::FILE].globs.push(module);
        }
        self.import_names(node, module);
    }

    pub(super) fn import_future(&mut self, node: Node<'_>) {
        let module = self.facts.expression(node, Shape::Import("__future__".into()));
        self.is_deferred |= node.fields("name").iter().any(|it| self.facts.text(*it) == "annotations");
        self.import_names(node, module);
    }

    fn import_names(&mut self, node: Node<'_>, module: ExpressionId) {
        for item in node.fields("name") {
            let Some(name) = item.field("name").unwrap_or(item).named_child(0) else { continue };
            let value = self.imported(module, name, Namespaces::ORDINARY);
            self.alias(item.field("alias").unwrap_or(name), item.field("alias").is_some(), value, item);
        }
    }

    /// The module that a path leads to, and its steps.
    fn module_path(&mut self, path: Node<'_>) -> (ExpressionId, Vec<ExpressionId>) {
        let specifier: String = self.facts.text(path).split_whitespace().collect();
        let dots = &specifier[..specifier.len() - specifier.trim_start_matches('.').len()];
        let dotted = if path.kind() == "dotted_name" { Some(path) } else { path.named_child(1) };
        let mut base = self.facts.expression(path, Shape::Import(dots.into()));
        let mut steps = Vec::new();
        for name in dotted.map(Syntax::parts).unwrap_or_default() {
            base = self.imported(base, name, MODULES);
            steps.push(base);
        }
        (self.facts.expression(path, Shape::Import(specifier.into())), steps)
    }

    fn imported(&mut self, module: ExpressionId, name: Node<'_>, namespaces: Namespaces) -> ExpressionId {
        let member = self.facts.member(module, name);
        if let Some(occurrence) = self.facts.occurrence_of(member) {
            (occurrence.role, occurrence.namespaces) = (Role::Import, namespaces);
        }
        member
    }

    fn alias(&mut self, name: Node<'_>, has_own_token: bool, value: ExpressionId, extent: Node<'_>) {
        let (text, scope) = (self.facts.text(name), self.facts.scope);
        if self.outer_scope(text) == Some(ScopeId::FILE) {
            self.facts.scope = ScopeId::FILE;
        }
        let alias = match has_own_token {
            true => self.facts.declare(name, Kind::Alias, extent),
            false => self.facts.declare_implied(text, Kind::Alias, extent),
        };
        self.place(alias);
        self.facts[alias].value = Some(value);
        self.facts.scope = scope;
        self.body.flow.assign(text, None);
    }
}
