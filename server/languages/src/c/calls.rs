//! What a call yields: of a function, a macro, a type or a callable object.

use super::macros::Expanding;
use super::rules::Query;
use super::types::*;
use super::vocabulary::*;
use crate::generic_names::name_of;
use purlin_graph::facts::{Kind, Shape};
use purlin_graph::*;

impl<'g> Query<'_, 'g> {
    pub fn type_of_call(
        self,
        call: Expression<'g>,
        callee: Expression<'g>,
        expanding: Expanding<'_, 'g>,
    ) -> Type<'g> {
        if let Some(name) = name_of(callee) {
            let binding = self.resolve(name, expanding);
            let functions: Vec<_> =
                binding.instances().iter().filter(|it| it.declaration.kind.is_callable()).collect();
            let macros: Vec<_> = binding
                .declarations()
                .filter(|it| it.has(flag::FUNCTION_LIKE) && it.kind == Kind::Macro)
                .collect();
            if !functions.is_empty() {
                let results: Vec<_> =
                    functions.into_iter().map(|it| self.result_of(call, it, expanding)).collect();
                return match binding {
                    Binding::Candidates(_) => either(results),
                    _ => results.iter().find(|it| !it.is_unknown()).unwrap_or(&results[0]).clone(),
                };
            } else if !macros.is_empty() {
                return either(macros.into_iter().map(|it| self.expand(it, name, expanding)));
            }
        }
        for_each_build(&self.type_of(callee, expanding), |callee| self.call_value(call, callee, expanding))
    }

    fn call_value(self, call: Expression<'g>, callee: &Type<'g>, expanding: Expanding<'_, 'g>) -> Type<'g> {
        match plain(pointee(callee).unwrap_or(callee)) {
            Type::Meta(made) => Type::clone(made),
            Type::Function(signature) => self.result_of(call, &signature.function, expanding),
            // Our stub of `std::function` says what it calls.
            Type::Named(class)
                if class.declaration.file.is_stub() && class.declaration.name == "function" =>
            {
                match class.type_arguments().next() {
                    Some(Type::Function(signature)) => self.binder.result(&signature.function),
                    _ => Type::UNINFERRED,
                }
            }
            // With nothing of the project's to go on, it cannot yield any.
            Type::Foreign(..)
                if call.arguments().is_empty()
                    && !callee.any(&|it| matches!(it, Type::Named(_) | Type::Parameter(_))) =>
            {
                callee.clone()
            }
            Type::Named(_) => self.result_of_operator(callee, "operator()", call.file),
            other => Type::Unknown(cause_of(other)),
        }
    }

    /// What a function returns to a call, from whose arguments its generics are deduced.
    fn result_of(
        self,
        call: Expression<'g>,
        function: &Instance<'g>,
        expanding: Expanding<'_, 'g>,
    ) -> Type<'g> {
        let mut function = self.with_explicit_arguments(call, function, expanding);
        let (free, result) = (self.open_generics(&function), self.binder.result(&function));
        if free.is_empty() || !result.any(&|it| matches!(it, Type::Parameter(it) if free.contains(it))) {
            return result;
        }
        let mut found = Arguments::default();
        for (parameter, argument) in function.declaration.parameters().zip(call.arguments()) {
            let pattern = self.binder.type_of_instance(&function.part(parameter));
            self.deduce(&pattern, &self.type_of(call.at(argument.value), expanding), &free, &mut found);
        }
        for generic in free {
            let default =
                || generic.value().map(|it| self.binder.denoted(it).substitute(&function.arguments));
            let argument = found.get(generic).cloned().or_else(default).unwrap_or(Type::UNINFERRED);
            function.arguments.set(generic, argument);
        }
        self.binder.result(&function)
    }

    pub fn with_explicit_arguments(
        self,
        call: Expression<'g>,
        function: &Instance<'g>,
        expanding: Expanding<'_, 'g>,
    ) -> Instance<'g> {
        let Shape::Call { callee, .. } = call.shape else { return function.clone() };
        match &call.at(callee).fact.shape {
            Shape::Instantiation { arguments, .. } if function.declaration.kind != Kind::Constructor => self
                .with_arguments(
                    function.clone(),
                    call.each(arguments).map(|it| self.template_argument(it, expanding)).collect(),
                ),
            _ => function.clone(),
        }
    }
}
