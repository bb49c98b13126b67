//! Structs, classes, unions, enums and namespaces.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::declarators::DeclaredName;
use crate::c::vocabulary::{flag, space};
use crate::syntax::Syntax;

impl Lowerer<'_> {
    /// `struct name`, with or without a body. Alone and without one, it announces the name.
    pub(super) fn tagged_type(
        &mut self,
        node: Node<'_>,
        templates: &[Node<'_>],
        is_alone: bool,
    ) -> ExpressionId {
        let (written, body) = (node.field("name"), node.field("body"));
        if let Some(name) = written.filter(|_| body.is_none() && !is_alone) {
            return self.name(None, name, space::TAGS);
        }
        let name = written.map(DeclaredName::new);
        let kind = match node.kind() {
            "enum_specifier" => Kind::Enum,
            "class_specifier" => Kind::Class,
            _ => Kind::Struct,
        };
        let extent = extent_with(templates, node);
        let around = self.facts.scope;
        if !self.is_cpp {
            self.facts.scope = self.scope_around_classes();
        }
        let id = match &name {
            Some(name) => self.declare(name.own, kind, extent, space::TAGS | space::SCOPES),
            None => self.facts.declare_implied("", kind, extent),
        };
        let home = std::mem::replace(&mut self.facts.scope, around);
        self.facts[id].modifiers.set(Modifiers::ANNOUNCED, body.is_none());
        self.inside(id, |this| {
            this.enter_template(id, templates, name.as_ref());
            node.field("base").or(node.field("underlying_type")).map(|it| this.written_type(it));
            match body {
                Some(body) if kind == Kind::Enum => this.enumerators(id, node, body, home),
                Some(body) => this.members(id, node, body),
                None => {}
            }
        });
        self.facts.expression(written.unwrap_or(node), Shape::Declared(id))
    }

    /// Enters the scopes of a declaration's template parameters and of its qualifier.
    pub(super) fn enter_template(
        &mut self,
        id: DeclarationId,
        templates: &[Node<'_>],
        name: Option<&DeclaredName<'_>>,
    ) {
        self.declare_generics(id, templates, name);
        name.into_iter().for_each(|name| self.attach(id, name, self.facts[id].extent));
    }

    pub(super) fn declare_generics(
        &mut self,
        id: DeclarationId,
        templates: &[Node<'_>],
        name: Option<&DeclaredName<'_>>,
    ) {
        if templates.is_empty() {
            return;
        }
        self.open(ScopeKind::Local, self.facts[id].extent);
        let generics = self.template_parameters(templates);
        // The first lists belong to the class templates in the qualifier.
        let qualifiers = name.into_iter().flat_map(|it| &it.qualifiers);
        if templates.len() > qualifiers.filter(|it| it.field("arguments").is_some()).count() {
            if generics.is_empty() {
                self.specialise(id);
            }
            self.facts[id].generics = generics.into();
        }
    }

    fn members(&mut self, id: DeclarationId, node: Node<'_>, body: Node<'_>) {
        let bases = node.child_of_kind("base_class_clause").map(Syntax::parts).unwrap_or_default();
        let bases = bases.into_iter().filter(|it| !matches!(it.kind(), "access_specifier" | "virtual"));
        self.facts[id].supertypes = bases.map(|it| self.qualifier(None, it)).collect();
        let first = if node.kind() == "class_specifier" { Visibility::Private } else { Visibility::Public };
        let around = (
            std::mem::replace(&mut self.visibility, first),
            self.function.take(),
            std::mem::take(&mut self.is_extern_c),
        );
        self.open(ScopeKind::Members, body);
        self.items(body);
        (self.visibility, self.function, self.is_extern_c) = around;
    }

    fn enumerators(&mut self, id: DeclarationId, node: Node<'_>, body: Node<'_>, home: ScopeId) {
        if node.has_token("class") || node.has_token("struct") {
            self.open(ScopeKind::Members, body);
        } else {
            self.facts[id].modifiers |= flag::TRANSPARENT;
            self.facts.scope = if self.facts[id].attached_to.is_some() { self.facts.scope } else { home };
        }
        let own_type = self.facts.expression(body, Shape::Declared(id));
        for enumerator in body.parts() {
            let Some(name) = enumerator.field("name") else { continue };
            let variant = self.declare(name, Kind::Variant, enumerator, space::ORDINARY);
            let value = self.inside(variant, |this| enumerator.field("value").map(|it| this.expression(it)));
            let visibility = self.facts[id].visibility;
            let fact = &mut self.facts[variant];
            (fact.annotation, fact.value, fact.visibility) = (Some(own_type), value, visibility);
        }
    }

    pub(super) fn namespace(&mut self, node: Node<'_>) {
        let mut names: Vec<_> = node.field("name").into_iter().collect();
        while let Some(nested) = names.pop_if(|it| it.kind() == "nested_namespace_specifier") {
            names.extend(nested.parts());
        }
        self.namespace_named(node, &names);
    }

    fn namespace_named(&mut self, node: Node<'_>, names: &[Node<'_>]) {
        let id = match names.first() {
            Some(name) => self.declare(*name, Kind::Module, node, space::ORDINARY | space::SCOPES),
            None => self.facts.declare_implied("", Kind::Module, node),
        };
        self.facts[id].modifiers.set(flag::TRANSPARENT, names.is_empty() || node.has_token("inline"));
        self.inside(id, |this| {
            this.open(ScopeKind::Members, node);
            match names {
                [_, inner @ ..] if !inner.is_empty() => this.namespace_named(node, inner),
                _ => node.field("body").into_iter().for_each(|body| this.items(body)),
            }
        });
    }

    pub(super) fn namespace_alias(&mut self, node: Node<'_>) {
        let [name, target] = node.parts()[..] else { return };
        let id = self.declare(name, Kind::Module, node, space::ORDINARY | space::SCOPES);
        self.facts[id].value = Some(self.qualifier(None, target));
    }

    pub(super) fn using(&mut self, node: Node<'_>) {
        let Some(&name) = node.parts().last() else { return };
        if node.has_token("namespace") || node.has_token("enum") {
            let (used, scope) = (self.qualifier(None, name), self.facts.scope);
            return self.facts[scope].globs.push(used);
        }
        let value = self.name(None, name, self.plain());
        let Some(occurrence) = self.facts.occurrence_of(value) else { return };
        occurrence.role = Role::Import;
        let (own, token) = (occurrence.name.clone(), occurrence.span);
        self.usings.insert(self.facts.text(token), (token, node.into()));
        let id = self.facts.declare_implied(&own, Kind::Alias, node);
        let fact = &mut self.facts[id];
        (fact.value, fact.visible_from) = (Some(value), node.end_byte() as u32);
        fact.namespaces = space::ORDINARY | space::TAGS | space::SCOPES;
    }

    /// A using-declaration of overloads means whichever the file uses. It is repeated for one that is renamed.
    pub(super) fn note_use_of_using(&mut self, name: Span, usage: ExpressionId) {
        let Some(&(token, statement)) = self.usings.get(self.facts.text(name)) else { return };
        let meaning = self.facts.occurrence(token, Meaning::Key(usage), Role::Import);
        let fact = &mut self.facts[meaning];
        (fact.scope, fact.owner, fact.form) = (ScopeId::FILE, None, EditForm::Repeat { statement });
    }
}

/// A declaration with the `template <...>` before it.
pub(super) fn extent_with(templates: &[Node<'_>], node: Node<'_>) -> Span {
    let start = templates.first().and_then(Node::prev_sibling).unwrap_or(node).start_byte();
    Span::from(start..node.end_byte())
}
