//! Looking names up in blocks and modules: items, imports, globs, other crates and the prelude.

use purlin_graph::facts::{Kind, Meaning, Name, Namespaces, Role, ScopeKind};
use purlin_graph::*;

use super::modules::{as_module, body_of, is_module, module_around, module_type, scopes_around};
use super::project::Dependency;
use super::rules::Resolver;
use super::standard;
use super::types::variants;
use super::vocabulary::{GLOB, flag, space};

/// All that a name means, in any build. Imports that keep the name have been followed.
#[derive(Clone, Default)]
pub struct Found<'g> {
    pub instances: Vec<Instance<'g>>,
    /// Meanings without a declaration: crates, `super`, and what lies in code that we cannot read.
    pub others: Vec<Type<'g>>,
    /// Why there may be more.
    pub doubt: Option<Cause>,
}

impl<'g> Found<'g> {
    pub fn doubtful(cause: Cause) -> Self {
        Self { doubt: Some(cause), ..Self::default() }
    }

    fn other(meaning: Type<'g>) -> Self {
        Self { others: vec![meaning], ..Self::default() }
    }

    pub fn of(declarations: impl IntoIterator<Item = Declaration<'g>>) -> Self {
        Self { instances: declarations.into_iter().map(Instance::from).collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.instances.is_empty() && self.others.is_empty()
    }

    pub fn add(&mut self, more: Self) {
        for instance in more.instances {
            if !self.instances.contains(&instance) {
                self.instances.push(instance);
            }
        }
        self.others.extend(more.others);
        self.doubt = self.doubt.or(more.doubt);
    }

    pub fn or_else(mut self, next: impl FnOnce() -> Self) -> Self {
        if self.is_empty() && self.doubt.is_none() {
            self.add(next());
        }
        self
    }

    pub fn binding(self) -> Binding<'g> {
        match self.instances.is_empty() {
            false => Binding::Declarations(self.instances),
            true if self.others.is_empty() => Binding::Unknown(self.doubt.unwrap_or(Cause::Undefined)),
            true => Binding::Foreign,
        }
    }
}

/// A name that is sought, and where from.
#[derive(Clone, Copy)]
pub struct Sought<'g> {
    pub name: Occurrence<'g>,
    pub within: Namespaces,
}

