//! Files and the repository, as an editor asks for them.

use serde_json::json;

use super::editor::Editor;
use super::{CITY, shapes};
use crate::harness::assert_has;

#[test]
fn an_unsaved_buffer_is_the_file() {
    let sandbox = shapes();
    let (mut editor, typed) = (Editor::start(&sandbox), format!("{CITY}\nvar sum = Total(nil, nil)\n"));
    editor.open("city.go", &typed);
    assert_eq!(editor.call("purlin/file", json!({"path": sandbox.root().join("city.go")}))["content"], typed);
    assert_eq!(editor.call("purlin/related", json!({"path": "total.go"}))["usedBy"][0]["path"], "city.go");
}

#[test]
fn the_twins_take_typed_values() {
    let sandbox = shapes();
    sandbox.commit();
    sandbox.write("city.go", "");
    let mut editor = Editor::start(&sandbox);
    for (command, values, summary) in [
        ("purlin.files", json!([]), "4 files."),
        ("purlin.file", json!(["city.go"]), "city.go: 0 bytes."),
        ("purlin.related", json!(["total.go"]), "total.go declares 1 symbol, uses 1 file"),
        ("purlin.related", json!([]), "takes \"PATH\""),
        ("purlin.gitStatus", json!([]), "On main, with 1 changed file."),
        ("purlin.gitDiff", json!(["", "total.go"]), "Nothing differs."),
        ("purlin.gitLog", json!(["main"]), "1 commit."),
        ("purlin.status", json!([]), "Model: none yet"),
    ] {
        let id = editor.execute(command, values);
        editor.response(&id);
        assert_has(editor.message(), summary);
    }
}
