//! What a generic method's type parameters stand for, by the bounds that its arguments set.

use purlin_graph::facts::Kind;
use purlin_graph::*;

use super::conversions::tuple_elements;
use super::hierarchy::{element_of, underlying};
use super::namespaces::core_name;
use super::overloads::Given;
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

const MAX_DEPTH: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Exact,
    Lower,
    Upper,
}

pub struct Inference<'a, 'g> {
    query: Query<'a, 'g>,
    free: Vec<Declaration<'g>>,
    bounds: Vec<(Declaration<'g>, Bound, Type<'g>)>,
}

impl<'a, 'g> Inference<'a, 'g> {
    /// `None` if the arguments cannot suit the method. Only the first `consulted` lambdas have their bodies read.
    pub fn solve(
        query: Query<'a, 'g>,
        method: &Instance<'g>,
        given: &[Given<'g>],
        patterns: &[Type<'g>],
        consulted: usize,
    ) -> Option<Arguments<'g>> {
        let mut inference = Self { query, free: method.declaration.generics().collect(), bounds: Vec::new() };
        let (functions, values): (Vec<_>, Vec<_>) =
            given.iter().zip(patterns).partition(|it| it.0.is_function());
        for (given, pattern) in values {
            inference.add_value(given, pattern);
        }
        let mut lambdas = 0;
        for (given, pattern) in functions {
            let is_read = given.lambda().is_none() || lambdas < consulted;
            lambdas += usize::from(given.lambda().is_some());
            inference.add_function(given, pattern, is_read);
        }
        let mut arguments = method.arguments.clone();
        for &generic in &inference.free {
            arguments.set(generic, inference.fix(generic)?);
        }
        Some(arguments)
    }

    fn add_value(&mut self, given: &Given<'g>, pattern: &Type<'g>) {
        match given.value.map(|it| (it, &it.fact.shape)) {
            Some((value, facts::Shape::Operation(COLLECTION, elements))) => {
                let Some(element) = self.query.collected(pattern) else { return };
                value
                    .each(elements)
                    .for_each(|it| self.add(&self.query.binder.type_of(it), &element, Bound::Lower, 0));
            }
            _ => self.add(
                &given.of,
                pattern,
                if given.passing.is_empty() { Bound::Lower } else { Bound::Exact },
                0,
            ),
        }
    }

    fn add_function(&mut self, given: &Given<'g>, pattern: &Type<'g>, is_read: bool) {
        let query = self.query;
        let Some(invoke) = query.invoke_method(pattern) else { return self.leave_open(pattern) };
        let (parameters, result) = (query.parameter_types(&invoke), query.binder.result(&invoke));
        for (written, pattern) in
            given.lambda().into_iter().flat_map(Declaration::parameters).zip(&parameters)
        {
            written
                .annotation()
                .into_iter()
                .for_each(|it| self.add(&query.binder.denoted(it), pattern, Bound::Exact, 0));
        }
        if !self.mentions_free(&result) {
            return;
        }
        let actual = match (given.lambda(), given.value) {
            (Some(lambda), _) if is_read => query.lambda_result(lambda),
            (None, Some(group)) => {
                let known =
                    self.free.iter().map(|it| (*it, self.fix(*it).unwrap_or(Type::UNINFERRED))).collect();
                query.group_result(group, &invoke.substitute(&known))
            }
            _ => return self.leave_open(&result),
        };
        self.add(&actual, &result, Bound::Lower, 0);
    }

    /// Makes the generics of a pattern unknown, but for those that other arguments have spoken of.
    fn leave_open(&mut self, pattern: &Type<'g>) {
        let is_open = |it: &&Declaration<'g>| {
            self.bounds.iter().all(|bound| bound.0 != **it)
                && pattern.any(&|part| *part == Type::Parameter(**it))
        };
        let open: Vec<_> =
            self.free.iter().filter(is_open).map(|it| (*it, Bound::Lower, Type::UNINFERRED)).collect();
        self.bounds.extend(open);
    }

    fn mentions_free(&self, pattern: &Type<'g>) -> bool {
        pattern.any(&|part| matches!(part, Type::Parameter(it) if self.free.contains(it)))
    }

    fn add(&mut self, actual: &Type<'g>, pattern: &Type<'g>, bound: Bound, depth: usize) {
        if depth > MAX_DEPTH
            || matches!(actual, Type::Constant(_))
            || core_name(actual) == Some("Void")
            || !self.mentions_free(pattern)
        {
            return;
        }
        let query = self.query;
        let pairs: Vec<(Type<'g>, Type<'g>, Bound)> = match (actual, pattern) {
            (_, Type::Parameter(generic)) => return self.bounds.push((*generic, bound, actual.clone())),
            (Type::Foreign(ours, parts), Type::Foreign(theirs, patterns)) if ours == theirs => {
                zip(parts, patterns, Bound::Exact)
            }
            (Type::Compound(ours, parts), Type::Compound(theirs, patterns)) if ours == theirs => zip(
                tuple_elements(actual).unwrap_or(parts),
                tuple_elements(pattern).unwrap_or(patterns),
                bound,
            ),
            (_, Type::Named(wanted))
                if core_name(pattern) == Some("Nullable") && underlying(actual) != *actual =>
            {
                zip(&[underlying(actual)], &wanted.type_arguments().collect::<Vec<_>>(), Bound::Exact)
            }
            (_, Type::Named(wanted))
                if matches!(core_name(pattern), Some("Span" | "ReadOnlySpan"))
                    && element_of(actual).is_some() =>
            {
                zip(
                    &Vec::from_iter(element_of(actual).cloned()),
                    &wanted.type_arguments().collect::<Vec<_>>(),
                    bound,
                )
            }
            (Type::Named(known), Type::Named(_)) if bound == Bound::Upper => query
                .as_ancestor(pattern, known.declaration)
                .first()
                .map(|it| self.arguments(known, it, bound))
                .unwrap_or_default(),
            (_, Type::Named(wanted)) => query
                .as_ancestor(actual, wanted.declaration)
                .first()
                .map(|it| self.arguments(it, wanted, bound))
                .unwrap_or_default(),
            _ => Vec::new(),
        };
        if pairs.is_empty() {
            return self.add_unseen(actual, pattern);
        }
        for (actual, pattern, bound) in pairs {
            self.add(&actual, &pattern, bound, depth + 1);
        }
    }

