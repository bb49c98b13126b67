//! The type arguments of a generic call, from its arguments, its lambdas and where its result goes.
//!
//! The binder's own inference takes the first match for each parameter. Java needs lower and upper
//! bounds, and lets a call's target type the lambdas inside it. To keep that free of cycles, every
//! argument has a *rough* type that looks neither at its target nor into lambdas with inferred
//! parameters. Overloads are chosen by rough types, and an argument is refined by earlier ones only.

use purlin_graph::facts::{Context, Form, Operator, Shape};
use purlin_graph::*;

use super::functions::is_function;
use super::hierarchy::{MAX_TYPE_DEPTH, is_raw, own_instance};
use super::members::is_diamond;
use super::overloads::{Callee, Given, Phase, given, is_variadic};
use super::rules::Query;
use super::subtyping::{Fit, is_open};
use super::vocabulary::*;

/// How much an inference may look at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    Rough,
    /// The target, and everything but this argument and what later arguments would need it for.
    Before(usize),
    Whole,
}

/// How a known type stands to a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Below,
    Same,
    Above,
}

pub struct Inference<'a, 'g> {
    pub query: Query<'a, 'g>,
    callee: &'a Callee<'g>,
    bounds: Vec<(Declaration<'g>, Relation, Type<'g>)>,
}

pub fn name_of(call: Expression<'_>) -> Option<Occurrence<'_>> {
    match call.shape {
        Shape::Call { callee: inner, .. } | Shape::Instantiation { generic: inner, .. } => {
            name_of(call.at(inner))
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
        let Some(name) = name_of(call) else { return Type::UNINFERRED };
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
        let mut inference = Inference::new(self, callee);
        if callee.free.is_empty()
            || (!matches!(extent, Extent::Before(_)) && !inference.mentions_free(result))
        {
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
                    extent != Extent::Before(*index) && inference.mentions_free(pattern)
                });
                let is_refined = |index| match extent {
                    Extent::Rough => false,
                    Extent::Before(asking) => index < asking,
                    Extent::Whole => true,
                };
                for (index, (value, pattern)) in &arguments {
                    inference.pass(*value, pattern, is_refined(*index));
                }
                if extent != Extent::Rough
                    && inference.is_undecided(result)
                    && let Some(target) = self.binder.expected(call).filter(|it| Primitive::of(it).is_none())
                {
                    inference.relate(result, &target, Relation::Above, 0);
                }
                Some(inference.solve())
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
                let name = name_of(call)?;
                Some(agreed(&self.binder.find(name), |method| {
                    let callee = self.callee(method, name);
                    let Some(pattern) = self.patterns(&callee, &given(call)).into_iter().nth(index) else {
                        return Type::UNINFERRED;
                    };
                    if !Inference::new(self, &callee).mentions_free(&pattern) {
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

impl<'a, 'g> Inference<'a, 'g> {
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

    fn is_undecided(&self, pattern: &Type<'g>) -> bool {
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
