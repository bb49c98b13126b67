//! The parts that the declarations of C and C++ play.

use purlin_graph::facts::{Modifiers, Visibility};
use purlin_graph::*;

use super::homes::Home;
use super::includes::{USES_NAMESPACES, is_internal, is_standard};
use super::rename::ENTRY_POINTS;
use super::rules::CRules;
use super::types::plain;

use super::vocabulary::*;
use crate::fit::Fit;

impl<'g> Roles<'g> for CRules<'g> {
    fn holder(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Option<Declaration<'g>> {
        match self.with(binder).home(member) {
            _ if member.kind == Kind::Variant => member.owner(),
            Home::Class(class) => Some(class),
            _ => None,
        }
    }

    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g> {
        if !is_definition(of) {
            return Ancestors::default();
        }
        let ancestry = self.with(binder).ancestry(&of.into());
        Ancestors {
            types: ancestry.bases.iter().map(|it| it.declaration).collect(),
            has_unseen: ancestry.unseen.is_some(),
        }
    }

    fn overridden(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.with(binder).overridden(member).iter().map(|it| it.0).collect()
    }

    fn announcements(&self, binder: &Binder<'g>, definition: Declaration<'g>) -> Vec<Declaration<'g>> {
        let may_be_announced = is_definition(definition)
            && !matches!(definition.kind, Kind::Macro | Kind::Module | Kind::Variant);
        if may_be_announced { self.with(binder).announcements(definition) } else { Vec::new() }
    }

    fn must_override(&self, member: Declaration<'g>) -> bool {
        member.has(flag::OVERRIDE)
    }

    fn is_required(&self, _: &Binder<'g>, member: Declaration<'g>) -> bool {
        member.has(Modifiers::ABSTRACT) && !member.name.starts_with('~')
    }

    /// C++ has no word for it. A class is taken to be meant as abstract if it adds a pure method, or if
    /// another derives from it.
    fn is_concrete(&self, binder: &Binder<'g>, of: Declaration<'g>) -> bool {
        let files = self.sources.files_spelling(of.name(), of.file);
        let mut classes = files
            .into_iter()
            .flat_map(SourceFile::all::<facts::DeclarationFact>)
            .filter(|it| !it.supertypes.is_empty());
        !of.members().any(|it| it.has(Modifiers::ABSTRACT))
            && !classes.any(|it| self.with(binder).derives(it, of))
    }

    fn provides(&self, binder: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool> {
        let query = self.with(binder);
        let ancestry = query.ancestry(&of.into());
        let classes: Vec<_> =
            [of].into_iter().chain(ancestry.bases.iter().map(|it| it.declaration)).collect();
        let methods = classes
            .iter()
            .flat_map(|it| it.members_named(required.name()))
            .filter(|it| !it.has(Modifiers::ABSTRACT));
        let fits =
            methods.flat_map(|it| query.overridden(it).to_vec()).filter(|it| it.0 == required).map(|it| it.1);
        let has_macros = |class: &Declaration<'g>| {
            let mut invocations =
                class.members.into_iter().flat_map(|it| class.each(&class.at(it).fact.globs));
            invocations
                .any(|it| word_offsets(&it.file.text()[it.span.range()], required.name()).next().is_some())
        };
        match fits.max() {
            Some(Fit::Yes) => Some(true),
            None if ancestry.unseen.is_none() && !classes.iter().any(has_macros) => Some(false),
            _ => None,
        }
    }

    fn exposure(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Exposure {
        let (query, name) = (self.with(binder), declaration.name());
        let all = [vec![declaration], self.announcements(binder, declaration)].concat();
        let is_special = name.starts_with('~') || is_operator(declaration);
        let has_constructor =
            |class: Declaration<'g>| class.members_named(class.name()).any(|it| it.kind == Kind::Constructor);
        match declaration.kind {
            Kind::Function if ENTRY_POINTS.contains(&name) => Exposure::Start,
            _ if declaration.has(flag::SPECIALISED)
                || all.iter().any(|it| it.has(flag::OVERRIDE) && query.overridden(*it).is_empty()) =>
            {
                Exposure::Implicit
            }
            kind if kind.is_callable() && (is_special || query.is_called_by_protocol(declaration)) => {
                Exposure::Implicit
            }
            // Its constructor runs when the program starts.
            Kind::Variable
                if plain(&binder.declared_type(declaration)).declaration().is_some_and(has_constructor) =>
            {
                Exposure::Implicit
            }
            _ if self.is_test_file(declaration.file) => Exposure::Internal,
            _ if all.iter().any(|it| it.attached_to.is_none() && it.visibility == Visibility::Private) => {
                Exposure::Internal
            }
            _ if all.iter().any(|it| is_header(it.file)) => Exposure::Public,
            Kind::Function if declaration.has(flag::EXTERN_C) && !is_internal(declaration) => {
                Exposure::Public
            }
            _ => Exposure::Internal,
        }
    }

    fn is_test_file(&self, file: &'g SourceFile) -> bool {
        let path = file.origin().to_string();
        is_test_name(file.file_name())
            || path.split('/').any(|it| matches!(it, "test" | "tests" | "unittest" | "unittests"))
    }

    /// The compiler, or a header that cannot be read, may declare anything.
    fn may_be_built_in(&self, site: Occurrence<'g>) -> bool {
        let is_unread = |file: &'g SourceFile, note: &&str| match note.chars().nth(1) {
            _ if *note == USES_NAMESPACES => true,
            _ if !note.starts_with(['"', '<']) => false,
            Some(first) if is_standard(note) && first.is_lowercase() => self.project.system.is_empty(),
            _ => self.headers(file, note, true).is_empty(),
        };
        let closure = self.closure(site.file, false);
        looks_like_macro(site.name())
            || closure.files.iter().any(|file| self.notes(file).iter().any(|it| is_unread(file, it)))
    }
}
