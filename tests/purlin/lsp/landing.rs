//! Applying a plan when some files are open, with editors that misbehave as real ones do.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{CITY, SHAPE, TOTAL, area_to_size, renamed, shapes};

fn message(error: &Value) -> &str {
    assert_eq!(error["data"]["kind"], "refused");
    error["message"].as_str().unwrap()
}

#[test]
fn open_files_go_through_the_editor_and_closed_ones_to_disk() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    let rename = editor.request("purlin/rename", area_to_size());
    editor.accept_edit();

    assert_eq!(editor.result(&rename)["changedFiles"], json!(["shape.go", "total.go"]));
    assert_eq!((editor.buffer("total.go"), &*sandbox.read("total.go")), (&*renamed(TOTAL), TOTAL));
    assert_eq!((sandbox.read("shape.go"), &*sandbox.read("city.go")), (renamed(SHAPE), CITY));
}

#[test]
fn a_refusal_by_the_editor_leaves_the_disk_alone() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    let rename = editor.request("purlin/rename", area_to_size());
    let edit = editor.expect("workspace/applyEdit");
    editor.answer(&edit, json!({"applied": false, "failureReason": "the buffer is locked"}));

    assert!(message(&editor.error(&rename)).contains("the buffer is locked"));
    assert_eq!(sandbox.read("shape.go"), SHAPE);
}

#[test]
fn an_edit_that_the_editor_half_made_is_taken_back_whatever_it_claims() {
    for claim in [true, false] {
        let sandbox = shapes();
        let mut editor = Editor::start(&sandbox);
        editor.open("shape.go", SHAPE);
        editor.open("total.go", TOTAL);
        let rename =
            editor.request("purlin/rename", json!({"symbol": "Shape.Area", "newName": "SurfaceArea"}));
        let edit = editor.expect("workspace/applyEdit");
        editor.apply_to_document(&edit["params"]["edit"]["documentChanges"][0]);
        editor.answer(&edit, json!({"applied": claim}));
        assert_ne!(editor.buffer("shape.go"), SHAPE);

        editor.accept_edit();

        assert!(message(&editor.error(&rename)).ends_with("nothing was changed"));
        assert_eq!((editor.buffer("shape.go"), editor.buffer("total.go")), (SHAPE, TOTAL));
    }
}

#[test]
fn drift_on_disk_takes_the_editors_part_back() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    let rename = editor.request("purlin/rename", area_to_size());
    let edit = editor.expect("workspace/applyEdit");
    let drifted = format!("{SHAPE}// Written meanwhile.\n");
    sandbox.write("shape.go", &drifted);
    editor.apply(&edit["params"]["edit"]);
    editor.answer(&edit, json!({"applied": true}));

    editor.accept_edit();

    assert!(message(&editor.error(&rename)).starts_with("shape.go changed"));
    assert_eq!((editor.buffer("total.go"), sandbox.read("shape.go")), (TOTAL, drifted));
}

#[test]
fn an_edit_that_has_begun_is_not_reported_as_cancelled() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    let rename = editor.request("purlin/rename", area_to_size());
    let edit = editor.expect("workspace/applyEdit");
    editor.notify("$/cancelRequest", json!({"id": rename}));
    editor.answer(&edit, json!({"applied": true}));
    editor.apply(&edit["params"]["edit"]);
    assert_eq!(editor.result(&rename)["applied"], true);
}

#[test]
fn typing_just_after_an_edit_neither_hides_it_nor_is_taken_back_with_it() {
    for made in [2, 1] {
        let sandbox = shapes();
        let mut editor = Editor::start(&sandbox);
        editor.open("shape.go", SHAPE);
        editor.open("total.go", TOTAL);
        let rename = editor.request("purlin/rename", area_to_size());
        let edit = editor.expect("workspace/applyEdit");
        (0..made)
            .for_each(|index| editor.apply_to_document(&edit["params"]["edit"]["documentChanges"][index]));
        editor.insert("shape.go", 0, 0, "// typed\n");
        editor.answer(&edit, json!({"applied": made == 2}));

        if made == 2 {
            assert_eq!(editor.result(&rename)["applied"], true);
        } else {
            editor.accept_edit();
            editor.error(&rename);
            assert_eq!(editor.buffer("shape.go"), format!("// typed\n{SHAPE}"));
        }
    }
}

#[test]
fn a_buffer_that_the_disk_has_overtaken_gives_way_until_it_is_touched() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.call("purlin/index", json!({}));
    let pulled = format!("{TOTAL}\nvar pulled = unit.Area()\n");
    sandbox.write("total.go", &pulled);

    assert!(message(&editor.fail("purlin/callers", editor.cursor("total.go", 3, 15))).contains("reload it"));
    assert_eq!(editor.message(), "reload what has changed on disk: total.go");
    editor.call("purlin/rename", area_to_size());
    assert_eq!((sandbox.read("total.go"), editor.buffer("total.go")), (renamed(&pulled), TOTAL));

    editor.insert("total.go", 1, 0, "var typed = 1");
    let mut count =
        |query| editor.call("purlin/symbols", json!({"query": query}))["symbols"].as_array().unwrap().len();
    assert_eq!([count("typed"), count("pulled")], [1, 0]);
}
