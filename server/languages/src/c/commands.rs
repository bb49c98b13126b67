//! The commands that build and test C and C++, with CMake, Meson or Make.

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;

use super::vocabulary::FileKind;
use crate::commands::*;

/// In the order in which they are preferred.
const MANIFESTS: [&str; 3] = ["CMakeLists.txt", "meson.build", "Makefile"];

/// The outermost build around a path, which knows how its parts depend on each other.
fn build_around<'p>(sources: &Sources, path: &'p str) -> Option<(&'p str, &'static str)> {
    let in_folder = |folder| Some((folder, MANIFESTS.into_iter().find(|it| has_file(sources, folder, it))?));
    folders_around(path).filter_map(in_folder).last()
}

/// `filter` goes before the runner.
fn test_command(sources: &Sources, (folder, manifest): (&str, &str), filter: &str) -> Option<String> {
    match manifest {
        "CMakeLists.txt" => Some(format!("cmake --build build && {filter}ctest --test-dir build")),
        "meson.build" => Some(format!("{filter}meson test -C build")),
        _ => {
            let makefile = sources.snapshot().read(&RelPath::new(&format!("./{folder}/Makefile"))).ok()?;
            let has_target = |target: &&str| {
                makefile
                    .text()
                    .lines()
                    .any(|it| it.strip_prefix(*target).is_some_and(|it| it.trim_start().starts_with(':')))
            };
            ["check", "test"].into_iter().find(has_target).map(|target| format!("{filter}make {target}"))
        }
    }
}

pub fn for_tests(sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
    let command = |(build, tests): (Option<(&str, &str)>, Vec<&Symbol>)| {
        // GoogleTest puts the names of instances around a suite and a test. Other runners ignore the variable.
        let pattern = |test: &&Symbol| {
            let mut names = test.name.rsplit('.');
            names.next().zip(names.next()).map(|(test, suite)| format!("*{suite}*.{test}*"))
        };
        let patterns: Option<Vec<_>> = tests.iter().map(pattern).collect();
        let filter = patterns
            .filter(|it| it.len() <= MAX_NAMED_TESTS)
            .map(|it| format!("GTEST_FILTER={} ", shell([it.join(":")])));
        Some(in_folder(build?.0, test_command(sources, build?, &filter.unwrap_or_default())?))
    };
    grouped(tests, |test| build_around(sources, path_of(test))).into_iter().filter_map(command).collect()
}

pub fn for_project(sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
    let build = (manifest.directory(), manifest.file_name());
    let is_source = |it: &RelPath| it.as_str().starts_with(build.0) && FileKind::of(it.file_name()).is_some();
    if build_around(sources, manifest.as_str()) != Some(build)
        || !sources.snapshot().paths().iter().any(is_source)
    {
        return Vec::new();
    }
    let compile = match build.1 {
        "CMakeLists.txt" => "cmake -B build && cmake --build build",
        "meson.build" => "meson setup build && meson compile -C build",
        _ => "make",
    };
    let test = test_command(sources, build, "");
    for_manifest(
        manifest,
        &[("Build", compile)].into_iter().chain(test.as_deref().map(|it| ("Test", it))).collect::<Vec<_>>(),
    )
}
