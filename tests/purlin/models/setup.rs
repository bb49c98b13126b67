//! The list of models, and getting from none to one.

use super::*;
use crate::scripted_model::BAD_KEY;
use crate::terminal::Terminal;

fn list(purlin: &mut Command) -> Value {
    finish(purlin, &["models", "--json"]).exits_with(0).json()
}

fn group<'a>(report: &'a Value, group: &str, field: &str) -> Vec<&'a str> {
    let entries = report["models"].as_array().unwrap().iter().filter(|entry| entry["group"] == group);
    entries.map(|entry| entry[field].as_str().unwrap()).collect()
}

#[test]
fn one_list_has_local_models_the_shortlist_and_every_page_of_each_keyed_vendor() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([]));
    sandbox
        .write("../home/data/measured.json", r#"{"ollama:scripted:latest": {"passed": 30, "trials": 36}}"#);

    let report = list(keyed(&sandbox, &model).env("LMSTUDIO_BASE_URL", format!("http://{}", model.host())));

    assert_eq!(
        group(&report, "installed", "note"),
        ["cannot call tools", "runs in the cloud", "measured here: passed 30 of 36", ""]
    );
    assert_eq!(group(&report, "installed", "spec")[3], "lmstudio:listed");
    assert_eq!(
        group(&report, "shortlist", "name"),
        ["sonnet", "haiku", "opus", "fable", "gpt", "gpt-mini", "gemini"]
    );
    assert_eq!(
        group(&report, "vendor", "spec"),
        [
            "anthropic:first",
            "anthropic:second",
            "openai:listed",
            "gemini:first",
            "gemini:second",
            "openrouter:maker/priced"
        ]
    );
    assert_eq!(report["text"].as_str().unwrap().matches("measured").count(), 1);
    assert_eq!((&report["current"], &report["problems"]), (&json!("ollama:scripted"), &json!([])));
}

#[test]
fn what_cannot_be_listed_is_said() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([]));
    let report =
        list(keyless(&sandbox, &model).env("OLLAMA_HOST", "127.0.0.1:0").env("OPENAI_API_KEY", BAD_KEY));
    let text = report["text"].as_str().unwrap();
    assert!(
        text.contains("Ollama's models are not listed: it is not running")
            && text.contains("401: *** is wrong"),
        "{text}"
    );
    assert_eq!(group(&report, "shortlist", "note")[0], "$2 / $10, needs a key");
}

#[test]
fn choosing_a_model_downloads_it_and_makes_it_the_projects() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([done()]).with_installed(&["large:70b"]));
    let choose = |choice| finish(&mut keyless(&sandbox, &model), &["--json", "models", choice]);

    assert_has(choose("ollama:new:1b").exits_with(0).stderr, "Downloading ollama:new:1b: 50%");
    check_error(choose("ollama:absent"), 1, "cannot download absent: pull model manifest");
    check_error(choose("999"), 2, "goes from 1 to");

    assert_eq!(ask(&mut keyless(&sandbox, &model)).exits_with(0).json()["model"], "ollama:new:1b");
}

#[test]
fn choosing_a_name_that_its_vendor_does_not_list_brings_a_warning() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([]));
    let warns = |spec| {
        let finished = finish(&mut keyed(&sandbox, &model), &["models", spec]).exits_with(0);
        finished.stderr.contains("is not in its vendor's list")
    };
    assert_eq!(["anthropic:secnod", "anthropic:second", "sonnet"].map(warns), [true, false, false]);
}

#[test]
fn with_no_model_a_task_offers_the_list_and_goes_on_with_the_pick() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([done()]).with_installed(&[]));
    let first = list(&mut keyless(&sandbox, &model))["models"][0].take();
    assert_eq!(first["group"], "download", "this test needs a machine with 8 GB of memory");

    let mut terminal = Terminal::start(keyless(&sandbox, &model).arg("look at it"));
    terminal.wait_for("To download").wait_for("Choose a model").press("1\n").wait_for("All done.");

    assert_eq!(terminal.exit_code(), Some(0));
    assert_eq!(format!("ollama:{}", model.requests()[0].body["model"].as_str().unwrap()), first["spec"]);
}

#[test]
#[cfg(target_os = "linux")]
fn ollama_is_installed_only_on_a_typed_yes() {
    let sandbox = Sandbox::new(&[]);
    let mut command = sandbox.command();
    command
        .env("PATH", sandbox.install("curl", "echo ': > installed; exit 3'"))
        .args(["--yes", "models", "ollama:m"]);

    assert_has(
        finish(&mut command, &[]).exits_with(1).stderr,
        "run: curl -fsSL https://ollama.com/install.sh | sh",
    );
    Terminal::start(&command)
        .wait_for("$ curl -fsSL")
        .wait_for("[y/N]")
        .press("\n")
        .wait_for("To install it");
    assert!(!sandbox.has("installed"));
    Terminal::start(&command).wait_for("[y/N]").press("y\n").wait_for("that command failed");
    assert!(sandbox.has("installed"));
}
