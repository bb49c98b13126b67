//! C and C++. They share headers, so they are one language with two dialects.
//!
//! No preprocessor runs: a file is read once for all its builds (see [`reading`]), and a macro is
//! followed only as far as a question needs (see [`macros`]). A name is looked up in the files that its
//! own includes, and the declarations that the compiler or the linker would join are one family.

mod calls;
mod captures;
mod commands;
mod conversions;
mod doubts;
mod family;
mod homes;
mod includes;
mod initialisers;
mod lower;
mod macro_arguments;
mod macros;
mod members;
mod names;
mod operators;
mod overloads;
mod project;
mod reading;
mod rename;
mod roles;
mod rules;
mod templates;
mod types;
mod typing;
mod unseen;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use purlin_graph::facts::{Facts, Name};
use purlin_graph::{Conventions, Depth, FileRole, Language, Project, ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use rustc_hash::FxHashSet;
use tree_sitter::Tree;

use reading::Reading;
use vocabulary::FileKind;

pub struct C;

impl Language for C {
    fn name(&self) -> &'static str {
        "C/C++"
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        match path.rsplit('/').next()? {
            "compile_commands.json" | "compile_flags.txt" | "CMakeLists.txt" | "meson.build" | "Makefile" => {
                Some(FileRole::Manifest)
            }
            name => FileKind::of(name).map(|_| FileRole::Source),
        }
    }

    fn lower(&self, path: &Path, text: &str, depth: Depth) -> Result<Facts, String> {
        lower::file(Reading::new(path, text, depth)?)
    }

    fn skim(&self, text: &str) -> Option<FxHashSet<Name>> {
        Some(reading::skim(text))
    }

    fn headnotes<'t>(&self, text: &'t str) -> Vec<&'t str> {
        includes::headnotes(text)
    }

    fn parse(&self, path: &Path, text: &str) -> Result<Tree, String> {
        Ok(Reading::new(path, text, Depth::Whole)?.tree)
    }

    /// In C, empty brackets leave the parameters open.
    fn empty_parameters(&self, path: &Path) -> Option<&'static str> {
        matches!(FileKind::of(path.to_str()?)?, FileKind::C | FileKind::Header).then_some("void")
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            specimen: ("void f(", ") {}"),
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
        Arc::new(project::CProject::new(sources))
    }
}
