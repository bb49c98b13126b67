//! What stands in a file, a namespace or a class: variables, fields and typedefs, and the way to the rest.

use purlin_graph::Cause;
use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::classes::extent_with;
use super::declarators::{Declarator, DeclaredName};
use crate::c::reading::tokens::Lexed;
use crate::c::vocabulary::{flag, space};
use crate::syntax::Syntax;

/// One declaration, whose declarators share the type that it starts with.
pub(super) struct Shared<'a, 'n> {
    pub node: Node<'n>,
    pub templates: &'a [Node<'n>],
    pub is_friend: bool,
    /// The type without and with its `const`, once a declarator has lowered it.
    specified: Option<(ExpressionId, ExpressionId)>,
}

impl<'a, 'n> Shared<'a, 'n> {
    pub fn new(node: Node<'n>, templates: &'a [Node<'n>]) -> Self {
        Self { node, templates, is_friend: false, specified: None }
    }
}

impl Lowerer<'_> {
    pub(super) fn items(&mut self, list: Node<'_>) {
        list.parts().into_iter().for_each(|it| self.item(it, &[]));
    }

    pub(super) fn item<'n>(&mut self, node: Node<'n>, templates: &[Node<'n>]) {
        match node.kind() {
            "declaration"
            | "field_declaration"
            | "function_definition"
            | "type_definition"
            | "template_instantiation" => {
                self.declaration(Shared::new(node, templates));
            }
            "struct_specifier" | "union_specifier" | "class_specifier" | "enum_specifier" => {
                self.lone_type(node, templates)
            }
            "template_declaration" => {
                let lists = [templates, node.field("parameters").as_slice()].concat();
                let inner = node
                    .parts()
                    .into_iter()
                    .filter(|it| !matches!(it.kind(), "template_parameter_list" | "requires_clause"));
                inner.for_each(|it| self.item(it, &lists));
            }
            "friend_declaration" => match node.parts().last() {
                Some(&inner) if matches!(inner.kind(), "declaration" | "function_definition") => {
                    self.declaration(Shared { is_friend: true, ..Shared::new(inner, templates) });
                }
                Some(&class) => self.scoped(extent_with(templates, node), |this| {
                    this.template_parameters(templates);
                    this.qualifier(None, class);
                }),
                None => {}
            },
            "alias_declaration" | "concept_definition" => self.alias(node, templates),
            "namespace_definition" => self.namespace(node),
            "namespace_alias_definition" => self.namespace_alias(node),
            "using_declaration" => self.using(node),
            "linkage_specification" => {
                let is_c = node.field("value").is_some_and(|it| self.facts.text(it) == "\"C\"");
                let around = std::mem::replace(&mut self.is_extern_c, is_c);
                node.field("body").into_iter().for_each(|it| self.item(it, &[]));
                self.is_extern_c = around;
            }
            "declaration_list" => self.items(node),
            "access_specifier" => {
                self.visibility = match self.facts.text(node).trim_end_matches([':', ' ']) {
                    "private" => Visibility::Private,
                    "protected" => Visibility::Protected,
                    _ => Visibility::Public,
                };
            }
            _ => self.statement(node),
        }
    }

