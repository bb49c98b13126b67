//! The standard requests, which are offered only when no other server is there to answer them.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{TOTAL, renamed, shapes};
use crate::sandbox::Sandbox;

fn standalone(sandbox: &Sandbox) -> Editor {
    Editor::start_with(sandbox.command(), &sandbox.root(), json!({"standalone": true}))
}

fn with(mut params: Value, name: &str, value: Value) -> Value {
    params[name] = value;
    params
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

fn names(symbols: &Value) -> Vec<&str> {
    symbols.as_array().unwrap().iter().map(|symbol| symbol["name"].as_str().unwrap()).collect()
}

#[test]
fn nothing_competes_with_a_languages_own_server_by_default() {
    let sandbox = shapes();
    let (mut beside, alone) = (Editor::start(&sandbox), standalone(&sandbox));
    for feature in
        ["rename", "references", "definition", "documentSymbol", "workspaceSymbol", "callHierarchy"]
    {
        let provider = format!("{feature}Provider");
        assert!(
            beside.capabilities[&provider].is_null() && !alone.capabilities[&provider].is_null(),
            "{feature}"
        );
    }
    let rename = with(beside.cursor("total.go", 3, 15), "newName", json!("Size"));
    assert_eq!(beside.fail("textDocument/rename", rename)["code"], -32601);
}

#[test]
fn rename_is_prepared_made_and_refused() {
    let sandbox = shapes();
    let mut editor = standalone(&sandbox);
    let area = editor.cursor("total.go", 3, 15);
    assert_eq!(editor.call("textDocument/prepareRename", area.clone()), range(3, 14, 18));
    assert_eq!(editor.call("textDocument/prepareRename", editor.cursor("total.go", 3, 3)), Value::Null);

    let refusal = editor.fail("textDocument/rename", with(area.clone(), "newName", json!("func")));
    assert!(refusal["message"].as_str().unwrap().starts_with("cannot rename Shape.Area to func"));

    let edit = editor.call("textDocument/rename", with(area, "newName", json!("Size")));
    editor.apply(&edit);
    assert_eq!(editor.buffer("total.go"), renamed(TOTAL));
}

#[test]
fn a_rename_shows_the_sites_that_it_left() {
    let sandbox = shapes();
    sandbox.write("lost.go", "package shapes\n\nvar size = undeclared().Area()\n");
    let mut editor = standalone(&sandbox);
    editor.call("textDocument/rename", with(editor.cursor("total.go", 3, 15), "newName", json!("Size")));
    assert!(
        editor.shown_document().contains("lost.go:3:25: var size = undeclared().Area()    <- not certain")
    );
}

#[test]
fn definition_and_references_count_utf16() {
    let sandbox = shapes();
    let mut editor = standalone(&sandbox);
    editor.open("use.go", "package shapes\n\nvar _, _ = \"😀\", Total(unit, unit)\n");
    let used = json!({"uri": editor.uri("use.go"), "range": range(2, 17, 22)});
    let declared = json!({"uri": editor.uri("total.go"), "range": range(2, 5, 10)});
    assert_eq!(editor.call("textDocument/definition", editor.cursor("use.go", 2, 17)), declared);
    for (include, expected) in [(true, json!([declared, used])), (false, json!([used]))] {
        let params = with(editor.cursor("total.go", 2, 5), "context", json!({"includeDeclaration": include}));
        assert_eq!(editor.call("textDocument/references", params), expected);
    }
}

#[test]
fn symbols_of_a_document_and_of_the_workspace() {
    let sandbox = shapes();
    let mut editor = standalone(&sandbox);
    let document = json!({"textDocument": {"uri": editor.uri("city.go")}});
    assert_eq!(names(&editor.call("textDocument/documentSymbol", document)), ["City", "City.Area"]);
    assert_eq!(names(&editor.call("workspace/symbol", json!({"query": "Total"}))), ["Total"]);
}

#[test]
fn the_call_hierarchy_goes_both_ways() {
    let sandbox = shapes();
    let mut editor = standalone(&sandbox);
    let area = editor.call("textDocument/prepareCallHierarchy", editor.cursor("shape.go", 3, 1))[0].take();
    let calls = json!([range(3, 14, 18), range(3, 30, 34)]);

    let incoming = editor.call("callHierarchy/incomingCalls", json!({"item": area}));
    assert_eq!((&incoming[0]["from"]["name"], &incoming[0]["fromRanges"]), (&json!("Total"), &calls));

    let outgoing = editor.call("callHierarchy/outgoingCalls", json!({"item": incoming[0]["from"]}));
    assert_eq!(outgoing, json!([{"to": area, "fromRanges": calls}]));
}
