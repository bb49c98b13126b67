//! What operators, loops and `instanceof` give.

use purlin_graph::facts::{Form, Kind, Operator};
use purlin_graph::{Cause, Declaration, Expression, Type};

use super::rules::Query;
use super::types::*;
use super::vocabulary::*;

/// Arrays inside one another past this depth have unknown elements, so that no type grows without end.
const MAX_ARRAY_DEPTH: usize = 3;
/// An object's iterator may have an iterator of its own, but only so many times.
const MAX_ITERATORS: usize = 4;

impl<'g> Query<'_, 'g> {
    pub fn operate(self, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        let of = |operand: &Expression<'g>| self.binder.type_of(*operand);
        let element = |operand| Some(of(operand)).filter(|it| is_shallow(it, MAX_ARRAY_DEPTH));
        let element = |operand| element(operand).unwrap_or(Type::Unknown(Cause::TooComplex));
        match (operator, operands) {
            (Operator::Either, _) => union(operands.iter().map(of)),
            (Operator::Index, [collection, key @ ..]) => self.indexed(&of(collection), key.first().map(of)),
            (KEYS | VALUES, [collection]) => self.iterated(&of(collection), operator),
            (WRITTEN, [value]) => of(value).meta(),
            (INSTANCE, [class]) => self.instance_of(&of(class)),
            (REFINED, [written, documented]) => {
                self.refined(of(written).denoted(), of(documented).denoted()).meta()
            }
            (STORED, [declared, stored]) => {
                let (stored, is_object) = (of(stored), |it: &Type<'g>| it.declaration().is_some());
                // A call since may have filled what was null or empty, so only an object says anything.
                if stored != nothing() && alternatives(&stored).iter().all(is_object) {
                    stored
                } else {
                    of(declared)
                }
            }
            (NARROWED, [value, class]) => self.narrowed(of(value), self.instance_of(&of(class))),
            (EXCLUDED, [value, class]) => {
                let class = self.instance_of(&of(class)).declaration();
                let is_ruled_out = |it: &Type<'g>| {
                    it.declaration().zip(class).is_some_and(|(it, class)| self.derives(it, class))
                };
                let value = of(value);
                let rest = union(alternatives(&value).into_iter().filter(|it| !is_ruled_out(it)));
                if rest == nothing() && rest != value { DYNAMIC } else { rest }
            }
            (NEW, [class, call]) => self.constructed(*class, *call),
            (PARENT, [class]) => {
                let class = self.bound_of(&of(class).denoted()).declaration();
                class.map_or(DYNAMIC, |it| self.parent_of(it)).meta()
            }
            (ARRAY, [keys, values]) => array(union([element(keys)]), union([element(values)])),
            (KEYED, _) => Type::compound(SHAPE, operands.iter().map(element)),
            (PASSED, [closure, parameter]) => self.passed(*closure, *parameter).unwrap_or(DYNAMIC),
            _ => Type::UNINFERRED,
        }
    }

    /// In a trait, it is the parent of whichever class uses it.
    fn parent_of(self, class: Declaration<'g>) -> Type<'g> {
        let own = |it: Declaration<'g>| {
            it.supertypes().next().filter(|_| it.has(EXTENDS)).map(|it| self.binder.denoted(it))
        };
        if class.kind != Kind::Trait {
            return own(class).unwrap_or(DYNAMIC);
        }
        let uses_it = |user: &Declaration<'g>| {
            user.supertypes().any(|it| self.binder.denoted(it).declaration() == Some(class))
        };
        let users = self.users(class);
        Some(union(users.iter().copied().filter(uses_it).filter_map(own)))
            .filter(|it| *it != nothing())
            .unwrap_or(DYNAMIC)
    }

    /// An object of the class that a value names, or is an object of.
    pub fn instance_of(self, class: &Type<'g>) -> Type<'g> {
        let parts = alternatives(class);
        let instance = |part: Type<'g>| match part {
            Type::Meta(_) => part.denoted(),
            Type::Constant(name) => self.class_named(&name),
            _ => part,
        };
        if parts.is_empty() { DYNAMIC } else { union(parts.into_iter().map(instance)) }
    }

    /// A type parameter's bound, or any other type itself.
    pub fn bound_of(self, of: &Type<'g>) -> Type<'g> {
        match of {
            Type::Parameter(generic) => {
                generic.supertypes().next().map_or(DYNAMIC, |it| self.binder.denoted(it))
            }
            _ => of.clone(),
        }
    }

    fn narrowed(self, value: Type<'g>, class: Type<'g>) -> Type<'g> {
        if class.is_unknown() {
            return value;
        }
        let wanted = self.bound_of(&class).declaration();
        let may_have_more = |it: Declaration<'g>| it.kind == Kind::Interface || it.kind == Kind::Trait;
        let narrow = |part: Type<'g>| {
            let both = |part| Some(Type::compound(Form::Intersection, [class.clone(), part]));
            match (self.bound_of(&part).declaration(), wanted) {
                _ if part.is_unknown() => Some(class.clone()),
                _ if entries(&part).is_some() => None,
                (Some(known), Some(wanted)) if self.derives(known, wanted) => Some(part),
                (Some(known), Some(wanted)) if self.derives(wanted, known) => Some(class.clone()),
                (Some(known), Some(wanted)) if !may_have_more(known) && !may_have_more(wanted) => None,
                _ => both(part),
            }
        };
        let narrowed = union(alternatives(&value).into_iter().filter_map(narrow));
        if narrowed == nothing() { class } else { narrowed }
    }

    fn indexed(self, collection: &Type<'g>, key: Option<Type<'g>>) -> Type<'g> {
        let element = |part: Type<'g>| match self.bound_of(&part) {
            Type::Compound(SHAPE, entries) if entries.chunks(2).any(|it| it.first() == key.as_ref()) => {
                union(
                    entries
                        .chunks(2)
                        .filter(|it| it.first() == key.as_ref())
                        .filter_map(<[_]>::last)
                        .cloned(),
                )
            }
            Type::Named(object) => self.result_of(&object, "offsetGet").unwrap_or(DYNAMIC),
            other => entries(&other).map_or(Type::Unknown(other.cause()), |[_, values]| values),
        };
        union(alternatives(collection).into_iter().map(element))
    }

    /// The keys or the values that a loop over a collection gives.
    pub fn iterated(self, collection: &Type<'g>, side: Operator) -> Type<'g> {
        self.iterated_within(collection, usize::from(side == VALUES), MAX_ITERATORS)
    }

    fn iterated_within(self, collection: &Type<'g>, side: usize, allowance: usize) -> Type<'g> {
        let Some(allowance) = allowance.checked_sub(1) else { return Type::Unknown(Cause::Cycle) };
        let item = |part: Type<'g>| match self.bound_of(&part) {
            Type::Named(object) => {
                let traversable = self.built_in("Traversable").and_then(|it| self.upcast(&object, it));
                let is_given = |it: &Type<'g>| {
                    !it.is_unknown() && !matches!(it, Type::Parameter(it) if it.file.is_stub())
                };
                let given = traversable.and_then(|it| it.type_arguments().nth(side)).filter(is_given);
                let through_iterator = || {
                    self.result_of(&object, "getIterator")
                        .map(|it| self.iterated_within(&it, side, allowance))
                };
                given
                    .or_else(through_iterator)
                    .or_else(|| self.result_of(&object, ["key", "current"][side]))
                    .unwrap_or(DYNAMIC)
            }
            Type::Compound(Form::Intersection, parts) => {
                let mut items = parts.iter().map(|it| self.iterated_within(it, side, allowance));
                items.find(|it| !it.is_unknown()).unwrap_or(DYNAMIC)
            }
            other => entries(&other).map_or(Type::Unknown(other.cause()), |it| it[side].clone()),
        };
        union(alternatives(collection).into_iter().map(item))
    }
}

fn is_shallow(of: &Type<'_>, allowance: usize) -> bool {
    match of {
        Type::Compound(Form::Union, parts) => parts.iter().all(|it| is_shallow(it, allowance)),
        Type::Compound(_, parts) => allowance > 0 && parts.iter().all(|it| is_shallow(it, allowance - 1)),
        _ => true,
    }
}
