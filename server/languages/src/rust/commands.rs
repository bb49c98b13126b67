//! The commands that build and test Rust.

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;

use crate::commands::*;

pub fn for_tests(sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
    let command = |(package, tests): (&str, Vec<&Symbol>)| {
        // A filter matches any part of a test's path, of which the file's own modules are the end.
        let mut filters: Vec<_> = tests.iter().map(|it| it.name.replace('.', "::")).collect();
        filters.dedup();
        match tests.len() > MAX_NAMED_TESTS {
            true => in_folder(package, "cargo test".to_owned()),
            false => in_folder(package, format!("cargo test -- {}", shell(filters))),
        }
    };
    grouped(tests, |test| home_of(sources, path_of(test), "Cargo.toml")).into_iter().map(command).collect()
}

pub fn for_project(_: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
    let commands = [("Build", "cargo build --workspace"), ("Test", "cargo test --workspace")];
    for_manifest(manifest, if manifest.file_name() == "Cargo.toml" { &commands } else { &[] })
}
