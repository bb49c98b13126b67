//! From an expression or a declaration to its type.

use super::{Binder, Binding};
use crate::facts::{Context, Form, Kind, Shape};
use crate::{Cause, Declaration, Expression, Instance, Occurrence, Signature, Type};

impl<'g> Binder<'g> {
    pub fn type_of(&self, expression: Expression<'g>) -> Type<'g> {
        self.expression_types.get(&self.stack, expression, Type::Unknown, || {
            let special = self.rules(expression.file).special_type(self, expression);
            special.unwrap_or_else(|| self.ordinary_type_of(expression)).bounded()
        })
    }

    /// The type that a written type denotes.
    pub fn denoted(&self, expression: Expression<'g>) -> Type<'g> {
        self.type_of(expression).denoted()
    }

    /// The type by the rules that languages share, for a language that only adjusts it.
    pub fn ordinary_type_of(&self, expression: Expression<'g>) -> Type<'g> {
        let rules = self.rules(expression.file);
        let denoted = |id| self.denoted(expression.at(id));
        match &expression.fact.shape {
            Shape::Opaque(cause) => Type::Unknown(*cause),
            Shape::Literal(name) => rules.literal(self, expression, name),
            Shape::Constant(value) => Type::Constant(value.clone()),
            Shape::Reference(occurrence) => self.type_of_reference(expression.at(*occurrence)),
            Shape::Import(specifier) => rules.import(self, expression.file, specifier),
            Shape::Declared(declaration) => self.declared_type(expression.at(*declaration)),
            Shape::Compound(form, parts) => Type::compound(*form, parts.iter().copied().map(denoted)).meta(),
            Shape::Instantiation { generic, arguments } => {
                self.instantiate(expression.at(*generic), arguments.iter().copied().map(denoted).collect())
            }
            Shape::Call { .. } => self.type_of_call(expression),
            Shape::Record { annotation: Some(annotation), .. } | Shape::Cast { annotation, .. } => {
                denoted(*annotation)
            }
            Shape::Record { annotation: None, .. } => self.expected(expression).unwrap_or(Type::UNINFERRED),
            Shape::Operation(operator, operands) => {
                rules.operation(self, *operator, &expression.each(operands).collect::<Vec<_>>())
            }
        }
    }

    fn type_of_reference(&self, occurrence: Occurrence<'g>) -> Type<'g> {
        match self.find(occurrence) {
            Binding::Declarations(instances) => {
                instances.first().map_or(Type::UNINFERRED, |it| self.type_of_instance(it))
            }
            Binding::Candidates(instances) => {
                let mut types = instances.iter().map(|instance| self.type_of_instance(instance));
                let agreed =
                    types.next().filter(|first| instances.len() > 1 && types.all(|other| other == *first));
                agreed.unwrap_or(Type::Unknown(Cause::SeveralCandidates))
            }
            Binding::Foreign => Type::Unknown(Cause::MissingDependency),
            Binding::Unknown(cause) => Type::Unknown(cause),
        }
    }

    pub fn type_of_instance(&self, instance: &Instance<'g>) -> Type<'g> {
        match self.declared_type(instance.declaration) {
            Type::Function(Signature { function, receiver })
                if function.declaration == instance.declaration =>
            {
                Type::Function(Signature { function: instance.clone(), receiver })
            }
            declared => declared.substitute(&instance.arguments),
        }
    }

    /// The type of an expression that names this declaration.
    pub fn declared_type(&self, declaration: Declaration<'g>) -> Type<'g> {
        self.declared_types.get(&self.stack, declaration, Type::Unknown, || {
            let special = self.rules(declaration.file).special_declared_type(self, declaration);
            special.unwrap_or_else(|| self.ordinary_declared_type(declaration))
        })
    }

    pub fn ordinary_declared_type(&self, declaration: Declaration<'g>) -> Type<'g> {
        let function = || Type::Function(Instance::from(declaration).into());
        match declaration.kind {
            kind if kind.is_type() || kind == Kind::Module => Type::named(declaration).meta(),
            kind if kind.is_callable() => function(),
            Kind::Signature => function().meta(),
            Kind::TypeParameter => Type::Parameter(declaration).meta(),
            Kind::TypeAlias => {
                declaration.annotation().map_or(Type::UNINFERRED, |it| self.denoted(it).meta())
            }
            _ => match (declaration.annotation(), declaration.value()) {
                (Some(annotation), _) => self.denoted(annotation),
                (None, Some(value)) => self.type_of(value),
                (None, None) => Type::UNINFERRED,
            },
        }
    }

    /// A generic type, alias or function with these arguments.
    pub fn instantiate(&self, generic: Expression<'g>, given: Vec<Type<'g>>) -> Type<'g> {
        let named = generic.occurrence().and_then(|name| self.bind_original(name).declaration());
        if let Some(alias) = named.filter(|declaration| declaration.kind == Kind::TypeAlias) {
            return self.type_of(generic).substitute(&alias.generics().zip(given).collect());
        }
        let apply = |mut instance: Instance<'g>, given: Vec<Type<'g>>| {
            instance.arguments.extend(instance.declaration.generics().zip(given));
            instance
        };
        match self.type_of(generic) {
            Type::Function(signature) => {
                Type::Function(Signature { function: apply(signature.function, given), ..signature })
            }
            Type::Foreign(name, _) => Type::Foreign(name, given.into()),
            other => match other.denoted() {
                Type::Named(instance) => Type::Named(apply(instance, given)).meta(),
                Type::Foreign(name, _) => Type::Foreign(name, given.into()).meta(),
                other => Type::Unknown(other.cause()),
            },
        }
    }

    /// What a function returns.
    pub fn result(&self, function: &Instance<'g>) -> Type<'g> {
        let declaration = function.declaration;
        let compute = || self.rules(declaration.file).result(self, declaration);
        self.results.get(&self.stack, declaration, Type::Unknown, compute).substitute(&function.arguments)
    }

    /// The type that an expression's context asks of it, if it asks for one.
    pub fn expected(&self, expression: Expression<'g>) -> Option<Type<'g>> {
        let give_up = |cause| Some(Type::Unknown(cause));
        self.expectations
            .get(&self.stack, expression, give_up, || self.rules(expression.file).expected(self, expression))
    }

    /// The expectation for every context that means the same in all languages: all but slots and keys.
    pub fn ordinary_expected(&self, expression: Expression<'g>) -> Option<Type<'g>> {
        match expression.context {
            Context::Annotated(annotation) => Some(self.denoted(expression.at(annotation))),
            Context::Like(other) => Some(self.type_of(expression.at(other))),
            Context::Argument { call, index } => self.expected_argument(expression.at(call), index as usize),
            Context::Returned { function, index } => {
                let result = self.denoted(expression.at(function).annotation()?);
                match index {
                    Some(index) => result.parts(Form::Tuple)?.get(usize::from(index)).cloned(),
                    None => Some(result),
                }
            }
            Context::None | Context::Callee(_) | Context::Slot { .. } | Context::Key(_) => None,
        }
    }
}
