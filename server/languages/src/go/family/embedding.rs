//! Which types are built on which, and the ties that this makes with no conversion.

use std::rc::Rc;

use purlin_graph::facts::{Kind, Modifiers, OccurrenceFact, Role};
use purlin_graph::*;
use rustc_hash::FxHashSet;

use crate::cache::Cache;
use crate::go::rules::GoRules;
use crate::go::structure::same_symbol;
use crate::go::{is_exported, scanner};

type Declarations<'g> = Rc<[Declaration<'g>]>;

/// One search's memory, since the members of a family share most of their carriers. It is used while the
/// binder has no question open, so no cycle cuts short what it keeps.
pub struct Embedding<'a, 'g> {
    rules: &'a GoRules<'g>,
    binder: &'a Binder<'g>,
    ties: Cache<Declaration<'g>, Declarations<'g>>,
    built_on: Cache<Declaration<'g>, Vec<Declaration<'g>>>,
    /// The methods of a name that an interface joins, as a file sees them.
    joined: Cache<(Type<'g>, &'g str, &'g SourceFile), Declarations<'g>>,
}

impl<'a, 'g> Embedding<'a, 'g> {
    pub fn new(rules: &'a GoRules<'g>, binder: &'a Binder<'g>) -> Self {
        Self { rules, binder, ties: Cache::new(), built_on: Cache::new(), joined: Cache::new() }
    }

    /// Build variants, a type and the fields that embed it, and the same method of two interfaces
    /// that a third one joins.
    pub fn ties(&self, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.ties.get(member, || self.find_ties(member).into()).to_vec()
    }

    fn find_ties(&self, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let (rules, binder) = (self.rules, self.binder);
        if !member.file.is_in_project() {
            return Vec::new();
        }
        let mut tied = rules.variants(binder, member);
        if member.has(Modifiers::EMBEDDED) {
            tied.extend(embedded_type(binder, member));
        } else if member.kind.is_type() || member.kind == Kind::TypeAlias {
            let fields = rules.namesakes(member).into_iter().filter(|field| field.has(Modifiers::EMBEDDED));
            tied.extend(fields.filter(|field| embedded_type(binder, *field).contains(&member)));
        } else if member.has(Modifiers::ABSTRACT) {
            let mut seen = FxHashSet::default();
            for carrier in self.carriers(member) {
                tied.extend(self.joined_by(&carrier, member).iter().filter(|it| seen.insert(**it)));
            }
        }
        tied
    }

    fn joined_by(&self, carrier: &Type<'g>, method: Declaration<'g>) -> Declarations<'g> {
        let (rules, binder, name) = (self.rules, self.binder, method.name());
        self.joined.get((carrier.clone(), name, method.file), || match rules.interface(binder, carrier) {
            Some(_) => rules.select(binder, carrier, name, method.file).declarations().collect(),
            None => Rc::default(),
        })
    }

    /// The types that have a member: the one that declares it, and those that embed or copy that one.
    pub fn carriers(&self, member: Declaration<'g>) -> Vec<Type<'g>> {
        let Some(holder) = self.rules.holder(self.binder, member) else { return Vec::new() };
        let all = Family::closure(holder, |base| self.built_on.get(base, || self.types_built_on(base)));
        all.members.into_iter().map(|carrier| self.binder.declared_type(carrier).denoted()).collect()
    }

    fn types_built_on(&self, base: Declaration<'g>) -> Vec<Declaration<'g>> {
        if base.name.is_empty() {
            return Vec::new();
        }
        let name = base.name();
        let files = self.rules.project_files();
        let near = files.filter(|file| is_exported(name) || file.folder() == base.file.folder());
        let candidates =
            Sources::lower_where(near, |file| file.spells(name) && scanner::may_build_on(file.text(), name));
        let uses = candidates.into_iter().flat_map(|file| file.all::<OccurrenceFact>());
        let uses = uses.filter(|it| it.name == name && it.role == Role::Reference);
        let builder = |occurrence: Occurrence<'g>| {
            let owner = occurrence.owner().filter(|it| it.kind.is_type() || it.kind == Kind::TypeAlias)?;
            self.binder.bind(occurrence).declarations().any(|found| same_symbol(found, base)).then_some(owner)
        };
        uses.filter_map(builder).collect()
    }
}

/// The type, or alias, that an embedded field is named after.
fn embedded_type<'g>(binder: &Binder<'g>, field: Declaration<'g>) -> Vec<Declaration<'g>> {
    let token =
        field.file.all::<OccurrenceFact>().find(|it| it.span == field.span() && it.role != Role::Declaration);
    token.map(|name| binder.bind(name).declarations().collect()).unwrap_or_default()
}
