//! Databases that are damaged, locked or from a newer Purlin. The graph's cache is in `commands/cache.rs` too.

use std::thread;

use rusqlite::Connection;

use super::*;
use crate::harness::{assert_has, done, run, write};

/// One of the user's databases.
struct Kind {
    name: &'static str,
    folder: &'static str,
    /// One that `add` has to use.
    table: &'static str,
    /// Stores something with this word in it.
    add: fn(&Sandbox, &str) -> Finished,
    list: &'static str,
}

fn task(project: &Sandbox, word: &str) -> Finished {
    run(project, &["--yes", &format!("see to {word}")], [write(word, ""), done()]).0
}

const HISTORY: Kind =
    Kind { name: "history.sqlite", folder: "data/projects", table: "messages", add: task, list: "sessions" };
const CHECKPOINTS: Kind =
    Kind { name: "checkpoints.sqlite", table: "changes", list: "checkpoints", ..HISTORY };
const NOTES: Kind = Kind {
    name: "memory.sqlite",
    folder: "data/projects",
    table: "notes",
    add: |project, word| project.run(&["memory", "save", word, "text"]),
    list: "memory",
};
const GLOBAL_NOTES: Kind = Kind {
    folder: "data",
    add: |project, word| project.run(&["memory", "save", "--global", word, "text"]),
    ..NOTES
};
const AUTOMATIONS: Kind = Kind {
    name: "automations.sqlite",
    folder: "data",
    table: "automations",
    add: |project, word| project.run(&["automations", "create", word, "--every", "2h", "--command", "true"]),
    list: "automations",
};
const KINDS: [Kind; 5] = [HISTORY, CHECKPOINTS, NOTES, GLOBAL_NOTES, AUTOMATIONS];

impl Kind {
    /// A project that has stored "apples", and the file, with nothing left in its log.
    fn in_use(&self) -> (Sandbox, PathBuf) {
        let project = Sandbox::new(&[]);
        (self.add)(&project, "apples").exits_with(0);
        let file = stored(&project, self.folder, self.name).remove(0);
        Connection::open(&file).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        (project, file)
    }

    fn listed(&self, project: &Sandbox) -> String {
        project.run(&[self.list]).exits_with(0).stdout
    }

    fn check_that_it_is_set_aside(&self, damage: impl Fn(&mut Vec<u8>, std::ops::Range<usize>)) {
        let (project, file) = self.in_use();
        let select = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?";
        let found = Connection::open(&file).unwrap().query_one(select, [self.table], |row| row.try_into());
        let (page, size): (u32, u32) = found.unwrap();
        let mut bytes = fs::read(&file).unwrap();
        damage(&mut bytes, ((page - 1) * size) as usize..(page * size) as usize);
        fs::write(&file, &bytes).unwrap();

        let first = (self.add)(&project, "pears");

        let aside = stored(&project, self.folder, self.name).into_iter().find(|it| *it != file);
        let aside = aside.unwrap_or_else(|| panic!("{} is still in place after {first:#?}", self.name));
        assert_has(said(&first), &format!("is damaged, and has been set aside as {}", aside.display()));
        assert!(fs::read(&aside).unwrap() == bytes, "{} was changed", self.name);
        // An empty list of automations would be taken for the truth, so there the first command stops.
        first.exits_with(i32::from(self.name == AUTOMATIONS.name));
        assert!(!said(&(self.add)(&project, "plums").exits_with(0)).contains("damaged"));
        assert_has(self.listed(&project), "plums");
    }
}

#[test]
fn one_with_garbage_for_a_header_is_set_aside() {
    KINDS.iter().for_each(|kind| kind.check_that_it_is_set_aside(|bytes, _| bytes[..100].fill(0xAB)));
}

#[test]
fn one_that_is_cut_short_is_set_aside() {
    KINDS.iter().for_each(|kind| kind.check_that_it_is_set_aside(|bytes, _| bytes.truncate(bytes.len() / 2)));
}

#[test]
fn one_with_a_bad_page_is_set_aside_when_that_is_met() {
    KINDS.iter().for_each(|kind| kind.check_that_it_is_set_aside(|bytes, page| bytes[page].fill(0xAB)));
}

