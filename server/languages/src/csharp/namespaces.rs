//! What a namespace holds, as one file sees it, and what the using directives of a scope bring in.

use std::rc::Rc;

use purlin_graph::facts::{Kind, Name, ScopeId, Visibility};
use purlin_graph::*;

use super::index::{FEATURE, FRIENDS, GLOBAL_USINGS, TYPE};
use super::project::Nearness;
use super::rules::{CSharpRules, Query};
use super::stubs;
use super::vocabulary::*;

#[derive(Default)]
pub struct Imports<'g> {
    pub namespaces: Vec<Name>,
    /// Those of them that only some builds import.
    pub conditional: Vec<Name>,
    /// From `using static`.
    pub classes: Vec<Instance<'g>>,
    /// Whether one of them leads to code that we cannot see, or see only in part.
    pub is_open: bool,
    /// Whether one of them is not installed.
    pub is_lacking: bool,
}

pub fn joined(namespace: &str, name: &str) -> Name {
    if namespace.is_empty() { name.into() } else { [namespace, ".", name].into_iter().collect() }
}

/// A namespace, and then each around it, down to the root's empty name.
pub fn outward(namespace: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(namespace), |it| {
        (!it.is_empty()).then(|| it.rsplit_once('.').map_or("", |it| it.0))
    })
}

/// `None` for the scope of a type or a block.
pub fn namespace_marker(scope: Scope<'_>) -> Option<Declaration<'_>> {
    scope.declared(NAMESPACE).next()
}

pub fn path_of<'g>(marker: Declaration<'g>) -> &'g str {
    marker.fact.attached_to.as_deref().unwrap_or_default()
}

pub fn namespaces_of(file: &SourceFile) -> impl Iterator<Item = &str> {
    file.declarations_named(NAMESPACE).map(path_of)
}

/// The namespace that has a type directly.
pub fn namespace_of<'g>(class: Declaration<'g>) -> Option<&'g str> {
    namespace_marker(class.scope()).map(path_of)
}

fn top_level<'g>(file: &'g SourceFile, namespace: &str, name: &str) -> impl Iterator<Item = Declaration<'g>> {
    file.declarations_named(name).filter(move |it| it.kind.is_type() && namespace_of(*it) == Some(namespace))
}

impl<'g> CSharpRules<'g> {
    pub fn has_namespace(&self, from: &'g SourceFile, path: &Name) -> bool {
        self.namespaces.get((self.project.home_number(from), path.clone()), || {
            let is_near = |file: &&SourceFile| self.project.nearness(from, file) != Nearness::Unrelated;
            self.is_outside_namespace(path)
                || (from.is_in_project() && self.index().files_in(path).iter().any(is_near))
        })
    }

    /// The namespace that a file's using directive names, which may leave out those around it.
    /// The coverage asks this of every file, so it goes by the headnotes and loads no facts.
    pub fn namespace_from(&self, from: &'g SourceFile, written: &str) -> Option<Name> {
        let own = super::index::declared_namespaces(from);
        own.iter()
            .flat_map(|it| outward(it))
            .map(|it| joined(it, written))
            .find(|it| self.has_namespace(from, it))
    }

    pub fn is_outside_namespace(&self, path: &str) -> bool {
        let libraries = &self.project.libraries;
        libraries.has_namespace(path) || (!libraries.has_framework() && stubs::has_namespace(path))
    }

    /// In every project.
    pub fn project_types(&self, namespace: &str, name: &'g str) -> Vec<Declaration<'g>> {
        self.index().files(TYPE, name).iter().flat_map(|file| top_level(file, namespace, name)).collect()
    }

    pub fn outside_types(&self, namespace: &str, name: &str) -> Vec<Declaration<'g>> {
        let libraries = &self.project.libraries;
        let stub = || stubs::namespace(self.sources, namespace).filter(|_| !libraries.has_framework());
        let file = libraries.file(self.sources, namespace, name).or_else(stub);
        file.into_iter().flat_map(|it| top_level(it, namespace, name)).collect()
    }

