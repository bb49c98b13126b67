//! Rules, trust and questions. The shell's corner cases are beside the policy, in `purlin-tools`.

use std::os::unix::fs::symlink;

use super::*;
use crate::terminal::Terminal;

const CONFIG: &str = ".purlin/config.json";

fn with_rules(permissions: Value, files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::new(files);
    project.configure(json!({"permissions": permissions}));
    project
}

#[test]
fn every_part_of_a_line_must_be_allowed_and_nobody_to_ask_means_no() {
    let project = with_rules(json!({"bash_allow": ["echo *"]}), &[]);
    let lines = ["echo a | echo b", "echo; touch x", "echo\ntouch x", "echo $(touch x)", "echo > x"];
    let (result, results) = act(&project, &[], lines.map(bash));
    assert_has(&results[0], "b\n[exit code 0]");
    assert_each_has(&results[1..], &["not approved"; 4]);
    assert_eq!((project.has("x"), &result["flags"]), (false, &json!(["notApproved"])));
}

#[test]
fn deny_beats_allow_yes_and_overdrive() {
    let rules = json!({"bash": "allow", "bash_allow": ["*"], "bash_deny": ["touch *", "git push *"], "write": "deny"});
    for flag in ["--yes", "--overdrive"] {
        let project = with_rules(rules.clone(), &[]);
        let lines = ["cd . && touch x", "env A=1 touch x", "A=1 touch x", "sh -c 'touch x'", "git -C . push"];
        let (result, results) = act(&project, &[flag], lines.map(bash).into_iter().chain([write("x", "")]));
        assert_each_has(&results, &["Error: denied"; 6]);
        assert_eq!((project.has("x"), &result["ok"]), (false, &json!(false)));
    }
}

#[test]
fn a_denied_path_is_out_of_every_tools_reach() {
    let files = [
        ("go.mod", "module m\n"),
        ("a.go", "package m\nfunc Open() {}\n"),
        (".env", "TOPSECRET"),
        ("AGENTS.md", "TOPSECRET"),
    ];
    let project = with_rules(json!({"paths_deny": [".env*", "secrets/**", "agents.md"]}), &files);
    project.write("secrets/b.go", "package secrets\nimport \"m\"\nfunc TOPSECRET() { m.Open() }\n");
    symlink(".env", project.root().join("alias")).unwrap();
    let script = [
        read(".env"),
        read("alias"),
        edit(".env", "TOP", ""),
        bash("cat alias"),
        Turn::call("grep", json!({"pattern": "TOP"})),
        Turn::call("list_files", json!({})),
        Turn::call("search_symbols", json!({"query": "top"})),
        done(),
    ];
    let (_, requests) = run(&project, &["--overdrive", "explain .env and secrets/b.go"], script);

    let results: Vec<_> = requests[7].messages_from("tool").into_iter().map(str::to_owned).collect();
    assert_each_has(&results[..5], &["paths_deny", "paths_deny", "paths_deny", "paths_deny", "No matches"]);
    assert_eq!(results[5], "a.go\ngo.mod\n");
    assert!(!requests[7].body.to_string().contains("TOPSECRET"));

    let plan = project.run(&["--json", "rename", "Open", "Start", "--apply"]).exits_with(3).json();
    assert_eq!(
        (&plan["changedFiles"], &plan["coverage"]["gaps"][0]["path"]),
        (&json!(["a.go"]), &json!("secrets/b.go"))
    );
    assert!(!project.stores("TOPSECRET"));
}

#[test]
fn apply_is_consent_but_not_against_a_deny() {
    let project = with_rules(json!({"edit": "deny"}), &[("a.py", "def old(): pass\n")]);
    assert_has(project.run(&["rename", "old", "new", "--apply"]).exits_with(1).stderr, "permissions.edit");
    assert_has(project.read("a.py"), "old");
}

#[test]
fn purlins_and_gits_own_files_are_asked_about_whatever_was_agreed() {
    let project = with_rules(json!({"write": "allow", "bash": "allow"}), &[]);
    let script =
        [write(CONFIG, "{}"), write("sub/.git/hooks/pre-commit", ""), bash("mkdir .purlin"), write("a", "")];
    assert_each_has(
        &act(&project, &["--yes"], script).1,
        &["even with --yes", "even with --yes", "even with --yes", "Created"],
    );
    assert_eq!(project.files().len(), 1);
}

