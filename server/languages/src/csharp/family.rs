//! Which declarations must keep one name: the parts and build variants of one symbol, and members that
//! override or implement each other.
//!
//! A class can implement an interface with a member that it inherits, and so tie two members without
//! spelling either. So every type below a member's own is asked.

use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Kind, Modifiers, Visibility};
use purlin_graph::*;

use super::conversions::{is_same_anonymous_type, with_generics_of};
use super::index::BASE_NAME;
use super::rules::{CSharpRules, Query};
use super::vocabulary::*;
use crate::fit::Fit;

/// Whether it is a record's parameter, and so a property.
pub fn is_positional(member: Declaration<'_>) -> bool {
    let mut constructors = member.owner().into_iter().flat_map(|it| it.members_named(it.name()));
    member.kind == Kind::Field && constructors.any(|it| it.parameters.contains(&member.id))
}

pub fn can_be_tied(member: Declaration<'_>) -> bool {
    (member.kind == Kind::Method || member.has(PROPERTY))
        && (member.visibility != Visibility::Private || member.has(EXPLICIT))
}

/// Code that is parsed once for each branch of an `#if` is declared as often, and so is a function
/// that has one body under several headers.
fn is_copy<'g>(one: Declaration<'g>, other: Declaration<'g>) -> bool {
    let function = |it: Declaration<'g>| {
        it.lineage().take(if it.is_local() { 2 } else { 1 }).find(|it| it.kind.is_callable())
    };
    let shares_body =
        matches!(one.kind, Kind::Method | Kind::Constructor | Kind::Parameter | Kind::TypeParameter)
            && function(one).zip(function(other)).is_some_and(|(a, b)| {
                a != b && a.kind == b.kind && a.name == b.name && a.extent.end == b.extent.end
            });
    one.kind == other.kind && one.occurrence.is_some() && (one.span() == other.span() || shares_body)
}

/// Those that fit for certain, else those that may. One of them must, or the code would not compile.
fn best_fits<'g>(rated: Vec<(Instance<'g>, Fit)>) -> Vec<Instance<'g>> {
    let best = rated.iter().map(|it| it.1).max().filter(|it| *it != Fit::No);
    rated.into_iter().filter(|it| Some(it.1) == best).map(|it| it.0).collect()
}

impl<'g> CSharpRules<'g> {
    /// Whether no other file can name it, by a named argument or a link either.
    pub fn is_kept_in_its_file(&self, declaration: Declaration<'g>) -> bool {
        let (name, owner) = (declaration.name(), declaration.owner());
        let mut others = self
            .sources
            .project_files()
            .filter(|it| *it != declaration.file && super::has_extension(it.file_name(), &["cs"]));
        let is_partial = declaration.lineage().any(|it| it.has(PARTIAL));
        let is_label = |file: &SourceFile| {
            word_offsets(file.text(), name)
                .any(|at| file.text()[at + name.len()..].trim_start().starts_with(':'))
        };
        match declaration.kind {
            Kind::Parameter if owner.is_some_and(|it| it.has(PRIMARY)) && is_partial => false,
            Kind::Parameter if owner.is_some_and(|it| it.kind != Kind::Function) => {
                !others.any(|it| it.may_spell(name) && is_label(it))
            }
            Kind::Alias => !declaration.has(GLOBAL),
            _ if declaration.is_local() => true,
            _ if declaration.visibility != Visibility::Private || is_partial => false,
            _ => !others.any(|it| {
                it.spells(name) && it.spells("cref") && owner.is_some_and(|owner| it.spells(owner.name()))
            }),
        }
    }
}

