//! Classes, structs, interfaces, records, enums and delegates, with the members that the language adds.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, parts_of_kind};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

pub(super) fn kind_of(node_kind: &str) -> Option<Kind> {
    Some(match node_kind {
        "class_declaration" | "record_declaration" => Kind::Class,
        "struct_declaration" => Kind::Struct,
        "interface_declaration" => Kind::Interface,
        "enum_declaration" => Kind::Enum,
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn class(&mut self, node: Node<'_>) {
        let (Some(name), Some(kind)) = (node.field("name"), kind_of(node.kind())) else { return };
        let class =
            self.declare(name, if node.has_token("struct") { Kind::Struct } else { kind }, TYPES, node);
        self.modifiers(class, node);
        self.facts[class].modifiers.set(RECORD, node.kind() == "record_declaration");
        let body = node.field("body");
        let variants = body.map(|it| self.in_variants(it)).unwrap_or_default();
        self.inside(class, |this| {
            // The header sees the type parameters, but not the members.
            let header = this.facts.scope;
            this.type_parameters(class, node);
            this.facts.open(ScopeKind::Members);
            this.class = Some(class);
            let base = this.in_scope(header, |this| this.header(class, node));
            this.attributes(class, node);
            let parameters = this.primary_constructor(class, node, base);
            this.documentation(node, this.facts.scope, parameters.unwrap_or(this.facts.scope));
            for other in variants.iter().filter_map(|it| it.0.parent()) {
                this.other_header(class, other, header);
            }
            for member in body.map(|it| this.members_of(it)).unwrap_or_default() {
                this.class_member(member);
            }
        });
    }

    /// Gives the first of the bases.
    fn header(&mut self, class: DeclarationId, node: Node<'_>) -> Option<ExpressionId> {
        let mut bases = Vec::new();
        for base in node.part("base_list").map(Syntax::parts).unwrap_or_default() {
            match base.kind() {
                "argument_list" => {}
                "primary_constructor_base_type" => bases.push(self.type_field(base, "type")),
                _ => bases.push(self.written_type(base)),
            }
        }
        self.constraints(node);
        if self.facts[class].kind != Kind::Enum {
            self.facts[class].supertypes.extend_from_slice(&bases);
        }
        // A header that does not parse may have lost a base.
        if let Some(error) = node.parts().into_iter().find(Node::is_error) {
            let lost = self.facts.opaque(error);
            self.facts[class].supertypes.push(lost);
        }
        bases.first().copied()
    }

    /// The header that the type has in another branch of an `#if`.
    fn other_header(&mut self, class: DeclarationId, node: Node<'_>, header: ScopeId) {
        let end = node.field("body").map_or(node.end_byte(), |it| it.start_byte());
        if !self.facts.text(node.start_byte().min(self.facts[class].extent.start as usize)..end).contains('#')
        {
            return;
        }
        let generics = node.part("type_parameter_list").map(Syntax::parts).unwrap_or_default();
        let declared = std::iter::once(class).chain(self.facts[class].generics.clone());
        for (declaration, node) in declared.zip(std::iter::once(node).chain(generics)) {
            let name = node.field("name").filter(|it| self.facts.text(*it) == self.facts[declaration].name);
            if let Some(token) = name.map(|it| self.token(it)) {
                self.facts.occurrence(token, Meaning::Declares(declaration), Role::Declaration);
            }
        }
        self.in_scope(header, |this| this.header(class, node));
        self.attributes(class, node);
    }

    /// Gives the scope of its parameters. A record's are its properties too.
    fn primary_constructor(
        &mut self,
        class: DeclarationId,
        node: Node<'_>,
        base: Option<ExpressionId>,
    ) -> Option<ScopeId> {
        let (list, name) = (node.part("parameter_list")?, node.field("name")?);
        let properties =
            self.facts[class].modifiers.contains(RECORD).then(|| self.parameters(list, Kind::Field));
        let token = self.token(name);
        let constructor = self.declare_implied(self.facts.text(token), Kind::Constructor, CONSTRUCTORS, list);
        self.facts[constructor].modifiers = PRIMARY;
        self.inside(constructor, |this| {
            this.facts[constructor].parameters =
                properties.unwrap_or_else(|| this.parameters(list, Kind::Parameter)).into();
            let bases = node.part("base_list");
            let holder = bases.map(|it| it.part("primary_constructor_base_type").unwrap_or(it));
            if let Some((base, arguments)) = base.zip(holder.and_then(|it| it.part("argument_list"))) {
                let callee = this.constructor_of(base);
                let span = this.facts[base].span.start as usize..arguments.end_byte();
                this.call(span, callee, Some(arguments));
            }
            Some(this.facts.scope)
        })
    }

    pub(super) fn delegate(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let delegate = self.declare(name, Kind::Type, TYPES, node);
        self.modifiers(delegate, node);
        self.inside(delegate, |this| {
            this.type_parameters(delegate, node);
            this.constraints(node);
            this.attributes(delegate, node);
            let members = this.facts.open(ScopeKind::Members);
            let invoke = this.declare_implied("Invoke", Kind::Method, METHODS, node);
            this.inside(invoke, |this| {
                this.signature(invoke, node);
                this.documentation(node, members, this.facts.scope);
            });
        });
    }

    pub(super) fn enum_member(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let (member, outer) = (self.declare(name, Kind::Variant, VALUES, node), self.facts.scope);
        self.facts[member].modifiers = Modifiers::STATIC;
        self.inside(member, |this| {
            this.documentation(node, outer, outer);
            this.attributes(member, node);
            this.facts[member].annotation = Some(this.own_class(name));
            node.field("value").map(|it| this.value(it));
        });
    }

    /// The innermost type, as a written one.
    pub(super) fn own_class(&mut self, at: Node<'_>) -> ExpressionId {
        match self.class {
            Some(class) => self.facts.expression(at, Shape::Declared(class)),
            None => self.facts.opaque(at),
        }
    }

    pub(super) fn type_parameters(&mut self, owner: DeclarationId, node: Node<'_>) {
        let generics = self.declare_type_parameters(node);
        self.facts[owner].generics.extend(generics);
    }

    pub(super) fn declare_type_parameters(&mut self, node: Node<'_>) -> Vec<DeclarationId> {
        let declare = |parameter: Node<'_>| {
            let generic = self.declare(parameter.field("name")?, Kind::TypeParameter, TYPES, parameter);
            self.facts[generic].modifiers.set(OUT, parameter.has_token("out"));
            self.facts[generic].modifiers.set(IN, parameter.has_token("in"));
            self.attributes(generic, parameter);
            Some(generic)
        };
        node.part("type_parameter_list")
            .map(Syntax::parts)
            .unwrap_or_default()
            .into_iter()
            .filter_map(declare)
            .collect()
    }

    /// For the type parameters of the present scope.
    pub(super) fn constraints(&mut self, node: Node<'_>) {
        for clause in parts_of_kind(node, "type_parameter_constraints_clause") {
            let Some(name) = clause.part("identifier") else { continue };
            self.name(None, name, TYPES);
            let generic = self.facts.declared_in(self.facts.scope, self.facts.text(name)).first().copied();
            for constraint in parts_of_kind(clause, "type_parameter_constraint") {
                let (modifiers, bound) = match (self.facts.text(constraint), constraint.field("type")) {
                    ("struct" | "unmanaged", _) => (ONLY_STRUCTS, None),
                    ("class" | "class?", _) => (ONLY_CLASSES, None),
                    ("notnull", _) | (_, None) => continue,
                    (_, Some(bound)) => (Modifiers::empty(), Some(self.written_type(bound))),
                };
                if let Some(generic) = generic {
                    self.facts[generic].modifiers |= modifiers;
                    self.facts[generic].supertypes.extend(bound);
                }
            }
        }
    }
}