#[test]
fn only_overdrive_reaches_outside_and_it_says_so() {
    let project = Sandbox::new(&[]);
    project.write("../outside/a", "old\n");
    symlink("../outside", project.root().join("link")).unwrap();
    let script = || {
        [
            read("link/a"),
            edit("../outside/a", "old", "new"),
            Turn::call("grep", json!({"pattern": "new", "path": "link"})),
        ]
    };
    assert_each_has(&act(&project, &["--yes"], script()).1, &["outside the project"; 3]);

    let (finished, requests) = run(
        &project,
        &["--overdrive", TASK],
        script().into_iter().chain([write("../home/config.json", "{}"), done()]),
    );
    assert_has(finished.stderr, "WARNING  OVERDRIVE");
    assert_eq!(requests[3].messages_from("tool")[2], "../outside/a:1:new");
    assert_has(project.run(&["undo"]).stdout, "../outside/a: it is outside the project");
}

#[test]
fn a_cloned_projects_rules_and_hooks_wait_for_trust_and_its_denies_do_not() {
    let config = |hook: &str| {
        json!({"permissions": {"bash": "allow", "bash_deny": ["rm *"]}, "hooks": {"post_task": [{"run": hook}]}}).to_string()
    };
    let project = Sandbox::new(&[(CONFIG, &config("touch hooked"))]);
    let attempt = || run(&project, &[TASK], [bash("rm a"), bash("touch ran"), done()]);

    let (finished, requests) = attempt();
    assert_has(finished.stderr, "purlin trust");
    assert_has(requests[1].messages_from("tool")[0], "bash_deny");
    assert!(!project.has("ran") && !project.has("hooked"));

    assert_has(project.run(&["trust"]).exits_with(0).stdout, "touch hooked");
    attempt();
    assert!(project.has("ran") && project.has("hooked"));

    project.write(CONFIG, config("touch swapped"));
    assert_has(attempt().0.stderr, "has changed since it was trusted");
    assert!(!project.has("swapped"));
}

#[test]
fn invalid_settings_stop_everything_with_file_and_line() {
    let project = Sandbox::new(&[(
        CONFIG,
        "\u{feff}{ // ours\r\n  \"permissions\": {\r\n    \"bash_denny\": [],\r\n  },\r\n}",
    )]);
    let (task, requests) = run(&project, &["--yes", TASK], [done()]);
    for finished in [task, project.run(&["--json", "symbols", "a"])] {
        let message = finished.exits_with(2).json()["error"]["message"].to_string();
        assert_has(message, "config.json:3: unknown key `bash_denny`; did you mean `bash_deny`?");
    }
    assert!(requests.is_empty());
}

#[test]
fn a_prompt_shows_the_change_and_always_is_narrow_and_lasts() {
    let project = Sandbox::new(&[("a", "old\n")]);
    let model =
        ScriptedModel::start([read("a"), write("a", "new\n"), write("b", "made\n"), bash("touch c"), done()]);
    let mut terminal = Terminal::start(with_model(&project, &model, Format::OpenAi).arg(TASK));
    terminal.wait_for("-old").wait_for("+new").wait_for("Overwrite a? [y/N]").press("y\n");
    terminal.wait_for("+made").wait_for("Create b? [y/N]").press("n\n");
    terminal.wait_for("always allow exactly `touch c`, in this project").wait_for("[y/N]").press("a\n");
    assert_eq!((terminal.exit_code(), project.has("b"), project.has("c")), (Some(1), false, true));

    assert_each_has(
        &act(&project, &[], [bash("touch c"), bash("touch c d")]).1,
        &["exit code 0", "not approved"],
    );
    project.run(&["run", "/permissions forget"]).exits_with(0);
    assert_has(&act(&project, &[], [bash("touch c")]).1[0], "not approved");
}

#[test]
fn a_rename_is_asked_about_with_its_counts_and_no_answer_means_no() {
    let project = crate::direct::project();
    let (before, mut editor) = (project.files(), Editor::start(&project));
    editor.call("purlin/run", json!({"task": "rename Writer.Status to Code"}));
    let question = editor.expect("purlin/approval");
    assert_has(question["params"]["title"].to_string(), "4 sites in 2 files");
    editor.answer(&question, json!({"decision": "unanswered"}));
    assert_eq!(event(&mut editor, "finished")["flags"], json!(["notApproved"]));
    assert_eq!(project.files(), before);
}
