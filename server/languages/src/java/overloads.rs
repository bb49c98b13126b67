//! Choosing among overloads, as the compiler does: without boxing, then with it, then with variable
//! arity, and within one such phase the most specific.
//!
//! An argument whose type is unknown rules nothing out, so several candidates may remain.

use purlin_graph::facts::{Context, Modifiers, Operator, Role, Shape};
use purlin_graph::*;

use super::functions::{is_function, reference_of};
use super::hierarchy::Unseen;
use super::members::{Found, is_diamond, same_erasure};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Strict,
    Boxing,
    Variadic,
}

/// What is passed for a parameter. A method reference is passed bare types.
#[derive(Clone)]
pub enum Given<'g> {
    Value(Expression<'g>),
    Type(Type<'g>),
}

/// A method as one call sees it.
pub struct Callee<'g> {
    pub method: Instance<'g>,
    /// The type parameters that the call must infer.
    pub free: Vec<Declaration<'g>>,
    pub parameters: Vec<Type<'g>>,
}

pub fn call_of(name: Occurrence<'_>) -> Option<Expression<'_>> {
    match name.expression()?.context {
        Context::Callee(call) => Some(name.at(call)),
        _ => None,
    }
}

pub fn given(call: Expression<'_>) -> Vec<Given<'_>> {
    call.arguments().iter().map(|argument| Given::Value(call.at(argument.value))).collect()
}

pub fn is_variadic(method: Declaration<'_>) -> bool {
    method.parameters().last().is_some_and(|it| it.has(Modifiers::VARIADIC))
}

pub fn takes(method: Declaration<'_>, count: usize) -> bool {
    method.parameters.len() == count || (is_variadic(method) && count + 1 >= method.parameters.len())
}

impl<'g> Query<'_, 'g> {
    pub fn callee(self, method: &Instance<'g>, name: Occurrence<'g>) -> Callee<'g> {
        let mut method = method.clone();
        let mut free: Vec<_> = method.declaration.generics().collect();
        if let Some(call) = call_of(name)
            && let Shape::Call { callee, .. } = call.shape
            && let Shape::Instantiation { arguments, .. } = &call.at(callee).fact.shape
        {
            for (generic, argument) in std::mem::take(&mut free).into_iter().zip(call.each(arguments)) {
                method.arguments.set(generic, self.binder.denoted(argument));
            }
        }
        if is_diamond(name) {
            free.extend(method.declaration.owner().into_iter().flat_map(Declaration::generics));
        }
        Callee { parameters: self.parameter_types(&method), method, free }
    }

    /// What stands for a type parameter that is not inferred yet.
    pub fn open(self, callee: &Callee<'g>, generic: Declaration<'g>) -> Type<'g> {
        let bounds = generic.supertypes().map(|written| {
            let bound = self.binder.denoted(written);
            let is_of_class = matches!(bound, Type::Parameter(it) if !callee.free.contains(&it));
            if is_of_class { bound.substitute(&callee.method.arguments) } else { self.erasure(&bound) }
        });
        Type::compound(OPEN, [self.intersection(bounds.collect())])
    }

    /// The type that each of `count` arguments goes to.
    pub fn spread(self, callee: &Callee<'g>, count: usize, phase: Phase) -> Option<Vec<Type<'g>>> {
        if phase != Phase::Variadic {
            return (callee.parameters.len() == count).then(|| callee.parameters.clone());
        }
        let (last, fixed) =
            callee.parameters.split_last().filter(|_| is_variadic(callee.method.declaration))?;
        let rest = std::iter::repeat_n(self.element(last)?, count.checked_sub(fixed.len())?);
        Some(fixed.iter().cloned().chain(rest).collect())
    }

    fn opened(self, callee: &Callee<'g>, count: usize, phase: Phase) -> Option<Vec<Type<'g>>> {
        let parameters = self.spread(callee, count, phase)?;
        let open = callee.free.iter().map(|generic| (*generic, self.open(callee, *generic))).collect();
        Some(parameters.iter().map(|it| it.substitute(&open)).collect())
    }

    pub fn applies(self, callee: &Callee<'g>, given: &[Given<'g>], phase: Phase) -> Fit {
        let Some(parameters) = self.opened(callee, given.len(), phase) else { return Fit::No };
        let mut fit = Fit::Yes;
        for (given, parameter) in given.iter().zip(&parameters) {
            fit = fit.min(match given {
                _ if fit == Fit::No => break,
                Given::Value(value) => self.value_fits(*value, parameter, phase != Phase::Strict),
                Given::Type(given) => self.converts(given, parameter, phase != Phase::Strict),
            });
        }
        fit
    }

    pub fn value_fits(self, value: Expression<'g>, to: &Type<'g>, may_box: bool) -> Fit {
        if is_function(value) {
            return self.function_fits(value, to);
        }
        let rough = self.rough_type(value);
        match &value.fact.shape {
            Shape::Operation(Operator::Either, branches) if Primitive::of(&rough).is_none() => {
                let is_to_primitive = Primitive::of(to).is_some();
                let each =
                    value.each(branches).map(|it| self.value_fits(it, to, may_box || !is_to_primitive));
                each.min().unwrap_or(Fit::Maybe)
            }
            // The type arguments of a generic call bend to where it goes.
            Shape::Call { .. } if matches!(rough, Type::Named(_)) => {
                self.converts(&self.erasure(&rough), to, may_box)
            }
            _ => self.converts(&rough, to, may_box),
        }
    }

    /// Binds a method's name by how it is used.
    pub fn choose(self, mut found: Found<'g>, name: Occurrence<'g>) -> Binding<'g> {
        if name.role == Role::Documentation {
            return self.linked(found.members, name);
        }
        if found.members.len() > 1 && found.members.iter().any(|it| self.is_accessible(it.declaration, name))
        {
            found.members.retain(|it| self.is_accessible(it.declaration, name));
        }
        let (chosen, is_certain) = if let Some(call) = call_of(name) {
            let given = given(call);
            let mut possible = found.members.clone();
            possible.retain(|it| takes(it.declaration, given.len()));
            let may_lose = found.unseen > Unseen::Stubbed && !given.is_empty();
            let (best, fit) = match possible.len() {
                1 if !may_lose => (possible.clone(), Fit::Yes),
                _ => self.best(&possible, name, &given),
            };
            let is_stubbed = found.members.iter().any(|it| it.declaration.file.is_stub());
            match fit {
                Fit::No if found.unseen > Unseen::Stubbed || is_stubbed => {
                    return found.unseen.max(Unseen::Stubbed).binding();
                }
                // The call is wrong, or our types are.
                Fit::No => (if possible.is_empty() { found.members } else { possible }, true),
                _ => (best, fit == Fit::Yes || !may_lose),
            }
        } else if let Some(reference) = reference_of(name).filter(|_| found.members.len() > 1) {
            (self.referenced(reference, name, found.members), true)
        } else {
            (found.members, true)
        };
        match chosen.len() {
            1 if is_certain && !found.is_doubtful => Binding::Declarations(chosen),
            _ => Binding::Candidates(chosen),
        }
    }

    /// The methods that may be chosen, and whether any of them surely applies.
    pub fn best(
        self,
        methods: &[Instance<'g>],
        name: Occurrence<'g>,
        given: &[Given<'g>],
    ) -> (Vec<Instance<'g>>, Fit) {
        let callees: Vec<_> = methods.iter().map(|method| self.callee(method, name)).collect();
        let mut best = Found::all(Vec::new());
        for phase in [Phase::Strict, Phase::Boxing, Phase::Variadic] {
            let fits: Vec<_> = callees.iter().map(|callee| self.applies(callee, given, phase)).collect();
            let sure = || callees.iter().zip(&fits).filter(|(_, fit)| **fit == Fit::Yes).map(|it| it.0);
            for (index, callee) in callees.iter().enumerate().filter(|(index, _)| fits[*index] != Fit::No) {
                let beats = |rival: &Callee<'g>| {
                    !std::ptr::eq(rival, callee)
                        && self.is_as_specific(rival, callee, given, phase)
                        && !self.is_as_specific(callee, rival, given, phase)
                };
                if !sure().any(beats) {
                    best.add([methods[index].clone()]);
                }
            }
            if sure().next().is_some() && !best.members.is_empty() {
                return (best.members, Fit::Yes);
            }
        }
        let fit = if best.members.is_empty() { Fit::No } else { Fit::Maybe };
        (best.members, fit)
    }

    fn is_as_specific(self, one: &Callee<'g>, other: &Callee<'g>, given: &[Given<'g>], phase: Phase) -> bool {
        let count = given.len().max(one.parameters.len()).max(other.parameters.len());
        let (Some(ours), Some(theirs)) = (self.spread(one, count, phase), self.opened(other, count, phase))
        else {
            return false;
        };
        ours.iter().zip(&theirs).enumerate().all(|(index, (ours, theirs))| {
            self.is_subtype(ours, theirs) == Fit::Yes
                || matches!(given.get(index), Some(Given::Value(value)) if self.suits_better(*value, ours, theirs))
        })
    }

    /// A Javadoc link names erased parameter types, or none to mean the first overload.
    fn linked(self, mut methods: Vec<Instance<'g>>, name: Occurrence<'g>) -> Binding<'g> {
        if let Some(Context::Slot { parent, .. }) = name.expression().map(|it| it.context)
            && let Shape::Operation(LINK, operands) = &name.at(parent).fact.shape
        {
            let written: Vec<_> =
                name.each(operands).skip(1).map(|it| self.erasure(&self.binder.denoted(it))).collect();
            let fit = |method: &Instance<'g>| {
                let erasures =
                    [self.erased_parameters(method), self.erased_parameters(&method.declaration.into())];
                let each = erasures.into_iter().filter(|it| it.len() == written.len());
                each.map(|it| Fit::all(it.iter().zip(&written).map(|(a, b)| same_erasure(a, b)))).max()
            };
            let best = methods.iter().filter_map(fit).max().filter(|best| *best != Fit::No);
            match best {
                Some(_) => methods.retain(|method| fit(method) == best),
                None => methods.retain(|method| method.declaration.parameters.len() == written.len()),
            }
        } else {
            methods.truncate(1);
        }
        Binding::to(methods).unwrap_or(Binding::Unknown(Cause::NoSuchMember))
    }
}
