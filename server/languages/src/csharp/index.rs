//! Which of the project's files declare what, from their headnotes, so that a look-up parses only those.
//!
//! Headnotes come in pairs: a tag, then a word. They may say too much, but never too little.

use purlin_graph::{SourceFile, Sources};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::has_extension;
use super::scanner::{self, is_word};

pub const TYPE: &str = "type";
/// A word that may name a type's base.
pub const BASE_NAME: &str = "base";
pub const EXTENSION: &str = "extension";
/// Its words are the three after it.
pub const FEATURE: &str = "has";
pub const EXTENSION_BLOCK: &str = "extension";
pub const GLOBAL_USINGS: &str = "global";
pub const FRIENDS: &str = "InternalsVisibleTo";
/// The first name of a namespace, and each further one.
const NAMESPACE: &str = "namespace";
const INNER: &str = ".";

pub fn headnotes(text: &str) -> Vec<&str> {
    let tokens: Vec<_> = scanner::tokens(text).map(|it| it.1).filter(|it| !it.starts_with('#')).collect();
    let mut notes = Vec::new();
    // Each name of the namespaces around, with the depth of the braces around its declaration.
    let (mut namespaces, mut depth): (Vec<(&str, isize)>, isize) = (Vec::new(), 0);
    let mut covered = 0;
    for (at, &token) in tokens.iter().enumerate() {
        let after = &tokens[at + 1..];
        let header = || &after[..after.iter().position(|it| matches!(*it, "{" | ";")).unwrap_or(after.len())];
        match (token, after) {
            ("{", _) => depth += 1,
            ("}", _) => {
                depth -= 1;
                namespaces.retain(|it| it.1 < depth);
            }
            ("namespace", [first, ..]) if is_word(first) => {
                let further = after[1..].chunks_exact(2).take_while(|it| it[0] == ".").map(|it| it[1]);
                let names: Vec<_> = std::iter::once(*first).chain(further).collect();
                let own_depth = if after.get(2 * names.len() - 1) == Some(&";") { isize::MIN } else { depth };
                // One that stands in another branch of an `#if` is not around this one.
                namespaces.retain(|it| it.1 < own_depth);
                namespaces.extend(names.into_iter().map(|it| (it, own_depth)));
                for (index, (name, _)) in namespaces.iter().enumerate() {
                    notes.extend([if index == 0 { NAMESPACE } else { INNER }, name]);
                }
            }
            ("class" | "struct" | "interface" | "enum" | "record", [name, ..]) if is_word(name) => {
                notes.extend([TYPE, name]);
                if at >= covered {
                    covered = at + header().len();
                    let bases = header().iter().skip_while(|it| **it != ":").filter(|it| is_word(it));
                    notes.extend(bases.flat_map(|it| [BASE_NAME, it]));
                }
            }
            ("delegate", _) if at >= covered => {
                covered = at + header().len();
                let names = header().windows(2).filter(|it| is_word(it[0]) && matches!(it[1], "(" | "<"));
                notes.extend(names.flat_map(|it| [TYPE, it[0]]));
            }
            ("using", [_, "=", ..]) => {
                notes.extend(header().iter().skip(2).filter(|it| is_word(it)).flat_map(|it| [BASE_NAME, it]));
            }
            ("this", [next, ..]) if is_word(next) || *next == "(" => {
                notes.extend(extended_by(&tokens[..at]).into_iter().flat_map(|it| [EXTENSION, it]));
            }
            ("extension", ["(" | "<", ..]) => notes.extend([FEATURE, EXTENSION_BLOCK]),
            ("global", ["using", ..]) => notes.extend([FEATURE, GLOBAL_USINGS]),
            ("InternalsVisibleTo" | "InternalsVisibleToAttribute", _) => notes.extend([FEATURE, FRIENDS]),
            _ => {}
        }
    }
    notes
}

/// The name of the method whose first parameter starts after these tokens.
fn extended_by<'t>(mut before: &[&'t str]) -> Option<&'t str> {
    let without_brackets = |before: &[&str], opening: &str, closing: &str| {
        let mut depth = 0;
        before.iter().rposition(|it| {
            depth += i32::from(*it == closing) - i32::from(*it == opening);
            depth == 0
        })
    };
    loop {
        before = match before {
            [rest @ .., "ref" | "in" | "scoped" | "readonly"] => rest,
            [.., "]"] => &before[..without_brackets(before, "[", "]")?],
            [.., ">", "("] => {
                return before[..without_brackets(&before[..before.len() - 1], "<", ">")?].last().copied();
            }
            [.., name, "("] => return Some(*name).filter(|it| is_word(it)),
            _ => return None,
        };
    }
}

/// The namespaces that a file declares, whether it parses or not, or else the root.
pub fn declared_namespaces(file: &SourceFile) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for &[tag, word] in file.headnotes().as_chunks().0 {
        match (tag, paths.last_mut()) {
            (NAMESPACE, _) => paths.push(word.to_owned()),
            (INNER, Some(path)) => path.extend([".", word]),
            _ => {}
        }
    }
    if paths.is_empty() { vec![String::new()] } else { paths }
}

#[derive(Default)]
pub struct Index<'g> {
    noted: FxHashMap<(&'g str, &'g str), Vec<&'g SourceFile>>,
    namespaces: FxHashMap<String, Vec<&'g SourceFile>>,
}

impl<'g> Index<'g> {
    pub fn new(sources: &'g Sources) -> Self {
        let files: Vec<_> =
            sources.project_files().filter(|it| has_extension(it.file_name(), &["cs"])).collect();
        let notes: Vec<_> = files.into_par_iter().map(|file| (file, file.headnotes())).collect();
        let (mut index, mut path) = (Self::default(), String::new());
        for (file, notes) in notes {
            for &[tag, word] in notes.as_chunks().0 {
                let files = match tag {
                    NAMESPACE | INNER => {
                        path = if tag == INNER { format!("{path}.{word}") } else { word.to_owned() };
                        index.namespaces.entry(path.clone()).or_default()
                    }
                    _ => index.noted.entry((tag, word)).or_default(),
                };
                if files.last() != Some(&file) {
                    files.push(file);
                }
            }
        }
        index
    }

    pub fn files(&self, tag: &'static str, word: &'g str) -> &[&'g SourceFile] {
        self.noted.get(&(tag, word)).map_or(&[], Vec::as_slice)
    }

    /// The files that declare this namespace or one inside it.
    pub fn files_in(&self, namespace: &str) -> &[&'g SourceFile] {
        self.namespaces.get(namespace).map_or(&[], Vec::as_slice)
    }
}
