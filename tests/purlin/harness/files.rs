//! Reading and changing files.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

#[test]
fn an_edit_keeps_line_endings_the_mark_the_mode_and_the_link() {
    let project = Sandbox::new(&[("real", "\u{feff}one\r\ntwo")]);
    fs::set_permissions(project.root().join("real"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real", project.root().join("link")).unwrap();

    act(&project, &["--yes"], [edit("link", "one", "$0\n\\1")]);

    assert_eq!(project.read("real"), "\u{feff}$0\r\n\\1\r\ntwo");
    assert_eq!(project.root().join("real").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(project.root().join("link").is_symlink());
}

#[test]
fn bytes_that_are_not_utf8_are_spliced_around_and_never_saved_as_read() {
    let project = Sandbox::new(&[]);
    project.write("a", b"caf\xe9\nold\n");
    let (_, results) =
        act(&project, &["--yes"], [read("a"), edit("a", "old", "new"), write("a", "x caf? y\n")]);
    assert_each_has(&results, &["not UTF-8", "Edited", "not UTF-8"]);
    assert_eq!(fs::read(project.root().join("a")).unwrap(), b"caf\xe9\nnew\n");
}

#[test]
fn an_edit_that_matches_never_or_twice_shows_the_place() {
    let project = Sandbox::new(&[("a", "total = 1\nx\nx\n")]);
    let (result, results) = act(&project, &["--yes"], [edit("a", "total=1", ""), edit("a", "x", "")]);
    assert_each_has(&results, &["nearest place is:\n1\ttotal = 1", "starts at:\n2\tx\n3\tx"]);
    assert_eq!(result["changedFiles"], json!([]));
}

#[test]
fn a_file_that_changed_since_it_was_read_is_kept_even_after_a_restart() {
    let project = Sandbox::new(&[("a", "one\n")]);
    act(&project, &[], [read("a")]);
    project.write("a", "one\nmine\n");
    let (_, results) = act(&project, &["--yes", "--continue"], [write("a", "two\n")]);
    assert_has(&results[1], "has changed since you read it");
    assert_eq!(project.read("a"), "one\nmine\n");
}

#[test]
fn a_stand_in_for_code_is_never_written() {
    let project = Sandbox::new(&[("a", "one\ntwo\n")]);
    let stand_ins = ["// ... rest unchanged", "[REDACTED:token]", "[unchanged since you last read it]"];
    let writes = stand_ins.map(|it| write("a", &format!("one\n{it}\n")));
    let (_, results) = act(
        &project,
        &["--yes"],
        [read("a")].into_iter().chain(writes).chain([write("b", "[REDACTED:token]")]),
    );
    assert_each_has(&results[1..], &["stand-in"; 4]);
    assert_eq!((project.read("a").as_str(), project.has("b")), ("one\ntwo\n", false));
}

#[test]
fn a_project_can_be_started_in_an_empty_folder_and_undone() {
    let project = Sandbox::new(&[]);
    let script = [
        write("go.mod", "module hello\n"),
        write("cmd/hello/main.go", "package main\n\nfunc main() {}\n"),
        bash("mkdir -p docs/a && echo hi > docs/a/README"),
        done(),
    ];
    let result = run(&project, &["--yes", "create a Go program"], script).0.exits_with(0).json();
    assert_eq!(result["changedFiles"], json!(["cmd/hello/main.go", "docs/a/README", "go.mod"]));

    project.run(&["undo"]).exits_with(0);
    assert_eq!(project.root().read_dir().unwrap().count(), 0);
}

#[test]
fn the_terminal_does_not_write_under_an_editors_unsaved_changes() {
    let project = Sandbox::new(&[("a", "old\n")]);
    let mut editor = Editor::start(&project);
    editor.open("a", "old\ntyped.unsaved\n");
    editor.open("unsaved.marker", "new");
    let mut rounds = (0..10_000).map(|_| editor.call("purlin/symbols", json!({"query": "x"})));
    assert!(rounds.any(|_| project.stores("unsaved.marker")));
    assert_has(&act(&project, &["--yes"], [edit("a", "old", "new")]).1[0], "unsaved changes in the editor");

    drop(editor);
    assert_has(&act(&project, &["--yes"], [edit("a", "old", "new")]).1[0], "Edited");
}

#[test]
fn a_file_is_replaced_whole_only_once_all_of_it_has_been_read() {
    let project = Sandbox::new(&[("a", "1\n2\n3\n")]);
    let page = |offset| Turn::call("read_file", json!({"path": "a", "offset": offset, "limit": 2}));
    let (_, results) = act(&project, &["--yes"], [page(1), write("a", "1\n"), page(3), write("a", "3\n")]);
    assert_each_has(&results, &["read on", "all of it", "3\t3", "Wrote"]);
}
