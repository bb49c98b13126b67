//! Which model a task goes to when none is named, or `auto` is.

use super::*;

const LOCAL: [&str; 6] = ["tiny:135m", "small:4b", "remote:480b", "no-tools:70b", "large:30b", "middle:9b"];
const GRAPH_TASK: &str = "is the dead code here worth a look?";

#[track_caller]
fn model_of(finished: Finished) -> String {
    finished.exits_with(0).json()["model"].as_str().unwrap().to_owned()
}

#[test]
fn the_default_is_the_best_local_model_then_anthropic_then_openai() {
    let model = ScriptedModel::start(vec![done(); 3]).with_installed(&LOCAL);
    assert_eq!(model_of(ask(&mut keyed(&Sandbox::new(&[]), &model))), "ollama:large:30b");

    let model = model.with_installed(&["no-tools", "remote"]);
    let finished = ask(&mut keyed(&Sandbox::new(&[]), &model));
    assert_has(&finished.stderr, "it has a key, and no local model that can call tools is installed");
    assert_eq!(model_of(finished), "anthropic:claude-sonnet-5-6");
    assert_eq!(model_of(ask(keyed(&Sandbox::new(&[]), &model).env_remove(KEYS[0]))), "openai:gpt-6.3-astra");
}

#[test]
fn a_project_keeps_to_the_last_model_that_answered_while_it_is_usable() {
    let (sandbox, model) =
        (Sandbox::new(&[]), ScriptedModel::start([done(), Turn::reject(404, "no"), done(), done()]));
    ask(keyed(&sandbox, &model).args(["--model", "haiku"])).exits_with(0);
    ask(keyed(&sandbox, &model).args(["--model", "openai:mistyped"])).exits_with(1);

    assert_eq!(model_of(ask(&mut keyed(&sandbox, &model))), "anthropic:claude-haiku-5-5");
    let finished = ask(&mut keyless(&sandbox, &model));
    assert_has(&finished.stderr, "haiku, which this project used last, is not usable: there is no key");
    assert_eq!(model_of(finished), format!("ollama:{MODEL}"));
}

#[test]
fn auto_chooses_by_the_task_among_local_models_alone() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start(vec![done(); 2]).with_installed(&LOCAL));
    let auto = |model: &ScriptedModel, task| tell(keyed(&sandbox, model).args(["--model", "auto"]), task);

    let finished = auto(&model, GRAPH_TASK);
    assert_has(finished.json()["modelReason"].as_str().unwrap(), "a small local model is enough");
    assert_eq!(
        [model_of(finished), model_of(auto(&model, "why is it slow?"))],
        ["ollama:small:4b", "ollama:large:30b"]
    );
    check_error(auto(&model.with_installed(&["remote"]), GRAPH_TASK), 2, "only among local models");
}

#[test]
fn profiles_are_ranked_explained_and_never_left() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start(vec![done(); 4]));
    sandbox.configure(json!({"models": {"profiles": [
        {"model": "gpt-mini", "complexity": "simple"},
        {"model": "opus", "complexity": "hard", "domains": ["debugging"]},
    ]}}));
    let hard = "why is there a deadlock?";

    assert_eq!(model_of(tell(&mut keyed(&sandbox, &model), GRAPH_TASK)), "openai:gpt-6-luna");
    let finished = tell(&mut keyed(&sandbox, &model), hard);
    assert_has(
        &finished.stderr,
        "chose anthropic:claude-opus-5-6: this is a hard task of the domain debugging",
    );
    let finished = tell(keyed(&sandbox, &model).env_remove(KEYS[0]), hard);
    assert_has(&finished.stderr, "not anthropic:claude-opus-5-6, as there is no key");
    assert_eq!(
        model_of(tell(keyed(&sandbox, &model).args(["--model", "gemini"]), hard)),
        "gemini:gemini-4-carbon"
    );
    check_error(tell(&mut keyless(&sandbox, &model), hard), 2, "is ruled out: anthropic:claude-opus-5-6, as");
}

#[test]
fn checked_outcomes_move_the_router_and_a_models_own_word_does_not() {
    let sandbox = Sandbox::new(&[]);
    sandbox.configure(json!({"models": {"profiles": [{"model": "haiku"}, {"model": "sonnet"}]}}));
    let (task, checked) = ("add a file", "add a file and check with `true`");
    let script = [
        write("a", "1"),
        done(),
        done(),
        done(),
        write("b", "1"),
        bash("true"),
        done(),
        write("c", "1"),
        done(),
    ];
    let model = ScriptedModel::start(script);
    let run = |task| tell(&mut keyed(&sandbox, &model), task).json();

    let [unchecked, idle, passed, next] = [task, task, checked, task].map(run);

    assert_eq!([&unchecked["model"], &idle["model"]], ["anthropic:claude-haiku-5-5"; 2]);
    assert!(
        !idle["modelReason"].as_str().unwrap().contains("passed") && idle["flags"] == json!(["noChange"])
    );
    assert_eq!(passed["model"], "anthropic:claude-sonnet-5-6");
    assert_has(next["modelReason"].as_str().unwrap(), "it passed 1 of 1");
}

#[test]
fn a_set_up_that_cannot_work_is_a_usage_error_that_says_what_to_do() {
    let sandbox = Sandbox::new(&[]);
    check_error(ask(&mut sandbox.command()), 2, "ollama pull");
    check_error(ask(sandbox.command().args(["--model", "qwen3"])), 2, "ollama:TAG");
    for variable in ["OLLAMA_HOST", "OLLAMA_CONTEXT_LENGTH", "PURLIN_MODEL_TIMEOUT", "PURLIN_MODEL_RETRIES"] {
        check_error(ask(sandbox.command().args(["--model", "ollama:m"]).env(variable, "a lot")), 2, variable);
    }
    sandbox.configure(json!({"models": {"profiles": [{"model": "sonet"}]}}));
    check_error(ask(&mut sandbox.command()), 2, "in `models.profiles` of config.json");
    sandbox.configure(json!({"models": {"prices": {"sonnet": {"input": "$2", "output": 10}}}}));
    check_error(ask(&mut sandbox.command()), 2, "`input` must be a number");
}
