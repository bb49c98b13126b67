//! The commands that install and test PHP, with Composer and PHPUnit or Pest.

use purlin_graph::{ProjectCommand, Sources, Symbol};
use purlin_text::RelPath;
use serde_json::Value;

use super::manifest;
use crate::commands::*;

fn package(sources: &Sources, folder: &str) -> Value {
    let text = sources.snapshot().read(&RelPath::new(&format!("./{folder}/composer.json")));
    text.ok().and_then(|it| manifest::parse(it.text()).ok()).unwrap_or_default()
}

/// Pest runs PHPUnit's tests too, and PHPUnit refuses to run Pest's.
fn runner(package: &Value) -> String {
    let requires = |name: &str| ["require", "require-dev"].iter().any(|it| package[it].get(name).is_some());
    let vendor = package["config"]["vendor-dir"].as_str().unwrap_or("vendor").trim_end_matches('/');
    let programs =
        package["config"]["bin-dir"].as_str().map_or_else(|| format!("{vendor}/bin"), str::to_owned);
    let installed = |program| local(&format!("{}/{program}", programs.trim_end_matches('/')));
    match () {
        () if requires("pestphp/pest") => installed("pest"),
        () if requires("phpunit/phpunit") => installed("phpunit"),
        () if requires("symfony/phpunit-bridge") => installed("simple-phpunit"),
        () => "phpunit".to_owned(),
    }
}

/// One for each file, since PHPUnit before version 10 takes only one.
pub fn for_tests(sources: &Sources, tests: &[&Symbol]) -> Vec<String> {
    let command = |(path, tests): (&str, Vec<&Symbol>)| {
        let home = home_of(sources, path, "composer.json");
        let mut words = vec![runner(&package(sources, home))];
        if tests.len() <= MAX_NAMED_TESTS {
            let names: Vec<_> = tests.iter().filter_map(|it| it.name.rsplit('.').next()).collect();
            // A data set's name follows the test's after a space.
            words.extend(["--filter".to_owned(), format!("/::({})( |$)/", names.join("|"))]);
        }
        words.push(local(inside(home, path)));
        in_folder(home, shell(words))
    };
    grouped(tests, path_of).into_iter().map(command).collect()
}

pub fn for_project(sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand> {
    if manifest.file_name() != "composer.json" {
        return Vec::new();
    }
    let package = package(sources, manifest.directory());
    let has_script = |name| package["scripts"].get(name).is_some();
    let runner = shell([runner(&package)]);
    let is_configured = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"]
        .iter()
        .any(|it| has_file(sources, manifest.directory(), it));
    let mut commands = vec![("Build", "composer install")];
    if has_script("test") {
        commands.push(("Test", "composer test"));
    } else if is_configured || runner != "phpunit" {
        commands.push(("Test", &runner));
    }
    commands.extend(has_script("lint").then_some(("Lint", "composer lint")));
    for_manifest(manifest, &commands)
}
