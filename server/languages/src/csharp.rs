//! C#.
//!
//! A type is found by its namespace and name among the projects that a file's own can see, and else in
//! the installed assemblies. Every branch of an `#if` is read. A call binds to one overload (see
//! [`overloads`]), and members that override or implement each other are one family.

mod calls;
mod commands;
mod compiled;
mod conversions;
mod directives;
mod extensions;
mod family;
mod functions;
mod hierarchy;
mod index;
mod inference;
mod libraries;
mod lower;
mod manifest;
mod members;
mod metadata;
mod names;
mod namespaces;
mod operators;
mod overloads;
mod project;
mod ranking;
mod rename;
mod roles;
mod rules;
mod scanner;
mod stubs;
mod unseen;
mod values;
mod variants;
mod vocabulary;
mod wreckage;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::Facts;
use purlin_graph::{Conventions, Depth, FileRole, Language, Project, ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use tree_sitter::Tree;

pub struct CSharp;

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|it| it.eq_ignore_ascii_case(own)))
}

impl Language for CSharp {
    fn name(&self) -> &'static str {
        "C#"
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        match has_extension(path, &["csproj", "props", "targets", "projitems", "sln", "slnx"]) {
            true => Some(FileRole::Manifest),
            false => has_extension(path, &["cs"]).then_some(FileRole::Source),
        }
    }

    /// Outside code has no bodies to leave out.
    fn lower(&self, _: &Path, text: &str, _: Depth) -> Result<Facts, String> {
        lower::file(text)
    }

    fn headnotes<'t>(&self, text: &'t str) -> Vec<&'t str> {
        index::headnotes(text)
    }

    fn parse(&self, _: &Path, text: &str) -> Result<Tree, String> {
        Ok(directives::Parsed::new(text)?.main)
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            specimen: ("class C { void F(", ") {} }"),
            label_mark: Some(": "),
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
        Arc::new(project::Solution::new(sources))
    }
}
