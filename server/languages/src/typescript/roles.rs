//! The parts that this language's declarations play.

use purlin_graph::facts::{Modifiers, OccurrenceFact, Role, Visibility};
use purlin_graph::*;

use super::names::is_global;
use super::rules::ScriptRules;
use super::selection::{Selection, is_catch_all, is_universal};
use super::vocabulary::*;

impl<'g> Roles<'g> for ScriptRules<'g> {
    fn holder(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Option<Declaration<'g>> {
        Some(self.with(binder).holder(member)?.0)
    }

    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g> {
        let above = self.with(binder).lineage(&Type::named(of));
        let above = above.get(1..).filter(|_| !is_literal(of)).unwrap_or_default();
        let has_unseen = above.iter().any(|it| matches!(it, Type::Unknown(_) | Type::Foreign(..)));
        Ancestors { types: above.iter().filter_map(Type::declaration).collect(), has_unseen }
    }

    fn overridden(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let mut overridden = self.with(binder).overridden(member);
        overridden.retain(|it| !is_catch_all(*it));
        overridden
    }

    fn is_structural(&self, _: &Binder<'g>, of: Declaration<'g>) -> bool {
        of.kind == Kind::Interface
    }

    fn is_required(&self, _: &Binder<'g>, member: Declaration<'g>) -> bool {
        let has_no_body = || member.scope().declared(member.name()).all(|it| it.has(Modifiers::ABSTRACT));
        let requires = |holder: Declaration<'g>| {
            // A script has only the tag `@abstract`, which its class need not repeat.
            let may_require =
                holder.has(Modifiers::ABSTRACT) || super::is_javascript(holder.file.file_name());
            holder.kind == Kind::Interface || (may_require && has_no_body())
        };
        !member.has(Modifiers::OPTIONAL) && member.owner().is_some_and(requires)
    }

    fn is_concrete(&self, binder: &Binder<'g>, of: Declaration<'g>) -> bool {
        let is_abstract = of.has(Modifiers::ABSTRACT) || of.members().any(|it| self.is_required(binder, it));
        is_literal(of) || (of.kind == Kind::Class && !is_abstract)
    }

    fn provides(&self, binder: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool> {
        let is_written = |it: &Declaration<'g>| {
            is_universal(*it)
                || it.owner().is_none_or(|it| it.kind == Kind::Interface)
                || !self.is_required(binder, *it)
        };
        match self.with(binder).select(&Type::named(of), required.name()) {
            found if found.is_named() => Some(found.declarations().iter().any(is_written)),
            Selection::Absent | Selection::Found(_) => Some(false),
            Selection::Outside | Selection::Unknown(_) => None,
        }
    }

    fn exposure(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Exposure {
        let is_passed_on = || {
            let mut tokens = declaration.file.all::<OccurrenceFact>();
            tokens.any(|it| it.role == Role::Import && it.name == declaration.name && it.base().is_none())
        };
        let is_open = match self.holder(binder, declaration) {
            Some(holder) if is_literal(holder) => return Exposure::Implicit,
            Some(_) => declaration.visibility != Visibility::Private,
            None => {
                declaration.has(EXPORTED)
                    || is_global(declaration)
                    || is_member(declaration)
                    || is_passed_on()
            }
        };
        if is_open && !self.is_test_file(declaration.file) { Exposure::Public } else { Exposure::Internal }
    }

    fn is_test_file(&self, file: &'g SourceFile) -> bool {
        file.file_name().split('.').skip(1).any(|it| matches!(it, "test" | "spec"))
            || file
                .origin()
                .to_string()
                .split('/')
                .any(|it| matches!(it, "test" | "tests" | "__tests__" | "__mocks__"))
    }
}
