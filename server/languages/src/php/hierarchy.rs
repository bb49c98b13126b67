//! What a class inherits from, and what inherits from it.

use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Kind, Namespaces, ScopeKind};
use purlin_graph::{Declaration, Instance, SourceFile, Sources, Type};

use super::catalog::folded;
use super::rules::{PhpRules, Query};
use super::types::alternatives;
use super::vocabulary::*;

const MAX_DESCENDING_FILES: usize = 64;

#[derive(Default)]
pub struct Ancestry<'g> {
    /// The class and all its ancestors, in the order in which PHP looks for a member: traits come
    /// before the parent, and interfaces last. Their arguments are in terms of the class's own generics.
    pub classes: Vec<Instance<'g>>,
    /// Whether some ancestor cannot be read.
    pub has_unseen: bool,
}

impl Ancestry<'_> {
    /// Whether the class may have members that none of its known ancestors lists.
    pub fn is_open(&self) -> bool {
        let is_partial =
            |it: Declaration<'_>| it.file.is_stub() && it.kind == Kind::Class && !it.has(COMPLETE);
        self.has_unseen || self.classes.iter().any(|it| is_partial(it.declaration))
    }
}

/// The class, interface, trait or enum that has a member.
pub fn class_of(member: Declaration<'_>) -> Option<Declaration<'_>> {
    member.scope().owner().filter(|_| member.scope().kind == ScopeKind::Members)
}

/// The innermost class around something.
pub fn class_around(inside: Option<Declaration<'_>>) -> Option<Declaration<'_>> {
    inside?.lineage().find(|it| it.kind.is_type())
}

impl<'g> PhpRules<'g> {
    pub fn own_members(
        &self,
        class: Declaration<'g>,
        name: &str,
        sought: Namespaces,
    ) -> Vec<Declaration<'g>> {
        class.members.map(|scope| self.named_in(class.at(scope), name, sought)).unwrap_or_default()
    }
}

impl<'g> Query<'_, 'g> {
    pub fn ancestry(self, class: Declaration<'g>) -> Rc<Ancestry<'g>> {
        let cut_short = |_| Rc::new(Ancestry { classes: Vec::new(), has_unseen: true });
        self.binder.remember(&self.rules.ancestries, class, cut_short, || {
            let mut ancestry = Ancestry { classes: vec![class.into()], has_unseen: false };
            let mut direct = Vec::new();
            for supertype in class.supertypes().flat_map(|it| alternatives(&self.binder.denoted(it))) {
                match supertype {
                    Type::Named(instance) => direct.push(instance),
                    _ => ancestry.has_unseen = true,
                }
            }
            direct.sort_by_key(|it| it.declaration.kind != Kind::Trait);
            for supertype in direct {
                ancestry.has_unseen |= self.ancestry(supertype.declaration).has_unseen;
                for ancestor in self.lineage(&supertype) {
                    if ancestry.classes.iter().all(|it| it.declaration != ancestor.declaration) {
                        ancestry.classes.push(ancestor);
                    }
                }
            }
            ancestry.classes[1..].sort_by_key(|it| it.declaration.kind == Kind::Interface);
            Rc::new(ancestry)
        })
    }

    /// A class and its ancestors, with the arguments that this instance gives them.
    pub fn lineage(self, instance: &Instance<'g>) -> Vec<Instance<'g>> {
        let ancestry = self.ancestry(instance.declaration);
        let ancestors = ancestry.classes.iter().skip(1).map(|it| it.substitute(&instance.arguments));
        std::iter::once(instance.clone()).chain(ancestors).collect()
    }

    pub fn upcast(self, instance: &Instance<'g>, ancestor: Declaration<'g>) -> Option<Instance<'g>> {
        self.lineage(instance).into_iter().find(|it| it.declaration == ancestor)
    }

    /// A class derives from itself too.
    pub fn derives(self, class: Declaration<'g>, ancestor: Declaration<'g>) -> bool {
        class == ancestor || self.ancestry(class).classes.iter().any(|it| it.declaration == ancestor)
    }

    /// The project's descendants of a class in which its member of this name could meet another: those
    /// whose file spells the name, and those that inherit from more than one type.
    pub fn heirs(self, class: Declaration<'g>, member: &str) -> Rc<[Declaration<'g>]> {
        let compute = || {
            let mut files = self.descending(class);
            files.retain(|(file, supertypes)| *supertypes > 1 || file.spells(member));
            self.descendants_in(&files, class)
        };
        self.binder.remember(&self.rules.heirs, (class, folded(member)), |_| Rc::from([]), compute)
    }

    /// The descendants of a project's class whose file spells a member's name. `None` if they may be too
    /// many to read for the sake of one type.
    pub fn overriders(self, class: Declaration<'g>, member: &str) -> Option<Rc<[Declaration<'g>]>> {
        let compute = || {
            let mut files = self.descending(class);
            (class.file.is_in_project() && files.len() <= MAX_DESCENDING_FILES).then(|| {
                files.retain(|(file, _)| file.spells(member));
                self.descendants_in(&files, class)
            })
        };
        self.binder.remember(&self.rules.overriders, (class, folded(member)), |_| None, compute)
    }

    fn descending(self, class: Declaration<'g>) -> Vec<(&'g SourceFile, usize)> {
        let paths = self.rules.catalog().descending(class.name()).into_iter();
        paths
            .filter_map(|(path, supertypes)| Some((self.rules.sources.project_file(path)?, supertypes)))
            .collect()
    }

    fn descendants_in(
        self,
        files: &[(&'g SourceFile, usize)],
        class: Declaration<'g>,
    ) -> Rc<[Declaration<'g>]> {
        let files = Sources::lower_where(files.iter().map(|it| it.0), |_| true);
        let classes =
            files.into_iter().flat_map(|it| it.all::<DeclarationFact>()).filter(|it| it.kind.is_type());
        classes.filter(|it| *it != class && self.derives(*it, class)).collect()
    }

    /// The project's classes that use a trait, and those that inherit it from them.
    pub fn users(self, used: Declaration<'g>) -> Rc<[Declaration<'g>]> {
        self.heirs(used, used.name())
    }
}
