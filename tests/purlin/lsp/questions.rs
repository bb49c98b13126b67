//! The graph methods, on the disk and on unsaved buffers.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{SHAPE, TOTAL, area_to_size, places, renamed, shapes};

fn edited_documents(plan: &Value) -> Vec<&Value> {
    plan["edit"]["documentChanges"].as_array().unwrap().iter().map(|change| &change["textDocument"]).collect()
}

#[test]
fn a_call_that_is_typed_and_not_saved_is_in_the_plan() {
    let sandbox = shapes();
    let before = sandbox.files();
    let mut editor = Editor::start(&sandbox);
    editor.open("total.go", TOTAL);
    editor.insert("total.go", 3, 0, "\t_, _ = \"é漢😀\", \n");
    editor.insert("total.go", 3, 16, "unit.Area()");
    let typed = editor.buffer("total.go").to_owned();

    let mut params = editor.cursor("total.go", 3, 21);
    params["newName"] = json!("Size");
    let plan = editor.call("purlin/renamePlan", params);

    let expected = ["shape.go:4:2", "shape.go:9:22", "total.go:4:21", "total.go:5:15", "total.go:5:31"];
    assert_eq!(places(&plan["sites"]), expected);
    assert_eq!(
        (&plan["excluded"], &plan["complete"], &plan["applied"]),
        (&json!(1), &json!(true), &json!(false))
    );
    let closed = json!({"uri": editor.uri("shape.go"), "version": null});
    assert_eq!(edited_documents(&plan), [&closed, &json!({"uri": editor.uri("total.go"), "version": 3})]);
    editor.apply(&plan["edit"]);
    assert_eq!((editor.buffer("shape.go"), editor.buffer("total.go")), (&*renamed(SHAPE), &*renamed(&typed)));
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_closed_buffer_gives_way_to_the_disk_as_it_is_now() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let callers =
        |editor: &mut Editor| places(&editor.call("purlin/callers", json!({"symbol": "Total"}))["sites"]);
    editor.open("use.go", "package shapes\n\nvar sum = Total(unit, unit)\n");
    sandbox.write("use.go", "package shapes\n\nvar longer = Total(unit, unit)\n");
    assert_eq!(callers(&mut editor), ["use.go:3:11"]);
    editor.close("use.go");
    assert_eq!(callers(&mut editor), ["use.go:3:14"]);
}

#[test]
fn crlf_and_a_byte_order_mark_move_no_edit() {
    let sandbox = shapes();
    let text = "package shapes; var size = unit.Area()\r\n\r\nvar again = unit.Area()\r\n";
    sandbox.write("use.go", format!("\u{feff}{text}"));
    let mut editor = Editor::start(&sandbox);
    editor.open("use.go", text);
    let plan = editor.call("purlin/renamePlan", area_to_size());
    editor.apply(&plan["edit"]);
    assert_eq!(editor.buffer("use.go"), renamed(text));
}

#[test]
fn an_edit_names_each_file_as_the_editor_spelled_it() {
    let sandbox = shapes();
    let text = "package shapes\n\nvar size = unit.Area()\n";
    sandbox.write("a b+[id]@é.go", "package shapes\n");
    let spellings = ["a%20b+%5bid%5d@%c3%a9.go", "a%20b+[id]@%C3%A9.go", "a%20b%2B%5Bid%5D%40%C3%A9.go"];
    for spelling in spellings {
        let mut editor = Editor::start(&sandbox);
        let uri = format!("{}/{spelling}", editor.uri("").trim_end_matches('/'));
        editor.open_uri(&uri, text);
        let plan = editor.call("purlin/renamePlan", area_to_size());
        assert_eq!(edited_documents(&plan)[0], &json!({"uri": uri, "version": 1}));
    }
}

#[cfg(unix)]
#[test]
fn a_root_behind_a_symlink_keeps_its_spelling() {
    let sandbox = shapes();
    let link = sandbox.home().join("link");
    std::os::unix::fs::symlink(sandbox.root(), &link).unwrap();
    let mut editor = Editor::start_with(sandbox.command(), &link, json!({}));
    editor.open("total.go", TOTAL);
    let plan = editor.call("purlin/renamePlan", area_to_size());
    let uris: Vec<_> =
        edited_documents(&plan).iter().map(|document| document["uri"].as_str().unwrap()).collect();
    assert_eq!(uris, [editor.uri("shape.go"), editor.uri("total.go")]);
}

#[test]
fn a_plan_with_a_conflict_has_its_place_and_no_edit() {
    let sandbox = shapes();
    let plan =
        Editor::start(&sandbox).call("purlin/renamePlan", json!({"symbol": "Total", "newName": "City"}));
    assert!(places(&plan["conflicts"]).contains(&"city.go:3:6".to_owned()), "{plan:#}");
    assert_eq!(plan["edit"], Value::Null);
}

#[test]
fn impact_takes_a_cursor_a_symbol_or_a_file() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let by_symbol = editor.call("purlin/impact", json!({"symbol": "Shape.Area"}));
    assert_eq!(places(&by_symbol["affected"]), ["shape.go:9:22", "total.go:3:6"]);
    assert_eq!(editor.call("purlin/impact", editor.cursor("shape.go", 3, 2)), by_symbol);
    let by_file = editor.call("purlin/impact", json!({"path": "shape.go"}));
    assert!(places(&by_file["affected"]).contains(&"total.go:3:6".to_owned()), "{by_file:#}");
}

#[test]
fn failures_say_what_kind_they_are() {
    let sandbox = shapes();
    let mut editor = Editor::start(&sandbox);
    let several = editor.fail("purlin/callers", json!({"symbol": "Area"}))["data"].take();
    assert_eq!(several["kind"], "ambiguousSymbol");
    assert!(places(&several["candidates"]).contains(&"city.go:5:13".to_owned()), "{several:#}");

    let none = editor.fail("purlin/callers", json!({"symbol": "Totl"}))["data"].take();
    assert_eq!((&none["kind"], &none["candidates"][0]["name"]), (&json!("unknownSymbol"), &json!("Total")));

    let misuses =
        [json!({}), json!({"symbol": "Total", "path": "total.go"}), json!({"path": "../outside.go"})];
    for params in misuses.into_iter().chain([editor.cursor("../outside.go", 0, 0)]) {
        let error = editor.fail("purlin/impact", params);
        assert_eq!((&error["code"], &error["data"]["kind"]), (&json!(-32602), &json!("usage")));
    }
}
