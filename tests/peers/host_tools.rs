//! The host tools against real programs: Python, Node, sshd with rsync, PostgreSQL and gopls.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::program::{Daemon, assert_has, isolated, succeed, unused_port};
use crate::sandbox::{Sandbox, eventually};
use crate::tool_user::{ToolUser, assert_nothing_runs_in};

#[test]
fn cells_keep_their_variables_until_their_kernel_ends() {
    let project =
        Sandbox::new(&[("json.py", "raise SystemExit"), ("mine.py", "N = 6"), ("mine.js", "exports.N = 6")]);
    let (mut user, cell) = (ToolUser::of(&project), |code: &str| json!({"code": code}));
    assert_eq!(user.call("python_cell", cell("import mine\nn = mine.N\nprint('é', end='')")), "é\n[done]");
    assert_eq!(user.call("python_cell", cell("n * 7")), "42\n[done]");
    user.fails("python_cell", cell("input()"), "EOFError");
    user.fails("python_cell", cell("def f(:"), "SyntaxError");
    assert!(user.sees("python_cell", cell("print('x ' * 500_000); n"), "6\n[done]").len() < 30_000);

    user.call("node_cell", cell("const n = require('./mine.js').N; console.error('set')"));
    user.sees("node_cell", cell("({ answer: await Promise.resolve(n * 7) })"), "{ answer: 42 }");
    user.sees("node_cell", cell("const n = 'again'; n"), "'again'");
    user.sees("node_cell", cell("require('node:path').sep"), "'/'");
    user.fails("node_cell", cell("missing()"), "ReferenceError");
    user.fails("node_cell", json!({"code": "n", "restart": true}), "ReferenceError");
    user.kill();
    assert_nothing_runs_in(&project);
}

#[test]
fn a_cell_that_never_ends_takes_its_kernel_with_it() {
    let project = Sandbox::new(&[]);
    let mut command = project.command();
    command.env("PURLIN_BASH_TIMEOUT", "5");
    let mut user = ToolUser::with(&project, command);
    user.fails("python_cell", json!({"code": "n = 1\nwhile True: pass"}), "its variables are gone");
    eventually(|| {
        user.report("python_cell", json!({"code": "n"}))["result"].to_string().contains("NameError")
    });
}

#[test]
fn commands_and_files_go_through_a_real_sshd() {
    let (project, port) = (Sandbox::new(&[("site/a b.txt", "a"), ("site/skip.log", "")]), unused_port());
    let home = project.home();
    let place = |name: &str| home.join(name).display().to_string();
    for key in ["host", "user"] {
        succeed(isolated("ssh-keygen", &home).args(["-q", "-t", "ed25519", "-N", "", "-f", &place(key)]));
    }
    // As root it insists on this folder, which only its service creates.
    let _ = std::fs::create_dir_all("/run/sshd");
    let mut sshd = isolated("/usr/sbin/sshd", &home);
    sshd.args([
        "-D",
        "-f",
        "/dev/null",
        "-oStrictModes=no",
        "-oPidFile=none",
        "-oUsePAM=yes",
        "-h",
        &place("host"),
    ]);
    let _sshd = Daemon::start(
        sshd.args([
            format!("-oListenAddress=127.0.0.1:{port}"),
            format!("-oAuthorizedKeysFile={}", place("user.pub")),
        ]),
        port,
    );

    // ssh finds its settings by the account, and not by HOME.
    let settings = format!(
        "Host box\nHostName 127.0.0.1\nPort {port}\nIdentityFile {}\nUserKnownHostsFile {}\nStrictHostKeyChecking accept-new\n",
        place("user"),
        place("known")
    );
    std::fs::write(place("ssh_config"), settings).unwrap();
    let bin = project.install("ssh", &format!("exec /usr/bin/ssh -F {} \"$@\"", place("ssh_config")));
    let mut command = project.command();
    command.env("PATH", format!("{}:/usr/bin", bin.display()));
    let (mut user, there) = (ToolUser::with(&project, command), place("remote"));
    user.fails(
        "ssh_run",
        json!({"host": "box", "command": "echo from ${SSH_CLIENT%% *}; exit 4"}),
        "from 127.0.0.1\n[exit code 4]",
    );
    user.is_refused("ssh_run", json!({"host": "-oProxyCommand=x", "command": "x"}), "dash");
    user.sees(
        "rsync",
        json!({"source": "site/", "destination": format!("box:{there}"), "exclude": ["*.log"]}),
        "a b.txt",
    );
    let back = user.report("rsync", json!({"source": format!("box:{there}/"), "destination": "back"}));
    assert_eq!(back["changedFiles"], json!(["back/a b.txt"]));
    user.is_refused("rsync", json!({"source": "site", "destination": "../out"}), "outside the project");
}

