//! Tests, and what each outcome says about the things tested.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::flow::Flow;
use crate::python::vocabulary::*;
use crate::syntax::Syntax;

pub struct Outcomes {
    pub value: ExpressionId,
    pub if_true: Flow,
    pub if_false: Flow,
}

impl Outcomes {
    fn negated(self) -> Self {
        Self { value: self.value, if_true: self.if_false, if_false: self.if_true }
    }
}

impl Lowerer<'_> {
    pub(super) fn condition(&mut self, node: Node<'_>) -> Outcomes {
        match (node.kind(), &node.parts()[..]) {
            ("parenthesized_expression", &[inner]) => self.condition(inner),
            ("not_operator", &[inner]) => {
                Outcomes { value: self.facts.literal(node, "bool"), ..self.condition(inner).negated() }
            }
            ("boolean_operator", &[left, right]) => self.connective(node, left, right),
            ("comparison_operator", &[left, right]) => self.comparison(node, left, right),
            _ => {
                let value = self.expression(node);
                let mut outcomes = self.undecided(value);
                if let Some(path) = self.path(node) {
                    outcomes.if_true.narrow(path, Some(self.facts.operation(node, NOT_NONE, &[value])));
                }
                self.predicate(node, &mut outcomes);
                outcomes.if_false.is_unreachable |= node.kind() == "true";
                outcomes.if_true.is_unreachable |= node.kind() == "false";
                outcomes
            }
        }
    }

    fn undecided(&self, value: ExpressionId) -> Outcomes {
        Outcomes { value, if_true: self.body.flow.clone(), if_false: self.body.flow.clone() }
    }

    fn connective(&mut self, node: Node<'_>, left: Node<'_>, right: Node<'_>) -> Outcomes {
        let is_or = node.has_token("or");
        // `a or b` is `not (not a and not b)`.
        let as_and = |outcomes: Outcomes| if is_or { outcomes.negated() } else { outcomes };
        let first = as_and(self.condition(left));
        self.switch_to(first.if_true);
        let second = as_and(self.condition(right));
        let value = match is_or {
            true => {
                let kept = self.facts.operation(left, NOT_NONE, &[first.value]);
                self.either(node, &[kept, second.value])
            }
            // What stops an `and` is empty or false, and is not used for its members.
            false => second.value,
        };
        let if_false = self.join(node, vec![first.if_false, second.if_false]);
        as_and(Outcomes { value, if_true: second.if_true, if_false })
    }

    fn comparison(&mut self, node: Node<'_>, left: Node<'_>, right: Node<'_>) -> Outcomes {
        let (subject, other) = (self.expression(left), self.expression(right));
        let operator = node.field("operators").map_or("", |it| it.kind());
        let method = match operator {
            "==" => "eq",
            "!=" => "ne",
            "<" => "lt",
            "<=" => "le",
            ">" => "gt",
            ">=" => "ge",
            _ => "",
        };
        let value = match method {
            "" => self.facts.literal(node, "bool"),
            _ => self.binary(node, subject, other, method),
        };
        let mut outcomes = self.undecided(value);
        if !matches!(operator, "is" | "is not" | "==" | "!=") {
            return outcomes;
        }
        if let Some(path) = self.path(left).filter(|_| right.kind() == "none") {
            outcomes.if_true.narrow(path, Some(other));
            outcomes.if_false.narrow(path, Some(self.facts.operation(node, NOT_NONE, &[subject])));
        } else if let Some((path, tested, _)) =
            self.tested(left, subject).filter(|_| self.last_name(left) == "type")
        {
            outcomes.if_true.narrow(&path, Some(self.facts.operation(node, INSTANCE_OF, &[tested, other])));
        }
        if matches!(operator, "is" | "==") { outcomes } else { outcomes.negated() }
    }

    fn predicate(&mut self, node: Node<'_>, outcomes: &mut Outcomes) {
        let Some((path, tested, second)) = self.tested(node, outcomes.value) else { return };
        let (if_true, if_false, evidence) = match (self.last_name(node), second) {
            ("isinstance", Some(classes)) => (INSTANCE_OF, Some(NOT_INSTANCE_OF), classes),
            ("issubclass", Some(classes)) => (SUBCLASS_OF, None, classes),
            ("len" | "hasattr" | "getattr" | "callable", _) => return,
            _ => (PASSED, Some(FAILED), outcomes.value),
        };
        outcomes.if_true.narrow(&path, Some(self.facts.operation(node, if_true, &[tested, evidence])));
        let otherwise =
            if_false.map_or(tested, |operator| self.facts.operation(node, operator, &[tested, evidence]));
        outcomes.if_false.narrow(&path, Some(otherwise));
    }

    /// For a call whose first argument is a path: the path, its value, and the second argument.
    fn tested(
        &self,
        node: Node<'_>,
        call: ExpressionId,
    ) -> Option<(Name, ExpressionId, Option<ExpressionId>)> {
        let Shape::Call { arguments, .. } = &self.facts[call].shape else { return None };
        let path =
            self.path(*node.field("arguments").filter(|it| it.kind() == "argument_list")?.parts().first()?)?;
        Some((path.into(), arguments.first()?.value, arguments.get(1).map(|it| it.value)))
    }

    /// The outcome that type checkers and present versions of Python take, if the test is about those.
    pub(super) fn usual_outcome(&self, node: Node<'_>) -> Option<bool> {
        match (node.kind(), &node.parts()[..]) {
            ("not_operator", &[inner]) => self.usual_outcome(inner).map(|outcome| !outcome),
            ("boolean_operator", &[left, right]) => {
                let decisive = node.has_token("or");
                [left, right].iter().any(|it| self.usual_outcome(*it) == Some(decisive)).then_some(decisive)
            }
            ("comparison_operator", &[left, _]) if self.last_name(left) == "version_info" => {
                Some(node.has_token(">=") || node.has_token(">"))
            }
            _ => (self.last_name(node) == "TYPE_CHECKING").then_some(true),
        }
    }
}
