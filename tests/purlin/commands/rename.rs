//! Previewing and applying a rename.

use std::fs;

use serde_json::json;

use super::{CART, DOUBTFUL, STORE, assert_contains, each, shop};
use crate::sandbox::Finished;

#[test]
fn a_preview_shows_sites_diff_mentions_and_doubts_and_changes_nothing() {
    let shop = shop();
    shop.write("mystery.go", DOUBTFUL);
    let before = shop.files();

    let preview = shop.run(&["rename", "Store.Save", "Keep"]).exits_with(0);

    assert_eq!(preview.stdout, include_str!("rename_preview.txt"));
    assert_eq!(shop.files(), before);
}

#[test]
fn apply_edits_the_family_and_leaves_its_namesakes() {
    let shop = shop();

    let report = shop.run(&["rename", "Store.Save", "Keep", "--apply", "--json"]).exits_with(0).json();

    assert_eq!(shop.read("store.go"), STORE.replace("Save(item", "Keep(item").replace("// Save", "// Keep"));
    assert_eq!(shop.read("cart.go"), CART.replace("store.Save", "store.Keep"));
    assert_eq!([&report["ok"], &report["applied"], &report["complete"]], [true; 3]);
    assert_eq!((&report["newName"], &report["excluded"]), (&json!("Keep"), &json!(2)));
    assert_eq!(report["changedFiles"], json!(["cart.go", "store.go"]));
    assert_eq!(shop.files().len(), 4);
}

#[test]
fn a_relative_home_does_not_follow_dir_into_the_project() {
    let shop = shop();
    let mut command = shop.command();
    command.current_dir(shop.home()).env("PURLIN_HOME", "mine");
    command.args(["--dir", "../project", "rename", "Buy", "Order", "--apply"]);

    Finished::from(command.output().unwrap()).exits_with(0);

    assert!(shop.home().join("mine").is_dir());
    assert_eq!(shop.files().len(), 4);
}

#[test]
fn a_doubtful_site_is_left_alone_and_exits_with_three() {
    let shop = shop();
    shop.write("mystery.go", DOUBTFUL);

    let report = shop.run(&["rename", "Store.Save", "Keep", "--apply", "--json"]).exits_with(3).json();

    assert_eq!([&report["ok"], &report["applied"], &report["complete"]], [true, true, false]);
    assert!(each(&report["sites"], "verdict").contains(&"unknown"));
    assert_eq!(shop.read("mystery.go"), DOUBTFUL);
    assert_contains(&shop.read("cart.go"), "store.Keep");
}

#[test]
fn crlf_a_byte_order_mark_and_latin1_give_the_same_sites_and_survive() {
    let dressed = |text: &str| {
        [b"\xef\xbb\xbf", text.replace('\n', "\r\n").as_bytes(), b"// caf\xe9, and no final newline"].concat()
    };
    let (clean, shop) = (shop(), shop());
    shop.write("cart.go", dressed(CART));
    let rename = ["rename", "Store.Save", "Keep", "--apply", "--json"];

    let report = shop.run(&rename).exits_with(0).json();

    assert_eq!(report["sites"], clean.run(&rename).json()["sites"]);
    assert_eq!(fs::read(shop.root().join("cart.go")).unwrap(), dressed(&clean.read("cart.go")));
}

#[test]
fn one_file_that_cannot_be_written_stops_them_all() {
    let shop = shop();
    let store = shop.root().join("store.go");
    let mut permissions = fs::metadata(&store).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&store, permissions).unwrap();
    let before = shop.files();

    let refused = shop.run(&["rename", "Store.Save", "Keep", "--apply"]).exits_with(1);

    assert_contains(&refused.stderr, "store.go is read-only");
    assert_eq!(shop.files(), before);
}
