//! Lambdas, and the queries that stand for chains of them.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, operands};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

const STATEMENT_EXPRESSIONS: [&str; 7] = [
    "assignment_expression",
    "await_expression",
    "conditional_access_expression",
    "invocation_expression",
    "object_creation_expression",
    "postfix_unary_expression",
    "throw_expression",
];

impl Lowerer<'_> {
    /// Its `attributes` hold the expression that it is, and its `value` is any of those that it returns.
    pub(super) fn lambda(&mut self, node: Node<'_>) -> ExpressionId {
        let lambda =
            self.in_block(|this| this.declare_implied("", Kind::Function, Namespaces::empty(), node));
        let whole = self.facts.expression(node, Shape::Declared(lambda));
        self.modifiers(lambda, node);
        self.facts[lambda].attributes.push(whole);
        self.inside(lambda, |this| {
            this.attributes(lambda, node);
            this.facts[lambda].annotation = node.field("type").map(|it| this.written_type(it));
            this.lambda_parameters(lambda, whole, node);
            let Some(body) = node.field("body").or(node.part("block")) else { return };
            let outer = (this.function.replace(lambda), std::mem::take(&mut this.returned));
            let shape = if body.kind() == "block" {
                this.statement(body);
                let may_never_end = body
                    .parts()
                    .last()
                    .is_some_and(|it| matches!(it.kind(), "throw_statement" | "while_statement"));
                match this.returned.is_empty() {
                    true if may_never_end => Modifiers::empty(),
                    true => GIVES_NOTHING,
                    false => GIVES_VALUE,
                }
            } else {
                this.in_block(|this| this.give_back(body, None));
                let is_step = ["++", "--"].iter().any(|it| this.facts.text(body).starts_with(it));
                if is_step || STATEMENT_EXPRESSIONS.contains(&body.kind()) {
                    Modifiers::empty()
                } else {
                    GIVES_VALUE
                }
            };
            this.facts[lambda].modifiers |= shape;
            let returned = std::mem::replace(&mut this.returned, outer.1);
            this.function = outer.0;
            this.facts[lambda].value = Some(this.facts.operation(body, Operator::Either, &returned));
        });
        whole
    }

    fn lambda_parameters(&mut self, lambda: DeclarationId, whole: ExpressionId, node: Node<'_>) {
        let mut parameters = Vec::new();
        for inner in node.parts() {
            match inner.kind() {
                "implicit_parameter" => parameters.push(self.declare(inner, Kind::Parameter, VALUES, inner)),
                "parameter_list" => parameters = self.parameters(inner, Kind::Parameter),
                _ => {}
            }
        }
        self.facts[lambda].modifiers.set(TAKES_ANYTHING, node.field("parameters").is_none());
        for &parameter in &parameters {
            let extent = self.facts[parameter].extent;
            let own = self.facts.expression(extent, Shape::Declared(parameter));
            self.facts[parameter].value = Some(self.facts.operation(extent, LAMBDA_PARAMETER, &[whole, own]));
        }
        self.facts[lambda].parameters = parameters.into();
    }

    /// Each range variable opens a scope for the clauses after it, and `into` starts afresh.
    pub(super) fn query(&mut self, node: Node<'_>) -> ExpressionId {
        let outer = self.facts.scope;
        let (mut first, mut selected) = (None, self.facts.opaque(node));
        for clause in node.parts() {
            let mut values = operands(clause);
            values.retain(|it| ![clause.field("type"), clause.field("name")].contains(&Some(*it)));
            let method = match (clause.kind(), &values[..]) {
                ("from_clause", &[source]) => {
                    let source = self.value(source);
                    self.range_variable(clause, source);
                    if *first.get_or_insert(source) == source {
                        continue;
                    }
                    "SelectMany"
                }
                ("join_clause", &[source, left, right, ref group @ ..]) => {
                    let (source, before) = (self.value(source), self.facts.scope);
                    self.value(left);
                    let element = self.range_variable(clause, source);
                    self.value(right);
                    if let Some(name) = group.first().and_then(|it| it.field("name")) {
                        let matches = self.facts.operation(clause, QUERY, &[source, element]);
                        self.bind_in_new_scope(before, name, matches);
                    }
                    if group.is_empty() { "Join" } else { "GroupJoin" }
                }
                ("let_clause", &[value]) => {
                    let value = self.value(value);
                    clause
                        .field("name")
                        .into_iter()
                        .for_each(|it| self.bind_in_new_scope(self.facts.scope, it, value));
                    "Select"
                }
                ("select_clause", &[value]) => {
                    selected = self.value(value);
                    "Select"
                }
                ("group_clause", &[element, key]) => {
                    let parts = [self.value(key), self.value(element)];
                    selected = self.facts.operation(clause, GROUPING, &parts);
                    "GroupBy"
                }
                ("identifier", _) => {
                    self.bind_in_new_scope(outer, clause, selected);
                    continue;
                }
                (kind, _) => {
                    self.anything(clause);
                    if kind == "where_clause" { "Where" } else { "OrderBy" }
                }
            };
            first.map(|source| self.implied_member(source, method, clause.start_byte(), METHODS));
        }
        self.facts.scope = outer;
        let source = first.unwrap_or(selected);
        let select = self.implied_member(source, "Select", node.start_byte(), METHODS);
        self.facts.operation(node, QUERY, &[source, selected, select])
    }

    fn range_variable(&mut self, clause: Node<'_>, source: ExpressionId) -> ExpressionId {
        let element = match self.type_unless_inferred(clause) {
            Some(written) => self.facts.operation(clause, VALUE_OF, &[written]),
            None => {
                let select = self.implied_member(source, "Select", clause.start_byte(), METHODS);
                self.facts.operation(clause, RANGE_VARIABLE, &[source, select])
            }
        };
        clause.field("name").into_iter().for_each(|it| self.bind_in_new_scope(self.facts.scope, it, element));
        element
    }

    fn bind_in_new_scope(&mut self, parent: ScopeId, name: Node<'_>, value: ExpressionId) {
        self.facts.scope = parent;
        self.facts.open(ScopeKind::Local);
        let variable = self.declare(name, Kind::Variable, VALUES, name);
        self.facts[variable].value = Some(value);
    }
}
