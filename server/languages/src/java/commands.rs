//! The commands that build and test Java, with Maven or Gradle.

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;

use crate::commands::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tool {
    Maven,
    Gradle,
}

impl Tool {
    fn of(sources: &Sources, folder: &str) -> Option<Self> {
        let has = |name| has_file(sources, folder, name);
        let is_gradle = has("build.gradle") || has("build.gradle.kts") || has("gradlew");
        has("pom.xml").then_some(Tool::Maven).or(is_gradle.then_some(Tool::Gradle))
    }

    fn program(self, sources: &Sources, folder: &str) -> &'static str {
        let (wrapper, installed) =
            if self == Tool::Maven { ("./mvnw", "mvn") } else { ("./gradlew", "gradle") };
        if has_file(sources, folder, wrapper) { wrapper } else { installed }
    }
}

pub fn for_tests(sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
    // The outermost build knows how its modules depend on each other.
    let builds = grouped(tests, |test| {
        folders_around(path_of(test)).filter_map(|it| Some((it, Tool::of(sources, it)?))).last()
    });
    let command = |(build, tests): (Option<(&str, Tool)>, Vec<&Symbol>)| {
        let (folder, tool) = build?;
        let filter = |test: &&Symbol| {
            let (class, method) = test.name.rsplit_once('.').unwrap_or(("*", &test.name));
            let class = class.replace('.', "$");
            match tool {
                _ if tests.len() > MAX_NAMED_TESTS => class,
                Tool::Maven => format!("{class}#{method}"),
                Tool::Gradle => format!("{class}.{method}"),
            }
        };
        let mut filters: Vec<_> = tests.iter().map(filter).collect();
        filters.dedup();
        let arguments = match tool {
            Tool::Maven => vec![
                format!("-Dtest={}", filters.join(",")),
                "-Dsurefire.failIfNoSpecifiedTests=false".to_owned(),
            ],
            Tool::Gradle => filters.into_iter().flat_map(|it| ["--tests".to_owned(), it]).collect(),
        };
        Some(in_folder(folder, format!("{} test {}", tool.program(sources, folder), shell(arguments))))
    };
    builds.into_iter().filter_map(command).collect()
}

pub fn for_project(sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
    let Some(tool) = Tool::of(sources, manifest.directory()) else { return Vec::new() };
    let program = tool.program(sources, manifest.directory());
    let build = format!("{program} {}", if tool == Tool::Maven { "compile" } else { "assemble" });
    for_manifest(manifest, &[("Build", &build), ("Test", &format!("{program} test"))])
}
