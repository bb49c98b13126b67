//! Imports, exports and namespaces, in ES and CommonJS syntax.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, This, first_part, is_function, key_span, unquoted};
use crate::syntax::Syntax;
use crate::typescript::vocabulary::*;

impl<'t> Lowerer<'t> {
    fn module_at(&mut self, specifier: Node<'t>) -> ExpressionId {
        self.facts.expression(specifier, Shape::Import(self.facts.text(unquoted(specifier)).into()))
    }

    /// Declares a name for `value`: `name`, or else the one that the value has.
    pub(super) fn alias(
        &mut self,
        name: Option<Span>,
        value: ExpressionId,
        extent: impl Into<Span>,
    ) -> DeclarationId {
        self.facts.adjust(value, |it| it.role = Role::Import);
        let alias = match (name, self.facts[value].shape.clone()) {
            (None, Shape::Reference(token)) => {
                let name = self.facts[token].name.clone();
                let alias = self.facts.declare_implied(&name, Kind::Alias, extent);
                self.facts[alias].occurrence = Some(token);
                self.facts[alias].namespaces = ANY_MEANING;
                alias
            }
            _ => self.declare(name.unwrap_or_default(), Kind::Alias, extent),
        };
        self.facts[alias].value = Some(value);
        alias
    }

    /// The default export of a module, which no token at `at` spells.
    pub(super) fn default_of(
        &mut self,
        module: ExpressionId,
        at: impl Into<Span>,
        namespaces: Namespaces,
    ) -> ExpressionId {
        let start = at.into().start;
        let default = self.member(module, Span { start, end: start }, namespaces);
        self.facts.adjust(default, |it| it.name = "default".into())
    }

    fn mark_module_syntax(&mut self) {
        if self.facts.scope == ScopeId::FILE {
            self.mark_as_module();
        }
    }

    pub(super) fn import(&mut self, node: Node<'t>) {
        self.mark_module_syntax();
        let clause = node.part("import_require_clause");
        let Some(source) = clause.unwrap_or(node).field("source") else { return };
        let module = self.module_at(source);
        if let Some(name) = clause.and_then(first_part) {
            let whole = self.default_of(module, name, ANY_MEANING | UNSPOKEN);
            self.alias(Some(name.into()), whole, node);
        }
        for part in node.part("import_clause").map(Syntax::parts).unwrap_or_default() {
            match (part.kind(), first_part(part)) {
                ("identifier", _) => {
                    let default = self.default_of(module, part, ANY_MEANING);
                    self.alias(Some(part.into()), default, node);
                }
                ("namespace_import", Some(name)) => drop(self.alias(Some(name.into()), module, node)),
                _ => drop(self.specifiers(part, Some(module))),
            }
        }
        if let Some(attributes) = node.part("import_attribute") {
            self.last_of(attributes);
        }
    }

