//! TypeScript and JavaScript, which resolve into each other.
//!
//! Types are structural, so members are tied by what the code does with them: heritage clauses,
//! literals in a context, access through a union, and conversions (see [`family`]). Types are kept
//! only as exact as finding members needs: `null` and `undefined` drop out of unions, and aliases,
//! conditional and mapped types are worked out when a member is asked of them.

mod ambient;
mod calls;
mod commands;
mod context;
mod family;
mod fit;
mod heritage;
mod inference;
mod library;
mod lower;
mod manifest;
mod members;
mod names;
mod narrowing;
mod operators;
mod overloads;
mod project;
mod reduction;
mod rename;
mod roles;
mod rules;
mod selection;
mod specifiers;
mod values;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::Facts;
use purlin_graph::{Conventions, Depth, FileRole, Language, Project, ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use tree_sitter::Tree;
use unicode_ident::{is_xid_continue, is_xid_start};

pub struct TypeScript;

impl Language for TypeScript {
    fn name(&self) -> &'static str {
        "TypeScript and JavaScript"
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        let name = path.rsplit('/').next().unwrap_or(path);
        if path.split('/').any(|segment| segment == "node_modules") {
            None
        } else if name == "package.json" || is_configuration(name) {
            Some(FileRole::Manifest)
        } else {
            is_source(name).then_some(FileRole::Source)
        }
    }

    fn lower(&self, path: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
        lower::file(path.file_name().and_then(|name| name.to_str()).unwrap_or_default(), text, depth)
    }

    fn headnotes<'t>(&self, text: &'t str) -> Vec<&'t str> {
        ambient::headnotes(text)
    }

    fn parse(&self, path: &Path, text: &str) -> Result<Tree, String> {
        lower::parse(path.file_name().and_then(|name| name.to_str()).unwrap_or_default(), text)
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            specimen: ("function f(", ") {}"),
            label_mark: None,
            skipped_argument: Some("undefined"),
            optional_mark: Some("?"),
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
        Arc::new(project::ScriptProject::new(sources))
    }
}

fn is_configuration(file_name: &str) -> bool {
    file_name.ends_with(".json") && (file_name.contains("tsconfig") || file_name.contains("jsconfig"))
}

fn is_source(file_name: &str) -> bool {
    is_javascript(file_name) || [".ts", ".tsx", ".mts", ".cts"].iter().any(|it| file_name.ends_with(it))
}

fn is_javascript(file_name: &str) -> bool {
    [".js", ".jsx", ".mjs", ".cjs"].iter().any(|it| file_name.ends_with(it))
}

fn is_declaration_file(file_name: &str) -> bool {
    [".d.ts", ".d.mts", ".d.cts"].iter().any(|it| file_name.ends_with(it))
}

fn is_name_character(character: char) -> bool {
    character == '$' || is_xid_continue(character)
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first| first == '_' || first == '$' || is_xid_start(first))
        && text.chars().all(is_name_character)
}
