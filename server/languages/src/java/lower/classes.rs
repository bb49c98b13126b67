//! Classes, interfaces, enums and records, with the members that the language adds to them.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::java::vocabulary::*;
use crate::syntax::Syntax;

fn class_kind(node_kind: &str) -> Option<(Kind, Modifiers)> {
    Some(match node_kind {
        "class_declaration" => (Kind::Class, Modifiers::empty()),
        "record_declaration" => (Kind::Class, RECORD | FINAL | Modifiers::STATIC),
        "enum_declaration" => (Kind::Enum, FINAL | Modifiers::STATIC),
        "interface_declaration" => (Kind::Interface, Modifiers::STATIC),
        "annotation_type_declaration" => (Kind::Interface, ANNOTATION | Modifiers::STATIC),
        _ => return None,
    })
}

pub(super) fn is_class(node_kind: &str) -> bool {
    class_kind(node_kind).is_some()
}

impl Lowerer<'_> {
    pub(super) fn class(&mut self, node: Node<'_>) {
        let (Some(name), Some((kind, implied))) = (node.field("name"), class_kind(node.kind())) else {
            return;
        };
        let class = self.declare(name, kind, TYPES, node);
        self.inside(class, |this| {
            let (modifiers, visibility) = this.modifiers(node);
            (this.facts[class].modifiers, this.facts[class].visibility) = (modifiers | implied, visibility);
            // The header sees the type parameters, but not the members.
            this.facts.open(ScopeKind::Local);
            this.type_parameters(class, node);
            this.supertypes(class, node);
            this.facts.open(ScopeKind::Members);
            this.class = Some(class);
            this.record_components(class, node);
            this.javadoc(node, Some(class));
            for member in node.listed("body") {
                this.class_member(member);
            }
            if kind == Kind::Enum {
                this.enum_methods(name);
            } else if implied.contains(RECORD) {
                let canonical = this.facts.declare_implied(this.facts.text(name), Kind::Constructor, name);
                this.facts[canonical].namespaces = CONSTRUCTORS;
                this.facts[canonical].parameters = this.facts[class].parameters.clone();
            }
        });
    }

    fn supertypes(&mut self, class: DeclarationId, node: Node<'_>) {
        for clause in node.parts() {
            if !matches!(clause.kind(), "superclass" | "super_interfaces" | "extends_interfaces" | "permits")
            {
                continue;
            }
            let types = clause.part("type_list").unwrap_or(clause).parts();
            let types: Vec<_> = types.into_iter().map(|it| self.written_type(it)).collect();
            if clause.kind() == "superclass" {
                self.facts[class].modifiers |= HAS_SUPERCLASS;
            }
            if clause.kind() != "permits" {
                self.facts[class].supertypes.extend(types);
            }
        }
        // A header that does not parse may have lost a supertype.
        if let Some(error) = node.parts().into_iter().find(Node::is_error) {
            let lost = self.facts.opaque(error);
            self.facts[class].supertypes.push(lost);
        }
    }

    /// A component is one declaration that is both the field and its accessor.
    fn record_components(&mut self, record: DeclarationId, node: Node<'_>) {
        for component in node.listed("parameters") {
            if let Some(field) = self.parameter(component, Kind::Field) {
                self.facts[field].namespaces = VALUES | METHODS;
                self.facts[record].parameters.push(field);
            }
        }
    }

    fn enum_methods(&mut self, name: Node<'_>) {
        let own = self.own_class(name);
        let all = self.facts.expression(name, Shape::Compound(Form::Array, Box::new([own])));
        for (method, result) in [("values", all), ("valueOf", own)] {
            let method = self.facts.declare_implied(method, Kind::Method, name);
            let fact = &mut self.facts[method];
            (fact.namespaces, fact.modifiers, fact.annotation) = (METHODS, Modifiers::STATIC, Some(result));
            if result == own {
                self.inside(method, |this| {
                    this.facts.open(ScopeKind::Local);
                    let parameter = this.facts.declare_implied("", Kind::Parameter, name);
                    this.facts[parameter].value = Some(this.facts.literal(name, "String"));
                    this.facts[method].parameters.push(parameter);
                });
            }
        }
    }

    pub(super) fn enum_constant(&mut self, node: Node<'_>) {
        let (Some(name), Some(class)) = (node.field("name"), self.class) else { return };
        let constant = self.declare(name, Kind::Variant, VALUES, node);
        self.inside(constant, |this| {
            this.javadoc(node, None);
            this.modifiers(node);
            let own = this.own_class(name);
            (this.facts[constant].annotation, this.facts[constant].modifiers) =
                (Some(own), Modifiers::STATIC);
            let class_name = this.facts[class].name.clone();
            let constructor = this.constructor_name(own, name.end_byte()..name.end_byte(), class_name);
            this.call(node, constructor, constructor);
            if let Some(body) = node.field("body") {
                this.anonymous_class(body, own);
            }
        });
    }

    pub(super) fn anonymous_class(&mut self, body: Node<'_>, supertype: ExpressionId) -> ExpressionId {
        let class = self.facts.declare_implied("", Kind::Class, body);
        self.facts[class].supertypes.push(supertype);
        self.facts[class].modifiers = HAS_SUPERCLASS;
        self.inside(class, |this| {
            this.facts.open(ScopeKind::Members);
            this.class = Some(class);
            for member in body.parts() {
                this.class_member(member);
            }
        });
        self.facts.expression(body, Shape::Declared(class))
    }
}
