//! Which namespace or class a declaration belongs to, wherever it is written.

use super::rules::Query;
use super::vocabulary::*;
use purlin_graph::facts::{Kind, Modifiers, Name, ScopeKind};
use purlin_graph::*;

/// What a declaration is a member of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home<'g> {
    /// Its path, which is empty for the global one.
    Namespace(Name),
    Class(Declaration<'g>),
    Block,
}

pub fn inside(namespace: &str, name: &str) -> Name {
    if namespace.is_empty() { name.into() } else { format!("{namespace}::{name}").into() }
}

impl<'g> Query<'_, 'g> {
    pub fn home_named_by(self, qualifier: Expression<'g>) -> Option<Home<'g>> {
        let named = match self.binder.type_of(qualifier) {
            Type::Module(Module::Path(path)) => return Some(Home::Namespace(path)),
            other => other.denoted(),
        };
        let first = named.parts(facts::Form::Union).and_then(<[_]>::first).unwrap_or(&named);
        let Type::Named(class) = super::types::plain(first) else { return None };
        let (definitions, is_sure) = self.specialised(self.completed(class, qualifier.file), qualifier.file);
        let chosen = if is_sure { definitions.first() } else { definitions.last() };
        chosen.map(|it| Home::Class(it.declaration))
    }

    pub fn home(self, declaration: Declaration<'g>) -> Home<'g> {
        let scope = declaration.scope();
        match (scope.kind, scope.owner()) {
            _ if declaration.attached_to.is_some() => {
                qualifier(declaration).and_then(|it| self.home_named_by(it)).unwrap_or(Home::Block)
            }
            (ScopeKind::Local, _) if !declaration.has(Modifiers::ANNOUNCED) || declaration.kind.is_type() => {
                Home::Block
            }
            (ScopeKind::Members, Some(owner)) if owner.kind != Kind::Module => Home::Class(owner),
            _ => Home::Namespace(self.namespace_of(scope)),
        }
    }

    pub fn is_member(self, declaration: Declaration<'g>) -> bool {
        matches!(self.home(declaration), Home::Class(_))
    }

    pub fn namespace_of(self, scope: Scope<'g>) -> Name {
        self.rules.namespaces.get(scope, || {
            let around = scope.parent().map(|it| self.namespace_of(it)).unwrap_or_default();
            match scope.owner().filter(|it| {
                it.kind == Kind::Module && it.members == Some(scope.id) && !it.has(flag::TRANSPARENT)
            }) {
                Some(namespace) => inside(&around, namespace.name()),
                None => around,
            }
        })
    }

    /// A qualified name that all declarations of one thing share, and its overloads too.
    pub fn identity(self, declaration: Declaration<'g>) -> Name {
        self.binder.remember(
            &self.rules.identities,
            declaration,
            |_| Name::default(),
            || {
                let unique = || format!("{:p}", declaration.fact).into();
                if declaration.name.is_empty() {
                    // A struct without a tag goes by the first name that is declared with it.
                    let namer = declaration
                        .owner()
                        .filter(|it| matches!(it.kind, Kind::TypeAlias | Kind::Field | Kind::Variable));
                    return match namer.map(|it| (it, self.home(it))) {
                        Some((field, Home::Class(class))) if field.name.is_empty() => self.identity(class),
                        Some((namer, _)) => format!("{}'", self.identity(namer)).into(),
                        None => unique(),
                    };
                }
                match self.home(declaration) {
                    Home::Namespace(_)
                        if declaration.has(flag::EXTERN_C) && declaration.kind != Kind::TypeAlias =>
                    {
                        declaration.name.clone()
                    }
                    Home::Namespace(path) => inside(&path, declaration.name()),
                    Home::Class(class) if class.has(flag::SPECIALISED) => {
                        format!("{:p}::{}", class.fact, declaration.name).into()
                    }
                    Home::Class(class) => inside(&self.identity(class), declaration.name()),
                    Home::Block => unique(),
                }
            },
        )
    }

    /// Whether two declarations of types are of one type.
    pub fn is_same_entity(self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        let is_private = |it: Declaration<'g>| is_definition(it) && !is_header(it.file);
        one == other
            || (one.name == other.name
                && !(is_private(one) && is_private(other) && one.file != other.file)
                && self.identity(one) == self.identity(other))
    }
}
