//! Files, namespaces, using directives and top-level statements.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, classes};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn compilation_unit(&mut self, root: Node<'_>) {
        self.namespace_body(root, String::new());
    }

    fn namespace_body(&mut self, body: Node<'_>, path: String) {
        let marker = self.declare_implied(NAMESPACE, Kind::Alias, Namespaces::empty(), body);
        self.facts[marker].attached_to = Some(path.as_str().into());
        let mut statements = Vec::new();
        for node in self.members_of(body) {
            match node.kind() {
                "using_directive" => {
                    self.using_directive(node);
                    let end = &mut self.facts[marker].visible_from;
                    *end = (*end).max(node.end_byte() as u32);
                }
                "extern_alias_directive" => self.extern_alias(node),
                "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node, &path),
                "global_attribute" => drop(self.in_block(|this| this.attribute_list(node))),
                "global_statement" => statements.extend(node.parts()),
                "delegate_declaration" => self.delegate(node),
                kind if classes::kind_of(kind).is_some() => self.class(node),
                _ => {}
            }
        }
        // In a file that does not parse they fell out of a class, so nothing can be said of their names.
        let has_lost_class = body.is_error() || body.parts().iter().any(Node::is_error);
        if !statements.is_empty() && !has_lost_class {
            self.in_block(|this| this.program(body, statements));
        }
    }

    fn program(&mut self, file: Node<'_>, statements: Vec<Node<'_>>) {
        let arguments = self.declare_implied("args", Kind::Parameter, VALUES, file);
        let string = self.built_in_type(file, "String");
        self.facts[arguments].annotation = Some(self.compound(file, Form::Array, &[string]));
        self.in_block(|this| statements.into_iter().for_each(|it| this.statement(it)));
    }

    fn namespace(&mut self, node: Node<'_>, outer: &str) {
        let Some(name) = node.field("name") else { return };
        let mut path = outer.to_owned();
        for (offset, word) in crate::csharp::scanner::tokens(self.facts.text(name)).filter(|it| it.1 != ".") {
            let start = name.start_byte() + offset;
            self.name(None, start..start + word.len(), Namespaces::empty());
            path = if path.is_empty() { word.to_owned() } else { format!("{path}.{word}") };
        }
        self.facts.open(ScopeKind::Members);
        self.namespace_body(node.field("body").unwrap_or(node), path);
        self.facts.close();
    }

    fn extern_alias(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let alias = self.declare(name, Kind::Alias, TYPES, node);
        self.facts[alias].value = Some(self.facts.operation(node, ROOT, &[]));
    }

    fn using_directive(&mut self, node: Node<'_>) {
        let Some(written) = node.parts().pop() else { return };
        let alias = node.field("name").map(|name| {
            self.aliases.insert(self.facts.text(name));
            self.declare(name, Kind::Alias, TYPES, node)
        });
        let target = self.written_type(written);
        self.adjust_last_name(target, |it| it.role = Role::Import);
        if alias.is_none() && !node.has_token("static") {
            let specifier = self.facts.text(written).trim_start_matches("global::");
            self.facts.expression(written, Shape::Import(specifier.into()));
        }
        let is_global = node.has_token("global");
        let unnamed = || self.declare_implied(GLOBAL_USING, Kind::Alias, Namespaces::empty(), node);
        match alias.or((is_global && alias.is_none()).then(unnamed)) {
            Some(using) => {
                // An alias of `List<int>` has that type, but is a name for `List`.
                let named = match self.facts[target].shape {
                    Shape::Instantiation { generic, .. } if alias.is_some() => generic,
                    _ => target,
                };
                (self.facts[using].value, self.facts[using].annotation) = (Some(named), Some(target));
                self.facts[using].modifiers.set(GLOBAL, is_global);
            }
            None => {
                let scope = self.facts.scope;
                self.facts[scope].globs.push(target);
            }
        }
    }
}
