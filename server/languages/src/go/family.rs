//! Which declarations must keep one name.
//!
//! Go never says that a type implements an interface, and tying together every method that fits
//! would make all `Close` methods one family. So a match of shapes is only a candidate. It is settled
//! by looking for a conversion in the packages that can see both types, and the search stops as soon
//! as no candidate is open. The fields of structs that convert to each other are tied the same way.

mod beyond_root;
mod conversions;
mod outside;
mod settling;

use purlin_graph::facts::{Kind, Modifiers, OccurrenceFact, Role};
use purlin_graph::*;

pub use outside::{Importers, OutsideIndex};

use super::is_exported;
use super::rules::GoRules;
use super::structure::same_symbol;
use settling::Settling;

impl<'g> GoRules<'g> {
    pub fn family_of(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        let mut family = Family::closure(declaration, |member| self.bound_by_declaration(binder, member));
        if !declaration.file.is_in_project() {
            return family;
        }
        if family.members.iter().any(|member| matches!(member.kind, Kind::Method | Kind::Field)) {
            let settling = Settling::new(self, binder, declaration);
            family = match is_exported(declaration.name()) {
                true => self.reading_ahead(declaration, || settling.run()),
                false => settling.run(),
            };
        }
        family.gaps.extend(self.use_beyond_root(declaration));
        family.gaps.extend(family.members.iter().filter_map(|member| self.example_named_after(*member)));
        if family.members.iter().any(|member| member.has(Modifiers::ABSTRACT)) {
            family.implementations =
                family.members.iter().filter(|it| !it.has(Modifiers::ABSTRACT)).copied().collect();
        }
        family
    }

    /// The ties that need no conversion: build variants, a type and the fields that embed it, and
    /// the same method of two interfaces that a third one joins.
    fn bound_by_declaration(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        if !member.file.is_in_project() {
            return Vec::new();
        }
        let mut tied = self.variants(binder, member);
        if member.has(Modifiers::EMBEDDED) {
            tied.extend(embedded_type(binder, member));
        } else if member.kind.is_type() || member.kind == Kind::TypeAlias {
            let fields = self.namesakes(member).into_iter().filter(|field| field.has(Modifiers::EMBEDDED));
            tied.extend(fields.filter(|field| embedded_type(binder, *field).contains(&member)));
        } else if member.has(Modifiers::ABSTRACT) {
            for carrier in
                self.carriers(binder, member).iter().filter(|it| self.interface(binder, it).is_some())
            {
                tied.extend(self.select(binder, carrier, member.name(), member.file).declarations());
            }
        }
        tied
    }

    /// The project's files that could spell a declaration's name and do.
    pub fn files_naming(&self, declaration: Declaration<'g>) -> Vec<&'g SourceFile> {
        let name = declaration.name();
        let is_in_reach = |file: &&SourceFile| match declaration.is_local() {
            true => *file == declaration.file,
            false => is_exported(name) || file.folder() == declaration.file.folder(),
        };
        let files = self.project_files();
        Sources::lower_where(files.filter(is_in_reach), |file| file.spells(name))
    }

    fn namesakes(&self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.files_naming(declaration)
            .into_iter()
            .flat_map(|file| file.declarations_named(declaration.name()))
            .collect()
    }

    /// The types that have a member: the one that declares it, and those that embed or copy that one.
    pub fn carriers(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Type<'g>> {
        let Some(holder) = self.holder(binder, member) else { return Vec::new() };
        let all = Family::closure(holder, |carrier| self.types_built_on(binder, carrier));
        all.members.into_iter().map(|carrier| binder.declared_type(carrier).denoted()).collect()
    }

    fn types_built_on(&self, binder: &Binder<'g>, base: Declaration<'g>) -> Vec<Declaration<'g>> {
        if base.name.is_empty() {
            return Vec::new();
        }
        let name = base.name();
        let files = self.project_files();
        let near = files.filter(|file| is_exported(name) || file.folder() == base.file.folder());
        let candidates = Sources::lower_where(near, |file| {
            file.spells(name) && super::scanner::may_build_on(file.text(), name)
        });
        let uses = candidates.into_iter().flat_map(|file| file.all::<OccurrenceFact>());
        let uses = uses.filter(|it| it.name == name && it.role == Role::Reference);
        let builder = |occurrence: Occurrence<'g>| {
            let owner = occurrence.owner().filter(|it| it.kind.is_type() || it.kind == Kind::TypeAlias)?;
            binder.bind(occurrence).declarations().any(|found| same_symbol(found, base)).then_some(owner)
        };
        uses.filter_map(builder).collect()
    }
}

/// The type, or alias, that an embedded field is named after.
fn embedded_type<'g>(binder: &Binder<'g>, field: Declaration<'g>) -> Vec<Declaration<'g>> {
    let token =
        field.file.all::<OccurrenceFact>().find(|it| it.span == field.span() && it.role != Role::Declaration);
    token.map(|name| binder.bind(name).declarations().collect()).unwrap_or_default()
}
