//! The parts that C#'s declarations play.

use purlin_graph::facts::{Modifiers, Role, Shape, Visibility};
use purlin_graph::*;

use super::extensions::takes_receiver;
use super::family::{can_be_tied, is_contract};
use super::names::scopes_around;
use super::rename::{is_entry_point, is_known_to_the_compiler};
use super::rules::CSharpRules;
use super::vocabulary::*;
use crate::fit::Fit;

impl<'g> Roles<'g> for CSharpRules<'g> {
    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g> {
        let ancestry = self.with(binder).ancestry(of);
        let types = ancestry.all().skip(1).flat_map(|it| self.parts(it.declaration).to_vec()).collect();
        Ancestors {
            types,
            has_unseen: !ancestry.unseen_classes.is_empty() || !ancestry.unseen_interfaces.is_empty(),
        }
    }

    fn overridden(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let query = self.with(binder);
        let above = |lower: Declaration<'g>| {
            let class = lower.owner().filter(|_| can_be_tied(lower));
            let ties =
                class.map(|it| query.ties(self.main_part(it), lower.name()).to_vec()).unwrap_or_default();
            ties.into_iter().filter(|it| it[0] == lower).map(|it| it[1]).collect()
        };
        Family::closure(member, above).members.split_off(1)
    }

    fn must_override(&self, member: Declaration<'g>) -> bool {
        member.modifiers.intersects(OVERRIDE | EXPLICIT)
    }

    fn is_required(&self, _: &Binder<'g>, member: Declaration<'g>) -> bool {
        member.has(Modifiers::ABSTRACT) && is_contract(member)
    }

    /// A type in several parts is judged once.
    fn is_concrete(&self, _: &Binder<'g>, of: Declaration<'g>) -> bool {
        of.kind != Kind::Interface
            && self.main_part(of) == of
            && !self.parts(of).iter().any(|it| it.has(Modifiers::ABSTRACT))
    }

    fn provides(&self, binder: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool> {
        let (query, holder) = (self.with(binder), self.main_part(required.owner()?));
        let ancestry = query.ancestry(of);
        let is_provided = |version: &Instance<'g>| {
            let required = version.part(required);
            if holder.kind == Kind::Interface {
                let mut providers =
                    std::iter::once(of).chain(ancestry.interfaces.iter().map(|it| it.declaration));
                return providers.any(|it| !query.implementations(it, &required).is_empty());
            }
            ancestry.classes.iter().take_while(|it| it.declaration != holder).any(|class| {
                let mut overrides = query
                    .declared(class.declaration, required.declaration.name())
                    .into_iter()
                    .filter(|it| it.has(OVERRIDE));
                overrides.any(|it| query.same_signature(&class.part(it), &required) != Fit::No)
            })
        };
        let has_all = ancestry.all().filter(|it| it.declaration == holder).all(is_provided);
        (has_all || ancestry.unseen_classes.is_empty()).then_some(has_all)
    }

    fn exposure(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Exposure {
        let is_open = self
            .parts(declaration)
            .iter()
            .any(|it| matches!(it.visibility, Visibility::Public | Visibility::Protected));
        let is_static_constructor =
            declaration.kind == Kind::Constructor && declaration.has(Modifiers::STATIC);
        match declaration.name() {
            name if is_entry_point(declaration, name) => Exposure::Start,
            _ if is_known_to_the_compiler(declaration) => Exposure::Registered,
            _ if is_static_constructor
                || (self.must_override(declaration) && self.overridden(binder, declaration).is_empty()) =>
            {
                Exposure::Implicit
            }
            _ if is_open && !self.is_test_file(declaration.file) => Exposure::Public,
            _ => Exposure::Internal,
        }
    }

    fn is_test_file(&self, file: &'g SourceFile) -> bool {
        let is_for_tests = |name: &str| {
            let last = name.rsplit('.').next().unwrap_or(name);
            last.eq_ignore_ascii_case("test") || last.eq_ignore_ascii_case("tests") || last.ends_with("Tests")
        };
        let mut units = self.project.units_of(file).peekable();
        (units.peek().is_some() && units.all(|it| it.manifest.is_for_tests()))
            || file.origin().to_string().trim_end_matches(".cs").split('/').any(is_for_tests)
    }

    /// A generator may declare anything in a partial type, and a namespace that is not installed may extend any type.
    fn may_be_built_in(&self, site: Occurrence<'g>) -> bool {
        let is_missing = |it: Expression<'g>| matches!(&it.shape, Shape::Import(path) if self.namespace_from(site.file, path).is_none());
        scopes_around(site).filter_map(Scope::owner).any(|it| it.has(PARTIAL))
            || (site.base().is_some() && site.role == Role::Call && site.file.all().any(is_missing))
    }

    fn passes_receiver(
        &self,
        binder: &Binder<'g>,
        _: Expression<'g>,
        name: Occurrence<'g>,
        method: Declaration<'g>,
    ) -> bool {
        takes_receiver(method) && name.base().is_none_or(|it| matches!(binder.type_of(it), Type::Meta(_)))
    }
}
