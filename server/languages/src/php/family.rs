//! The declarations that must change together: members that meet in one class, an override's parameters,
//! and a promoted parameter with its property.

use std::rc::Rc;

use purlin_graph::facts::{Kind, Meaning, Modifiers, OccurrenceFact, Role, Visibility};
use purlin_graph::{Declaration, Family, Occurrence};
use rustc_hash::FxHashSet;

use super::hierarchy::{class_around, class_of};
use super::rules::{PhpRules, Query};
use super::vocabulary::*;

/// What decides the answer of [`Query::meeting_in`].
#[derive(PartialEq, Eq, Hash)]
pub struct Meeting<'g> {
    class: Declaration<'g>,
    name: &'g str,
    namespaces: u8,
    is_of_constructors: bool,
}

impl<'g> Meeting<'g> {
    pub fn new(class: Declaration<'g>, like: Declaration<'g>) -> Self {
        let is_of_constructors = like.kind == Kind::Constructor;
        Self { class, name: like.name(), namespaces: like.namespaces.bits(), is_of_constructors }
    }
}

impl<'g> PhpRules<'g> {
    /// The parameter of a promoted property, or the property of a promoted parameter.
    pub fn promoted_twin(&self, declaration: Declaration<'g>) -> Option<Declaration<'g>> {
        let mut namesakes = declaration.file.declarations_named(declaration.name());
        declaration
            .has(PROMOTED)
            .then(|| namesakes.find(|it| *it != declaration && it.span() == declaration.span()))?
    }
}

impl<'g> Query<'_, 'g> {
    pub fn family(self, start: Declaration<'g>) -> Family<'g> {
        let is_local = start.is_local() && !start.has(GLOBAL) && !start.has(PROMOTED);
        let files = if is_local {
            vec![start.file]
        } else {
            self.rules.sources.files_spelling(start.name(), start.file)
        };
        let uses = files.iter().filter(|_| !start.is_local()).flat_map(|it| it.all::<OccurrenceFact>());
        let shared: Vec<_> =
            uses.filter(|it| it.is_named_like(start)).filter_map(|it| self.shared(it)).collect();
        // The text of a trait is one for all its users, so what it names must have one name in all of them.
        let (tied, alternatives): (Vec<_>, Vec<_>) =
            shared.into_iter().partition(|(name, _)| self.is_on_user(*name));
        let tied_to = |member: Declaration<'g>| {
            let groups = tied.iter().map(|(_, meant)| meant).filter(|it| it.contains(&member));
            groups.flatten().copied().collect()
        };
        let mut family = self.kin(start, tied_to);
        family.implementations =
            family.members.iter().copied().filter(|it| !self.overridden(*it).is_empty()).collect();

        let mut others: Vec<_> = match start.has(GLOBAL) {
            true => files
                .iter()
                .flat_map(|it| it.declarations_named(start.name()))
                .filter(|it| it.has(GLOBAL))
                .collect(),
            false => {
                let groups = alternatives.into_iter().map(|(_, meant)| meant);
                groups.filter(|meant| meant.iter().any(|it| family.contains(*it))).flatten().collect()
            }
        };
        let namesakes = files.iter().flat_map(|it| it.declarations_named(start.name()));
        let is_second_name = |it: &Declaration<'g>| {
            it.kind == Kind::TypeAlias
                && self.binder.declared_type(*it).denoted().declaration() == Some(start)
        };
        others.extend(namesakes.filter(is_second_name));
        others.retain(|it| it.file.is_in_project() && !family.contains(*it));
        for other in others {
            if !family.doubtful.contains(&other) {
                family.doubtful.extend(self.kin(other, tied_to).members);
            }
        }
        family.gaps = self.unseen_uses(&family, &files);
        family
    }

    /// The several declarations that one use may mean.
    fn shared(self, name: Occurrence<'g>) -> Option<(Occurrence<'g>, Vec<Declaration<'g>>)> {
        let is_use = name.role != Role::Documentation && !matches!(name.meaning, Meaning::Declares(_));
        let meant: Vec<_> = is_use.then(|| self.binder.bind(name))?.declarations().collect();
        (meant.len() > 1).then_some((name, meant))
    }

    /// Whether it is a member of `$this`, `self`, `static` or `parent` in a trait.
    fn is_on_user(self, name: Occurrence<'g>) -> bool {
        let receiver = name.base().map_or("", |it| &name.file.text()[it.span.range()]);
        class_around(name.owner()).is_some_and(|it| it.kind == Kind::Trait)
            && lists("$this self static parent", receiver)
            && !name.is_named(CONSTRUCTOR)
    }

    /// Everything that relatives and `tied_to` lead to.
    fn kin(
        self,
        start: Declaration<'g>,
        tied_to: impl Fn(Declaration<'g>) -> Vec<Declaration<'g>>,
    ) -> Family<'g> {
        let mut met = FxHashSet::default();
        Family::closure(start, |it| [tied_to(it), self.relatives(it, &mut met)].concat())
    }

    /// `met` has the meetings whose members were given already.
    fn relatives(
        self,
        declaration: Declaration<'g>,
        met: &mut FxHashSet<Meeting<'g>>,
    ) -> Vec<Declaration<'g>> {
        if !declaration.file.is_in_project() {
            return Vec::new();
        }
        let mut related = self.rules.twins_of(declaration);
        related.extend(self.rules.promoted_twin(declaration));
        if declaration.has(GLOBAL) {
            related
                .extend(declaration.file.declarations_named(declaration.name()).filter(|it| it.has(GLOBAL)));
        } else if let Some(class) = class_of(declaration) {
            for class in self.classes_with(declaration, class) {
                let meeting = Meeting::new(class, declaration);
                if met.contains(&meeting) {
                    continue;
                }
                let members = self.meeting_in(class, declaration);
                if members.contains(&declaration) {
                    met.insert(meeting);
                    related.extend(members);
                }
            }
        } else if let Some(function) = declaration.owner().filter(|_| declaration.kind == Kind::Parameter) {
            // A named argument goes to whichever override runs. Outside code keeps its own names.
            let functions = self.kin(function, |_| Vec::new()).members;
            let parameters =
                functions.into_iter().filter(|it| it.file.is_in_project()).flat_map(Declaration::parameters);
            related.extend(parameters.filter(|it| it.name == declaration.name));
        }
        related
    }

    /// The member's class, and the descendants in which it could meet another member.
    pub fn classes_with(self, member: Declaration<'g>, class: Declaration<'g>) -> Vec<Declaration<'g>> {
        let is_inherited = is_overridable(member) || class.kind == Kind::Trait;
        let heirs = if is_inherited { self.heirs(class, member.name()).to_vec() } else { Vec::new() };
        [vec![class], heirs].concat()
    }

    /// The members with the name of `like` that a class has or inherits, and of which it sees only one.
    pub fn meeting_in(self, class: Declaration<'g>, like: Declaration<'g>) -> Vec<Declaration<'g>> {
        let ancestry = self.ancestry(class);
        let of = |it: Declaration<'g>| self.rules.own_members(it, like.name(), like.namespaces);
        let mut members: Vec<_> = ancestry.classes.iter().flat_map(|it| of(it.declaration)).collect();
        members.retain(|it| !is_precedence(*it));
        let is_of_trait = |it: &Declaration<'g>| class_of(*it).is_some_and(|it| it.kind == Kind::Trait);
        let has_contract =
            members.iter().any(|it| it.kind == Kind::Constructor && it.has(Modifiers::ABSTRACT));
        let has_trait = like.kind != Kind::Constructor && members.iter().any(is_of_trait);
        members.retain(|it| {
            is_overridable(*it)
                || has_contract
                || (has_trait && (is_of_trait(it) || class_of(*it) == Some(class)))
        });
        members
    }

    pub fn overridden(self, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some(class) = class_of(member) else { return Vec::new() };
        let mut above = self.meeting_in(class, member);
        let is_among = above.contains(&member);
        above.retain(|it| is_among && class_of(*it) != Some(class));
        above
    }

    /// The classes that have one of a member's family, or in which one meets something else.
    pub fn holders(self, member: Declaration<'g>) -> Rc<[Declaration<'g>]> {
        self.binder.remember(
            &self.rules.holders,
            member,
            |_| Rc::from([]),
            || {
                let members = self.kin(member, |_| Vec::new()).members;
                let own = members.into_iter().filter(|it| it.file.is_in_project());
                let mut classes: Vec<_> =
                    own.filter_map(|it| Some(self.classes_with(it, class_of(it)?))).flatten().collect();
                classes.sort_by_key(|it| (it.file.origin(), it.extent));
                classes.dedup();
                classes.into()
            },
        )
    }
}

/// What settles a clash of traits with `insteadof`. It is no member of its own.
pub fn is_precedence(member: Declaration<'_>) -> bool {
    member.kind == Kind::Alias
        && class_of(member).is_some()
        && member.value().and_then(|it| it.occurrence()) == member.occurrence()
}

fn is_overridable(member: Declaration<'_>) -> bool {
    member.visibility != Visibility::Private
        && (member.kind != Kind::Constructor || member.has(Modifiers::ABSTRACT))
}
