//! JavaScript plugins in a real Node, installed by a real npm.

use serde_json::json;

use crate::program::{assert_has, isolated, succeed};
use crate::sandbox::Sandbox;
use crate::tool_user::{ToolUser, assert_nothing_runs_in};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/run-stats");

#[test]
fn the_example_counts_tasks_from_one_process_to_the_next() {
    let project = Sandbox::new(&[("a.py", "def area():\n    return 1\n\narea()\n")]);
    project.run(&["plugins", "install", EXAMPLE]).exits_with(0);
    project.run(&["--yes", "Rename area to size"]).exits_with(0);
    project.run(&["--yes", "Rename volume to bulk"]).exits_with(1);
    let stats = project.run(&["tool", "run_stats", "--yes"]).exits_with(0).stdout;
    assert_has(&stats, &["tasks: 2 run, 1 done", "rename_plan: 2 called, 1 failed"]);
    assert_has(&project.run(&["skills"]).exits_with(0).stdout, &["explain-run-stats"]);
    assert_nothing_runs_in(&project);
}

#[test]
fn a_plugin_is_scaffolded_changed_reloaded_and_survived() {
    let project = Sandbox::new(&[]);
    let (mut user, name, file) =
        (ToolUser::of(&project), json!({"name": "my-tools"}), ".purlin/plugins/my-tools/index.mjs");
    user.call("plugin_scaffold", name.clone());
    user.call("plugin_activate", name.clone());
    user.sees("my_tools_hello", json!({"who": "Ann"}), "Hello, Ann");

    project.write(file, "export function activate( {");
    user.is_refused("plugin_reload", name.clone(), "the plugin my-tools failed");
    project.write(file, r#"import { spawn } from "node:child_process";
        import { writeFileSync } from "node:fs";
        export async function activate(api) {
          console.log("noise");
          spawn("sleep", ["600"], { stdio: "inherit" });
          api.registerTool({ name: "object", run: async () => ({ n: 1 }) });
          api.registerTool({ name: "throws", run() { throw new Error("no beans"); } });
          api.registerTool({ name: "late", run: () => api.on("started", () => {}) });
          api.registerTool({ name: "dies", run: () => new Promise(() => setTimeout(() => { throw new Error("boom"); })) });
          return () => writeFileSync(api.workspace + "/cleaned", "");
        }"#);
    user.call("plugin_reload", name.clone());
    user.is_refused("my_tools_hello", json!({}), "there is no tool");
    user.sees("object", json!({}), r#"{"n":1}"#);
    user.fails("throws", json!({}), "no beans");
    user.fails("late", json!({}), "only while `activate` runs");
    user.is_refused("dies", json!({}), "boom");
    user.call("plugin_activate", name.clone());
    user.call("plugin_deactivate", name.clone());
    assert!(project.has("cleaned"));
    user.call("plugin_activate", name);
    user.kill();
    assert_nothing_runs_in(&project);
}

#[test]
fn a_package_comes_from_a_registry_with_its_dependency_and_runs_no_script() {
    let project = Sandbox::new(&[
        ("word/package.json", r#"{"name": "word", "version": "1.0.0"}"#),
        ("word/index.js", "module.exports = 'tea';"),
        (
            "sayer/package.json",
            r#"{"name": "@team/sayer", "version": "1.0.0", "exports": "./lib.js", "dependencies": {"word": "1"}, "scripts": {"postinstall": "touch $HOME/ran"}}"#,
        ),
        (
            "sayer/lib.js",
            "exports.activate = (api) => api.registerTool({ name: 'say', run: () => require('word') });",
        ),
        ("single.mjs", "export const activate = (api) => api.registerTool({ name: 'one', run: () => 1 });"),
    ]);
    let registry = crate::program::unused_port();
    let index = |name: &str, file: &str, more: serde_json::Value| {
        let tarball = format!("http://127.0.0.1:{registry}/{file}-1.0.0.tgz");
        let version =
            json!({"name": name, "version": "1.0.0", "dependencies": more, "dist": {"tarball": tarball}});
        project.write(
            &format!("registry/{name}"),
            json!({"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}})
                .to_string(),
        );
    };
    index("word", "word", json!({}));
    index("@team/sayer", "team-sayer", json!({"word": "1"}));
    let folder = project.root().join("registry");
    succeed(isolated("npm", &project.home()).current_dir(&folder).args([
        "pack",
        "--offline",
        "../word",
        "../sayer",
    ]));
    let mut server = isolated("python3", &project.home());
    server
        .current_dir(folder)
        .args(["-m", "http.server", "--bind", "127.0.0.1", &registry.to_string()])
        .stderr(std::process::Stdio::null());
    let _server = crate::program::Daemon::start(&mut server, registry);

    let mut command = project.command();
    command
        .env("npm_config_registry", format!("http://127.0.0.1:{registry}"))
        .env("npm_config_update_notifier", "false");
    let mut user = ToolUser::with(&project, command);
    user.sees("plugin_install", json!({"source": "@team/sayer"}), "Installed sayer");
    user.sees("say", json!({}), "tea");
    assert!(!project.home().join("ran").exists());
    user.is_refused("plugin_install", json!({"source": "absent", "kind": "npm"}), "404");
    user.call("plugin_install", json!({"source": "single.mjs"}));
    assert_eq!(user.listed("plugins"), ["sayer", "single"]);
}
