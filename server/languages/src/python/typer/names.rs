//! Plain names, and the members of modules.

use purlin_graph::facts::{
    DeclarationFact, Kind, Meaning, Namespaces, OccurrenceFact, Role, ScopeId, ScopeKind,
};
use purlin_graph::{
    Binder, Binding, Cause, Declaration, Family, Module, Occurrence, Scope, SourceFile, Type,
};

use super::attributes::preferred;
use super::{Typer, alternatives, distribute, union};
use crate::python::family::imported_name;
use crate::python::modules::stem;
use crate::python::stubs;
use crate::python::vocabulary::*;

impl<'g> Typer<'_, 'g> {
    pub fn look_up(self, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        let is_link = name.role == Role::Documentation;
        match scope.kind {
            ScopeKind::Members if is_link => {
                let class = Type::named(scope.owner()?);
                Some(self.member(&class, name.name())).filter(|it| it.declaration().is_some())
            }
            // Only a class's own body sees its names, and the list of generics of something in it.
            ScopeKind::Members => {
                let first_generic = name.scope().owner().and_then(|it| it.generics().next());
                let is_beside_generics = name.scope().parent == Some(scope.id)
                    && first_generic.is_some_and(|it| it.scope == name.scope);
                let visible = Binder::visible_in(scope, name).filter(|it| {
                    let is_in_own_head = it.kind == Kind::Class && it.extent.contains(name.span);
                    // In `date: date`, or beside a method called `list`, a written type is not the member.
                    let is_no_type =
                        it.kind == Kind::Method || (it.kind == Kind::Field && it.annotation.is_some());
                    !(it.has(ON_INSTANCE)
                        || is_in_own_head
                        || (is_no_type && name.namespaces == Namespaces::TYPES))
                });
                Binding::to(visible.filter(|_| name.scope == scope.id || is_beside_generics))
            }
            ScopeKind::Local => None,
            ScopeKind::File => {
                let file = name.file;
                let builtin = || {
                    Binding::to(
                        own(stubs::module(self.rules.sources, "builtins")?, name.name())
                            .filter(|it| it.kind != Kind::Alias),
                    )
                };
                let submodule = || self.rules.submodule(file, &Type::Module(Module::File(file)), name.name());
                let top_level = || is_link.then(|| self.rules.module(file, name.name()));
                let found = self.global(file, name.name());
                let (sure, unsure) =
                    if matches!(found, Some(Binding::Unknown(_))) { (None, found) } else { (found, None) };
                sure.or_else(builtin).or_else(|| submodule().or_else(top_level).map(bind_module)).or(unsure)
            }
        }
    }

    /// What a module declares, or takes from another with `*`.
    fn global(self, file: &'g SourceFile, name: &str) -> Option<Binding<'g>> {
        Binding::to(self.without_rings(own(file, name).collect())).or_else(|| {
            let top = file.top_scope().filter(|top| !top.globs.is_empty())?;
            self.binder.remember(
                &self.rules.exports,
                (file, name.to_owned()),
                |_| None,
                || {
                    let mut doubt = None;
                    for glob in top.fact.globs.iter().rev() {
                        match self.binder.type_of(top.at(*glob)) {
                            Type::Module(Module::File(from)) if from.is_stub() || is_exported(from, name) => {
                                match self.global(from, name) {
                                    Some(Binding::Unknown(cause)) => doubt = Some(cause),
                                    Some(found) if !self.comes_back_from(file, &found) => return Some(found),
                                    _ => {}
                                }
                            }
                            Type::Foreign(..) => doubt = Some(Cause::MissingDependency),
                            _ => {}
                        }
                    }
                    doubt.map(Binding::Unknown)
                },
            )
        })
    }

    /// Whether a name that `package` takes with `*` is only an import from that very package.
    fn comes_back_from(self, package: &'g SourceFile, found: &Binding<'g>) -> bool {
        let source = |alias| Some(self.binder.type_of(imported_name(alias)?.base()?));
        found.declarations().all(|it| source(it) == Some(Type::Module(Module::File(package))))
    }

    /// A module may import a name from itself, directly or through others. That adds no meaning.
    fn without_rings(self, mut declarations: Vec<Declaration<'g>>) -> Vec<Declaration<'g>> {
        let sources = |alias: Declaration<'g>| {
            let source = imported_name(alias).and_then(|name| {
                let module = self.binder.type_of(name.base()?);
                let is_submodule = self.rules.submodule(name.file, &module, name.name()).is_some();
                match module {
                    Type::Module(Module::File(file)) if !is_submodule => Some(own(file, name.name())),
                    _ => None,
                }
            });
            source.into_iter().flatten().collect::<Vec<_>>()
        };
        let is_ring = |alias: &Declaration<'g>| {
            Family::closure(*alias, sources).members.iter().any(|it| sources(*it).contains(alias))
        };
        if let [first, _, ..] = declarations[..] {
            declarations.retain(|it| !is_ring(it));
            if declarations.is_empty() {
                declarations.push(first);
            }
        }
        declarations
    }

    /// A module's member, and its type if that is a module.
    pub(super) fn module_member(
        self,
        module: &Type<'g>,
        name: Occurrence<'g>,
    ) -> (Binding<'g>, Option<Type<'g>>) {
        let submodule = || {
            self.rules.submodule(name.file, module, name.name()).map(|it| (bind_module(it.clone()), Some(it)))
        };
        let Type::Module(Module::File(file)) = module else {
            return submodule().unwrap_or((Binding::Foreign, Some(Type::foreign(name.name()))));
        };
        let is_own_import = name.role == Role::Import && name.file == *file;
        if let Some(found) = (name.namespaces == MODULES || is_own_import).then(submodule).flatten() {
            return found;
        }
        let global = self
            .global(file, name.name())
            .or_else(|| self.global(self.rules.counterpart(file)?, name.name()));
        if let Some(found @ Binding::Declarations(_)) = global {
            return (found, None);
        }
        let installed = || {
            Some(self.module_member(&self.rules.installed_for(Some(*file).filter(|it| it.is_stub())?)?, name))
        };
        submodule().or_else(installed).unwrap_or_else(|| match file.is_in_project() {
            true => (global.unwrap_or(Binding::Unknown(Cause::NoSuchMember)), None),
            false => (Binding::Foreign, Some(Type::foreign(name.name()))),
        })
    }

    pub fn type_of_name(self, name: Occurrence<'g>) -> Type<'g> {
        let Meaning::Member(base) = name.meaning else {
            return self.type_of_binding(&self.binder.find(name));
        };
        let receiver = self.binder.type_of(name.at(base));
        let of_module = |module: &Type<'g>| {
            let (binding, known) = self.module_member(module, name);
            known.unwrap_or_else(|| self.type_of_binding(&binding))
        };
        if is_namespace(&receiver) {
            return of_module(&receiver);
        }
        distribute(&receiver, |part| match part {
            Type::Module(_) => Some(of_module(part)),
            // A capitalised name in missing code may be a class. Anything else there may hold our values.
            Type::Foreign(..) if name.role == Role::Import || name.name.starts_with(char::is_uppercase) => {
                Some(Type::foreign(name.name()))
            }
            _ => self.attribute(part, name.name()),
        })
    }

    fn type_of_binding(self, binding: &Binding<'g>) -> Type<'g> {
        match binding {
            Binding::Unknown(cause) => Type::Unknown(*cause),
            Binding::Foreign => Type::Unknown(Cause::MissingDependency),
            _ => {
                let types =
                    preferred(binding.declarations()).into_iter().map(|it| self.binder.declared_type(it));
                let mut types: Vec<_> = types.collect();
                // Of several ways to import one thing, one that is installed says the most.
                let is_read = |it: &Type<'g>| !matches!(it, Type::Foreign(..) | Type::Unknown(_));
                if binding.declarations().all(|it| it.kind == Kind::Alias) && types.iter().any(is_read) {
                    types.retain(is_read);
                }
                union(types)
            }
        }
    }
}

