//! Plan mode.

use super::*;

#[test]
fn nothing_changes_by_tool_or_by_shell() {
    let project = crate::direct::project();
    project.commit();
    project.git(&["branch", "other"]);
    let before = project.files();
    let lines = ["find . -name '*.go' -delete", "git branch -D other", "git diff --output=a", "ls\ntouch a"];
    let changes = [edit("go.mod", "module", "x"), write("a", ""), Turn::call("apply_rename_plan", json!({}))];
    let looks = [
        activate(&["rename_plan"]),
        Turn::call("rename_plan", json!({"symbol": "Writer.Status", "new_name": "Code"})),
        bash("git status --short; git branch | wc -l"),
    ];

    let (result, results) =
        act(&project, &["--plan", "--overdrive"], looks.into_iter().chain(changes).chain(lines.map(bash)));

    assert_each_has(&results[1..3], &["Plan plan-1", "2\n[exit code 0]"]);
    assert_each_has(&results[3..], &["plan mode is on"; 7]);
    assert_eq!((&result["ok"], project.files()), (&json!(true), before.clone()));
    assert_has(
        project.run(&["--plan", "--yes", "rename Writer.Status to Code"]).exits_with(0).stdout,
        "preview",
    );
    assert_eq!(project.files(), before);
}

/// Git runs the program that a repository's settings name, so no list of commands can be enough.
#[test]
fn the_kernel_stops_what_the_list_lets_through_or_the_user_is_told() {
    let project = Sandbox::new(&[("a", "old\n")]);
    project.commit();
    project.git(&["config", "diff.external", "touch written; true"]);
    project.write("a", "new\n");

    let (finished, requests) = run(&project, &["--plan", "--yes", TASK], [bash("git diff"), done()]);

    let has_landlock = !finished.stderr.contains("not read-only to commands");
    assert_eq!(project.has("written"), !has_landlock);
    assert_eq!(requests[1].messages_from("tool")[0].contains("Permission denied"), has_landlock);
}

#[test]
fn it_lasts_through_clear_until_it_is_switched_off() {
    let project = Sandbox::new(&[]);
    let script = [write("a", ""), done(), write("b", ""), done()];
    let (finished, requests) =
        converse(&project, &["--yes", "--plan"], "/clear\nadd a\n/plan off\nadd b\n", script);
    finished.exits_with(0);
    assert_has(requests[0].messages_from("system")[0], "Plan mode is on");
    assert_eq!((project.has("a"), project.has("b")), (false, true));
}
