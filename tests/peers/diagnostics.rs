//! What real gopls and pyright add to a scripted model's edits, and to a plan.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::program::{PURLIN, isolated, run, succeed, with_offline_go};
use crate::scripted_model::{Format, ScriptedModel, Turn};

const GO: [(&str, &str); 3] = [
    ("go.mod", "module m\n\ngo 1.22\n"),
    ("main.go", "package main\n\nvar broken int = \"before\"\n\nfunc main() { println(size() + 1) }\n"),
    ("size.go", "package main\n\nfunc size() int { return 1 }\n"),
];

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("my project")).unwrap();
        files
            .iter()
            .for_each(|(path, text)| fs::write(folder.path().join("my project").join(path), text).unwrap());
        Self(folder)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = isolated(program, &self.0.path().join("home"));
        command.current_dir(self.0.path().join("my project"));
        with_offline_go(command)
    }

    /// The result of each call.
    fn results(&self, calls: impl IntoIterator<Item = Turn>) -> Vec<String> {
        let model = ScriptedModel::start(calls.into_iter().chain([Turn::say("Done."), Turn::say("Done.")]));
        run(self.command(PURLIN).args(["--yes", "--model", &model.spec(Format::OpenAi), "see to it"]));
        told(&model)
    }
}

fn told(model: &ScriptedModel) -> Vec<String> {
    model.requests().last().unwrap().messages_from("tool").into_iter().map(str::to_owned).collect()
}

fn edit(path: &str, old: &str, new: &str) -> Turn {
    Turn::call("edit_file", json!({"path": path, "old_text": old, "new_text": new}))
}

fn go_project() -> Project {
    let project = Project::new(&GO);
    succeed(project.command("go").args(["telemetry", "off"]));
    project
}

#[track_caller]
fn assert_only_fault(result: &str, start: &str, source: &str) {
    let faults: Vec<_> = result.lines().skip(2).collect();
    assert!(matches!(faults[..], [fault] if fault.starts_with(start) && fault.ends_with(source)), "{result}");
}

#[test]
fn gopls_reports_what_an_edit_breaks_in_any_file_and_nothing_older() {
    let results = go_project().results([
        edit("main.go", "\nvar", "\n// Moved down.\nvar"),
        edit("size.go", "int { return 1 }", "bool { return true }"),
        Turn::call("write_file", json!({"path": "new.go", "content": "package main\n\nvar _ = absent\n"})),
    ]);
    assert_eq!(results[0], "Edited main.go at line 3.");
    assert_only_fault(&results[1], "main.go:6: error: ", "(gopls)");
    assert_only_fault(&results[2], "new.go:3: error: undefined: absent", "(gopls)");
}

#[test]
fn pyright_does_the_same() {
    let project = Project::new(&[("a.py", "broken: int = 'before'\n\ndef size() -> int:\n    return 1\n")]);
    let results = project.results([edit("a.py", "return 1", "return absent"), edit("a.py", "absent", "2")]);
    assert_only_fault(&results[0], "a.py:4: error: \"absent\" is not defined", "(pyright-langserver)");
    assert_eq!(results[1], "Edited a.py at line 4.");
}

#[test]
fn neovim_forwards_the_diagnostics_of_its_own_gopls() {
    let project = go_project();
    let model = ScriptedModel::start([
        edit("main.go", "size()", "size() + absent"),
        Turn::say("Done."),
        Turn::say("Done."),
    ]);
    let mut neovim = project.command("nvim");
    neovim.env("OLLAMA_HOST", model.host());
    crate::neovim::play_with(neovim, "diagnostics");
    assert_only_fault(&told(&model)[0], "main.go:5: error: undefined: absent", "(editor)");
}

/// The graph does not infer a parameter's type from its callers, or a result's from that. Pyright does.
#[test]
fn pyright_gives_a_second_opinion_that_changes_no_verdict() {
    let code = "class Cat:\n    def speak(self): ...\n\nclass Dog:\n    def speak(self): ...\n\n\
                def same(pet):\n    return pet\n\nsame(Cat()).speak()\nsame(Dog()).speak()\n\ndef any_pet(pet):\n    pet.speak()\n";
    let project = Project::new(&[("a.py", code)]);
    let arguments = ["--json", "rename", "Cat.speak", "meow", "--second-opinion"];
    let plan: Value = serde_json::from_str(&succeed(project.command(PURLIN).args(arguments))).unwrap();

    let unknown = plan["sites"].as_array().unwrap().iter().filter(|site| site["verdict"] == "unknown");
    assert_eq!(
        unknown.map(|site| &site["secondOpinion"]["says"]).collect::<Vec<_>>(),
        ["same", "other", "unsure"],
        "{plan:#}"
    );
    let told = project.results([
        Turn::call("capability_activate", json!({"names": ["rename_plan"]})),
        Turn::call("rename_plan", json!({"symbol": "Cat.speak", "new_name": "meow"})),
    ]);
    assert!(told[1].contains("A second opinion of pyright-langserver"), "{told:?}");
}
