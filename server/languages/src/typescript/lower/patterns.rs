//! Destructuring, in declarations, parameters and assignments.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, first_part, key_span};
use crate::syntax::Syntax;
use crate::typescript::vocabulary::*;

/// What the names of a pattern are.
#[derive(Clone, Copy)]
pub enum Target {
    Declare { kind: Kind, scope: ScopeId },
    Assign,
}

/// How the variable of `{ name }` takes a new name: the key stays.
pub const AFTER_KEY: EditForm = EditForm::Suffix { separator: Separator::Colon };

/// How the key of `{ name }` takes a new name: the variable stays.
pub fn before_variable(token: Node<'_>) -> EditForm {
    EditForm::Prefix { at: token.start_byte() as u32, separator: Separator::Colon }
}

impl<'t> Lowerer<'t> {
    pub(super) fn variable(&mut self, name: Node<'t>, target: Target, extent: Span) -> Option<DeclarationId> {
        let Target::Declare { kind, scope } = target else { return None };
        let here = std::mem::replace(&mut self.facts.scope, scope);
        let variable = self.declare(name, kind, extent);
        self.facts.scope = here;
        self.note_declaration(self.facts.text(name));
        Some(variable)
    }

    /// Gives the parts of `source` to the names of a pattern.
    pub(super) fn pattern(&mut self, node: Node<'t>, source: ExpressionId, target: Target) {
        match node.kind() {
            "object_pattern" => {
                for entry in node.parts() {
                    self.pattern_entry(entry, source, target);
                }
            }
            "array_pattern" => self.array_pattern(node, source, target),
            "assignment_pattern" => {
                self.fallback(node, source);
                if let Some(left) = node.field("left") {
                    self.pattern(left, source, target);
                }
            }
            "rest_pattern" => {
                if let Some(inner) = first_part(node) {
                    self.pattern(inner, source, target);
                }
            }
            "identifier" if matches!(target, Target::Declare { .. }) => {
                if let Some(variable) = self.variable(node, target, node.into()) {
                    self.facts[variable].value = Some(source);
                }
            }
            _ => {
                let value = self.facts.operation(node, SAME, &[source]);
                self.assign(node, value);
            }
        }
    }

    fn array_pattern(&mut self, node: Node<'t>, source: ExpressionId, target: Target) {
        let mut position = 0u16;
        for child in node.children(&mut node.walk()) {
            if child.kind() == "," {
                position = position.saturating_add(1);
            } else if child.is_named() && !child.is_extra() {
                let operator =
                    if child.kind() == "rest_pattern" { Operator::Slice } else { Operator::Part(position) };
                let part = self.facts.operation(child, operator, &[source]);
                self.pattern(child, part, target);
            }
        }
    }

    fn pattern_entry(&mut self, entry: Node<'t>, source: ExpressionId, target: Target) {
        match (entry.kind(), entry.field("key"), entry.field("left")) {
            ("shorthand_property_identifier_pattern", ..) => drop(self.shorthand(entry, source, target)),
            ("object_assignment_pattern", _, Some(name)) => {
                let part = self.shorthand(name, source, target);
                self.fallback(entry, part);
            }
            ("pair_pattern", Some(key), _) => {
                let part = if key.kind() == "computed_property_name" {
                    let key = self.expression(key);
                    self.facts.operation(entry, Operator::Index, &[source, key])
                } else {
                    self.member(source, key_span(key), Namespaces::VALUES)
                };
                if let Some(value) = entry.field("value") {
                    self.pattern(value, part, target);
                }
            }
            ("rest_pattern", ..) => self.pattern(entry, source, target),
            _ => {}
        }
    }

    fn shorthand(&mut self, name: Node<'t>, source: ExpressionId, target: Target) -> ExpressionId {
        let variable = self.variable(name, target, name.into());
        if variable.is_none() {
            let assigned = self.name(name, Namespaces::VALUES);
            self.facts.adjust(assigned, |it| it.form = AFTER_KEY);
            self.note_assignment(self.facts.text(name), None);
        }
        let part = self.member(source, name, Namespaces::VALUES);
        self.facts.adjust(part, |it| it.form = before_variable(name));
        if let Some(variable) = variable {
            self.facts[variable].value = Some(part);
            if let Some(token) = self.facts[variable].occurrence {
                self.facts[token].form = AFTER_KEY;
            }
        }
        part
    }

    /// The default value of a part.
    fn fallback(&mut self, node: Node<'t>, part: ExpressionId) {
        let value = self.expression_in(node, "right");
        self.facts[value].context = Context::Like(part);
    }
}
