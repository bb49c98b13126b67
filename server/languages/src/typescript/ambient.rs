//! What a project's files do to others besides exporting: declare globals, add to modules, and pass exports on.
//!
//! Which files may is gathered from headnotes, once for each snapshot and without reading them. What queries then
//! learn by reading is kept here too, for the queries that follow.

use parking_lot::Mutex;
use purlin_graph::facts::Name;
use purlin_graph::{Origin, SourceFile, Sources};
use purlin_text::RelPath;
use rustc_hash::FxHashMap;

use super::{is_name_character, is_source};

// No word of a block can be taken for one of these.
const HOLDS_GLOBALS: &str = "#globals";
const AUGMENTS: &str = "#augments";
pub const PASSES_EXPORTS_ON: &str = "#barrel";

#[derive(Default)]
pub struct Ambient {
    /// The files that may declare globals.
    pub scripts: Vec<RelPath>,
    /// The other files that hold `declare module`.
    pub augmenting: Vec<RelPath>,
    /// The files with such a block that spells a word.
    spelling: FxHashMap<Name, Vec<RelPath>>,
    /// Whether any file seems to declare a name, for the names that were asked about.
    declared: Mutex<FxHashMap<Name, bool>>,
    /// For a file and a name, the files that it adds that name to, once that is known.
    targets: Mutex<FxHashMap<(Origin, Name), Vec<Origin>>>,
}

impl Ambient {
    pub fn new(sources: &Sources) -> Self {
        let mut ambient = Self::default();
        for file in sources.project_files().filter(|file| is_source(file.file_name())) {
            let (Some(path), notes) = (file.origin().in_project(), file.headnotes()) else { continue };
            if notes.contains(&HOLDS_GLOBALS) {
                ambient.scripts.push(path.clone());
            } else if notes.contains(&AUGMENTS) {
                ambient.augmenting.push(path.clone());
            }
            for word in notes.into_iter().filter(|it| !it.starts_with('#')) {
                ambient.spelling.entry(word.into()).or_default().push(path.clone());
            }
        }
        ambient
    }

    /// The files that may add this name to a module.
    pub fn adding(&self, name: &str) -> &[RelPath] {
        self.spelling.get(name).map_or(&[], Vec::as_slice)
    }

    /// `false` is certain. It saves loading, for each binder, every file that adds a namesake to another module.
    pub fn may_add(&self, file: &SourceFile, name: &str, is_wanted: impl Fn(&Origin) -> bool) -> bool {
        self.targets
            .lock()
            .get(&(file.origin().clone(), name.into()))
            .is_none_or(|it| it.iter().any(is_wanted))
    }

    pub fn note_targets(&self, file: &SourceFile, name: &str, targets: Vec<Origin>) {
        self.targets.lock().insert((file.origin().clone(), name.into()), targets);
    }

    pub fn is_declared(&self, name: &str, search: impl FnOnce() -> bool) -> bool {
        let known = self.declared.lock().get(name).copied();
        known.unwrap_or_else(|| {
            let is_declared = search();
            self.declared.lock().insert(name.into(), is_declared);
            is_declared
        })
    }
}

pub fn files_at<'g>(sources: &'g Sources, paths: &[RelPath]) -> impl Iterator<Item = &'g SourceFile> {
    paths.iter().filter_map(|path| sources.project_file(path))
}

/// What a file may do, and the words of its `declare module` blocks.
pub fn headnotes(text: &str) -> Vec<&str> {
    let has = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    let is_module = text.starts_with("import ") || has("\nexport ") || has("\nimport ");
    let blocks = module_blocks(text);
    let marks = [
        (HOLDS_GLOBALS, !is_module || has("declare global") || has("global {")),
        (AUGMENTS, !blocks.is_empty()),
        (
            PASSES_EXPORTS_ON,
            ["export *", "export type *", "export*", "export =", "exports"].into_iter().any(has),
        ),
    ];
    let words = blocks.into_iter().flat_map(|block| block.split(|it| !is_name_character(it)));
    let mut notes: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    notes.sort_unstable();
    notes.dedup();
    notes.extend(marks.into_iter().filter(|it| it.1).map(|it| it.0));
    notes
}

/// At least the text of each `declare module`. Only one with an indented body is known to end.
fn module_blocks(mut text: &str) -> Vec<&str> {
    let mut blocks = Vec::new();
    while let Some(start) = memchr::memmem::find(text.as_bytes(), b"declare module") {
        let rest = &text[start..];
        let is_indented =
            rest.lines().skip(1).find(|it| !it.is_empty()).is_some_and(|it| it.starts_with([' ', '\t']));
        let block;
        (block, text) = rest.split_at(rest.find("\n}").filter(|_| is_indented).unwrap_or(rest.len()));
        blocks.push(block);
    }
    blocks
}
