//! Servers that refuse, fail and break off.

use super::*;

fn with_retries(model: &ScriptedModel, format: Format) -> Finished {
    ask(purlin(&Sandbox::new(&[]), model, format).env_remove("PURLIN_MODEL_RETRIES"))
}

fn busy(status: u16) -> Turn {
    Turn::reject(status, "busy").with_header("retry-after-ms", "1")
}

#[test]
fn a_passing_fault_is_tried_again_after_the_vendors_delay() {
    for format in Format::ALL {
        let model = ScriptedModel::start([busy(429), busy(529), Turn::default().broken_off(), done()]);
        let finished = with_retries(&model, format).exits_with(0);
        assert_has(&finished.stderr, "answered 429: busy; trying again in 0.0 s");
        assert_eq!((&finished.json()["usage"]["modelCalls"], model.requests().len()), (&json!(1), 4));
    }
}

#[test]
fn retries_come_to_an_end() {
    let model = ScriptedModel::start(vec![busy(503); 9]);
    check_error(with_retries(&model, Format::Anthropic), 1, "503: busy. Try again later");
    assert_eq!(model.requests().len(), 5);
}

#[test]
fn what_waiting_would_not_mend_fails_at_once_with_what_to_do() {
    for (turn, advice) in [
        (Turn::reject(401, "no"), "Set ANTHROPIC_API_KEY"),
        (Turn::reject(400, "no"), "Check the model's name"),
        (Turn::reject(404, "no"), "against `purlin models`"),
        (Turn::reject(402, "no"), "billing"),
        (Turn::reject(429, "no").with_header("retry-after", "3600"), "wait 60 minutes"),
        (Turn::reject(307, "no").with_header("location", "/v1/messages"), "Redirects are not followed"),
        (Turn::say("Half of ").broken_off(), "broke off"),
    ] {
        let model = ScriptedModel::start([turn, done()]);
        check_error(with_retries(&model, Format::Anthropic), 1, advice);
        assert_eq!(model.requests().len(), 1, "{advice}");
    }
}

#[test]
fn a_call_from_a_reply_that_ran_out_of_tokens_does_not_run() {
    for format in Format::ALL {
        let (sandbox, model) =
            (Sandbox::new(&[]), ScriptedModel::start([write("new", "half").out_of_tokens(), done()]));
        ask(&mut purlin(&sandbox, &model, format)).exits_with(0);
        assert_has(sent(&model.requests()[1]), "the reply was cut off");
        assert!(sandbox.files().is_empty());
    }
}

#[test]
fn a_server_that_is_not_running_is_named() {
    let finished = ask(Sandbox::new(&[]).command().args(["--model", "ollama:m"]));
    check_error(finished, 1, "cannot reach http://127.0.0.1:0");
}

#[test]
fn a_reply_that_never_ends_fails_the_task_and_its_calls_do_not_run() {
    let write = Turn::call("write_file", json!({"path": "new.txt", "content": "half"}));
    for format in Format::ALL {
        let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([write.clone().broken_off()]));
        check_error(ask(&mut purlin(&sandbox, &model, format)), 1, "broke off");
        assert!(sandbox.files().is_empty());
    }
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([write.stalled()]));
    let finished = ask(purlin(&sandbox, &model, Format::Ollama).env("PURLIN_MODEL_TIMEOUT", "1"));
    check_error(finished, 1, "sent nothing for 1 s");
    assert!(sandbox.files().is_empty());
}
