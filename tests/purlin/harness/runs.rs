//! The limits of a run.

use super::*;

#[test]
fn output_is_capped_with_its_tail_and_nothing_waits_for_a_person() {
    let project = Sandbox::new(&[("a", "")]);
    project.commit();
    let lines = [
        "seq 200000",
        "git -p log | head -1",
        "read -s word < /dev/tty",
        "tail -f /dev/null & echo started",
        "tail -f /dev/null",
    ];
    let model = ScriptedModel::start(lines.map(bash).into_iter().chain([done()]));
    let mut command = with_model(&project, &model, Format::OpenAi);
    command.env("PURLIN_BASH_TIMEOUT", "3").env("PAGER", "less").args(["--yes", TASK]);

    let mut terminal = crate::terminal::Terminal::start(&command);
    assert_eq!(terminal.wait_for("All done.").exit_code(), Some(0));

    let results: Vec<_> = model.requests()[5].messages_from("tool").into_iter().map(str::to_owned).collect();
    assert_each_has(
        &results,
        &[
            "\n200000\n[exit code 0]",
            "commit",
            "[exit code 1]",
            "started\n[exit code 0]",
            "[timed out after 3s",
        ],
    );
    assert!(results[0].len() < 25_000);
}

#[test]
fn the_same_call_is_warned_about_once_and_then_stops_the_task() {
    let (finished, requests) = run(&Sandbox::new(&[]), &["--yes", TASK], std::iter::repeat_n(bash("ls"), 20));
    let warned: Vec<_> =
        requests.last().unwrap().messages_from("tool").iter().map(|it| it.contains("Warning")).collect();
    assert_eq!(
        (warned, &finished.exits_with(1).json()["flags"]),
        (vec![false, false, true], &json!(["repeatedCall"]))
    );

    let between_edits = (0..5).flat_map(|round| [bash("ls"), write(&round.to_string(), "")]);
    assert_eq!(act(&Sandbox::new(&[]), &["--yes"], between_edits).0["ok"], true);
}

#[test]
fn the_turn_limit_ends_in_a_summary_of_the_facts() {
    let (finished, _) =
        run(&Sandbox::new(&[]), &["--yes", "--max-turns", "2", TASK], [write("a", ""), bash("exit 2")]);
    let result = finished.exits_with(1).json();
    let summary = "Stopped before the end: check this work before you rely on it.\n\
                   - Commands and failures: bash `exit 2` (exit code 2)\n- Changed: a\n";
    assert_eq!((&result["reply"], &result["flags"]), (&json!(summary), &json!(["turnLimit"])));
}

#[test]
fn a_call_printed_as_text_runs_and_an_example_does_not() {
    let call = r#"{"name": "write_file", "arguments": {"path": "a", "content": ""}}"#;
    for (text, is_run) in [
        (format!("<tool_call>{call}</tool_call>"), true),
        (format!("For example:\n```json\n{call}\n```"), false),
    ] {
        for format in Format::BOTH {
            let project = Sandbox::new(&[]);
            run_in(format, &project, &["--yes", TASK], [Turn::say(&text), done()]).0.exits_with(0);
            assert_eq!(project.has("a"), is_run);
        }
    }
}

#[test]
fn a_message_queued_during_a_task_is_read_at_the_next_turn() {
    let project = Sandbox::new(&[]);
    let model = ScriptedModel::start([bash("true"), done()]);
    let mut editor = Editor::start(&project);
    let run = editor.call("purlin/run", json!({"task": TASK, "model": model.spec(Format::OpenAi)}));
    let (question, message) =
        (editor.expect("purlin/approval"), json!({"runId": run["runId"], "text": "and this"}));
    editor.call("purlin/queue", message.clone());
    editor.answer(&question, json!({"decision": "allow"}));
    assert_eq!(event(&mut editor, "heard")["text"], "and this");
    event(&mut editor, "finished");

    assert_eq!(model.requests()[1].messages_from("user"), [TASK, "and this"]);
    assert_eq!(editor.fail("purlin/queue", message)["data"]["kind"], "refused");
}

#[test]
fn events_stream_as_lines_of_json_and_an_unknown_price_is_not_zero() {
    let (finished, _) =
        run(&Sandbox::new(&[]), &["--events", "--yes", TASK], [write("a", ""), Turn::say("Done.")]);
    let events: Vec<Value> =
        finished.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let kinds: Vec<_> = events.iter().map(|event| &event["kind"]).collect();
    assert_eq!(kinds, ["started", "toolStarted", "filesChanged", "toolFinished", "text", "finished"]);
    assert_eq!((&events[5]["changedFiles"], &events[5]["usage"]["costUsd"]), (&json!(["a"]), &json!(0.0)));
}

#[test]
fn an_edits_result_has_only_the_new_diagnostics_that_the_editor_forwards() {
    let project = Sandbox::new(&[("a.txt", "old\n")]);
    let model = ScriptedModel::start([edit("a.txt", "old", "\nnew"), done()]);
    let mut editor = Editor::start(&project);
    let forward = |editor: &mut Editor, line: u32, messages: &[&str]| {
        let place = json!({"line": line, "character": 0});
        let all: Vec<_> = messages
            .iter()
            .map(|it| json!({"range": {"start": place, "end": place}, "message": it}))
            .collect();
        editor.notify("purlin/diagnostics", json!({"uri": editor.uri("a.txt"), "diagnostics": all}));
    };
    editor.open("a.txt", "old\n");
    forward(&mut editor, 0, &["known"]);
    editor.call("purlin/run", json!({"task": TASK, "yes": true, "model": model.spec(Format::OpenAi)}));
    editor.accept_edit();
    forward(&mut editor, 1, &["known", "fresh"]);
    event(&mut editor, "finished");

    let told =
        "Edited a.txt at line 1.\nDiagnostics that are new since this edit:\na.txt:2: error: fresh (editor)";
    assert_eq!(model.requests()[1].messages_from("tool"), [told]);
}

#[test]
fn a_language_server_that_cannot_start_is_said_once() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"lsp": {"command": "false"}}));
    let (finished, _) = run(&project, &["--yes", TASK], [write("a.c", ""), write("b.c", ""), done()]);
    assert_eq!(
        finished.exits_with(0).stderr.matches("edits get no diagnostics: false did not start up").count(),
        1
    );
}
