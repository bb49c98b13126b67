//! Checkpoints, undo, redo and restore.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n";

/// The same files in a repository, and outside any.
fn both_kinds(files: &[(&str, &str)]) -> [Sandbox; 2] {
    let kinds = [Sandbox::new(files), Sandbox::new(files)];
    // Git does not trust the stamp of a file that is as new as its index, and then neither do we.
    for (path, _) in files {
        fs::File::open(kinds[0].root().join(path)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    kinds[0].commit();
    kinds
}

fn change(project: &Sandbox, calls: impl IntoIterator<Item = Turn>) -> Value {
    act(project, &["--yes"], calls).0
}

#[test]
fn undo_reverts_the_task_and_keeps_the_users_edits_earlier_or_later() {
    for project in both_kinds(&[("a", LINES), ("b", LINES), ("gone", "text")]) {
        project.write("a", LINES.replace('1', "earlier"));
        project.write("untracked", "mine");
        let result = change(
            &project,
            [edit("a", "4", "four"), bash("sed -i s/4/four/ b; rm gone untracked; echo > new")],
        );
        assert_eq!(result["changedFiles"], json!(["a", "b", "gone", "new", "untracked"]));
        project.write("b", project.read("b").replace('7', "later"));
        project.write("after", "mine");
        let done = project.files();

        project.run(&["undo"]).exits_with(0);
        assert_eq!(
            [project.read("a"), project.read("b")],
            [LINES.replace('1', "earlier"), LINES.replace('7', "later")]
        );
        assert_eq!(
            ["gone", "untracked", "after", "new"].map(|it| project.has(it)),
            [true, true, true, false]
        );
        assert_has(project.run(&["undo"]).exits_with(1).stderr, "nothing to undo");

        project.run(&["redo"]).exits_with(0);
        assert_eq!(project.files(), done);
    }
}

#[test]
fn an_edit_of_the_users_in_the_middle_of_a_task_is_kept() {
    let project = Sandbox::new(&[("a", LINES), ("b", "")]);
    let model = ScriptedModel::start([edit("a", "1", "one"), bash("sed -i s/7/seven/ a"), done()]);
    let mut editor = Editor::start(&project);
    editor.call("purlin/run", json!({"task": TASK, "model": model.spec(Format::OpenAi)}));
    for is_second in [false, true] {
        let question = editor.expect("purlin/approval");
        if is_second {
            project.write("a", project.read("a").replace('4', "mine"));
            project.write("b", "mine");
        }
        editor.answer(&question, json!({"decision": "allow"}));
    }
    assert_eq!(event(&mut editor, "finished")["changedFiles"], json!(["a"]));

    editor.call("purlin/undo", json!({}));
    assert_eq!([project.read("a"), project.read("b")], [LINES.replace('4', "mine"), "mine".to_owned()]);
}

#[test]
fn commands_that_write_in_place_are_each_recorded_and_the_users_writes_between_them_are_not() {
    for project in both_kinds(&[("a", LINES), ("b", LINES), ("c", LINES), ("d", LINES)]) {
        let overwrite = |text: &str, file: &str| bash(&format!("printf {text} 1<> {file}"));
        let model =
            ScriptedModel::start([overwrite("x", "a"), overwrite("y", "b"), overwrite("z", "a"), done()]);
        let mut editor = Editor::start(&project);
        editor.call("purlin/run", json!({"task": TASK, "model": model.spec(Format::OpenAi)}));
        for mine in ["c", "b", "a"] {
            let question = editor.expect("purlin/approval");
            project.write(mine, project.read(mine) + "mine\n");
            editor.answer(&question, json!({"decision": "allow"}));
        }
        assert_eq!(event(&mut editor, "finished")["changedFiles"], json!(["a", "b"]));
        assert!(project.read("a").starts_with('z') && project.read("b").starts_with('y'));

        editor.call("purlin/undo", json!({}));
        assert_eq!(["a", "b", "c"].map(|it| project.read(it)), [(); 3].map(|()| format!("{LINES}mine\n")));
    }
}

#[test]
fn an_ignored_file_that_git_tracks_is_recorded_though_it_was_opened_before_it_was_there() {
    let project = Sandbox::new(&[("a", LINES), ("build/notes", LINES)]);
    project.commit();
    project.write(".gitignore", "build\n");
    fs::remove_file(project.root().join("build/notes")).unwrap();
    let model = ScriptedModel::start([bash("echo more >> a; echo more >> build/notes"), done()]);
    let mut editor = Editor::start(&project);
    editor.open("build/notes", LINES);
    editor.call("purlin/index", json!({}));
    project.write("build/notes", LINES);

    editor.call("purlin/run", json!({"task": TASK, "yes": true, "model": model.spec(Format::OpenAi)}));
    assert_eq!(event(&mut editor, "finished")["changedFiles"], json!(["a", "build/notes"]));
}

#[test]
fn an_overlap_is_reported_and_not_overwritten() {
    let project = Sandbox::new(&[("a", LINES), ("b", LINES)]);
    change(&project, [edit("a", "4", "four"), edit("b", "4", "four"), write("new", "theirs")]);
    project.write("a", LINES.replace('4', "FOUR"));
    project.write("new", "mine now");

    let report = project.run(&["--json", "undo"]).exits_with(1).json();
    assert_eq!((&report["changedFiles"], report["conflicts"].as_array().unwrap().len()), (&json!(["b"]), 2));
    assert_eq!([project.read("a"), project.read("new")], [LINES.replace('4', "FOUR"), "mine now".to_owned()]);

    project.write("a", LINES.replace('4', "four"));
    assert_eq!(project.run(&["--json", "undo"]).json()["changedFiles"], json!(["a"]));
}

#[test]
fn a_buffer_is_undone_through_the_editor_with_what_was_typed_since() {
    let project = Sandbox::new(&[("a", LINES)]);
    let model = ScriptedModel::start([edit("a", "4", "four"), done()]);
    let mut editor = Editor::start(&project);
    editor.open("a", &format!("unsaved\n{LINES}"));
    editor.call("purlin/run", json!({"task": TASK, "yes": true, "model": model.spec(Format::OpenAi)}));
    editor.accept_edit();
    assert_eq!(event(&mut editor, "finished")["changedFiles"], json!(["a"]));
    editor.insert("a", 8, 0, "typed\n");

    editor.call("purlin/run", json!({"task": "/undo"}));
    editor.accept_edit();

    assert_eq!(event(&mut editor, "finished")["command"], "undo");
    assert_eq!(
        (editor.buffer("a"), project.read("a").as_str()),
        (&*format!("unsaved\n{LINES}typed\n"), LINES)
    );
}

#[test]
fn bytes_modes_and_links_come_back() {
    for project in both_kinds(&[("run", "\u{feff}a\r\n"), ("dir/file", "x")]) {
        project.write("image", b"\0\xff\x01");
        fs::set_permissions(project.root().join("run"), fs::Permissions::from_mode(0o750)).unwrap();
        symlink("run", project.root().join("link")).unwrap();
        let before = project.files();
        change(&project, [bash("echo > image; chmod 444 run; rm -r link; mv dir moved; ln -s moved other")]);

        project.run(&["undo"]).exits_with(0);

        assert_eq!((project.files(), project.has("moved")), (before, false));
        assert_eq!(project.root().join("run").metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert!(project.root().join("link").is_symlink());
    }
}

#[test]
fn git_is_never_written_and_its_collector_takes_nothing() {
    let [project, _] = both_kinds(&[("a", "committed\n")]);
    let git = "git -c user.name=a -c user.email=a@example.com";
    change(
        &project,
        [bash(&format!("echo new > a; git init -q sub; echo x > sub/b; {git} commit -qa --amend -m b"))],
    );
    project.git(&["reflog", "expire", "--expire=now", "--all"]);
    project.git(&["gc", "--prune=now"]);
    let of_git = || {
        project
            .files()
            .into_iter()
            .filter(|(path, _)| path.to_str().unwrap().contains("/.git/"))
            .collect::<Vec<_>>()
    };
    let before = of_git();

    project.run(&["undo"]).exits_with(0);

    assert_eq!((project.read("a").as_str(), project.has("sub/b"), of_git()), ("committed\n", false, before));
}

#[test]
fn a_file_that_git_stores_with_other_line_endings_comes_back_as_it_was() {
    let [project, _] = both_kinds(&[(".gitattributes", "* text=auto\n"), ("a", "one\r\ntwo\r\n")]);
    change(&project, [bash("rm a")]);
    project.run(&["undo"]).exits_with(0);
    assert_eq!(project.read("a"), "one\r\ntwo\r\n");
}

#[test]
fn a_change_to_gitignore_never_has_a_file_deleted() {
    for project in both_kinds(&[
        (".gitignore", "data/\n*.log\n"),
        ("data/a", "mine"),
        ("b.log", "mine"),
        ("kept", "mine"),
    ]) {
        change(&project, [bash("echo kept > .gitignore; sed -i s/mine/ours/ b.log; touch made")]);
        assert_has(project.run(&["undo"]).exits_with(0).stdout, "b.log: it is ignored");
        assert_eq!(["data/a", "b.log", "kept", "made"].map(|it| project.has(it)), [true, true, true, false]);
    }
}

#[test]
fn a_missing_checkpoint_is_said_and_no_older_one_is_used() {
    let project = Sandbox::new(&[]);
    change(&project, [write("first", "")]);
    project.configure(json!({"checkpoints": {"disabled": true}}));
    assert_eq!(change(&project, [bash("touch second")])["changedFiles"], json!(["second"]));

    assert_has(
        project.run(&["undo"]).exits_with(1).stderr,
        "has no checkpoint (checkpoints are switched off)",
    );
    assert!(project.has("first"));
    project.run(&["undo", "1"]).exits_with(0);
    assert!(!project.has("first"));
}

#[test]
fn a_checkpoint_that_fails_is_said_then_and_at_undo() {
    let project = Sandbox::new(&[]);
    change(&project, [write("first", "")]);
    let data = project.home().join("data/projects").read_dir().unwrap().next().unwrap().unwrap().path();
    let (store, aside) = (data.join("checkpoints.sqlite"), data.join("aside"));
    fs::rename(&store, &aside).unwrap();
    fs::create_dir(&store).unwrap();

    assert_has(
        run(&project, &["--yes", TASK], [write("second", ""), done()]).0.exits_with(0).stderr,
        "cannot be undone",
    );

    fs::remove_dir(&store).unwrap();
    fs::rename(&aside, &store).unwrap();
    assert_has(project.run(&["undo"]).exits_with(1).stderr, "has no checkpoint");
    assert!(project.has("first") && project.has("second"));
}

#[test]
fn credential_files_are_not_copied_and_undo_names_them() {
    let project = Sandbox::new(&[
        (".gitignore", ".env\n"),
        (".env", "A=plainvalue\n"),
        ("id_rsa", "plainvalue"),
        ("a", ""),
    ]);
    change(&project, [bash("echo B=1 | tee -a .env id_rsa a")]);
    let report = project.run(&["--json", "undo"]).exits_with(0).json();
    assert_eq!(report["changedFiles"], json!(["a"]));
    assert_eq!([&report["leftAlone"][0]["path"], &report["leftAlone"][1]["path"]], [".env", "id_rsa"]);
    assert!(!project.stores("plainvalue"));
}

#[test]
fn the_oldest_checkpoints_go_when_the_store_is_over_its_cap() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"checkpoints": {"max_megabytes": 1}}));
    for round in 1..=5 {
        change(&project, [bash(&format!("yes {round} | head -c 300000 > data"))]);
    }
    let list = project.run(&["--json", "checkpoints"]).json();
    assert_eq!(
        list["checkpoints"].as_array().unwrap().iter().map(|it| &it["id"]).collect::<Vec<_>>(),
        [5, 4]
    );
    project.run(&["undo"]).exits_with(0);
    project.run(&["undo"]).exits_with(0);
    assert!(project.read("data").starts_with("3\n"));
}

