//! Python.
//!
//! A variable is one declaration however often it is assigned. The lowering follows the flow of each
//! body and tells every use which assignments and tests reach it. Annotations are trusted; where
//! there are none, a type comes from what is assigned or returned.

mod family;
mod likeness;
mod lower;
mod manifest;
mod modules;
mod project;
mod rename;
mod rules;
mod stubs;
mod typer;
mod unseen;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::Facts;
use purlin_graph::{Depth, FileRole, Language, Project, Sources};

pub struct Python;

impl Language for Python {
    fn name(&self) -> &'static str {
        "Python"
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        match name {
            _ if folder.split('/').any(|segment| matches!(segment, "site-packages" | ".venv")) => None,
            "pyproject.toml" => Some(FileRole::Manifest),
            _ => (name.ends_with(".py") || name.ends_with(".pyi")).then_some(FileRole::Source),
        }
    }

    fn lower(&self, path: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
        lower::file(path, text, depth)
    }

    fn project(&self, sources: &Sources) -> Arc<dyn Project> {
        Arc::new(project::PythonProject::new(sources))
    }
}

/// Whether Python itself gives the name a meaning, as it does `__len__`.
fn is_special(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
}

/// Whether a class that spells the name gets one of its own, as it does with `__secret`.
fn is_mangled(name: &str) -> bool {
    name.starts_with("__") && !name.ends_with("__")
}
