//! What must change together: a trait's member with its implementations, and the declarations that
//! stand in for each other in different builds.

use purlin_graph::facts::{Kind, Meaning, OccurrenceFact, Role};
use purlin_graph::*;

use super::modules::body_of;
use super::rules::Resolver;
use super::types::variants;

/// The trait or the block that an item is a member of.
pub fn holder(item: Declaration<'_>) -> Option<Declaration<'_>> {
    body_of(item.scope()).filter(|owner| matches!(owner.kind, Kind::Trait | Kind::Implementation))
}

pub fn is_in_macro_body(item: Declaration<'_>) -> bool {
    item.lineage().skip(1).any(|owner| owner.kind == Kind::Macro)
}

fn is_alike(one: Declaration<'_>, other: Declaration<'_>) -> bool {
    one.namespaces.intersects(other.namespaces) && (one.kind == Kind::Macro) == (other.kind == Kind::Macro)
}

impl<'g> Resolver<'_, 'g> {
    pub fn family(self, target: Declaration<'g>) -> Family<'g> {
        if target.is_local() {
            return Family { members: vec![target], ..Family::default() };
        }
        let name = target.name();
        let files = self.sources.files_spelling(name, target.file);
        let namesakes: Vec<_> = files
            .iter()
            .flat_map(|file| file.declarations_named(name))
            .filter(|it| is_alike(*it, target) && !it.is_local())
            .collect();
        let groups = self.used_together(&files, name);
        let mut family = Family::closure(target, |member| {
            let mut related = self.declared_by_trait(member);
            // The implementations of an outside trait have nothing to do with each other.
            if holder(member).is_some_and(|it| it.kind == Kind::Trait)
                && (member.file.is_in_project() || member == target)
            {
                related.extend(namesakes.iter().filter(|it| self.declared_by_trait(**it).contains(&member)));
            }
            if member.file.is_in_project() {
                related.extend(namesakes.iter().filter(|it| self.are_variants(member, **it)));
                let together = groups.iter().filter(|group| group.contains(&member)).flatten();
                related.extend(together.filter(|it| is_alike(**it, member)));
            }
            related
        });
        family.implementations =
            family.members.iter().copied().filter(|it| !self.declared_by_trait(*it).is_empty()).collect();
        if family.members.iter().any(|it| holder(*it).is_some_and(|it| it.kind == Kind::Trait)) {
            family.doubtful = namesakes
                .into_iter()
                .filter(|it| !family.contains(*it) && self.may_implement_any(*it))
                .collect();
        }
        family
    }

    /// The sets of declarations that single uses of the name reach in different builds.
    fn used_together(self, files: &[&'g SourceFile], name: &str) -> Vec<Vec<Declaration<'g>>> {
        let uses = files.iter().flat_map(|file| file.all::<OccurrenceFact>());
        let uses = uses.filter(|it| {
            it.name == name && it.role != Role::Documentation && !matches!(it.meaning, Meaning::Declares(_))
        });
        let group = |usage| match self.binder.bind(usage) {
            binding @ Binding::Declarations(_) if binding.instances().len() > 1 => {
                Some(binding.declarations().collect())
            }
            _ => None,
        };
        uses.take_while(|_| !self.binder.is_cancelled()).filter_map(group).collect()
    }

    /// The trait's member that a member of an `impl` implements.
    pub fn declared_by_trait(self, item: Declaration<'g>) -> Vec<Declaration<'g>> {
        let implemented = holder(item)
            .filter(|it| it.kind == Kind::Implementation)
            .and_then(|block| self.implemented(block));
        let traits = implemented.iter().flat_map(variants).filter_map(Type::declaration);
        traits.flat_map(|of| of.members_named(item.name())).filter(|it| is_alike(*it, item)).collect()
    }

    /// Whether an item is in an `impl` of a trait that we cannot tell, or in a macro that may be called in one.
    fn may_implement_any(self, item: Declaration<'g>) -> bool {
        match holder(item) {
            Some(block) => {
                block.kind == Kind::Implementation
                    && self.implemented(block).is_some_and(|it| it.is_unknown())
            }
            None => item.owner().is_some_and(|it| it.kind == Kind::Signature),
        }
    }

    /// Whether two declarations of one name have one place, so that only `cfg` can keep them apart.
    pub fn are_variants(self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        if one == other || !is_alike(one, other) || one.kind == Kind::Alias || other.kind == Kind::Alias {
            return false;
        }
        match (body_of(one.scope()), body_of(other.scope())) {
            _ if one.scope() == other.scope() => true,
            (Some(ours), Some(theirs)) if ours.kind == Kind::Implementation => {
                theirs.kind == ours.kind && self.are_twins(one, other)
            }
            (Some(ours), Some(theirs)) => {
                ours.name == theirs.name && ours.kind != Kind::Module && self.are_variants(ours, theirs)
            }
            _ => false,
        }
    }

    pub fn twins(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let files = match holder(declaration) {
            Some(_) => self.sources.files_spelling(declaration.name(), declaration.file),
            None => vec![declaration.file],
        };
        let namesakes = files.into_iter().flat_map(|file| file.declarations_named(declaration.name()));
        namesakes.filter(|it| self.are_variants(declaration, *it)).collect()
    }
}
