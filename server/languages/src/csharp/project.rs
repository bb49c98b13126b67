//! The project model: which projects compile each file, and which others they can see.

use std::path::{Path, PathBuf};

use purlin_graph::{Gap, GapKind, Project, Rules, SourceFile, Sources};
use purlin_text::RelPath;
use rustc_hash::{FxHashMap, FxHashSet};

use super::has_extension;
use super::libraries::Libraries;
use super::manifest::{Files, Manifest, lower_case};
use super::rules::CSharpRules;

pub struct Unit {
    pub path: PathBuf,
    pub manifest: Manifest,
}

/// What the files that the same projects compile have in common.
struct Home {
    /// None for files that no project lists.
    own: Vec<usize>,
    /// The projects whose settings hold: its own, else those in whose folder it lies.
    settings: Vec<usize>,
    /// Those, and all that they refer to, directly or not.
    visible: FxHashSet<usize>,
}

pub struct Solution {
    units: Vec<Unit>,
    homes: Vec<Home>,
    files: FxHashMap<RelPath, usize>,
    pub libraries: Libraries,
    gaps: Vec<Gap>,
}

/// How one file stands to the declarations of another. Greater is nearer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    Unrelated,
    Referenced,
    Together,
}

impl Project for Solution {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g> {
        Box::new(CSharpRules::new(self, sources))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

impl Unit {
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The positions of its sources among `all`, which are in lower case and in order.
    fn sources(&self, all: &[(String, &RelPath)]) -> FxHashSet<usize> {
        let starting = |prefix: &str| {
            let first = all.partition_point(|it| it.0.as_str() < prefix);
            first..first + all[first..].partition_point(|it| it.0.starts_with(prefix))
        };
        let mut own = FxHashSet::default();
        if self.manifest.takes_its_folder {
            let folder = format!("{}/", lower_case(self.folder()).trim_end_matches('/'));
            let output = ["bin/", "obj/"].map(|it| starting(&format!("{folder}{it}")));
            own.extend(starting(&folder).filter(|it| !output.iter().any(|range| range.contains(it))));
        }
        for (files, adds) in &self.manifest.sources {
            let found: Vec<_> = match files {
                Files::One(path) => starting(path).filter(|it| all[*it].0 == *path).collect(),
                Files::Matching(glob) if *adds => {
                    (0..all.len()).filter(|it| glob.is_match(&all[*it].0)).collect()
                }
                Files::Matching(glob) => {
                    own.iter().copied().filter(|it| glob.is_match(&all[*it].0)).collect()
                }
            };
            for file in found {
                if *adds {
                    own.insert(file)
                } else {
                    own.remove(&file)
                };
            }
        }
        own
    }
}

impl Solution {
    pub fn new(sources: &Sources) -> Self {
        let (snapshot, mut gaps) = (sources.snapshot(), Vec::new());
        let with_extension =
            |extension| snapshot.paths().iter().filter(move |it| has_extension(it.as_str(), &[extension]));
        let read = |path: &RelPath| {
            let absolute = snapshot.root().join(path);
            let (manifest, fault) = Manifest::read(sources, &absolute);
            let message =
                fault.map(|it| format!("{it}, so the project's files and references may be mistaken"));
            gaps.extend(message.map(|message| Gap {
                kind: GapKind::UnreadableManifest,
                path: path.clone(),
                line: None,
                message,
            }));
            Unit { path: absolute, manifest }
        };
        let units: Vec<_> = with_extension("csproj").map(read).collect();
        let mut all: Vec<_> =
            with_extension("cs").map(|it| (lower_case(&snapshot.root().join(it)), it)).collect();
        all.sort();
        let mut owners = vec![Vec::new(); all.len()];
        for (index, unit) in units.iter().enumerate() {
            unit.sources(&all).into_iter().for_each(|file| owners[file].push(index));
        }

        let references = references(&units);
        let (mut homes, mut files, mut numbers) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        for ((_, path), own) in all.into_iter().zip(owners) {
            let settings =
                if own.is_empty() { units_around(&units, &snapshot.root().join(path)) } else { own.clone() };
            let number = numbers.entry((own, settings)).or_insert_with_key(|(own, settings)| {
                homes.push(Home {
                    own: own.clone(),
                    settings: settings.clone(),
                    visible: closure(&references, settings),
                });
                homes.len() - 1
            });
            files.insert(path.clone(), *number);
        }
        Self { libraries: Libraries::new(sources, &units), units, homes, files, gaps }
    }

    fn home(&self, file: &SourceFile) -> Option<&Home> {
        self.homes.get(*self.files.get(file.origin().in_project()?)?)
    }

    /// The same for files that are compiled alike.
    pub fn home_number(&self, file: &SourceFile) -> Option<usize> {
        self.files.get(file.origin().in_project()?).copied()
    }

    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    pub fn units_of(&self, file: &SourceFile) -> impl Iterator<Item = &Unit> {
        self.home(file).into_iter().flat_map(|it| &it.settings).map(|it| &self.units[*it])
    }

    /// A file that no project lists is taken for a part of the one around it, but not the other way round.
    /// Outside every project's folder, it sees them all.
    pub fn nearness(&self, from: &SourceFile, to: &SourceFile) -> Nearness {
        let Some((ours, theirs)) = self.home(from).zip(self.home(to)) else { return Nearness::Unrelated };
        if std::ptr::eq(ours, theirs) || theirs.own.iter().any(|it| ours.settings.contains(it)) {
            Nearness::Together
        } else if ours.settings.is_empty() || theirs.own.iter().any(|it| ours.visible.contains(it)) {
            Nearness::Referenced
        } else {
            Nearness::Unrelated
        }
    }
}

/// The projects in the nearest folder around a file that has any.
fn units_around(units: &[Unit], file: &Path) -> Vec<usize> {
    let nearest = units
        .iter()
        .map(Unit::folder)
        .filter(|it| file.starts_with(it))
        .max_by_key(|it| it.as_os_str().len());
    (0..units.len()).filter(|it| Some(units[*it].folder()) == nearest).collect()
}

/// For each project, those that it names by their files or by their assemblies.
fn references(units: &[Unit]) -> Vec<Vec<usize>> {
    let mut named: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (index, unit) in units.iter().enumerate() {
        for name in [lower_case(&unit.path), unit.manifest.property("AssemblyName").to_lowercase()] {
            named.entry(name).or_default().push(index);
        }
    }
    let of = |it: &Manifest| {
        it.projects.iter().chain(&it.references).filter_map(|it| named.get(it)).flatten().copied().collect()
    };
    units.iter().map(|it| of(&it.manifest)).collect()
}

fn closure(references: &[Vec<usize>], start: &[usize]) -> FxHashSet<usize> {
    let (mut reached, mut waiting) = (FxHashSet::default(), start.to_vec());
    while let Some(unit) = waiting.pop() {
        if reached.insert(unit) {
            waiting.extend(&references[unit]);
        }
    }
    reached
}
