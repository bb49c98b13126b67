//! `files`, `file` and `related`.

use serde_json::{Value, json};

use super::{assert_contains, each, shop};
use crate::sandbox::Sandbox;

fn related(project: &Sandbox, path: &str) -> Value {
    project.run(&["related", path, "--json"]).exits_with(0).json()
}

#[test]
fn ignored_and_denied_files_are_not_listed_and_a_denied_one_is_not_read() {
    let project =
        Sandbox::new(&[(".gitignore", "out/\n"), ("out/a", ""), ("b/é.txt", ""), (".env", "hidden")]);
    project.configure(json!({"permissions": {"paths_deny": [".env"]}}));
    assert_eq!(project.run(&["files"]).exits_with(0).stdout, ".gitignore\nb/é.txt\n");
    for command in ["file", "related"] {
        for (path, reason) in
            [(".env", "denied"), ("../home/config.json", "outside"), ("gone", "does not exist")]
        {
            let answer = project.run(&[command, path, "--json"]).exits_with(1).json();
            assert_contains(answer["error"]["message"].as_str().unwrap(), reason);
        }
    }
}

#[test]
fn a_file_is_text_binary_or_too_large() {
    let project = Sandbox::new(&[("a.txt", "\u{feff}é\u{1b}[2J\r\n"), ("b.bin", "\0\x01"), ("c.log", "")]);
    let answer = project.run(&["file", "a.txt", "--json"]).json();
    assert_eq!(answer, json!({"ok": true, "path": "a.txt", "bytes": 11, "content": "é\u{1b}[2J\r\n"}));
    assert_eq!(project.run(&["file", "a.txt"]).stdout, "é\\u{1b}[2J\n");
    assert_eq!(project.run(&["file", "b.bin", "--json"]).json()["content"], Value::Null);
    std::fs::File::create(project.root().join("c.log")).unwrap().set_len(17 << 20).unwrap();
    assert_contains(&project.run(&["file", "c.log"]).exits_with(1).stderr, "16 MiB");
}

#[test]
fn a_file_is_tied_to_those_that_it_names_and_that_name_it() {
    let project = shop();
    let cart = related(&project, "cart.go");
    assert_eq!(each(&cart["symbols"], "name"), ["Checkout", "Buy", "Serve"]);
    assert_eq!(cart["uses"], json!([{"path": "store.go", "line": 3, "count": 5}]));
    assert_eq!(cart["usedBy"], json!([{"path": "cart_test.go", "line": 5, "count": 1}]));
    assert_eq!(related(&project, "store.go")["usedBy"], json!([{"path": "cart.go", "line": 4, "count": 5}]));
    let manifest = related(&project, "go.mod");
    assert_eq!((&manifest["inGraph"], &manifest["symbols"]), (&json!(false), &json!([])));
}

#[test]
fn a_use_under_another_name_counts() {
    let project = Sandbox::new(&[
        ("core.ts", "export function load() {}\nexport default function save() {}\n"),
        ("index.ts", "export { load as fetch } from './core';\n"),
        ("a.ts", "import { fetch } from './index';\nfetch(); fetch();\n"),
        ("b.ts", "import keep from './core';\nkeep();\n"),
        ("decoy.ts", "function load() {}\nload();\nexport {};\n"),
    ]);
    assert_eq!(each(&related(&project, "core.ts")["usedBy"], "path"), ["a.ts", "b.ts", "index.ts"]);
    assert_eq!(each(&related(&project, "b.ts")["uses"], "path"), ["core.ts"]);
}