    /// The members of a union or a struct with neither a tag nor a declarator belong to what holds it.
    fn lone_type(&mut self, node: Node<'_>, templates: &[Node<'_>]) {
        match node.field("body").filter(|_| node.field("name").is_none() && node.kind() != "enum_specifier") {
            Some(_) if self.is_in_class() => {
                let id = self.facts.declare_implied("", Kind::Field, node);
                self.facts[id].modifiers |= Modifiers::EMBEDDED;
                self.facts[id].annotation = Some(self.inside(id, |this| this.tagged_type(node, &[], true)));
            }
            Some(body) => self.items(body),
            None => _ = self.tagged_type(node, templates, true),
        }
    }

    fn alias(&mut self, node: Node<'_>, templates: &[Node<'_>]) {
        let (Some(name), Some(&definition)) = (node.field("name"), node.parts().last()) else { return };
        let id = self.declare(
            name,
            Kind::TypeAlias,
            extent_with(templates, node),
            space::ORDINARY | space::SCOPES,
        );
        self.facts[id].visible_from = node.end_byte() as u32;
        self.facts[id].annotation = Some(self.inside(id, |this| {
            this.declare_generics(id, templates, None);
            this.written_type(definition)
        }));
    }

    /// Gives the last thing that it declares.
    pub(super) fn declaration(&mut self, mut shared: Shared<'_, '_>) -> Option<DeclarationId> {
        let node = shared.node;
        let mut written = node.fields("declarator");
        written.retain(|it| it.kind() != "gnu_asm_expression");
        let specifier = node.field("type");
        if let Some(tag) =
            specifier.filter(|it| it.kind().ends_with("_specifier") && it.kind() != "sized_type_specifier")
        {
            if written.is_empty() && tag.kind() != "placeholder_type_specifier" {
                self.lone_type(tag, shared.templates);
                return None;
            }
            // A body without a tag is known by the first name that is declared with it.
            if tag.field("name").is_some() && tag.field("body").is_some() {
                self.shared_type(&mut shared);
            }
        }
        let mut last = None;
        let (mut defaults, is_sole) =
            (node.fields("default_value").into_iter().peekable(), written.len() == 1);
        for (index, &outermost) in written.iter().enumerate() {
            let mut declarator = Declarator::new(Some(outermost));
            let is_own =
                |it: &Node<'_>| written.get(index + 1).is_none_or(|next| it.start_byte() < next.start_byte());
            declarator.value = declarator.value.or(defaults.next_if(is_own)).or(node.field("value"));
            last = match declarator.function {
                Some(list) if node.kind() != "type_definition" && !self.is_construction(node, list) => {
                    self.function(&mut shared, &declarator)
                }
                Some(_) if node.kind() == "type_definition" => {
                    self.variable(&mut shared, &declarator.without_function(), is_sole)
                }
                _ => self.variable(&mut shared, &declarator, is_sole),
            };
        }
        self.shared_type(&mut shared);
        node.child_of_kind("bitfield_clause").map(|it| self.expressions(it));
        last
    }

    pub(super) fn shared_type(
        &mut self,
        shared: &mut Shared<'_, '_>,
    ) -> Option<(ExpressionId, ExpressionId)> {
        shared.specified = shared.specified.or_else(|| self.specified(shared.node));
        shared.specified
    }

    pub(super) fn has_word(&self, node: Node<'_>, word: &str) -> bool {
        let is_it = |it: Node<'_>| it.byte_range().len() == word.len() && self.facts.text(it) == word;
        node.children(&mut node.walk()).any(is_it)
    }

    /// In a function, `Type name(a, b);` is hardly ever what the grammar takes it for.
    fn is_construction(&self, node: Node<'_>, function: Node<'_>) -> bool {
        let is_parameter = |it: &Node<'_>| {
            let has_keyword = it
                .field("type")
                .is_some_and(|it| it.kind().ends_with("_specifier") || it.kind() == "primitive_type");
            let is_named = it.field("declarator").is_some_and(|it| it.kind() == "identifier");
            it.child_of_kind("type_qualifier").is_some()
                || is_named
                || (has_keyword && !self.facts.text(*it).contains('('))
        };
        let parameters = function.listed("parameters");
        self.is_cpp
            && self.is_in_block()
            && node.kind() == "declaration"
            && !self.has_word(node, "extern")
            && node.field("type").is_some_and(|it| self.facts.text(it) != "void")
            && !parameters.is_empty()
            && !parameters.iter().any(is_parameter)
    }

    fn variable(
        &mut self,
        shared: &mut Shared<'_, '_>,
        declarator: &Declarator<'_>,
        is_sole: bool,
    ) -> Option<DeclarationId> {
        let (node, name) = (shared.node, declarator.name.as_ref()?);
        if name.own.kind() == "structured_binding_declarator" {
            let value = declarator.value.map(|it| self.initialiser(it))?;
            self.bindings(name.own, value);
            return None;
        }
        let (is_static, is_extern) = (self.has_word(node, "static"), self.has_word(node, "extern"));
        let (kind, spaces) = match node.kind() {
            "type_definition" => (Kind::TypeAlias, space::ORDINARY | space::SCOPES),
            _ if self.is_in_class() || !name.qualifiers.is_empty() => (Kind::Field, space::ORDINARY),
            _ if self.has_word(node, "constexpr") => (Kind::Constant, space::ORDINARY),
            _ => (Kind::Variable, space::ORDINARY),
        };
        let id = self.declare(name.own, kind, extent_with(shared.templates, node), spaces);
        let mut modifiers = self.linkage(is_static);
        modifiers.set(Modifiers::ANNOUNCED, is_extern && declarator.value.is_none());
        self.facts[id].modifiers = modifiers;
        if kind == Kind::TypeAlias {
            self.facts[id].visible_from = name.own.end_byte() as u32;
        }
        self.inside(id, |this| {
            this.declare_generics(id, shared.templates, Some(name));
            let specified = this.shared_type(shared);
            let annotation = specified.map(|it| this.wrap(it.1, declarator));
            this.facts[id].annotation = annotation;
            this.attach(id, name, node.into());
            // The type's name stands for the constructor that the declarator calls.
            let class = specified.filter(|it| is_sole && Some(it.1) == annotation).map(|it| it.0);
            this.facts[id].value = this.value_of(declarator, class, annotation, node.into());
        });
        Some(id)
    }

    pub(super) fn linkage(&self, is_static: bool) -> Modifiers {
        let mut modifiers = Modifiers::empty();
        modifiers.set(if self.is_in_class() { Modifiers::STATIC } else { flag::INTERNAL }, is_static);
        modifiers.set(flag::EXTERN_C, self.is_extern_c);
        modifiers
    }

    fn value_of(
        &mut self,
        declarator: &Declarator<'_>,
        class: Option<ExpressionId>,
        annotation: Option<ExpressionId>,
        span: Span,
    ) -> Option<ExpressionId> {
        let arguments = match (declarator.function.and_then(|it| it.field("parameters")), declarator.value) {
            (Some(list), _) => {
                let mut lexed = Lexed::from(self.facts.source(), list.byte_range());
                lexed.mark_keywords(true);
                self.loose_arguments(&lexed.code, Cause::UnsupportedSyntax)
            }
            (None, Some(list)) if list.kind() == "argument_list" => self.expressions(list),
            (None, value) => {
                let value = self.expression(value?);
                self.facts[value].context = annotation.map_or(Context::None, Context::Annotated);
                return Some(value);
            }
        };
        let first = arguments.first().copied();
        class.map(|class| self.call(span, class, arguments));
        first
    }

    /// `(value)` and `{value}` as well as `= value`.
    fn initialiser(&mut self, node: Node<'_>) -> ExpressionId {
        match node.parts()[..] {
            [only] if matches!(node.kind(), "argument_list" | "initializer_list") => self.expression(only),
            _ => self.expression(node),
        }
    }

    /// `auto [a, b]`.
    pub(super) fn bindings(&mut self, pattern: Node<'_>, whole: ExpressionId) {
        for (name, position) in pattern.parts().into_iter().zip(0..) {
            let id = self.declare(name, Kind::Variable, name, space::ORDINARY);
            self.facts[id].value = Some(self.facts.operation(name, Operator::Part(position), &[whole]));
        }
    }
}

pub(super) fn last_qualifier<'n>(name: &DeclaredName<'n>) -> Option<Node<'n>> {
    name.qualifiers.last().map(|it| DeclaredName::new(*it).own)
}
