//! Calls: which overload runs, what its type variables are, and what comes back.

use purlin_graph::facts::{Context, Form, Kind, Modifiers, Shape};
use purlin_graph::{Arguments, Cause, Declaration, Expression, Instance, Signature, Type};

use super::annotations::constant;
use super::matching::variables;
use super::{DYNAMIC, Typer, alternatives, distribute, is_none, stub_name};
use crate::python::vocabulary::*;

/// An argument. Its type is worked out only if the call depends on it.
#[derive(Clone)]
pub(super) struct Given<'g> {
    value: Value<'g>,
    label: Option<&'g str>,
    is_spread: bool,
}

#[derive(Clone)]
enum Value<'g> {
    Written(Expression<'g>),
    Known(Type<'g>),
}

impl<'g> Given<'g> {
    pub fn of(known: Type<'g>) -> Self {
        Self { value: Value::Known(known), label: None, is_spread: false }
    }

    pub fn written(value: Expression<'g>) -> Self {
        Self { value: Value::Written(value), label: None, is_spread: false }
    }

    pub fn all(call: Expression<'g>) -> Vec<Self> {
        let given = call.arguments().iter().map(|argument| Self {
            value: Value::Written(call.at(argument.value)),
            label: argument.label.map(|label| call.at(label).name()),
            is_spread: argument.is_spread,
        });
        given.collect()
    }

    fn is_lambda(&self) -> bool {
        matches!(self.value, Value::Written(value) if matches!(value.shape, Shape::Declared(_)))
    }
}

impl<'g> Typer<'_, 'g> {
    pub fn type_of_call(self, call: Expression<'g>) -> Type<'g> {
        self.call(&self.callee(call), &Given::all(call))
    }

    pub(super) fn callee(self, call: Expression<'g>) -> Type<'g> {
        match call.shape {
            Shape::Call { callee, .. } => self.binder.type_of(call.at(callee)),
            _ => Type::UNINFERRED,
        }
    }

    fn given(self, argument: &Given<'g>) -> Type<'g> {
        match &argument.value {
            Value::Written(value) => self.binder.type_of(*value),
            Value::Known(known) => known.clone(),
        }
    }

    pub(super) fn call(self, callee: &Type<'g>, arguments: &[Given<'g>]) -> Type<'g> {
        distribute(callee, |callee| match callee {
            Type::Meta(denoted) => Some(self.construct(denoted, arguments)),
            Type::Compound(CALLABLE, parts) => {
                let mut found = Arguments::default();
                for (pattern, argument) in
                    parts[0].parts(PARAMETER_LIST).unwrap_or_default().iter().zip(arguments)
                {
                    if !variables(std::slice::from_ref(pattern)).is_empty() {
                        self.solve(pattern, &self.given(argument), &mut found);
                    }
                }
                Some(parts[1].substitute(&found))
            }
            Type::Function(it)
                if it.function.declaration.file.is_stub() && it.function.declaration.name == "cast" =>
            {
                arguments.first().map(|written| self.as_type(&self.given(written)))
            }
            Type::Function(signature) => Some(self.run(signature, arguments)),
            _ if is_none(callee) => None,
            _ => Some(
                self.call_method(callee)
                    .map_or(Type::Unknown(callee.cause()), |it| self.call(&it, arguments)),
            ),
        })
    }

    /// An object's `__call__`, unless that is another object, which could lead round for ever.
    fn call_method(self, object: &Type<'g>) -> Option<Type<'g>> {
        let bound =
            self.views(object).into_iter().find(|(view, _)| matches!(view, Type::Compound(CALLABLE, _)));
        let method = bound.map(|(view, _)| view).or_else(|| self.attribute(object, "__call__"))?;
        matches!(method, Type::Function(_) | Type::Compound(CALLABLE, _)).then_some(method)
    }

    /// The functions that take the arguments when a value of this type is called.
    pub fn signatures(self, callee: &Type<'g>) -> Vec<Signature<'g>> {
        let of = |callee: &Type<'g>| match callee {
            Type::Function(signature) => vec![signature.clone()],
            Type::Compound(CALLABLE, parts) => self.signatures(&parts[0]),
            Type::Meta(denoted) => {
                self.views(denoted).iter().flat_map(|(class, _)| self.constructors(class)).collect()
            }
            Type::Named(_) | Type::Parameter(_) => {
                self.call_method(callee).map(|it| self.signatures(&it)).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        alternatives(callee).iter().flat_map(of).collect()
    }

    /// A class's `__init__` and `__new__`, nearest first, but for those of `object`.
    fn constructors(self, class: &Type<'g>) -> Vec<Signature<'g>> {
        let Type::Named(class) = class else { return Vec::new() };
        let ancestry = self.ancestry(class.declaration);
        let mut own = self.own_instance(class.declaration);
        class.arguments.iter().for_each(|(generic, given)| own.arguments.set(*generic, given.clone()));
        let nearest = |name| {
            let declared = |(depth, it): (usize, &Instance<'g>)| {
                let function = super::attributes::preferred(it.declaration.members_named(name)).pop()?;
                Some((depth, self.ancestors(&own).get(depth)?.part(function)))
            };
            ancestry
                .classes
                .iter()
                .enumerate()
                .find_map(declared)
                .filter(|(_, it)| it.declaration.kind.is_callable())
        };
        let mut found: Vec<_> = ["__init__", "__new__"].into_iter().filter_map(nearest).collect();
        found.sort_by_key(|(depth, _)| *depth);
        found.into_iter().map(|(_, function)| function.into()).collect()
    }

    fn construct(self, denoted: &Type<'g>, arguments: &[Given<'g>]) -> Type<'g> {
        let Type::Named(class) = denoted else { return denoted.clone() };
        match (stub_name(denoted), arguments) {
            (Some("type"), [value]) => return distribute(&self.given(value), |it| Some(it.clone().meta())),
            (Some("type" | "NamedTuple" | "TypedDict" | "Enum" | "IntEnum" | "Any"), _) => return DYNAMIC,
            _ => {}
        }
        let generics = self.generics(class.declaration);
        if generics.is_empty() || class.arguments.iter().next().is_some() {
            return denoted.clone();
        }
        let mut found = Arguments::default();
        let constructor = self.constructors(denoted).into_iter().next();
        if let Some(chosen) = constructor.and_then(|it| self.choose(&it, arguments).into_iter().next()) {
            let function = &chosen.function;
            for (pattern, argument) in self.patterns(&chosen, arguments) {
                self.solve_for(&pattern.substitute(&function.arguments), argument, &mut found);
            }
            let declared =
                function.declaration.receiver().and_then(|it| it.annotation()).map(|it| self.annotated(it));
            if let Some(declared) = declared.filter(|it| it.declaration() == Some(class.declaration)) {
                return close(&declared, found);
            }
        } else {
            let mut fields =
                class.declaration.members().filter(|it| it.kind == Kind::Field && it.annotation.is_some());
            for argument in arguments {
                let field = argument
                    .label
                    .map_or_else(|| fields.next(), |it| class.declaration.members_named(it).next());
                field
                    .into_iter()
                    .for_each(|it| self.solve_for(&self.binder.declared_type(it), argument, &mut found));
            }
        }
        close(&Type::Named(self.own_instance(class.declaration)), found)
    }

    fn run(self, signature: &Signature<'g>, arguments: &[Given<'g>]) -> Type<'g> {
        let results = self.choose(signature, arguments).into_iter().map(|chosen| {
            let result = self.binder.result(&chosen.function.declaration.into());
            let known = &chosen.function.arguments;
            if variables(std::slice::from_ref(&result)).iter().all(|it| known.get(*it).is_some())
                && chosen.receiver.is_none()
            {
                return result.substitute(known);
            }
            close(&result, self.infer(&chosen, arguments, true))
        });
        let results: Vec<_> = results.collect();
        match &results[..] {
            [] => Type::UNINFERRED,
            [first, rest @ ..] if rest.iter().all(|it| it == first) => first.clone(),
            // What the overloads agree on is the class, not its arguments.
            [Type::Named(first), rest @ ..]
                if rest.iter().all(|it| it.declaration() == Some(first.declaration)) =>
            {
                Type::named(first.declaration)
            }
            _ => Type::Unknown(Cause::SeveralCandidates),
        }
    }

    /// The overloads that may run. There are several only if an argument's type is unknown.
    fn choose(self, signature: &Signature<'g>, arguments: &[Given<'g>]) -> Vec<Signature<'g>> {
        let function = signature.function.declaration;
        if !function.has(OVERLOAD) {
            return vec![signature.clone()];
        }
        let overloads = function.scope().declared(function.name()).filter(|it| it.has(OVERLOAD));
        let overloads =
            overloads.map(|it| Signature { function: signature.function.part(it), ..signature.clone() });
        let possible: Vec<_> = overloads.filter(|it| accepts(it, arguments)).collect();
        if possible.len() <= 1 {
            return possible;
        }
        let mut chosen = Vec::new();
        for overload in &possible {
            let known = &overload.function.arguments;
            let pairs = self.patterns(overload, arguments).into_iter().filter(|(_, it)| !it.is_lambda());
            let pairs = pairs.map(|(pattern, argument)| {
                let exact = if let Value::Written(value) = argument.value { constant(value) } else { None };
                (pattern, exact.unwrap_or_else(|| self.given(argument)))
            });
            let pairs: Vec<_> = pairs
                .chain(self.receiver_pattern(overload))
                .map(|it| (it.0.substitute(known), it.1))
                .collect();
            if pairs.iter().all(|(pattern, actual)| self.fits(pattern, actual)) {
                chosen.push(overload.clone());
                let is_open = |it: &Type<'g>| matches!(it, Type::Unknown(_) | Type::Parameter(_));
                if pairs.iter().all(|(pattern, actual)| !actual.is_unknown() || is_open(pattern)) {
                    break;
                }
            }
        }
        if chosen.is_empty() { possible } else { chosen }
    }

    /// The written type of `self`, and the receiver.
    fn receiver_pattern(self, signature: &Signature<'g>) -> Option<(Type<'g>, Type<'g>)> {
        let function = signature.function.declaration;
        let written = self.annotated(function.receiver()?.annotation()?);
        let this = signature.function.arguments.get(self.described("Self")?)?.clone();
        Some((written, if function.has(CLASS_METHOD) { this.meta() } else { this }))
    }

    /// Each argument whose parameter has an annotation, with that.
    fn patterns<'v>(
        self,
        signature: &Signature<'g>,
        arguments: &'v [Given<'g>],
    ) -> Vec<(Type<'g>, &'v Given<'g>)> {
        let pairs = filled(signature, arguments).into_iter().zip(arguments);
        pairs.filter_map(|(parameter, it)| Some((self.annotated(parameter?.annotation()?), it))).collect()
    }

    fn infer(self, signature: &Signature<'g>, arguments: &[Given<'g>], with_lambdas: bool) -> Arguments<'g> {
        let mut found = Arguments::default();
        if let Some((pattern, receiver)) = self.receiver_pattern(signature) {
            self.solve(&pattern, &receiver, &mut found);
        }
        let known = &signature.function.arguments;
        for (pattern, argument) in self.patterns(signature, arguments) {
            let is_open = variables(std::slice::from_ref(&pattern)).iter().any(|it| known.get(*it).is_none());
            if is_open && (with_lambdas || !argument.is_lambda()) {
                self.solve_for(&pattern, argument, &mut found);
            }
        }
        known.iter().for_each(|(generic, argument)| found.set(*generic, argument.clone()));
        // Through a class, the first argument is the receiver.
        let first = arguments.first().filter(|_| signature.receiver.is_some());
        if let Some((generic, first)) = self.described("Self").zip(first) {
            let is_new = signature.function.declaration.name == "__new__";
            found.set(generic, if is_new { self.as_type(&self.given(first)) } else { self.given(first) });
        }
        found
    }

    fn solve_for(self, pattern: &Type<'g>, argument: &Given<'g>, found: &mut Arguments<'g>) {
        if !variables(std::slice::from_ref(pattern)).is_empty() {
            self.solve(pattern, &self.given(argument), found);
        }
    }

    /// What a lambda is asked to be. Nothing else takes its type from its context.
    pub fn expected(self, value: Expression<'g>) -> Option<Type<'g>> {
        match value.context {
            Context::Annotated(written) => Some(self.annotated(value.at(written))),
            Context::Like(target) => self.written_type(value.at(target)),
            Context::Returned { function, .. } => Some(self.annotated(value.at(function).annotation()?)),
            Context::Argument { call, index } => {
                let arguments = Given::all(value.at(call));
                let signature = self.signatures(&self.callee(value.at(call))).into_iter().next()?;
                let chosen = self.choose(&signature, &arguments).into_iter().next()?;
                let pattern = self.annotated(filled(&chosen, &arguments)[index as usize]?.annotation()?);
                Some(
                    close(&Type::compound(Form::Tuple, [pattern]), self.infer(&chosen, &arguments, false))
                        .parts(Form::Tuple)?[0]
                        .clone(),
                )
            }
            _ => None,
        }
    }
}

