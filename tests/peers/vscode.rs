//! The packaged extension in a real code-server, under Chromium. Each script in `vscode/` plays the user, and what
//! reached the disk or the model is checked here.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use parking_lot::Mutex;
use serde_json::json;

use crate::awkward::{Awkward, NOTES, OTHER, SHAPE, TOTAL, two_helpers, two_hunks_and_an_edit};
use crate::program::{PURLIN, assert_has, succeed};
use crate::scripted_model::{MODEL, Turn};

/// An editor and its browser keep two cores busy.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

fn play(project: &Awkward, script: &str) {
    let _turn = ONE_AT_A_TIME.lock();
    let installed = |name| std::env::var(name).expect("run these tests through tests/peers/run");
    succeed(
        project
            .command(&format!("{}/bin/node", installed("CODE_SERVER")))
            .envs(["CODE_SERVER", "PURLIN_VSIX"].map(|name| (name, installed(name))))
            .env("PURLIN_BINARY", PURLIN)
            .env("SCREENSHOT", format!("{}/vscode-{script}.png", env!("CARGO_TARGET_TMPDIR")))
            .arg(format!("{}/tests/peers/vscode/{script}.ts", env!("CARGO_MANIFEST_DIR"))),
    );
}

#[test]
fn the_impact_tree_and_a_rename_find_unsaved_calls_and_the_preview_takes_the_ticked_ones() {
    let project = Awkward::new([]);
    play(&project, "rename");
    assert_eq!(project.read("shape.go"), SHAPE.replace("Area", "Size"));
    assert_eq!(project.read("total [1].go"), TOTAL.replace("Area", "Size"));
    let typed =
        ["var é, typed = \"😀\", Square{}.Size()", "var taken = one().Size()", "var left = two().Extent()"];
    assert_eq!(project.read("other.go"), format!("{OTHER}{}", typed.join("\r\n")));
}

#[test]
fn an_edit_is_taken_by_hunk_rejected_with_a_comment_and_undone() {
    let project = Awkward::new(two_hunks_and_an_edit());
    play(&project, "review");
    assert_eq!(project.read("notes.md"), NOTES);
    let told = project.told();
    assert_has(
        &told,
        &["rejected 1 of 2 hunks", "+EIGHT", "the user declined: Edit notes.md", "digits will do"],
    );
}

#[test]
fn the_chat_sends_a_selection_keeps_html_as_text_and_offers_commands_models_and_history() {
    let hostile = "A **comma**, unlike `shape.go:5`.\n\n<img src=\"x\" onerror=\"document.body.remove()\">\n\n\
        <script>document.body.remove()</script> [press](command:workbench.action.closeWindow) \
        ![pixel](http://127.0.0.1:0/pixel.png)";
    let mut project = Awkward::new(
        [
            Turn::call("bash", json!({"command": "echo '<b>ran</b>' \u{202e} > ran"})),
            Turn::say(hostile),
            Turn::say("```\nhalf a block, and a few words more").stalled(),
            Turn::say("The second."),
        ]
        .into_iter()
        .chain(two_helpers()),
    );
    project.model = project.model.with_installed(&[MODEL, "second"]);
    project.write("broken.json", "{\n\"é\": 1 \"b\": 2\n}\n");
    play(&project, "chat");

    let requests = project.model.requests();
    let asked = requests[1].messages_from("user").concat();
    assert_has(&asked, &["what is wrong here?", "lines 2 to 2", "Expected comma", "and be brief"]);
    assert!(project.read("ran").starts_with("<b>ran</b>"));
    assert_eq!(requests[3].body["model"], "second");
    assert_eq!(requests[3].messages_from("user"), ["who are you?"]);
}

#[test]
fn a_killed_server_loses_no_conversation_and_a_killed_editor_leaves_no_server() {
    let project = Awkward::new([
        Turn::call("bash", json!({"command": "touch asked"})),
        Turn::say("A heron."),
        Turn::say("Still thinking").stalled(),
    ]);
    play(&project, "crash");
    assert!(!project.root().join("asked").exists());
    let asked = project.model.requests()[2].messages_from("user").concat();
    assert_has(&asked, &["remember the heron", "which bird", "func typed()", "go on"]);
}

#[test]
fn nothing_starts_in_an_untrusted_folder_and_a_broken_or_missing_program_is_explained() {
    let project = Awkward::new([]);
    fs::create_dir(project.root().join(".vscode")).unwrap();
    project.write(".vscode/settings.json", r#"{"purlin.path": "./program"}"#);
    project.write("program", "#!/bin/sh\ntouch \"$(dirname \"$0\")/started\"\n");
    fs::set_permissions(project.root().join("program"), fs::Permissions::from_mode(0o755)).unwrap();
    play(&project, "obstacles");
    assert!(project.model.requests().is_empty());
}
