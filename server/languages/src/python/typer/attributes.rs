//! The attributes of objects and classes: which declaration one is, and what reading it gives.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Modifiers, ScopeKind};
use purlin_graph::{Binding, Cause, Declaration, Instance, Module, Occurrence, Type};

use super::calls::Given;
use super::names::is_namespace;
use super::{Typer, alternatives, class_of, distribute, is_none, stub_name, union};
use crate::python::is_special;
use crate::python::vocabulary::*;

/// One class that has a member of some name, with the receiver put in for `Self`.
struct Holder<'g> {
    class: Instance<'g>,
    /// Whether the receiver is that class or a subclass itself, not an instance.
    is_through_class: bool,
}

impl<'g> Typer<'_, 'g> {
    /// The class that a value is an instance of.
    pub(super) fn instance_of(self, value: &Type<'g>) -> Option<Instance<'g>> {
        let builtin = match value {
            Type::Named(instance) => return Some(instance.clone()),
            Type::Compound(Form::Tuple, items) => self.builtin("tuple", [union(items.iter().cloned())]),
            Type::Compound(TYPE_GUARD | TYPE_IS, _) => self.builtin("bool", []),
            Type::Function(_) | Type::Compound(CALLABLE, _) => self.builtin("function", []),
            Type::Constant(text) if text.starts_with('"') => self.builtin("str", []),
            Type::Constant(text) => {
                self.builtin(if matches!(text.as_str(), "True" | "False") { "bool" } else { "int" }, [])
            }
            _ => return None,
        };
        self.instance_of(&builtin)
    }

    /// The types whose members a value has, each with what `Self` is then.
    pub fn views(self, value: &Type<'g>) -> Vec<(Type<'g>, Type<'g>)> {
        let bounds = |generic: Declaration<'g>| {
            let written = generic.supertypes().flat_map(|it| alternatives(&self.annotated(it)));
            let bounds: Vec<_> = written
                .filter(|it| !matches!(it, Type::Parameter(_) | Type::Compound(Form::Intersection, _)))
                .collect();
            if bounds.is_empty() { vec![Type::Unknown(Cause::Dynamic)] } else { bounds }
        };
        let view = |part: Type<'g>| match &part {
            Type::Parameter(generic) => bounds(*generic).into_iter().map(|it| (it, part.clone())).collect(),
            Type::Meta(denoted) => match **denoted {
                Type::Parameter(generic) => {
                    bounds(generic).into_iter().map(|it| (it.meta(), Type::clone(denoted))).collect()
                }
                _ => vec![(part.clone(), Type::clone(denoted))],
            },
            Type::Compound(ANCESTORS, class) => vec![(part.clone(), class[0].clone())],
            _ => vec![(part.clone(), part)],
        };
        alternatives(value).into_iter().flat_map(view).collect()
    }

    /// The classes that declare `name` for a receiver, nearest first, and why there may be others.
    fn holders(self, view: &Type<'g>, this: &Type<'g>, name: &str) -> (Vec<Holder<'g>>, Option<Cause>) {
        let (instance, skipped, is_through_class) = match view {
            Type::Compound(Form::Intersection, parts) => {
                let mut each =
                    parts.iter().flat_map(|it| self.views(it)).map(|(it, _)| self.holders(&it, this, name));
                return each
                    .find(|(holders, _)| !holders.is_empty())
                    .unwrap_or((Vec::new(), Some(Cause::NoSuchMember)));
            }
            Type::Compound(ANCESTORS, class) => (self.instance_of(&class[0]), 1, false),
            Type::Meta(denoted) => (self.instance_of(denoted), 0, true),
            _ => (self.instance_of(view), 0, false),
        };
        let Some(instance) = instance else { return (Vec::new(), Some(view.cause())) };
        let ancestry = self.ancestry(instance.declaration);
        let has_it = |class: &Instance<'g>| class.declaration.members_named(name).next().is_some();
        let ancestors =
            if ancestry.classes.iter().any(has_it) { self.ancestors(&instance) } else { Vec::new() };
        let object = is_special(name).then(|| self.described("object")).flatten().map(Instance::from);
        let holder = |mut class: Instance<'g>| {
            if let Some(generic) = self.described("Self") {
                class.arguments.set(generic, this.clone());
            }
            Holder { class, is_through_class }
        };
        let holders: Vec<_> =
            ancestors.into_iter().skip(skipped).chain(object).filter(has_it).map(holder).collect();
        if holders.is_empty() && is_through_class {
            let metaclass = self.metaclass(instance.declaration);
            if !matches!(metaclass, Type::Meta(_)) {
                let (holders, doubt) = self.holders(&metaclass, &this.clone().meta(), name);
                return (holders, doubt.or(ancestry.doubt));
            }
        }
        (holders, ancestry.doubt)
    }

    /// The member of a value that is no union and no module.
    pub(super) fn member(self, view: &Type<'g>, name: &str) -> Binding<'g> {
        let (holders, doubt) = self.holders(view, view, name);
        let found = holders.first().and_then(|it| Binding::to(it.class.declaration.members_named(name)));
        found.unwrap_or_else(|| match (view, doubt) {
            (Type::Foreign(..), _) => Binding::Foreign,
            (_, Some(cause)) => Binding::Unknown(cause),
            _ if self.forwards(view) => Binding::Unknown(Cause::Dynamic),
            _ => Binding::Unknown(Cause::NoSuchMember),
        })
    }

    fn forwards(self, view: &Type<'g>) -> bool {
        !self.holders(view, view, "__getattr__").0.is_empty()
    }

    pub fn bind_member(self, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        if is_namespace(receiver) {
            return self.module_member(receiver, name).0;
        }
        merge(self.views(receiver).iter().map(|(view, _)| match view {
            Type::Module(_) => self.module_member(view, name).0,
            _ => self.member(view, name.name()),
        }))
    }

    /// What `getattr` would find.
    pub fn member_named(self, receiver: &Type<'g>, name: &str) -> Binding<'g> {
        merge(self.views(receiver).iter().map(|(view, _)| self.member(view, name)))
    }

    /// Why some of a receiver's alternatives may have a member of this name that we cannot see.
    pub fn doubt(self, receiver: &Type<'g>, name: &str) -> Option<Cause> {
        self.views(receiver).iter().find_map(|(view, _)| match view {
            Type::Module(_) => None,
            _ if is_none(view) => None,
            _ => match self.member(view, name) {
                Binding::Unknown(cause) => Some(cause),
                _ => None,
            },
        })
    }

    /// Whether a value of this type could turn out to have `member` as an attribute.
    pub fn could_have(self, receiver: &Type<'g>, member: Declaration<'g>) -> bool {
        let views = self.views(receiver);
        let could = |(view, _): &(Type<'g>, Type<'g>)| {
            let class = match view {
                Type::Unknown(_) => return !member.is_local(),
                Type::Module(Module::File(file)) => {
                    return file.is_in_project() && member.scope().kind == ScopeKind::File;
                }
                Type::Module(_) | Type::Foreign(..) => return false,
                // A variable that is only seen to be `None` is given something else where we did not look.
                _ if is_none(view) => return views.len() == 1 && !member.is_local(),
                _ if matches!(self.member(view, member.name()), Binding::Declarations(_)) => return false,
                _ if self.forwards(view) => return !member.is_local(),
                Type::Meta(denoted) => self.instance_of(denoted),
                _ => self.instance_of(view),
            };
            let Some(owner) = class_of(member) else { return false };
            // Mixins use each other's members, and anything may be passed for a protocol.
            class.map(|it| it.declaration).is_none_or(|class| {
                !class.file.is_stub()
                    || self.is_protocol(class)
                    || matches!(class.name(), "type" | "function")
                    || self.derives(owner, class)
            })
        };
        views.is_empty() || views.iter().any(could)
    }

    /// What reading an attribute gives, if the value can have it.
    pub(super) fn attribute(self, receiver: &Type<'g>, name: &str) -> Option<Type<'g>> {
        let read = |(view, this): &(Type<'g>, Type<'g>)| {
            if name == "__class__" && !matches!(view, Type::Meta(_)) {
                return Some(this.clone().meta());
            }
            let (holders, doubt) = self.holders(view, this, name);
            match (self.read(&holders, this, name), doubt) {
                (Some(value), _) => Some(value),
                (None, Some(cause)) => Some(Type::Unknown(cause)),
                _ if is_none(view) || is_special(name) => None,
                _ => {
                    let fallback = self.read(&self.holders(view, this, "__getattr__").0, this, "__getattr__");
                    let name = [Given::of(self.builtin("str", []))];
                    Some(fallback.map_or(Type::Unknown(Cause::NoSuchMember), |it| self.call(&it, &name)))
                }
            }
        };
        let values: Vec<_> = self.views(receiver).iter().filter_map(read).collect();
        (!values.is_empty()).then(|| union(values))
    }

    fn read(self, holders: &[Holder<'g>], this: &Type<'g>, name: &str) -> Option<Type<'g>> {
        let (holder, members) = source_of_type(holders, name)?;
        let read = |member: Declaration<'g>| {
            let instance = holder.class.part(member);
            if member.has(Modifiers::GETTER) {
                let result = self.binder.result(&instance);
                return if holder.is_through_class && !member.has(CLASS_METHOD) {
                    self.builtin("property", [result])
                } else {
                    result
                };
            }
            let is_plain_field =
                member.kind == Kind::Field && !member.has(ON_INSTANCE) && !name.starts_with('_');
            if is_plain_field
                && member.value.is_some()
                && self.derives_from_described(holder.class.declaration, "Enum")
            {
                return Type::named(holder.class.declaration);
            }
            let value = self.binder.type_of_instance(&instance);
            if member.has(ON_INSTANCE) || member.kind == Kind::Class {
                return value;
            }
            distribute(&value, |part| Some(self.bound(part, holder, this)))
        };
        Some(union(members.into_iter().map(read)))
    }

    /// What a class attribute's value turns into when it is read: the descriptor protocol.
    fn bound(self, value: &Type<'g>, holder: &Holder<'g>, this: &Type<'g>) -> Type<'g> {
        match value {
            Type::Function(signature) => {
                let mut signature = signature.clone();
                let function = signature.function.declaration;
                if class_of(function).is_some_and(|class| self.derives(holder.class.declaration, class)) {
                    for (generic, argument) in holder.class.arguments.iter() {
                        signature.function.arguments.set(*generic, argument.clone());
                    }
                }
                let takes_receiver = !function.has(CLASS_METHOD) || function.name == "__new__";
                signature.receiver =
                    (holder.is_through_class && takes_receiver && function.receiver.is_some())
                        .then(|| Rc::new(this.clone()));
                Type::Function(signature)
            }
            Type::Named(_)
                if stub_name(value)
                    .is_none_or(|name| name.contains("property") || name.ends_with("method")) =>
            {
                let instance =
                    if holder.is_through_class { self.builtin("NoneType", []) } else { this.clone() };
                let arguments = [Given::of(instance), Given::of(this.clone().meta())];
                let getter = self.read(&self.holders(value, value, "__get__").0, value, "__get__");
                getter.map_or_else(|| value.clone(), |getter| self.call(&getter, &arguments))
            }
            _ => value.clone(),
        }
    }

    /// Whether the attribute's type is written down, and whether assigning it runs code.
    pub(super) fn assignment_rule(self, receiver: &Type<'g>, name: &str) -> (bool, bool) {
        let Some((view, this)) = self.views(receiver).into_iter().find(|it| !is_none(&it.0)) else {
            return (false, false);
        };
        let holders = self.holders(&view, &this, name).0;
        let Some((_, members)) = source_of_type(&holders, name) else { return (false, false) };
        let is_descriptor = |it: &Declaration<'g>| match it.kind {
            Kind::Field if it.has(ON_INSTANCE) || it.annotation.is_none() => false,
            Kind::Field => {
                let declared = self.binder.declared_type(*it);
                declared.declaration().is_some()
                    && !self.holders(&declared, &declared, "__set__").0.is_empty()
            }
            _ => it.has(Modifiers::GETTER),
        };
        (members.iter().any(|it| it.annotation.is_some()), members.iter().any(is_descriptor))
    }
}

/// The declarations that give an attribute its type. A bare assignment defers to an ancestor's annotation.
fn source_of_type<'h, 'g>(
    holders: &'h [Holder<'g>],
    name: &str,
) -> Option<(&'h Holder<'g>, Vec<Declaration<'g>>)> {
    let mut each = holders.iter().map(|it| (it, preferred(it.class.declaration.members_named(name))));
    let nearest = each.next()?;
    let defers = |it: &Declaration<'g>| {
        it.has(Modifiers::SETTER) || (it.kind == Kind::Field && it.annotation.is_none())
    };
    let is_assigned = nearest.1.iter().all(|it| it.modifiers.intersects(ON_INSTANCE | Modifiers::SETTER));
    let settles = |it: &Declaration<'g>| match it.kind {
        Kind::Field => it.annotation.is_some(),
        _ => {
            is_assigned
                && !it.has(Modifiers::SETTER)
                && (it.has(Modifiers::GETTER) || !it.attributes.is_empty())
        }
    };
    let inherited =
        nearest.1.iter().all(defers).then(|| each.find(|(_, members)| members.iter().any(settles))).flatten();
    Some(inherited.unwrap_or(nearest))
}

