//! From a package and a name to a top-level class: the project's, a library's, or a stub.

use std::rc::Rc;

use purlin_graph::facts::{Kind, ScopeId};
use purlin_graph::*;

use super::rules::{JavaRules, Query};
use super::{scanner, stubs};

fn top_level<'g>(file: &'g SourceFile, name: &str) -> Option<Declaration<'g>> {
    file.declared_in(ScopeId::FILE, name).find(|it| it.kind != Kind::Alias && it.kind.is_type())
}

impl<'g> JavaRules<'g> {
    /// Candidates, if several source sets have the class and none is nearest to `from`.
    pub fn class(&self, from: &'g SourceFile, package: &str, name: &str) -> Option<Binding<'g>> {
        self.classes.get((from.folder(), package.into(), name.into()), || {
            let mut copies = self.project_classes(from, package, name);
            let nearness = |class: &Declaration<'g>| self.project.nearness(from, class.file);
            if copies.len() > 1 {
                let best = copies.iter().map(nearness).max();
                copies.retain(|class| Some(nearness(class)) == best);
            }
            match copies.len() {
                0 => Binding::to(self.outside_class(package, name)),
                1 => Binding::to(copies),
                _ => Some(Binding::Candidates(copies.into_iter().map(Instance::from).collect())),
            }
        })
    }

    /// The classes that are compiled together with this one and have its qualified name.
    pub fn namesakes_in_source_set(&self, class: Declaration<'g>) -> Vec<Declaration<'g>> {
        let beside = self.sources.folder(class.file.folder()).into_iter().flat_map(Folder::files);
        let files =
            beside.filter(|file| file.file_name().ends_with(".java") && file.may_declare(class.name()));
        files
            .filter(|file| file.facts().unit == class.file.facts().unit)
            .filter_map(|file| top_level(file, class.name()))
            .collect()
    }

    fn project_classes(&self, from: &'g SourceFile, package: &str, name: &str) -> Vec<Declaration<'g>> {
        let is_in_package = |file: &&SourceFile| scanner::package(file.text()) == package;
        let named = self.project.files_named(name).iter().filter_map(|path| self.sources.project_file(path));
        let mut classes: Vec<_> =
            named.filter(is_in_package).filter_map(|file| top_level(file, name)).collect();
        if from.is_in_project() && classes.iter().all(|class| class.file.folder() != from.folder()) {
            // A class that is not public may share a file with another.
            let beside = self.sources.folder(from.folder()).into_iter().flat_map(Folder::files);
            let beside =
                beside.filter(|file| package == from.facts().unit && file.file_name().ends_with(".java"));
            let elsewhere = self.package_files(package);
            let files = beside.chain(elsewhere.iter().copied()).filter(|file| file.may_declare(name));
            for class in files.filter(is_in_package).filter_map(|file| top_level(file, name)) {
                if !classes.contains(&class) {
                    classes.push(class);
                }
            }
        }
        classes
    }

    /// The project's files in folders that are named after a package and hold it.
    fn package_files(&self, package: &str) -> Rc<[&'g SourceFile]> {
        self.packages.get(package.into(), || {
            let last = package.rsplit('.').next().unwrap_or_default();
            let folders =
                self.project.folders_named(last).iter().filter_map(|path| self.sources.folder(path));
            let files = folders.flat_map(Folder::files).filter(|file| file.file_name().ends_with(".java"));
            files.filter(|file| scanner::package(file.text()) == package).collect()
        })
    }

    fn outside_class(&self, package: &str, name: &str) -> Option<Declaration<'g>> {
        let libraries = &self.project.libraries;
        let installed = libraries.file(self.sources, package, name);
        top_level(
            installed.or_else(|| stubs::package(self.sources, package).filter(|_| !libraries.has_jdk()))?,
            name,
        )
    }

    pub fn is_project_package(&self, from: &'g SourceFile, package: &str) -> bool {
        from.facts().unit == package || !self.package_files(package).is_empty()
    }

    pub fn has_package(&self, from: &'g SourceFile, package: &str) -> bool {
        self.is_project_package(from, package)
            || self.project.libraries.has_package(package)
            || stubs::package(self.sources, package).is_some()
    }
}

impl<'g> Query<'_, 'g> {
    /// A class of `java.lang`.
    pub fn core(self, name: &'static str) -> Type<'g> {
        self.rules.core_classes.get(name, || {
            let from = stubs::package(self.rules.sources, "java.lang");
            let class = from.and_then(|from| self.rules.class(from, "java.lang", name)?.declaration());
            class.map_or(Type::Unknown(Cause::MissingDependency), Type::named)
        })
    }
}

pub fn is_core(class: Declaration<'_>, name: &str) -> bool {
    class.name == name && class.file.facts().unit == "java.lang"
}
