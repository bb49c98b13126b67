//! Keeps the help and the manual in step with the grammar.

use std::fs;
use std::path::Path;

use super::*;
use crate::arguments::{Parsed, parse};

/// The words of the call to Purlin in a shell line.
fn call_in(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line)
        .filter(|_| !line.starts_with("cargo "))?
        .into_iter()
        .skip_while(|word| word != "purlin");
    let words: Vec<_> =
        words.take_while(|word| !["<", ">", "|", "||", "&&", "&"].contains(&&**word)).collect();
    (!words.is_empty()).then_some(words)
}

#[track_caller]
fn assert_parses(words: Vec<String>) {
    if let Parsed::Invalid(message) = parse(words.iter().map(Into::into).collect()) {
        panic!("{words:?}: {message}");
    }
}

fn pages() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths =
        paths.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]);
    paths.map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn every_commands_help_has_an_example_that_parses() {
    EXAMPLES.lines().filter(|line| !line.is_empty()).for_each(|line| assert_parses(call_in(line).unwrap()));
    walk(&grammar(), &[], &mut |_, path| {
        let words = ["purlin"].iter().chain(path).chain(&["--help"]).map(Into::into).collect();
        let Parsed::Help(help) = parse(words) else { panic!("{path:?} has no help") };
        let (_, examples) = help.split_once("Examples:").unwrap();
        assert!(examples.contains(&format!("purlin {}", path.join(" "))), "{path:?} has no example");
    });
}

#[test]
fn every_argument_is_explained() {
    let mut bare = Vec::new();
    walk(&grammar(), &[], &mut |command, path| {
        let unexplained = command.get_arguments().filter(|it| it.get_help().is_none());
        bare.extend(unexplained.map(|it| format!("{}: {}", path.join(" "), it.get_id())));
    });
    assert_eq!(bare, [""; 0]);
}

#[test]
fn every_call_in_the_manuals_shell_examples_parses() {
    let pages = pages();
    let blocks =
        pages.iter().flat_map(|page| page.split("```sh").skip(1)).filter_map(|it| it.split("```").next());
    let calls: Vec<_> = blocks.flat_map(str::lines).filter_map(call_in).collect();
    assert!(calls.len() > 50, "the examples were not found");
    calls.into_iter().for_each(assert_parses);
}

#[test]
fn the_manual_names_every_command_and_option() {
    let (root, manual) = (grammar(), pages().concat());
    let reference = pages().into_iter().find(|page| page.starts_with("# Commands")).unwrap();
    let table: String = reference.lines().filter_map(|line| line.split('|').nth(1)).collect();
    let has_word = |text: &str, word: &str| {
        text.split(|it: char| !it.is_alphanumeric() && it != '-').any(|it| it == word)
    };
    let mut missing = Vec::new();
    walk(&root, &[], &mut |command, path| {
        let options = command.get_arguments().filter(|it| !it.is_hide_set()).filter_map(Arg::get_long);
        missing.extend(options.map(|name| format!("--{name}")).filter(|it| !has_word(&manual, it)));
        if !has_word(if path.len() == 1 { &table } else { &manual }, command.get_name()) {
            missing.push(path.join(" "));
        }
    });
    assert_eq!(missing, [""; 0]);
}
