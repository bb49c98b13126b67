//! Keeps the manual's settings, variables and slash commands in step with the binary, and tries its examples.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{checkout, pages};
use crate::sandbox::Sandbox;

const NO_KEY: &str = "zzzzzzzzzzzz";
/// Libraries read these.
const NOT_IN_OUR_CODE: [&str; 4] = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "TZ"];

fn files_under(folder: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => files_under(&path, extension),
        Some(its) if its == extension => {
            vec![(path.clone(), fs::read_to_string(path).unwrap().replace('\r', ""))]
        }
        _ => Vec::new(),
    };
    paths.flat_map(read).collect()
}

/// Each fenced block of this language, with its page.
fn examples(language: &str) -> Vec<(PathBuf, String)> {
    let opening = format!("```{language}\n");
    let of_page = |(page, text): (PathBuf, String)| {
        let blocks = text.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned());
        blocks.map(|block| (page.clone(), block)).collect::<Vec<_>>()
    };
    pages().into_iter().flat_map(of_page).collect()
}

fn code_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// Each name in the first column of a section's table, with the rest of its row.
fn table(heading: &str) -> BTreeMap<String, String> {
    let (_, page) = pages().into_iter().find(|(path, _)| path.ends_with("configuration.md")).unwrap();
    let section = page.split("\n## ").find(|it| it.starts_with(heading)).unwrap();
    let rows = section.lines().filter_map(|line| line.strip_prefix("| ")?.split_once(" |"));
    rows.flat_map(|(names, rest)| code_in(names).map(move |name| (name.to_owned(), rest.to_owned())))
        .collect()
}

/// The keys that the binary offers for an unknown one, in the object that `around` puts in its place.
fn keys_in(project: &Sandbox, around: impl Fn(Value) -> Value) -> Vec<String> {
    project.write(".purlin/config.json", around(json!({NO_KEY: 0})).to_string());
    let complaint = project.run(&["trust"]).stderr;
    let listed = complaint.split_once("the keys here are ").map(|(_, keys)| keys.trim().split(", "));
    listed.into_iter().flatten().map(str::to_owned).collect()
}

#[test]
fn the_table_of_keys_has_each_of_the_binarys_and_no_other() {
    let (project, documented, mut keys) = (Sandbox::new(&[]), table("Keys"), BTreeSet::new());
    for section in keys_in(&project, |it| it) {
        let paths = match &keys_in(&project, |it| json!({&section: it}))[..] {
            [] => vec![vec![section.clone()]],
            inner => inner.iter().map(|key| vec![section.clone(), key.clone()]).collect(),
        };
        for path in paths {
            let place = |value| path.iter().rev().fold(value, |value, key| json!({key: value}));
            let deeper = [
                keys_in(&project, |it| place(json!([it]))),
                keys_in(&project, |it| place(json!({"name": it}))),
            ];
            let row = documented.get(&path.join(".")).map_or("", String::as_str);
            for key in deeper.concat() {
                assert!(code_in(row).any(|it| it == key), "the row of {path:?} lacks `{key}`");
            }
            keys.insert(path.join("."));
        }
    }
    assert_eq!(keys, documented.into_keys().collect());
}

#[test]
fn the_table_of_variables_has_each_of_purlins_and_the_providers_and_none_that_is_not_read() {
    let sources = ["server", "tui"].map(|it| files_under(&checkout().join(it), "rs")).concat();
    let is_product = |path: &Path| {
        !path.strip_prefix(checkout()).unwrap().iter().any(|it| it == "tests" || it == "tests.rs")
    };
    let code = sources
        .iter()
        .filter(|it| is_product(&it.0))
        .filter_map(|it| it.1.split("#[cfg(test)]\nmod tests {").next());
    let is_name = |word: &&str| word.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    let spelled: BTreeSet<_> = code.flat_map(|text| text.split('"')).filter(is_name).collect();
    let is_ours = |name: &&&str| {
        (name.starts_with("PURLIN_") && !name.starts_with("PURLIN_FUZZ_"))
            || name.starts_with("OLLAMA_")
            || (!name.starts_with('_') && (name.ends_with("_API_KEY") || name.ends_with("_BASE_URL")))
    };
    let documented = table("Environment variables");
    let missing: Vec<_> =
        spelled.iter().filter(is_ours).filter(|it| !documented.contains_key(**it)).collect();
    let unread: Vec<_> = documented
        .keys()
        .filter(|it| !spelled.contains(it.as_str()) && !NOT_IN_OUR_CODE.contains(&it.as_str()))
        .collect();
    assert!(
        documented.contains_key("PURLIN_HOME") && missing.is_empty() && unread.is_empty(),
        "{missing:?} {unread:?}"
    );
}

#[test]
fn the_table_of_slash_commands_has_each_of_the_binarys_and_no_other() {
    let name = |form: &str| Some(form.trim().strip_prefix('/')?.split(' ').next()?.to_owned());
    let help = Sandbox::new(&[]).run(&["run", "/help"]).exits_with(0).stdout;
    let built_in: BTreeSet<_> = help.lines().filter_map(name).collect();
    let (_, page) = pages().into_iter().find(|(_, text)| text.contains("\n| `/help`")).unwrap();
    let forms =
        page.lines().filter(|line| line.starts_with("| `/")).filter_map(|row| row.split(" | ").next());
    assert_eq!(built_in, forms.flat_map(code_in).filter_map(name).collect());
}

/// A `jsonc` block is always Purlin's. A `json` block may be another program's, and is told by its first key.
#[test]
fn each_example_of_settings_a_plan_or_a_manifest_is_accepted() {
    let (sections, mut tried) = (keys_in(&Sandbox::new(&[]), |it| it), BTreeSet::new());
    let first_key = |text: &str| text.split('"').nth(1).unwrap_or_default().to_owned();
    let is_ours = |(page, text): &(PathBuf, String)| {
        page.ends_with("plugins.md") || sections.contains(&first_key(text))
    };
    for (page, text) in examples("jsonc").into_iter().chain(examples("json").into_iter().filter(is_ours)) {
        let (path, arguments, code): (_, &[&str], _) = match first_key(&text).as_str() {
            // It gets as far as its nodes, which have neither a model nor git.
            "nodes" => ("plan.json", &["plan", "run", "plan.json"], 1),
            "name" => (".purlin/plugins/example/purlin-plugin.json", &["plugins"], 0),
            _ => ("../home/config.json", &["mcp"], 0),
        };
        let finished = Sandbox::new(&[(path, &text)]).run(&[&["--json"], arguments].concat());
        let answer = finished.json();
        let is_taken = answer["warnings"] == json!([]) || answer["helpers"][0].is_object();
        assert!(finished.code == Some(code) && is_taken, "{page:?}:\n{text}\n{finished:#?}");
        tried.insert(path);
    }
    assert_eq!(tried.len(), 3);
}

#[test]
fn each_example_of_a_skill_or_a_command_is_listed_with_its_description() {
    let mut tried = BTreeSet::new();
    for (page, text) in examples("markdown") {
        let Some(description) = text.lines().find_map(|line| line.strip_prefix("description: ")) else {
            continue;
        };
        let (path, arguments) = match text.contains("\nname: ") {
            true => (".purlin/skills/example/SKILL.md", &["--json", "skills"][..]),
            false => (".purlin/commands/example.md", &["run", "/help"][..]),
        };
        let listed = Sandbox::new(&[(path, &text)]).run(arguments).exits_with(0).stdout;
        assert!(listed.contains(description), "{page:?}:\n{text}\n{listed}");
        tried.insert(path);
    }
    assert_eq!(tried.len(), 2);
}
