//! Names at the top level: a package's own, those that it imports, and the predeclared ones.

use std::path::Path;
use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Kind, Namespaces, Role, ScopeId};
use purlin_graph::*;

use super::rules::GoRules;
use super::{builds, is_exported, scanner, stubs};

pub fn is_test(file: &SourceFile) -> bool {
    file.file_name().ends_with("_test.go")
}

pub fn same_package(a: &SourceFile, b: &SourceFile) -> bool {
    a == b || (a.folder() == b.folder() && a.facts().unit == b.facts().unit && !a.is_stub())
}

fn is_ignored(file: &SourceFile) -> bool {
    builds::is_ignored(file.facts().condition.as_deref())
}

/// The name that a package most likely has, by the conventions for import paths.
pub fn guessed_name(path: &str) -> &str {
    let is_version =
        |segment: &&str| segment.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|segment| !is_version(segment)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}

/// The files of a folder that others can see: the project's tests may be, outside tests never are.
pub fn files_of(folder: &Folder) -> impl Iterator<Item = &SourceFile> {
    folder
        .files()
        .filter(|file| file.file_name().ends_with(".go") && (file.is_in_project() || !is_test(file)))
}

impl<'g> GoRules<'g> {
    /// The variants that fit the build of `from` go first, and among them those of the usual build.
    pub fn order_variants(&self, variants: &mut [Instance<'g>], from: &'g SourceFile) {
        if variants.len() > 1 {
            variants.sort_by_cached_key(|variant| {
                let file = variant.declaration.file;
                (file != from, !self.can_share_a_build(file, from), !builds::is_default(file))
            });
        }
    }

    /// The project's Go files, without those of its other languages.
    pub fn project_files(&self) -> impl Iterator<Item = &'g SourceFile> + use<'g> {
        self.sources.project_files().filter(|file| file.file_name().ends_with(".go"))
    }

    pub fn package(&self, from: &'g Path, path: &str) -> Type<'g> {
        self.imports.get((from, path.to_owned()), || {
            let installed = self.project.resolve(self.sources, from, path).map(Module::Folder);
            let module = installed.or_else(|| stubs::package(self.sources, path).map(Module::File));
            module.map_or_else(|| Type::foreign(path), Type::Module)
        })
    }

    fn declared_in_folder(&self, folder: &'g Path, name: &'g str) -> Rc<[Declaration<'g>]> {
        self.top_level.get((folder, name), || self.search_folder(folder, name, |file| file.may_declare(name)))
    }

    /// Kept apart, so that finding the type `Header` does not parse every file with a method `Header`.
    fn methods_in_folder(&self, folder: &'g Path, name: &'g str) -> Rc<[Declaration<'g>]> {
        let may_declare =
            |file: &SourceFile| file.may_spell(name) && scanner::may_declare_method(file.text(), name);
        self.methods.get((folder, name), || self.search_folder(folder, name, may_declare))
    }

    fn search_folder(
        &self,
        folder: &'g Path,
        name: &'g str,
        may_declare: impl Fn(&SourceFile) -> bool + Sync,
    ) -> Rc<[Declaration<'g>]> {
        let files = self.sources.folder(folder).into_iter().flat_map(files_of);
        let declaring = Sources::lower_where(files, may_declare);
        declaring.into_iter().flat_map(|file| file.declared_in(ScopeId::FILE, name)).collect()
    }

    /// What the package of `file` declares under a name in one namespace, as that file sees it.
    pub fn in_package(
        &self,
        file: &'g SourceFile,
        name: &'g str,
        namespaces: Namespaces,
    ) -> Vec<Declaration<'g>> {
        let all = if file.is_stub() {
            file.declared_in(ScopeId::FILE, name).collect()
        } else if namespaces == Namespaces::METHODS {
            self.methods_in_folder(file.folder(), name)
        } else {
            self.declared_in_folder(file.folder(), name)
        };
        let is_wanted =
            |it: &&Declaration<'g>| it.kind != Kind::Alias && it.namespaces.intersects(namespaces);
        let mut found: Vec<_> =
            all.iter().filter(is_wanted).filter(|it| same_package(it.file, file)).copied().collect();
        // An ignored file is a program of its own: others do not see it, and its own names come first.
        let has_its_own = is_ignored(file) && found.iter().any(|it| it.file == file);
        found.retain(|it| it.file == file || !(has_its_own || is_ignored(it.file)));
        found
    }

    /// A name that no block declares.
    pub fn global(&self, binder: &Binder<'g>, scope: Scope<'g>, name: Occurrence<'g>) -> Binding<'g> {
        if !name.namespaces.intersects(Namespaces::ORDINARY) {
            return Binding::Unknown(Cause::Undefined);
        }
        let mut own: Vec<_> = self
            .in_package(name.file, name.name(), name.namespaces)
            .into_iter()
            .map(Instance::from)
            .collect();
        self.order_variants(&mut own, name.file);
        let dot_imported =
            || scope.each(&scope.fact.globs).map(|module| binder.member(&binder.type_of(module), name));
        let imported = Binding::to(scope.declared(name.name()).filter(|it| it.kind == Kind::Alias));
        // A name can be both an import and the package's own only in different builds.
        if imported.is_some() {
            own.retain(|it| self.can_share_a_build(it.declaration.file, name.file));
        }
        Binding::to(own)
            .or(imported)
            .or_else(|| dot_imported().find(|binding| !binding.instances().is_empty()))
            .or_else(|| Binding::to(self.builtin(name.name())))
            .or_else(|| {
                Binding::to(
                    imports_of(name.file).find(|import| self.real_name(binder, *import) == Some(name.name())),
                )
            })
            .unwrap_or_else(|| match dot_imported().any(|binding| binding == Binding::Foreign) {
                true => Binding::Unknown(Cause::MissingDependency),
                false => Binding::Unknown(Cause::Undefined),
            })
    }

    /// The name that an imported package gives itself, which need not be its folder's.
    fn real_name(&self, binder: &Binder<'g>, import: Declaration<'g>) -> Option<&'g str> {
        let is_unnamed = import.occurrence()?.role == Role::Import;
        let Type::Module(Module::Folder(folder)) = binder.declared_type(import) else { return None };
        let mut names =
            files_of(folder).filter(|file| !is_test(file)).map(|file| scanner::header(file.text()).package);
        names.find(|name| !matches!(*name, "" | "main" | "documentation")).filter(|_| is_unnamed)
    }

    /// The package that a doc link names although its file does not import it.
    pub fn linked_package(&self, binder: &Binder<'g>, name: Occurrence<'g>) -> Option<Type<'g>> {
        let folder = self.sources.folder(name.file.folder())?;
        if name.name.contains('/') {
            return Some(self.package(name.file.folder(), name.name()));
        }
        if name.file.facts().unit == name.name {
            return Some(Type::Module(Module::Folder(folder)));
        }
        let siblings = files_of(folder).filter(|file| file.spells(name.name()));
        siblings
            .flat_map(imports_of)
            .find(|import| import.name == name.name)
            .map(|import| binder.declared_type(import))
    }

