//! Whether a value of one type can stand for another, and the type that several have in common.

use purlin_graph::facts::Form;
use purlin_graph::*;

use super::classes::is_core;
use super::hierarchy::{MAX_TYPE_DEPTH, Unseen, is_raw, seen_from};
use super::members::same_erasure;
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

/// A class from an import on demand is known by its simple name alone.
pub fn is_same_foreign(one: &str, other: &str) -> bool {
    let ends =
        |long: &str, short| long.strip_suffix(short).is_some_and(|it| it.is_empty() || it.ends_with('.'));
    ends(one, other) || ends(other, one)
}

pub fn is_open(subject: &Type<'_>) -> bool {
    subject.any(&|part| matches!(part, Type::Compound(OPEN, _)))
}

impl<'g> Query<'_, 'g> {
    pub fn boxed(self, subject: &Type<'g>) -> Type<'g> {
        Primitive::of(subject)
            .and_then(Primitive::box_name)
            .map_or_else(|| subject.clone(), |name| self.core(name))
    }

    pub fn unboxed(self, subject: &Type<'g>) -> Option<Primitive> {
        Primitive::of(subject).or_else(|| self.bounds(subject).iter().find_map(Primitive::in_box))
    }

    pub fn converts(self, from: &Type<'g>, to: &Type<'g>, may_box: bool) -> Fit {
        let is_object = || self.erasure(to).declaration().is_some_and(|it| is_core(it, "Object"));
        match (Primitive::of(from), Primitive::of(to)) {
            _ if !may_box => self.is_subtype(from, to),
            (None, None) if from.is_unknown() && !matches!(to, Type::Parameter(_)) && is_object() => Fit::Yes,
            (Some(_), None) => self.is_subtype(&self.boxed(from), to),
            (None, Some(wanted)) => match self.unboxed(from) {
                Some(primitive) => primitive.widens_to(wanted).into(),
                None if is_open(from) && from.parts(OPEN).is_some() => Fit::Maybe,
                None if self.bounds(from).iter().any(Type::is_unknown) => Fit::Maybe,
                None => Fit::No,
            },
            _ => self.is_subtype(from, to),
        }
    }

    pub fn is_subtype(self, from: &Type<'g>, to: &Type<'g>) -> Fit {
        self.subtype(from, to, 0)
    }

    fn subtype(self, from: &Type<'g>, to: &Type<'g>, depth: usize) -> Fit {
        if depth > MAX_TYPE_DEPTH || from.is_unknown() {
            return Fit::Maybe;
        }
        match (Primitive::of(from), Primitive::of(to)) {
            (Some(from), Some(to)) => return from.widens_to(to).into(),
            (Some(from), None) => return (from == Primitive::Null).into(),
            (None, Some(_)) => return Fit::No,
            (None, None) if from == to => return Fit::Yes,
            (None, None) => {}
        }
        let below = |to| self.subtype(from, to, depth + 1);
        let by_bounds = || {
            let bounds = self.direct_bounds(from)?;
            bounds.iter().map(|bound| self.subtype(bound, to, depth + 1)).max()
        };
        match (from, to) {
            (_, Type::Unknown(_) | Type::Compound(EXTENDS | SUPER, _)) => Fit::Maybe,
            (_, Type::Named(class)) if is_core(class.declaration, "Object") => Fit::Yes,
            (_, Type::Compound(OPEN | Form::Intersection, parts)) => Fit::all(parts.iter().map(below)),
            (Type::Compound(OPEN, _), _) => by_bounds().unwrap_or(Fit::No).max(Fit::Maybe),
            (_, Type::Compound(CAPTURE, bounds)) => {
                let is_variable = matches!(from, Type::Compound(CAPTURE, _));
                bounds.get(1).map_or(Fit::No, below).max(if is_variable { Fit::Maybe } else { Fit::No })
            }
            (Type::Compound(Form::Array, ours), Type::Compound(Form::Array, theirs)) => {
                match (&ours[..], &theirs[..]) {
                    ([ours], [theirs]) if Primitive::of(ours).is_some() && !theirs.is_unknown() => {
                        (ours == theirs).into()
                    }
                    ([ours], [theirs]) => self.subtype(ours, theirs, depth + 1),
                    _ => Fit::Maybe,
                }
            }
            (Type::Compound(Form::Array, _), Type::Named(class)) => {
                matches!(class.declaration.name(), "Cloneable" | "Serializable").into()
            }
            (Type::Named(class), Type::Named(wanted)) => match self.as_ancestor(from, wanted.declaration) {
                Some(found) => self.arguments_fit(&found, wanted, depth),
                None => match self.ancestry(class.declaration).unseen {
                    Unseen::Unknown(_) => Fit::Maybe,
                    Unseen::Foreign if may_be_above_library(wanted.declaration) => Fit::Maybe,
                    _ => Fit::No,
                },
            },
            (Type::Named(class), Type::Foreign(wanted, _)) => {
                let ancestry = self.ancestry(class.declaration);
                let is_wanted =
                    |it: &Type<'g>| matches!(it, Type::Foreign(name, _) if is_same_foreign(name, wanted));
                match ancestry.unseen {
                    _ if ancestry.unreadable.iter().any(is_wanted) => Fit::Yes,
                    Unseen::Nothing => Fit::No,
                    Unseen::Stubbed if wanted.contains('.') && !wanted.starts_with("java") => Fit::No,
                    _ => Fit::Maybe,
                }
            }
            (Type::Foreign(name, _), Type::Foreign(wanted, _)) => {
                Fit::from(is_same_foreign(name, wanted)).max(Fit::Maybe)
            }
            (Type::Foreign(..), Type::Named(wanted)) if may_be_above_library(wanted.declaration) => {
                Fit::Maybe
            }
            (Type::Meta(_) | Type::Module(_) | Type::Function(_), _) => Fit::Maybe,
            _ => by_bounds().unwrap_or(Fit::No),
        }
    }

    /// Overloads differ in their erasures, so type arguments count only where they plainly clash.
    fn arguments_fit(self, given: &Instance<'g>, wanted: &Instance<'g>, depth: usize) -> Fit {
        if is_raw(given.declaration, &given.arguments) || is_raw(wanted.declaration, &wanted.arguments) {
            return Fit::Yes;
        }
        let clashes = |(given, wanted): (Type<'g>, Type<'g>)| match (&given, &wanted) {
            (_, Type::Compound(EXTENDS | OPEN, bound)) => bound.first().is_some_and(|bound| {
                let is_plain = matches!(given, Type::Named(_) | Type::Parameter(_));
                is_plain
                    && matches!(bound, Type::Named(_))
                    && self.subtype(&given, &self.erasure(bound), depth + 1) == Fit::No
            }),
            (Type::Named(_), Type::Named(_)) => {
                same_erasure(&self.erasure(&given), &self.erasure(&wanted)) == Fit::No
            }
            _ => false,
        };
        (!given.type_arguments().zip(wanted.type_arguments()).any(clashes)).into()
    }

    /// The least upper bound.
    pub fn join(self, types: Vec<Type<'g>>) -> Type<'g> {
        self.join_at(types, 0)
    }

    fn join_at(self, types: Vec<Type<'g>>, depth: usize) -> Type<'g> {
        let values = types.iter().filter(|it| Primitive::of(it) != Some(Primitive::Null));
        let mut types: Vec<_> = values.map(|it| self.boxed(it)).collect();
        types.dedup();
        if let Some(unknown) = types.iter().find(|it| it.is_unknown()) {
            return unknown.clone();
        }
        if types.iter().any(|it| it.parts(OPEN).is_none()) {
            types.retain(|it| it.parts(OPEN).is_none());
        }
        types.sort_by_key(is_open);
        let Some(first) = types.first() else { return Primitive::Null.as_type() };
        let is_above_all =
            |top: &&Type<'g>| types.iter().all(|it| it == *top || self.is_subtype(it, top) == Fit::Yes);
        if let Some(top) = types.iter().find(is_above_all) {
            return top.clone();
        }
        let is_unreadable = |bound: &Type<'g>| {
            bound.declaration().is_none_or(|it| self.ancestry(it).unseen > Unseen::Stubbed)
        };
        if types.iter().flat_map(|it| self.bounds(it)).any(|it| is_unreadable(&it)) {
            return Type::UNINFERRED;
        }
        let mut common: Vec<Instance<'g>> = Vec::new();
        for bound in self.bounds(first) {
            let Type::Named(class) = bound else { continue };
            for ancestor in &self.ancestry(class.declaration).classes {
                let views: Option<Vec<_>> =
                    types.iter().map(|it| self.as_ancestor(it, ancestor.declaration)).collect();
                if let Some(views) = views
                    .filter(|_| !common.iter().any(|it| self.inherits(it.declaration, ancestor.declaration)))
                {
                    common.push(self.join_arguments(seen_from(&class, ancestor), &views, depth));
                }
            }
        }
        self.intersection(common.into_iter().map(Type::Named).collect())
    }

    fn join_arguments(self, mut class: Instance<'g>, views: &[Instance<'g>], depth: usize) -> Instance<'g> {
        for generic in class.declaration.generics() {
            let given: Option<Vec<_>> = views.iter().map(|it| it.arguments.get(generic).cloned()).collect();
            let Some(given) = given else { return class.declaration.into() };
            if given.iter().any(|it| *it != given[0] && it.parts(OPEN).is_none()) {
                class.arguments.set(
                    generic,
                    Type::compound(EXTENDS, (depth == 0).then(|| self.join_at(given, depth + 1))),
                );
            }
        }
        class
    }
}

fn may_be_above_library(class: Declaration<'_>) -> bool {
    !class.file.is_in_project() && !class.has(FINAL)
}
