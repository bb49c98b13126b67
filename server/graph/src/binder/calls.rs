//! Calls: which parameter an argument fills, and what that says about the function's generics.

use super::Binder;
use crate::facts::{Modifiers, Shape};
use crate::{Arguments, Declaration, Expression, Instance, Signature, SourceFile, Type};

/// How far into two types inference looks for matching parts.
const MAX_MATCH_DEPTH: usize = 12;

impl<'g> Binder<'g> {
    /// What a call calls, before inference; else the type of the callee that cannot be called.
    pub fn callee(&self, call: Expression<'g>) -> Result<Signature<'g>, Type<'g>> {
        let Shape::Call { callee, .. } = call.shape else { return Err(Type::UNINFERRED) };
        let callee = self.type_of(call.at(callee));
        self.rules(call.file).callable(self, call, &callee).ok_or(callee)
    }

    pub(super) fn type_of_call(&self, call: Expression<'g>) -> Type<'g> {
        match self.callee(call) {
            Ok(signature) => self.result(&self.infer(call, &signature, None)),
            // A conversion, or a construction without a declared constructor.
            Err(Type::Meta(denoted)) => Type::clone(&denoted),
            Err(callee) => Type::Unknown(callee.cause()),
        }
    }

    pub(super) fn expected_argument(&self, call: Expression<'g>, index: usize) -> Option<Type<'g>> {
        match self.callee(call) {
            Ok(signature) => {
                let pattern = self.parameter_pattern(call, &signature, index)?;
                if signature.receiver.is_some() && index == 0 {
                    return Some(pattern);
                }
                Some(pattern.substitute(&self.infer(call, &signature, Some(index)).arguments))
            }
            Err(Type::Meta(denoted)) => Some(Type::clone(&denoted)),
            Err(callee) => Some(Type::Unknown(callee.cause())),
        }
    }

    /// The declared type of whatever the argument at `index` fills, with no generics put in.
    pub fn parameter_pattern(
        &self,
        call: Expression<'g>,
        signature: &Signature<'g>,
        index: usize,
    ) -> Option<Type<'g>> {
        let position = match (&signature.receiver, index) {
            (Some(receiver), 0) => return Some(Type::clone(receiver)),
            (Some(_), _) => index - 1,
            (None, _) => index,
        };
        let argument = call.arguments().get(index);
        let parameters = || signature.function.declaration.parameters();
        let parameter = match argument.and_then(|argument| argument.label) {
            Some(label) => parameters().find(|parameter| parameter.name == call.at(label).name)?,
            None => {
                parameters().enumerate().find(|(at, it)| *at == position || it.has(Modifiers::VARIADIC))?.1
            }
        };
        let declared = self.declared_type(parameter);
        if !parameter.has(Modifiers::VARIADIC) || argument.is_some_and(|argument| argument.is_spread) {
            return Some(declared);
        }
        match declared {
            Type::Compound(_, parts) => parts.last().cloned(),
            Type::Named(collection) => collection.type_arguments().last(),
            other => Some(Type::Unknown(other.cause())),
        }
    }

    /// The function with an argument for each of its generics. With `asking`, the answer is for the
    /// argument at that index, so it leaves out that one and the later ones that need a context.
    pub fn infer(
        &self,
        call: Expression<'g>,
        signature: &Signature<'g>,
        asking: Option<usize>,
    ) -> Instance<'g> {
        let mut function = signature.function.clone();
        let free: Vec<_> =
            function.declaration.generics().filter(|it| function.arguments.get(*it).is_none()).collect();
        if free.is_empty() {
            return function;
        }
        let mut inference =
            Inference { binder: self, file: call.file, free: &free, found: Arguments::default() };
        for (parameter, given) in function.arguments.iter() {
            inference.match_bounds(*parameter, given, 0);
        }
        let values = call.arguments().iter().map(|argument| call.at(argument.value)).enumerate();
        let (contextual, plain): (Vec<_>, Vec<_>) = values.partition(|(_, value)| needs_context(*value));
        let plain = plain.into_iter().filter(|(index, _)| Some(*index) != asking);
        let earlier = contextual.into_iter().filter(|(index, _)| asking.is_none_or(|asking| *index < asking));
        for (index, value) in plain.chain(earlier) {
            if let Some(pattern) =
                self.parameter_pattern(call, signature, index).filter(|it| inference.is_open(it))
            {
                inference.match_types(&pattern, &self.type_of(value), 0);
            }
        }
        for &generic in &free {
            function
                .arguments
                .set(generic, inference.found.get(generic).cloned().unwrap_or(Type::UNINFERRED));
        }
        for &generic in free.iter().filter(|generic| inference.found.get(**generic).is_none()) {
            if let Some(default) = self.rules(generic.file).default_argument(self, generic) {
                function.arguments.set(generic, default.substitute(&function.arguments));
            }
        }
        function
    }

