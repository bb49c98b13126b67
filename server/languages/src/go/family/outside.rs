//! Which packages can see which, and whether any installed one has a member that fits ours.
//!
//! A conversion to `io.Closer` spells neither `Close` nor `io`, so everything that the project
//! imports, directly or not, is a place to look. Text is searched first, and little is parsed.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use purlin_graph::facts::Kind;
use purlin_graph::*;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::go::project::GoProject;
use crate::go::rules::GoRules;
use crate::go::{builds, dot_import, scanner};

/// What reading an installed package for one member name showed.
#[derive(Default)]
struct Reading {
    imports: Vec<PathBuf>,
    /// The files that may declare the member.
    files: Vec<PathBuf>,
}

/// Remembers the readings, so that the next plan for the same name reads nothing.
#[derive(Default)]
pub struct OutsideIndex(Mutex<FxHashMap<(PathBuf, String, Kind), Arc<Reading>>>);

/// The import graph of the project's own folders.
#[derive(Default)]
pub struct Importers<'g> {
    importers: Edges<'g>,
    imports: Edges<'g>,
    outside: Edges<'g>,
    /// The folders that import a package which is not installed.
    incomplete: FxHashSet<&'g Folder>,
}

type Edges<'g> = FxHashMap<&'g Folder, Vec<&'g Folder>>;

