//! The ways in which a tower-lsp server is known to stall, crash or linger.
//!
//! A panic and a blocking handler cannot be provoked from outside; the host crate tests those.

use purlin_protocol::lsp_types;
use serde_json::{Value, json};

use super::editor::Editor;
use super::{TOTAL, area_to_size, places, renamed, shapes};

#[test]
fn the_protocol_and_the_server_share_one_version_of_the_lsp_types() {
    let lock = include_str!("../../../Cargo.lock");
    assert_eq!(lock.matches("name = \"lsp-types\"").count(), 1);
    let capabilities = Editor::start(&shapes()).capabilities.clone();
    let capabilities: lsp_types::ServerCapabilities = serde_json::from_value(capabilities).unwrap();
    assert_eq!(capabilities.position_encoding, Some(lsp_types::PositionEncodingKind::UTF16));
}

#[test]
fn a_reply_that_comes_after_its_question_was_dropped_is_harmless() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let run = editor.call("purlin/run", json!({"task": "rename Shape.Area to Size"}));
    let question = editor.expect("purlin/approval");
    editor.call("purlin/cancel", json!({"runId": run["runId"]}));
    editor.take(|message| message["params"]["kind"] == "finished");

    editor.answer(&question, json!({"decision": "allow"}));

    assert_eq!(editor.call("purlin/index", json!({}))["coverage"]["files"], 3);
    assert_eq!(sandbox.read("total.go"), TOTAL);
}

#[test]
fn handlers_that_wait_for_the_editor_hold_up_nothing_else() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.open("notes.go", "package shapes\n");
    // The first waits for the editor, and the others wait for the first.
    let renames: Vec<Value> = (0..20).map(|_| editor.request("purlin/rename", area_to_size())).collect();
    let edit = editor.expect("workspace/applyEdit");

    for _ in 0..500 {
        editor.insert("notes.go", 1, 0, "\n");
    }
    editor.insert("notes.go", 501, 0, "func Late() {}\n");
    assert_eq!(
        places(&editor.call("purlin/symbols", json!({"query": "Late"}))["symbols"]),
        ["notes.go:502:6"]
    );

    editor.answer(&edit, json!({"applied": true}));
    editor.apply(&edit["params"]["edit"]);
    let applied = renames.iter().filter(|id| editor.response(id)["result"]["applied"] == true).count();
    assert_eq!((applied, editor.buffer("total.go")), (1, &*renamed(TOTAL)));
}

#[test]
fn changes_take_effect_in_the_order_sent() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let name: String = (0..300).map(|number| format!("N{number}")).collect();
    editor.open("typed.go", "package stale\n");
    editor.close("typed.go");
    editor.open("typed.go", "package shapes\n");
    for (column, key) in (0..).zip(format!("func {name}() {{}}").chars()) {
        editor.insert("typed.go", 1, column, &key.to_string());
    }
    assert_eq!(editor.call("purlin/symbols", json!({"query": "N0N1"}))["symbols"][0]["name"], name);
}

#[test]
fn the_server_ends_when_the_editor_vanishes_with_a_question_open() {
    let sandbox = shapes();
    let before = sandbox.files();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.call("purlin/run", json!({"task": "rename Shape.Area to Size"}));
    editor.expect("purlin/approval");
    editor.request("purlin/rename", area_to_size());
    editor.expect("workspace/applyEdit");

    editor.hang_up();

    assert_eq!(editor.wait_for_exit(), Some(0));
    assert_eq!(sandbox.files(), before);
}

#[test]
fn shutdown_is_answered_and_exit_needs_no_end_of_input() {
    let sandbox = shapes();
    for params in [Value::Null, json!({})] {
        let mut editor = Editor::start(&sandbox);
        let shutdown = editor.request("shutdown", params.clone());
        editor.notify("exit", params);
        assert_eq!(editor.wait_for_exit(), Some(0));
        assert_eq!(editor.result(&shutdown), Value::Null);
    }
}

