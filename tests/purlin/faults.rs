//! What holds when the machine, a database or an editor fails, or Purlin is killed.
#![cfg(unix)]

mod databases;
#[cfg(target_os = "linux")]
mod disks;
mod editors;
mod kills;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{Finished, Sandbox};

const RENAME: [&str; 4] = ["rename", "Old", "New", "--apply"];
const USERS: usize = 10;

/// Each path under a folder, with its text. A folder has none.
type Tree = BTreeMap<String, Option<String>>;

/// A function `Old` in `a.go`, and the files that use it.
fn project() -> Sandbox {
    let project = Sandbox::new(&[("go.mod", "module m\n"), ("a.go", "package m\nfunc Old() {}\n")]);
    (0..USERS).for_each(|number| project.write(&user(number), "package m\nvar _ = Old\n"));
    project
}

fn user(number: usize) -> String {
    format!("use{number}.go")
}

fn paths_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| [paths_under(&path), vec![path]].concat()).collect()
}

fn tree(project: &Sandbox) -> Tree {
    let root = project.root();
    let name = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
    paths_under(&root).iter().map(|path| (name(path), fs::read_to_string(path).ok())).collect()
}

fn renamed(tree: &Tree) -> Tree {
    tree.iter().map(|(path, text)| (path.clone(), text.as_ref().map(|it| it.replace("Old", "New")))).collect()
}

/// The files of this name under a folder of the home.
fn stored(project: &Sandbox, folder: &str, name: &str) -> Vec<PathBuf> {
    paths_under(&project.home().join(folder)).into_iter().filter(|path| path.ends_with(name)).collect()
}

/// All that the user saw.
fn said(finished: &Finished) -> String {
    format!("{}{}", finished.stdout, finished.stderr)
}

/// The questions that keep a cache, or could.
#[track_caller]
fn assert_questions_are_answered(project: &Sandbox) {
    let ask = |arguments: &[&str]| project.run(&[&["--json"], arguments].concat()).exits_with(0).json();
    assert_eq!(ask(&["index"])["coverage"]["files"], USERS + 1);
    assert_eq!(ask(&["rename", "Old", "New"])["sites"].as_array().unwrap().len(), USERS + 1);
    assert_eq!(ask(&["search", "func Old"])["results"][0]["path"], "a.go");
}

#[track_caller]
fn assert_no_temporary_file_at_home(project: &Sandbox) {
    let is_temporary = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with('.') || name.starts_with("server-") || name.contains("tmp") || name == "pending.json"
    };
    let left: Vec<_> = paths_under(&project.home()).into_iter().filter(is_temporary).collect();
    assert!(left.is_empty(), "{left:#?}");
}
