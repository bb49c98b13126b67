//! Statements. Only their scopes, their declarations and what they return matter.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::declarations::Shared;
use super::declarators::Declarator;
use crate::c::vocabulary::space;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "compound_statement" => match self.heads.remove(&(node.start_byte() as u32)) {
                Some(head) => self.function_after_macro(&head, node),
                None => self.scoped(node, |this| this.items(node)),
            },
            "if_statement" | "while_statement" | "switch_statement" | "for_statement" | "try_statement" => {
                self.scoped(node, |this| this.items(node));
            }
            "catch_clause" => self.scoped(node, |this| {
                let caught = node.listed("parameters");
                caught.into_iter().for_each(|it| _ = this.parameter(it));
                node.field("body").into_iter().for_each(|it| this.items(it));
            }),
            "for_range_loop" => self.scoped(node, |this| this.range_loop(node)),
            "return_statement" => self.returned(node),
            "labeled_statement" => {
                node.field("label").into_iter().for_each(|it| self.label(it));
                node.parts().into_iter().skip(1).for_each(|it| self.item(it, &[]));
            }
            "goto_statement" => _ = node.field("label").map(|it| self.reference(None, it, space::LABELS)),
            "field_initializer_list" | "ERROR" => {}
            kind if kind.ends_with("_statement") || kind.ends_with("_clause") => self.items(node),
            _ => _ = self.expression(node),
        }
    }

    fn returned(&mut self, node: Node<'_>) {
        let value = self.expressions(node).pop();
        let (Some(value), Some(function)) = (value, self.function) else { return };
        self.facts[value].context = Context::Returned { function, index: None };
        if self.facts[function].value.is_none() && self.is_deduced(function) {
            self.facts[function].value = Some(self.facts.operation(node, Operator::Either, &[value]));
        }
    }

    /// A label can be seen in all of its function.
    fn label(&mut self, name: Node<'_>) {
        let blocks = std::iter::successors(Some(self.facts.scope), |it| self.facts[*it].parent);
        let of_function = blocks
            .filter(|it| self.facts[*it].kind == ScopeKind::Local && self.facts[*it].owner == self.function);
        let outermost = of_function.last().unwrap_or(self.facts.scope);
        let around = std::mem::replace(&mut self.facts.scope, outermost);
        let id = self.declare(name, Kind::Label, name, space::LABELS);
        (self.facts[id].visible_from, self.facts.scope) = (0, around);
    }

    fn range_loop(&mut self, node: Node<'_>) {
        node.field("initializer").into_iter().for_each(|it| self.items(it));
        let range = node.field("right").map(|it| self.expression(it));
        let element = self.facts.operation(node, Operator::Iterate(0), range.as_slice());
        let declarator = Declarator::new(node.field("declarator")).without_function();
        let specified = self.shared_type(&mut Shared::new(node, &[]));
        match declarator.name.as_ref().map(|it| it.own) {
            Some(pattern) if pattern.kind() == "structured_binding_declarator" => {
                self.bindings(pattern, element)
            }
            Some(name) => {
                let id = self.declare(name, Kind::Variable, name, space::ORDINARY);
                let annotation = specified.map(|it| self.wrap(it.1, &declarator));
                let seen_from = range.map_or(0, |it| self.facts[it].span.end);
                let fact = &mut self.facts[id];
                (fact.annotation, fact.value, fact.visible_from) = (annotation, Some(element), seen_from);
            }
            None => {}
        }
        node.field("body").into_iter().for_each(|it| self.item(it, &[]));
    }
}
