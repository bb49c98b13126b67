//! The commands that only read.

use serde_json::json;

use super::{assert_contains, each, shop};
use crate::sandbox::Finished;

#[test]
fn index_counts_the_files_that_are_not_ignored_and_writes_nothing() {
    let shop = shop();
    shop.write(".gitignore", "build/\n");
    shop.write("build/generated.go", "package build\n");
    let before = shop.files();

    let report = shop.run(&["index", "--json"]).exits_with(0).json();

    assert_eq!((&report["ok"], &report["coverage"]["files"]), (&json!(true), &json!(3)));
    assert_eq!(shop.files(), before);
}

#[test]
fn symbols_are_qualified_and_placed() {
    let report = shop().run(&["symbols", "Load", "--json"]).exits_with(0).json();
    let load = json!({"name": "Disk.Load", "kind": "method", "path": "store.go", "line": 12, "column": 13});
    assert_eq!(report["symbols"], json!([load]));
}

#[test]
fn callers_are_the_same_by_name_and_by_place() {
    let shop = shop();
    let report = shop.run(&["callers", "Draft.Save", "--json"]).exits_with(0).json();
    let call = json!({
        "path": "cart.go", "line": 4, "column": 55, "role": "call", "verdict": "resolved",
        "enclosing": "Checkout", "text": "func Checkout(store Store) { store.Save(\"é\"); Draft{}.Save() }",
    });
    assert_eq!(report["sites"], json!([call]));
    assert_eq!(shop.run(&["callers", "cart.go:4:55", "--json"]).json(), report);
}

#[test]
fn a_doc_comment_is_no_caller() {
    let report = shop().run(&["callers", "Store.Save", "--json"]).exits_with(0).json();
    assert_eq!(each(&report["sites"], "enclosing"), ["Checkout"]);
}

#[test]
fn impact_follows_callers_to_the_depth_asked() {
    let shop = shop();
    let deep = shop.run(&["impact", "Draft.Save", "--json"]).exits_with(0).json();
    assert_eq!(each(&deep["affected"], "name"), ["Checkout", "Buy", "Serve"]);
    assert_eq!(each(&deep["tests"], "name"), ["TestBuy"]);

    let shallow = shop.run(&["impact", "Draft.Save", "--depth", "1", "--json"]).exits_with(0).json();
    assert_eq!(each(&shallow["affected"], "name"), ["Checkout"]);
}

#[test]
fn impact_takes_a_file() {
    let report = shop().run(&["impact", "./cart.go", "--json"]).exits_with(0).json();
    assert_eq!(each(&report["tests"], "name"), ["TestBuy"]);
}

#[test]
fn graph_joins_functions_by_id() {
    let report = shop().run(&["graph", "--json"]).exits_with(0).json();
    let functions = report["functions"].as_array().unwrap();
    let id = |name: &str| &functions.iter().find(|function| function["name"] == name).unwrap()["id"];
    let call = json!({"caller": id("Checkout"), "callee": id("Store.Save"), "verdict": "resolved"});
    assert!(report["calls"].as_array().unwrap().contains(&call), "{report}");
}

#[test]
fn dir_names_the_project_from_anywhere() {
    let shop = shop();
    let output =
        shop.command().current_dir(shop.home()).args(["--dir", "../project", "symbols", "Load"]).output();
    assert_contains(&Finished::from(output.unwrap()).exits_with(0).stdout, "store.go:12:13");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let shop = shop();
    let output = shop.command().arg("graph").stdout(writer).output().unwrap();
    assert_eq!(Finished::from(output).exits_with(0).stderr, "");
}

#[test]
fn colour_is_for_terminals_and_never_comes_from_a_file() {
    let shop = shop();
    shop.write("loud.go", "package shop\n\nfunc Loud() { Buy() } // \u{1b}[2J\n");
    let callers = |variables: &[(&str, &str)]| {
        let output = shop.command().envs(variables.iter().copied()).args(["callers", "Buy"]).output();
        Finished::from(output.unwrap()).exits_with(0).stdout
    };

    let forced = callers(&[("CLICOLOR_FORCE", "1")]);
    assert!(forced.contains("\u{1b}[1m") && !forced.contains("\u{1b}[2J"), "{forced:?}");
    assert!(!callers(&[]).contains('\u{1b}'));
    assert!(!callers(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\u{1b}'));
}

#[test]
fn a_subject_may_be_written_as_people_write_it() {
    let sandbox = shop();
    sandbox.write("deep/tax.go", "package deep\n\nfunc Tax() {}\n");
    let subject =
        |text| sandbox.run(&["impact", text, "--json"]).exits_with(0).json()["symbol"]["name"].clone();
    assert_eq!([subject("tax.go"), subject("Checkout()")], ["deep/tax.go", "Checkout"]);
    assert_contains(&sandbox.run(&["--continue", "zzz"]).exits_with(2).stderr, "`purlin run WORD`");
}
