//! Written types, and names with their qualifiers and template arguments.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::declarators::Declarator;
use crate::c::reading::tokens::is_keyword;
use crate::c::types::built_in_form;
use crate::c::vocabulary::{form, operator, space};
use crate::syntax::Syntax;

impl Lowerer<'_> {
    /// The type that a declaration starts with, without and with its `const`.
    pub(super) fn specified(&mut self, holder: Node<'_>) -> Option<(ExpressionId, ExpressionId)> {
        let written = self.written_type(holder.field("type")?);
        let is_const = |it: &Node<'_>| {
            it.kind() == "type_qualifier" && matches!(self.facts.text(*it), "const" | "constexpr")
        };
        let Some(word) = holder.children(&mut holder.walk()).find(is_const).map(Span::from) else {
            return Some((written, written));
        };
        let span = self.facts[written].span;
        let span = Span { start: span.start.min(word.start), end: span.end.max(word.end) };
        Some((written, self.compound(span, form::CONST, &[written])))
    }

    pub(super) fn written_type(&mut self, node: Node<'_>) -> ExpressionId {
        let text = self.facts.text(node);
        match node.kind() {
            "type_descriptor" => {
                let specified = self.specified(node).map_or_else(|| self.facts.opaque(node), |it| it.1);
                self.wrap(specified, &Declarator::new(node.field("declarator")).without_function())
            }
            "primitive_type" if !is_keyword(text, self.is_cpp) => self.reference(None, node, self.plain()),
            "primitive_type" | "sized_type_specifier" => {
                let named = node.field("type").filter(|it| !is_keyword(self.facts.text(*it), self.is_cpp));
                named.map(|it| self.reference(None, it, self.plain()));
                self.compound(node, built_in_form(text), &[])
            }
            "struct_specifier" | "union_specifier" | "class_specifier" | "enum_specifier" => {
                self.tagged_type(node, &[], false)
            }
            "placeholder_type_specifier" | "auto" => {
                node.field("constraint").map(|it| self.written_type(it));
                self.compound(node, form::AUTO, &[])
            }
            "decltype" if node.child_of_kind("auto").is_some() => self.compound(node, form::AUTO, &[]),
            "decltype" => {
                let operands = self.expressions(node);
                self.facts.operation(node, operator::TYPE_OF, &operands)
            }
            "dependent_type" | "trailing_return_type" => match node.parts().first() {
                Some(inner) => self.written_type(*inner),
                None => self.facts.opaque(node),
            },
            "macro_type_specifier" => {
                let Some(name) = node.field("name") else { return self.facts.opaque(node) };
                let callee = self.reference(None, name, self.plain());
                let arguments = node.field("type").map(|it| self.written_type(it));
                self.call(node, callee, arguments.into_iter().collect())
            }
            _ => self.expression(node),
        }
    }

    /// A name that may have qualifiers and template arguments. Its last part is among `spaces`.
    pub(super) fn name(
        &mut self,
        base: Option<ExpressionId>,
        node: Node<'_>,
        spaces: Namespaces,
    ) -> ExpressionId {
        match (node.kind(), node.field("name")) {
            ("qualified_identifier", Some(name)) => {
                let scope = match node.field("scope") {
                    Some(scope) => self.qualifier(base, scope),
                    None => self.facts.operation(node, operator::GLOBAL, &[]),
                };
                self.name(Some(scope), name, spaces - space::OF_OBJECT)
            }
            ("template_type" | "template_function" | "template_method", Some(name)) => {
                let generic = self.name(base, name, spaces);
                let arguments = node.field("arguments").map(|it| self.template_arguments(it));
                let span = Span { start: self.facts[generic].span.start, end: node.end_byte() as u32 };
                self.instantiation(span, generic, arguments.unwrap_or_default())
            }
            ("dependent_name", _) => match node.parts().first() {
                Some(inner) => self.name(base, *inner, spaces),
                None => self.facts.opaque(node),
            },
            ("nested_namespace_specifier", _) => {
                let parts = node.parts().into_iter();
                parts
                    .fold(base, |base, it| Some(self.qualifier(base, it)))
                    .unwrap_or_else(|| self.facts.opaque(node))
            }
            ("destructor_name", _) => {
                node.named_child(0).map(|it| self.qualifier(base, it));
                self.facts.literal(node, "void")
            }
            _ if node.named_child_count() == 0 => self.reference(base, node, spaces),
            _ => self.facts.opaque(node),
        }
    }

    /// What stands before `::`.
    pub(super) fn qualifier(&mut self, base: Option<ExpressionId>, node: Node<'_>) -> ExpressionId {
        match node.kind() {
            "decltype" => self.written_type(node),
            _ => self.name(base, node, space::SCOPES | space::MACROS),
        }
    }

    pub(super) fn template_arguments(&mut self, list: Node<'_>) -> Vec<ExpressionId> {
        let argument = |this: &mut Self, node: Node<'_>| match node.kind() {
            "number_literal" | "true" | "false" => this.facts.constant(node, this.facts.text(node)),
            _ => this.written_type(node),
        };
        list.parts().into_iter().map(|it| argument(self, it)).collect()
    }

    /// Declares the parameters of `template <...>` lists, and gives those of the last.
    pub(super) fn template_parameters(&mut self, lists: &[Node<'_>]) -> Vec<DeclarationId> {
        let mut generics = Vec::new();
        for list in lists {
            generics = list.parts().into_iter().map(|it| self.template_parameter(it)).collect();
        }
        generics
    }

    fn template_parameter(&mut self, node: Node<'_>) -> DeclarationId {
        if let (Some(list), Some(&own)) = (node.field("parameters"), node.parts().last()) {
            self.scoped(list, |this| this.template_parameters(&[list]));
            return self.template_parameter(own);
        }
        let declarator = Declarator::new(node.field("declarator")).without_function();
        let name = match node.field("type") {
            Some(_) => declarator.name.as_ref().map(|it| it.own),
            None if node.kind().starts_with("optional") => node.field("name"),
            None => node.child_of_kind("type_identifier"),
        };
        let id = match name.filter(|it| !self.facts.text(*it).trim().is_empty()) {
            Some(name) => {
                self.declare(name, Kind::TypeParameter, node, space::ORDINARY | space::SCOPES | space::TAGS)
            }
            None => self.facts.declare_implied("", Kind::TypeParameter, node),
        };
        let annotation = self.specified(node).map(|it| self.wrap(it.1, &declarator));
        let default =
            node.field("default_type").or(node.field("default_value")).map(|it| self.written_type(it));
        let fact = &mut self.facts[id];
        (fact.annotation, fact.value) = (annotation, default);
        fact.modifiers.set(Modifiers::VARIADIC, node.kind().starts_with("variadic"));
        id
    }
}

/// `operator ==` and `operator==` are one name.
pub(super) fn operator_name(written: &str) -> Name {
    written.split_whitespace().collect::<String>().into()
}
