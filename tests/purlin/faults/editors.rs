//! Several clients on one project, and editors that stop answering or reading.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::*;
use crate::harness::{assert_has, done, edit, event, run};
use crate::lsp::editor::Editor;
use crate::lsp::start_with_model;
use crate::sandbox::eventually;

fn old_to(name: &str) -> Value {
    json!({"symbol": "Old", "newName": name})
}

/// For what a process does in its own time.
#[track_caller]
fn wait_until_announced(project: &Sandbox, path: &str) {
    let lists = || paths_under(&project.home().join("data")).into_iter();
    let is_list = |file: &PathBuf| file.extension().is_some_and(|it| it == "list");
    eventually(|| lists().filter(is_list).any(|list| fs::read_to_string(list).is_ok_and(|it| it == path)));
}

#[test]
fn of_two_editors_and_a_terminal_that_rename_at_once_exactly_one_does() {
    let project = project();
    let (old, mut editors) = (tree(&project), [Editor::start(&project), Editor::start(&project)]);
    for _ in 0..5 {
        let mut terminal = project.command();
        let terminal = terminal.args(["rename", "Old", "Third", "--apply"]).stdout(Stdio::piped());
        let terminal = terminal.stderr(Stdio::piped()).spawn().unwrap();
        let names = ["First", "Second", "Third"];
        let asked = [0, 1].map(|it| editors[it].request("purlin/rename", old_to(names[it])));
        let [first, second] = [0, 1].map(|it| editors[it].response(&asked[it])["result"]["applied"] == true);
        let made = [first, second, terminal.wait_with_output().unwrap().status.success()];

        let winners: Vec<_> = names.iter().zip(made).filter(|(_, is_made)| *is_made).collect();
        let [(name, _)] = winners[..] else { panic!("{winners:?}") };
        let expected =
            old.iter().map(|(path, text)| (path.clone(), text.as_ref().map(|it| it.replace("Old", name))));
        assert_eq!(tree(&project), expected.collect());
        for editor in &mut editors {
            let sites = editor.call("purlin/impact", json!({"symbol": name}))["sites"].take();
            assert!(sites.as_array().unwrap().len() >= USERS);
        }
        project.run(&["undo"]).exits_with(0);
        assert_eq!(tree(&project), old);
    }
}

#[test]
fn tasks_in_two_editors_and_a_terminal_are_all_stored_and_each_is_undone() {
    let project = project();
    let old = tree(&project);
    let script =
        |number| [edit(&user(number), "var _", "var one"), edit(&user(number), "one", "two"), done()];
    let mut editors = [0, 1].map(|number| start_with_model(&project, json!({}), script(number)));
    for (editor, _) in &mut editors {
        editor.call("purlin/run", json!({"task": "see to it", "yes": true}));
    }
    run(&project, &["--yes", "see to it"], script(2)).0.exits_with(0);
    for (editor, _) in &mut editors {
        assert_eq!(event(editor, "finished")["reply"], "All done.");
    }

    (0..3).for_each(|number| assert_has(project.read(&user(number)), "var two"));
    for number in ["1", "2", "3"] {
        assert_has(project.run(&["sessions", number]).exits_with(0).stdout, "All done.");
        editors[0].0.call("purlin/undo", json!({}));
    }
    assert_eq!(tree(&project), old);
}

#[test]
fn unsaved_text_in_one_editor_holds_the_others_back_until_that_editor_is_killed() {
    let project = project();
    let (old, mut typist, mut other) = (tree(&project), Editor::start(&project), Editor::start(&project));
    typist.open(&user(3), "package m\nvar typed = Old\n");
    wait_until_announced(&project, &user(3));

    assert_has(other.fail("purlin/rename", old_to("New")).to_string(), "use3.go has unsaved changes");
    assert_has(project.run(&RENAME).exits_with(1).stderr, "use3.go has unsaved changes");
    assert_eq!(tree(&project), old);

    let typists_server = nix::unistd::Pid::from_raw(typist.process_id() as i32);
    nix::sys::signal::kill(typists_server, nix::sys::signal::Signal::SIGKILL).unwrap();
    assert_eq!(typist.wait_for_exit(), None);
    other.call("purlin/rename", old_to("New"));
    assert_eq!(tree(&project), renamed(&old));
    assert_no_temporary_file_at_home(&project);
}

#[test]
fn an_editor_that_does_not_answer_holds_up_nobody_and_its_task_can_be_cancelled() {
    let project = project();
    let old = tree(&project);
    let (mut silent, _model) = start_with_model(&project, json!({}), [edit("a.go", "{}", "{ }"), done()]);
    silent.open(&user(3), &project.read(&user(3)));
    let task = silent.call("purlin/run", json!({"task": "see to it"}));
    silent.expect("purlin/approval");
    silent.request("purlin/rename", old_to("Other"));
    silent.expect("workspace/applyEdit");

    project.run(&RENAME).exits_with(0);
    Editor::start(&project).call("purlin/undo", json!({}));

    silent.call("purlin/cancel", json!({"runId": task["runId"]}));
    assert_has(event(&mut silent, "finished").to_string(), "cancelled");
    silent.hang_up();
    assert_eq!(silent.wait_for_exit(), Some(0));
    assert_eq!(tree(&project), old);
    run(&project, &["--continue", "go on"], [done()]).0.exits_with(0);
}

#[test]
#[ignore = "waits a minute: cargo test --test purlin -- --ignored faults::"]
fn an_edit_is_given_up_on_a_silent_editor_and_taken_back_when_that_wakes() {
    let project = project();
    let (old, mut editor) = (tree(&project), Editor::start(&project));
    editor.open(&user(3), &project.read(&user(3)));
    editor.call("purlin/run", json!({"task": "rename Old to New", "yes": true}));
    let request = editor.expect("workspace/applyEdit");

    assert_has(event(&mut editor, "finished").to_string(), "the editor did not answer");

    editor.answer(&request, json!({"applied": true}));
    editor.apply(&request["params"]["edit"]);
    editor.accept_edit();
    assert_eq!((editor.buffer(&user(3)), tree(&project)), (&*project.read(&user(3)), old));
}

#[test]
fn a_server_whose_editor_stops_reading_works_on_and_ends_at_a_hang_up() {
    let project = project();
    project.write("large.txt", "text\n".repeat(400_000));
    let old = tree(&project);
    let mut server =
        project.command().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let mut request = |id: u32, method: &str, params: Value| {
        let body = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string();
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    };
    request(1, "initialize", json!({"capabilities": {}}));
    request(2, "purlin/file", json!({"path": "large.txt"}));
    // The rest of that answer is more than a pipe holds.
    output.read_exact(&mut [0; 50_000]).unwrap();

    request(3, "purlin/run", json!({"task": "rename Old to New", "yes": true}));
    eventually(|| project.read(&user(USERS - 1)).contains("New"));
    project.run(&["undo"]).exits_with(0);

    drop(input);
    eventually(|| server.try_wait().unwrap().is_some());
    assert_eq!((server.wait().unwrap().code(), tree(&project)), (Some(0), old));
}
