//! Which of the project's files may declare or extend a name, by their headnotes. It parses nothing.
//!
//! Every keystroke makes a new one, so it holds hashes in sorted lists, and no text.

use std::collections::BTreeSet;
use std::hash::Hasher;

use purlin_graph::facts::Name;
use purlin_graph::{SourceFile, Sources};
use purlin_text::RelPath;
use rayon::prelude::*;
use rustc_hash::{FxHashSet, FxHasher};

use super::scanner::Outline;

/// Two names with one key only cost the reading of a file.
type Key = u64;

pub struct Catalog {
    entries: Vec<Entry>,
    /// Each name with the number of an entry, in order.
    declaring: Vec<(Key, usize)>,
    inheriting: Vec<(Key, usize)>,
    /// The namespaces of the files, and those around them.
    namespaces: FxHashSet<Key>,
}

struct Entry {
    path: RelPath,
    /// Its namespaces and those around them.
    namespaces: Vec<Key>,
    declared: Vec<Key>,
    inherited: Vec<Key>,
}

pub fn folded(name: &str) -> Name {
    name.chars().map(|it| it.to_ascii_lowercase()).collect()
}

/// The keys of a name's first part, its first two, and so on. In a string, backslashes may be doubled.
fn keys(name: &str) -> impl Iterator<Item = Key> {
    name.split('\\').filter(|part| !part.is_empty()).scan(FxHasher::default(), |hasher, part| {
        part.bytes().chain([b'\\']).for_each(|it| hasher.write_u8(it.to_ascii_lowercase()));
        Some(hasher.finish())
    })
}

fn key(name: &str) -> Option<Key> {
    keys(name).last()
}

fn numbers(index: &[(Key, usize)], key: Key) -> impl Iterator<Item = usize> {
    let rest = &index[index.partition_point(|it| it.0 < key)..];
    rest.iter().take_while(move |it| it.0 == key).map(|it| it.1)
}

pub fn php_files(sources: &Sources) -> impl Iterator<Item = &SourceFile> {
    sources.project_files().filter(|it| super::is_source(it.file_name()))
}

impl Catalog {
    pub fn new(sources: &Sources) -> Self {
        let entry = |file: &SourceFile| {
            let outline = Outline::from_notes(&file.headnotes());
            Some(Entry {
                path: file.origin().in_project()?.clone(),
                namespaces: outline.namespaces.into_iter().flat_map(keys).collect(),
                declared: outline.declared.into_iter().filter_map(key).collect(),
                inherited: outline.inherited.into_iter().filter_map(key).collect(),
            })
        };
        let files: Vec<_> = php_files(sources).collect();
        let entries: Vec<_> = files.into_par_iter().filter_map(entry).collect();
        let index = |names: fn(&Entry) -> &[Key]| {
            let numbered = entries.iter().enumerate();
            let mut index: Vec<_> =
                numbered.flat_map(|(number, it)| names(it).iter().map(move |key| (*key, number))).collect();
            index.sort_unstable();
            index.dedup();
            index
        };
        Self {
            declaring: index(|it| &it.declared),
            inheriting: index(|it| &it.inherited),
            namespaces: entries.iter().flat_map(|it| &it.namespaces).copied().collect(),
            entries,
        }
    }

    pub fn has_namespace(&self, namespace: &str) -> bool {
        key(namespace).is_some_and(|it| self.namespaces.contains(&it))
    }

    pub fn declaring(&self, namespace: &str, name: &str) -> impl Iterator<Item = &RelPath> {
        let namespace = key(namespace);
        let entries =
            key(name).into_iter().flat_map(|it| numbers(&self.declaring, it)).map(|it| &self.entries[it]);
        entries.filter(move |it| namespace.is_none_or(|key| it.namespaces.contains(&key))).map(|it| &it.path)
    }

    /// The files in which a class may descend from one of this name, each with the number of
    /// types that the file's classes name as their parents, interfaces and traits.
    pub fn descending(&self, name: &str) -> Vec<(&RelPath, usize)> {
        let (mut pending, mut asked) = (Vec::from_iter(key(name)), FxHashSet::default());
        let mut found = BTreeSet::new();
        while let Some(name) = pending.pop() {
            for number in asked.insert(name).then(|| numbers(&self.inheriting, name)).into_iter().flatten() {
                if found.insert(number) {
                    pending.extend(&self.entries[number].declared);
                }
            }
        }
        found.into_iter().map(|it| (&self.entries[it].path, self.entries[it].inherited.len())).collect()
    }
}
