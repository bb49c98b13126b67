//! The commands that build and test a package.

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;

use super::manifest::{self, Package};
use crate::commands::*;

fn package(sources: &Sources, folder: &str) -> Option<Package> {
    manifest::read(sources, &sources.root().join(folder).join("package.json"))?.ok()
}

/// Titles are put together at run time, so tests are chosen by their files.
pub fn for_tests(sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
    let runners =
        [("vitest", "npx vitest run"), ("jest", "npx jest"), ("mocha", "npx mocha"), ("ava", "npx ava")];
    let command = |(home, tests): (&str, Vec<&Symbol>)| {
        let mut packages =
            std::iter::once(home).chain(folders_around(home)).filter_map(|it| package(sources, it));
        let runner = packages.find_map(|package| runners.into_iter().find(|it| package.depends_on(it.0)));
        let mut files: Vec<_> = tests.iter().map(|it| local(inside(home, path_of(it)))).collect();
        files.dedup();
        in_folder(home, format!("{} {}", runner.map_or("node --test", |it| it.1), shell(files)))
    };
    grouped(tests, |test| home_of(sources, path_of(test), "package.json")).into_iter().map(command).collect()
}

pub fn for_project(sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
    let folder = manifest.directory();
    let Some(package) = package(sources, folder) else { return Vec::new() };
    let managers = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")];
    let manager = managers.into_iter().find(|it| has_file(sources, folder, it.0)).map_or("npm", |it| it.1);
    let scripts =
        [("Build", "build"), ("Test", "test"), ("Check", "typecheck"), ("Lint", "lint"), ("Run", "start")];
    let present = scripts.into_iter().filter(|(_, script)| package.scripts.contains_key(*script));
    present
        .flat_map(|(purpose, script)| {
            for_manifest(manifest, &[(purpose, &format!("{manager} run {script}"))])
        })
        .collect()
}
