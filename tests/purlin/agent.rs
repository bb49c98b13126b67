//! Tasks with a model. It is scripted, so these show what the harness does whatever a model tries.

use serde_json::{Value, json};

use crate::direct::{assert_renamed, project};
use crate::harness::{bash, done, event, run, run_in};
use crate::lsp::editor::Editor;
use crate::scripted_model::{Format, INPUT_TOKENS, ScriptedModel, Turn};

const GRAPH_TOOLS: [&str; 11] = [
    "code_context",
    "change_impact",
    "search_symbols",
    "rename_plan",
    "signature_plan",
    "apply_rename_plan",
    "missing_implementations",
    "dead_code",
    "test_gaps",
    "verify_change",
    "init_project",
];
const RENAME_TASK: &str = "Rename Writer.Status to something that reads better";

fn plan() -> Turn {
    Turn::call("rename_plan", json!({"symbol": "Writer.Status", "new_name": "Code"}))
}

fn apply() -> Turn {
    Turn::call("apply_rename_plan", json!({}))
}

fn file(path: &str, content: &str) -> Value {
    json!({"path": path, "content": content})
}

#[test]
fn the_harness_applies_a_plan_that_the_model_never_sees() {
    for format in Format::BOTH {
        let project = project();
        let (finished, requests) =
            run_in(format, &project, &["--yes", RENAME_TASK], [plan(), apply(), done()]);
        let result = finished.exits_with(0).json();

        assert_renamed(&project);
        assert_eq!(result["reply"], "All done.");
        assert_eq!(result["usage"]["inputTokens"], 3 * INPUT_TOKENS);
        assert_eq!(result["results"][0]["sites"].as_array().unwrap().len(), 4);
        let told = requests[1].messages_from("tool")[0];
        assert!(told.contains("4 sites in 2 files") && told.contains("plan-1"), "{told}");
        let everything_sent = requests[2].body.to_string();
        for payload in ["context.go", "writer.go", "c.Out", "recorder"] {
            assert!(!everything_sent.contains(payload), "{payload} reached the model");
        }
    }
}

#[test]
fn the_users_task_decides_whether_context_is_quoted_and_counts_as_a_read() {
    for (task, is_read) in [("Make Status lazy", true), ("How does Status work?", false)] {
        let context = Turn::call("code_context", json!({"task": "fix it", "terms": ["Writer.Status"]}));
        let script = [context, Turn::call("write_file", file("writer.go", "package web\n")), done()];
        let (finished, requests) = run(&project(), &["--yes", task], script);
        assert_eq!(requests[1].messages_from("tool")[0].contains("\nwriter.go:"), is_read);
        assert_eq!(finished.json()["changedFiles"] == json!(["writer.go"]), is_read);
    }
}

#[test]
fn long_lists_go_to_the_user_and_reach_the_model_by_the_page() {
    let project = project();
    let functions: String = (0..60).map(|number| format!("func orphan{number}() {{}}\n")).collect();
    project.write("old/old.go", format!("package old\n{functions}"));
    let script = [
        Turn::call("dead_code", json!({})).and_call("test_gaps", json!({})),
        Turn::call("dead_code", json!({"list_from": 1})),
        done(),
    ];
    let (finished, requests) = run(&project, &["explain the dead code"], script);
    assert!(finished.exits_with(0).json()["results"][0]["symbols"].as_array().unwrap().len() >= 60);
    assert!(!requests[1].body.to_string().contains("orphan"));
    assert!(requests[2].messages_from("tool")[2].ends_with("[go on with list_from 51]"));
}

#[test]
fn the_wall_offers_only_graph_tools_and_refuses_the_rest() {
    for format in Format::BOTH {
        let project = project();
        let script = [
            bash("touch early"),
            plan().and_call("write_file", file("early", "")),
            bash("touch late"),
            done(),
        ];
        let (finished, requests) = run_in(format, &project, &["--yes", RENAME_TASK], script);
        finished.exits_with(0);

        assert_eq!(requests[0].offered_tools(), GRAPH_TOOLS);
        assert!(requests[0].body.get("tool_choice").is_none());
        assert!(requests[1].messages_from("tool")[0].contains("bash is not available yet"));
        assert_eq!(requests[1].offered_tools(), GRAPH_TOOLS);
        assert!(requests[2].offered_tools().contains(&"bash"));
        assert!(!project.root().join("early").exists() && project.root().join("late").exists());
    }
}

#[test]
fn the_wall_lifts_at_once_when_the_graph_has_no_match() {
    let search =
        Turn::call("change_impact", json!({"symbol": "Absent"})).and_call("grep", json!({"pattern": "^go "}));
    let (_, requests) = run(&project(), &["find all callers of Absent and explain them"], [search, done()]);

    let results = requests[1].messages_from("tool");
    assert!(results[0].contains("no symbol matches"), "{results:?}");
    assert_eq!(results[1], "go.mod:3:go 1.22");
}

#[test]
fn other_tasks_have_no_wall() {
    for task in ["change the JWT signature check", "rename this file"] {
        let (_, requests) = run(&project(), &[task], [done()]);
        assert!(requests[0].offered_tools().contains(&"bash"), "{task}");
    }
}

