//! The type of a path, and of the declarations that it may lead to.

use purlin_graph::facts::{Kind, Modifiers, Namespaces, Shape};
use purlin_graph::*;

use super::modules::module_type;
use super::names::Found;
use super::rules::Resolver;
use super::standard;
use super::types::{each_variant, peeled, reference, united, variants};
use super::vocabulary::{flag, form, operator, space};

/// Renaming imports that one name may pass through. Only a ring has more.
const MAX_RENAMINGS: usize = 16;

/// How a declaration is used.
#[derive(Clone, Copy)]
struct Usage<'a, 'g> {
    within: Namespaces,
    arguments: &'a [Expression<'g>],
}

impl<'g> Resolver<'_, 'g> {
    /// What a name means, through imports of any name.
    pub fn originals(self, name: Occurrence<'g>) -> Found<'g> {
        let found = self.resolve(name, name.namespaces).unwrap_or_else(|| match self.binder.find(name) {
            Binding::Declarations(instances) => Found { instances, ..Found::default() },
            Binding::Candidates(_) => Found::doubtful(Cause::SeveralCandidates),
            Binding::Foreign => Found { others: vec![self.foreign_member(name)], ..Found::default() },
            Binding::Unknown(cause) => Found::doubtful(cause),
        });
        self.through_renamings(found, name.namespaces, MAX_RENAMINGS)
    }

    pub fn through_renamings(self, found: Found<'g>, within: Namespaces, allowance: usize) -> Found<'g> {
        let is_import =
            |it: &Instance<'g>| it.declaration.kind == Kind::Alias && it.declaration.annotation.is_none();
        let (imports, instances): (Vec<_>, Vec<_>) = found.instances.into_iter().partition(is_import);
        let mut found = Found { instances, ..found };
        for import in imports.into_iter().filter(|_| allowance > 0) {
            found.add(self.through_renamings(
                self.imported(import.declaration, within),
                within,
                allowance - 1,
            ));
        }
        found
    }

    /// What a member that we cannot read is: more of the standard library, or of a missing crate.
    fn foreign_member(self, name: Occurrence<'g>) -> Type<'g> {
        let base = name.base().map_or(Type::UNINFERRED, |base| self.binder.type_of(base));
        let is_path = !name.namespaces.intersects(space::FIELDS | space::METHODS);
        let base = if is_path { base.denoted() } else { base };
        match peeled(&base) {
            _ if standard::is_standard(&base) => standard::plain(),
            Type::Foreign(origin, _) if is_path && name.namespaces.intersects(space::TYPES) => {
                standard::foreign_in(origin, name.name())
            }
            _ => Type::Unknown(if base.any(&|it| matches!(it, Type::Foreign(..))) {
                Cause::MissingDependency
            } else {
                Cause::Uninferred
            }),
        }
    }

    pub fn type_of_path(self, name: Occurrence<'g>, arguments: &[Expression<'g>]) -> Type<'g> {
        let found = self.originals(name);
        let usage = Usage { within: name.namespaces, arguments };
        let others = found.others.iter().map(|other| match other {
            Type::Foreign(origin, _) if name.namespaces.intersects(space::TYPES) => {
                let given = arguments.iter().map(|it| binding(*it).map_or(*it, |(_, value)| value));
                Type::Foreign(origin.clone(), given.map(|it| self.denoted(it)).collect())
            }
            Type::Foreign(..)
                if standard::is_left_out(other)
                    && arguments.iter().all(|it| standard::is_standard(&self.denoted(*it))) =>
            {
                standard::plain()
            }
            Type::Foreign(..) => Type::Unknown(Cause::MissingDependency),
            _ => other.clone(),
        });
        let types = found.instances.iter().map(|instance| self.meaning(instance, usage)).chain(others);
        united(types.chain([Type::Unknown(found.doubt.unwrap_or(Cause::Undefined))]))
    }

    /// The type that a written type denotes, in each build.
    pub fn denoted(self, written: Expression<'g>) -> Type<'g> {
        each_variant(&self.binder.type_of(written), |it| it.clone().denoted())
    }

    fn meaning(self, instance: &Instance<'g>, usage: Usage<'_, 'g>) -> Type<'g> {
        let declaration = instance.declaration;
        let denoted = match declaration.kind {
            // What an outside crate's macro declares is that crate's own.
            Kind::Variable if declaration.has(flag::GIVEN_TO_MACRO) && !declaration.file.is_in_project() => {
                return Type::foreign(declaration.name());
            }
            _ if declaration.has(flag::GIVEN_TO_MACRO) => return Type::Unknown(Cause::UnsupportedSyntax),
            Kind::Module if declaration.members.is_none() => {
                let files = self.module_files(declaration).into_iter().filter_map(SourceFile::top_scope);
                return united(files.map(module_type).chain([Type::Unknown(Cause::Undefined)]));
            }
            Kind::Module => return Type::named(declaration).meta(),
            Kind::TypeParameter if declaration.namespaces == space::VALUES => {
                return Type::Parameter(declaration);
            }
            Kind::TypeParameter => Type::Parameter(declaration),
            Kind::Struct | Kind::Enum | Kind::Trait => Type::Named(self.applied(instance, usage)),
            Kind::TypeAlias => self.aliased(&self.applied(instance, usage)),
            Kind::Function | Kind::Method => {
                let mut function = instance.clone();
                for (generic, given) in declaration.generics().zip(usage.arguments) {
                    function.arguments.set(generic, self.denoted(*given));
                }
                return Type::Function(function.into());
            }
            Kind::Variant => {
                let Some(owner) = declaration.owner() else { return Type::UNINFERRED };
                let of = self.applied(&instance.part(owner), Usage { within: space::QUALIFIER, ..usage });
                return if declaration.has(flag::TUPLE) {
                    Type::Function(of.part(declaration).into())
                } else {
                    Type::Named(of)
                };
            }
            Kind::Field => return self.type_of_field(instance),
            _ => {
                return self
                    .normalized(&self.binder.declared_type(declaration).substitute(&instance.arguments));
            }
        };
        each_variant(&denoted, |denoted| match denoted {
            _ if usage.within.intersects(space::TYPES) => denoted.clone().meta(),
            Type::Named(instance) if instance.declaration.has(flag::TUPLE) => {
                Type::Function(instance.clone().into())
            }
            _ => denoted.clone(),
        })
    }

    fn aliased(self, alias: &Instance<'g>) -> Type<'g> {
        let declaration = alias.declaration;
        match (declaration.owner().filter(|it| it.kind == Kind::Trait), declaration.annotation()) {
            (Some(owner), _) if owner.members == Some(declaration.scope) => {
                let subject = owner.receiver().and_then(|it| alias.arguments.get(it));
                subject.map_or(Type::UNINFERRED, |subject| self.associated(subject, alias))
            }
            (_, Some(written)) => self.normalized(&self.denoted(written).substitute(&alias.arguments)),
            _ => Type::UNINFERRED,
        }
    }

    /// A generic with the written arguments. The others are its defaults, or holes.
    fn applied(self, instance: &Instance<'g>, usage: Usage<'_, 'g>) -> Instance<'g> {
        let mut applied = instance.clone();
        let is_inferred = usage.arguments.is_empty()
            && (usage.within.contains(space::INFERRED) || !usage.within.contains(space::TYPES));
        let mut positional = usage.arguments.iter().filter(|it| binding(**it).is_none());
        for generic in instance.declaration.generics() {
            let default = || {
                let written =
                    generic.value().filter(|_| !is_inferred && instance.declaration.kind != Kind::Trait)?;
                Some(self.denoted(written).substitute(&applied.arguments))
            };
            let given = positional
                .next()
                .map(|it| self.denoted(*it))
                .or_else(|| instance.arguments.get(generic).cloned());
            let argument = given.or_else(default).unwrap_or(Type::UNINFERRED);
            applied.arguments.set(generic, argument);
        }
        for (key, value) in usage.arguments.iter().filter_map(|it| binding(*it)) {
            if let Some(associated) = key.occurrence().and_then(|key| self.binder.find(key).declaration()) {
                applied.arguments.set(associated, self.denoted(value));
            }
        }
        applied
    }

    /// A field that was reached through a pinned projection has itself among its arguments.
    pub fn type_of_field(self, field: &Instance<'g>) -> Type<'g> {
        let declaration = field.declaration;
        let written = declaration.annotation().map_or(Type::UNINFERRED, |it| self.denoted(it));
        let of = self.normalized(&written.substitute(&field.arguments));
        match field.arguments.get(declaration) {
            Some(_) if declaration.has(flag::PINNED) => self.standard_type("Pin", [reference(of)]),
            Some(_) => reference(of),
            None => of,
        }
    }

    /// The structs and variants that the path of a literal or a pattern names.
    pub fn shapes(self, path: Expression<'g>) -> Result<Vec<Instance<'g>>, Binding<'g>> {
        let name = match path.shape {
            Shape::Declared(declaration) => return Ok(vec![path.at(declaration).into()]),
            Shape::Instantiation { generic, .. } => path.at(generic).occurrence(),
            _ => path.occurrence(),
        };
        let found = name.map(|name| self.originals(name)).unwrap_or_default();
        let named: Vec<_> =
            found.instances.iter().filter(|it| it.declaration.kind == Kind::Variant).cloned().collect();
        if !named.is_empty() {
            return Ok(named);
        }
        let of = self.binder.type_of(path);
        let shape = |of: &Type<'g>| match of {
            Type::Function(signature) => Some(signature.function.clone()),
            Type::Meta(denoted) => match &**denoted {
                Type::Named(instance) => Some(instance.clone()),
                _ => None,
            },
            _ => None,
        };
        let shapes: Vec<_> = variants(&of).iter().filter_map(shape).collect();
        match of.denoted() {
            _ if !shapes.is_empty() => Ok(shapes),
            Type::Foreign(..) => Err(Binding::Foreign),
            _ if !found.others.is_empty() => Err(Binding::Foreign),
            other => Err(Binding::Unknown(other.cause())),
        }
    }

    /// What a function, a closure or a tuple constructor gives.
    pub fn result_of(self, function: Declaration<'g>) -> Type<'g> {
        let result = match (function.kind, function.annotation(), function.value()) {
            (Kind::Struct, ..) => own_type(function),
            (Kind::Variant, ..) => function.owner().map_or(Type::UNINFERRED, own_type),
            (_, Some(written), _) => self.denoted(written),
            (_, None, Some(body)) => self.binder.type_of(body),
            (Kind::Signature, ..) => Type::UNINFERRED,
            _ => Type::compound(facts::Form::Tuple, []),
        };
        if function.has(Modifiers::ASYNC) { self.future(result) } else { result }
    }

    pub fn future(self, output: Type<'g>) -> Type<'g> {
        Type::compound(form::BOUNDED, [self.standard_type("Future", [output])])
    }
}

/// A type as its own body sees it.
pub fn own_type(declaration: Declaration<'_>) -> Type<'_> {
    let arguments = declaration.generics().map(|generic| (generic, Type::Parameter(generic))).collect();
    Type::Named(Instance { declaration, arguments })
}

/// The name and the type of `Name = Type`.
fn binding(argument: Expression<'_>) -> Option<(Expression<'_>, Expression<'_>)> {
    match &argument.fact.shape {
        Shape::Operation(operator::BINDING, operands) => {
            Some((argument.at(*operands.first()?), argument.at(*operands.get(1)?)))
        }
        _ => None,
    }
}
