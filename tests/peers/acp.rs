//! `purlin acp` under the protocol's own TypeScript client. Each script in `acp/` plays an editor and its user.

use serde_json::json;

use crate::awkward::{Awkward, NOTES, OTHER, SHAPE, TOTAL, two_hunks_and_an_edit};
use crate::program::{PURLIN, assert_has, succeed};
use crate::scripted_model::Turn;

fn play(project: &Awkward, script: &str) {
    let sdk = std::env::var_os("ACP_SDK").expect("run these tests through tests/peers/run");
    let script = format!("{}/tests/peers/acp/{script}.mjs", env!("CARGO_MANIFEST_DIR"));
    succeed(project.command("node").env("ACP_SDK", sdk).env("PURLIN_BINARY", PURLIN).arg(script));
}

#[test]
fn a_rename_finds_an_unsaved_call_and_is_whole_or_not_at_all() {
    let project = Awkward::new([]);
    play(&project, "rename");
    assert_eq!(project.read("shape.go"), SHAPE.replace("Area", "Size"));
    assert_eq!(project.read("total [1].go"), TOTAL.replace("Area", "Size") + "// pulled\n");
    assert_eq!(project.read("other.go"), format!("{OTHER}var é, typed = \"😀\", Square{{}}.Size()\r\n"));
}

#[test]
fn an_edit_is_taken_by_hunk_denied_and_undone() {
    let project = Awkward::new(two_hunks_and_an_edit());
    play(&project, "review");
    assert_eq!(project.read("notes.md"), format!("{NOTES}typed\r\n"));
    assert_has(&project.told(), &["rejected 1 of 2 hunks", "the user declined: Edit notes.md"]);
}

#[test]
fn modes_attachments_and_cancelling_hold_and_a_conversation_outlives_its_server() {
    let command = || Turn::call("bash", json!({"command": "touch made; echo '```'"}));
    let mut project = Awkward::new([
        command(),
        Turn::say("A plan."),
        command(),
        Turn::say("Ran."),
        Turn::say("Cancel me").stalled(),
        Turn::say("Restrict me").stalled(),
        Turn::say("Kill me").stalled(),
        Turn::say("Back."),
        Turn::say("Leave me").stalled(),
    ]);
    project.model = project.model.with_installed(&["vision"]);
    play(&project, "sessions");
    let requests = project.model.requests();
    let task = requests[0].messages_from("user")[0];
    assert!(task.starts_with("look at notes.md and https://example.com/a\n"), "{task}");
    assert!(
        task.contains("quoted text") && task.contains("2\tunsaved\n") && task.contains("lines 2 to 3"),
        "{task}"
    );
    assert_eq!(requests[0].body["messages"][1]["images"].as_array().unwrap().len(), 1);
    assert!(requests[7].messages_from("assistant").contains(&"A plan."));
}
