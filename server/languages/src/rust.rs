//! Rust.
//!
//! Cargo manifests give the crates, and `mod` items their files. Every `cfg` variant is read, and
//! declarations that one use reaches in different builds are one symbol. Macros are never expanded:
//! their arguments and bodies are parsed again as code, where they parse.

mod calls;
mod commands;
mod family;
mod implementations;
mod inference;
mod locals;
mod lower;
mod macros;
mod manifest;
mod members;
mod modules;
mod names;
mod operators;
mod project;
mod references;
mod rename;
mod roles;
mod rules;
mod standard;
mod traits;
mod traits_in_scope;
mod types;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::Facts;
use purlin_graph::{Conventions, Depth, FileRole, Language, Project, ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use tree_sitter::Tree;

pub struct Rust;

impl Language for Rust {
    fn name(&self) -> &'static str {
        "Rust"
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        match path.rsplit('/').next()? {
            _ if path.starts_with("vendor/") => None,
            "Cargo.toml" | "Cargo.lock" => Some(FileRole::Manifest),
            name => name.ends_with(".rs").then_some(FileRole::Source),
        }
    }

    fn lower(&self, _: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
        lower::file(text, depth)
    }

    fn parse(&self, _: &Path, text: &str) -> Result<Tree, String> {
        crate::syntax::parse(&tree_sitter_rust::LANGUAGE.into(), text, None)
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            specimen: ("fn f(", ") {}"),
            label_mark: None,
            skipped_argument: None,
            optional_mark: None,
            is_exact: true,
            is_exhaustive: true,
        }
    }

    fn test_commands(&self, sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
        commands::for_tests(sources, tests)
    }

    fn project_commands(&self, sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
        commands::for_project(sources, manifest)
    }

    fn project(&self, sources: &Sources) -> Arc<dyn Project> {
        Arc::new(project::RustProject::new(sources))
    }
}
