//! Statements: the scopes that they open, the locals that they declare, and where their values go.

use purlin_graph::TokenClass;
use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, classify};
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn statements(&mut self, parent: Node<'_>) {
        for statement in parent.parts() {
            self.statement(statement);
        }
    }

    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "statement_list"
            | "expression_statement"
            | "inc_statement"
            | "dec_statement"
            | "go_statement"
            | "defer_statement"
            | "for_clause"
            | "import_declaration"
            | "import_spec_list"
            | "expression_list"
            | "select_statement"
            | "empty_statement"
            | "fallthrough_statement" => self.statements(node),
            "block" | "if_statement" | "for_statement" | "communication_case" | "default_case" => {
                self.in_block(|this| this.statements(node));
            }
            "short_var_declaration" | "assignment_statement" | "receive_statement" => {
                let right = node.field("right");
                let values =
                    right.map(|it| if it.kind() == "expression_list" { it.parts() } else { vec![it] });
                let values = self.spread(values.unwrap_or_default(), node.listed("left").len());
                self.assign(node, &values);
            }
            "range_clause" => {
                let collection = [self.field_expression(node, "right")];
                self.assign_each(node, |this, at| {
                    Some(this.facts.operation(node, Operator::Iterate(at as u16), &collection))
                });
            }
            "send_statement" => {
                let channel = self.field_expression(node, "channel");
                let element = self.facts.operation(node, Operator::Receive, &[channel]);
                let value = self.field_expression(node, "value");
                self.facts[value].context = Context::Like(element);
            }
            "return_statement" => self.return_statement(node),
            "expression_switch_statement" => self.in_block(|this| this.expression_switch(node)),
            "type_switch_statement" => self.in_block(|this| this.type_switch(node)),
            "labeled_statement" => self.labeled(node),
            "break_statement" | "continue_statement" | "goto_statement" => {
                for label in node.parts() {
                    let label = self.facts.occurrence(label, Meaning::Lexical, Role::Reference);
                    self.facts[label].namespaces = Namespaces::LABELS;
                }
            }
            "var_declaration" => self.values(node, Kind::Variable),
            "const_declaration" => self.values(node, Kind::Constant),
            "type_declaration" => self.type_declaration(node),
            "function_declaration" | "method_declaration" => self.function_declaration(node),
            "package_clause" => self.package_clause(node),
            "import_spec" => self.import(node),
            _ => drop(self.expression(node)),
        }
    }

    /// Keeps the parts of broken code that are whole. A loose name there has lost what would say
    /// how to read it, and is left unknown.
    pub(super) fn wreckage(&mut self, node: Node<'_>) {
        let mut follows_dot = false;
        for part in node.children(&mut node.walk()) {
            if part.named_child_count() > 0 && !follows_dot {
                self.statement(part);
            }
            follows_dot = part.kind() == ".";
        }
    }

    fn in_block(&mut self, lower: impl FnOnce(&mut Self)) {
        self.facts.open(ScopeKind::Local);
        lower(self);
        self.facts.close();
    }

    fn assign(&mut self, node: Node<'_>, values: &[ExpressionId]) {
        self.assign_each(node, |_, position| values.get(position).copied());
    }

    /// With `:=`, a name that this scope does not have yet is declared; any other is assigned to.
    fn assign_each(&mut self, node: Node<'_>, value_at: impl Fn(&mut Self, usize) -> Option<ExpressionId>) {
        let declares = node.has_token(":=");
        for (position, left) in node.listed("left").into_iter().enumerate() {
            let value = value_at(self, position);
            if declares
                && classify(left.kind()) == TokenClass::Identifier
                && !self.facts.is_declared_here(self.facts.text(left))
            {
                let variable = self.declare(left, Kind::Variable, node);
                self.facts[variable].value = value;
                self.facts[variable].visible_from = node.end_byte() as u32;
            } else if self.facts.text(left) != "_" {
                let place = self.expression(left);
                if let Some(value) = value {
                    self.facts[value].context = Context::Like(place);
                }
            }
        }
    }

    fn return_statement(&mut self, node: Node<'_>) {
        let values: Vec<_> = node.parts().into_iter().flat_map(Syntax::parts).collect();
        if values.is_empty() {
            for name in &self.results {
                let result = self.facts.implied_name(name, node.start_byte());
                if let Some(result) = self.facts.occurrence_of(result) {
                    result.role = Role::Implied;
                }
            }
        }
        for (value, position) in values.iter().zip(0..) {
            let value = self.expression(*value);
            if let Some((function, _)) = self.function {
                self.facts[value].context =
                    Context::Returned { function, index: (values.len() > 1).then_some(position) };
            }
        }
    }

    fn labeled(&mut self, node: Node<'_>) {
        for part in node.parts() {
            if part.kind() != "label_name" {
                self.statement(part);
                continue;
            }
            let here = self.facts.scope;
            self.facts.scope = self.function.map_or(here, |(_, scope)| scope);
            let label = self.declare(part, Kind::Label, part);
            self.facts[label].namespaces = Namespaces::LABELS;
            self.facts.scope = here;
        }
    }

    fn expression_switch(&mut self, node: Node<'_>) {
        let mut subject = None;
        for part in node.parts() {
            if Some(part) == node.field("value") {
                subject = Some(self.expression(part));
            } else if part.kind() == "expression_case" {
                for value in part.listed("value") {
                    let value = self.expression(value);
                    if let Some(subject) = subject {
                        // Either side of the comparison may be the interface.
                        let compared = self.facts.operation(part, Operator::Arithmetic, &[subject]);
                        self.facts[compared].context = Context::Like(value);
                        self.facts[value].context = Context::Like(subject);
                    }
                }
                self.in_block(|this| this.case_body(part));
            } else {
                self.statement(part);
            }
        }
    }

    fn type_switch(&mut self, node: Node<'_>) {
        if let Some(initializer) = node.field("initializer") {
            self.statement(initializer);
        }
        let value = self.field_expression(node, "value");
        let name = node.listed("alias").first().copied();
        if let Some(name) = name {
            self.facts.open(ScopeKind::Local);
            let variable = self.declare(name, Kind::Variable, name);
            self.facts[variable].value = Some(value);
        }
        for case in
            node.parts().into_iter().filter(|part| matches!(part.kind(), "type_case" | "default_case"))
        {
            // The variable does not hide a type of the same name in the list of a case.
            let inner = self.facts.scope;
            if name.is_some() {
                self.facts.close();
            }
            let written = case.fields("type").into_iter().filter(|it| self.facts.text(*it) != "nil");
            let types: Vec<_> =
                written.collect::<Vec<_>>().into_iter().map(|it| self.expression(it)).collect();
            for &annotation in &types {
                self.facts.expression(case, Shape::Cast { value, annotation });
            }
            self.facts.scope = inner;
            let narrowed = types.first().copied().filter(|_| case.fields("type").len() == 1);
            self.type_case(case, name, narrowed);
        }
        if name.is_some() {
            self.facts.close();
        }
    }

    /// In each case the switch's variable is seen through an alias, which has the case's type.
    fn type_case(&mut self, case: Node<'_>, name: Option<Node<'_>>, narrowed: Option<ExpressionId>) {
        let name = name.map(|name| self.facts.text(name));
        let original = name.map(|name| self.facts.implied_name(name, case.start_byte()));
        self.in_block(|this| {
            if let Some(name) = name {
                let alias = this.facts.declare_implied(name, Kind::Alias, case);
                this.facts[alias].value = original;
                this.facts[alias].annotation = narrowed;
            }
            this.case_body(case);
        });
    }

    fn case_body(&mut self, case: Node<'_>) {
        for part in case.parts().into_iter().filter(|part| part.kind() == "statement_list" || part.is_error())
        {
            self.statement(part);
        }
    }
}
