//! The symbols that bear on a task, with their callers, callees and tests, the most useful first.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::coverage::coverage;
use super::search::Search;
use crate::facts::{DeclarationFact, Kind, Modifiers, OccurrenceFact, Role, Span};
use crate::{Binder, Declaration, Graph, Lead, Leads, QueryError, Relation, SourceFile, Sources, Verdict};

const MAX_MATCHES: usize = 6;
/// Of each relation, for each match.
const MAX_RELATED: usize = 4;
/// The files that are parsed to find the matches. Those that spell the rarest terms go first.
const MAX_FILES: usize = 200;
const LINES_AROUND_USE: u32 = 2;

/// A name such as `Store.Get`, a word, or a phrase from a message.
struct Term {
    written: String,
    /// In lower case.
    parts: Vec<String>,
    /// Higher for a term that few files have.
    weight: f64,
}

impl Graph {
    pub fn leads(&self, terms: &[String]) -> Result<Leads, QueryError> {
        self.query(|binder| {
            let files: Vec<_> = self.sources().project_files().collect();
            let mut terms: Vec<_> = terms.iter().filter_map(|it| Term::new(it)).collect();
            let holdings = self.for_each_file(&files, |_, file| {
                let text = file.text().to_lowercase();
                terms.iter().map(|term| term.parts.iter().all(|it| text.contains(it))).collect::<Vec<_>>()
            })?;
            for (index, term) in terms.iter_mut().enumerate() {
                let holders = holdings.iter().filter(|it| it[index]).count();
                term.weight = (2.0 + files.len() as f64 / holders.max(1) as f64).ln();
            }
            let weight =
                |held: &[bool]| terms.iter().zip(held).filter(|it| *it.1).map(|it| it.0.weight).sum::<f64>();
            let mut likely: Vec<_> =
                files.iter().zip(&holdings).map(|(file, held)| (weight(held), *file)).collect();
            likely.retain(|(weight, _)| *weight > 0.0);
            likely.sort_by(|a, b| b.0.total_cmp(&a.0));
            let others = likely.split_off(likely.len().min(MAX_FILES));
            let declaring = others.iter().filter(|(_, file)| terms.iter().any(|it| it.is_declared_in(file)));
            let read =
                Sources::lower_where(likely.iter().chain(declaring.take(MAX_FILES)).map(|it| it.1), |_| true);

            let matches = best_matches(binder, &read, &terms);
            let searches = self.search_all(matches.iter().map(|it| it.0).collect())?;
            let mut ranked = Vec::new();
            for (rank, (search, (matched, focus))) in searches.iter().zip(&matches).enumerate() {
                let whole = matched.file.place(matched.extent).line..=matched.symbol().end_line;
                let own = lead(*matched, Relation::Match, None, *focus).map(|it| Lead { lines: whole, ..it });
                ranked.extend(own.map(|it| (rank, it)));
                for related in [users(search, false), callees(binder, *matched), users(search, true)] {
                    let related = related.into_iter().take(MAX_RELATED).enumerate();
                    ranked.extend(related.map(|(index, it)| (2 * rank + 2 * index + 2, it)));
                }
            }
            ranked.sort_by_key(|(rank, _)| *rank);
            let mut files_read: Vec<_> = matches.iter().map(|it| it.0.file).collect();
            files_read.dedup();
            let leads = ranked.into_iter().map(|(_, lead)| lead).collect();
            Ok(Leads { leads, coverage: coverage(binder, &files, &files_read, Vec::new()) })
        })
    }
}

impl Term {
    fn new(written: &str) -> Option<Self> {
        let written = written.trim().trim_end_matches("()").replace("::", ".").replace('#', ".");
        let is_phrase = written.contains(char::is_whitespace);
        let parts =
            written.split(|it| it == '.' && !is_phrase).filter(|it| !it.is_empty()).map(str::to_lowercase);
        let parts: Vec<_> = parts.collect();
        (!parts.is_empty()).then_some(Self { written, parts, weight: 1.0 })
    }

    fn is_declared_in(&self, file: &SourceFile) -> bool {
        self.written.rsplit('.').next().is_some_and(|name| file.may_declare(name))
    }

    /// How well a symbol's name answers to it, out of 100.
    fn in_name(&self, declaration: Declaration<'_>) -> f64 {
        let path: Vec<_> = declaration.path().iter().map(|it| it.to_lowercase()).collect();
        let (name, wanted) = (&path[path.len() - 1], &self.parts[self.parts.len() - 1]);
        let is_spelled_so = self.written.ends_with(declaration.name());
        match () {
            () if self.parts.len() > 1 && path.ends_with(&self.parts) => 100.0,
            () if name == wanted => 40.0 + if is_spelled_so { 20.0 } else { 0.0 },
            () if wanted.len() > 2 && name.contains(wanted) => {
                10.0 + 20.0 * wanted.len() as f64 / name.len() as f64
            }
            () if self.parts.len() == 1 && path.contains(wanted) => 8.0,
            () => 0.0,
        }
    }
}

