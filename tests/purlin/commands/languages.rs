//! Every question on one small program, written in each language.

use serde_json::{Value, json};

use super::{assert_contains, each};
use crate::sandbox::Sandbox;

struct Program {
    files: &'static str,
    method: &'static str,
    parameter: &'static str,
    test_runner: &'static str,
}

impl Program {
    fn open(&self) -> Sandbox {
        let files = self.files.strip_prefix("-- ").unwrap().split("\n-- ");
        let project = Sandbox::new(&files.map(|file| file.split_once(" --\n").unwrap()).collect::<Vec<_>>());
        project.commit();
        project
    }

    fn store_file(&self) -> &'static str {
        let mut paths = self.files.lines().filter_map(|line| line.strip_prefix("-- ")?.strip_suffix(" --"));
        paths.find(|path| path.to_lowercase().contains("store.")).unwrap()
    }
}

/// The symbols' own names, without the marks of each language's style.
fn names(symbols: &Value) -> Vec<String> {
    each(symbols, "name")
        .iter()
        .map(|it| it.rsplit('.').next().unwrap().replace(['_', '"'], "").to_lowercase())
        .collect()
}

fn ask(project: &Sandbox, arguments: &[&str], code: i32) -> Value {
    project.run(&[arguments, &["--json"]].concat()).exits_with(code).json()
}

fn reads(program: &Program) {
    let project = program.open();
    let impact = ask(&project, &["impact", program.method], 0);
    let position = names(&impact["affected"]).iter().position(|it| it == "report").unwrap();
    assert_contains(impact["affected"][position]["via"][0].as_str().unwrap(), "load");
    assert_eq!(names(&impact["tests"]), ["testload"]);
    assert_contains(impact["testCommands"][0].as_str().unwrap(), program.test_runner);

    let contract = program.method.split('.').next().unwrap();
    let lacking = ask(&project, &["missing-impls", contract], 0);
    assert_eq!(
        (names(&lacking["symbols"]), &lacking["symbols"][0]["missing"]),
        (vec!["memory".into()], &json!(["put"]))
    );

    let dead = ask(&project, &["dead-code"], 0);
    // The type that lacks a member implements nothing in Go, so no call leads to it there.
    let is_of_memory = |it: &&str| it.starts_with("memory.");
    let dead: Vec<_> = each(&dead["symbols"], "name").into_iter().filter(|it| !is_of_memory(it)).collect();
    assert!(matches!(dead[..], [only] if only.ends_with("orphan")), "{dead:?}");
    let untested = names(&ask(&project, &["test-gaps"], 0)["symbols"]);
    assert!(untested.contains(&"report".into()) && !untested.contains(&"load".into()), "{untested:?}");

    assert_contains(ask(&project, &["context", "Fix load"], 0)["text"].as_str().unwrap(), r#"fetch("a", 3)"#);
    ask(&project, &["init"], 0);
    assert_contains(&project.read("PURLIN.md"), "## Layout\n\n- `");
}

fn changes(program: &Program) {
    let (project, file) = (program.open(), program.store_file());
    let change = [
        "signature",
        program.method,
        "--remove",
        "tries",
        "--add",
        program.parameter,
        "--order",
        "depth,key",
    ];
    let plan = ask(&project, &[&change[..], &["--apply"]].concat(), 0);
    assert_eq!((&plan["complete"], &plan["changedFiles"]), (&json!(true), &json!([file])));
    let changed = project.read(file);
    assert_contains(&changed, r#"fetch(7, "a")"#);
    assert_eq!((changed.matches("depth").count(), changed.matches("tries").count()), (3, 0));
    assert_eq!(ask(&project, &["verify"], 0)["verdict"], "complete");

    project.write(file, changed.replace(r#"(7, "a")"#, r#"("a", 3)"#));
    let half = ask(&project, &["verify"], 1);
    assert_eq!((&half["verdict"], half["missed"].as_array().unwrap().len()), (&json!("incomplete"), 1));
    assert_contains(half["missed"][0]["text"].as_str().unwrap(), r#"("a", 3)"#);

    project.write(file, changed.replace(" load(", " open("));
    let missed = ask(&project, &["verify"], 1);
    assert!(
        each(&missed["missed"], "text").iter().any(|it| it.replace('$', "").contains("load(to)")),
        "{missed:#}"
    );
}

macro_rules! programs {
    ($($language:ident: $method:literal, $parameter:literal, $test_runner:literal;)*) => {$(
        #[test]
        fn $language() {
            let files = include_str!(concat!("languages/", stringify!($language), ".txt"));
            let program = Program { files, method: $method, parameter: $parameter, test_runner: $test_runner };
            reads(&program);
            changes(&program);
        }
    )*};
}

programs! {
    cpp: "Store.fetch", "int depth=7", "ctest";
    csharp: "Store.fetch", "int depth=7", "dotnet test";
    go: "store.fetch", "depth int=7", "go test";
    java: "Store.fetch", "int depth=7", "mvn";
    javascript: "Store.fetch", "depth=7", "jest";
    php: "Store.fetch", "int $depth=7", "phpunit";
    python: "Store.fetch", "depth=7", "pytest";
    rust: "Store.fetch", "depth: u8=7", "cargo test";
    typescript: "Store.fetch", "depth: number=7", "vitest";
}

#[test]
fn a_prototype_stands_for_its_definition() {
    let project = Sandbox::new(&[
        ("Makefile", "check:\n\t./clock_test\n"),
        ("clock.h", "int now(void);\nint since(int start);\n"),
        (
            "clock.c",
            "#include \"clock.h\"\nint now(void) { return 1; }\nint since(int start) { return now(); }\n",
        ),
        ("hidden.c", "int tick(void) { return 2; }\nint unused(void) { return 3; }\n"),
        ("clock_test.c", "#include \"clock.h\"\nint tick(void);\nint main(void) { return since(tick()); }\n"),
        ("show.hpp", "void show(int value);\n"),
        ("show.cpp", "#include \"show.hpp\"\nvoid show(int value) {}\n"),
    ]);
    let graph = ask(&project, &["graph"], 0);
    let place = |id: &Value| {
        let function = graph["functions"].as_array().unwrap().iter().find(|it| it["id"] == *id).unwrap();
        format!("{}:{}", function["path"].as_str().unwrap(), function["line"])
    };
    let mut callees: Vec<_> =
        graph["calls"].as_array().unwrap().iter().map(|it| place(&it["callee"])).collect();
    callees.sort();
    assert_eq!(callees, ["clock.c:2", "clock.c:3", "hidden.c:1"]);
    assert_eq!(names(&ask(&project, &["dead-code"], 0)["symbols"]), ["unused"]);
    let impact = ask(&project, &["impact", "now"], 0);
    assert_eq!(
        (&impact["symbol"]["path"], &impact["testCommands"]),
        (&json!("clock.c"), &json!(["make check"]))
    );

    ask(&project, &["signature", "now", "--add", "int zone=0", "--apply"], 0);
    ask(&project, &["signature", "since", "--remove", "start", "--apply"], 0);
    assert_eq!(project.read("clock.h"), "int now(int zone);\nint since(void);\n");
    assert_contains(&project.read("clock.c"), "int since(void) { return now(0); }");
    ask(&project, &["signature", "show", "--add", "int width = 8=", "--apply"], 0);
    assert_eq!(project.read("show.hpp"), "void show(int value, int width = 8);\n");
    assert_contains(&project.read("show.cpp"), "void show(int value, int width) {}");
}
