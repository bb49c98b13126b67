//! The files that users write, as they really save them. Each gives the clean result, or its name and the cause.

use std::fs;

use super::*;

const NOT_UTF8: &str = "not UTF-8 text";

struct Kind {
    /// From the project's root.
    path: &'static str,
    clean: &'static str,
    arguments: &'static [&'static str],
    /// What is printed or sent to the model once the file has been understood.
    sign: &'static str,
}

const RULES: &str = "{\n  \"permissions\": {\n    \"bash_deny\": [\"café *\"]\n  }\n}\n";
const USER: Kind = Kind {
    path: "../home/config.json",
    clean: RULES,
    arguments: &["run", "/permissions"],
    sign: "bash_deny: café *",
};
const PROJECT: Kind = Kind { path: ".purlin/config.json", ..USER };
const PLAN: Kind = Kind {
    path: "plan.json",
    clean: "{\"nodes\": [\n  {\"id\": \"café\", \"task\": \"hello\"}\n]}\n",
    arguments: &["plan", "run", "plan.json"],
    sign: "[plan-1/café: done]",
};
const MCP: Kind = Kind {
    path: ".mcp.json",
    clean: "{\"mcpServers\": {\n  \"a\": {\"command\": \"b\", \"args\": [\"c\"], \"description\": \"café\"}\n}}\n",
    arguments: &["mcp"],
    sign: r#""description":"café","source":".mcp.json","runs":"b c""#,
};
const PLUGIN: Kind = Kind {
    path: ".purlin/plugins/mine/purlin-plugin.json",
    clean: "{\n  \"description\": \"café\",\n  \"command\": [\"sh\", \"a\"]\n}\n",
    arguments: &["plugins"],
    sign: r#""description":"café","source":".purlin/plugins/mine","runs":"sh a""#,
};
const SKILL: Kind = Kind {
    path: ".purlin/skills/brew/SKILL.md",
    clean: "---\ndescription: Coffee\n---\nGo to\nthe café.\n",
    arguments: &["--skill", "brew", "run", "hello"],
    sign: r#"<skill name=\"brew\">\nGo to\nthe café.\n</skill>"#,
};
const COMMAND: Kind = Kind {
    path: ".purlin/commands/brew.md",
    clean: "---\ndescription: Coffee\n---\nGo to\nthe café $ARGUMENTS\n",
    arguments: &["run", "/brew now"],
    sign: r#""content":"Go to\nthe café now"#,
};
const AGENTS: Kind = Kind {
    path: "AGENTS.md",
    clean: "Go to\nthe café.\n",
    arguments: &["run", "hello"],
    sign: r":\n\nGo to\nthe café.\n",
};
const MAP: Kind = Kind { path: "PURLIN.md", ..AGENTS };

const JSON: [Kind; 5] = [USER, PROJECT, PLAN, MCP, PLUGIN];
const MARKDOWN: [Kind; 4] = [SKILL, COMMAND, AGENTS, MAP];

impl Kind {
    /// All that is printed and sent.
    fn outcome(&self, project: &Sandbox) -> String {
        let (finished, requests) = run(project, self.arguments, [done()]);
        let sent: String = requests.iter().map(|request| request.body.to_string()).collect();
        format!("{}\n{}\n{sent}", finished.json(), finished.stderr)
    }

    fn saved_as(&self, bytes: impl AsRef<[u8]>) -> String {
        let project = Sandbox::new(&[]);
        project.write(self.path, bytes);
        self.outcome(&project)
    }

    fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap()
    }

    #[track_caller]
    fn assert_names(&self, outcome: &str, cause: &str) {
        assert_has(outcome, self.file_name());
        assert_has(outcome, cause);
        assert_lacks(outcome, self.sign);
    }
}

#[test]
fn line_endings_a_byte_order_mark_and_blank_lines_change_nothing() {
    for kind in JSON.iter().chain(&MARKDOWN) {
        let windows = format!("\u{feff}\r\n{}\r\n", kind.clean.replace('\n', "\r\n"));
        for text in [windows, kind.clean.trim_end().replace('\n', "\r")] {
            assert_has(kind.saved_as(text), kind.sign);
        }
    }
}

#[test]
fn json_may_have_comments_and_trailing_commas() {
    for kind in JSON {
        assert_has(kind.saved_as(format!("// ours\n{} /* end */", kind.clean.replace(']', ",]"))), kind.sign);
    }
}

#[test]
fn a_markdown_files_name_may_be_in_any_case() {
    for kind in MARKDOWN {
        for name in [kind.file_name().to_lowercase(), kind.file_name().to_uppercase()] {
            let project = Sandbox::new(&[(&kind.path.replace(kind.file_name(), &name), kind.clean)]);
            assert_has(kind.outcome(&project), kind.sign);
        }
    }
}

#[test]
fn another_encoding_is_named() {
    for kind in JSON.iter().chain(&MARKDOWN) {
        let wide: Vec<_> =
            format!("\u{feff}{}", kind.clean).encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin: Vec<_> = kind.clean.chars().map(|it| it as u8).collect();
        [wide, latin].iter().for_each(|bytes| kind.assert_names(&kind.saved_as(bytes), NOT_UTF8));
    }
}

