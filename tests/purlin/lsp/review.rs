//! Taking a part: of a task's edit by hunk, and of a rename by site.

use serde_json::{Value, json};

use super::editor::{Editor, read_uri};
use super::{SHAPE, TOTAL, heard, renamed, shapes, start_with_model};
use crate::harness::{assert_has, done, edit, event, read, write};
use crate::sandbox::Sandbox;
use crate::scripted_model::Turn;

const NOTES: &str = "one é\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\neight\r\n";

fn two_hunks() -> [Turn; 3] {
    [read("notes.txt"), write("notes.txt", "ONE é\n2\n3\n4\n5\n6\n7\nEIGHT\n"), done()]
}

fn question(editor: &mut Editor, task: &str) -> Value {
    editor.call("purlin/run", json!({"task": task}));
    editor.expect("purlin/approval")
}

#[test]
fn a_rejected_hunk_stays_out_the_model_is_told_and_undo_takes_back_the_rest() {
    let sandbox = Sandbox::new(&[("notes.txt", NOTES)]);
    let (mut editor, model) = start_with_model(&sandbox, json!({"review": true}), two_hunks());
    let question = question(&mut editor, "see to it");
    let file = &question["params"]["files"][0];
    assert_eq!((&file["uri"], &file["before"]), (&json!(editor.uri("notes.txt")), &json!(NOTES)));
    let diff = "@@ -6,3 +6,3 @@\n 6\n 7\n-eight\n+EIGHT\n";
    assert_eq!(
        file["hunks"][1],
        json!({"id": 2, "line": 8, "oldLines": 1, "newLine": 8, "newLines": 1, "diff": diff})
    );

    editor.answer(&question, json!({"decision": "allow", "rejected": [2], "comment": "keep the last"}));
    assert_eq!(event(&mut editor, "finished")["ok"], true);
    assert_eq!(sandbox.read("notes.txt"), NOTES.replace("one", "ONE"));
    assert_has(heard(&model, "tool"), "The user rejected 1 of 2 hunks");
    assert_has(heard(&model, "tool"), &format!("In notes.txt:\n{diff}\nThe user says: keep the last"));

    editor.call("purlin/undo", json!({}));
    assert_eq!(sandbox.read("notes.txt"), NOTES);
}

#[test]
fn rejecting_every_hunk_or_an_unknown_one_changes_nothing() {
    for (rejected, said) in
        [(json!([1, 2]), "the user declined"), (json!([3]), "a hunk that this edit does not have")]
    {
        let sandbox = Sandbox::new(&[("notes.txt", NOTES)]);
        let (mut editor, model) = start_with_model(&sandbox, json!({"review": true}), two_hunks());
        let question = question(&mut editor, "see to it");
        editor.answer(&question, json!({"decision": "allow", "rejected": rejected}));
        event(&mut editor, "finished");
        assert_has(heard(&model, "tool"), said);
        assert_eq!(sandbox.read("notes.txt"), NOTES);
    }
}

#[test]
fn a_rename_without_one_of_its_files_is_left_for_review() {
    let sandbox = shapes();
    let (mut editor, _model) = start_with_model(&sandbox, json!({"review": true}), []);
    let question = question(&mut editor, "rename Shape.Area to Size");
    editor.answer(
        &question,
        json!({"decision": "allow", "rejected": [question["params"]["files"][1]["hunks"][0]["id"]]}),
    );
    let result = event(&mut editor, "finished");
    assert_eq!((&result["outcome"], &result["changedFiles"]), (&json!("needsReview"), &json!(["shape.go"])));
    assert_eq!((sandbox.read("shape.go"), sandbox.read("total.go")), (renamed(SHAPE), TOTAL.to_owned()));
}

#[test]
fn an_edit_goes_around_typing_on_other_lines_and_yields_to_typing_on_its_own() {
    for (line, expected) in [(0, "typed one é\r\n2"), (7, "one é\r\n2")] {
        let sandbox = Sandbox::new(&[("notes.txt", NOTES)]);
        let (mut editor, model) =
            start_with_model(&sandbox, json!({}), [edit("notes.txt", "eight", "EIGHT"), done()]);
        editor.open("notes.txt", NOTES);
        let question = question(&mut editor, "see to it");
        editor.insert("notes.txt", line, 0, "typed ");
        editor.answer(&question, json!({"decision": "allow"}));
        if line == 0 {
            editor.accept_edit();
        }
        event(&mut editor, "finished");
        let (ending, said) = if line == 0 { ("EIGHT", "Edited") } else { ("typed eight", "changed after") };
        assert_eq!(
            editor.buffer("notes.txt"),
            format!("{expected}\r\n3\r\n4\r\n5\r\n6\r\n7\r\n{ending}\r\n")
        );
        assert_has(heard(&model, "tool"), said);
    }
}

