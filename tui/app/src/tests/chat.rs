//! What keys do in the chat, and what the server is sent.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Rig, SMALL, fixtures};
use crate::input::{Input, Key};
use crate::pane::Demand;
use crate::run::Start;
use crate::theme::{Depth, Theme};

const APPROVAL: &str = "purlin/approval";

fn task(rig: &mut Rig) -> Option<Value> {
    rig.params("purlin/run").map(|params| params["task"].clone())
}

fn suggestions(words: &[&str]) -> Value {
    json!({"lines": [], "suggestions": words.iter().map(|word| json!({"word": word, "description": "note"})).collect::<Vec<_>>()})
}

#[test]
fn the_popup_narrows_and_enter_fills_before_it_runs() {
    let mut rig = Rig::new();
    rig.write("/")
        .shows("/undo [N]")
        .write("mo")
        .lacks("/undo [N]")
        .shows("/demo")
        .press(&[Key::Esc])
        .lacks("/demo");
    rig.press(&[Key::Ctrl('u')])
        .write("/un\r")
        .answer("purlin/complete", suggestions(&["7", "6"]))
        .shows("7  note");
    assert_eq!(task(&mut rig), None);
    assert_eq!(task(rig.write("\r")), Some("/undo".into()));
}

#[test]
fn a_model_is_chosen_in_a_second_stage() {
    let mut rig = Rig::new();
    rig.write("/model\r").answer("purlin/models", fixtures::models()).press(&[Key::Down, Key::Tab]);
    assert_eq!(task(rig.write("\r")), Some("/model big".into()));
}

#[test]
fn a_name_is_completed_in_the_middle_of_a_draft() {
    let mut rig = Rig::new();
    rig.write("see  now").press(&[Key::Alt('b'), Key::Left]).write("@ge");
    rig.answer("purlin/complete", suggestions(&["@sale.Get", "@get.go"])).write("\r");
    assert_eq!(task(rig.write("\r")), Some("see @sale.Get  now".into()));
}

#[test]
fn a_paste_is_never_keys_and_one_past_the_limit_is_refused() {
    let mut rig = Rig::new();
    rig.app.input(Input::Paste("2\n\t\x1b[A?\n".to_owned()), rig.now);
    rig.shows("\\u{1b}[A?").app.input(Input::Paste("x".repeat(1 << 20)), Duration::ZERO);
    assert_eq!(task(rig.shows("1 MiB").write("\r")), Some("2\n\t\x1b[A?".into()));
}

#[test]
fn a_digit_switches_views_unless_it_starts_a_message() {
    for message in ["2 things", "1. This", "3rd try", "256 colours", "123 unused", "32 bit", "2"] {
        assert_eq!(task(Rig::new().write(message).write("\r")), Some(message.into()));
    }
    Rig::new().slowly("12x").shows("/ find").slowly("3").shows("[Changes]").slowly("1").shows("Ask, or say");
    assert_eq!(task(Rig::new().slowly("1\r")), Some("1".into()));
}

#[test]
fn the_history_keeps_the_draft_and_what_ctrl_c_cleared() {
    let mut rig = Rig::new();
    rig.write("a draft")
        .press(&[Key::Ctrl('p')])
        .shows("❯ an earlier task")
        .press(&[Key::Ctrl('n')])
        .shows("❯ a draft");
    rig.press(&[Key::Ctrl('c')]).lacks("a draft").press(&[Key::Ctrl('p')]).shows("❯ a draft");
    assert_eq!(rig.app.farewell().last().map(|row| row.text()).as_deref(), Some("a draft"));
    assert_eq!(rig.press(&[Key::Ctrl('c'), Key::Ctrl('c')]).app.take_demands(), []);
    assert_eq!(rig.press(&[Key::Ctrl('c')]).app.take_demands(), [Demand::Leave]);
}

#[test]
fn a_queued_message_is_heard_or_sent_next_or_given_back() {
    let mut rig = Rig::new();
    rig.start("first").write("heard\runread\r").hear([json!({"kind": "heard", "text": "heard"})]);
    assert_eq!(rig.params("purlin/queue"), Some(json!({"runId": "run", "text": "unread"})));
    rig.hear(fixtures::finished(json!({}))).shows("› unread");

    rig.answer("purlin/run", json!({"runId": "run", "sessionId": "session"}))
        .write("never read\r/clear\rdraft")
        .press(&[Key::Ctrl('c')]);
    assert_eq!(rig.params("purlin/cancel"), Some(json!({"runId": "run"})));
    rig.hear(fixtures::finished(json!({"flags": ["cancelled"]})))
        .shows("❯ never read\n   draft")
        .shows("/clear was not run");
    assert_eq!((task(&mut rig), rig.app.take_demands()), (None, vec![]));
}

