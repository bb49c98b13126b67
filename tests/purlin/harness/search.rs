//! `purlin search`, and its tool.

use serde_json::json;

use super::{act, answer, assert_has, assert_lacks, each};
use crate::lsp::editor::Editor;
use crate::sandbox::Sandbox;
use crate::scripted_model::{ScriptedModel, Turn};

const GO: &str =
    "package a\n\nfunc other() {}\n\n// It backs off.\nfunc retryHTTPRequest() {\n\tother()\n}\n";

fn found(project: &Sandbox, query: &str) -> Vec<String> {
    let report = answer(project, &["search", "--", query], 0);
    let place =
        |it: &serde_json::Value| format!("{}:{}-{}", it["path"].as_str().unwrap(), it["line"], it["endLine"]);
    report["results"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn declarations_headings_and_other_languages_are_found_by_their_words() {
    let ruby = "def first\n  1\nend\n\ndef parse_invoice_total\n  2\nend\n";
    let project =
        Sandbox::new(&[("a.go", GO), ("b.rb", ruby), ("README.md", "# One\ntext\n\n## Shipping\nBy sea.\n")]);
    for query in ["retrying an http request", "retry_http_request", "RetryHttpRequest", "backs off"] {
        assert_eq!(found(&project, query), ["a.go:5-8"], "{query}");
    }
    assert_eq!(found(&project, "parseInvoice"), ["b.rb:5-7"]);
    assert_eq!(found(&project, "shipping"), ["README.md:4-5"]);
    assert_eq!(found(&project, "other")[0], "a.go:3-3");

    project.write("a.go", format!("\u{feff}{}", GO.replace('\n', "\r\n")));
    assert_eq!(found(&project, "retry"), ["a.go:5-8"]);
    assert_eq!(answer(&project, &["search", "retry", "--path", "b.rb"], 0)["results"], json!([]));
    assert_has(
        project.run(&["search", "retry"]).stdout,
        "a.go:5-8  retryHTTPRequest\n  func retryHTTPRequest() {",
    );
}

#[test]
fn punctuation_is_text_and_bad_input_is_named() {
    let project = Sandbox::new(&[("a.go", GO)]);
    for query in
        ["\"retry", "retry*", "NOT retry", "retry AND nothing", "NEAR(retry", "body:retry", "-retry ^{"]
    {
        assert_eq!(found(&project, query), ["a.go:5-8"], "{query}");
    }
    assert_eq!(found(&project, "\"*()"), [""; 0]);
    for (arguments, code, fault) in [
        (&[" "][..], 2, "empty"),
        (&[&"a ".repeat(6000)], 2, "at most 10000 bytes"),
        (&["a", "--path", "nowhere"], 2, "does not exist"),
        (&["a", "--path", ".."], 1, "outside"),
    ] {
        assert_has(answer(&project, &[&["search"], arguments].concat(), code)["error"].to_string(), fault);
    }
}

#[test]
fn the_index_follows_the_disk_and_outlives_damage() {
    let project = Sandbox::new(&[("a.txt", "alpha"), ("b.txt", "beta")]);
    assert_eq!(found(&project, "alpha beta").len(), 2);
    project.write("a.txt", "gamma");
    std::fs::remove_file(project.root().join("b.txt")).unwrap();
    assert_eq!((found(&project, "alpha beta").len(), found(&project, "gamma").len()), (0, 1));

    for file in project.home().join("cache/search").read_dir().unwrap() {
        std::fs::write(file.unwrap().path(), "no database at all, and long enough to be looked at").unwrap();
    }
    assert_eq!(found(&project, "gamma").len(), 1);
    project.write("wide.txt", b"\xff\xfeg\0");
    assert_has(answer(&project, &["search", "gamma"], 0)["coverage"]["gaps"].to_string(), "UTF-16");
}

#[test]
fn unsaved_text_is_found_in_its_editor_and_nowhere_else() {
    let project = Sandbox::new(&[("a.txt", "alpha\n")]);
    let mut editor = Editor::start(&project);
    let count = |editor: &mut Editor, query| {
        editor.call("purlin/search", json!({"query": query}))["results"].as_array().unwrap().len()
    };
    assert_eq!(count(&mut editor, "alpha"), 1);
    editor.open("a.txt", "zanzibar\n");
    assert_eq!((count(&mut editor, "alpha"), count(&mut editor, "zanzibar")), (0, 1));
    assert!(found(&project, "zanzibar").is_empty() && !project.stores("zanzibar"));
    editor.close("a.txt");
    assert_eq!((count(&mut editor, "alpha"), count(&mut editor, "zanzibar")), (1, 0));
}

#[test]
fn an_ignored_file_stays_out_while_it_is_open() {
    let project = Sandbox::new(&[(".gitignore", "local.yaml\n"), ("local.yaml", "zanzibar\n")]);
    project.commit();
    let mut editor = Editor::start(&project);
    editor.open("local.yaml", "zanzibar\n");
    editor.open("new.txt", "zanzibar\n");
    assert_eq!(
        each(&editor.call("purlin/search", json!({"query": "zanzibar"}))["results"], "path"),
        ["new.txt"]
    );
    assert!(!project.stores("zanzibar"));
}

#[test]
fn denied_files_credentials_and_secrets_are_never_indexed() {
    let code = "db_password = \"swordfish\"\nzebra = 1\n";
    let project = Sandbox::new(&[
        (".env", "zebra=quokka"),
        ("key.pem", "zebra quokka"),
        ("a.py", code),
        ("private/b.md", "zebra"),
    ]);
    std::os::unix::fs::symlink(".env", project.root().join("link.txt")).unwrap();
    assert_eq!(found(&project, "zebra").len(), 2);
    project.configure(json!({"permissions": {"paths_deny": ["private/**"]}}));
    let report = answer(&project, &["search", "zebra password"], 0);
    assert_eq!((each(&report["results"], "path"), &report["withheld"]), (vec!["a.py"], &json!(3)));
    assert_lacks(report.to_string(), "swordfish");
    assert!(
        found(&project, "swordfish quokka").is_empty()
            && !project.stores("quokka")
            && !project.stores("wordfish")
    );

    let (_, results) = act(&project, &[], [Turn::call("search", json!({"query": "password"}))]);
    assert_has(&results[0], "a.py:1-2\n1\tdb_password = \"[REDACTED:password]\"");
}

#[test]
fn embeddings_find_what_words_cannot_and_are_made_once() {
    let model = ScriptedModel::start([]);
    for spec in ["ollama:any".to_owned(), format!("oai:http://{}/v1#any", model.host())] {
        let project = Sandbox::new(&[("a.txt", "bread"), ("b.txt", "a car\npassword = \"swordfish\"")]);
        project
            .configure(json!({"search": {"embeddings": spec}, "models": {"urls": {"ollama": model.host()}}}));
        let best = || {
            let output =
                project.command().env_remove("OLLAMA_HOST").args(["--json", "search", "automobile"]).output();
            crate::sandbox::Finished::from(output.unwrap()).json()["results"][0]["path"].clone()
        };
        assert_eq!(best(), "b.txt");
        assert_eq!(
            model.take_embedded(),
            ["automobile", "bread", "a car password = \"[REDACTED:password]\""]
        );
        std::fs::rename(project.root().join("b.txt"), project.root().join("c.txt")).unwrap();
        assert_eq!((best(), model.take_embedded()), (json!("c.txt"), vec!["automobile".to_owned()]));
    }
}

#[test]
fn a_server_that_is_down_is_named_and_a_project_cannot_choose_one_untrusted() {
    let project = Sandbox::new(&[("a.go", GO)]);
    project.write(".purlin/config.json", r#"{"search": {"embeddings": "oai:http://127.0.0.1:0#mini"}}"#);
    assert_has(answer(&project, &["search", "retry"], 0)["warnings"].to_string(), "is not trusted");
    project.run(&["trust"]).exits_with(0);
    let finished = project.run(&["search", "retry"]).exits_with(0);
    assert!(finished.stdout.starts_with("a.go:5-8"), "{finished:?}");
    assert_has(finished.stderr, "oai:http://127.0.0.1:0#mini: cannot reach http://127.0.0.1:0");
    let (finished, _) = super::run(&project, &["how do retries work?"], [super::done()]);
    assert_has(finished.exits_with(0).stderr, "by words alone");
}
