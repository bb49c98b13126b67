//! The user's hooks, and `shale`.

use super::*;

#[test]
fn a_blocking_hook_sees_each_command_and_its_output_goes_to_the_model() {
    let project = Sandbox::new(&[]);
    let guard = json!({"match": "touch deploy*", "run": "echo \"not $PURLIN_COMMAND\"; false", "block_on_fail": true});
    project.configure(json!({"hooks": {"pre_bash": [guard, {"match": "ls", "run": "echo careful; false"}]}}));
    let lines = ["cd . && env A=1 touch deployed $(touch spliced)", "sh -c 'touch deploy'", "ls"];

    let (_, results) = act(&project, &["--yes"], lines.map(bash));

    assert_each_has(
        &results,
        &["not cd . && env A=1 touch deployed $(touch spliced)", "not sh -c", "[exit code 0]\nWarning"],
    );
    assert!(project.files().is_empty());
}

#[test]
fn file_hooks_get_the_name_as_data_and_a_failure_is_a_warning() {
    let project = Sandbox::new(&[("a.txt", "old\n")]);
    project.configure(json!({"hooks": {
        "post_edit": [{"match": "*.txt", "run": "echo tidy >> \"$PURLIN_FILE\""}, {"match": "*.go", "run": "touch wrong"}],
        "post_write": [{"run": "echo \"${PURLIN_FILE#$PURLIN_ROOT/}\"; exit 3"}],
        "post_task": [{"run": "touch ended"}],
    }}));
    let script = [
        read("a.txt"),
        edit("a.txt", "old", "new"),
        edit("a.txt", "new", "newer"),
        write("$(touch x).md", ""),
    ];

    let (result, results) = act(&project, &["--yes"], script);

    assert_each_has(
        &results[1..],
        &["A hook then changed a.txt", "Edited", "failed (exit code 3): $(touch x).md"],
    );
    assert_eq!(
        (&result["ok"], &result["changedFiles"]),
        (&json!(true), &json!(["$(touch x).md", "a.txt", "ended"]))
    );
    project.run(&["undo"]).exits_with(0);
    assert_eq!((project.files().len(), project.read("a.txt").as_str()), (1, "old\n"));
}

#[test]
fn shale_hears_of_each_call_but_of_no_content_and_may_fail() {
    let project = Sandbox::new(&[]);
    let programs = project.install("shale", "echo \"$1|$2\" >> ../heard; exit 1");
    let model = ScriptedModel::start([write("a", "content"), bash("echo content > b"), done()]);
    let mut command = with_model(&project, &model, Format::OpenAi);
    command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));

    Finished::from(command.args(["--yes", "use DB_PASSWORD=hunter2 here"]).output().unwrap()).exits_with(0);

    let heard = "intent|use DB_PASSWORD=[REDACTED:password] here\nnote|write_file a\nnote|bash echo\ndone|\n";
    assert_eq!(project.read("../heard"), heard);
}