    fn specifiers(&mut self, list: Node<'t>, module: Option<ExpressionId>) -> Vec<DeclarationId> {
        let lower = |specifier: Node<'t>| {
            let name = key_span(specifier.field("name")?);
            let value = match module {
                Some(module) => self.member(module, name, ANY_MEANING),
                None => self.name(name, ANY_MEANING),
            };
            Some(self.alias(specifier.field("alias").map(key_span), value, specifier))
        };
        list.parts().into_iter().filter_map(lower).collect()
    }

    pub(super) fn import_alias(&mut self, node: Node<'t>) {
        if let [name, target] = node.parts()[..] {
            let value = self.qualified(target, ANY_MEANING);
            self.alias(Some(name.into()), value, node);
        }
    }

    pub(super) fn export(&mut self, node: Node<'t>) {
        self.mark_module_syntax();
        self.decorators(node);
        let module = node.field("source").map(|source| self.module_at(source));
        let is_default = node.has_token("default");
        if let Some(declaration) = node.field("declaration") {
            let outer = std::mem::replace(&mut self.exporting, (!is_default).then_some(self.facts.scope));
            self.documented_statement(declaration);
            self.exporting = outer;
            if let Some(name) = declaration.field("name").filter(|_| is_default) {
                let value = self.facts.implied_name(self.facts.text(name), name.start_byte());
                self.export_default(value, node, Modifiers::empty());
            }
        } else if let Some(list) = node.part("export_clause") {
            for alias in self.specifiers(list, module) {
                self.facts[alias].modifiers.insert(EXPORTED | EXPORT_ONLY);
            }
        } else if let Some(module) = module {
            match node.part("namespace_export").and_then(first_part) {
                Some(name) => {
                    let alias = self.alias(Some(key_span(name)), module, node);
                    self.facts[alias].modifiers.insert(EXPORTED | EXPORT_ONLY);
                }
                None => {
                    let scope = self.facts.scope;
                    self.facts[scope].globs.push(module);
                }
            }
        } else if let Some(value) = node.field("value").or(first_part(node)) {
            if node.has_token("namespace") {
                return self.global_name(value, node);
            }
            let value = self.expression(value);
            self.export_default(value, node, if is_default { Modifiers::empty() } else { WHOLE_MODULE });
        }
    }

    /// `export as namespace Name`, by which scripts see this module.
    fn global_name(&mut self, name: Node<'t>, node: Node<'t>) {
        let block = self.facts.declare_implied(GLOBAL_BLOCK, Kind::Module, node);
        self.inside(block, |this| {
            this.facts.open(ScopeKind::Members);
            let module = this.facts.operation(name, THIS_MODULE, &[]);
            this.alias(Some(name.into()), module, node);
        });
    }

    fn export_default(&mut self, value: ExpressionId, node: Node<'t>, modifiers: Modifiers) {
        self.facts.adjust(value, |it| (it.namespaces, it.role) = (ANY_MEANING, Role::Import));
        let alias = self.facts.declare_implied("default", Kind::Alias, node);
        let fact = &mut self.facts[alias];
        (fact.value, fact.namespaces) = (Some(value), ANY_MEANING);
        fact.modifiers.insert(EXPORTED | EXPORT_ONLY | modifiers);
        if modifiers == WHOLE_MODULE && self.is_javascript {
            self.mark_as_module();
        }
    }

    pub(super) fn ambient(&mut self, node: Node<'t>) {
        let is_global = node.has_token("global");
        let has_body = is_global || first_part(node).is_some_and(|it| it.kind().ends_with("module"));
        let outer = self.is_ambient;
        self.is_ambient |= has_body;
        match first_part(node) {
            Some(body) if is_global => {
                let block = self.facts.declare_implied(GLOBAL_BLOCK, Kind::Module, node);
                self.module_body(block, Some(body));
            }
            Some(declaration) => self.documented_statement(declaration),
            None => {}
        }
        self.is_ambient = outer;
    }

    /// A module that a string names is declared under that string, in double quotes.
    pub(super) fn namespace(&mut self, node: Node<'t>) {
        let Some(mut name) = node.field("name") else { return };
        let outer = (self.facts.scope, self.facts.owner);
        let mut inner_names = Vec::new();
        while let (Some(object), Some(property)) = (name.field("object"), name.field("property")) {
            inner_names.push(property);
            name = object;
        }
        let mut module = match (name.kind(), self.facts.text(name)) {
            ("string", _) => {
                let quoted = format!("\"{}\"", self.facts.text(unquoted(name)));
                self.facts.declare_implied(&quoted, Kind::Module, node)
            }
            _ => self.declare(name, Kind::Module, node),
        };
        for name in inner_names.into_iter().rev() {
            self.facts.owner = Some(module);
            self.facts.open(ScopeKind::Members);
            module = self.declare(name, Kind::Module, node);
            self.facts[module].modifiers.insert(EXPORTED);
        }
        self.module_body(module, node.field("body"));
        (self.facts.scope, self.facts.owner) = outer;
    }

    fn module_body(&mut self, module: DeclarationId, body: Option<Node<'t>>) {
        self.inside(module, |this| {
            let scope = this.facts.open(ScopeKind::Members);
            let outer = std::mem::replace(&mut this.frame.variables, scope);
            let mut statements = body.map(Syntax::parts).unwrap_or_default().into_iter().peekable();
            while let Some(statement) = statements.next() {
                // The grammar takes `global { ... }` without `declare` for a name and a block.
                let is_global = this.facts.text(statement).trim_end_matches(';') == "global";
                match statements.next_if(|next| is_global && next.kind() == "statement_block") {
                    Some(block) => {
                        let global = this.facts.declare_implied(GLOBAL_BLOCK, Kind::Module, block);
                        this.module_body(global, Some(block));
                    }
                    None => this.statement(statement),
                }
            }
            this.frame.variables = outer;
        });
    }

    /// The specifier of a `require` call.
    fn required(&self, call: Node<'t>) -> Option<Node<'t>> {
        let callee = call.field("function").filter(|_| self.is_javascript)?;
        first_part(call.field("arguments").filter(|_| self.facts.text(callee) == "require")?)
            .filter(|it| it.kind() == "string")
    }

    /// The value of `require("...")` or `import("...")`.
    pub(super) fn loaded_module(&mut self, call: Node<'t>) -> Option<ExpressionId> {
        let callee = call.field("function")?;
        if let Some(specifier) = self.required(call) {
            self.mark_as_module();
            self.name(callee, Namespaces::VALUES);
            let module = self.module_at(specifier);
            return Some(self.default_of(module, call, ANY_MEANING | UNSPOKEN));
        }
        let arguments = call.field("arguments").filter(|_| callee.kind() == "import")?;
        let module = match first_part(arguments).filter(|it| it.kind() == "string") {
            Some(specifier) => self.module_at(specifier),
            None => {
                self.last_of(arguments);
                self.facts.opaque(call)
            }
        };
        Some(self.facts.operation(call, PROMISED, &[module]))
    }

    /// Lowers `name = require(...)`, `name = require(...).member` and `{ names } = require(...)` as
    /// imports, if the declarator is one of these.
    pub(super) fn required_as(&mut self, pattern: Node<'t>, value: Node<'t>) -> bool {
        let is_plain = |entry: &Node<'t>| match entry.field("value") {
            Some(name) => name.kind() == "identifier",
            None => entry.kind() == "shorthand_property_identifier_pattern",
        };
        let is_import = self.required(value.field("object").unwrap_or(value)).is_some()
            && value.kind() != "subscript_expression"
            && pattern.kind() != "array_pattern"
            && pattern.parts().iter().all(is_plain);
        if !is_import {
            return false;
        }
        let source = self.expression(value);
        self.facts.adjust(source, |it| it.namespaces |= ANY_MEANING);
        if pattern.kind() == "identifier" {
            self.alias(Some(pattern.into()), source, pattern);
        }
        for entry in pattern.parts() {
            let member = self.member(source, key_span(entry.field("key").unwrap_or(entry)), ANY_MEANING);
            self.alias(entry.field("value").map(Span::from), member, entry);
        }
        true
    }

    /// Whether a node is CommonJS's `exports` or `module.exports`.
    pub(super) fn is_exports(&self, node: Node<'t>) -> bool {
        self.is_javascript
            && match self.facts.text(node) {
                "exports" => self.declared_so_far("exports").is_none(),
                "module.exports" => self.declared_so_far("module").is_none(),
                _ => false,
            }
    }

    pub(super) fn own_exports(&mut self, node: Node<'t>) -> ExpressionId {
        self.mark_as_module();
        self.inert(node);
        self.facts.operation(node, THIS_MODULE, &[])
    }

    /// Lowers `module.exports = value` and `exports.name = value`, and gives the value.
    pub(super) fn assigned_export(
        &mut self,
        node: Node<'t>,
        left: Node<'t>,
        right: Node<'t>,
    ) -> Option<ExpressionId> {
        let here = self.facts.scope;
        if self.is_exports(left) {
            self.own_exports(left);
            let value = match right.kind() {
                "object" => self.object(right, true),
                _ if is_function(right) => self.value_of_variable(right),
                _ => self.expression(right),
            };
            if left.kind() != "identifier" {
                let mut exported = value;
                while let Shape::Operation(SAME, operand) = &self.facts[exported].shape {
                    exported = operand[0];
                }
                self.facts.scope = ScopeId::FILE;
                self.export_default(self.unnarrowed(exported), node, WHOLE_MODULE);
                self.facts.scope = here;
            }
            return Some(value);
        }
        let name = left.field("property")?;
        let module = left.field("object").filter(|it| self.is_exports(*it)).map(|it| self.own_exports(it))?;
        // `exports.name = name` exports the name itself, as `export { name }` does.
        let same = (self.facts.text(right) == self.facts.text(name)).then(|| self.name(right, ANY_MEANING));
        self.facts.scope = ScopeId::FILE;
        let export = match same {
            Some(value) => self.alias(Some(name.into()), value, node),
            None => self.declare(name, Kind::Variable, node),
        };
        self.facts.scope = here;
        self.facts[export].modifiers.insert(EXPORTED | EXPORT_ONLY);
        same.or_else(|| {
            Some(self.assigned_value(export, right, This { value: Some(module), ..This::default() }))
        })
    }
}
