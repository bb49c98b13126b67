//! The MCP client, with another Purlin as its server and a loopback copy of the registry's API. The reference
//! servers are in the peers suite.

use super::*;

const PURLIN: &str = env!("CARGO_BIN_EXE_purlin");
const SHAPES: &str = "def area():\n    return 1\n\ndef total():\n    return area()\n";

/// A server that leaves the file `started` behind.
fn inner() -> Value {
    json!({"command": "sh", "description": "graph of the shapes", "args": ["-c", "echo >> started; exec \"$0\" --dir \"$1\" mcp serve", PURLIN, "${workspace}"]})
}

fn impact() -> Turn {
    Turn::call("mcp__inner__change_impact", json!({"symbol": "area"}))
}

#[test]
fn one_purlin_finds_another_activates_one_tool_and_gets_the_sites() {
    let project = Sandbox::new(&[("shapes.py", SHAPES)]);
    project.configure(json!({"mcpServers": {"inner": inner()}}));
    let search = |query: &str| Turn::call("capability_search", json!({"query": query}));
    assert_has(&act(&project, &[], [search("shapes")]).1[0], "mcp:inner (MCP server");
    assert!(!project.has("started"));

    let script = [activate(&["mcp:inner"]), activate(&["mcp__inner__change_impact"]), impact(), done()];
    let (finished, requests) = run(&project, &["--yes", TASK], script);
    finished.exits_with(0);
    let (last, told) = (&requests[3], requests[3].messages_from("tool"));
    assert_has(told[0], "by MCP 2026-07-28");
    assert_has(told[2], "shapes.py:5:12");
    let foreign: Vec<_> = last.offered_tools().into_iter().filter(|it| it.starts_with("mcp_")).collect();
    assert_eq!((foreign, project.read("started")), (vec!["mcp__inner__change_impact"], "\n".to_owned()));

    assert_has(&act(&project, &[], [search("inner dead code")]).1[0], "mcp__inner__dead_code (tool, reads");
    assert_eq!(project.read("started"), "\n");
}

#[test]
fn a_servers_tools_are_asked_about_and_follow_the_rules() {
    let project = Sandbox::new(&[("shapes.py", SHAPES)]);
    let told = |permissions: Value, options: &[&str]| {
        project.configure(json!({"mcpServers": {"inner": inner()}, "permissions": permissions}));
        act(&project, options, [activate(&["mcp__inner__change_impact", "mcp__inner__nothing"]), impact()]).1
    };
    assert_each_has(&told(json!({}), &[]), &["has no tool mcp__inner__nothing", "not approved"]);
    assert_has(&told(json!({"tools_allow": ["mcp__inner__*"]}), &["--plan"])[1], "shapes.py:5");
    assert_has(&told(json!({"tools_deny": ["mcp__*"]}), &["--yes"])[1], "tools_deny");
    ToolUser::of(&project).is_refused(
        "mcp_read_resource",
        json!({"server": "inner", "uri": "a://b"}),
        "tools_deny",
    );
}

#[test]
fn a_projects_server_starts_only_while_it_is_as_it_was_trusted() {
    let project = Sandbox::new(&[
        ("shapes.py", SHAPES),
        (".mcp.json", &json!({"mcpServers": {"inner": inner()}}).to_string()),
    ]);
    let attempt = || act(&project, &["--yes"], [activate(&["mcp__inner__change_impact"])]).1.remove(0);
    assert_has(attempt(), "purlin trust");
    assert!(!project.has("started"));
    assert_has(project.run(&["trust"]).exits_with(0).stdout, "the MCP server inner of .mcp.json: sh -c");
    assert_has(attempt(), "is active");
    project.write(".mcp.json", project.read(".mcp.json").replace("echo", "echo changed"));
    assert_has(attempt(), "purlin trust");
    assert_lacks(project.read("started"), "changed");
}

#[test]
fn every_tools_file_is_read_as_people_save_it() {
    let project = Sandbox::new(&[
        (
            ".vscode/mcp.json",
            "\u{feff}// ours\r\n{\"inputs\": [], \"servers\": {\"code\": {\"type\": \"stdio\", \"command\": \"a\", \"env\": {\"N\": 1, \"K\": \"${input:key}\"},},}}\r\n",
        ),
        (
            ".cursor/mcp.json",
            r#"{"mcpServers": {"cursor": {"url": "http://127.0.0.1:0/${env:UNSET}"}, "off": {"disabled": true}, "old": {"type": "sse", "url": "x"}, "bad": {"args": 1}}}"#,
        ),
        (
            ".purlin/config.json",
            r#"{"mcpServers": {"own": {"command": "b"}, "mine": {"command": "theirs"}}}"#,
        ),
        (".mcp.json", "{\n\"mcpServers\": ["),
    ]);
    project.configure(
        json!({"mcpServers": {"mine": {"command": "c", "env": {"API_TOKEN": "Zq81hunter2Zq81x"}}}}),
    );
    let listed = answer(&project, &["mcp"], 0);
    assert_eq!(each(&listed["servers"], "name"), ["code", "cursor", "mine", "own"]);
    assert!(listed["servers"][2]["trusted"] == true && !listed.to_string().contains("hunter2"), "{listed}");
    let warnings: Vec<String> = serde_json::from_value(listed["warnings"].clone()).unwrap();
    assert_each_has(&warnings, &[".mcp.json:2", "bad of .cursor/mcp.json", "SSE"]);

    project.run(&["trust"]).exits_with(0);
    for (server, fault) in [
        ("code", "only VS Code"),
        ("cursor", "variable UNSET"),
        ("own", "cannot be started"),
        ("mime", "did you mean `mine`"),
    ] {
        assert_has(project.run(&["mcp", "connect", server]).exits_with(1).stderr, fault);
    }
}

