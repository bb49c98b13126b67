//! Delegates, and the lambdas and method groups that become them.

use purlin_graph::facts::{Context, Kind, Modifiers, Shape};
use purlin_graph::*;

use super::conversions::is_marker;
use super::namespaces::core_name;
use super::overloads::{Given, lambda_in};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;
use crate::generic_names::name_of;

fn returned<'g>(lambda: Declaration<'g>) -> Vec<Expression<'g>> {
    match lambda.value().map(|it| &it.fact.shape) {
        Some(Shape::Operation(_, values)) => lambda.each(values).collect(),
        _ => Vec::new(),
    }
}

impl<'g> Query<'_, 'g> {
    /// Of a delegate, or of the delegate in an `Expression<T>`.
    pub fn invoke_method(self, of: &Type<'g>) -> Option<Instance<'g>> {
        let Type::Named(class) = of else { return None };
        if class.declaration.name == "Expression" && !class.declaration.file.is_in_project() {
            return self.invoke_method(&class.type_arguments().next()?);
        }
        let invoke =
            class.declaration.members_named("Invoke").next().filter(|_| class.declaration.kind == Kind::Type);
        invoke.map(|it| class.part(it))
    }

    pub fn parameter_types(self, function: &Instance<'g>) -> Vec<Type<'g>> {
        self.binder.parameter_types(&function.clone().into())
    }

    pub fn given_by_delegate(self, invoke: &Instance<'g>) -> Vec<Given<'g>> {
        let types = self.parameter_types(invoke).into_iter();
        types.zip(invoke.declaration.parameters()).map(|(of, it)| Given::typed(of, it.modifiers)).collect()
    }

    /// Whether any value converts to a type.
    pub fn fits(self, value: Expression<'g>, to: &Type<'g>) -> Fit {
        match lambda_in(value) {
            Some(lambda) => self.lambda_fits(lambda, to, false),
            None if is_marker(&self.binder.type_of(value), METHOD_GROUP) => self.group_fits(value, to),
            None => self.value_fits(value, to),
        }
    }

    /// For a function that goes to something other than a delegate, under a type of its own.
    fn fits_by_own_type(self, to: &Type<'g>, has_own_type: bool) -> Fit {
        let is_base = |it: Declaration<'g>| {
            !it.file.is_in_project()
                && matches!(
                    it.name(),
                    "Object" | "Delegate" | "MulticastDelegate" | "Expression" | "LambdaExpression"
                )
        };
        match to {
            Type::Unknown(_) | Type::Foreign(..) => Fit::Maybe,
            _ => Fit::from(has_own_type && to.declaration().is_some_and(is_base)),
        }
    }

    pub fn lambda_fits(self, lambda: Declaration<'g>, to: &Type<'g>, is_read: bool) -> Fit {
        let Some(invoke) = self.invoke_method(to) else {
            return self.fits_by_own_type(to, lambda.parameters().all(|it| it.annotation.is_some()));
        };
        let parameters = self.parameter_types(&invoke);
        if !lambda.has(TAKES_ANYTHING) && lambda.parameters.len() != parameters.len() {
            return Fit::No;
        }
        let written = lambda
            .parameters()
            .zip(&parameters)
            .filter_map(|(own, asked)| Some(self.same_type(&self.binder.denoted(own.annotation()?), asked)));
        let declared = self.binder.result(&invoke);
        let is_awaitable = !matches!(declared, Type::Named(_))
            || core_name(&declared) == Some("Void")
            || declared.declaration().is_some_and(|it| it.name.ends_with("Task"));
        let result = if lambda.has(Modifiers::ASYNC) { self.task_result(declared) } else { declared };
        let body = match core_name(&result) {
            _ if lambda.has(Modifiers::ASYNC) && !is_awaitable => Fit::No,
            Some("Void") => Fit::from(!lambda.has(GIVES_VALUE)),
            _ if lambda.has(GIVES_NOTHING) => Fit::from(lambda.has(Modifiers::ASYNC) && result.is_unknown()),
            _ if is_read => Fit::all(returned(lambda).into_iter().map(|it| self.fits(it, &result))),
            _ => Fit::Yes,
        };
        Fit::all(written).min(body)
    }

    /// What the code of an `async` function returns, by the type that the function has.
    pub fn task_result(self, task: Type<'g>) -> Type<'g> {
        match &task {
            Type::Named(class) => class.type_arguments().next().unwrap_or_else(|| self.core("Void")),
            Type::Foreign(_, arguments) => arguments.first().cloned().unwrap_or(Type::UNINFERRED),
            _ => Type::Unknown(task.cause()),
        }
    }

    pub fn lambda_result(self, lambda: Declaration<'g>) -> Type<'g> {
        if let Some(written) = lambda.annotation() {
            return self.binder.denoted(written);
        }
        let value = lambda.value().filter(|_| !returned(lambda).is_empty());
        let result = value.map_or_else(|| self.core("Void"), |it| self.binder.type_of(it));
        match (lambda.has(Modifiers::ASYNC), core_name(&result), &result) {
            (false, _, Type::Function(_)) => Type::Constant(ANY_VALUE.into()),
            (false, ..) | (_, _, Type::Constant(_)) => result,
            (true, Some("Void"), _) => self.core("Threading.Tasks.Task"),
            (true, ..) => self.core_generic("Threading.Tasks.Task", &[result]),
        }
    }

    fn group_for(self, group: Expression<'g>, invoke: &Instance<'g>) -> Vec<(Instance<'g>, Fit)> {
        let choice = name_of(group)
            .map(|name| self.choose(name, &self.given_by_delegate(invoke), 0, &[]))
            .unwrap_or_default();
        choice.into_iter().map(|it| (it.member.instance.clone(), it.fit())).collect()
    }

    pub fn group_result(self, group: Expression<'g>, invoke: &Instance<'g>) -> Type<'g> {
        let results: Vec<_> =
            self.group_for(group, invoke).iter().map(|it| self.binder.result(&it.0)).collect();
        results
            .first()
            .filter(|first| results.iter().all(|it| it == *first))
            .cloned()
            .unwrap_or(Type::UNINFERRED)
    }

    fn group_fits(self, group: Expression<'g>, to: &Type<'g>) -> Fit {
        let Some(invoke) = self.invoke_method(to) else { return self.fits_by_own_type(to, true) };
        let wanted = self.binder.result(&invoke);
        let fit = |(method, fit): (Instance<'g>, Fit)| {
            let result = self.binder.result(&method);
            let is_void = [&result, &wanted].iter().any(|it| core_name(it) == Some("Void"));
            fit.min(if is_void {
                self.same_type(&result, &wanted)
            } else {
                self.is_subtype(&result, &wanted, 0)
            })
        };
        let is_partly_seen = name_of(group)
            .is_some_and(|it| matches!(self.found(it), super::members::Found::Members(_, Some(_))));
        self.group_for(group, &invoke)
            .into_iter()
            .map(fit)
            .max()
            .unwrap_or(Fit::from(is_partly_seen).min(Fit::Maybe))
    }

    /// What `read` makes of the `Invoke` of the delegate that a lambda becomes.
    pub fn of_delegate(
        self,
        lambda: Expression<'g>,
        read: impl Fn(Instance<'g>) -> Option<Type<'g>>,
    ) -> Option<Type<'g>> {
        let through = |to: Type<'g>| match self.invoke_method(&to) {
            Some(invoke) => read(invoke),
            None => Some(Type::Unknown(to.cause())).filter(|_| to.declaration().is_none()),
        };
        let Context::Argument { call, index } = lambda.context else {
            return through(self.binder.expected(lambda)?);
        };
        let (call, index) = (lambda.at(call), index as usize);
        let earlier = call.arguments()[..index].iter().filter_map(|it| lambda_in(call.at(it.value))).count();
        self.asked_of_argument(call, index, earlier, through)
    }

    pub fn lambda_parameter(self, lambda: Expression<'g>, parameter: Expression<'g>) -> Option<Type<'g>> {
        let Shape::Declared(parameter) = parameter.shape else { return None };
        let position = lambda_in(lambda)?.parameters.iter().position(|it| *it == parameter)?;
        self.of_delegate(lambda, |invoke| self.parameter_types(&invoke).into_iter().nth(position))
    }
}
