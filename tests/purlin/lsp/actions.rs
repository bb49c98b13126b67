//! Which code actions a place has, and what the model is sent for those that start a task.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{TOTAL, heard, shapes, start_with_model};
use crate::harness::{assert_has, done, event};
use crate::scripted_model::Turn;

const ON_ANY_SYMBOL: &str = "Rename with graph, Show change impact, Show affected tests";

fn titles(actions: &[Value]) -> String {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_menu_fits_the_place() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let uri = editor.uri("total.go");
    let mut menu = |cursor, context: Value| titles(&editor.actions(&uri, cursor, cursor, context));
    let (invoked, resting) = (json!({"diagnostics": []}), json!({"diagnostics": [], "triggerKind": 2}));

    assert_eq!(
        menu((3, 15), resting.clone()),
        format!("{ON_ANY_SYMBOL}, Change signature, Find missing implementations")
    );
    assert_eq!(menu((2, 6), resting.clone()), format!("{ON_ANY_SYMBOL}, Change signature"));
    assert_eq!(menu((2, 12), resting.clone()), ON_ANY_SYMBOL);
    assert_eq!(menu((3, 3), resting), "");
    assert_eq!(menu((3, 3), invoked.clone()), "Ask about this, Edit this..., Write tests for this");
    assert_eq!(menu((1, 0), invoked), "Ask about this, Edit this...");
    assert_eq!(menu((3, 15), json!({"diagnostics": [], "only": ["source"]})), "");
}

#[test]
fn a_question_goes_with_the_unsaved_function_at_the_cursor_and_can_be_followed_up() {
    let sandbox = shapes();
    let (mut editor, model) =
        start_with_model(&sandbox, json!({}), [Turn::say("It adds."), Turn::say("Yes.")]);
    editor.open("total.go", &TOTAL.replace("Area()\n", "Area() // unsaved\n"));
    editor.choose(&editor.uri("total.go"), (3, 3), "Ask about this");
    editor.fill_in("what is this for");
    assert_eq!(editor.shown_uri(), editor.uri("total.go"));
    let reply = editor.shown_uri();
    assert_has(super::editor::read_uri(&reply), "It adds.");
    let task = heard(&model, "user");
    assert!(task.starts_with("what is this for\n\n<file path=\"total.go\">"), "{task}");
    assert_has(task, "// unsaved\n5\t}\n[the task is about lines 3 to 5]");

    editor.choose(&reply, (0, 0), "Reply...");
    editor.fill_in("is that all");
    event(&mut editor, "finished");
    event(&mut editor, "finished");
    assert_eq!(model.requests()[1].messages_from("assistant"), ["It adds."]);
}

#[test]
fn a_fix_carries_the_diagnostics_of_the_request_and_those_forwarded() {
    let sandbox = shapes();
    let (mut editor, model) = start_with_model(&sandbox, json!({}), [done(), done(), done()]);
    let uri = editor.uri("total.go");
    let diagnostic = |line: u32, severity: u32, message: &str| {
        let place = json!({"line": line, "character": 1});
        json!({"range": {"start": place, "end": place}, "severity": severity, "message": message})
    };
    editor.open("total.go", TOTAL);
    let forwarded = [diagnostic(3, 1, "an error"), diagnostic(3, 4, "a hint"), diagnostic(0, 1, "elsewhere")];
    editor.notify("purlin/diagnostics", json!({"uri": uri, "diagnostics": forwarded}));
    let context = json!({"diagnostics": [diagnostic(3, 2, "a warning"), forwarded[0]], "only": ["quickfix"]});
    let menu = editor.actions(&uri, (3, 1), (3, 1), context);
    assert_eq!(titles(&menu), "Fix this diagnostic");

    editor.pick(&menu, "Fix this diagnostic");
    assert_eq!(event(&mut editor, "finished")["flags"], json!(["noChange"]));
    let task = model.requests()[0].messages_from("user")[0].to_owned();
    assert!(task.starts_with("Fix this diagnostic: an error"), "{task}");
    assert_has(
        task,
        "4]\n[the editor reports at line 4: an error]\n[the editor reports at line 4: a warning]\n</file>",
    );
}

