//! What a change may touch: the users of a symbol, their users, and so on.
//!
//! Doubtful sites count, since a missed test costs more than a needless one.

use purlin_text::RelPath;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::coverage::coverage;
use super::search::Search;
use crate::facts::{DeclarationFact, Modifiers, Role};
use crate::usage::Usage;
use crate::{
    Binder, Declaration, Exposure, Graph, Impact, Place, QueryError, Reached, References, SourceFile, Symbol,
    Target,
};

/// Searching for each user in turn reads little while they are few. Past this many, building the
/// reverse index is the quicker way.
const MAX_SEARCHES: usize = 150;

impl Graph {
    /// `depth` limits the steps from a symbol to those that use it.
    pub fn impact(&self, target: &Target, depth: Option<usize>) -> Result<Impact, QueryError> {
        self.query(|binder| {
            let search = Search::run(binder, target.declaration(binder)?)?;
            Spread::from(binder, &[&search]).finish(search.references(binder), depth)
        })
    }

    /// The impact of everything that a file declares. Its sites are those in other files.
    pub fn file_impact(&self, path: &RelPath, depth: Option<usize>) -> Result<Impact, QueryError> {
        self.query(|binder| {
            let file = self.source_file(path)?;
            let searches = self.search_all(file.listed().collect())?;
            let mut sites: Vec<_> = searches
                .iter()
                .flat_map(|search| {
                    search.sites().filter(|token| token.file != file).map(|token| search.site(token))
                })
                .collect();
            sites.sort_by(|a, b| (&a.place, a.verdict.cause()).cmp(&(&b.place, b.verdict.cause())));
            sites.dedup_by(|a, b| a.place == b.place);

            let files_of = |pick: for<'s, 'g> fn(&'s Search<'g>) -> &'s [&'g SourceFile]| {
                let files: FxHashSet<_> = searches.iter().flat_map(pick).copied().chain([file]).collect();
                let mut files = Vec::from_iter(files);
                files.sort_by_key(|file| file.origin());
                files
            };
            let coverage =
                coverage(binder, &files_of(|it| &it.searched), &files_of(|it| &it.read), Vec::new());
            let references = References {
                symbol: file.symbol(),
                sites,
                excluded: Vec::new(),
                mentions: Vec::new(),
                coverage,
            };
            let mut spread = Spread::from(binder, &searches.iter().collect::<Vec<_>>());
            spread.add_tests_of(file, None);
            spread.finish(references, depth)
        })
    }

    pub(super) fn search_all<'g>(
        &'g self,
        targets: Vec<Declaration<'g>>,
    ) -> Result<Vec<Search<'g>>, QueryError> {
        let search_each = |targets: &[Declaration<'g>]| {
            let binder = Binder::new(self);
            targets.iter().map(|it| Search::run(&binder, *it)).collect::<Result<Vec<_>, _>>()
        };
        let searches: Vec<_> = targets.par_chunks(8).map(search_each).collect::<Result<_, _>>()?;
        Ok(searches.into_iter().flatten().collect())
    }
}

struct Step {
    symbol: Symbol,
    /// The step that this one uses. The changed symbols have none.
    from: Option<usize>,
    is_test: bool,
}

