//! The tasks, each read from a file of its own, and the choice among them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use purlin_config::Environment;
use serde::{Deserialize, Serialize};

use crate::{Result, project};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tasks");

/// Texts by their path in a project.
pub type Files = BTreeMap<PathBuf, String>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// That of its file.
    #[serde(skip)]
    pub name: String,
    pub kind: Kind,
    /// All that the model is told.
    #[serde(rename = "task")]
    pub sentence: String,
    pub files: Files,
    /// Laid over the project once the model is done.
    pub hidden: Files,
    /// Programs with their arguments, all of which must succeed.
    pub judge: Vec<Vec<String>>,
    pub solution: Vec<Replacement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Graph,
    Bug,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Bug => "bug",
        }
    }
}

/// Of every `old` in a file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

/// Every task in a folder, by kind and then by name.
pub fn load(folder: &Path) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("cannot list {}: {error}", folder.display()))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            let task: Task = toml::from_str(&project::read(&path)?)
                .map_err(|error| format!("{} is not a task: {error}", path.display()))?;
            tasks.push(Task { name: path.file_stem().unwrap_or_default().display().to_string(), ..task });
        }
    }
    tasks.sort_by_key(|task| (task.kind, task.name.clone()));
    Ok(tasks)
}

/// The word is a kind, or whole words of a name: `java` does not choose `javascript-rename-method`.
pub fn choose(mut tasks: Vec<Task>, only: Option<&str>) -> Result<Vec<Task>> {
    let Some(word) = only else { return Ok(tasks) };
    let names = tasks.iter().map(|task| task.name.as_str()).collect::<Vec<_>>().join(", ");
    tasks
        .retain(|task| task.kind.name() == word || format!("-{}-", task.name).contains(&format!("-{word}-")));
    if tasks.is_empty() {
        return Err(format!("no task matches {word:?}; give graph, bug, or a word from: {names}").into());
    }
    Ok(tasks)
}

pub fn require_programs(tasks: &[Task], environment: &Environment) -> Result<()> {
    let judges = tasks.iter().flat_map(|task| &task.judge).filter_map(|command| command.first());
    let needed: BTreeSet<&str> = judges.map(String::as_str).chain(["git"]).collect();
    let missing: Vec<&str> = needed.into_iter().filter(|name| environment.program(name).is_none()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let missing = missing.join(", ");
    Err(format!("not on PATH: {missing}. Install what is missing, or choose other tasks with --only").into())
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// A task that needs only a shell: `answer` must come to hold 42.
    pub fn example() -> Task {
        let text = r#"
            kind = "bug"
            task = "Mend the answer."
            judge = [["sh", "tests/check"]]
            solution = [{ path = "answer", old = "41", new = "42" }]
            files = { answer = "41", "tests/check" = "true" }
            hidden = { "tests/check" = "grep 42 answer" }
        "#;
        Task { name: "example".to_owned(), ..toml::from_str(text).unwrap() }
    }

    fn chosen(word: &str) -> Result<Vec<Task>> {
        choose(load(Path::new(FOLDER))?, Some(word))
    }

    #[test]
    fn there_are_six_tasks_of_each_kind() {
        assert_eq!((chosen("graph").unwrap().len(), chosen("bug").unwrap().len()), (6, 6));
    }

    #[test]
    fn only_whole_words_of_a_name_choose_it() {
        let names = |word| chosen(word).unwrap().into_iter().map(|task| task.name).collect::<Vec<_>>();
        assert_eq!(names("java"), ["java-missing-implementations", "java-lost-stock"]);
        assert_eq!(names("go-shared-slice"), ["go-shared-slice"]);
        assert!(chosen("jav").unwrap_err().to_string().contains("java-lost-stock"));
    }

    #[test]
    fn every_missing_program_of_the_chosen_tasks_is_named() {
        let error = require_programs(&chosen("java").unwrap(), &Environment::default()).unwrap_err();
        assert!(error.to_string().starts_with("not on PATH: git, java, javac."), "{error}");
    }
}