#[test]
fn a_folder_or_a_dangling_link_in_a_files_place_is_named() {
    for kind in JSON.iter().chain(&MARKDOWN) {
        let project = Sandbox::new(&[(kind.path, "")]);
        let place = project.root().join(kind.path);
        fs::remove_file(&place).and_then(|()| fs::create_dir(&place)).unwrap();
        kind.assert_names(&kind.outcome(&project), "not a regular file");
        fs::remove_dir(&place).and_then(|()| std::os::unix::fs::symlink("gone", &place)).unwrap();
        let cause =
            if kind.path == PLAN.path { "cannot follow" } else { "a link to gone, which does not exist" };
        kind.assert_names(&kind.outcome(&project), cause);
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (kind, from, to, cause) in [
        (USER, "\"café *\"", "“café *”", "json:3: Unexpected token; JSON takes straight quotes"),
        (PROJECT, "]\n", "],\n\"bash_deny\": []", "json:4: the key `bash_deny` is there twice"),
        (PROJECT, "café *", r"C:\\bin\cafe", "json:3: a backslash in a text must be written twice"),
        (PROJECT, RULES, r#"{"permissions": ["allow"]}"#, "json:1: `permissions` must be an object"),
        (
            PLAN,
            PLAN.clean,
            r#"[{"id": "a", "task": "b"}]"#,
            "json:1: it must be an object with a list under `nodes`, and is a list",
        ),
        (PLAN, PLAN.clean, "", "json: a plan has 1 to 200 nodes, and this has 0"),
        (PLAN, "\"café\"", "1", "json:2: `id` must be a text, and is 1"),
        (PLAN, "task", "taks", "json:2: unknown key `taks`; did you mean `task`?"),
        (MCP, "mcpServers", "mcp_servers", "json:1: unknown key `mcp_servers`; did you mean `mcpServers`?"),
        (MCP, MCP.clean, r#"{"a": {"command": "b"}}"#, "json: it has `a`, and no `mcpServers`"),
        (MCP, "\"b\"", "\"\"", "a of .mcp.json was left out: its `command` or `url` is empty"),
        (MCP, "args", "arg", "a of .mcp.json was left out: unknown key `arg`; did you mean `args`?"),
        (MCP, "[\"c\"]", "\"c\"", "a of .mcp.json was left out: `args` must be a list, and is a text"),
        (MCP, "\n}}", ",\n\"a\": {}}}", "json:3: the key `a` is there twice"),
        (PLUGIN, "command", "comand", "json:3: unknown key `comand`; did you mean `command`?"),
        (PLUGIN, PLUGIN.clean, "", "no purlin-plugin.json with a `command`"),
        (SKILL, "description", "descripton", "no `description`, but a `descripton`"),
        (SKILL, "Coffee", "Coffee\ndescription: Tea", "a second `description` at line 3"),
        (SKILL, SKILL.clean, "", "does not open with a header"),
        (COMMAND, COMMAND.clean, "", "has no task in it"),
    ] {
        kind.assert_names(&kind.saved_as(kind.clean.replace(from, to)), cause);
    }
}

#[test]
fn a_skill_or_a_command_that_is_saved_under_the_wrong_name_is_named() {
    let project = Sandbox::new(&[
        (".purlin/skills/README.md", "Our skills"),
        (".purlin/skills/loose.md", SKILL.clean),
        (".purlin/skills/notepad/SKILL.md.txt", SKILL.clean),
        (".purlin/commands/my notes.md", "Look"),
        (".purlin/commands/undo.md", "Look"),
        (".purlin/commands/folded.md", "---\nDescription: >\n  Looks\n  twice\n---\nLook"),
    ]);
    let warnings: Vec<String> =
        serde_json::from_value(answer(&project, &["skills"], 0)["warnings"].take()).unwrap();
    assert_each_has(
        &warnings,
        &[
            "loose.md was left out: it must be the SKILL.md of a folder",
            "SKILL.md.txt was left out: its name must be",
        ],
    );
    let help = project.run(&["run", "/help"]).exits_with(0).stdout;
    for part in [
        "my notes.md is left out: a command is a file NAME.md",
        "undo.md is left out: /undo is taken",
        "Looks twice",
    ] {
        assert_has(&help, part);
    }
}

#[test]
fn settings_that_have_always_opened_still_do_and_get_a_warning() {
    for (from, to, warning) in [
        ("]\n", r#", "a\.b"]"#, "json:3: a backslash in a text must be written twice"),
        ("]\n", r#"], "paths_deny": ["a\\b"]"#, "write `/` between folders"),
        ("  }\n", r#"}, "agentBridges": {"a": {}, "a": {}}"#, "the key `a` is there twice"),
    ] {
        let outcome = USER.saved_as(RULES.replace(from, to));
        [USER.sign, warning].iter().for_each(|part| assert_has(&outcome, part));
    }
}
