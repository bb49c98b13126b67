//! `purlin git`, against what the real git says.

mod history;

use serde_json::{Value, json};

use super::{assert_contains, each};
use crate::sandbox::Sandbox;

const LINES: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n";

fn repository(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::new(files);
    project.commit();
    project
}

#[track_caller]
fn ask(project: &Sandbox, arguments: &[&str]) -> Value {
    project.run(&[&["--json", "git"], arguments].concat()).exits_with(0).json()
}

#[track_caller]
fn diff(project: &Sandbox, arguments: &[&str]) -> String {
    ask(project, &[&["diff"], arguments].concat())["diff"].as_str().unwrap().to_owned()
}

/// Without the headers that only git writes.
fn git_diff(project: &Sandbox, arguments: &[&str]) -> String {
    let full = project.git(&[&["-c", "core.quotePath=false"], arguments].concat());
    full.split_inclusive('\n').filter(|line| line.starts_with([' ', '+', '-', '@', '\\'])).collect()
}

/// Each change as `PATH STATE`, with whether it is staged and whether it is unstaged.
fn status(project: &Sandbox, options: &[&str]) -> Vec<String> {
    let line = |it: &Value| {
        let mark = |field: &str| if it[field] == true { format!(" {field}") } else { String::new() };
        let [path, state] = ["path", "state"].map(|field| it[field].as_str().unwrap());
        format!("{path} {state}{}{}", mark("staged"), mark("unstaged"))
    };
    ask(project, &[&["status"], options].concat())["changes"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn there_may_be_no_repository_no_commit_or_no_branch() {
    let project = Sandbox::new(&[("a", "1\n")]);
    for command in ["status", "diff", "log", "branches", "stash", "worktrees"] {
        assert_contains(&project.run(&["git", command]).exits_with(1).stderr, "not in a git repository");
    }
    project.git(&["init"]);
    assert_eq!(ask(&project, &["status"])["branch"], "main");
    assert_eq!(diff(&project, &[]), "--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+1\n");
    assert_eq!(ask(&project, &["log"])["commits"], json!([]));
    assert_eq!(ask(&project, &["branches"])["branches"], json!([]));
    assert_eq!(ask(&project, &["worktrees"])["worktrees"][0]["commit"], Value::Null);

    project.commit();
    project.git(&["checkout", "--detach"]);
    assert_eq!(ask(&project, &["status"])["branch"], Value::Null);
    assert_contains(
        &project.run(&["git", "log", "nowhere"]).exits_with(2).stderr,
        "`nowhere` is not a commit: no branch, tag or commit goes by that name",
    );
    project.run(&["git", "diff", "--path", "../home"]).exits_with(1);
}

#[test]
fn the_uncommitted_changes_are_those_of_git_and_asking_writes_nothing() {
    let files = [("crlf", "a\r\nb\r\n"), ("gone", "x\n"), ("old", LINES), ("[id].é", "1\n"), ("i.é", "1\n")];
    let project = repository(&files);
    project.git(&["mv", "old", "new"]);
    project.write("new", LINES.replace("one", "ONE"));
    project.write("crlf", "a\r\nc");
    project.write("[id].é", "2\n");
    project.write("i.é", "3\n");
    project.write("added", "\u{1b}[2J\n");
    project.git(&["add", "added"]);
    std::fs::remove_file(project.root().join("gone")).unwrap();
    let before = project.files();

    let expected = [
        "[id].é modified unstaged",
        "added added staged",
        "crlf modified unstaged",
        "gone deleted unstaged",
        "i.é modified unstaged",
        "new renamed staged unstaged",
    ];
    assert_eq!(status(&project, &[]), expected);
    assert_eq!(diff(&project, &["--path", "[id].é"]), "--- a/[id].é\n+++ b/[id].é\n@@ -1 +1 @@\n-1\n+2\n");
    assert!(diff(&project, &["--path", "new"]).starts_with("--- a/old\n+++ b/new\n@@ -1,4 +1,4 @@\n-one\n"));
    assert_contains(&project.run(&["git", "diff"]).stdout, "+\\u{1b}[2J");
    let ours = diff(&project, &[]);
    ask(&project, &["stash"]);
    assert_eq!(project.files(), before);
    assert_eq!(ours, git_diff(&project, &["diff", "HEAD"]));

    project.commit();
    assert_eq!(diff(&project, &["HEAD"]), ours);
    assert_eq!(ask(&project, &["diff", "HEAD"])["message"], "test");
}

#[test]
fn line_endings_that_git_converts_and_files_that_it_leaves_out_are_no_change() {
    let project =
        repository(&[(".gitattributes", "*.txt text eol=crlf\n"), ("a.txt", "1\r\n2\r\n"), ("far/b", "")]);
    project.git(&["sparse-checkout", "set", "near"]);
    project.write("a.txt", "1\r\n3\r\n");
    assert_eq!(status(&project, &[]), ["a.txt modified unstaged"]);
    assert_eq!(diff(&project, &[]), git_diff(&project, &["diff", "HEAD"]));
}

#[test]
fn what_is_binary_denied_or_past_the_limit_is_named_and_not_shown() {
    let project = repository(&[("a.bin", "\0a"), ("secret", &format!("hidden\n{LINES}"))]);
    project.configure(json!({"permissions": {"paths_deny": ["secret*"]}}));
    project.write("a.bin", "\0b");
    project.git(&["mv", "secret", "public"]);
    project.write("secret2", "hidden\n");
    for name in ["x", "y", "z"] {
        project.write(name, format!("{}\n", name.repeat(600_000)));
    }
    assert_eq!(each(&ask(&project, &["diff"])["notShown"], "path"), ["a.bin", "public", "secret2", "y", "z"]);
    assert_contains(&diff(&project, &["--path", "z"]), "+zzz");
    for arguments in [
        &["diff"][..],
        &["diff", "HEAD"],
        &["diff", "HEAD", "--path", "secret"],
        &["diff", "--path", "public"],
    ] {
        let answer = ask(&project, arguments).to_string();
        assert!(!answer.contains("hidden") && answer.contains("paths_deny"), "{arguments:?}");
    }
    project.run(&["git", "diff", "HEAD:secret"]).exits_with(2);
}

#[test]
fn a_conflict_shows_its_markers() {
    let project = repository(&[("a", "base\n")]);
    for (switch, text) in [(&["switch", "--create", "side"][..], "theirs\n"), (&["switch", "main"], "ours\n")]
    {
        project.git(switch);
        project.write("a", text);
        project.commit();
    }
    project.try_git(&["merge", "side"]).exits_with(1);
    assert_eq!(status(&project, &[]), ["a conflicted unstaged"]);
    assert_eq!(diff(&project, &[]), git_diff(&project, &["diff", "HEAD"]));
}

#[test]
fn a_submodule_is_a_commit_and_a_nested_repository_is_only_named() {
    let project = Sandbox::new(&[("module/a", "1\n")]);
    let commit_in = |folder| project.git(&["-C", folder, "commit", "--allow-empty", "--message=inner"]);
    project.git(&["init", "module"]);
    project.git(&["-C", "module", "add", "a"]);
    commit_in("module");
    project.commit();
    commit_in("module");
    project.git(&["init", "nested"]);
    project.write("nested/b", "");
    assert_eq!(status(&project, &[]), ["module modified unstaged", "nested untracked unstaged"]);
    assert_eq!(diff(&project, &[]), git_diff(&project, &["diff", "HEAD"]));
    assert_eq!(each(&ask(&project, &["diff"])["notShown"], "path"), ["nested"]);
}

#[test]
fn a_project_in_a_folder_of_the_repository_sees_only_that() {
    let project = repository(&[("[app]/a", "1\n"), ("[app]2/b", "1\n"), ("a/c", "1\n")]);
    project.write("[app]2/b", "2\n");
    project.commit();
    ["[app]/a", "[app]/new/d", "[app]2/b", "a/c"].iter().for_each(|path| project.write(path, "3\n"));
    assert_eq!(status(&project, &["--dir", "[app]"]), ["a modified unstaged", "new/d untracked unstaged"]);
    assert_eq!(
        diff(&project, &["--dir", "[app]", "--path", "new"]),
        "--- /dev/null\n+++ b/new/d\n@@ -0,0 +1 @@\n+3\n"
    );
    assert_eq!(diff(&project, &["--dir", "[app]", "HEAD"]), "");
    assert_eq!(each(&ask(&project, &["log", "--dir", "[app]"])["commits"], "id").len(), 1);
}

#[test]
fn a_stash_has_its_untracked_files() {
    let project = repository(&[("b", "1\n")]);
    for text in ["2\n", "3\n"] {
        project.write("a", text);
        project.write("b", text);
        project.git(&["stash", "--include-untracked", "--message", text.trim()]);
    }
    assert_eq!(each(&ask(&project, &["stash"])["stashes"], "title"), ["On main: 3", "On main: 2"]);
    assert_eq!(diff(&project, &["stash@{1}"]), git_diff(&project, &["stash", "show", "-up", "stash@{1}"]));
}

#[test]
fn branches_have_their_upstreams_and_worktrees_their_branches() {
    let project = repository(&[("a", "1\n")]);
    project.git(&["clone", ".", "../clone"]);
    project.git(&["-C", "../clone", "commit", "--allow-empty", "--message=ahead"]);
    project.git(&["-C", "../clone", "branch", "another"]);
    let branches = &ask(&project, &["branches", "--dir", "../clone"])["branches"];
    assert_eq!(each(branches, "name"), ["main", "another", "origin/main"]);
    assert_eq!(branches[0]["upstream"], json!({"name": "origin/main", "ahead": 1, "behind": 0}));

    project.git(&["worktree", "add", "--lock", "../linked"]);
    project.git(&["worktree", "add", "../lost"]);
    std::fs::remove_dir_all(project.root().with_file_name("lost")).unwrap();
    project.write("../linked/a", "2\n");
    assert_eq!(status(&project, &["--dir", "../linked"]), ["a modified unstaged"]);
    assert_eq!(ask(&project, &["branches", "--dir", "../linked"])["branches"][0]["name"], "linked");
    let worktrees = &ask(&project, &["worktrees", "--dir", "../linked"])["worktrees"];
    let listed = project.git(&["worktree", "list", "--porcelain"]);
    assert_eq!(
        each(worktrees, "path"),
        Vec::from_iter(listed.lines().filter_map(|it| it.strip_prefix("worktree ")))
    );
    let facts = |it: &Value| json!([it["branch"], it["current"], it["locked"], it["prunable"]]);
    assert_eq!(
        Value::from_iter(worktrees.as_array().unwrap().iter().map(facts)),
        json!([["main", false, false, false], ["linked", true, true, false], ["lost", false, false, true]])
    );
}
