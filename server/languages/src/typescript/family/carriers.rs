//! The files that could hold a value of some types.
//!
//! A conversion need not spell the member's name, nor its type's. But a file can only get hold of such
//! a value through a top-level name whose declaration mentions the type, directly or through other
//! such names. Those names are the carriers, and only files that spell one are read.

use std::collections::hash_map::Entry;

use purlin_graph::facts::{DeclarationFact, OccurrenceFact, OccurrenceId, Role};
use purlin_graph::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::typescript::rules::{Analysis, stem};
use crate::typescript::vocabulary::*;

/// The files that one search may read. Past it, matches of shape are left ambiguous.
const MAX_FILES: usize = 1500;

#[derive(Default)]
pub struct Carriers<'g> {
    /// Each with whether it was followed thoroughly.
    followed: FxHashSet<(Declaration<'g>, bool)>,
    looked_for: FxHashSet<(&'g SourceFile, &'g str, bool)>,
    files: FxHashMap<&'g SourceFile, Names<'g>>,
}

/// A file is asked about thousands of carriers, and is gone through once.
struct Names<'g> {
    file: &'g SourceFile,
    tokens: FxHashMap<&'g str, Vec<OccurrenceId>>,
    top_level: Vec<Declaration<'g>>,
}

impl<'g> Carriers<'g> {
    /// The files that spell these types or their subtypes and, if `is_thorough`, any of their carriers. It gives each
    /// file once, and `None` when there are too many.
    pub fn follow(
        &mut self,
        analysis: Analysis<'_, 'g>,
        mut pending: Vec<Declaration<'g>>,
        is_thorough: bool,
    ) -> Option<Vec<&'g SourceFile>> {
        let (all, mut found) = (Vec::from_iter(analysis.project_files()), Vec::new());
        while let Some(carrier) = pending.pop() {
            if !self.followed.insert((carrier, is_thorough)) {
                continue;
            }
            pending.extend(default_export_around(carrier));
            let name = carrier.fact.attached_to.as_deref().unwrap_or(carrier.name());
            let is_default = matches!(name, "" | "default");
            let (word, name) = if is_default { (stem(carrier.file), "default") } else { (name, name) };
            let mut users = match word {
                "index" if is_default => all.clone(),
                _ if is_default => analysis.files_spelling(word).to_vec(),
                _ if self.is_shared(carrier) => {
                    all.iter().copied().filter(|it| self.spells(it, word)).collect()
                }
                _ => Vec::new(),
            };
            users.push(carrier.file);
            users.retain(|file| self.looked_for.insert((file, name, is_thorough)));
            Sources::lower_where(users.iter().copied().filter(|file| !self.files.contains_key(file)), |_| {
                true
            });
            for file in users {
                let names = match self.files.entry(file) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        found.push(file);
                        new.insert(Names::of(file))
                    }
                };
                pending.extend(names.carried_on(name, is_thorough));
            }
            if self.files.len() > MAX_FILES {
                return None;
            }
        }
        Some(found)
    }

    fn spells(&self, file: &'g SourceFile, word: &str) -> bool {
        self.files.get(file).map_or_else(|| file.spells(word), |names| names.tokens.contains_key(word))
    }

    /// Whether other files can name a top-level declaration.
    fn is_shared(&self, declaration: Declaration<'g>) -> bool {
        let is_exported = |it: Occurrence<'g>| it.role == Role::Import && it.name == declaration.name;
        declaration.modifiers.intersects(EXPORTED | ASSIGNED)
            || declaration.file.facts().unit != MODULE_UNIT
            || match self.files.get(declaration.file) {
                Some(names) => names.spelling(declaration.name()).any(is_exported),
                None => declaration.file.all().any(is_exported),
            }
    }
}

/// In `module.exports = class Name {}`, no other file needs the name to get the class.
fn default_export_around(declaration: Declaration<'_>) -> Option<Declaration<'_>> {
    let mut defaults = declaration.file.declarations_named("default");
    defaults.find(|it| it.has(EXPORTED) && it.extent.contains(declaration.extent))
}

impl<'g> Names<'g> {
    fn of(file: &'g SourceFile) -> Self {
        let mut tokens: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for token in file.all::<OccurrenceFact>().filter(|it| it.role != Role::Documentation) {
            tokens.entry(token.name()).or_default().push(token.id);
        }
        Self {
            file,
            tokens,
            top_level: file.all::<DeclarationFact>().filter(|it| it.owner.is_none()).collect(),
        }
    }

    fn spelling(&self, word: &str) -> impl Iterator<Item = Occurrence<'g>> {
        self.tokens.get(word).into_iter().flatten().map(|id| self.file.at(*id))
    }

    /// The top-level declarations whose types may involve what `word` names.
    fn carried_on(&self, word: &str, is_thorough: bool) -> Vec<Declaration<'g>> {
        let mut carriers = Vec::new();
        for token in self.spelling(word) {
            let is_shielded = |function: Declaration<'g>| {
                let is_in_body = function.value().is_some_and(|body| body.span.contains(token.span));
                function.has(SIGNATURE) && function.annotation.is_some() && is_in_body
            };
            let outermost =
                token.owner().filter(|it| !it.lineage().any(is_shielded)).and_then(|it| it.lineage().last());
            let is_subtype = |it: &Declaration<'g>| {
                it.kind.is_type()
                    && it
                        .annotation()
                        .into_iter()
                        .chain(it.supertypes())
                        .any(|it| it.span.contains(token.span))
            };
            carriers.extend(outermost.filter(|it| is_thorough || is_subtype(it)));
            if token.role == Role::Import || (is_thorough && token.owner.is_none()) {
                let takes_it = |it: &&Declaration<'g>| {
                    it.value == token.expression
                        || (token.role != Role::Import
                            && it.kind != Kind::Alias
                            && it.value.is_some()
                            && !it.has(SIGNATURE))
                };
                carriers.extend(self.top_level.iter().filter(takes_it).filter(|it| it.name != word));
            }
        }
        carriers
    }
}
