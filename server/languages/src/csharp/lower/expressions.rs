//! Expressions, but for calls and functions.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, operands};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn value_field(&mut self, node: Node<'_>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(value) => self.value(value),
            None => self.facts.opaque(node),
        }
    }

    pub(super) fn value_of_type(&mut self, node: Node<'_>, written: Option<ExpressionId>) -> ExpressionId {
        let value = self.value(node);
        self.facts[value].context = written.map_or(Context::None, Context::Annotated);
        value
    }

    fn values(&mut self, node: Node<'_>) -> Vec<ExpressionId> {
        operands(node).into_iter().map(|it| self.value(it)).collect()
    }

    pub(super) fn last_value(&mut self, node: Node<'_>) -> ExpressionId {
        self.values(node).pop().unwrap_or_else(|| self.facts.opaque(node))
    }

    pub(super) fn value(&mut self, node: Node<'_>) -> ExpressionId {
        match node.kind() {
            "identifier"
            | "generic_name"
            | "qualified_name"
            | "alias_qualified_name"
            | "predefined_type"
            | "member_access_expression"
            | "member_binding_expression" => self.dotted(node, ANYTHING),
            "this" | "base" => {
                let class = self.own_class(node);
                self.facts.operation(node, if node.kind() == "this" { THIS } else { BASE }, &[class])
            }
            "invocation_expression" => self.invocation(node),
            "element_access_expression" | "element_binding_expression" => self.element_access(node),
            "object_creation_expression" | "implicit_object_creation_expression" => self.creation(node),
            "lambda_expression" | "anonymous_method_expression" => self.lambda(node),
            "query_expression" => self.query(node),
            "parenthesized_expression"
            | "checked_expression"
            | "unsafe_expression"
            | "ref_expression"
            | "postfix_unary_expression"
            | "collection_element"
            | "expression_element"
            | "argument" => self.last_value(node),
            "conditional_access_expression" => self.conditional_access(node),
            "assignment_expression" => self.assignment(node),
            "binary_expression" | "prefix_unary_expression" => self.operator(node),
            "conditional_expression" => {
                self.value_field(node, "condition");
                let branches = ["consequence", "alternative"].map(|it| self.value_field(node, it));
                self.facts.enclose(node, Operator::Either, &branches)
            }
            "switch_expression" => self.switch_expression(node),
            "is_expression" | "is_pattern_expression" => {
                if let [subject, .., pattern] = operands(node)[..] {
                    let subject = self.value(subject);
                    self.pattern(pattern, subject);
                }
                self.facts.literal(node, "Boolean")
            }
            "as_expression" => self.cast(node, "right", "left"),
            "cast_expression" => self.cast(node, "type", "value"),
            "await_expression" => self.awaited(node),
            "tuple_expression" => self.tuple(node),
            "anonymous_object_creation_expression" => self.anonymous_object(node),
            "with_expression" => self.with_expression(node),
            "array_creation_expression" | "stackalloc_expression" => {
                let annotation = self.type_field(node, "type");
                node.part("initializer_expression").map(|it| self.value_of_type(it, Some(annotation)));
                self.allocated(node, annotation, VALUE_OF)
            }
            "implicit_array_creation_expression" | "implicit_stackalloc_expression" => {
                let elements =
                    node.part("initializer_expression").map(|it| self.values(it)).unwrap_or_default();
                let element = self.facts.enclose(node, Operator::Either, &elements);
                self.allocated(node, element, IMPLICIT_ARRAY)
            }
            "initializer_expression" | "collection_expression" => {
                let elements = self.values(node);
                self.facts.enclose(node, COLLECTION, &elements)
            }
            "spread_element" => {
                let source = self.last_value(node);
                self.facts.operation(node, Operator::Iterate(0), &[source])
            }
            // The grammar takes `a * b` in a list for the declaration of a pointer.
            "declaration_expression" if node.field("type").is_some_and(|it| it.kind() == "pointer_type") => {
                let left = node.field("type").map(|it| self.value_field(it, "type"));
                let sides: Vec<_> = left.into_iter().chain([self.value_field(node, "name")]).collect();
                self.facts.operation(node, symbolic("*").unwrap_or(Operator::Arithmetic), &sides)
            }
            "default_expression" if node.field("type").is_some() => {
                let written = self.type_field(node, "type");
                self.facts.operation(node, VALUE_OF, &[written])
            }
            kind => self.plain_value(node, kind),
        }
    }

    /// One whose type its syntax alone gives.
    fn plain_value(&mut self, node: Node<'_>, kind: &str) -> ExpressionId {
        let name = match kind {
            "null_literal" => NULL,
            "boolean_literal" => "Boolean",
            "character_literal" => "Char",
            "integer_literal" | "real_literal" => number_type(self.facts.text(node), kind == "real_literal"),
            "string_literal" | "verbatim_string_literal" | "raw_string_literal"
                if self.facts.text(node).ends_with('"') =>
            {
                "String"
            }
            "interpolated_string_expression" => {
                for hole in super::parts_of_kind(node, "interpolation") {
                    let is_code = |it: &Node<'_>| {
                        !matches!(it.kind(), "interpolation_brace" | "interpolation_format_clause")
                    };
                    operands(hole).into_iter().filter(is_code).for_each(|it| self.statement(it));
                }
                "String"
            }
            "typeof_expression" | "sizeof_expression" => {
                self.type_field(node, "type");
                if kind == "typeof_expression" { "Type" } else { "Int32" }
            }
            "default_expression" | "throw_expression" | "range_expression" | "with_element" => {
                self.anything(node);
                if kind == "range_expression" { "Range" } else { ANY_VALUE }
            }
            _ => {
                self.anything(node);
                return self.facts.opaque(node);
            }
        };
        self.facts.literal(node, name)
    }

    /// An array, or for `stackalloc` the span of its elements.
    fn allocated(&mut self, node: Node<'_>, operand: ExpressionId, operator: Operator) -> ExpressionId {
        let array = self.facts.operation(node, operator, &[operand]);
        if node.has_token("stackalloc") {
            self.facts.operation(node, Operator::Slice, &[array])
        } else {
            array
        }
    }

    fn cast(&mut self, node: Node<'_>, type_field: &str, value_field: &str) -> ExpressionId {
        // `(a) - b` is no cast, though the grammar takes it for one.
        let is_name =
            node.field(type_field).is_some_and(|it| matches!(it.kind(), "identifier" | "qualified_name"));
        let symbol = node
            .field("value")
            .and_then(|it| self.facts.text(it).get(..1))
            .filter(|it| is_name && "+-*&^".contains(*it));
        if let Some(operator) = symbol.and_then(symbolic) {
            let sides = [type_field, value_field].map(|it| self.value_field(node, it));
            return self.facts.operation(node, operator, &sides);
        }
        let annotation = self.type_field(node, type_field);
        let value = self.value_field(node, value_field);
        self.facts[value].context = Context::Annotated(annotation);
        self.facts.expression(node, Shape::Cast { value, annotation })
    }

    fn conditional_access(&mut self, node: Node<'_>) -> ExpressionId {
        let [before, .., chain] = operands(node)[..] else { return self.facts.opaque(node) };
        let before = self.value(before);
        let outer = self.receiver.replace(self.facts.operation(node, UNWRAP, &[before]));
        let value = self.value(chain);
        self.receiver = outer;
        self.facts.operation(node, LIFT, &[value])
    }

    fn assignment(&mut self, node: Node<'_>) -> ExpressionId {
        let Some(left) = node.field("left") else { return self.facts.opaque(node) };
        let value = self.value_field(node, "right");
        if matches!(left.kind(), "tuple_expression" | "declaration_expression") {
            self.assign_parts(left, value);
            return value;
        }
        let target = self.value(left);
        self.facts[value].context = Context::Like(target);
        self.facts.operation(node, Operator::Either, &[target])
    }

    fn operator(&mut self, node: Node<'_>) -> ExpressionId {
        let symbol = node.field("operator").or(node.child(0)).map_or("", |it| self.facts.text(it));
        let sides = self.values(node);
        let operator = match (symbol, sides.len()) {
            ("??", _) => return self.facts.enclose(node, COALESCE, &sides),
            ("++" | "--", _) => Operator::Either,
            ("*", 1) => Operator::Dereference,
            ("&", 1) => Operator::AddressOf,
            ("^", 1) => return self.facts.literal(node, "Index"),
            _ => match symbolic(symbol) {
                Some(operator) => operator,
                None => {
                    if let [left, right] = sides[..] {
                        self.facts[right].context = Context::Like(left);
                    }
                    return self.facts.literal(node, "Boolean");
                }
            },
        };
        self.facts.operation(node, operator, &sides)
    }

    fn switch_expression(&mut self, node: Node<'_>) -> ExpressionId {
        let [subject, ref arms @ ..] = operands(node)[..] else { return self.facts.opaque(node) };
        let subject = self.value(subject);
        let arm = |arm: &Node<'_>| {
            let mut parts = operands(*arm);
            let result = parts.pop()?;
            self.in_block(|this| {
                parts.into_iter().for_each(|it| this.pattern(it, subject));
                Some(this.value(result))
            })
        };
        let results: Vec<_> = arms.iter().filter(|it| !it.is_error()).filter_map(arm).collect();
        self.facts.enclose(node, Operator::Either, &results)
    }

    fn awaited(&mut self, node: Node<'_>) -> ExpressionId {
        let (task, at) = (self.last_value(node), node.start_byte());
        let awaiter = self.implied_call(task, "GetAwaiter", at..at, Vec::new());
        self.implied_member(awaiter, "IsCompleted", at, VALUES);
        let result = self.implied_call(awaiter, "GetResult", at..at, Vec::new());
        self.facts.operation(node, Operator::Await, &[result])
    }

    fn with_expression(&mut self, node: Node<'_>) -> ExpressionId {
        let [original, ref changes @ ..] = operands(node)[..] else { return self.facts.opaque(node) };
        let original = self.value(original);
        for change in changes {
            if let [name, value] = operands(*change)[..] {
                self.set_member(original, name, Some(value));
            }
        }
        self.facts.operation(node, Operator::Either, &[original])
    }

    /// The name that an element without a label takes from its value.
    fn inferred_name(&self, value: ExpressionId) -> Option<OccurrenceId> {
        match &self.facts[value].shape {
            Shape::Reference(name) => Some(*name),
            Shape::Operation(LIFT, chain) => self.inferred_name(*chain.first()?),
            _ => None,
        }
    }

    fn tuple(&mut self, node: Node<'_>) -> ExpressionId {
        let elements = node.parts();
        let mut values: Vec<_> = elements.iter().map(|it| self.argument_value(*it)).collect();
        let names = self.anonymous_type(node, Kind::Struct, |this| {
            for (element, value) in elements.iter().zip(&values) {
                let inferred =
                    this.inferred_name(*value).map(|it| this.facts[it].name.clone()).unwrap_or_default();
                let field = match element.field("name") {
                    Some(label) => this.declare(label, Kind::Field, VALUES, *element),
                    None => this.declare_implied(&inferred, Kind::Field, VALUES, *element),
                };
                this.facts[field].value = Some(*value);
            }
        });
        values.push(names);
        self.facts.enclose(node, TUPLE, &values)
    }

    /// In `new { a.B }` one token names two things, and a rename of either spells the other out.
    fn anonymous_object(&mut self, node: Node<'_>) -> ExpressionId {
        let (mut entries, mut label) = (Vec::new(), None);
        for inner in operands(node) {
            let left = inner
                .field("left")
                .filter(|it| inner.kind() == "assignment_expression" && it.kind() == "identifier");
            match left {
                Some(name) => entries.push((Some(name), inner, self.value_field(inner, "right"))),
                None if inner.kind() == "identifier"
                    && inner.next_sibling().is_some_and(|it| it.kind() == "=") =>
                {
                    label = Some(inner)
                }
                None => entries.push((label.take(), inner, self.value(inner))),
            }
        }
        let shape = self.anonymous_type(node, Kind::Class, |this| {
            for (label, entry, value) in entries {
                let field = match (label, this.inferred_name(value)) {
                    (Some(label), _) => this.declare(label, Kind::Field, VALUES, entry),
                    (None, Some(source)) => {
                        let (at, separator) = (entry.start_byte() as u32, Separator::Equals);
                        this.facts[source].form = EditForm::Hoist { to: at, separator };
                        let field = this.facts.declare(this.facts[source].span, Kind::Field, entry);
                        if let Some(own) = this.facts[field].occurrence {
                            this.facts[own].form = EditForm::Prefix { at, separator };
                        }
                        field
                    }
                    (None, None) => continue,
                };
                (this.facts[field].namespaces, this.facts[field].value) = (VALUES, Some(value));
            }
        });
        self.facts.operation(node, VALUE_OF, &[shape])
    }
}

/// The value of an integer literal, with or without a minus before it.
pub fn integer_value(text: &str) -> Option<i128> {
    let digits = text.trim_start_matches(['-', ' ']).to_ascii_lowercase().replace('_', "");
    let digits = digits.trim_end_matches(['u', 'l']);
    let size = match digits.split_at_checked(2) {
        Some(("0x", rest)) => u64::from_str_radix(rest, 16),
        Some(("0b", rest)) => u64::from_str_radix(rest, 2),
        _ => digits.parse(),
    };
    size.ok().map(|it| if text.starts_with('-') { -i128::from(it) } else { i128::from(it) })
}

fn number_type(text: &str, is_real: bool) -> &'static str {
    let has = |letter: char| text.contains([letter, letter.to_ascii_uppercase()]);
    let value = integer_value(text).unwrap_or_default();
    match (has('u'), has('l')) {
        _ if is_real && has('f') => "Single",
        _ if is_real && has('m') => "Decimal",
        _ if is_real => "Double",
        (false, false) if i32::try_from(value).is_ok() => "Int32",
        (_, false) if u32::try_from(value).is_ok() => "UInt32",
        (false, _) if i64::try_from(value).is_ok() => "Int64",
        _ => "UInt64",
    }
}
