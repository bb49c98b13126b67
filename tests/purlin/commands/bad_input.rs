//! Mistakes get a clear error and the right exit code, and nothing is lost.

use std::fs::File;

use super::{assert_contains, each, shop};

#[test]
fn usage_errors_exit_with_two_and_are_json_on_request() {
    let shop = shop();
    let mistakes: [(&[&str], &str); 10] = [
        (&["renam"], "'rename'"),
        (&["renam", "Buy", "Order"], "'rename'"),
        (&["index", "--fast"], "--fast"),
        (&["impact", "Buy", "--depth", "deep"], "--depth"),
        (&["impact", "Buy", "--depth", "0"], "--depth"),
        (&["--max-turns", "1.5", "who calls Buy"], "--max-turns"),
        (&["rename", "Buy"], "<NEW>"),
        (&["run", " "], "empty"),
        (&["index", "--dir", "missing"], "missing"),
        (&["index", "--dir", "cart.go"], "cart.go"),
    ];
    for (arguments, hint) in mistakes {
        let for_people = shop.run(arguments).exits_with(2);
        assert_contains(&for_people.stderr, hint);
        assert_eq!(for_people.stdout, "");

        let report = shop.run(&[arguments, &["--json"]].concat()).exits_with(2).json();
        assert_eq!(report["ok"], false);
        assert_contains(report["error"]["message"].as_str().unwrap(), hint);
    }
}

#[test]
fn no_arguments_and_no_input_print_help() {
    assert_contains(&shop().run(&[]).exits_with(0).stdout, "Usage: purlin");
}

#[test]
fn an_unknown_symbol_lists_near_names() {
    let shop = shop();
    assert_contains(&shop.run(&["callers", "Chekout"]).exits_with(1).stderr, "cart.go:4:6");

    let report = shop.run(&["callers", "Chekout", "--json"]).exits_with(1).json();
    assert_eq!(each(&report["error"]["candidates"], "name"), ["Checkout"]);
}

#[test]
fn an_ambiguous_symbol_lists_its_matches_and_is_never_guessed() {
    let shop = shop();
    let before = shop.files();

    let refused = shop.run(&["rename", "Save", "Keep", "--apply"]).exits_with(1);

    assert_contains(&refused.stderr, "Store.Save");
    assert_contains(&refused.stderr, "Draft.Save");
    assert_eq!(shop.files(), before);
}

#[test]
fn an_illegal_or_colliding_name_is_refused_with_the_place() {
    let shop = shop();
    let before = shop.files();
    let names = [
        ("func", "illegal-name", "store.go:"),
        ("a b", "illegal-name", "store.go:"),
        ("Load", "collision", "store.go:12:13"),
    ];
    for (name, kind, place) in names {
        assert_contains(&shop.run(&["rename", "Disk.Save", name]).exits_with(1).stderr, place);

        let report = shop.run(&["rename", "Disk.Save", name, "--apply", "--json"]).exits_with(1).json();
        assert_eq!([&report["ok"], &report["applied"]], [false; 2]);
        assert!(each(&report["conflicts"], "kind").contains(&kind), "{report}");
        assert!(report["error"]["message"].is_string());
    }
    assert_eq!(shop.files(), before);
}

#[test]
fn broken_code_gets_an_answer_that_names_what_was_not_resolved() {
    let shop = shop();
    shop.write("broken.go", "package shop\n\nfunc Broken( {{ ] .Save(\n");

    let answer = shop.run(&["callers", "Store.Save"]).exits_with(0);

    assert_contains(&answer.stdout, "in Checkout");
    assert_contains(&answer.stdout, "Unknown\n  broken.go:3:20");
    assert_contains(&answer.stdout, "Not covered\n  broken.go");
}

#[test]
fn a_file_past_the_size_limit_is_named_and_makes_a_rename_incomplete() {
    let shop = shop();
    File::create(shop.root().join("huge.go")).unwrap().set_len(17 << 20).unwrap();

    let report = shop.run(&["rename", "Buy", "Order", "--json"]).exits_with(0).json();

    assert_eq!(each(&report["coverage"]["gaps"], "path"), ["huge.go"]);
    assert_eq!(report["complete"], false);
}