impl<'g> GoRules<'g> {
    fn importers(&self) -> &Importers<'g> {
        self.importers.get_or_init(|| {
            let (project, sources) = (self.project, self.sources);
            let imports_of = |folder: &'g Folder| {
                let files = folder.files().filter(|file| file.file_name().ends_with(".go"));
                let paths: FxHashSet<_> = files.flat_map(SourceFile::headnotes).collect();
                let mut paths: Vec<_> = paths
                    .into_iter()
                    .filter(|path| !matches!(*path, "C" | "unsafe") && dot_import(path).is_none())
                    .collect();
                paths.sort_unstable();
                (
                    folder,
                    paths.into_iter().map(|path| project.resolve(sources, folder.path(), path)).collect(),
                )
            };
            let folders: Vec<_> = sources.project_folders().collect();
            let mut graph = Importers::default();
            for (folder, imports) in folders.into_par_iter().map(imports_of).collect::<Vec<(_, Vec<_>)>>() {
                for imported in imports {
                    match imported {
                        Some(ours) if ours.files().any(SourceFile::is_in_project) => {
                            graph.importers.entry(ours).or_default().push(folder);
                            graph.imports.entry(folder).or_default().push(ours);
                        }
                        Some(outside) => graph.outside.entry(folder).or_default().push(outside),
                        // The go command builds nothing there, and much of it is broken on purpose.
                        None if folder
                            .path()
                            .strip_prefix(sources.root())
                            .is_ok_and(|it| it.iter().any(|it| it == "testdata")) => {}
                        None => drop(graph.incomplete.insert(folder)),
                    }
                }
            }
            graph
        })
    }

    /// The folders of these files of the project, and those that import one, directly or not.
    pub fn folders_seeing(&self, files: impl IntoIterator<Item = &'g SourceFile>) -> FxHashSet<&'g Folder> {
        let folders = files.into_iter().filter_map(|file| self.sources.folder(file.folder()));
        reachable(folders.collect(), &self.importers().importers)
    }

    /// Those that see a file and import a package which is not installed, and may hand it anything.
    pub fn folders_with_missing_code(&self, file: &'g SourceFile) -> impl Iterator<Item = &'g Folder> {
        self.folders_seeing([file]).into_iter().filter(|it| self.importers().incomplete.contains(it))
    }

    /// Runs `work`, while a spare core reads ahead for [`Self::may_fit_outside`] until that is called.
    pub fn reading_ahead<T>(&self, member: Declaration<'g>, work: impl FnOnce() -> T) -> T {
        let (project, sources, is_wanted) = (self.project, self.sources, &self.is_reading_ahead);
        let (name, kind) = (member.name(), member.kind);
        let mut queue = VecDeque::from(self.outside_imports(member.file));
        let mut seen: FxHashSet<_> = queue.iter().cloned().collect();
        is_wanted.store(true, Ordering::Relaxed);
        rayon::in_place_scope(|scope| {
            scope.spawn(move |_| {
                while let Some(folder) = queue.pop_front().filter(|_| is_wanted.load(Ordering::Relaxed)) {
                    let reading = project.outside.read(project, sources, &folder, name, kind);
                    queue.extend(reading.imports.iter().filter(|it| seen.insert((*it).clone())).cloned());
                }
            });
            let result = work();
            is_wanted.store(false, Ordering::Relaxed);
            result
        })
    }

    /// Whether a package that sees `member` also sees an outside namesake that `fits`.
    pub fn may_fit_outside(
        &self,
        member: Declaration<'g>,
        mut fits: impl FnMut(Declaration<'g>) -> bool,
    ) -> bool {
        let (name, kind) = (member.name(), member.kind);
        self.is_reading_ahead.store(false, Ordering::Relaxed);
        let builtin = self.builtin("error").into_iter().flat_map(|error| error.members_named(name));
        if builtin.filter(|it| it.kind == kind).any(&mut fits) {
            return true;
        }
        let mut frontier = self.outside_imports(member.file);
        let mut seen: FxHashSet<_> = frontier.iter().cloned().collect();
        let (project, sources) = (self.project, self.sources);
        while !frontier.is_empty() {
            let readings: Vec<_> = frontier
                .par_iter()
                .map(|folder| project.outside.read(project, sources, folder, name, kind))
                .collect();
            let files = readings.iter().flat_map(|it| &it.files).filter_map(|path| sources.file(path));
            if files
                .flat_map(|file| file.declarations_named(name))
                .filter(|it| it.kind == kind)
                .any(&mut fits)
            {
                return true;
            }
            frontier = readings
                .iter()
                .flat_map(|it| &it.imports)
                .filter(|it| seen.insert((*it).clone()))
                .cloned()
                .collect();
        }
        false
    }

    /// The outside packages in sight of those who see `file`, through the project's own imports too.
    fn outside_imports(&self, file: &'g SourceFile) -> Vec<PathBuf> {
        let graph = self.importers();
        let in_sight = reachable(self.folders_seeing([file]), &graph.imports);
        let imports = in_sight.iter().filter_map(|ours| graph.outside.get(ours)).flatten();
        let mut imports: Vec<_> = imports.map(|it| it.path().to_owned()).collect();
        imports.sort();
        imports.dedup();
        imports
    }
}

fn reachable<'g>(mut found: FxHashSet<&'g Folder>, edges: &Edges<'g>) -> FxHashSet<&'g Folder> {
    let mut pending: Vec<_> = found.iter().copied().collect();
    while let Some(next) = pending.pop() {
        pending.extend(edges.get(next).into_iter().flatten().filter(|it| found.insert(it)));
    }
    found
}

impl OutsideIndex {
    fn read(
        &self,
        project: &GoProject,
        sources: &Sources,
        folder: &Path,
        name: &str,
        kind: Kind,
    ) -> Arc<Reading> {
        let known = || self.0.lock();
        let key = (folder.to_owned(), name.to_owned(), kind);
        if let Some(reading) = known().get(&key) {
            return reading.clone();
        }
        let mut reading = Reading::default();
        let mut imports = FxHashSet::default();
        let files = sources.folder(folder).into_iter().flat_map(Folder::files).filter(|file| {
            let name = file.file_name();
            name.ends_with(".go") && !name.ends_with("_test.go") && builds::is_default_name(name)
        });
        for file in files {
            // Read apart from the graph, which would keep every one of these texts.
            let Ok(text) = std::fs::read_to_string(file.path()) else { continue };
            let header = scanner::header(&text);
            if builds::is_ignored(header.constraint) {
                continue;
            }
            // No other module can name an internal package's types, and few show in a public API.
            let public =
                header.imports.into_iter().filter(|path| !path.split('/').any(|it| it == "internal"));
            imports.extend(public.map(str::to_owned));
            if scanner::may_declare_member(&text, name, kind == Kind::Method) {
                reading.files.push(file.path().to_owned());
            }
        }
        reading.imports = imports
            .iter()
            .filter_map(|path| Some(project.resolve(sources, folder, path)?.path().to_owned()))
            .collect();
        reading.imports.sort();
        known().entry(key).insert_entry(Arc::new(reading)).get().clone()
    }
}
