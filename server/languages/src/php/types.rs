//! The types of names and declarations, and the unions that PHP's types are.
//!
//! A union may have an unknown part. A use of it then means the members of the known parts, and is not
//! excluded from any other.

use purlin_graph::facts::{Form, Kind, Modifiers, Shape, Visibility};
use purlin_graph::{Binding, Cause, Declaration, Expression, Instance, Occurrence, Type};

use super::hierarchy::class_of;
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
                let types = found.instances().iter().map(|it| self.binder.type_of_instance(it));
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

    pub fn declared_type(self, declaration: Declaration<'g>) -> Option<Type<'g>> {
        let written = declaration.annotation().map(|it| self.binder.denoted(it));
        let given = || declaration.value().map(|it| self.binder.type_of(it));
        match declaration.kind {
            Kind::Variable => Some(DYNAMIC),
            Kind::Parameter | Kind::Field | Kind::Constant
                if written.as_ref().is_some_and(|it| !is_vague(it)) =>
            {
                written
            }
            Kind::Parameter => {
                let passed = given().or_else(|| self.inherited_parameter(declaration));
                let fallback =
                    if declaration.has(Modifiers::VARIADIC) { array(nothing(), DYNAMIC) } else { DYNAMIC };
                Some(self.refined(written.unwrap_or(fallback), passed.unwrap_or(DYNAMIC)))
            }
            Kind::Field => {
                let inherited = self.inherited(declaration).map(|it| self.binder.type_of_instance(&it));
                if let Some(inherited) = inherited.as_ref().filter(|it| !is_vague(it)) {
                    return Some(self.refined(written.unwrap_or(DYNAMIC), inherited.clone()));
                }
                let is_closed =
                    declaration.visibility == Visibility::Private && !declaration.has(Modifiers::DECORATED);
                Some(self.inferred(written, union(given().into_iter().chain(inherited)), is_closed))
            }
            Kind::Constant => given().or(written),
            _ => None,
        }
    }

    /// What is known of a vaguely written type from the values that it is given. Unless it `is_closed`,
    /// other code may give it others.
    fn inferred(self, written: Option<Type<'g>>, given: Type<'g>, is_closed: bool) -> Type<'g> {
        let has_class = written.iter().flat_map(alternatives).any(|it| it.declaration().is_some());
        match written {
            Some(written) if has_class || given.is_unknown() || given == nothing() => written,
            _ if is_closed && given != nothing() => given,
            written => union([given, written.unwrap_or(DYNAMIC)]),
        }
    }

    /// The nearest member that this one overrides, as its own class sees it.
    fn inherited(self, member: Declaration<'g>) -> Option<Instance<'g>> {
        let class = class_of(member).filter(|_| member.kind != Kind::Constructor)?;
        let late = Type::Parameter(class.receiver()?);
        let ancestry = self.ancestry(class);
        let mut above = ancestry
            .classes
            .iter()
            .skip(1)
            .flat_map(|it| self.members(it, &late, member.name(), member.namespaces, false));
        let is_typed = |it: Declaration<'g>| {
            it.annotation.is_some()
                || it.kind == Kind::Field
                || it.parameters().any(|it| it.annotation.is_some())
        };
        above.find(|it| it.declaration.visibility != Visibility::Private && is_typed(it.declaration))
    }

    fn inherited_parameter(self, parameter: Declaration<'g>) -> Option<Type<'g>> {
        let method = parameter.owner()?;
        let above = self.inherited(method)?;
        let theirs =
            above.declaration.parameters().nth(method.parameters().position(|it| it == parameter)?)?;
        Some(self.binder.declared_type(theirs).substitute(&above.arguments))
    }

    pub fn result(self, function: Declaration<'g>) -> Type<'g> {
        let mut written = function.annotation().map(|it| self.binder.denoted(it));
        let is_precise = |written: &Option<Type<'g>>| written.as_ref().is_some_and(|it| !is_vague(it));
        if !is_precise(&written)
            && let Some(above) = self.inherited(function).filter(|it| it.declaration.annotation.is_some())
        {
            // A generic of the ancestor that the class gives no argument says nothing.
            let inherited = self.binder.result(&above);
            let ancestor = class_of(above.declaration);
            if !inherited.any(&|it| matches!(it, Type::Parameter(generic) if generic.owner() == ancestor)) {
                written = Some(self.refined(written.unwrap_or(DYNAMIC), inherited));
            }
        }
        let Some(returned) = function.value().filter(|_| !is_precise(&written)) else {
            return written.unwrap_or(DYNAMIC);
        };
        let (returned, class) = (self.binder.type_of(returned), class_of(function));
        let is_closed = class.is_none_or(|class| {
            class.has(FINAL) || class.receiver().map(Type::Parameter).as_ref() == Some(&returned)
        }) || function.has(FINAL)
            || function.visibility == Visibility::Private;
        self.inferred(written, returned, is_closed)
    }

    /// The type of something of which PHP checks that it is `written`, and that is said to be `claimed`.
    pub fn refined(self, written: Type<'g>, claimed: Type<'g>) -> Type<'g> {
        let (checked, claims) = (alternatives(&written), alternatives(&claimed));
        if written.is_unknown() {
            return claimed;
        }
        let may_be_within = |claim: &Type<'g>, part: &Type<'g>| match (claim, part) {
            (_, Type::Unknown(_)) => true,
            (Type::Named(claim), Type::Named(part)) => {
                self.derives(claim.declaration, part.declaration)
                    || self.ancestry(claim.declaration).has_unseen
            }
            (Type::Named(_) | Type::Foreign(..), Type::Foreign(..)) => true,
            (Type::Parameter(generic), Type::Named(_)) => !generic.supertypes.is_empty(),
            (
                Type::Compound(Form::Intersection, _) | Type::Function(_),
                Type::Named(_) | Type::Foreign(..),
            ) => true,
            (Type::Compound(Form::Map | SHAPE, _) | Type::Named(_), Type::Compound(Form::Map, _)) => true,
            _ => false,
        };
        let is_unexplained = |part: &&Type<'g>| !claims.iter().any(|claim| may_be_within(claim, part));
        // A claim that cannot hold, such as a misspelt class, takes nothing from what PHP checks.
        let is_kept = |claim: &&Type<'g>| match claim {
            Type::Unknown(_) => checked.iter().any(Type::is_unknown),
            Type::Named(class) => !checked
                .iter()
                .filter_map(Type::declaration)
                .any(|it| it != class.declaration && self.derives(it, class.declaration)),
            _ => true,
        };
        union(claims.iter().filter(is_kept).chain(checked.iter().filter(is_unexplained)).cloned())
    }
}
