//! The standard library, as our own stub describes it: the parts that carry a project's types, and
//! the traits that projects implement. It is used whether or not rust-src is installed, since the
//! real source hides much of this behind macros and specialisation.

use purlin_graph::facts::{Kind, Name};
use purlin_graph::*;

use super::rules::Resolver;

const STUB: &str = concat!(
    include_str!("stubs/basics.rsi"),
    include_str!("stubs/traits.rsi"),
    include_str!("stubs/iterators.rsi"),
    include_str!("stubs/collections.rsi"),
    include_str!("stubs/pointers.rsi"),
    include_str!("stubs/system.rsi"),
);

const LIBRARY: &str = "std";

pub fn stub(sources: &Sources) -> Option<&SourceFile> {
    sources.stub("rust/std.rs", STUB)
}

/// An item of the standard library that the stub leaves out.
pub fn foreign<'g>(name: &str) -> Type<'g> {
    Type::foreign(format!("{LIBRARY}::{name}"))
}

/// An item inside unreadable code, which keeps the name of its crate.
pub fn foreign_in<'g>(container: &Name, name: &str) -> Type<'g> {
    Type::foreign(format!("{}::{name}", container.split("::").next().unwrap_or_default()))
}

/// Some value that the standard library made out of its own types alone.
pub fn plain<'g>() -> Type<'g> {
    Type::foreign(LIBRARY)
}

pub fn is_plain(of: &Type<'_>) -> bool {
    matches!(of, Type::Foreign(name, _) if name == LIBRARY)
}

pub fn is_left_out(of: &Type<'_>) -> bool {
    matches!(of, Type::Foreign(name, _) if name.split("::").next() == Some(LIBRARY))
}

/// Whether a type is made of the standard library's types and nothing else.
pub fn is_standard(of: &Type<'_>) -> bool {
    !of.any(&|part| match part {
        Type::Named(instance) => !instance.declaration.file.is_stub(),
        Type::Foreign(..) => !is_left_out(part),
        Type::Compound(..) | Type::Meta(_) => false,
        _ => true,
    })
}

/// Whether a declaration is the stub's of this name.
pub fn is_named(declaration: Declaration<'_>, name: &str) -> bool {
    declaration.file.is_stub() && declaration.name == name
}

impl<'g> Resolver<'_, 'g> {
    pub fn standard_module(self, name: &str) -> Option<Scope<'g>> {
        let module = stub(self.sources)?.declarations_named(name).find(|it| it.kind == Kind::Module)?;
        Some(module.at(module.members?))
    }

    /// The stub's first type or trait of this name.
    pub fn standard(self, name: &str) -> Option<Declaration<'g>> {
        stub(self.sources)?.declarations_named(name).find(|it| it.kind.is_type())
    }

    /// A standard type with its arguments, or a trait with its associated types.
    pub fn standard_type(self, name: &str, arguments: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
        let Some(declaration) = self.standard(name) else { return foreign(name) };
        let associated = declaration.members().filter(|it| it.kind == Kind::TypeAlias);
        Type::Named(Instance {
            declaration,
            arguments: declaration.generics().chain(associated).zip(arguments).collect(),
        })
    }

    /// An associated type of a standard trait, for `subject`.
    pub fn standard_associated(self, subject: &Type<'g>, of: &str, name: &str) -> Type<'g> {
        let associated = self.standard(of).and_then(|it| it.members_named(name).next());
        associated.map_or(Type::UNINFERRED, |it| self.associated(subject, &it.into()))
    }
}
