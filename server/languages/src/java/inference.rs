//! The type arguments of a generic call, from its arguments, its lambdas and where its result goes.
//!
//! The binder's own inference takes the first match for each parameter. Java needs lower and upper
//! bounds, and lets a call's target type the lambdas inside it. To keep that free of cycles, every
//! argument has a *rough* type that looks neither at its target nor into lambdas with inferred
//! parameters. Overloads are chosen by rough types, and an argument is refined by earlier ones only.

use purlin_graph::facts::{Context, Operator, Shape};
use purlin_graph::*;

use super::bounds::{Bounds, Relation};
use super::functions::is_function;
use super::hierarchy::own_instance;
use super::members::is_diamond;
use super::overloads::{Callee, Given, Phase, given, is_variadic};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

/// How much an inference may look at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    Rough,
    /// The target, and everything but this argument and what later arguments would need it for.
    Before(usize),
    Whole,
}

pub fn called_name(call: Expression<'_>) -> Option<Occurrence<'_>> {
    match call.shape {
        Shape::Call { callee: inner, .. } | Shape::Instantiation { generic: inner, .. } => {
            called_name(call.at(inner))
        }
        _ => call.occurrence(),
    }
}

/// The answer that all candidates give.
fn agreed<'g>(binding: &Binding<'g>, answer: impl FnMut(&Instance<'g>) -> Type<'g>) -> Type<'g> {
    let mut answers: Vec<_> = binding.instances().iter().map(answer).collect();
    answers.dedup();
    match (binding, &answers[..]) {
        (Binding::Unknown(cause), _) => Type::Unknown(*cause),
        (Binding::Foreign, _) => Type::Unknown(Cause::MissingDependency),
        (Binding::Candidates(all), _) if all.len() == 1 => Type::Unknown(Cause::SeveralCandidates),
        (_, [only]) => only.clone(),
        _ => Type::Unknown(Cause::SeveralCandidates),
    }
}

impl<'a, 'g> Query<'a, 'g> {
    pub fn rough_type(self, value: Expression<'g>) -> Type<'g> {
        self.binder.remember(&self.rules.rough_types, value, Type::Unknown, || match &value.fact.shape {
            Shape::Call { .. } => self.type_of_call(value, Extent::Rough),
            Shape::Operation(Operator::Either, branches) => {
                self.either(value.each(branches).map(|it| self.rough_type(it)).collect())
            }
            _ if is_function(value) => Type::UNINFERRED,
            _ => self.binder.type_of(value),
        })
    }

    pub fn type_of_call(self, call: Expression<'g>, extent: Extent) -> Type<'g> {
        let Some(name) = called_name(call) else { return Type::UNINFERRED };
        let receiver = || name.base().map(|base| self.binder.type_of(base));
        if name.namespaces == CONSTRUCTORS {
            let class = receiver().map_or(Type::UNINFERRED, Type::denoted);
            let Some(generic) = class.declaration().filter(|_| is_diamond(name)) else { return class };
            let binding = self.binder.find(name);
            let made = |callee: Callee<'g>| {
                self.this(generic).substitute(&self.infer(call, &callee, &self.this(generic), extent))
            };
            return match &binding {
                Binding::Foreign => made(Callee {
                    method: own_instance(generic),
                    free: generic.generics().collect(),
                    parameters: Vec::new(),
                }),
                _ => match agreed(&binding, |constructor| made(self.callee(constructor, name))) {
                    Type::Unknown(cause) => self
                        .this(generic)
                        .substitute(&generic.generics().map(|it| (it, Type::Unknown(cause))).collect()),
                    known => known,
                },
            };
        }
        match (name.name(), call.arguments()) {
            ("clone", []) if receiver().is_some_and(|it| self.element(&it).is_some()) => {
                return receiver().unwrap_or(Type::UNINFERRED);
            }
            ("getClass", []) => {
                let class = receiver().map(|it| self.erasure(&it));
                return self.core_with("Class", Type::compound(EXTENDS, class));
            }
            _ => {}
        }
        let result = agreed(&self.binder.find(name), |method| {
            let callee = self.callee(method, name);
            let result = self.result_type(&callee.method);
            result.substitute(&self.infer(call, &callee, &result, extent))
        });
        match (name.name(), call.arguments().len()) {
            // Every class has these from `Object`, and none can change their types.
            ("toString", 0) if result.is_unknown() => self.core("String"),
            ("hashCode", 0) if result.is_unknown() => Primitive::Int.as_type(),
            _ => result,
        }
    }

    fn infer(
        self,
        call: Expression<'g>,
        callee: &Callee<'g>,
        result: &Type<'g>,
        extent: Extent,
    ) -> Arguments<'g> {
        let mut bounds = Bounds::new(self, callee);
        if callee.free.is_empty() || (!matches!(extent, Extent::Before(_)) && !bounds.mentions_free(result)) {
            return Arguments::default();
        }
        let key = (call, callee.method.declaration, extent);
        let solution = self.binder.remember(
            &self.rules.inferences,
            key,
            |_| None,
            || {
                let values = call.arguments().iter().map(|argument| call.at(argument.value));
                let mut arguments: Vec<_> =
                    values.zip(self.patterns(callee, &given(call))).enumerate().collect();
                arguments.retain(|(index, (_, pattern))| {
                    extent != Extent::Before(*index) && bounds.mentions_free(pattern)
                });
                let is_refined = |index| match extent {
                    Extent::Rough => false,
                    Extent::Before(asking) => index < asking,
                    Extent::Whole => true,
                };
                for (index, (value, pattern)) in &arguments {
                    bounds.pass(*value, pattern, is_refined(*index));
                }
                if extent != Extent::Rough
                    && bounds.is_undecided(result)
                    && let Some(target) = self.binder.expected(call).filter(|it| Primitive::of(it).is_none())
                {
                    bounds.relate(result, &target, Relation::Above, 0);
                }
                Some(bounds.solve())
            },
        );
        solution.unwrap_or_else(|| callee.free.iter().map(|it| (*it, Type::Unknown(Cause::Cycle))).collect())
    }

