//! `purlin/complete`.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{area_to_size, shapes};
use crate::harness::{assert_has, event};

fn complete(editor: &mut Editor, line: &str) -> Value {
    editor.call("purlin/complete", json!({"line": line}))
}

/// Each as its word and its description.
fn suggestions(editor: &mut Editor, line: &str) -> Vec<String> {
    let entry =
        |it: &Value| format!("{} {}", it["word"].as_str().unwrap(), it["description"].as_str().unwrap());
    complete(editor, line)["suggestions"].as_array().unwrap().iter().map(entry).collect()
}

#[test]
fn commands_and_their_arguments_are_described() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    assert_eq!(
        suggestions(&mut editor, "/mou"),
        ["/mouse Scroll with the wheel, in place of selecting text"]
    );
    assert_eq!(complete(&mut editor, "/mou")["lines"], json!(["/mouse"]));
    assert_has(&suggestions(&mut editor, "/points")[0], "/checkpoints");
    editor.call("purlin/run", json!({"task": "/mouse off"}));
    assert_has(
        event(&mut editor, "finished")["reply"].as_str().unwrap(),
        "only in the full-screen terminal client",
    );

    sandbox.write(".purlin/commands/mouse.md", "find dead code");
    assert_eq!(suggestions(&mut editor, "/mou"), ["/mouse find dead code"]);
    assert_has(sandbox.run(&["run", "/mouse"]).exits_with(0).stdout, "dead symbol");
}

#[test]
fn checkpoints_and_conversations_have_their_titles() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.call("purlin/rename", area_to_size());
    assert_has(&suggestions(&mut editor, "/undo ")[0], "1 Rename Shape.Area to Size (");
    let session = editor.call("purlin/run", json!({"task": "who calls Total"}))["sessionId"].take();
    event(&mut editor, "finished");
    editor.call("purlin/run", json!({"task": "/resume name big sums", "sessionId": session}));
    event(&mut editor, "finished");
    assert_has(&suggestions(&mut editor, "/resume big s")[0], "sums who calls Total (");
    assert_eq!(complete(&mut editor, "/resume big s")["lines"], json!(["/resume big sums"]));
}

#[test]
fn a_mark_completes_to_files_and_symbols() {
    let sandbox = shapes();
    sandbox.write("my notes.txt", "");
    sandbox.write("sub/total.go", "package sub\n\nfunc Total() {}\n");
    sandbox.write("secret.go", "package shapes\n\nfunc TotalSecret() {}\n");
    sandbox.configure(json!({"permissions": {"paths_deny": ["secret.go"]}}));
    let mut editor = Editor::start(&sandbox);
    assert_eq!(suggestions(&mut editor, "read @mynts"), ["@\"my notes.txt\" "]);
    assert_eq!(suggestions(&mut editor, "/plan fix\n@square.ar"), ["@Square.Area method, shape.go:9"]);
    let expected =
        ["@sub/total.go:3:6 function Total", "@total.go:3:6 function Total", "@total.go ", "@sub/total.go "];
    assert_eq!(suggestions(&mut editor, "@Total"), expected);
    assert_eq!(
        complete(&mut editor, "see @Squ")["lines"],
        json!(["see @Square", "see @Square.Area", "see @Square.side"])
    );
    assert_eq!(suggestions(&mut editor, "write to me@tot"), [""; 0]);

    (0..60).for_each(|number| sandbox.write(&format!("many/{number}"), ""));
    assert_eq!(suggestions(&mut editor, "@").len(), 50);
}
