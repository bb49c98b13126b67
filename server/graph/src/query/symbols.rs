//! Listing what the project declares.

use std::ops::RangeInclusive;

use purlin_text::RelPath;
use rayon::prelude::*;

use super::coverage::coverage;
use crate::{Declaration, Graph, IndexSummary, Kind, QueryError, SourceFile, Symbol, Symbols};

const LONGEST_FIRST: usize = 16;

#[derive(Clone, Debug)]
pub struct Extent {
    pub name: String,
    pub kind: Kind,
    pub lines: RangeInclusive<u32>,
}

impl Graph {
    /// The symbols whose qualified name contains `query`, in any letter case: exact names first.
    pub fn symbols(&self, query: &str) -> Result<Symbols, QueryError> {
        let query = query.trim();
        let wanted = query.replace("::", ".").replace('#', ".").to_lowercase();
        self.query(|binder| {
            let files: Vec<_> = self.sources().project_files().collect();
            let matches = self.for_each_file(&files, |_, file| {
                let text = file.text().to_lowercase();
                let is_worth_parsing = wanted.split('.').all(|name| text.contains(name));
                let is_match = |it: &Declaration<'_>| it.qualified_name().to_lowercase().contains(&wanted);
                is_worth_parsing.then(|| {
                    (file, file.listed().filter(is_match).map(Declaration::symbol).collect::<Vec<_>>())
                })
            })?;
            let (read, symbols): (Vec<_>, Vec<_>) = matches.into_iter().flatten().unzip();
            let mut symbols = symbols.concat();
            symbols.sort_by_cached_key(|symbol| distance(&symbol.name, query, &wanted));
            Ok(Symbols { symbols, coverage: coverage(binder, &files, &read, Vec::new()) })
        })
    }

    /// What one file declares, in source order.
    pub fn outline(&self, path: &RelPath) -> Result<Vec<Symbol>, QueryError> {
        self.query(|_| Ok(self.source_file(path)?.listed().map(Declaration::symbol).collect()))
    }

    /// The same with all the lines of each. It keeps no facts in memory.
    pub fn extents(&self, path: &RelPath) -> Result<Vec<Extent>, QueryError> {
        self.query(|_| {
            let file = self.sources().project_file(path).map(SourceFile::unlowered);
            let extent = |it: Declaration<'_>| {
                let line = |offset: u32| it.file.document().line_at(offset as usize);
                let last = line(it.extent.end.saturating_sub(1).max(it.extent.start));
                Extent { name: it.qualified_name(), kind: it.kind, lines: line(it.extent.start)..=last }
            };
            Ok(file.iter().flat_map(SourceFile::listed).map(extent).collect())
        })
    }

    /// Lowers every file into the store, so that later queries parse nothing of the project.
    pub fn index(&self) -> Result<IndexSummary, QueryError> {
        self.query(|binder| {
            let files: Vec<_> = self.sources().project_files().collect();
            // The few longest go first, so that no core is left alone with one at the end.
            let mut longest = files.clone();
            longest.sort_by_key(|file| std::cmp::Reverse(file.length()));
            longest
                .into_iter()
                .take(LONGEST_FIRST)
                .par_bridge()
                .filter(|_| self.check_cancelled().is_ok())
                .for_each(|file| {
                    file.index();
                });
            let summaries = self.for_each_file(&files, |_, file| file.index())?;
            let files_in = |language| files.iter().filter(|file| file.language_index() == language).count();
            let languages = self.sources().languages().iter().enumerate();
            Ok(IndexSummary {
                languages: languages
                    .map(|(index, it)| (it.name(), files_in(index)))
                    .filter(|it| it.1 > 0)
                    .collect(),
                lines: summaries.iter().map(|it| it.lines as usize).sum(),
                symbols: summaries.iter().map(|it| it.symbols).sum(),
                coverage: coverage(binder, &files, &files, Vec::new()),
            })
        })
    }
}

/// Orders matches: the very name, the name in other letters, a name that starts so, one that
/// contains it, then the members of such.
fn distance(qualified: &str, query: &str, lowercase: &str) -> usize {
    let segments = lowercase.split('.').count();
    let start = qualified.rmatch_indices('.').nth(segments - 1).map_or(0, |(dot, _)| dot + 1);
    let name = qualified[start..].to_lowercase();
    let tests = [
        qualified[start..] == *query,
        name == lowercase,
        name.starts_with(lowercase),
        name.contains(lowercase),
    ];
    tests.iter().position(|&holds| holds).unwrap_or(tests.len())
}
