//! Expressions.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Exits, Lowerer, children};
use crate::rust::vocabulary::{form, operator, space};
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn field_expression(&mut self, node: Node<'_>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(value) => self.expression(value),
            None => self.facts.opaque(node),
        }
    }

    fn operands(&mut self, node: Node<'_>) -> Vec<ExpressionId> {
        let parts = self.with_preambles(node).into_iter().filter(|(_, it)| it.kind() != "mutable_specifier");
        let lower = |(preamble, part)| {
            self.attributes(&preamble, None);
            self.expression(part)
        };
        parts.map(lower).collect()
    }

    fn over_operands(&mut self, node: Node<'_>, operator: Operator) -> ExpressionId {
        let operands = self.operands(node);
        self.facts.enclose(node, operator, &operands)
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExpressionId {
        match node.kind() {
            "identifier" | "scoped_identifier" | "self" | "metavariable" => self.path(node, space::VALUES),
            "string_literal" | "raw_string_literal" => self
                .facts
                .literal(node, if self.facts.text(node).starts_with('b') { "&[u8]" } else { "&str" }),
            "char_literal" => self.facts.literal(node, "char"),
            "boolean_literal" => self.facts.literal(node, "bool"),
            "integer_literal" | "float_literal" | "negative_literal" => {
                let text = self.facts.text(node);
                let plain = if node.kind() == "float_literal" { "f64" } else { "i32" };
                self.facts.literal(node, text.find(['i', 'u']).map_or(plain, |suffix| &text[suffix..]))
            }
            "field_expression" => self.dotted(node, space::FIELDS),
            "generic_function" => self.callee(node),
            "call_expression" => self.call(node),
            "macro_invocation" => self.invocation(node, false),
            "struct_expression" => self.record(node),
            "closure_expression" => self.closure(node),
            "block" => self.block(node),
            "parenthesized_expression" | "unsafe_block" | "const_block" => {
                self.operands(node).pop().unwrap_or_else(|| self.facts.opaque(node))
            }
            "async_block" => {
                let value = self.with_exits(node, None, node.child_of_kind("block"));
                self.facts.operation(node, operator::ASYNC, &[value])
            }
            "if_expression" => self.conditional(node),
            "match_expression" => self.match_expression(node),
            "loop_expression" | "while_expression" | "for_expression" => self.repetition(node),
            "return_expression" | "break_expression" | "continue_expression" => self.jump(node),
            "reference_expression" if node.has_token("raw") => {
                let value = self.field_expression(node, "value");
                let hole = self.unknown(node);
                let annotation =
                    self.facts.expression(node, Shape::Compound(form::RAW_POINTER, [hole].into()));
                let value = self.facts.operation(node, Operator::AddressOf, &[value]);
                self.facts.expression(node, Shape::Cast { value, annotation })
            }
            "reference_expression" => self.over_operands(node, Operator::AddressOf),
            "try_expression" => self.over_operands(node, operator::TRY),
            "await_expression" => self.over_operands(node, Operator::Await),
            "index_expression" => self.over_operands(node, Operator::Index),
            "range_expression" => self.over_operands(node, operator::RANGE),
            "tuple_expression" | "unit_expression" => self.over_operands(node, operator::TUPLE),
            "array_expression" => {
                let mut elements = self.operands(node);
                elements.truncate(if node.field("length").is_some() { 1 } else { elements.len() });
                self.facts.enclose(node, operator::ARRAY, &elements)
            }
            "unary_expression" if node.has_token("*") => self.over_operands(node, Operator::Dereference),
            "unary_expression" => self.overloaded(node, if node.has_token("!") { "Not" } else { "Neg" }),
            "binary_expression" => self.binary(node),
            "assignment_expression" | "compound_assignment_expr" => {
                let (left, right) =
                    (self.field_expression(node, "left"), self.field_expression(node, "right"));
                if node.kind() == "assignment_expression" {
                    (self.facts[left].context, self.facts[right].context) =
                        (Context::Like(right), Context::Like(left));
                }
                self.facts.operation(node, operator::TUPLE, &[])
            }
            "type_cast_expression" => {
                let value = self.field_expression(node, "value");
                let Some(written) = node.field("type") else { return value };
                let annotation = self.written_type(written);
                self.facts.expression(node, Shape::Cast { value, annotation })
            }
            "ERROR" => self.facts.opaque(node),
            _ => {
                self.operands(node);
                self.facts.opaque(node)
            }
        }
    }

    fn binary(&mut self, node: Node<'_>) -> ExpressionId {
        let name = match node.field("operator").map_or("", |it| it.kind()) {
            "+" => "Add",
            "-" => "Sub",
            "*" => "Mul",
            "/" => "Div",
            "%" => "Rem",
            "&" => "BitAnd",
            "|" => "BitOr",
            "^" => "BitXor",
            "<<" => "Shl",
            ">>" => "Shr",
            _ => {
                self.operands(node);
                return self.facts.literal(node, "bool");
            }
        };
        self.overloaded(node, name)
    }

    fn overloaded(&mut self, node: Node<'_>, name: &str) -> ExpressionId {
        let operands: Vec<_> =
            [self.facts.constant(node, name)].into_iter().chain(self.operands(node)).collect();
        self.facts.operation(node, operator::OVERLOADED, &operands)
    }

    fn dotted(&mut self, node: Node<'_>, within: Namespaces) -> ExpressionId {
        let base = self.field_expression(node, "value");
        let Some(name) = node.field("field") else { return self.facts.opaque(node) };
        if let Ok(position) = self.facts.text(name).parse() {
            let key =
                self.implied(self.facts.text(name), name.start_byte(), Meaning::Member(base), space::FIELDS);
            return self.facts.operation(node, Operator::Part(position), &[base, key]);
        }
        let parent = self.reference(name, Meaning::Member(base), within);
        self.facts[parent].span = node.into();
        self.facts[base].context = Context::Slot { parent, index: 0 };
        parent
    }

    fn callee(&mut self, node: Node<'_>) -> ExpressionId {
        match (node.kind(), node.field("function")) {
            ("field_expression", _) => self.dotted(node, space::METHODS),
            ("generic_function", Some(function)) => {
                let generic = self.callee(function);
                self.instantiation(node, generic)
            }
            ("generic_function", None) => self.facts.opaque(node),
            _ => self.expression(node),
        }
    }

    fn call(&mut self, node: Node<'_>) -> ExpressionId {
        let Some(function) = node.field("function") else { return self.facts.opaque(node) };
        let callee = self.callee(function);
        let values = node.field("arguments").map(|list| self.operands(list)).unwrap_or_default();
        let arguments =
            values.into_iter().map(|value| Argument { value, label: None, is_spread: false }).collect();
        self.facts.expression(node, Shape::Call { callee, arguments })
    }

    fn record(&mut self, node: Node<'_>) -> ExpressionId {
        let Some(name) = node.field("name") else { return self.facts.opaque(node) };
        let path = self.path(name, space::QUALIFIER);
        let mut entries = Vec::new();
        for field in node.listed("body") {
            self.inner_attributes(field);
            let Some(last) = field.parts().pop().filter(|_| !field.is_error()) else { continue };
            let is_shorthand = field.kind() == "shorthand_field_initializer";
            let name = if is_shorthand { Some(last) } else { field.field("field") };
            let key = name.map(|name| self.reference(name, Meaning::Key(path), space::FIELDS));
            let value = self.expression(last);
            if let (true, Some(key)) = (is_shorthand, key) {
                self.facts.adjust(key, |it| {
                    it.form = EditForm::Prefix { at: last.start_byte() as u32, separator: Separator::Colon }
                });
                self.facts.adjust(value, |it| it.form = EditForm::Suffix { separator: Separator::Colon });
            }
            entries.push(Entry { key, value });
        }
        self.facts.expression(node, Shape::Record { annotation: Some(path), entries: entries.into() })
    }

    fn closure(&mut self, node: Node<'_>) -> ExpressionId {
        let function = self.declare_implied("", Kind::Function, node, Namespaces::empty());
        self.facts[function].modifiers.set(Modifiers::ASYNC, node.has_token("async"));
        let closure = self.facts.expression(node, Shape::Declared(function));
        self.inside(function, |this| {
            let parameters = node.field("parameters").map(children).unwrap_or_default();
            let is_parameter = |it: &Node<'_>| !it.is_extra() && (it.is_named() || it.kind() == "_");
            for (index, parameter) in parameters.into_iter().filter(is_parameter).enumerate() {
                let written = parameter.field("type").filter(|_| parameter.kind() == "parameter");
                let annotation = written.map(|it| this.written_type(it));
                let position = this.facts.constant(parameter, index.to_string());
                let given = this.facts.operation(parameter, operator::PARAMETER, &[closure, position]);
                let declared = this.parameter(parameter, annotation, Some(given));
                this.facts[function].parameters.push(declared);
            }
            let annotation = node.field("return_type").map(|it| this.written_type(it));
            let value = this.with_exits(node, annotation, node.field("body"));
            this.facts[value].context = annotation.map_or(Context::None, Context::Annotated);
            (this.facts[function].annotation, this.facts[function].value) = (annotation, Some(value));
        });
        closure
    }

    /// Any of the values that a body ends with or returns early.
    fn with_exits(
        &mut self,
        node: Node<'_>,
        annotation: Option<ExpressionId>,
        body: Option<Node<'_>>,
    ) -> ExpressionId {
        self.exits.push(Exits { annotation, values: Vec::new() });
        let last = body.map(|body| self.expression(body));
        let values: Vec<_> = last.into_iter().chain(self.exits.pop().unwrap_or_default().values).collect();
        self.facts.enclose(node, Operator::Either, &values)
    }
}