#[test]
fn the_model_gets_sites_only_by_asking_for_a_page() {
    let impact = Turn::call("change_impact", json!({"symbol": "Writer.Status"}))
        .and_call("change_impact", json!({"symbol": "Writer.Status", "list_sites_from": 1}));
    let (_, requests) = run(&project(), &["fix all callers of Writer.Status"], [impact, done()]);

    let results = requests[1].messages_from("tool");
    assert!(!results[0].contains("context.go"), "{results:?}");
    assert!(results[1].contains("context.go:9:15 return c.Out.Status()"), "{results:?}");
}

#[test]
fn drift_in_one_file_stops_the_whole_plan() {
    let project = project();
    let writer = project.read("writer.go");
    let script = [plan(), bash("echo '// later' >> context.go"), apply(), done()];
    let result = run(&project, &["--yes", RENAME_TASK], script).0.exits_with(1).json();

    assert_eq!(project.read("writer.go"), writer);
    assert!(result["error"]["message"].as_str().unwrap().contains("context.go changed"), "{result}");
}

#[test]
fn a_use_written_after_the_plan_is_renamed_too() {
    let project = project();
    let later = "package web\n\nvar initial = New().Status()\n";
    let script = [plan(), Turn::call("write_file", file("later.go", later)), apply(), done()];
    run(&project, &["--yes", RENAME_TASK], script).0.exits_with(0);

    assert_renamed(&project);
    assert_eq!(project.read("later.go"), later.replace("Status", "Code"));
}

#[test]
fn without_consent_nothing_changes_whatever_the_model_claims() {
    let project = project();
    let before = project.files();
    let script = [Turn::call("write_file", file("new", "text")), bash("touch ran"), done()];
    let result = run(&project, &["add a file"], script).0.exits_with(1).json();

    assert_eq!(project.files(), before);
    assert_eq!(result["flags"], json!(["notApproved"]));
}

#[test]
fn a_call_that_is_incomplete_or_from_a_cut_off_reply_never_runs() {
    let project = project();
    let before = project.files();
    let script = [
        Turn::call("write_file", file("new", "half of")).out_of_tokens(),
        Turn::call("write_file", json!({"path": "new"})),
        Turn::call("write_file", file("new", "half of")).broken_off(),
    ];
    let (finished, requests) = run(&project, &["--yes", "add a file"], script);
    finished.exits_with(1);

    assert_eq!(project.files(), before);
    let results = requests[2].messages_from("tool");
    assert!(results[0].contains("cut off") && results[1].contains("missing field `content`"), "{results:?}");
}

#[test]
fn the_last_run_of_the_users_check_decides() {
    let arguments = ["--yes", "add the file and check with 'test -f new'"];
    let result = run(&project(), &arguments, [bash("test -f new"), done()]).0.exits_with(1).json();
    assert_eq!(result["flags"], json!(["checkFailed"]));

    let mended =
        [bash("test -f new"), Turn::call("write_file", file("new", "")), bash("test -f new"), done()];
    let result = run(&project(), &arguments, mended).0.exits_with(0).json();
    assert_eq!(result["changedFiles"], json!(["new"]));
}

#[test]
fn the_turn_limit_ends_a_run() {
    let script = std::iter::repeat_n(Turn::call("list_files", json!({})), 5);
    let (finished, requests) = run(&project(), &["--max-turns", "2", "look around"], script);

    assert_eq!(finished.exits_with(1).json()["flags"], json!(["turnLimit"]));
    assert_eq!(requests.len(), 2);
}

#[test]
fn a_conversation_goes_on_after_a_cancel_with_a_result_for_every_call() {
    let project = project();
    let model =
        ScriptedModel::start([bash("touch one").and_call("bash", json!({"command": "touch two"})), done()]);
    let spec = model.spec(Format::OpenAi);
    let mut editor = Editor::start(&project);

    let first = editor.call("purlin/run", json!({"task": "make two files", "model": spec}));
    editor.expect("purlin/approval");
    editor.call("purlin/cancel", json!({"runId": first["runId"]}));
    assert_eq!(event(&mut editor, "finished")["flags"], json!(["cancelled"]));

    editor.call("purlin/run", json!({"task": "never mind", "model": spec, "sessionId": first["sessionId"]}));
    assert_eq!(event(&mut editor, "finished")["reply"], "All done.");
    let request = &model.requests()[1];
    assert_eq!(request.tasks(), ["make two files", "never mind"]);
    assert_eq!(request.messages_from("tool"), ["Error: cancelled by the user"; 2]);
}

#[test]
fn a_reply_streams_and_can_be_cancelled_before_it_ends() {
    let project = project();
    let model = ScriptedModel::start([Turn::say("Thinking").stalled()]);
    let mut editor = Editor::start(&project);

    let run = editor.call("purlin/run", json!({"task": "explain this", "model": model.spec(Format::OpenAi)}));
    assert_eq!(event(&mut editor, "text")["text"], "Thinking");
    editor.call("purlin/cancel", json!({"runId": run["runId"]}));
    assert_eq!(event(&mut editor, "finished")["flags"], json!(["cancelled"]));
}
