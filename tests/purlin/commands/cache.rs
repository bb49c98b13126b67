//! The cache saves time, and never changes an answer.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::{CART, each, shop};
use crate::sandbox::{Finished, Sandbox};

const CALLERS: [&str; 3] = ["callers", "Checkout", "--json"];

/// The cache takes no notes on a file that was written a moment ago.
fn backdate(shop: &Sandbox) {
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    for path in shop.files().keys() {
        File::open(path).unwrap().set_modified(long_ago).unwrap();
    }
}

fn indexed_shop() -> (Sandbox, PathBuf) {
    let shop = shop();
    backdate(&shop);
    shop.run(&["index"]).exits_with(0);
    let cache = fs::read_dir(shop.home().join("cache/graph")).unwrap().next().unwrap().unwrap().path();
    (shop, cache)
}

fn callers(shop: &Sandbox) -> Value {
    let finished = shop.run(&CALLERS).exits_with(0);
    assert_eq!(finished.stderr, "");
    finished.json()
}

#[test]
fn a_damaged_cache_is_rebuilt_without_a_word() {
    let expected = callers(&shop());
    let damages: [fn(&mut Vec<u8>); 4] = [
        |_| {},
        |bytes| bytes.fill(0xAB),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(20_000).step_by(97).for_each(|byte| *byte ^= 0x55),
    ];
    for damage in damages {
        let (shop, cache) = indexed_shop();
        let mut bytes = fs::read(&cache).unwrap();
        damage(&mut bytes);
        fs::write(&cache, bytes).unwrap();
        assert_eq!([callers(&shop), callers(&shop)], [expected.clone(), expected.clone()]);
    }
}

#[test]
fn a_file_that_changed_behind_the_same_size_and_time_is_read_again() {
    let (shop, _) = indexed_shop();
    shop.write("cart.go", CART.replace("func Buy()", "func Pay()"));
    backdate(&shop);
    assert_eq!(each(&callers(&shop)["sites"], "enclosing"), ["Pay"]);
}

#[test]
fn processes_can_share_a_project() {
    let shop = shop();
    backdate(&shop);
    let start = |arguments: &[&str]| shop.command().args(arguments).stdout(Stdio::piped()).spawn().unwrap();
    let running: Vec<_> = (0..4).map(|_| (start(&["index"]), start(&CALLERS))).collect();
    for (index, callers) in running {
        Finished::from(index.wait_with_output().unwrap()).exits_with(0);
        let report = Finished::from(callers.wait_with_output().unwrap()).exits_with(0).json();
        assert_eq!(each(&report["sites"], "enclosing"), ["Buy"]);
    }
}

#[test]
fn files_past_a_limit_are_named_in_the_coverage() {
    let shop = shop();
    let nested = format!("{}1{}", "(".repeat(50_000), ")".repeat(50_000));
    for extension in ["c", "cpp", "cs", "go", "java", "js", "php", "py", "rs", "ts"] {
        let (before, after) = match extension {
            "go" => ("package shop\nvar deep = ", ""),
            "c" | "cpp" => ("int deep = ", ";"),
            "php" => ("<?php $deep = ", ";"),
            "java" | "cs" => ("class Deep { int deep = ", "; }"),
            "rs" => ("const DEEP: u8 = ", ";"),
            _ => ("deep = ", ""),
        };
        shop.write(&format!("deep.{extension}"), format!("{before}{nested}{after}\n"));
    }
    shop.write("huge.go", vec![b' '; 9 << 20]);
    for command in ["index", "dead-code"] {
        let report = shop.run(&[command, "--json"]).exits_with(0).json();
        let skipped = each(&report["coverage"]["gaps"], "kind").into_iter().filter(|it| *it == "skipped");
        assert_eq!(skipped.count(), 11, "{report:#}");
    }
}
