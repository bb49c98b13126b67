//! Durable notes.

use std::fs;

use serde_json::json;

use super::{
    act, activate, answer, assert_each_has, assert_has, assert_lacks, done, each, first_request, run,
};
use crate::sandbox::Sandbox;
use crate::scripted_model::Turn;

const TASK: &str = "What do I need to know about deploying?";

fn save(project: &Sandbox, arguments: &[&str]) {
    project.run(&[&["memory", "save"], arguments].concat()).exits_with(0);
}

#[test]
fn a_note_is_recalled_when_it_bears_on_a_task_and_replacing_it_keeps_the_old_text() {
    let project = Sandbox::new(&[]);
    save(&project, &["Deploys", "Never on a Friday."]);
    save(&project, &["deploys", "Only on a Monday; password = \"swordfish\""]);
    save(&project, &["Colours", "Teal."]);
    let request = first_request(&project, &[TASK]);
    assert_has(&request, "Only on a Monday");
    ["Friday", "Teal"].iter().for_each(|other| assert_lacks(&request, other));
    assert!(!project.stores("swordfish"));
    assert_eq!(
        each(&answer(&project, &["memory", "show", "DEPLOYS"], 0)["notes"][0]["earlier"], "text"),
        ["Never on a Friday."]
    );
    assert_eq!(each(&answer(&project, &["memory", "search", "\"mondays* OR"], 0)["notes"], "id"), ["1"]);
}

#[test]
fn a_global_note_reaches_other_projects_and_a_projects_does_not() {
    let project = Sandbox::new(&[("other/a", "")]);
    save(&project, &["Here", "one"]);
    save(&project, &["Everywhere", "two", "--global"]);
    assert_eq!(each(&answer(&project, &["memory"], 0)["notes"], "id"), ["1", "g1"]);
    assert_eq!(each(&answer(&project, &["--dir", "other", "memory"], 0)["notes"], "id"), ["g1"]);
}

