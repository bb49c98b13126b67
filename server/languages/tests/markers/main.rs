//! The marker files: each `LANGUAGE/NAME.txt` beside this file is a small project with the verdicts
//! that it must get. A new case is a new file. `case.rs` describes the format.

#![allow(clippy::unwrap_used)]

mod case;
mod check;
mod fuzz;
mod incremental;
mod mutation;

use std::path::PathBuf;

use case::{Case, Style};

/// Every case, or those whose path contains the `CASE` variable.
fn case_files() -> Vec<PathBuf> {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let entries = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let languages =
        entries(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/markers")).filter(|it| it.is_dir());
    let mut files: Vec<_> =
        languages.flat_map(entries).filter(|it| it.to_str().unwrap().contains(&wanted)).collect();
    files.sort();
    assert!(!files.is_empty(), "no case matches `{wanted}`");
    files
}

fn check_all(style: Style) {
    let faults_of = |path: PathBuf| {
        let faults = check::faults(&Case::read(&path, style));
        faults.into_iter().map(move |fault| format!("{}: {fault}", path.display()))
    };
    let faults: Vec<_> = case_files().into_iter().flat_map(faults_of).collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn every_case_gets_its_verdicts() {
    check_all(Style::Plain);
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    check_all(Style::Windows);
}
