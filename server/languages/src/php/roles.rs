//! The parts that PHP's declarations play.

use purlin_graph::facts::{Modifiers, Visibility};
use purlin_graph::*;

use super::rename::is_hook;
use super::rules::PhpRules;
use super::vocabulary::*;

impl<'g> Roles<'g> for PhpRules<'g> {
    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g> {
        let ancestry = self.with(binder).ancestry(of);
        let types = ancestry.classes.iter().skip(1).map(|it| it.declaration).collect();
        Ancestors { types, has_unseen: ancestry.is_open() }
    }

    fn overridden(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.with(binder).overridden(member)
    }

    fn must_override(&self, member: Declaration<'g>) -> bool {
        member.has(OVERRIDES)
    }

    fn is_concrete(&self, _: &Binder<'g>, of: Declaration<'g>) -> bool {
        matches!(of.kind, Kind::Class | Kind::Enum) && !of.has(Modifiers::ABSTRACT)
    }

    fn provides(&self, binder: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool> {
        let ancestry = self.with(binder).ancestry(of);
        let mut members = ancestry
            .classes
            .iter()
            .flat_map(|it| self.own_members(it.declaration, required.name(), FUNCTIONS));
        // PHP writes the methods of an enum's own interfaces.
        let is_written = of.kind == Kind::Enum && required.file.is_stub() && required.has(Modifiers::STATIC);
        let is_provided =
            is_written || members.any(|it| !it.modifiers.intersects(Modifiers::ABSTRACT | VIRTUAL));
        (is_provided || !ancestry.is_open()).then_some(is_provided)
    }

    fn exposure(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Exposure {
        let is_hidden = declaration.visibility == Visibility::Private || self.is_test_file(declaration.file);
        match () {
            () if declaration.has(VIRTUAL)
                || (is_hook(declaration) && declaration.kind != Kind::Constructor) =>
            {
                Exposure::Implicit
            }
            () if is_hidden => Exposure::Internal,
            () => Exposure::Public,
        }
    }

    fn is_test_file(&self, file: &'g SourceFile) -> bool {
        file.file_name().ends_with("Test.php")
            || file.origin().to_string().split('/').any(|it| matches!(it, "test" | "tests" | "Tests"))
    }
}
