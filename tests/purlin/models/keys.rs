//! Where keys come from, and where they never go. The keychain itself is in the peers suite.

use super::*;
use crate::scripted_model::BAD_KEY;
use crate::terminal::Terminal;

const KEY: &str = "a-plain-looking-key";

#[test]
fn a_server_gets_only_the_key_that_is_meant_for_it() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start(vec![done(); 9]));
    let credentials = |spec: &str, extra: &[(&str, &str)]| {
        ask(keyed(&sandbox, &model).args(["--model", spec]).envs(extra.iter().copied())).exits_with(0);
        model.requests().pop().unwrap().credentials.unwrap_or_default()
    };
    let (compatible, elsewhere) = (&model.spec(Format::OpenAi), ("OPENAI_BASE_URL", "http://127.0.0.1:0"));

    assert_eq!(credentials("haiku", &[]), "x-api-key: ANTHROPIC_API_KEY");
    assert_eq!(credentials("gpt-mini", &[]), "authorization: Bearer OPENAI_API_KEY");
    assert_eq!(credentials("gemini", &[]), "x-goog-api-key: GEMINI_API_KEY");
    assert_eq!(credentials("openrouter:a/b", &[]), "authorization: Bearer OPENROUTER_API_KEY");
    assert_eq!(credentials("lmstudio:m", &[("LMSTUDIO_BASE_URL", &format!("http://{}", model.host()))]), "");
    assert_eq!(credentials("ollama:m", &[("PURLIN_OAI_API_KEY", "mine")]), "");
    assert_eq!(credentials(compatible, &[elsewhere]), "");
    assert_eq!(
        credentials(compatible, &[elsewhere, ("PURLIN_OAI_API_KEY", "mine\r\n")]),
        "authorization: Bearer mine"
    );
    assert_eq!(credentials(compatible, &[]), "authorization: Bearer OPENAI_API_KEY");
}

#[test]
fn a_refused_key_is_neither_printed_nor_stored() {
    let (sandbox, model) = (Sandbox::new(&[]), ScriptedModel::start([Turn::reject(401, "Bad key k-123.")]));
    let finished = ask(purlin(&sandbox, &model, Format::Gemini).env("GEMINI_API_KEY", "k-123"));
    check_error(finished, 1, "401: Bad key ***. Set GEMINI_API_KEY");
    assert!(!sandbox.stores("k-123"));
}

#[test]
fn a_projects_addresses_wait_for_trust() {
    let (ours, theirs) = (ScriptedModel::start([done()]), ScriptedModel::start([done()]));
    let urls = |model: &ScriptedModel| json!({"models": {"urls": {"anthropic": format!("http://{}", model.host())}}});
    let sandbox = Sandbox::new(&[(".purlin/config.json", &urls(&theirs).to_string())]);
    sandbox.configure(urls(&ours));
    let run =
        || ask(purlin(&sandbox, &ours, Format::Anthropic).env_remove("ANTHROPIC_BASE_URL")).exits_with(0);

    assert_has(run().stderr, "these do nothing: models.urls");
    assert_eq!((ours.requests().len(), theirs.requests().len()), (1, 0));
    sandbox.run(&["trust"]).exits_with(0);
    run();
    assert_eq!((ours.requests().len(), theirs.requests().len()), (1, 1));
}

#[test]
fn with_nobody_to_ask_a_missing_key_says_where_to_put_one() {
    let sandbox = Sandbox::new(&[]);
    check_error(
        ask(sandbox.command().args(["--model", "opus"])),
        2,
        "Set ANTHROPIC_API_KEY, or run `purlin login anthropic`",
    );
    check_error(
        sandbox.run(&["--json", "login", "gemini"]),
        1,
        "keeps keys nowhere else: set GEMINI_API_KEY",
    );
    check_error(
        sandbox.run(&["--json", "run", &format!("/login openai {KEY}")]),
        2,
        "name only the provider",
    );
    assert!(!sandbox.stores(KEY));
}

#[test]
fn a_missing_key_is_asked_for_unseen_and_then_kept_from_models_and_records() {
    let (sandbox, model) =
        (Sandbox::new(&[("file", KEY)]), ScriptedModel::start([read("file"), done(), done()]));
    let opened = sandbox.home().with_file_name("opened");
    assert!(Command::new("mkfifo").arg(&opened).status().unwrap().success());
    let path = sandbox.install("xdg-open", &format!("echo \"$1$OPENAI_API_KEY\" > '{}'", opened.display()));
    let mut command = keyless(&sandbox, &model);
    let mut terminal = Terminal::start(
        command.env("PATH", path).env("OPENAI_API_KEY", "x").args(["--no-tui", "--model", "sonnet"]),
    );
    let page = || {
        assert_eq!(std::fs::read_to_string(&opened).unwrap(), "https://platform.claude.com/settings/keys\n")
    };

    terminal.wait_for("› ").press("look at it\r").wait_for("Paste your key for Anthropic");
    page();
    terminal.press(&format!("{BAD_KEY}\n")).wait_for("that key was not kept");
    terminal.wait_for("› ").press("look at it\r").wait_for("Paste your key");
    page();
    terminal.press(&format!(" {KEY}\n")).wait_for("The key lasts until you leave").wait_for("All done.");
    terminal.wait_for("› ").press("and again\r").wait_for("All done.");

    let last = model.requests().pop().unwrap();
    assert_has(sent(&last), "[REDACTED:api-key]");
    assert_eq!(last.credentials.unwrap(), format!("x-api-key: {KEY}"));
    assert!([KEY, BAD_KEY].iter().all(|key| !terminal.screen.contains(key) && !sandbox.stores(key)));
}
