//! Assignments. The first to a name in a scope declares it, and the rest add to its values.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, string_content};
use crate::python::vocabulary::*;
use crate::syntax::Syntax;

/// An assignment whose variable cannot be declared until the rest of its scope has been seen.
pub struct Assignment {
    target: OccurrenceId,
    extent: Span,
    annotation: Option<ExpressionId>,
    value: Option<ExpressionId>,
}

impl Lowerer<'_> {
    pub(super) fn assignment(&mut self, node: Node<'_>) -> ExpressionId {
        let Some(target) = node.field("left") else { return self.facts.opaque(node) };
        let right = node.field("right");
        if let Some(declared) = right.and_then(|right| self.type_variable(node, target, right)) {
            return declared;
        }
        let annotation = match node.field("type") {
            Some(written) => Some(self.annotation(written)),
            // In `a = b = c`, the inner assignment takes the comment.
            None if right.is_some_and(|it| it.kind() == "assignment") => None,
            None => self.commented_type(node).filter(|_| matches!(target.kind(), "identifier" | "attribute")),
        };
        let is_alias = node.field("type").is_some_and(|written| self.last_name(written) == "TypeAlias");
        let value = right.map(|right| if is_alias { self.annotation(right) } else { self.expression(right) });
        if let (Some(value), Some(annotation)) = (value, annotation) {
            self.facts[value].context = Context::Annotated(annotation);
        }
        // A bare `Final` says nothing of the type.
        let is_final = node.field("type").is_some_and(|written| self.last_name(written) == "Final");
        match (annotation.filter(|_| !is_alias && !is_final), value) {
            (None, Some(value)) => self.assign(target, value, node),
            (annotation, _) => self.bind(target, annotation, value, node),
        }
        if let Some(right) = right {
            self.listed_names(self.facts.text(target), right);
        }
        value.unwrap_or_else(|| self.facts.opaque(node))
    }

    pub(super) fn augmented_assignment(&mut self, node: Node<'_>) -> ExpressionId {
        let (Some(target), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.facts.opaque(node);
        };
        let (before, operand) = (self.expression(target), self.expression(right));
        let value = self.arithmetic(node, before, operand);
        if let Some(path) = self.path(target) {
            let assigned = self.facts.operation(node, ASSIGNED, &[before, value]);
            self.body.flow.assign(path, Some(assigned));
        }
        self.listed_names(self.facts.text(target), right);
        value
    }

    /// The strings in `__all__`, `__slots__` and `__match_args__` are names.
    pub(super) fn listed_names(&mut self, list: &str, node: Node<'_>) {
        let class = self.facts.owner.filter(|_| self.is_in_class());
        let is_exports = list == "__all__" && self.facts.scope == ScopeId::FILE;
        let is_attributes = class.is_some() && matches!(list, "__slots__" | "__match_args__");
        if !is_exports && !is_attributes {
            return;
        }
        match (string_content(node), class) {
            (Some(name), None) => {
                let export = self.facts.occurrence(name, Meaning::Lexical, Role::Reference);
                self.facts[export].namespaces |= EXPORTS;
            }
            (Some(name), Some(class)) => {
                let class = self.facts.expression(name, Shape::Declared(class));
                let member = self.facts.member(class, name);
                if let (Shape::Reference(target), "__slots__") = (&self.facts[member].shape, list) {
                    let slot =
                        Assignment { target: *target, extent: node.into(), annotation: None, value: None };
                    self.attributes.push(slot);
                }
            }
            (None, _) if node.kind() == "pair" => {
                node.field("key").into_iter().for_each(|it| self.listed_names(list, it))
            }
            (None, _) if matches!(node.kind(), "call" | "subscript" | "list_comprehension") => {}
            (None, _) => node.parts().into_iter().for_each(|part| self.listed_names(list, part)),
        }
    }

    /// Gives `value` to a target, which may unpack it.
    pub(super) fn assign(&mut self, target: Node<'_>, value: ExpressionId, extent: Node<'_>) {
        let parts = target.parts();
        match (target.kind(), &parts[..]) {
            ("as_pattern_target" | "parenthesized_expression", &[inner]) => self.assign(inner, value, extent),
            ("tuple_pattern", &[inner]) if !target.has_token(",") => self.assign(inner, value, extent),
            ("list_splat_pattern" | "list_splat", &[inner]) => {
                let rest = self.collection(target, "list", &[value]);
                self.assign(inner, rest, extent);
            }
            ("pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list", _) => {
                let mut is_counted = true;
                for (part, index) in parts.into_iter().zip(0..=u16::MAX) {
                    is_counted &= !part.kind().starts_with("list_splat");
                    let operator = if is_counted { Operator::Part(index) } else { Operator::Iterate(0) };
                    let item = self.facts.operation(part, operator, &[value]);
                    self.assign(part, item, extent);
                }
            }
            _ => self.bind(target, None, Some(value), extent),
        }
    }

    fn bind(
        &mut self,
        target: Node<'_>,
        annotation: Option<ExpressionId>,
        value: Option<ExpressionId>,
        extent: Node<'_>,
    ) {
        let later = |target| Assignment { target, extent: extent.into(), annotation, value };
        let declared = match (target.kind(), target.field("object"), target.field("attribute")) {
            ("identifier", ..) => match self.outer_scope(self.facts.text(target)) {
                Some(scope) => {
                    let name = self.facts.occurrence(target, Meaning::Lexical, Role::Reference);
                    self.facts[name].scope = scope;
                    self.outer_assignments.push(later(name));
                    Some(self.facts.expression(target, Shape::Reference(name)))
                }
                None => {
                    let variable = self.variable(target, extent, value.is_some());
                    self.give(variable, annotation, value);
                    self.facts[variable]
                        .annotation
                        .map(|_| self.facts.expression(target, Shape::Declared(variable)))
                }
            },
            ("attribute", Some(object), Some(name)) => {
                let base = self.expression(object);
                let member = self.facts.member(base, name);
                let is_own =
                    self.body.method.is_some_and(|(_, receiver)| receiver == self.facts.text(object));
                if let (Shape::Reference(name), true) = (&self.facts[member].shape, is_own) {
                    self.attributes.push(later(*name));
                }
                Some(member)
            }
            _ => Some(self.expression(target)),
        };
        if let (Some(path), Some(value)) = (self.path(target), value) {
            if let (Some(declared), Context::None) = (declared, self.facts[value].context) {
                self.facts[value].context = Context::Like(declared);
            }
            let assigned =
                declared.map_or(value, |declared| self.facts.operation(target, ASSIGNED, &[declared, value]));
            self.body.flow.assign(path, Some(assigned));
        }
    }

    fn variable(&mut self, name: Node<'_>, extent: Node<'_>, is_bound: bool) -> DeclarationId {
        let text = self.facts.text(name);
        let variable = match self.variable_in(self.facts.scope, text) {
            Some(earlier) => {
                self.facts.occurrence(name, Meaning::Declares(earlier), Role::Reference);
                earlier
            }
            None => {
                let kind = match self.facts[self.facts.scope].kind {
                    ScopeKind::Members => Kind::Field,
                    ScopeKind::File if !text.contains(char::is_lowercase) => Kind::Constant,
                    _ => Kind::Variable,
                };
                let variable = self.declare(name, kind, extent);
                if kind == Kind::Field {
                    self.facts[variable].visible_from = u32::MAX;
                }
                variable
            }
        };
        if is_bound {
            let visible_from = &mut self.facts[variable].visible_from;
            *visible_from = (*visible_from).min(Span::from(extent).end);
        }
        variable
    }

    fn variable_in(&self, scope: ScopeId, name: &str) -> Option<DeclarationId> {
        let is_variable = |id: &DeclarationId| {
            matches!(self.facts[*id].kind, Kind::Variable | Kind::Constant | Kind::Field | Kind::Parameter)
        };
        self.facts.declared_in(scope, name).iter().copied().find(is_variable)
    }

    fn give(
        &mut self,
        variable: DeclarationId,
        annotation: Option<ExpressionId>,
        value: Option<ExpressionId>,
    ) {
        let says_nothing =
            |it: &ExpressionId| self.facts.text(self.facts[*it].span).rsplit('.').next() == Some("Any");
        let telling = self.facts[variable].annotation.filter(|it| !says_nothing(it));
        let fact = &mut self.facts[variable];
        if fact.kind != Kind::Parameter {
            fact.annotation = telling.or(annotation).or(fact.annotation);
            self.values.entry(variable).or_default().extend(value);
        }
    }

    pub(super) fn outer_names(&mut self, node: Node<'_>) {
        let around = self.facts[self.body.scope].parent.filter(|_| node.kind() == "nonlocal_statement");
        for name in node.parts().into_iter().filter(|it| it.kind() == "identifier") {
            if self.body.scope != ScopeId::FILE {
                self.body.outer_names.push((self.facts.text(name), around.unwrap_or(ScopeId::FILE)));
            }
            self.expression(name);
        }
    }

    pub(super) fn outer_scope(&self, name: &str) -> Option<ScopeId> {
        let is_hidden = self.facts.scope != self.body.scope && self.facts.is_declared_here(name);
        self.body.outer_names.iter().find(|(known, _)| *known == name && !is_hidden).map(|(_, scope)| *scope)
    }

    /// Declares, in the present scope of a class, the attributes that its body did not.
    pub(super) fn settle_attributes(&mut self, mut attributes: Vec<Assignment>) {
        // A slot declares an attribute only if nothing else does.
        attributes.sort_by_key(|it| it.value.is_none() && it.annotation.is_none());
        for assignment in attributes {
            let name = self.facts[assignment.target].name.clone();
            if !self.facts.is_declared_here(&name) {
                let field = self.declare_at(&assignment, Kind::Field);
                self.facts[field].modifiers |= ON_INSTANCE;
            }
            if let Some(field) = self.variable_in(self.facts.scope, &name) {
                self.give(field, assignment.annotation, assignment.value);
            }
        }
    }

    /// Makes the target's token a declaration. The use that it was lives on without a token.
    fn declare_at(&mut self, assignment: &Assignment, kind: Kind) -> DeclarationId {
        let token = self.facts[assignment.target].span;
        self.facts[assignment.target].span.end = token.start;
        self.facts.declare(token, kind, assignment.extent)
    }

    pub(super) fn settle_variables(&mut self) {
        for assignment in std::mem::take(&mut self.outer_assignments) {
            let OccurrenceFact { name, scope, .. } = self.facts[assignment.target].clone();
            if scope == ScopeId::FILE && !self.facts.is_declared_here(&name) {
                self.declare_at(&assignment, Kind::Variable);
            }
            let scopes = std::iter::successors(Some(scope), |scope| self.facts[*scope].parent);
            let mut scopes = scopes.filter(|scope| self.facts[*scope].kind != ScopeKind::Members);
            if let Some(variable) = scopes.find_map(|scope| self.variable_in(scope, &name)) {
                self.give(variable, None, assignment.value);
            }
        }
        for (variable, values) in std::mem::take(&mut self.values) {
            if !values.is_empty() {
                self.facts[variable].value = Some(self.either(self.facts[variable].extent, &values));
            }
        }
    }
}
