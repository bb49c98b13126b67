//! `purlin git log`.

use super::{LINES, ask, each, repository};
use crate::sandbox::Sandbox;

fn change(project: &Sandbox, path: &str, text: &str) {
    project.write(path, text);
    project.commit();
}

/// Sorted, since commits of the same second have no one order.
#[track_caller]
fn assert_as_git(project: &Sandbox, ours: &[&str], theirs: &[&str]) {
    let (report, listed) =
        (ask(project, &[&["log"], ours].concat()), project.git(&[&["log", "--format=%H"], theirs].concat()));
    let (mut found, mut expected) = (each(&report["commits"], "id"), Vec::from_iter(listed.lines()));
    assert_eq!((found.first(), &report["more"]), (expected.first(), &false.into()));
    found.sort_unstable();
    expected.sort_unstable();
    assert_eq!(found, expected);
}

#[test]
fn a_file_is_followed_through_merges_and_renames() {
    let project = repository(&[("src/[a]", LINES), ("src/a", "decoy\n")]);
    project.git(&["switch", "--create", "side"]);
    change(&project, "src/[a]", &LINES.replace("one", "ONE"));
    project.git(&["switch", "main"]);
    change(&project, "src/a", "changed\n");
    change(&project, "other", "");
    project.git(&["merge", "side", "--no-edit"]);
    assert_as_git(&project, &[], &[]);
    assert_as_git(&project, &["side"], &["side"]);
    assert_as_git(&project, &["--path", "src"], &["src"]);
    assert_as_git(&project, &["--path", "src/[a]"], &[":(literal)src/[a]"]);

    project.git(&["--literal-pathspecs", "mv", "src/[a]", "é"]);
    assert_as_git(&project, &["--path", "é"], &[":(literal)src/[a]"]);
    project.commit();
    change(&project, "é", LINES);
    assert_as_git(&project, &["--path", "é"], &["--follow", "é"]);
    assert_as_git(&project, &["--path", "src/[a]"], &[":(literal)src/[a]"]);
}

#[test]
fn a_limit_and_a_shallow_clone_say_that_there_is_more() {
    let project = repository(&[("a", "1\n")]);
    change(&project, "a", "2\n");
    change(&project, "a", "3\n");
    project.git(&["clone", "--depth=2", "--no-local", ".", "../shallow"]);
    for (options, count, more) in [
        (&["--limit", "2"][..], 2, true),
        (&["--limit", "3", "--path", "a"], 3, false),
        (&["--dir", "../shallow"], 2, true),
        (&["--dir", "../shallow", "--path", "a"], 2, true),
    ] {
        let report = ask(&project, &[&["log"], options].concat());
        assert_eq!(
            (each(&report["commits"], "id").len(), &report["more"]),
            (count, &more.into()),
            "{options:?}"
        );
    }
    let oldest = ask(&project, &["diff", "HEAD~", "--dir", "../shallow"]);
    assert_eq!(oldest["diff"], "--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+2\n");
}
