//! Tasks from an editor. They take the direct route, so no model is involved.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{SHAPE, TOTAL, area_to_size, heard, renamed, shapes, start_with_model};
use crate::harness::{assert_has, bash, done};

const RENAME_AND_CHECK: &str = "rename Shape.Area to Size and check with 'grep first.Size total.go'";

fn finished(editor: &mut Editor) -> Value {
    editor.take(|message| message["params"]["kind"] == "finished")["params"].take()
}

#[test]
fn the_reply_comes_before_every_event_and_finished_comes_last() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    for _ in 0..10 {
        let run = editor.call("purlin/run", json!({"task": "who calls Shape.Area"}));
        assert_eq!(editor.inbox, [Value::Null; 0]);
        let result = finished(&mut editor);
        assert_eq!((&result["ok"], &result["sessionId"]), (&json!(true), &run["sessionId"]));
        assert_eq!(editor.inbox[0]["params"]["kind"], "started");
        assert!(editor.inbox.drain(..).all(|event| event["params"]["runId"] == run["runId"]));
    }
}

#[test]
fn a_check_sees_the_edits_that_went_to_a_buffer() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.call("purlin/run", json!({"task": RENAME_AND_CHECK, "yes": true}));
    editor.accept_edit();

    let save = editor.expect("purlin/save");
    assert_eq!(save["params"]["uris"], json!([editor.uri("total.go")]));
    sandbox.write("total.go", editor.buffer("total.go"));
    editor.answer(&save, Value::Null);

    assert_eq!(finished(&mut editor)["ok"], true);
    assert_eq!(
        editor.take(|message| message["params"]["kind"] == "commandFinished")["params"]["exitCode"],
        0
    );
}

#[test]
fn without_a_save_the_check_is_not_run_and_that_is_said() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.call("purlin/run", json!({"task": RENAME_AND_CHECK, "yes": true}));
    editor.accept_edit();
    let save = editor.expect("purlin/save");
    editor.decline(&save);

    let result = finished(&mut editor);
    assert_eq!((&result["ok"], &result["flags"]), (&json!(false), &json!(["checkFailed"])));
    assert!(result["error"]["message"].as_str().unwrap().contains("unsaved edits to total.go"), "{result:#}");
    assert!(editor.inbox.iter().all(|event| event["params"]["kind"] != "commandFinished"));
}

#[test]
fn an_approval_carries_the_edit_and_typing_meanwhile_stops_it() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.call("purlin/run", json!({"task": "rename Shape.Area to Size"}));
    let question = editor.expect("purlin/approval");
    assert_eq!(question["params"]["edit"]["documentChanges"][1]["textDocument"]["version"], 1);

    editor.insert("total.go", 1, 0, "\n");
    editor.answer(&question, json!({"decision": "allow"}));

    assert!(finished(&mut editor)["error"]["message"].as_str().unwrap().contains("total.go changed"));
    assert_eq!(sandbox.read("shape.go"), SHAPE);
}

#[test]
fn an_editor_without_a_plugin_answers_with_a_command() {
    for (answer, expected) in [("purlin.deny", TOTAL.to_owned()), ("purlin.allow", renamed(TOTAL))] {
        let sandbox = shapes();
        let mut editor = Editor::start(&sandbox);
        editor.execute("purlin.run", json!(["rename Shape.Area to Size"]));
        let question = editor.expect("purlin/approval");
        editor.decline(&question);
        assert!(editor.message().contains(answer));
        assert!(editor.shown_document().contains("+\treturn first.Size() + second.Size()"));

        editor.execute(answer, json!([]));

        finished(&mut editor);
        assert_eq!(sandbox.read("total.go"), expected);
        let late = editor.execute(answer, json!([]));
        assert_eq!(editor.error(&late)["data"]["kind"], "refused");
    }
}

#[test]
fn cancel_may_be_a_notification_and_unknown_ids_are_usage_errors() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let run = editor.call("purlin/run", json!({"task": "rename Shape.Area to Size"}));
    editor.expect("purlin/approval");
    editor.notify("purlin/cancel", json!({"runId": run["runId"]}));
    assert_eq!(finished(&mut editor)["flags"], json!(["cancelled"]));

    assert_eq!(editor.fail("purlin/cancel", json!({"runId": "other"}))["data"]["kind"], "usage");
    assert_eq!(
        editor.fail("purlin/run", json!({"task": "x", "sessionId": "other"}))["data"]["kind"],
        "usage"
    );
}

#[test]
fn an_editor_that_cannot_be_told_to_save_waits_for_its_user() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.execute("purlin.run", json!([{"task": RENAME_AND_CHECK, "yes": true}]));
    editor.accept_edit();
    let save = editor.expect("purlin/save");
    editor.decline(&save);
    assert!(editor.message().starts_with("save your files"));

    sandbox.write("total.go", editor.buffer("total.go"));
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri("total.go")}}));
    assert_eq!(finished(&mut editor)["ok"], true);
}

#[test]
fn a_command_sees_the_users_own_rename_and_hears_of_other_unsaved_work() {
    let sandbox = shapes();
    let (mut editor, model) = start_with_model(&sandbox, json!({}), [bash("cat total.go"), done()]);
    editor.open("total.go", TOTAL);
    editor.open("city.go", "package shapes // unsaved\n");
    let rename = editor.request("purlin/rename", area_to_size());
    editor.accept_edit();
    editor.result(&rename);

    editor.call("purlin/run", json!({"task": "see to it", "yes": true}));
    let save = editor.expect("purlin/save");
    assert_eq!(save["params"]["uris"], json!([editor.uri("total.go")]));
    sandbox.write("total.go", editor.buffer("total.go"));
    editor.answer(&save, Value::Null);
    finished(&mut editor);
    assert_has(heard(&model, "tool"), "first.Size()");
    assert_has(heard(&model, "tool"), "did not see the unsaved changes in city.go");
}

#[test]
fn a_task_shows_progress_and_cancelling_that_stops_it() {
    let sandbox = shapes();
    let mut editor = Editor::launch(sandbox.command(), &sandbox.root());
    editor.call(
        "initialize",
        json!({"rootUri": editor.uri(""), "capabilities": {"window": {"workDoneProgress": true}}}),
    );
    editor.call("purlin/run", json!({"task": "rename Shape.Area to Size"}));
    let creation = editor.expect("window/workDoneProgress/create");
    editor.answer(&creation, Value::Null);
    editor.take(|it| {
        it["params"]["value"]["message"].as_str().is_some_and(|it| it.starts_with("waiting for your"))
    });

    editor.notify("window/workDoneProgress/cancel", creation["params"].clone());
    assert_eq!(finished(&mut editor)["flags"], json!(["cancelled"]));
    editor.take(|message| message["params"]["value"]["kind"] == "end");
}

#[test]
fn no_document_opens_under_a_user_who_is_typing() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("city.go", "package shapes\n");
    editor.execute("purlin.run", json!(["rename Shape.Area to Size"]));
    let question = editor.expect("purlin/approval");
    editor.insert("city.go", 1, 0, "// typ");
    editor.decline(&question);
    assert!(editor.message().ends_with("To see it, save or run purlin.show."));
    let menu = editor.actions_at(&editor.uri("city.go"), (1, 0));
    assert!(editor.inbox.iter().all(|message| message["method"] != "window/showDocument"));

    editor.pick(&menu, "Show what Purlin has for you");
    assert!(editor.shown_document().starts_with("# Rename"));
}
