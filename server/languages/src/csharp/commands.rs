//! The commands that build and test C#, with the `dotnet` program.

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;

use super::has_extension;
use crate::commands::*;

const SOLUTIONS: [&str; 2] = ["sln", "slnx"];

fn first_in<'s>(sources: &'s Sources, folder: &str, extensions: &[&str]) -> Option<&'s RelPath> {
    sources
        .snapshot()
        .paths()
        .iter()
        .find(|it| it.directory() == folder && has_extension(it.as_str(), extensions))
}

pub fn for_tests(sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
    let projects: Vec<_> =
        sources.snapshot().paths().iter().filter(|it| has_extension(it.as_str(), &["csproj"])).collect();
    let builds = grouped(tests, |test| {
        folders_around(path_of(test))
            .find_map(|folder| projects.iter().find(|it| it.directory() == folder))
            .map(|it| it.as_str())
    });
    let command = |(project, tests): (Option<&str>, Vec<&Symbol>)| {
        let filter = |test: &&Symbol| {
            // The runners write a nested class after a plus.
            let (class, method) = test.name.rsplit_once('.').unwrap_or(("", &test.name));
            let method = if tests.len() > MAX_NAMED_TESTS { "" } else { method };
            format!("FullyQualifiedName~{}.{method}", class.replace('.', "+"))
        };
        let mut filters: Vec<_> = tests.iter().map(filter).collect();
        filters.dedup();
        Some(shell(["dotnet", "test", &local(project?), "--filter", &filters.join("|")]))
    };
    builds.into_iter().filter_map(command).collect()
}

/// A solution speaks for the projects beside it.
pub fn for_project(sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
    let folder = manifest.directory();
    let Some(build) =
        first_in(sources, folder, &SOLUTIONS).or_else(|| first_in(sources, folder, &["csproj"]))
    else {
        return Vec::new();
    };
    let command = |verb| shell(["dotnet", verb, &local(build.file_name())]);
    for_manifest(manifest, &[("Build", &command("build")), ("Test", &command("test"))])
}
