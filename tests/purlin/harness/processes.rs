//! Programs that go on running, on a real pseudo-terminal.

use super::*;

#[test]
fn a_shell_is_started_typed_into_interrupted_and_stopped() {
    let project = Sandbox::new(&[]);
    let mut user = ToolUser::of(&project);
    let start = json!({"command": "test -t 0 && PS1='ready> ' exec sh -i", "wait_for": "ready>"});
    user.sees("process_start", start, "[process 1: running]");
    user.call(
        "process_write",
        json!({"id": 1, "text": r"n=$((6 * 7)); printf '\033[31mold\rn=%s\n' $n", "wait_for": "n=42"}),
    );
    let next = user
        .call("process_write", json!({"id": 1, "text": "sh -c 'echo a$0; exec cat' $n", "wait_for": "a42"}));
    assert!(!next.contains("n=42") && !next.contains('\x1b'), "{next}");
    user.call("process_write", json!({"id": 1, "text": "\u{3}", "wait_for": "ready>"}));
    user.fails(
        "process_read",
        json!({"id": 1, "wait_for": "never", "seconds": 0}),
        "\"never\" did not appear",
    );
    user.sees("process_list", json!({}), "1 (running): test -t 0");

    user.call("process_write", json!({"id": 1, "text": "exit 7"}));
    user.fails("process_read", json!({"id": 1, "wait_for": "never"}), "[process 1: exit code 7]");
    user.is_refused("process_write", json!({"id": 1, "text": "x"}), "has ended");
    user.is_refused("process_read", json!({"id": 9}), "no process 9");

    user.call("process_start", json!({"command": "trap '' TERM HUP; echo up; cat", "wait_for": "up"}));
    user.sees("process_stop", json!({"id": 2}), "killed by a signal");
    let runtime = user.0.call("purlin/runtime", json!({"process": 1}));
    assert_eq!(each(&runtime["jobs"], "ending"), ["killed by a signal", "exit code 7"]);
    assert_has(runtime["output"].as_str().unwrap(), "\nn=42\n");
}

#[test]
fn what_is_typed_meets_the_rules_even_in_pieces_and_secrets_are_redacted() {
    let project = Sandbox::new(&[("key", "DB_PASSWORD=Zq81hunter2Zq81x\n")]);
    project.configure(json!({"permissions": {"bash_deny": ["rm *"]}}));
    let mut user = ToolUser::of(&project);
    let started = user.call("process_start", json!({"command": "cat key; cat", "wait_for": "PASSWORD"}));
    assert_lacks(started + &user.0.call("purlin/runtime", json!({"process": 1})).to_string(), "hunter2");
    for text in ["rm key", "for i in 1; do rm key", "x\u{15}rm key"] {
        user.is_refused("process_write", json!({"id": 1, "text": text}), "bash_deny");
    }
    user.call("process_write", json!({"id": 1, "text": "def f(x):", "seconds": 0}));
    user.call("process_write", json!({"id": 1, "text": "r", "enter": false, "seconds": 0}));
    user.is_refused("process_write", json!({"id": 1, "text": "m key"}), "bash_deny");

    let start = ["tool", "process_start", "--args", r#"{"command": "touch made"}"#];
    assert_has(project.run(&start).exits_with(1).stderr, "not approved");
    assert_has(project.run(&[&start[..], &["--yes", "--plan"]].concat()).exits_with(1).stderr, "plan mode");
    assert!(!project.has("made"));
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_outlives_a_purlin_that_is_killed() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"mcpServers": {"self": {"command": "sh", "args": ["-c", "sleep 600 & exec \"$0\" mcp serve", env!("CARGO_BIN_EXE_purlin")]}}}));
    let mut user = ToolUser::of(&project);
    let stubborn = "trap '' HUP TERM; set -m; sleep 600 & echo up; sleep 600";
    user.call("process_start", json!({"command": stubborn, "wait_for": "up"}));
    user.call("mcp_connect", json!({"server": "self"}));
    user.kill();
    crate::tool_user::assert_nothing_runs_in(&project);
}

#[test]
fn a_line_that_the_terminal_would_cut_is_refused_unless_the_program_takes_keys_one_by_one() {
    let project = Sandbox::new(&[]);
    let (mut user, line) = (ToolUser::of(&project), "x".repeat(5000));
    user.call("process_start", json!({"command": "echo ready; cat", "wait_for": "ready"}));
    user.is_refused("process_write", json!({"id": 1, "text": line}), "put the text in a file");

    let counting = "stty -icanon -echo; echo ready; head -c 5000 | wc -c";
    user.call("process_start", json!({"command": counting, "wait_for": "ready"}));
    user.sees("process_write", json!({"id": 2, "text": line, "wait_for": "5000"}), "5000");
}
