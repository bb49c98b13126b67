//! Statements, and the ways that control takes through them.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::flow::Flow;
use crate::python::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn block(&mut self, block: Option<Node<'_>>) {
        for statement in block.map(Syntax::parts).unwrap_or_default() {
            self.statement(statement);
        }
    }

    fn statement(&mut self, node: Node<'_>) {
        if matches!(node.kind(), "for_statement" | "with_statement") {
            self.commented_targets(node);
        }
        match node.kind() {
            "function_definition" | "class_definition" | "decorated_definition" => self.definition(node),
            "import_statement" => self.import(node),
            "import_from_statement" => self.import_from(node),
            "future_import_statement" => self.import_future(node),
            "type_alias_statement" => self.type_alias(node),
            "global_statement" | "nonlocal_statement" => self.outer_names(node),
            "if_statement" => self.if_statement(node),
            "for_statement" | "while_statement" => self.loop_statement(node),
            "try_statement" => self.try_statement(node),
            "with_statement" => self.with_statement(node),
            "match_statement" => self.match_statement(node),
            "assert_statement" => self.assertion(node),
            "return_statement" => {
                let value = match node.parts().first() {
                    Some(value) => self.expression(*value),
                    None => self.facts.literal(node, "NoneType"),
                };
                if let Some(function) = self.facts.owner {
                    self.facts[value].context = Context::Returned { function, index: None };
                }
                self.body.returns.push(value);
                self.body.flow.is_unreachable = true;
            }
            "break_statement" | "continue_statement" => {
                if let Some(around) = self.body.loops.last_mut() {
                    let flows = if node.kind() == "break_statement" {
                        &mut around.breaks
                    } else {
                        &mut around.continues
                    };
                    flows.push(self.body.flow.clone());
                }
                self.body.flow.is_unreachable = true;
            }
            "ERROR" => {}
            kind => {
                self.expressions(&node.parts());
                self.body.flow.is_unreachable |= kind == "raise_statement";
            }
        }
    }

    fn assertion(&mut self, node: Node<'_>) {
        let parts = node.parts();
        let Some((test, message)) = parts.split_first() else { return };
        let outcomes = self.condition(*test);
        self.switch_to(outcomes.if_false);
        self.expressions(message);
        self.switch_to(outcomes.if_true);
    }

    /// Lowers a block from `start`, and gives the flow at its end.
    fn branch(&mut self, start: Flow, block: Option<Node<'_>>, is_fallback: bool) -> Flow {
        let outer = self.is_fallback;
        self.is_fallback |= is_fallback;
        self.switch_to(start);
        self.block(block);
        self.is_fallback = outer;
        self.switch_to(Flow::default())
    }

    fn if_statement(&mut self, node: Node<'_>) {
        let mut ends = Vec::new();
        let mut is_decided = false;
        for clause in [node].into_iter().chain(node.fields("alternative")) {
            let test = clause.field("condition");
            let usual = test.and_then(|test| self.usual_outcome(test));
            let (start, otherwise) = match test.map(|test| self.condition(test)) {
                Some(outcomes) => (outcomes.if_true, outcomes.if_false),
                None => (self.body.flow.clone(), Flow::unreachable()),
            };
            let block = clause.field("consequence").or(clause.field("body"));
            let is_fallback = is_decided || usual == Some(false);
            let mut end = self.branch(start, block, is_fallback);
            end.is_unreachable |= is_fallback;
            ends.push(end);
            is_decided |= usual == Some(true);
            self.switch_to(otherwise);
        }
        let mut skipped = self.switch_to(Flow::default());
        skipped.is_unreachable |= is_decided;
        ends.push(skipped);
        self.body.flow = self.join(node, ends);
    }

    fn loop_statement(&mut self, node: Node<'_>) {
        let item = node.field("right").map(|items| self.item_of(node, items));
        self.enter_loop(node);
        let finished = match node.field("condition").map(|test| self.condition(test)) {
            Some(outcomes) => {
                self.switch_to(outcomes.if_true);
                outcomes.if_false
            }
            None => self.body.flow.clone(),
        };
        if let (Some(target), Some(item)) = (node.field("left"), item) {
            self.assign(target, item, target);
        }
        self.block(node.field("body"));
        let mut ends = self.leave_loop();
        ends.push(self.branch(finished, node.field("alternative").and_then(|it| it.field("body")), false));
        self.body.flow = self.join(node, ends);
    }

    /// What a `for` statement or clause takes from `items`.
    pub(super) fn item_of(&mut self, clause: Node<'_>, items: Node<'_>) -> ExpressionId {
        let operator = if clause.has_token("async") { ASYNC_ITERATE } else { Operator::Iterate(0) };
        let collection = self.expression(items);
        self.facts.operation(items, operator, &[collection])
    }

    fn try_statement(&mut self, node: Node<'_>) {
        // An exception can leave the body after any of its statements.
        let mut exits = vec![self.body.flow.clone()];
        for statement in node.listed("body") {
            self.statement(statement);
            exits.push(self.body.flow.clone());
        }
        for exit in &mut exits {
            exit.is_unreachable = false;
        }
        let raised = self.join(node, exits);
        let mut ends = vec![self.switch_to(Flow::default())];
        let mut cleanup = None;
        for clause in node.parts() {
            let block = clause.part("block");
            match clause.kind() {
                "except_clause" => {
                    self.switch_to(raised.clone());
                    self.caught(clause);
                    let start = self.switch_to(Flow::default());
                    ends.push(self.branch(start, block, true));
                }
                "else_clause" => ends[0] = self.branch(ends[0].clone(), block, false),
                "finally_clause" => cleanup = block,
                _ => {}
            }
        }
        self.body.flow = self.join(node, ends);
        if cleanup.is_some() {
            let is_unreachable = self.body.flow.is_unreachable;
            let start = self.join(node, vec![self.body.flow.clone(), raised]);
            self.body.flow = self.branch(start, cleanup, false);
            self.body.flow.is_unreachable |= is_unreachable;
        }
    }

    fn caught(&mut self, clause: Node<'_>) {
        for value in clause.fields("value") {
            let (classes, target) = aliased(value);
            let classes = self.expression(classes);
            if let Some(target) = target.or(clause.field("alias")) {
                let error = self.facts.operation(value, INSTANCE, &[classes]);
                self.assign(target, error, target);
            }
        }
    }

    fn with_statement(&mut self, node: Node<'_>) {
        let is_async = node.has_token("async");
        let items = node.parts().into_iter().filter(|it| it.kind() == "with_clause").flat_map(Syntax::parts);
        let values = items.filter_map(|item| item.field("value")).flat_map(|value| match value.kind() {
            "parenthesized_expression" | "tuple" => value.parts(),
            _ => vec![value],
        });
        for value in values {
            let (manager, target) = aliased(value);
            let manager = self.expression(manager);
            let Some(target) = target else { continue };
            let mut entered =
                self.special_call(value, manager, if is_async { "__aenter__" } else { "__enter__" });
            if is_async {
                entered = self.facts.operation(value, Operator::Await, &[entered]);
            }
            self.assign(target, entered, target);
        }
        self.block(node.field("body"));
    }
}

/// The two sides of `value as target`.
fn aliased(node: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    match node.named_child(0).filter(|_| node.kind() == "as_pattern") {
        Some(value) => (value, node.field("alias")),
        None => (node, None),
    }
}
