//! Which declarations must keep one name.
//!
//! Go never says that a type implements an interface, and tying together every method that fits
//! would make all `Close` methods one family. So a match of shapes is only a candidate. It is settled
//! by looking for a conversion in the packages that can see both types, and the search stops as soon
//! as no candidate is open. The fields of structs that convert to each other are tied the same way.

mod beyond_root;
mod conversions;
mod embedding;
mod outside;
mod settling;

use purlin_graph::facts::{Kind, Modifiers};
use purlin_graph::*;

pub use embedding::Embedding;
pub use outside::{Importers, OutsideIndex};

use super::is_exported;
use super::rules::GoRules;
use settling::Settling;

impl<'g> GoRules<'g> {
    pub fn family_of(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        let embedding = Embedding::new(self, binder);
        let mut family = Family::closure(declaration, |member| embedding.ties(member));
        if !declaration.file.is_in_project() {
            return family;
        }
        if family.members.iter().any(|member| matches!(member.kind, Kind::Method | Kind::Field)) {
            let settling = Settling::new(self, binder, &embedding, declaration);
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
}
