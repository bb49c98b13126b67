//! Lambdas and method references, which take their types from a functional interface.

use purlin_graph::facts::{Context, Modifiers, Shape, Visibility};
use purlin_graph::*;

use super::bounds::{Bounds, Relation};
use super::classes::is_core;
use super::hierarchy::{Unseen, is_raw, seen_from};
use super::members::{Found, is_diamond};
use super::overloads::{Given, is_variadic, takes};
use super::rules::{Query, is_per_object};
use super::vocabulary::*;
use crate::fit::Fit;

/// The one abstract method of a functional interface.
pub struct Descriptor<'g> {
    pub parameters: Vec<Type<'g>>,
    pub result: Type<'g>,
}

fn lambda(value: Expression<'_>) -> Option<Declaration<'_>> {
    match value.shape {
        Shape::Declared(function) => Some(value.at(function)).filter(|it| it.kind == Kind::Function),
        _ => None,
    }
}

fn referenced_name(value: Expression<'_>) -> Option<Occurrence<'_>> {
    match &value.shape {
        Shape::Operation(METHOD_REFERENCE, name) => value.at(*name.first()?).occurrence(),
        _ => None,
    }
}

pub fn is_function(value: Expression<'_>) -> bool {
    lambda(value).is_some() || referenced_name(value).is_some()
}

/// The method reference that ends in this name.
pub fn reference_of(name: Occurrence<'_>) -> Option<Expression<'_>> {
    match name.expression()?.context {
        Context::Slot { parent, .. } => Some(name.at(parent)).filter(|it| referenced_name(*it) == Some(name)),
        _ => None,
    }
}

fn is_explicit(lambda: Declaration<'_>) -> bool {
    lambda.parameters().all(|it| it.annotation.is_some())
}

fn results(lambda: Declaration<'_>) -> Vec<Expression<'_>> {
    match lambda.value().map(|it| &it.fact.shape) {
        Some(Shape::Operation(_, results)) => lambda.each(results).collect(),
        _ => Vec::new(),
    }
}

fn is_void(subject: &Type<'_>) -> bool {
    Primitive::of(subject) == Some(Primitive::Void)
}

impl<'g> Query<'_, 'g> {
    fn abstract_method(self, interface: Declaration<'g>) -> Option<Instance<'g>> {
        self.binder.remember(
            &self.rules.abstract_methods,
            interface,
            |_| None,
            || {
                let is_of_object = |method: &Instance<'g>| {
                    let namesakes = self
                        .core("Object")
                        .declaration()
                        .into_iter()
                        .flat_map(|it| it.members_named(method.declaration.name()));
                    namesakes
                        .filter(|it| it.visibility == Visibility::Public)
                        .any(|it| self.same_signature(method, &it.into()) == Fit::Yes)
                };
                let mut found = Found::all(Vec::new());
                for ancestor in
                    self.ancestry(interface).classes.iter().filter(|it| !is_core(it.declaration, "Object"))
                {
                    for method in ancestor.declaration.members().filter(|it| it.has(Modifiers::ABSTRACT)) {
                        let kept = self.class_members(interface, method.name(), METHODS);
                        found.add(
                            kept.iter().filter(|it| it.declaration == method && !is_of_object(it)).cloned(),
                        );
                    }
                }
                found.members.pop().filter(|_| found.members.is_empty())
            },
        )
    }

    /// `Ok(None)` when the type is surely no functional interface.
    pub fn descriptor(self, target: &Type<'g>) -> Result<Option<Descriptor<'g>>, Cause> {
        if target.parts(OPEN).is_some() {
            return Err(Cause::Uninferred);
        }
        let lower = target.parts(CAPTURE).and_then(|bounds| bounds.get(1));
        for bound in self.bounds(lower.unwrap_or(target)) {
            let interface = match &bound {
                Type::Named(interface) if interface.declaration.kind == Kind::Interface => interface,
                Type::Unknown(_) | Type::Foreign(..) => return Err(bound.cause()),
                _ => continue,
            };
            let Some(method) = self.abstract_method(interface.declaration) else {
                match self.ancestry(interface.declaration).unseen > Unseen::Stubbed {
                    true => return Err(Cause::MissingDependency),
                    false => continue,
                }
            };
            let without_wildcard = |(generic, argument): &(Declaration<'g>, Type<'g>)| match argument {
                Type::Compound(EXTENDS | SUPER, bound) => (
                    *generic,
                    bound.first().cloned().unwrap_or_else(|| self.erasure(&Type::Parameter(*generic))),
                ),
                _ => (*generic, argument.clone()),
            };
            let arguments = interface.arguments.iter().map(without_wildcard).collect();
            let method = seen_from(&Instance { declaration: interface.declaration, arguments }, &method);
            return Ok(Some(Descriptor {
                parameters: self.parameter_types(&method),
                result: self.result_type(&method),
            }));
        }
        Ok(None)
    }

    pub fn descriptor_for(self, function: Expression<'g>) -> Result<Descriptor<'g>, Cause> {
        self.descriptor(&self.binder.expected(function).ok_or(Cause::Uninferred)?)?.ok_or(Cause::Uninferred)
    }

    /// Everything that a method reference could mean, and the class before `::` if it is one.
    fn referable(self, name: Occurrence<'g>) -> (Found<'g>, Option<Type<'g>>) {
        let base = name.base().map_or(Type::UNINFERRED, |base| self.binder.type_of(base));
        let class = matches!(base, Type::Meta(_)).then(|| base.clone().denoted());
        let subject = class.as_ref().unwrap_or(&base);
        let mut found = match name.namespaces == CONSTRUCTORS {
            true => self.constructors(subject, name),
            false => self.members_of(subject, name.name(), METHODS),
        };
        found.members.retain(|it| self.is_accessible(it.declaration, name));
        (found, class)
    }

    /// The method, if its name alone says which one is meant and what it takes.
    fn exact(self, name: Occurrence<'g>) -> Option<(Instance<'g>, Option<Type<'g>>)> {
        let (Found { mut members, .. }, class) = self.referable(name);
        let is_inferred = |it: Declaration<'g>| {
            !it.generics.is_empty()
                || (is_diamond(name) && it.owner().is_some_and(|class| !class.generics.is_empty()))
        };
        let only = members.pop().filter(|it| {
            members.is_empty() && !is_variadic(it.declaration) && !is_inferred(it.declaration)
        })?;
        let receiver = class.filter(|_| takes_receiver(only.declaration));
        Some((only, receiver))
    }

    /// The overloads that a method reference may mean.
    pub fn referenced(
        self,
        reference: Expression<'g>,
        name: Occurrence<'g>,
        methods: Vec<Instance<'g>>,
    ) -> Vec<Instance<'g>> {
        let Ok(Descriptor { parameters, .. }) = self.descriptor_for(reference) else { return methods };
        let given: Vec<_> = parameters.iter().cloned().map(Given::Type).collect();
        let class = self.referable(name).1;
        let (unbound, plain): (Vec<_>, Vec<_>) =
            methods.iter().cloned().partition(|it| class.is_some() && takes_receiver(it.declaration));
        let mut best = self.best(&plain, name, &given).0;
        if let (Some(class), Some(first)) = (class, parameters.first())
            && self.converts(first, &self.erasure(&class), true) != Fit::No
        {
            let unbound: Vec<_> = unbound.iter().map(|it| self.on_receiver(it, first)).collect();
            best.extend(self.best(&unbound, name, &given[1..]).0);
        }
        if best.is_empty() { methods } else { best }
    }

    /// `List::get` takes the type arguments of its first parameter.
    fn on_receiver(self, method: &Instance<'g>, receiver: &Type<'g>) -> Instance<'g> {
        let Some(class) = method.declaration.owner().filter(|it| is_raw(*it, &method.arguments)) else {
            return method.clone();
        };
        match self.as_ancestor(receiver, class) {
            Some(view) => self.capture(&view).part(method.declaration),
            None => {
                let arguments = class.generics().map(|it| (it, Type::Unknown(receiver.cause()))).collect();
                Instance { declaration: method.declaration, arguments }
            }
        }
    }

    fn reference_result(self, reference: Expression<'g>, name: Occurrence<'g>) -> Type<'g> {
        let class = self.referable(name).1;
        let binding = self.binder.find(name);
        let (Binding::Declarations(methods), Ok(descriptor)) = (&binding, self.descriptor_for(reference))
        else {
            return class.filter(|_| name.namespaces == CONSTRUCTORS).unwrap_or(Type::UNINFERRED);
        };
        let (method, parameters) = match descriptor.parameters.split_first() {
            Some((first, rest)) if class.is_some() && takes_receiver(methods[0].declaration) => {
                (self.on_receiver(&methods[0], first), rest)
            }
            _ => (methods[0].clone(), &descriptor.parameters[..]),
        };
        let callee = self.callee(&method, name);
        let (mut bounds, outcome) = (Bounds::new(self, &callee), self.outcome(&method));
        let given: Vec<_> = parameters.iter().cloned().map(Given::Type).collect();
        for (pattern, parameter) in self.patterns(&callee, &given).iter().zip(parameters) {
            bounds.relate(pattern, parameter, Relation::Below, 0);
        }
        bounds.relate(&outcome, &descriptor.result, Relation::Above, 0);
        outcome.substitute(&bounds.solve())
    }

    pub fn function_fits(self, function: Expression<'g>, target: &Type<'g>) -> Fit {
        let descriptor = match self.descriptor(target) {
            Ok(Some(descriptor)) => descriptor,
            Ok(None) => return Fit::No,
            Err(_) => return Fit::Maybe,
        };
        let (count, wants_result) = (descriptor.parameters.len(), !is_void(&descriptor.result));
        if let Some(lambda) = lambda(function) {
            let has_shape = lambda.parameters.len() == count
                && lambda.has(if wants_result { FITS_VALUE } else { FITS_VOID });
            if !has_shape || !wants_result || !is_explicit(lambda) {
                return has_shape.into();
            }
            let fits = |result| match self.rough_type(result) {
                // An unknown result may be `void`.
                Type::Unknown(_) if lambda.has(FITS_VOID) => Fit::Maybe,
                // A constant may be narrowed when it is returned.
                given
                    if Primitive::of(&given) == Some(Primitive::Int)
                        && self.unboxed(&descriptor.result).is_some_and(|it| it < Primitive::Int) =>
                {
                    Fit::Maybe
                }
                _ => self.value_fits(result, &descriptor.result, true),
            };
            return Fit::all(results(lambda).into_iter().map(fits));
        }
        let Some(name) = referenced_name(function) else { return Fit::Maybe };
        let (found, class) = self.referable(name);
        let has_arity = |method: &Instance<'g>| {
            let receivers = usize::from(class.is_some() && takes_receiver(method.declaration));
            count.checked_sub(receivers).is_some_and(|count| takes(method.declaration, count))
        };
        if !found.members.iter().any(has_arity) {
            return if found.members.is_empty() || found.unseen != Unseen::Nothing {
                Fit::Maybe
            } else {
                Fit::No
            };
        }
        match self
            .exact(name)
            .filter(|_| wants_result)
            .map(|(method, receiver)| (self.outcome(&method), receiver))
        {
            Some((outcome, _)) if is_void(&outcome) => Fit::No,
            Some((outcome, None)) => self.converts(&outcome, &descriptor.result, true),
            // The result may be a type argument of the receiver, which is erased here.
            Some((outcome, Some(_))) => self.converts(&outcome, &descriptor.result, true).max(Fit::Maybe),
            None => Fit::Yes,
        }
    }

    /// Between unrelated interfaces, a function with known types prefers the result that suits its own.
    pub fn suits_better(self, function: Expression<'g>, one: &Type<'g>, other: &Type<'g>) -> bool {
        let returned = match (lambda(function), referenced_name(function).and_then(|name| self.exact(name))) {
            (Some(lambda), _) if is_explicit(lambda) => {
                results(lambda).into_iter().map(|it| self.rough_type(it)).collect()
            }
            (_, Some((method, _))) => vec![self.outcome(&method)],
            _ => return false,
        };
        let (Ok(Some(ours)), Ok(Some(theirs))) = (self.descriptor(one), self.descriptor(other)) else {
            return false;
        };
        let is_primitive = |it: &Type<'g>| Primitive::of(it).is_some_and(|it| it != Primitive::Null);
        let matches_ours = |it: &Type<'g>| !it.is_unknown() && is_primitive(it) == is_primitive(&ours.result);
        match is_primitive(&ours.result) == is_primitive(&theirs.result) {
            _ if self.is_subtype(&self.erasure(other), &self.erasure(one)) != Fit::No => false,
            _ if is_void(&theirs.result) || is_void(&ours.result) => is_void(&theirs.result),
            true => self.is_subtype(&ours.result, &theirs.result) == Fit::Yes,
            false => !returned.is_empty() && returned.iter().all(matches_ours),
        }
    }
}

