//! PHP.
//!
//! A class, function or constant is found by its full name: among the project's files by what they say
//! they declare (see [`catalog`]), then by Composer's autoloading rules, then in our stubs. The types of
//! variables follow the flow of each body, which is worked out while it is lowered.

mod calls;
mod catalog;
mod commands;
mod declarations;
mod family;
mod hierarchy;
mod lower;
mod manifest;
mod members;
mod names;
mod operators;
mod project;
mod rename;
mod roles;
mod rules;
mod scanner;
mod stubs;
mod types;
mod unseen;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::{Facts, Namespaces};
use purlin_graph::{Conventions, Depth, FileRole, Language, Project, ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use tree_sitter::Tree;

pub struct Php;

impl Language for Php {
    fn name(&self) -> &'static str {
        "PHP"
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        let role = match path.rsplit('/').next()? {
            "composer.json" | "composer.lock" => FileRole::Manifest,
            name if is_source(name) => FileRole::Source,
            _ => return None,
        };
        // Laravel keeps a project's own versions of its packages' templates in `views/vendor`.
        let parents = std::iter::once("").chain(path.split('/'));
        let is_installed =
            path.split('/').zip(parents).any(|(it, parent)| it == "vendor" && parent != "views");
        (!is_installed).then_some(role)
    }

    fn lower(&self, _: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
        lower::file(text, depth)
    }

    fn headnotes<'t>(&self, text: &'t str) -> Vec<&'t str> {
        scanner::Outline::of(text).into_notes()
    }

    fn caseless(&self) -> Namespaces {
        vocabulary::CASELESS
    }

    fn sigil(&self) -> &'static str {
        "$"
    }

    fn parse(&self, _: &Path, text: &str) -> Result<Tree, String> {
        lower::parse(text)
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            specimen: ("<?php function f(", ") {}"),
            label_mark: Some(": "),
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
        Arc::new(project::PhpProject::new(sources))
    }
}

fn is_source(file_name: &str) -> bool {
    let extension = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.eq_ignore_ascii_case("php") || extension.eq_ignore_ascii_case("phtml")
}
