//! What a type inherits from, and the names of all its members.

use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Form, Modifiers, Name};
use purlin_graph::*;

use super::rules::Analysis;
use super::vocabulary::*;

/// Bases that are looked at in one search. Only a ring of heritage clauses has more.
const MAX_ANCESTORS: usize = 128;

impl<'g> Analysis<'_, 'g> {
    /// The types that lend their members: base classes and interfaces, spreads, prototypes.
    pub fn bases(self, instance: &Instance<'g>) -> Vec<Type<'g>> {
        let mut bases = Vec::new();
        for part in self.parts_of(instance) {
            let declaration = part.declaration;
            let own: Vec<_> = match declaration.kind {
                Kind::Class => declaration.annotation().map(|it| self.base_class(it)).into_iter().collect(),
                Kind::Interface => declaration.supertypes().map(|it| self.denoted(it)).collect(),
                Kind::Struct => declaration.supertypes().map(|it| self.binder.type_of(it)).collect(),
                _ => {
                    let prototypes = self.own_members(&part, "prototype", true);
                    prototypes.iter().map(|it| self.binder.type_of_instance(it)).collect()
                }
            };
            bases.extend(own.iter().map(|base| base.substitute(&part.arguments)));
        }
        bases
    }

    fn base_class(self, clause: Expression<'g>) -> Type<'g> {
        match self.instance_of(&self.binder.type_of(clause)) {
            Type::Named(base) if base.arguments.iter().next().is_none() => {
                Type::Named(self.applied(base, Vec::new()))
            }
            other => other,
        }
    }

    /// What heritage clauses name: the bases, and the interfaces that a class implements.
    pub fn supertypes(self, instance: &Instance<'g>) -> Vec<Type<'g>> {
        let mut supertypes = self.bases(instance);
        for class in self.parts_of(instance).iter().filter(|it| it.declaration.kind == Kind::Class) {
            supertypes.extend(
                class.declaration.supertypes().map(|it| self.denoted(it).substitute(&class.arguments)),
            );
        }
        supertypes
    }

    /// A type and all that `further` leads to, nearest first.
    fn ancestors(self, of: &Type<'g>, further: fn(Self, &Instance<'g>) -> Vec<Type<'g>>) -> Vec<Type<'g>> {
        let mut all = vec![self.apparent(of)];
        let mut next = 0;
        while let Some(ancestor) = all.get(next).filter(|_| next < MAX_ANCESTORS) {
            let found = match ancestor {
                Type::Named(instance) if !instance.declaration.has(MAPPED) => further(self, instance),
                Type::Compound(Form::Intersection, parts) => parts.to_vec(),
                _ => Vec::new(),
            };
            for ancestor in found.iter().map(|it| self.apparent(it)) {
                if !all.contains(&ancestor) {
                    all.push(ancestor);
                }
            }
            next += 1;
        }
        all
    }

    pub fn lineage(self, of: &Type<'g>) -> Vec<Type<'g>> {
        self.binder.remember(
            &self.memory.lineages,
            of.clone(),
            |cause| vec![Type::Unknown(cause)],
            || self.ancestors(of, Self::supertypes),
        )
    }

    /// A type as the `wanted` that it is, or that its heritage clauses say it is.
    pub fn as_supertype(self, of: &Type<'g>, wanted: Declaration<'g>) -> Option<Instance<'g>> {
        let as_wanted = |ancestor: &Type<'g>| match ancestor {
            Type::Named(it) if self.is_same(it.declaration, wanted) => Some(it.clone()),
            _ => None,
        };
        if wanted.name.is_empty() || of.declaration().is_some_and(is_literal) {
            return as_wanted(of);
        }
        as_wanted(of).or_else(|| self.lineage(of).iter().find_map(as_wanted))
    }

    pub fn is_same(self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        one == other || (one.name == other.name && self.twins(one).contains(&other))
    }

    /// Every name under which a type has a member, but for those of all objects.
    pub fn member_names(self, of: &Type<'g>) -> Rc<[Name]> {
        self.binder.remember(&self.memory.names, of.clone(), |_| Rc::from([]), || self.list_names(of).into())
    }

    fn declared_names(self, holder: Declaration<'g>, is_static: bool) -> Vec<Name> {
        let written = holder.members().filter(|it| it.has(Modifiers::STATIC) == is_static);
        let mut members: Vec<_> =
            written.filter(|it| !it.name.is_empty() && it.kind != Kind::Constructor).collect();
        if super::is_javascript(holder.file.file_name()) {
            let assigned = holder.file.all::<DeclarationFact>().filter(|it| it.has(ASSIGNED));
            members.extend(assigned.filter(|it| self.holder(*it) == Some((holder, is_static))));
        }
        members.iter().map(|it| it.name.clone()).collect()
    }

    fn list_names(self, of: &Type<'g>) -> Vec<Name> {
        let mut names: Vec<Name> = Vec::new();
        for ancestor in self.ancestors(of, Self::bases) {
            match &ancestor {
                Type::Named(mapped) if mapped.declaration.has(MAPPED) => {
                    let keys = self.reduce(&self.mapped_keys(mapped).substitute(&mapped.arguments));
                    names.extend(alternatives(&keys).iter().map(|key| match key {
                        Type::Constant(key) => key_text(key).into(),
                        _ => INDEX_SIGNATURE.into(),
                    }));
                }
                Type::Named(instance) => {
                    names.extend(
                        self.parts_of(instance)
                            .iter()
                            .flat_map(|it| self.declared_names(it.declaration, false)),
                    );
                }
                Type::Meta(class) => {
                    names.extend(class.declaration().into_iter().flat_map(|it| self.declared_names(it, true)))
                }
                Type::Module(Module::File(file)) => {
                    let exports =
                        file.all::<DeclarationFact>().filter(|it| it.has(EXPORTED) && it.owner.is_none());
                    names.extend(exports.map(|it| it.name.clone()));
                }
                Type::Compound(Form::Union, parts) => {
                    names.extend(
                        parts.iter().flat_map(|it| self.nested(|| self.member_names(it).to_vec())).flatten(),
                    );
                }
                _ => {}
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        names
    }

    /// What `new` makes of a class or a constructor function, whatever the arguments.
    pub fn instance_of(self, constructor: &Type<'g>) -> Type<'g> {
        match self.reduce(constructor) {
            Type::Meta(class) => Type::clone(&class),
            Type::Function(signature) => Type::Named(signature.function),
            other @ (Type::Unknown(_) | Type::Foreign(..) | Type::Compound(UNTYPED, _)) => other,
            other => match self.constructors(&other).ok().and_then(|all| all.into_iter().next()) {
                Some(first) => {
                    first.result(self).substitute(&first.generics.iter().map(|it| (*it, ANY)).collect())
                }
                None => Type::UNINFERRED,
            },
        }
    }
}
