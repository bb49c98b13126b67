//! Statements, and the scopes that they open.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::patterns::{completes, has_break};
use super::{Lowerer, classes};
use crate::java::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "ERROR" => {}
            "block" | "constructor_body" | "catch_clause" => self.in_block(|this| this.statements(node)),
            "expression_statement"
            | "assert_statement"
            | "throw_statement"
            | "synchronized_statement"
            | "try_statement"
            | "finally_clause"
            | "static_initializer"
            | "resource_specification" => {
                self.statements(node);
            }
            "local_variable_declaration" => self.variables(node, Kind::Variable),
            "catch_formal_parameter" => drop(self.parameter(node, Kind::Parameter)),
            "resource" => match self.parameter(node, Kind::Variable) {
                Some(variable) => self.initialise(variable, node),
                None => self.statements(node),
            },
            "try_with_resources_statement" => {
                let parts = node.parts();
                let (guarded, handlers) = parts.split_at(parts.len().min(2));
                self.in_block(|this| guarded.iter().for_each(|it| this.statement(*it)));
                handlers.iter().for_each(|it| self.statement(*it));
            }
            "return_statement" => {
                let value = node.parts().first().map(|it| self.value(*it));
                self.returned.extend(value);
            }
            "yield_statement" => {
                let value = node.parts().first().map(|it| self.value(*it));
                self.yielded.extend(value);
            }
            "break_statement" | "continue_statement" => {
                if let Some(label) = node.part("identifier") {
                    self.name(None, label, Namespaces::LABELS);
                }
            }
            "labeled_statement" => self.in_block(|this| {
                let parts = node.parts();
                let Some((label, body)) = parts.split_first() else { return };
                this.declare(*label, Kind::Label, Namespaces::LABELS, node);
                body.iter().for_each(|it| this.statement(*it));
            }),
            "if_statement" => self.if_statement(node),
            "while_statement" | "for_statement" | "do_statement" => self.loop_statement(node),
            "enhanced_for_statement" => {
                let source = self.value_field(node, "value");
                self.in_block(|this| {
                    if let Some(variable) = this.parameter(node, Kind::Variable) {
                        this.facts[variable].value =
                            Some(this.facts.operation(node, Operator::Iterate(0), &[source]));
                    }
                    this.statement_field(node, "body");
                });
            }
            "explicit_constructor_invocation" => self.constructor_invocation(node),
            kind if classes::is_class(kind) => self.class(node),
            _ => drop(self.value(node)),
        }
    }

    fn statements(&mut self, node: Node<'_>) {
        node.parts().into_iter().for_each(|it| self.statement(it));
    }

    fn statement_field(&mut self, node: Node<'_>, field: &str) {
        node.fields(field).into_iter().for_each(|it| self.statement(it));
    }

    fn if_statement(&mut self, node: Node<'_>) {
        let condition = node.field("condition");
        self.value_field(node, "condition");
        self.assuming(condition, true, |this| this.statement_field(node, "consequence"));
        self.assuming(condition, false, |this| this.statement_field(node, "alternative"));
        if !self.pattern_variables.is_empty() {
            let [then, otherwise] =
                ["consequence", "alternative"].map(|it| node.field(it).is_none_or(completes));
            if then != otherwise {
                self.introduce(condition, then, node.end_byte());
            }
        }
    }

    fn loop_statement(&mut self, node: Node<'_>) {
        let condition = node.field("condition");
        self.in_block(|this| {
            this.statement_field(node, "init");
            this.statement_field(node, "condition");
            this.assuming(condition.filter(|_| node.kind() != "do_statement"), true, |this| {
                this.statement_field(node, "update");
                this.statement_field(node, "body");
            });
        });
        if !self.pattern_variables.is_empty() && !node.field("body").is_some_and(has_break) {
            self.introduce(condition, false, node.end_byte());
        }
    }

    pub(super) fn switch(&mut self, node: Node<'_>) -> ExpressionId {
        let selector = self.value_field(node, "condition");
        let outer = std::mem::take(&mut self.yielded);
        self.in_block(|this| {
            for case in node.listed("body").into_iter().filter(|it| !it.is_error()) {
                // A local of one group is still in scope in the next, but a pattern's variable is not.
                let has_pattern = case.parts().into_iter().any(|label| label.part("pattern").is_some());
                match has_pattern {
                    true => this.in_block(|this| this.case(case, selector)),
                    false => this.case(case, selector),
                }
            }
        });
        let results = std::mem::replace(&mut self.yielded, outer);
        // A statement has no result, and what follows `->` in it goes nowhere.
        self.facts.enclose(node, Operator::Either, &results)
    }

    fn case(&mut self, case: Node<'_>, selector: ExpressionId) {
        for node in case.parts() {
            match (case.kind(), node.kind()) {
                (_, "switch_label") => node.parts().into_iter().for_each(|it| self.label(it, selector)),
                ("switch_rule", "expression_statement") => {
                    let value = node.parts().first().map(|it| self.value(*it));
                    self.yielded.extend(value);
                }
                _ => self.statement(node),
            }
        }
    }

    fn label(&mut self, node: Node<'_>, selector: ExpressionId) {
        match node.kind() {
            "identifier" => {
                let constant = self.name(None, node, VALUES);
                self.facts.adjust(constant, |occurrence| occurrence.meaning = Meaning::Key(selector));
            }
            "pattern" => drop(self.pattern(node, None)),
            "guard" => {
                self.statements(node);
                self.introduce(node.parts().first().copied(), true, node.end_byte());
            }
            _ => self.statement(node),
        }
    }
}