impl<'g> Resolver<'_, 'g> {
    /// What a name, or the last name of a path through modules, means in these namespaces. `None` for
    /// a member of a type or of a value.
    pub fn resolve(self, name: Occurrence<'g>, within: Namespaces) -> Option<Found<'g>> {
        let sought = Sought { name, within };
        let base = match name.meaning {
            Meaning::Lexical => None,
            Meaning::Member(base) if !name.namespaces.intersects(space::FIELDS | space::METHODS) => {
                Some(self.binder.type_of(name.at(base)))
            }
            _ => return None,
        };
        let is_container = |base: &Type<'g>| matches!(base, Type::Module(_)) || as_module(base).is_some();
        if base
            .as_ref()
            .is_some_and(|base| name.role != Role::Import && !variants(base).iter().any(is_container))
        {
            return None;
        }
        Some(self.binder.remember(&self.found, (name, within.bits()), Found::doubtful, || {
            let find = |sought| match &base {
                Some(base) => self.in_container(base, sought, name.scope(), &mut Vec::new()),
                None => self.lexical(sought),
            };
            let anywhere = || find(Sought { name, within: Namespaces::ORDINARY });
            find(sought)
                .or_else(|| if within.contains(space::UNSURE) { anywhere() } else { Found::default() })
        }))
    }

    fn lexical(self, sought: Sought<'g>) -> Found<'g> {
        let (name, scope) = (sought.name, sought.name.scope());
        let module = |module: Option<Scope<'g>>| {
            module.map_or(Found::doubtful(Cause::Undefined), |it| Found::other(module_type(it)))
        };
        match name.name() {
            _ if sought.within.is_empty() => return Found::other(Type::UNINFERRED),
            "crate" | "$crate" => return module(Some(self.crate_root(scope))),
            "super" => return module(self.parent(module_around(scope))),
            "self"
                if sought.within.intersects(space::TYPES)
                    && !sought.within.contains(space::UNSURE | space::VALUES) =>
            {
                return module(Some(module_around(scope)));
            }
            "::" => return Found::other(Type::Module(Module::Path("::".into()))),
            _ => {}
        }
        let mut globbed = Found::default();
        for scope in scopes_around(scope) {
            let found = match scope.kind {
                ScopeKind::Local => Found::of(Binder::visible_in(scope, name)),
                _ if body_of(scope).is_some_and(|owner| owner.kind != Kind::Module) => continue,
                _ => self.declared_beside_globs(scope, sought, None, &mut vec![scope]).or_else(|| {
                    // An import that starts with a crate's name may not also be reached by a glob.
                    let early =
                        if name.role == Role::Import { self.extern_crate(sought) } else { Found::default() };
                    early.or_else(|| {
                        let found = self.through_globs(scope, sought, None, &mut vec![scope]);
                        // A glob of unreadable code may hold any name, so it comes last.
                        let is_guess = found.instances.is_empty();
                        if is_guess {
                            globbed.add(found);
                            Found::default()
                        } else {
                            found
                        }
                    })
                }),
            };
            if !found.is_empty() || found.doubt.is_some() {
                return found;
            }
            if is_module(scope) {
                break;
            }
        }
        let is_lowercase = name.name.starts_with(char::is_lowercase);
        globbed.others.sort_by_key(|other| matches!(other, Type::Foreign(..)));
        self.textual_macro(sought)
            .or_else(|| self.extern_crate(sought))
            .or_else(|| self.prelude(sought))
            .or_else(|| {
                if name.role == Role::Import || is_lowercase {
                    self.in_crate_root(sought)
                } else {
                    Found::default()
                }
            })
            .or_else(|| self.declared_by_macros(module_around(scope), sought))
            .or_else(|| match globbed.doubt {
                Some(cause) => Found::doubtful(cause),
                None => Found { others: globbed.others.into_iter().take(1).collect(), ..Found::default() },
            })
    }

    /// An `extern crate` in the root is seen everywhere, and in the 2015 edition imports start there.
    fn in_crate_root(self, sought: Sought<'g>) -> Found<'g> {
        let root = self.crate_root(sought.name.scope());
        let is_crate = root.declared(sought.name.name()).any(|it| it.has(flag::CRATE));
        let is_seen =
            sought.within.intersects(space::TYPES) && (is_crate || sought.name.role == Role::Import);
        if is_seen { self.declared_in(root, sought, None) } else { Found::default() }
    }

    fn prelude(self, sought: Sought<'g>) -> Found<'g> {
        let Some(prelude) = self.standard_module("prelude") else { return Found::default() };
        self.declared_in(prelude, sought, None)
    }

    fn extern_crate(self, sought: Sought<'g>) -> Found<'g> {
        let is_type = sought.within.intersects(space::TYPES);
        let root = is_type.then(|| self.crate_named(sought.name.file, sought.name.name())).flatten();
        root.map(Found::other).unwrap_or_default()
    }

    /// The root module of the crate that `from` knows by this name.
    pub fn crate_named(self, from: &'g SourceFile, name: &str) -> Option<Type<'g>> {
        match name {
            "std" | "core" | "alloc" => {
                return Some(Type::Module(Module::File(standard::stub(self.sources)?)));
            }
            "proc_macro" => return Some(standard::foreign(name)),
            _ => {}
        }
        self.crates.get((from.folder(), Name::new(name)), || {
            let package = self.package(from)?;
            let library =
                |path: std::path::PathBuf| Some(Type::Module(Module::File(self.sources.file(&path)?)));
            let own = (package.crate_name() == name).then(|| library(package.library())).flatten();
            own.or_else(|| match self.project.dependency(self.sources, &package, name)? {
                Dependency::Installed(package) => library(package.library()).or(Some(Type::foreign(name))),
                Dependency::Missing => Some(Type::foreign(name)),
            })
        })
    }

    /// A lone declaration under `#[cfg]` hides what the globs bring in only in some builds.
    fn declared_beside_globs(
        self,
        scope: Scope<'g>,
        sought: Sought<'g>,
        from: Option<Scope<'g>>,
        seen: &mut Vec<Scope<'g>>,
    ) -> Found<'g> {
        let mut found = self.declared_in(scope, sought, from);
        let mut declared = scope.declared(sought.name.name());
        if !found.is_empty()
            && declared.next().is_some_and(|it| it.has(flag::CONDITIONAL))
            && declared.next().is_none()
        {
            let instances = self.through_globs(scope, sought, from, seen).instances;
            found.add(Found { instances, ..Found::default() });
        }
        found
    }

    /// The identifiers that are given to a macro which declares what it is given, as in `newtype!(Meters)`.
    fn declared_by_macros(self, scope: Scope<'g>, sought: Sought<'g>) -> Found<'g> {
        let is_declared = |given: &Declaration<'g>| {
            let called = given.each(&given.fact.attributes).filter_map(Expression::occurrence);
            called
                .flat_map(|name| self.originals(name).instances)
                .any(|it| it.declaration.has(flag::DECLARES))
        };
        let given = scope.declared(sought.name.name()).filter(|it| it.has(flag::GIVEN_TO_MACRO));
        Found::of(given.filter(|_| sought.within.intersects(Namespaces::ORDINARY)).find(is_declared))
    }

    /// What a scope declares or imports by name. `from` must be able to see it.
    fn declared_in(self, scope: Scope<'g>, sought: Sought<'g>, from: Option<Scope<'g>>) -> Found<'g> {
        let Sought { name, within } = sought;
        let is_own_import = |it: Declaration<'g>| {
            it.kind == Kind::Alias && it.file == name.file && it.extent.contains(name.span) && from.is_none()
        };
        let mut found = Found::default();
        for declaration in
            scope.declared(name.name()).filter(|it| it.namespaces.intersects(within) && !is_own_import(*it))
        {
            let is_textual = declaration.kind == Kind::Macro && from.is_some() && !declaration.file.is_stub();
            if is_textual || from.is_some_and(|from| !self.is_visible(declaration, from)) {
                continue;
            }
            let Some(target) = declaration
                .value()
                .and_then(Expression::occurrence)
                .filter(|_| declaration.kind == Kind::Alias)
            else {
                found.add(Found::of([declaration]));
                continue;
            };
            let imported = self.imported(declaration, within);
            // A new name for what cannot be found is a symbol all the same.
            let is_lost = || self.imported(declaration, space::ITEMS).is_empty();
            if target.name != declaration.name && (!imported.is_empty() || is_lost()) {
                found.add(Found::of([declaration]));
            } else if imported.is_empty() && imported.doubt.is_none() && is_lost() {
                found.add(Found::doubtful(Cause::Undefined));
            } else {
                found.add(imported);
            }
        }
        found
    }

    /// What an alias leads to.
    pub fn imported(self, alias: Declaration<'g>, within: Namespaces) -> Found<'g> {
        let Some(target) = alias.value().and_then(Expression::occurrence) else { return Found::default() };
        let within = within & alias.namespaces;
        match target.name() {
            "self" if alias.has(flag::CRATE) => Found::other(module_type(self.crate_root(alias.scope()))),
            name if alias.has(flag::CRATE) => {
                Found::other(self.crate_named(alias.file, name).unwrap_or_else(|| Type::foreign(name)))
            }
            _ => self.resolve(target, within).unwrap_or_default(),
        }
    }

    fn through_globs(
        self,
        scope: Scope<'g>,
        sought: Sought<'g>,
        from: Option<Scope<'g>>,
        seen: &mut Vec<Scope<'g>>,
    ) -> Found<'g> {
        let name = sought.name;
        // The start of a glob's path is sought in earlier globs alone, or each order of them would be tried.
        // After `self::`, later ones are tried if that finds nothing.
        let is_head = name.role == Role::Import
            && scope == name.scope()
            && scope.declared(GLOB).any(|it| it.value().is_some_and(|it| head_of(it) == Some(name)));
        let mut found = Found::default();
        for glob in scope.declared(GLOB) {
            let Some(path) = glob.value() else { continue };
            if is_head
                && glob.extent.end >= name.span.start
                && (from.is_none() || !found.instances.is_empty())
            {
                break;
            }
            if from.is_none_or(|from| self.is_visible(glob, from)) {
                found.add(self.in_container(&self.binder.type_of(path), sought, scope, seen));
            }
        }
        if !found.instances.is_empty() {
            found.others.clear();
        }
        found
    }

    /// A name in a module, an enum or unreadable code.
    fn in_container(
        self,
        container: &Type<'g>,
        sought: Sought<'g>,
        from: Scope<'g>,
        seen: &mut Vec<Scope<'g>>,
    ) -> Found<'g> {
        let name = sought.name.name();
        let is_named = seen.is_empty() && sought.within.intersects(space::TYPES);
        let mut found = Found::default();
        for container in variants(container) {
            found.add(match (as_module(container), container.clone().denoted()) {
                (Some(module), _) if name == "super" => {
                    self.parent(module).map(|it| Found::other(module_type(it))).unwrap_or_default()
                }
                (Some(module), _) if seen.contains(&module) => continue,
                (Some(module), _) => {
                    seen.push(module);
                    let own = self.declared_beside_globs(module, sought, Some(from), seen);
                    let mut found = own
                        .or_else(|| self.through_globs(module, sought, Some(from), seen))
                        .or_else(|| self.declared_by_macros(module, sought));
                    let lacks_macro = !found.instances.iter().any(|it| it.declaration.kind == Kind::Macro);
                    if sought.within.intersects(space::MACROS)
                        && lacks_macro
                        && name.starts_with(char::is_lowercase)
                        && (found.is_empty() || sought.name.file == module.file)
                    {
                        found.add(self.exported_macros(module, name));
                    }
                    let is_left_out = module.file.is_stub() && module.declared(name).next().is_none();
                    // An outside crate's macros can only have declared more of that crate.
                    let is_generated = is_named && found.is_empty() && !module.file.is_in_project();
                    match (is_left_out, is_generated) {
                        (true, _) => Found::other(standard::foreign(name)),
                        (_, true) if !module.file.is_stub() => Found::other(Type::foreign(name)),
                        _ => found,
                    }
                }
                _ if matches!(container, Type::Module(_)) => {
                    self.extern_crate(sought).or_else(|| self.in_crate_root(sought))
                }
                (_, Type::Foreign(origin, _)) => Found::other(standard::foreign_in(&origin, name)),
                (_, Type::Named(instance)) => Found::of(
                    instance
                        .declaration
                        .members_named(name)
                        .filter(|it| it.namespaces.intersects(sought.within)),
                ),
                (_, other) => Found::doubtful(other.cause()),
            });
        }
        found
    }
}

/// The first name of a path, not counting `self`.
fn head_of(path: Expression<'_>) -> Option<Occurrence<'_>> {
    let name = path.occurrence()?;
    let base = name.base().filter(|base| base.occurrence().is_none_or(|it| it.name != "self"));
    base.map_or(Some(name), head_of)
}
