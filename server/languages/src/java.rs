//! Java.
//!
//! A class is found by its file's name and the package that the file declares, so any layout works;
//! manifests only say which of several copies is meant, and which libraries to read. A call binds to
//! one overload (see [`overloads`]), and methods that override each other are one family.

mod archives;
mod bounds;
mod class_file;
mod classes;
mod commands;
mod compiled;
mod family;
mod functions;
mod hierarchy;
mod inference;
mod lower;
mod manifest;
mod members;
mod names;
mod operators;
mod overloads;
mod project;
mod reflection;
mod rename;
mod roles;
mod rules;
mod scanner;
mod stubs;
mod subtyping;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::{Facts, Name};
use purlin_graph::{Conventions, Depth, FileRole, Language, Project, ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use rustc_hash::FxHashSet;
use tree_sitter::Tree;

pub struct Java;

impl Language for Java {
    fn name(&self) -> &'static str {
        "Java"
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        match path.rsplit('/').next()? {
            "pom.xml" | "build.gradle" | "build.gradle.kts" | "libs.versions.toml" => {
                Some(FileRole::Manifest)
            }
            name => name.ends_with(".java").then_some(FileRole::Source),
        }
    }

    fn lower(&self, _: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
        lower::file(text, depth)
    }

    /// Only top-level classes are looked up without knowing their file.
    fn skim(&self, text: &str) -> Option<FxHashSet<Name>> {
        scanner::top_level_classes(text)
    }

    fn parse(&self, _: &Path, text: &str) -> Result<Tree, String> {
        lower::parse(text, None)
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            specimen: ("class C { void f(", ") {} }"),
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
        Arc::new(project::JavaProject::new(sources))
    }
}