struct Spread<'a, 'g> {
    binder: &'a Binder<'g>,
    steps: Vec<Step>,
    seen: FxHashSet<Place>,
    /// The latest steps, whose users are yet to be found.
    frontier: Vec<(usize, Declaration<'g>)>,
    /// Tests that are changed themselves.
    own_tests: Vec<usize>,
}

impl<'a, 'g> Spread<'a, 'g> {
    fn from(binder: &'a Binder<'g>, searches: &[&Search<'g>]) -> Self {
        let (steps, seen, frontier, own_tests) = Default::default();
        let mut spread = Self { binder, steps, seen, frontier, own_tests };
        for search in searches {
            let is_test = search.target.has(Modifiers::TEST);
            spread.seen.insert(search.target.place());
            spread.own_tests.extend(is_test.then_some(spread.steps.len()));
            spread.steps.push(Step { symbol: search.target.symbol(), from: None, is_test });
        }
        for (step, search) in searches.iter().enumerate() {
            spread.add_users(step, search);
        }
        spread
    }

    fn add(&mut self, symbol: &Symbol, from: Option<usize>, is_test: bool) -> Option<usize> {
        self.seen.insert(symbol.place.clone()).then(|| {
            self.steps.push(Step { symbol: symbol.clone(), from, is_test });
            self.steps.len() - 1
        })
    }

    fn add_users(&mut self, step: usize, search: &Search<'g>) {
        // The other members of the first families change too; further out, only uses spread.
        let is_changed = self.steps[step].from.is_none();
        let spreads = |role| match role {
            Role::Documentation | Role::Import => false,
            Role::Declaration => is_changed,
            _ => true,
        };
        for usage in search.sites().filter_map(|token| token.meanings.first()).filter(|it| spreads(it.role)) {
            let rules = self.binder.rules(usage.file);
            let Some(user) = usage.owner().and_then(Declaration::unit) else {
                self.add_tests_of(usage.file, Some(step));
                continue;
            };
            let is_test = user.has(Modifiers::TEST);
            let Some(added) = self.add(&user.symbol(), Some(step), is_test).filter(|_| !is_test) else {
                continue;
            };
            let is_fixture = user.has(Modifiers::DECORATED)
                || matches!(rules.exposure(self.binder, user), Exposure::Registered | Exposure::Start);
            if is_fixture && rules.is_test_code(user) {
                self.add_tests_of(user.file, Some(added));
            }
            if !search.family.contains(user) {
                self.frontier.push((added, user));
            }
        }
    }

    /// A file's top-level code and its fixtures run for all its tests.
    fn add_tests_of(&mut self, file: &'g SourceFile, from: Option<usize>) {
        for test in file.all::<DeclarationFact>().filter(|it| it.has(Modifiers::TEST)) {
            let added = self.add(&test.symbol(), from, true);
            self.own_tests.extend(added.filter(|_| from.is_none()));
        }
    }

    fn finish(mut self, references: References, depth: Option<usize>) -> Result<Impact, QueryError> {
        let graph = self.binder.graph();
        let mut searches = 0;
        for level in 1..depth.unwrap_or(usize::MAX) {
            let (steps, users): (Vec<_>, Vec<_>) = std::mem::take(&mut self.frontier).into_iter().unzip();
            searches += users.len();
            if searches > MAX_SEARCHES {
                let usage = graph.usage()?;
                let frontier =
                    steps.into_iter().zip(users).filter_map(|(step, it)| Some((step, usage.id_of(it)?)));
                self.follow_index(usage, frontier.collect(), depth.map_or(usize::MAX, |depth| depth - level));
                break;
            } else if users.is_empty() {
                break;
            }
            for (step, search) in steps.into_iter().zip(graph.search_all(users)?) {
                self.add_users(step, &search);
            }
        }
        Ok(self.into_impact(references))
    }

    fn follow_index(&mut self, usage: &Usage, mut frontier: Vec<(usize, usize)>, levels: usize) {
        let mut is_followed = vec![false; usage.nodes.len()];
        for _ in 0..levels {
            let mut next = Vec::new();
            for (step, node) in frontier {
                for id in usage.dependents(node).filter(|id| !std::mem::replace(&mut is_followed[*id], true))
                {
                    let user = &usage.nodes[id];
                    let added = if user.is_file() {
                        Some(step)
                    } else {
                        self.add(&user.symbol, Some(step), user.is_test)
                    };
                    let Some(added) = added.filter(|_| !user.is_test) else { continue };
                    next.extend((!user.is_file()).then_some((added, id)));
                    if user.is_test_code && matches!(user.exposure, Exposure::Registered | Exposure::Start) {
                        for test in usage.nodes[usage.beside(&user.symbol)].iter().filter(|it| it.is_test) {
                            self.add(&test.symbol, Some(added), true);
                        }
                    }
                }
            }
            if next.is_empty() {
                return;
            }
            frontier = next;
        }
    }

    fn into_impact(self, references: References) -> Impact {
        let reached = |step: &Step| {
            let earlier = std::iter::successors(step.from, |it| self.steps[*it].from);
            Reached {
                symbol: step.symbol.clone(),
                via: earlier.map(|it| self.steps[it].symbol.name.clone()).collect(),
            }
        };
        let further = || self.steps.iter().filter(|step| step.from.is_some());
        let tests = self.own_tests.iter().map(|it| &self.steps[*it]).chain(further().filter(|it| it.is_test));
        let tests: Vec<_> = tests.map(reached).collect();
        let sources = self.binder.sources();
        let commands = sources.languages().iter().flat_map(|language| {
            let is_own = |test: &&Symbol| {
                test.place.origin.in_project().is_some_and(|it| language.role(it.as_str()).is_some())
            };
            let mut own: Vec<_> = tests.iter().map(|it| &it.symbol).filter(is_own).collect();
            own.sort_by_key(|test| &test.place);
            language.test_commands(sources, &own)
        });
        let test_commands = commands.collect();
        Impact {
            references,
            affected: further().filter(|it| !it.is_test).map(reached).collect(),
            tests,
            test_commands,
        }
    }
}