/// Each with the place in it that matters most.
fn best_matches<'g>(
    binder: &Binder<'g>,
    files: &[&'g SourceFile],
    terms: &[Term],
) -> Vec<(Declaration<'g>, Span)> {
    let mut scored = Vec::new();
    for declaration in
        files.iter().flat_map(|file| file.all::<DeclarationFact>()).filter(|it| it.unit() == Some(*it))
    {
        // A type's text is mostly that of its members, which answer for themselves.
        let body = if declaration.kind.is_type() {
            ""
        } else {
            &declaration.file.text()[declaration.extent.range()]
        };
        let body = body.to_ascii_lowercase();
        let (mut score, mut focus) = (0.0, declaration.span());
        for term in terms {
            let (named, phrase) = (term.in_name(declaration), term.written.to_ascii_lowercase());
            let found =
                body.find(&phrase).filter(|_| named == 0.0).map(|it| declaration.extent.start as usize + it);
            let in_body = if phrase.contains(' ') { 50.0 } else { 3.0 };
            score += term.weight * found.map_or(named, |_| in_body);
            focus = found.filter(|_| focus == declaration.span()).map_or(focus, |it| (it..it).into());
        }
        let is_minor = binder.rules(declaration.file).is_test_code(declaration)
            || matches!(declaration.kind, Kind::Field | Kind::Variant | Kind::TypeParameter);
        scored.extend((score > 0.0).then_some((
            (score * if is_minor { 5.0 } else { 10.0 }) as u64,
            declaration,
            focus,
        )));
    }
    scored.sort_by_key(|(score, declaration, _)| {
        (Reverse(*score), declaration.file.origin(), declaration.extent)
    });
    // What is far weaker than the best is noise, unless it is the best answer to a term of its own.
    let best = scored.first().map_or(0, |it| it.0);
    let named = terms.iter().filter_map(|term| scored.iter().find(|it| term.in_name(it.1) >= 60.0));
    let mut seen = FxHashSet::default();
    let chosen = scored.iter().take(1).chain(named).chain(scored.iter().take_while(|it| 2 * it.0 > best));
    chosen.filter(|it| seen.insert(it.1)).take(MAX_MATCHES).map(|it| (it.1, it.2)).collect()
}

fn lead(
    symbol: Declaration<'_>,
    relation: Relation,
    of: Option<Declaration<'_>>,
    focus: Span,
) -> Option<Lead> {
    let (focus, shown) = (symbol.file.place(focus).line, symbol.symbol());
    let first = symbol.file.place(symbol.extent).line;
    Some(Lead {
        relation,
        of: of.map(Declaration::qualified_name),
        path: symbol.file.origin().in_project()?.clone(),
        lines: match relation {
            Relation::Callee => focus..=focus,
            _ => {
                focus.saturating_sub(LINES_AROUND_USE).max(first).min(focus)
                    ..=(focus + LINES_AROUND_USE).min(shown.end_line).max(focus)
            }
        },
        focus,
        symbol: shown,
    })
}

fn users(search: &Search<'_>, are_tests: bool) -> Vec<Lead> {
    let uses = search
        .sites()
        .filter(|token| token.verdict == Verdict::Resolved)
        .filter_map(|it| it.meanings.first());
    let mut uses: Vec<_> = uses.filter(|it| matches!(it.role, Role::Call | Role::Reference)).collect();
    uses.sort_by_key(|it| it.role != Role::Call);
    let mut seen = FxHashSet::from_iter([search.target]);
    let relation = if are_tests { Relation::Test } else { Relation::Caller };
    let user = |usage: &crate::Occurrence<'_>| {
        let user = usage.owner()?.unit().filter(|it| it.has(Modifiers::TEST) == are_tests)?;
        lead(user, relation, Some(search.target), usage.span)
    };
    uses.into_iter()
        .filter(|it| it.owner().and_then(Declaration::unit).is_some_and(|it| seen.insert(it)))
        .filter_map(user)
        .collect()
}

fn callees<'g>(binder: &Binder<'g>, caller: Declaration<'g>) -> Vec<Lead> {
    let calls = caller.file.all::<OccurrenceFact>().filter(|it| it.role == Role::Call);
    let calls = calls.filter(|it| it.owner().and_then(Declaration::unit) == Some(caller));
    let mut seen = FxHashSet::from_iter([caller]);
    let called = calls
        .filter_map(|it| binder.bind_original(it).declaration())
        .filter(|it| it.is_listed() && seen.insert(*it));
    called.filter_map(|it| lead(it, Relation::Callee, Some(caller), it.span())).collect()
}
