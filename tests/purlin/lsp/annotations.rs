//! Lenses, hints and warnings, which follow the unsaved text.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{SHAPE, TOTAL, renamed, shapes};

fn published(editor: &mut Editor, path: &str) -> Value {
    let uri = editor.uri(path);
    let is_it = |it: &Value| it["method"] == "textDocument/publishDiagnostics" && it["params"]["uri"] == uri;
    editor.take(is_it)["params"]["diagnostics"].take()
}

#[test]
fn a_lens_counts_callers_and_is_off_by_default() {
    let sandbox = shapes();
    assert_eq!(Editor::start(&sandbox).capabilities["codeLensProvider"], Value::Null);

    let mut editor = Editor::start_with(sandbox.command(), &sandbox.root(), json!({"callerLenses": true}));
    editor.open("total.go", &format!("{TOTAL}var typed = unit.Area()\n"));
    let lenses =
        editor.call("textDocument/codeLens", json!({"textDocument": {"uri": editor.uri("shape.go")}}));
    let command = editor.call("codeLens/resolve", lenses[0].clone())["command"].take();
    assert_eq!(command["title"], "3 callers");
    editor.execute(command["command"].as_str().unwrap(), command["arguments"].clone());
    assert_eq!(editor.message(), "Shape.Area is used at 3 sites.");
}

#[test]
fn a_hint_goes_when_its_symbol_is_used() {
    let sandbox = shapes();
    let mut editor = Editor::start_with(sandbox.command(), &sandbox.root(), json!({"deadCodeHints": true}));
    editor.open("total.go", &format!("{TOTAL}/* 😀 */ func idle() {{}}\n"));
    let hint = published(&mut editor, "total.go")[0].take();
    assert_eq!(
        (&hint["message"], &hint["source"]),
        (&json!("nothing reaches the function idle"), &json!("purlin"))
    );
    assert_eq!(
        hint["range"],
        json!({"start": {"line": 5, "character": 14}, "end": {"line": 5, "character": 18}})
    );

    editor.insert("total.go", 3, 0, "idle()\n");
    assert_eq!(published(&mut editor, "total.go"), json!([]));
}

#[test]
fn a_half_made_rename_warns_at_what_it_left_behind() {
    let sandbox = shapes();
    sandbox.commit();
    let mut editor = Editor::start_with(sandbox.command(), &sandbox.root(), json!({"verifyWarnings": true}));
    editor.open("shape.go", &renamed(SHAPE));
    let warnings = published(&mut editor, "total.go");
    assert_eq!((warnings.as_array().unwrap().len(), &warnings[0]["severity"]), (2, &json!(2)));

    editor.close("shape.go");
    assert_eq!(published(&mut editor, "total.go"), json!([]));
}