#[test]
fn any_checkpoint_can_be_restored_after_a_preview_and_that_can_be_undone() {
    for project in both_kinds(&[("a", "first\n"), ("b", "untouched\n")]) {
        change(&project, [edit("a", "first", "second")]);
        change(&project, [edit("a", "second", "third"), write("made", "")]);
        project.write("b", "mine\n");
        project.write("newer", "mine");
        let latest = project.files();
        project.run(&["restore", "1"]).exits_with(1);
        assert_eq!(project.files(), latest);

        let mut terminal = crate::terminal::Terminal::start(project.command().args(["restore", "1"]));
        terminal
            .wait_for("-third")
            .wait_for("+first")
            .wait_for("[y/N]")
            .press("y\n")
            .wait_for("newer: it is newer");
        assert_eq!(terminal.exit_code(), Some(0));
        assert_eq!([project.read("a"), project.read("b")], ["first\n", "untouched\n"]);
        assert!(!project.has("made") && project.has("newer"));

        project.run(&["undo"]).exits_with(0);
        assert_eq!(project.files(), latest);
    }
}

#[test]
fn an_applied_rename_can_be_undone_and_a_question_is_passed_over() {
    let project = Sandbox::new(&[("Old.java", "public class Old {}\n")]);
    let before = project.files();
    project.run(&["rename", "Old", "New", "--apply"]).exits_with(0);
    change(&project, [bash("ls")]);
    assert_has(project.run(&["undo"]).exits_with(0).stdout, "Undid \"Rename Old to New\": 2 files");
    assert_eq!(project.files(), before);
}