impl<'g> Query<'_, 'g> {
    pub fn family(self, target: Declaration<'g>) -> Family<'g> {
        let (mut implementations, mut gaps) = (Vec::new(), Vec::new());
        let family = Family::closure(target, |member| {
            let mut tied = [self.twins(member), self.companions(member)].concat();
            if can_be_tied(member) && (member.file.is_in_project() || member == target) {
                for class in self.types_with(member) {
                    for [lower, upper] in
                        self.ties(class, member.name()).iter().copied().filter(|it| it.contains(&member))
                    {
                        implementations.push(lower);
                        tied.extend([lower, upper]);
                    }
                    gaps.extend(self.unseen_tie(class, member));
                }
            }
            tied
        });
        gaps.extend(self.unseen_uses(&family));
        Family { implementations, gaps, ..family }
    }

    /// The declarations of the same symbol, itself among them.
    pub fn twins(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let (name, owner) = (declaration.name(), declaration.owner());
        if declaration.kind.is_type() || !declaration.file.is_in_project() {
            return self.rules.parts(declaration).to_vec();
        }
        let mut twins = match owner {
            Some(class) if !declaration.is_local() => self.declared(class, name),
            _ => declaration.scope().declared(name).collect(),
        };
        twins.retain(|it| {
            let is_partial = it.has(PARTIAL) && declaration.has(PARTIAL);
            let is_same_role =
                it.namespaces == declaration.namespaces && self.same_interface(*it, declaration);
            // A record may spell out the property for one of its parameters.
            let is_one = || {
                is_partial
                    || is_positional(*it)
                    || is_positional(declaration)
                    || !self.rules.can_meet(*it, declaration)
            };
            *it == declaration
                || (is_same_role
                    && is_one()
                    && self.same_signature(&(*it).into(), &declaration.into()) != Fit::No)
        });
        twins.extend(declaration.file.declarations_named(name).filter(|it| is_copy(*it, declaration)));
        if matches!(declaration.kind, Kind::Parameter | Kind::TypeParameter) {
            let owners = owner.filter(|it| it.has(PARTIAL)).map(|it| self.twins(it)).unwrap_or_default();
            twins.extend(
                owners
                    .into_iter()
                    .flat_map(|it| it.generics().chain(it.receiver()).chain(it.parameters()))
                    .filter(|it| it.name == name),
            );
        }
        twins
    }

    fn same_interface(self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        one.supertypes()
            .map(|it| self.binder.denoted(it))
            .eq(other.supertypes().map(|it| self.binder.denoted(it)))
    }

    /// Other symbols that the compiler expects to have the same name.
    fn companions(self, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some(owner) = member.owner().filter(|_| member.kind == Kind::Field) else { return Vec::new() };
        let namesakes =
            |file: &'g SourceFile| file.declarations_named(member.name()).filter(|it| it.kind == Kind::Field);
        if !owner.name.is_empty() {
            // A parameter that repeats an inherited property declares none of its own.
            let below = self.subtypes_with(owner, member).into_iter().filter(|it| it.has(RECORD));
            let above = self
                .ancestry(owner)
                .classes
                .iter()
                .map(|it| it.declaration)
                .filter(|_| is_positional(member))
                .collect::<Vec<_>>();
            let is_open =
                |it: &Declaration<'g>| it.kind == Kind::Field && it.visibility != Visibility::Private;
            let repeated = below
                .flat_map(|it| self.declared(it, member.name()))
                .filter(|it| is_positional(*it) && is_open(&member));
            return repeated
                .chain(above.into_iter().flat_map(|it| self.declared(it, member.name())).filter(is_open))
                .collect();
        }
        let Some(unit) = member.unit().or(owner.lineage().last()) else { return Vec::new() };
        if owner.kind == Kind::Class {
            let is_alike = |it: &Declaration<'g>| {
                it.unit() == member.unit() && it.owner().is_some_and(|it| is_same_anonymous_type(it, owner))
            };
            return namesakes(member.file).filter(is_alike).collect();
        }
        // The tuples of a member and of its overrides must name their elements alike, and a literal should too.
        let units =
            if can_be_tied(unit) && member.value.is_none() { self.family(unit).members } else { vec![unit] };
        let is_in_tuple = |it: &Declaration<'g>| {
            it.occurrence.is_some()
                && it.owner().is_some_and(|it| it.name.is_empty() && it.kind == Kind::Struct)
        };
        units
            .into_iter()
            .flat_map(|unit| namesakes(unit.file).filter(move |it| unit.extent.contains(it.span())))
            .filter(is_in_tuple)
            .collect()
    }

    /// The type of a member, and all of the project's below it.
    pub fn types_with(self, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some(owner) = member.owner().map(|it| self.rules.main_part(it)) else { return Vec::new() };
        let is_inherited = member.visibility == Visibility::Public
            || member.modifiers.intersects(VIRTUAL | OVERRIDE | Modifiers::ABSTRACT);
        if !is_inherited || member.receiver.is_some() {
            return vec![owner];
        }
        Family::closure(owner, |class| self.subtypes(class).to_vec()).members
    }

    fn subtypes_with(self, owner: Declaration<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        if owner.has(RECORD) && member.file.is_in_project() {
            Family::closure(owner, |it| self.subtypes(it).to_vec()).members
        } else {
            Vec::new()
        }
    }

    /// The project's types that inherit from this one, among the files whose headers or aliases name it.
    fn subtypes(self, class: Declaration<'g>) -> Rc<[Declaration<'g>]> {
        self.rules.subtypes.get(class, || {
            if class.has(SEALED) || !matches!(class.kind, Kind::Class | Kind::Interface) {
                return [].into();
            }
            let naming = |name: &'g str| self.rules.index().files(BASE_NAME, name).iter().copied();
            let mut files = Sources::lower_where(naming(class.name()), |_| true);
            let aliases = files
                .iter()
                .flat_map(|it| it.all::<DeclarationFact>())
                .filter(|it| it.has(GLOBAL) && it.kind == Kind::Alias);
            files.extend(aliases.flat_map(|it| naming(it.name())).collect::<Vec<_>>());
            let types = files
                .into_iter()
                .flat_map(SourceFile::all::<DeclarationFact>)
                .filter(|it| it.kind.is_type() && !it.supertypes.is_empty());
            types.filter(|it| self.inherits(*it, class)).map(|it| self.rules.main_part(it)).collect()
        })
    }

    /// Each member of this name that overrides or implements another because of this type, with that other.
    pub fn ties(self, class: Declaration<'g>, name: &'g str) -> Rc<[[Declaration<'g>; 2]]> {
        self.rules.ties.get((class, name), || {
            let mut ties = Vec::new();
            for member in self.declared(class, name).into_iter().filter(|it| it.has(OVERRIDE)) {
                ties.extend(self.overridden(member).into_iter().map(|it| [member, it.declaration]));
            }
            for interface in &self.ancestry(class).listed {
                for required in
                    self.declared(interface.declaration, name).into_iter().filter(|it| is_contract(*it))
                {
                    ties.extend(
                        self.implementations(class, &interface.part(required))
                            .into_iter()
                            .map(|it| [it, required]),
                    );
                }
            }
            ties.into()
        })
    }

    /// What an `override` overrides directly, as its own class sees that.
    pub fn overridden(self, member: Declaration<'g>) -> Vec<Instance<'g>> {
        let Some(class) = member.owner() else { return Vec::new() };
        let mut found = Vec::new();
        for base in self.ancestry(class).classes.iter().skip(1) {
            let is_open = |it: &Declaration<'g>| {
                it.kind == member.kind && it.modifiers.intersects(VIRTUAL | OVERRIDE | Modifiers::ABSTRACT)
            };
            let offered = self
                .declared(base.declaration, member.name())
                .into_iter()
                .filter(is_open)
                .map(|it| base.part(it));
            let here =
                best_fits(offered.map(|it| (it.clone(), self.same_signature(&member.into(), &it))).collect());
            let is_always_there = here.iter().any(|it| !self.rules.is_conditional(it.declaration));
            found.extend(here);
            if is_always_there {
                break;
            }
        }
        found
    }

    /// What an override or an explicit implementation takes its constraints from, the first of them last.
    pub fn originals(self, member: Declaration<'g>) -> Vec<Instance<'g>> {
        let Some(class) = member.owner() else { return Vec::new() };
        let ancestry = self.ancestry(class);
        let holders = if member.has(EXPLICIT) { &ancestry.interfaces[..] } else { &ancestry.classes[..] };
        let all = holders.iter().flat_map(|holder| {
            self.declared(holder.declaration, member.name()).into_iter().map(|it| holder.part(it))
        });
        all.filter(|it| !it.declaration.has(OVERRIDE) && self.same_signature(&member.into(), it) != Fit::No)
            .collect()
    }

    /// The members that a type has for one of an interface: the nearest, and an explicit one before another.
    pub fn implementations(self, class: Declaration<'g>, required: &Instance<'g>) -> Vec<Declaration<'g>> {
        let wanted = required.declaration;
        let Some(interface) = wanted.owner().map(|it| Type::Named(required.part(self.rules.main_part(it))))
        else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for holder in &self.ancestry(class).classes {
            let rated = |is_explicit: bool| {
                let is_offered = |it: &Declaration<'g>| {
                    let is_public = it.visibility == Visibility::Public
                        && class.kind != Kind::Interface
                        && it.has(Modifiers::STATIC) == wanted.has(Modifiers::STATIC);
                    it.kind == wanted.kind
                        && it.has(PROPERTY) == wanted.has(PROPERTY)
                        && it.has(EXPLICIT) == is_explicit
                        && (is_explicit || is_public)
                };
                let rate = |member: Declaration<'g>| {
                    let named = member.supertypes().map(|it| {
                        self.same_type(&self.binder.denoted(it).substitute(&holder.arguments), &interface)
                    });
                    let results = (
                        self.binder.result(&holder.part(member)),
                        self.binder.result(&wanted.into()).substitute(&with_generics_of(required, member)),
                    );
                    let fit = Fit::all(named).min(self.same_signature(&holder.part(member), required));
                    (
                        holder.part(member),
                        if self.same_type(&results.0, &results.1) == Fit::No { Fit::No } else { fit },
                    )
                };
                best_fits(
                    self.declared(holder.declaration, wanted.name())
                        .into_iter()
                        .filter(is_offered)
                        .map(rate)
                        .collect(),
                )
            };
            for is_explicit in [true, false] {
                found.extend(rated(is_explicit).into_iter().map(|it| it.declaration));
                let is_always_there = |it: &Declaration<'g>| {
                    !self.rules.is_conditional(*it) || self.rules.comes_with(*it, class, wanted)
                };
                if found.iter().any(is_always_there) {
                    return found;
                }
            }
        }
        found
    }
}

/// Whether a member of an interface is one that types implement.
pub fn is_contract(member: Declaration<'_>) -> bool {
    member.modifiers.intersects(Modifiers::ABSTRACT | VIRTUAL) && !member.has(EXPLICIT) && can_be_tied(member)
}
