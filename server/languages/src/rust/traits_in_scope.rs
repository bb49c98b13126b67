//! Which traits a place can see, and so call the methods of.

use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Kind};
use purlin_graph::*;

use super::modules::{as_module, body_of, is_module, scopes_around};
use super::names::Found;
use super::rules::Resolver;
use super::types::variants;
use super::vocabulary::{GLOB, space};

/// Imports under another name that one trait may pass through.
const MAX_RENAMINGS: usize = 12;

impl<'g> Resolver<'_, 'g> {
    /// The traits in scope at `name` that have a member of that name.
    pub fn traits_with(self, name: Occurrence<'g>) -> Vec<Declaration<'g>> {
        let mut scopes = Vec::new();
        for scope in scopes_around(name.scope()).filter(|it| it.kind != facts::ScopeKind::Local) {
            scopes.push(scope);
            if is_module(scope) {
                break;
            }
        }
        let mut traits = Vec::new();
        for scope in scopes.into_iter().chain(self.standard_module("prelude")) {
            for &found in self.traits_in(scope).iter() {
                if !traits.contains(&found)
                    && found.members_named(name.name()).any(|it| it.namespaces.intersects(name.namespaces))
                {
                    traits.push(found);
                }
            }
        }
        traits
    }

    fn traits_in(self, scope: Scope<'g>) -> Rc<[Declaration<'g>]> {
        self.binder.remember(
            &self.trait_lists,
            scope,
            |_| Rc::from([]),
            || match body_of(scope) {
                Some(owner) if owner.kind == Kind::Trait => Rc::from([owner]),
                Some(owner) if owner.kind == Kind::Implementation => {
                    self.implemented(owner).iter().flat_map(variants).filter_map(Type::declaration).collect()
                }
                _ => {
                    let mut traits = Vec::new();
                    self.gather_traits(scope, scope, &mut vec![scope], &mut traits);
                    traits.into()
                }
            },
        )
    }

    fn gather_traits(
        self,
        scope: Scope<'g>,
        from: Scope<'g>,
        seen: &mut Vec<Scope<'g>>,
        traits: &mut Vec<Declaration<'g>>,
    ) {
        let is_relevant =
            |it: &Declaration<'g>| it.scope == scope.id && matches!(it.kind, Kind::Trait | Kind::Alias);
        for declaration in scope.file.all::<DeclarationFact>().filter(is_relevant) {
            let target = declaration.value();
            if scope != from && !self.is_visible(declaration, from) {
                continue;
            } else if declaration.kind == Kind::Trait {
                traits.push(declaration);
            } else if declaration.name == GLOB {
                let path = target.map_or(Type::UNINFERRED, |it| self.binder.type_of(it));
                for module in variants(&path).iter().filter_map(as_module) {
                    if !seen.contains(&module) {
                        seen.push(module);
                        self.gather_traits(module, scope, seen, traits);
                    }
                }
            } else if target
                .and_then(Expression::occurrence)
                .is_some_and(|it| !it.name.starts_with(char::is_lowercase))
            {
                let alias = Found { instances: vec![declaration.into()], ..Found::default() };
                let found = self.through_renamings(alias, space::TYPES, MAX_RENAMINGS).instances;
                traits.extend(found.iter().map(|it| it.declaration).filter(|it| it.kind == Kind::Trait));
            }
        }
    }
}
