//! Conditions, and what each of their outcomes says of the values that they test.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::flow::Flow;
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

/// The flows in which a condition holds, and in which it fails.
pub struct Outcomes {
    pub holds: Flow,
    pub fails: Flow,
}

impl Outcomes {
    fn negated(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }
}

impl<'t> Lowerer<'t> {
    /// Whether [`Self::condition`] takes an expression apart.
    pub(super) fn is_test(node: Node<'_>) -> bool {
        matches!(operator_of(node), "!" | "&&" | "and" | "||" | "or" | "instanceof")
    }

    /// Lowers a condition. The caller must then say which flow goes on.
    pub(super) fn condition(&mut self, node: Option<Node<'t>>) -> Outcomes {
        let Some(node) = node else { return self.undecided() };
        match operator_of(node) {
            _ if node.kind() == "parenthesized_expression" => self.condition(node.parts().first().copied()),
            "!" => self.condition(node.field("argument")).negated(),
            "&&" | "and" => self.both(node, false),
            "||" | "or" => self.both(node, true).negated(),
            "instanceof" => self.instance_test(node),
            _ => {
                self.value(node);
                let mut outcomes = self.undecided();
                outcomes.fails.is_unreachable |= self.facts.text(node).eq_ignore_ascii_case("true");
                outcomes
            }
        }
    }

    fn undecided(&mut self) -> Outcomes {
        Outcomes { holds: self.body.flow.clone(), fails: std::mem::take(&mut self.body.flow) }
    }

    /// A conjunction of the two operands, or of their negations.
    fn both(&mut self, node: Node<'t>, is_negated: bool) -> Outcomes {
        let oriented = |outcomes: Outcomes| if is_negated { outcomes.negated() } else { outcomes };
        let left = oriented(self.condition(node.field("left")));
        self.body.flow = left.holds;
        let right = oriented(self.condition(node.field("right")));
        Outcomes { holds: right.holds, fails: self.join(node, vec![left.fails, right.fails]) }
    }

    fn instance_test(&mut self, node: Node<'t>) -> Outcomes {
        let (Some(mut subject), Some(class)) = (node.field("left"), node.field("right")) else {
            self.facts.opaque(node);
            return self.undecided();
        };
        // `!` binds less tightly than `instanceof`, however the grammar groups them.
        let mut is_negated = false;
        while let Some(inner) = subject.field("argument").filter(|_| operator_of(subject) == "!") {
            (subject, is_negated) = (inner, !is_negated);
        }
        let (value, class) = (self.value(subject), self.class_operand(class));
        let mut outcomes = self.undecided();
        if let Some(path) = self.path(subject) {
            outcomes.holds.refine(path, self.facts.operation(node, NARROWED, &[value, class]), true);
            outcomes.fails.refine(path, self.facts.operation(node, EXCLUDED, &[value, class]), false);
        }
        if is_negated { outcomes.negated() } else { outcomes }
    }

    /// A test whose outcome is used as a value.
    pub(super) fn test(&mut self, node: Node<'t>) -> ExpressionId {
        let Outcomes { holds, fails } = self.condition(Some(node));
        self.body.flow = self.join(node, vec![holds, fails]);
        self.facts.literal(node, SCALAR)
    }

    pub(super) fn conditional(&mut self, node: Node<'t>) -> ExpressionId {
        let (mut values, mut flows) = (Vec::new(), Vec::new());
        let outcomes = match node.field("condition") {
            Some(first) if node.field("body").is_none() => {
                values.push(self.value(first));
                self.undecided()
            }
            condition => self.condition(condition),
        };
        for (flow, field) in [(outcomes.holds, "body"), (outcomes.fails, "alternative")] {
            self.body.flow = flow;
            values.extend(node.field(field).map(|it| self.value(it)));
            flows.push(std::mem::take(&mut self.body.flow));
        }
        self.body.flow = self.join(node, flows);
        self.either(node, &values)
    }

    /// Lowers the subject of a `match` or a `switch`, and says whether its cases are conditions.
    pub(super) fn subject(&mut self, node: Node<'t>) -> bool {
        node.field("condition").is_some_and(|subject| {
            self.value(subject);
            self.facts.text(subject).trim_matches(['(', ')', ' ']).eq_ignore_ascii_case("true")
        })
    }

    /// The flow in which a case is taken. The one in which it is not goes on.
    pub(super) fn case(&mut self, label: Node<'t>, is_condition: bool) -> Flow {
        if !is_condition {
            self.value(label);
            return self.body.flow.clone();
        }
        let Outcomes { holds, fails } = self.condition(Some(label));
        self.body.flow = fails;
        holds
    }

    pub(super) fn match_expression(&mut self, node: Node<'t>) -> ExpressionId {
        let has_conditions = self.subject(node);
        let (mut values, mut flows) = (Vec::new(), Vec::new());
        for arm in node.listed("body") {
            let labels = arm.listed("conditional_expressions");
            let taken: Vec<_> = labels.into_iter().map(|it| self.case(it, has_conditions)).collect();
            let taken = if taken.is_empty() { self.body.flow.clone() } else { self.join(arm, taken) };
            let untaken = self.switch_to(taken);
            values.extend(arm.field("return_expression").map(|it| self.value(it)));
            flows.push(self.switch_to(untaken));
        }
        if !flows.is_empty() {
            self.body.flow = self.join(node, flows);
        }
        self.either(node, &values)
    }
}

pub fn operator_of(node: Node<'_>) -> &str {
    let has_one = matches!(node.kind(), "binary_expression" | "unary_op_expression");
    has_one.then(|| node.field("operator")).flatten().map_or("", |it| it.kind())
}