#[test]
fn a_bad_log_is_set_aside_and_the_rest_is_still_used() {
    for kind in KINDS {
        let (project, file) = kind.in_use();
        let log = file.with_extension("sqlite-wal");
        fs::write(&log, [0xAB; 9000]).unwrap();

        let first = (kind.add)(&project, "pears");

        let aside =
            stored(&project, kind.folder, &format!("{}-wal", kind.name)).into_iter().find(|it| *it != log);
        let aside = aside.unwrap_or_else(|| panic!("no copy after {first:#?}"));
        assert_has(said(&first), &format!("set aside as {}", aside.display()));
        assert_eq!(fs::read(aside).unwrap(), [0xAB; 9000]);
        assert!(!said(&(kind.add)(&project, "plums").exits_with(0)).contains("damaged"));
        ["apples", "plums"].iter().for_each(|word| assert_has(kind.listed(&project), word));
    }
}

#[test]
fn one_from_a_newer_purlin_is_left_alone() {
    for kind in KINDS {
        let (project, file) = kind.in_use();
        Connection::open(&file).unwrap().pragma_update(None, "user_version", 999).unwrap();
        let bytes = fs::read(&file).unwrap();

        assert_has(said(&(kind.add)(&project, "pears")), "a newer Purlin");

        assert_eq!(project.has("pears"), [HISTORY.name, CHECKPOINTS.name].contains(&kind.name));
        assert!(fs::read(&file).unwrap() == bytes);
        assert_eq!(stored(&project, kind.folder, kind.name), [file]);
    }
}

#[test]
fn large_values_go_with_their_database_and_a_running_server_moves_on_to_the_new_one() {
    let (project, file) = HISTORY.in_use();
    run(&project, &[&format!("see to {}", "x ".repeat(40_000))], [done()]);
    let values = paths_under(&file.with_extension("")).into_iter();
    let large = values.into_iter().find(|it| it.extension().is_some_and(|it| it == "json")).unwrap();
    Connection::open(&file).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let mut editor = crate::lsp::editor::Editor::start(&project);
    let mut listed = || editor.call("purlin/sessions", serde_json::json!({}))["text"].to_string();
    assert_has(listed(), "apples");
    fs::write(&file, [0xAB; 9000]).unwrap();

    assert_has(said(&task(&project, "pears").exits_with(0)), "set aside");

    let listed = listed();
    assert!(listed.contains("pears") && !listed.contains("apples"), "{listed}");
    let name = large.file_name().unwrap().to_str().unwrap();
    assert_has(stored(&project, "data", name)[0].to_str().unwrap(), "/damaged-");
}

#[test]
fn a_damaged_journal_is_set_aside() {
    let project = project();
    project.run(&RENAME).exits_with(0);
    fs::write(stored(&project, "data/journal", "lock")[0].with_file_name("pending.json"), "[{\"pa").unwrap();

    let warning = project.run(&["undo"]).exits_with(0).stderr;

    let aside = warning.split_once("set aside as ").unwrap().1.lines().next().unwrap();
    assert_eq!(fs::read_to_string(aside).unwrap(), "[{\"pa");
}

fn caches(project: &Sandbox) -> Vec<PathBuf> {
    let mut files = paths_under(&project.home().join("cache"));
    files.retain(|file| file.extension().is_some_and(|it| it == "sqlite"));
    assert_eq!(files.len(), 2, "the graph's and the search's");
    files
}

#[test]
fn a_damaged_cache_or_index_changes_no_answer() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|it| it[..100].fill(0xAB), |it| it.truncate(it.len() / 2), |it| it[16_384..].fill(0xAB)];
    let project = project();
    for damage in damages {
        assert_questions_are_answered(&project);
        for file in caches(&project) {
            Connection::open(&file).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
    }
    assert_questions_are_answered(&project);
}

fn locked(file: &Path) -> Connection {
    let holder = Connection::open(file).unwrap();
    holder.execute_batch("BEGIN EXCLUSIVE").unwrap();
    holder
}

/// Each waits ten seconds for its lock, so they wait side by side.
#[test]
fn one_that_another_process_holds_locked_is_said_and_used_again_afterwards() {
    thread::scope(|scope| {
        for kind in &KINDS {
            scope.spawn(move || {
                let (project, file) = kind.in_use();
                let holder = locked(&file);
                assert_has(said(&(kind.add)(&project, "pears")), "database is locked");
                assert_eq!(project.has("pears"), [HISTORY.name, CHECKPOINTS.name].contains(&kind.name));
                drop(holder);

                (kind.add)(&project, "plums").exits_with(0);
                ["apples", "plums"].iter().for_each(|word| assert_has(kind.listed(&project), word));
                assert_eq!(stored(&project, kind.folder, kind.name), [file]);
            });
        }
        let project = project();
        assert_questions_are_answered(&project);
        let _holders: Vec<_> = caches(&project).iter().map(|file| locked(file)).collect();
        project.write("notes.txt", "It has yet to be indexed.");
        assert_questions_are_answered(&project);
    });
}
