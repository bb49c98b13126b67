//! Calls, `new` and JSX elements: which overload runs, and what its generics are.

use purlin_graph::facts::{Form, Modifiers, Shape};
use purlin_graph::*;

use super::inference::Inference;
use super::overloads::Overload;
use super::rules::Analysis;
use super::vocabulary::*;
use crate::fit::Fit;

/// The parts of a callee.
struct Callee<'g> {
    value: Expression<'g>,
    operator: Option<facts::Operator>,
    type_arguments: Vec<Expression<'g>>,
}

fn callee_of(call: Expression<'_>) -> Option<Callee<'_>> {
    let Shape::Call { callee, .. } = call.shape else { return None };
    let mut callee = Callee { value: call.at(callee), operator: None, type_arguments: Vec::new() };
    if let Shape::Operation(operator @ (NEW | ELEMENT), operand) = &callee.value.fact.shape {
        (callee.operator, callee.value) = (Some(*operator), call.at(operand[0]));
    }
    if let Shape::Instantiation { generic, arguments } = &callee.value.fact.shape {
        (callee.type_arguments, callee.value) = (call.each(arguments).collect(), call.at(*generic));
    }
    Some(callee)
}

impl<'a, 'g> Analysis<'a, 'g> {
    /// The overload that a call runs, with its written type arguments.
    pub fn overload(self, call: Expression<'g>) -> Result<Overload<'g>, Type<'g>> {
        self.binder.remember(
            &self.memory.overloads,
            call,
            |cause| Err(Type::Unknown(cause)),
            || {
                let callee = callee_of(call).ok_or(Type::UNINFERRED)?;
                let value = self.binder.type_of(callee.value);
                let mut overloads = match callee.operator {
                    Some(NEW) => self.constructors(&value),
                    Some(_) => self.components(&value),
                    None => self.signatures(&value),
                }?;
                let given: Vec<_> = callee.type_arguments.iter().map(|it| self.denoted(*it)).collect();
                prefer(&mut overloads, |it| it.generics.len() >= given.len());
                prefer(&mut overloads, |it| takes_count(it, call));
                let mut overloads: Vec<_> =
                    overloads.into_iter().map(|it| self.with_type_arguments(it, &given)).collect();
                let chosen = match overloads.len() {
                    1 => None,
                    _ => overloads.iter().position(|it| self.accepts(it, call)),
                };
                Ok(overloads.swap_remove(chosen.unwrap_or(0)))
            },
        )
    }

    fn with_type_arguments(self, overload: Overload<'g>, given: &[Type<'g>]) -> Overload<'g> {
        if given.is_empty() {
            return overload;
        }
        let mut arguments = Arguments::default();
        for (index, generic) in overload.generics.iter().enumerate() {
            let default = || generic.value().map_or(ANY, |it| self.denoted(it).substitute(&arguments));
            arguments.set(*generic, given.get(index).cloned().unwrap_or_else(default));
        }
        Overload {
            function: overload.function.map(|it| it.substitute(&arguments)),
            generics: Vec::new(),
            makes: overload.makes.map(|it| it.substitute(&arguments)),
            attributes: overload.attributes.map(|it| it.substitute(&arguments)),
        }
    }

    fn accepts(self, overload: &Overload<'g>, call: Expression<'g>) -> bool {
        let is_guard = |of: &Type<'g>| {
            let is_predicate = |it: &Overload<'g>| {
                let written = it.function.as_ref().and_then(|function| function.declaration.annotation());
                written.is_some_and(|it| matches!(it.shape, Shape::Compound(PREDICATE, _)))
            };
            self.signatures(of).ok().map(|all| all.iter().all(is_predicate))
        };
        call.arguments().iter().take_while(|it| !it.is_spread).enumerate().all(|(index, argument)| {
            let value = call.at(argument.value);
            let Some(wanted) = overload.parameter(self, index) else { return true };
            if !matches!(value.shape, Shape::Declared(_)) && self.needs_context(value) {
                return !alternatives(&self.reduce(&wanted)).iter().all(super::fit::is_primitive);
            }
            let given = self.binder.type_of(value);
            let lacks_guard = is_guard(&wanted) == Some(true) && is_guard(&given) == Some(false);
            !lacks_guard && self.fit(&given, &wanted) != Fit::No
        })
    }

    /// Whether a value's type depends on where it goes.
    pub fn needs_context(self, value: Expression<'g>) -> bool {
        match &value.fact.shape {
            Shape::Declared(declaration) => {
                let declaration = value.at(*declaration);
                if is_literal(declaration) {
                    return declaration
                        .members()
                        .filter_map(|it| it.value())
                        .any(|it| self.needs_context(it));
                }
                let is_function = declaration.has(SIGNATURE) && declaration.name.is_empty();
                let returns = || declaration.value().filter(|_| declaration.annotation.is_none());
                is_function
                    && (declaration.parameters().any(|it| it.annotation.is_none())
                        || returns().is_some_and(|it| self.needs_context(it)))
            }
            Shape::Operation(LIST | OR | AND | facts::Operator::Either | facts::Operator::Await, parts) => {
                value.each(parts).any(|part| self.needs_context(part))
            }
            Shape::Call { .. } => self.binder.remember(
                &self.memory.needs_context,
                value,
                |_| true,
                || {
                    let Some(overload) = self.overload(value).ok().filter(|it| !it.generics.is_empty())
                    else {
                        return false;
                    };
                    value.arguments().iter().any(|it| self.needs_context(value.at(it.value)))
                        || !self.infer_from_arguments(value, &overload, None).is_complete()
                },
            ),
            _ => false,
        }
    }

    /// With `asking`, it leaves out what depends on the context of the argument at that index.
    fn infer_from_arguments(
        self,
        call: Expression<'g>,
        overload: &Overload<'g>,
        asking: Option<usize>,
    ) -> Inference<'a, 'g> {
        let mut inference = Inference::new(self, overload.generics.clone());
        let receiver = overload.function.as_ref().and_then(|it| Some(it.part(it.declaration.receiver()?)));
        let base = callee_of(call).and_then(|callee| unnarrowed(callee.value).occurrence()?.base());
        if let (Some(receiver), Some(base)) = (receiver, base) {
            inference.learn(&self.binder.type_of_instance(&receiver), &self.binder.type_of(base));
        }
        let rest = overload.function.as_ref().and_then(|function| {
            let (start, rest) =
                function.declaration.parameters().enumerate().find(|it| it.1.has(Modifiers::VARIADIC))?;
            let pattern = self.binder.type_of_instance(&function.part(rest));
            (asking.is_none() && !is(Form::Array, &self.reduce(&pattern))).then_some((start, pattern))
        });
        let values: Vec<_> = call.arguments().iter().map(|it| call.at(it.value)).collect();
        let single = values.iter().enumerate().take(rest.as_ref().map_or(usize::MAX, |it| it.0));
        let (late, early): (Vec<_>, Vec<_>) =
            single.partition(|it| Some(it.0) == asking || self.needs_context(*it.1));
        let late = late.into_iter().filter(|it| asking.is_none_or(|asking| it.0 <= asking));
        for (index, value) in early.into_iter().chain(late) {
            let Some(pattern) = overload.parameter(self, index).filter(|it| inference.is_open(it)) else {
                continue;
            };
            if Some(index) == asking {
                inference.learn_from_settled_members(&pattern, *value);
            } else if call.arguments()[index].is_spread {
                inference.learn(&pattern, &self.element(&self.binder.type_of(*value)));
            } else {
                inference.learn(&pattern, &self.binder.type_of(*value));
            }
        }
        if let Some((start, pattern)) = rest.filter(|it| inference.is_open(&it.1)) {
            inference.learn(&pattern, &self.tuple(values.get(start..).unwrap_or_default()));
        }
        inference
    }

    /// The generics of a call: from its arguments, else from the type that is asked of its result.
    pub fn solution(
        self,
        call: Expression<'g>,
        overload: &Overload<'g>,
        asking: Option<usize>,
    ) -> Arguments<'g> {
        if overload.generics.is_empty() {
            return Arguments::default();
        }
        let unknown = || overload.generics.iter().map(|it| (*it, Type::Unknown(Cause::Cycle))).collect();
        let solution = self.binder.remember(
            &self.memory.solutions,
            (call, asking),
            |_| Arguments::default(),
            || {
                let mut inference = self.infer_from_arguments(call, overload, asking);
                if !inference.is_complete()
                    && let Some(wanted) = self.binder.expected(call).filter(|it| *it != ANY)
                {
                    inference.learn(&overload.result(self), &wanted);
                }
                inference.finish(|generic| match (asking, generic.value()) {
                    (None, Some(default)) => self.denoted(default),
                    _ if generic.supertypes.is_empty() && asking.is_some() => plain(UNSOLVED),
                    _ => self.constraint(generic).substitute(
                        &overload.function.as_ref().map(|it| it.arguments.clone()).unwrap_or_default(),
                    ),
                })
            },
        );
        if solution.iter().next().is_none() { unknown() } else { solution }
    }

    pub fn type_of_call(self, call: Expression<'g>) -> Type<'g> {
        let overload = match self.overload(call) {
            Ok(overload) => overload,
            Err(Type::Compound(UNTYPED, _)) => return ANY,
            Err(foreign @ Type::Foreign(..)) if callee_of(call).is_some_and(|it| it.operator.is_some()) => {
                return foreign;
            }
            Err(Type::Named(_)) => return ANY,
            Err(callee) => return Type::Unknown(callee.cause()),
        };
        let result = overload.result(self).substitute(&self.solution(call, &overload, None));
        // A union of functions may run any of them.
        let callee = callee_of(call)
            .filter(|it| it.operator.is_none())
            .map(|it| self.reduce(&self.binder.type_of(it.value)));
        let others = callee
            .iter()
            .filter_map(|it| it.parts(Form::Union))
            .flatten()
            .filter_map(|it| self.signatures(it).ok());
        let plain =
            others.filter(|all| all.len() == 1 && all[0].generics.is_empty()).map(|all| all[0].result(self));
        union([result].into_iter().chain(plain))
    }

    /// The type of whatever takes the argument at `index`.
    pub fn parameter_at(self, function: &Instance<'g>, index: usize) -> Option<Type<'g>> {
        let mut parameters = function.declaration.parameters().enumerate();
        let (position, parameter) =
            parameters.find(|(at, it)| *at == index || it.has(Modifiers::VARIADIC))?;
        let declared = self.binder.type_of_instance(&function.part(parameter));
        if parameter.has(Modifiers::VARIADIC) {
            self.element_at(&declared, index - position)
        } else {
            Some(declared)
        }
    }

    /// The parameters from `start` on, as a list.
    pub fn parameters_from(self, function: &Instance<'g>, start: usize) -> Type<'g> {
        let parameters = function.declaration.parameters().enumerate();
        let later =
            parameters.filter(|(at, it)| *at >= start || it.has(Modifiers::VARIADIC)).map(|(_, it)| {
                let declared = self.binder.type_of_instance(&function.part(it));
                if it.has(Modifiers::VARIADIC) { Type::compound(REST, [declared]) } else { declared }
            });
        match &later.collect::<Vec<_>>()[..] {
            [Type::Compound(REST, only)] => only[0].clone(),
            several => Type::compound(Form::Tuple, several.iter().cloned()),
        }
    }
}

/// Keeps those that pass, unless none does.
pub fn prefer<T>(items: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if items.len() > 1 && items.iter().any(&test) {
        items.retain(test);
    }
}

fn takes_count(overload: &Overload<'_>, call: Expression<'_>) -> bool {
    let Some(function) = overload.function.as_ref().map(|it| it.declaration) else { return true };
    let is_variadic = function.parameters().any(|it| it.has(Modifiers::VARIADIC));
    let required = function
        .parameters()
        .filter(|it| !it.modifiers.intersects(Modifiers::OPTIONAL | Modifiers::VARIADIC));
    match call.arguments() {
        given if given.iter().any(|it| it.is_spread) => is_variadic,
        given => given.len() >= required.count() && (is_variadic || given.len() <= function.parameters.len()),
    }
}
