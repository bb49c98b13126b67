//! Lists of items and statements, and the blocks and branches that hold them.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::attributes::Preamble;
use super::patterns::Binds;
use super::{Lowerer, children};
use crate::rust::vocabulary::operator;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    /// Lowers the children of `list` into the present scope, and gives the value that they end with.
    pub(super) fn statements(&mut self, list: Node<'_>) -> Option<ExpressionId> {
        let mut value = None;
        for (preamble, node) in self.with_preambles(list) {
            value = match node.kind() {
                "label" | "empty_statement" | "shebang" => continue,
                "let_declaration" => {
                    self.local(node, &preamble);
                    None
                }
                "macro_invocation" => {
                    self.attributes(&preamble, None);
                    Some(self.invocation(node, true))
                }
                "expression_statement" => {
                    self.attributes(&preamble, None);
                    let Some(inner) = node.named_child(0) else { continue };
                    let value = match inner.kind() {
                        "macro_invocation" => self.invocation(inner, true),
                        _ => self.expression(inner),
                    };
                    let may_diverge = matches!(
                        self.facts[value].shape,
                        Shape::Operation(operator::NEVER | operator::MACRO, _)
                    );
                    (may_diverge || !node.has_token(";")).then_some(value)
                }
                "ERROR" => {
                    self.wreckage(node);
                    continue;
                }
                _ if self.item(node, &preamble) => continue,
                _ => {
                    self.attributes(&preamble, None);
                    Some(self.expression(node))
                }
            };
        }
        value
    }

    /// Keeps the whole items inside code that did not parse.
    fn wreckage(&mut self, error: Node<'_>) {
        for node in error.parts().into_iter().filter(|node| node.kind() != "attribute_item") {
            self.item(node, &Preamble::default());
        }
    }

    fn local(&mut self, node: Node<'_>, preamble: &Preamble<'_>) {
        let is_conditional = self.is_conditional(preamble);
        self.attributes(preamble, None);
        let annotation = node.field("type").map(|it| self.written_type(it));
        let mut value = match node.field("value") {
            Some(value) => self.expression(value),
            None => self.unknown(node),
        };
        if let Some(annotation) = annotation {
            self.facts[value].context = Context::Annotated(annotation);
            value = self.facts.operation(node, operator::ASCRIBED, &[annotation, value]);
        }
        let alternative = node.field("alternative").map(|block| self.expression(block));
        let Some(pattern) = node.field("pattern") else { return };
        self.facts.open(ScopeKind::Local);
        if is_conditional && pattern.kind() == "identifier" && self.is_local(self.facts.text(pattern)) {
            // In a build without this `let`, later uses mean the earlier variable.
            return self.rebind(pattern, value, true);
        }
        let binds = if alternative.is_some() { Binds::Refutably } else { Binds::Variables };
        self.pattern(pattern, value, binds);
    }

    pub(super) fn block(&mut self, node: Node<'_>) -> ExpressionId {
        self.scoped(|this| {
            if let Some(label) = node.child_of_kind("label") {
                this.declare_label(label);
                this.item_scope = this.facts.open(ScopeKind::Local);
            }
            this.statements(node).unwrap_or_else(|| this.facts.operation(node, operator::TUPLE, &[]))
        })
    }

    /// Leaves the scopes of its `let`s open, for the code that the condition guards.
    fn condition(&mut self, node: Node<'_>) {
        match node.kind() {
            "let_chain" => node.parts().into_iter().for_each(|part| self.condition(part)),
            "let_condition" => {
                let value = self.field_expression(node, "value");
                self.facts.open(ScopeKind::Local);
                if let Some(pattern) = node.field("pattern") {
                    self.pattern(pattern, value, Binds::Refutably);
                }
            }
            _ => _ = self.expression(node),
        }
    }

    pub(super) fn conditional(&mut self, node: Node<'_>) -> ExpressionId {
        let mut branches = vec![self.scoped(|this| {
            node.field("condition").into_iter().for_each(|condition| this.condition(condition));
            this.field_expression(node, "consequence")
        })];
        let alternative = node.field("alternative").and_then(|clause| clause.parts().pop());
        branches.extend(alternative.map(|it| self.expression(it)));
        self.facts.enclose(node, Operator::Either, &branches)
    }

    pub(super) fn match_expression(&mut self, node: Node<'_>) -> ExpressionId {
        let matched = self.field_expression(node, "value");
        let arms = node.listed("body");
        let arm = |arm: Node<'_>| {
            self.scoped(|this| {
                this.inner_attributes(arm);
                arm.field("pattern").into_iter().for_each(|it| this.guarded_pattern(it, matched));
                this.field_expression(arm, "value")
            })
        };
        let values: Vec<_> = arms.into_iter().map(arm).collect();
        self.facts.enclose(node, Operator::Either, &values)
    }

    pub(super) fn guarded_pattern(&mut self, node: Node<'_>, matched: ExpressionId) {
        if let Some(pattern) = children(node).into_iter().find(|it| !it.is_extra()) {
            self.pattern(pattern, matched, Binds::Refutably);
        }
        node.field("condition").into_iter().for_each(|guard| self.condition(guard));
    }

    pub(super) fn repetition(&mut self, node: Node<'_>) -> ExpressionId {
        let iterated = node.field("value").map(|value| self.expression(value));
        self.breaks.push(Vec::new());
        self.scoped(|this| {
            node.child_of_kind("label").into_iter().for_each(|label| this.declare_label(label));
            node.field("condition").into_iter().for_each(|condition| this.condition(condition));
            if let (Some(pattern), Some(iterated)) = (node.field("pattern"), iterated) {
                let item = this.facts.operation(pattern, Operator::Iterate(0), &[iterated]);
                this.pattern(pattern, item, Binds::Variables);
            }
            this.field_expression(node, "body");
        });
        let values = self.breaks.pop().unwrap_or_default();
        match node.kind() {
            "loop_expression" => self.facts.enclose(node, Operator::Either, &values),
            _ => self.facts.operation(node, operator::TUPLE, &[]),
        }
    }

    /// `return`, `break` and `continue`.
    pub(super) fn jump(&mut self, node: Node<'_>) -> ExpressionId {
        let label = node.child_of_kind("label");
        label.into_iter().for_each(|label| self.label(label));
        let value = node.parts().pop().filter(|it| Some(*it) != label).map(|it| self.expression(it));
        match (value, node.kind(), self.exits.last_mut()) {
            (Some(value), "return_expression", Some(exits)) => {
                exits.values.push(value);
                self.facts[value].context = exits.annotation.map_or(Context::None, Context::Annotated);
            }
            (Some(value), "break_expression", _) => {
                // A labelled `break` may be for an outer loop, so it says nothing certain of this one.
                let value = if label.is_some() { self.unknown(node) } else { value };
                self.breaks.last_mut().into_iter().for_each(|values| values.push(value));
            }
            _ => {}
        }
        self.facts.operation(node, operator::NEVER, &[])
    }
}