/// Whether it is a namespace package in several folders.
pub(super) fn is_namespace(of: &Type<'_>) -> bool {
    matches!(of, Type::Compound(_, parts) if !parts.is_empty())
        && alternatives(of).iter().all(|it| matches!(it, Type::Module(Module::Path(_))))
}

fn own<'g>(file: &'g SourceFile, name: &str) -> impl Iterator<Item = Declaration<'g>> + use<'g> {
    file.declared_in(ScopeId::FILE, name).filter(|it| it.kind != Kind::Module)
}

fn bind_module(module: Type<'_>) -> Binding<'_> {
    match module {
        Type::Module(Module::File(file)) => {
            Binding::to(file.all::<DeclarationFact>().take(1)).unwrap_or(Binding::Foreign)
        }
        _ => Binding::Foreign,
    }
}

/// Whether `import *` takes the name from this file. One with a list that is put together from other
/// modules' lists, or by a loop, is taken to export all its public names.
fn is_exported(file: &SourceFile, name: &str) -> bool {
    let entries = || file.all::<OccurrenceFact>().filter(|it| it.namespaces.contains(EXPORTS));
    let is_plain_list = || {
        let uses = file.all::<OccurrenceFact>().filter(|it| it.name == "__all__");
        uses.count() == 1 && entries().next().is_some() && stem(file) != "__init__"
    };
    (!name.starts_with('_') && !is_plain_list()) || entries().any(|entry| entry.name == name)
}
