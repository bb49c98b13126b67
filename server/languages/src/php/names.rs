//! From the name of a class, a function or a constant to its declarations.

use std::path::PathBuf;
use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Kind, Namespaces, Role, ScopeId, ScopeKind, Shape};
use purlin_graph::{Binding, Cause, Declaration, Occurrence, Scope, SourceFile, Type};
use rustc_hash::FxHashMap;

use super::catalog::{Catalog, folded};
use super::manifest::Autoload;
use super::members::one_of;
use super::rules::{PhpRules, Query};
use super::stubs;
use super::vocabulary::*;

/// The namespaces of PHP's own extensions.
const BUILT_IN_NAMESPACES: &str = "BcMath Dom FFI FTP IMAP LDAP Pdo PgSql Random Uri";

pub fn namespace_of(scope: Scope<'_>) -> &str {
    let mut scopes = std::iter::successors(Some(scope), |it| it.parent());
    let marker = scopes.find(|it| it.kind == ScopeKind::File).and_then(|it| it.declared(NAMESPACE).next());
    match marker.and_then(Declaration::value).map(|it| &it.fact.shape) {
        Some(Shape::Constant(name)) => name,
        _ => "",
    }
}

fn members_scope(scope: Scope<'_>) -> Option<ScopeId> {
    (scope.kind == ScopeKind::Members).then_some(scope.id)
}

pub fn full_name(declaration: Declaration<'_>) -> String {
    join_name(namespace_of(declaration.scope()), declaration.name())
}

/// Whether it is a class, a function or a constant of a namespace.
pub fn is_global(declaration: Declaration<'_>) -> bool {
    declaration.scope().kind == ScopeKind::File && !matches!(declaration.kind, Kind::Alias | Kind::Module)
}

/// Whether a name in these namespaces could be that of the declaration.
pub fn has_name(declaration: Declaration<'_>, name: &str, sought: Namespaces) -> bool {
    let shared = declaration.namespaces & sought;
    (!shared.is_empty() && declaration.name == name)
        || (shared.intersects(CASELESS) && declaration.name.eq_ignore_ascii_case(name))
}

