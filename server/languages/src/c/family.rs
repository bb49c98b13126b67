//! The declarations that must keep one name: those that the compiler or the linker takes for one
//! thing, methods that override each other, and a class with its constructors.

use std::rc::Rc;

use purlin_graph::facts::{Kind, Modifiers};
use purlin_graph::*;
use rustc_hash::FxHashSet;

use super::homes::Home;
use super::includes::{Among, first_word, is_internal};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

/// What may be declared twice as one thing.
#[derive(PartialEq, Eq)]
enum Sort {
    Tag,
    Function,
    Constructor,
    Other,
}

fn sort(declaration: Declaration<'_>) -> Sort {
    match declaration.kind {
        kind if kind.is_type() => Sort::Tag,
        Kind::Constructor => Sort::Constructor,
        Kind::Function | Kind::Method => Sort::Function,
        _ => Sort::Other,
    }
}

impl<'g> Query<'_, 'g> {
    pub fn family(self, target: Declaration<'g>) -> Family<'g> {
        let (mut doubtful, mut known) = (Vec::new(), FxHashSet::from_iter([target]));
        let mut family = Family::closure(target, |member| {
            if (!member.file.is_in_project() && member != target) || member.has(flag::PROVISIONAL) {
                return Vec::new();
            }
            let mut tied = self.redeclarations(member);
            let namesakes = || self.namesakes(member).to_vec().into_iter();
            match member.kind {
                Kind::Method => {
                    let methods =
                        namesakes().filter(|it| it.kind == Kind::Method && it.attached_to.is_none());
                    for other in methods.filter(|it| !known.contains(it)) {
                        let pairs = [(member, other), (other, member)];
                        match pairs.into_iter().map(|(lower, upper)| self.overrides(lower, upper)).max() {
                            Some(Fit::Yes) => tied.push(other),
                            Some(Fit::Maybe) => doubtful.push(other),
                            _ => {}
                        }
                    }
                    tied.extend(self.overridden(member).iter().filter(|it| it.1 == Fit::Yes).map(|it| it.0));
                }
                _ if is_class(member) => {
                    tied.extend(
                        namesakes().filter(|it| {
                            it.kind == Kind::Constructor && self.home(*it) == Home::Class(member)
                        }),
                    );
                }
                _ => {}
            }
            // A definition whose class cannot be found may be anyone's.
            let is_stray = |it: &Declaration<'g>| it.attached_to.is_some() && self.home(*it) == Home::Block;
            doubtful.extend(namesakes().filter(|it| is_stray(it) && !member.is_local()));
            known.extend(&tied);
            tied
        });
        doubtful.retain(|it| !family.contains(*it));
        let implements = |it: &Declaration<'g>| !self.overridden(*it).is_empty();
        family.implementations = family.members.iter().copied().filter(implements).collect();
        Family { doubtful, gaps: self.unseen_uses(&family.members), ..family }
    }

    /// All that the project declares under the same name, but for the locals of other files.
    pub fn namesakes(self, of: Declaration<'g>) -> Rc<[Declaration<'g>]> {
        if self.home(of) == Home::Block && of.attached_to.is_none() {
            return of.file.declarations_named(of.name()).collect();
        }
        self.rules.namesakes.get(of.name(), || {
            let files = self.rules.sources.files_spelling(first_word(of.name()), of.file);
            let all = files.into_iter().flat_map(|it| it.declarations_named(of.name()));
            all.filter(|it| {
                it.kind != Kind::Alias
                    && !it.has(flag::PROVISIONAL)
                    && it.lineage().skip(1).all(|it| it.kind != Kind::Macro || it.members.is_some())
            })
            .collect()
        })
    }

    /// Whether two declarations would be one thing in one program.
    pub fn is_alike(self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        // A macro may stand for a function or a constant in some builds.
        let is_variant = |it: Declaration<'g>, of: Declaration<'g>| {
            it.kind == Kind::Macro
                && !of.kind.is_type()
                && (!it.has(flag::FUNCTION_LIKE) || of.kind == Kind::Function)
        };
        if (sort(one) != sort(other) && !is_variant(one, other) && !is_variant(other, one))
            || self.identity(one) != self.identity(other)
        {
            return false;
        }
        let specialises =
            |it: Declaration<'g>, of: Declaration<'g>| it.has(flag::SPECIALISED) && !of.generics.is_empty();
        if !one.kind.is_callable() || !other.kind.is_callable() {
            return true;
        }
        match self.same_signature(&one.into(), &other.into()) {
            Fit::Yes => true,
            _ if specialises(one, other) || specialises(other, one) => {
                one.parameters.len() == other.parameters.len()
            }
            // What is defined outside its class must be declared in it.
            fit => [(one, other), (other, one)].into_iter().any(|(definition, announced)| {
                let rivals = || {
                    announced
                        .scope()
                        .declared(announced.name())
                        .filter(|it| *it != announced && *it != definition)
                };
                let fits_better =
                    |it: Declaration<'g>| self.same_signature(&definition.into(), &it.into()) >= fit;
                (definition.attached_to.is_some() || fit == Fit::Maybe)
                    && is_definition(definition)
                    && !is_definition(announced)
                    && !rivals().any(fits_better)
            }),
        }
    }

    /// The other declarations of the same thing: those that some file sees together with it, and those
    /// that the linker would join it with.
    pub fn redeclarations(self, of: Declaration<'g>) -> Vec<Declaration<'g>> {
        let home = self.home(of);
        if home == Home::Block {
            let of_macro = of.owner().filter(|it| it.kind == Kind::Macro && of.kind == Kind::Parameter);
            let is_twin = |it: &Declaration<'g>| match of_macro {
                Some(definition) => it.lineage().last() == Some(definition) && !it.has(flag::PROVISIONAL),
                None => {
                    it.scope == of.scope && it.namespaces.intersects(of.namespaces) && it.kind != Kind::Alias
                }
            };
            return of.file.declarations_named(of.name()).filter(|it| *it != of && is_twin(it)).collect();
        }
        let namesakes = self.namesakes(of);
        let alike: Vec<_> =
            namesakes.iter().copied().filter(|it| *it == of || self.is_alike(of, *it)).collect();
        let group_of = |start| {
            Family::closure(start, |it| {
                alike.iter().copied().filter(|other| self.are_seen_together(it, *other)).collect()
            })
            .members
        };
        let mut group = group_of(of);
        let is_linked = |it: &Declaration<'g>| {
            (it.kind.is_type() || matches!(it.kind, Kind::Function | Kind::Variable))
                && !is_internal(*it)
                && !self.is_member(*it)
        };
        if is_linked(&of) && group.len() < alike.len() {
            // Two definitions that nothing joins belong to two programs.
            let is_defined = |group: &[Declaration<'g>]| {
                group.iter().any(|it| is_definition(*it) && it.kind != Kind::Macro)
            };
            let (has_definition, mut others) = (is_defined(&group), alike.clone());
            others.retain(|it| is_linked(it) && !group.contains(it));
            while let Some(&other) = others.first() {
                let theirs = group_of(other);
                others.retain(|it| !theirs.contains(it));
                group.extend(theirs.iter().filter(|_| !has_definition || !is_defined(&theirs)));
            }
        }
        if matches!(home, Home::Namespace(_)) && of.kind != Kind::Module {
            let installed = self.rules.declared(of.file, of.name(), Among::Installed);
            group.extend(installed.iter().filter(|it| !it.file.is_stub() && self.is_alike(of, **it)));
        }
        group.retain(|it| *it != of);
        group
    }

    pub fn sees(self, from: &'g SourceFile, file: &'g SourceFile) -> bool {
        from == file || self.rules.closure(from, false).holds(file)
    }

    pub fn are_seen_together(self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        let by_a_third = || {
            let users = self.rules.sources.files_spelling(one.name(), one.file);
            users.into_iter().any(|it| self.sees(it, one.file) && self.sees(it, other.file))
        };
        one.kind == Kind::Module
            || self.sees(one.file, other.file)
            || self.sees(other.file, one.file)
            || matches!(self.home(one), home @ Home::Class(_) if home == self.home(other))
            || (is_header(one.file)
                && is_header(other.file)
                && self.rules.companions.get((one.file, other.file, one.name()), by_a_third))
    }

    /// The prototypes of a definition that its own file can see.
    pub fn announcements(self, definition: Declaration<'g>) -> Vec<Declaration<'g>> {
        let visible = self.rules.declared(definition.file, definition.name(), Among::Included);
        let is_announcement = |it: &Declaration<'g>| {
            *it != definition
                && (!is_definition(*it) || definition.attached_to.is_some())
                && self.is_alike(definition, *it)
        };
        visible.iter().copied().filter(is_announcement).collect()
    }

    /// The virtual methods of its bases that a method overrides.
    pub fn overridden(self, method: Declaration<'g>) -> Rc<[(Declaration<'g>, Fit)]> {
        self.binder.remember(
            &self.rules.overridden,
            method,
            |_| [].into(),
            || self.find_overridden(method).into(),
        )
    }

    fn find_overridden(self, method: Declaration<'g>) -> Vec<(Declaration<'g>, Fit)> {
        let (Kind::Method, Home::Class(class)) = (method.kind, self.home(method)) else { return Vec::new() };
        let bases = self.ancestry(&class.into()).bases;
        let inherited = bases
            .iter()
            .flat_map(|base| base.declaration.members_named(method.name()).map(|it| base.part(it)));
        let fit = |it: Instance<'g>| (it.declaration, self.same_signature(&method.into(), &it));
        let found: Vec<_> = inherited
            .filter(|it| it.declaration.kind == Kind::Method)
            .map(fit)
            .filter(|it| it.1 != Fit::No)
            .collect();
        let is_virtual = |it: Declaration<'g>| {
            let inherits_it = |upper: Declaration<'g>| {
                upper.has(flag::VIRTUAL)
                    && it.owner().zip(upper.owner()).is_some_and(|(own, upper)| self.derives(own, upper))
            };
            it.has(flag::VIRTUAL) || found.iter().any(|it| inherits_it(it.0))
        };
        let mut overridden: Vec<_> =
            found.iter().copied().filter(|it| is_virtual(it.0) && !method.has(Modifiers::STATIC)).collect();
        // The compiler has checked that it overrides something.
        if method.has(flag::OVERRIDE)
            && overridden.iter().all(|it| it.0.owner() != overridden[0].0.owner() || it.0 == overridden[0].0)
        {
            overridden.iter_mut().for_each(|it| it.1 = Fit::Yes);
        }
        overridden
    }

    fn overrides(self, lower: Declaration<'g>, upper: Declaration<'g>) -> Fit {
        let known = self.overridden(lower).iter().find(|it| it.0 == upper).map(|it| it.1);
        let may_derive = || {
            let Home::Class(class) = self.home(lower) else { return false };
            lower != upper
                && upper.has(flag::VIRTUAL)
                && upper.owner() != Some(class)
                && self
                    .ancestry(&class.into())
                    .unseen
                    .is_some_and(|it| !matches!(it, Cause::MissingDependency | Cause::Undefined))
                && self.same_signature(&lower.into(), &upper.into()) != Fit::No
        };
        known.unwrap_or_else(|| if may_derive() { Fit::Maybe } else { Fit::No })
    }
}
