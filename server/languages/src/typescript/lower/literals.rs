//! Object literals, and JSX elements, which are calls with a literal of attributes.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::patterns::{AFTER_KEY, before_variable};
use super::{Lowerer, This, first_part, is_function};
use crate::syntax::Syntax;
use crate::typescript::vocabulary::*;

impl<'t> Lowerer<'t> {
    /// In the literal that a module exports, `{ name }` exports the name itself.
    pub(super) fn object(&mut self, node: Node<'t>, is_exported: bool) -> ExpressionId {
        self.doc.clear();
        let (literal, expression) = self.nameless(Kind::Struct, node);
        let value = Some(self.facts.operation(node, LITERAL_THIS, &[expression]));
        let this = This { value, holder: Some(expression), ..This::default() };
        self.inside(literal, |lowerer| {
            lowerer.facts.open(ScopeKind::Members);
            for entry in node.parts() {
                lowerer.read_doc(entry);
                match entry.kind() {
                    "shorthand_property_identifier" if is_exported => {
                        let value = lowerer.name(entry, ANY_MEANING);
                        lowerer.alias(None, value, entry);
                    }
                    _ => lowerer.entry(literal, entry, this),
                }
                lowerer.doc.clear();
            }
        });
        expression
    }

    fn entry(&mut self, literal: DeclarationId, entry: Node<'t>, this: This) {
        match (entry.kind(), entry.field("key").or(entry.field("name"))) {
            ("spread_element", _) => self.spread(literal, entry),
            ("shorthand_property_identifier", _) => {
                let variable = self.name(entry, Namespaces::VALUES);
                self.facts.adjust(variable, |it| it.form = AFTER_KEY);
                let value = self.narrowed(variable);
                let field = self.declare(entry, Kind::Field, entry);
                if let Some(token) = self.facts[field].occurrence {
                    self.facts[token].form = before_variable(entry);
                }
                self.fill(field, value);
            }
            ("method_definition", Some(key)) if entry.has_token("get") || entry.has_token("set") => {
                let accessor = self.declare_member(key, Kind::Method, entry);
                self.signature(accessor, entry, this);
            }
            ("pair" | "method_definition", Some(key)) => {
                let value = entry.field("value").unwrap_or(entry);
                let is_method = entry.kind() != "pair" || is_function(value);
                let field =
                    self.declare_member(key, if is_method { Kind::Method } else { Kind::Field }, entry);
                self.inside(field, |lowerer| {
                    lowerer.facts[field].annotation = lowerer.doc_annotation();
                    if value.kind() != "pair" {
                        let value = lowerer.value_of_member(value, this);
                        lowerer.fill(field, value);
                    }
                });
            }
            _ => {}
        }
    }

    fn spread(&mut self, literal: DeclarationId, spread: Node<'t>) {
        let value = self.last_of(spread);
        self.facts[value].context = Context::Returned { function: literal, index: None };
        self.facts[literal].supertypes.push(value);
    }

    fn fill(&mut self, field: DeclarationId, value: ExpressionId) {
        self.facts[field].value = Some(value);
        self.facts[value].context = match self.facts[field].annotation {
            Some(annotation) => Context::Annotated(annotation),
            None => Context::Returned { function: field, index: None },
        };
    }

    pub(super) fn element(&mut self, node: Node<'t>) -> ExpressionId {
        let opening = node.field("open_tag").unwrap_or(node);
        let component = match opening.field("name") {
            Some(name) => self.tag_name(name),
            None => self.facts.constant(opening, "\""),
        };
        self.facts.adjust(component, |it| it.role = Role::Call);
        let component = self.instantiated(component, opening);
        let (literal, attributes) = self.nameless(Kind::Struct, opening);
        self.facts[literal].modifiers.insert(MARKUP);
        self.inside(literal, |this| {
            this.facts.open(ScopeKind::Members);
            for attribute in opening.fields("attribute") {
                this.attribute(literal, attribute);
            }
            if opening != node {
                this.children(node);
            }
        });
        if let Some(name) = node.field("close_tag").and_then(|tag| tag.field("name")) {
            self.tag_name(name);
        }
        let callee = self.facts.operation(opening, ELEMENT, &[component]);
        self.call_with(node, callee, &[attributes])
    }

    /// A tag in lower case is an element of the host, whatever variables there are.
    fn tag_name(&mut self, name: Node<'t>) -> ExpressionId {
        let text = self.facts.text(name);
        if name.kind() == "member_expression" || !text.starts_with(|first: char| first.is_ascii_lowercase()) {
            return self.reference(name);
        }
        self.inert(name);
        self.facts.constant(name, format!("\"{text}"))
    }

    /// Records identifiers that can name nothing of the project.
    pub(super) fn inert(&mut self, node: Node<'t>) {
        match &node.parts()[..] {
            [] => drop(self.name(node, Namespaces::LABELS)),
            parts => parts.iter().for_each(|part| self.inert(*part)),
        }
    }

    fn attribute(&mut self, literal: DeclarationId, attribute: Node<'t>) {
        match attribute.parts()[..] {
            [spread] if spread.kind() == "spread_element" => self.spread(literal, spread),
            [name, ref value @ ..] if attribute.kind() == "jsx_attribute" => {
                if name.kind() == "jsx_namespace_name" {
                    self.inert(name);
                }
                let field = self.declare(name, Kind::Field, attribute);
                let value = match value.first() {
                    Some(value) => self.expression(*value),
                    None => self.facts.constant(name, "true"),
                };
                self.fill(field, value);
            }
            _ => {}
        }
    }

    fn children(&mut self, element: Node<'t>) {
        let is_child = |part: &Node<'t>| match part.kind() {
            "jsx_opening_element" | "jsx_closing_element" => false,
            "jsx_text" => !self.facts.text(*part).trim().is_empty(),
            "jsx_expression" => first_part(*part).is_some(),
            _ => true,
        };
        let children: Vec<_> = element.parts().into_iter().filter(is_child).collect();
        let Some(&first) = children.first() else { return };
        let field = self.facts.declare_implied("children", Kind::Field, first);
        let lower = |child: Node<'t>| match child.kind() {
            "jsx_text" | "html_character_reference" => self.facts.literal(child, "string"),
            _ => self.expression(child),
        };
        let value = match children.into_iter().map(lower).collect::<Vec<_>>()[..] {
            [only] => only,
            ref several => self.facts.enclose(element, LIST, several),
        };
        self.fill(field, value);
    }
}