#[test]
fn a_real_postgresql_is_queried_and_described() {
    let (project, port, data) = (Sandbox::new(&[]), unused_port(), tempfile::tempdir().unwrap());
    std::fs::set_permissions(data.path(), PermissionsExt::from_mode(0o777)).unwrap();
    let bin = std::fs::read_dir("/usr/lib/postgresql").unwrap().next().unwrap().unwrap().path().join("bin");
    // It refuses to run as root.
    let is_root = succeed(isolated("id", data.path()).arg("-u")).trim() == "0";
    let program = |name: &str| {
        let mut command = isolated("setpriv", data.path());
        command.args(["--reuid=postgres", "--regid=postgres", "--clear-groups"].iter().filter(|_| is_root));
        command.arg(bin.join(name)).current_dir(data.path()).args(["-D", "db"]);
        command
    };
    succeed(program("initdb").args(["--username=shop", "--auth=trust", "--no-sync"]));
    let _server = Daemon::start(
        program("postgres")
            .args(["-h", "127.0.0.1", "-k", "", "-p", &port.to_string()])
            .stderr(std::process::Stdio::null()),
        port,
    );
    let database = format!("postgresql://shop@127.0.0.1:{port}/postgres");

    let (mut user, sql) = (ToolUser::of(&project), |sql: &str| json!({"database": database, "sql": sql}));
    assert!(crate::tmux::poll(std::time::Duration::from_secs(60), || user
        .report("postgres_query", sql("SELECT 1"))["failure"]
        .is_null()));
    user.call("postgres_query", sql("CREATE TABLE orders (total int); INSERT INTO orders VALUES (40), (2)"));
    user.fails("postgres_query", sql("DELETE FROM orders; SELECT nothing"), "does not exist");
    user.sees("postgres_query", sql("SELECT sum(total) FROM orders"), "42");
    assert_has(
        &user.call("postgres_schema", json!({"database": database, "table": "orders"})),
        &["orders", "total", "integer"],
    );
    user.is_refused("postgres_query", sql("\\! touch x"), "SQL");
}

#[test]
fn gopls_answers_hover_definition_references_and_format() {
    let project = Sandbox::new(&[
        ("go.mod", "module shop\n\ngo 1.22\n"),
        ("a.go", "package shop\n\n// Area is how large it is.\nfunc Area() int { return 1 }\n"),
        ("b.go", "package shop\n\nvar é,total   =  0,Area()\n"),
    ]);
    project.configure(json!({"lsp": {"command": "gopls"}}));
    let mut command = project.command();
    command.envs([("GOPROXY", "off"), ("GOFLAGS", "-mod=mod"), ("GOTELEMETRY", "off")]);
    let (mut user, call) =
        (ToolUser::with(&project, command), json!({"path": "b.go", "line": 3, "name": "Area"}));
    user.sees("lsp_hover", call.clone(), "Area is how large it is");
    user.sees("lsp_definition", call, "a.go:4");
    user.sees("lsp_references", json!({"path": "a.go", "line": 4, "name": "Area"}), "b.go:3");
    user.call("lsp_format", json!({"path": "b.go"}));
    assert_has(&project.read("b.go"), &["var é, total = 0, Area()"]);
}