impl<'g> PhpRules<'g> {
    pub fn catalog(&self) -> &'g Catalog {
        self.sources.table(|| Catalog::new(self.sources))
    }

    /// What a file declares under a name in a class, or else in any of its namespaces.
    fn named(
        &self,
        file: &'g SourceFile,
        class: Option<ScopeId>,
        name: &str,
        sought: Namespaces,
    ) -> Vec<Declaration<'g>> {
        let outline = self.outlines.get(file, || {
            let mut outline: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for declaration in file.all::<DeclarationFact>().filter(|it| !it.is_local()) {
                outline
                    .entry((members_scope(declaration.scope()), folded(declaration.name())))
                    .or_default()
                    .push(declaration);
            }
            Rc::new(outline)
        });
        outline
            .get(&(class, folded(name)))
            .into_iter()
            .flatten()
            .copied()
            .filter(|it| has_name(*it, name, sought))
            .collect()
    }

    pub fn named_in(&self, scope: Scope<'g>, name: &str, sought: Namespaces) -> Vec<Declaration<'g>> {
        let mut found = self.named(scope.file, members_scope(scope), name, sought);
        found.retain(|it| it.scope == scope.id);
        found
    }

    fn in_file(
        &self,
        file: &'g SourceFile,
        namespace: &str,
        name: &str,
        sought: Namespaces,
    ) -> Vec<Declaration<'g>> {
        let mut found = self.named(file, None, name, sought);
        found.retain(|it| is_global(*it) && namespace_of(it.scope()).eq_ignore_ascii_case(namespace));
        found
    }

    /// Itself, and the other declarations of the same symbol in its file, as in the branches of an `if`.
    pub fn twins_of(&self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let (name, sought) = (declaration.name(), declaration.namespaces);
        match super::hierarchy::class_of(declaration) {
            _ if is_global(declaration) => {
                self.in_file(declaration.file, namespace_of(declaration.scope()), name, sought)
            }
            Some(class) => {
                self.twins_of(class).into_iter().flat_map(|it| self.own_members(it, name, sought)).collect()
            }
            None => vec![declaration],
        }
    }

    /// Every declaration of a full name in the project, else the first that is installed, else our stub.
    pub fn globals_named(&self, namespace: &str, name: &str, sought: Namespaces) -> Rc<[Declaration<'g>]> {
        let full_name = join_name(namespace, name);
        self.globals.get((full_name.clone(), sought.bits()), || {
            let declared_in = |file| self.in_file(file, namespace, name, sought);
            let paths = self.catalog().declaring(namespace, name);
            let own: Rc<[_]> =
                paths.filter_map(|it| self.sources.project_file(it)).flat_map(declared_in).collect();
            if !own.is_empty() {
                return own;
            }
            let is_class = sought.contains(CLASSES);
            let mapped =
                |autoload: &'g Autoload| autoload.mappings.iter().filter_map(|it| it.path_of(&full_name));
            let by_rule = [&self.project.own, &self.project.installed]
                .into_iter()
                .filter(|_| is_class)
                .flat_map(mapped);
            let by_map = is_class.then_some(name).into_iter().flat_map(|it| self.project.mapped_files(it));
            let singly = std::iter::once(name).flat_map(|it| self.project.loose_files(it));
            let installed = by_rule
                .chain(by_map.chain(singly).map(PathBuf::clone))
                .filter_map(|it| self.sources.file(&it));
            // A polyfill yields to what PHP has itself.
            let stubs = namespace.is_empty().then(|| stubs::file(self.sources, is_class)).flatten();
            stubs
                .into_iter()
                .chain(installed)
                .map(declared_in)
                .find(|it| !it.is_empty())
                .unwrap_or_default()
                .into()
        })
    }

    /// Of several with one name, a file means its own, else the one that is autoloaded in its package.
    fn global(&self, namespace: &str, name: Occurrence<'g>) -> Option<Binding<'g>> {
        let own = self.in_file(name.file, namespace, name.name(), name.namespaces);
        let mut found = if own.is_empty() {
            self.globals_named(namespace, name.name(), name.namespaces).to_vec()
        } else {
            own
        };
        found.retain(|it| is_meant(*it, name));
        let is_near = |it: &Declaration<'g>| self.project.home_of(it.file) == self.project.home_of(name.file);
        let is_autoloaded = |it: &Declaration<'g>| self.autoloaded_path(*it, it.name()).is_some();
        for is_preferred in [&is_near as &dyn Fn(&Declaration<'g>) -> bool, &is_autoloaded] {
            if found.len() > 1 && found.iter().any(is_preferred) {
                found.retain(is_preferred);
            }
        }
        one_of(found.into_iter().map(Into::into).collect())
    }

    /// Where the autoloading rule that finds a class would look for it under this name.
    pub fn autoloaded_path(&self, class: Declaration<'g>, name: &str) -> Option<PathBuf> {
        let mut mappings = self.project.own.mappings.iter().filter(|_| class.kind.is_type());
        let rule = mappings.find(|it| it.path_of(&full_name(class)).as_deref() == Some(class.file.path()))?;
        rule.path_of(&join_name(namespace_of(class.scope()), name))
    }

    /// A name that is not found is someone else's, unless it is a class in a namespace of the project.
    pub fn in_namespace(&self, namespace: &str, name: Occurrence<'g>) -> Binding<'g> {
        self.global(namespace, name).unwrap_or_else(|| {
            let is_own = |namespace: &str| self.catalog().has_namespace(namespace);
            let is_undefined = name.namespaces == CLASSES
                && is_own(namespace)
                && !is_own(&join_name(namespace, name.name()));
            if is_undefined { Binding::Unknown(Cause::Undefined) } else { Binding::Foreign }
        })
    }

    /// Whether the project, PHP or an installed package has the namespace of an import.
    pub fn is_available(&self, import: &str) -> bool {
        let (namespace, name) = split_name(import);
        let as_prefix = format!("{import}\\");
        namespace.is_empty()
            || lists(BUILT_IN_NAMESPACES, namespace.split('\\').next().unwrap_or_default())
            || self.catalog().has_namespace(namespace)
            || self.project.installed.mappings.iter().any(|it| as_prefix.starts_with(&it.prefix))
            || !self.project.mapped_files(name).is_empty()
    }
}

/// A link that does not say what kind of thing it names may be a word of prose, so its case must match.
pub fn is_meant(declaration: Declaration<'_>, name: Occurrence<'_>) -> bool {
    name.namespaces.bits().is_power_of_two() || declaration.name == name.name
}

impl<'g> Query<'_, 'g> {
    pub fn look_up(self, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        if name.namespaces.is_empty() {
            return Some(Binding::Foreign);
        }
        if !name.namespaces.intersects(CLASSES | FUNCTIONS | CONSTANTS) {
            return None;
        }
        if scope.kind == ScopeKind::Members {
            let is_link = name.role == Role::Documentation && name.namespaces != CLASSES;
            return Binding::to(self.search(&Type::named(scope.owner().filter(|_| is_link)?), name).found);
        }
        let mut imports = self.rules.named_in(scope, name.name(), name.namespaces);
        imports.retain(|it| it.kind == Kind::Alias && is_meant(*it, name));
        let namespace = namespace_of(scope);
        Binding::to(imports).or_else(|| match name.namespaces {
            CLASSES => Some(self.rules.in_namespace(namespace, name)),
            // Functions and constants fall back to the global namespace.
            _ => self.rules.global(namespace, name).or_else(|| Some(self.rules.in_namespace("", name))),
        })
    }

    /// The class whose full name a string is.
    pub fn class_named(self, full_name: &str) -> Type<'g> {
        let (namespace, name) = split_name(full_name.trim_start_matches('\\'));
        match self.rules.globals_named(namespace, name, CLASSES)[..] {
            [class] => self.binder.declared_type(class).denoted(),
            _ => Type::Unknown(Cause::Dynamic),
        }
    }

    /// One of PHP's own classes.
    pub fn built_in(self, class: &str) -> Option<Declaration<'g>> {
        self.rules.globals_named("", class, CLASSES).first().copied()
    }
}
