//! Which of the project's files may declare or extend a name, by their headnotes. It parses nothing.

use purlin_graph::facts::Name;
use purlin_graph::{SourceFile, Sources};
use purlin_text::RelPath;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scanner::Outline;

/// All names are in lower case.
#[derive(Default)]
pub struct Catalog {
    entries: Vec<Entry>,
    declaring: FxHashMap<Name, Vec<usize>>,
    inheriting: FxHashMap<Name, Vec<usize>>,
    /// The namespaces of the files, and those around them.
    namespaces: FxHashSet<Name>,
}

struct Entry {
    path: RelPath,
    namespaces: Vec<Name>,
    declared: Vec<Name>,
    inherited: Vec<Name>,
}

pub fn folded(name: &str) -> Name {
    name.chars().map(|it| it.to_ascii_lowercase()).collect()
}

pub fn php_files(sources: &Sources) -> impl Iterator<Item = &SourceFile> {
    sources.project_files().filter(|it| super::is_source(it.file_name()))
}

impl Catalog {
    pub fn new(sources: &Sources) -> Self {
        let entry = |file: &SourceFile| {
            let outline = Outline::from_notes(&file.headnotes());
            // In a string, a namespace may have its backslashes doubled.
            let plain = |name: &str| folded(&name.trim_matches('\\').replace("\\\\", "\\"));
            let namespaces = outline.namespaces.into_iter().map(plain).collect();
            let [declared, inherited] =
                [outline.declared, outline.inherited].map(|it| it.into_iter().map(folded).collect());
            Some(Entry { path: file.origin().in_project()?.clone(), namespaces, declared, inherited })
        };
        let files: Vec<_> = php_files(sources).collect();
        let mut catalog =
            Self { entries: files.into_par_iter().filter_map(entry).collect(), ..Self::default() };
        for (number, entry) in catalog.entries.iter().enumerate() {
            for (names, index) in
                [(&entry.declared, &mut catalog.declaring), (&entry.inherited, &mut catalog.inheriting)]
            {
                for name in names {
                    let numbers = index.entry(name.clone()).or_default();
                    numbers.extend((numbers.last() != Some(&number)).then_some(number));
                }
            }
            for namespace in &entry.namespaces {
                let ends = namespace.match_indices('\\').map(|it| it.0).chain([namespace.len()]);
                catalog.namespaces.extend(ends.map(|end| Name::new(&namespace[..end])));
            }
        }
        catalog
    }

    pub fn has_namespace(&self, namespace: &str) -> bool {
        self.namespaces.contains(&folded(namespace))
    }

    pub fn declaring(&self, namespace: &str, name: &str) -> impl Iterator<Item = &RelPath> {
        let namespace = folded(namespace);
        let entries = self.declaring.get(&folded(name)).into_iter().flatten().map(|it| &self.entries[*it]);
        entries
            .filter(move |it| namespace.is_empty() || it.namespaces.contains(&namespace))
            .map(|it| &it.path)
    }

    /// The files in which a class may descend from one of this name, each with the number of
    /// types that the file's classes name as their parents, interfaces and traits.
    pub fn descending(&self, name: &str) -> Vec<(&RelPath, usize)> {
        let (mut pending, mut seen) = (vec![folded(name)], FxHashSet::default());
        let mut found = Vec::new();
        while let Some(name) = pending.pop() {
            for &number in self.inheriting.get(&name).into_iter().flatten().filter(|it| seen.insert(**it)) {
                let entry = &self.entries[number];
                found.push((&entry.path, entry.inherited.len()));
                pending.extend(entry.declared.iter().cloned());
            }
        }
        found.sort();
        found
    }
}
