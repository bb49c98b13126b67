//! Choosing among overloads.
//!
//! An argument of unknown type rules none out, so several may be left. The types of a lambda's parameters
//! come from a choice that does not read its body, nor that of any later lambda.

use std::rc::Rc;

use purlin_graph::facts::{Kind, Modifiers, Role, Shape};
use purlin_graph::*;

use super::conversions::is_marker;
use super::extensions::takes_receiver;
use super::hierarchy::underlying;
use super::inference::Inference;
use super::members::{Found, Member, Sought};
use super::names::type_arguments;

use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;
use crate::generic_names::call_of;

/// One argument. Where only a signature asks for a method, it has a type but no value.
#[derive(Clone)]
pub struct Given<'g> {
    pub value: Option<Expression<'g>>,
    pub of: Type<'g>,
    pub label: Option<&'g str>,
    pub passing: Modifiers,
}

impl<'g> Given<'g> {
    pub fn typed(of: Type<'g>, passing: Modifiers) -> Self {
        Self { value: None, of, label: None, passing: passing & (REF | OUT) }
    }

    pub fn lambda(&self) -> Option<Declaration<'g>> {
        self.value.and_then(lambda_in)
    }

    pub fn is_function(&self) -> bool {
        self.lambda().is_some() || is_marker(&self.of, METHOD_GROUP)
    }
}

pub fn lambda_in(value: Expression<'_>) -> Option<Declaration<'_>> {
    match value.shape {
        Shape::Declared(lambda) => Some(value.at(lambda)).filter(|it| it.kind == Kind::Function),
        _ => None,
    }
}

/// An overload that may take the arguments.
#[derive(Clone)]
pub struct Attempt<'g> {
    /// With its generics put in.
    pub member: Member<'g>,
    /// For each argument, the receiver of an extension first: its parameter, its type, and how it fits.
    pub slots: Vec<(Declaration<'g>, Type<'g>, Fit)>,
    pub is_extension: bool,
    pub is_expanded: bool,
    pub takes_defaults: bool,
}

impl Attempt<'_> {
    pub fn fit(&self) -> Fit {
        Fit::all(self.slots.iter().map(|it| it.2))
    }
}

/// The overloads that nothing rules out.
pub type Choice<'g> = Vec<Attempt<'g>>;

/// By the number of arguments alone.
pub fn takes(function: Declaration<'_>, call: Expression<'_>) -> bool {
    let (count, spare) = (call.arguments().len(), usize::from(function.receiver.is_some()));
    let is_open = function.parameters().any(|it| it.has(Modifiers::VARIADIC));
    !function.kind.is_callable()
        || (function.parameters().filter(|it| it.is_mandatory()).count() <= count
            && (is_open || count <= function.parameters.len() + spare))
}

