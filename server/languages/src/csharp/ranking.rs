//! Which of the overloads that take some arguments is the best. One drops out only if another is certain to beat it.

use purlin_graph::facts::Modifiers;
use purlin_graph::*;

use super::conversions::{is_numeric, widens};
use super::hierarchy::underlying;
use super::namespaces::core_name;
use super::overloads::{Attempt, Choice, Given};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

#[derive(Clone, Copy, PartialEq)]
enum Rank {
    Better,
    Worse,
    Neither,
    Unsure,
}

impl<'g> Query<'_, 'g> {
    pub fn best(self, attempts: Vec<Attempt<'g>>, given: &[Given<'g>], consulted: usize) -> Choice<'g> {
        let is_beaten = |loser: &&Attempt<'g>| {
            attempts.iter().any(|it| !std::ptr::eq(it, *loser) && self.beats(it, loser, given, consulted))
        };
        let best: Vec<_> = attempts.iter().filter(|it| !is_beaten(it)).cloned().collect();
        if best.is_empty() { attempts } else { best }
    }

    /// Whether `ours` applies and is better whenever `theirs` applies.
    fn beats(self, ours: &Attempt<'g>, theirs: &Attempt<'g>, given: &[Given<'g>], consulted: usize) -> bool {
        if self.is_below(theirs.member.holder, ours.member.holder) {
            return false;
        }
        let (mut is_better, mut is_alike, mut lambdas) = (false, true, 0);
        for ((given, one), other) in given.iter().zip(&ours.slots).zip(&theirs.slots) {
            let is_unread = given.lambda().is_some() && lambdas >= consulted;
            lambdas += usize::from(given.lambda().is_some());
            let is_blurred = || {
                one.1.any(&Type::is_unknown)
                    && !(self.binder.declared_type(one.0) == self.binder.declared_type(other.0)
                        && ours.member.instance.declaration.generics.is_empty())
            };
            if self.same_type(&one.1, &other.1) == Fit::Yes || (one.1 == other.1 && !is_blurred()) {
                continue;
            }
            is_alike = false;
            match if one.2 == Fit::Yes && !is_unread {
                self.rank(given, &one.1, &other.1)
            } else {
                Rank::Unsure
            } {
                Rank::Better => is_better = true,
                Rank::Neither => {}
                Rank::Worse | Rank::Unsure => return false,
            }
        }
        is_better || self.breaks_tie(ours, theirs, is_alike)
    }

    fn breaks_tie(self, ours: &Attempt<'g>, theirs: &Attempt<'g>, is_alike: bool) -> bool {
        let faults = |it: &Attempt<'g>| {
            let declared: Vec<_> = it.slots.iter().map(|slot| self.binder.declared_type(slot.0)).collect();
            let is_span = |it: &Type<'g>| matches!(core_name(it), Some("Span" | "ReadOnlySpan"));
            (
                is_alike && !it.member.instance.declaration.generics.is_empty(),
                it.is_expanded,
                it.takes_defaults,
                std::cmp::Reverse(if it.is_expanded && is_alike {
                    it.member.instance.declaration.parameters.len()
                } else {
                    0
                }),
                std::cmp::Reverse(declared.iter().filter(|_| is_alike).map(specificity).sum::<usize>()),
                it.slots.iter().filter(|slot| slot.0.has(IN)).count(),
                it.is_expanded && !declared.last().is_some_and(is_span),
            )
        };
        faults(ours) < faults(theirs)
    }

    /// How the conversion of an argument to `one` compares with that to `other`.
    fn rank(self, given: &Given<'g>, one: &Type<'g>, other: &Type<'g>) -> Rank {
        if given.is_function() {
            return self.rank_delegates(given, one, other);
        }
        match (self.same_type(&given.of, one), self.same_type(&given.of, other)) {
            (Fit::Yes, Fit::No) => Rank::Better,
            (Fit::No, Fit::Yes) => Rank::Worse,
            (Fit::No, Fit::No) => self.rank_targets(one, other),
            // Whatever the value is, nothing is a worse place for it than a base of ours.
            (_, Fit::No) if self.rank_targets(one, other) == Rank::Better => Rank::Better,
            _ => Rank::Unsure,
        }
    }

    fn rank_targets(self, one: &Type<'g>, other: &Type<'g>) -> Rank {
        let (plain, plain_other) = (underlying(one), underlying(other));
        let is_signed = |it: &Type<'g>| {
            core_name(it).is_some_and(|it| it == "SByte" || (widens("SByte", it) && it.starts_with("Int")))
        };
        match (self.assigns(one, other), self.assigns(other, one)) {
            (Fit::Yes, Fit::No) => Rank::Better,
            (Fit::No, Fit::Yes) => Rank::Worse,
            (Fit::Yes, Fit::Maybe) if core_name(other) == Some("Object") && !one.is_unknown() => Rank::Better,
            (Fit::Maybe, _) | (_, Fit::Maybe) => Rank::Unsure,
            _ if is_numeric(&plain)
                && is_numeric(&plain_other)
                && is_signed(&plain) != is_signed(&plain_other) =>
            {
                if is_signed(&plain) {
                    Rank::Better
                } else {
                    Rank::Worse
                }
            }
            _ => Rank::Neither,
        }
    }

    fn rank_delegates(self, given: &Given<'g>, one: &Type<'g>, other: &Type<'g>) -> Rank {
        let results = match (self.invoke_method(one), self.invoke_method(other)) {
            (Some(ours), Some(theirs)) => [ours, theirs].map(|it| (self.binder.result(&it), it)),
            (Some(_), None) if other.declaration().is_some() => return Rank::Better,
            (None, None) => return self.rank_targets(one, other),
            _ => return Rank::Unsure,
        };
        let [(ours, invoke), (theirs, _)] = &results;
        let actual = || match (given.lambda(), given.value) {
            (Some(lambda), _) => self.lambda_result(lambda),
            (None, group) => group.map_or(Type::UNINFERRED, |it| self.group_result(it, invoke)),
        };
        match (core_name(ours), core_name(theirs)) {
            _ if self.same_type(ours, theirs) == Fit::Yes => Rank::Neither,
            (Some("Void"), _) => Rank::Worse,
            (_, Some("Void")) => Rank::Better,
            _ => self.rank(&Given::typed(actual(), Modifiers::empty()), ours, theirs),
        }
    }
}

/// How much of a parameter's type is written out, and not left to a generic.
fn specificity(of: &Type<'_>) -> usize {
    match of {
        Type::Parameter(_) => 0,
        Type::Named(class) => 1 + class.type_arguments().map(|it| specificity(&it)).sum::<usize>(),
        Type::Compound(_, parts) | Type::Foreign(_, parts) => {
            1 + parts.iter().map(specificity).sum::<usize>()
        }
        _ => 1,
    }
}
