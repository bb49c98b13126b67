//! Classes, interfaces and enums, and the members that they and object types have.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, This, first_part, is_function, key_span};
use crate::syntax::Syntax;
use crate::typescript::vocabulary::*;

impl<'t> Lowerer<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) -> ExpressionId {
        let tags = std::mem::take(&mut self.doc);
        self.decorators(node);
        let outer = self.facts.scope;
        if node.kind() == "class" {
            self.facts.open(ScopeKind::Local);
        }
        let (class, itself, own_type) = self.type_with_this(node, Kind::Class);
        self.facts[class].modifiers |= marks(node);
        self.inside(class, |this| {
            this.facts.open(ScopeKind::Local);
            this.generics(class, node);
            this.doc_generics(class, &tags);
            for clause in node.part("class_heritage").map(Syntax::parts).unwrap_or_default() {
                this.heritage(class, clause);
            }
            if let Some(base) = this.doc_type_of(&tags, &["extends", "augments"]) {
                this.facts[class].annotation = Some(base);
            }
            let implemented = this.doc_type_of(&tags, &["implements"]);
            this.facts[class].supertypes.extend(implemented);

            let denoted = this.facts.expression(node, Shape::Declared(own_type));
            let instance = Some(this.facts.operation(node, INSTANCE, &[denoted]));
            let base = this.facts[class].annotation;
            let of_instance =
                This { value: instance, holder: instance, own_type: Some(own_type), base, is_static: false };
            let of_class = This { value: Some(itself), holder: Some(itself), is_static: true, ..of_instance };
            this.members(node.field("body"), of_instance, of_class);
        });
        self.facts.scope = outer;
        itself
    }

    /// Declares a type, and beside it its `this` type. Inside it, every instance would carry that along.
    fn type_with_this(&mut self, node: Node<'t>, kind: Kind) -> (DeclarationId, ExpressionId, DeclarationId) {
        let own_type = self.facts.declare_implied("", Kind::TypeParameter, node);
        let declaration = match node.field("name") {
            Some(name) => self.declare(name, kind, node),
            None => self.nameless(kind, node).0,
        };
        self.leading_name(declaration, node);
        let itself = self.facts.expression(node, Shape::Declared(declaration));
        self.facts[own_type].supertypes.push(itself);
        self.facts[declaration].receiver = Some(own_type);
        (declaration, itself, own_type)
    }

    fn heritage(&mut self, class: DeclarationId, clause: Node<'t>) {
        if clause.kind() == "implements_clause" {
            self.facts[class].supertypes = self.written_types(clause).into();
        } else {
            let base = self.expression(clause.field("value").unwrap_or(clause));
            self.facts[class].annotation = Some(self.instantiated(base, clause));
        }
    }

    pub(super) fn interface(&mut self, node: Node<'t>) {
        let (interface, _, own_type) = self.type_with_this(node, Kind::Interface);
        self.inside(interface, |this| {
            this.facts.open(ScopeKind::Local);
            this.generics(interface, node);
            if let Some(clause) = node.part("extends_type_clause") {
                this.facts[interface].supertypes = this.written_types(clause).into();
            }
            let of_instance = This { own_type: Some(own_type), ..This::default() };
            this.members(node.field("body"), of_instance, of_instance);
        });
    }

    pub(super) fn enumeration(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let enumeration = self.declare(name, Kind::Enum, node);
        self.leading_name(enumeration, node);
        self.inside(enumeration, |this| {
            this.facts.open(ScopeKind::Members);
            for entry in node.listed("body") {
                if entry.is_error() {
                    continue;
                }
                this.read_doc(entry);
                let variant = this.declare_member(entry.field("name").unwrap_or(entry), Kind::Variant, entry);
                this.facts[variant].modifiers.insert(Modifiers::STATIC);
                this.facts[variant].value = entry.field("value").map(|value| this.expression(value));
            }
        });
    }

    /// The body of the present owner.
    pub(super) fn members(&mut self, body: Option<Node<'t>>, of_instance: This, of_class: This) {
        self.facts.open(ScopeKind::Members);
        self.adopt_links();
        let outer = self.this;
        for member in body.map(Syntax::parts).unwrap_or_default() {
            self.this = if member.has_token("static") { of_class } else { of_instance };
            self.read_doc(member);
            self.class_member(member);
            self.doc.clear();
        }
        self.this = outer;
    }

    fn class_member(&mut self, node: Node<'t>) {
        self.decorators(node);
        let name = node.field("name").or(node.field("property"));
        match (node.kind(), name) {
            ("method_definition" | "method_signature" | "abstract_method_signature", Some(name)) => {
                let is_constructor = self.facts.text(name) == "constructor";
                let method = self.declare_member(
                    name,
                    if is_constructor { Kind::Constructor } else { Kind::Method },
                    node,
                );
                self.member_modifiers(method, node);
                self.leading_name(method, node);
                self.signature(method, node, self.this);
            }
            ("public_field_definition" | "field_definition" | "property_signature", Some(name)) => {
                let value = node.field("value");
                let kind = if value.is_some_and(is_function) { Kind::Method } else { Kind::Field };
                let field = self.declare_member(name, kind, node);
                self.member_modifiers(field, node);
                self.inside(field, |this| {
                    let annotation = this.annotation(node);
                    this.facts[field].annotation = annotation;
                    this.facts[field].value = value.map(|_| this.initialiser(node, annotation));
                });
            }
            ("call_signature", _) => self.unnamed_signature(CALL_SIGNATURE, node),
            ("construct_signature", _) => self.unnamed_signature(CONSTRUCT_SIGNATURE, node),
            ("index_signature", _) => {
                let signature = self.facts.declare_implied(INDEX_SIGNATURE, Kind::Field, node);
                self.member_modifiers(signature, node);
                self.facts[signature].modifiers.insert(Modifiers::OPTIONAL);
                self.inside(signature, |this| {
                    this.facts.open(ScopeKind::Local);
                    if let Some(name) = name {
                        let key = this.declare(name, Kind::Parameter, name);
                        this.facts[key].annotation = node.field("index_type").map(|it| this.written_type(it));
                        this.facts[signature].parameters.push(key);
                    }
                    this.facts[signature].annotation = this.annotation(node);
                });
            }
            ("class_static_block", _) => self.statements(node),
            ("decorator", _) => drop(self.expression(node)),
            _ => {}
        }
    }

    pub(super) fn unnamed_signature(&mut self, name: &str, node: Node<'t>) {
        let signature = self.facts.declare_implied(name, Kind::Method, node);
        self.signature(signature, node, self.this);
    }

    /// A computed name is known by its text, such as `[Symbol.iterator]`.
    pub(super) fn declare_member(&mut self, key: Node<'t>, kind: Kind, extent: Node<'t>) -> DeclarationId {
        match first_part(key).filter(|_| key.kind() == "computed_property_name") {
            Some(inner) if inner.kind() == "string" => self.declare(key_span(inner), kind, extent),
            Some(inner) => {
                self.expression(inner);
                self.facts.declare_implied(self.facts.text(key), kind, extent)
            }
            None => self.declare(key_span(key), kind, extent),
        }
    }

    pub(super) fn member_modifiers(&mut self, member: DeclarationId, node: Node<'t>) {
        let keyword = node.part("accessibility_modifier").map(|it| self.facts.text(it));
        let fact = &mut self.facts[member];
        fact.modifiers.set(Modifiers::STATIC, node.has_token("static") || node.has_token("static get"));
        fact.modifiers.set(Modifiers::OPTIONAL, node.has_token("?"));
        fact.modifiers |= marks(node);
        fact.visibility = match keyword {
            Some("private") => Visibility::Private,
            Some("protected") => Visibility::Protected,
            _ if fact.name.starts_with('#') => Visibility::Private,
            _ => Visibility::Public,
        };
    }
}

/// A decorator is a child of what it decorates or, before a method or an export, its neighbour.
fn marks(node: Node<'_>) -> Modifiers {
    let is_decorator = |it: Option<Node<'_>>| it.is_some_and(|it| it.kind() == "decorator");
    let mut marks = Modifiers::empty();
    marks.set(Modifiers::ABSTRACT, node.has_token("abstract"));
    marks.set(Modifiers::DECORATED, is_decorator(node.child(0)) || is_decorator(node.prev_named_sibling()));
    marks
}
