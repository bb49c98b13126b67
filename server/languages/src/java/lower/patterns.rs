//! Patterns, whose variables are in scope only where the match is certain.
//!
//! A variable of `instanceof` is declared in a scope of its own, and every stretch of code that can
//! see it gets an alias.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::java::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn instance_test(&mut self, node: Node<'_>) {
        self.value_field(node, "left");
        let variables = match (node.field("pattern"), node.field("name")) {
            (Some(pattern), _) => self.in_block(|this| this.pattern(pattern, None)),
            (None, Some(name)) => self.in_block(|this| {
                let variable = this.declare(name, Kind::Variable, VALUES, node);
                this.facts[variable].annotation = Some(this.type_field(node, "right"));
                vec![variable]
            }),
            (None, None) => {
                self.type_field(node, "right");
                return;
            }
        };
        self.pattern_variables.insert(node.id(), variables);
    }

    /// `matched` is the record's component that the pattern is matched against.
    pub(super) fn pattern(&mut self, node: Node<'_>, matched: Option<ExpressionId>) -> Vec<DeclarationId> {
        match (node.kind(), &node.parts()[..]) {
            ("pattern", &[inner]) => self.pattern(inner, matched),
            ("type_pattern" | "record_pattern_component", &[written, name]) => {
                let variable = self.declare(name, Kind::Variable, VALUES, node);
                self.facts[variable].annotation = self.type_unless_inferred(written);
                self.facts[variable].value = matched;
                vec![variable]
            }
            ("record_pattern", &[record, body]) => {
                let record = self.written_type(record);
                let component = |(node, index)| {
                    let matched = self.facts.operation(node, Operator::Part(index), &[record]);
                    self.pattern(node, Some(matched))
                };
                body.parts().into_iter().zip(0..u16::MAX).flat_map(component).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Lowers code that runs only when `condition` has this outcome.
    pub(super) fn assuming<T>(
        &mut self,
        condition: Option<Node<'_>>,
        outcome: bool,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.matched_when(condition, outcome).is_empty() {
            return lower(self);
        }
        self.in_block(|this| {
            this.introduce(condition, outcome, 0);
            lower(this)
        })
    }

    /// Brings what `condition` matched into the present scope, from an offset on.
    pub(super) fn introduce(&mut self, condition: Option<Node<'_>>, outcome: bool, from: usize) {
        for variable in self.matched_when(condition, outcome) {
            let name = self.facts[variable].name.clone();
            let original = self.facts.implied_name(&name, from);
            self.facts.adjust(original, |occurrence| occurrence.meaning = Meaning::Declares(variable));
            let alias = self.facts.declare_implied(&name, Kind::Alias, from..from);
            let fact = &mut self.facts[alias];
            (fact.namespaces, fact.value, fact.visible_from) = (VALUES, Some(original), from as u32);
        }
    }

    fn matched_when(&self, condition: Option<Node<'_>>, outcome: bool) -> Vec<DeclarationId> {
        let Some(node) = condition.filter(|_| !self.pattern_variables.is_empty()) else { return Vec::new() };
        match (node.field("operator").unwrap_or(node).kind(), outcome) {
            ("instanceof_expression", true) => {
                self.pattern_variables.get(&node.id()).cloned().unwrap_or_default()
            }
            ("parenthesized_expression", _) => self.matched_when(node.parts().first().copied(), outcome),
            ("!", _) => self.matched_when(node.field("operand"), !outcome),
            ("&&", true) | ("||", false) => {
                ["left", "right"].map(|side| self.matched_when(node.field(side), outcome)).concat()
            }
            _ => Vec::new(),
        }
    }
}

/// Whether control can reach the end of a statement.
pub(super) fn completes(node: Node<'_>) -> bool {
    let last_completes = |node: Node<'_>| node.parts().last().is_none_or(|last| completes(*last));
    match node.kind() {
        "return_statement" | "throw_statement" | "break_statement" | "continue_statement"
        | "yield_statement" => false,
        "block"
        | "synchronized_statement"
        | "catch_clause"
        | "finally_clause"
        | "switch_rule"
        | "switch_block_statement_group" => last_completes(node),
        "if_statement" => {
            ["consequence", "alternative"].iter().any(|it| node.field(it).is_none_or(completes))
        }
        "try_statement" | "try_with_resources_statement" => {
            let parts = node.parts().into_iter().filter(|it| it.kind() != "resource_specification");
            let (finally, others): (Vec<_>, Vec<_>) = parts.partition(|it| it.kind() == "finally_clause");
            finally.into_iter().all(completes) && others.into_iter().any(completes)
        }
        "while_statement" | "do_statement" | "for_statement" => {
            let is_endless = node
                .field("condition")
                .is_none_or(|it| it.part("true").is_some() && it.named_child_count() == 1);
            !is_endless || node.field("body").is_some_and(has_break)
        }
        "switch_expression" => {
            let cases = node.listed("body");
            let has_default = cases.iter().flat_map(|it| it.parts()).any(|label| label.has_token("default"));
            !has_default
                || cases.iter().any(|it| has_break(*it) || (it.kind() == "switch_rule" && completes(*it)))
                || cases.last().is_none_or(|last| completes(*last))
        }
        _ => true,
    }
}

/// Whether a `break` leaves the statement that has this body.
pub(super) fn has_break(body: Node<'_>) -> bool {
    match body.kind() {
        "break_statement" => true,
        "while_statement"
        | "do_statement"
        | "for_statement"
        | "enhanced_for_statement"
        | "switch_expression"
        | "expression_statement"
        | "local_variable_declaration" => false,
        _ => body.parts().into_iter().any(has_break),
    }
}
