//! Names: scopes, globals, what modules export, and the declarations that merge into one symbol.

use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Role, ScopeKind};
use purlin_graph::*;

use super::ambient::{Ambient, PASSES_EXPORTS_ON, files_at};
use super::is_source;
use super::library::{Library, seems_to_declare};
use super::rules::Analysis;
use super::selection::{Selection, Value};
use super::specifiers::Destination;
use super::vocabulary::*;

impl<'g> Analysis<'_, 'g> {
    pub fn look_up(self, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        let means = |it: &Declaration<'g>| it.namespaces.intersects(name.namespaces) && !it.has(EXPORT_ONLY);
        let own = scope.declared(name.name()).filter(means);
        let Some(owner) = scope.owner().filter(|_| scope.kind == ScopeKind::Members) else {
            if name.namespaces == facts::Namespaces::LABELS {
                return Some(Binding::Foreign);
            }
            let own = Binding::to(own).filter(|_| is_module(scope.file));
            return own
                .or_else(|| Binding::to(self.globals(name.name()).iter().copied().filter(means)))
                .or_else(|| Binding::to(scope.declared(name.name()).filter(means)))
                .or_else(|| value_as_doc_type(name))
                .or_else(|| self.is_of_the_host(name).then_some(Binding::Foreign));
        };
        match owner.kind {
            Kind::Module | Kind::Enum => Binding::to(own).or_else(|| {
                let parts = self.twins(owner);
                let members = parts.iter().flat_map(|part| part.members_named(name.name()));
                Binding::to(members.filter(|it| means(it) && (it.has(EXPORTED) || it.kind == Kind::Variant)))
            }),
            // A link in a class's comments may name a member alone, and so may `#name in value`.
            Kind::Class | Kind::Interface
                if name.role == Role::Documentation || name.name.starts_with('#') =>
            {
                Binding::to(own)
            }
            _ => None,
        }
    }

    /// A name that no file of the project declares is no forgotten import, so the host provides it.
    fn is_of_the_host(self, name: Occurrence<'g>) -> bool {
        let declares =
            |file: &SourceFile| file.may_spell(name.name()) && seems_to_declare(file.text(), name.name());
        !name.file.has_syntax_errors()
            && !self.ambient().is_declared(name.name(), || self.project_files().any(declares))
    }

    pub fn project_files(self) -> impl Iterator<Item = &'g SourceFile> {
        self.rules.sources.project_files().filter(|file| is_source(file.file_name()))
    }

    /// The project's files that spell a word. They are not parsed for this.
    pub fn files_spelling(self, word: &'g str) -> Rc<[&'g SourceFile]> {
        self.rules.spellers.get(word, || self.project_files().filter(|file| file.spells(word)).collect())
    }

    /// What scripts, `declare global` blocks and the libraries declare under a name.
    pub fn globals(self, name: &str) -> Rc<[Declaration<'g>]> {
        self.rules.globals.get(name.into(), || {
            let (project, sources) = (self.rules.project, self.rules.sources);
            let outside =
                project.library.get_or_init(|| Library::find(project, sources)).declaring(sources, name);
            let Ambient { scripts, augmenting, .. } = self.ambient();
            let augmenting = if name.starts_with('"') { &augmenting[..] } else { &[] };
            let own = files_at(sources, scripts).chain(files_at(sources, augmenting));
            let own = own.filter(|file| file.may_spell(name) && seems_to_declare(file.text(), name));
            let files = outside.into_iter().chain(own);
            files.flat_map(|file| file.declarations_named(name)).filter(|it| is_global(*it)).collect()
        })
    }

    /// A global class or interface with these arguments.
    pub fn global_type(self, name: &str, arguments: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
        match self.globals(name).iter().find(|it| matches!(it.kind, Kind::Interface | Kind::Class)) {
            Some(&declaration) => {
                Type::Named(self.applied(declaration.into(), arguments.into_iter().collect()))
            }
            None => Type::foreign(name),
        }
    }

    pub fn module(self, from: &'g SourceFile, specifier: &str) -> Type<'g> {
        self.binder.remember(&self.memory.imports, (from.folder(), specifier.into()), Type::Unknown, || {
            let ambient = || {
                let declared =
                    (!specifier.starts_with('.')).then(|| self.globals(&format!("\"{specifier}\"")));
                Some(Type::named(*declared?.iter().find(|it| it.kind == Kind::Module)?).meta())
            };
            match self.rules.project.destination(self.rules.sources, from.folder(), specifier) {
                Destination::File(file) if is_module(file) => Type::Module(Module::File(file)),
                Destination::File(file) => ambient().unwrap_or(Type::Module(Module::File(file))),
                Destination::Untyped => ambient().unwrap_or(plain(UNTYPED)),
                Destination::NotInstalled => ambient().unwrap_or(Type::foreign(specifier)),
                Destination::Lost => ambient().unwrap_or(Type::Unknown(Cause::Undefined)),
            }
        })
    }

    /// The scope of a file's or a namespace's exports.
    pub fn scope_of(module: &Type<'g>) -> Option<Scope<'g>> {
        match module {
            Type::Module(Module::File(file)) => file.top_scope(),
            Type::Meta(named) => {
                let namespace = named.declaration().filter(|it| it.kind == Kind::Module)?;
                Some(namespace.at(namespace.members?))
            }
            _ => None,
        }
    }

    /// What `export =` or `module.exports =` makes of a module.
    pub fn whole_module(scope: Scope<'g>) -> Option<Declaration<'g>> {
        Self::whole_modules(scope).last()
    }

    /// A script may assign its exports in each branch of a condition.
    pub fn whole_modules(scope: Scope<'g>) -> impl Iterator<Item = Declaration<'g>> {
        scope.declared("default").filter(|it| it.has(WHOLE_MODULE))
    }

    pub fn export(self, scope: Scope<'g>, name: &str) -> Selection<'g> {
        self.binder.remember(
            &self.memory.exports,
            (scope, name.into()),
            |_| Selection::Absent,
            || {
                let mut own: Vec<_> = scope.declared(name).filter(|it| it.has(EXPORTED)).collect();
                if own.iter().any(|it| it.has(EXPORT_ONLY) && it.kind == Kind::Alias) {
                    own.retain(|it| it.has(EXPORT_ONLY) || it.file.is_in_project());
                }
                let whole = Self::whole_module(scope).into_iter();
                let of_whole = whole.map(|it| self.select(&self.binder.declared_type(it), name));
                let is_own = |it: &Selection<'g>| it.declarations().iter().all(|it| it.file == scope.file);
                let is_added = own.iter().all(|it| it.has(EXPORT_ONLY) && it.kind != Kind::Alias);
                match Selection::of(own.into_iter().map(Instance::from)) {
                    // `module.exports.name = ...` replaces what `module.exports = { name }` gave.
                    Some(found) if is_added => {
                        return Selection::joined(
                            of_whole.filter(is_own).chain([found]).collect(),
                            Value::Either,
                        );
                    }
                    Some(found) => return found,
                    None => {}
                }
                let globs = scope.each(&scope.fact.globs).filter(|_| name != "default");
                let through_globs = globs.map(|glob| match self.binder.type_of(glob) {
                    Type::Module(Module::File(file))
                        if !file.may_declare(name)
                            && !self
                                .rules
                                .barrels
                                .get(file, || file.headnotes().contains(&PASSES_EXPORTS_ON)) =>
                    {
                        Selection::Absent
                    }
                    module => self.select(&module, name),
                });
                Selection::first(through_globs.chain(of_whole))
            },
        )
    }

    /// The declarations that merge with this one, itself included. Members of classes are left to
    /// their holders.
    pub fn twins(self, declaration: Declaration<'g>) -> Rc<[Declaration<'g>]> {
        let name = declaration.name();
        if name.is_empty() || declaration.namespaces.is_empty() {
            return Rc::new([declaration]);
        }
        let merged = self.binder.remember(
            &self.memory.twins,
            declaration,
            |_| Rc::from([]),
            || {
                let scope = declaration.scope();
                if is_global(declaration) && self.globals(name).contains(&declaration) {
                    let is_peer = |it: &Declaration<'g>| merges(*it, declaration);
                    return self.globals(name).iter().copied().filter(is_peer).collect();
                }
                let mut scopes = vec![scope];
                if declaration.has(EXPORTED) && !declaration.is_local() {
                    scopes.extend(self.merged_scopes(scope, name).into_iter().filter(|it| *it != scope));
                }
                let namesakes = scopes.into_iter().flat_map(|it| it.declared(name));
                let is_visible = |it: &Declaration<'g>| it.scope() == scope || it.has(EXPORTED);
                let mut twins: Vec<_> =
                    namesakes.filter(|it| is_visible(it) && merges(*it, declaration)).collect();
                twins.sort_by_key(|it| (it.file.origin(), it.extent.start));
                twins.into()
            },
        );
        if merged.is_empty() { Rc::new([declaration]) } else { merged }
    }

    /// The other bodies of a namespace or module that may declare a name.
    fn merged_scopes(self, scope: Scope<'g>, name: &str) -> Vec<Scope<'g>> {
        let augmented = |module: Declaration<'g>| {
            let specifier =
                module.name().strip_prefix('"')?.strip_suffix('"').filter(|_| is_module(module.file))?;
            let found = self.select(&self.module(module.file, specifier), name);
            Some(self.originals(found.declarations()).first()?.scope())
        };
        let mut scopes = vec![scope];
        if let Some(module) = scope.owner().filter(|it| it.kind == Kind::Module) {
            scopes.extend(self.twins(module).iter().filter_map(|it| Some(it.at(it.members?))));
            scopes.extend(augmented(module));
        }
        let ambient = self.ambient();
        for file in files_at(self.rules.sources, ambient.adding(name)) {
            if !ambient.may_add(file, name, |target| scopes.iter().any(|it| it.file.origin() == target)) {
                continue;
            }
            let modules =
                file.declarations_named(name).filter_map(|it| Some((it.scope(), it.scope().owner()?)));
            let added: Vec<_> = modules
                .filter(|it| it.1.name.starts_with('"'))
                .map(|(scope, module)| (scope, augmented(module)))
                .collect();
            // A target that was not found may only have been cut short by a cycle.
            if let Some(targets) =
                added.iter().map(|(_, target)| Some((*target)?.file.origin().clone())).collect()
            {
                ambient.note_targets(file, name, targets);
            }
            for (scope, target) in added {
                if target.is_some_and(|target| scopes.contains(&target)) {
                    scopes.push(scope);
                }
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        scopes.retain(|scope| seen.insert(*scope));
        scopes
    }

    fn ambient(self) -> &'g Ambient {
        let sources = self.rules.sources;
        sources.table(|| Ambient::new(sources))
    }

    /// What aliases stand for.
    fn originals(self, declarations: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        let original = |it: &Declaration<'g>| match it.value().and_then(Expression::occurrence) {
            Some(target) if it.kind == Kind::Alias => {
                self.binder.bind_original(target).declarations().collect()
            }
            _ => vec![*it],
        };
        declarations.iter().flat_map(original).collect()
    }

    /// The declarations in a file's own `.d.ts`, or in the JavaScript that such a file describes.
    pub fn described(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let (file, name) = (declaration.file, declaration.file.file_name());
        let pairs = [(".d.ts", ".js"), (".d.mts", ".mjs"), (".d.cts", ".cjs")].into_iter();
        let other = pairs.flat_map(|(a, b)| [(a, b), (b, a)]).find_map(|(own, other)| {
            self.rules.sources.file(&file.folder().join(format!("{}{other}", name.strip_suffix(own)?)))
        });
        let is_listed =
            |it: &Declaration<'g>| !it.is_local() && it.kind != Kind::Alias && it.occurrence.is_some();
        let namesakes =
            other.filter(|_| is_listed(&declaration)).into_iter().flat_map(|it| it.all::<DeclarationFact>());
        let last_two = |it: Declaration<'g>| it.path().into_iter().rev().take(2).collect::<Vec<_>>();
        namesakes
            .filter(|it| {
                it.name == declaration.name && is_listed(it) && last_two(*it) == last_two(declaration)
            })
            .collect()
    }
}

/// Where no type has the name, a doc type means the value, such as an object used as an enumeration.
fn value_as_doc_type(name: Occurrence<'_>) -> Option<Binding<'_>> {
    if name.namespaces != facts::Namespaces::TYPES || !super::is_javascript(name.file.file_name()) {
        return None;
    }
    let is_value =
        |it: &Declaration<'_>| it.namespaces.contains(facts::Namespaces::VALUES) && !it.has(EXPORT_ONLY);
    std::iter::successors(Some(name.scope()), |scope| scope.parent())
        .filter(|scope| scope.kind != ScopeKind::Members)
        .find_map(|scope| Binding::to(scope.declared(name.name()).filter(is_value)))
}

fn is_module(file: &SourceFile) -> bool {
    file.facts().unit == MODULE_UNIT
}

pub fn is_global(declaration: Declaration<'_>) -> bool {
    let scope = declaration.scope();
    match scope.kind {
        ScopeKind::File => !is_module(declaration.file) && !declaration.namespaces.is_empty(),
        ScopeKind::Members => scope.owner().is_some_and(|owner| owner.name == GLOBAL_BLOCK),
        ScopeKind::Local => false,
    }
}

/// Whether two namesakes of one scope are one symbol.
fn merges(one: Declaration<'_>, other: Declaration<'_>) -> bool {
    let sort = |it: Declaration<'_>| {
        (it.kind == Kind::Alias, it.kind == Kind::TypeParameter, it.kind == Kind::Label, it.has(EXPORT_ONLY))
    };
    sort(one) == sort(other)
        && one.namespaces.is_empty() == other.namespaces.is_empty()
        && one.has(facts::Modifiers::STATIC) == other.has(facts::Modifiers::STATIC)
}
