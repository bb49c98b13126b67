//! Which files one file uses, and which use it.
//!
//! It is asked whenever a cursor rests on a file. So it goes by what each name binds to, and works out neither
//! families nor the reverse index: a call through an interface ties its file to the interface's alone.

use std::cmp::Reverse;

use purlin_text::RelPath;
use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage::coverage;
use super::search::{alias_made_by, may_use};
use crate::facts::{Meaning, OccurrenceFact, Role, Span};
use crate::{Binder, Binding, Declaration, Graph, Link, Occurrence, QueryError, Reach, Related, SourceFile};

/// The other file, the site's token, and the place to show in the other file.
type Tie<'g> = (&'g SourceFile, Span, Span);

impl Graph {
    pub fn related(&self, path: &RelPath) -> Result<Related, QueryError> {
        self.query(|binder| {
            let file = self.source_file(path)?;
            let mut uses = Vec::new();
            for site in file.all::<OccurrenceFact>().filter(|it| is_site(*it)) {
                self.check_cancelled()?;
                let others = bound(binder, site).filter(|it| it.file != file && it.file.is_in_project());
                uses.extend(others.map(|declaration| (declaration.file, site.span, declaration.span())));
            }
            let searched: Vec<_> = self
                .sources()
                .project_files()
                .filter(|it| it.language_index() == file.language_index())
                .collect();
            let (used_by, mut read) = self.users(binder, file, &searched)?;
            read.push(file);
            Ok(Related {
                symbols: file.listed().map(Declaration::symbol).collect(),
                uses: links(uses),
                used_by: links(used_by),
                coverage: coverage(binder, &searched, &read, Vec::new()),
            })
        })
    }

    /// The sites that name something in `own`, and the files that were read for them. Each round looks for the
    /// other names that the imports of the last one gave.
    fn users<'g>(
        &'g self,
        binder: &Binder<'g>,
        own: &'g SourceFile,
        searched: &[&'g SourceFile],
    ) -> Result<(Vec<Tie<'g>>, Vec<&'g SourceFile>), QueryError> {
        let (mut ties, mut read, mut known) = (Vec::new(), Vec::new(), FxHashSet::default());
        let mut sought: Vec<_> = own.listed().collect();
        while !sought.is_empty() {
            let names: FxHashSet<_> = sought.iter().map(|it| it.name()).collect();
            let test = |it: &Declaration<'g>| {
                (it.file, binder.rules(it.file).reach(binder, *it), may_use(binder, *it))
            };
            let tests: Vec<_> = sought.iter().map(test).collect();
            let found = self.for_each_file(searched, |binder, file| {
                let mut within_reach = tests.iter().filter(|(home, reach, _)| match reach {
                    Reach::File => *home == file,
                    Reach::Folder(folder) => folder == file.folder(),
                    Reach::Project => true,
                });
                within_reach.any(|(_, _, may_use)| may_use(file)).then(|| {
                    let named = file.all::<OccurrenceFact>().filter(|it| names.contains(it.name()));
                    (file, named.filter(|it| bound(binder, *it).any(|it| it.file == own)).collect::<Vec<_>>())
                })
            })?;
            sought.clear();
            for (file, sites) in found.into_iter().flatten() {
                read.push(file);
                sought
                    .extend(sites.iter().filter_map(|it| alias_made_by(*it)).filter(|it| known.insert(*it)));
                let sites = sites.into_iter().filter(|it| file != own && is_site(*it));
                ties.extend(sites.map(|site| (file, site.span, site.span)));
            }
        }
        Ok((ties, read))
    }
}

fn is_site(occurrence: Occurrence<'_>) -> bool {
    !occurrence.span.is_empty()
        && occurrence.role != Role::Documentation
        && !matches!(occurrence.meaning, Meaning::Declares(_))
}

/// The symbols that an occurrence is sure to name.
fn bound<'g>(binder: &Binder<'g>, occurrence: Occurrence<'g>) -> impl Iterator<Item = Declaration<'g>> {
    let instances = match binder.bind_original(occurrence) {
        Binding::Declarations(instances) => instances,
        _ => Vec::new(),
    };
    instances.into_iter().map(|it| it.declaration).filter(|it| it.is_listed())
}

fn links(ties: Vec<Tie<'_>>) -> Vec<Link> {
    let mut by_file: FxHashMap<_, (FxHashSet<_>, Span)> = FxHashMap::default();
    for (file, site, shown) in ties {
        let (sites, first) = by_file.entry(file).or_insert_with(|| (FxHashSet::default(), shown));
        sites.insert(site);
        *first = shown.min(*first);
    }
    let mut links: Vec<_> = by_file
        .into_iter()
        .map(|(file, (sites, first))| Link { place: file.place(first), count: sites.len() })
        .collect();
    links.sort_by(|a, b| (Reverse(a.count), &a.place).cmp(&(Reverse(b.count), &b.place)));
    links
}
