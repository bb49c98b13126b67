//! Which declarations must keep one name: methods that override each other, and a record's component
//! with its accessor and the parameter of its canonical constructor.
//!
//! Two methods can also be tied by a class that spells neither: it inherits one and thereby
//! implements the other. So every subclass of a member's class is asked.

use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Modifiers, Visibility};
use purlin_graph::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hierarchy::{Unseen, own_instance};
use super::members::{declared, same_package};
use super::rules::{Query, is_per_object};
use super::scanner;
use super::vocabulary::*;
use crate::fit::Fit;

pub fn can_override(method: Declaration<'_>) -> bool {
    method.namespaces.contains(METHODS) && is_per_object(method) && method.visibility != Visibility::Private
}

pub type Heirs<'g> = FxHashMap<Declaration<'g>, Vec<Declaration<'g>>>;

/// [`Query::same_methods`] for many methods of one name, whose comparisons with each other would tell nothing.
pub struct Meetings<'g> {
    known: FxHashSet<Declaration<'g>>,
    /// The classes in which every method of the name is known.
    exhausted: FxHashSet<Declaration<'g>>,
}

impl<'g> Meetings<'g> {
    pub fn besides(known: impl IntoIterator<Item = Declaration<'g>>) -> Self {
        Self { known: known.into_iter().collect(), exhausted: FxHashSet::default() }
    }

    pub fn of(
        &mut self,
        query: Query<'_, 'g>,
        class: Declaration<'g>,
        method: Declaration<'g>,
    ) -> Vec<(Declaration<'g>, Fit)> {
        if self.exhausted.contains(&class) {
            return Vec::new();
        }
        let ancestry = query.ancestry(class);
        let mut all: Vec<_> =
            ancestry.classes.iter().flat_map(|it| declared(it, method.name(), METHODS)).collect();
        all.retain(|it| it.declaration == method || !self.known.contains(&it.declaration));
        if all.iter().all(|it| self.known.contains(&it.declaration)) {
            self.exhausted.insert(class);
        }
        query.same_among(&all, method)
    }
}

