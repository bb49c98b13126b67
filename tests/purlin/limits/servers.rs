//! The limits on a client's messages, and on the files of a project.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::lsp::editor::Editor;
use crate::sandbox::{Finished, Sandbox};

const MIB: usize = 1 << 20;

fn with_params(params: &str) -> String {
    format!(r#"{{"jsonrpc": "2.0", "id": "mine", "method": "purlin/index", "params": {{"more": {params}}}}}"#)
}

fn zeros(count: usize) -> String {
    with_params(&format!("[{}0]", "0,".repeat(count)))
}

#[test]
fn a_message_that_is_too_long_too_deep_or_of_too_many_values_is_refused_and_the_next_is_served() {
    let project = Sandbox::new(&[]);
    let mut editor = Editor::start_with(project.capped(), &project.root(), json!({}));
    for (body, refusal) in [
        (" ".repeat(129 * MIB), "the limit is 128 MiB"),
        (with_params(&"[".repeat(100_000)), "recursion limit"),
        (zeros(30_000_000), "more than 1000000 values"),
    ] {
        editor.send_body(body.as_bytes());
        let error = editor.error(&Value::Null).to_string();
        assert!(error.contains(refusal), "{error}");
    }
    for body in [zeros(999_000), with_params(&json!("\",".repeat(1_100_000)).to_string())] {
        editor.send_body(body.as_bytes());
        editor.result(&json!("mine"));
    }
}

#[test]
fn a_buffer_past_the_limit_for_a_file_is_said_and_not_used() {
    let project = Sandbox::new(&[]);
    let mut editor = Editor::start_with(project.capped(), &project.root(), json!({}));
    for (path, bytes) in [("huge.txt", 100 * MIB), ("large.txt", 16 * MIB)] {
        let document = json!({"uri": editor.uri(path), "languageId": "text", "version": 1, "text": "TEXT"});
        let opened =
            json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}});
        editor.send_body(opened.to_string().replace("TEXT", &"x".repeat(bytes)).as_bytes());
    }
    assert!(editor.message().ends_with("huge.txt is over the limit of 16 MiB, and is not used"));
    assert_eq!(editor.call("purlin/files", json!({}))["files"], json!(["large.txt"]));
}

#[test]
fn a_line_of_too_many_values_ends_an_acp_or_mcp_connection_with_the_reason() {
    let project = Sandbox::new(&[]);
    for server in [&["acp"][..], &["mcp", "serve"]] {
        let mut command = project.capped();
        command.args(server).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all((zeros(8_000_000) + "\n").as_bytes()).unwrap();
        let refusal = Finished::from(child.wait_with_output().unwrap()).exits_with(1).stderr;
        assert!(refusal.contains("more than 1000000 values"), "{refusal}");
    }
}

#[test]
fn a_file_of_gigabytes_is_named_and_never_read() {
    let project = Sandbox::new(&[("a.py", "def old(): pass\n")]);
    std::fs::File::create(project.root().join("huge.py")).unwrap().set_len(3 << 30).unwrap();
    for arguments in [&["search", "old"][..], &["rename", "old", "new", "--apply"]] {
        let finished = Finished::from(project.capped().arg("--json").args(arguments).output().unwrap());
        assert_eq!(finished.json()["coverage"]["gaps"][0]["path"], "huge.py", "{finished:#?}");
    }
    Finished::from(project.capped().arg("undo").output().unwrap()).exits_with(0);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_under_a_buffer_that_was_too_large_when_it_was_opened() {
    let project = Sandbox::new(&[("a.py", "def old(): pass\n")]);
    let mut editor = Editor::start_with(project.capped(), &project.root(), json!({}));
    editor.open("a.py", &"#".repeat(17 * MIB));
    editor.message();
    editor.call("purlin/run", json!({"task": "rename old to new", "yes": true}));
    assert_eq!(crate::harness::event(&mut editor, "finished")["changedFiles"], json!([]));
    assert_eq!(project.read("a.py"), "def old(): pass\n");
}

#[test]
fn a_line_that_is_not_utf8_does_not_end_an_mcp_connection() {
    let project = Sandbox::new(&[]);
    let mut command = project.capped();
    let mut child =
        command.args(["mcp", "serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"caf\xe9\n{\"jsonrpc\": \"2.0\", \"id\": 7, \"method\": \"ping\"}\r\n").unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(answers.any(|it| it.unwrap().contains(r#""id":7"#)));
    drop(input);
    child.wait().unwrap();
}

#[test]
fn a_source_file_of_too_many_tokens_is_named_and_never_parsed() {
    let project = Sandbox::new(&[("a.py", "def old(): pass\n")]);
    project.write("dense.py", format!("x = [old, {}]", "a,".repeat(4_000_000)));
    let output = project.capped().args(["--json", "rename", "old", "new"]).output().unwrap();
    let plan = Finished::from(output).json();
    assert_eq!(plan["coverage"]["gaps"][0]["message"], "skipped: it has more than 2000000 words and signs");
    assert_eq!(plan["complete"], false);
}
