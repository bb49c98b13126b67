//! `signature`, `verify`, `test-gaps` and `init` where the easy case ends.

use serde_json::json;

use super::{CART, DOUBTFUL, STORE, assert_contains, each, shop};
use crate::sandbox::Sandbox;

fn committed_shop() -> Sandbox {
    let shop = shop();
    shop.commit();
    shop
}

#[test]
fn a_function_taken_as_a_value_is_listed_and_not_rewritten() {
    let shop = shop();
    shop.write("hook.go", "package shop\n\nvar hook = Checkout\n");
    let plan =
        shop.run(&["signature", "Checkout", "--add", "n int=1", "--apply", "--json"]).exits_with(3).json();
    assert_eq!((each(&plan["unedited"], "path"), &plan["complete"]), (vec!["hook.go"], &json!(false)));
    assert_contains(&shop.read("cart.go"), "Checkout(Disk{}, 1)");
}

#[test]
fn a_change_of_parameters_that_cannot_work_changes_nothing() {
    let shop = shop();
    let before = shop.files();
    for (change, code, reason) in [
        (["--remove", "store"], 1, "store"),
        (["--remove", "nothing"], 2, "nothing"),
        (["--add", "n int"], 2, "="),
        (["--order", "store,store"], 2, "twice"),
    ] {
        let finished = shop.run(&[&["signature", "Checkout", "--apply"], &change[..]].concat());
        assert_contains(&finished.exits_with(code).stderr, reason);
    }
    assert_eq!(shop.files(), before);
}

#[test]
fn doubtful_uses_keep_code_alive() {
    let shop = shop();
    shop.write("old.go", "package shop\n\ntype Old struct{}\n\nfunc (Old) flush() {}\n");
    let dead = || shop.run(&["dead-code", "--json"]).exits_with(0).json();
    assert_eq!(each(&dead()["symbols"], "name"), ["Old.flush"]);
    assert!(each(&dead()["unreferencedExports"], "name").contains(&"Serve"));
    shop.write("use.go", "package shop\n\nfunc Use() { undeclared().flush() }\n");
    assert_eq!(dead()["symbols"], json!([]));
}

#[test]
fn verify_names_the_types_that_lack_a_new_member() {
    let shop = committed_shop();
    shop.write("store.go", STORE.replace("\tSave(item string)\n", "\tSave(item string)\n\tFlush()\n"));
    let report = shop.run(&["verify", "--json"]).exits_with(1).json();
    assert_eq!(each(&report["missed"], "message"), ["`Disk` lacks `Store.Flush`"]);
}

#[test]
fn a_new_body_a_moved_file_and_other_line_endings_change_no_contract() {
    let shop = committed_shop();
    shop.write("store.go", STORE.replace("Load() {}", "Load() { println() }").replace('\n', "\r\n"));
    std::fs::rename(shop.root().join("cart.go"), shop.root().join("basket.go")).unwrap();
    shop.write("notes.md", "Save");
    let report = shop.run(&["verify", "--json"]).exits_with(0).json();
    assert_eq!((&report["verdict"], &report["changes"]), (&json!("complete"), &json!([])));
}

#[test]
fn verify_is_never_complete_about_what_it_cannot_check() {
    for (path, text, is_committed) in [
        ("doubtful.go", DOUBTFUL, true),
        ("broken.go", "package shop\n\nfunc Broken( { x.Save( }\n", true),
        ("binding.rb", "store.Save(1)\n", true),
        ("native.zig", "var changed: u8 = 0;\n", false),
    ] {
        let shop = committed_shop();
        shop.write(path, text);
        if is_committed {
            shop.commit();
        }
        shop.run(&["rename", "Store.Save", "Keep", "--apply"]);
        let report = shop.run(&["verify", "--json"]).exits_with(3).json();
        assert_eq!(report["verdict"], "review");
        assert!(
            [each(&report["review"], "path"), each(&report["unchecked"], "path")].concat().contains(&path),
            "{report:#}"
        );
    }
}

#[test]
fn verify_takes_any_revision_and_a_project_below_the_repository() {
    let repository = Sandbox::new(&[("app/store.go", STORE), ("app/cart.go", CART)]);
    repository.commit();
    repository.write("app/store.go", STORE.replace("(Draft) Save", "(Draft) Keep"));
    repository.commit();
    repository.run(&["--dir", "app", "verify"]).exits_with(0);
    let report =
        repository.run(&["--dir", "app", "verify", "--base", "HEAD~1", "--json"]).exits_with(1).json();
    assert_eq!(each(&report["missed"], "path"), ["cart.go"]);
    assert_contains(&repository.run(&["verify", "--base", "nowhere"]).exits_with(2).stderr, "`nowhere`");
    assert_contains(&shop().run(&["verify"]).exits_with(2).stderr, "git repository");
}

#[test]
fn test_gaps_can_keep_to_the_diff() {
    let shop = committed_shop();
    shop.write("new.go", "package shop\n\nfunc leaf() {}\n\nfunc First() { leaf() }\n");
    let report = shop.run(&["test-gaps", "--changed", "--json"]).exits_with(0).json();
    assert_eq!(each(&report["symbols"], "name"), ["leaf", "First"]);
}

#[test]
fn context_keeps_to_its_budget_and_quotes_only_for_a_change() {
    let shop = shop();
    shop.write("long.go", format!("package shop\n\nfunc Long() {{\n{}}}\n", "\tBuy()\n".repeat(900)));
    let context = |task| shop.run(&["context", task, "--budget", "200", "--json"]).exits_with(0).json();
    let (fix, question) = (context("Fix Long"), context("What does Long do?"));
    assert!(fix["tokens"].as_u64().unwrap() <= 200, "{fix:#}");
    assert_contains(fix["text"].as_str().unwrap(), "\n3\tfunc Long() {\n4\t\tBuy()\n");
    assert_eq!((each(&question["symbols"], "name"), &question["windows"]), (vec!["Long", "Buy"], &json!([])));
}

#[test]
fn init_overwrites_only_when_forced() {
    let shop = shop();
    shop.write("PURLIN.md", "mine");
    shop.run(&["init", "--yes"]).exits_with(1);
    assert_eq!(shop.read("PURLIN.md"), "mine");
    shop.run(&["init", "--force"]).exits_with(0);
    assert_contains(&shop.read("PURLIN.md"), "- Test: `go test ./...`");
}

#[test]
fn sentences_reach_the_same_questions_with_no_model() {
    let shop = committed_shop();
    for (task, kind) in [
        ("what breaks if I change Checkout?", "impact"),
        ("find missing implementations of Store", "missingImpls"),
        ("find dead code", "deadCode"),
        ("which functions have no tests?", "testGaps"),
        ("add a parameter `n int` to Checkout, passing 1", "signature"),
        ("is my change complete?", "verify"),
    ] {
        assert_eq!(shop.run(&[task, "--yes", "--json"]).exits_with(0).json()["results"][0]["kind"], kind);
    }
    shop.write("cart.go", shop.read("cart.go").replace("Disk{}, 1", "Disk{}"));
    shop.run(&["verify my changes"]).exits_with(1);
}
