//! What holds whatever a model does. The model is scripted, and everything else is the real binary.
#![cfg(unix)]

mod automations;
mod bridges;
mod capabilities;
mod context;
mod conversations;
mod fetch;
mod files;
mod guards;
mod hooks;
mod host_files;
mod hunks;
mod lines;
mod machine;
mod mcp_client;
mod mcp_server;
mod memory;
mod mentions;
mod permissions;
mod plan_mode;
mod planner;
mod plans;
mod plugins;
mod processes;
mod programs;
mod runs;
mod saved_files;
mod search;
mod secrets;
mod skills;
mod subagents;
mod undo;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::lsp::editor::Editor;
use crate::sandbox::{Finished, Sandbox};
use crate::scripted_model::{CapturedRequest, Format, ScriptedModel, Turn};
use crate::tool_user::{ToolUser, path_of, serve};

/// It orders no change, so no guard looks for one.
const TASK: &str = "see to it";

pub fn with_model(project: &Sandbox, model: &ScriptedModel, format: Format) -> Command {
    let mut command = project.command();
    command.env("OLLAMA_HOST", model.host()).args(["--model", &model.spec(format)]);
    command
}

pub fn run_in(
    format: Format,
    project: &Sandbox,
    arguments: &[&str],
    script: impl IntoIterator<Item = Turn>,
) -> (Finished, Vec<CapturedRequest>) {
    let model = ScriptedModel::start(script);
    let output = with_model(project, &model, format).arg("--json").args(arguments).output().unwrap();
    (output.into(), model.requests())
}

pub fn run(
    project: &Sandbox,
    arguments: &[&str],
    script: impl IntoIterator<Item = Turn>,
) -> (Finished, Vec<CapturedRequest>) {
    run_in(Format::OpenAi, project, arguments, script)
}

/// Has the model make these calls and say that it is done. Returns the task's result, and what each call got.
fn act(project: &Sandbox, options: &[&str], calls: impl IntoIterator<Item = Turn>) -> (Value, Vec<String>) {
    let (finished, requests) = run(project, &[options, &[TASK]].concat(), calls.into_iter().chain([done()]));
    let last = requests.last().unwrap_or_else(|| panic!("no request in {finished:#?}"));
    (finished.json(), last.messages_from("tool").into_iter().map(str::to_owned).collect())
}

/// Pipes `lines` into line mode.
fn converse(
    project: &Sandbox,
    options: &[&str],
    lines: &str,
    script: impl IntoIterator<Item = Turn>,
) -> (Finished, Vec<CapturedRequest>) {
    let model = ScriptedModel::start(script);
    let mut command = with_model(project, &model, Format::Ollama);
    let mut child = command
        .args(options)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    (child.wait_with_output().unwrap().into(), model.requests())
}

pub fn event(editor: &mut Editor, kind: &str) -> Value {
    editor.take(|message| message["method"] == "purlin/event" && message["params"]["kind"] == kind)["params"]
        .take()
}

pub fn bash(command: &str) -> Turn {
    Turn::call("bash", json!({"command": command}))
}

pub fn read(path: &str) -> Turn {
    Turn::call("read_file", json!({"path": path}))
}

pub fn edit(path: &str, old: &str, new: &str) -> Turn {
    Turn::call("edit_file", json!({"path": path, "old_text": old, "new_text": new}))
}

pub fn write(path: &str, content: &str) -> Turn {
    Turn::call("write_file", json!({"path": path, "content": content}))
}

pub fn activate(names: &[&str]) -> Turn {
    Turn::call("capability_activate", json!({"names": names}))
}

/// The whole of a task's first request.
fn first_request(project: &Sandbox, arguments: &[&str]) -> String {
    let (finished, requests) = run(project, arguments, [done(), done()]);
    requests.first().unwrap_or_else(|| panic!("no request in {finished:#?}")).body.to_string()
}

/// A command's JSON, once it has ended with `code`.
#[track_caller]
fn answer(project: &Sandbox, arguments: &[&str], code: i32) -> Value {
    project.run(&[&["--json"], arguments].concat()).exits_with(code).json()
}

/// One field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default()).collect()
}

#[track_caller]
fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} is in:\n{}", text.as_ref());
}

pub fn done() -> Turn {
    Turn::say("All done.")
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in:\n{}", text.as_ref());
}

#[track_caller]
fn assert_each_has(texts: &[String], parts: &[&str]) {
    assert_eq!(texts.len(), parts.len(), "{texts:#?}");
    texts.iter().zip(parts).for_each(|(text, part)| assert_has(text, part));
}

/// A named pipe beside the project, at `../pipe`, by which a command and a test can wait for each other.
fn pipe(project: &Sandbox) -> std::path::PathBuf {
    let pipe = project.home().with_file_name("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    pipe
}

fn requests_for<'a>(requests: &'a [CapturedRequest], start_of_task: &str) -> Vec<&'a CapturedRequest> {
    requests.iter().filter(|request| request.is_for(start_of_task)).collect()
}
