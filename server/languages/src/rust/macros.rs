//! Finding a `macro_rules!` macro, which has scopes of its own: the text after it, and `#[macro_use]`.

use purlin_graph::facts::{DeclarationFact, Kind, Role};
use purlin_graph::*;

use super::modules::{as_module, follows, is_module};
use super::names::{Found, Sought};
use super::rules::Resolver;
use super::vocabulary::{flag, space};

impl<'g> Resolver<'_, 'g> {
    fn macros_named(self, file: &'g SourceFile, name: &'g str) -> Vec<Declaration<'g>> {
        let neighbours = self.neighbours(file);
        self.macros.get((neighbours.first().copied(), name), || {
            let files =
                neighbours.iter().filter(|it| it.may_spell(name) && follows(it.text(), "macro_rules!", name));
            files.flat_map(|it| it.declarations_named(name)).filter(|it| it.kind == Kind::Macro).collect()
        })
    }

    /// `#[macro_export]` puts a macro in the root of its crate.
    pub fn exported_macros(self, module: Scope<'g>, name: &'g str) -> Found<'g> {
        if module.file.is_stub() || self.parent(module).is_some() {
            return Found::default();
        }
        let is_exported =
            |it: &Declaration<'g>| it.has(flag::EXPORTED) && self.crate_root(it.scope()) == module;
        Found::of(self.macros_named(module.file, name).into_iter().filter(is_exported))
    }

    /// A macro is seen in the modules inside its own, and through `#[macro_use]` in the rest of its crate.
    pub fn textual_macro(self, sought: Sought<'g>) -> Found<'g> {
        let name = sought.name;
        let is_macro_only = sought.within & space::ITEMS == space::MACROS;
        if !sought.within.intersects(space::MACROS)
            || name.file.is_stub()
            || !(is_macro_only || name.role == Role::Import)
        {
            return Found::default();
        }
        let mut candidates = self.macros_named(name.file, name.name());
        candidates.retain(|it| is_module(it.scope()));
        if !candidates.is_empty() {
            let in_module = |module| {
                Some(Found::of(candidates.iter().copied().filter(|it| it.scope() == module)))
                    .filter(|it| !it.is_empty())
            };
            if let Some(found) = self.ancestors(name.scope()).find_map(in_module) {
                return found;
            }
        }
        let root = self.crate_root(name.scope());
        let is_loaded_by_root = |it: Declaration<'g>| {
            let mut modules = root
                .file
                .all::<DeclarationFact>()
                .filter(|it| it.kind == Kind::Module && it.has(flag::MACRO_USE));
            modules.any(|module| self.module_files(module).contains(&it.file))
        };
        candidates.retain(|it| self.crate_root(it.scope()) == root || is_loaded_by_root(*it));
        Found::of(candidates).or_else(|| {
            let crates =
                root.file.all::<DeclarationFact>().filter(|it| it.has(flag::CRATE | flag::MACRO_USE));
            let roots = crates.filter_map(|it| as_module(self.imported(it, space::TYPES).others.first()?));
            roots
                .map(|root| self.exported_macros(root, name.name()))
                .find(|it| !it.is_empty())
                .unwrap_or_default()
        })
    }
}
