//! Calls and struct literals: what they give, and what they expect of their arguments.

use purlin_graph::facts::{Context, Entry, Kind, Operator, Shape};
use purlin_graph::*;

use super::inference::{Inference, predicates};
use super::references::own_type;
use super::rules::Resolver;
use super::standard;
use super::types::*;
use super::vocabulary::{flag, form, operator, space};

/// Standard functions that give whatever type is asked of them.
const OPEN_RESULTS: [&str; 8] =
    ["cast", "collect", "downcast", "parse", "partition", "product", "sum", "unzip"];

/// Whether an expression is a closure, perhaps borrowed.
fn closure_in(value: Expression<'_>) -> Option<Declaration<'_>> {
    match &value.fact.shape {
        Shape::Declared(closure) => Some(value.at(*closure)),
        Shape::Operation(Operator::AddressOf, operands) => closure_in(value.at(*operands.first()?)),
        _ => None,
    }
}

/// The name that a call calls.
pub fn called_name(call: Expression<'_>) -> Option<Occurrence<'_>> {
    let Shape::Call { callee, .. } = call.shape else { return None };
    match call.at(callee).shape {
        Shape::Instantiation { generic, .. } => call.at(generic).occurrence(),
        _ => call.at(callee).occurrence(),
    }
}

/// The trait or the block of a method, or the enum of a variant.
fn container(function: Declaration<'_>) -> Option<Declaration<'_>> {
    function.owner().filter(|owner| owner.members == Some(function.scope) && owner.kind != Kind::Module)
}

impl<'a, 'g> Resolver<'a, 'g> {
    /// An inference for all the generics that a function sees, starting from what is known of them.
    pub fn inference_for(self, function: &Instance<'g>) -> Inference<'a, 'g> {
        let owner = container(function.declaration);
        let outer = owner.into_iter().flat_map(|owner| owner.generics().chain(owner.receiver()));
        let mut inference = Inference::new(self, function.declaration.generics().chain(outer));
        for (generic, known) in function.arguments.iter() {
            inference.found.set(*generic, known.clone());
        }
        inference
    }

    pub fn constrain_function(self, inference: &mut Inference<'a, 'g>, function: Declaration<'g>) {
        if let Some(owner) = container(function) {
            if let Some(own) = owner.receiver().filter(|_| !owner.generics.is_empty()) {
                inference.require_of(&Type::Parameter(own), &own_type(owner));
            }
            inference.constrain(owner, false);
        }
        inference.constrain(function, false);
    }

    pub fn parameter_patterns(self, function: Declaration<'g>, with_receiver: bool) -> Vec<Type<'g>> {
        let parameters =
            function.receiver().filter(|_| with_receiver).into_iter().chain(function.parameters());
        parameters
            .map(|it| it.annotation().map_or(Type::UNINFERRED, |written| self.denoted(written)))
            .collect()
    }

    fn patterns_at(self, call: Expression<'g>, function: Declaration<'g>) -> Vec<Type<'g>> {
        self.parameter_patterns(function, !is_dotted(call))
    }

    /// Learns from a call's arguments until `goal` is known. With `asking`, the answer is for the
    /// argument at that index, so it leaves out that one and the closures after it.
    pub fn infer(
        self,
        call: Expression<'g>,
        function: &Instance<'g>,
        goal: &Type<'g>,
        asking: Option<usize>,
    ) -> Inference<'a, 'g> {
        let declaration = function.declaration;
        let mut inference = self.inference_for(function);
        if !inference.is_open(goal) {
            return inference;
        }
        self.constrain_function(&mut inference, declaration);
        let values = call
            .arguments()
            .iter()
            .map(|it| call.at(it.value))
            .zip(self.patterns_at(call, declaration))
            .enumerate();
        let (closures, plain): (Vec<_>, Vec<_>) =
            values.partition(|(_, (value, _))| closure_in(*value).is_some());
        let plain = plain.into_iter().filter(|(index, _)| Some(*index) != asking);
        let closures = closures.into_iter().filter(|(index, _)| asking.is_none_or(|asking| *index < asking));
        for (_, (value, pattern)) in plain.chain(closures) {
            if inference.is_open(goal) && inference.is_open(&pattern) {
                inference.coerce(&pattern, &self.binder.type_of(value));
                self.constrain_function(&mut inference, declaration);
            }
        }
        if inference.is_open(goal)
            && (asking.is_some() || self.has_written_context(call))
            && let Some(expected) = self.binder.expected(call)
        {
            let result = self.binder.result(&declaration.into());
            match (expected.parts(form::TRIED), &result) {
                (Some([wanted]), Type::Named(carrier)) => {
                    _ = inference.accepts(&argument(carrier, 0), wanted)
                }
                (Some([wanted]), _) => {
                    _ = inference.accepts(&result, &with_first_argument(inference.resolve(&result), wanted))
                }
                _ => _ = inference.accepts(&result, &expected),
            }
            self.constrain_function(&mut inference, declaration);
        }
        inference
    }

    /// Whether what is expected of an expression can be told without its own type.
    fn has_written_context(self, expression: Expression<'g>) -> bool {
        match expression.context {
            Context::Annotated(_) => true,
            Context::Slot { parent, .. } => {
                let parent = expression.at(parent);
                matches!(parent.shape, Shape::Operation(operator::TRY | Operator::Either, _))
                    && self.has_written_context(parent)
            }
            _ => false,
        }
    }

    pub fn type_of_call(self, call: Expression<'g>, callee: Expression<'g>) -> Type<'g> {
        if let Some(view) = self.pinned_view(call) {
            return view;
        }
        each_variant(&self.binder.type_of(callee), |callee| match peeled(callee) {
            Type::Function(Signature { function, .. }) => {
                let result = self.binder.result(&function.declaration.into());
                self.infer(call, function, &result, None).resolve(&result)
            }
            plain if standard::is_plain(plain) => {
                let is_standard =
                    |it: &facts::Argument| standard::is_standard(&self.binder.type_of(call.at(it.value)));
                let is_open = called_name(call).is_some_and(|name| OPEN_RESULTS.contains(&name.name()));
                if is_open || !call.arguments().iter().all(is_standard) {
                    Type::UNINFERRED
                } else {
                    plain.clone()
                }
            }
            other => {
                let result = self.call_shape(other).and_then(|mut parts| parts.pop());
                result.map_or(Type::Unknown(other.cause()), |result| self.normalized(&result))
            }
        })
    }

    /// `project()` of pin-project and its like gives a view with the same fields, each borrowed or pinned.
    fn pinned_view(self, call: Expression<'g>) -> Option<Type<'g>> {
        let name = called_name(call).filter(|it| matches!(it.name(), "project" | "project_ref"))?;
        let steps = self.steps(&self.binder.type_of(name.base()?));
        let is_pinned = steps.iter().filter_map(Type::declaration).any(|it| standard::is_named(it, "Pin"));
        let target = steps.iter().find(|step| step.declaration().is_some_and(|it| !it.file.is_stub()))?;
        (is_pinned && self.binder.find(name).instances().is_empty())
            .then(|| Type::compound(form::PROJECTED, [target.clone()]))
    }

    pub fn expected_argument(self, call: Expression<'g>, index: usize) -> Option<Type<'g>> {
        if closure_in(call.at(call.arguments().get(index)?.value)).is_some()
            && let Some(shape) = self.expected_closure(call, index)
        {
            return Some(Type::compound(form::CALLABLE, shape));
        }
        match self.callee(call)? {
            Type::Function(Signature { function, .. }) => {
                let pattern = self.patterns_at(call, function.declaration).get(index)?.clone();
                Some(self.infer(call, &function, &pattern, Some(index)).resolve(&pattern))
            }
            unknown @ Type::Unknown(_) => Some(unknown),
            other => self.call_shape(&other)?.get(index).cloned(),
        }
    }

    fn callee(self, call: Expression<'g>) -> Option<Type<'g>> {
        let Shape::Call { callee, .. } = call.shape else { return None };
        variants(&self.binder.type_of(call.at(callee))).first().map(|it| peeled(it).clone())
    }

    /// The parameters and the result that a call's `Fn` bound asks of an argument.
    pub fn expected_closure(self, call: Expression<'g>, index: usize) -> Option<Vec<Type<'g>>> {
        let Type::Function(Signature { function, .. }) = self.callee(call)? else { return None };
        let declaration = function.declaration;
        let pattern = peeled(self.patterns_at(call, declaration).get(index)?).clone();
        let predicates = [declaration].into_iter().chain(container(declaration)).flat_map(predicates);
        let named = predicates
            .filter(|(subject, _)| self.denoted(*subject) == pattern)
            .flat_map(|(_, bounds)| bounds);
        let written = pattern.parts(form::BOUNDED).unwrap_or_default().iter().cloned();
        let shape = written
            .chain(named.map(|it| self.denoted(it)))
            .find_map(|it| Some(it.parts(form::CALLABLE)?.to_vec()))?;
        let goal = Type::compound(form::CALLABLE, shape.split_last()?.1.iter().cloned());
        let inference = self.infer(call, &function, &goal, Some(index));
        Some(shape.iter().map(|part| inference.resolve(part)).collect())
    }

    pub fn type_of_record(self, record: Expression<'g>, path: Expression<'g>, entries: &[Entry]) -> Type<'g> {
        let Ok(shapes) = self.shapes(path) else { return self.denoted(path) };
        united(shapes.iter().map(|shape| {
            let result = self.result_of(shape.declaration);
            let mut inference = self.inference_for(shape);
            for entry in entries {
                let field = entry.key.and_then(|key| {
                    shape.declaration.members_named(record.at(key).occurrence()?.name()).next()
                });
                let pattern = field.map_or(result.clone(), |field| self.type_of_field(&field.into()));
                if inference.is_open(&pattern) {
                    inference.coerce(&pattern, &self.binder.type_of(record.at(entry.value)));
                }
            }
            inference.constrain(shape.declaration, false);
            inference.resolve(&result)
        }))
    }

    /// By the first rule that takes this many expressions and does not just call the macro again.
    pub fn type_of_macro(self, operands: &[Expression<'g>]) -> Type<'g> {
        let Some((name, values)) = operands.split_first() else { return Type::UNINFERRED };
        let found = name.occurrence().map(|name| self.originals(name)).unwrap_or_default();
        let rules = found.instances.first().into_iter().flat_map(|it| it.declaration.parameters());
        let fits = |rule: &Declaration<'g>| {
            rule.generics.len() == values.len()
                || (rule.has(flag::OPEN_ENDED) && rule.generics.len() < values.len())
        };
        for rule in rules.filter(fits) {
            let result = self.binder.result(&rule.into());
            if result != Type::Unknown(Cause::Cycle) {
                let is_used = |(generic, _): &(Declaration<'g>, _)| {
                    result.any(&|part| *part == Type::Parameter(*generic))
                };
                let given = rule
                    .generics()
                    .zip(values)
                    .filter(is_used)
                    .map(|(generic, value)| (generic, self.binder.type_of(*value)));
                return self.normalized(&result.substitute(&given.collect()));
            }
        }
        Type::Unknown(Cause::UnsupportedSyntax)
    }
}

fn is_dotted(call: Expression<'_>) -> bool {
    called_name(call).is_some_and(|name| name.namespaces.contains(space::METHODS))
}

fn with_first_argument<'g>(mut of: Type<'g>, wanted: &Type<'g>) -> Type<'g> {
    if let Type::Named(instance) = &mut of
        && let Some(first) = instance.declaration.generics().next()
    {
        instance.arguments.set(first, wanted.clone());
    }
    of
}