#[test]
fn nothing_that_is_typed_answers_a_question() {
    for (before, after) in
        [("also tid", "y and run 2"), ("", "you should not"), ("", "actually"), ("", "revert"), ("", "why")]
    {
        let mut rig = Rig::new();
        rig.start("go")
            .write(before)
            .pause()
            .ask(APPROVAL, fixtures::approval())
            .write(after)
            .pause()
            .slowly("y");
        assert_eq!(rig.shows(&format!("❯ {before}{after}y")).response(APPROVAL), None);
        assert_eq!(rig.press(&[Key::Tab]).slowly("y").response(APPROVAL), Some(json!({"decision": "allow"})));
    }
}

#[test]
fn one_answer_pressed_twice_is_not_two() {
    let mut rig = Rig::new();
    rig.start("go").ask(APPROVAL, fixtures::approval()).write("yy").pause();
    assert!(rig.response(APPROVAL).is_some());
    assert_eq!(
        rig.ask(APPROVAL, fixtures::approval()).write("y").pause().write("\r").response(APPROVAL),
        None
    );
}

#[test]
fn a_long_command_keeps_its_warning_and_says_how_much_is_out_of_sight() {
    let command = "echo line\n".repeat(60);
    let approval = json!({"kind": "command", "tool": "bash", "title": command, "command": command, "reason": "it writes a hook"});
    Rig::new()
        .start("go")
        .ask(APPROVAL, approval)
        .shows("it writes a hook")
        .shows("↑ 46 lines more of this above");
}

#[test]
fn escape_warns_before_it_drops_a_reviews_ticks() {
    let mut rig = Rig::new();
    rig.start("go")
        .ask(APPROVAL, fixtures::approval())
        .slowly("rn")
        .press(&[Key::Esc])
        .shows("esc again drops them");
    rig.press(&[Key::Esc]).shows("y allow");
}

#[test]
fn each_answer_to_an_approval_is_sent_as_it_was_given() {
    let cases = [
        ("n", json!({"decision": "deny"})),
        ("cnot now\r", json!({"decision": "deny", "comment": "not now"})),
        ("any", json!({"decision": "allow"})),
        ("ay", json!({"decision": "always"})),
        ("rnyyn\r", json!({"decision": "allow", "rejected": [2], "pick": ["till.go:9:3"]})),
        ("rnnf\r", json!({"decision": "deny", "rejected": [1, 2]})),
    ];
    for (keys, expected) in cases {
        let mut rig = Rig::new();
        rig.start("go")
            .hear([json!({"kind": "result", "result": fixtures::plan()})])
            .ask(APPROVAL, fixtures::approval());
        assert_eq!(rig.slowly(keys).response(APPROVAL), Some(expected), "{keys}");
    }
}

#[test]
fn a_plan_is_browsed_without_being_applied_and_applied_with_its_ticks() {
    let mut rig = Rig::new();
    rig.start("preview")
        .hear([json!({"kind": "result", "result": fixtures::plan()})])
        .hear(fixtures::finished(json!({})));
    rig.press(&[Key::Tab, Key::Enter, Key::Down, Key::Down, Key::Enter]);
    assert_eq!(
        (rig.params("purlin/file"), rig.params("purlin/rename")),
        (Some(json!({"path": "store.go"})), None)
    );

    let params =
        rig.press(&[Key::Esc, Key::Esc, Key::Ctrl('g')]).write(" \r").params("purlin/rename").unwrap();
    assert_eq!(
        [&params["symbol"], &params["planId"], &params["pick"][0]],
        ["store.go:4:15", "plan-1", "till.go:7:3"]
    );
}

#[test]
fn a_finished_tasks_unticked_hunks_are_taken_back() {
    let mut rig = Rig::new();
    rig.start("go").hear(fixtures::finished(json!({"checkpoint": 7}))).press(&[Key::Ctrl('g')]);
    rig.answer("purlin/changes", fixtures::changes()).write("yn").shows("1 of 2 hunks").write("\r");
    assert_eq!(rig.params("purlin/reject"), Some(json!({"checkpoint": 7, "hunks": [2]})));
}

