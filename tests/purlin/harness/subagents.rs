//! Subagents: what they start with, what they inherit, and what comes back.

use std::sync::{Arc, Barrier};

use super::*;
use crate::lsp::start_with_model;

fn helper(arguments: Value) -> Turn {
    Turn::call("subagent", arguments)
}

/// What the last call of a task got.
fn last_result(requests: &[CapturedRequest], task: &str) -> String {
    requests_for(requests, task).last().unwrap().messages_from("tool").last().unwrap().to_string()
}

#[test]
fn it_starts_with_the_instructions_alone_and_only_its_summary_returns() {
    let project =
        Sandbox::new(&[("AGENTS.md", "Mind the gap."), ("a", "parent's text"), ("b", "helper's text")]);
    let script = [
        read("a"),
        activate(&["subagent", "web_fetch"]),
        helper(json!({"task": "look at it", "model": "ollama:cheap"})),
        read("b"),
        Turn::say("It is short."),
        done(),
    ];
    let (finished, requests) = run_in(Format::Ollama, &project, &[TASK], script);
    let result = finished.exits_with(0).json();

    let (first, last) = (requests[3].body.to_string(), requests[5].body.to_string());
    assert_has(&first, "Mind the gap.");
    assert_lacks(&first, "parent's text");
    assert_eq!((requests[3].tasks(), &requests[3].body["model"]), (vec!["look at it"], &json!("cheap")));
    assert!(!requests[3].offered_tools().contains(&"subagent"));
    assert_has(&last, "It is short.");
    assert_lacks(&last, "helper's text");
    assert_eq!(
        (&result["usage"]["modelCalls"], each(&result["helpers"], "status")),
        (&json!(6), vec!["done"])
    );

    assert_eq!(each(&answer(&project, &["sessions"], 0)["sessions"], "id"), [&result["sessionId"]]);
    let own = project.run(&["sessions", result["helpers"][0]["sessionId"].as_str().unwrap()]);
    assert_has(own.exits_with(0).stdout, "It is short.");
}

#[test]
fn several_run_at_once_and_their_changes_are_undone_with_the_task() {
    let (project, meeting) = (Sandbox::new(&[]), Arc::new(Barrier::new(2)));
    let script = [
        activate(&["subagent"]),
        helper(json!({"task": "create one"})).and_call("subagent", json!({"task": "create two"})),
        write("one", "1").for_task("create one").after(&meeting),
        bash("echo 2 > two").for_task("create two").after(&meeting),
        done().for_task("create one"),
        done().for_task("create two"),
        done(),
    ];
    let result = run(&project, &["--yes", "add two files"], script).0.exits_with(0).json();
    assert_eq!(result["changedFiles"], json!(["one", "two"]));
    project.run(&["undo"]).exits_with(0);
    assert!(project.files().is_empty());
}

#[test]
fn it_can_do_no_more_than_its_parent_and_one_that_inspects_changes_nothing() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"permissions": {"bash_deny": ["touch denied"]}}));
    for (options, mode, attempt, refusal) in [
        (&["--yes"][..], "inspect", write("a", ""), "plan mode"),
        (&["--yes"], "inspect", bash("touch a"), "plan mode"),
        (&["--yes", "--plan"], "edit", write("a", ""), "plan mode"),
        (&["--yes"], "edit", bash("touch denied"), "bash_deny"),
        (&[], "edit", write("a", ""), "approv"),
    ] {
        let asking = helper(json!({"task": "try it", "mode": mode}));
        let script = [activate(&["subagent"]), asking, attempt, done(), done()];
        let (_, requests) = run(&project, &[options, &[TASK]].concat(), script);
        assert_has(last_result(&requests, "try it"), refusal);
        assert!(project.files().is_empty());
    }
}

#[test]
fn it_has_no_helpers_of_its_own_unless_the_settings_allow() {
    let project = Sandbox::new(&[]);
    for (settings, told) in [(json!({}), "subagents.max_depth"), (json!({"max_depth": 2}), "From below.")] {
        project.configure(json!({"subagents": settings}));
        let script = [
            activate(&["subagent"]),
            helper(json!({"task": "first"})),
            activate(&["subagent"]),
            helper(json!({"task": "second"})),
            Turn::say("From below.").for_task("second"),
            done(),
            done(),
        ];
        assert_has(last_result(&run(&project, &[TASK], script).1, "first"), told);
    }
}

#[test]
fn it_has_half_the_turns_and_a_share_of_the_one_budget() {
    let project = Sandbox::new(&[]);
    let script = || {
        let reading = (0..9).map(|number| read(&format!("file{number}")).for_task("go on"));
        [activate(&["subagent"]), helper(json!({"task": "go on"})), done()].into_iter().chain(reading)
    };
    let (finished, requests) = run(&project, &["--max-turns", "6", TASK], script());
    assert_eq!(requests_for(&requests, "go on").len(), 3);
    assert_eq!(each(&finished.json()["helpers"], "status"), ["failed"]);

    // A turn costs 11 cents.
    project.configure(json!({"models": {"prices": {"ollama:scripted": {"input": 1000, "output": 1000}}}}));
    let (finished, requests) = run_in(Format::Ollama, &project, &["--max-cost", "0.4", TASK], script());
    assert_eq!((requests.len(), requests_for(&requests, "go on").len()), (4, 2));
    assert_has(finished.exits_with(1).json()["error"]["message"].to_string(), "$0.4400");
}

#[test]
fn a_model_cannot_send_the_project_to_a_server_of_its_choice() {
    let elsewhere = ScriptedModel::start([done()]);
    let asking = helper(json!({"task": "look", "model": elsewhere.spec(Format::OpenAi)}));
    let (_, results) = act(&Sandbox::new(&[]), &["--yes"], [activate(&["subagent"]), asking]);
    assert_has(&results[1], "a server that the user has not chosen");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn in_a_worktree_it_leaves_a_branch_and_the_users_files_alone() {
    let project = Sandbox::new(&[("a", "old\n")]);
    project.commit();
    let asking = helper(json!({"task": "create b", "worktree": true}));
    let script = [activate(&["subagent"]), asking, write("b", "new\n"), done(), done()];
    let result = run(&project, &["--yes", "create b by a helper"], script).0.exits_with(0).json();
    let branch = result["helpers"][0]["branch"].as_str().unwrap();
    assert_eq!(project.git(&["show", &format!("{branch}:b")]), "new\n");
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn the_editor_watches_it_is_asked_for_it_and_cancels_it_with_its_parent() {
    let project = Sandbox::new(&[]);
    let script = [activate(&["subagent"]), helper(json!({"task": "wait"})), bash("sleep 600")];
    let (mut editor, _) = start_with_model(&project, json!({}), script);
    let run = editor.call("purlin/run", json!({"task": TASK}));
    assert_eq!(event(&mut editor, "helper")["helper"]["title"], "wait");
    let question = editor.expect("purlin/approval");
    assert_has(question["params"]["reason"].as_str().unwrap(), "asks this");
    editor.answer(&question, json!({"decision": "allow"}));
    assert_eq!(event(&mut editor, "helper")["helper"]["detail"], "bash sleep 600");

    editor.call("purlin/cancel", json!({"runId": run["runId"]}));
    let result = event(&mut editor, "finished");
    assert_eq!(
        (&result["flags"], each(&result["helpers"], "status")),
        (&json!(["cancelled"]), vec!["cancelled"])
    );
}
