//! Requests in each of the five formats, and conversations that cross them.

use super::*;
use crate::scripted_model::{INPUT_TOKENS, OUTPUT_TOKENS};

const SIGNED: [Format; 3] = [Format::Responses, Format::Anthropic, Format::Gemini];

#[test]
fn every_format_carries_parallel_calls_and_sends_its_reasoning_back() {
    for format in Format::ALL {
        let calls =
            read("notes.txt").and_call("grep", json!({"pattern": "nails"})).after_thinking("Größe matters");
        let (sandbox, model) =
            (Sandbox::new(&NOTES), ScriptedModel::start([calls, Turn::say("Nails, 名前.")]));

        let report = ask(&mut purlin(&sandbox, &model, format)).exits_with(0).json();

        assert_eq!(
            (&report["reply"], &report["model"]),
            (&json!("Nails, 名前."), &json!(model.spec(format)))
        );
        assert_eq!(
            [&report["usage"]["inputTokens"], &report["usage"]["outputTokens"]],
            [2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS]
        );
        let second = sent(&model.requests()[1]);
        assert_eq!(second.matches("Buy nails.").count(), 2, "{second}");
        assert_has(&second, "Größe matters");
        assert_eq!(second.contains("signed:Größe"), SIGNED.contains(&format));
    }
}

#[test]
fn each_vendor_is_asked_in_its_own_terms() {
    let second_request = |spec: &str| {
        let calls = read("notes.txt").and_call("list_files", json!({})).after_thinking("Hm");
        let (sandbox, model) = (Sandbox::new(&NOTES), ScriptedModel::start([calls, done()]));
        ask(keyed(&sandbox, &model).args(["--model", spec])).exits_with(0);
        model.requests().remove(1).body
    };
    let each = |list: &Value, pointer: &str| -> Value {
        list.as_array().unwrap().iter().map(|it| it.pointer(pointer).cloned().unwrap_or_default()).collect()
    };

    let body = second_request("sonnet");
    assert_eq!(each(&body["messages"], "/role"), json!(["user", "assistant", "user"]));
    assert_eq!(each(&body["messages"][1]["content"], "/type"), json!(["thinking", "tool_use", "tool_use"]));
    assert_eq!(each(&body["messages"][2]["content"], "/tool_use_id"), json!(["call_1_0", "call_1_1"]));
    assert_eq!(
        [&body["cache_control"]["type"], &body["system"][0]["cache_control"]["type"]],
        ["ephemeral"; 2]
    );
    assert_eq!(body["thinking"], json!({"type": "adaptive", "display": "summarized"}));
    assert_eq!(second_request("anthropic:claude-haiku-4-5").get("thinking"), None);

    let body = second_request("gpt");
    assert_eq!(
        each(&body["input"], "/call_id"),
        json!([null, null, "call_1_0", "call_1_1", "call_1_0", "call_1_1"])
    );
    assert_eq!([&body["store"], &body["tools"][0]["strict"]], [false; 2]);
    assert!(body["prompt_cache_key"].is_string() && body["tools"][0]["name"].is_string());

    let body = second_request("gemini");
    assert_eq!(each(&body["contents"][1]["parts"], "/thoughtSignature"), json!([null, "signed:Hm", null]));
    assert_eq!(each(&body["contents"][2]["parts"], "/functionResponse/id"), json!(["call_1_0", "call_1_1"]));
    assert!(body["tools"][0]["functionDeclarations"][0]["parametersJsonSchema"].is_object());

    assert_eq!(second_request("openrouter:anthropic/claude")["cache_control"]["type"], "ephemeral");
}

