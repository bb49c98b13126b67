//! Redaction. The look of each kind of secret is tested beside the patterns, in `purlin-tools`.

use super::*;

const SETTINGS: &str = "HOST=a\r\nDB_PASSWORD=hunter2x\r\nURL=postgres://me:swordfish@db/app\r\n";

#[test]
fn no_secret_reaches_the_model_or_the_store_by_any_way() {
    let go = "package m\n\nfunc Open() { connect(\"https://me:in-the-source@db\") }\n";
    let project =
        Sandbox::new(&[("settings", SETTINGS), ("AGENTS.md", "API_KEY=from-instructions"), ("a.go", go)]);
    let script = [
        read("settings"),
        bash("cat settings missing"),
        Turn::call("grep", json!({"pattern": "PASSWORD"})),
        Turn::call("code_context", json!({"task": "Open", "terms": ["Open"]})),
        edit("settings", "DB_PASSWORD = ", ""),
        done(),
    ];
    let (finished, requests) =
        run(&project, &["--plan", "--yes", "see to @settings with AUTH_TOKEN=from-the-task"], script);

    let sent = requests[5].body.to_string();
    for secret in ["hunter2x", "swordfish", "from-instructions", "from-the-task", "in-the-source"] {
        assert!(!sent.contains(secret), "{secret} was sent");
        assert!(secret == "in-the-source" || !project.stores(secret), "{secret} was stored");
    }
    assert_has(&finished.stderr, "redacted 2 secrets: 2 password");
    assert_eq!(finished.json()["redactions"]["api-key"], 1);
}

#[test]
fn a_cut_never_shows_half_of_a_secret() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let pem = format!(
        "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\n",
        "a1B2a1B2a1B2a1B2a1B2a1B2\n".repeat(9)
    );
    let project = Sandbox::new(&[
        ("long", &format!("{}{key}\n", ". ".repeat(992))),
        ("pem", &pem),
        ("grepped", &format!("{}{key}", ". ".repeat(112))),
    ]);
    let script = [
        read("long"),
        Turn::call("read_file", json!({"path": "pem", "offset": 3, "limit": 2})),
        Turn::call("grep", json!({"pattern": "\\. |a1B2"})),
        bash("cat pem; yes . | head -c 23900"),
    ];
    let (_, results) = act(&project, &["--yes"], script);
    assert!(results.iter().all(|result| !result.contains("a1B2")), "{results:#?}");
    assert_has(&results[1], "3\t[REDACTED:private-key]");
}

#[test]
fn an_edit_around_a_secret_keeps_it() {
    let project = Sandbox::new(&[("settings", SETTINGS)]);
    let script = [
        read("settings"),
        edit(
            "settings",
            "HOST=a\nDB_PASSWORD=[REDACTED:password]\nURL=postgres",
            "HOST=b\nDB_PASSWORD=[REDACTED:password]\nURL=mysql",
        ),
        edit("settings", "DB_PASSWORD=[REDACTED:password]", "PORT=1\nDB_WORD=[REDACTED:password] # ours"),
        edit("settings", "PORT=1", "COPY=[REDACTED:password]"),
        read("settings"),
    ];
    let (_, results) = act(&project, &["--yes"], script);
    assert_each_has(&results[1..], &["Edited", "Edited", "stand-in", "DB_WORD=[REDACTED:password]"]);
    assert_eq!(
        project.read("settings"),
        "HOST=b\r\nPORT=1\r\nDB_WORD=hunter2x # ours\r\nURL=mysql://me:swordfish@db/app\r\n"
    );
}

#[test]
fn switching_it_off_is_loud_and_still_stores_no_secret() {
    let project = Sandbox::new(&[("settings", SETTINGS)]);
    let (finished, requests) = converse(&project, &[], "/secrets off\nlook\n", [read("settings"), done()]);
    assert_eq!(finished.stderr.matches("WARNING  redaction is OFF").count(), 2);
    assert_has(requests[1].messages_from("tool")[0], "hunter2x");
    assert!(!project.stores("hunter2x"));
}

#[test]
fn provider_keys_stay_out_of_commands_and_hooks() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"hooks": {"post_task": [{"run": "env > hook"}]}}));
    let model = ScriptedModel::start([bash("env > command"), done()]);
    with_model(&project, &model, Format::OpenAi)
        .env("ANTHROPIC_API_KEY", "made-up")
        .args(["--yes", TASK])
        .output()
        .unwrap();
    for seen in ["command", "hook"].map(|it| project.read(it)) {
        assert!(seen.contains("PATH=") && !seen.contains("made-up"));
    }
}

#[test]
fn an_edit_that_could_mix_two_secrets_up_is_refused() {
    let text = "[dev]\npassword = first111\n[prod]\npassword = second22\nport = 1\n";
    let project = Sandbox::new(&[("a", text)]);
    let old = "[dev]\npassword = [REDACTED:password]\n[prod]\npassword = [REDACTED:password]\nport = 1";
    let (_, results) =
        act(&project, &["--yes"], [edit("a", old, "[prod]\npassword = [REDACTED:password]\nport = 2")]);
    assert_has(&results[0], "could mix them up");
    assert_eq!(project.read("a"), text);
}
