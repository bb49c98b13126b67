//! `purlin helix`. That Helix takes what it writes is for the peers suite to say.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::Sandbox;

const LANGUAGES: &str = r#"# Mine.
[[language]]
name = "go"
language-servers = [{ name = "gopls", except-features = ["format"] }, "efm"]

[[language]]
name = "rust"
auto-format = false

[language-server.purlin]
command = "/opt/purlin"
"#;
const CONFIG: &str = "theme = \"nord\"\n\n[keys.normal.space]\ni = { r = \":reload\" }\n";

fn settings(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.home().join(".config/helix").join(name)
}

fn with_settings(languages: &str, config: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    fs::create_dir_all(settings(&sandbox, "")).unwrap();
    fs::write(settings(&sandbox, "languages.toml"), languages).unwrap();
    fs::write(settings(&sandbox, "config.toml"), config).unwrap();
    sandbox
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(settings(sandbox, name)).unwrap()
}

#[test]
fn it_prints_what_it_would_write_and_writes_nothing() {
    let sandbox = Sandbox::new(&[]);
    let printed = sandbox.run(&["helix"]).exits_with(0).stdout;
    assert!(!settings(&sandbox, "").exists());

    sandbox.run(&["helix", "--write"]).exits_with(0);
    assert!(read(&sandbox, "languages.toml").contains(r#"["gopls", "golangci-lint-lsp", "purlin"]"#));
    assert!(["languages.toml", "config.toml"].iter().all(|name| printed.contains(&read(&sandbox, name))));
}

#[test]
fn the_users_servers_keys_and_comments_stay_and_a_second_run_changes_nothing() {
    let sandbox = with_settings(LANGUAGES, CONFIG);
    let warning = sandbox.run(&["helix", "--write"]).exits_with(0).stderr;
    assert!(warning.contains("you have bound keys.normal.space.i.r already"), "{warning}");

    let (languages, config) = (read(&sandbox, "languages.toml"), read(&sandbox, "config.toml"));
    for kept in [
        "# Mine.\n[[language]]\nname = \"go\"\n",
        r#"[{ name = "gopls", except-features = ["format"] }, "efm", "purlin"]"#,
        "auto-format = false\nlanguage-servers = [\"rust-analyzer\", \"purlin\"]",
        "command = \"/opt/purlin\"\nargs = [\"lsp\"]",
        "wholeRepository = true",
    ] {
        assert!(languages.contains(kept), "no {kept} in {languages}");
    }
    assert!(
        ["theme = \"nord\"", "r = \":reload\"", "purlin.allow"].iter().all(|it| config.contains(it)),
        "{config}"
    );

    let again = sandbox.run(&["helix", "--write", "--json"]).exits_with(0).json();
    assert_eq!([&again["files"][0]["changed"], &again["files"][1]["changed"]], [false, false]);
    assert_eq!(read(&sandbox, "languages.toml.before-purlin"), LANGUAGES);
    assert_eq!(read(&sandbox, "config.toml.before-purlin"), CONFIG);
}

#[test]
fn settings_saved_on_windows_gain_the_same_and_keep_their_line_endings() {
    let windows = |text: &str| text.replace('\n', "\r\n");
    let clean = with_settings(LANGUAGES, CONFIG);
    let marked = with_settings(&format!("\u{feff}{}", windows(LANGUAGES)), &windows(CONFIG));
    for sandbox in [&clean, &marked] {
        sandbox.run(&["helix", "--write"]).exits_with(0);
    }
    for name in ["languages.toml", "config.toml"] {
        assert_eq!(read(&marked, name), windows(&read(&clean, name)));
    }
}

#[test]
fn a_mistake_in_either_file_is_named_and_neither_is_written() {
    for (languages, config, cause) in [
        (LANGUAGES, "theme = nord\n", "config.toml: TOML parse error at line 1"),
        ("[language]\nname = \"go\"\n", CONFIG, "languages.toml: `language` is not a list of tables"),
        (
            "[[language]]\nname = \"go\"\nlanguage-servers = \"gopls\"\n",
            CONFIG,
            "write `language-servers` as a list",
        ),
    ] {
        let sandbox = with_settings(languages, config);
        let said = sandbox.run(&["helix", "--write"]).exits_with(2).stderr;
        assert!(said.contains(cause), "{said}");
        assert_eq!([read(&sandbox, "languages.toml"), read(&sandbox, "config.toml")], [languages, config]);
    }
}

#[test]
fn a_list_written_inline_keeps_its_comments_and_the_entry_that_counts_gains_purlin() {
    let languages = "language = [\n  # Mine.\n  { name = \"go\", language-servers = [\"efm\"] },\n  { name = \"go\" },\n]\n";
    let sandbox = with_settings(languages, "");
    sandbox.run(&["helix", "--write"]).exits_with(0);
    let written = read(&sandbox, "languages.toml");
    assert!(written.contains("# Mine.") && written.contains(r#"["efm", "purlin"]"#), "{written}");
    assert!(written.contains(r#"["jdtls", "purlin"]"#), "{written}");
}
