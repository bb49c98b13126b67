//! The wrappers of other programs, as data.

use super::Kind::{self, Choice, List, Mount, Name, Number, Path, Place, Sql, Switch, Text};
use super::Part::{self, Fixed, Optional, Required};
use super::{Parameter, Wrapper};
use crate::Access;

pub(super) const GIT: &[&str] = &["git"];
const ENGINES: &[&str] = &["docker", "podman"];
const KUBECTL: &[&str] = &["kubectl"];

const COMPOSE_ACTIONS: &[(&str, &[&str])] = &[
    ("up", &["up", "--detach"]),
    ("down", &["down"]),
    ("restart", &["restart"]),
    ("build", &["build"]),
    ("ps", &["ps"]),
    ("logs", &["logs", "--no-color", "--tail=200"]),
];

const fn parameter(
    name: &'static str,
    kind: Kind,
    spelling: &'static [&'static str],
    description: &'static str,
) -> Parameter {
    Parameter { name, kind, spelling, description }
}

const POSTGRES_DATABASE: Part = Optional(parameter(
    "database",
    Text,
    &["--dbname={}"],
    "A name or a URL. The PG variables and ~/.pgpass give the rest.",
));
const CONTAINER: Part = Required(parameter("container", Name, &["{}"], "Its name or id."));
const COMMAND: Part = Required(parameter("command", List(&Text), &["{}"], "The program and its arguments."));
const COMMAND_INSTEAD: Part = Optional(parameter(
    "command",
    List(&Text),
    &["{}"],
    "A program and its arguments, in place of the image's.",
));
const TAIL: Part = Optional(parameter("tail", Number, &["--tail={}"], "Only this many of the last lines."));
const CLUSTER: Part = Optional(parameter("context", Name, &["--context={}"], "In place of the current one."));
const NAMESPACE: Part =
    Optional(parameter("namespace", Name, &["--namespace={}"], "In place of the default."));
const RESOURCE: Part = Required(parameter("resource", Name, &["{}"], "A kind such as pods, or KIND/NAME."));
const POD: Part = Required(parameter("pod", Name, &["{}"], "The pod's name."));
const IN_POD: Part =
    Optional(parameter("container", Name, &["--container={}"], "One of the pod's containers."));

