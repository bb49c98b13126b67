//! The limits on settings, skills, commands, plans, tasks, helpers, schedules, MCP servers and plugins.
#![cfg(unix)]

use std::fs::File;

use serde_json::{Map, json};

use crate::harness::{activate, assert_has, done};
use crate::sandbox::{Finished, Sandbox};
use crate::scripted_model::{CapturedRequest, Format, ScriptedModel, Turn};

const MIB: usize = 1 << 20;

/// With `input` as its lines, and a model that plays `script`.
fn play(
    project: &Sandbox,
    arguments: &[&str],
    input: &str,
    script: Vec<Turn>,
) -> (Finished, Vec<CapturedRequest>) {
    let (model, lines) = (ScriptedModel::start(script), project.home().join("input"));
    std::fs::write(&lines, input).unwrap();
    let mut command = project.capped();
    command
        .args(["--yes", "--model", &model.spec(Format::OpenAi)])
        .args(arguments)
        .stdin(File::open(lines).unwrap());
    (command.output().unwrap().into(), model.requests())
}

#[track_caller]
fn assert_says(project: &Sandbox, arguments: &[&str], code: i32, part: &str) {
    let finished = play(project, arguments, "", vec![done()]).0.exits_with(code);
    assert_has(finished.stdout + &finished.stderr, part);
}

#[test]
fn a_file_of_four_gigabytes_is_refused_unread() {
    for (path, arguments, code, limit) in [
        (".purlin/config.json", &["run", "hello"][..], 2, "1 MiB"),
        ("plan.json", &["plan", "run", "plan.json"], 2, "1 MiB"),
        (".mcp.json", &["mcp"], 0, "1 MiB"),
        (".purlin/plugins/a/purlin-plugin.json", &["plugins"], 0, "1 MiB"),
        (".purlin/skills/a/SKILL.md", &["skills"], 0, "16 MiB"),
        (".purlin/commands/a.md", &["run", "/a"], 2, "16 MiB"),
        ("AGENTS.md", &["run", "hello"], 0, "16 MiB"),
    ] {
        let project = Sandbox::new(&[(path, "")]);
        File::create(project.root().join(path)).unwrap().set_len(4 << 30).unwrap();
        assert_says(&project, arguments, code, limit);
    }
}

#[test]
fn json_is_read_to_its_full_size_and_depth_and_no_deeper() {
    let project = Sandbox::new(&[]);
    let nested = |depth| {
        let value = "[".repeat(depth) + &"]".repeat(depth);
        format!(r#"{{"mcpServers": {{"deep": {{"command": "a", "env": {{"A": {value}}}}}}}}}"#)
    };
    project.write(".purlin/config.json", nested(500) + &" ".repeat(MIB - 2000));
    assert_says(&project, &["mcp"], 0, "deep");
    project.write(".purlin/config.json", nested(500_000));
    assert_says(&project, &["mcp"], 2, "nested too deeply");
}

#[test]
fn a_file_has_at_most_500_servers() {
    let project = Sandbox::new(&[]);
    for (count, said) in [(500, "s499"), (30_000, "it has 30000 servers, and the limit is 500")] {
        let servers: Map<_, _> = (0..count).map(|it| (format!("s{it}"), json!({"command": "a"}))).collect();
        project.write(".mcp.json", json!({"mcpServers": servers}).to_string());
        assert_says(&project, &["mcp"], 0, said);
    }
}

#[test]
fn a_skill_has_36000_bytes_and_its_description_2000() {
    let project = Sandbox::new(&[]);
    for (description, body, said) in [
        (2000, 33_900, "dddd"),
        (2001, 1, "description has over 2000 bytes"),
        (1, 8 * MIB, "the limit is 36000"),
    ] {
        let text = format!("---\ndescription: {}\n---\n{}", "d".repeat(description), "b".repeat(body));
        project.write(".purlin/skills/a/SKILL.md", text);
        assert_says(&project, &["--json", "skills"], 0, said);
    }
}

#[test]
fn a_task_has_a_mebibyte_however_it_comes_about() {
    let project = Sandbox::new(&[(".purlin/commands/echo.md", &"$ARGUMENTS".repeat(100_000))]);
    for input in ["word ".repeat(2 * MIB), format!("/echo {}", "a".repeat(500_000))] {
        let (finished, requests) = play(&project, &[], &input, Vec::new());
        assert_has(finished.exits_with(2).stderr, " 1 MiB");
        assert!(requests.is_empty());
    }
}

#[test]
fn a_word_of_many_marks_is_not_read_once_for_each() {
    let task = format!("explain {}", "(@".repeat(100_000));
    let (finished, requests) = play(&Sandbox::new(&[]), &[], &task, vec![done()]);
    finished.exits_with(0);
    assert_eq!(requests[0].tasks(), [task]);
}

#[test]
fn files_past_the_eighth_and_instructions_past_the_200th_are_said_to_be_left_out() {
    let (project, names) = (Sandbox::new(&[]), Vec::from_iter((0..9).map(|it| format!("f{it}.txt"))));
    names.iter().for_each(|name| project.write(name, "text"));
    (0..201).for_each(|it| project.write(&format!(".cursor/rules/{it:03}.mdc"), format!("Rule {it}.")));
    let (finished, requests) = play(&project, &[&format!("explain {}", names.join(" "))], "", vec![done()]);
    assert_has(&finished.stderr, "only the first 8 files that the task names are attached");
    assert_has(&finished.stderr, "left out from .cursor/rules/200.mdc on");
    assert_eq!(requests[0].tasks()[0].matches("<file path").count(), 8);
    assert_eq!(requests[0].messages_from("system")[0].matches("\nRule ").count(), 200);
}

#[test]
fn helpers_go_five_deep_whatever_the_setting() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"subagents": {"max_depth": 255}}));
    let hand_on = vec![Turn::call("subagent", json!({"task": "delegate this"})); 6];
    let arguments = ["--max-turns", "1000", "delegate this"];
    let (finished, requests) = play(&project, &arguments, "", [hand_on, vec![done(); 6]].concat());
    finished.exits_with(0);
    assert_has(requests[6].messages_from("tool")[0], "counts up to 5");
}

