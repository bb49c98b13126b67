//! Calls as models print them, and texts that only look like calls.

use fastrand::Rng;
use serde_json::json;

use super::*;
use purlin_fuzzing::{cases, one_of};

const CALL: &str = r#"{"name": "read", "arguments": {"limit": 2, "path": "1"}}"#;

fn tools() -> [ToolDefinition; 1] {
    let parameters = json!({"properties": {"path": {"type": "string"}}});
    [ToolDefinition { name: "read".into(), description: String::new(), parameters }]
}

fn arguments_in(text: &str) -> Vec<String> {
    let calls = calls_in(&text.replace("CALL", CALL), &tools()).map(|(_, calls)| calls);
    calls.into_iter().flatten().map(|call| call.arguments).collect()
}

#[test]
fn each_printed_form_is_recovered() {
    let tags =
        "<function=read>\n<parameter=limit>\n2\n</parameter>\n<parameter=path>\n1\n</parameter>\n</function>";
    for (text, count) in [
        ("CALL", 1),
        ("[CALL, CALL]", 2),
        ("Reading it.\nCALL\nCALL\n", 2),
        ("```json\nCALL\n```", 1),
        ("I will read it.\n```json\nCALL\n```\n```\nCALL\n```", 2),
        ("<tool_call>\nCALL\n</tool_call>\n<tool_call>CALL</tool_call>", 2),
        (&format!("Next.\n<tool_call>\n{tags}\n</tool_call>"), 1),
        (tags, 1),
    ] {
        assert_eq!(arguments_in(text), vec![r#"{"limit":2,"path":"1"}"#; count], "{text}");
    }
}

#[test]
fn an_example_or_another_tool_is_only_text() {
    for text in [
        "For example:\n```json\nCALL\n```",
        "```json\nCALL\n```\nThat is the format.",
        "Write `<tool_call>CALL</tool_call>`",
        "```\n<tool_call>CALL</tool_call>",
        r#"{"name": "other", "arguments": {}}"#,
        r#"{"name": "read", "version": "1.0"}"#,
        "[]",
    ] {
        assert_eq!(arguments_in(text), [""; 0], "{text}");
    }
}

#[test]
fn a_call_that_is_quoted_in_the_argument_of_another_is_not_made() {
    let quoted = "<function=read><parameter=path>a</parameter></function>";
    let text = format!("<function=write>\n<parameter=content>\n{quoted}\n</parameter>\n</function>");
    assert_eq!(arguments_in(&text), [""; 0]);
}

#[test]
fn an_argument_may_hold_the_tag_that_ends_a_call() {
    let text = "<function=read>\n<parameter=path>\n<function>f</function>\n</parameter>\n</function>";
    assert_eq!(arguments_in(text), [r#"{"path":"<function>f</function>"}"#]);
}

/// Were the work not linear, this would take hours.
#[test]
fn a_reply_of_a_great_many_calls_or_openings_is_read_once() {
    let call = r#"<tool_call>{"name":"read","arguments":{}}</tool_call>"#;
    assert_eq!(arguments_in(&call.repeat(150_000)).len(), 150_000);
    for opening in ["<tool_call>", "</tool_call>", "\n```", "<function=read>", "</function>", "\n{", "["] {
        assert_eq!(arguments_in(&opening.repeat(150_000)), [""; 0], "{opening}");
    }
}

fn printed(random: &mut Rng, name: &str, path: &str) -> String {
    let call = match random.u8(..4) {
        0 => format!("<function={name}>\n<parameter=path>\n{path}\n</parameter>\n</function>"),
        1 => json!({"function": {"name": name, "arguments": json!({"path": path}).to_string()}}).to_string(),
        2 => format!("{:#}", json!({"name": name, "parameters": {"path": path}})),
        _ => json!({"name": name, "arguments": {"path": path}}).to_string(),
    };
    one_of(random, &["CALL", "```json\nCALL\n```", "<tool_call>\nCALL\n</tool_call>"]).replace("CALL", &call)
}

fn paths_in(text: &str) -> Vec<String> {
    let path = |it: &String| serde_json::from_str::<Value>(it).unwrap()["path"].as_str().map(str::to_owned);
    arguments_in(text).iter().map(|it| path(it).unwrap_or_default()).collect()
}

#[test]
fn a_generated_call_is_recovered_exactly_unless_it_is_an_example() {
    for mut random in cases(2000) {
        let random = &mut random;
        let paths: Vec<_> = (0..random.u8(1..4))
            .map(|_| one_of(random, &["a", "1", "null", "名 前", "a\nb", "\"}", "<b>", "`a`"]).to_owned())
            .collect();
        // A model keeps to one form.
        let form = random.fork();
        let calls: Vec<_> = paths.iter().map(|path| printed(&mut form.clone(), "read", path)).collect();
        let calls = calls.join(one_of(random, &["\n", "\n\n"]));
        let lead =
            one_of(random, &["", "Reading it.\n", "For example, a.\n\nNow to work.\n", "```\na\n```\n"]);
        assert_eq!(paths_in(&format!("{lead}{calls}\n")), paths, "{lead}{calls}");

        let quotation = one_of(random, &["For example:\nX", "It WOULD be:\n\nX", "X\nThat is the form."]);
        let quoted = quotation.replace('X', &calls);
        assert_eq!(paths_in(&quoted), [""; 0], "{quoted}");
    }
}

#[test]
fn nothing_is_recovered_from_within_a_call_or_for_a_tool_that_was_not_offered() {
    for mut random in cases(2000) {
        let random = &mut random;
        let (inner, name) = (printed(random, "read", "inner"), one_of(random, &["read", "Read", "write"]));
        let text = printed(random, name, &inner);
        let found = paths_in(&text);
        assert!(found.is_empty() || (name == "read" && found == [inner]), "{text}\n{found:?}");
    }
}

#[test]
fn any_jumble_of_marks_gives_only_offered_tools_and_the_start_of_its_text() {
    #[rustfmt::skip]
    let marks = [
        CALL, r#"{"name": "other", "arguments": {}}"#, "<tool_call>", "</tool_call>", "```", "json", "\n", "\n\n", "[",
        "]", ",", "{", "<function=read>", "<function=other>", "</function>", "<parameter=path>", "</parameter>", "é",
    ];
    for mut random in cases(20_000) {
        let text: String = (0..random.u8(..10)).map(|_| one_of(&mut random, &marks)).collect();
        if let Some((rest, calls)) = calls_in(&text, &tools()) {
            assert!(text.trim().starts_with(&rest) && calls.iter().all(|it| it.name == "read"), "{text}");
        }
    }
}