    /// The declared type that each argument goes to.
    pub fn patterns(self, callee: &Callee<'g>, given: &[Given<'g>]) -> Vec<Type<'g>> {
        let is_spread =
            is_variadic(callee.method.declaration) && self.applies(callee, given, Phase::Boxing) == Fit::No;
        self.spread(callee, given.len(), if is_spread { Phase::Variadic } else { Phase::Boxing })
            .unwrap_or_default()
    }

    pub fn expected(self, value: Expression<'g>) -> Option<Type<'g>> {
        match value.context {
            Context::Argument { call, index } => {
                let (call, index) = (value.at(call), index as usize);
                let name = called_name(call)?;
                Some(agreed(&self.binder.find(name), |method| {
                    let callee = self.callee(method, name);
                    let Some(pattern) = self.patterns(&callee, &given(call)).into_iter().nth(index) else {
                        return Type::UNINFERRED;
                    };
                    if !Bounds::new(self, &callee).mentions_free(&pattern) {
                        return pattern;
                    }
                    pattern.substitute(&self.infer(
                        call,
                        &callee,
                        &self.outcome(&callee.method),
                        Extent::Before(index),
                    ))
                }))
            }
            Context::Slot { parent, .. } => {
                let parent = value.at(parent);
                match parent.shape {
                    Shape::Record { .. } => {
                        Some(self.element(&self.binder.type_of(parent)).unwrap_or(Type::UNINFERRED))
                    }
                    Shape::Declared(_) => {
                        Some(self.descriptor_for(parent).map_or_else(Type::Unknown, |it| it.result))
                    }
                    _ => self.binder.expected(parent),
                }
            }
            _ => self.binder.ordinary_expected(value),
        }
    }

    /// What a method returns or a constructor makes, before inference.
    pub fn outcome(self, method: &Instance<'g>) -> Type<'g> {
        match method.declaration.owner().filter(|_| method.declaration.kind == Kind::Constructor) {
            Some(class) => self.member_type(method, self.this(class)),
            None => self.result_type(method),
        }
    }
}
