//! The tools for files beyond reading and editing.

use super::*;

#[test]
fn moves_and_deletions_can_be_undone() {
    let project = Sandbox::new(&[("a.txt", "abc"), ("old/b.txt", "b\r\n"), ("old/deep/c.txt", "c")]);
    project.write("old/blob.bin", [0, 159, 146, 150]);
    let (mut user, before) = (ToolUser::of(&project), project.files());
    user.sees(
        "file_hash",
        json!({"path": "a.txt"}),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    );
    user.sees("file_stat", json!({"path": "a.txt"}), "3 bytes");
    user.is_refused("move_file", json!({"from": "a.txt", "to": "old/b.txt"}), "exists");
    user.is_refused("delete_file", json!({"path": "old"}), "recursive");

    user.call("move_file", json!({"from": "old", "to": "new/place"}));
    assert!(!project.has("old") && project.read("new/place/b.txt") == "b\r\n");
    user.call("delete_file", json!({"path": "new", "recursive": true}));
    assert!(!project.has("new"));
    (0..2).for_each(|_| _ = project.run(&["undo"]).exits_with(0));
    assert_eq!(project.files(), before);

    user.call("make_folder", json!({"path": "x/y"}));
    assert!(project.root().join("x/y").is_dir());
}

#[test]
fn a_file_with_unsaved_changes_is_neither_deleted_nor_moved_behind_the_editor() {
    let project = Sandbox::new(&[("a.txt", "saved\n")]);
    let mut editor = Editor::start(&project);
    editor.open("a.txt", "saved\n");
    editor.insert("a.txt", 0, 0, "un");
    editor.call("purlin/file", json!({"path": "a.txt"}));
    let mut user = ToolUser(editor);
    user.is_refused("delete_file", json!({"path": "a.txt"}), "unsaved");
    user.is_refused("move_file", json!({"from": "a.txt", "to": "b.txt"}), "unsaved");
    assert!(project.has("a.txt") && !project.has("b.txt"));
}

