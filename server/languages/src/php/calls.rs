//! What calls give, and which parameters their arguments fill.

use purlin_graph::facts::{Form, Modifiers, Shape};
use purlin_graph::{Arguments, Binding, Cause, Declaration, Expression, Occurrence, Signature, Type};

use super::members::{callee_name, one_of};
use super::rules::Query;
use super::types::{alternatives, array, union};
use super::vocabulary::*;

/// PHP's functions whose result holds the elements of all their arguments.
const MERGING_FUNCTIONS: &str = "array_merge array_merge_recursive array_replace array_replace_recursive";

impl<'g> Query<'_, 'g> {
    /// For each part of a callee's type, what runs or why that is not known.
    pub fn signatures(self, callee: &Type<'g>) -> Vec<Result<Signature<'g>, Cause>> {
        let signature = |part: Type<'g>| match &part {
            Type::Function(signature) => Ok(signature.clone()),
            Type::Named(object) => {
                let method = self.members(object, &part, "__invoke", FUNCTIONS, false).into_iter().next();
                method.map(Signature::from).ok_or(Cause::Dynamic)
            }
            _ => Err(part.cause()),
        };
        let parts = alternatives(callee);
        if parts.is_empty() { vec![Err(Cause::Dynamic)] } else { parts.into_iter().map(signature).collect() }
    }

    pub fn type_of_call(self, call: Expression<'g>, callee: Expression<'g>) -> Type<'g> {
        let result = |signature: Signature<'g>| {
            let function = signature.function.declaration;
            if !(function.file.is_stub() && lists(MERGING_FUNCTIONS, function.name())) {
                return self.binder.result(&self.binder.infer(call, &signature, None));
            }
            let merged = call.arguments().iter().map(|argument| {
                let given = self.binder.type_of(call.at(argument.value));
                let given = if argument.is_spread { self.iterated(&given, VALUES) } else { given };
                array(self.iterated(&given, KEYS), self.iterated(&given, VALUES))
            });
            union(merged)
        };
        let signatures = self.signatures(&self.binder.type_of(callee));
        union(signatures.into_iter().map(|it| it.map_or_else(Type::Unknown, result)))
    }

    /// A new object. The arguments of its constructor say what its class's generics are.
    pub fn constructed(self, class: Expression<'g>, call: Expression<'g>) -> Type<'g> {
        let object = self.instance_of(&self.binder.type_of(class));
        let Type::Named(mut instance) = object.clone() else { return object };
        let generics: Vec<_> = instance.declaration.generics().collect();
        let Some(signature) = (!generics.is_empty()).then(|| self.binder.callee(call).ok()).flatten() else {
            return object;
        };
        let mut solved = Arguments::default();
        for (index, argument) in call.arguments().iter().enumerate() {
            let Some(pattern) = self.binder.parameter_pattern(call, &signature, index) else { continue };
            let pattern = pattern.substitute(&signature.function.arguments);
            let given = self.binder.type_of(call.at(argument.value));
            for (generic, found) in self.binder.solve(call.file, &generics, &pattern, &given).iter() {
                solved.set(*generic, union(solved.get(*generic).into_iter().chain([found]).cloned()));
            }
        }
        instance.arguments = solved;
        Type::Named(instance)
    }

    pub fn label(self, call: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let Shape::Call { callee, .. } = call.shape else {
            return Binding::Unknown(Cause::UnsupportedSyntax);
        };
        if callee_name(call).is_some_and(|it| self.binder.bind_original(it) == Binding::Foreign) {
            return Binding::Foreign;
        }
        let signatures = self.signatures(&self.binder.type_of(call.at(callee)));
        let functions = || signatures.iter().flatten().map(|it| it.function.declaration);
        let parameters = || functions().flat_map(|it| it.parameters());
        one_of(parameters().filter(|it| it.name == name.name).map(Into::into).collect()).unwrap_or_else(
            || {
                // Our stubs leave parameters out, and a variadic one takes any name.
                let is_taken = functions().any(|it| it.file.is_stub())
                    || parameters().any(|it| it.has(Modifiers::VARIADIC));
                match signatures.iter().find_map(|it| it.as_ref().err()) {
                    Some(cause) => Binding::Unknown(*cause),
                    None if self.may_pass_on(call, name) => Binding::Unknown(Cause::Dynamic),
                    None if is_taken => Binding::Foreign,
                    None => Binding::Unknown(Cause::NoSuchMember),
                }
            },
        )
    }

    /// Whether a named argument goes into a variadic parameter that its function spreads into another call.
    pub fn may_pass_on(self, call: Expression<'g>, label: Occurrence<'g>) -> bool {
        let Shape::Call { callee, .. } = call.shape else { return false };
        let passes_on = |function: Declaration<'g>| {
            let text = &function.file.text()[function.extent.range()];
            let is_spread = |it: Declaration<'g>| text.matches(&format!("...${}", it.name)).count() > 1;
            function.parameters().all(|it| it.name != label.name)
                && function.parameters().any(|it| it.has(Modifiers::VARIADIC) && is_spread(it))
        };
        let signatures = self.signatures(&self.binder.type_of(call.at(callee)));
        signatures.iter().flatten().any(|it| passes_on(it.function.declaration))
    }

    /// What a closure's parameter is given by the function that the closure is passed to.
    pub fn passed(self, closure: Expression<'g>, parameter: Expression<'g>) -> Option<Type<'g>> {
        let Shape::Declared(parameter) = parameter.shape else { return None };
        let parameter = closure.at(parameter);
        let position = parameter.owner()?.parameters().position(|it| it == parameter)?;
        let signature = self.signatures(&self.binder.expected(closure)?).into_iter().find_map(Result::ok)?;
        self.binder.parameter_types(&signature).into_iter().nth(position)
    }

    pub fn align(self, pattern: &Type<'g>, actual: &Type<'g>) -> Option<(Type<'g>, Type<'g>)> {
        match pattern {
            Type::Compound(Form::Union | Form::Intersection, parts) => {
                let is_alike = |it: &&Type<'g>| std::mem::discriminant(*it) == std::mem::discriminant(actual);
                let bare = || parts.iter().find(|it| matches!(it, Type::Parameter(_)));
                Some((parts.iter().find(is_alike).or_else(bare).or(parts.first())?.clone(), actual.clone()))
            }
            Type::Compound(Form::Map, _) => {
                Some((pattern.clone(), array(self.iterated(actual, KEYS), self.iterated(actual, VALUES))))
            }
            Type::Meta(_) => Some((pattern.clone(), self.instance_of(actual).meta()))
                .filter(|_| matches!(actual, Type::Constant(_))),
            Type::Named(wanted) => {
                let Type::Named(given) = self.bound_of(actual) else { return None };
                Some((pattern.clone(), Type::Named(self.upcast(&given, wanted.declaration)?)))
            }
            _ => None,
        }
    }
}
