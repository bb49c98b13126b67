//! What a model is given unasked, and `why`.

use serde_json::json;

use super::{answer, assert_has, assert_lacks, converse, done, first_request, run};
use crate::sandbox::Sandbox;
use crate::scripted_model::Turn;

const TASK: &str = "How is the invoice total rounded?";

fn shop() -> Sandbox {
    let project = Sandbox::new(&[
        ("go.mod", "module shop\n"),
        (
            "invoice.go",
            "package shop\n\nfunc roundInvoiceTotal(cents int) int {\n\treturn cents / 5 * 5\n}\n",
        ),
        ("hello.go", "package shop\n\nfunc hello() string { return \"hello there, total stranger\" }\n"),
        ("mail.go", "package shop\n\nfunc send() {}\n"),
        (".env", "INVOICE_TOTAL=rounded"),
    ]);
    project.commit();
    project
}

#[test]
fn a_task_gets_the_source_that_bears_on_it_and_why_says_how_each_file_fared() {
    let project = shop();
    assert_has(answer(&project, &["why"], 1)["error"].to_string(), "no task has gone to a model");
    project.write("new.txt", "");
    let request = first_request(&project, &[TASK]);
    for part in [
        r"4\treturn cents / 5 * 5",
        "module shop",
        "Git, on main. Uncommitted: ? new.txt",
        "- test",
        "./: go.mod, hello.go",
    ] {
        assert_has(&request, &part.replace(r"\t", r"\t\t"));
    }
    assert_lacks(&request, "stranger");
    assert_lacks(&request, "INVOICE_TOTAL");

    for (path, reason) in [
        ("invoice.go", "✓ included invoice.go:3-5 roundInvoiceTotal"),
        ("./hello.go", "it has only 1 of the task's 3 words"),
        ("mail.go", "not among the best results"),
        (".env", "may hold credentials"),
    ] {
        assert_has(project.run(&["why", path]).exits_with(0).stdout, reason);
    }
    assert_has(
        answer(&project, &["--continue", "run", "/why"], 0)["reply"].to_string(),
        "reserve: 8000 for the reply",
    );
}

#[test]
fn a_greeting_gets_no_source_and_stays_small_whatever_the_project() {
    let project = shop();
    project.write("AGENTS.md", "Always say please.\n".repeat(2000));
    let (finished, requests) = run(&project, &["hello there!"], [done()]);
    assert_eq!(requests[0].messages_from("user"), ["hello there!"]);
    assert_has(requests[0].messages_from("system")[0], "Always say please.");
    assert_lacks(finished.stderr, "too long");
    assert!(requests[0].body["tools"].to_string().len() < 8000);
    // Tokenizers take over 3.6 bytes of such JSON at a time.
    assert!(requests[0].body.to_string().len() < 9000, "{}", requests[0].body.to_string().len());
    assert_has(project.run(&["why", "hello.go"]).stdout, "the task is a greeting");
}

#[test]
fn the_budget_follows_the_window_and_no_share_is_overspent() {
    let project = shop();
    for number in 0..40 {
        project.write(&format!("more/{number}.txt"), format!("invoice total rounded {number}\n").repeat(40));
    }
    let used = |window: u32| {
        project.configure(json!({"context_window": window}));
        first_request(&project, &[TASK]);
        let report = answer(&project, &["why"], 0);
        let shares = report["shares"].as_array().unwrap();
        assert!(
            shares.iter().all(|it| it["budget"].is_null() || it["used"].as_u64() <= it["budget"].as_u64()),
            "{report:#}"
        );
        shares.iter().find(|it| it["part"] == "source").unwrap()["used"].as_u64().unwrap()
    };
    let (small, large) = (used(4096), used(100_000));
    assert!(0 < small && small < large, "{small} {large}");
}

#[test]
fn nothing_is_sent_twice_and_the_earlier_request_stays_as_it_was() {
    let project = shop();
    let (_, requests) =
        converse(&project, &[], &format!("{TASK}\nIs the invoice total rounded down?\n"), [done(), done()]);
    assert_eq!(requests[1].body.to_string().matches("cents / 5").count(), 1);
    assert_eq!(requests[1].messages_from("user")[1], "Is the invoice total rounded down?");
    assert_eq!(
        requests[1].body["messages"].as_array().unwrap()[..2],
        requests[0].body["messages"].as_array().unwrap()[..]
    );
    assert_eq!(
        first_request(&project, &["How does invoice.go round the total?"]).matches("cents / 5").count(),
        1
    );
}

#[test]
fn what_a_later_task_has_overruled_is_sent_again() {
    let project = shop();
    let (first, text) = ("Git, on main. Uncommitted: nothing", project.read("mail.go"));
    first_request(&project, &[TASK]);
    project.write("mail.go", "package shop\n");
    first_request(&project, &["--continue", TASK]);
    project.write("mail.go", text);
    assert_eq!(first_request(&project, &["--continue", TASK]).matches(first).count(), 2);
}

#[test]
fn what_compaction_takes_is_given_again() {
    let project = shop();
    project.configure(json!({"context_window": 8000}));
    run(&project, &[TASK], [Turn::say(&"At length. ".repeat(2000))]);
    let request = first_request(&project, &["--continue", TASK]);
    assert!(request.len() < 20_000);
    assert_has(request, "cents / 5");
}

#[test]
fn a_named_declaration_keeps_no_other_of_its_file_out() {
    let project = shop();
    project.write("invoice.go", project.read("invoice.go") + &"\n".repeat(80) + "func stamp() {}\n");
    let request = first_request(&project, &["Does @stamp know how the invoice total is rounded?"]);
    assert_eq!([request.matches("func stamp").count(), request.matches("cents / 5").count()], [1, 1]);
}

#[test]
fn one_word_of_a_longer_task_brings_a_function_only_if_it_is_spelled_as_a_name() {
    let project = Sandbox::new(&[("a.go", "package a\n\nfunc Publish() { quokka() }\n")]);
    assert_lacks(first_request(&project, &["Publish the weekly digest on Monday morning?"]), "quokka");
    assert_has(first_request(&project, &["Is Publish slow on a Monday morning?"]), "quokka");
}

#[test]
fn files_with_the_same_words_differ_by_their_role_and_by_being_worked_on() {
    let project = Sandbox::new(&[
        ("a.txt", "invoice total"),
        ("b.txt", "invoice total"),
        ("test/c.txt", "invoice total"),
    ]);
    project.commit();
    project.write("b.txt", "invoice total.");
    first_request(&project, &[TASK]);
    let report = answer(&project, &["why"], 0);
    let score = |path: &str, signal: &str| {
        let mut all = report["candidates"].as_array().unwrap().iter();
        all.find(|it| it["path"] == path).unwrap()["score"][signal].as_f64().unwrap()
    };
    assert!(
        score("b.txt", "provenance") > score("a.txt", "provenance")
            && score("a.txt", "role") > score("test/c.txt", "role")
    );
}

#[test]
fn a_projects_own_command_keeps_its_name() {
    let project = Sandbox::new(&[(".purlin/commands/why.md", "Say why not.")]);
    assert_has(first_request(&project, &["run", "/why"]), "Say why not.");
}
