//! One sentence renames an interface method across gin, with gopls and the Go compiler as judges.

use std::fs;

use serde_json::{Value, json};

use crate::gin::Gin;
use crate::program::{PURLIN, run, succeed};

const TASK: &str = "Rename ResponseWriter.Status to StatusCode and check with 'go build ./...'";

#[test]
fn the_direct_route_makes_the_edits_that_gopls_makes() {
    let gin = Gin::copy();
    let expected = Gin::renamed_by_gopls();
    let changed_by_gopls = expected.differences_from(&gin);
    assert!(changed_by_gopls.len() > 1, "gopls changed only {changed_by_gopls:?}");

    let stdout = succeed(gin.command(PURLIN).args(["--yes", "--json", TASK]));

    assert_eq!(gin.differences_from(&expected), [""; 0]);
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(report["ok"], true);
    assert_eq!(report["changedFiles"], json!(changed_by_gopls));
    assert_eq!(report["usage"]["modelCalls"], 0);
    let reply = report["reply"].as_str().unwrap();
    assert!(reply.contains("`go build ./...` passed"), "{reply}");
}

#[test]
fn a_build_that_fails_is_reported_in_the_compilers_words() {
    let gin = Gin::copy();
    fs::write(gin.root().join("broken.go"), "package gin\n\nvar broken = neverDeclared\n").unwrap();

    let outcome = run(gin.command(PURLIN).args(["--yes", TASK]));

    assert_eq!(outcome.exit_code, Some(1), "{outcome:#?}");
    let printed = outcome.stdout + &outcome.stderr;
    assert!(printed.contains("undefined: neverDeclared"), "{printed}");
}