#[test]
fn a_comment_is_a_task_to_its_last_line() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let comment = "// @purlin who calls\r\n// Shape.Area\r\n//\r\n// More.\r\nvar name = \"@purlin no\"\r\n";
    editor.open("city.go", &format!("package shapes\r\n{comment}"));
    let uri = editor.uri("city.go");
    assert!(!titles(&editor.actions_at(&uri, (5, 0))).contains("Run this comment"));

    editor.choose(&uri, (1, 0), "Run this comment");
    assert_eq!(event(&mut editor, "finished")["results"][0]["symbol"]["name"], "Shape.Area");

    editor.open("city.go", "package shapes\n// @purlin make it faster\n// Slow is slow.\nfunc Slow() {}\n");
    assert_eq!(editor.actions_at(&uri, (1, 0))[0]["command"]["arguments"][0]["task"], "make it faster");
}

#[test]
fn a_focus_does_not_get_past_the_denied_paths() {
    let sandbox = shapes();
    sandbox.configure(json!({"permissions": {"paths_deny": ["city.go"]}}));
    let (mut editor, model) = start_with_model(&sandbox, json!({}), [done()]);
    let focus = json!([{"path": sandbox.root().join("city.go"), "line": 5}, {"path": "total.go", "line": 4000000000_u32}]);
    editor.call("purlin/run", json!({"task": "look", "focus": focus}));
    assert_has(event(&mut editor, "toolFinished")["error"].as_str().unwrap(), "paths_deny");
    event(&mut editor, "finished");
    assert_eq!(model.requests()[0].tasks(), ["look"]);
    assert!(!heard(&model, "user").contains("city.go"));
}

#[test]
fn a_signature_is_changed_by_one_typed_line() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let mistake = editor.fail("purlin/signaturePlan", json!({"symbol": "Total", "change": "drop first"}));
    assert_has(mistake["message"].as_str().unwrap(), "`drop first` is not `add");

    editor.choose(&editor.uri("total.go"), (2, 6), "Change signature");
    editor.fill_in("add each func()=func() { a(); b() }; order each, first;");
    editor.accept_edit();
    assert_has(editor.buffer("total.go"), "func Total(each func(), second Shape, first Shape)");
}

#[test]
fn affected_tests_come_with_their_command() {
    let sandbox = shapes();
    sandbox.write(
        "total_test.go",
        "package shapes\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) { Total(unit, unit) }\n",
    );
    let mut editor = Editor::start(&sandbox);
    editor.choose(&editor.uri("total.go"), (3, 15), "Show affected tests");
    assert_has(
        editor.shown_document(),
        "reaches 1 test.\n\ntotal_test.go:5:6: test: function TestTotal\nrun: go test",
    );
}

#[test]
fn a_text_left_empty_is_asked_for_and_a_new_server_replies_in_the_latest_conversation() {
    let sandbox = shapes();
    let (mut editor, _model) = start_with_model(&sandbox, json!({}), [Turn::say("It adds.")]);
    editor.execute("purlin.ask", json!(["", "total.go", 3, 4]));
    editor.fill_in("what is \"this\"\nfor");
    event(&mut editor, "finished");

    let (mut editor, model) = start_with_model(&sandbox, json!({}), [Turn::say("Yes.")]);
    editor.execute("purlin.reply", json!(["is that all"]));
    event(&mut editor, "finished");
    let requests = model.requests();
    assert!(requests[0].messages_from("user")[0].starts_with("what is \"this\"\nfor\n\n<file"));
    assert_eq!(requests[0].messages_from("assistant"), ["It adds."]);
}

#[test]
fn a_resting_cursor_sees_a_file_that_was_saved_and_closed() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let uri = editor.uri("total.go");
    let resting = json!({"diagnostics": [], "triggerKind": 2});
    editor.open("total.go", "package shapes\nvar used = Added\n");
    editor.open("city.go", "package shapes\nvar Added = 1\n");
    for _ in ["open", "closed"] {
        assert_eq!(titles(&editor.actions(&uri, (1, 12), (1, 12), resting.clone())), ON_ANY_SYMBOL);
        sandbox.write("city.go", "package shapes\nvar Added = 1\n");
        editor.close("city.go");
    }
}
