//! Statements. A local is in scope in the whole of its block, also before its declaration.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, operands, parts_of_kind};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "block" | "for_statement" | "while_statement" | "do_statement" | "using_statement"
            | "fixed_statement" | "catch_clause" => self.in_block(|this| this.anything(node)),
            "if_statement" => {
                for inner in operands(node) {
                    match Some(inner) == node.field("condition") {
                        true => self.statement(inner),
                        false => self.in_block(|this| this.statement(inner)),
                    }
                }
            }
            "local_declaration_statement" => {
                let is_constant = parts_of_kind(node, "modifier").any(|it| self.facts.text(it) == "const");
                if let Some(declaration) = node.part("variable_declaration") {
                    self.variables(declaration, if is_constant { Kind::Constant } else { Kind::Variable });
                }
            }
            "variable_declaration" => self.variables(node, Kind::Variable),
            "local_function_statement" => self.function(node, None),
            "catch_declaration" => {
                let caught = self.type_field(node, "type");
                if let Some(name) = node.field("name") {
                    let variable = self.declare(name, Kind::Variable, VALUES, node);
                    self.facts[variable].annotation = Some(caught);
                }
            }
            "foreach_statement" => self.for_each(node),
            "switch_statement" => self.switch_statement(node),
            "return_statement" => operands(node).into_iter().for_each(|it| self.give_back(it, None)),
            "yield_statement" => operands(node).into_iter().for_each(|it| self.give_back(it, Some(0))),
            "labeled_statement" => {
                let parts = node.parts();
                parts.first().map(|it| self.declare(*it, Kind::Label, Namespaces::LABELS, node));
                parts.into_iter().skip(1).for_each(|it| self.statement(it));
            }
            "goto_statement" | "break_statement" | "continue_statement" if !node.has_token("case") => {
                node.part("identifier").map(|it| self.name(None, it, Namespaces::LABELS));
            }
            "finally_clause" | "catch_filter_clause" => self.anything(node),
            kind if kind.ends_with("_statement") => self.anything(node),
            // The sweep has made its names unknown.
            "ERROR" => {}
            _ => drop(self.value(node)),
        }
    }

    /// The children of a node that only holds statements and values together.
    pub(super) fn anything(&mut self, node: Node<'_>) {
        if !node.is_error() {
            operands(node).into_iter().for_each(|it| self.statement(it));
        }
    }

    /// `index` marks what an iterator yields.
    pub(super) fn give_back(&mut self, node: Node<'_>, index: Option<u16>) {
        let value = self.value(node);
        if let Some(function) = self.function {
            self.facts[value].context = Context::Returned { function, index };
            self.returned.push(value);
        }
    }

    fn variables(&mut self, declaration: Node<'_>, kind: Kind) {
        let written = self.type_unless_inferred(declaration);
        for declarator in parts_of_kind(declaration, "variable_declarator") {
            let Some(name) = declarator.field("name") else { continue };
            let variable = self.declare(name, kind, VALUES, declaration);
            self.facts[variable].annotation = written;
            self.declarator(variable, declarator);
        }
    }

    fn for_each(&mut self, node: Node<'_>) {
        let (Some(target), Some(source)) = (node.field("left"), node.field("right")) else { return };
        self.in_block(|this| {
            let (collection, at) = (this.value(source), source.end_byte());
            let [start, step] = match node.has_token("await") {
                true => ["GetAsyncEnumerator", "MoveNextAsync"],
                false => ["GetEnumerator", "MoveNext"],
            };
            let enumerator = this.implied_call(collection, start, at..at, Vec::new());
            this.implied_call(enumerator, step, at..at, Vec::new());
            let current = this.implied_member(enumerator, "Current", at, VALUES);
            let element = this.facts.operation(source, Operator::Iterate(0), &[collection, current]);
            this.facts.open(ScopeKind::Local);
            if target.kind() == "identifier" {
                let written = this.type_unless_inferred(node);
                this.designation(target, written, element);
            } else {
                this.assign_parts(target, element);
            }
            node.field("body").into_iter().for_each(|it| this.statement(it));
        });
    }

    /// What a section's label declares is the section's own, but its statements declare for the whole switch.
    fn switch_statement(&mut self, node: Node<'_>) {
        let subject = self.value_field(node, "value");
        self.in_block(|this| {
            let whole = this.facts.scope;
            for section in node.listed("body") {
                this.in_block(|this| {
                    for inner in section.parts() {
                        match inner.kind() {
                            "local_declaration_statement"
                            | "local_function_statement"
                            | "labeled_statement" => {
                                this.declare_for_switch(inner, whole);
                            }
                            kind if kind == "block" || kind.ends_with("_statement") => this.statement(inner),
                            _ => this.pattern(inner, subject),
                        }
                    }
                });
            }
        });
    }

    fn declare_for_switch(&mut self, statement: Node<'_>, switch: ScopeId) {
        self.statement(statement);
        let mut inner = Some(statement);
        while let Some(statement) = inner {
            let declarators = statement
                .part("variable_declaration")
                .map_or(vec![statement], |it| parts_of_kind(it, "variable_declarator").collect());
            for name in declarators.into_iter().filter_map(|it| it.field("name").or(it.part("identifier"))) {
                let name = self.facts.text(name).trim_start_matches('@');
                for declaration in self.facts.declared_in(self.facts.scope, name).to_vec() {
                    self.facts[declaration].scope = switch;
                }
            }
            inner = statement.parts().pop().filter(|_| statement.kind() == "labeled_statement");
        }
    }
}
