//! Python.
//!
//! A variable is one declaration however often it is assigned. The lowering follows the flow of each
//! body and tells every use which assignments and tests reach it. Annotations are trusted; where
//! there are none, a type comes from what is assigned or returned.

mod commands;
mod family;
mod keywords;
mod likeness;
mod lower;
mod manifest;
mod modules;
mod project;
mod rename;
mod roles;
mod rules;
mod stubs;
mod typer;
mod unseen;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::Facts;
use purlin_graph::{Conventions, Depth, FileRole, Language, Project, ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use tree_sitter::Tree;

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

    fn parse(&self, _: &Path, text: &str) -> Result<Tree, String> {
        crate::syntax::parse(&tree_sitter_python::LANGUAGE.into(), text, None)
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            specimen: ("def f(", "): pass\n"),
            label_mark: Some("="),
            skipped_argument: None,
            optional_mark: None,
            is_exact: false,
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
