//! Stored conversations.

use super::*;

fn said(request: &CapturedRequest) -> Vec<&str> {
    request.messages_from("user")
}

#[test]
fn continue_takes_this_projects_latest() {
    let project = Sandbox::new(&[("../other/a", "")]);
    run(&project, &["an older task"], [done()]);
    let latest = run(&project, &["the latest task"], [done()]).0.json();
    run(&project, &["--dir", "../other", "another project's task"], [done()]);

    let (finished, requests) = run(&project, &["--continue", "go on"], [done()]);

    assert_eq!(
        (said(&requests[0]), &finished.json()["sessionId"]),
        (vec!["the latest task", "go on"], &latest["sessionId"])
    );
    let sessions = project.run(&["--json", "sessions"]).json()["sessions"].take();
    assert_eq!(
        [&sessions[0]["title"], &sessions[1]["title"], &sessions[2]],
        [&json!("the latest task"), &json!("an older task"), &Value::Null]
    );
}

#[test]
fn they_are_listed_named_resumed_and_never_deleted() {
    let project = Sandbox::new(&[]);
    let lines = "about apples\n/resume name fruit\n/clear\nabout cars\n/sessions\n/resume 2\nmore apples\n/clear\n/resume fruit\nand more\n";
    let (finished, requests) = converse(&project, &[], lines, std::iter::repeat_n(done(), 4));
    assert_has(
        finished.exits_with(0).stdout,
        "  1  about cars  (1 task, just now)\n  2  [fruit] about apples",
    );
    assert_eq!(
        (said(&requests[1]), said(&requests[3])),
        (vec!["about cars"], vec!["about apples", "more apples", "and more"])
    );

    let (finished, requests) = converse(&project, &["--resume"], "2\nfaster\n", [done()]);
    assert_has(finished.stderr, "Which one?");
    assert_eq!(said(&requests[0]), ["about cars", "faster"]);
    project.run(&["--resume", TASK]).exits_with(2);
}

#[test]
fn the_editor_and_the_terminal_share_them_one_task_at_a_time() {
    let project = Sandbox::new(&[]);
    let mut editor = Editor::start(&project);
    let id = run(&project, &["from the terminal"], [done()]).0.json()["sessionId"].take();
    let model = ScriptedModel::start([bash("true"), done()]);
    editor.call(
        "purlin/run",
        json!({"task": "from the editor", "sessionId": id, "model": model.spec(Format::OpenAi)}),
    );
    let question = editor.expect("purlin/approval");

    assert_has(run(&project, &["--continue", TASK], []).0.exits_with(1).stdout, "busy");

    editor.answer(&question, json!({"decision": "allow"}));
    event(&mut editor, "finished");
    assert_eq!(
        said(&run(&project, &["--continue", "and back"], [done()]).1[0]),
        ["from the terminal", "from the editor", "and back"]
    );
}

#[test]
fn a_kill_loses_no_message_and_the_next_request_is_valid() {
    let project = Sandbox::new(&[("a", "text")]);
    let last = bash("kill -9 $PPID").and_call("list_files", json!({}));
    assert_eq!(run(&project, &["--yes", TASK], [read("a"), last]).0.code, None);

    let (_, requests) = run(&project, &["--continue", "go on"], [done()]);

    let results: Vec<_> = requests[0].messages_from("tool").into_iter().map(str::to_owned).collect();
    assert_each_has(&results, &["1\ttext", "Purlin was stopped", "Purlin was stopped"]);
    let stored = project.run(&["--json", "sessions", "1"]).json();
    assert_eq!(
        [&stored["audit"][1]["subject"], &stored["audit"][1]["outcome"]],
        ["Run `kill -9 $PPID`", "allowed in advance"]
    );
}

/// `stored/N` is what schema N held after a task that edited `a` and created `made`, and a compaction. No later
/// release may fail to open one.
fn project_that_stored(history: &str, checkpoints: &str) -> Sandbox {
    let project = Sandbox::new(&[("a", "new\n"), ("made", "text\n")]);
    project.run(&["sessions"]).exits_with(0);
    let data = project.home().join("data/projects").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::remove_dir_all(&data).and_then(|()| std::fs::create_dir(&data)).unwrap();
    for (name, dump) in [("history", history), ("checkpoints", checkpoints)] {
        rusqlite::Connection::open(data.join(format!("{name}.sqlite"))).unwrap().execute_batch(dump).unwrap();
    }
    project
}

