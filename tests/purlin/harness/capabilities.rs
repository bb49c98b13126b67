//! The kernel, priming, activation, and calling a tool from the command line.

use serde_json::json;

use super::{
    TASK, act, activate, answer, assert_each_has, assert_has, converse, done, each, first_request, run,
};
use crate::sandbox::Sandbox;
use crate::scripted_model::Turn;

#[test]
fn a_run_starts_with_the_kernel_and_only_an_active_tool_can_be_called() {
    let project = Sandbox::new(&[]);
    let list = || Turn::call("memory_list", json!({}));
    let search = Turn::call("capability_search", json!({"query": "titles of saved notes"}));
    let both = activate(&["memory_list", "memory_lsit"]).and_call("memory_list", json!({}));
    let (_, requests) = run(&project, &[TASK], [list(), search, both, done()]);

    let tools = answer(&project, &["tools"], 0)["tools"].take();
    let mut kernel: Vec<_> = tools
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["kernel"] == true)
        .map(|it| it["name"].as_str().unwrap())
        .collect();
    let mut offered = requests[2].offered_tools();
    assert_eq!(requests[3].offered_tools(), [&offered[..], &["memory_list"]].concat());
    kernel.sort_unstable();
    offered.sort_unstable();
    assert_eq!(offered, kernel);
    let results: Vec<_> = requests[3].messages_from("tool").into_iter().map(str::to_owned).collect();
    assert_each_has(
        &results,
        &[
            "is not active",
            "memory_list (tool, reads, low risk)",
            "did you mean `memory_list`?",
            "There are no notes",
        ],
    );
    assert_eq!(answer(&project, &["tools", "memory_list"], 0)["tools"][0]["uses"], 1);
}

#[test]
fn a_tasks_words_prime_tools_which_stay_until_the_conversation_is_cleared() {
    let lines = "Read https://docs.test/a\nand then?\n/clear\nand now?\n";
    let (_, requests) = converse(&Sandbox::new(&[]), &[], lines, [done(), done(), done()]);
    let offered: Vec<_> = requests.iter().map(|it| it.offered_tools().contains(&"web_fetch")).collect();
    assert_eq!(offered, [true, true, false]);
}

#[test]
fn five_thousand_skills_make_no_request_larger_and_each_can_be_found() {
    let project = Sandbox::new(&[]);
    let sizes =
        || ["hello", "Why is the sky blue?"].map(|task| first_request(&project, &["run", task]).len());
    let before = sizes();
    for number in 0..5000 {
        let folder = project.home().join(format!("skills/chore-{number}"));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(
            folder.join("SKILL.md"),
            format!("---\ndescription: Polish widget {number}\n---\nRub."),
        )
        .unwrap();
    }
    assert_eq!(sizes(), before);
    assert_eq!(first_request(&project, &["Can you polish a widget?"]).matches("chore-").count(), 3);
    let (_, results) = act(&project, &[], [Turn::call("capability_search", json!({"query": "widget 4321"}))]);
    assert!(
        results[0].starts_with("chore-4321 (skill)") && results[0].lines().count() == 8,
        "{}",
        results[0]
    );
}

#[test]
fn labels_follow_what_a_tool_can_do() {
    let tools = answer(&Sandbox::new(&[]), &["tools"], 0)["tools"].take();
    let with = |field: &str, value: serde_json::Value| {
        let matching: Vec<_> =
            tools.as_array().unwrap().iter().filter(|it| it[field] == value).cloned().collect();
        each(&json!(matching), "name").join(" ")
    };
    let (writing, high) = (with("readOnly", json!(false)), with("risk", json!("high")));
    assert_has(
        &writing,
        "edit_file write_file bash apply_rename_plan init_project memory_save memory_delete memory_tidy",
    );
    for name in
        ["delete_file", "git_commit", "sqlite_execute", "process_write", "browser_click", "plugin_install"]
    {
        assert_has(&writing, name);
    }
    for name in ["bash", "git_commit", "process_start", "plugin_install"] {
        assert_has(&high, name);
    }
    ["file_stat", "git_log", "sqlite_query"]
        .iter()
        .for_each(|name| assert!(!format!("{writing} {high}").contains(name)));
    assert_has(with("risk", json!("medium")), "web_fetch");
}

#[test]
fn a_tool_that_the_user_calls_passes_the_gate_and_can_be_undone() {
    let project = Sandbox::new(&[("a.go", "package a\n\nfunc f() {}\n"), ("private", "")]);
    project.configure(json!({"permissions": {"paths_deny": ["private"]}}));
    let call = |name, arguments, more: &[&str], code| {
        answer(&project, &[&["tool", name, "--args", arguments], more].concat(), code)
    };
    assert_eq!(
        call("read_file", r#"{"path": "a.go", "limit": 1}"#, &[], 0)["result"]
            .as_str()
            .unwrap()
            .lines()
            .next(),
        Some("1\tpackage a")
    );
    assert_eq!(call("search_symbols", r#"{"query": "f"}"#, &[], 0)["results"][0]["symbols"][0]["line"], 3);
    let write = r#"{"path": "b", "content": "x"}"#;
    for (name, arguments, more, code, fault) in [
        ("write_file", write, &[][..], 1, "not approved"),
        ("write_file", write, &["--yes", "--plan"], 1, "plan mode"),
        ("read_file", r#"{"path": "private"}"#, &["--yes"], 1, "paths_deny"),
        ("bash", r#"{"command": "exit 3"}"#, &["--yes"], 1, "exit code 3"),
        ("read_file", "{}", &[], 2, "missing field `path`"),
        ("read_file", r#"["a.go"]"#, &[], 2, "a JSON object"),
        ("read_file", "{", &[], 2, "not JSON"),
        ("nothing", "{}", &[], 2, "there is no tool"),
    ] {
        assert_has(call(name, arguments, more, code)["error"].to_string(), fault);
    }
    assert_eq!(call("write_file", write, &["--yes"], 0)["changedFiles"], json!(["b"]));
    project.run(&["undo"]).exits_with(0);
    assert!(!project.has("b"));
    assert_eq!(answer(&project, &["sessions"], 0)["sessions"], json!([]));
}
