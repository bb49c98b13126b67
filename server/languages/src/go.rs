//! Go.
//!
//! A package is a folder's files with one package name. Every build variant is read, and the
//! declarations that variants repeat are one symbol. Methods are tied to interfaces by the
//! conversions that the code really makes (see [`family`]).

mod builds;
mod commands;
mod family;
mod lower;
mod manifest;
mod members;
mod operators;
mod packages;
mod project;
mod rename;
mod roles;
mod rules;
mod scanner;
mod structure;
mod stubs;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::{Facts, Name};
use purlin_graph::{Conventions, Depth, FileRole, Language, Project, ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use rustc_hash::FxHashSet;
use tree_sitter::Tree;

/// The path in a headnote that stands for a dot import.
fn dot_import(headnote: &str) -> Option<&str> {
    headnote.split_once(['"', '`']).map(|(_, path)| path)
}

pub struct Go;

impl Language for Go {
    fn name(&self) -> &'static str {
        "Go"
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_vendored = || folder.split('/').any(|segment| segment == "vendor");
        match name {
            "go.mod" | "go.work" => Some(FileRole::Manifest),
            "modules.txt" if is_vendored() => Some(FileRole::Manifest),
            _ if name.ends_with(".go") && !name.starts_with(['.', '_']) && !is_vendored() => {
                Some(FileRole::Source)
            }
            _ => None,
        }
    }

    fn lower(&self, path: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
        lower::file(path, text, depth)
    }

    fn skim(&self, text: &str) -> Option<FxHashSet<Name>> {
        scanner::declared_names(text)
    }

    /// Each import's path, and each dot import once more as it is written.
    fn headnotes<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let imports = scanner::header(text).imports;
        let with_dot = |path: &&str| {
            let start = path.as_ptr().addr() - text.as_ptr().addr();
            let before = text[..start].trim_end_matches(['"', '`']).trim_end_matches([' ', '\t']);
            before.strip_suffix('.').map(|it| &text[it.len()..start + path.len()])
        };
        let dotted: Vec<_> = imports.iter().filter_map(with_dot).collect();
        [imports, dotted].concat()
    }

    fn parse(&self, _: &Path, text: &str) -> Result<Tree, String> {
        crate::syntax::parse(&tree_sitter_go::LANGUAGE.into(), text, None)
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            specimen: ("package p\nfunc f(", ") {}\n"),
            label_mark: None,
            skipped_argument: None,
            optional_mark: None,
            is_exact: true,
            is_exhaustive: false,
        }
    }

    fn test_commands(&self, sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
        commands::for_tests(sources, tests)
    }

    fn project_commands(&self, sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
        commands::for_project(sources, manifest)
    }

    fn project(&self, sources: &Sources) -> Arc<dyn Project> {
        Arc::new(project::GoProject::new(sources))
    }
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