#[test]
fn a_task_has_a_thousand_helpers() {
    // The first node fails for want of git, and blocks the rest.
    let plan = |round: usize| {
        let node = |it: usize| json!({"id": format!("{round}-{it}"), "task": "a", "dependsOn": [format!("{round}-0")]});
        let first = json!({"id": format!("{round}-0"), "task": "a", "mode": "edit"});
        let nodes: Vec<_> = [first].into_iter().chain((1..200).map(node)).collect();
        Turn::call("plan_run", json!({"nodes": nodes}))
    };
    let last = [Turn::call("subagent", json!({"task": "one more"})), done()];
    let script =
        [activate(&["plan_run", "subagent"])].into_iter().chain((0..5).map(plan)).chain(last).collect();
    let (_, requests) = play(&Sandbox::new(&[]), &["see to it"], "", script);
    let told = requests[7].messages_from("tool");
    assert_has(told[5], "[plan-5/4-0: failed]");
    assert_has(told[6], "a task may have 1000 helpers in all");
}

#[test]
fn an_interval_is_from_a_second_to_a_century() {
    let project = Sandbox::new(&[]);
    for (every, code, said) in [
        ("999ms", 2, "a second"),
        ("36526d", 2, "a century"),
        ("1s", 0, "every 1s"),
        ("36525d", 0, "every 876600h"),
    ] {
        assert_says(
            &project,
            &["automations", "create", every, "--every", every, "--command", "true"],
            code,
            said,
        );
    }
}

#[test]
fn a_plugins_or_a_servers_message_past_its_limit_is_refused() {
    let script = r#"while read -r line; do
        id=${line#*\"id\":}
        printf '{"jsonrpc": "2.0", "id": %s, "result": {"a": "' "${id%%,*}"
        head -c 40000000 /dev/zero | tr '\0' x
        echo '"}}'
    done"#;
    let manifest = json!({"command": ["sh", "../../../flood.sh"]}).to_string();
    let project =
        Sandbox::new(&[("flood.sh", script), (".purlin/plugins/flood/purlin-plugin.json", &manifest)]);
    project.configure(json!({"mcpServers": {"flood": {"command": "sh", "args": ["flood.sh"]}}}));
    assert_says(&project, &["plugins", "activate", "flood"], 1, "a message of over 32 MiB");
    assert_says(&project, &["mcp", "connect", "flood"], 1, "16777216");
}
