//! A running server follows the disk, though the editor tells it nothing.

use std::fs;

use serde_json::json;

use super::editor::Editor;
use super::{TOTAL, places, shapes};

const USER: &str = "package shapes\n\nvar sum = Total(nil, nil)\n";

/// Asks twice, since the server trusts a new folder's watch only after one more scan.
fn callers(editor: &mut Editor) -> Vec<String> {
    let [first, second] =
        [(); 2].map(|()| places(&editor.call("purlin/callers", json!({"symbol": "Total"}))["sites"]));
    assert_eq!(first, second);
    first
}

#[test]
fn a_write_is_seen_by_the_very_next_question() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    for line in 3..40 {
        sandbox.write("user.go", "\n".repeat(line - 3) + USER);
        assert_eq!(callers(&mut editor), [format!("user.go:{line}:11")]);
    }
}

#[test]
fn folders_that_come_go_and_come_back_are_followed() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let user = "package deep\n\nimport \"example.com/shapes\"\n\nvar sum = shapes.Total(nil, nil)\n";
    for _ in 0..3 {
        sandbox.write("a/deep/user.go", "package deep\n");
        assert_eq!(callers(&mut editor), [""; 0]);
        sandbox.write("a/deep/user.go", user);
        assert_eq!(callers(&mut editor), ["a/deep/user.go:5:18"]);
        fs::remove_dir_all(sandbox.root().join("a")).unwrap();
    }
}

#[test]
fn a_branch_switch_changes_the_answer() {
    let sandbox = shapes();
    sandbox.commit();
    sandbox.git(&["switch", "--create", "other"]);
    sandbox.write("user.go", USER);
    sandbox.commit();
    let mut editor = Editor::start(&sandbox);
    for _ in 0..2 {
        assert_eq!(callers(&mut editor), ["user.go:3:11"]);
        sandbox.git(&["switch", "-"]);
        assert_eq!(callers(&mut editor), [""; 0]);
        sandbox.git(&["switch", "-"]);
    }
}

#[test]
fn verify_sees_unsaved_buffers() {
    let sandbox = shapes();
    sandbox.write("user.go", USER);
    sandbox.commit();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", &TOTAL.replace("Total", "Sum"));
    assert_eq!(places(&editor.call("purlin/verify", json!({}))["missed"]), ["user.go:3:11"]);
    editor.execute("purlin.verify", json!([]));
    assert!(editor.shown_document().contains("user.go:3:11: var sum"));
}

#[test]
fn a_file_that_is_written_again_is_seen_however_that_is_done() {
    let sandbox = shapes();
    sandbox.write("user.go", USER);
    sandbox.write(".gitignore", "");
    let (mut editor, root) = (Editor::start(&sandbox), sandbox.root());
    assert_eq!(callers(&mut editor), ["user.go:3:11"]);

    sandbox.write("user.go.tmp", format!("\n{USER}"));
    fs::rename(root.join("user.go.tmp"), root.join("user.go")).unwrap();
    assert_eq!(callers(&mut editor), ["user.go:4:11"]);

    fs::hard_link(root.join("user.go"), root.join("twin.txt")).unwrap();
    assert_eq!(callers(&mut editor), ["user.go:4:11"]);
    sandbox.write("twin.txt", format!("\n\n{USER}"));
    assert_eq!(callers(&mut editor), ["user.go:5:11"]);

    sandbox.write(".gitignore", "user.go");
    assert_eq!(callers(&mut editor), [""; 0]);
}
