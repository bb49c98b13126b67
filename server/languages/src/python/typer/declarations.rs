//! The types of declarations, and what functions return.

use purlin_graph::facts::{Kind, Modifiers, Operator, Shape};
use purlin_graph::{Declaration, Expression, Instance, Module, Type};

use super::calls::Given;
use super::{DYNAMIC, Typer, alternatives, class_of, has_unknown, is_never, union};
use crate::python::vocabulary::*;

impl<'g> Typer<'_, 'g> {
    pub fn declared_type(self, declaration: Declaration<'g>) -> Option<Type<'g>> {
        let written = || declaration.annotation().map(|it| self.in_class(self.annotated(it), declaration));
        match declaration.kind {
            Kind::Module => Some(Type::Module(Module::File(declaration.file))),
            Kind::Function | Kind::Method | Kind::Constructor => Some(self.decorated(declaration)),
            Kind::TypeAlias => written().map(Type::meta),
            Kind::Parameter => Some(self.parameter_type(declaration)),
            Kind::Field => declaration.annotation().map(|it| self.annotated(it)),
            Kind::Variable | Kind::Constant => written(),
            _ => None,
        }
    }

    /// Inside a class, `Self` is that class.
    fn in_class(self, written: Type<'g>, inside: Declaration<'g>) -> Type<'g> {
        let class = inside.lineage().find(|it| it.kind == Kind::Class);
        match (class, self.described("Self")) {
            (Some(class), Some(generic)) if written.any(&|it| *it == Type::Parameter(generic)) => {
                written.substitute(&[(generic, Type::Named(self.own_instance(class)))].into_iter().collect())
            }
            _ => written,
        }
    }

    fn parameter_type(self, parameter: Declaration<'g>) -> Type<'g> {
        let written = parameter.annotation().or_else(|| self.inherited_annotation(parameter));
        let written = written.map(|it| self.in_class(self.annotated(it), parameter));
        let method = parameter.owner().filter(|it| it.receiver == Some(parameter.id));
        if let Some((method, class)) = method.and_then(|it| Some((it, class_of(it)?))) {
            let instance = Type::Named(self.own_instance(class));
            let own = if method.has(CLASS_METHOD) { instance.meta() } else { instance };
            let is_vague = |it: &Type<'g>| self.views(it).iter().all(|(view, _)| view.is_unknown());
            return written.filter(|it| !is_vague(it)).unwrap_or(own);
        }
        let value = written.or_else(|| Some(self.binder.type_of(parameter.value()?))).unwrap_or(DYNAMIC);
        match parameter.modifiers {
            it if it.contains(Modifiers::VARIADIC) => self.builtin("tuple", [value]),
            it if it.contains(KEYWORDS) => self.builtin("dict", [self.builtin("str", []), value]),
            _ => value,
        }
    }

    /// An override without annotations takes those of the method that it overrides.
    fn inherited_annotation(self, parameter: Declaration<'g>) -> Option<Expression<'g>> {
        let method =
            parameter.owner().filter(|it| it.kind == Kind::Method && it.receiver != Some(parameter.id))?;
        let ancestry = self.ancestry(class_of(method)?);
        let overridden = ancestry
            .classes
            .iter()
            .skip(1)
            .find_map(|it| it.declaration.members_named(method.name()).last())?;
        let written = overridden.parameters().find(|it| it.name == parameter.name)?.annotation()?;
        (!self.annotated(written).any(&|it| matches!(it, Type::Parameter(_)))).then_some(written)
    }

    /// A decorator that says nothing of its result is taken to keep the function's signature.
    fn decorated(self, function: Declaration<'g>) -> Type<'g> {
        let plain = Type::Function(Instance::from(function).into());
        if function.modifiers.intersects(Modifiers::GETTER | OVERLOAD) {
            return plain;
        }
        function.fact.attributes.iter().rev().fold(plain, |inner, decorator| {
            let result =
                self.call(&self.binder.type_of(function.at(*decorator)), &[Given::of(inner.clone())]);
            let says_nothing = |part: &Type<'g>| match part {
                Type::Function(wrapper) => {
                    wrapper.function.declaration.annotation.is_none() && *part != inner
                }
                Type::Compound(CALLABLE, parts) => parts.iter().all(has_unknown),
                Type::Named(instance) => self.is_untyped_wrapper(instance.declaration),
                Type::Unknown(_) | Type::Parameter(_) => true,
                _ => false,
            };
            if is_never(&result) || alternatives(&result).iter().any(says_nothing) { inner } else { result }
        })
    }

    fn is_untyped_wrapper(self, class: Declaration<'g>) -> bool {
        let has = |name| {
            self.ancestry(class).classes.iter().find_map(|it| it.declaration.members_named(name).next())
        };
        has("__get__").is_none() && has("__call__").is_some_and(|it| it.annotation.is_none())
    }

    pub fn result(self, function: Declaration<'g>) -> Type<'g> {
        let is_async = function.has(Modifiers::ASYNC);
        let result = match (function.annotation(), function.value()) {
            (Some(written), _) => self.annotated(written),
            (None, Some(yielded)) if function.has(Modifiers::GENERATOR) => self.builtin(
                if is_async { "AsyncGenerator" } else { "Generator" },
                [self.binder.type_of(yielded)],
            ),
            (None, Some(returned)) => self.returned(function, returned),
            (None, None) => DYNAMIC,
        };
        // Outlines have no bodies, so there only the annotation tells an asynchronous generator.
        let yields = function.has(Modifiers::GENERATOR)
            || (!function.file.is_in_project()
                && matches!(super::stub_name(&result), Some("AsyncIterator" | "AsyncGenerator")));
        if is_async && !yields { self.builtin("Coroutine", [DYNAMIC, DYNAMIC, result]) } else { result }
    }

    /// A method that returns `self` or `cls(...)` returns whatever class it was called on.
    fn returned(self, function: Declaration<'g>, value: Expression<'g>) -> Type<'g> {
        let is_receiver = |it: Expression<'g>| {
            let name = it.occurrence().filter(|name| name.base().is_none());
            name.zip(function.receiver()).is_some_and(|(name, receiver)| name.name == receiver.name)
        };
        let is_self = match value.shape {
            Shape::Call { callee, .. } => function.has(CLASS_METHOD) && is_receiver(value.at(callee)),
            _ => !function.has(CLASS_METHOD) && is_receiver(value),
        };
        match (&value.fact.shape, self.described("Self")) {
            (_, Some(generic)) if is_self => Type::Parameter(generic),
            (Shape::Operation(Operator::Either, values), _)
                if values.iter().any(|it| is_receiver(value.at(*it))) =>
            {
                union(value.each(values).map(|it| self.returned(function, it)))
            }
            _ => self.binder.type_of(value),
        }
    }
}
