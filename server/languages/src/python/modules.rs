//! From an import's path to a module.
//!
//! A module is a file. A namespace package is a folder's path, or a union of several.

use std::path::Path;

use purlin_graph::facts::Form;
use purlin_graph::{Module, SourceFile, Type};

use super::rules::PythonRules;
use super::stubs;

impl<'g> PythonRules<'g> {
    /// The module at a specifier such as `a.b` or `..c`. An empty one is the root of all absolute imports.
    pub fn module(&self, from: &'g SourceFile, specifier: &str) -> Type<'g> {
        self.imports.get((from.folder(), specifier.to_owned()), || {
            let dotted = specifier.trim_start_matches('.');
            let start = match specifier.len() - dotted.len() {
                0 => Some(Type::Module(Module::Path("".into()))),
                dots => from.folder().ancestors().nth(dots - 1).and_then(|folder| self.package(folder)),
            };
            let mut steps = dotted.split('.').filter(|step| !step.is_empty());
            let found = start
                .and_then(|start| steps.try_fold(start, |parent, step| self.submodule(from, &parent, step)));
            found.unwrap_or_else(|| Type::foreign(specifier))
        })
    }

    pub fn submodule(&self, from: &'g SourceFile, parent: &Type<'g>, name: &str) -> Option<Type<'g>> {
        match parent {
            Type::Module(Module::Path(folder)) if folder.is_empty() => self.top_level(from, name),
            Type::Module(Module::Path(folder)) => self.search([Path::new(folder)], name),
            Type::Module(Module::File(file)) if file.is_stub() => {
                let described = stubs::module(self.sources, &format!("{}.{name}", stem(file)));
                described.map(module_of).or_else(|| self.submodule(from, &self.installed_for(file)?, name))
            }
            Type::Module(Module::File(file)) if stem(file) == "__init__" => {
                self.search([file.folder()], name)
            }
            Type::Module(Module::File(file))
                if !file.is_in_project() && (stem(file), name) == ("os", "path") =>
            {
                self.regular(file.folder(), "posixpath")
            }
            Type::Compound(Form::Union, portions) => {
                let folders = portions.iter().filter_map(|portion| match portion {
                    Type::Module(Module::Path(folder)) => Some(Path::new(folder)),
                    _ => None,
                });
                self.search(folders, name)
            }
            _ => None,
        }
    }

    /// The real module behind one of our stubs, for the names that the stub leaves out.
    pub fn installed_for(&self, stub: &SourceFile) -> Option<Type<'g>> {
        self.search(self.project.standard_library.as_deref(), stem(stub))
    }

    fn top_level(&self, from: &'g SourceFile, name: &str) -> Option<Type<'g>> {
        let described = stubs::module(self.sources, name).map(module_of);
        if from.is_stub() || matches!(name, "typing" | "typing_extensions" | "builtins") {
            return described;
        }
        let project = self.project;
        let mut roots: Vec<_> = project.roots.iter().map(AsRef::<Path>::as_ref).collect();
        let shared =
            |root: &Path| root.components().zip(from.path().components()).take_while(|(a, b)| a == b).count();
        roots.sort_by_key(|root| std::cmp::Reverse(shared(root)));
        // Scripts and tests find their neighbours, since Python and pytest put their folder on the path.
        let around =
            from.folder().ancestors().filter(|it| from.is_in_project() && self.initialiser(it).is_none());
        let mut around = around
            .take_while(|it| it.starts_with(self.sources.root()) || self.sources.root().parent() == Some(it));
        let own = around.next();

        let is_shadowed = from.is_in_project() && roots.iter().any(|root| self.regular(root, name).is_some());
        let standard = || described.or_else(|| self.regular(project.standard_library.as_ref()?, name));
        if let Some(module) = (!is_shadowed).then(standard).flatten() {
            return Some(module);
        }
        let installed = || project.installed.iter().map(AsRef::<Path>::as_ref);
        let own =
            own.filter(|own| self.regular(own, name) != Some(module_of(from)) || stem(from) == "__init__");
        let further = around.filter(|it| it.starts_with(self.sources.root()));
        let typed = || installed().find_map(|site| self.regular(site, &format!("{name}-stubs")));
        let ours = own.into_iter().chain(roots);
        (ours.clone().find_map(|root| self.regular(root, name)))
            .or_else(typed)
            .or_else(|| self.search(ours.chain(installed()).chain(further), name))
    }

    /// The first module or package of this name in the folders, else the namespace package in all of them.
    fn search<'p>(&self, folders: impl IntoIterator<Item = &'p Path>, name: &str) -> Option<Type<'g>> {
        let mut portions = Vec::new();
        for folder in folders {
            if let Some(module) = self.regular(folder, name) {
                return Some(module);
            }
            portions.extend(self.package(&folder.join(name)).filter(|it| !portions.contains(it)));
        }
        if portions.len() > 1 { Some(Type::compound(Form::Union, portions)) } else { portions.pop() }
    }

    fn regular(&self, folder: &Path, name: &str) -> Option<Type<'g>> {
        self.initialiser(&folder.join(name)).or_else(|| self.file_named(folder, name)).map(module_of)
    }

    fn package(&self, folder: &Path) -> Option<Type<'g>> {
        if let Some(file) = self.initialiser(folder) {
            return Some(module_of(file));
        }
        let exists = self.project.folders.contains(folder) || folder.is_dir();
        folder.to_str().filter(|_| exists).map(|folder| Type::Module(Module::Path(folder.into())))
    }

    fn initialiser(&self, folder: &Path) -> Option<&'g SourceFile> {
        self.file_named(folder, "__init__")
    }

    fn file_named(&self, folder: &Path, stem: &str) -> Option<&'g SourceFile> {
        let folder = self.sources.folder(folder)?;
        folder.file(&format!("{stem}.pyi")).or_else(|| folder.file(&format!("{stem}.py")))
    }

    /// The `.pyi` beside a `.py`, or the other way round.
    pub fn counterpart(&self, file: &SourceFile) -> Option<&'g SourceFile> {
        let extension = if file.file_name().ends_with(".pyi") { "py" } else { "pyi" };
        file.is_in_project().then(|| self.sources.file(&file.path().with_extension(extension)))?
    }
}

fn module_of(file: &SourceFile) -> Type<'_> {
    Type::Module(Module::File(file))
}

pub fn stem(file: &SourceFile) -> &str {
    file.file_name().rsplit_once('.').map_or("", |(stem, _)| stem)
}
