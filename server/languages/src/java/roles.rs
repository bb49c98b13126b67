//! The parts that Java's declarations play.

use purlin_graph::facts::{Modifiers, Visibility};
use purlin_graph::*;

use super::family::can_override;
use super::hierarchy::Unseen;
use super::rules::JavaRules;
use super::vocabulary::*;
use crate::fit::Fit;

impl<'g> Roles<'g> for JavaRules<'g> {
    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g> {
        let ancestry = self.with(binder).ancestry(of);
        let types = ancestry.classes.iter().skip(1).map(|it| it.declaration).collect();
        Ancestors { types, has_unseen: ancestry.unseen != Unseen::Nothing }
    }

    fn overridden(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some(class) = member.owner().filter(|_| can_override(member)) else { return Vec::new() };
        self.with(binder).same_methods(class, member).into_iter().map(|it| it.0).collect()
    }

    fn must_override(&self, member: Declaration<'g>) -> bool {
        member.has(OVERRIDES)
    }

    fn is_required(&self, _: &Binder<'g>, member: Declaration<'g>) -> bool {
        member.kind == Kind::Method && member.has(Modifiers::ABSTRACT)
    }

    fn is_concrete(&self, _: &Binder<'g>, of: Declaration<'g>) -> bool {
        // An enum may leave a method to the bodies of its constants.
        let has_bodies = of.kind == Kind::Enum
            && of.members().any(|it| it.members().next().is_some() || it.has(Modifiers::ABSTRACT));
        of.kind != Kind::Interface && !of.has(Modifiers::ABSTRACT) && !has_bodies
    }

    fn provides(&self, binder: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool> {
        let query = self.with(binder);
        let written =
            query.same_methods(of, required).into_iter().filter(|it| !it.0.has(Modifiers::ABSTRACT));
        match written.map(|(_, fit)| fit).max() {
            Some(Fit::Yes) => Some(true),
            None if matches!(query.ancestry(of).unseen, Unseen::Nothing | Unseen::Stubbed) => Some(false),
            _ => None,
        }
    }

    fn exposure(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Exposure {
        let is_open = matches!(declaration.visibility, Visibility::Public | Visibility::Protected);
        match declaration.name() {
            "main" if declaration.kind == Kind::Method && declaration.has(Modifiers::STATIC) => {
                Exposure::Start
            }
            _ if declaration.has(OVERRIDES) && self.overridden(binder, declaration).is_empty() => {
                Exposure::Implicit
            }
            _ if declaration.owner().is_some_and(|it| it.has(ANNOTATION)) => Exposure::Implicit,
            "setUp" | "tearDown" if self.is_test_file(declaration.file) => Exposure::Registered,
            _ if is_open && !self.is_test_file(declaration.file) => Exposure::Public,
            _ => Exposure::Internal,
        }
    }

    fn is_test_file(&self, file: &'g SourceFile) -> bool {
        ["Test.java", "Tests.java", "IT.java"].iter().any(|it| file.file_name().ends_with(it))
            || file.origin().to_string().split('/').any(|it| matches!(it, "test" | "tests"))
    }
}
