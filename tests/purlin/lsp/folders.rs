//! Several workspace folders in one server.

use serde_json::{Value, json};

use super::editor::Editor;
use super::places;
use crate::harness::event;
use crate::sandbox::Sandbox;

const ONE: &str = "def greet(): ...\n";
const TWO: &str = "\ndef greet(): ...\n";

fn folder(editor: &Editor, name: &str) -> Value {
    json!({"uri": editor.uri(name), "name": name})
}

fn start(folders: &[&str]) -> (Sandbox, Editor) {
    let sandbox = Sandbox::new(&[("one/a.py", ONE), ("two [x]/a.py", TWO)]);
    let mut editor = Editor::launch(sandbox.command(), &sandbox.root());
    let folders: Vec<_> = folders.iter().map(|name| folder(&editor, name)).collect();
    editor.call(
        "initialize",
        json!({"rootUri": folders[0]["uri"], "workspaceFolders": folders, "capabilities": {}}),
    );
    editor.notify("initialized", json!({}));
    (sandbox, editor)
}

#[test]
fn each_folder_is_a_project_and_one_that_is_missing_is_said() {
    let (sandbox, mut editor) = start(&["one", "gone", "two [x]"]);
    assert!(editor.message().contains("gone"));
    let second = editor.uri("two [x]");
    let mut found = |folder: Value| {
        places(&editor.call("purlin/symbols", json!({"query": "greet", "folder": folder}))["symbols"])
    };
    assert_eq!([found(Value::Null), found(json!(second))], [["a.py:1:5"], ["a.py:2:5"]]);

    let mut rename = editor.cursor("two [x]/a.py", 1, 5);
    rename["newName"] = json!("hail");
    editor.call("purlin/rename", rename);
    assert_eq!([sandbox.read("one/a.py"), sandbox.read("two [x]/a.py")], [ONE, "\ndef hail(): ...\n"]);
    editor.call("purlin/undo", json!({"folder": second}));
    assert_eq!(sandbox.read("two [x]/a.py"), TWO);
}

#[test]
fn an_added_folder_knows_the_buffers_that_were_open_and_a_removed_one_stops_its_tasks() {
    let (_sandbox, mut editor) = start(&["one"]);
    editor.open("two [x]/a.py", TWO);
    editor.insert("two [x]/a.py", 2, 0, "greet()\n");
    let second = folder(&editor, "two [x]");
    editor
        .notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": [second], "removed": []}}));
    editor.insert("two [x]/a.py", 3, 0, "greet()\n");
    let callers = editor.execute("purlin.callers", json!(["greet"]));
    assert_eq!(places(&editor.result(&callers)["sites"]), ["a.py:3:1", "a.py:4:1"]);

    let task = json!({"task": "rename greet to hail", "folder": second["uri"]});
    editor.call("purlin/run", task.clone());
    editor.expect("purlin/approval");
    editor
        .notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": [], "removed": [second]}}));
    assert_eq!(event(&mut editor, "finished")["flags"], json!(["cancelled"]));
    assert_eq!(editor.fail("purlin/run", task)["data"]["kind"], "usage");
}

#[test]
fn folders_of_one_repository_can_be_one_project_and_a_typed_file_may_follow_the_editors_folder() {
    let sandbox = Sandbox::new(&[("a.py", ONE), ("sub/a.py", "def other(): ...\n"), (".git/HEAD", "")]);
    let mut editor =
        Editor::start_with(sandbox.command(), &sandbox.root().join("sub"), json!({"wholeRepository": true}));
    let root = sandbox.root().display().to_string();
    for (file, meant) in
        [(format!("{root}/sub/a.py"), "sub/a.py"), (format!("{root}/sub/{root}/a.py"), "a.py")]
    {
        let asked = editor.execute("purlin.callers", json!([file, 1, 5]));
        assert_eq!(editor.result(&asked)["symbol"]["path"], meant);
    }
}
