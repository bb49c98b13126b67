//! Solving for generics. Unlike the binder's own matching, this also tells when two types cannot be
//! the same, which is what picks an `impl`.

use purlin_graph::facts::{Form, Kind, Shape};
use purlin_graph::*;

use super::rules::Resolver;
use super::standard;
use super::types::{filled, has_holes, is_macro_argument, is_never, peeled, reference, variants};
use super::vocabulary::{form, operator};

#[derive(Clone)]
pub struct Inference<'a, 'g> {
    resolver: Resolver<'a, 'g>,
    /// Every free generic. One that is not solved yet is unknown.
    pub found: Arguments<'g>,
}

/// An item's bounds and `where` clauses: each a type, then what it must be.
pub fn predicates(item: Declaration<'_>) -> impl Iterator<Item = (Expression<'_>, Vec<Expression<'_>>)> {
    item.each(&item.fact.attributes).filter_map(|attribute| match &attribute.fact.shape {
        Shape::Operation(operator::PREDICATE, operands) => {
            Some((attribute.at(*operands.first()?), attribute.each(&operands[1..]).collect()))
        }
        _ => None,
    })
}

impl<'a, 'g> Inference<'a, 'g> {
    pub fn new(resolver: Resolver<'a, 'g>, free: impl IntoIterator<Item = Declaration<'g>>) -> Self {
        Self { resolver, found: free.into_iter().map(|it| (it, Type::UNINFERRED)).collect() }
    }

    pub fn resolve(&self, pattern: &Type<'g>) -> Type<'g> {
        self.resolver.normalized(&pattern.substitute(&self.found))
    }

    /// Whether the pattern names a generic that is not fully known.
    pub fn is_open(&self, pattern: &Type<'g>) -> bool {
        pattern.any(&|part| matches!(part, Type::Parameter(it) if self.found.get(*it).is_some_and(has_holes)))
    }

    /// Learns from `actual`, and says whether it can be the pattern. Nothing is learnt if it cannot.
    pub fn accepts(&mut self, pattern: &Type<'g>, actual: &Type<'g>) -> bool {
        let before = self.found.clone();
        let is_same = self.unify(pattern, actual);
        if !is_same {
            self.found = before;
        }
        is_same
    }

    /// Learns from a value that goes where the pattern is written, and may be coerced on its way.
    pub fn coerce(&mut self, pattern: &Type<'g>, actual: &Type<'g>) {
        match (pattern, actual) {
            _ if is_never(actual) => {}
            (Type::Compound(form::BOUNDED, bounds), _) => {
                bounds.iter().for_each(|it| _ = self.require(actual, it))
            }
            _ if self.accepts(pattern, actual) => {}
            (
                Type::Compound(form::REFERENCE | form::RAW_POINTER, inner),
                Type::Compound(form::REFERENCE, target),
            ) => {
                if inner[0].parts(form::BOUNDED).is_some() {
                    return self.coerce(&inner[0], &target[0]);
                }
                let _ = self.resolver.steps(&target[0]).iter().any(|step| self.accepts(&inner[0], step));
            }
            _ => _ = self.accepts(peeled(pattern), peeled(actual)),
        }
    }

    fn unify(&mut self, pattern: &Type<'g>, actual: &Type<'g>) -> bool {
        if let Type::Parameter(parameter) = pattern
            && let Some(earlier) = self.found.get(*parameter).cloned()
        {
            self.found.set(*parameter, filled(&earlier, actual));
            return earlier.is_unknown() || self.resolver.can_be_same(&earlier, actual);
        }
        match (pattern, actual) {
            (Type::Unknown(_), _) => true,
            (_, Type::Unknown(_)) => self.spread(pattern, actual),
            _ if standard::is_plain(actual) => {
                self.spread(pattern, actual)
                    && !pattern.any(&|it| it.declaration().is_some_and(|it| !it.file.is_stub()))
            }
            _ if standard::is_plain(pattern) => standard::is_standard(actual),
            _ if is_macro_argument(actual) => true,
            (Type::Compound(form::ASSOCIATED, _), _) => {
                self.is_open(pattern) || self.resolve(pattern) == *actual || pattern != &self.resolve(pattern)
            }
            (Type::Compound(form::VARIANTS, _), _) | (_, Type::Compound(form::VARIANTS, _)) => {
                variants(pattern)
                    .iter()
                    .any(|pattern| variants(actual).iter().any(|actual| self.accepts(pattern, actual)))
            }
            (Type::Named(ours), Type::Named(theirs)) if ours.declaration == theirs.declaration => {
                let is_own = |it: Declaration<'g>| {
                    it.kind == Kind::TypeAlias || ours.declaration.generics.contains(&it.id)
                };
                let mut shared = ours.arguments.iter().filter(|(it, _)| is_own(*it));
                shared.all(|(parameter, pattern)| {
                    theirs.arguments.get(*parameter).is_none_or(|it| self.unify(pattern, it))
                })
            }
            (Type::Compound(form::BOUNDED, ours), Type::Compound(form::BOUNDED, theirs)) => {
                ours.first().is_none_or(|principal| theirs.iter().any(|it| self.accepts(principal, it)))
            }
            (Type::Compound(form::CALLABLE, _), Type::Function(_)) => self.require(actual, pattern),
            (Type::Compound(ours, patterns), Type::Compound(theirs, parts)) => {
                ours == theirs && patterns.len() == parts.len() && self.unify_all(patterns, parts)
            }
            (Type::Foreign(ours, patterns), Type::Foreign(theirs, parts)) => {
                ours == theirs && self.unify_all(patterns, parts)
            }
            _ => pattern == actual,
        }
    }

