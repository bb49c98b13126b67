//! What a change may touch: the users of a symbol, their users, and so on.

use purlin_text::RelPath;
use rustc_hash::FxHashSet;

use super::coverage::coverage;
use super::search::Search;
use super::symbols::listed;
use crate::facts::{Modifiers, Role, Span};
use crate::{Binder, Declaration, Graph, Impact, Kind, QueryError, References, Symbol, Target};

/// Steps from a symbol to those that use it, unless asked for more or fewer.
pub const DEFAULT_IMPACT_DEPTH: usize = 3;

impl Graph {
    pub fn impact(&self, target: &Target, depth: usize) -> Result<Impact, QueryError> {
        self.query(|binder| {
            let search = Search::run(binder, target.declaration(binder)?)?;
            spread(binder, search.references(binder), vec![search], depth)
        })
    }

    /// The impact of everything that a file declares. Its sites are those in other files.
    pub fn file_impact(&self, path: &RelPath, depth: usize) -> Result<Impact, QueryError> {
        self.query(|binder| {
            let file = self.source_file(path)?;
            let searches: Vec<_> =
                listed(file).map(|it| Search::run(binder, it)).collect::<Result<_, _>>()?;
            let mut sites: Vec<_> = searches
                .iter()
                .flat_map(|search| {
                    search.sites().filter(|token| token.file != file).map(|token| search.site(token))
                })
                .collect();
            sites.sort_by(|a, b| (&a.place, a.verdict.cause()).cmp(&(&b.place, b.verdict.cause())));
            sites.dedup_by(|a, b| a.place == b.place);

            let files_of = |pick: for<'s, 'g> fn(&'s Search<'g>) -> &'s [&'g crate::SourceFile]| {
                let mut files: Vec<_> = searches.iter().flat_map(pick).copied().chain([file]).collect();
                files.sort_by_key(|file| file.origin());
                files.dedup();
                files
            };
            let coverage =
                coverage(binder, &files_of(|it| &it.searched), &files_of(|it| &it.read), Vec::new());
            let symbol = Symbol {
                name: path.to_string(),
                kind: Kind::Module,
                place: file.place(Span::default()),
                extent: 0..file.text().len(),
                end_line: file.document().line_count(),
            };
            let references =
                References { symbol, sites, excluded: Vec::new(), mentions: Vec::new(), coverage };
            spread(binder, references, searches, depth)
        })
    }
}

/// Doubtful sites count: a missed test costs more than a needless one.
fn spread<'g>(
    binder: &Binder<'g>,
    references: References,
    mut searches: Vec<Search<'g>>,
    depth: usize,
) -> Result<Impact, QueryError> {
    let mut impact = Impact { references, affected: Vec::new(), tests: Vec::new() };
    let mut seen: FxHashSet<Declaration<'g>> = searches.iter().map(|search| search.target).collect();
    for step in 1..=depth {
        let mut next = Vec::new();
        for search in &searches {
            // The other members of the first families change too; further out, only uses spread.
            let spreads = |role| role != Role::Documentation && (step == 1 || role != Role::Declaration);
            let uses =
                search.sites().filter_map(|token| token.meanings.first()).filter(|it| spreads(it.role));
            for user in uses.filter_map(|occurrence| occurrence.enclosing()).filter(|user| seen.insert(*user))
            {
                if user.has(Modifiers::TEST) {
                    impact.tests.push(user.symbol());
                    continue;
                }
                impact.affected.push(user.symbol());
                if step < depth && user.name != "_" && !search.family.contains(user) {
                    next.push(Search::run(binder, user)?);
                }
            }
        }
        if next.is_empty() {
            break;
        }
        searches = next;
    }
    Ok(impact)
}
