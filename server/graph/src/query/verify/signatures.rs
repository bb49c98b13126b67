//! Symbols whose parameters, result or type changed.

use rustc_hash::FxHashSet;

use super::comparison::{Comparison, Finding, parameter_texts, squeezed, written_type};
use crate::facts::{Kind, Meaning, Modifiers, Role};
use crate::query::search::Search;
use crate::{ChangeKind, Declaration, Expression, Occurrence, QueryError, Verdict, word_offsets};

/// One function, before and after.
struct Change<'b, 'n> {
    old: Declaration<'b>,
    new: Declaration<'n>,
    /// For each old parameter, its new position.
    moves: Vec<Option<usize>>,
    /// Whether the type of a parameter that stays, or of the result, is another.
    is_retyped: bool,
}

impl<'b, 'n> Comparison<'_, 'b, 'n> {
    pub(super) fn check_signatures(&mut self) -> Result<(), QueryError> {
        let mut settled = FxHashSet::default();
        for old in self
            .earlier_declarations()
            .into_iter()
            .filter(|it| (it.is_listed() || it.kind.is_callable()) && !it.has(Modifiers::TEST))
        {
            let Some(new) = self.successor(old).filter(|_| !settled.contains(&old)) else { continue };
            if let Some(change) = self.change(old, new) {
                let search = self.dependents(old)?;
                let names = |it| {
                    parameter_texts(it)
                        .into_iter()
                        .map(|(name, of)| if name.is_empty() { of } else { name })
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                let (before, after) = (names(old), names(new));
                let description = if before == after {
                    "its types changed".to_owned()
                } else {
                    format!("({before}) became ({after})")
                };
                let message = format!("`{}` changed: {description}", new.qualified_name());
                self.note_change(ChangeKind::Signature, new.symbol(), description);
                settled.extend(search.family.members.iter().copied());
                self.check_family(&search, &change, &message);
            } else if old.signature().is_none() && !old.kind.is_type() && self.is_retyped(old, new) {
                let (search, message) =
                    (self.dependents(old)?, format!("the type of `{}` changed", new.qualified_name()));
                self.note_change(ChangeKind::Signature, new.symbol(), "its type changed".to_owned());
                for (token, _, site) in self
                    .survivors(&search)
                    .into_iter()
                    .filter(|it| is_use(it.2) && !self.is_rewritten(it.2))
                    .collect::<Vec<_>>()
                {
                    self.report(Finding::Review, site, token.verdict, &message);
                }
            }
        }
        Ok(())
    }

    /// Whether the type that a declaration writes is another, and not merely spelled with a new name.
    fn is_retyped(&self, old: Declaration<'b>, new: Declaration<'n>) -> bool {
        let (before, after) = (written_type(old), written_type(new));
        // Where types are optional, an annotation that comes or goes says what was so all along.
        let is_comparable =
            before.is_empty() == after.is_empty() || new.file.language().conventions().is_exact;
        if !is_comparable || squeezed(before) == squeezed(after) {
            return false;
        }
        let renames = self.successors.iter().filter(|(old, new)| old.name != new.name);
        let respelled = |text: &str| {
            let mut text = text.to_owned();
            for (old, new) in renames.clone() {
                for at in word_offsets(&text, new.name()).collect::<Vec<_>>().into_iter().rev() {
                    text.replace_range(at..at + new.name.len(), old.name());
                }
            }
            squeezed(&text)
        };
        respelled(before) != respelled(after)
    }

    fn change(&self, old: Declaration<'b>, new: Declaration<'n>) -> Option<Change<'b, 'n>> {
        let (old, new) = (old.signature()?, new.signature()?);
        let (before, after): (Vec<_>, Vec<_>) = (old.parameters().collect(), new.parameters().collect());
        let by_name =
            |name: &str| after.iter().position(|it| it.name == name && !name.is_empty() && name != "_");
        let moved = |(index, parameter): (usize, &Declaration<'b>)| {
            let is_free = |it: &Declaration<'n>| {
                it.name.is_empty() || it.name == "_" || before.iter().all(|old| old.name != it.name)
            };
            let is_in_place = after.get(index).is_some_and(|it| {
                is_free(it) && (before.len() == after.len() || !self.is_retyped(*parameter, *it))
            });
            by_name(parameter.name()).or(is_in_place.then_some(index))
        };
        let moves: Vec<_> = before.iter().enumerate().map(moved).collect();
        let kept = || before.iter().zip(&moves).filter_map(|(old, at)| Some((*old, after[(*at)?])));
        let is_retyped = kept().any(|(old, new)| self.is_retyped(old, new))
            || self.is_retyped(old, new)
            || old.has(Modifiers::ASYNC) != new.has(Modifiers::ASYNC);
        let is_reshaped = !moves.iter().copied().eq((0..after.len()).map(Some))
            || kept().any(|(old, new)| old.modifiers != new.modifiers);
        (is_reshaped || is_retyped).then_some(Change { old, new, moves, is_retyped })
    }

    fn check_family(&mut self, search: &Search<'b>, change: &Change<'b, 'n>, message: &str) {
        let conventions = change.new.file.language().conventions();
        let is_changed = |this: &Self, it: Declaration<'b>| {
            this.successor(it).is_none_or(|new| this.change(it, new).is_some())
        };
        let members = &search.family.members;
        // In a lenient language an override may differ from its base, as long as it takes the same calls.
        let is_override = |it: &Declaration<'b>| search.family.implementations.contains(it);
        let takes_old_calls = change.moves.iter().enumerate().all(|(index, at)| *at == Some(index))
            && change.new.parameters().skip(change.moves.len()).all(|it| !it.is_mandatory());
        let spreads = conventions.is_exact
            || !takes_old_calls
            || members.iter().any(|it| !is_override(it) && is_changed(self, *it));
        for (token, was, site) in self.survivors(search) {
            let finding = match was.meaning {
                Meaning::Declares(id) if was.at(id).signature().is_some() => {
                    let is_lenient = conventions.optional_mark.is_some() && takes_old_calls;
                    let is_behind = spreads && !is_changed(self, was.at(id));
                    is_behind.then_some(
                        if is_lenient || (takes_old_calls && change.is_retyped && !conventions.is_exact) {
                            Finding::Review
                        } else {
                            Finding::Missed
                        },
                    )
                }
                _ if !is_use(site) => None,
                _ => match was.call().zip(site.call()) {
                    Some(calls) => self.judge_call(change, (was, site), calls),
                    None => (!takes_old_calls || change.is_retyped || conventions.is_exact)
                        .then_some(Finding::Review)
                        .filter(|_| !self.is_rewritten(site)),
                },
            };
            let is_sure = token.verdict == Verdict::Resolved;
            finding.into_iter().for_each(|it| {
                self.report(if is_sure { it } else { Finding::Review }, site, token.verdict, message)
            });
        }
    }

    fn judge_call(
        &self,
        change: &Change<'b, 'n>,
        (was, site): (Occurrence<'b>, Occurrence<'n>),
        (old_call, call): (Expression<'b>, Expression<'n>),
    ) -> Option<Finding> {
        // The call may now mean an overload that was added for it.
        let meant = self.now.bind_original(site).declaration();
        if meant.is_some_and(|it| {
            self.newcomers.contains(&it) && it.signature().is_some_and(|it| takes(it, call, 0) == Some(true))
        }) {
            return None;
        }
        let own =
            self.before.bind_original(was).declaration().and_then(|it| self.change(it, self.successor(it)?));
        let change = own.as_ref().unwrap_or(change);
        let receivers =
            usize::from(self.before.rules(was.file).passes_receiver(self.before, old_call, was, change.old));
        let fits = takes(change.new, call, receivers);
        if fits == Some(false) && takes(change.old, old_call, receivers) != Some(false) {
            return Some(Finding::Missed);
        }
        let (before, after) = (positional_texts(old_call, receivers), positional_texts(call, receivers));
        if before != after || old_call.arguments().len() != call.arguments().len() {
            return fits.is_none().then_some(Finding::Review);
        }
        let is_displaced = |(index, text): (usize, &String)| match change.moves.get(index) {
            Some(Some(at)) => after.get(*at) != Some(text),
            Some(None) => true,
            None => false,
        };
        let is_variadic = change.old.parameters().any(|it| it.has(Modifiers::VARIADIC));
        if before.iter().enumerate().any(is_displaced) {
            return Some(if fits.is_none() { Finding::Review } else { Finding::Missed });
        }
        let needs_more = change
            .new
            .parameters()
            .enumerate()
            .any(|(index, it)| it.is_mandatory() && !change.moves.contains(&Some(index)));
        let is_unsure = fits.is_none()
            || needs_more
            || (is_variadic && change.old.parameters.len() != change.new.parameters.len());
        (is_unsure || (change.is_retyped && !self.is_rewritten(site))).then_some(Finding::Review)
    }

    /// Whether the change touched the line of a site, whose author has then seen it.
    pub(super) fn is_rewritten(&self, site: Occurrence<'n>) -> bool {
        let mut changes =
            self.changed.iter().filter(|it| it.now == Some(site.file)).flat_map(|it| it.alignment.changed());
        changes.any(|it| it.contains(&(site.span.start as usize)))
    }
}

