//! Keeps the manual true: its examples are run, and its references are compared with the code.

mod architecture;
#[cfg(unix)]
mod examples;
mod limits;
mod links;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    let path = checkout().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn entries(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(checkout().join(folder)).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Each with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let paths = [entries(""), entries("docs"), entries("docs/languages")].concat().into_iter();
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .map(|it| (it.clone(), read(it)))
        .collect()
}

/// The cells of each row of the tables in `text`, headings included.
fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let rows = text.lines().filter_map(|line| line.strip_prefix("| ")?.strip_suffix('|'));
    rows.map(|row| row.split(" | ").map(str::trim).collect())
}
