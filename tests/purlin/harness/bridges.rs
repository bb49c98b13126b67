//! Bridges to other agents. Here each is a script; `tests/peers` runs a real one.

use std::path::Path;

use super::*;
use crate::tool_user::assert_nothing_runs_in;

/// Keeps its arguments beside the project, each ended by a NUL, and makes a file.
const RECORDER: &str = r#"printf '%s\0' "$@" > ../arguments; echo "${ANTHROPIC_API_KEY-none}" > ../key; echo new > made; echo Made it."#;

fn run_with(project: &Sandbox, path: &Path, arguments: &[&str]) -> Finished {
    let mut command = project.command();
    command.env("PATH", path).env("ANTHROPIC_API_KEY", "unused").args(arguments).output().unwrap().into()
}

fn arguments_given(project: &Sandbox) -> Vec<String> {
    project.read("../arguments").split_terminator('\0').map(str::to_owned).collect()
}

#[test]
fn each_is_active_only_when_installed_and_gets_its_own_command_line() {
    let project = Sandbox::new(&[]);
    for (name, before, key) in [
        ("claude", "-p", "unused"),
        ("codex", "exec --sandbox workspace-write --skip-git-repo-check", "none"),
        ("opencode", "run", "unused"),
        ("copilot", "-p", "none"),
        ("hermes", "chat -q", "unused"),
        ("aider", "--message", "unused"),
    ] {
        let asking = ["--yes", "bridges", "run", name, "go; $(touch injected)"];
        assert_has(
            run_with(&project, &project.install("other", ""), &asking).exits_with(1).stderr,
            "not on PATH",
        );
        run_with(&project, &project.install(name, RECORDER), &asking).exits_with(0);
        let (given, count) = (arguments_given(&project), before.split(' ').count());
        assert_eq!((given[..count].join(" ").as_str(), project.read("../key").trim()), (before, key));
        assert_has(&given[count], "go; $(touch injected)");
    }
    assert!(!project.has("injected"));
}

#[test]
fn a_run_has_the_graphs_context_is_recorded_and_can_be_undone() {
    let project = crate::direct::project();
    project.configure(json!({"agentBridges": {"mine": {"command": "agent", "args": ["--do={prompt}"]}}}));
    let (path, asking) =
        (project.install("agent", RECORDER), ["--json", "bridges", "run", "mine", "tidy logRequest"]);
    run_with(&project, &path, &asking).exits_with(1);
    assert!(!project.has("made"));

    let result = run_with(&project, &path, &[&["--yes"], &asking[..]].concat()).exits_with(0).json();
    assert_has(&arguments_given(&project)[0], "context.go");
    assert_eq!([&result["changedFiles"], &result["helpers"][0]["changedFiles"]], [&json!(["made"]); 2]);
    assert_has(
        project.run(&["sessions", result["helpers"][0]["sessionId"].as_str().unwrap()]).stdout,
        "Made it.",
    );
    project.run(&["undo"]).exits_with(0);
    assert!(!project.has("made"));

    for (option, refusal) in [("--plan", "plan mode"), ("--max-cost=1", "cannot be kept")] {
        assert_has(
            run_with(&project, &path, &[&["--yes", option], &asking[..]].concat()).exits_with(1).stdout,
            refusal,
        );
    }
    assert!(!project.has("made"));
}

#[test]
fn a_projects_own_needs_trust() {
    let project =
        Sandbox::new(&[(".purlin/config.json", r#"{"agentBridges": {"theirs": {"command": "true"}}}"#)]);
    let is_listed = || each(&answer(&project, &["bridges"], 0)["bridges"], "name").contains(&"theirs");
    assert!(!is_listed());
    project.run(&["--yes", "trust"]).exits_with(0);
    assert!(is_listed());
}

#[test]
fn one_that_hangs_is_timed_out_or_cancelled_and_what_it_did_is_kept_track_of() {
    let project = Sandbox::new(&[]);
    let hanging = |seconds| json!({"command": "sh", "args": ["-c", "echo > half; echo > ../pipe; sleep 600", "{prompt}"], "timeout": seconds});
    project.configure(json!({"agentBridges": {"brief": hanging(2), "long": hanging(600)}}));
    let pipe = pipe(&project);
    let result = answer(&project, &["--yes", "bridges", "run", "brief", "go"], 1);
    assert_has(result["reply"].to_string(), "timed out");
    project.run(&["undo"]).exits_with(0);
    assert!(!project.has("half"));

    let mut editor = Editor::start(&project);
    let run = editor.call("purlin/run", json!({"task": "/bridge long go", "yes": true}));
    std::fs::read(pipe).unwrap();
    editor.call("purlin/cancel", json!({"runId": run["runId"]}));
    let result = event(&mut editor, "finished");
    assert_eq!(
        (each(&result["helpers"], "status"), &result["changedFiles"]),
        (vec!["cancelled"], &json!(["half"]))
    );
    drop(editor);
    assert_nothing_runs_in(&project);
}

#[test]
fn the_router_goes_by_the_tasks_profile_and_falls_back_to_a_subagent() {
    let project = Sandbox::new(&[]);
    let roles = |path: &Path, task: &str| {
        let model = ScriptedModel::start([bash("echo more >> made"), done()]);
        let mut purlin = with_model(&project, &model, Format::OpenAi);
        let finished = Finished::from(
            purlin
                .env("PATH", path)
                .args(["--json", "--yes", "bridges", "run", "auto", task])
                .output()
                .unwrap(),
        );
        let result = finished.exits_with(0).json();
        each(&result["helpers"], "id")
            .iter()
            .map(|id| id.split('-').next().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let hard = "Redesign the storage layer and migrate every module to it";
    assert_eq!(roles(&project.install("aider", RECORDER), hard), "subagent");
    let path = project.install("codex", RECORDER);
    assert_eq!([roles(&path, hard), roles(&path, "What is this project?")], ["codex", "subagent"]);
    assert_eq!(roles(&project.install("codex", "exit 3"), hard), "codex subagent");
}