#[test]
fn progress_begins_and_ends_before_the_answer() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.call("purlin/index", json!({"workDoneToken": "mine"}));
    assert!(editor.inbox.iter().all(|message| message["params"]["token"] == "mine"));
    let kinds: Vec<_> = editor.inbox.iter().map(|message| &message["params"]["value"]["kind"]).collect();
    assert_eq!((kinds[0], kinds[kinds.len() - 1]), (&json!("begin"), &json!("end")));
}

/// The query is some thousand times longer than the gap between two messages.
#[test]
fn a_query_can_be_cancelled_by_its_id_or_by_its_progress() {
    let sandbox = shapes();
    let calls = "\tTotal(unit, unit)\n".repeat(5_000);
    for file in 0..40 {
        sandbox
            .write(&format!("long{file}.go"), format!("package shapes\nfunc long{file}() {{\n{calls}}}\n"));
    }
    let mut editor = Editor::start(&sandbox);

    let by_id = editor.request("purlin/graph", json!({}));
    editor.notify("$/cancelRequest", json!({"id": by_id}));
    assert_eq!(editor.error(&by_id)["code"], -32800);

    let by_progress = editor.request("purlin/graph", json!({"workDoneToken": 7}));
    editor.notify("window/workDoneProgress/cancel", json!({"token": 7}));
    assert_eq!(editor.error(&by_progress)["data"]["kind"], "cancelled");
    editor.take(|message| message["params"]["value"]["kind"] == "end");
}

#[test]
fn no_parameters_may_be_spelled_in_any_way() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.send(json!({"id": "absent", "method": "purlin/index"}));
    let absent = editor.result(&json!("absent"));
    assert_eq!(editor.call("purlin/index", Value::Null), absent);
    assert_eq!(editor.call("purlin/index", json!({})), absent);
}

#[test]
fn a_message_that_cannot_be_decoded_gets_an_error_and_the_next_is_served() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    for body in [&b"{not json"[..], b"", b"\"\xff\"", b"[]", b"{\"id\": null}"] {
        editor.send_body(body);
        assert!(matches!(editor.error(&Value::Null)["code"].as_i64(), Some(-32700 | -32600)));
    }
    editor.send_body(br#"{"id": "no version", "method": "purlin/index"}"#);
    assert_eq!(editor.error(&json!("no version"))["code"], -32600);
    assert_eq!(editor.fail("purlin/nothing", json!({}))["code"], -32601);
    assert_eq!(editor.call("purlin/index", json!({}))["coverage"]["files"], 3);
}

#[test]
fn a_change_that_cannot_be_read_is_said_and_stops_edits_to_its_file() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    let document = json!({"uri": editor.uri("total.go"), "version": 2});
    editor.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": 3}));

    assert!(editor.message().contains("textDocument/didChange"));
    assert!(editor.fail("purlin/renamePlan", area_to_size())["message"].as_str().unwrap().contains("reopen"));

    editor.close("total.go");
    editor.open("total.go", TOTAL);
    assert_eq!(editor.call("purlin/renamePlan", area_to_size())["complete"], true);
}

#[test]
fn requests_are_turned_away_before_initialize_and_may_follow_it_at_once() {
    let sandbox = shapes();
    let mut editor = Editor::launch(sandbox.command(), &sandbox.root());
    assert_eq!(editor.fail("purlin/index", json!({}))["code"], -32002);

    let missing = editor.fail("initialize", json!({"rootUri": editor.uri("missing"), "capabilities": {}}));
    assert_eq!(missing["data"]["kind"], "usage");

    editor.request("initialize", json!({"rootUri": null, "capabilities": {}}));
    assert_eq!(editor.call("purlin/index", json!({}))["coverage"]["files"], 3);
}

#[test]
#[cfg(unix)]
fn a_signal_ends_the_server_as_a_hang_up_does() {
    for signal in ["-HUP", "-TERM"] {
        let sandbox = shapes();
        let mut editor = Editor::start(&sandbox);
        editor.call("purlin/run", json!({"task": "rename Shape.Area to Size"}));
        editor.expect("purlin/approval");
        let script = format!("kill {signal} {}", editor.process_id());
        assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
        assert_eq!(editor.wait_for_exit(), Some(0));
    }
}