    /// If the value may suit the pattern in a way that we cannot see, the generics in that are unknown.
    fn add_unseen(&mut self, actual: &Type<'g>, pattern: &Type<'g>) {
        let cause = if actual.is_unknown() { actual.cause() } else { Cause::MissingDependency };
        let unknown =
            if super::members::carries_ours(actual) { Type::Unknown(cause) } else { Type::foreign("") };
        let blanks = self.free.iter().map(|it| (*it, Type::UNINFERRED)).collect();
        if self.query.is_subtype(actual, &pattern.substitute(&blanks), 0) != Fit::No {
            let mentioned = self.free.iter().filter(|it| pattern.any(&|part| *part == Type::Parameter(**it)));
            self.bounds.extend(mentioned.map(|it| (*it, Bound::Lower, unknown.clone())));
        }
    }

    fn arguments(
        &self,
        actual: &Instance<'g>,
        pattern: &Instance<'g>,
        bound: Bound,
    ) -> Vec<(Type<'g>, Type<'g>, Bound)> {
        let pairs = self.query.arguments_of(actual).into_iter().zip(self.query.arguments_of(pattern));
        let bounded = |((_, actual), (generic, pattern)): ((_, Type<'g>), (Declaration<'g>, _))| {
            let inner = match (generic.modifiers & PASSING, bound) {
                _ if self.query.is_value_type(&actual) == Some(true) => Bound::Exact,
                (OUT, _) => bound,
                (IN, Bound::Lower) => Bound::Upper,
                (IN, Bound::Upper) => Bound::Lower,
                _ => Bound::Exact,
            };
            (actual, pattern, inner)
        };
        pairs.map(bounded).collect()
    }

    fn fix(&self, generic: Declaration<'g>) -> Option<Type<'g>> {
        let bounds: Vec<_> = self.bounds.iter().filter(|it| it.0 == generic).collect();
        let is_vague = |of: &Type<'g>| of.is_unknown() || *of == Type::foreign("");
        if let Some(exact) = bounds.iter().find(|it| it.1 == Bound::Exact && !is_vague(&it.2)) {
            return Some(exact.2.clone());
        }
        let known: Vec<_> = bounds.iter().filter(|it| !is_vague(&it.2)).collect();
        let has_lower = known.iter().any(|it| it.1 == Bound::Lower);
        let types: Vec<_> =
            known.iter().filter(|it| (it.1 == Bound::Lower) == has_lower).map(|it| it.2.clone()).collect();
        match bounds.iter().find(|it| is_vague(&it.2)) {
            // The unknown one may be a base of the others, in which a name could mean something else.
            Some(vague)
                if types.iter().all(|it| {
                    it.declaration().is_some_and(|it| it.kind == Kind::Class && !it.has(SEALED))
                }) =>
            {
                Some(vague.2.clone())
            }
            _ => self.query.common_type(&types),
        }
    }
}

fn zip<'g>(actual: &[Type<'g>], patterns: &[Type<'g>], bound: Bound) -> Vec<(Type<'g>, Type<'g>, Bound)> {
    actual.iter().zip(patterns).map(|(a, b)| (a.clone(), b.clone(), bound)).collect()
}

impl<'g> Query<'_, 'g> {
    /// The one of these that all the others convert to. `None` if there is certainly none.
    pub fn common_type(self, types: &[Type<'g>]) -> Option<Type<'g>> {
        let mut distinct: Vec<&Type<'g>> = Vec::new();
        for of in types {
            distinct.extend((!distinct.contains(&of)).then_some(of));
        }
        let takes_all = |it: &Type<'g>| {
            Fit::all(
                distinct.iter().map(|other| if *other == it { Fit::Yes } else { self.assigns(other, it) }),
            )
        };
        let rated: Vec<_> =
            distinct.iter().map(|it| (takes_all(it), *it)).filter(|it| it.0 != Fit::No).collect();
        match (rated.iter().find(|it| it.0 == Fit::Yes), &rated[..]) {
            (Some(best), _) | (None, [best]) => Some(best.1.clone()),
            (None, [first, ..]) if rated.iter().all(|it| self.same_type(it.1, first.1) != Fit::No) => {
                Some(first.1.clone())
            }
            (None, [_, ..]) => Some(Type::UNINFERRED),
            (None, []) => None,
        }
    }
}