/// The command kills its parent, which is the Purlin that this test started.
#[test]
fn a_kill_in_a_command_leaves_the_edits_undoable_and_says_what_is_not_known() {
    let project = Sandbox::new(&[("a", "old")]);
    let (killed, _) =
        run(&project, &["--yes", TASK], [edit("a", "old", "new"), bash("touch b; kill -9 $PPID")]);
    assert_eq!(killed.code, None);
    assert_has(project.run(&["undo"]).exits_with(1).stdout, "stopped during a command");
    assert_eq!(project.read("a"), "old");
}

#[test]
fn one_undo_settles_a_swap_of_a_folder_and_a_file() {
    let project = Sandbox::new(&[("was_folder/a", "a"), ("was_file", "b")]);
    let before = project.files();
    change(&project, [bash("rm -r was_*; touch was_folder; mkdir was_file; touch was_file/c")]);
    project.run(&["undo"]).exits_with(0);
    assert_eq!(project.files(), before);
}

#[test]
fn a_task_that_deleted_only_ignored_files_is_not_passed_over() {
    let project = Sandbox::new(&[(".gitignore", "data\n"), ("data/a", "")]);
    change(&project, [write("first", "")]);
    change(&project, [bash("rm -r data")]);
    assert_has(project.run(&["undo"]).stdout, "data: it is ignored");
    assert!(project.has("first"));
}

