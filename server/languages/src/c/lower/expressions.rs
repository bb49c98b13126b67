//! Expressions.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::c::vocabulary::{operator, space};
use crate::syntax::Syntax;

impl Lowerer<'_> {
    /// Lowers all the parts of a node.
    pub(super) fn expressions(&mut self, node: Node<'_>) -> Vec<ExpressionId> {
        node.parts().into_iter().map(|it| self.expression(it)).collect()
    }

    fn part(&mut self, node: Node<'_>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(part) => self.written_type(part),
            None => self.facts.opaque(node),
        }
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExpressionId {
        let mark = || node.field("operator").map_or("", |it| it.kind());
        match node.kind() {
            "identifier"
            | "type_identifier"
            | "namespace_identifier"
            | "field_identifier"
            | "qualified_identifier"
            | "template_function"
            | "template_type"
            | "dependent_name" => self.name(None, node, self.plain()),
            "null" => self.facts.literal(node, "nullptr"),
            "true" | "false" => self.facts.literal(node, "bool"),
            "number_literal" => self.facts.literal(node, number_type(self.facts.text(node))),
            "char_literal" | "string_literal" | "raw_string_literal" | "concatenated_string" => {
                self.facts.literal(node, &quoted_type(self.facts.text(node)))
            }
            "this" => self.this(node.into()),
            "field_expression" => {
                let mut object = self.part(node, "argument");
                if mark() == "->" {
                    object = self.facts.operation(self.facts[object].span, operator::ARROW, &[object]);
                }
                match node.field("field") {
                    Some(field) => self.name(Some(object), field, space::ORDINARY | space::OF_OBJECT),
                    None => self.facts.opaque(node),
                }
            }
            "call_expression" => self.call_or_cast(node),
            "subscript_expression" => {
                let collection = self.part(node, "argument");
                node.parts().into_iter().skip(1).for_each(|it| _ = self.expression(it));
                self.facts.operation(node, Operator::Index, &[collection])
            }
            "pointer_expression" => {
                self.operation(node, if mark() == "*" { Operator::Dereference } else { Operator::AddressOf })
            }
            "unary_expression" | "binary_expression" => match mark() {
                "!" | "not" | "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" | "and" | "or" => {
                    self.of_type(node, "bool")
                }
                "<<" | ">>" => self.operation(node, operator::SHIFT),
                "-" => self.operation(node, operator::MINUS),
                _ => self.operation(node, Operator::Arithmetic),
            },
            "assignment_expression" => {
                let (target, value) = (self.part(node, "left"), self.part(node, "right"));
                self.facts[value].context = Context::Like(target);
                self.facts.operation(node, operator::SAME, &[target])
            }
            "parenthesized_expression"
            | "comma_expression"
            | "update_expression"
            | "extension_expression" => {
                let last = self.expressions(node).pop();
                self.facts.operation(node, operator::SAME, last.as_slice())
            }
            "compound_statement" => self
                .scoped(node, |this| this.block_value(node))
                .unwrap_or_else(|| self.facts.literal(node, "void")),
            "conditional_expression" => {
                let parts = self.expressions(node);
                self.facts.operation(node, Operator::Either, &parts[parts.len().saturating_sub(2)..])
            }
            "cast_expression" => {
                let (annotation, value) = (self.part(node, "type"), self.part(node, "value"));
                self.facts.expression(node, Shape::Cast { value, annotation })
            }
            "sizeof_expression" | "alignof_expression" => self.of_type(node, "unsigned long"),
            "compound_literal_expression" => {
                let annotation = self.part(node, "type");
                node.field("value").map_or(annotation, |list| self.record(node, list, Some(annotation)))
            }
            "initializer_list" => self.record(node, node, None),
            "new_expression" => self.allocation(node),
            "lambda_expression" => self.lambda(node),
            "type_descriptor" | "primitive_type" | "sized_type_specifier" | "decltype" | "dependent_type" => {
                self.written_type(node)
            }
            "requires_expression" => self.scoped(node, |this| {
                let parameters = node.listed("parameters");
                parameters.into_iter().for_each(|it| _ = this.parameter(it));
                node.field("requirements").map(|it| this.expression(it));
                this.facts.literal(node, "bool")
            }),
            "ERROR" => self.facts.opaque(node),
            _ => {
                self.expressions(node);
                self.facts.opaque(node)
            }
        }
    }

    fn operation(&mut self, node: Node<'_>, operator: Operator) -> ExpressionId {
        let operands = self.expressions(node);
        self.facts.operation(node, operator, &operands)
    }

    fn of_type(&mut self, node: Node<'_>, name: &str) -> ExpressionId {
        self.expressions(node);
        self.facts.literal(node, name)
    }

    pub(super) fn this(&mut self, span: Span) -> ExpressionId {
        let around = self.facts.owner.map(|owner| self.facts.expression(span, Shape::Declared(owner)));
        self.facts.operation(span, operator::THIS, around.as_slice())
    }

    /// Lowers statements, and gives the value of the last if it has one.
    pub(super) fn block_value(&mut self, block: Node<'_>) -> Option<ExpressionId> {
        let mut statements = block.parts();
        statements.retain(|it| it.kind() != "expression_statement" || it.named_child_count() > 0);
        let last = statements.pop_if(|it| it.kind() == "expression_statement");
        statements.into_iter().for_each(|it| self.item(it, &[]));
        self.expressions(last?).pop()
    }

    fn call_or_cast(&mut self, node: Node<'_>) -> ExpressionId {
        let (Some(function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return self.facts.opaque(node);
        };
        let keyword = self.facts.text(function.field("name").unwrap_or(function));
        let is_cast = matches!(keyword, "static_cast" | "dynamic_cast" | "const_cast" | "reinterpret_cast");
        if let Some(target) = function.field("arguments").filter(|_| is_cast && self.is_cpp)
            && let (Some(annotation), Some(value)) =
                (self.template_arguments(target).pop(), self.expressions(list).pop())
        {
            return self.facts.expression(node, Shape::Cast { value, annotation });
        }
        let (callee, arguments) = (self.written_type(function), self.expressions(list));
        self.call(node, callee, arguments)
    }

    fn allocation(&mut self, node: Node<'_>) -> ExpressionId {
        node.field("placement").map(|it| self.expressions(it));
        node.field("declarator").map(|it| self.expression(it));
        let class = self.part(node, "type");
        match node.field("arguments") {
            Some(list) if list.kind() == "initializer_list" => self.record(node, list, Some(class)),
            list => {
                let arguments = list.map(|it| self.expressions(it));
                self.call(node, class, arguments.unwrap_or_default())
            }
        };
        self.facts.operation(node, operator::NEW, &[class])
    }

    /// A designator such as `.a[1].b` is lowered as that path from the record itself.
    fn record(&mut self, node: Node<'_>, list: Node<'_>, annotation: Option<ExpressionId>) -> ExpressionId {
        let record = self.facts.expression(node, Shape::Record { annotation, entries: Box::default() });
        let (mut entries, mut index) = (Vec::new(), 0u32);
        for entry in list.parts() {
            let is_designated = entry.kind() == "initializer_pair";
            let designators = if is_designated { entry.fields("designator") } else { Vec::new() };
            let key = designators
                .into_iter()
                .fold(None, |base, it| Some(self.designator(base.unwrap_or(record), it)));
            let value = if is_designated { self.part(entry, "value") } else { self.expression(entry) };
            self.facts[value].context = key.map_or(Context::Slot { parent: record, index }, Context::Like);
            // After a designator, only an array's entries can be told by their position.
            index = if is_designated { u32::MAX } else { index.saturating_add(1) };
            entries.push(Entry { key, value });
        }
        self.facts[record].shape = Shape::Record { annotation, entries: entries.into() };
        record
    }

    fn designator(&mut self, base: ExpressionId, node: Node<'_>) -> ExpressionId {
        match node.kind() {
            "field_designator" | "field_identifier" => self.reference(
                Some(base),
                node.named_child(0).unwrap_or(node),
                space::ORDINARY | space::OF_OBJECT,
            ),
            _ => {
                self.expressions(node);
                self.facts.operation(node, Operator::Index, &[base])
            }
        }
    }
}

