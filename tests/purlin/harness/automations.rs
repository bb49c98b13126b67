//! Automations: their commands, the daemon, and what an unattended run may do.

use std::process::Child;
use std::time::{Duration, Instant};

use super::*;

struct Daemon(Child);

impl Daemon {
    fn start(project: &Sandbox) -> Self {
        Self(
            project
                .command()
                .current_dir(project.home())
                .arg("daemon")
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[track_caller]
fn manage(project: &Sandbox, arguments: &[&str]) -> String {
    project.run(&[&["automations"], arguments].concat()).exits_with(0).stdout
}

fn entry(project: &Sandbox, name: &str) -> Value {
    answer(project, &["automations", "history", name], 0)
}

/// Waits until its runs, the latest first, have gone so.
#[track_caller]
fn wait_for(project: &Sandbox, name: &str, outcomes: &[&str]) -> Value {
    let started = Instant::now();
    loop {
        let entry = entry(project, name);
        if each(&entry["history"], "outcome") == outcomes {
            return entry;
        }
        assert!(started.elapsed() < Duration::from_secs(60), "{entry}");
    }
}

fn database(project: &Sandbox) -> rusqlite::Connection {
    std::fs::create_dir_all(project.home().join("data")).unwrap();
    rusqlite::Connection::open(project.home().join("data/automations.sqlite")).unwrap()
}

fn let_a_week_pass(project: &Sandbox) {
    database(project).execute("UPDATE automations SET due = due - 7 * 86400000", []).unwrap();
}

#[test]
fn one_is_created_edited_run_and_deleted() {
    let project = Sandbox::new(&[("notes", "a needle\n")]);
    assert_has(
        manage(&project, &["create", "job", "--every", "2h", "--command", "echo broken; exit 3"]),
        "every 2h",
    );
    assert_has(project.run(&["automations", "run", "job"]).exits_with(1).stdout, "broken");
    let due = entry(&project, "job")["next"].clone();
    manage(&project, &["edit", "job", "--tool", "grep", "--args", r#"{"pattern": "needle"}"#]);
    assert_has(manage(&project, &["run", "job"]), "notes:1:a needle");
    assert_eq!(wait_for(&project, "job", &["done", "failed"])["next"], due);

    manage(&project, &["edit", "job", "--cron", "0 9 * * MON", "--timezone", "Asia/Tokyo"]);
    assert_eq!(entry(&project, "job")["next"].as_i64().unwrap() % (7 * 86_400_000), 4 * 86_400_000);
    assert_has(manage(&project, &[]), "tool: grep");
    assert!(answer(&project, &["sessions"], 0)["sessions"].as_array().unwrap().is_empty());
    manage(&project, &["delete", "job"]);
    assert_has(manage(&project, &["list"]), "no automation");
}

#[test]
fn what_could_not_run_is_refused_with_the_reason() {
    let project = Sandbox::new(&[]);
    for (options, reason) in [
        (&["--command", "true", "--at", "2001-01-01 09:00"][..], "in the past"),
        (&["--command", "true", "--cron", "0 25 * * *"], "not a cron line"),
        (&["--command", "true"], "give it a schedule"),
        (&["--every", "1h"], "give it a job"),
        (&["--every", "1h", "--tool", "grpe"], "grep"),
        (&["--every", "1h", "--tool", "grep"], "pattern"),
        (&["--every", "1h", "--command", "true", "--overdrive"], "--overdrive"),
    ] {
        assert_has(
            project.run(&[&["automations", "create", "job"], options].concat()).exits_with(2).stderr,
            reason,
        );
    }
    assert_has(manage(&project, &[]), "no automation");
}

#[test]
fn missed_runs_collapse_to_one_that_only_one_of_three_processes_takes() {
    let project = Sandbox::new(&[]);
    let names = ["a", "b", "c", "d", "paused"];
    for name in names {
        manage(&project, &["create", name, "--every", "1h", "--command", &format!("echo ran >> ../{name}")]);
    }
    manage(&project, &["pause", "paused"]);
    let_a_week_pass(&project);
    let _running = (Daemon::start(&project), Daemon::start(&project), Editor::start(&project));
    names[..4].iter().for_each(|name| drop(wait_for(&project, name, &["done"])));

    // By the time that this has run, the others have been looked at again.
    manage(&project, &["resume", "paused"]);
    manage(&project, &["create", "once", "--at", "in 2s", "--command", "true"]);
    assert!(wait_for(&project, "once", &["done"])["next"].is_null());
    assert!(
        names[..4].iter().all(|name| project.read(&format!("../{name}")) == "ran\n")
            && !project.has("../paused")
    );
}

#[test]
fn an_editor_keeps_time_for_its_project_and_tells_of_a_failure() {
    let project = Sandbox::new(&[]);
    manage(&project, &["create", "job", "--every", "1h", "--command", "false"]);
    let_a_week_pass(&project);
    assert_has(Editor::start(&project).message(), "the automation job of");
    wait_for(&project, "job", &["failed"]);
}

#[test]
fn a_run_that_is_killed_or_stopped_is_not_called_done() {
    let project = Sandbox::new(&[]);
    let pipe = pipe(&project);
    manage(&project, &["create", "job", "--every", "1h", "--command", "echo > ../pipe; sleep 600"]);
    for (signal, outcomes) in [("KILL", &["interrupted"][..]), ("TERM", &["cancelled", "interrupted"])] {
        let_a_week_pass(&project);
        let mut daemon = Daemon::start(&project);
        std::fs::read(&pipe).unwrap();
        assert_eq!(entry(&project, "job")["history"][0]["outcome"], "running");
        assert_has(project.run(&["automations", "run", "job"]).exits_with(1).stderr, "running already");
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", daemon.0.id())]).status().unwrap();
        daemon.0.wait().unwrap();
        wait_for(&project, "job", outcomes);
    }
}

#[test]
fn a_run_has_what_it_was_granted_less_what_has_been_denied_since() {
    let project = Sandbox::new(&[]);
    let touches = ["ruled", "allowed", "denied", "later"].map(|it| bash(&format!("touch {it}")));
    let model = ScriptedModel::start(touches.into_iter().chain([write("written", ""), done()]));
    project.configure(json!({"permissions": {"bash_allow": ["touch ruled"]}}));
    let allowed =
        ["--allow", "touch allowed", "--allow", "touch denied", "--model", &model.spec(Format::OpenAi)];
    manage(&project, &[&["create", "job", "--every", "1h", "--prompt", TASK], &allowed[..]].concat());

    project.configure(
        json!({"permissions": {"bash": "allow", "write": "allow", "bash_deny": ["touch denied"]}}),
    );
    project.run(&["--yes", "automations", "run", "job"]);
    assert_eq!(
        ["ruled", "allowed", "denied", "later", "written"].map(|it| project.has(it)),
        [true, true, false, false, false]
    );
    assert_has(project.run(&["undo"]).exits_with(1).stderr, "nothing to undo");
    project.run(&["undo", "1"]).exits_with(0);
    assert!(project.files().is_empty());
}

#[test]
fn a_run_stops_at_its_cost_cap() {
    let (project, model) =
        (Sandbox::new(&[]), ScriptedModel::start([read("a"), read("b"), read("c"), done()]));
    let spec = model.spec(Format::OpenAi);
    project.configure(json!({"models": {"prices": {&spec: {"input": 1000, "output": 1000}}}}));
    manage(
        &project,
        &["create", "job", "--every", "1h", "--prompt", TASK, "--max-cost", "0.2", "--model", &spec],
    );
    let_a_week_pass(&project);
    let _daemon = Daemon::start(&project);
    assert_has(wait_for(&project, "job", &["failed"])["history"][0]["detail"].to_string(), "limit of $0.2");
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn a_model_can_schedule_nothing_that_its_task_could_not_do() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"permissions": {"edit": "allow", "write": "allow"}}));
    let creating = |yes| {
        Turn::call("automation_create", json!({"name": "job", "every": "1h", "command": "true", "yes": yes}))
    };
    let (_, results) =
        act(&project, &[], [activate(&["automation_create"]), creating(true), creating(false)]);
    assert_each_has(&results[1..], &["started with --yes", "approv"]);
    assert_has(manage(&project, &[]), "no automation");

    act(&project, &["--yes", "--max-cost", "3"], [activate(&["automation_create"]), creating(false)]);
    assert_has(entry(&project, "job")["grant"].to_string(), "up to $3 a run");
}

/// It has one automation of each kind of job and of schedule, in a project whose root is left out.
#[test]
fn what_the_first_schema_stored_still_opens() {
    let project = Sandbox::new(&[]);
    database(&project).execute_batch(include_str!("stored/4/automations.sql")).unwrap();
    database(&project).execute("UPDATE automations SET project = ?", [project.root().to_str()]).unwrap();
    let listed = &answer(&project, &["automations"], 0)["automations"];
    assert_eq!(each(listed, "job"), ["command: touch ran", "prompt: tidy up", "tool: dead_code {}"]);
    assert_eq!(each(listed, "schedule")[..2], ["every 1h", "at 0 9 * * 1-5 in Europe/Oslo"]);
    assert_has(listed[1]["grant"].to_string(), "`go test *`; with ollama:small; up to $0.5 a run");
    manage(&project, &["run", "command"]);
    assert!(project.has("ran"));
    wait_for(&project, "command", &["done", "done"]);
}

#[test]
fn a_path_that_was_denied_at_its_creation_stays_denied() {
    let project = Sandbox::new(&[("private", "hidden words")]);
    project.configure(json!({"permissions": {"paths_deny": ["private"]}}));
    manage(
        &project,
        &["create", "job", "--every", "1h", "--tool", "read_file", "--args", r#"{"path": "private"}"#],
    );
    project.configure(json!({}));
    assert_has(project.run(&["automations", "run", "job"]).exits_with(1).stdout, "paths_deny");
}

#[test]
fn an_edit_keeps_its_limits_and_a_new_job_loses_its_leave() {
    let project = Sandbox::new(&[]);
    manage(
        &project,
        &[
            "create",
            "job",
            "--every",
            "1h",
            "--prompt",
            "one",
            "--yes",
            "--max-cost",
            "2",
            "--model",
            "sonnet",
        ],
    );
    assert_has(
        manage(&project, &["edit", "job", "--max-turns", "5"]),
        "no rule denies; with sonnet; up to $2",
    );
    assert_has(manage(&project, &["edit", "job", "--prompt", "two"]), "was granted; with sonnet; up to $2");
    manage(&project, &["edit", "job", "--plan"]);
    assert_has(manage(&project, &["edit", "job", "--prompt", "three"]), "only reading");

    project.configure(json!({"permissions": {"write": "allow"}}));
    let tools = ["automation_resume", "automation_delete"];
    let (_, results) = act(
        &project,
        &[],
        [activate(&tools)].into_iter().chain(tools.map(|it| Turn::call(it, json!({"name": "job"})))),
    );
    assert_each_has(&results[1..], &["approv", "approv"]);
}

#[test]
fn frequent_runs_do_not_crowd_out_the_users_undo() {
    let project = Sandbox::new(&[]);
    act(&project, &["--yes"], [write("mine", "")]);
    manage(&project, &["create", "job", "--every", "1h", "--command", "echo >> log"]);
    let mut user = ToolUser::of(&project);
    (0..205).for_each(|_| _ = user.call("automation_run", json!({"name": "job"})));
    project.run(&["undo"]).exits_with(0);
    assert!(!project.has("mine") && project.read("log").len() == 205);
    project.run(&["undo", "206"]).exits_with(0);
    assert_eq!(project.read("log").len(), 204);
}