#[test]
fn a_conversation_goes_on_with_another_vendor_and_each_gets_only_its_own_reasoning() {
    let sandbox = Sandbox::new(&NOTES);
    let turns = |format| {
        [bash(&format!("echo {format:?}-ran")).after_thinking(&format!("{format:?}-thought")), done()]
    };
    let model = ScriptedModel::start(Format::ALL.into_iter().flat_map(turns).chain(vec![done(); 5]));
    for format in Format::ALL.into_iter().chain(Format::ALL) {
        ask(purlin(&sandbox, &model, format).arg("--continue")).exits_with(0);
    }

    for (request, format) in model.requests()[10..].iter().zip(Format::ALL) {
        for other in Format::ALL {
            assert_has(sent(request), &format!("{other:?}-ran\\n"));
            assert_eq!(sent(request).contains(&format!("{other:?}-thought")), other == format, "{format:?}");
        }
    }
    assert_eq!(sent(&model.requests()[14]).matches("skip_thought_signature_validator").count(), 4);
    assert_has(sent(&model.requests()[12]), r#"{"type":"message","role":"assistant","content":"All done."}"#);
}

#[test]
fn anthropics_thinking_is_left_out_once_what_came_before_it_has_changed() {
    let ask_the_graph = Turn::call("dead_code", json!({})).after_thinking("behind the wall");
    let script = [ask_the_graph, read("notes.txt").after_thinking("later on"), done(), done()];
    let (sandbox, model) = (Sandbox::new(&NOTES), ScriptedModel::start(script));

    // More tools are offered once the graph has been asked.
    tell(&mut purlin(&sandbox, &model, Format::Anthropic), "is the dead code here worth a look?")
        .exits_with(0);
    sandbox.write("AGENTS.md", "New instructions.");
    ask(purlin(&sandbox, &model, Format::Anthropic).arg("--continue")).exits_with(0);

    let signatures =
        |request: &CapturedRequest| ["signed:behind", "signed:later"].map(|it| sent(request).contains(it));
    assert_eq!(
        model.requests()[1..].iter().map(signatures).collect::<Vec<_>>(),
        [[false; 2], [false, true], [false; 2]]
    );
}

#[test]
fn a_conversation_survives_compaction_in_the_middle_of_a_task() {
    let long = "words and more words\n".repeat(700);
    for format in SIGNED {
        let sandbox = Sandbox::new(&[("a", &long), ("b", &long.to_uppercase())]);
        sandbox.configure(json!({"context_window": 11000}));
        let script = [
            read("a").after_thinking("first"),
            read("b").after_thinking("second"),
            bash("true").after_thinking("third"),
            done(),
        ];
        let model = ScriptedModel::start(script);

        assert_has(ask(&mut purlin(&sandbox, &model, format)).exits_with(0).stderr, "compacted");

        let last = sent(&model.requests()[3]);
        assert_eq!(["signed:first", "signed:third"].map(|it| last.contains(it)), [false, true], "{format:?}");
        assert_has(last, "dropped to make room");
    }
}

#[test]
fn a_turn_that_redaction_altered_goes_back_without_its_signed_reasoning() {
    let secret = "DB_PASSWORD=tr0ub4dor99";
    for format in SIGNED {
        let in_a_call = bash(&format!("echo {secret}")).after_thinking("first");
        let in_a_thought = read("notes.txt").after_thinking(&format!("second {secret}"));
        let model =
            ScriptedModel::start([in_a_call, in_a_thought, bash("true").after_thinking("third"), done()]);
        let sandbox = Sandbox::new(&NOTES);

        ask(&mut purlin(&sandbox, &model, format)).exits_with(0);

        let last = sent(&model.requests()[3]);
        assert_eq!(
            ["signed:first", "signed:second", "signed:third"].map(|it| last.contains(it)),
            [false, false, true]
        );
        assert!(!last.contains("tr0ub4dor99") && !sandbox.stores("tr0ub4dor99"));
    }
}

#[test]
fn reasoning_that_the_server_refuses_is_not_sent_again() {
    let refusal = Turn::reject(400, "The encrypted content could not be verified.");
    let model = ScriptedModel::start([
        bash("true").after_thinking("old"),
        refusal,
        bash("ls").after_thinking("new"),
        done(),
    ]);

    ask(&mut purlin(&Sandbox::new(&[]), &model, Format::Responses)).exits_with(0);

    assert_eq!(["signed:old", "signed:new"].map(|it| sent(&model.requests()[3]).contains(it)), [false, true]);
}

#[test]
fn ollama_is_told_to_keep_the_whole_conversation() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([Turn::say("There are none.")]));

    ask(purlin(&sandbox, &model, Format::Ollama).env("OLLAMA_CONTEXT_LENGTH", "9000")).exits_with(0);

    let body = &model.requests()[0].body;
    assert_eq!([&body["truncate"], &body["shift"]], [false; 2]);
    assert_eq!(body["options"], json!({"num_ctx": 9000, "repeat_penalty": 1}));
}

#[test]
fn an_older_ollama_that_cuts_the_input_all_the_same_is_found_out() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([done()]));
    let finished =
        ask(purlin(&sandbox, &model, Format::Ollama).env("OLLAMA_CONTEXT_LENGTH", INPUT_TOKENS.to_string()));
    check_error(finished, 1, "Ollama cut the input");
}

#[test]
fn calls_and_results_are_replayed_in_each_servers_own_form() {
    let arguments = json!({"path": "notes.txt"});
    for (format, replayed, malformed) in [
        (Format::Ollama, arguments.clone(), json!({})),
        (Format::OpenAi, json!(arguments.to_string()), json!("{}")),
    ] {
        let sandbox = Sandbox::new(&[("notes.txt", "Buy nails.\n")]);
        let calls = Turn::call("read_file", arguments.clone()).and_call("read_file", json!(["no object"]));
        let model = ScriptedModel::start([calls, Turn::say("Nails.")]);

        ask(&mut purlin(&sandbox, &model, format)).exits_with(0);

        let request = &model.requests()[1];
        let [.., turn, first, second] = &request.body["messages"].as_array().unwrap()[..] else {
            panic!("too few messages in {request:#?}");
        };
        for (position, result, expected) in [(0, first, replayed), (1, second, malformed)] {
            assert_eq!(turn["tool_calls"][position]["function"]["arguments"], expected);
            assert_eq!(turn["tool_calls"][position]["id"], result["tool_call_id"]);
        }
        assert_ne!(first["tool_call_id"], second["tool_call_id"]);
    }
}
