//! `purlin doctor`.

use std::process::Command;

use serde_json::{Value, json};

use super::{assert_contains, shop};
use crate::sandbox::{Finished, Sandbox};
use crate::scripted_model::ScriptedModel;

/// With no program on `PATH` but those of the sandbox, so that no real editor is started.
fn doctor(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command();
    command.arg("doctor").env("PATH", sandbox.root().with_file_name("bin"));
    command
}

fn examine(command: &mut Command, code: i32) -> Value {
    Finished::from(command.arg("--json").output().unwrap()).exits_with(code).json()
}

/// Each of an area's checks, as one line.
fn area(report: &Value, name: &str) -> String {
    let checks = report["checks"].as_array().unwrap().iter().filter(|it| it["area"] == name);
    let line =
        |it: &Value| ["health", "message", "mend"].map(|field| it[field].as_str().unwrap_or("-")).join(": ");
    checks.map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_new_user_has_nothing_broken_and_is_told_how_to_get_a_model() {
    let sandbox = shop();
    let (files, report) = (sandbox.files(), examine(&mut doctor(&sandbox), 0));
    assert_contains(&area(&report, "graph"), "in 3 files: 3 in Go");
    assert_contains(&area(&report, "models"), "warning: there is no model for tasks");
    assert_contains(&area(&report, "models"), "Run `purlin models`");
    assert_contains(&area(&report, "keychain"), "ok: PURLIN_KEYCHAIN is off");
    assert_contains(&area(&report, "editors"), "they would not find `purlin`: Put ");
    for check in report["checks"].as_array().unwrap() {
        assert_eq!(check["health"] == "ok", check["mend"].is_null(), "{check}");
    }
    assert_eq!(sandbox.files(), files);
    assert_contains(&Finished::from(doctor(&sandbox).output().unwrap()).stdout, "Nothing is broken");
}

#[test]
fn settings_that_do_not_parse_are_placed_and_the_rest_is_still_checked() {
    let sandbox = shop();
    sandbox.write(".purlin/config.json", "{\n\"permisions\": {}}");
    let report = examine(&mut doctor(&sandbox), 1);
    assert_contains(report["error"]["message"].as_str().unwrap(), "config.json:2");
    assert_contains(&area(&report, "config"), "did you mean `permissions`");
    assert_contains(&area(&report, "storage"), "ok: the data is in");
}

#[test]
fn what_waits_for_trust_or_cannot_be_read_is_named() {
    let sandbox = shop();
    sandbox.write(".purlin/config.json", json!({"hooks": {"post_task": [{"run": "touch ran"}]}}).to_string());
    sandbox.write(".purlin/commands/empty.md", "");
    sandbox.write(".purlin/skills/odd/SKILL.md", "---\nname: [\n---\n");
    sandbox.write("torn.go", "package shop\n\nfunc (");
    let report = examine(&mut doctor(&sandbox), 0);
    for part in ["hooks.post_task: Read it, then run `purlin trust`", "empty.md", "SKILL.md"] {
        assert_contains(&area(&report, "config"), part);
    }
    assert_contains(&area(&report, "graph"), "warning: torn.go:3: some of this file does not parse");
}

#[test]
fn a_key_is_tried_and_never_shown() {
    let (sandbox, server) = (shop(), ScriptedModel::start([]));
    let mut command = doctor(&sandbox);
    command.envs(server.addresses().into_iter().filter(|(name, _)| name.starts_with("ANTHROPIC")));
    command.env("ANTHROPIC_API_KEY", "first-secret");
    let report = examine(command.env("OPENAI_API_KEY", "second-secret"), 1);
    assert_contains(&area(&report, "models"), "ok: Anthropic takes the key in ANTHROPIC_API_KEY");
    assert_contains(&area(&report, "models"), "broken: OpenAI has a key in OPENAI_API_KEY, but cannot reach");
    assert_contains(&area(&report, "models"), "ok: tasks go to sonnet");
    assert!(!report.to_string().contains("-secret"));
}

#[cfg(unix)]
#[test]
fn an_editor_that_is_old_or_fails_is_a_warning() {
    let sandbox = shop();
    sandbox.install("code", "echo purlin.purlin@0.0.1");
    sandbox.install("nvim", "echo 'no runtime' >&2; exit 1");
    let editors = area(&examine(&mut doctor(&sandbox), 0), "editors");
    assert_contains(&editors, "warning: code has version 0.0.1 of the extension");
    assert_contains(&editors, "It said: no runtime");
}
