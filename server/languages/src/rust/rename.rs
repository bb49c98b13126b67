//! Rust's own reasons to refuse a rename, and the file that a module takes along.

use purlin_graph::facts::{Kind, Modifiers, OccurrenceFact, ScopeKind};
use purlin_graph::*;
use purlin_text::RelPath;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::family::holder;
use super::modules::given_paths;
use super::rules::{Resolver, RustRules};
use super::vocabulary::space;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield";

pub fn name_error(name: &str) -> Option<String> {
    let fault = match name {
        "_" => "names nothing",
        _ if KEYWORDS.split_whitespace().any(|keyword| keyword == name) => "is a Rust keyword",
        _ if name.starts_with(|first| first == '_' || is_xid_start(first))
            && name.chars().all(is_xid_continue) =>
        {
            return None;
        }
        _ => "is not a Rust identifier",
    };
    Some(format!("`{name}` {fault}"))
}

impl<'g> RustRules<'g> {
    /// The file that is named after a module.
    fn own_file(&self, module: Declaration<'g>) -> Option<&'g SourceFile> {
        let is_by_name =
            module.kind == Kind::Module && module.members.is_none() && given_paths(module).next().is_none();
        is_by_name.then(|| self.module_files(module).pop())?
    }

    pub fn moved(&self, module: Declaration<'g>, name: &str) -> Option<(RelPath, RelPath)> {
        let from =
            self.own_file(module).filter(|file| file.file_name() != "mod.rs")?.origin().in_project()?;
        Some((from.clone(), RelPath::new(&format!("./{}/{name}.rs", from.directory()))))
    }

    /// Whether other files are found through a folder of the module's name.
    fn has_folder(&self, module: Declaration<'g>) -> bool {
        let loads_files = |it: Declaration<'g>| {
            it.kind == Kind::Module && it.members.is_none() && given_paths(it).next().is_none()
        };
        match self.own_file(module) {
            Some(file) => file.file_name() == "mod.rs" || file.all().any(loads_files),
            None => module
                .file
                .all()
                .any(|it| loads_files(it) && it.lineage().skip(1).any(|owner| owner == module)),
        }
    }
}

impl<'g> Resolver<'_, 'g> {
    pub fn objections(self, family: &Family<'g>, name: &str) -> Vec<Conflict> {
        let objection = |member: &Declaration<'g>| {
            let (kind, message) = self
                .outside_trait(*member)
                .or_else(|| Some((ConflictKind::Reserved, self.reservation(*member, name)?)))?;
            Some(Conflict { place: member.place(), kind, message })
        };
        family.members.iter().filter_map(objection).collect()
    }

    /// A member of an `impl` whose trait we cannot read.
    fn outside_trait(self, item: Declaration<'g>) -> Option<(ConflictKind, String)> {
        let written = holder(item).filter(|it| it.kind == Kind::Implementation)?.supertypes().next()?;
        let message = format!(
            "`{}` must keep the name that the trait `{}` gives it",
            item.name,
            &item.file.text()[written.span.range()]
        );
        self.declared_by_trait(item).is_empty().then_some((ConflictKind::OutsideProject, message))
    }

    fn reservation(self, declaration: Declaration<'g>, new_name: &str) -> Option<String> {
        let name = declaration.name();
        let is_root_function =
            declaration.kind == Kind::Function && declaration.scope().kind == ScopeKind::File;
        let is_program = || {
            self.package(declaration.file).is_none_or(|it| it.library() != declaration.file.path())
                && self.loader(declaration.file).is_none()
        };
        if is_root_function && name == "main" && is_program() {
            Some("a program starts at `main`".to_owned())
        } else if declaration.has(Modifiers::EXTERNAL) {
            Some(format!("the linker knows `{name}` by that name"))
        } else if declaration.kind == Kind::Module && self.has_folder(declaration) {
            Some(format!(
                "the folder `{name}` would have to become `{new_name}`, and a rename moves no folders"
            ))
        } else {
            let is_called_by_serde = matches!(name, "serialize" | "deserialize");
            let files = is_called_by_serde.then(|| self.sources.files_spelling("with", declaration.file))?;
            let is_implied =
                |it: &Occurrence<'g>| it.span.is_empty() && it.name == name && it.base().is_some();
            let mut implied =
                files.into_iter().flat_map(|file| file.all::<OccurrenceFact>()).filter(is_implied);
            let usage =
                implied.find(|it| self.binder.bind(*it).declarations().any(|it| it == declaration))?;
            Some(format!("the attribute at {} calls `{name}` by that name", usage.place()))
        }
    }

    pub fn rivals(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let within = declaration.namespaces;
        let clashes = |it: &Declaration<'g>| match it.kind {
            Kind::Alias if it.annotation.is_none() => {
                let found = self.imported(*it, within & space::ITEMS);
                !found.others.is_empty() || found.instances.iter().any(|it| it.declaration != declaration)
            }
            // A variable that is bound again is the same symbol.
            Kind::Alias => false,
            _ => it.namespaces.intersects(within),
        };
        let mut rivals: Vec<_> = declaration.scope().declared(declaration.name()).filter(clashes).collect();
        rivals.extend(self.twins(declaration));
        // An inherent method hides a trait's, and the compiler says nothing.
        if let Some(block) = holder(declaration).filter(|it| it.kind == Kind::Implementation)
            && let Some(own) = self.self_type(block).declaration().filter(|it| it.file.is_in_project())
        {
            let others = self
                .blocks_for(own)
                .iter()
                .copied()
                .filter(|it| it.supertypes.is_empty() != block.supertypes.is_empty())
                .collect::<Vec<_>>();
            let others = others.into_iter().filter(|it| self.self_type(*it).declaration() == Some(own));
            rivals.extend(
                others
                    .flat_map(|it| it.members_named(declaration.name()))
                    .filter(|it| it.namespaces.intersects(within)),
            );
        }
        rivals
    }
}
