//! A small Go project with what trips editors up: CRLF, non-ASCII lines, and a path with spaces and brackets.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::program::isolated;
use crate::scripted_model::{ScriptedModel, Turn};

pub const SHAPE: &str = "package shapes\r\n\r\ntype Square struct{ side int }\r\n\r\n\
    /* é😀 */ func (s Square) Area() int { return s.side * s.side }\r\n";
pub const TOTAL: &str = "package shapes\n\nfunc Total(s Square) int { return s.Area() }\n";
/// It has no site until a call is typed in it.
pub const OTHER: &str = "package shapes\r\n";
pub const NOTES: &str = "one é\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\neight\r\n";

pub struct Awkward {
    folder: TempDir,
    pub model: ScriptedModel,
}

impl Awkward {
    pub fn new(script: impl IntoIterator<Item = Turn>) -> Self {
        let project = Self { folder: TempDir::new().unwrap(), model: ScriptedModel::start(script) };
        fs::create_dir_all(project.root().join(".git")).unwrap();
        fs::create_dir_all(project.home().join("purlin")).unwrap();
        fs::write(project.home().join("purlin/config.json"), r#"{"lsp": {"disabled": true}}"#).unwrap();
        let module = "module example.com/shapes\n\ngo 1.22\n";
        let files = [
            ("go.mod", module),
            ("shape.go", SHAPE),
            ("total [1].go", TOTAL),
            ("other.go", OTHER),
            ("notes.md", NOTES),
        ];
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("my [shapes] é")
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap_or_default()
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::write(self.root().join(path), text).unwrap();
    }

    /// In the project, with the scripted model as the one that is installed.
    pub fn command(&self, program: &str) -> Command {
        let mut command = isolated(program, &self.home());
        command.current_dir(self.root()).env("OLLAMA_HOST", self.model.host());
        command
    }

    /// What the tools had told the model by its last turn.
    pub fn told(&self) -> String {
        self.model.requests().last().unwrap().messages_from("tool").join("\n")
    }
}

/// A change of the first and the last line of the notes, and then an edit of the fourth.
pub fn two_hunks_and_an_edit() -> [Turn; 4] {
    [
        Turn::call("read_file", json!({"path": "notes.md"})),
        Turn::call("write_file", json!({"path": "notes.md", "content": "ONE é\n2\n3\n4\n5\n6\n7\nEIGHT\n"})),
        Turn::call("read_file", json!({"path": "notes.md"}))
            .and_call("edit_file", json!({"path": "notes.md", "old_text": "4", "new_text": "four"})),
        Turn::say("I changed the first line.").after_thinking("Only one hunk was taken."),
    ]
}

/// Two subagents: one says "Nothing here.", and the other reads the notes and then waits for ever.
pub fn two_helpers() -> [Turn; 5] {
    [
        Turn::call("capability_activate", json!({"names": ["subagent"]})),
        Turn::call("subagent", json!({"task": "look left"}))
            .and_call("subagent", json!({"task": "look right"})),
        Turn::say("Nothing here.").for_task("look left"),
        Turn::call("read_file", json!({"path": "notes.md"})).for_task("look right"),
        Turn::say("").stalled().for_task("look right"),
    ]
}
