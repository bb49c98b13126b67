//! Running commands.
#![cfg(unix)]

use super::*;

#[tokio::test]
async fn a_command_runs_in_the_root_with_no_input_and_its_streams_in_order() {
    let project = Project::new(&[("a", "one\n")]);
    let output = project.bash("cat a; echo two >&2; cat; printf three; exit 7").await.unwrap();
    assert_eq!(output, "one\ntwo\nthree\n[exit code 7]");
}

#[tokio::test]
async fn provider_keys_stay_out_of_a_command() {
    let project = Project::new(&[]).with_variable("OPENAI_API_KEY", "key").with_variable("GOFLAGS", "kept");
    assert_eq!(
        project.bash("echo ${OPENAI_API_KEY-unset} $GOFLAGS").await.unwrap(),
        "unset kept\n[exit code 0]"
    );
}

#[tokio::test]
async fn long_output_keeps_its_tail() {
    let output = Project::new(&[]).bash("seq 200000").await.unwrap();
    assert!(output.starts_with("[the first ") && output.ends_with("\n200000\n[exit code 0]"));
    assert!(output.len() < 25_000);
}

#[tokio::test]
async fn a_command_that_never_ends_times_out() {
    let project = Project::new(&[]).with_variable("PURLIN_BASH_TIMEOUT", "1");
    assert!(project.bash("tail -f /dev/null").await.unwrap().starts_with("[timed out after 1s"));
    assert_refused(project.with_variable("PURLIN_BASH_TIMEOUT", "soon").bash("true").await, "whole number");
}

#[tokio::test]
async fn cancelling_ends_the_whole_process_group() {
    let project = Project::new(&[]);
    project.bash("mkfifo pipe").await.unwrap();
    let (pipe, cancel) = (project.place("pipe"), project.cancel.clone());
    let watcher = tokio::task::spawn_blocking(move || {
        // Opening returns once the grandchild holds the other end, and reading once it has died.
        let pipe = fs::File::open(pipe).unwrap();
        cancel.cancel();
        std::io::read_to_string(pipe).unwrap()
    });
    assert_eq!(project.bash("tail -f /dev/null > pipe & wait").await.unwrap(), "[cancelled]");
    assert_eq!(watcher.await.unwrap(), "");
}

#[tokio::test]
async fn a_command_does_not_run_while_our_edits_are_unsaved() {
    let project = Project { editor_can_save: false, ..Project::new(&[("a", "old")]) };
    project.bash("true").await.unwrap();
    project.edit("a", "old", "new").await.unwrap();
    assert_refused(project.bash("touch ran").await, "unsaved edits to a.");
    assert!(!project.place("ran").exists());
}