#[test]
fn without_a_plugin_a_hunk_is_rejected_from_the_menu_of_a_document() {
    let sandbox = Sandbox::new(&[("notes.txt", NOTES)]);
    let (mut editor, model) = start_with_model(&sandbox, json!({}), two_hunks());
    let question = question(&mut editor, "see to it");
    editor.decline(&question);
    let review = editor.shown_uri();
    let line = read_uri(&review).lines().position(|line| line == "+ONE é").unwrap() as u32;

    editor.choose(&review, (line, 0), "Reject this hunk");
    editor.take(|message| message["params"]["diagnostics"][0]["message"] == "rejected");
    editor.choose(&review, (0, 0), "Allow 1 of 2 hunks");
    event(&mut editor, "finished");
    assert_eq!(sandbox.read("notes.txt"), NOTES.replace("eight", "EIGHT"));
    assert_has(heard(&model, "tool"), "+ONE é");
    assert_eq!(editor.actions_at(&review, (line, 0)), [Value::Null; 0]);
}

const DOUBTFUL: &str = "\
class Store:
    def save(self): ...

def run(first, second):
    Store().save()
    first.save(); second.save()
";

fn save_to_keep() -> Value {
    json!({"symbol": "Store.save", "newName": "keep", "preview": true})
}

#[test]
fn a_preview_has_every_site_and_only_the_doubtful_need_confirmation() {
    let sandbox = Sandbox::new(&[("a.py", DOUBTFUL)]);
    let plan = Editor::start(&sandbox).call("purlin/renamePlan", save_to_keep());
    let edits = plan["preview"]["documentChanges"][0]["edits"].as_array().unwrap();
    let annotation =
        |edit: &Value| &plan["preview"]["changeAnnotations"][edit["annotationId"].as_str().unwrap()];
    assert_eq!(
        Value::from_iter(edits.iter().map(|it| annotation(it)["needsConfirmation"].clone())),
        json!([false, false, true, true])
    );
    assert_has(
        annotation(&edits[2])["label"].as_str().unwrap(),
        plan["sites"][2]["explanation"].as_str().unwrap(),
    );
}

#[test]
fn a_picked_site_is_renamed_unless_its_file_has_changed_since_the_preview() {
    let sandbox = Sandbox::new(&[("a.py", DOUBTFUL)]);
    let mut editor = Editor::start(&sandbox);
    let mut params = save_to_keep();
    params["planId"] = editor.call("purlin/renamePlan", params.clone())["planId"].take();
    params["pick"] = json!(["a.py:6:1"]);
    assert_has(
        editor.fail("purlin/rename", params.clone())["message"].as_str().unwrap(),
        "a.py:6:1 is not a site",
    );

    params["pick"] = json!(["a.py:6:26"]);
    sandbox.write("a.py", format!("{DOUBTFUL}\n"));
    assert_has(editor.fail("purlin/rename", params.clone())["message"].as_str().unwrap(), "a.py changed");

    sandbox.write("a.py", DOUBTFUL);
    assert_eq!(editor.call("purlin/rename", params)["sites"][3]["picked"], true);
    assert_eq!(sandbox.read("a.py"), DOUBTFUL.replace("save", "keep").replace("first.keep", "first.save"));
}

#[test]
fn without_a_plugin_a_doubtful_rename_is_reviewed_in_a_document() {
    let sandbox = Sandbox::new(&[("a.py", DOUBTFUL)]);
    let mut editor = Editor::start(&sandbox);
    editor.choose(&editor.uri("a.py"), (1, 9), "Rename with graph");
    editor.fill_in("keep");
    assert_eq!(editor.shown_uri(), editor.uri("a.py"));
    let review = editor.shown_uri();
    assert_has(read_uri(&review), "[x] a.py:5:13: Store().save()");
    let line = read_uri(&review).lines().position(|line| line.starts_with("[?] a.py:6:11:")).unwrap() as u32;

    editor.choose(&review, (line, 0), "Tick this site");
    editor.choose(&review, (line, 0), "Rename, with 1 of 2 doubtful sites");
    editor.accept_edit();
    assert_eq!(editor.buffer("a.py"), DOUBTFUL.replace("save", "keep").replace("second.keep", "second.save"));
}
