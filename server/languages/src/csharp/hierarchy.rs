//! The parts of a type, and all that it inherits from.
//!
//! A type in several parts goes by the first of them, and so do its type parameters.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Visibility};
use purlin_graph::*;

use super::namespaces::{core_name, namespace_of};
use super::project::Nearness;
use super::rules::{CSharpRules, Query};
use super::vocabulary::*;
use crate::fit::Fit;
use crate::generic_names::name_of;

/// Only a hierarchy whose type arguments grow at each step has more.
const MAX_INTERFACES: usize = 256;

#[derive(Default)]
pub struct Ancestry<'g> {
    /// Itself, then each base class.
    pub classes: Vec<Instance<'g>>,
    /// Each comes before those that it extends.
    pub interfaces: Vec<Instance<'g>>,
    /// Those of them that its own header leads to, and not that of a base class.
    pub listed: Vec<Instance<'g>>,
    /// The bases that we cannot read, or that a stub describes in part.
    pub unseen_classes: Vec<Type<'g>>,
    pub unseen_interfaces: Vec<Type<'g>>,
}

impl<'g> Ancestry<'g> {
    pub fn all(&self) -> impl Iterator<Item = &Instance<'g>> {
        self.classes.iter().chain(&self.interfaces)
    }
}

pub fn is_partial_stub(class: Declaration<'_>) -> bool {
    class.file.is_stub() && matches!(class.kind, Kind::Class | Kind::Struct) && !class.has(COMPLETE)
}

pub fn element_of<'t, 'g>(array: &'t Type<'g>) -> Option<&'t Type<'g>> {
    match array {
        Type::Compound(Form::Array | Form::Own(2..), parts) => parts.first(),
        _ => None,
    }
}

impl<'g> CSharpRules<'g> {
    /// With those in other branches of an `#if`. Anything but a type is its own only part.
    pub fn parts(&self, class: Declaration<'g>) -> Rc<[Declaration<'g>]> {
        if !class.kind.is_type() || !class.file.is_in_project() || class.name.is_empty() {
            return [class].into();
        }
        self.parts.get(class, || {
            let mut namesakes = match (class.owner(), namespace_of(class)) {
                (Some(outer), _) => {
                    self.parts(outer).iter().flat_map(|it| it.members_named(class.name())).collect()
                }
                (None, namespace) => self.project_types(namespace.unwrap_or_default(), class.name()),
            };
            namesakes.retain(|it| it.kind.is_type() && it.generics.len() == class.generics.len());
            let is_one = |one: Declaration<'g>, other: Declaration<'g>| {
                let is_apart =
                    one.owner.is_none() && one.visibility == Visibility::Private && one.file != other.file;
                let is_together = [(one, other), (other, one)]
                    .iter()
                    .all(|it| self.project.nearness(it.0.file, it.1.file) == Nearness::Together);
                !is_apart
                    && is_together
                    && ((one.has(PARTIAL) && other.has(PARTIAL)) || !self.can_meet(one, other))
            };
            let mut parts = Family::closure(class, |one| {
                namesakes.iter().copied().filter(|it| *it != one && is_one(one, *it)).collect()
            })
            .members;
            parts.sort_by_key(|it| (it.file.origin(), it.extent));
            parts.into()
        })
    }