impl<'g> Query<'_, 'g> {
    pub fn family(self, target: Declaration<'g>) -> Family<'g> {
        let (mut doubtful, mut gaps) = (Vec::new(), Vec::new());
        let mut meetings = Meetings::besides([target]);
        let mut family = Family::closure(target, |member| {
            let mut tied = self.record_ties(member);
            if !can_override(member) || !(member.file.is_in_project() || member == target) {
                return tied;
            }
            for class in self.classes_with(member) {
                for (other, fit) in
                    meetings.of(self, class, member).into_iter().filter(|it| can_override(it.0))
                {
                    if fit == Fit::Yes {
                        meetings.known.insert(other);
                        tied.push(other);
                    } else {
                        doubtful.push(other);
                    }
                }
                gaps.extend(self.unseen_ancestor(class, member));
            }
            tied
        });
        gaps.extend(family.members.iter().flat_map(|member| self.unseen_uses(*member)));
        doubtful.retain(|it| !family.contains(*it));
        let is_implementation = |method: &Declaration<'g>| {
            let overrides = |other: &Declaration<'g>| {
                let owners = method.owner().zip(other.owner()).filter(|(own, other)| own != other);
                let implements = other.has(Modifiers::ABSTRACT) && !method.has(Modifiers::ABSTRACT);
                can_override(*other)
                    && owners.is_some_and(|(own, other)| implements || self.inherits(own, other))
            };
            can_override(*method) && family.members.iter().any(overrides)
        };
        family.implementations = family.members.iter().copied().filter(is_implementation).collect();
        Family { doubtful, gaps, ..family }
    }

    fn unseen_ancestor(self, class: Declaration<'g>, method: Declaration<'g>) -> Option<Gap> {
        if method.visibility == Visibility::Unit || self.ancestry(class).unseen == Unseen::Nothing {
            return None;
        }
        let message = format!(
            "this class inherits from code that is not installed, which may declare `{}`",
            method.name
        );
        class.file.gap(GapKind::UnseenUse, Some(class.span()), message)
    }

    /// The project's classes that declare or inherit a method and could tie it to another.
    pub fn classes_with(self, method: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some(owner) = method.owner() else { return Vec::new() };
        if method.visibility == Visibility::Private || owner.name.is_empty() {
            return vec![owner];
        }
        let mut classes = Family::closure(owner, |class| self.subclasses(class).to_vec()).members;
        classes.extend(self.declaring_heirs(method).get(&owner).into_iter().flatten());
        let mut seen = FxHashSet::default();
        classes.retain(|it| seen.insert(*it));
        classes
    }

    /// The project's classes with a method of this one's name, under each class that they inherit from.
    fn declaring_heirs(self, method: Declaration<'g>) -> Rc<Heirs<'g>> {
        self.rules.declaring_heirs.get(method.name(), || {
            let files = self.rules.sources.files_spelling(method.name(), method.file);
            let namesakes = files.into_iter().flat_map(|file| file.declarations_named(method.name()));
            let mut heirs = Heirs::default();
            for class in namesakes.filter(|it| it.namespaces.contains(METHODS)).filter_map(Declaration::owner)
            {
                for ancestor in &self.ancestry(class).classes {
                    heirs.entry(ancestor.declaration).or_default().push(class);
                }
            }
            Rc::new(heirs)
        })
    }

    /// The named classes of the project that name this one in their header and inherit from it.
    fn subclasses(self, class: Declaration<'g>) -> Rc<[Declaration<'g>]> {
        self.rules.subclasses.get(class, || {
            let name = class.name();
            let is_hidden = class.is_local() || class.visibility == Visibility::Private;
            let files = self.rules.sources.project_files().filter(|file| {
                !class.has(FINAL)
                    && if is_hidden { *file == class.file } else { file.file_name().ends_with(".java") }
            });
            let files = Sources::lower_where(files, |file| {
                file.spells(name) && scanner::may_extend(file.text(), name)
            });
            let names_it = |it: &Declaration<'g>| {
                it.supertypes().any(|written| it.file.text()[written.span.range()].contains(name))
            };
            let classes = files.into_iter().flat_map(SourceFile::all::<DeclarationFact>);
            classes
                .filter(|it| {
                    it.kind.is_type() && !it.name.is_empty() && names_it(it) && self.inherits(*it, class)
                })
                .collect()
        })
    }

    /// The other methods that have the name and the signature of `method`, as members of `class`.
    pub fn same_methods(
        self,
        class: Declaration<'g>,
        method: Declaration<'g>,
    ) -> Vec<(Declaration<'g>, Fit)> {
        Meetings::besides([method]).of(self, class, method)
    }

    fn same_among(self, all: &[Instance<'g>], method: Declaration<'g>) -> Vec<(Declaration<'g>, Fit)> {
        let Some(ours) = all.iter().find(|it| it.declaration == method) else { return Vec::new() };
        let is_seen_by = |one: Declaration<'g>, other: Declaration<'g>| {
            let is_above =
                || one.owner().zip(other.owner()).is_some_and(|(one, other)| !self.inherits(one, other));
            match one.visibility {
                Visibility::Private => !is_above(),
                Visibility::Unit => same_package(one, other) || !is_above(),
                _ => true,
            }
        };
        let others = all.iter().filter(|it| it.declaration.owner() != method.owner());
        let others =
            others.filter(|it| is_seen_by(it.declaration, method) && is_seen_by(method, it.declaration));
        let fit = |other: &Instance<'g>| {
            // Overriding is settled where the lower method is declared, before any further type arguments.
            let (lower, upper) = match method.owner().zip(other.declaration.owner()) {
                Some((own, theirs)) if self.inherits(own, theirs) => (method, other.declaration),
                Some((own, theirs)) if self.inherits(theirs, own) => (other.declaration, method),
                _ => return self.same_signature(ours, other),
            };
            let views = lower.owner().map(own_instance).and_then(|own| {
                let above = self.as_ancestor(&Type::Named(own.clone()), upper.owner()?)?;
                Some((own.part(lower), above.part(upper)))
            });
            let declared = views.map_or(Fit::No, |(lower, upper)| self.same_signature(&lower, &upper));
            if upper.has(Modifiers::ABSTRACT) {
                declared.max(self.same_signature(ours, other))
            } else {
                declared
            }
        };
        others.map(|it| (it.declaration, fit(it))).filter(|it| it.1 != Fit::No).collect()
    }

    pub fn record_ties(self, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some(record) = member.lineage().skip(1).take(2).find(|it| it.has(RECORD)) else {
            return Vec::new();
        };
        let Some(component) = record.parameters().find(|it| it.name == member.name) else {
            return Vec::new();
        };
        let is_accessor = |it: &Declaration<'g>| it.kind == Kind::Method && it.parameters.is_empty();
        let constructors = declared(&own_instance(record), record.name(), CONSTRUCTORS);
        let is_canonical = |it: &&Instance<'g>| {
            constructors.last().is_some_and(|implied| self.same_signature(it, implied) == Fit::Yes)
        };
        let parameters = constructors.iter().filter(is_canonical).flat_map(|it| it.declaration.parameters());
        let mut tied = vec![component];
        tied.extend(record.members_named(member.name()).filter(is_accessor));
        tied.extend(parameters.filter(|it| it.name == member.name));
        if tied.contains(&member) { tied } else { Vec::new() }
    }
}