#[test]
fn a_tool_call_folds() {
    let mut rig = Rig::new();
    rig.start("go")
        .hear(fixtures::tool("1", "grep", "price", "one\nthe second"))
        .shows("▸ 2 lines")
        .lacks("the second");
    rig.press(&[Key::Tab, Key::Enter]).shows("│ the second").write("\r").lacks("the second");
    rig.press(&[Key::Ctrl('o')]).shows("│ the second");
}

#[test]
fn an_error_that_ends_a_task_is_shown_whole_and_once() {
    let error = "no symbol matches `Gte`. Candidates:\n  sale.Get";
    let mut rig = Rig::new();
    rig.start("go").hear([
        json!({"kind": "toolStarted", "callId": "1", "tool": "rename_plan", "subject": "Gte"}),
        json!({"kind": "toolFinished", "callId": "1", "tool": "rename_plan", "error": error}),
    ]);
    rig.shows("▸ 1 line").lacks("sale.Get");
    rig.hear(fixtures::finished(json!({"ok": false, "outcome": "failed", "error": {"message": error}})));
    assert_eq!(rig.shows("sale.Get").screen_at(SMALL).matches("no symbol").count(), 1);
}

#[test]
fn an_answer_brings_the_end_back_into_sight() {
    let mut rig = Rig::new();
    rig.start("go").hear(fixtures::text(&"A paragraph.\n\n".repeat(40))).ask(APPROVAL, fixtures::approval());
    rig.press(&[Key::PageUp, Key::PageUp]).shows("more below").slowly("y").lacks("more below");
}

#[test]
fn a_key_is_masked_and_a_download_has_a_bar() {
    let mut rig = Rig::new();
    rig.start("go")
        .ask("purlin/ask", json!({"kind": "key", "title": "Paste your key", "url": "https://example.com"}));
    rig.write("sk-1").app.input(Input::Paste("23\n".to_owned()), Duration::ZERO);
    assert_eq!(
        rig.shows("❯ ••••••").lacks("sk-1").write("\r").response("purlin/ask"),
        Some(json!({"answer": "sk-123"}))
    );
    assert_eq!(rig.app.take_demands(), [Demand::OpenPage("https://example.com".to_owned())]);

    let download =
        |done: u64| json!({"kind": "download", "model": "small", "done": done, "total": 4_000_000_000u64});
    rig.hear([download(0), download(1_000_000_000)])
        .shows("━━━━━━────────────────── 25%  1.0GB of 4.0GB")
        .lacks(" 0%");
}

#[test]
fn what_is_being_read_stays_put_while_a_long_reply_streams() {
    let mut rig = Rig::new();
    let paragraphs =
        |range: std::ops::Range<u32>| range.flat_map(|it| fixtures::text(&format!("Paragraph {it}.\n\n")));
    rig.start("go").hear(paragraphs(0..40)).shows("Paragraph 39.").press(&[Key::PageUp, Key::Up]);
    let messages = |rig: &mut Rig| rig.screen_at(SMALL).lines().take(20).collect::<String>();
    let before = messages(&mut rig);
    assert_eq!(messages(rig.hear(paragraphs(40..900))), before);
    rig.shows("more below").press(&[Key::End]).shows("Paragraph 898.\n\n   Paragraph 899.");
}

#[test]
fn a_task_typed_before_the_conversation_has_come_goes_to_that_conversation() {
    let mut rig =
        Rig::starting(Start::Latest, Theme { depth: Depth::NoColor, background: None, graphics: None });
    let session = json!({"id": "old", "title": "", "time": 0, "tasks": 1});
    let messages =
        [json!({"role": "user", "text": "earlier"}), json!({"role": "assistant", "text": "# Then"})];
    let savings = json!({"pointerTokens": 0, "compactedTokens": 0});
    let usage = &fixtures::status()["usage"];
    let whole = json!({"session": session, "messages": messages, "steps": [], "usage": usage, "savings": savings, "audit": [], "text": ""});
    rig.write("go on\r")
        .answer("purlin/sessions", json!({"sessions": [session], "text": ""}))
        .answer("purlin/session", whole);
    assert_eq!(
        rig.shows("› earlier\n\n   Then\n\n › go on").params("purlin/run").unwrap()["sessionId"],
        "old"
    );
}
