//! Finding a model, what goes over the wire to it, and what the user is told when that fails.

use std::process::Command;

use serde_json::json;

use crate::sandbox::{Finished, Sandbox};
use crate::scripted_model::{Format, INPUT_TOKENS, MODEL, OUTPUT_TOKENS, ScriptedModel, Turn};

fn purlin(sandbox: &Sandbox, model: &ScriptedModel, format: Format) -> Command {
    let mut command = sandbox.command();
    command.env("OLLAMA_HOST", model.host()).args(["--model", &model.spec(format)]);
    command
}

fn ask(purlin: &mut Command) -> Finished {
    purlin.args(["--yes", "--json", "Summarise the notes"]).output().unwrap().into()
}

#[track_caller]
fn check_error(finished: Finished, exit_code: i32, words: &str) {
    let report = finished.exits_with(exit_code).json();
    assert!(report["error"]["message"].as_str().unwrap().contains(words), "{report:#}");
}

#[test]
fn the_default_is_a_local_model_that_can_call_tools() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([Turn::say("There are none.")]));

    let report = ask(sandbox.command().env("OLLAMA_HOST", model.host())).exits_with(0).json();

    assert_eq!(report["reply"], "There are none.");
    assert_eq!(model.requests()[0].body["model"], MODEL);
}

#[test]
fn a_set_up_that_cannot_work_is_a_usage_error_that_says_what_to_do() {
    let sandbox = Sandbox::new(&[]);
    check_error(ask(&mut sandbox.command()), 2, "ollama pull");
    check_error(ask(sandbox.command().args(["--model", "qwen3"])), 2, "ollama:TAG");
    for variable in ["OLLAMA_HOST", "OLLAMA_CONTEXT_LENGTH", "PURLIN_MODEL_TIMEOUT"] {
        check_error(ask(sandbox.command().args(["--model", "ollama:m"]).env(variable, "a lot")), 2, variable);
    }
}

#[test]
fn a_server_that_is_not_running_is_named() {
    let finished = ask(Sandbox::new(&[]).command().args(["--model", "ollama:m"]));
    check_error(finished, 1, "cannot reach http://127.0.0.1:0");
}

#[test]
fn ollama_is_told_to_keep_the_whole_conversation() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([Turn::say("There are none.")]));

    ask(purlin(&sandbox, &model, Format::Ollama).env("OLLAMA_CONTEXT_LENGTH", "9000")).exits_with(0);

    let body = &model.requests()[0].body;
    assert_eq!(body["truncate"], false);
    assert_eq!(body["options"], json!({"num_ctx": 9000, "repeat_penalty": 1}));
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

        let report = ask(&mut purlin(&sandbox, &model, format)).exits_with(0).json();

        let request = &model.requests()[1];
        let [.., turn, first, second] = &request.body["messages"].as_array().unwrap()[..] else {
            panic!("too few messages in {request:#?}");
        };
        for (position, result, expected) in [(0, first, replayed), (1, second, malformed)] {
            assert_eq!(turn["tool_calls"][position]["function"]["arguments"], expected);
            assert_eq!(turn["tool_calls"][position]["id"], result["tool_call_id"]);
        }
        assert_ne!(first["tool_call_id"], second["tool_call_id"]);
        assert_eq!(report["usage"]["inputTokens"], 2 * INPUT_TOKENS);
        assert_eq!(report["usage"]["outputTokens"], 2 * OUTPUT_TOKENS);
    }
}

#[test]
fn a_server_gets_only_the_key_that_is_meant_for_it() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start(vec![Turn::say("Hello."); 4]));
    let authorization = |format, extra: &[(&str, &str)]| {
        let vendors = ["OPENAI_API_KEY", "OPENROUTER_API_KEY", "OLLAMA_API_KEY"].map(|name| (name, name));
        ask(purlin(&sandbox, &model, format).envs(vendors).envs(extra.iter().copied())).exits_with(0);
        model.requests().pop().unwrap().authorization
    };

    assert_eq!(authorization(Format::OpenAi, &[]), None);
    assert_eq!(authorization(Format::Ollama, &[("PURLIN_OAI_API_KEY", "mine")]), None);
    assert_eq!(authorization(Format::OpenAi, &[("PURLIN_OAI_API_KEY", "mine\r\n")]).unwrap(), "Bearer mine");
    let base_url = format!("http://{}/v1", model.host());
    assert_eq!(
        authorization(Format::OpenAi, &[("OPENAI_BASE_URL", &base_url)]).unwrap(),
        "Bearer OPENAI_API_KEY"
    );
}

#[test]
fn a_refused_key_is_not_printed() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([Turn::reject(401, "Bad key sk-123.")]));
    let finished = ask(purlin(&sandbox, &model, Format::OpenAi).env("PURLIN_OAI_API_KEY", "sk-123"));
    check_error(finished, 1, "401: Bad key ***. Set PURLIN_OAI_API_KEY");
}

#[test]
fn a_reply_that_never_ends_fails_the_task_and_its_calls_do_not_run() {
    let write = Turn::call("write_file", json!({"path": "new.txt", "content": "half"}));
    for format in Format::BOTH {
        let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([write.clone().broken_off()]));
        check_error(ask(&mut purlin(&sandbox, &model, format)), 1, "broke off");
        assert!(sandbox.files().is_empty());
    }
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([write.stalled()]));
    let finished = ask(purlin(&sandbox, &model, Format::Ollama).env("PURLIN_MODEL_TIMEOUT", "1"));
    check_error(finished, 1, "sent nothing for 1 s");
    assert!(sandbox.files().is_empty());
}
