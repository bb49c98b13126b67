//! Statements, and the scopes and guards that they open.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::patterns::Target;
use super::{Lowerer, first_part, is_function};
use crate::syntax::Syntax;
use crate::typescript::vocabulary::*;

impl<'t> Lowerer<'t> {
    pub(super) fn statements(&mut self, parent: Node<'t>) {
        for statement in parent.parts() {
            self.statement(statement);
        }
    }

    pub(super) fn statement(&mut self, node: Node<'t>) {
        self.read_doc(node);
        self.documented_statement(node);
        self.doc.clear();
    }

    pub(super) fn documented_statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "import_statement" => self.import(node),
            "import_alias" => self.import_alias(node),
            "export_statement" => self.export(node),
            "ambient_declaration" => self.ambient(node),
            "module" | "internal_module" => self.namespace(node),
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                self.function_declaration(node);
            }
            "class_declaration" | "abstract_class_declaration" => drop(self.class(node)),
            "interface_declaration" => self.interface(node),
            "enum_declaration" => self.enumeration(node),
            "type_alias_declaration" => self.type_alias(node),
            "lexical_declaration" | "variable_declaration" | "using_declaration" => {
                for declarator in node.parts() {
                    self.declarator(declarator, node);
                }
            }
            "expression_statement" => self.expression_statement(node),
            "statement_block" => self.block(|this| this.statements(node)),
            "if_statement" => self.if_statement(node),
            "switch_statement" => self.switch(node),
            "for_in_statement" => self.block(|this| this.for_each(node)),
            "for_statement" | "while_statement" | "do_statement" => self.block(|this| this.repeat(node)),
            "return_statement" => {
                if let Some(value) = first_part(node) {
                    self.returned(value);
                }
            }
            "catch_clause" => self.block(|this| this.catch(node)),
            "labeled_statement" => self.block(|this| {
                if let Some(label) = node.field("label") {
                    this.declare(label, Kind::Label, node);
                }
                this.statement_in(node, "body");
            }),
            "break_statement" | "continue_statement" => {
                if let Some(label) = node.field("label") {
                    self.name(label, Namespaces::LABELS);
                }
            }
            "try_statement" | "finally_clause" | "else_clause" | "throw_statement" | "with_statement" => {
                self.statements(node);
            }
            "ERROR" => self.wreckage(node),
            _ => drop(self.expression(node)),
        }
    }

    /// Lowers the whole statements in code that did not parse. Loose words are left unknown.
    pub(super) fn wreckage(&mut self, node: Node<'t>) {
        let is_whole =
            |part: &Node<'t>| ["_statement", "_declaration"].iter().any(|it| part.kind().ends_with(it));
        for part in node.parts().into_iter().filter(is_whole) {
            self.statement(part);
        }
    }

    fn statement_in(&mut self, node: Node<'t>, field: &str) {
        if let Some(statement) = node.field(field) {
            self.statement(statement);
        }
    }

    fn block(&mut self, lower: impl FnOnce(&mut Self)) {
        self.facts.open(ScopeKind::Local);
        self.guarded(None, lower);
        self.facts.close();
    }

    fn expression_statement(&mut self, node: Node<'t>) {
        for part in node.parts() {
            if part.kind() == "internal_module" {
                self.namespace(part);
                continue;
            }
            let expression = self.expression(part);
            // Any call could assert, but asking that of every one would cost more than it finds.
            let callee = part.field("function").map(|callee| self.facts.text(callee));
            if callee.is_some_and(|name| name.len() < 64 && name.contains("assert")) {
                self.assume(expression, true);
            }
        }
    }

    fn declarator(&mut self, node: Node<'t>, statement: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let is_constant = statement.has_token("const");
        let target = Target::Declare {
            kind: if is_constant { Kind::Constant } else { Kind::Variable },
            scope: if statement.has_token("var") { self.frame.variables } else { self.facts.scope },
        };
        let value = node.field("value");
        if value.is_some_and(|value| self.required_as(name, value)) {
            return;
        }
        if name.kind() != "identifier" {
            let annotation = self.annotation(node);
            let value = self.initialiser(node, annotation);
            let source = match annotation {
                Some(annotation) => self.facts.expression(node, Shape::Cast { value, annotation }),
                None => value,
            };
            return self.pattern(name, source, target);
        }
        let Some(variable) = self.variable(name, target, statement.into()) else { return };
        if value.is_some_and(is_function) {
            self.facts[variable].kind = Kind::Function;
            self.facts[variable].namespaces.set(Namespaces::TYPES, self.is_javascript);
            self.leading_name(variable, statement);
        }
        self.inside(variable, |this| {
            let annotation = this.annotation(node);
            this.facts[variable].annotation = annotation;
            this.facts[variable].value = value
                .map(|it| this.sealed(it, annotation.is_some(), |this| this.initialiser(node, annotation)));
            let is_empty = value.is_none_or(|value| matches!(value.kind(), "null" | "undefined"));
            this.facts[variable].modifiers.set(EVOLVING, is_empty && annotation.is_none());
        });
    }

    /// The `value` of a declaration, which goes into its written type.
    pub(super) fn initialiser(&mut self, node: Node<'t>, annotation: Option<ExpressionId>) -> ExpressionId {
        let value = match node.field("value") {
            Some(value) if node.kind() == "variable_declarator" => self.value_of_variable(value),
            _ => self.expression_in(node, "value"),
        };
        if let Some(annotation) = annotation {
            self.facts[value].context = Context::Annotated(annotation);
        }
        value
    }

    fn if_statement(&mut self, node: Node<'t>) {
        let condition = self.expression_in(node, "condition");
        for (field, truth) in [("consequence", true), ("alternative", false)] {
            self.guarded(Some((condition, truth)), |this| this.statement_in(node, field));
        }
        match ["consequence", "alternative"].map(|field| node.field(field).is_some_and(leaves)) {
            [true, false] => self.assume(condition, false),
            [false, true] => self.assume(condition, true),
            _ => {}
        }
    }

    fn switch(&mut self, node: Node<'t>) {
        let subject = self.expression_in(node, "value");
        self.block(|this| {
            let mut earlier = Vec::new();
            // The conditions under which the cases above fall into this one; `None` is any.
            let mut falling = Some(Vec::new());
            for case in node.listed("body") {
                let test = case.field("value").map(|value| {
                    let value = this.expression(value);
                    this.facts.operation(case, EQUALS, &[subject, value])
                });
                let condition = match (test, &mut falling) {
                    (Some(test), Some(falling)) => {
                        falling.push(test);
                        Some((this.facts.operation(case, OR, falling), true))
                    }
                    (None, Some(falling)) if falling.is_empty() => {
                        Some((this.facts.operation(case, OR, &earlier), false))
                    }
                    _ => None,
                };
                earlier.extend(test);
                let body = case.fields("body");
                this.guarded(condition, |this| body.iter().for_each(|statement| this.statement(*statement)));
                if body.last().copied().is_some_and(leaves) {
                    falling = Some(Vec::new());
                } else if test.is_none() || falling.as_ref().is_some_and(|it| it.len() > MAX_FALLING) {
                    falling = None;
                }
            }
        });
    }

    fn repeat(&mut self, node: Node<'t>) {
        self.statement_in(node, "initializer");
        self.forget_assignments();
        let condition = node.field("condition").filter(Node::is_named).map(|it| self.expression(it));
        let holds = condition.filter(|_| node.kind() != "do_statement").map(|it| (it, true));
        self.guarded(holds, |this| {
            this.statement_in(node, "body");
            this.statement_in(node, "increment");
        });
    }

    fn for_each(&mut self, node: Node<'t>) {
        let collection = self.expression_in(node, "right");
        let mut item = match node.has_token("in") {
            true => self.facts.literal(node, "string"),
            false => self.facts.operation(node, Operator::Iterate(0), &[collection]),
        };
        if node.has_token("await") {
            item = self.facts.operation(node, Operator::Await, &[item]);
        }
        let target = match node.field("kind").map(|kind| kind.kind()) {
            None => Target::Assign,
            Some("var") => Target::Declare { kind: Kind::Variable, scope: self.frame.variables },
            Some(_) => Target::Declare { kind: Kind::Constant, scope: self.facts.scope },
        };
        self.forget_assignments();
        if let Some(left) = node.field("left") {
            self.pattern(left, item, target);
        }
        self.statement_in(node, "body");
    }

    fn catch(&mut self, node: Node<'t>) {
        if let Some(parameter) = node.field("parameter") {
            let thrown = self.any(parameter);
            self.annotation(node);
            self.pattern(
                parameter,
                thrown,
                Target::Declare { kind: Kind::Variable, scope: self.facts.scope },
            );
        }
        self.statement_in(node, "body");
    }
}

/// Cases that may share one body before it is no longer narrowed.
const MAX_FALLING: usize = 64;

/// Whether the code after a statement is never reached through it.
fn leaves(statement: Node<'_>) -> bool {
    match statement.kind() {
        "return_statement" | "throw_statement" | "break_statement" | "continue_statement" => true,
        "statement_block" | "else_clause" => statement.parts().last().copied().is_some_and(leaves),
        "if_statement" => {
            ["consequence", "alternative"].iter().all(|it| statement.field(it).is_some_and(leaves))
        }
        _ => false,
    }
}
