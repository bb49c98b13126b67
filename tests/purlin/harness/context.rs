//! What the model is sent, and what it is spared.

use super::*;

const POINTER: &str = "[unchanged since you last read it]";

fn long(word: &str) -> String {
    format!("{word} is a line of this file\n").repeat(300)
}

fn last_result(request: &CapturedRequest) -> &str {
    request.messages_from("tool").pop().unwrap()
}

#[test]
fn a_repeated_read_is_a_pointer_until_the_file_changes() {
    let project = Sandbox::new(&[("a", &long("a")), ("twin", &long("a")), ("huge", &long("b").repeat(9))]);
    let script =
        [read("a"), read("./a"), read("twin"), bash("echo >> a"), read("a"), read("huge"), read("huge")];
    let (result, results) = act(&project, &["--yes"], script);
    assert_eq!(
        results.iter().map(|it| it == POINTER).collect::<Vec<_>>(),
        [false, true, false, false, false, false, false]
    );
    assert_has(&results[6], "read on with offset");
    assert!(result["savings"]["pointerTokens"].as_u64().unwrap() > 2000);
}

#[test]
fn a_pointer_does_not_outlive_the_text() {
    for (between, is_pointer) in [("/savings", true), ("/compact", false), ("/clear", false)] {
        let project = Sandbox::new(&[("a", &long("a"))]);
        let (finished, requests) = converse(
            &project,
            &[],
            &format!("look\n{between}\nagain\n/savings\n"),
            [read("a"), done(), read("a"), done()],
        );
        assert_eq!(last_result(&requests[3]) == POINTER, is_pointer, "{between}");
        assert_eq!(finished.stderr.contains("tokens saved by pointers"), is_pointer);
        assert_eq!(finished.stdout.ends_with("\n  0 tokens by compaction\n"), between != "/compact");
    }
}

#[test]
fn compaction_is_a_ledger_of_facts_and_needs_no_model() {
    let project = Sandbox::new(&[("a", &long("a"))]);
    let script = [read("a"), write("b", ""), bash("exit 4"), done(), write("a", "blind"), done()];
    let (_, requests) = converse(&project, &["--yes"], "first task\n/compact\nsecond task\n", script);

    let [sent] = requests[4].messages_from("user")[..] else { panic!() };
    for fact in
        ["The user said: first task", "Read: a", "bash `exit 4` (exit code 4)", "Changed: b", "second task"]
    {
        assert_has(sent, fact);
    }
    assert!(!requests[4].body.to_string().contains("a line of this file"));
    assert_has(last_result(&requests[5]), "read it before you replace it");
}

#[test]
fn a_conversation_is_compacted_before_a_call_that_would_not_fit() {
    let names = ["a", "b", "c", "d", "e"];
    let project = Sandbox::new(&[]);
    names.iter().for_each(|name| project.write(name, long(name)));
    project.configure(json!({"context_window": 12_000}));
    let task = format!("look at the rest; {}", "mind this. ".repeat(200));
    let script = [read("a"), done(), read("b"), read("c"), read("d"), read("e"), done()];

    let (finished, requests) = converse(&project, &[], &format!("look\n{task}\n"), script);

    assert_has(finished.exits_with(0).stderr, "compacted the conversation");
    assert!(requests.iter().all(|request| request.body.to_string().len() < 12_000 * 4));
    assert!(requests[6].messages_from("user")[0].ends_with(&task));
    assert_has(requests[6].messages_from("tool")[0], "dropped to make room");
    assert_has(last_result(&requests[6]), "e is a line");
}

#[test]
fn a_server_that_says_the_context_is_too_long_gets_a_shorter_one() {
    let project = Sandbox::new(&[("a", &long("a"))]);
    let script = [read("a"), done(), Turn::reject(400, "the request exceeds the context size"), done()];
    let (finished, requests) = converse(&project, &[], "look\nagain\n", script);
    finished.exits_with(0);
    assert_eq!((requests[2].messages_from("tool").len(), requests[3].messages_from("tool").len()), (1, 0));
}

#[test]
fn instructions_are_loaded_and_named_files_attached() {
    let project = Sandbox::new(&[
        ("AGENTS.md", "\u{feff}rule-agents\r\n"),
        ("claude.md", "rule-agents"),
        ("PURLIN.md", "rule-purlin"),
        (".github/copilot-instructions.md", "rule-copilot"),
        (".cursorrules", "rule-legacy"),
        (".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nrule-cursor"),
        (".cursor/rules/b.mdc", "---\ndescription: rule-for-later\nalwaysApply: false\n---\nunwanted"),
        ("src/deep/main.go", &long("main")),
        ("notes/my plan.txt", "the plan"),
    ]);
    let (_, requests) = run(
        &project,
        &["Why does main.go:3 differ from `notes/my plan.txt`?"],
        [read("src/deep/main.go"), done()],
    );

    let system = requests[0].messages_from("system")[0];
    assert_eq!((system.matches("rule-").count(), system.contains("unwanted")), (6, false));
    assert_has(requests[0].messages_from("user")[0], "<file path=\"notes/my plan.txt\">\n1\tthe plan");
    assert_eq!(last_result(&requests[1]), POINTER);
}

#[test]
fn the_step_list_is_shown_and_kept() {
    let project = Sandbox::new(&[]);
    let steps = json!([{"title": "Look", "status": "done"}, {"title": "Mend", "status": "active"}]);
    let (finished, _) = run(&project, &[TASK], [Turn::call("update_steps", json!({"steps": steps})), done()]);
    assert_has(&finished.stderr, "[x] Look\n  [>] Mend");
    assert_eq!(finished.json()["steps"], steps);
    assert_has(project.run(&["--continue", "run", "/steps"]).stdout, "[>] Mend");
}

#[test]
fn a_pointer_goes_when_its_text_is_dropped_in_the_same_turn() {
    let project = Sandbox::new(&[("a", &long("a")), ("b", &long("b")), ("c", &long("c"))]);
    project.configure(json!({"context_window": 11_000}));
    let (_, results) =
        act(&project, &[], [read("a"), read("b"), read("a").and_call("read_file", json!({"path": "c"}))]);
    assert_each_has(&[results[0].clone(), results[2].clone()], &["dropped to make room"; 2]);
}
