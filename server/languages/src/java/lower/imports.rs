//! The package declaration, imports and `module-info.java`.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::java::vocabulary::*;
use crate::syntax::Syntax;

/// One static import names every overload at once. Its last token gets a meaning for each use of
/// the name in the file, so that a rename knows whether to change the import, keep it or repeat it.
pub(super) struct StaticImport {
    class: ExpressionId,
    token: Span,
    statement: Span,
    is_used: bool,
}

fn segments(name: Node<'_>) -> Vec<Node<'_>> {
    match name.kind() {
        "identifier" => vec![name],
        "scoped_identifier" => name.parts().into_iter().flat_map(segments).collect(),
        _ => Vec::new(),
    }
}

impl Lowerer<'_> {
    pub(super) fn package(&mut self, node: Node<'_>) {
        self.javadoc(node, None);
        self.annotations(node);
        let path: Vec<_> = node.parts().into_iter().flat_map(segments).collect();
        self.absolute(node, &path, PACKAGES, PACKAGES);
    }

    pub(super) fn import(&mut self, node: Node<'_>) {
        if node.has_error() {
            return;
        }
        let path: Vec<_> = node.parts().into_iter().flat_map(segments).collect();
        let Some((&last, qualifier)) = path.split_last() else { return };
        let (is_static, is_glob) = (node.has_token("static"), node.part("asterisk").is_some());
        let names = if is_glob { &path[..] } else { qualifier }.iter().map(|it| self.facts.text(*it));
        let package: Vec<_> = names.take_while(|name| !name.starts_with(char::is_uppercase)).collect();
        self.facts.expression(node, Shape::Import(package.join(".").into()));

        if is_glob {
            let glob = self.absolute(node, &path, TYPES | PACKAGES, TYPES | PACKAGES);
            // Only a static import brings in values, which its context marks.
            if is_static {
                self.facts[glob].context = Context::Key(glob);
            }
            self.facts[ScopeId::FILE].globs.push(glob);
            return;
        }
        let alias = self.facts.declare_implied(self.facts.text(last), Kind::Alias, last);
        if is_static {
            let class = self.absolute(node, qualifier, TYPES | PACKAGES, TYPES);
            self.facts[alias].annotation = Some(class);
            self.facts[alias].namespaces = VALUES | TYPES | METHODS;
            let import = StaticImport { class, token: last.into(), statement: node.into(), is_used: false };
            self.static_imports.push(import);
        } else {
            self.facts[alias].value = Some(self.absolute(node, &path, TYPES | PACKAGES, TYPES));
            self.facts[alias].namespaces = TYPES;
        }
    }

    pub(super) fn use_static_imports(&mut self, token: Span, name: ExpressionId) {
        let text = self.facts.text(token);
        for import in &mut self.static_imports {
            if self.facts.text(import.token) == text {
                import.is_used = true;
                let meaning = self.facts.occurrence(import.token, Meaning::Key(name), Role::Import);
                let fact = &mut self.facts[meaning];
                (fact.scope, fact.owner, fact.namespaces) = (ScopeId::FILE, None, VALUES | TYPES | METHODS);
                fact.form = EditForm::Repeat { statement: import.statement };
            }
        }
    }

    pub(super) fn unused_static_imports(&mut self) {
        for import in self.static_imports.iter().filter(|import| !import.is_used) {
            let meaning = self.facts.occurrence(import.token, Meaning::Key(import.class), Role::Import);
            self.facts[meaning].namespaces = VALUES | TYPES | METHODS;
        }
    }

    pub(super) fn module(&mut self, node: Node<'_>) {
        self.annotations(node);
        let name = node.field("name").map(segments).unwrap_or_default();
        self.absolute(node, &name, PACKAGES, PACKAGES);
        for directive in node.listed("body") {
            for name in directive.parts() {
                match directive.kind() {
                    "uses_module_directive" | "provides_module_directive" => self.qualified(name, TYPES),
                    _ => self.absolute(node, &segments(name), PACKAGES, PACKAGES),
                };
            }
        }
    }

    /// A dotted name that starts at the root of all packages, whatever else is in scope.
    fn absolute(
        &mut self,
        at: Node<'_>,
        path: &[Node<'_>],
        leading: Namespaces,
        last: Namespaces,
    ) -> ExpressionId {
        let mut name = self.facts.operation(at, ROOT_PACKAGE, &[]);
        for (index, segment) in path.iter().enumerate() {
            name = self.name(Some(name), *segment, if index + 1 == path.len() { last } else { leading });
            self.facts.adjust(name, |occurrence| occurrence.role = Role::Import);
        }
        name
    }
}
