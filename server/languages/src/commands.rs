//! Putting shell commands together from names and paths, which must stay text.

use std::collections::BTreeMap;

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;

/// With more tests than this in one place, a command names the place and not the tests.
pub const MAX_NAMED_TESTS: usize = 20;

pub fn shell<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let words: Vec<_> = words.into_iter().map(|word| word.as_ref().replace('\0', "")).collect();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// A command as it is run from the root, when it belongs in `folder`.
pub fn in_folder(folder: &str, command: String) -> String {
    if folder.is_empty() { command } else { format!("({} && {command})", shell(["cd", &local(folder)])) }
}

/// A path that no program can take for an option.
pub fn local(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}

pub fn for_manifest(manifest: &RelPath, commands: &[(&'static str, &str)]) -> Vec<ProjectCommand> {
    let placed = |&(purpose, command): &(_, &str)| ProjectCommand {
        purpose,
        command: in_folder(manifest.directory(), command.to_owned()),
    };
    commands.iter().map(placed).collect()
}

pub fn path_of(test: &Symbol) -> &str {
    test.place.origin.in_project().map_or("", RelPath::as_str)
}

/// The folders around a path, from the inside out. The root's is empty.
pub fn folders_around(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..slash]).chain([""])
}

pub fn has_file(sources: &Sources, folder: &str, name: &str) -> bool {
    sources.snapshot().contains(&RelPath::new(&format!("./{folder}/{name}")))
}

/// The nearest folder around `path` that has this manifest, else the root.
pub fn home_of<'p>(sources: &Sources, path: &'p str, manifest: &str) -> &'p str {
    folders_around(path).find(|folder| has_file(sources, folder, manifest)).unwrap_or_default()
}

pub fn inside<'p>(folder: &str, path: &'p str) -> &'p str {
    path[folder.len()..].trim_start_matches('/')
}

pub fn grouped<'t, K: Ord>(
    tests: &[&'t Symbol],
    key: impl Fn(&'t Symbol) -> K,
) -> BTreeMap<K, Vec<&'t Symbol>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    tests.iter().for_each(|test| groups.entry(key(test)).or_default().push(*test));
    groups
}
