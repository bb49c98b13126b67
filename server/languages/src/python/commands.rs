//! The commands that test Python. pytest also runs what was written for unittest.

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;

use crate::commands::*;

pub fn for_tests(sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
    let command = |(home, tests): (&str, Vec<&Symbol>)| {
        let address = |test: &&Symbol| match local(inside(home, path_of(test))) {
            path if tests.len() > MAX_NAMED_TESTS => path,
            path => format!("{path}::{}", test.name.replace('.', "::")),
        };
        let mut addresses: Vec<_> = tests.iter().map(address).collect();
        addresses.dedup();
        in_folder(home, format!("{} {}", runner(sources, home), shell(addresses)))
    };
    grouped(tests, |test| home_of(sources, path_of(test), "pyproject.toml"))
        .into_iter()
        .map(command)
        .collect()
}

pub fn for_project(sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
    for_manifest(manifest, &[("Test", runner(sources, manifest.directory()))])
}

fn runner(sources: &Sources, folder: &str) -> &'static str {
    let runners =
        [("uv.lock", "uv run pytest"), ("poetry.lock", "poetry run pytest"), ("pdm.lock", "pdm run pytest")];
    runners
        .into_iter()
        .find(|(lock, _)| has_file(sources, folder, lock))
        .map_or("python3 -m pytest", |it| it.1)
}