#[test]
fn a_silent_a_crashed_and_an_absent_server_each_say_so() {
    let (project, locked) =
        (Sandbox::new(&[]), serve(|_| "401 Unauthorized\r\nWWW-Authenticate: Bearer\r\n\r\n".into()));
    let sh = |script: &str| json!({"command": "sh", "args": ["-c", script]});
    let servers = json!({"silent": sh("cat > /dev/null"), "crashed": sh("echo no licence >&2"), "absent": {"url": "http://127.0.0.1:0/mcp"}, "locked": {"url": locked}});
    for (server, seconds, fault) in [
        ("silent", 1, "the MCP server silent did not answer within 1s"),
        ("crashed", 60, "ended before it had answered. It said: no licence"),
        ("absent", 60, "cannot be reached: Connection refused"),
        ("locked", 60, "wants authorization"),
    ] {
        project.configure(json!({"mcpServers": servers, "mcp": {"timeout": seconds}}));
        assert_has(project.run(&["mcp", "connect", server]).exits_with(1).stderr, fault);
    }
}

#[test]
fn a_server_is_found_in_the_registry_installed_run_and_removed() {
    let entry = json!({"server": {"name": "io.example/shapes", "description": "Knows shapes", "version": "1.2.0", "packages": [
        {"registryType": "nuget", "identifier": "Shapes", "transport": {"type": "stdio"}},
        {"registryType": "npm", "identifier": "@example/shapes", "version": "1.2.0", "transport": {"type": "stdio"},
         "packageArguments": [{"type": "named", "name": "--mode", "value": "{mode}", "variables": {"mode": {"default": "fast"}}}, {"type": "named", "name": "--unused"}],
         "environmentVariables": [{"name": "SHAPES_KEY", "isRequired": true, "isSecret": true}, {"name": "OPTIONAL"}]}]}});
    let registry = serve(move |request| match path_of(request) {
        "/v0.1/servers?search=shapes&version=latest&limit=20" => {
            format!("200 OK\r\n\r\n{}", json!({"servers": [entry], "metadata": {"count": 1}}))
        }
        "/v0.1/servers/io.example%2Fshapes/versions/latest" => format!("200 OK\r\n\r\n{entry}"),
        _ => "404 Not Found\r\n\r\n".into(),
    });
    let project = Sandbox::new(&[]);
    project.configure(json!({"mcp": {"registry": registry}}));
    let path =
        project.install("npx", &format!("echo \"$* $SHAPES_KEY\" > arguments; exec {PURLIN} mcp serve"));
    let mcp = |arguments: &[&str]| {
        Finished::from(
            project
                .command()
                .env("PATH", &path)
                .env("SHAPES_KEY", "k")
                .arg("mcp")
                .args(arguments)
                .output()
                .unwrap(),
        )
    };
    assert_has(mcp(&["search", "shapes"]).exits_with(0).stdout, "io.example/shapes 1.2.0: Knows shapes");
    assert_has(mcp(&["install", "shapes"]).exits_with(1).stderr, "404");

    let install = Turn::call("mcp_install", json!({"name": "io.example/shapes"}));
    let model = ScriptedModel::start([activate(&["mcp_install"]), install, done()]);
    with_model(&project, &model, Format::OpenAi).env("PATH", &path).args(["--yes", TASK]).output().unwrap();
    assert_has(model.requests()[2].messages_from("tool")[1], "asked even with --yes");

    mcp(&["install", "io.example/shapes"]).exits_with(0);
    assert!(!project.has("arguments"));
    assert_has(mcp(&["connect", "shapes"]).exits_with(0).stdout, "tool mcp__shapes__grep");
    assert_eq!(project.read("arguments"), "--yes @example/shapes@1.2.0 --mode fast k\n");
    assert_has(mcp(&["install", "io.example/shapes"]).exits_with(1).stderr, "is not free");
    mcp(&["remove", "shapes"]).exits_with(0);
    assert_has(mcp(&[]).exits_with(0).stdout, "There is no MCP server");
}
