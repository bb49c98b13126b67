//! Two graphs side by side, and the way from a token of the earlier to the same token in the later.

use std::cell::RefCell;

use purlin_text::{Alignment, Fate, RelPath};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Base;
use crate::facts::{DeclarationFact, Meaning, OccurrenceFact, OccurrenceId, Role};
use crate::query::references::remark_at;
use crate::query::search::{Search, Token};
use crate::{
    Binder, ChangeKind, ContractChange, Declaration, Gap, Occurrence, QueryError, SiteRole, SourceFile,
    Sources, Verdict, Verification,
};

pub(super) struct ChangedFile<'b, 'n> {
    pub before: Option<&'b SourceFile>,
    pub now: Option<&'n SourceFile>,
    pub alignment: Alignment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    Missed,
    Review,
}

pub(super) struct Comparison<'a, 'b, 'n> {
    pub before: &'a Binder<'b>,
    pub now: &'a Binder<'n>,
    pub changed: Vec<ChangedFile<'b, 'n>>,
    by_earlier: FxHashMap<&'b SourceFile, usize>,
    /// The tokens of later files, by where they start.
    tokens: RefCell<FxHashMap<&'n SourceFile, FxHashMap<usize, Vec<OccurrenceId>>>>,
    /// Each declaration of a changed file that is still there, under whichever name.
    pub successors: FxHashMap<Declaration<'b>, Declaration<'n>>,
    /// The other declarations of the changed files.
    pub newcomers: FxHashSet<Declaration<'n>>,
    /// The names that some symbol has lost.
    pub lost_names: FxHashSet<&'b str>,
    pub found: Verification,
    pub read: Vec<&'n SourceFile>,
    pub gaps: Vec<Gap>,
}

impl<'a, 'b, 'n> Comparison<'a, 'b, 'n> {
    pub fn new(before: &'a Binder<'b>, now: &'a Binder<'n>, base: &Base) -> Self {
        let pairs = base.changes.iter().map(|change| {
            let earlier = change.before.as_ref().and_then(|(path, _)| before.sources().project_file(path));
            (earlier, change.path.as_ref().and_then(|path: &RelPath| now.sources().project_file(path)))
        });
        let changed = pairs.filter(|(before, now)| before.is_some() || now.is_some()).map(|(before, now)| {
            let alignment =
                Alignment::new(before.map_or("", SourceFile::text), now.map_or("", SourceFile::text));
            ChangedFile { before, now, alignment }
        });
        let changed: Vec<_> = changed.collect();
        Sources::lower_where(changed.iter().filter_map(|it| it.before), |_| true);
        Sources::lower_where(changed.iter().filter_map(|it| it.now), |_| true);
        let by_earlier =
            changed.iter().enumerate().filter_map(|(index, it)| Some((it.before?, index))).collect();
        let (tokens, successors, newcomers, lost_names, found, read, gaps) = Default::default();
        let mut comparison = Self {
            before,
            now,
            changed,
            by_earlier,
            tokens,
            successors,
            newcomers,
            lost_names,
            found,
            read,
            gaps,
        };
        comparison.pair_declarations();
        comparison
    }

