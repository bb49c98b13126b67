//! Python's names and types, on top of the binder.
//!
//! A union may have unknown parts: a use of it is a use of the known parts' members, and is excluded
//! from nothing. The empty union is a value that cannot occur.

mod annotations;
mod attributes;
mod calls;
mod classes;
mod declarations;
mod labels;
mod matching;
mod names;
mod narrowing;
mod operators;

use purlin_graph::facts::{Form, ScopeId};
use purlin_graph::{Binder, Cause, Declaration, Instance, Type};

use super::rules::PythonRules;
use super::stubs;
pub use classes::{Ancestry, class_of};

/// A wider union is of no use, and each part multiplies the work.
const MAX_UNION_PARTS: usize = 64;

const DYNAMIC: Type<'static> = Type::Unknown(Cause::Dynamic);

#[derive(Clone, Copy)]
pub struct Typer<'a, 'g> {
    pub binder: &'a Binder<'g>,
    pub rules: &'a PythonRules<'g>,
}

impl<'g> Typer<'_, 'g> {
    /// What our stub of `builtins` or `typing` declares under a name.
    fn described(self, name: &str) -> Option<Declaration<'g>> {
        let stubs = ["builtins", "typing"].into_iter().filter_map(|it| stubs::module(self.rules.sources, it));
        stubs.flat_map(|stub| stub.declared_in(ScopeId::FILE, name)).find(|it| it.value.is_none())
    }

    pub fn builtin(self, name: &str, arguments: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
        self.described(name).map_or(Type::UNINFERRED, |declaration| {
            Type::Named(Instance { declaration, arguments: declaration.generics().zip(arguments).collect() })
        })
    }
}

/// The name of a class from our stubs, which the typer may have rules for.
fn stub_name<'g>(of: &Type<'g>) -> Option<&'g str> {
    of.declaration().filter(|it| it.file.is_stub()).map(Declaration::name)
}

fn is_none(of: &Type<'_>) -> bool {
    stub_name(of) == Some("NoneType")
}

fn is_never(of: &Type<'_>) -> bool {
    of.parts(Form::Union).is_some_and(<[_]>::is_empty)
}

fn has_unknown(of: &Type<'_>) -> bool {
    of.any(&Type::is_unknown)
}

/// The types that a value may have, none of them a union.
fn alternatives<'g>(of: &Type<'g>) -> Vec<Type<'g>> {
    match of {
        Type::Compound(Form::Union, parts) => parts.iter().flat_map(alternatives).collect(),
        Type::Meta(denoted) => alternatives(denoted).into_iter().map(Type::meta).collect(),
        _ => vec![of.clone()],
    }
}

fn union<'g>(types: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
    let mut parts: Vec<Type<'g>> = Vec::new();
    for each in types {
        let nested = if each.parts(Form::Union).is_some() { alternatives(&each) } else { vec![each] };
        for part in nested {
            let is_repeated =
                parts.iter().any(|known| *known == part || (known.is_unknown() && part.is_unknown()));
            if parts.len() >= MAX_UNION_PARTS {
                return Type::Unknown(Cause::TooComplex);
            } else if !is_repeated {
                parts.push(part);
            }
        }
    }
    if parts.len() == 1 { parts.remove(0) } else { Type::compound(Form::Union, parts) }
}

/// Applies an operation to each alternative. `None` drops one that does not support it.
fn distribute<'g>(of: &Type<'g>, apply: impl Fn(&Type<'g>) -> Option<Type<'g>>) -> Type<'g> {
    let result = |part: &Type<'g>| if part.is_unknown() { Some(part.clone()) } else { apply(part) };
    let results: Vec<_> = alternatives(of).iter().filter_map(result).collect();
    if results.is_empty() { Type::Unknown(of.cause()) } else { union(results) }
}