#[test]
fn what_the_first_schema_stored_still_opens() {
    let (history, checkpoints) =
        (include_str!("stored/1/history.sql"), include_str!("stored/1/checkpoints.sql"));
    check_that_it_goes_on_and_is_undone(&project_that_stored(history, checkpoints), 5);
}

/// Its last task has an image, and a reply in the server's own words.
#[test]
fn what_the_second_schema_stored_still_opens() {
    let (history, checkpoints) =
        (include_str!("stored/2/history.sql"), include_str!("stored/2/checkpoints.sql"));
    let project = project_that_stored(history, checkpoints);
    assert_has(
        project.run(&["--continue", "run", "/cost"]).stdout,
        "$0.5500, 5 calls, 500 tokens in (200 cached)",
    );

    let model = ScriptedModel::start([done()]);
    let mut purlin = with_model(&project, &model, Format::Responses);
    purlin.envs(model.addresses()).env("OPENAI_API_KEY", "unused").args(["--continue", "look again"]);
    Finished::from(purlin.output().unwrap()).exits_with(0);
    let input = &model.requests()[0].body["input"];
    assert_eq!(
        [&input[0]["content"][1]["image_url"], &input[1]["encrypted_content"]],
        ["data:image/gif;base64,R0lGODlh", "c2ln"]
    );

    check_that_it_goes_on_and_is_undone(&project_that_stored(history, checkpoints), 5);
}

/// Its last task was planned, and has a skill whose candidate was tried.
#[test]
fn what_the_third_schema_stored_still_opens() {
    let (history, checkpoints) =
        (include_str!("stored/3/history.sql"), include_str!("stored/2/checkpoints.sql"));
    let project = project_that_stored(history, checkpoints);
    project.write(".agents/skills/ship/SKILL.md", "---\ndescription: Ship\n---\nOld.\n");
    assert_has(project.run(&["why"]).stdout, "✓ included ship: you asked for it");
    assert_has(project.run(&["skills", "show", "ship"]).stdout, "1 trial (self-reported), uplift +1.00");
    let (_, requests) = run(&project, &["--continue", "once more"], [done()]);
    assert_has(requests[0].body.to_string(), "follow this skill");
    assert!(requests[0].offered_tools().ends_with(&["web_fetch", "dead_code"]));

    check_that_it_goes_on_and_is_undone(&project_that_stored(history, checkpoints), 7);
}

/// It has one plan, of which a node has left a worktree and a node has failed.
#[test]
fn what_the_fourth_schema_stored_still_opens() {
    let project = project_that_stored(include_str!("stored/4/history.sql"), "");
    assert_eq!(each(&answer(&project, &["sessions"], 0)["sessions"], "title"), ["/runplan plan.json"]);
    assert_eq!(each(&answer(&project, &["worktrees"], 0)["worktrees"], "state"), ["ready"]);
    project.write("absent.py", "def Absent(): pass\n");
    assert_has(project.run(&["plan", "resume"]).exits_with(0).stdout, "Plan 1: 2 done");
}

#[track_caller]
fn check_that_it_goes_on_and_is_undone(project: &Sandbox, model_calls: u32) {
    let stored = project.run(&["--json", "sessions", "kept"]).exits_with(0).json();
    assert_eq!(
        (&stored["steps"][0]["title"], &stored["usage"]["modelCalls"]),
        (&json!("Edit"), &json!(model_calls))
    );
    let (_, requests) = run(project, &["--yes", "--continue", "go on"], [bash("true"), done()]);
    assert_has(requests[0].body["messages"][1].to_string(), "The user said: change @a");
    assert_has(requests[1].messages_from("tool").last().unwrap(), "exit code 0");
    project.run(&["undo"]).exits_with(0);
    assert_eq!((project.read("a").as_str(), project.has("made")), ("old\n", false));
    project.write("a", "other");
    project.run(&["restore", "1", "--yes"]).exits_with(0);
    assert_eq!(project.read("a"), "old\n");
}
