//! `purlin mcp serve`, spoken to line by line. The SDKs' clients are in the peers suite.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout};

use super::*;

struct Peer(Child, BufReader<ChildStdout>);

impl Peer {
    fn start(project: &Sandbox, options: &[&str]) -> Self {
        let mut command = project.command();
        let mut child = command
            .args(["mcp", "serve"])
            .args(options)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut peer = Self(child, output);
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        assert_eq!(peer.ask("initialize", hello)["result"]["protocolVersion"], "2025-06-18");
        peer.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        peer
    }

    fn send(&mut self, message: Value) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        serde_json::from_str(&(&mut self.1).lines().next().unwrap().unwrap()).unwrap()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        assert!(self.0.wait().unwrap().success() || std::thread::panicking());
    }
}

fn project() -> Sandbox {
    Sandbox::new(&[("a.py", "def area(password):\n    return 1\n\narea(password=\"Zq81hunter2Zq81x\")\n")])
}

#[test]
fn by_default_it_only_reads_and_its_results_carry_the_sites_as_they_are_now() {
    let project = project();
    let mut peer = Peer::start(&project, &["--yes"]);
    let tools = peer.ask("tools/list", json!({}))["result"]["tools"].take();
    assert!(each(&tools, "name").contains(&"rename_plan"));
    assert!(tools.as_array().unwrap().iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    assert_has(
        peer.call("bash", json!({"command": "touch x"}))["error"]["message"].to_string(),
        "not offered",
    );

    let result = peer.call("change_impact", json!({"symbol": "area"}))["result"].take();
    assert_has(result["content"][1]["text"].as_str().unwrap(), "a.py:4:1");
    assert_has(result["structuredContent"]["results"][0]["sites"].to_string(), "\"line\":4");
    assert_lacks(result.to_string(), "hunter2");
    assert_eq!(peer.call("change_impact", json!({"symbol": "nothing"}))["result"]["isError"], true);
    assert_eq!(peer.call("grep", json!({}))["result"]["isError"], true);
    project.write("b.py", "from a import area\n");
    assert_has(
        peer.call("rename_plan", json!({"symbol": "area", "new_name": "size"})).to_string(),
        "b.py:1:15",
    );
}

#[test]
fn what_writes_is_offered_on_request_and_stays_under_the_users_rules() {
    let project = project();
    let rename = |peer: &mut Peer| {
        peer.call("rename_plan", json!({"symbol": "area", "new_name": "size"}));
        peer.call("apply_rename_plan", json!({})).to_string()
    };
    assert_has(rename(&mut Peer::start(&project, &["--tools", "*", "--read-only", "--yes"])), "not offered");
    let mut peer = Peer::start(&project, &["--tools", "*rename_plan, grep"]);
    assert_eq!(
        each(&peer.ask("tools/list", json!({}))["result"]["tools"], "name"),
        ["grep", "rename_plan", "apply_rename_plan"]
    );
    assert_has(rename(&mut peer), "not approved");
    project.configure(json!({"permissions": {"edit": "allow"}}));
    rename(&mut peer);
    assert_has(project.read("a.py"), "def size(");
    project.run(&["undo"]).exits_with(0);
    assert_has(project.read("a.py"), "def area(");
    assert_has(
        project.run(&["mcp", "serve", "--tools", "grpe"]).exits_with(2).stderr,
        "`grpe` matches no tool",
    );
}
