//! Helix in tmux, beside real gopls, with nothing but the settings that `purlin helix` writes.

mod screen;

use std::fs;

use screen::Helix;
use serde_json::json;

use crate::awkward::{Awkward, NOTES, OTHER, SHAPE, TOTAL, two_hunks_and_an_edit};
use crate::program::{PURLIN, assert_has, succeed};
use crate::scripted_model::Turn;

const TYPED: &str = "var é, typed = \"😀\", Square{}.Area()";

#[test]
fn a_rename_from_the_menu_and_from_a_key_finds_an_unsaved_call() {
    let project = Awkward::new([]);
    let helix = Helix::open(&project, "other.go");
    let assert_saved_with = |name| {
        helix.command("write-all --no-format");
        let texts = [SHAPE, TOTAL, &format!("{OTHER}{TYPED}\r\n")].map(|text| text.replace("Area", name));
        helix.until(name, || ["shape.go", "total [1].go", "other.go"].map(|it| project.read(it)) == texts);
    };
    helix.write("o", TYPED);
    helix.go_to(2, 31);
    helix.choose("Rename with graph");
    helix.see("Rename Square.Area to");
    helix.write("c", "Size");
    helix.command("write");
    helix.see("Square{}.Size()");
    assert_eq!(project.read("shape.go"), SHAPE);
    assert_saved_with("Size");

    helix.go_to(2, 31);
    helix.press(" irExtent\r");
    helix.see("Square{}.Extent()");
    assert_saved_with("Extent");

    helix.press(" ii");
    helix.see("total [1].go:3:37");
    helix.go_to(5, 1);
    helix.choose("Go to this place");
    helix.see("NOR   total [1].go");
}

#[test]
fn an_edit_is_taken_by_hunk_denied_and_undone() {
    let project = Awkward::new(two_hunks_and_an_edit());
    let helix = Helix::open(&project, "notes.md");
    helix.press(" itsee to it\r");
    helix.see("+EIGHT");
    let line = helix.screen().lines().position(|line| line.contains("+EIGHT")).unwrap();
    helix.go_to(line as u32 + 1, 1);
    helix.choose("Reject this hunk");
    helix.see("rejected");
    helix.choose("Allow 1 of 2 hunks");
    helix.see("+four");
    helix.press(" in");
    helix.see("I changed the first line.");
    assert_has(&project.told(), &["rejected 1 of 2 hunks", "the user declined: Edit notes.md"]);
    assert_eq!(project.read("notes.md"), NOTES);

    helix.command("write-all");
    helix.until("the hunk is saved", || project.read("notes.md") == NOTES.replace("one", "ONE"));
    helix.press(" iu");
    helix.see("Undid");
    helix.command("write-all");
    helix.until("the undo is saved", || project.read("notes.md") == NOTES);
}

#[test]
fn a_command_waits_for_a_save_and_a_selection_goes_with_a_question() {
    let project = Awkward::new([
        Turn::call("edit_file", json!({"path": "notes.md", "old_text": "3", "new_text": "three"})),
        Turn::call("bash", json!({"command": "cat notes.md"})),
        Turn::say("Spelled out."),
    ]);
    let helix = Helix::open(&project, "notes.md");
    helix.go_to(2, 1);
    helix.press("xx ie\r");
    helix.see("How to change this code");
    helix.write("i", "spell \"3\" out, 100%");
    helix.command("write");
    helix.see("+three");
    helix.press(" iy");
    helix.see("# Run `cat notes.md`?");
    helix.press(" iy");
    helix.see("save");
    assert_eq!(project.model.requests().len(), 2);

    helix.command("write-all");
    helix.see("Spelled out.");
    assert!(project.told().contains("three"), "{}", project.told());
    let requests = project.model.requests();
    let task = requests[0].messages_from("user")[0];
    assert!(
        task.starts_with("Edit this code: spell \"3\" out, 100%") && task.contains("lines 2 to 3"),
        "{task}"
    );
}

#[test]
fn a_killed_server_loses_no_conversation_and_a_killed_editor_leaves_no_server() {
    let project =
        Awkward::new([Turn::say("Kept."), Turn::say("Cut").stalled(), Turn::say("Back.").stalled()]);
    let helix = Helix::open(&project, "notes.md");
    let editor = helix.tmux(&["display-message", "-p", "#{pane_pid}"]).trim().to_owned();
    let server = || succeed(project.command("pgrep").args(["-P", &editor, "-x", "purlin"])).trim().to_owned();
    let kill = |process: &str| succeed(project.command("kill").args(["-KILL", process]));
    let is_gone = |process: &str| {
        let status = fs::read_to_string(format!("/proc/{process}/status"));
        status.map_or(true, |status| status.contains("zombie"))
    };
    helix.press(" itremember this\r");
    helix.see("Kept.");
    helix.press(" imand this\r");
    helix.until("the second task", || project.model.requests().len() == 2);
    let first = server();
    kill(&first);
    helix.until("the server is gone", || is_gone(&first));

    helix.command("lsp-restart purlin");
    helix.wait_for_purlin();
    helix.press(" imgo on\r");
    helix.until("the third task", || project.model.requests().len() == 3);
    assert_eq!(project.model.requests()[2].messages_from("assistant")[0], "Kept.");

    let second = server();
    kill(&editor);
    helix.until("the server follows its editor", || is_gone(&second));
}

#[test]
fn each_language_keeps_the_servers_that_helix_gives_it() {
    let project = Awkward::new([]);
    let servers = |language: &str| -> Vec<String> {
        let health = succeed(project.command("hx").env("NO_COLOR", "1").args(["--health", language]));
        let listed = health.lines().skip(1).take_while(|line| line.starts_with("  "));
        listed
            .map(|line| line.split(':').next().unwrap().split_whitespace().last().unwrap().to_owned())
            .collect()
    };
    let names = include_str!("../../editors/helix/languages.toml")
        .lines()
        .filter_map(|it| it.strip_prefix("name = "));
    let languages: Vec<_> =
        names.map(|name| name.trim_matches('"')).filter(|name| *name != "purlin").collect();
    let before: Vec<_> = languages.iter().map(|language| servers(language)).collect();
    assert_eq!(before[0][0], "gopls");

    succeed(project.command(PURLIN).args(["helix", "--write"]));
    for (language, mut expected) in languages.into_iter().zip(before) {
        expected.push("purlin".to_owned());
        assert_eq!(servers(language), expected, "{language}");
    }
}