/// Puts in what was found. A variable that nothing settled is unknown, unless it belongs to a
/// callable that is returned, such as a decorator.
fn close<'g>(result: &Type<'g>, mut found: Arguments<'g>) -> Type<'g> {
    let kept = result.parts(CALLABLE).map(|parts| variables(&parts[..1])).unwrap_or_default();
    for generic in variables(std::slice::from_ref(result)) {
        if found.get(generic).is_none() && !kept.contains(&generic) {
            found.set(generic, Type::UNINFERRED);
        }
    }
    result.substitute(&found)
}

/// The parameter that each argument fills.
fn filled<'g>(signature: &Signature<'g>, arguments: &[Given<'g>]) -> Vec<Option<Declaration<'g>>> {
    let function = signature.function.declaration;
    let receiver = function.receiver().filter(|_| signature.receiver.is_some());
    let mut positional = receiver
        .into_iter()
        .chain(function.parameters().filter(|it| !it.modifiers.intersects(KEYWORD_ONLY | KEYWORDS)))
        .peekable();
    let mut is_counted = true;
    let fill = |argument: &Given<'g>| {
        is_counted &= !argument.is_spread;
        match argument.label {
            Some(label) => function
                .parameters()
                .find(|it| (it.name == label && !it.has(POSITIONAL_ONLY)) || it.has(KEYWORDS)),
            None if !is_counted => None,
            None => {
                positional.next_if(|it| !it.has(Modifiers::VARIADIC)).or_else(|| positional.peek().copied())
            }
        }
    };
    arguments.iter().map(fill).collect()
}

/// Whether the number and the labels of the arguments suit the function.
fn accepts<'g>(signature: &Signature<'g>, arguments: &[Given<'g>]) -> bool {
    let filled = filled(signature, arguments);
    let may_be_left = Modifiers::OPTIONAL | Modifiers::VARIADIC | KEYWORDS;
    let mut required =
        signature.function.declaration.parameters().filter(|it| !it.modifiers.intersects(may_be_left));
    arguments.iter().any(|it| it.is_spread)
        || (filled.iter().all(Option::is_some) && required.all(|it| filled.contains(&Some(it))))
}