pub(super) fn number_type(literal: &str) -> &'static str {
    let literal = literal.to_ascii_lowercase();
    let is_real = literal.contains('.') || (literal.contains('e') && !literal.contains('x'));
    // A number that `int` cannot hold has the next type that can. Only in decimal is that always signed.
    let digits = literal.trim_end_matches(['u', 'l']).replace('\'', "");
    let value =
        digits.strip_prefix("0x").map_or(digits.parse(), |it| u64::from_str_radix(it, 16)).unwrap_or(0);
    let is_wide = value > u32::MAX.into() || (value > i32::MAX as u64 && !literal.contains(['u', 'x']));
    let is_unsigned = literal.contains('u')
        || value > i64::MAX as u64
        || (value > i32::MAX as u64 && !is_wide && !literal.contains('l'));
    match (is_unsigned, literal.matches('l').count().max(is_wide.into())) {
        _ if is_real && literal.ends_with('f') => "float",
        _ if is_real => "double",
        (false, 0) => "int",
        (false, 1) => "long",
        (false, _) => "long long",
        (true, 0) => "unsigned",
        (true, 1) => "unsigned long",
        (true, _) => "unsigned long long",
    }
}

pub(super) fn quoted_type(literal: &str) -> String {
    let character = match literal.as_bytes() {
        [b'L', ..] => "wchar_t",
        [b'u', b'"' | b'\'' | b'R', ..] => "char16_t",
        [b'U', ..] => "char32_t",
        _ => "char",
    };
    format!("{character}{}", if literal.ends_with('\'') { "" } else { "*" })
}
