//! The module tree. A module is the scope of a file or of an inline `mod`. The tree is climbed from a
//! file upwards, so that a query parses only the modules on its way.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use purlin_graph::facts::{DeclarationFact, Kind, ScopeKind, Shape, Visibility};
use purlin_graph::*;

use super::project::Package;
use super::rules::RustRules;
use crate::paths::{entries, joined};

/// Only a ring of `#[path]` attributes nests deeper.
const MAX_MODULE_DEPTH: usize = 64;

pub fn is_module(scope: Scope<'_>) -> bool {
    scope.kind == ScopeKind::File || body_of(scope).is_some_and(|owner| owner.kind == Kind::Module)
}

/// The declaration whose members this scope holds. A block has none.
pub fn body_of(scope: Scope<'_>) -> Option<Declaration<'_>> {
    scope.owner().filter(|owner| owner.members == Some(scope.id))
}

pub fn scopes_around(scope: Scope<'_>) -> impl Iterator<Item = Scope<'_>> {
    std::iter::successors(Some(scope), |scope| scope.parent())
}

pub fn module_around(scope: Scope<'_>) -> Scope<'_> {
    scopes_around(scope).find(|scope| is_module(*scope)).unwrap_or(scope)
}

pub fn module_type(module: Scope<'_>) -> Type<'_> {
    body_of(module).map_or(Type::Module(Module::File(module.file)), |inline| Type::named(inline).meta())
}

pub fn as_module<'g>(of: &Type<'g>) -> Option<Scope<'g>> {
    match of {
        Type::Module(Module::File(file)) => file.top_scope(),
        Type::Meta(denoted) => {
            denoted.declaration().filter(|it| it.kind == Kind::Module).and_then(|it| Some(it.at(it.members?)))
        }
        _ => None,
    }
}

/// The paths of a module's `#[path]` attributes, those under `cfg_attr` included.
pub fn given_paths(module: Declaration<'_>) -> impl Iterator<Item = &str> {
    module.each(&module.fact.attributes).filter_map(|attribute| match &attribute.fact.shape {
        Shape::Constant(path) => Some(path.as_str()),
        _ => None,
    })
}

impl<'g> RustRules<'g> {
    pub fn package(&self, file: &'g SourceFile) -> Option<Arc<Package>> {
        let find = || self.project.package_of(self.sources, file.folder());
        self.packages.get(file.folder(), || (!file.is_stub()).then(find).flatten())
    }

    /// The files of a file's package. In the project a target may lie anywhere, so there it is all of them.
    pub fn neighbours(&self, file: &'g SourceFile) -> Rc<[&'g SourceFile]> {
        if file.is_stub() {
            return [file].into();
        }
        let package = self.package(file).filter(|_| !file.is_in_project());
        let folder = package.and_then(|package| Some(package.library().parent()?.to_owned()));
        self.file_lists.get(folder.clone(), || match folder {
            Some(folder) => self.files_under(&folder, MAX_MODULE_DEPTH / 8).into(),
            None => self.sources.project_files().filter(|file| is_rust(file)).collect(),
        })
    }

    fn files_under(&self, folder: &Path, depth: usize) -> Vec<&'g SourceFile> {
        let own =
            self.sources.folder(folder).into_iter().flat_map(Folder::files).filter(|file| is_rust(file));
        let inner = entries(folder).into_iter().filter(|path| depth > 0 && path.is_dir());
        own.chain(inner.flat_map(|path| self.files_under(&path, depth - 1))).collect()
    }

    fn is_target(&self, file: &'g SourceFile) -> bool {
        let by_name = matches!(file.file_name(), "lib.rs" | "main.rs");
        let find = || self.package(file).map_or(by_name, |package| package.has_target(file.path()));
        file.is_stub() || self.targets.get(file, find)
    }

    /// The files that `mod name;` loads: several, if builds differ.
    pub fn module_files(&self, module: Declaration<'g>) -> Vec<&'g SourceFile> {
        let file = module.file;
        let mut inline: Vec<_> = module.lineage().skip(1).filter(|it| it.kind == Kind::Module).collect();
        inline.reverse();
        let below = |base: &Path| {
            inline
                .iter()
                .fold(base.to_owned(), |base, it| joined(&base, given_paths(*it).next().unwrap_or(it.name())))
        };
        // Whether a file owns its folder depends on how it was loaded. Only one of the two can hold the module.
        let bases = [file.path().with_extension(""), file.folder().to_owned()];
        let bases = &bases[usize::from(file.file_name() == "mod.rs" || self.is_target(file))..];
        let find = |bases: &[PathBuf], path: &str| {
            bases.iter().find_map(|base| self.sources.file(&joined(&below(base), path)))
        };
        let given_from = if inline.is_empty() { &bases[bases.len() - 1..] } else { bases };
        let given: Vec<_> = given_paths(module).filter_map(|path| find(given_from, path)).collect();
        if !given.is_empty() {
            return given;
        }
        let in_base = |base: &[PathBuf]| {
            find(base, &format!("{}.rs", module.name))
                .or_else(|| find(base, &format!("{}/mod.rs", module.name)))
        };
        bases.chunks(1).find_map(in_base).into_iter().collect()
    }

    /// The `mod` item that loads a file.
    pub fn loader(&self, file: &'g SourceFile) -> Option<Declaration<'g>> {
        self.loaders.get(file, || {
            if self.is_target(file) {
                return None;
            }
            let named = if file.file_name() == "mod.rs" { file.folder() } else { file.path() };
            let name = named.file_stem()?.to_str()?;
            let loads = |it: &Declaration<'g>| {
                it.kind == Kind::Module
                    && it.members.is_none()
                    && it.file != file
                    && self.module_files(*it).contains(&file)
            };
            let top =
                self.package(file).map_or(self.sources.root().to_owned(), |package| package.folder.clone());
            let folders = file.folder().ancestors().take_while(|folder| folder.starts_with(&top));
            let above = folders.flat_map(|folder| {
                let inside = self.sources.folder(folder).into_iter().flat_map(Folder::files);
                self.sources.file(&folder.with_extension("rs")).into_iter().chain(inside)
            });
            let mut above = above
                .filter(|it| is_rust(it) && follows(it.text(), "mod", name))
                .flat_map(|it| it.declarations_named(name));
            above.find(loads).or_else(|| {
                let quoted = format!("{}\"", file.file_name());
                let neighbours = self.neighbours(file);
                let others = neighbours
                    .iter()
                    .filter(|it| it.text().contains(&quoted) || follows(it.text(), "mod", name));
                others.flat_map(|it| it.all::<DeclarationFact>()).find(loads)
            })
        })
    }

    pub fn parent(&self, module: Scope<'g>) -> Option<Scope<'g>> {
        body_of(module).or_else(|| self.loader(module.file)).map(|item| module_around(item.scope()))
    }

    /// The module around a scope, then those around it.
    pub fn ancestors(&self, scope: Scope<'g>) -> impl Iterator<Item = Scope<'g>> {
        std::iter::successors(Some(module_around(scope)), |module| self.parent(*module))
            .take(MAX_MODULE_DEPTH)
    }

    /// A file that nothing is seen to load, such as an included one, is taken to be the library's.
    pub fn crate_root(&self, scope: Scope<'g>) -> Scope<'g> {
        let top = self.ancestors(scope).last().unwrap_or(scope);
        let library = || self.sources.file(&self.package(top.file)?.library())?.top_scope();
        if self.is_target(top.file) { top } else { library().unwrap_or(top) }
    }

    /// `false` only on evidence: a scope whose place in its crate is unknown sees everything.
    pub fn is_visible(&self, declaration: Declaration<'g>, from: Scope<'g>) -> bool {
        let home = module_around(declaration.scope());
        let within = match declaration.visibility {
            Visibility::Public => return true,
            _ if home == module_around(from) => return true,
            _ if declaration.file.is_stub() => return false,
            _ if declaration.file.is_in_project() != from.file.is_in_project() => return false,
            Visibility::Private => home,
            Visibility::Protected => self.parent(home).unwrap_or(home),
            Visibility::Unit => self.crate_root(home),
        };
        let is_placed = |scope| self.ancestors(scope).last().is_some_and(|top| self.is_target(top.file));
        // A file outside `src` may be loaded by several crates, of which we know one.
        let is_shared = |scope: Scope<'g>| {
            scope != self.crate_root(scope) && !scope.file.path().iter().any(|it| it == "src")
        };
        self.ancestors(from).any(|module| module == within)
            || !is_placed(from)
            || !is_placed(home)
            || (declaration.visibility != Visibility::Private && is_shared(home))
    }

    /// The crate's name, then those of the modules down to a file.
    pub fn module_path(&self, file: &'g SourceFile) -> Vec<String> {
        let modules = file.top_scope().into_iter().flat_map(|scope| self.ancestors(scope));
        let items = modules.filter_map(|module| body_of(module).or_else(|| self.loader(module.file)));
        let mut path: Vec<_> = items.map(|item| item.name.to_string()).collect();
        path.extend(self.package(file).map(|package| package.crate_name()));
        path.reverse();
        path
    }
}

fn is_rust(file: &SourceFile) -> bool {
    file.file_name().ends_with(".rs")
}

/// Whether `name` stands right after `keyword` somewhere in the text.
pub fn follows(text: &str, keyword: &str, name: &str) -> bool {
    word_offsets(text, name).any(|at| text[..at].trim_end_matches("r#").trim_end().ends_with(keyword))
}
