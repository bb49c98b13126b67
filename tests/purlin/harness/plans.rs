//! Executable plans, and the worktrees that they leave.

use std::sync::{Arc, Barrier};

use super::*;
use crate::lsp::start_with_model;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n";

fn repository() -> Sandbox {
    let project = Sandbox::new(&[("lines", LINES)]);
    project.commit();
    project
}

/// Its task is `see to ID`.
fn node(id: &str, mode: &str, needs: &[&str]) -> Value {
    json!({"id": id, "task": format!("see to {id}"), "mode": mode, "dependsOn": needs})
}

/// A node's turns: these, and then its summary.
fn turns_of(id: &str, calls: impl IntoIterator<Item = Turn>) -> Vec<Turn> {
    let turns = calls.into_iter().chain([Turn::say(&format!("Summary of {id}."))]);
    turns.map(|turn| turn.for_task(&format!("see to {id}"))).collect()
}

/// Writes the plan beside the project.
fn plan(project: &Sandbox, nodes: &[Value]) -> [&'static str; 4] {
    project.write("../plan.json", json!({"nodes": nodes}).to_string());
    ["--yes", "plan", "run", "../plan.json"]
}

/// By node, in the order of the alphabet.
fn endings(result: &Value) -> Vec<String> {
    let both = each(&result["helpers"], "id").into_iter().zip(each(&result["helpers"], "status"));
    let mut endings: Vec<_> =
        both.map(|(id, status)| format!("{} {status}", id.split_once('/').unwrap().1)).collect();
    endings.sort();
    endings
}

