//! The commands that build and test Go.

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;

use crate::commands::*;

pub fn for_tests(sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
    let command = |(folder, tests): (&str, Vec<&Symbol>)| {
        let module = home_of(sources, path_of(tests[0]), "go.mod");
        let package = format!("./{}", inside(module, folder));
        let mut words = vec!["go".to_owned(), "test".to_owned(), package.trim_end_matches('/').to_owned()];
        // A benchmark runs only when it is asked for by a flag of its own.
        let (benchmarks, others): (Vec<_>, Vec<_>) =
            tests.iter().map(|it| it.name.as_str()).partition(|it| it.starts_with("Benchmark"));
        if tests.len() <= MAX_NAMED_TESTS {
            words.extend(["-run".to_owned(), format!("^({})$", others.join("|"))]);
            if !benchmarks.is_empty() {
                words.extend(
                    ["-benchtime", "1x", "-bench", &format!("^({})$", benchmarks.join("|"))]
                        .map(str::to_owned),
                );
            }
        }
        in_folder(module, shell(words))
    };
    let packages = grouped(tests, |test| folders_around(path_of(test)).next().unwrap_or_default());
    packages.into_iter().map(command).collect()
}

pub fn for_project(_: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
    let commands = [("Build", "go build ./..."), ("Test", "go test ./..."), ("Check", "go vet ./...")];
    for_manifest(manifest, if manifest.file_name() == "go.mod" { &commands } else { &[] })
}
