//! Classes, interfaces, traits and enums, and all their members but methods.

use std::collections::BTreeMap;

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::docblocks::Doc;
use super::functions::Body;
use super::{Lowerer, start_of};
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

pub struct Class {
    pub declaration: DeclarationId,
    /// What its own code puts into each property.
    pub assigned: BTreeMap<Name, Vec<ExpressionId>>,
    /// Whether its name or its parent's says that it holds tests.
    pub is_test_case: bool,
}

impl<'t> Lowerer<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) -> DeclarationId {
        let kind = match node.kind() {
            "interface_declaration" => Kind::Interface,
            "trait_declaration" => Kind::Trait,
            "enum_declaration" => Kind::Enum,
            _ => Kind::Class,
        };
        // `static` is a type parameter that each call fills in. It is not the class's own, or every
        // mention of the class would take on an argument for it.
        let late = self.facts.declare_implied("static", Kind::TypeParameter, start_of(node));
        self.facts[late].namespaces = NOTHING;
        let class = match node.field("name") {
            Some(name) => self.declare(name, kind, CLASSES, node),
            None => self.facts.declare_implied("", kind, node),
        };
        let bound = self.facts.expression(start_of(node), Shape::Declared(class));
        self.facts[late].supertypes.push(bound);
        self.facts[class].receiver = Some(late);
        self.modifiers(class, node);

        let parent = node.part("base_clause").map_or("", |it| self.facts.text(it));
        let is_test_case = kind == Kind::Trait
            || [parent, &self.facts[class].name]
                .iter()
                .any(|it| it.ends_with("Test") || it.contains("TestCase"));
        let outer = self.class.replace(Class { declaration: class, assigned: BTreeMap::new(), is_test_case });
        self.within(Some(class), self.outer_scope, |this| this.class_body(class, node));
        for (name, values) in std::mem::replace(&mut self.class, outer).into_iter().flat_map(|it| it.assigned)
        {
            self.give_values(class, &name, values);
        }
        class
    }

    fn class_body(&mut self, class: DeclarationId, node: Node<'t>) {
        self.outer_scope = self.facts.open(ScopeKind::Local);
        let members = self.facts.open(ScopeKind::Members);
        let outer = std::mem::replace(&mut self.body, Body::new(members, None));
        let doc = self.docblock(self.docblock_of(node, node.field("name")));
        self.facts[class].generics = doc.generics[..].into();
        self.flag(class, doc.modifiers - Modifiers::TEST);
        self.attributes(class, node);
        self.outer_scope = members;

        if self.facts[class].kind == Kind::Class && node.part("base_clause").is_some() {
            self.flag(class, EXTENDS);
        }
        let clauses = [node.part("base_clause"), node.part("class_interface_clause")];
        for name in clauses.into_iter().flatten().flat_map(Syntax::parts) {
            self.add_supertype(class, name, &doc);
        }
        if self.facts[class].kind == Kind::Enum {
            let interface = if node.has_token(":") { "BackedEnum" } else { "UnitEnum" };
            let interface = self.built_in_class(interface, node);
            self.facts[class].supertypes.push(interface);
        }
        for member in node.listed("body") {
            match member.kind() {
                "method_declaration" => self.named_function(member),
                "property_declaration" => self.properties(member),
                "const_declaration" => self.constants(member),
                "enum_case" => self.enum_case(class, member),
                "use_declaration" => self.trait_use(class, member),
                _ => {}
            }
        }
        self.body = outer;
    }

    fn add_supertype(&mut self, class: DeclarationId, name: Node<'_>, doc: &Doc) -> ExpressionId {
        let generic = self.qualified(name, CLASSES);
        let last_part = |it: ExpressionId| split_name(self.facts.text(self.facts[it].span)).1;
        let documented = doc.heritage.iter().find_map(|it| match &self.facts[*it].shape {
            Shape::Instantiation { generic: other, arguments } if last_part(*other) == last_part(generic) => {
                Some(arguments.clone())
            }
            _ => None,
        });
        let supertype = documented.map_or(generic, |arguments| {
            self.facts.expression(name, Shape::Instantiation { generic, arguments })
        });
        self.facts[class].supertypes.push(supertype);
        supertype
    }

    /// What is put into an inherited property is kept as the value of a member that no name can find.
    fn give_values(&mut self, class: DeclarationId, name: &str, values: Vec<ExpressionId>) {
        let Some(members) = self.facts[class].members else { return };
        let mut namesakes = self.facts.declared_in(members, name).iter().map(|it| &self.facts[*it]);
        let value = namesakes.find(|it| it.kind == Kind::Field).and_then(|it| it.value);
        if let Some(Shape::Operation(_, known)) = value.map(|it| &mut self.facts[it].shape) {
            *known = known.iter().copied().chain(values).collect();
            return;
        }
        let at = start_of(self.facts[class].extent);
        let assigned =
            self.within(Some(class), members, |this| this.facts.declare_implied(name, Kind::Variable, at));
        self.facts[assigned].namespaces = NOTHING;
        self.facts[assigned].value = Some(self.either(at, &values));
    }

    pub(super) fn modifiers(&mut self, declaration: DeclarationId, node: Node<'_>) {
        for modifier in node.parts() {
            let text = self.facts.text(modifier);
            let fact = &mut self.facts[declaration];
            match modifier.kind() {
                "abstract_modifier" => fact.modifiers |= Modifiers::ABSTRACT,
                "static_modifier" => fact.modifiers |= Modifiers::STATIC,

                // `private(set)` says nothing of who may read.
                "visibility_modifier" if text.eq_ignore_ascii_case("private") => {
                    fact.visibility = Visibility::Private
                }
                "visibility_modifier" if text.eq_ignore_ascii_case("protected") => {
                    fact.visibility = Visibility::Protected;
                }
                _ => {}
            }
        }
    }

    fn member_doc(&mut self, node: Node<'_>, head: Option<Node<'_>>) -> Doc {
        let comment = self.docblock_of(node, head);
        self.docblock(comment)
    }

    fn properties(&mut self, node: Node<'t>) {
        let mut shared = None;
        for element in node.parts().into_iter().filter(|it| it.kind() == "property_element") {
            let Some(name) = element.field("name").and_then(|it| it.named_child(0)) else { continue };
            let property = self.declare(name, Kind::Field, VARIABLES, node);
            self.modifiers(property, node);
            self.inside(property, |this| {
                let (written, doc) = shared.get_or_insert_with(|| {
                    this.attributes(property, node);
                    (node.field("type").map(|it| this.written_type(it)), this.member_doc(node, Some(element)))
                });
                this.annotate(property, *written, doc.declared_type(this.facts.text(name)));
                let initial = element.field("default_value").map(|it| this.value(it));
                this.facts[property].value = Some(this.either(element, initial.as_slice()));
                this.hooks(property, node);
            });
        }
    }

    /// The property that a constructor's parameter declares with the same token.
    pub(super) fn promote(&mut self, name: Node<'_>, node: Node<'_>) -> Option<DeclarationId> {
        let class = self.class.as_ref()?.declaration;
        let property = self.within(Some(class), self.facts[class].members?, |this| {
            this.declare(name, Kind::Field, VARIABLES, node)
        });
        self.modifiers(property, node);
        self.flag(property, PROMOTED);
        Some(property)
    }

    /// Those of a class or of a namespace.
    pub(super) fn constants(&mut self, node: Node<'t>) {
        let mut shared = None;
        for element in node.parts().into_iter().filter(|it| it.kind() == "const_element") {
            let [name, ref value @ ..] = element.parts()[..] else { continue };
            let constant = self.declare(name, Kind::Constant, CONSTANTS, node);
            self.modifiers(constant, node);
            self.inside(constant, |this| {
                let (written, doc) = shared.get_or_insert_with(|| {
                    this.attributes(constant, node);
                    (node.field("type").map(|it| this.written_type(it)), this.member_doc(node, Some(element)))
                });
                this.annotate(constant, *written, doc.type_of(""));
                this.facts[constant].value = value.last().map(|it| this.value(*it));
            });
        }
    }

    fn enum_case(&mut self, class: DeclarationId, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let case = self.declare(name, Kind::Variant, CONSTANTS, node);
        self.inside(case, |this| {
            this.member_doc(node, Some(name));
            this.attributes(case, node);
            this.facts[case].annotation = Some(this.facts.expression(start_of(name), Shape::Declared(class)));
            this.facts[case].value = node.field("value").map(|it| this.value(it));
        });
    }

    fn trait_use(&mut self, class: DeclarationId, node: Node<'t>) {
        let doc = self.member_doc(node, None);
        let names = node.parts().into_iter().filter(|it| it.kind() != "use_list");
        let traits: Box<[_]> = names.map(|it| self.add_supertype(class, it, &doc)).collect();
        for rule in node.part("use_list").into_iter().flat_map(Syntax::parts).filter(|it| !it.is_error()) {
            let [method, ref rest @ ..] = rule.parts()[..] else { continue };
            let (base, token) = match method.parts()[..] {
                [of, token] => (self.qualified(of, CLASSES), token),
                _ => (
                    self.facts
                        .expression(start_of(rule), Shape::Compound(Form::Intersection, traits.clone())),
                    method,
                ),
            };
            let target = self.facts.name_in(Some(base), token, FUNCTIONS);
            self.facts.adjust(target, |it| it.role = Role::Import);
            if rule.kind() == "use_instead_of_clause" {
                rest.iter().for_each(|loser| _ = self.qualified(*loser, CLASSES));
                self.declare_alias(None, target, rule);
            } else if let Some(name) = rest.iter().find(|it| it.kind() == "name") {
                self.declare_alias(Some(*name), target, rule);
            }
        }
    }
}
