//! Go.
//!
//! A package is a folder's files with one package name. Every build variant is read, and the
//! declarations that variants repeat are one symbol. Methods are tied to interfaces by the
//! conversions that the code really makes (see [`family`]).

mod builds;
mod family;
mod lower;
mod manifest;
mod members;
mod operators;
mod packages;
mod project;
mod rename;
mod rules;
mod scanner;
mod structure;
mod stubs;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::{Facts, Name};
use purlin_graph::{Depth, FileRole, Language, Project, Sources};
use rustc_hash::FxHashSet;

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

    fn project(&self, sources: &Sources) -> Arc<dyn Project> {
        Arc::new(project::GoProject::new(sources))
    }
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