    /// What `free` must be for `pattern` to be `actual`, by the rules of the language of `file`.
    pub fn solve(
        &self,
        file: &'g SourceFile,
        free: &[Declaration<'g>],
        pattern: &Type<'g>,
        actual: &Type<'g>,
    ) -> Arguments<'g> {
        let mut inference = Inference { binder: self, file, free, found: Arguments::default() };
        inference.match_types(pattern, actual, 0);
        inference.found
    }

    /// The types of a function's parameters, a leading receiver included.
    pub fn parameter_types(&self, signature: &Signature<'g>) -> Vec<Type<'g>> {
        let function = &signature.function;
        let declared = function
            .declaration
            .parameters()
            .map(|it| self.declared_type(it).substitute(&function.arguments));
        signature.receiver.iter().map(|receiver| Type::clone(receiver)).chain(declared).collect()
    }
}

/// Whether a value's type depends on where it goes, so that it is the weakest evidence.
fn needs_context(value: Expression<'_>) -> bool {
    match value.shape {
        Shape::Literal(_) | Shape::Constant(_) | Shape::Record { annotation: None, .. } => true,
        Shape::Declared(function) => {
            value.at(function).parameters().any(|parameter| parameter.annotation.is_none())
        }
        _ => false,
    }
}

struct Inference<'a, 'g> {
    binder: &'a Binder<'g>,
    file: &'g SourceFile,
    free: &'a [Declaration<'g>],
    found: Arguments<'g>,
}

impl<'g> Inference<'_, 'g> {
    fn is_unsolved(&self, parameter: Declaration<'g>) -> bool {
        self.free.contains(&parameter) && self.found.get(parameter).is_none_or(Type::is_unknown)
    }

    /// Whether matching against this pattern could teach anything.
    fn is_open(&self, pattern: &Type<'g>) -> bool {
        pattern.any(&|part| match part {
            Type::Parameter(parameter) => self.is_unsolved(*parameter),
            Type::Function(_) => true,
            Type::Named(instance) => instance.declaration.name.is_empty(),
            _ => false,
        })
    }

    fn match_types(&mut self, pattern: &Type<'g>, actual: &Type<'g>, depth: usize) {
        if depth > MAX_MATCH_DEPTH || !self.is_open(pattern) {
            return;
        }
        let pairs: Vec<_> = match (pattern, actual) {
            (Type::Parameter(parameter), _) => {
                self.found.set(*parameter, actual.clone());
                return self.match_bounds(*parameter, actual, depth);
            }
            (_, Type::Unknown(_)) => {
                // The generics in the pattern are unknown for the same reason.
                let is_in_pattern =
                    |it: &&Declaration<'g>| pattern.any(&|part| *part == Type::Parameter(**it));
                for &parameter in self.free.iter().filter(is_in_pattern) {
                    if self.is_unsolved(parameter) {
                        self.found.set(parameter, actual.clone());
                    }
                }
                return;
            }
            (Type::Named(ours), Type::Named(theirs)) if ours.declaration == theirs.declaration => {
                ours.type_arguments().zip(theirs.type_arguments()).collect()
            }
            (Type::Compound(ours, patterns), Type::Compound(theirs, parts)) if ours == theirs => {
                zip(patterns, parts)
            }
            (Type::Foreign(ours, patterns), Type::Foreign(theirs, parts)) if ours == theirs => {
                zip(patterns, parts)
            }
            (Type::Meta(ours), Type::Meta(theirs)) => vec![(Type::clone(ours), Type::clone(theirs))],
            (Type::Function(ours), Type::Function(theirs)) => {
                return self.match_functions(ours, theirs, depth);
            }
            _ => self.binder.rules(self.file).align(self.binder, pattern, actual).into_iter().collect(),
        };
        for (pattern, actual) in pairs {
            self.match_types(&pattern, &actual, depth + 1);
        }
    }

    fn match_functions(&mut self, ours: &Signature<'g>, theirs: &Signature<'g>, depth: usize) {
        for (pattern, actual) in zip(&self.binder.parameter_types(ours), &self.binder.parameter_types(theirs))
        {
            self.match_types(&pattern, &actual, depth + 1);
        }
        let result = self.binder.result(&ours.function);
        if self.is_open(&result) {
            self.match_types(&result, &self.binder.result(&theirs.function), depth + 1);
        }
    }

    /// A bound can name other generics: a slice's element, an iterator's item, a callback's result.
    fn match_bounds(&mut self, parameter: Declaration<'g>, actual: &Type<'g>, depth: usize) {
        for bound in parameter.supertypes() {
            self.match_types(&self.binder.denoted(bound), actual, depth + 1);
        }
    }
}

fn zip<'g>(patterns: &[Type<'g>], actuals: &[Type<'g>]) -> Vec<(Type<'g>, Type<'g>)> {
    patterns.iter().cloned().zip(actuals.iter().cloned()).collect()
}