    fn unify_all(&mut self, patterns: &[Type<'g>], actuals: &[Type<'g>]) -> bool {
        patterns.iter().zip(actuals).all(|(pattern, actual)| self.unify(pattern, actual))
    }

    /// The parts of an unknown or plain type are unknown for the same reason, or plain too.
    fn spread(&mut self, pattern: &Type<'g>, actual: &Type<'g>) -> bool {
        let is_in_pattern = |it: Declaration<'g>| pattern.any(&|part| *part == Type::Parameter(it));
        let is_unsolved =
            |(it, known): &&(Declaration<'g>, Type<'g>)| known.is_unknown() && is_in_pattern(*it);
        let unsolved: Vec<_> = self.found.iter().filter(is_unsolved).cloned().collect();
        for (parameter, known) in unsolved {
            self.found.set(parameter, filled(&known, actual));
        }
        true
    }

    /// Applies an item's predicates, and says whether all can hold. With `must_check` false, it skips
    /// those that can teach nothing.
    pub fn constrain(&mut self, item: Declaration<'g>, must_check: bool) -> bool {
        let mut holds = true;
        // A second round serves the predicates that are written before those that they depend on.
        for round in 0..2 {
            let before = self.found.clone();
            for (subject, bounds) in predicates(item) {
                let subject = self.resolver.denoted(subject);
                for bound in bounds {
                    let bound = self.resolver.denoted(bound);
                    if (must_check && round == 0) || self.is_open(&bound) || self.is_open(&subject) {
                        holds &= self.require_of(&subject, &bound);
                    }
                }
            }
            if self.found == before || (must_check && !holds) {
                break;
            }
        }
        holds
    }

    /// As [`Self::require`], for a subject that is a pattern, whose holes the one fitting `impl` fills.
    pub fn require_of(&mut self, subject: &Type<'g>, bound: &Type<'g>) -> bool {
        let actual = self.resolve(subject);
        if let (true, Type::Named(wanted)) = (has_holes(&actual) && !actual.is_unknown(), self.resolve(bound))
            && let [proof] = &self.resolver.proofs(&actual, &wanted)[..]
        {
            self.accepts(subject, &proof.subject);
        }
        self.require(&actual, bound)
    }

    /// Learns from `actual` meeting a bound, and says whether it can.
    pub fn require(&mut self, actual: &Type<'g>, bound: &Type<'g>) -> bool {
        let resolver = self.resolver;
        match bound {
            _ if actual.is_unknown() => self.spread(bound, actual),
            Type::Compound(form::CALLABLE, parts) => self.require_callable(actual, parts),
            Type::Named(pattern) if pattern.declaration.kind == Kind::Trait => {
                let Type::Named(wanted) = self.resolve(bound) else { return true };
                let proofs = resolver.proofs(actual, &wanted);
                if let [proof] = &proofs[..] {
                    for generic in pattern.declaration.generics() {
                        if let Some((ours, theirs)) =
                            pattern.arguments.get(generic).zip(proof.bound.arguments.get(generic))
                        {
                            self.accepts(ours, theirs);
                        }
                    }
                }
                for (associated, pattern) in
                    pattern.arguments.iter().filter(|(it, _)| it.kind == Kind::TypeAlias)
                {
                    if self.is_open(pattern) {
                        self.accepts(pattern, &resolver.associated(actual, &wanted.part(*associated)));
                    }
                }
                !proofs.is_empty()
            }
            _ => true,
        }
    }

    fn require_callable(&mut self, actual: &Type<'g>, patterns: &[Type<'g>]) -> bool {
        let resolver = self.resolver;
        let Some((result, parameters)) = patterns.split_last() else { return true };
        match peeled(actual) {
            Type::Function(Signature { function, .. }) if function.declaration.name.is_empty() => {
                for (pattern, parameter) in parameters.iter().zip(function.declaration.parameters()) {
                    if let Some(written) = parameter.annotation() {
                        self.accepts(pattern, &resolver.denoted(written));
                    }
                }
                if self.is_open(result) {
                    self.coerce(result, &resolver.binder.result(function));
                }
            }
            Type::Function(Signature { function, .. }) => {
                let mut inner = resolver.inference_for(function);
                let declared = resolver.parameter_patterns(function.declaration, true);
                for (theirs, ours) in declared.iter().zip(parameters) {
                    inner.coerce(theirs, &self.resolve(ours));
                }
                resolver.constrain_function(&mut inner, function.declaration);
                for (theirs, ours) in declared.iter().zip(parameters) {
                    self.accepts(ours, &inner.resolve(theirs));
                }
                self.accepts(result, &inner.resolve(&resolver.binder.result(&function.declaration.into())));
            }
            plain if standard::is_plain(plain) => {
                if parameters.iter().all(|it| standard::is_standard(&self.resolve(it))) {
                    self.spread(result, plain);
                }
            }
            other => match resolver.call_shape(other) {
                Some(parts) => {
                    patterns.iter().zip(&parts).for_each(|(pattern, part)| _ = self.accepts(pattern, part))
                }
                None => {
                    return !matches!(
                        other,
                        Type::Named(_) | Type::Compound(Form::Tuple | Form::Slice | Form::Array, _)
                    );
                }
            },
        }
        true
    }
}

impl<'g> Resolver<'_, 'g> {
    pub fn can_be_same(self, one: &Type<'g>, other: &Type<'g>) -> bool {
        one == other || Inference::new(self, []).unify(one, other)
    }

    /// A receiver as it is, then borrowed.
    pub fn adjustments(self, step: &Type<'g>) -> [Type<'g>; 2] {
        [step.clone(), reference(step.clone())]
    }
}