#[test]
fn a_path_outside_needs_overdrive_or_a_rule_and_a_denied_one_has_no_way() {
    let project = Sandbox::new(&[("keep/.env", "A=1"), ("keep/a.txt", "a")]);
    let outside = project.root().with_file_name("outside");
    std::fs::create_dir(&outside).unwrap();
    std::fs::write(outside.join("n.txt"), "n").unwrap();
    let stat = |options: &[&str]| {
        project.run(&[&["tool", "file_stat", "--args", r#"{"path": "../outside/n.txt"}"#], options].concat())
    };
    assert_has(stat(&["--yes"]).exits_with(1).stderr, "outside the project");
    stat(&["--overdrive"]).exits_with(0);

    project.configure(json!({"permissions": {"paths_allow": [outside], "paths_deny": [".env"]}}));
    stat(&[]).exits_with(0);
    let mut user = ToolUser::of(&project);
    user.is_refused("file_hash", json!({"path": "keep/.env"}), "paths_deny");
    user.is_refused("move_file", json!({"from": "keep", "to": "moved"}), "paths_deny");
    user.is_refused("delete_file", json!({"path": "keep", "recursive": true}), "paths_deny");
    assert!(project.has("keep/a.txt"));
}

#[test]
fn a_patch_from_git_lands_whole_or_not_at_all() {
    let project = Sandbox::new(&[("a.txt", "1\n2\n3\n"), ("gone.txt", "x\n")]);
    project.commit();
    project.write("a.txt", "1\ntwo\n3\n");
    project.write("new.txt", "new\n");
    project.git(&["rm", "--quiet", "gone.txt"]);
    project.git(&["add", "--all"]);
    let patch = json!({"patch": project.git(&["diff", "--cached"])});
    project.git(&["reset", "--hard"]);

    let mut user = ToolUser::of(&project);
    project.write("a.txt", "other\n");
    user.is_refused("apply_patch", patch.clone(), "a.txt");
    assert!(project.has("gone.txt") && !project.has("new.txt"));
    project.write("a.txt", "1\r\n2\r\n3\r\n");
    user.call("apply_patch", patch);
    assert_eq!([project.read("a.txt"), project.read("new.txt")], ["1\r\ntwo\r\n3\r\n", "new\n"]);
    assert!(!project.has("gone.txt"));
}

#[test]
fn archives_go_both_ways_and_stay_in_their_folder() {
    let project = Sandbox::new(&[("src/a.txt", "a"), ("src/deep/b.txt", "b")]);
    std::fs::create_dir(project.root().join("src/empty")).unwrap();
    let mut user = ToolUser::of(&project);
    for (archive, to) in [("out.zip", "z"), ("out.TAR.GZ", "g"), ("out.tar", "t")] {
        user.call("archive_create", json!({"path": archive, "sources": ["src"]}));
        user.sees("archive_list", json!({"path": archive}), "src/deep/b.txt");
        user.call("archive_extract", json!({"path": archive, "to": to}));
        assert_eq!(project.read(&format!("{to}/src/deep/b.txt")), "b");
        assert!(project.root().join(to).join("src/empty").is_dir());
    }
    user.sees("bash", json!({"command": "tar tzf out.TAR.GZ"}), "src/a.txt");
    user.is_refused("archive_extract", json!({"path": "out.zip", "to": "z"}), "exists");

    user.call("bash", json!({"command": "cd src/deep && tar cPf ../../climbs.tar ../a.txt"}));
    user.is_refused("archive_extract", json!({"path": "climbs.tar", "to": "c"}), "../a.txt");
    assert!(!project.has("c") && !project.has("a.txt"));
}

#[test]
fn a_notebooks_cell_changes_and_the_rest_keeps_its_bytes() {
    let cell = |source: &str| {
        format!(
            r#"{{"cell_type": "code", "execution_count": 1, "metadata": {{}}, "outputs": [{{"output_type": "stream", "text": ["7\n"]}}], "source": ["{source}"]}}"#
        )
    };
    let notebook = format!(
        "{{\"cells\": [{}, {}], \"metadata\": {{\"n\": 1.50}}, \"nbformat\": 4, \"nbformat_minor\": 4}}\n",
        cell("a = 7"),
        cell("print(a)")
    );
    let project = Sandbox::new(&[("n.ipynb", &notebook)]);
    let mut user = ToolUser::of(&project);
    assert_has(user.sees("notebook_read", json!({"path": "n.ipynb"}), "print(a)"), "7\n");
    user.call(
        "notebook_edit",
        json!({"path": "n.ipynb", "action": "replace", "cell": 2, "source": "print(\na)"}),
    );
    let text = project.read("n.ipynb");
    assert!(text.contains(&cell("a = 7")) && text.contains("1.50"), "{text}");
    let cells = serde_json::from_str::<Value>(&text).unwrap()["cells"].take();
    assert_eq!((&cells[1]["source"], &cells[1]["outputs"]), (&json!(["print(\n", "a)"]), &json!([])));
    user.call(
        "notebook_edit",
        json!({"path": "n.ipynb", "action": "insert", "cell": 1, "source": "# T", "cell_type": "markdown"}),
    );
    user.call("notebook_edit", json!({"path": "n.ipynb", "action": "delete", "cell": 3}));
    assert_lacks(user.sees("notebook_read", json!({"path": "n.ipynb"}), "# T"), "print(");
    user.is_refused("notebook_edit", json!({"path": "n.ipynb", "action": "delete", "cell": 9}), "2 cells");
}

#[test]
fn what_a_tool_writes_to_an_ignored_file_is_undone() {
    let project = Sandbox::new(&[(".gitignore", "ignored/\n"), ("ignored/keep", ""), ("a.txt", "a")]);
    project.commit();
    let (mut user, sql) = (ToolUser::of(&project), |sql: &str| json!({"path": "ignored/dev.db", "sql": sql}));
    user.call("sqlite_execute", sql("CREATE TABLE t (a); INSERT INTO t VALUES ('kept')"));
    user.call("archive_create", json!({"path": "a.zip", "sources": ["a.txt"]}));
    user.call("sqlite_execute", sql("DROP TABLE t"));
    user.call("archive_extract", json!({"path": "a.zip", "to": "ignored/out"}));
    (0..2).for_each(|_| _ = project.run(&["undo"]).exits_with(0));
    user.sees("sqlite_query", sql("SELECT a FROM t"), "kept");
    assert!(project.has("a.zip") && !project.has("ignored/out/a.txt"));
}

#[test]
fn a_move_keeps_empty_folders_and_leaves_credentials_where_they_are() {
    let project = Sandbox::new(&[("old/a.txt", "a"), ("conf/.env", "A=1")]);
    std::fs::create_dir(project.root().join("old/empty")).unwrap();
    let mut user = ToolUser::of(&project);
    user.call("move_file", json!({"from": "old", "to": "new"}));
    assert!(project.has("new/empty") && !project.has("old"));
    user.is_refused("move_file", json!({"from": "conf", "to": "other"}), "credentials");
}

#[test]
fn a_patch_that_cannot_be_applied_in_full_is_refused() {
    let project = Sandbox::new(&[("bom.txt", "\u{feff}a\nb\n"), ("crlf.txt", "a\r\n")]);
    project.commit();
    let mut user = ToolUser::of(&project);
    let mut patch_of = |command: &str| {
        user.call("bash", json!({"command": command}));
        project.git(&["add", "--all"]);
        let patch = project.git(&["diff", "--cached"]);
        project.git(&["reset", "--hard"]);
        json!({"patch": patch})
    };
    let refused = ["ln -s bom.txt link", "echo > run; chmod +x run", "chmod +x bom.txt", "echo a > crlf.txt"]
        .map(&mut patch_of);
    let marked = patch_of(r"printf '\357\273\277A\nb\n' > bom.txt");
    for (patch, reason) in refused.into_iter().zip(["link", "mode", "mode", "line endings"]) {
        user.is_refused("apply_patch", patch, reason);
    }
    user.call("apply_patch", marked);
    assert_eq!(project.read("bom.txt"), "\u{feff}A\nb\n");
}
