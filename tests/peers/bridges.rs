//! A bridge to the real Claude Code, whose model is scripted.

use serde_json::{Value, json};

use crate::awkward::Awkward;
use crate::program::{PURLIN, assert_has, installed, succeed};
use crate::scripted_model::{ScriptedModel, Turn};

#[test]
fn claude_code_gets_the_task_with_context_and_its_edit_is_recorded_and_undone() {
    let project = Awkward::new([]);
    let writing = json!({"file_path": project.root().join("area.md"), "content": "Areas are square.\n"});
    let model = ScriptedModel::start([Turn::call("Write", writing), Turn::say("I wrote it.")]);
    let path = format!("{}:{}", installed("claude-code").display(), std::env::var("PATH").unwrap());
    let mut purlin = project.command(PURLIN);
    purlin.envs(model.addresses()).env("PATH", path).env("ANTHROPIC_API_KEY", "unused");
    // No telemetry, reports or update checks, and whatever is left goes to a proxy that is not there.
    purlin.envs([
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("DISABLE_TELEMETRY", "1"),
        ("DISABLE_AUTOUPDATER", "1"),
        ("HTTPS_PROXY", "http://127.0.0.1:0"),
        ("NO_PROXY", "127.0.0.1"),
    ]);
    let output =
        succeed(purlin.args(["--json", "--yes", "bridges", "run", "claude", "Describe Square.Area"]));

    let helper = &serde_json::from_str::<Value>(&output).unwrap()["helpers"][0];
    assert_eq!([&helper["detail"], &helper["changedFiles"]], [&json!("I wrote it."), &json!(["area.md"])]);
    assert_has(&model.requests()[0].body.to_string(), &["Describe Square.Area", "shape.go"]);
    assert_eq!(project.read("area.md"), "Areas are square.\n");
    succeed(project.command(PURLIN).arg("undo"));
    assert!(!project.root().join("area.md").exists());
}