#[test]
fn a_full_checkpoint_leaves_room_for_what_a_command_changes() {
    let project = Sandbox::new(&[("small", "mine\n")]);
    (0..12).for_each(|number| project.write(&format!("large{number}"), number.to_string().repeat(104_000)));
    project.configure(json!({"checkpoints": {"max_megabytes": 1}}));
    assert_has(run(&project, &["--yes", TASK], [bash("seq 9000 >> small"), done()]).0.stderr, "has no room");
    project.run(&["undo"]).exits_with(0);
    assert_eq!(project.read("small"), "mine\n");
}

#[test]
fn a_commands_change_under_an_open_file_is_said_and_undone_on_disk() {
    let project = Sandbox::new(&[("a", "old\n")]);
    let model = ScriptedModel::start([bash("echo new > a"), done()]);
    let mut editor = Editor::start(&project);
    editor.open("a", "old\n");
    editor.call("purlin/run", json!({"task": TASK, "yes": true, "model": model.spec(Format::OpenAi)}));
    assert_has(event(&mut editor, "notice").to_string(), "the editor has other text");
    event(&mut editor, "finished");

    assert_eq!(editor.call("purlin/undo", json!({}))["changedFiles"], json!(["a"]));
    assert_eq!(project.read("a"), "old\n");
}

#[test]
fn what_the_editor_saves_during_a_command_is_not_the_commands_change() {
    let project = Sandbox::new(&[("a", "old\n")]);
    let model = ScriptedModel::start([bash("cat ../pipe > made"), done()]);
    let (pipe, mut editor) = (pipe(&project), Editor::start(&project));
    editor.open("a", "mine\n");
    editor.call("purlin/run", json!({"task": TASK, "yes": true, "model": model.spec(Format::OpenAi)}));

    let running = fs::File::create(pipe).unwrap();
    project.write("a", "mine\n");
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri("a")}}));
    editor.call("purlin/complete", json!({"line": ""}));
    drop(running);

    assert_eq!(event(&mut editor, "finished")["changedFiles"], json!(["made"]));
}

#[test]
fn an_undo_that_the_editor_refuses_is_still_to_be_done() {
    let project = Sandbox::new(&[("a", "old\n"), ("b", "old\n")]);
    change(&project, [edit("a", "old", "first")]);
    let (model, mut editor) =
        (ScriptedModel::start([edit("b", "old", "second"), done()]), Editor::start(&project));
    editor.open("b", "old\n");
    editor.call("purlin/run", json!({"task": TASK, "yes": true, "model": model.spec(Format::OpenAi)}));
    editor.accept_edit();
    event(&mut editor, "finished");

    let undo = editor.request("purlin/undo", json!({}));
    let offered = editor.expect("workspace/applyEdit");
    editor.answer(&offered, json!({"applied": false}));
    editor.error(&undo);

    let undo = editor.request("purlin/undo", json!({}));
    editor.accept_edit();
    assert_eq!(editor.result(&undo)["changedFiles"], json!(["b"]));
    assert_eq!((project.read("a").as_str(), editor.buffer("b")), ("first\n", "old\n"));
}

#[test]
fn a_write_through_a_link_that_is_gone_again_is_undone() {
    let project = Sandbox::new(&[("a", "old\n")]);
    let model = ScriptedModel::start([bash("true"), bash("ln a link; echo new >> link; rm link"), done()]);
    let mut editor = Editor::start(&project);
    editor.call("purlin/run", json!({"task": TASK, "yes": true, "model": model.spec(Format::OpenAi)}));
    assert_eq!(event(&mut editor, "finished")["changedFiles"], json!(["a"]));
    editor.call("purlin/undo", json!({}));
    assert_eq!(project.read("a"), "old\n");
}