fn states(project: &Sandbox) -> Vec<String> {
    each(&answer(project, &["worktrees"], 0)["worktrees"], "state").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_faulty_plan_is_refused_before_anything_runs() {
    let (project, fine) = (repository(), node("fine", "edit", &[]));
    for (others, fault) in [
        (vec![fine.clone()], "the id `fine` is a duplicate"),
        (vec![node("a", "edit", &["fien"])], "unknown dependency `fien`; did you mean `fine`?"),
        (vec![node("a", "edit", &["b"]), node("b", "edit", &["a"])], "a cycle: a needs b needs a"),
        (vec![json!({"id": "a", "task": "b", "depends": []})], "did you mean `dependsOn`?"),
        (vec![node("a", "inspect", &[]); 200], "1 to 200 nodes"),
    ] {
        let (finished, requests) = run(&project, &plan(&project, &[vec![fine.clone()], others].concat()), []);
        assert_has(finished.exits_with(2).stdout, fault);
        assert!(requests.is_empty());
    }
    assert_eq!(project.git(&["branch", "--list", "purlin/*"]), "");
}

#[test]
fn ready_nodes_run_together_and_a_failure_blocks_only_its_descendants() {
    let (project, meeting) = (Sandbox::new(&[]), Arc::new(Barrier::new(3)));
    let nodes =
        [("a", &[][..]), ("b", &[]), ("c", &[]), ("d", &["a", "b"]), ("e", &["c"]), ("f", &["e", "a"])];
    let script = [
        Turn::say("From a.").for_task("see to a").after(&meeting),
        Turn::say("From b.").for_task("see to b").after(&meeting),
        Turn::reject(400, "not today").for_task("see to c").after(&meeting),
        done(),
    ];
    let (finished, requests) =
        run(&project, &plan(&project, &nodes.map(|it| node(it.0, "inspect", it.1))), script);
    let result = finished.exits_with(1).json();
    assert_eq!(endings(&result), ["a done", "b done", "c failed", "d done", "e blocked", "f blocked"]);
    ["From a.", "From b."].iter().for_each(|it| assert_has(requests[3].body.to_string(), it));

    let (finished, requests) = run(&project, &["plan", "resume"], [done(), done(), done()]);
    assert!(endings(&finished.exits_with(0).json()).iter().all(|it| it.ends_with("done")));
    assert_eq!(
        requests.iter().map(|it| it.tasks()[0]).collect::<Vec<_>>(),
        ["see to c", "see to e", "see to f"]
    );
    assert_has(requests[2].body.to_string(), "From a.");
    assert_has(project.run(&["plan", "list"]).stdout, "6 of 6 done");
}

#[test]
fn no_more_run_at_once_than_the_limit() {
    let project = Sandbox::new(&[]);
    let nodes = ["a", "b", "c", "d", "e"].map(|id| node(id, "inspect", &[]));
    let (mut editor, _) = start_with_model(&project, json!({}), vec![done(); 5]);
    let call = json!({"name": "plan_run", "arguments": {"nodes": nodes, "parallel": 2}});
    editor.call("purlin/run", json!({"task": "the plan", "call": call}));
    assert_eq!(event(&mut editor, "finished")["ok"], true);
    let changes = editor.inbox.iter().filter_map(|it| it["params"]["helper"]["status"].as_str());
    let running = changes.scan(0, |running, status| {
        *running += i32::from(status == "running") - i32::from(status == "done");
        Some(*running)
    });
    assert_eq!(running.max(), Some(2));
}

#[test]
fn an_edit_starts_from_uncommitted_work_and_its_dependencies_and_lands_only_when_integrated() {
    let project = repository();
    project.write("staged", "staged\n");
    project.git(&["add", "staged"]);
    project.write("untracked", "untracked\n");
    project.write(".env", "KEY=private\n");
    project.write("lines", LINES.replace('1', "mine"));
    let users = || {
        ["status --short", "diff", "diff --cached", "log --all --not --glob=heads/purlin", "stash list"]
            .map(|it| project.git(&it.split(' ').collect::<Vec<_>>()))
    };
    let before = users();
    let nodes = [node("a", "edit", &[]), node("b", "edit", &["a"]), node("c", "inspect", &["b"])];
    let script = [
        turns_of("a", [edit("lines", "4", "four")]),
        turns_of("b", [bash("cat staged untracked lines > all")]),
        turns_of("c", [read("all")]),
    ];
    let (finished, requests) = run(&project, &plan(&project, &nodes), script.concat());
    finished.exits_with(0);
    let all = "staged\nuntracked\nmine\n2\n3\nfour\n5\n6\n7\n8\n";
    assert_eq!(project.git(&["show", "purlin/plan-1/b:all"]), all);
    assert_lacks(project.git(&["ls-tree", "purlin/plan-1/b"]), ".env");
    assert_has(requests.last().unwrap().messages_from("tool")[0], "four");
    assert_eq!(
        (&users()[..3], users()[4].as_str(), states(&project)),
        (&before[..3], "", vec!["ready".to_owned(); 2])
    );

    assert_has(project.run(&["plan", "review", "b"]).exits_with(0).stdout, "+++ b/all");
    project.write("lines", LINES.replace('1', "mine").replace('8', "later"));
    assert_has(project.run(&["plan", "integrate", "b"]).exits_with(0).stdout, "with plan-1/a: 2 files");
    assert_eq!([project.read("all"), project.read("lines")], [all, "mine\n2\n3\nfour\n5\n6\n7\nlater\n"]);
    assert_eq!(states(&project), ["integrated"; 2]);
    project.run(&["undo"]).exits_with(0);
    assert_eq!((project.has("all"), project.read("lines").contains("four")), (false, false));
    assert_eq!(states(&project), ["ready"; 2]);

    assert_has(project.run(&["worktrees", "discard", "a"]).exits_with(0).stdout, "brings it back");
    project.run(&["worktrees", "discard", "plan-1/b"]).exits_with(0);
    assert_eq!(
        (project.git(&["branch"]), project.git(&["worktree", "list"]).lines().count()),
        ("* main\n".into(), 1)
    );
}

#[test]
fn an_edit_starts_from_unsaved_buffers_too() {
    let project = repository();
    let (mut editor, _) = start_with_model(&project, json!({}), turns_of("a", [bash("cp lines copy")]));
    editor.open("lines", "unsaved\n");
    let call = json!({"name": "plan_run", "arguments": {"nodes": [node("a", "edit", &[])]}});
    editor.call("purlin/run", json!({"task": "the plan", "call": call, "yes": true}));
    assert_eq!(event(&mut editor, "finished")["ok"], true);
    assert_eq!([project.git(&["show", "purlin/plan-1/a:copy"]), project.read("lines")], ["unsaved\n", LINES]);
}

#[test]
fn a_worktree_searches_its_own_text_from_the_projects_index() {
    let project = Sandbox::new(&[("kept.md", "quokka kept\n"), ("changed.md", "quokka before\n")]);
    project.commit();
    // A worktree's search fills the project's index, if it has the time. Only a copy of that can have this name.
    crate::sandbox::eventually(|| {
        run(&project, &plan(&project, &[node("first", "edit", &[])]), turns_of("first", []));
        let mut files = project.home().join("cache/search").read_dir().unwrap().map(|it| it.unwrap().path());
        let index = files.find(|it| it.extension().is_some_and(|it| it == "sqlite")).unwrap();
        rusqlite::Connection::open(index).unwrap().execute("UPDATE chunks SET name = 'handed-down'", [])
            == Ok(2)
    });

    let calls = [bash("echo quokka after > changed.md"), Turn::call("search", json!({"query": "quokka"}))];
    let (finished, requests) =
        run(&project, &plan(&project, &[node("a", "edit", &[])]), turns_of("a", calls));
    finished.exits_with(0);
    let found = requests.last().unwrap().messages_from("tool")[1];
    assert_has(found, "quokka after");
    assert_eq!(found.matches("handed-down").count(), 1, "{found}");
    assert_has(project.run(&["search", "quokka"]).stdout, "quokka before");
}

#[test]
fn a_conflict_fails_the_node_and_stops_an_integration() {
    let project = repository();
    let nodes = [node("a", "edit", &[]), node("b", "edit", &[]), node("c", "edit", &["a", "b"])];
    let script = [turns_of("a", [edit("lines", "4", "four")]), turns_of("b", [edit("lines", "4", "IV")])];
    let result = run(&project, &plan(&project, &nodes), script.concat()).0.exits_with(1).json();
    assert_eq!(endings(&result), ["a done", "b done", "c failed"]);
    assert_has(result["reply"].to_string(), "the changes of its dependencies conflict in lines");

    project.run(&["plan", "integrate", "a"]).exits_with(0);
    assert_has(project.run(&["plan", "integrate", "b"]).exits_with(1).stderr, "nothing was changed");
    assert_eq!(project.read("lines"), LINES.replace('4', "four"));
}

#[test]
fn the_graph_warns_of_a_shared_symbol_and_review_finds_callers_left_behind() {
    let project = crate::direct::project();
    project.commit();
    let nodes = ["a", "b", "c"].map(|id| node(id, "edit", &[]));
    let script = [
        turns_of("a", [edit("context.go", "200", "201")]),
        turns_of("b", [edit("context.go", "return c", "return 1 + c")]),
        turns_of("c", [edit("context.go", "Status(code int)", "Set(code int)"), done(), done()]),
    ];
    let reply = run(&project, &plan(&project, &nodes), script.concat()).0.json()["reply"].to_string();
    assert_has(&reply, "Warning: a and b both changed logRequest");
    assert_eq!(reply.matches("Warning").count(), 1, "{reply}");
    assert_has(project.run(&["plan", "review", "a"]).exits_with(0).stdout, "Verify: complete");
    assert_has(project.run(&["plan", "review", "c"]).exits_with(1).stdout, "context.go:8: ");
}

#[test]
fn a_node_that_the_direct_route_can_do_needs_no_model() {
    let project = crate::direct::project();
    project.commit();
    let nodes = [
        json!({"id": "a", "task": "Rename Writer.Status to Code", "mode": "edit"}),
        json!({"id": "b", "task": "who calls Writer.Code", "dependsOn": ["a"]}),
    ];
    let finished = project.run(&plan(&project, &nodes)).exits_with(0);
    assert_has(finished.stdout + &finished.stderr, "c.Out.Code()");
    assert_has(project.read("writer.go"), "Status");
    project.run(&["plan", "integrate", "a"]).exits_with(0);
    crate::direct::assert_renamed(&project);
}

#[test]
fn a_plan_that_was_killed_goes_on_where_it_was() {
    let (project, meeting) = (repository(), Arc::new(Barrier::new(2)));
    let nodes = [node("a", "edit", &[]), node("b", "edit", &["a"])];
    let script = [
        turns_of("a", [write("a", "a\n")]),
        turns_of("b", [write("half", "b\n"), done().stalled().after(&meeting)]),
    ];
    let model = ScriptedModel::start(script.concat());
    let mut purlin = with_model(&project, &model, Format::OpenAi);
    let mut purlin = purlin.args(plan(&project, &nodes)).stderr(Stdio::null()).spawn().unwrap();
    meeting.wait();
    assert_has(project.run(&["plan", "resume"]).exits_with(1).stderr, "plan 1 is running already");
    assert_has(project.run(&["plan", "discard", "b"]).exits_with(1).stderr, "still being worked in");
    purlin.kill().and_then(|()| purlin.wait()).unwrap();
    assert_eq!(states(&project), ["ready", "unfinished"]);

    let (finished, requests) =
        run(&project, &["--yes", "plan", "resume", "1"], turns_of("b", [bash("cat a half > b")]));
    assert_eq!(
        (endings(&finished.exits_with(0).json()), requests.len()),
        (vec!["a done".into(), "b done".into()], 2)
    );
    assert_eq!(project.git(&["show", "purlin/plan-1/b:b"]), "a\nb\n");
}

#[test]
fn outside_git_an_edit_says_what_it_needs_and_plan_mode_refuses_it() {
    let project = Sandbox::new(&[]);
    let arguments = plan(&project, &[node("a", "edit", &[]), node("b", "inspect", &[])]);
    let result = run(&project, &arguments, turns_of("b", [])).0.exits_with(1).json();
    assert_eq!(endings(&result), ["a failed", "b done"]);
    assert_has(result["reply"].to_string(), "`git init`");
    assert_has(
        run(&project, &[&["--plan"], &arguments[..]].concat(), []).0.exits_with(1).stdout,
        "`a` would edit",
    );
}

fn folder_of(project: &Sandbox, place: usize) -> std::path::PathBuf {
    answer(project, &["worktrees"], 0)["worktrees"][place]["path"].as_str().unwrap().into()
}

/// `a` has made the file `a`, and `b`, which depends on it, the file `b`.
fn two_worktrees() -> Sandbox {
    let project = repository();
    let script = [turns_of("a", [write("a", "a\n")]), turns_of("b", [write("b", "b\n")])];
    run(&project, &plan(&project, &[node("a", "edit", &[]), node("b", "edit", &["a"])]), script.concat())
        .0
        .exits_with(0);
    project
}

#[test]
fn a_dependency_comes_along_as_it_is_now_and_only_once() {
    let project = two_worktrees();
    std::fs::write(folder_of(&project, 0).join("a"), "mended\n").unwrap();
    project.run(&["plan", "integrate", "b"]).exits_with(0);
    assert_eq!([project.read("a"), project.read("b")], ["mended\n", "b\n"]);
    project.run(&["undo"]).exits_with(0);

    project.run(&["plan", "integrate", "a"]).exits_with(0);
    std::fs::remove_file(project.root().join("a")).unwrap();
    project.run(&["plan", "integrate", "b"]).exits_with(0);
    assert!(project.has("b") && !project.has("a"));
}

#[test]
fn a_branch_is_committed_to_only_from_its_own_worktree() {
    let project = two_worktrees();
    project.git(&["-C", folder_of(&project, 0).to_str().unwrap(), "switch", "--detach", "main"]);
    assert_has(project.run(&["plan", "integrate", "a"]).exits_with(1).stderr, "git switch purlin/plan-1/a");

    std::fs::remove_dir_all(folder_of(&project, 1)).unwrap();
    assert_has(project.run(&["plan", "review", "b"]).exits_with(0).stdout, "+++ b/b");
    project.git(&["worktree", "remove", folder_of(&project, 1).to_str().unwrap()]);
    project.git(&["switch", "purlin/plan-1/b"]);
    project.run(&["plan", "review", "b"]).exits_with(1);
}

#[test]
fn what_no_commit_takes_is_kept_in_the_folder_and_named() {
    let project = Sandbox::new(&[(".gitignore", "out\n")]);
    project.commit();
    let script = turns_of("a", [bash("mkdir out; echo 1 | tee out/report id_rsa; git init -q app")]);
    let reply =
        run(&project, &plan(&project, &[node("a", "edit", &[])]), script).0.json()["reply"].to_string();
    assert_has(reply, "not on its branch: app/, id_rsa, out/.");
    assert!(folder_of(&project, 0).join("out/report").exists());
    assert_has(project.run(&["plan", "discard", "a"]).exits_with(0).stdout, "but not app/, id_rsa, out/.");

    project.write("out/plan.json", json!({"nodes": [node("a", "edit", &[])]}).to_string());
    assert_has(
        project.run(&["--dir", "out", "run", "/runplan plan.json"]).exits_with(1).stdout,
        "ignores this project",
    );
}

#[test]
fn a_worktree_is_under_the_projects_rules() {
    let project = Sandbox::new(&[("private", "hidden words\n"), (".gitignore", ".purlin\n")]);
    let settings = json!({"permissions": {"paths_deny": [project.root().join("private")]}});
    project.write(".purlin/config.json", settings.to_string());
    project.commit();
    let (outside, own) = (project.root().join("escaped"), project.home().join("marker"));
    let calls =
        [read("private"), write(outside.to_str().unwrap(), ""), bash(&format!("touch {}", own.display()))];
    let (_, requests) = run(&project, &plan(&project, &[node("a", "edit", &[])]), turns_of("a", calls));
    let results: Vec<_> = requests[3].messages_from("tool").into_iter().map(str::to_owned).collect();
    assert_each_has(&results, &["paths_deny", "outside", "asked even with --yes"]);
    assert!(!outside.exists() && !own.exists() && states(&project).is_empty());
}

#[test]
fn a_discarded_dependency_runs_again_unless_a_later_worktree_has_its_changes() {
    let nodes = [node("a", "edit", &[]), node("b", "edit", &["a"]), node("c", "edit", &["b"])];
    let writes = |id: &str| turns_of(id, [write(id, "made\n")]);
    for (discarded, again) in
        [(&["a"][..], &["c"][..]), (&["b"], &["b", "c"]), (&["a", "b"], &["a", "b", "c"])]
    {
        let project = repository();
        let first = run(&project, &plan(&project, &nodes), [writes("a"), writes("b")].concat()).0;
        assert_eq!(endings(&first.exits_with(1).json()), ["a done", "b done", "c failed"]);
        discarded.iter().for_each(|id| _ = project.run(&["plan", "discard", id]).exits_with(0));

        let script = again.iter().flat_map(|id| writes(id));
        let (finished, requests) = run(&project, &["--yes", "run", "/runplan resume 1"], script);

        assert_eq!(finished.exits_with(0).stderr.matches("runs again").count(), again.len() - 1);
        assert_eq!(requests.len(), 2 * again.len());
        assert_eq!(project.git(&["ls-tree", "--name-only", "purlin/plan-1/c"]), "a\nb\nc\nlines\n");
    }
}

#[test]
fn a_dependency_that_was_integrated_and_discarded_is_not_made_again() {
    let (project, nodes) = (repository(), [node("a", "edit", &[]), node("b", "edit", &["a"])]);
    run(&project, &plan(&project, &nodes), turns_of("a", [write("a", "made\n")])).0.exits_with(1);
    project.run(&["--yes", "plan", "integrate", "a"]).exits_with(0);
    project.run(&["plan", "discard", "a"]).exits_with(0);

    let (finished, requests) = run(&project, &["--yes", "run", "/runplan resume 1"], [done()]);
    assert_has(finished.exits_with(1).stderr, "b needs plan-1/a, which was integrated and discarded");
    assert!(requests.is_empty());
}
