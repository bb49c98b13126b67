//! The lower and upper bounds that one call puts on its type parameters, and the types that meet them.

use purlin_graph::facts::{Form, Operator, Shape};
use purlin_graph::*;

use super::functions::is_function;
use super::hierarchy::{MAX_TYPE_DEPTH, is_raw};
use super::overloads::Callee;
use super::rules::Query;
use super::subtyping::is_open;
use super::vocabulary::*;
use crate::fit::Fit;

/// How a known type stands to a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Below,
    Same,
    Above,
}

pub struct Bounds<'a, 'g> {
    pub query: Query<'a, 'g>,
    callee: &'a Callee<'g>,
    bounds: Vec<(Declaration<'g>, Relation, Type<'g>)>,
}

impl<'a, 'g> Bounds<'a, 'g> {
    pub fn new(query: Query<'a, 'g>, callee: &'a Callee<'g>) -> Self {
        Self { query, callee, bounds: Vec::new() }
    }

    fn free_in(&self, pattern: &Type<'g>) -> Vec<Declaration<'g>> {
        self.callee
            .free
            .iter()
            .copied()
            .filter(|it| pattern.any(&|part| *part == Type::Parameter(*it)))
            .collect()
    }

    pub fn mentions_free(&self, pattern: &Type<'g>) -> bool {
        pattern.any(&|part| matches!(part, Type::Parameter(it) if self.callee.free.contains(it)))
    }

    fn known(&self, generic: Declaration<'g>, relation: Relation) -> impl Iterator<Item = &Type<'g>> {
        self.bounds.iter().filter(move |it| it.0 == generic && it.1 == relation).map(|it| &it.2)
    }

    pub fn is_undecided(&self, pattern: &Type<'g>) -> bool {
        self.free_in(pattern).into_iter().any(|generic| self.known(generic, Relation::Same).all(is_open))
    }

    /// Learns from a value that goes to `pattern`.
    pub fn pass(&mut self, value: Expression<'g>, pattern: &Type<'g>, is_refined: bool) {
        if is_function(value) {
            return self.pass_function(value, pattern, is_refined);
        }
        let rough = self.query.rough_type(value);
        if let Shape::Operation(Operator::Either, branches) = &value.fact.shape
            && Primitive::of(&rough).is_none()
        {
            return value.each(branches).for_each(|branch| self.pass(branch, pattern, is_refined));
        }
        let actual = if is_refined && is_open(&rough) { self.query.binder.type_of(value) } else { rough };
        self.relate(pattern, &actual, Relation::Below, 0);
    }

    pub fn relate(&mut self, pattern: &Type<'g>, actual: &Type<'g>, relation: Relation, depth: usize) {
        let says_nothing = actual.parts(OPEN).is_some()
            || matches!(Primitive::of(actual), Some(Primitive::Null | Primitive::Void));
        if depth > MAX_TYPE_DEPTH || says_nothing || !self.mentions_free(pattern) {
            return;
        }
        let query = self.query;
        match (pattern, actual) {
            (Type::Parameter(generic), _) if !actual.is_unknown() => {
                self.bounds.push((*generic, relation, query.boxed(actual)))
            }
            (Type::Compound(ours, patterns), Type::Compound(theirs, parts)) if ours == theirs => {
                for (pattern, part) in patterns.iter().zip(parts.iter()) {
                    self.relate(pattern, part, relation, depth + 1);
                }
            }
            (Type::Compound(Form::Array, patterns), _) if !actual.is_unknown() => {
                if let (Some(pattern), Some(element)) = (patterns.first(), query.element(actual)) {
                    self.relate(pattern, &element, relation, depth + 1);
                }
            }
            (Type::Named(ours), Type::Named(theirs)) if relation != Relation::Below => {
                let view = if ours.declaration == theirs.declaration {
                    Some(ours.clone())
                } else {
                    query.as_ancestor(pattern, theirs.declaration)
                };
                if let Some(view) = view {
                    self.relate_arguments(&view, theirs, relation, depth);
                }
            }
            (Type::Named(ours), _) if relation == Relation::Below => {
                match query.as_ancestor(actual, ours.declaration) {
                    Some(view) => self.relate_arguments(ours, &query.capture(&view), relation, depth),
                    None => self.spoil(pattern, actual.cause(), relation),
                }
            }
            (Type::Foreign(ours, patterns), Type::Foreign(theirs, parts)) if ours == theirs => {
                for (pattern, part) in patterns.iter().zip(parts.iter()) {
                    self.relate_argument(pattern, part, relation, depth);
                }
            }
            (_, Type::Unknown(_) | Type::Foreign(..)) | (Type::Foreign(..), _) => {
                self.spoil(pattern, actual.cause(), relation)
            }
            _ => {}
        }
    }

    /// The type parameters in `pattern` depend on something that we do not know.
    pub fn spoil(&mut self, pattern: &Type<'g>, cause: Cause, relation: Relation) {
        let relation = if relation == Relation::Above { relation } else { Relation::Below };
        self.bounds.extend(self.free_in(pattern).into_iter().map(|it| (it, relation, Type::Unknown(cause))));
    }

    fn relate_arguments(
        &mut self,
        pattern: &Instance<'g>,
        actual: &Instance<'g>,
        relation: Relation,
        depth: usize,
    ) {
        if !is_raw(actual.declaration, &actual.arguments) && !is_raw(pattern.declaration, &pattern.arguments)
        {
            for (pattern, actual) in pattern.type_arguments().zip(actual.type_arguments()) {
                self.relate_argument(&pattern, &actual, relation, depth);
            }
        }
    }

    fn relate_argument(&mut self, pattern: &Type<'g>, actual: &Type<'g>, relation: Relation, depth: usize) {
        let (pattern, actual, relation) = match (relation, pattern, actual) {
            (Relation::Below, Type::Compound(EXTENDS, bound), _) => {
                (bound.first(), Some(actual), Relation::Below)
            }
            (Relation::Below, Type::Compound(SUPER, bound), _) => {
                let lower = actual.parts(CAPTURE).and_then(|bounds| bounds.get(1));
                (bound.first(), lower.or(Some(actual)), Relation::Above)
            }
            (Relation::Above, _, Type::Compound(form @ (EXTENDS | SUPER), bound)) => {
                let inner =
                    pattern.parts(*form).or(pattern.parts(CAPTURE)).map_or(Some(pattern), <[_]>::first);
                (inner, bound.first(), if *form == EXTENDS { Relation::Above } else { Relation::Below })
            }
            _ => (Some(pattern), Some(actual), Relation::Same),
        };
        if let (Some(pattern), Some(actual)) = (pattern, actual) {
            self.relate(pattern, actual, relation, depth + 1);
        }
    }

    fn solution(&self, generic: Declaration<'g>) -> Option<Type<'g>> {
        let known = |relation| self.known(generic, relation);
        let lower = || {
            let lower: Vec<_> = known(Relation::Below).cloned().collect();
            (!lower.is_empty()).then(|| self.query.join(lower))
        };
        let upper = || {
            let narrower =
                |one, other| if self.query.is_subtype(other, one) == Fit::Yes { other } else { one };
            let upper = known(Relation::Above).filter(|it| !it.is_unknown()).reduce(narrower);
            let is_vague = |it: &&Type<'g>| {
                it.declaration() == self.query.core("Object").declaration() && it.declaration().is_some()
            };
            upper
                .filter(|it| !is_vague(it))
                .or_else(|| known(Relation::Above).find(|it| it.is_unknown()))
                .cloned()
        };
        known(Relation::Same).min_by_key(|it| is_open(it)).cloned().or_else(lower).or_else(upper)
    }

    pub fn solve(&mut self) -> Arguments<'g> {
        let callee = self.callee;
        // A bound may name other type parameters: `C extends Collection<T>`.
        for &generic in callee.free.iter().filter(|it| !it.supertypes.is_empty()) {
            let Some(found) = self.solution(generic) else { continue };
            for bound in generic.supertypes().map(|it| self.query.binder.denoted(it)) {
                if self.free_in(&bound) != [generic] {
                    self.relate(&bound, &found, Relation::Below, 0);
                }
            }
        }
        let mut solved: Arguments<'g> = callee
            .free
            .iter()
            .map(|it| (*it, self.solution(*it).unwrap_or_else(|| self.query.open(callee, *it))))
            .collect();
        for &generic in &callee.free {
            if let Some(Type::Parameter(bound)) =
                generic.supertypes().next().map(|it| self.query.binder.denoted(it))
                && self.solution(generic).is_none()
                && let Some(found) = self.solution(bound)
            {
                solved.set(generic, found);
            }
        }
        solved
    }
}