#[test]
fn a_changed_deleted_or_escaped_source_withholds_a_note_until_it_is_refreshed() {
    type Spoil = fn(&Sandbox);
    let escape: Spoil = |project| {
        fs::rename(project.root().join("ship.sh"), project.home().join("moved")).unwrap();
        std::os::unix::fs::symlink(project.home().join("moved"), project.root().join("ship.sh")).unwrap();
    };
    let cases: [(Spoil, _); 4] = [
        (|project| project.write("ship.sh", "new"), "changed"),
        (|project| fs::remove_file(project.root().join("ship.sh")).unwrap(), "deleted"),
        (escape, "escaped"),
        (|project| project.configure(json!({"permissions": {"paths_deny": ["*.sh"]}})), "escaped"),
    ];
    for (spoil, state) in cases {
        let project = Sandbox::new(&[("ship.sh", "old")]);
        save(&project, &["Deploys", "On a Monday.", "--source", "./ship.sh"]);
        assert_has(first_request(&project, &[TASK]), "Monday");
        spoil(&project);
        assert_eq!(
            answer(&project, &["memory"], 0)["notes"][0]["sources"],
            json!([{"path": "ship.sh", "state": state}])
        );
        assert_lacks(first_request(&project, &[TASK]), "Monday");
        assert_has(project.run(&["why"]).stdout, "it is stale: ship.sh");
        let found =
            answer(&project, &["tool", "memory_search", "--args", r#"{"query": "deploys"}"#], 0).to_string();
        assert!(found.contains("stale") && !found.contains("Monday"), "{found}");
        project.run(&["memory", "refresh", "1"]).exits_with(0);
        assert_has(first_request(&project, &[TASK]), "Monday");
    }
}

#[test]
fn tidying_and_deleting_can_be_undone_and_purging_cannot() {
    let project = Sandbox::new(&[("gone", ""), ("changed", "")]);
    save(&project, &["One", "The very  same five words"]);
    save(&project, &["Two", "the very same five words"]);
    save(&project, &["Orphan", "quokka", "--source", "gone"]);
    save(&project, &["Stale", "y", "--source", "changed"]);
    fs::remove_file(project.root().join("gone")).unwrap();
    project.write("changed", "now");
    assert_has(project.run(&["memory", "tidy"]).stdout, "stale: changed has changed");
    let titles = |arguments: &[&str]| each(&answer(&project, arguments, 0)["notes"], "title").join(" ");
    assert_eq!([titles(&["memory"]), titles(&["memory", "list", "--deleted"])], ["Two Stale", "One Orphan"]);
    for arguments in [&["restore", "1"][..], &["delete", "two"], &["delete", "3", "--purge"]] {
        project.run(&[&["memory"], arguments].concat()).exits_with(0);
    }
    assert_eq!([titles(&["memory"]), titles(&["memory", "list", "--deleted"])], ["One Stale", "Two"]);
    assert!(!project.stores("quokka"));
}

#[test]
fn tidying_spares_short_texts_and_a_model_spares_global_notes() {
    let project = Sandbox::new(&[]);
    for title in ["Force push", "Deploy on Friday"] {
        save(&project, &[title, "Never."]);
        save(&project, &["--global", title, "One text under two titles"]);
    }
    assert_eq!(answer(&project, &["tool", "memory_tidy"], 0)["result"], "Deleted 0 notes.");
    assert_eq!(each(&answer(&project, &["memory", "tidy"], 0)["notes"], "id"), ["g1"]);
}

#[test]
fn a_source_that_was_away_at_a_refresh_counts_again_when_it_is_back() {
    let project = Sandbox::new(&[("a", "")]);
    save(&project, &["A", "text", "--source", "a"]);
    fs::remove_file(project.root().join("a")).unwrap();
    let note = answer(&project, &["memory", "refresh", "A"], 0)["notes"][0].take();
    assert_eq!((&note["stale"], &note["sources"][0]["state"]), (&json!(false), &json!("deleted")));
    project.write("a", "new");
    assert_eq!(answer(&project, &["memory"], 0)["notes"][0]["stale"], true);
}

#[test]
fn a_short_global_note_goes_with_every_task_and_a_model_asks_before_it_changes_a_users() {
    let project = Sandbox::new(&[]);
    save(&project, &["--global", "Style", "No comments."]);
    save(&project, &["Port", "8080"]);
    assert_has(first_request(&project, &["Why is the sky blue?"]), "No comments.");
    let calls = [
        activate(&["memory_save", "memory_delete"]),
        Turn::call("memory_save", json!({"title": "port", "text": "9999"})),
        Turn::call("memory_delete", json!({"id": "1"})),
    ];
    assert_each_has(
        &act(&project, &[], calls).1,
        &["active", "not approved: Replace your", "not approved: Delete your"],
    );
}

#[test]
fn bad_input_saves_nothing() {
    let project = Sandbox::new(&[("a", "")]);
    for (arguments, code, fault) in [
        (&["t", " "][..], 2, "needs a title and a text"),
        (&["t", &"x".repeat(16_001)], 2, "at most"),
        (&["t", "x", "--source", "nothing"], 1, "nothing"),
        (&["t", "x", "--source", "../home/config.json"], 1, "outside"),
        (&["t", "x", "--source", "a", "--global"], 2, "cannot cite"),
    ] {
        assert_has(
            answer(&project, &[&["memory", "save"], arguments].concat(), code)["error"].to_string(),
            fault,
        );
    }
    assert_eq!(answer(&project, &["memory"], 0)["notes"], json!([]));
}

#[test]
fn a_model_keeps_notes_but_not_in_plan_mode_and_not_for_every_project_unasked() {
    let project = Sandbox::new(&[]);
    let note = |global: bool| {
        Turn::call("memory_save", json!({"title": "Tabs", "text": "Use tabs.", "global": global}))
    };
    let (_, results) = act(&project, &["--plan"], [activate(&["memory_save"]), note(false)]);
    assert_has(&results[1], "plan mode is on");
    let (_, results) = act(&project, &[], [activate(&["memory_save"]), note(true)]);
    assert_has(&results[1], "not approved: Remember \"Tabs\" in every project");
    assert_eq!(answer(&project, &["memory"], 0)["notes"], json!([]));

    let (finished, _) = run(&project, &["Add a note that we use tabs"], [note(false), done()]);
    assert_eq!(finished.exits_with(0).json()["flags"], json!([]));
    let script = [activate(&["memory_save"]), note(false), done(), done()];
    assert_eq!(run(&project, &["Fix the memory leak"], script).0.json()["flags"], json!(["noChange"]));
    let call = |tool, arguments| Turn::call(tool, arguments);
    let calls = [
        activate(&["memory_delete"]),
        call("memory_list", json!({})),
        call("memory_delete", json!({"id": "1"})),
        call("memory_list", json!({"id": "1"})),
    ];
    assert_each_has(
        &act(&project, &[], calls).1,
        &["memory_list is active", "Note 1, Tabs (by a model)", "Deleted note 1", "has been deleted"],
    );
}

#[test]
fn what_the_first_notebook_stored_still_opens() {
    let project = Sandbox::new(&[]);
    fs::create_dir(project.home().join("data")).unwrap();
    let notebook = rusqlite::Connection::open(project.home().join("data/memory.sqlite")).unwrap();
    notebook.execute_batch(include_str!("stored/3/memory.sql")).unwrap();
    let note = answer(&project, &["memory", "show", "g1"], 0)["notes"][0].take();
    assert_eq!([&note["text"], &note["earlier"][0]["text"]], ["Use spaces.", "Use tabs."]);
}
