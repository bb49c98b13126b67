//! Skills: where they are found, when they are read, and how they change.

use std::fs;

use serde_json::json;

use super::{
    act, activate, answer, assert_has, assert_lacks, bash, done, each, first_request, run, run_in, write,
};
use crate::lsp::editor::Editor;
use crate::sandbox::Sandbox;
use crate::scripted_model::{Format, Turn};

const SHIP: &str = ".agents/skills/ship/SKILL.md";

fn skill(description: &str, body: &str) -> String {
    format!("---\ndescription: {description}\n---\n{body}\n")
}

fn shipping() -> Sandbox {
    Sandbox::new(&[(SHIP, &skill("Publish a release to the registry", "Tag it first."))])
}

fn at_home(project: &Sandbox, path: &str, text: &str) {
    let place = project.home().join(path);
    fs::create_dir_all(place.parent().unwrap()).and_then(|()| fs::write(place, text)).unwrap();
}

fn candidate(project: &Sandbox, name: &str, text: &str) -> String {
    let result = answer(project, &["skills", "improve", name, text], 0)["result"].take();
    result.as_str().unwrap().split(' ').nth(3).unwrap().to_owned()
}

fn report(project: &Sandbox, name: &str, version: &str, task: &str, scores: [&str; 2]) {
    project
        .run(&["skills", "evaluate", name, version, "--task", task, "--scores", scores[0], scores[1]])
        .exits_with(0);
}

#[test]
fn the_projects_skills_hide_the_users_and_a_broken_one_is_named_and_passed_over() {
    let project = shipping();
    project.write(
        ".claude/skills/Tidy/skill.md",
        "\u{feff}\r\n---\r\ndescription: >\r\n  Clean\r\n  up\r\n---\r\nSweep.",
    );
    project.write(".purlin/skills/broken/SKILL.md", "no header");
    at_home(&project, ".claude/skills/ship/SKILL.md", &skill("hidden", "x"));
    at_home(&project, "skills/mine/SKILL.md", &skill("Mine", "x"));
    let listed = answer(&project, &["skills"], 0);
    let own: Vec<_> =
        listed["skills"].as_array().unwrap().iter().filter(|it| it["origin"] != "bundled").collect();
    assert_eq!(each(&json!(own), "description"), ["Mine", "Publish a release to the registry", "Clean up"]);
    assert!(each(&listed["skills"], "origin").contains(&"bundled"));
    let (finished, _) = run(&project, &["run", "hello"], [done()]);
    assert_has(
        finished.exits_with(0).stderr,
        ".purlin/skills/broken/SKILL.md was left out: it does not open",
    );
}

#[test]
fn a_description_is_primed_and_the_body_and_references_wait_for_activation() {
    let project = shipping();
    let beside = |name: &str, text: &str| project.write(&SHIP.replace("SKILL.md", name), text);
    beside("references/short.md", "Sign the tag.");
    beside("references/long.md", &"Publish a release at length.\n".repeat(600));
    beside("token.pem", "quokka");
    project.write("outside.txt", "quokka");
    std::os::unix::fs::symlink(
        project.root().join("outside.txt"),
        project.root().join(SHIP).with_file_name("link.md"),
    )
    .unwrap();

    let request = first_request(&project, &["Can you publish the release?"]);
    assert_has(&request, "The skill ship may suit the task");
    ["Tag it first", "at length"].iter().for_each(|body| assert_lacks(&request, body));
    assert_lacks(first_request(&project, &["Why is the sky blue?"]), "The skill");

    let escapes = activate(&["ship/../../../outside.txt", "ship/link.md", "ship/token.pem"]);
    let (_, results) =
        act(&project, &[], [activate(&["Ship"]), activate(&["ship/references/long.md"]), escapes]);
    ["Tag it first.", "Sign the tag.", ": references/long.md. To read"]
        .iter()
        .for_each(|it| assert_has(&results[0], it));
    assert_has(&results[1], "at length");
    assert_eq!(results[2].matches("has no file").count(), 3, "{}", results[2]);
    assert_has(
        first_request(&project, &["run", "/skill ship do it"]),
        r"do it\n\nFollow this skill:\n<skill",
    );
    assert_has(
        answer(&project, &["--skill", "shop", "do it"], 2)["error"].to_string(),
        "did you mean `ship`?",
    );
}

#[test]
fn changes_are_picked_up_by_a_running_server_and_in_the_middle_of_a_task() {
    let project = shipping();
    let mut editor = Editor::start(&project);
    let described = |editor: &mut Editor| {
        editor.call("purlin/skill", json!({"name": "ship"}))["skill"]["description"].take()
    };
    assert_eq!(described(&mut editor), "Publish a release to the registry");
    project.write(SHIP, skill("Saved", "x"));
    assert_eq!(described(&mut editor), "Saved");
    editor.open(SHIP, &skill("Unsaved", "x"));
    assert_eq!(described(&mut editor), "Unsaved");
    editor.close(SHIP);
    assert_eq!(described(&mut editor), "Saved");

    let create = Turn::call(
        "skill_create",
        json!({"name": "brew", "description": "Use when: making \"tea\"", "body": "Boil."}),
    );
    let search = Turn::call("capability_search", json!({"query": "tea"}));
    let (_, results) = act(&project, &["--yes"], [activate(&["skill_create"]), create, search]);
    assert_eq!(results[2], "brew (skill): Use when: making \"tea\"");
    for (name, code, fault) in [("brew", 1, "already"), ("../x", 2, "small letters")] {
        assert_has(answer(&project, &["skills", "create", name, "d", "b"], code)["error"].to_string(), fault);
    }
}