/// Of one name's declarations in one scope, those that say what its type is.
pub(super) fn preferred<'g>(declarations: impl Iterator<Item = Declaration<'g>>) -> Vec<Declaration<'g>> {
    let mut all: Vec<_> = declarations.collect();
    let rank = |it: &Declaration<'g>| {
        let is_inferred =
            matches!(it.kind, Kind::Variable | Kind::Constant | Kind::Field) && it.annotation.is_none();
        (it.has(FALLBACK), it.has(Modifiers::SETTER), is_inferred, !it.has(OVERLOAD))
    };
    let best = all.iter().map(rank).min();
    all.retain(|it| Some(rank(it)) == best);
    if all.first().is_some_and(|it| it.has(OVERLOAD)) {
        all.truncate(1);
    }
    all
}

/// One binding from those of a union's alternatives.
pub(super) fn merge<'g>(bindings: impl Iterator<Item = Binding<'g>>) -> Binding<'g> {
    let mut found: Vec<Declaration<'g>> = Vec::new();
    let mut otherwise = None;
    for binding in bindings {
        found.extend(binding.declarations().filter(|it| !found.contains(it)).collect::<Vec<_>>());
        if matches!(otherwise, None | Some(Binding::Foreign | Binding::Unknown(Cause::NoSuchMember)))
            && (otherwise.is_none() || binding != Binding::Foreign)
        {
            otherwise = Some(binding);
        }
    }
    Binding::to(found).or(otherwise).unwrap_or(Binding::Unknown(Cause::Uninferred))
}
