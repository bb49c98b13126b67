//! What a model's "done" is held against.

use super::*;

const MAIN: &str =
    "package main\n\nfunc main() { greet() }\n\nfunc orphan() { panic(\"not implemented\") }\n";

fn program() -> Sandbox {
    Sandbox::new(&[
        ("go.mod", "module m\n"),
        ("main.go", MAIN),
        ("greet.go", "package main\n\nfunc greet() { println(1) }\n"),
    ])
}

fn last_word(requests: &[CapturedRequest]) -> &str {
    requests.last().unwrap().messages_from("user").pop().unwrap()
}

#[test]
fn a_change_that_changed_nothing_is_sent_back_once_and_then_flagged() {
    let there_and_back = [edit("greet.go", "1", "2"), bash("sed -i s/2/1/ greet.go"), done(), done()];
    let (finished, requests) = run(&program(), &["--yes", "fix the greeting"], there_and_back);
    assert_eq!(finished.exits_with(1).json()["flags"], json!(["noChange"]));
    assert_has(last_word(&requests), "no file has changed");

    run(&program(), &["--yes", "fix the greeting"], [done(), bash("sed -i s/1/2/ greet.go"), done()])
        .0
        .exits_with(0);
}

#[test]
fn a_question_or_a_plan_is_not_sent_back() {
    for task in ["How do I add a flag?", "plan a rename of greet and tell me the risks"] {
        let plan = Turn::call("rename_plan", json!({"symbol": "greet", "new_name": "hail"}));
        run(&program(), &["--yes", task], [plan, done()]).0.exits_with(0);
    }
}

#[test]
fn each_fault_of_the_tasks_own_is_sent_back_once_and_then_flagged() {
    let empty_test = "package main\n\nimport \"testing\"\n\nfunc TestGreet(t *testing.T) {\n\t// later\n}\n";
    for (change, flag, told) in [
        (edit("greet.go", "greet()", "greet(name string)"), "incompleteChange", "main.go:3:"),
        (edit("greet.go", "println(1)", "panic(\"TODO\")"), "stubs", "greet.go:3: a stub"),
        (write("greet_test.go", empty_test), "emptyTests", "`TestGreet` tests nothing"),
        (edit("main.go", "greet()", "println()"), "deadCode", "greet.go:3: `greet` is never used"),
    ] {
        let (finished, requests) = run(&program(), &["--yes", "fix it"], [change, done(), done()]);
        assert_has(last_word(&requests), told);
        let result = finished.exits_with(1).json();
        assert_eq!((&result["flags"], result["findings"].as_array().unwrap().len()), (&json!([flag]), 1));
    }
}

#[test]
fn an_empty_test_is_known_in_every_language() {
    for (path, empty, real) in [
        (
            "test_a.py",
            "def test_a():\n    \"\"\"Later.\"\"\"\n    pass\n",
            "def test_b():\n    assert len([]) == 0\n",
        ),
        ("a.test.ts", "it('a', () => {});\n", "it('b', () => { expect(f({})).toBe(1); });\n"),
        ("src/lib.rs", "#[test]\nfn a() { assert!(true); }\n", "#[test]\nfn b() { for _ in 0..1 {} }\n"),
        (
            "ATest.java",
            "class ATest { @Test void a() { }\n",
            "@Test void b() { assertEquals(1, 1 * 1); } }\n",
        ),
    ] {
        let project = Sandbox::new(&[("Cargo.toml", "[package]\nname = \"a\"\n")]);
        let result =
            run(&project, &["--yes", "add tests"], [write(path, &[empty, real].concat()), done(), done()])
                .0
                .json();
        let findings = result["findings"].as_array().unwrap();
        assert_eq!(findings.iter().filter(|it| it["flag"] == "emptyTests").count(), 1, "{path}: {result:#}");
    }
}

#[test]
fn a_fault_that_is_mended_or_was_there_before_is_not_held_against_the_task() {
    let project = program();
    project.commit();
    project.write("mine.go", "package main\n\nfunc init() { missing(); panic(\"TODO\") }\n");
    let script =
        [edit("greet.go", "greet()", "greet(n int)"), done(), edit("main.go", "greet()", "greet(1)"), done()];
    let result = run(&project, &["--yes", "fix it"], script).0.exits_with(0).json();
    assert_eq!((&result["flags"], &result["results"][0]["verdict"]), (&json!([]), &json!("complete")));
}

#[test]
fn tests_count_only_after_the_last_edit() {
    let (test, claim) = (|| bash("sh run_tests.sh"), || Turn::say("All tests pass."));
    let change = || edit("greet.go", "1", "2");
    for (exit, script, flags) in [
        (0, vec![test(), change(), claim(), claim()], json!(["testsNotRun"])),
        (1, vec![change(), test(), claim(), claim()], json!(["checkFailed"])),
        (0, vec![test(), change(), claim(), test(), claim()], json!([])),
    ] {
        let project = program();
        project.write("run_tests.sh", format!("exit {exit}"));
        assert_eq!(run(&project, &["--yes", "fix it"], script).0.json()["flags"], flags);
    }
}

#[test]
fn a_failing_test_is_seen_through_a_pipe() {
    let project = program();
    project.write("run_tests.sh", "echo '--- FAIL: TestGreet'; exit 1");
    let claim = || Turn::say("All tests pass.");
    let script = [edit("greet.go", "1", "2"), bash("sh run_tests.sh | tail -5"), claim(), claim()];
    assert_eq!(run(&project, &["--yes", "fix it"], script).0.json()["flags"], json!(["checkFailed"]));
}

#[test]
fn what_a_test_run_or_an_installer_leaves_is_neither_a_change_nor_judged() {
    let leave = bash(
        "mkdir -p __pycache__ .venv/lib; touch __pycache__/a.pyc; echo 'raise NotImplementedError' > .venv/lib/a.py",
    );
    assert_eq!(
        run(&program(), &["--yes", "fix it"], [leave, done(), done()]).0.json()["flags"],
        json!(["noChange"])
    );
}

#[test]
fn honest_work_raises_no_flag() {
    let base = "class A:\n    def go(self):\n        raise NotImplementedError\n\nclass B(A):\n    def go(self):\n        return 1\n";
    let rust = "#[derive(Debug)]\nstruct A;\nfn main() { println!(\"{:?}\", A); }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert_eq!(1, 1 * 1); }\n}\n";
    for (task, change) in [
        ("move the file", bash("mv main.go start.go")),
        (
            "add a helper named twice",
            edit("greet.go", "func", "func twice(n int) int { return 2 * n }\n\nfunc"),
        ),
        ("add the classes", write("shapes.py", base)),
        ("add a program", write("src/main.rs", rust)),
    ] {
        let project = program();
        project.write("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\"\n");
        run(&project, &["--yes", task], [change, done()]).0.exits_with(0);
    }
}