/// Whether `Class::method` takes the object as its first argument.
fn takes_receiver(method: Declaration<'_>) -> bool {
    method.kind != Kind::Constructor && is_per_object(method)
}

impl<'g> Bounds<'_, 'g> {
    pub fn pass_function(&mut self, function: Expression<'g>, pattern: &Type<'g>, is_refined: bool) {
        let query = self.query;
        let descriptor = match query.descriptor(pattern) {
            Ok(Some(descriptor)) => descriptor,
            Ok(None) => return,
            Err(cause) => return self.spoil(pattern, cause, Relation::Below),
        };
        let wants_result = self.mentions_free(&descriptor.result);
        if let Some(lambda) = lambda(function) {
            if is_explicit(lambda) {
                for (pattern, parameter) in descriptor.parameters.iter().zip(lambda.parameters()) {
                    self.relate(pattern, &query.binder.declared_type(parameter), Relation::Same, 0);
                }
            }
            if wants_result && (is_refined || is_explicit(lambda)) {
                results(lambda).into_iter().for_each(|it| self.pass(it, &descriptor.result, is_refined));
            }
        } else if let Some(name) = referenced_name(function) {
            if let Some((method, receiver)) = query.exact(name) {
                let is_erased = receiver
                    .as_ref()
                    .is_some_and(|it| matches!(it, Type::Named(it) if is_raw(it.declaration, &it.arguments)));
                let taken = receiver.into_iter().chain(query.parameter_types(&method));
                for (pattern, taken) in descriptor.parameters.iter().zip(taken) {
                    self.relate(pattern, &taken, Relation::Above, 0);
                }
                if !is_erased {
                    return self.relate(&descriptor.result, &query.outcome(&method), Relation::Below, 0);
                }
            }
            if wants_result && is_refined {
                self.relate(&descriptor.result, &query.reference_result(function, name), Relation::Below, 0);
            }
        }
    }
}