    /// The nearest of those that `from` can see. A type in several parts comes once.
    pub fn types(
        &self,
        from: &'g SourceFile,
        namespace: &str,
        name: &'g str,
        arity: Option<usize>,
    ) -> Vec<Declaration<'g>> {
        let has_arity = |it: &Declaration<'g>| arity.is_none_or(|arity| it.generics.len() == arity);
        let mut types = if from.is_in_project() { self.project_types(namespace, name) } else { Vec::new() };
        types.retain(|it| has_arity(it) && self.can_see(from, *it));
        if types.is_empty() {
            return self.outside_types(namespace, name).into_iter().filter(has_arity).collect();
        }
        let nearness = |it: &Declaration<'g>| {
            let is_loose = self.project.units_of(from).next().is_none();
            let shared = from
                .folder()
                .components()
                .zip(it.file.folder().components())
                .take_while(|(a, b)| is_loose && a == b);
            (it.visibility == Visibility::Private, self.project.nearness(from, it.file), shared.count())
        };
        if types.len() > 1 {
            let best = types.iter().map(nearness).max();
            types.retain(|it| Some(nearness(it)) == best);
        }
        let mut mains = Vec::new();
        for main in types.into_iter().map(|it| self.main_part(it)) {
            mains.extend((!mains.contains(&main)).then_some(main));
        }
        mains
    }

    /// By the projects alone, or for a type by its `file` modifier.
    pub fn can_see(&self, from: &'g SourceFile, declaration: Declaration<'g>) -> bool {
        let (to, project) = (declaration.file, self.project);
        let has_friends = || {
            project.units_of(to).any(|it| it.manifest.has_friends)
                || project.units_of(from).next().is_none()
                || self
                    .index()
                    .files(FEATURE, FRIENDS)
                    .iter()
                    .any(|it| project.nearness(to, it) == Nearness::Together)
        };
        match (declaration.visibility, project.nearness(from, to)) {
            (Visibility::Private, _) => from == to,
            (_, Nearness::Unrelated) => false,
            (Visibility::Unit, Nearness::Referenced) => {
                has_friends() || self.parts(declaration).iter().any(|it| it.visibility == Visibility::Public)
            }
            _ => true,
        }
    }

    /// The files whose global usings hold in this one.
    fn global_files(&self, from: &'g SourceFile) -> Vec<&'g SourceFile> {
        if !from.is_in_project() {
            return Vec::new();
        }
        let files = self.index().files(FEATURE, GLOBAL_USINGS).iter().copied();
        files.filter(|it| self.project.nearness(from, it) == Nearness::Together).collect()
    }

    pub fn aliases(&self, scope: Scope<'g>, name: &str) -> Vec<Declaration<'g>> {
        let others = if scope.id == ScopeId::FILE { self.global_files(scope.file) } else { Vec::new() };
        let globals = others
            .into_iter()
            .filter(|it| *it != scope.file)
            .flat_map(|it| it.declared_in(ScopeId::FILE, name));
        scope
            .declared(name)
            .chain(globals.filter(|it| it.has(GLOBAL)))
            .filter(|it| it.kind == Kind::Alias)
            .collect()
    }
}

impl<'g> Query<'_, 'g> {
    pub fn imports(self, scope: Scope<'g>) -> Rc<Imports<'g>> {
        self.binder.remember(
            &self.rules.imports,
            scope,
            |_| Rc::default(),
            || {
                let mut targets: Vec<_> =
                    scope.each(&scope.fact.globs).map(|it| self.binder.type_of(it)).collect();
                if scope.id == ScopeId::FILE {
                    let usings = self
                        .rules
                        .global_files(scope.file)
                        .into_iter()
                        .flat_map(|it| it.declarations_named(GLOBAL_USING));
                    targets.extend(usings.filter_map(Declaration::value).map(|it| self.binder.type_of(it)));
                    let listed = self.rules.project.units_of(scope.file).flat_map(|it| &it.manifest.usings);
                    targets.extend(
                        listed
                            .filter(|it| it.alias.is_none())
                            .map(|it| self.listed_target(scope.file, &it.target)),
                    );
                }
                let mut imports = Imports::default();
                for (written, target) in scope.each(&scope.fact.globs).zip(&targets) {
                    if let (Type::Module(Module::Path(path)), true) =
                        (target, self.rules.is_in_branch(written))
                    {
                        imports.conditional.push(path.clone());
                    }
                }
                for target in targets {
                    match target {
                        Type::Module(Module::Path(path)) if imports.namespaces.contains(&path) => {}
                        Type::Module(Module::Path(path)) => {
                            imports.is_open |= self.is_seen_in_part(&path);
                            imports.is_lacking |=
                                self.is_seen_in_part(&path) && !self.rules.project.libraries.has_framework();
                            imports.namespaces.push(path);
                        }
                        other => match other.denoted() {
                            Type::Named(class) => imports.classes.push(class),
                            _ => (imports.is_open, imports.is_lacking) = (true, true),
                        },
                    }
                }
                Rc::new(imports)
            },
        )
    }

    /// Stubs leave types out, and packages add their own to the framework's namespaces.
    pub fn is_seen_in_part(self, namespace: &str) -> bool {
        matches!(namespace.split('.').next(), Some("System" | "Microsoft"))
    }

    /// What a project file means by a dotted name.
    pub fn listed_target(self, from: &'g SourceFile, path: &'g str) -> Type<'g> {
        let (namespace, name) = path.rsplit_once('.').unwrap_or(("", path));
        match self.rules.types(from, namespace, name, Some(0)).first() {
            Some(class) => Type::named(*class).meta(),
            None if self.rules.has_namespace(from, &path.into()) => Type::Module(Module::Path(path.into())),
            None => Type::foreign(name),
        }
    }

    /// A type of the framework, by its name after `System.`.
    pub fn core_generic(self, path: &'g str, arguments: &[Type<'g>]) -> Type<'g> {
        let class = self.rules.core_types.get((path, arguments.len()), || {
            let whole = joined("System", path);
            let (namespace, name) = whole.rsplit_once('.')?;
            self.rules
                .outside_types(namespace, name)
                .into_iter()
                .find(|it| it.generics.len() == arguments.len())
        });
        let instance = |declaration: Declaration<'g>| Instance {
            declaration,
            arguments: declaration.generics().zip(arguments.iter().cloned()).collect(),
        };
        class.map_or(Type::Unknown(Cause::MissingDependency), |it| Type::Named(instance(it)))
    }

    pub fn core(self, name: &'g str) -> Type<'g> {
        self.core_generic(name, &[])
    }
}

/// The name of a type that is directly in `System`.
pub fn core_name<'g>(of: &Type<'g>) -> Option<&'g str> {
    let class = of.declaration().filter(|it| !it.file.is_in_project())?;
    (namespace_of(class) == Some("System")).then(|| class.name())
}
