//! MCP in both directions, against the reference servers and the official SDKs, in both protocol generations.

use serde_json::{Value, json};

use crate::program::{Daemon, PURLIN, assert_has, installed, isolated, succeed, unused_port};
use crate::sandbox::Sandbox;
use crate::tool_user::{ToolUser, assert_nothing_runs_in};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/mcp");
const PYTHON: &str = "mcp/python/bin/python";

fn reference(name: &str) -> std::path::PathBuf {
    installed(&format!("mcp/{name}/node_modules/.bin/mcp-server-{name}"))
}

fn user_of(project: &Sandbox, servers: Value) -> ToolUser {
    project.configure(json!({"mcpServers": servers}));
    let mut command = project.command();
    command.env("SHOP_TOKEN", "plainlookingvalue1234").env("OPENAI_API_KEY", "for-the-model-only");
    ToolUser::with(project, command)
}

#[test]
fn the_reference_servers_are_reached_by_the_handshake() {
    let project = Sandbox::new(&[]);
    let mut user = user_of(
        &project,
        json!({
            "everything": {"command": reference("everything"), "env": {"GIVEN": "${SHOP_TOKEN}", "WHERE": "${workspace}"}},
            "files": {"command": reference("filesystem"), "args": ["${workspaceFolder}"]},
        }),
    );
    let listed = user.sees("mcp_connect", json!({"server": "everything"}), "by MCP 2025-11-25");
    user.sees("mcp__everything__echo", json!({"message": "héllo"}), "héllo");
    assert_eq!(
        user.report("mcp__everything__get-tiny-image", json!({}))["pictures"][0]["mediaType"],
        "image/png"
    );
    let variables = user.sees("mcp__everything__get-env", json!({}), project.root().to_str().unwrap());
    assert!(
        variables.contains("GIVEN")
            && !variables.contains("plainlooking")
            && !variables.contains("OPENAI_API_KEY"),
        "{variables}"
    );
    let uri = listed.lines().find_map(|it| it.strip_prefix("resource ")?.split(": ").next()).unwrap();
    assert!(user.call("mcp_read_resource", json!({"server": "everything", "uri": uri})).len() > 100);
    user.sees(
        "mcp_get_prompt",
        json!({"server": "everything", "name": "args-prompt", "arguments": {"city": "Oslo"}}),
        "Oslo",
    );

    let write = json!({"path": project.root().join("made.txt"), "content": "x"});
    assert_eq!(user.report("mcp__files__write_file", write)["changedFiles"], json!(["made.txt"]));
    user.fails("mcp__files__read_text_file", json!({"path": "missing.txt"}), "ENOENT");
    project.run(&["undo"]).exits_with(0);
    assert!(!project.has("made.txt"));
    user.kill();
    assert_nothing_runs_in(&project);
}

#[test]
fn the_python_sdk_is_reached_without_a_handshake_on_both_transports() {
    let (project, port, script) = (Sandbox::new(&[]), unused_port(), format!("{SCRIPTS}/server.py"));
    let _server = Daemon::start(
        isolated(installed(PYTHON).to_str().unwrap(), &project.home())
            .args([&script, &port.to_string()])
            .stderr(std::process::Stdio::null()),
        port,
    );
    let servers = json!({
        "web": {"type": "http", "url": format!("http://127.0.0.1:{port}/mcp"), "headers": {"X-Team": "${TEAM:-blue}"}},
        "local": {"command": installed(PYTHON), "args": [script]},
    });
    let mut user = user_of(&project, servers.clone());
    for server in ["web", "local"] {
        assert_has(
            &user.call("mcp_connect", json!({"server": server})),
            &["by MCP 2026-07-28", "resource note://{name}", "prompt review(code)"],
        );
        assert_eq!(user.call(&format!("mcp__{server}__math_add"), json!({"a": 40, "b": 2})), "42");
        user.fails(&format!("mcp__{server}__math_add"), json!({"a": "x"}), "reported an error");
        user.sees("mcp_read_resource", json!({"server": server, "uri": "note://tea"}), "a note on tea");
        user.sees(
            "mcp_get_prompt",
            json!({"server": server, "name": "review", "arguments": {"code": "x"}}),
            "Review x",
        );
    }
    user.sees("mcp__web__header", json!({"name": "x-team"}), "blue");
    user.is_refused("mcp__local__crash", json!({}), "the disk is on fire");
    assert_eq!(user.call("mcp__local__math_add", json!({"a": 1, "b": 2})), "3");
    project.configure(json!({"mcpServers": servers, "mcp": {"timeout": 1}}));
    user.is_refused("mcp__local__hang", json!({}), "did not answer within 1s");
}

#[test]
fn both_sdks_get_the_graph_in_both_generations() {
    let project = Sandbox::new(&[("a.py", "def area():\n    return 1\n\narea()\n")]);
    for (program, script) in [(installed(PYTHON), "client.py"), ("node".into(), "client.cjs")] {
        for (mode, version) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
            let mut client = isolated(program.to_str().unwrap(), &project.home());
            client.current_dir(project.root()).env("NODE_PATH", installed("mcp/client/node_modules"));
            let printed = succeed(client.args([&format!("{SCRIPTS}/{script}"), PURLIN, mode]));
            assert_has(&printed, &[version, "rename_plan", "a.py:4:1"]);
        }
    }
}

#[test]
fn an_http_server_that_wants_the_handshake_gets_it() {
    let (project, port) = (Sandbox::new(&[]), unused_port());
    let mut server = isolated("node", &project.home());
    server.env("NODE_PATH", installed("mcp/everything/node_modules"));
    let _server =
        Daemon::start(server.args([format!("{SCRIPTS}/handshake_server.cjs"), port.to_string()]), port);
    let mut user = user_of(&project, json!({"old": {"url": format!("http://127.0.0.1:{port}/mcp")}}));
    user.sees("mcp_connect", json!({"server": "old"}), "by MCP 2025-11-25");
    user.sees("mcp__old__session", json!({}), "the-one-session");
}
