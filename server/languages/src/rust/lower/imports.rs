//! `use` and `extern crate`. Each imported name is an alias, and a glob is one named `*`.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::attributes::Preamble;
use crate::rust::vocabulary::{GLOB, flag, space};
use crate::syntax::Syntax;

/// What the names of one `use` share.
#[derive(Clone, Copy)]
struct Import<'n> {
    node: Node<'n>,
    visibility: Visibility,
    is_conditional: bool,
}

impl Lowerer<'_> {
    pub(super) fn import(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        self.attributes(preamble, None);
        let visibility = self.visibility(node.child_of_kind("visibility_modifier"));
        let import = Import { node, visibility, is_conditional: self.is_conditional(preamble) };
        self.use_tree(node.field("argument")?, None, import)
    }

    pub(super) fn extern_crate(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let visibility = self.visibility(node.child_of_kind("visibility_modifier"));
        let import = Import { node, visibility, is_conditional: false };
        let target = self.imported_path(node.field("name")?, None, space::TYPES);
        let alias = self.alias(node.field("alias"), target, import)?;
        self.facts[alias].modifiers |= flag::CRATE;
        self.attributes(preamble, Some(alias));
        Some(())
    }

    fn use_tree(&mut self, node: Node<'_>, prefix: Option<ExpressionId>, import: Import<'_>) -> Option<()> {
        match node.kind() {
            "use_list" => {
                for part in node.parts() {
                    self.use_tree(part, prefix, import);
                }
            }
            "scoped_use_list" => {
                let path = node.field("path").map(|path| self.imported_path(path, prefix, space::TYPES));
                self.use_tree(node.field("list")?, path.or(prefix), import);
            }
            "use_wildcard" => {
                let path = node.parts().pop().map(|path| self.imported_path(path, prefix, space::TYPES));
                let glob = self.declare_implied(GLOB, Kind::Alias, node, Namespaces::empty());
                (self.facts[glob].value, self.facts[glob].visibility) = (path.or(prefix), import.visibility);
            }
            "use_as_clause" => {
                let target = self.imported_path(node.field("path")?, prefix, space::ITEMS);
                self.alias(node.field("alias"), target, import);
            }
            _ => {
                let target = self.imported_path(node, prefix, space::ITEMS);
                self.alias(None, target, import);
            }
        }
        Some(())
    }

    fn alias(
        &mut self,
        name: Option<Node<'_>>,
        target: ExpressionId,
        import: Import<'_>,
    ) -> Option<DeclarationId> {
        let original = self.facts.occurrence_of(target)?;
        let (original, within) = (original.name.clone(), original.namespaces & space::ITEMS);
        let alias = match name {
            Some(name) => self.declare(name, Kind::Alias, import.node, within),
            None => self.declare_implied(&original, Kind::Alias, import.node, within),
        };
        let fact = &mut self.facts[alias];
        (fact.value, fact.visibility) = (Some(target), import.visibility);
        fact.modifiers.set(flag::CONDITIONAL, import.is_conditional);
        Some(alias)
    }

    fn imported_path(
        &mut self,
        node: Node<'_>,
        prefix: Option<ExpressionId>,
        within: Namespaces,
    ) -> ExpressionId {
        let (name, prefix) = match (node.field("name"), node.field("path"), prefix) {
            (None, _, Some(prefix)) if node.kind() == "self" => return prefix,
            (Some(name), Some(path), _) => (name, Some(self.imported_path(path, prefix, space::TYPES))),
            (Some(name), None, _) => {
                (name, Some(self.implied("::", node.start_byte(), Meaning::Lexical, space::TYPES)))
            }
            (None, ..) => (node, prefix),
        };
        if prefix.is_none() && node.kind() == "identifier" {
            // This is what the coverage looks at to report a crate that is not installed.
            self.facts.expression(node, Shape::Import(self.facts.text(node).into()));
        }
        let reference = self.reference(name, prefix.map_or(Meaning::Lexical, Meaning::Member), within);
        self.facts.adjust(reference, |occurrence| occurrence.role = Role::Import);
        reference
    }
}
