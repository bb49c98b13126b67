//! Code actions and command twins, used as from Helix: no plugin, and arguments typed in a row.

use std::time::Duration;

use purlin_protocol::lsp_types::Url;
use serde_json::json;

use super::editor::{Editor, read_uri};
use super::{SHAPE, TOTAL, renamed, shapes};

#[test]
fn the_impact_action_opens_a_list_outside_the_project() {
    let sandbox = shapes();
    let before = sandbox.files();
    let mut editor = Editor::start(&sandbox);
    editor.choose(&editor.uri("total.go"), (3, 15), "Show change impact");
    assert_eq!(editor.message(), "Shape.Area has 4 sites, and reaches 2 symbols and 0 tests.");
    let list = editor.shown_uri();
    assert_eq!(read_uri(&list).lines().nth(7), Some("total.go:3:6: affected: function Total"));

    editor.choose(&list, (7, 0), "Go to this place");
    let shown = editor.expect("window/showDocument")["params"].take();
    assert_eq!(shown["uri"], editor.uri("total.go"));
    assert_eq!(shown["selection"]["start"], json!({"line": 2, "character": 5}));
    assert_eq!(sandbox.files(), before);
}

#[test]
fn the_rename_action_asks_in_a_document_and_makes_one_workspace_edit() {
    let sandbox = shapes();
    let before = sandbox.files();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.choose(&editor.uri("total.go"), (3, 15), "Rename with graph");
    editor.fill_in("\u{feff} Size\r");
    editor.accept_edit();

    assert_eq!(editor.message(), "renamed Shape.Area to Size at 4 sites in 2 files.");
    assert_eq!((editor.buffer("shape.go"), editor.buffer("total.go")), (&*renamed(SHAPE), &*renamed(TOTAL)));
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_prompt_is_not_answered_while_a_slow_save_has_emptied_it() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.choose(&editor.uri("total.go"), (3, 15), "Rename with graph");
    let prompt = Url::parse(&editor.shown_uri()).unwrap().to_file_path().unwrap();
    std::fs::write(&prompt, "").unwrap();
    // The slow save itself: several of the server's looks at the file.
    std::thread::sleep(Duration::from_millis(250));
    std::fs::write(&prompt, "Size\n").unwrap();
    editor.accept_edit();

    assert_eq!(editor.message(), "renamed Shape.Area to Size at 4 sites in 2 files.");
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

#[test]
fn a_file_may_be_named_from_wherever_the_editor_was_started() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    for file in ["total.go", "project/total.go", "~/project/total.go"] {
        let id = editor.execute("purlin.callers", json!([file, 4, 16]));
        assert_eq!(editor.result(&id)["symbol"]["name"], "Shape.Area");
    }
}
