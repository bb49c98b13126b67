//! Code actions and command twins, used as from Helix: no plugin, and arguments typed in a row.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{SHAPE, TOTAL, renamed, shapes};

fn actions_at(editor: &mut Editor, line: u32, character: u32) -> Value {
    let cursor = editor.cursor("total.go", line, character);
    let range = json!({"start": cursor["position"], "end": cursor["position"]});
    let params =
        json!({"textDocument": cursor["textDocument"], "range": range, "context": {"diagnostics": []}});
    editor.call("textDocument/codeAction", params)
}

fn choose(editor: &mut Editor, title: &str) {
    let actions = actions_at(editor, 3, 15);
    let action = actions.as_array().unwrap().iter().find(|action| action["title"] == title).unwrap();
    editor.execute(action["command"]["command"].as_str().unwrap(), action["command"]["arguments"].clone());
}

#[test]
fn a_keyword_has_no_actions() {
    let sandbox = shapes();
    assert_eq!(actions_at(&mut Editor::start(&sandbox), 3, 3), json!([]));
}

#[test]
fn the_impact_action_opens_a_list_outside_the_project() {
    let sandbox = shapes();
    let before = sandbox.files();
    let mut editor = Editor::start(&sandbox);
    choose(&mut editor, "Show change impact");
    assert_eq!(editor.message(), "Shape.Area has 4 sites, and reaches 2 symbols and 0 tests.");
    assert!(editor.shown_document().contains("\ntotal.go:3:6: affected: function Total\n"));
    assert_eq!(sandbox.files(), before);
}

#[test]
fn the_rename_action_says_what_to_type_and_that_is_one_workspace_edit() {
    let sandbox = shapes();
    let before = sandbox.files();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    choose(&mut editor, "Rename with graph");
    assert!(editor.message().ends_with(r#"purlin.rename "NewName" "total.go" 4 16"#));

    editor.execute("purlin.rename", json!(["Size", "total.go", 4, 16]));
    editor.accept_edit();

    assert_eq!(editor.message(), "renamed Shape.Area to Size at 4 sites in 2 files; 0 places to review.");
    assert_eq!((editor.buffer("shape.go"), editor.buffer("total.go")), (&*renamed(SHAPE), &*renamed(TOTAL)));
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_twin_returns_what_its_method_returns() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let area = json!({"symbol": "Shape.Area"});
    let cases = [
        ("index", json!({}), json!([])),
        ("graph", json!({}), json!([])),
        ("symbols", json!({"query": "Area"}), json!(["Area"])),
        ("callers", area.clone(), json!(["shape.go", 4, 2])),
        ("impact", area, json!(["Shape.Area"])),
    ];
    for (name, params, typed) in cases {
        let expected = editor.call(&format!("purlin/{name}"), params.clone());
        for arguments in [typed, json!([params])] {
            let twin = editor.execute(&format!("purlin.{name}"), arguments);
            assert_eq!(editor.result(&twin), expected);
        }
    }
}

#[test]
fn a_failure_is_put_on_the_screen_as_plain_text() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.execute("purlin.rename", json!([]));
    assert!(editor.message().starts_with(r#"purlin.rename takes "NewName""#));

    editor.execute("purlin.callers", json!(["Area"]));
    assert!(editor.message().contains("`Area` matches"));
    assert!(editor.shown_document().contains("city.go:5:13: candidate: method City.Area"));

    editor.execute("purlin.rename", json!(["City", "Total"]));
    assert!(editor.message().starts_with("cannot rename Total to City"));

    editor.execute("purlin.callers", json!(["a\u{1b}[2J\nb"]));
    assert!(!editor.message().contains(char::is_control));
}