    pub fn main_part(&self, class: Declaration<'g>) -> Declaration<'g> {
        self.parts(class).first().copied().unwrap_or(class)
    }

    pub fn main_generic(&self, generic: Declaration<'g>) -> Declaration<'g> {
        let twin = |owner: Declaration<'g>| {
            self.main_part(owner).generics().nth(owner.generics().position(|it| it == generic)?)
        };
        generic.owner().and_then(twin).unwrap_or(generic)
    }

    /// Its own, and those of the types around it.
    pub fn all_generics(&self, class: Declaration<'g>) -> Vec<Declaration<'g>> {
        let around = class.lineage().take_while(|it| it.kind.is_type() && !it.name.is_empty());
        around.filter(|it| !it.generics.is_empty()).flat_map(|it| self.main_part(it).generics()).collect()
    }
}

impl<'g> Query<'_, 'g> {
    /// A type as its own code sees it.
    pub fn own_instance(self, class: Declaration<'g>) -> Instance<'g> {
        let arguments =
            self.rules.all_generics(class).into_iter().map(|it| (it, Type::Parameter(it))).collect();
        Instance { declaration: self.rules.main_part(class), arguments }
    }

    /// Each generic of a type and of those around it, with what it stands for.
    pub fn arguments_of(self, class: &Instance<'g>) -> Vec<(Declaration<'g>, Type<'g>)> {
        let argument = |it| (it, class.arguments.get(it).cloned().unwrap_or(Type::UNINFERRED));
        self.rules.all_generics(class.declaration).into_iter().map(argument).collect()
    }

    /// In any of its parts.
    pub fn declared(self, class: Declaration<'g>, name: &str) -> Vec<Declaration<'g>> {
        self.rules.parts(class).iter().flat_map(|it| it.members_named(name)).collect()
    }

    pub fn ancestry(self, class: Declaration<'g>) -> Rc<Ancestry<'g>> {
        let give_up =
            |cause| Rc::new(Ancestry { unseen_classes: vec![Type::Unknown(cause)], ..Ancestry::default() });
        let class = self.rules.main_part(class);
        self.binder.remember(&self.rules.ancestries, class, give_up, || Rc::new(self.trace(class)))
    }

    fn trace(self, class: Declaration<'g>) -> Ancestry<'g> {
        let own = self.own_instance(class);
        let mut ancestry = Ancestry { classes: vec![own.clone()], ..Ancestry::default() };
        ancestry.unseen_classes.extend(is_partial_stub(class).then_some(Type::Named(own)));
        let (mut bases, mut interfaces) = (Vec::new(), Vec::new());
        for part in self.rules.parts(class).iter() {
            for (position, written) in part.supertypes().enumerate() {
                match self.binder.denoted(written) {
                    Type::Named(interface) if interface.declaration.kind == Kind::Interface => {
                        interfaces.push(interface)
                    }
                    Type::Named(base) => bases.extend((!bases.contains(&base)).then_some(base)),
                    unseen
                        if position == 0 && class.kind == Kind::Class && !looks_like_interface(written) =>
                    {
                        ancestry.unseen_classes.push(unseen)
                    }
                    unseen => ancestry.unseen_interfaces.push(unseen),
                }
            }
        }
        let usual = match class.kind {
            Kind::Struct => "ValueType",
            Kind::Enum => "Enum",
            Kind::Type => "MulticastDelegate",
            _ => "Object",
        };
        if let (true, Type::Named(base)) =
            (bases.is_empty() && class.kind != Kind::Interface, self.core(usual))
        {
            bases.extend((base.declaration != class).then_some(base));
        }
        for interface in &interfaces {
            self.inherit(&mut ancestry, interface);
        }
        ancestry.listed = ancestry.interfaces.clone();
        for base in &bases {
            self.inherit(&mut ancestry, base);
        }
        ancestry
    }

    fn inherit(self, ancestry: &mut Ancestry<'g>, base: &Instance<'g>) {
        let theirs = self.ancestry(base.declaration);
        ancestry.unseen_classes.extend(theirs.unseen_classes.iter().map(|it| it.substitute(&base.arguments)));
        ancestry.unseen_interfaces.extend(
            theirs.unseen_interfaces.iter().take(MAX_INTERFACES).map(|it| it.substitute(&base.arguments)),
        );
        for ancestor in theirs.all().map(|it| it.substitute(&base.arguments)) {
            let list = if ancestor.declaration.kind == Kind::Interface {
                &mut ancestry.interfaces
            } else {
                &mut ancestry.classes
            };
            list.retain(|it| {
                it.declaration != ancestor.declaration || self.same_instance(it, &ancestor) == Fit::No
            });
            if list.len() < MAX_INTERFACES {
                list.push(ancestor);
            }
        }
    }

    /// Also if they are the same.
    pub fn inherits(self, class: Declaration<'g>, from: Declaration<'g>) -> bool {
        let from = self.rules.main_part(from);
        self.ancestry(class).all().any(|it| it.declaration == from)
    }

    /// The declared types whose members a value has. Those that we cannot read stay as they are.
    pub fn roots(self, of: &Type<'g>) -> Vec<Type<'g>> {
        match of {
            Type::Named(_) | Type::Foreign(..) | Type::Unknown(_) => vec![of.clone()],
            Type::Compound(Form::Array, element) => {
                let lists = ["Collections.Generic.IList", "Collections.Generic.IReadOnlyList"];
                std::iter::once(self.core("Array"))
                    .chain(lists.map(|it| self.core_generic(it, element)))
                    .collect()
            }
            Type::Compound(Form::Own(_), _) => vec![self.core("Array")],
            Type::Compound(Form::Pointer, _) => Vec::new(),
            Type::Parameter(generic) => {
                let mut bounds = Vec::new();
                Family::closure(*generic, |generic| {
                    let (generics, others) = self
                        .constraints(generic)
                        .into_iter()
                        .partition::<Vec<_>, _>(|it| matches!(it, Type::Parameter(_)));
                    bounds.extend(others);
                    generics
                        .into_iter()
                        .filter_map(|it| if let Type::Parameter(it) = it { Some(it) } else { None })
                        .collect()
                });
                bounds.push(self.core(if generic.has(ONLY_STRUCTS) { "ValueType" } else { "Object" }));
                bounds
            }
            _ => vec![self.core("Object")],
        }
    }

    /// One part of a type may give them for all, and an override has those of what it overrides.
    pub fn constraints(self, generic: Declaration<'g>) -> Vec<Type<'g>> {
        let Some(owner) = generic.owner() else { return Vec::new() };
        let position = owner.generics().position(|it| it == generic);
        let twin = |other: Declaration<'g>| other.generics().nth(position?);
        let written = |it: Declaration<'g>| it.supertypes().map(|it| self.binder.denoted(it));
        if !owner.modifiers.intersects(OVERRIDE | EXPLICIT) {
            return self
                .rules
                .parts(owner)
                .iter()
                .flat_map(|it| written(twin(*it).unwrap_or(generic)))
                .collect();
        }
        let Some(original) = self.originals(owner).pop() else {
            return vec![Type::Unknown(Cause::MissingDependency)];
        };
        let mut arguments = original.arguments.clone();
        original
            .declaration
            .generics()
            .zip(owner.generics())
            .for_each(|(theirs, ours)| arguments.set(theirs, Type::Parameter(ours)));
        twin(original.declaration).into_iter().flat_map(written).map(|it| it.substitute(&arguments)).collect()
    }

    /// The versions of `ancestor` that a type is or inherits from.
    pub fn as_ancestor(self, of: &Type<'g>, ancestor: Declaration<'g>) -> Vec<Instance<'g>> {
        let mut found = Vec::new();
        for root in self.roots(of) {
            let Type::Named(root) = root else { continue };
            if self.rules.is_same_class(root.declaration, ancestor) {
                found.push(root);
            } else if matches!(ancestor.kind, Kind::Class | Kind::Interface) && !ancestor.has(SEALED) {
                let ancestry = self.ancestry(root.declaration);
                let matching = ancestry.all().filter(|it| self.rules.is_same_class(it.declaration, ancestor));
                found.extend(matching.map(|it| it.substitute(&root.arguments)));
            }
        }
        found
    }

    /// `None` if that cannot be told.
    pub fn is_value_type(self, of: &Type<'g>) -> Option<bool> {
        match of {
            Type::Named(class) => Some(matches!(class.declaration.kind, Kind::Struct | Kind::Enum)),
            Type::Parameter(generic) => Some(generic.has(ONLY_STRUCTS)),
            Type::Compound(form, _) => Some(*form == Form::Tuple),
            _ => None,
        }
    }

    /// `T?`, which is `T` itself for a reference type.
    pub fn nullable(self, of: Type<'g>) -> Type<'g> {
        let is_lifted =
            self.is_value_type(&of) == Some(true) && !matches!(core_name(&of), Some("Nullable" | "Void"));
        if is_lifted { self.core_generic("Nullable", &[of]) } else { of }
    }
}

/// The `T` of a `Nullable<T>`, and any other type as it is.
pub fn underlying<'g>(of: &Type<'g>) -> Type<'g> {
    match of {
        Type::Named(nullable) if core_name(of) == Some("Nullable") => {
            nullable.type_arguments().next().unwrap_or(Type::UNINFERRED)
        }
        _ => of.clone(),
    }
}

/// Nothing but the custom of a leading `I` tells a missing interface from a missing class.
fn looks_like_interface(written: Expression<'_>) -> bool {
    name_of(written)
        .is_none_or(|it| it.name.strip_prefix('I').is_some_and(|it| it.starts_with(char::is_uppercase)))
        && !matches!(written.shape, facts::Shape::Opaque(_))
}
