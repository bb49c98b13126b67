//! The members of classes, with those that they inherit.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Modifiers, Shape};
use purlin_graph::*;

use super::includes::Among;
use super::names::Sought;
use super::rules::Query;
use super::types::*;
use super::vocabulary::*;

/// Templates can derive from themselves without end.
const MAX_CLASSES: usize = 200;

#[derive(Clone, Default)]
pub struct Ancestry<'g> {
    /// The nearest come first.
    pub bases: Vec<Instance<'g>>,
    /// Why there may be more.
    pub unseen: Option<Cause>,
}

impl<'g> Query<'_, 'g> {
    pub fn member_of(self, receiver: &Type<'g>, sought: Sought<'_, 'g>) -> Binding<'g> {
        match plain(receiver) {
            Type::Meta(denoted) => self.member_of(denoted, sought),
            Type::Module(Module::Path(path)) => self.in_namespace(path, sought),
            Type::Named(class) => self.in_class(class.clone(), sought),
            Type::Compound(Form::Union, builds) => {
                match merged(builds.iter().map(|it| self.member_of(it, sought))) {
                    Binding::Unknown(Cause::Uninferred) => Binding::Unknown(Cause::BuildVariants),
                    found => found,
                }
            }
            // An alias such as `std::conditional_t` may stand for one of its arguments.
            Type::Foreign(name, arguments) if name.ends_with("_t") && !arguments.is_empty() => {
                Binding::Unknown(Cause::MissingDependency)
            }
            Type::Foreign(..) => Binding::Foreign,
            other => Binding::Unknown(cause_of(other)),
        }
    }

    pub fn in_class(self, class: Instance<'g>, sought: Sought<'_, 'g>) -> Binding<'g> {
        self.in_hierarchy(&class, sought, &mut Vec::new())
    }

    fn in_hierarchy(
        self,
        class: &Instance<'g>,
        sought: Sought<'_, 'g>,
        seen: &mut Vec<Instance<'g>>,
    ) -> Binding<'g> {
        if seen.contains(class) {
            return Binding::Unknown(Cause::NoSuchMember);
        } else if seen.len() > MAX_CLASSES {
            return Binding::Unknown(Cause::TooComplex);
        }
        seen.push(class.clone());
        let (definitions, is_sure) = self.specialised(self.completed(class, sought.file), sought.file);
        let found: Vec<_> = definitions.iter().map(|it| self.in_definition(it, sought, seen)).collect();
        let agree = found.iter().all(|it| it.declarations().eq(found[0].declarations()));
        match merged(found) {
            Binding::Declarations(found) if !is_sure && !agree => Binding::Candidates(found),
            found => found,
        }
    }

    fn in_definition(
        self,
        class: &Instance<'g>,
        sought: Sought<'_, 'g>,
        seen: &mut Vec<Instance<'g>>,
    ) -> Binding<'g> {
        let definition = class.declaration;
        let own: Vec<_> = match definition.has(flag::TRANSPARENT) {
            true => {
                definition.scope().declared(sought.name).filter(|it| it.owner() == Some(definition)).collect()
            }
            false => definition.members_named(sought.name).collect(),
        };
        let own = own.into_iter().filter(|it| sought.admits(*it)).map(|it| class.part(it));
        if let Some(found) = self.without_aliases(own.collect()) {
            return found;
        }
        if definition.name == sought.name && sought.spaces.intersects(space::TAGS | space::SCOPES) {
            return Binding::Declarations(vec![class.clone()]);
        }
        if let Some(cause) = definition.members.and_then(|it| unparsed_in(definition.at(it), sought.name)) {
            return Binding::Unknown(cause);
        }
        let lenders = self.lenders(definition);
        let lent = lenders.iter().map(|it| match it {
            Some(lender) => self.in_hierarchy(&class.part(*lender), sought, seen),
            None => Binding::Unknown(Cause::Macro),
        });
        let mut found: Vec<_> = lent.collect();
        for base in definition.supertypes().map(|it| self.base(class, it)) {
            found.push(match plain(&base) {
                _ if sought.spaces.contains(space::UNQUALIFIED) && is_dependent(&base) => {
                    Binding::Unknown(Cause::Dependent)
                }
                Type::Named(base) => self.in_hierarchy(base, sought, seen),
                other => self.member_of(other, sought),
            });
        }
        // One that is found would make any other ambiguous, so those that cannot be read do not matter.
        if found.iter().any(|it| !it.instances().is_empty()) {
            found.retain(|it| !it.instances().is_empty());
        }
        match merged(found) {
            Binding::Unknown(Cause::NoSuchMember) if definition.file.is_stub() => Binding::Foreign,
            Binding::Unknown(Cause::NoSuchMember) if !is_definition(definition) => {
                Binding::Unknown(Cause::MissingDependency)
            }
            found => found,
        }
    }

    fn base(self, class: &Instance<'g>, written: Expression<'g>) -> Type<'g> {
        self.reduced(self.binder.denoted(written).substitute(&class.arguments), written.file)
    }

    /// The anonymous structs and the macros that give a class members. `None` is a macro whose members
    /// cannot be told.
    fn lenders(self, class: Declaration<'g>) -> Rc<[Option<Declaration<'g>>]> {
        self.binder.remember(
            &self.rules.lenders,
            class,
            |_| Rc::from([None]),
            || {
                let anonymous = class.members().filter(|it| it.has(Modifiers::EMBEDDED));
                let mut lenders: Vec<_> =
                    anonymous.map(|it| self.binder.declared_type(it).declaration()).collect();
                for invocation in
                    class.members.into_iter().flat_map(|it| class.each(&class.at(it).fact.globs))
                {
                    let name = match invocation.shape {
                        Shape::Call { callee, .. } => invocation.at(callee).occurrence(),
                        _ => invocation.occurrence(),
                    };
                    let macros =
                        name.map(|it| self.macros_named(it.name(), it.file, &Among::ALL)).unwrap_or_default();
                    let is_plain = |it: &Declaration<'g>| it.members.is_some() && it.parameters.is_empty();
                    lenders.extend(macros.iter().copied().filter(is_plain).map(Some));
                    let may_declare = |it: &Declaration<'g>| {
                        !is_plain(it)
                            && (!it.parameters.is_empty() || it.file.text()[it.extent.range()].contains(';'))
                    };
                    lenders.extend((macros.is_empty() || macros.iter().any(may_declare)).then_some(None));
                }
                lenders.into()
            },
        )
    }

    /// The definition of a class that was only announced where its name was written.
    pub fn completed(self, class: &Instance<'g>, from: &'g SourceFile) -> Instance<'g> {
        let announced = class.declaration;
        if is_definition(announced) {
            return class.clone();
        }
        let defines_it = |it: &Declaration<'g>| {
            it.kind.is_type()
                && is_definition(*it)
                && !it.has(flag::SPECIALISED)
                && self.is_same_entity(*it, announced)
        };
        let among =
            |among| self.rules.declared(from, announced.name(), among).iter().copied().find(defines_it);
        let Some(definition) = Among::ALL.into_iter().find_map(among) else { return class.clone() };
        let mut completed = class.part(definition);
        for (ours, theirs) in announced.generics().zip(definition.generics()) {
            class.arguments.get(ours).into_iter().for_each(|it| completed.arguments.set(theirs, it.clone()));
        }
        completed
    }

    pub fn ancestry(self, class: &Instance<'g>) -> Ancestry<'g> {
        let give_up = |cause| Ancestry { bases: Vec::new(), unseen: Some(cause) };
        self.binder.remember(&self.rules.ancestries, class.clone(), give_up, || self.find_ancestry(class))
    }

    fn find_ancestry(self, class: &Instance<'g>) -> Ancestry<'g> {
        let mut ancestry = Ancestry::default();
        let (mut heir, mut next) = (Some(self.completed(class, class.declaration.file)), 0);
        while let Some(class) = heir.filter(|_| next < MAX_CLASSES) {
            for written in class.declaration.supertypes() {
                let base = self.base(&class, written);
                for one in base.parts(Form::Union).unwrap_or(std::slice::from_ref(&base)) {
                    let Type::Named(base) = plain(one) else {
                        ancestry.unseen = ancestry.unseen.or(Some(cause_of(one)));
                        continue;
                    };
                    let definitions = self.specialised(self.completed(base, written.file), written.file).0;
                    let fresh: Vec<_> =
                        definitions.into_iter().filter(|it| !ancestry.bases.contains(it)).collect();
                    ancestry.bases.extend(fresh);
                }
            }
            (heir, next) = (ancestry.bases.get(next).cloned(), next + 1);
        }
        ancestry
    }

    /// The class whose method some code stands in, as `this` points to it.
    pub fn class_around(self, declaration: Declaration<'g>) -> Option<Type<'g>> {
        declaration.lineage().find_map(|around| {
            let class = match self.home(around) {
                _ if around.has(flag::AFTER_MACRO) => {
                    return Some(self.binder.denoted(around.at(*around.attributes.first()?)));
                }
                super::homes::Home::Class(class)
                    if matches!(around.kind, Kind::Method | Kind::Constructor | Kind::Field) =>
                {
                    class
                }
                _ => return None,
            };
            Some(if around.has(flag::CONST) {
                wrapped(form::CONST, Type::named(class))
            } else {
                Type::named(class)
            })
        })
    }
}

/// What a name means in any of several classes. It is only a candidate if one of them cannot be read.
pub fn merged<'g>(bindings: impl IntoIterator<Item = Binding<'g>>) -> Binding<'g> {
    let (mut found, mut is_sure, mut absence) = (Vec::new(), true, Binding::Unknown(Cause::NoSuchMember));
    for binding in bindings {
        let fresh: Vec<_> = binding.instances().iter().filter(|it| !found.contains(*it)).cloned().collect();
        found.extend(fresh);
        match binding {
            Binding::Declarations(_) | Binding::Unknown(Cause::NoSuchMember) => {}
            Binding::Candidates(_) => is_sure = false,
            Binding::Foreign if absence == Binding::Unknown(Cause::NoSuchMember) => absence = binding,
            Binding::Foreign => {}
            Binding::Unknown(_) => (absence, is_sure) = (binding, false),
        }
    }
    match is_sure {
        _ if found.is_empty() => absence,
        true => Binding::Declarations(found),
        false => Binding::Candidates(found),
    }
}
