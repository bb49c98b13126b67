//! Type declarations, and the types that have members or generics.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, TAGGED};
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn type_declaration(&mut self, declaration: Node<'_>) {
        for spec in declaration.parts() {
            let (Some(name), Some(written)) = (spec.field("name"), spec.field("type")) else {
                self.statement(spec);
                continue;
            };
            let kind = if spec.kind() == "type_alias" { Kind::TypeAlias } else { kind_of(written) };
            let named = self.declare(name, kind, spec);
            self.facts[named].visible_from = spec.start_byte() as u32;
            self.leading_name(named, spec);
            self.leading_name(named, declaration);
            self.inside(named, |this| {
                if spec.field("type_parameters").is_some() {
                    this.facts.open(ScopeKind::Local);
                    this.generics(named, spec);
                }
                match kind {
                    Kind::Struct | Kind::Interface => this.members(named, written),
                    _ => this.facts[named].annotation = Some(this.expression(written)),
                }
            });
        }
    }

    pub(super) fn anonymous_type(&mut self, node: Node<'_>) -> ExpressionId {
        let anonymous = self.facts.declare_implied("", kind_of(node), node);
        self.inside(anonymous, |this| this.members(anonymous, node));
        self.facts.expression(node, Shape::Declared(anonymous))
    }

    pub(super) fn generics(&mut self, owner: DeclarationId, node: Node<'_>) {
        for group in node.listed("type_parameters") {
            let bound = self.field_expression(group, "type");
            for name in group.fields("name") {
                let generic = self.declare(name, Kind::TypeParameter, group);
                self.facts[generic].supertypes.push(bound);
                self.facts[owner].generics.push(generic);
            }
        }
    }

    fn members(&mut self, owner: DeclarationId, node: Node<'_>) {
        self.facts.open(ScopeKind::Members);
        let body = node.part("field_declaration_list").unwrap_or(node);
        for member in body.parts() {
            match (member.kind(), member.field("name")) {
                ("field_declaration", Some(_)) => self.fields(member),
                ("field_declaration", None) => self.embedded_field(member),
                ("method_elem", Some(name)) => {
                    let method = self.declare(name, Kind::Method, member);
                    self.facts[method].modifiers |= Modifiers::ABSTRACT;
                    self.leading_name(method, member);
                    self.function(method, member);
                }
                ("type_elem", _) => {
                    let included = self.expression(member);
                    self.facts[owner].supertypes.push(included);
                }
                _ => {}
            }
        }
    }

    fn fields(&mut self, node: Node<'_>) {
        let fields: Vec<_> =
            node.fields("name").into_iter().map(|name| self.declare(name, Kind::Field, node)).collect();
        let Some(&first) = fields.first() else { return };
        let annotation = self.inside(first, |this| this.field_expression(node, "type"));
        for field in fields {
            self.facts[field].annotation = Some(annotation);
            self.facts[field].modifiers.set(TAGGED, node.field("tag").is_some());
            self.leading_name(field, node);
        }
    }

    /// One token is both a use of the type and the declaration of the field.
    fn embedded_field(&mut self, node: Node<'_>) {
        let Some(written) = node.field("type") else { return };
        let mut annotation = self.expression(written);
        if node.has_token("*") {
            annotation = self.facts.operation(node, Operator::Dereference, &[annotation]);
        }
        let plain = written.field("type").unwrap_or(written);
        let field = self.declare(plain.field("name").unwrap_or(plain), Kind::Field, node);
        self.facts[field].annotation = Some(annotation);
        self.facts[field].modifiers |= Modifiers::EMBEDDED;
    }
}

fn kind_of(written: Node<'_>) -> Kind {
    match written.kind() {
        "struct_type" => Kind::Struct,
        "interface_type" => Kind::Interface,
        _ => Kind::Type,
    }
}