    /// A symbol is first sought under its own name, wherever it has moved, and then in its own place.
    fn pair_declarations(&mut self) {
        let is_named = |it: &DeclarationFact| it.occurrence.is_some();
        let later = self.changed.iter().filter_map(|it| it.now).flat_map(SourceFile::all::<DeclarationFact>);
        self.newcomers = later.filter(|it| is_named(it)).collect();
        let earlier = self.earlier_declarations();
        let mut by_path: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &declaration in self.newcomers.iter().filter(|it| it.is_listed()) {
            by_path
                .entry((declaration.file.folder().to_owned(), declaration.qualified_name(), declaration.kind))
                .or_default()
                .push(declaration);
        }
        by_path.values_mut().for_each(|all| all.sort_by_key(|it| (it.file.origin(), it.extent)));
        let in_place = |this: &Self, old: Declaration<'b>| {
            let tokens = this.successors_of(old.file, old.span().start as usize).1;
            tokens
                .into_iter()
                .filter_map(Occurrence::declared)
                .find(|it| it.kind == old.kind && this.newcomers.contains(it))
        };
        for round in 0..4 {
            for &old in earlier.iter().filter(|it| !self.successors.contains_key(it)).collect::<Vec<_>>() {
                let key = (old.file.folder().to_owned(), old.qualified_name(), old.kind);
                let mut namesakes = by_path.get(&key).into_iter().flatten().copied().filter(|it| {
                    // An old assignment becomes a declaration when the first one is renamed.
                    let is_promoted = || {
                        in_place(self, old).is_some()
                            && it.occurrence().is_some_and(|name| !self.is_rewritten(name))
                    };
                    self.newcomers.contains(it)
                        && !(old.signature().is_none() && is_promoted())
                        && (Some(it.file) == self.later_file(old.file)
                            || old.file.language().conventions().is_exact)
                });
                let new = match round {
                    0 => in_place(self, old).filter(|it| {
                        it.name == old.name
                            && parameter_texts(*it) == parameter_texts(old)
                            && (!old.is_listed() || it.path() == old.path())
                    }),
                    1 => namesakes.find(|it| parameter_texts(*it) == parameter_texts(old)),
                    2 => in_place(self, old).filter(|it| it.name == old.name).or_else(|| namesakes.next()),
                    _ => in_place(self, old),
                };
                if let Some(new) = new.filter(|it| self.newcomers.remove(it)) {
                    self.successors.insert(old, new);
                }
            }
        }
    }

    /// What the changed files declared in the base, in order.
    pub fn earlier_declarations(&self) -> Vec<Declaration<'b>> {
        let all = self.changed.iter().filter_map(|it| it.before).flat_map(SourceFile::all::<DeclarationFact>);
        all.filter(|it| it.occurrence.is_some()).collect()
    }

    /// Every name in the changed files of the base.
    pub fn earlier_tokens(&self) -> impl Iterator<Item = Occurrence<'b>> {
        self.changed.iter().filter_map(|it| it.before).flat_map(SourceFile::all)
    }

    pub fn later_file(&self, file: &'b SourceFile) -> Option<&'n SourceFile> {
        match self.by_earlier.get(file) {
            Some(index) => self.changed[*index].now,
            None => self.now.sources().project_file(file.origin().in_project()?),
        }
    }

    /// The fate of the token at an offset of the base, and the meanings of what stands in its place.
    pub fn successors_of(&self, file: &'b SourceFile, start: usize) -> (Fate, Vec<Occurrence<'n>>) {
        let fate =
            self.by_earlier.get(file).map_or(Fate::Kept(start), |it| self.changed[*it].alignment.fate(start));
        let (Some(later), Fate::Kept(start) | Fate::Replaced(start)) = (self.later_file(file), fate) else {
            return (Fate::Gone, Vec::new());
        };
        let mut tokens = self.tokens.borrow_mut();
        let by_start = tokens.entry(later).or_insert_with(|| {
            let mut by_start: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for token in later.all::<OccurrenceFact>().filter(|it| !it.span.is_empty()) {
                by_start.entry(token.span.start as usize).or_default().push(token.id);
            }
            by_start
        });
        (fate, by_start.get(&start).into_iter().flatten().map(|id| later.at(*id)).collect())
    }

    /// A meaning of the base, if its token still stands and still spells the same name.
    pub fn survivor(&self, old: Occurrence<'b>) -> Option<Occurrence<'n>> {
        let (_, meanings) = self.successors_of(old.file, old.span.start as usize);
        let same = || meanings.iter().copied().filter(|it| it.name == old.name);
        let is_alike =
            |it: &Occurrence<'n>| std::mem::discriminant(&it.meaning) == std::mem::discriminant(&old.meaning);
        // A shorthand that was spelled out keeps its token for one of its two meanings.
        let is_shorthand = old.form != crate::facts::EditForm::Replace;
        same().find(is_alike).or_else(|| same().next().filter(|_| !is_shorthand))
    }

    /// The same declaration in the working tree.
    pub fn successor(&self, old: Declaration<'b>) -> Option<Declaration<'n>> {
        if self.by_earlier.contains_key(old.file) {
            return self.successors.get(&old).copied();
        }
        Some(self.later_file(old.file)?.at(old.id))
    }

    /// What depended on a declaration in the base. Whatever hid sites there is a gap here too.
    pub fn dependents(&mut self, old: Declaration<'b>) -> Result<Search<'b>, QueryError> {
        let search = Search::run(self.before, old)?;
        let read: Vec<_> = search.read.iter().filter_map(|file| self.later_file(file)).collect();
        self.read.extend(read);
        self.gaps.extend(search.family.gaps.iter().cloned());
        Ok(search)
    }

    /// The sites of a search that still stand, but for those in comments.
    pub fn survivors<'s>(
        &self,
        search: &'s Search<'b>,
    ) -> Vec<(&'s Token<'b>, Occurrence<'b>, Occurrence<'n>)> {
        let with_survivor = |token: &'s Token<'b>| {
            let is_code = |it: &&Occurrence<'b>| {
                it.role != Role::Documentation || matches!(it.meaning, Meaning::Key(_))
            };
            token.meanings.iter().filter(is_code).find_map(|old| Some((token, *old, self.survivor(*old)?)))
        };
        search.sites().filter_map(with_survivor).collect()
    }

    pub fn note_change(&mut self, kind: ChangeKind, symbol: crate::Symbol, description: String) {
        self.found.changes.push(ContractChange { kind, symbol, description });
    }

    pub fn report(&mut self, finding: Finding, site: Occurrence<'n>, verdict: Verdict, message: &str) {
        let role = match site.role {
            Role::Declaration => SiteRole::Declaration,
            Role::Call => SiteRole::Call,
            Role::Import => SiteRole::Import,
            _ => SiteRole::Reference,
        };
        let mut remark = remark_at(site.owner(), site.file, site.span, role, message.to_owned());
        remark.site.verdict = verdict;
        match finding {
            Finding::Missed if verdict == Verdict::Resolved => self.found.missed.push(remark),
            _ => self.found.review.push(remark),
        }
    }
}

/// A declaration's type or result as it is written. One that is left unsaid has the declaration's own span.
pub(super) fn written_type(declaration: Declaration<'_>) -> &str {
    let annotation = declaration
        .annotation()
        .filter(|it| declaration.span().is_empty() || !it.span.contains(declaration.span()));
    annotation.map_or("", |it| &it.file.text()[it.span.range()])
}

pub(super) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Each parameter's name and type.
pub(super) fn parameter_texts(symbol: Declaration<'_>) -> Vec<(String, String)> {
    let parameters = symbol.signature().into_iter().flat_map(Declaration::parameters);
    parameters.map(|it| (it.name.to_string(), squeezed(written_type(it)))).collect()
}
