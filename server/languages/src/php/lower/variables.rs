//! Variables, and what is assigned to them and to properties.
//!
//! A variable belongs to its whole function. The first token that may give it a value declares it.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, start_of};
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

impl<'t> Lowerer<'t> {
    pub(super) fn declaration_of(&self, name: &str) -> Option<DeclarationId> {
        let scopes = std::iter::once(&self.body.scope).chain(self.body.captured.iter().rev());
        let declared = scopes.flat_map(|scope| self.facts.declared_in(*scope, name));
        declared.copied().find(|it| self.facts[*it].namespaces == VARIABLES)
    }

    /// A variable's token, which declares it if `may_declare` and nothing has.
    fn variable_name(&mut self, node: Node<'_>, may_declare: bool) -> ExpressionId {
        let Some(token) = node.named_child(0) else { return self.facts.opaque(node) };
        let name = self.facts.text(token);
        if name == "this" || is_superglobal(name) {
            self.dismiss(token);
            let class = if name == "this" { self.late_class(node) } else { self.facts.literal(node, MIXED) };
            return self.facts.operation(node, INSTANCE, &[class]);
        }
        // Outside functions, a variable may have come from the file that included this one.
        let is_global = self.body.function.is_none();
        let is_in_body = self.facts[self.facts.scope].kind == ScopeKind::Local;
        if !(may_declare || is_global) || !is_in_body || self.declaration_of(name).is_some() {
            let variable = self.facts.name_in(None, token, VARIABLES);
            self.facts[variable].span = node.into();
            return variable;
        }
        let variable = self.declare(token, Kind::Variable, VARIABLES, node);
        self.facts[variable].modifiers.set(GLOBAL, is_global);
        self.facts.expression(node, Shape::Declared(variable))
    }

    /// The value of a variable here. An argument may declare it, since it may be passed by reference.
    pub(super) fn variable(&mut self, node: Node<'_>, is_argument: bool) -> ExpressionId {
        let plain = self.variable_name(node, is_argument);
        self.known(node).map_or(plain, |known| self.either(node, &[known.value]))
    }

    /// `plain`, with whatever the flow knows of this property, element or result.
    pub(super) fn tracked(&mut self, node: Node<'_>, plain: ExpressionId) -> ExpressionId {
        match self.known(node) {
            Some(known) if known.is_narrowed() => self.either(node, &[known.value]),
            Some(known) => self.facts.operation(node, STORED, &[plain, known.value]),
            None => plain,
        }
    }

    /// A variable in a closure's `use`, as a name in the function around it.
    pub(super) fn capture(&mut self, node: Node<'_>, is_shared: bool) -> Option<ExpressionId> {
        let token = node.named_child(0)?;
        if self.declaration_of(self.facts.text(token)).is_none() {
            self.variable_name(node, is_shared);
        }
        if is_shared {
            self.loosen(node);
        }
        Some(self.facts.name_in(None, token, VARIABLES))
    }

    /// Says that other code may put anything into a variable.
    pub(super) fn loosen(&mut self, node: Node<'_>) {
        let path = self.facts.text(node);
        let Some(known) = self.body.flow.get(path) else { return };
        let anything = self.facts.literal(node, MIXED);
        let value = self.either(node, &[known.value, anything]);
        self.body.flow.assign(path, value);
    }

    /// A variable that outlives the call: one in a `global` or a `static` statement.
    pub(super) fn lasting_variable(
        &mut self,
        node: Node<'t>,
        initial: Option<ExpressionId>,
        modifiers: Modifiers,
    ) {
        let anything = self.facts.literal(node, MIXED);
        let value = initial.map_or(anything, |it| self.either(node, &[it, anything]));
        self.assign(node, value);
        if let Some(variable) = self.declaration_of(self.facts.text(node).trim_start_matches('$')) {
            self.flag(variable, modifiers);
        }
    }

