//! Tasks that the harness carries out with no model. None is reachable from these tests.

use serde_json::json;

use crate::sandbox::Sandbox;

const WRITER: &str = "package web

type Writer interface {
\t// Status returns the code.
\tStatus() int
}

type recorder struct{ code int }

func (r *recorder) Status() int { return r.code }

func New() Writer { return &recorder{} }
";

const CONTEXT: &str = "package web

type Context struct{ Out Writer }

func (c *Context) Status(code int) {}

func logRequest(c *Context) int {
\tc.Status(200)
\treturn c.Out.Status()
}
";

const UNRESOLVABLE: &str = "package web

import \"example.com/absent\"

func probe() int { return absent.Find().Status() }
";

pub fn project() -> Sandbox {
    Sandbox::new(&[
        ("go.mod", "module example.com/web\n\ngo 1.22\n"),
        ("writer.go", WRITER),
        ("context.go", CONTEXT),
    ])
}

/// `Writer.Status` is now `Code`, and `Context.Status` is as it was.
#[track_caller]
pub fn assert_renamed(project: &Sandbox) {
    assert_eq!(project.read("writer.go"), WRITER.replace("Status", "Code"));
    assert_eq!(project.read("context.go"), CONTEXT.replace("Out.Status", "Out.Code"));
}

#[test]
fn a_rename_is_applied_and_then_checked() {
    let project = project();
    let task = "Rename Writer.Status to Code and check with 'grep -q Out.Code context.go'";
    let result = project.run(&["--yes", "--json", task]).exits_with(0).json();

    assert_renamed(&project);
    assert_eq!(result["ok"], true);
    assert_eq!(result["changedFiles"], json!(["context.go", "writer.go"]));
    assert_eq!(result["usage"]["modelCalls"], 0);
    assert_eq!(result["results"].as_array().unwrap().len(), 1);
    assert_eq!(result["results"][0]["applied"], true);
    assert!(result["reply"].as_str().unwrap().ends_with("passed."), "{result}");
}

#[test]
fn the_rename_can_be_spelled_out() {
    let project = project();
    let task = "rename the Status method of the Writer interface to “Code”; apply the plan, then verify with `true`.";
    project.run(&["--yes", task]).exits_with(0);
    assert_renamed(&project);
}

#[test]
fn with_nobody_to_ask_the_preview_is_shown_and_nothing_changes() {
    let project = project();
    let before = project.files();
    let finished = project.run(&["Rename Writer.Status to Code and check with 'touch ran'"]).exits_with(1);

    assert_eq!(project.files(), before);
    assert!(finished.stdout.contains("c.Out.Code()"), "{finished:#?}");
    assert!(finished.stderr.contains("--yes"), "{finished:#?}");
}

#[test]
fn a_preview_changes_nothing_even_with_consent() {
    let project = project();
    let before = project.files();
    let result =
        project.run(&["--yes", "--json", "preview a rename of Writer.Status to Code"]).exits_with(0).json();

    assert_eq!(project.files(), before);
    assert_eq!(result["results"][0]["applied"], false);
    assert_eq!(result["results"][0]["sites"].as_array().unwrap().len(), 4);
}

#[test]
fn a_failed_check_fails_the_task_and_keeps_the_edits() {
    let project = project();
    let task = "rename Writer.Status to Code and check with 'echo $((6 * 7)) errors >&2; exit 5'";
    let result = project.run(&["--yes", "--json", task]).exits_with(1).json();

    assert_renamed(&project);
    assert_eq!(result["flags"], json!(["checkFailed"]));
    assert!(result["error"]["message"].as_str().unwrap().contains("exit code 5"), "{result}");
    assert!(result["reply"].as_str().unwrap().contains("42 errors"), "{result}");
}

#[test]
fn a_doubtful_site_is_left_for_review() {
    let project = project();
    project.write("probe.go", UNRESOLVABLE);
    let result = project.run(&["--yes", "--json", "rename Writer.Status to Code"]).exits_with(3).json();

    assert_renamed(&project);
    assert_eq!(project.read("probe.go"), UNRESOLVABLE);
    assert_eq!(result["flags"], json!(["doubtfulSites"]));
}

#[test]
fn a_use_that_cannot_be_seen_is_left_for_review() {
    let project = project();
    project.write("writer_test.go", "package web\n\nfunc ExampleWriter_Status() {}\n");
    let result = project.run(&["--yes", "--json", "rename (*recorder).Status to Code"]).exits_with(3).json();

    assert_renamed(&project);
    assert!(result["reply"].as_str().unwrap().contains("not complete"), "{result}");
}

#[test]
fn ambiguous_sites_are_edited_on_request() {
    let project = project();
    let probe = "package web\n\ntype Probe struct{}\n\nfunc (Probe) Status() int { return 0 }\n";
    project.write("probe.go", probe);
    project
        .run(&["--yes", "rename Writer.Status to Code; apply the plan, including ambiguous edits."])
        .exits_with(0);

    assert_renamed(&project);
    assert_eq!(project.read("probe.go"), probe.replace("Status", "Code"));
}

#[test]
fn a_refused_rename_says_why_and_runs_no_check() {
    let project = project();
    let before = project.files();
    for (request, reason) in [
        ("rename Status to Code", "Context.Status"),
        ("rename Writer.Statsu to Code", "no symbol matches"),
        ("rename logRequest to New", "writer.go:12"),
        ("rename logRequest to func", "is a Go keyword"),
    ] {
        let task = format!("{request} and check with 'touch ran'");
        let result = project.run(&["--yes", "--json", &task]).exits_with(1).json();
        assert!(result["error"]["message"].as_str().unwrap().contains(reason), "{result}");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn callers_are_listed() {
    let result = project().run(&["--json", "Who calls Writer.Status?"]).exits_with(0).json();
    let sites = result["results"][0]["sites"].as_array().unwrap();
    assert_eq!(sites.len(), 1);
    assert_eq!(sites[0]["enclosing"], "logRequest");
}

#[test]
fn any_other_task_needs_a_model_and_says_how_to_get_one() {
    let project = project();
    let before = project.files();
    for arguments in [
        &["--yes", "rename Writer.Status to Code and update the changelog"][..],
        &["--yes", "--no-direct", "rename Writer.Status to Code"],
    ] {
        let finished = project.run(arguments).exits_with(2);
        assert!(finished.stderr.contains("ollama pull"), "{finished:#?}");
    }
    assert_eq!(project.files(), before);
}
