//! Expressions other than calls.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::patterns::completes;
use crate::java::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn value_field(&mut self, node: Node<'_>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(value) => self.value(value),
            None => self.facts.opaque(node),
        }
    }

    pub(super) fn value(&mut self, node: Node<'_>) -> ExpressionId {
        match node.kind() {
            "identifier" | "field_access" => self.dotted(node, VALUES),
            "this" | "super" => {
                let class = self.own_class(node);
                self.facts.operation(node, if node.kind() == "this" { THIS } else { PARENT }, &[class])
            }
            "parenthesized_expression" | "update_expression" => match node.parts()[..] {
                [inner] => self.value(inner),
                _ => self.facts.opaque(node),
            },
            "method_invocation" => self.invocation(node),
            "object_creation_expression" => self.creation(node),
            "method_reference" => self.method_reference(node),
            "lambda_expression" => self.lambda(node),
            "switch_expression" => self.switch(node),
            "binary_expression" => self.binary(node),
            "unary_expression" => {
                let operand = self.value_field(node, "operand");
                self.facts.operation(node, Operator::Arithmetic, &[operand])
            }
            "instanceof_expression" => {
                self.instance_test(node);
                self.facts.literal(node, "boolean")
            }
            "assignment_expression" => {
                let (left, right) = (self.value_field(node, "left"), self.value_field(node, "right"));
                self.facts[right].context = Context::Like(left);
                self.facts.operation(node, SAME, &[left])
            }
            "ternary_expression" => {
                self.value_field(node, "condition");
                let branches = [("consequence", true), ("alternative", false)].map(|(branch, outcome)| {
                    self.assuming(node.field("condition"), outcome, |this| this.value_field(node, branch))
                });
                self.facts.enclose(node, Operator::Either, &branches)
            }
            "cast_expression" => self.cast(node),
            "array_access" => {
                let operands = [self.value_field(node, "array"), self.value_field(node, "index")];
                self.facts.operation(node, Operator::Index, &operands)
            }
            "array_creation_expression" => self.array_creation(node),
            "array_initializer" | "element_value_array_initializer" => self.array(node, None, node.parts()),
            "class_literal" => {
                let class: Vec<_> = node.parts().into_iter().map(|it| self.written_type(it)).collect();
                self.facts.operation(node, CLASS_LITERAL, &class)
            }
            "annotation" | "marker_annotation" => self.annotation(node),
            "true" | "false" => self.facts.literal(node, "boolean"),
            "null_literal" => self.facts.literal(node, "null"),
            "string_literal" => self.facts.literal(node, "String"),
            "character_literal" => self.facts.literal(node, "char"),
            kind if kind.ends_with("integer_literal") => self
                .facts
                .literal(node, if self.facts.text(node).ends_with(['l', 'L']) { "long" } else { "int" }),
            kind if kind.ends_with("floating_point_literal") => self
                .facts
                .literal(node, if self.facts.text(node).ends_with(['f', 'F']) { "float" } else { "double" }),
            _ => self.facts.opaque(node),
        }
    }

    /// What stands before a dot, where a name can be any of `sought`.
    pub(super) fn dotted(&mut self, node: Node<'_>, sought: Namespaces) -> ExpressionId {
        match (node.kind(), node.field("field")) {
            ("identifier", _) => self.name(None, node, sought),
            ("field_access", Some(field)) if field.kind() == "this" => {
                let class = node.field("object").map(|it| self.dotted(it, TYPES));
                self.facts.operation(node, THIS, class.as_slice())
            }
            ("field_access", Some(field)) => {
                let leading = if sought.contains(TYPES) { sought | PACKAGES } else { VALUES | TYPES };
                let base = self.receiver(node, leading);
                self.name(base, field, sought)
            }
            ("field_access", None) => self.facts.opaque(node),
            _ => self.value(node),
        }
    }

    /// The object of a field access or a call, with any `.super` after it.
    pub(super) fn receiver(&mut self, node: Node<'_>, sought: Namespaces) -> Option<ExpressionId> {
        let object = node.field("object")?;
        let parts = node.parts();
        if parts.iter().any(Node::is_error) {
            self.dotted(object, sought);
            return Some(self.facts.opaque(node));
        }
        if !parts.iter().any(|it| it.kind() == "super" && *it != object) {
            return Some(self.dotted(object, sought));
        }
        let classes = [self.own_class(node), self.dotted(object, TYPES)];
        Some(self.facts.operation(object, PARENT, &classes))
    }

    fn binary(&mut self, node: Node<'_>) -> ExpressionId {
        let operator = node.field("operator").map_or("", |it| it.kind());
        let left = self.value_field(node, "left");
        let condition = node.field("left").filter(|_| matches!(operator, "&&" | "||"));
        let right = self.assuming(condition, operator == "&&", |this| this.value_field(node, "right"));
        match operator {
            "+" => self.facts.operation(node, PLUS, &[left, right]),
            "<<" | ">>" | ">>>" => self.facts.operation(node, Operator::Arithmetic, &[left]),
            "-" | "*" | "/" | "%" | "&" | "|" | "^" => {
                self.facts.operation(node, Operator::Arithmetic, &[left, right])
            }
            _ => self.facts.literal(node, "boolean"),
        }
    }

    fn cast(&mut self, node: Node<'_>) -> ExpressionId {
        let types: Box<[_]> = node.fields("type").into_iter().map(|it| self.written_type(it)).collect();
        let annotation = match types[..] {
            [only] => only,
            _ => self.facts.expression(node, Shape::Compound(Form::Intersection, types)),
        };
        let value = self.value_field(node, "value");
        // A cast gives a lambda its type, but has no say in a call's inference.
        if !matches!(self.facts[value].shape, Shape::Call { .. }) {
            self.facts[value].context = Context::Annotated(annotation);
        }
        self.facts.expression(node, Shape::Cast { value, annotation })
    }

    fn array_creation(&mut self, node: Node<'_>) -> ExpressionId {
        self.annotations(node);
        let mut array = self.type_field(node, "type");
        for dimensions in node.fields("dimensions") {
            array = self.with_dimensions(array, Some(dimensions));
            for length in dimensions.parts().into_iter().filter(|it| !super::types::is_annotation(it)) {
                self.value(length);
            }
        }
        self.array(node, Some(array), node.listed("value"))
    }

    fn array(
        &mut self,
        node: Node<'_>,
        annotation: Option<ExpressionId>,
        items: Vec<Node<'_>>,
    ) -> ExpressionId {
        let entries = items.into_iter().map(|item| Entry { key: None, value: self.value(item) }).collect();
        self.facts.expression(node, Shape::Record { annotation, entries })
    }

    /// A lambda's `value` holds what it returns.
    fn lambda(&mut self, node: Node<'_>) -> ExpressionId {
        let (Some(parameters), Some(body)) = (node.field("parameters"), node.field("body")) else {
            return self.facts.opaque(node);
        };
        let function = self.facts.declare_implied("", Kind::Function, node);
        let lambda = self.facts.expression(node, Shape::Declared(function));
        self.inside(function, |this| {
            this.facts.open(ScopeKind::Local);
            let nodes = if parameters.kind() == "identifier" { vec![parameters] } else { parameters.parts() };
            let parameters = this.parameters(nodes);
            for (parameter, index) in parameters.iter().zip(0..u16::MAX) {
                this.facts[*parameter].value =
                    Some(this.facts.operation(node, Operator::Part(index), &[lambda]));
            }
            let outer = std::mem::take(&mut this.returned);
            let (fits_void, fits_value) = if body.kind() == "block" {
                this.statement(body);
                (this.returned.is_empty(), !this.returned.is_empty() || !completes(body))
            } else {
                let value = this.value(body);
                this.returned.push(value);
                let statements = [
                    "method_invocation",
                    "object_creation_expression",
                    "assignment_expression",
                    "update_expression",
                ];
                (statements.contains(&body.kind()), true)
            };
            let returned = std::mem::replace(&mut this.returned, outer);
            let results = this.facts.enclose(body, Operator::Either, &returned);
            this.facts[results].context = Context::Slot { parent: lambda, index: 0 };
            let fact = &mut this.facts[function];
            (fact.parameters, fact.value) = (parameters.into(), Some(results));
            fact.modifiers.set(FITS_VOID, fits_void);
            fact.modifiers.set(FITS_VALUE, fits_value);
        });
        lambda
    }
}
