//! Declarators: the name inside one, and the type that it wraps around the name.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::c::vocabulary::form;
use crate::syntax::Syntax;

#[derive(Default)]
pub(super) struct Declarator<'n> {
    /// From the outside in: pointers, references, arrays and parameter lists, but for `function`.
    layers: Vec<Node<'n>>,
    /// The parameter list next to the name, which makes it a function's.
    pub function: Option<Node<'n>>,
    pub name: Option<DeclaredName<'n>>,
    pub value: Option<Node<'n>>,
    pub is_pack: bool,
}

/// `A::B<T>::name<int>`.
pub(super) struct DeclaredName<'n> {
    pub qualifiers: Vec<Node<'n>>,
    pub own: Node<'n>,
    pub arguments: Option<Node<'n>>,
}

impl<'n> DeclaredName<'n> {
    pub fn new(node: Node<'n>) -> Self {
        let mut name = Self { qualifiers: Vec::new(), own: node, arguments: None };
        while let Some(inner) =
            name.own.field("name").or(name.own.named_child(0).filter(|_| name.own.kind() == "dependent_name"))
        {
            // `Foo ::bar` is taken for a type and a qualified name with its colons missing.
            name.qualifiers.extend(name.own.field("scope"));
            name.arguments = name.own.field("arguments");
            name.own = inner;
        }
        name
    }
}

impl<'n> Declarator<'n> {
    pub fn new(outermost: Option<Node<'n>>) -> Self {
        let (mut declarator, mut next) = (Self::default(), outermost);
        while let Some(node) = next {
            next = node.field("declarator");
            let last_part = || {
                node.parts()
                    .into_iter()
                    .find(|it| !matches!(it.kind(), "ms_call_modifier" | "attribute_declaration"))
            };
            match node.kind().trim_start_matches("abstract_") {
                "init_declarator" => declarator.value = node.field("value"),
                "pointer_declarator"
                | "pointer_type_declarator"
                | "array_declarator"
                | "function_declarator" => {
                    declarator.layers.push(node);
                }
                "reference_declarator" => {
                    declarator.layers.push(node);
                    next = last_part();
                }
                "parenthesized_declarator" | "attributed_declarator" => next = last_part(),
                "variadic_declarator" => (declarator.is_pack, next) = (true, last_part()),
                _ => {
                    let name = DeclaredName::new(node);
                    next = name.own.field("declarator");
                    declarator.name = Some(name);
                }
            }
        }
        let is_list = |it: &mut Node<'_>| it.kind().ends_with("function_declarator");
        declarator.function = declarator.layers.pop_if(is_list);
        declarator
    }

    /// Says that it declares no function: its parameter list is part of its type.
    pub fn without_function(mut self) -> Self {
        self.layers.extend(self.function.take());
        self
    }
}

impl Lowerer<'_> {
    /// The type of the name, or the function's result.
    pub(super) fn wrap(&mut self, specified: ExpressionId, declarator: &Declarator<'_>) -> ExpressionId {
        let start = self.facts[specified].span.start;
        declarator.layers.iter().fold(specified, |inner, &layer| {
            let mark = layer.child(0).map_or(layer.into(), Span::from);
            let span = Span { start: start.min(mark.start), end: mark.end };
            match layer.kind().trim_start_matches("abstract_") {
                "function_declarator" => self.signature(layer, inner),
                "reference_declarator" if self.facts.text(mark) == "&&" => {
                    self.compound(span, form::RVALUE, &[inner])
                }
                "reference_declarator" => self.compound(span, form::REFERENCE, &[inner]),
                "array_declarator" => {
                    layer.field("size").filter(Node::is_named).map(|it| self.expression(it));
                    self.compound(self.facts[inner].span, Form::Array, &[inner])
                }
                _ => self.compound(span, Form::Pointer, &[inner]),
            }
        })
    }

    fn signature(&mut self, list: Node<'_>, result: ExpressionId) -> ExpressionId {
        let id = self.facts.declare_implied("", Kind::Signature, list);
        self.facts[id].annotation = Some(result);
        self.inside(id, |this| {
            this.open(ScopeKind::Local, list);
            this.parameters(id, list);
        });
        self.facts.expression(self.facts[result].span, Shape::Declared(id))
    }

    /// Lowers the `A::B` before a declared name, and enters its scope. It must follow the template's
    /// parameters, which it may use.
    pub(super) fn attach(&mut self, id: DeclarationId, name: &DeclaredName<'_>, span: Span) {
        let qualifier = name.qualifiers.iter().fold(None, |base, part| Some(self.qualifier(base, *part)));
        if let (Some(qualifier), Some(last)) = (qualifier, name.qualifiers.last()) {
            let owner = self.facts.text(DeclaredName::new(*last).own);
            let fact = &mut self.facts[id];
            (fact.attached_to, fact.namespaces) = (Some(owner.into()), Namespaces::empty());
            fact.attributes.push(qualifier);
            self.borrow_scope(qualifier, Span { start: name.own.start_byte() as u32, end: span.end });
        }
        if let Some(list) = name.arguments {
            let arguments = self.template_arguments(list);
            self.facts[id].attributes.extend(arguments);
            self.specialise(id);
        }
    }

    pub(super) fn specialise(&mut self, id: DeclarationId) {
        self.facts[id].modifiers |= crate::c::vocabulary::flag::SPECIALISED;
        self.facts[id].namespaces = Namespaces::empty();
    }
}
