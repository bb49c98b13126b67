//! Expressions and written types. The parser often mistakes one for the other, so both get the same
//! shapes, and the binder tells them apart.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> ExpressionId {
        match node.kind() {
            _ if node.is_missing() => self.facts.opaque(node),
            "identifier" | "type_identifier" | "package_identifier" | "nil" | "true" | "false" | "iota" => {
                self.facts.name(node)
            }
            "selector_expression" => self.selector(node, "operand", "field"),
            "qualified_type" => self.selector(node, "package", "name"),
            "call_expression" => self.call(node),
            "interpreted_string_literal" | "raw_string_literal" => self.facts.literal(node, "string"),
            "int_literal" => self.facts.literal(node, "int"),
            "float_literal" => self.facts.literal(node, "float64"),
            "imaginary_literal" => self.facts.literal(node, "complex128"),
            "rune_literal" => self.facts.literal(node, "rune"),
            "unary_expression" => self.unary(node),
            "binary_expression" => self.binary(node),
            "composite_literal" => {
                let annotation = self.field_expression(node, "type");
                self.record(node, Some(annotation), node.listed("body"))
            }
            "literal_value" => self.record(node, None, node.parts()),
            "func_literal" => self.anonymous_function(node, Kind::Function),
            "function_type" => self.anonymous_function(node, Kind::Signature),
            "struct_type" | "interface_type" => self.anonymous_type(node),
            "index_expression" | "type_instantiation_expression" => self.index(node, node.parts()),
            "generic_type" => {
                let operands = node.field("type").into_iter().chain(node.listed("type_arguments"));
                self.index(node, operands.collect())
            }
            "slice_expression" => self.operation(node, Operator::Slice, node.parts()),
            "pointer_type" => self.operation(node, Operator::Dereference, node.parts()),
            "type_assertion_expression" => {
                let (value, annotation) =
                    (self.field_expression(node, "operand"), self.field_expression(node, "type"));
                self.facts.expression(node, Shape::Cast { value, annotation })
            }
            "type_conversion_expression" => match node.field("type") {
                Some(callee) => self.conversion(node, callee),
                None => self.unsupported(node),
            },
            "slice_type" => self.compound(node, Form::Slice, &["element"]),
            "array_type" | "implicit_length_array_type" => {
                node.field("length").map(|length| self.expression(length));
                self.compound(node, Form::Array, &["element"])
            }
            "map_type" => self.compound(node, Form::Map, &["key", "value"]),
            "channel_type" => self.compound(node, Form::Channel, &["value"]),
            "parenthesized_expression"
            | "parenthesized_type"
            | "literal_element"
            | "variadic_argument"
            | "negated_type"
            | "type_elem"
            | "type_constraint" => match node.parts()[..] {
                [only] => self.expression(only),
                ref terms if node.has_token("|") => {
                    let terms = terms.iter().map(|term| self.expression(*term)).collect();
                    self.facts.expression(node, Shape::Compound(Form::Union, terms))
                }
                _ => self.unsupported(node),
            },
            _ => self.unsupported(node),
        }
    }

    pub(super) fn field_expression(&mut self, node: Node<'_>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(child) => self.expression(child),
            None => self.facts.opaque(node),
        }
    }

    /// One value for each of `count` places, from as many expressions or from one that yields them all.
    pub(super) fn spread(&mut self, nodes: Vec<Node<'_>>, count: usize) -> Vec<ExpressionId> {
        let values: Vec<_> = nodes.iter().map(|node| self.expression(*node)).collect();
        match nodes[..] {
            [only] if count > 1 => (0..count as u16)
                .map(|position| self.facts.operation(only, Operator::Part(position), &values))
                .collect(),
            _ => values,
        }
    }

    fn unsupported(&mut self, node: Node<'_>) -> ExpressionId {
        self.wreckage(node);
        self.facts.opaque(node)
    }

    fn selector(&mut self, node: Node<'_>, base: &str, name: &str) -> ExpressionId {
        let base = self.field_expression(node, base);
        // In `a.<newline>b.c()`, half typed, the parser may join names that do not belong together.
        let is_whole = !node.has_error() || node.parts().iter().all(|part| !part.is_error());
        match node.field(name).filter(|name| is_whole && !name.is_missing()) {
            Some(name) => self.facts.member(base, name),
            None => self.facts.opaque(node),
        }
    }

    fn operation(&mut self, node: Node<'_>, operator: Operator, operands: Vec<Node<'_>>) -> ExpressionId {
        let operands: Vec<_> = operands.into_iter().map(|operand| self.expression(operand)).collect();
        self.facts.operation(node, operator, &operands)
    }

    fn compound(&mut self, node: Node<'_>, form: Form, fields: &[&str]) -> ExpressionId {
        let parts = fields.iter().map(|field| self.field_expression(node, field)).collect();
        self.facts.expression(node, Shape::Compound(form, parts))
    }

    fn index(&mut self, node: Node<'_>, operands: Vec<Node<'_>>) -> ExpressionId {
        let parent = self.operation(node, Operator::Index, operands);
        if let Shape::Operation(_, operands) = &self.facts[parent].shape
            && let [_, key] = **operands
        {
            self.facts[key].context = Context::Slot { parent, index: 0 };
        }
        parent
    }

    fn unary(&mut self, node: Node<'_>) -> ExpressionId {
        let operator = match node.field("operator").map(|operator| operator.kind()) {
            Some("&") => Operator::AddressOf,
            Some("*") => Operator::Dereference,
            Some("<-") => Operator::Receive,
            _ => Operator::Arithmetic,
        };
        let operand = self.field_expression(node, "operand");
        self.facts.operation(node, operator, &[operand])
    }

    fn binary(&mut self, node: Node<'_>) -> ExpressionId {
        let (left, right) = (self.field_expression(node, "left"), self.field_expression(node, "right"));
        match node.field("operator").map_or("", |operator| operator.kind()) {
            "==" | "!=" => {
                self.facts[left].context = Context::Like(right);
                self.facts[right].context = Context::Like(left);
                self.facts.literal(node, "bool")
            }
            "<" | "<=" | ">" | ">=" => self.facts.literal(node, "bool"),
            "<<" | ">>" => self.facts.operation(node, Operator::Arithmetic, &[left]),
            _ => self.facts.operation(node, Operator::Arithmetic, &[left, right]),
        }
    }

    fn call(&mut self, node: Node<'_>) -> ExpressionId {
        let callee = match node.field("type_arguments") {
            Some(brackets) => {
                self.index(node, node.field("function").into_iter().chain(brackets.parts()).collect())
            }
            None => self.field_expression(node, "function"),
        };
        self.call_with(node, callee, node.listed("arguments"))
    }

    /// `a[i](x)` and `*f(x)` parse as conversions too. A real conversion to a pointer type has parentheses.
    fn conversion(&mut self, node: Node<'_>, callee: Node<'_>) -> ExpressionId {
        if let ("pointer_type", Some(&inner)) = (callee.kind(), callee.parts().first()) {
            let call = self.conversion(node, inner);
            return self.facts.operation(node, Operator::Dereference, &[call]);
        }
        let callee = self.expression(callee);
        self.call_with(node, callee, node.fields("operand"))
    }

    fn call_with(&mut self, node: Node<'_>, callee: ExpressionId, arguments: Vec<Node<'_>>) -> ExpressionId {
        if let Shape::Operation(Operator::Index, operands) = &self.facts[callee].shape
            && let Some(&generic) = operands.first()
            && let Some(name) = self.facts.occurrence_of(generic)
        {
            name.role = Role::Call;
        }
        let argument = |node: Node<'_>| Argument {
            value: self.expression(node),
            label: None,
            is_spread: node.kind() == "variadic_argument",
        };
        let arguments = arguments.into_iter().map(argument).collect();
        self.facts.expression(node, Shape::Call { callee, arguments })
    }

    fn record(
        &mut self,
        node: Node<'_>,
        annotation: Option<ExpressionId>,
        elements: Vec<Node<'_>>,
    ) -> ExpressionId {
        let entry = |element: Node<'_>| match element.field("key") {
            Some(key) if element.kind() == "keyed_element" => {
                Entry { key: Some(self.expression(key)), value: self.field_expression(element, "value") }
            }
            _ => Entry { key: None, value: self.expression(element) },
        };
        let entries: Box<[_]> = elements.into_iter().map(entry).collect();
        let keys: Vec<_> = entries.iter().filter_map(|entry| entry.key).collect();
        let record = self.facts.expression(node, Shape::Record { annotation, entries });
        for key in keys {
            // Only the record's type can say whether a bare name is a field or a variable.
            if let Some(name) = self.facts.occurrence_of(key).filter(|name| name.meaning == Meaning::Lexical)
            {
                name.meaning = Meaning::Key(record);
            }
        }
        record
    }

    fn anonymous_function(&mut self, node: Node<'_>, kind: Kind) -> ExpressionId {
        let function = self.facts.declare_implied("", kind, node);
        self.function(function, node);
        self.facts.expression(node, Shape::Declared(function))
    }
}
