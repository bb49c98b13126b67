//! The types of names, and the unions that PHP's types are.
//!
//! A union may have an unknown part. A use of it then means the members of the known parts, and is not
//! excluded from any other.

use purlin_graph::facts::{Form, Shape};
use purlin_graph::{Binding, Cause, Expression, Occurrence, Type};

use super::rules::Query;
use super::vocabulary::*;

pub const DYNAMIC: Type<'static> = Type::Unknown(Cause::Dynamic);

/// A union of more classes than this is as good as unknown.
const MAX_ALTERNATIVES: usize = 24;

/// The type of null, numbers and all else that has no members.
pub fn nothing<'g>() -> Type<'g> {
    Type::compound(Form::Union, [])
}

pub fn array<'g>(keys: Type<'g>, values: Type<'g>) -> Type<'g> {
    Type::compound(Form::Map, [keys, values])
}

/// The parts of a union, or else the type itself.
pub fn alternatives<'g>(of: &Type<'g>) -> Vec<Type<'g>> {
    of.parts(Form::Union)
        .map_or_else(|| vec![of.clone()], |parts| parts.iter().flat_map(alternatives).collect())
}

/// The keys, then the values, of an array or a shape.
pub fn entries<'g>(of: &Type<'g>) -> Option<[Type<'g>; 2]> {
    match of {
        Type::Compound(Form::Map, parts) => Some([parts.first()?.clone(), parts.last()?.clone()]),
        Type::Compound(SHAPE, parts) => Some([nothing(), union(parts.iter().skip(1).step_by(2).cloned())]),
        _ => None,
    }
}

pub fn union<'g>(types: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
    let (mut parts, mut arrays, mut unknown) = (Vec::new(), Vec::new(), None);
    for part in types.into_iter().flat_map(|it| alternatives(&it)) {
        let known = match &part {
            Type::Constant(_) => continue,
            Type::Unknown(_) => {
                unknown.get_or_insert(part);
                continue;
            }
            Type::Compound(Form::Map | SHAPE, _) => &mut arrays,
            _ => &mut parts,
        };
        if known.len() > MAX_ALTERNATIVES {
            return Type::Unknown(Cause::TooComplex);
        }
        known.extend((!known.contains(&part)).then_some(part));
    }
    if arrays.len() > 1 {
        arrays.retain(|it| it.parts(SHAPE).is_none_or(|entries| !entries.is_empty()));
    }
    if arrays.len() > 1 {
        let (keys, values): (Vec<_>, Vec<_>) = arrays.iter().filter_map(entries).map(<(_, _)>::from).unzip();
        arrays = vec![array(union(keys), union(values))];
    }
    parts.extend(arrays.into_iter().chain(unknown));
    if parts.len() == 1 { parts.remove(0) } else { Type::compound(Form::Union, parts) }
}

/// Whether a type leaves its values, or their elements, open.
pub fn is_vague(of: &Type<'_>) -> bool {
    match of {
        Type::Unknown(_) => true,
        Type::Compound(Form::Map, parts) => parts.last().is_none_or(is_vague),
        Type::Compound(Form::Union, parts) => parts.iter().any(is_vague),
        Type::Named(it) => it.declaration.generics().any(|generic| it.arguments.get(generic).is_none()),
        _ => false,
    }
}

impl<'g> Query<'_, 'g> {
    pub fn special_type(self, expression: Expression<'g>) -> Option<Type<'g>> {
        let denoted = |parts: &'g [_]| expression.each(parts).map(|it| self.binder.denoted(it));
        match &expression.fact.shape {
            Shape::Reference(name) => Some(self.type_of_name(expression.at(*name))),
            Shape::Call { callee, .. } => Some(self.type_of_call(expression, expression.at(*callee))),
            Shape::Compound(Form::Union, parts) => Some(union(denoted(parts)).meta()),
            Shape::Instantiation { generic, arguments } => {
                let (generic, mut given): (_, Vec<_>) =
                    (expression.at(*generic), denoted(arguments).collect());
                // With one argument, a collection is given the type of its values.
                let class = self.binder.denoted(generic).declaration().filter(|it| it.generics.len() > 1);
                let first = class.and_then(|it| it.generics().next());
                if given.len() == 1 && first.is_some_and(|it| it.name == "K" || it.name.ends_with("Key")) {
                    given.insert(0, DYNAMIC);
                }
                Some(self.binder.instantiate(generic, given))
            }
            _ => None,
        }
    }

    fn type_of_name(self, name: Occurrence<'g>) -> Type<'g> {
        match self.binder.find(name) {
            Binding::Foreign if name.namespaces == CLASSES => Type::foreign(name.name()).meta(),
            Binding::Foreign if name.base().is_none() => Type::UNINFERRED,
            Binding::Foreign => Type::Unknown(Cause::MissingDependency),
            Binding::Unknown(cause) => Type::Unknown(cause),
            found => {
                let types = found.instances().iter().map(|it| self.type_of_member(it));
                if name.namespaces == CLASSES {
                    return union(types.map(Type::denoted)).meta();
                }
                let receiver = name.base().map(|it| self.binder.type_of(it));
                let remainder = receiver.filter(|it| it.parts(Form::Union).is_some());
                union(
                    types.chain(
                        remainder.and_then(|it| self.search(&it, name).remainder()).map(Type::Unknown),
                    ),
                )
            }
        }
    }
}
