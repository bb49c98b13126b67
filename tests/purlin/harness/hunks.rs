//! `changes`: a finished task's hunks, and rejecting some of them.

use serde_json::{Value, json};

use super::{act, assert_has, bash, edit, write};
use crate::lsp::editor::Editor;
use crate::sandbox::Sandbox;

const NOTES: &str = "\u{feff}one\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\n9\r\nten";

/// The hunks are 1: a.bin, 2: gone, 3: new/file, and 4 and 5: notes.
fn changed() -> Sandbox {
    let project = Sandbox::new(&[("a.bin", "\0a"), ("gone", "x\n"), ("notes", NOTES)]);
    let calls = [
        edit("notes", "one", "ONE"),
        edit("notes", "ten", "TEN"),
        write("new/file", "\u{1b}[2J\n"),
        bash("rm gone; printf '\\0b' > a.bin"),
    ];
    act(&project, &["--yes"], calls);
    project
}

fn changes(project: &Sandbox) -> Value {
    project.run(&["changes", "--json"]).exits_with(0).json()
}

#[test]
fn hunks_are_rejected_around_later_edits_and_undo_brings_them_back() {
    let project = changed();
    let listed = changes(&project);
    let diff = "@@ -8,3 +8,3 @@\n 8\n 9\n-ten\n+TEN\n";
    let last = json!({"id": 5, "line": 10, "oldLines": 1, "newLine": 10, "newLines": 1, "diff": diff});
    assert_eq!((&listed["files"][3]["hunks"][1], &listed["reverted"]), (&last, &json!([])));
    assert_eq!([1, 2, 3].map(|file| &listed["files"][file]["state"]), ["deleted", "added", "modified"]);
    assert_has(project.run(&["changes"]).stdout, "[3] new/file\n@@ -0,0 +1 @@\n+\\u{1b}[2J\n");

    project.write("notes", project.read("notes").replace('5', "mine"));
    let before = project.files();
    project.run(&["changes", "--reject", "1,2,3,5"]).exits_with(0);
    assert_eq!(project.read("notes"), NOTES.replace("one", "ONE").replace('5', "mine"));
    assert_eq!((project.read("a.bin"), project.has("gone"), project.has("new")), ("\0a".into(), true, false));
    let later = changes(&project);
    assert_eq!((&later["files"], &later["reverted"]), (&listed["files"], &json!([1, 2, 3, 5])));

    project.run(&["undo"]).exits_with(0);
    assert_eq!((project.files(), &changes(&project)["reverted"]), (before, &json!([])));
}

#[test]
fn the_whole_task_can_be_undone_after_a_part() {
    let project = changed();
    project.run(&["changes", "--reject", "3"]).exits_with(0);
    project.run(&["changes", "--reject", "4,4,3"]).exits_with(0);
    project.run(&["undo", "1"]).exits_with(0);
    assert_eq!((project.read("notes"), project.read("gone")), (NOTES.into(), "x\n".into()));
    assert_eq!(changes(&project)["reverted"], json!([1, 2, 3, 4, 5]));
    assert_has(project.run(&["undo"]).exits_with(1).stderr, "nothing to undo");
    assert_has(project.run(&["redo", "1"]).exits_with(0).stdout, "redo 2 rejects them again");
}

#[test]
fn repeated_lines_mislead_neither_a_rejection_nor_the_undo_after_it() {
    let mut seed = 1u32;
    let mut lines = |count| -> Vec<&str> {
        let line = |_| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ["a\n", "b\n", "}\n", "\n"][(seed >> 30) as usize]
        };
        (0..count).map(line).collect()
    };
    let project = Sandbox::new(&[]);
    for number in 0..40 {
        let mut text = lines(60);
        project.write(&number.to_string(), text.concat());
        [50..54, 30..30, 10..11].into_iter().for_each(|range| _ = text.splice(range, lines(3)));
        project.write(&format!("../after/{number}"), text.concat());
    }
    let before = project.files();
    act(&project, &["--yes"], [bash("cp ../after/* .")]);
    let ids: Vec<_> = (1..80).step_by(2).map(|id| id.to_string()).collect();
    project.run(&["changes", "--reject", &ids.join(",")]).exits_with(0);
    assert_eq!(changes(&project)["reverted"], Value::from_iter((1..80).step_by(2)));
    project.run(&["undo", "1"]).exits_with(0);
    assert_eq!(project.files(), before);
}

#[test]
fn an_unknown_id_changes_nothing_and_a_conflict_or_a_denied_file_is_left() {
    assert_has(Sandbox::new(&[]).run(&["changes"]).exits_with(1).stderr, "nothing to review");
    let project = changed();
    let before = project.files();
    assert_has(project.run(&["changes", "--reject", "1,6"]).exits_with(1).stderr, "has no hunk 6");
    assert_has(project.run(&["changes", "7"]).exits_with(1).stderr, "no checkpoint 7");
    assert_eq!(project.files(), before);

    project.configure(json!({"permissions": {"paths_deny": ["gone"]}}));
    project.write("notes", project.read("notes").replace("ONE", "mine").replace("TEN", "ten"));
    let listed = changes(&project);
    assert_eq!((&listed["notShown"][0]["path"], &listed["reverted"]), (&json!("gone"), &json!([5])));
    let report = project.run(&["changes", "1", "--reject", "2,3,4", "--json"]).exits_with(1).json();
    assert_eq!(report["changedFiles"], json!(["new/file"]));
    assert_eq!(
        (&report["conflicts"][0]["path"], &report["conflicts"][1]["path"]),
        (&json!("gone"), &json!("notes"))
    );
}

#[test]
fn an_open_file_is_changed_in_the_editor_with_what_is_unsaved() {
    let project = changed();
    let (mut editor, saved) = (Editor::start(&project), project.read("notes"));
    let typed = saved.trim_start_matches('\u{feff}').replace('5', "mine");
    editor.open("notes", &typed);
    let rejection = editor.execute("purlin.reject", json!([1, 4]));
    editor.accept_edit();
    let save = editor.expect("purlin/save");
    editor.answer(&save, Value::Null);
    assert_eq!(editor.result(&rejection)["changedFiles"], json!(["notes"]));
    assert_eq!((editor.buffer("notes"), project.read("notes")), (&*typed.replace("ONE", "one"), saved));
    assert_eq!(editor.call("purlin/changes", json!({}))["reverted"], json!([4]));
}