#[test]
fn a_skill_changes_only_after_distinct_trials_of_the_exact_text_and_its_old_text_is_kept() {
    let project = shipping();
    let (old, good, bad) = (
        project.read(SHIP),
        candidate(&project, "ship", "Test, then tag."),
        candidate(&project, "ship", "Just push."),
    );
    let refusal =
        |version: &str| answer(&project, &["skills", "promote", "ship", version], 1)["error"].to_string();
    for task in ["one", "two", "Two."] {
        report(&project, "ship", &good, task, ["0", "1"]);
        report(&project, "ship", &bad, task, ["0", "1"]);
    }
    assert_has(refusal(&good), "2 distinct trials of the 3");
    report(&project, "ship", &good, "three", ["1", "1"]);
    report(&project, "ship", &bad, "three", ["1", "0.9"]);
    assert_has(refusal(&bad), "regression");
    assert_has(refusal("Test, then tag!"), "0 distinct trials");
    project.write(SHIP, old.clone() + "More.\n");
    assert_has(refusal(&good), "earlier text of the skill");
    project.write(SHIP, &old);
    project.configure(json!({"skills": {"min_trials": 4}}));
    assert_has(refusal(&good), "of the 4");
    project.configure(json!({}));

    assert_has(
        project.run(&["skills", "promote", "ship", &good]).exits_with(0).stdout,
        "3 trials (self-reported), uplift +0.67",
    );
    assert!(project.read(SHIP).ends_with("\nTest, then tag.\n"));
    let versions = answer(&project, &["skills", "show", "ship"], 0)["versions"].take();
    assert_eq!(versions[0]["earlier"], true);
    assert_eq!(
        answer(&project, &["skills", "show", &format!("ship@{}", each(&versions, "version")[0])], 0)["content"],
        old
    );
}

#[test]
fn a_users_skill_is_changed_in_place_and_a_bundled_one_is_copied() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"skills": {"min_trials": 1}}));
    at_home(&project, "skills/mine/SKILL.md", &skill("Mine", "Old."));
    for (name, place) in [("mine", "../home/skills/mine"), ("write-tests", ".purlin/skills/write-tests")] {
        let version = candidate(&project, name, "New.");
        report(&project, name, &version, "one", ["0", "1"]);
        let arguments = json!({"skill": name, "candidate": version}).to_string();
        assert_has(
            answer(&project, &["tool", "skill_promote_validated", "--args", &arguments], 1)["error"]
                .to_string(),
            "not approved",
        );
        if name == "mine" {
            let promote = Turn::call("skill_promote_validated", json!({"skill": name, "candidate": version}));
            let (_, results) = act(&project, &["--yes"], [activate(&["skill_promote_validated"]), promote]);
            assert_has(&results[1], "even with --yes");
        }
        project.run(&["skills", "promote", name, &version]).exits_with(0);
        assert!(project.read(&format!("{place}/SKILL.md")).ends_with("\nNew.\n"));
    }
    let beside = project.home().join("skills/mine").read_dir().unwrap();
    assert!(
        beside.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).any(|it| it.ends_with("Old.\n"))
    );
}

#[test]
fn a_skill_that_holds_the_project_gives_no_way_out_and_one_with_a_secret_is_not_stored() {
    let project = Sandbox::new(&[]);
    let around = project.root().parent().unwrap().to_owned();
    fs::write(around.join("SKILL.md"), skill("Around", "Use password = \"swordfish\"")).unwrap();
    fs::create_dir(project.home().join("skills")).unwrap();
    std::os::unix::fs::symlink(&around, project.home().join("skills/around")).unwrap();
    let outside = tempfile::NamedTempFile::new_in(around.parent().unwrap()).unwrap();
    let escape = format!("around/../{}", outside.path().file_name().unwrap().display());
    assert_has(&act(&project, &[], [activate(&[&escape])]).1[0], "has no file");

    assert_has(answer(&project, &["skills", "improve", "around", "Ask."], 1).to_string(), "holds a secret");
    fs::remove_file(project.home().join("skills/around")).unwrap();
    assert!(!project.stores("swordfish"));
}

#[test]
fn two_conversations_make_a_trial_that_is_measured() {
    let project = shipping();
    let version = candidate(&project, "ship", "Write ok.");
    let session_in = |format, skill: &str, task: &str, content: &str| {
        let script = [write("out", content), bash("grep -q ok out"), done()];
        let id =
            run_in(format, &project, &["--yes", "--skill", skill, task], script).0.json()["sessionId"].take();
        fs::remove_file(project.root().join("out")).unwrap();
        id.as_str().unwrap().to_owned()
    };
    let session = |skill: &str, task: &str, content| session_in(Format::Ollama, skill, task, content);
    let (task, new) = ("Create out, and check with `grep -q ok out`", format!("ship@{version}"));
    let (before, after) = (session("ship", task, "no"), session(&new, task, "ok"));
    let evaluate = |pair: [&str; 2], code| {
        answer(&project, &["skills", "evaluate", "ship", &version, "--sessions", pair[0], pair[1]], code)
            .to_string()
    };
    assert_has(evaluate([&after, &before], 1), "did not run with");
    assert_has(evaluate([&before, &session(&new, &format!("Now {task}"), "ok")], 1), "different tasks");
    assert_has(evaluate([&before, &session_in(Format::OpenAi, &new, task, "ok")], 1), "different models");
    assert_has(evaluate([&before, &after], 0), "1 trial (measured), uplift +1.00");
}
