//! The table of crates in docs/architecture.md is the workspace, with just the dependencies that it gives.

use std::collections::{BTreeMap, BTreeSet};

use toml_edit::DocumentMut;

use super::{entries, read, rows};

/// The last part of the folder of each of Purlin's crates that a crate needs, outside its tests.
fn dependencies(folder: &str) -> BTreeSet<String> {
    let path = if folder == "tui/cli" { "Cargo.toml".to_owned() } else { format!("{folder}/Cargo.toml") };
    let manifest: DocumentMut = read(path).parse().unwrap();
    let names = manifest["dependencies"].as_table().unwrap().iter();
    names.filter_map(|(name, _)| Some(name.strip_prefix("purlin-")?.to_owned())).collect()
}

#[test]
fn each_crate_uses_what_the_table_says_and_only_those_above_it() {
    let (page, mut table) = (read("docs/architecture.md"), BTreeMap::new());
    for row in rows(&page).filter(|row| row[0].starts_with("`server/") || row[0].starts_with("`tui/")) {
        let folder = row[0].trim_matches('`');
        let listed: BTreeSet<_> = row[2].split(", ").filter(|it| *it != "none").map(str::to_owned).collect();
        assert_eq!(listed, dependencies(folder), "{folder}");
        assert!(listed.iter().all(|it| table.contains_key(it)), "{folder} uses a crate below it");
        table.insert(folder.split_once('/').unwrap().1.to_owned(), folder);
    }
    let folders = [entries("server"), entries("tui")].concat();
    let names: BTreeSet<_> = folders.iter().map(|it| it.file_name().unwrap().to_str().unwrap()).collect();
    assert_eq!(names, table.keys().map(String::as_str).collect());
}
