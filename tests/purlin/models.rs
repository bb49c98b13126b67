//! Finding a model, what goes over the wire to it, what it costs, and what the user is told when that fails.
#![cfg(unix)]

mod choice;
mod cost;
mod faults;
mod images;
mod keys;
mod setup;
mod wire;

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{assert_has, bash, done, read, write};
use crate::sandbox::{Finished, Sandbox};
use crate::scripted_model::{CapturedRequest, Format, MODEL, ScriptedModel, Turn};

/// Each is its own value, so a request shows whose key it has.
const KEYS: [&str; 5] =
    ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY", "OLLAMA_API_KEY"];
const NOTES: [(&str, &str); 1] = [("notes.txt", "Buy nails.\n")];

/// With every provider at `model`, and no key.
fn keyless(sandbox: &Sandbox, model: &ScriptedModel) -> Command {
    let mut command = sandbox.command();
    command.envs(model.addresses());
    command
}

fn keyed(sandbox: &Sandbox, model: &ScriptedModel) -> Command {
    let mut command = keyless(sandbox, model);
    command.envs(KEYS.map(|name| (name, name)));
    command
}

fn purlin(sandbox: &Sandbox, model: &ScriptedModel, format: Format) -> Command {
    let mut command = keyed(sandbox, model);
    command.args(["--model", &model.spec(format)]);
    command
}

fn finish(purlin: &mut Command, arguments: &[&str]) -> Finished {
    purlin.args(arguments).output().unwrap().into()
}

fn tell(purlin: &mut Command, task: &str) -> Finished {
    finish(purlin, &["--yes", "--json", "run", task])
}

fn ask(purlin: &mut Command) -> Finished {
    tell(purlin, "Summarise the notes")
}

fn sent(request: &CapturedRequest) -> String {
    request.body.to_string()
}

#[track_caller]
fn check_error(finished: Finished, exit_code: i32, words: &str) {
    assert_has(finished.exits_with(exit_code).json()["error"]["message"].as_str().unwrap(), words);
}