    pub(super) fn assignment(&mut self, node: Node<'t>) -> ExpressionId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.facts.opaque(node);
        };
        // The variable is declared where it is first written, which may be left of its first use.
        let early = (left.kind() == "variable_name").then(|| self.variable(left, true));
        let mut value = self.argument_value(right, node.kind() == "reference_assignment_expression");
        match node.field("operator").map(|it| it.kind()) {
            None => {}
            Some("??=" | "+=") => {
                let before = early.filter(|it| !matches!(self.facts[*it].shape, Shape::Declared(_)));
                let before = before.or_else(|| early.is_none().then(|| self.facts.literal(left, MIXED)));
                value = before.map_or(value, |before| self.either(node, &[before, value]));
            }
            Some(_) => value = self.facts.literal(node, SCALAR),
        }
        match early {
            Some(_) => self.store(left, value),
            None => self.assign(left, value),
        }
        self.either(node, &[value])
    }

    /// Lowers the target of an assignment, and gives it its value.
    pub(super) fn assign(&mut self, target: Node<'t>, value: ExpressionId) {
        match target.kind() {
            "by_ref" => return target.parts().into_iter().for_each(|it| self.assign(it, value)),
            "list_literal" | "array_creation_expression" => return self.destructure(target, value),
            _ => self.target(target),
        }
        self.store(target, value);
    }

    fn target(&mut self, node: Node<'t>) {
        match (node.kind(), &node.parts()[..]) {
            ("subscript_expression", [array, keys @ ..]) => {
                self.target(*array);
                keys.iter().for_each(|key| _ = self.key(*key));
            }
            _ => _ = self.argument_value(node, true),
        }
    }

    fn store(&mut self, target: Node<'_>, value: ExpressionId) {
        let path = self.path(target);
        let hint = path.and_then(|it| self.body.hints.get(it)).copied();
        let value = hint.unwrap_or(value);
        self.contribute(target, value);
        if let Some(path) = path {
            self.body.flow.assign(path, value);
        }
    }

    /// Adds a value to those that a property of this class, or the array around an element, may hold.
    fn contribute(&mut self, target: Node<'_>, value: ExpressionId) {
        let is_own = |field, words| target.field(field).is_some_and(|it| lists(words, self.facts.text(it)));
        let is_own = is_own("object", "$this") || is_own("scope", "self static");
        if let Some(name) = target.field("name") {
            // Another object may be of this class, or of one with a property of the same name.
            let value = if is_own { value } else { self.facts.literal(target, MIXED) };
            let name = self.facts.text(name).trim_start_matches('$');
            if let Some(class) = &mut self.class {
                class.assigned.entry(name.into()).or_default().push(value);
                self.effects += 1;
            }
        } else if let Some(array) = target.named_child(0).filter(|_| target.kind() == "subscript_expression")
        {
            self.add_element(target, array, value);
        }
    }

    /// Adds a value to those that an array may hold.
    pub(super) fn add_element(&mut self, target: Node<'_>, array: Node<'_>, value: ExpressionId) {
        let key = self.facts.literal(start_of(target), SCALAR);
        let grown = self.facts.operation(target, ARRAY, &[key, value]);
        if array.kind() != "variable_name" {
            return self.contribute(array, grown);
        }
        let path = self.facts.text(array);
        let declared = || self.declaration_of(&path[1..]).filter(|it| self.facts[*it].kind != Kind::Variable);
        let before = match (self.body.flow.get(path), declared()) {
            (Some(known), _) => Some(known.value),
            (None, declared) => declared.map(|it| self.facts.expression(array, Shape::Declared(it))),
        };
        let value = before.map_or(grown, |before| self.either(target, &[before, grown]));
        self.body.flow.assign(path, value);
    }

    fn destructure(&mut self, pattern: Node<'t>, array: ExpressionId) {
        let children: Vec<_> = pattern.children(&mut pattern.walk()).collect();
        for (position, entry) in children.split(|it| it.kind() == ",").enumerate() {
            let mut parts: Vec<_> =
                entry.iter().copied().filter(|it| it.is_named() && !it.is_extra()).collect();
            if let [element] = parts[..]
                && element.kind() == "array_element_initializer"
            {
                parts = element.parts();
            }
            let (key, target) = match parts[..] {
                [target] => (self.facts.constant(target, position.to_string()), target),
                [key, target] => (self.value(key), target),
                _ => continue,
            };
            let element = self.facts.operation(target, Operator::Index, &[array, key]);
            self.assign(target, element);
        }
    }
}
