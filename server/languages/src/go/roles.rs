//! The parts that Go's declarations play.

use purlin_graph::facts::Modifiers;
use purlin_graph::*;

use super::is_exported;
use super::packages::is_test;
use super::rules::GoRules;

impl<'g> Roles<'g> for GoRules<'g> {
    fn holder(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Option<Declaration<'g>> {
        GoRules::holder(self, binder, member).filter(|it| it.kind.is_type())
    }

    /// The interfaces that an interface includes.
    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g> {
        let mut has_unseen = false;
        let included = |it: Declaration<'g>| {
            let included: Vec<_> = it.supertypes().map(|it| binder.denoted(it).declaration()).collect();
            has_unseen |= included.contains(&None);
            included.into_iter().flatten().filter(|it| it.kind == Kind::Interface).collect()
        };
        let types = Family::closure(of, included).members.split_off(1);
        Ancestors { types, has_unseen }
    }

    fn overridden(&self, _: &Binder<'g>, _: Declaration<'g>) -> Vec<Declaration<'g>> {
        Vec::new()
    }

    fn is_structural(&self, _: &Binder<'g>, of: Declaration<'g>) -> bool {
        of.kind == Kind::Interface
    }

    fn is_concrete(&self, binder: &Binder<'g>, of: Declaration<'g>) -> bool {
        of.kind.is_type() && self.interface(binder, &Type::named(of)).is_none()
    }

    fn provides(&self, binder: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool> {
        match self.select(binder, &Type::named(of), required.name(), required.file) {
            Binding::Declarations(found) => Some(found.iter().any(|it| {
                it.declaration.kind == Kind::Method && self.same_signature(binder, it, &required.into())
            })),
            Binding::Unknown(Cause::NoSuchMember) => Some(false),
            _ => None,
        }
    }

    fn exposure(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Exposure {
        let is_program = declaration.file.facts().unit == "main";
        let is_top_level = declaration.owner.is_none() && declaration.kind != Kind::Method;
        match declaration.name() {
            "main" if is_top_level && is_program => Exposure::Start,
            "init" | "TestMain" if is_top_level => Exposure::Registered,
            name if !is_exported(name) || is_test(declaration.file) => Exposure::Internal,
            _ if is_program && is_top_level => Exposure::Internal,
            _ => Exposure::Public,
        }
    }

    fn is_test_file(&self, file: &'g SourceFile) -> bool {
        is_test(file) || file.origin().to_string().split('/').any(|it| it == "testdata")
    }

    fn passes_receiver(
        &self,
        binder: &Binder<'g>,
        _: Expression<'g>,
        name: Occurrence<'g>,
        method: Declaration<'g>,
    ) -> bool {
        let is_method = method.receiver.is_some() || method.has(Modifiers::ABSTRACT);
        is_method && name.base().is_some_and(|base| matches!(binder.type_of(base), Type::Meta(_)))
    }
}
