//! The types of names and declarations.

use purlin_graph::facts::{Form, Meaning, Modifiers, Namespaces, Shape};
use purlin_graph::*;

use super::rules::Analysis;
use super::selection::{Selection, Value};
use super::vocabulary::*;

impl<'g> Analysis<'_, 'g> {
    pub fn special_type(self, expression: Expression<'g>) -> Option<Type<'g>> {
        let denoted = |parts: &'g [_]| expression.each(parts).map(|part| self.denoted(part));
        Some(match &expression.fact.shape {
            Shape::Reference(name) => {
                let name = expression.at(*name);
                match self.meaning(name, name.namespaces) {
                    Type::Meta(generic) if name.namespaces == Namespaces::TYPES => {
                        self.instance(&generic, Vec::new()).meta()
                    }
                    other => other,
                }
            }
            Shape::Instantiation { generic, arguments } => {
                let generic = expression.at(*generic);
                let named = generic.occurrence().map(|name| self.meaning(name, name.namespaces));
                match named.unwrap_or_else(|| self.binder.type_of(generic)) {
                    Type::Meta(generic) => self.instance(&generic, denoted(arguments).collect()).meta(),
                    Type::Function(it) => {
                        Type::Function(self.applied(it.function, denoted(arguments).collect()).into())
                    }
                    Type::Foreign(name, _) => Type::Foreign(name, denoted(arguments).collect()),
                    other => other,
                }
            }
            Shape::Compound(Form::Union, parts) => union(denoted(parts)).meta(),
            Shape::Compound(form, parts) => Type::compound(*form, denoted(parts)).meta(),
            Shape::Cast { annotation, .. } => self.denoted(expression.at(*annotation)),
            Shape::Call { .. } => self.type_of_call(expression),
            Shape::Operation(THIS_MODULE, _) => Type::Module(Module::File(expression.file)),
            Shape::Operation(LIST, elements) => self.list(expression, elements),
            _ => return None,
        })
    }

    pub fn denoted(self, written: Expression<'g>) -> Type<'g> {
        match self.binder.type_of(written) {
            untyped @ Type::Compound(UNTYPED, _) => untyped,
            Type::Function(constructor) => Type::Named(constructor.function),
            other => other.denoted(),
        }
    }

    fn instance(self, generic: &Type<'g>, given: Vec<Type<'g>>) -> Type<'g> {
        match generic {
            Type::Named(instance) if !instance.declaration.name.is_empty() => {
                Type::Named(self.applied(instance.clone(), given))
            }
            other => other.clone(),
        }
    }

    /// A generic with these arguments, and defaults for the rest.
    pub fn applied(self, mut generic: Instance<'g>, given: Vec<Type<'g>>) -> Instance<'g> {
        let mut given = given.into_iter();
        for parameter in generic.declaration.generics() {
            let default =
                || parameter.value().map_or(ANY, |it| self.denoted(it).substitute(&generic.arguments));
            let argument = given.next().unwrap_or_else(default);
            generic.arguments.set(parameter, argument);
        }
        generic
    }

    /// The type of a name as a value, a type or a namespace. An import passes on the wish.
    fn meaning(self, name: Occurrence<'g>, wanted: Namespaces) -> Type<'g> {
        self.binder.remember(&self.memory.meanings, (name, wanted.bits()), Type::Unknown, || {
            let Meaning::Member(base) = name.meaning else {
                return match self.binder.find(name) {
                    _ if name.name == GLOBAL_OBJECT => Type::Module(Module::Path(GLOBAL_OBJECT.into())),
                    Binding::Unknown(cause) => Type::Unknown(cause),
                    Binding::Foreign => Type::foreign(name.name()),
                    found => self.type_of_declarations(found.instances(), wanted),
                };
            };
            let receiver = self.binder.type_of(name.at(base));
            match self.select_named(&receiver, name) {
                Selection::Found(found) => self.type_of_value(&found.value, &receiver, wanted),
                // Without a default export, a module stands for itself.
                _ if name.span.is_empty() => receiver,
                Selection::Outside if matches!(receiver, Type::Foreign(..)) || is(UNTYPED, &receiver) => {
                    if name.role == facts::Role::Import || wanted != Namespaces::VALUES {
                        receiver
                    } else {
                        Type::Unknown(Cause::MissingDependency)
                    }
                }
                other => Type::Unknown(other.cause()),
            }
        })
    }

    pub fn type_of_value(self, value: &Value<'g>, receiver: &Type<'g>, wanted: Namespaces) -> Type<'g> {
        let each = |values: &[Value<'g>]| -> Vec<_> {
            values.iter().map(|it| self.type_of_value(it, receiver, wanted)).collect()
        };
        match value {
            Value::Is(known) => known.clone(),
            Value::Either(values) => union(each(values)),
            Value::All(values) => intersection(each(values)),
            Value::Of(instances) => {
                let with_this = |instance: &Instance<'g>| {
                    let mut instance = instance.clone();
                    let class = instance.declaration.lineage().skip(1).find(|it| it.kind.is_type());
                    let own_type =
                        class.and_then(|it| it.receiver()).filter(|_| !matches!(receiver, Type::Meta(_)));
                    if let Some(own_type) = own_type {
                        instance.arguments.set(own_type, receiver.clone());
                    }
                    instance
                };
                self.type_of_declarations(&instances.iter().map(with_this).collect::<Vec<_>>(), wanted)
            }
        }
    }

    fn type_of_declarations(self, all: &[Instance<'g>], wanted: Namespaces) -> Type<'g> {
        let is_meant = |it: &&Instance<'g>| it.declaration.namespaces.intersects(wanted);
        let mut meant: Vec<_> = all.iter().filter(is_meant).collect();
        if meant.is_empty() {
            meant = all.iter().collect();
        }
        let is_namespace = |it: &&&Instance<'g>| it.declaration.kind == Kind::Module;
        let namespace = meant.iter().find(is_namespace).map(|it| Type::named(it.declaration).meta());
        meant.retain(|it| !is_namespace(&it));
        let Some(first) = meant.first() else { return namespace.unwrap_or(Type::UNINFERRED) };
        let declaration = first.declaration;
        if let Some(target) =
            declaration.value().and_then(Expression::occurrence).filter(|_| declaration.kind == Kind::Alias)
        {
            return self.meaning(target, wanted);
        }
        let own = if declaration.has(SIGNATURE) && wanted == Namespaces::TYPES {
            Type::named(declaration).meta()
        } else if declaration.has(SIGNATURE) {
            self.type_of_signatures(&meant)
        } else if declaration.kind.is_type() && wanted == Namespaces::TYPES {
            let twins = self.twins(declaration);
            Type::named(twins.iter().copied().find(|it| it.kind.is_type()).unwrap_or(declaration)).meta()
        } else if declaration.kind == Kind::Variant && wanted == Namespaces::TYPES {
            Type::named(declaration).meta()
        } else {
            self.type_of_variables(&meant)
        };
        match namespace {
            Some(namespace) if !matches!(own, Type::Meta(_) | Type::Function(_)) => {
                intersection([namespace, own])
            }
            _ => own,
        }
    }

    fn type_of_signatures(self, all: &[&Instance<'g>]) -> Type<'g> {
        let with = |modifier| all.iter().filter(move |it| it.declaration.has(modifier));
        if let Some(getter) = with(Modifiers::GETTER).next() {
            return self.binder.result(getter);
        }
        if let Some(setter) = with(Modifiers::SETTER).next() {
            return self.parameter_at(setter, 0).unwrap_or(ANY);
        }
        let is_overloaded = with(Modifiers::ABSTRACT).next().is_some();
        let callable = with(if is_overloaded { SIGNATURE | Modifiers::ABSTRACT } else { SIGNATURE });
        match &callable.map(|it| Type::Function(Instance::clone(it).into())).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            several => Type::compound(OVERLOADS, several.iter().cloned()),
        }
    }

    /// JavaScript declares a member anew with every assignment.
    fn type_of_variables(self, all: &[&Instance<'g>]) -> Type<'g> {
        let written = all.iter().find(|it| it.declaration.annotation.is_some());
        if let Some(only) = written.or(all.first().filter(|_| all.len() == 1)) {
            return self.binder.type_of_instance(only);
        }
        union(all.iter().map(|it| self.binder.type_of_instance(it)))
    }

    pub fn special_declared_type(self, declaration: Declaration<'g>) -> Option<Type<'g>> {
        let given = || declaration.value().map(|value| self.binder.type_of(value));
        Some(match declaration.kind {
            Kind::Struct | Kind::Variant => Type::named(declaration),
            Kind::TypeAlias => Type::named(declaration).meta(),
            Kind::Class | Kind::Interface | Kind::Enum | Kind::Type | Kind::Module | Kind::TypeParameter => {
                return None;
            }
            _ if declaration.has(SIGNATURE) => return None,
            _ if declaration.annotation.is_some() => self.denoted(declaration.annotation()?),
            Kind::Parameter
                if declaration.value.is_none()
                    || declaration.owner()?.parameters.contains(&declaration.id) =>
            {
                self.parameter_by_context(declaration).or_else(|| given().map(widened)).unwrap_or(ANY)
            }
            _ if declaration.has(EVOLVING) => {
                let later = union(declaration.supertypes().map(|value| widened(self.binder.type_of(value))));
                if is(NEVER, &later) { ANY } else { later }
            }
            Kind::Variable | Kind::Constant if !declaration.supertypes.is_empty() => {
                array_of(union(declaration.supertypes().map(|it| self.element(&self.binder.type_of(it)))))
            }
            Kind::Constant | Kind::Alias => given().unwrap_or(ANY),
            Kind::Field if declaration.owner().is_some_and(is_literal) => given().unwrap_or(ANY),
            _ => given().map_or(ANY, widened),
        })
    }

    pub fn result(self, function: Declaration<'g>) -> Type<'g> {
        if let Some(written) = function.annotation() {
            return self.denoted(written);
        }
        let given = function.value().map_or(ANY, |value| self.binder.type_of(value));
        let given = if is(NEVER, &given) { plain(NULLISH) } else { given };
        match (function.has(Modifiers::ASYNC), function.has(Modifiers::GENERATOR)) {
            (true, true) => self.global_type("AsyncGenerator", [given]),
            (false, true) => self.global_type("Generator", [given]),
            (true, false) => self.global_type("Promise", [self.awaited(&given)]),
            (false, false) => given,
        }
    }
}

/// The type of a variable that starts with such a value and may change.
pub fn widened(value: Type<'_>) -> Type<'_> {
    match &value {
        Type::Constant(constant) => plain(form_of_constant(constant)),
        Type::Named(variant) if variant.declaration.kind == Kind::Variant => {
            variant.declaration.owner().map_or(value.clone(), Type::named)
        }
        _ => value,
    }
}
