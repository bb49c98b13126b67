//! The wrappers of other programs. Git is real; the container engine and `kubectl` only record their arguments.

use super::*;

const RECORDER: &str = r#"printf '%s|' "${0##*/}" "$@""#;

#[test]
fn a_change_is_staged_committed_and_looked_at() {
    let project = Sandbox::new(&[("a.txt", "one\n")]);
    project.commit();
    project.git(&["config", "user.name", "test"]);
    project.git(&["config", "user.email", "test@example.com"]);
    project.write("a.txt", "two\n");
    project.write("-n.txt", "new\n");
    let mut user = ToolUser::of(&project);
    user.sees("git_status", json!({}), "-n.txt");
    user.sees("git_diff", json!({"path": "a.txt"}), "+two");
    user.call("git_switch", json!({"name": "topic", "create": true}));
    user.call("git_add", json!({"paths": ["-n.txt"]}));
    user.call("git_commit", json!({"message": "--amend $(touch x)"}));
    user.sees("git_log", json!({}), "--amend $(touch x)");
    assert_lacks(user.sees("git_show", json!({"revision": "HEAD"}), "+new"), "+two");
    user.call("git_branch", json!({"name": "other"}));
    user.sees("git_branches", json!({}), "other");
    user.call("git_worktree", json!({"action": "add", "path": "trees/one", "revision": "other"}));
    user.sees("git_worktrees", json!({}), "trees/one");
    user.is_refused("git_branch", json!({"name": "--force"}), "dash");
    user.fails("git_switch", json!({"name": "nowhere"}), "exit code 128");
    assert!(project.git(&["rev-list", "--count", "HEAD"]) == "2\n" && !project.has("x"));
}

#[test]
fn each_container_and_cluster_tool_has_its_command_line() {
    let project = Sandbox::new(&[("k8s/app.yaml", "")]);
    project.install("kubectl", RECORDER);
    project.install("mariadb", RECORDER);
    let mut command = project.command();
    command.env("PATH", project.install("podman", RECORDER));
    let mut user = ToolUser::with(&project, command);
    let mount = format!(
        "podman|run|--rm|--env=A=b c|--publish=127.0.0.1:80:8080|--volume={}/k8s:/work|--workdir=/work|--|alpine|ls|-l|",
        project.root().display()
    );
    for (tool, arguments, line) in [
        ("container_list", json!({"all": true}), "podman|ps|--all|"),
        (
            "container_run",
            json!({"image": "alpine", "command": ["ls", "-l"], "env": ["A=b c"], "ports": ["80:8080"], "mount": "k8s"}),
            &mount,
        ),
        (
            "container_exec",
            json!({"container": "web", "command": ["sh", "-c", "a; b"]}),
            "podman|exec|--|web|sh|-c|a; b|",
        ),
        ("container_logs", json!({"container": "web", "tail": 5}), "podman|logs|--tail=5|web|"),
        ("container_stop", json!({"container": "web"}), "podman|stop|web|"),
        ("container_build", json!({"tag": "app:1", "context": "k8s"}), "podman|build|--tag=app:1|./k8s|"),
        ("container_compose", json!({"action": "up", "services": ["db"]}), "podman|compose|up|--detach|db|"),
        (
            "kube_get",
            json!({"resource": "pods", "namespace": "n", "output": "wide"}),
            "kubectl|get|--namespace=n|--output=wide|pods|",
        ),
        (
            "kube_describe",
            json!({"resource": "pod/a", "context": "c"}),
            "kubectl|describe|--context=c|pod/a|",
        ),
        ("kube_logs", json!({"pod": "a", "container": "b"}), "kubectl|logs|--container=b|a|"),
        ("kube_exec", json!({"pod": "a", "command": ["ls", "-l"]}), "kubectl|exec|a|--|ls|-l|"),
        (
            "kube_apply",
            json!({"path": "k8s/app.yaml", "dry_run": true}),
            "kubectl|apply|--dry-run=server|--filename=./k8s/app.yaml|",
        ),
        ("kube_delete", json!({"resource": "pod/a"}), "kubectl|delete|pod/a|"),
        (
            "mysql_query",
            json!({"database": "d", "sql": "SELECT 1"}),
            "mariadb|--batch|--binary-mode|--local-infile=0|--database=d|--execute=SELECT 1|",
        ),
    ] {
        assert_eq!(user.call(tool, arguments), format!("{line}\n[exit code 0]"));
    }
    user.is_refused("container_run", json!({"image": "--privileged"}), "dash");
    user.is_refused("container_run", json!({"image": "a", "mount": "/"}), "outside the project");
    user.is_refused("ssh_run", json!({"host": "a", "command": "b"}), "needs ssh");
    assert!(!user.listed("tools").contains(&"ssh_run".to_owned()));

    project.configure(json!({"permissions": {"bash_deny": ["kubectl delete *"]}}));
    user.is_refused("kube_delete", json!({"resource": "pod/a"}), "bash_deny");
}

#[test]
fn parallel_commands_run_at_once_and_only_if_all_are_allowed() {
    let project = Sandbox::new(&[]);
    pipe(&project);
    project.configure(json!({"permissions": {"bash_deny": ["rm *"]}}));
    let mut user = ToolUser::of(&project);
    let both = json!({"commands": ["cat ../pipe", "echo met > ../pipe; exit 3"]});
    assert_has(user.fails("bash_parallel", both, "$ cat ../pipe\nmet\n[exit code 0]"), "[exit code 3]");
    user.is_refused("bash_parallel", json!({"commands": ["touch a", "rm b"]}), "bash_deny");
    assert!(!project.has("a"));
}