    pub fn exported(&self, module: &Module<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let is_importable = |it: &Declaration<'g>| {
            it.kind != Kind::Alias && it.namespaces.intersects(Namespaces::ORDINARY) && is_exported(it.name())
        };
        let folder = match module {
            Module::File(stub) => {
                return Binding::to(stub.declared_in(ScopeId::FILE, name.name()).filter(is_importable))
                    .unwrap_or(Binding::Foreign);
            }
            Module::Folder(folder) => folder.path(),
            Module::Path(_) => return Binding::Foreign,
        };
        // A package's own external tests also see what its internal tests export.
        let is_in_package = |file: &SourceFile| {
            !is_ignored(file)
                && (!is_test(file) || (name.file.folder() == folder && !file.facts().unit.ends_with("_test")))
        };
        let declared = self.declared_in_folder(folder, name.name());
        let mut found: Vec<Instance<'g>> = declared
            .iter()
            .filter(|it| is_importable(it) && is_in_package(it.file))
            .map(|it| (*it).into())
            .collect();
        self.order_variants(&mut found, name.file);
        let is_ours =
            || self.sources.folder(folder).is_some_and(|it| it.files().any(SourceFile::is_in_project));
        Binding::to(found).unwrap_or_else(|| {
            if is_ours() { Binding::Unknown(Cause::NoSuchMember) } else { Binding::Foreign }
        })
    }

    pub fn builtin(&self, name: &str) -> Option<Declaration<'g>> {
        stubs::builtin(self.sources)?.declared_in(ScopeId::FILE, name).find(|it| it.kind != Kind::Module)
    }

    pub fn builtin_type(&self, binder: &Binder<'g>, name: &str) -> Type<'g> {
        self.builtin(name).map_or(Type::UNINFERRED, |declaration| binder.declared_type(declaration).denoted())
    }

    pub fn is_builtin(&self, declaration: Declaration<'g>) -> bool {
        stubs::builtin(self.sources) == Some(declaration.file)
    }

    /// The declarations that other build variants make of the same symbol, and this one.
    pub fn variants(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let (file, name) = (declaration.file, declaration.name());
        if file.facts().condition.is_none() || declaration.is_local() || declaration.kind == Kind::Alias {
            return vec![declaration];
        }
        let variants: Vec<_> = match (declaration.kind, declaration.owner()) {
            (_, Some(owner)) if name.is_empty() => {
                let same_type = |variant: Declaration<'g>| binder.declared_type(variant).declaration();
                self.variants(binder, owner)
                    .into_iter()
                    .filter_map(same_type)
                    .filter(|it| it.name.is_empty())
                    .collect()
            }
            (_, Some(owner)) => {
                self.variants(binder, owner).into_iter().flat_map(|it| it.members_named(name)).collect()
            }
            (Kind::Method, None) => self
                .receiver_type(binder, declaration)
                .map(|owner| self.methods(binder, owner, name))
                .unwrap_or_default(),
            (_, None) => self.in_package(file, name, declaration.namespaces),
        };
        if variants.contains(&declaration) { variants } else { vec![declaration] }
    }
}

pub fn imports_of(file: &SourceFile) -> impl Iterator<Item = Declaration<'_>> {
    let top = file.all::<DeclarationFact>().take_while(|it| matches!(it.kind, Kind::Module | Kind::Alias));
    top.filter(|declaration| declaration.kind == Kind::Alias)
}
