//! What types are made of: underlying and core types, identity, and method sets.

use purlin_graph::facts::{Form, Kind, Modifiers};
use purlin_graph::*;

use super::packages::same_package;
use super::rules::GoRules;

/// How far a chain of definitions, or a comparison of two types, is followed. Only a ring goes further.
const MAX_DEPTH: usize = 16;

pub fn without_pointer<'a, 'g>(pointer: &'a Type<'g>) -> &'a Type<'g> {
    pointer.parts(Form::Pointer).and_then(<[_]>::first).unwrap_or(pointer)
}

/// Whether two declarations are one, or build variants of one top-level name.
pub fn same_symbol(a: Declaration<'_>, b: Declaration<'_>) -> bool {
    a == b
        || (a.name == b.name
            && a.owner.is_none()
            && b.owner.is_none()
            && !a.name.is_empty()
            && same_package(a.file, b.file))
}

impl<'g> GoRules<'g> {
    /// For a struct or an interface, the declaration that holds the members.
    pub fn underlying(&self, binder: &Binder<'g>, named: &Type<'g>) -> Type<'g> {
        let mut current = named.clone();
        for _ in 0..MAX_DEPTH {
            match &current {
                Type::Named(Instance { declaration, arguments })
                    if declaration.kind == Kind::Type && !self.is_builtin(*declaration) =>
                {
                    let definition =
                        declaration.annotation().map_or(Type::UNINFERRED, |it| binder.denoted(it));
                    current = definition.substitute(arguments);
                }
                _ => return current,
            }
        }
        Type::Unknown(Cause::Cycle)
    }

    /// The underlying type; for a type parameter, the structure that its bound requires.
    pub fn core(&self, binder: &Binder<'g>, of: &Type<'g>) -> Type<'g> {
        let Type::Parameter(parameter) = of else { return self.underlying(binder, of) };
        let mut required =
            parameter.supertypes().map(|bound| self.required_structure(binder, &binder.denoted(bound), 0));
        required.find_map(|structure| structure).unwrap_or_else(|| of.clone())
    }

    fn required_structure(&self, binder: &Binder<'g>, bound: &Type<'g>, depth: usize) -> Option<Type<'g>> {
        let further = |term: &Type<'g>| {
            (depth < MAX_DEPTH).then(|| self.required_structure(binder, term, depth + 1))?
        };
        match self.underlying(binder, bound) {
            Type::Named(interface) if interface.declaration.kind == Kind::Interface => interface
                .declaration
                .supertypes()
                .find_map(|it| further(&binder.denoted(it).substitute(&interface.arguments))),
            Type::Compound(Form::Union, terms) => further(terms.first()?),
            structure => Some(structure),
        }
    }

    pub fn interface(&self, binder: &Binder<'g>, of: &Type<'g>) -> Option<Instance<'g>> {
        match self.underlying(binder, of) {
            Type::Named(instance) if instance.declaration.kind == Kind::Interface => Some(instance),
            _ => None,
        }
    }

    /// The methods that an interface asks for, with those of the interfaces that it includes.
    pub fn required_methods(&self, binder: &Binder<'g>, interface: Instance<'g>) -> Vec<Instance<'g>> {
        let mut interfaces = vec![interface];
        let mut methods = Vec::new();
        let mut next = 0;
        while let Some(interface) = interfaces.get(next).cloned() {
            next += 1;
            methods.extend(interface.declaration.members().map(|method| interface.part(method)));
            for included in interface.declaration.supertypes() {
                let included =
                    self.interface(binder, &binder.denoted(included).substitute(&interface.arguments));
                let is_new =
                    |it: &Instance<'g>| interfaces.iter().all(|known| known.declaration != it.declaration);
                interfaces.extend(included.filter(is_new));
            }
        }
        methods
    }

    /// Whether a type, or a pointer to it, may have all of an interface's methods. What cannot be
    /// seen is given the benefit of the doubt.
    pub fn may_implement(&self, binder: &Binder<'g>, candidate: &Type<'g>, interface: Instance<'g>) -> bool {
        self.required_methods(binder, interface).iter().all(|wanted| {
            match self.select(binder, candidate, wanted.declaration.name(), wanted.declaration.file) {
                Binding::Unknown(cause) => cause != Cause::NoSuchMember,
                Binding::Foreign => true,
                found => found
                    .instances()
                    .iter()
                    .any(|it| it.declaration.kind == Kind::Method && self.same_signature(binder, it, wanted)),
            }
        })
    }

    pub fn same_signature(&self, binder: &Binder<'g>, a: &Instance<'g>, b: &Instance<'g>) -> bool {
        let function = |instance: &Instance<'g>| Type::Function(instance.clone().into());
        self.may_be_identical(binder, &function(a), &function(b))
    }

    /// Type identity, where an unknown type or a type parameter may be anything.
    pub fn may_be_identical(&self, binder: &Binder<'g>, a: &Type<'g>, b: &Type<'g>) -> bool {
        self.compare(binder, a, b, 0)
    }

    fn compare(&self, binder: &Binder<'g>, a: &Type<'g>, b: &Type<'g>, depth: usize) -> bool {
        let all = |a: &[Type<'g>], b: &[Type<'g>]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.compare(binder, a, b, depth + 1))
        };
        match (a, b) {
            _ if a == b || depth > MAX_DEPTH => true,
            (Type::Unknown(_) | Type::Parameter(_), _) | (_, Type::Unknown(_) | Type::Parameter(_)) => true,
            (Type::Foreign(a, _), Type::Foreign(b, _)) => a == b,
            (Type::Foreign(..), other) | (other, Type::Foreign(..)) => {
                other.declaration().is_some_and(|it| !it.file.is_in_project() && !self.is_builtin(it))
            }
            (Type::Meta(a), Type::Meta(b)) => self.compare(binder, a, b, depth + 1),
            (Type::Compound(ours, a), Type::Compound(theirs, b)) => ours == theirs && all(a, b),
            (Type::Function(a), Type::Function(b)) => {
                let is_variadic = |it: &Signature<'g>| {
                    it.function.declaration.parameters().any(|it| it.has(Modifiers::VARIADIC))
                };
                a.function.declaration.parameters.len() == b.function.declaration.parameters.len()
                    && is_variadic(a) == is_variadic(b)
                    && all(&[binder.result(&a.function)], &[binder.result(&b.function)])
                    && all(&binder.parameter_types(a), &binder.parameter_types(b))
            }
            (Type::Named(a), Type::Named(b)) if same_symbol(a.declaration, b.declaration) => {
                all(&a.type_arguments().collect::<Vec<_>>(), &b.type_arguments().collect::<Vec<_>>())
            }
            (Type::Named(a), Type::Named(b))
                if a.declaration.name.is_empty() && b.declaration.name.is_empty() =>
            {
                self.compare_members(binder, a, b, depth)
            }
            _ => false,
        }
    }

    /// Whether two structs have the same fields, so that one converts to the other.
    pub fn same_fields(&self, binder: &Binder<'g>, a: Declaration<'g>, b: Declaration<'g>) -> bool {
        self.compare_members(binder, &a.into(), &b.into(), 0)
    }

    fn compare_members(&self, binder: &Binder<'g>, a: &Instance<'g>, b: &Instance<'g>, depth: usize) -> bool {
        let members = |of: &Instance<'g>| match of.declaration.kind {
            Kind::Interface => {
                let mut methods = self.required_methods(binder, of.clone());
                methods.sort_by_key(|method| method.declaration.name());
                methods
            }
            _ => of.declaration.members().map(|field| of.part(field)).collect(),
        };
        let (ours, theirs) = (members(a), members(b));
        let pairs = || ours.iter().zip(&theirs);
        a.declaration.kind == b.declaration.kind
            && ours.len() == theirs.len()
            && pairs().all(|(a, b)| a.declaration.name == b.declaration.name)
            && pairs().all(|(a, b)| {
                self.compare(binder, &binder.type_of_instance(a), &binder.type_of_instance(b), depth + 1)
            })
    }

    /// An interface is matched by its methods, and anything else by its structure.
    pub fn align_types(
        &self,
        binder: &Binder<'g>,
        pattern: &Type<'g>,
        actual: &Type<'g>,
    ) -> Option<(Type<'g>, Type<'g>)> {
        let Some(interface) = self.interface(binder, pattern) else {
            let aligned = (self.underlying(binder, pattern), self.core(binder, actual));
            return (aligned.0 != *pattern || aligned.1 != *actual).then_some(aligned);
        };
        let structure = self.required_structure(binder, pattern, 0).map(|it| (it, actual.clone()));
        let methods = self.required_methods(binder, interface).into_iter().filter_map(|wanted| {
            let found = self.select(binder, actual, wanted.declaration.name(), wanted.declaration.file);
            Some((binder.type_of_instance(&wanted), binder.type_of_instance(found.instances().first()?)))
        });
        let (patterns, actuals): (Vec<_>, Vec<_>) = structure.into_iter().chain(methods).unzip();
        Some((Type::compound(Form::Tuple, patterns), Type::compound(Form::Tuple, actuals)))
    }
}
