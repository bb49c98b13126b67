//! Expressions.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, This, first_part, is_function, unquoted};
use crate::syntax::Syntax;
use crate::typescript::is_identifier;
use crate::typescript::vocabulary::*;

impl<'t> Lowerer<'t> {
    pub(super) fn expression_in(&mut self, node: Node<'t>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(child) => self.expression(child),
            None => self.facts.opaque(node),
        }
    }

    /// Lowers all parts, and gives the last.
    pub(super) fn last_of(&mut self, node: Node<'t>) -> ExpressionId {
        let parts: Vec<_> = node.parts().into_iter().map(|part| self.expression(part)).collect();
        parts.last().copied().unwrap_or_else(|| self.facts.opaque(node))
    }

    pub(super) fn expression(&mut self, node: Node<'t>) -> ExpressionId {
        match node.kind() {
            "identifier" | "member_expression" | "subscript_expression" | "this" => {
                let reference = self.reference(node);
                self.narrowed(reference)
            }
            "super" => match self.this.base {
                Some(base) => {
                    self.facts.operation(node, if self.this.is_static { SAME } else { INSTANCE }, &[base])
                }
                None => self.any(node),
            },
            "string" => self.string(node),
            "number" | "true" | "false" => self.facts.constant(node, self.facts.text(node)),
            "null" | "undefined" => self.facts.literal(node, "undefined"),
            "regex" => self.facts.literal(node, "RegExp"),
            "meta_property" => self.facts.literal(node, "ImportMeta"),
            "template_string" => {
                self.substitutions(node);
                self.facts.literal(node, "string")
            }
            "call_expression" => self.call(node),
            "new_expression" => {
                let class = self.expression_in(node, "constructor");
                self.construction(node, class)
            }
            "arrow_function" | "function_expression" | "generator_function" => {
                self.function_value(node, |_, _| This::default())
            }
            "class" => self.class(node),
            "object" => self.object(node, false),
            "array" => {
                self.doc.clear();
                let elements: Vec<_> = node.parts().into_iter().map(|part| self.expression(part)).collect();
                self.facts.enclose(node, LIST, &elements)
            }
            "jsx_element" | "jsx_self_closing_element" => self.element(node),
            "assignment_expression" => self.assignment(node),
            "augmented_assignment_expression" => {
                let sides = ["left", "right"].map(|side| self.expression_in(node, side));
                if ["||=", "&&=", "??="].iter().any(|it| node.has_token(it)) {
                    self.facts[sides[1]].context = Context::Like(sides[0]);
                }
                self.facts.operation(node, SAME, &sides[..1])
            }
            "binary_expression" => self.binary(node),
            "unary_expression" | "update_expression" => self.unary(node),
            "ternary_expression" => {
                let condition = self.expression_in(node, "condition");
                let branches = [("consequence", true), ("alternative", false)].map(|(field, truth)| {
                    self.guarded(Some((condition, truth)), |this| this.expression_in(node, field))
                });
                self.facts.enclose(node, Operator::Either, &branches)
            }
            "await_expression" | "spread_element" => {
                let operand = self.last_of(node);
                self.facts.enclose(
                    node,
                    if node.kind() == "spread_element" { SPREAD } else { Operator::Await },
                    &[operand],
                )
            }
            "yield_expression" => self.yielded(node),
            "as_expression" | "satisfies_expression" | "type_assertion" => self.cast(node),
            "instantiation_expression" => {
                let generic = first_part(node).map(|it| self.expression(it));
                let generic = generic.unwrap_or_else(|| self.facts.opaque(node));
                self.instantiated(generic, node)
            }
            "parenthesized_expression" => {
                let annotation = self.inline_type(node.start_byte());
                let value = self.last_of(node);
                annotation.map_or(value, |annotation| self.asserted(node, value, annotation))
            }
            "non_null_expression"
            | "sequence_expression"
            | "computed_property_name"
            | "decorator"
            | "jsx_expression"
            | "template_substitution"
            | "expression_statement" => self.last_of(node),
            "ERROR" => {
                self.wreckage(node);
                self.facts.opaque(node)
            }
            _ => self.facts.opaque(node),
        }
    }

    /// A name, a member or `this`, before any narrowing.
    pub(super) fn reference(&mut self, node: Node<'t>) -> ExpressionId {
        if self.is_exports(node) {
            return self.own_exports(node);
        }
        // After `typeof`, the grammar lets a member inherit the fields of its object.
        let last = node.parts().pop().filter(|_| node.named_child_count() > 1);
        match (node.kind(), last) {
            ("identifier", _) => self.qualified(node, Namespaces::VALUES),
            ("this", _) => {
                let value = self.this.value.unwrap_or_else(|| self.any(node));
                self.facts.operation(node, THIS, &[value])
            }
            ("member_expression", Some(name)) => {
                let base = self.expression_in(node, "object");
                self.member(base, name, Namespaces::VALUES)
            }
            ("subscript_expression", Some(index)) => {
                let base = self.expression_in(node, "object");
                if index.kind() == "string" {
                    let member = self.member(base, unquoted(index), Namespaces::VALUES);
                    self.facts[member].span = node.into();
                    return member;
                }
                let index = self.expression(index);
                self.facts.operation(node, Operator::Index, &[base, index])
            }
            ("member_expression" | "subscript_expression", None) => self.facts.opaque(node),
            _ => self.expression(node),
        }
    }

    /// A string may be the key of a member. It is a mention unless its context says so.
    fn string(&mut self, node: Node<'t>) -> ExpressionId {
        let text = self.facts.text(unquoted(node));
        let constant = self.facts.constant(node, format!("\"{text}"));
        if !self.is_outline && is_identifier(text) {
            self.facts.occurrence(unquoted(node), Meaning::Key(constant), Role::Documentation);
        }
        constant
    }

    fn substitutions(&mut self, template: Node<'t>) -> Vec<ExpressionId> {
        let placeholders = template.parts().into_iter().filter(|part| part.kind() == "template_substitution");
        placeholders.map(|part| self.expression(part)).collect()
    }

    fn call(&mut self, node: Node<'t>) -> ExpressionId {
        if let Some(module) = self.loaded_module(node) {
            return module;
        }
        if let Some(object) = self.derived_object(node) {
            return object;
        }
        if let (Some("super"), Some(base)) = (node.field("function").map(|it| it.kind()), self.this.base) {
            let class = self.facts.operation(node.field("function").unwrap_or(node), SAME, &[base]);
            return self.construction(node, class);
        }
        self.doc.clear();
        let callee = self.bound_to_this(node).unwrap_or_else(|| self.expression_in(node, "function"));
        self.facts.adjust(self.unnarrowed(callee), |it| it.role = Role::Call);
        let callee = self.instantiated(callee, node);
        let call = match self.test_case(node) {
            Some(test) => self.inside(test, |this| this.with_arguments(callee, node)),
            None => self.with_arguments(callee, node),
        };
        self.inheritance(node, call);
        self.pushed(node, call);
        call
    }

    /// A test has no name but its title, so that is declared, with its quotes.
    fn test_case(&mut self, call: Node<'t>) -> Option<DeclarationId> {
        let callee = call.field("function")?;
        let is_runner = matches!(self.facts.text(callee.field("object").unwrap_or(callee)), "it" | "test");
        let arguments = call.field("arguments").filter(|_| is_runner)?.parts();
        let title = arguments.first().filter(|it| matches!(it.kind(), "string" | "template_string"))?;
        arguments.iter().find(|it| is_function(**it))?;
        let here = std::mem::replace(&mut self.facts.scope, ScopeId::FILE);
        let test = self.facts.declare(*title, Kind::Function, call);
        self.facts.scope = here;
        self.facts[test].namespaces = Namespaces::empty();
        self.facts[test].modifiers.insert(Modifiers::TEST);
        Some(test)
    }

    fn construction(&mut self, node: Node<'t>, class: ExpressionId) -> ExpressionId {
        self.doc.clear();
        let named = self.facts.adjust(self.unnarrowed(class), |it| it.role = Role::Call);
        let span = self.facts[named].span;
        let token = self.facts.occurrence_of(named).map_or(span, |it| it.span);
        let constructor = self.member(class, token, UNSPOKEN);
        self.facts.adjust(constructor, |it| (it.name, it.role) = ("constructor".into(), Role::Call));
        let class = self.instantiated(class, node);
        let callee = self.facts.operation(span, NEW, &[class]);
        self.with_arguments(callee, node)
    }

    fn with_arguments(&mut self, callee: ExpressionId, node: Node<'t>) -> ExpressionId {
        let values = match node.field("arguments") {
            Some(template) if template.kind() == "template_string" => {
                let strings = self.facts.literal(template, "TemplateStringsArray");
                [strings].into_iter().chain(self.substitutions(template)).collect()
            }
            Some(list) => list.parts().into_iter().map(|part| self.expression(part)).collect(),
            None => Vec::new(),
        };
        self.call_with(node, callee, &values)
    }

    pub(super) fn call_with(
        &mut self,
        node: Node<'t>,
        callee: ExpressionId,
        values: &[ExpressionId],
    ) -> ExpressionId {
        let is_spread = |value: ExpressionId| matches!(self.facts[value].shape, Shape::Operation(SPREAD, _));
        let arguments =
            values.iter().map(|&value| Argument { value, label: None, is_spread: is_spread(value) });
        self.facts.expression(node, Shape::Call { callee, arguments: arguments.collect() })
    }

    fn binary(&mut self, node: Node<'t>) -> ExpressionId {
        let operator = node.field("operator").map_or("", |it| it.kind());
        let private = node.field("left").filter(|it| it.kind() == "private_property_identifier");
        let left = self.expression_in(node, "left");
        let known = match operator {
            "&&" => Some((left, true)),
            "||" => Some((left, false)),
            _ => None,
        };
        let sides = [left, self.guarded(known, |this| this.expression_in(node, "right"))];
        if let Some(name) = private {
            self.name(name, Namespaces::VALUES);
        }
        match operator {
            "&&" => self.facts.enclose(node, AND, &sides),
            "||" | "??" => self.facts.enclose(node, OR, &sides),
            "==" | "===" => self.facts.enclose(node, EQUALS, &sides),
            "!=" | "!==" => {
                let equals = self.facts.enclose(node, EQUALS, &sides);
                self.facts.operation(node, NOT, &[equals])
            }
            "instanceof" => self.facts.operation(node, INSTANCE_OF, &sides),
            "in" => self.facts.enclose(node, IN, &sides),
            "<" | "<=" | ">" | ">=" => self.facts.literal(node, "boolean"),
            "+" => self.facts.operation(node, Operator::Arithmetic, &sides),
            _ => self.facts.literal(node, "number"),
        }
    }

    fn unary(&mut self, node: Node<'t>) -> ExpressionId {
        let operand = self.expression_in(node, "argument");
        match node.field("operator").map_or("", |it| it.kind()) {
            "!" => self.facts.operation(node, NOT, &[operand]),
            "typeof" => self.facts.operation(node, TYPE_NAME, &[operand]),
            "void" => self.facts.literal(node, "undefined"),
            "delete" => self.facts.literal(node, "boolean"),
            _ => self.facts.literal(node, "number"),
        }
    }

    fn yielded(&mut self, node: Node<'t>) -> ExpressionId {
        if let Some(operand) = first_part(node) {
            let mut value = self.expression(operand);
            if node.has_token("*") {
                value = self.facts.operation(node, Operator::Iterate(0), &[value]);
            }
            self.give_out(value);
        }
        self.any(node)
    }

    fn cast(&mut self, node: Node<'t>) -> ExpressionId {
        let mut parts = node.parts();
        if node.kind() == "type_assertion" {
            parts.reverse();
        }
        let Some(value) = parts.first().map(|it| self.expression(*it)) else {
            return self.facts.opaque(node);
        };
        let written = parts.get(1).filter(|it| !matches!(self.facts.text(**it), "const" | "<const>"));
        let Some(annotation) = written.map(|it| self.written_type(*it)) else {
            return self.facts.enclose(node, Operator::Either, &[value]);
        };
        if node.kind() != "satisfies_expression" {
            return self.asserted(node, value, annotation);
        }
        self.facts[value].context = Context::Annotated(annotation);
        self.facts.operation(node, SAME, &[value])
    }

    fn asserted(&mut self, node: Node<'t>, value: ExpressionId, annotation: ExpressionId) -> ExpressionId {
        self.facts[value].context = Context::Annotated(annotation);
        self.facts.expression(node, Shape::Cast { value, annotation })
    }
}