impl<'g> Query<'_, 'g> {
    pub fn given(self, value: Expression<'g>) -> Given<'g> {
        let passing = match value.shape {
            Shape::Operation(REF_ARGUMENT, _) => REF,
            Shape::Operation(OUT_ARGUMENT, _) => OUT,
            _ => Modifiers::empty(),
        };
        Given { value: Some(value), of: self.binder.type_of(value), label: None, passing }
    }

    pub fn arguments(self, call: Expression<'g>) -> Vec<Given<'g>> {
        let given = |it: &facts::Argument| Given {
            label: it.label.map(|it| call.at(it).name()),
            ..self.given(call.at(it.value))
        };
        call.arguments().iter().map(given).collect()
    }

    /// For a name that is called, with the bodies of its first `consulted` lambdas.
    pub fn choice(self, name: Occurrence<'g>, consulted: usize) -> Rc<Choice<'g>> {
        let Some(call) = call_of(name) else { return Rc::default() };
        let consulted =
            consulted.min(call.arguments().iter().filter_map(|it| lambda_in(call.at(it.value))).count());
        let choose = || Rc::new(self.choose(name, &self.arguments(call), consulted, &[]));
        self.binder.remember(&self.rules.choices, (name, consulted), |_| Rc::default(), choose)
    }

    /// As if those that are `absent` were not declared.
    pub fn choose(
        self,
        name: Occurrence<'g>,
        given: &[Given<'g>],
        consulted: usize,
        absent: &[Declaration<'g>],
    ) -> Choice<'g> {
        let Found::Members(members, _) = self.found(name) else { return Vec::new() };
        let wants_static = name
            .base()
            .filter(|_| name.role != Role::Documentation && name.namespaces != CONSTRUCTORS)
            .and_then(|base| {
                let is_either =
                    base.occurrence().is_some_and(|it| matches!(self.found(it), Found::Leading(..)));
                (!is_either).then(|| matches!(self.binder.type_of(base), Type::Meta(_)))
            });
        let is_offered = |it: &&Member<'g>| {
            let method = it.instance.declaration;
            !absent.contains(&method)
                && wants_static
                    .is_none_or(|it| it == (method.has(Modifiers::STATIC) || method.receiver.is_some()))
        };
        let mut attempts: Vec<_> = members
            .iter()
            .filter(is_offered)
            .filter_map(|it| self.attempt(name, it, given, consulted, false))
            .collect();
        let sure: Vec<_> =
            attempts.iter().filter(|it| it.fit() == Fit::Yes).map(|it| it.member.holder).collect();
        attempts.retain(|it| !sure.iter().any(|lower| self.is_below(*lower, it.member.holder)));
        let mut choice = self.best(attempts, given, consulted);
        if sure.is_empty() && name.role != Role::Documentation && name.namespaces != CONSTRUCTORS {
            choice.extend(self.choose_extension(Sought::of(name), given, consulted, absent));
        }
        choice
    }

    pub fn choose_extension(
        self,
        sought: Sought<'g>,
        given: &[Given<'g>],
        consulted: usize,
        absent: &[Declaration<'g>],
    ) -> Choice<'g> {
        let Some(receiver) = sought.site.base().map(|it| self.binder.type_of(it)) else { return Vec::new() };
        let receiver = if let Type::Meta(class) = receiver { Type::clone(&class) } else { receiver };
        let given = [&[Given::typed(receiver, Modifiers::empty())], given].concat();
        let mut choice = Vec::new();
        for group in self.extensions(sought) {
            let offered = group.iter().filter(|it| !absent.contains(&it.instance.declaration));
            let attempts =
                offered.filter_map(|it| self.attempt(sought.site, it, &given, consulted, true)).collect();
            choice.extend(self.best(attempts, &given, consulted));
            if choice.iter().any(|it| it.fit() == Fit::Yes) {
                break;
            }
        }
        choice
    }

    fn attempt(
        self,
        name: Occurrence<'g>,
        member: &Member<'g>,
        given: &[Given<'g>],
        consulted: usize,
        is_extension: bool,
    ) -> Option<Attempt<'g>> {
        let method = member.instance.declaration;
        let receiver = method.receiver().filter(|_| is_extension || takes_receiver(method));
        let parameters: Vec<_> = receiver.into_iter().chain(method.parameters()).collect();
        let in_form = |is_expanded| {
            let (filled, takes_defaults) = fill(&parameters, given, is_expanded)?;
            let pattern = |it: &Declaration<'g>| {
                let declared = self.binder.declared_type(*it).substitute(&member.instance.arguments);
                if is_expanded && it.has(Modifiers::VARIADIC) {
                    self.element(&declared).unwrap_or(Type::UNINFERRED)
                } else {
                    declared
                }
            };
            let patterns: Vec<_> = filled.iter().map(pattern).collect();
            let own = self.type_arguments_for(name, &member.instance, given, &patterns, consulted)?;
            let mut slots = Vec::new();
            let mut lambdas = 0;
            for ((given, parameter), pattern) in given.iter().zip(filled).zip(patterns) {
                let to = pattern.substitute(&own);
                let fit = match is_extension && slots.is_empty() {
                    true => self.is_subtype(&given.of, &to, 0),
                    false => self.argument_fits(given, parameter, &to, lambdas < consulted),
                };
                lambdas += usize::from(given.lambda().is_some());
                slots.push((parameter, to, Some(fit).filter(|it| *it != Fit::No)?));
            }
            let arguments = member.instance.arguments.iter().chain(own.iter()).cloned().collect();
            let member =
                Member { instance: Instance { declaration: method, arguments }, holder: member.holder };
            Some(Attempt { member, slots, is_extension, is_expanded, takes_defaults })
        };
        in_form(false).or_else(|| {
            parameters.last().filter(|it| it.has(Modifiers::VARIADIC)).and_then(|_| in_form(true))
        })
    }

    /// For the method's own generics. `None` if there are none that its constraints allow.
    fn type_arguments_for(
        self,
        name: Occurrence<'g>,
        method: &Instance<'g>,
        given: &[Given<'g>],
        patterns: &[Type<'g>],
        consulted: usize,
    ) -> Option<Arguments<'g>> {
        let (generics, written) = (method.declaration.generics(), type_arguments(name));
        let own: Arguments<'g> = match written.is_empty() {
            _ if method.declaration.generics.is_empty() => return Some(Arguments::default()),
            true => Inference::solve(self, &method.declaration.into(), given, patterns, consulted)?,
            false => generics.zip(written).map(|(generic, it)| (generic, self.binder.denoted(it))).collect(),
        };
        let is_allowed = |(generic, argument): &(Declaration<'g>, Type<'g>)| {
            let is_of_wrong_sort = match (self.is_value_type(argument), argument) {
                (_, Type::Parameter(_)) | (None, _) => false,
                (Some(true), _) => {
                    generic.has(ONLY_CLASSES)
                        || (generic.has(ONLY_STRUCTS) && underlying(argument) != *argument)
                }
                (Some(false), _) => generic.has(ONLY_STRUCTS),
            };
            let mut bounds = generic
                .supertypes()
                .map(|it| self.binder.denoted(it).substitute(&method.arguments).substitute(&own));
            !is_of_wrong_sort
                && (matches!(argument, Type::Parameter(_))
                    || bounds.all(|it| self.is_subtype(argument, &it, 0) != Fit::No))
        };
        own.iter().all(is_allowed).then(|| own.clone())
    }

    fn argument_fits(
        self,
        given: &Given<'g>,
        parameter: Declaration<'g>,
        to: &Type<'g>,
        is_read: bool,
    ) -> Fit {
        match (given.passing, parameter.modifiers & PASSING) {
            (OUT, OUT) if is_marker(&given.of, ANY_VALUE) => Fit::Yes,
            (REF, REF | IN) | (OUT, OUT) => self.same_type(&given.of, to),
            (REF | OUT, _) | (_, REF | OUT) => Fit::No,
            _ => match (given.lambda(), given.value) {
                (Some(lambda), _) => self.lambda_fits(lambda, to, is_read),
                (None, Some(value)) => self.fits(value, to),
                (None, None) => self.assigns(&given.of, to),
            },
        }
    }
}

/// The parameter that each argument fills, and whether any takes its default.
fn fill<'g>(
    parameters: &[Declaration<'g>],
    given: &[Given<'g>],
    is_expanded: bool,
) -> Option<(Vec<Declaration<'g>>, bool)> {
    let last = parameters.last().filter(|_| is_expanded);
    let mut filled = Vec::new();
    for (position, given) in given.iter().enumerate() {
        let parameter = match given.label {
            Some(label) => parameters.iter().find(|it| it.name == label && !filled.contains(*it))?,
            None => parameters.get(position).or(last)?,
        };
        filled.push(*parameter);
    }
    let unfilled: Vec<_> = parameters.iter().filter(|it| !filled.contains(it) && Some(*it) != last).collect();
    unfilled.iter().all(|it| it.has(Modifiers::OPTIONAL)).then_some((filled, !unfilled.is_empty()))
}