pub(super) const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        name: "git_add",
        description: "Stage files for the next git commit.",
        programs: GIT,
        access: Access::Change,
        line: &[
            Fixed(&["--literal-pathspecs", "add", "--"]),
            Required(parameter("paths", List(&Path), &["{}"], "Files or folders.")),
        ],
    },
    Wrapper {
        name: "git_commit",
        description: "Make a git commit of what is staged, or of some files.",
        programs: GIT,
        access: Access::Change,
        line: &[
            Fixed(&["commit"]),
            Required(parameter("message", Text, &["--message={}"], "The whole message.")),
            Optional(parameter("all", Switch, &["--all"], "Take every change to a tracked file.")),
            Fixed(&["--"]),
            Optional(parameter(
                "paths",
                List(&Path),
                &[":(literal){}"],
                "Only these tracked files or folders.",
            )),
        ],
    },
    Wrapper {
        name: "git_branch",
        description: "Create a git branch, or delete one that has been merged.",
        programs: GIT,
        access: Access::Change,
        line: &[
            Fixed(&["branch"]),
            Optional(parameter("delete", Switch, &["--delete"], "Delete it.")),
            Required(parameter("name", Name, &["{}"], "The branch's name.")),
            Optional(parameter("start", Name, &["{}"], "Where it starts. HEAD by default.")),
        ],
    },
    Wrapper {
        name: "git_switch",
        description: "Switch to a git branch. Uncommitted work is never overwritten.",
        programs: GIT,
        access: Access::Change,
        line: &[
            Fixed(&["switch", "--no-overwrite-ignore"]),
            Optional(parameter("create", Switch, &["--create"], "Create it first.")),
            Required(parameter("name", Name, &["{}"], "The branch's name.")),
        ],
    },
    Wrapper {
        name: "git_worktree",
        description: "Add a git worktree, or remove one that has no changes.",
        programs: GIT,
        access: Access::Change,
        line: &[
            Fixed(&["worktree"]),
            Required(parameter(
                "action",
                Choice(&[("add", &["add"]), ("remove", &["remove"])]),
                &["{}"],
                "What to do.",
            )),
            Optional(parameter("new_branch", Name, &["-b", "{}"], "A branch to create for it.")),
            Required(parameter("path", Path, &["{}"], "Its folder.")),
            Optional(parameter("revision", Name, &["{}"], "What to check out there.")),
        ],
    },
    Wrapper {
        name: "postgres_query",
        description: "Run SQL on a PostgreSQL database server.",
        programs: &["psql"],
        access: Access::Change,
        line: &[
            Fixed(&["--no-psqlrc", "--no-password"]),
            POSTGRES_DATABASE,
            Required(parameter("sql", Sql, &["--command={}"], "Its statements run in one transaction.")),
        ],
    },
    Wrapper {
        name: "postgres_schema",
        description: "List a PostgreSQL database's tables, or describe one.",
        programs: &["psql"],
        access: Access::Read,
        line: &[
            Fixed(&["--no-psqlrc", "--no-password"]),
            POSTGRES_DATABASE,
            Fixed(&["--command=\\d"]),
            Optional(parameter("table", Name, &["--command=\\d {}"], "The table to describe too.")),
        ],
    },
    Wrapper {
        name: "mysql_query",
        description: "Run SQL on a MySQL or MariaDB database server.",
        programs: &["mysql", "mariadb"],
        access: Access::Change,
        line: &[
            Fixed(&["--batch", "--binary-mode", "--local-infile=0"]),
            Optional(parameter("host", Name, &["--host={}"], "In place of the client's settings.")),
            Optional(parameter("port", Number, &["--port={}"], "The server's port.")),
            Optional(parameter(
                "user",
                Name,
                &["--user={}"],
                "Its password comes from the client's settings.",
            )),
            Optional(parameter("database", Name, &["--database={}"], "The database's name.")),
            Required(parameter("sql", Sql, &["--execute={}"], "The statements.")),
        ],
    },
    Wrapper {
        name: "ssh_run",
        description: "Run a command on a remote server over SSH, with the user's keys and settings.",
        programs: &["ssh"],
        access: Access::Change,
        line: &[
            Fixed(&["-oBatchMode=yes", "-oConnectTimeout=20"]),
            Optional(parameter("port", Number, &["-p", "{}"], "The server's port.")),
            Fixed(&["--"]),
            Required(parameter("host", Name, &["{}"], "HOST or USER@HOST.")),
            Required(parameter("command", Text, &["{}"], "A line for the shell there.")),
        ],
    },
    Wrapper {
        name: "rsync",
        description: "Copy files or folders to or from a remote server over SSH, or on this machine.",
        programs: &["rsync"],
        access: Access::Change,
        line: &[
            Fixed(&[
                "--archive",
                "--itemize-changes",
                "--protect-args",
                "--rsh=ssh -oBatchMode=yes -oConnectTimeout=20",
            ]),
            Optional(parameter("dry_run", Switch, &["--dry-run"], "Only say what would be copied.")),
            Optional(parameter("exclude", List(&Text), &["--exclude={}"], "Patterns of files to leave out.")),
            Fixed(&["--"]),
            Required(parameter(
                "source",
                Place,
                &["{}"],
                "A path or HOST:PATH. A / at its end means a folder's content.",
            )),
            Required(parameter("destination", Place, &["{}"], "A path or HOST:PATH.")),
        ],
    },
    Wrapper {
        name: "container_list",
        description: "List the Docker or Podman containers.",
        programs: ENGINES,
        access: Access::Read,
        line: &[
            Fixed(&["ps"]),
            Optional(parameter("all", Switch, &["--all"], "Those that have stopped too.")),
        ],
    },
    Wrapper {
        name: "container_run",
        description: "Run a Docker or Podman container, which is removed when it stops.",
        programs: ENGINES,
        access: Access::Change,
        line: &[
            Fixed(&["run", "--rm"]),
            Optional(parameter("detach", Switch, &["--detach"], "Leave it running, until container_stop.")),
            Optional(parameter("name", Name, &["--name={}"], "A name for it.")),
            Optional(parameter("env", List(&Text), &["--env={}"], "Each as NAME=VALUE.")),
            Optional(parameter(
                "ports",
                List(&Name),
                &["--publish=127.0.0.1:{}"],
                "Each as HOST:CONTAINER, open to this machine only.",
            )),
            Optional(parameter(
                "mount",
                Mount,
                &["--volume={}:/work", "--workdir=/work"],
                "A folder for it to work in, as /work.",
            )),
            Fixed(&["--"]),
            Required(parameter("image", Name, &["{}"], "The image.")),
            COMMAND_INSTEAD,
        ],
    },
    Wrapper {
        name: "container_exec",
        description: "Run a program in a running Docker or Podman container.",
        programs: ENGINES,
        access: Access::Change,
        line: &[Fixed(&["exec", "--"]), CONTAINER, COMMAND],
    },
    Wrapper {
        name: "container_logs",
        description: "Read a Docker or Podman container's logs.",
        programs: ENGINES,
        access: Access::Read,
        line: &[Fixed(&["logs"]), TAIL, CONTAINER],
    },
    Wrapper {
        name: "container_stop",
        description: "Stop a Docker or Podman container.",
        programs: ENGINES,
        access: Access::Change,
        line: &[Fixed(&["stop"]), CONTAINER],
    },
    Wrapper {
        name: "container_build",
        description: "Build a Docker or Podman image.",
        programs: ENGINES,
        access: Access::Change,
        line: &[
            Fixed(&["build"]),
            Optional(parameter("tag", Name, &["--tag={}"], "The image's name.")),
            Optional(parameter("file", Path, &["--file={}"], "Its Dockerfile.")),
            Required(parameter("context", Path, &["{}"], "The folder to build from.")),
        ],
    },
    Wrapper {
        name: "container_compose",
        description: "Start, stop, build or inspect the services of a Docker Compose file.",
        programs: ENGINES,
        access: Access::Change,
        line: &[
            Fixed(&["compose"]),
            Optional(parameter("file", Path, &["--file={}"], "In place of compose.yaml.")),
            Required(parameter("action", Choice(COMPOSE_ACTIONS), &["{}"], "What to do.")),
            Optional(parameter("services", List(&Name), &["{}"], "Only these.")),
        ],
    },
    Wrapper {
        name: "kube_get",
        description: "List a Kubernetes cluster's resources, or get one.",
        programs: KUBECTL,
        access: Access::Read,
        line: &[
            Fixed(&["get"]),
            CLUSTER,
            NAMESPACE,
            Optional(parameter("selector", Text, &["--selector={}"], "Only those with these labels.")),
            Optional(parameter(
                "output",
                Choice(&[("wide", &["wide"]), ("yaml", &["yaml"]), ("json", &["json"])]),
                &["--output={}"],
                "The format.",
            )),
            RESOURCE,
        ],
    },
    Wrapper {
        name: "kube_describe",
        description: "Describe Kubernetes resources, with their events.",
        programs: KUBECTL,
        access: Access::Read,
        line: &[Fixed(&["describe"]), CLUSTER, NAMESPACE, RESOURCE],
    },
    Wrapper {
        name: "kube_logs",
        description: "Read a Kubernetes pod's logs.",
        programs: KUBECTL,
        access: Access::Read,
        line: &[Fixed(&["logs"]), CLUSTER, NAMESPACE, IN_POD, TAIL, POD],
    },
    Wrapper {
        name: "kube_exec",
        description: "Run a program in a Kubernetes pod.",
        programs: KUBECTL,
        access: Access::Change,
        line: &[Fixed(&["exec"]), CLUSTER, NAMESPACE, IN_POD, POD, Fixed(&["--"]), COMMAND],
    },
    Wrapper {
        name: "kube_apply",
        description: "Apply manifests to a Kubernetes cluster.",
        programs: KUBECTL,
        access: Access::Change,
        line: &[
            Fixed(&["apply"]),
            CLUSTER,
            NAMESPACE,
            Optional(parameter("dry_run", Switch, &["--dry-run=server"], "Only check them.")),
            Required(parameter("path", Path, &["--filename={}"], "A file or a folder.")),
        ],
    },
    Wrapper {
        name: "kube_delete",
        description: "Delete a Kubernetes resource.",
        programs: KUBECTL,
        access: Access::Change,
        line: &[
            Fixed(&["delete"]),
            CLUSTER,
            NAMESPACE,
            Required(parameter("resource", Name, &["{}"], "As KIND/NAME.")),
        ],
    },
];
