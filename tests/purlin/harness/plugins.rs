//! The plugin protocol, spoken by a shell script. JavaScript plugins are in the peers suite.

use super::*;

const MANIFEST: &str =
    r#"{"name": "counter", "description": "counts tasks", "command": ["sh", "plugin.sh"]}"#;
const SCRIPT: &str = r#"count=0
while read -r line; do
  id=${line#*\"id\":}; id=${id%%,*}
  answer() { printf '{"jsonrpc": "2.0", "id": %s, "result": %s}\n' "$id" "$1"; }
  case $line in
    *'"method":"activate"'*) echo "not a message"; answer '{"tools": [{"name": "count"}, {"name": "crash"}], "events": ["finished"], "skills": ["skills"], "mcpServers": {"its": {"command": "true"}}}' ;;
    *'"method":"event"'*) count=$((count + 1)) ;;
    *'"name":"crash"'*) echo "out of beans" >&2; exit 1 ;;
    *'"method":"callTool"'*) answer "{\"content\": [{\"type\": \"text\", \"text\": \"v1 counted $count\"}]}" ;;
    *'"method":"deactivate"'*) echo "$count" >> "$HOME/cleaned"; answer null ;;
  esac
done"#;
const SKILL: &str = "---\nname: tally\ndescription: Tally things.\n---\nCount.\n";

fn project_with_plugin_in(folder: &str) -> Sandbox {
    let project = Sandbox::new(&[]);
    for (file, text) in
        [("purlin-plugin.json", MANIFEST), ("plugin.sh", SCRIPT), ("skills/tally/SKILL.md", SKILL)]
    {
        project.write(&format!("{folder}/{file}"), text);
    }
    project
}

fn additions(user: &mut ToolUser) -> [bool; 3] {
    [("tools", "count"), ("skills", "tally"), ("servers", "its")]
        .map(|(list, name)| user.listed(list).contains(&name.to_owned()))
}

#[test]
fn all_that_a_plugin_adds_goes_when_it_stops_or_crashes() {
    let project = project_with_plugin_in("source");
    let mut user = ToolUser::of(&project);
    user.sees("plugin_install", json!({"source": "source"}), "tool count");
    assert_eq!(additions(&mut user), [true; 3]);
    user.call("plugin_deactivate", json!({"name": "counter"}));
    assert_eq!(additions(&mut user), [false; 3]);
    assert_eq!(additions(&mut ToolUser::of(&project)), [false; 3]);

    user.call("plugin_activate", json!({"name": "counter"}));
    user.is_refused("crash", json!({}), "the plugin counter has ended. It said: out of beans");
    assert_eq!(additions(&mut user), [false; 3]);
    user.call("plugin_reload", json!({"name": "counter"}));
    user.sees("count", json!({}), "v1 counted 0");

    user.call("plugin_remove", json!({"name": "counter"}));
    assert_eq!(additions(&mut user), [false; 3]);
    assert!(
        ["plugins", "data/plugins"].iter().all(|it| project.home().join(it).read_dir().unwrap().count() == 0)
    );
}

#[test]
fn a_broken_update_leaves_the_old_plugin_running() {
    let project = project_with_plugin_in("source");
    let (mut user, source) = (ToolUser::of(&project), json!({"source": "./source", "kind": "local"}));
    user.call("plugin_install", source.clone());
    for (script, fault) in [
        ("exit 1".to_owned(), "has ended"),
        (SCRIPT.replace(r#"{"name": "crash"}"#, r#"{"name": "bash"}"#), "bash, which is taken"),
    ] {
        project.write("source/plugin.sh", script);
        assert_has(user.is_refused("plugin_install", source.clone(), fault), "Nothing was installed");
        user.sees("count", json!({}), "v1");
    }
    project.write("source/plugin.sh", SCRIPT.replace("v1", "v2"));
    project.commit();
    let release = project.git(&["commit-tree", "HEAD:source", "-m", "release"]);
    project.git(&["branch", "release", release.trim()]);
    user.call("plugin_install", json!({"source": format!("file://{}#release", project.root().display())}));
    user.sees("count", json!({}), "v2");
    assert_eq!(project.home().join("plugins").read_dir().unwrap().count(), 1);
}

#[test]
fn a_projects_plugin_starts_with_the_agent_only_while_it_is_as_it_was_trusted() {
    let project = project_with_plugin_in(".purlin/plugins/counter");
    let cleaned = || std::fs::read_to_string(project.home().join("cleaned")).unwrap_or_default();
    assert_has(&act(&project, &["--yes"], [activate(&["plugin:counter"])]).1[0], "purlin trust");
    project.run(&["trust"]).exits_with(0);
    assert_eq!(answer(&project, &["plugins"], 0)["plugins"][0]["trusted"], true);
    project.run(&["bridges"]).exits_with(0);
    assert_eq!(cleaned(), "");
    assert_has(
        &act(&project, &["--yes"], [activate(&["count"]), Turn::call("count", json!({}))]).1[1],
        "counted 0",
    );
    assert_eq!(cleaned(), "1\n");

    project.write(".purlin/plugins/counter/more.txt", "");
    act(&project, &[], []);
    assert_eq!(cleaned(), "1\n");
}

#[test]
fn what_a_model_installs_runs_now_and_not_next_time() {
    let project = project_with_plugin_in("source");
    let install = || {
        [
            activate(&["plugin_install"]),
            Turn::call("plugin_install", json!({"source": "source", "kind": "auto"})),
        ]
    };
    project.write("index.mjs", "");
    project.commit();
    project.configure(json!({"permissions": {"bash_allow": ["git clone *"]}}));
    let clone =
        Turn::call("plugin_install", json!({"source": format!("file://{}", project.root().display())}));
    assert_has(
        &act(&project, &[], [activate(&["plugin_install"]), clone]).1[1],
        "not approved: Install and run",
    );
    let calls = install().into_iter().chain([activate(&["count"]), Turn::call("count", json!({}))]);
    assert_has(&act(&project, &["--yes"], calls).1[3], "counted 0");
    assert_eq!(answer(&project, &["plugins"], 0)["plugins"][0]["trusted"], false);

    project.run(&["plugins", "activate", "counter"]).exits_with(0);
    assert_eq!(answer(&project, &["plugins"], 0)["plugins"][0]["trusted"], true);
    assert!(ToolUser::of(&project).listed("tools").contains(&"count".to_owned()));
    assert_has(&act(&project, &["--yes"], install()).1[1], "only they can replace it");
}