fn is_use(site: Occurrence<'_>) -> bool {
    matches!(site.role, Role::Call | Role::Reference) && !matches!(site.meaning, Meaning::Declares(_))
}

fn positional_texts(call: Expression<'_>, receivers: usize) -> Vec<String> {
    let positional = call.arguments().iter().skip(receivers).filter(|it| it.label.is_none());
    positional.map(|it| squeezed(&call.file.text()[call.at(it.value).span.range()])).collect()
}

/// Whether a function takes a call's arguments, by their number and names. `None` if some are spread.
pub(super) fn takes(function: Declaration<'_>, call: Expression<'_>, receivers: usize) -> Option<bool> {
    let arguments = call.arguments().get(receivers..)?;
    let has = |modifier| function.parameters().any(|it| it.has(modifier));
    if arguments.iter().any(|it| it.is_spread) && !function.file.language().conventions().is_exact {
        return None;
    }
    let labels: Vec<_> = arguments.iter().filter_map(|it| Some(call.at(it.label?).name())).collect();
    let count = arguments.len() - labels.len();
    let is_placed = |it: &Declaration<'_>| {
        !it.modifiers.intersects(Modifiers::VARIADIC | Modifiers::KEYWORDS | Modifiers::KEYWORD_ONLY)
    };
    let placed: Vec<_> = function.parameters().take_while(is_placed).take(count).collect();
    let is_given =
        |it: Declaration<'_>| placed.iter().any(|placed| placed.id == it.id) != labels.contains(&it.name());
    let is_known = |label: &&str| {
        function.parameters().any(|it| it.name == *label && it.kind == Kind::Parameter && is_given(it))
    };
    Some(
        (placed.len() == count || has(Modifiers::VARIADIC))
            && function.parameters().filter(|it| it.is_mandatory()).all(is_given)
            && (has(Modifiers::KEYWORDS) || labels.iter().all(is_known)),
    )
}
