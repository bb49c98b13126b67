//! Prices, `/cost` and `--max-cost`.

use super::*;

/// A turn then costs 11 cents.
fn price(sandbox: &Sandbox, name: &str) {
    sandbox.configure(json!({"models": {"prices": {name: {"input": 1000, "output": 1000}}}}));
}

#[test]
fn each_call_is_priced_by_its_own_model_and_an_unknown_price_is_not_zero() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start(vec![done(); 5]));
    price(&sandbox, "gpt-mini");
    let cost = |spec: &str| {
        let report = ask(keyed(&sandbox, &model).args(["--continue", "--model", spec])).exits_with(0).json();
        report["usage"]["costUsd"].as_f64().map(|dollars| (dollars * 1e6).round())
    };

    // 60 fresh tokens at $2, 40 cached at $0.10 and 10 of output at $10.
    assert_eq!(
        ["sonnet", "gpt-mini", "ollama:m", "gemini:new"].map(cost),
        [Some(224.0), Some(110_000.0), Some(0.0), None]
    );
    assert_eq!(cost(&model.spec(Format::OpenAi)), Some(0.0));

    let text = sandbox.run(&["--continue", "run", "/cost"]).exits_with(0).stdout;
    assert_has(&text, "This conversation: $0.1102, and more that is unknown");
    assert_has(&text, "openai:gpt-6-luna: $0.1100, 1 call, 100 tokens in (40 cached), 10 out");
    assert_has(&text, "gemini:new: cost unknown");
}

#[test]
fn at_the_limit_pending_tools_do_not_start_and_the_conversation_can_go_on() {
    let script = [
        write("first", "1"),
        Turn::say("One more.").and_call("write_file", json!({"path": "second", "content": "2"})),
        done(),
    ];
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start(script));
    price(&sandbox, &model.spec(Format::OpenAi));

    let report =
        ask(purlin(&sandbox, &model, Format::OpenAi).args(["--max-cost", "0.15"])).exits_with(1).json();

    assert_eq!((&report["flags"], &report["changedFiles"]), (&json!(["costLimit"]), &json!(["first"])));
    assert!(report["reply"].as_str().unwrap().starts_with("One more.") && model.requests().len() == 2);
    ask(purlin(&sandbox, &model, Format::OpenAi).arg("--continue")).exits_with(0);
    assert_has(model.requests()[2].messages_from("tool")[1], "not run");
}

#[test]
fn an_answer_that_was_paid_for_is_delivered() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([done()]));
    price(&sandbox, "sonnet");
    let report =
        ask(keyed(&sandbox, &model).args(["--model", "sonnet", "--max-cost", "0.01"])).exits_with(0).json();
    assert_eq!(report["reply"], "All done.");
}

#[test]
fn a_limit_that_cannot_be_kept_is_refused_before_any_call() {
    let (sandbox, model) =
        (Sandbox::new(&NOTES), ScriptedModel::start([read("notes.txt"), done(), read("notes.txt")]));
    let capped =
        |spec, limit| ask(keyed(&sandbox, &model).args(["--model", spec, &format!("--max-cost={limit}")]));

    check_error(capped("anthropic:new", "5"), 2, "the price of anthropic:new is unknown");
    check_error(capped("openrouter:maker/other", "5"), 2, "is unknown");
    check_error(capped("sonnet", "0"), 1, "reached its limit");
    ["-1", "NaN", "inf", "cheap"]
        .into_iter()
        .for_each(|limit| check_error(capped("sonnet", limit), 2, "expected dollars"));
    assert!(model.requests().is_empty());

    capped("ollama:m", "0").exits_with(0);
    check_error(capped("openrouter:maker/priced", "0.1"), 1, "has cost $0.1200");
}
