//! What a client that draws a status bar asks for: the option `details`, and `purlin/status`.

use serde_json::{Value, json};

use super::editor::Editor;
use super::start_with_model;
use crate::harness::{assert_has, done, event, read};
use crate::sandbox::{Sandbox, eventually};

const KEY: &str = "ghp_0123456789abcdefghijklmnopqrstuvwxyzAB";

fn project() -> Sandbox {
    Sandbox::new(&[("notes", &format!("{KEY}\n{}", "a line of the notes\n".repeat(1000)))])
}

/// Returns the conversation's id.
fn finish(editor: &mut Editor, params: Value) -> Value {
    editor.call("purlin/run", params);
    event(editor, "finished")["sessionId"].take()
}

#[test]
fn details_are_redacted_bounded_and_not_stored() {
    let sandbox = project();
    let (mut editor, _model) = start_with_model(&sandbox, json!({"details": true}), [read("notes"), done()]);
    finish(&mut editor, json!({"task": "see to it"}));
    for calls in [1, 2] {
        assert_eq!(event(&mut editor, "usage")["usage"]["modelCalls"], calls);
    }
    let output = event(&mut editor, "toolFinished")["output"].as_str().unwrap().to_owned();
    assert!((7900..=8000).contains(&output.len()) && output.ends_with("notes\n") && !output.contains(KEY));
    drop(editor);
    assert!(sandbox.stores(r#""kind":"toolFinished""#));
    assert!(!sandbox.stores(r#""kind":"usage""#) && !sandbox.stores(r#""output":"#));
}

#[test]
fn other_clients_get_none() {
    let sandbox = project();
    let (mut editor, _model) = start_with_model(&sandbox, json!({}), [read("notes"), done()]);
    finish(&mut editor, json!({"task": "see to it"}));
    assert_eq!(event(&mut editor, "toolFinished").get("output"), None);
    assert!(editor.inbox.iter().all(|message| message["params"]["kind"] != "usage"));
}

#[test]
fn the_status_follows_a_conversation() {
    let sandbox = project();
    let (mut editor, model) = start_with_model(&sandbox, json!({}), [done()]);
    let mut first = Value::Null;
    eventually(|| {
        first = editor.call("purlin/status", json!({}));
        first["model"].is_string()
    });
    assert_eq!((&first["branch"], &first["plan"]), (&Value::Null, &json!(false)));
    assert_has(first["model"].as_str().unwrap(), "ollama:");

    sandbox.commit();
    let session = finish(&mut editor, json!({"task": "/plan see to it"}));
    finish(&mut editor, json!({"task": "/secrets off", "sessionId": session}));
    let status = editor.call("purlin/status", json!({"sessionId": session}));
    let found = json!([status["model"], status["plan"], status["showsSecrets"], status["branch"]]);
    assert_eq!(found, json!([first["model"], true, true, "main"]));
    assert_eq!((&status["usage"]["modelCalls"], model.requests().len()), (&json!(1), 1));
    assert_eq!(
        sandbox.run(&["status", "--continue", "--json"]).exits_with(0).json()["usage"],
        status["usage"]
    );
    editor.fail("purlin/status", json!({"sessionId": "unknown"}));
}

#[test]
fn a_hosted_model_is_named_without_asking_its_vendor() {
    let sandbox = project();
    let vendor = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    vendor.set_nonblocking(true).unwrap();
    assert_eq!(sandbox.run(&["status", "--json"]).exits_with(0).json()["model"], Value::Null);
    for options in [&[][..], &["--model", "haiku"]] {
        let mut command = sandbox.command();
        command
            .env("ANTHROPIC_API_KEY", "test")
            .env("ANTHROPIC_BASE_URL", format!("http://{}", vendor.local_addr().unwrap()));
        assert_has(
            String::from_utf8(command.arg("status").args(options).output().unwrap().stdout).unwrap(),
            "Model: anthropic:",
        );
    }
    assert!(vendor.accept().is_err());
}
