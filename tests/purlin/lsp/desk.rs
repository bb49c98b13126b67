//! When the documents of an editor without a plugin are opened, and which of them an answer is for.

use serde_json::json;

use super::editor::Editor;
use super::{TOTAL, renamed, shapes, start_with_model};
use crate::harness::{assert_has, bash, done, event};
use crate::scripted_model::ScriptedModel;

fn start_a_command(editor: &mut Editor) {
    editor.execute("purlin.run", json!(["see to it"]));
}

fn hold_its_question(editor: &mut Editor) {
    let question = editor.expect("purlin/approval");
    editor.decline(&question);
    editor.take(|message| message["params"]["message"].as_str().is_some_and(|it| it.contains("To see it")));
}

fn start(sandbox: &crate::sandbox::Sandbox) -> (Editor, ScriptedModel) {
    start_with_model(sandbox, json!({}), [bash("touch made"), done()])
}

#[test]
fn a_question_that_was_held_is_shown_before_it_can_be_allowed() {
    let sandbox = shapes();
    let (mut editor, _model) = start(&sandbox);
    editor.open("total.go", TOTAL);
    start_a_command(&mut editor);
    editor.insert("total.go", 0, 0, "// typing\n");
    hold_its_question(&mut editor);

    let allow = editor.execute("purlin.allow", json!([]));
    assert_has(editor.error(&allow)["message"].as_str().unwrap(), "look at this first");
    assert_has(editor.shown_document(), "touch made");
    assert!(!sandbox.has("made"));

    editor.execute("purlin.allow", json!([]));
    event(&mut editor, "finished");
    assert!(sandbox.has("made"));
}

#[test]
fn a_question_waits_behind_a_preview_and_does_not_take_its_answer() {
    let sandbox = shapes();
    let (mut editor, _model) = start(&sandbox);
    editor.execute("purlin.renamePlan", json!(["Size", "Shape.Area"]));
    assert_has(editor.shown_document(), "# Rename");
    start_a_command(&mut editor);
    hold_its_question(&mut editor);

    editor.execute("purlin.allow", json!([]));
    editor.accept_edit();
    assert_eq!(editor.buffer("total.go"), renamed(TOTAL));
    assert_has(editor.shown_document(), "touch made");
    assert!(!sandbox.has("made"));
}
