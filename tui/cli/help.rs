//! The grammar as people read it: `--help` with its examples, the shells' completions, and the manual page.

mod manual_page;

use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;
pub use manual_page::manual_page;
use serde_json::json;

use crate::arguments::Arguments;
use crate::console::{Console, STRONG};
use crate::ending::{Envelope, Exit};

/// A command's help has the lines that call it. Before the first blank line are those for `purlin --help`.
const EXAMPLES: &str = include_str!("help/examples.txt");
const NOTES: &str = "\
With no task or command, Purlin opens its terminal client, where ? shows the keys.
A SYMBOL is name, Type.member or path:line:column.";

const RULES: &[&str] = &["yes", "overdrive", "plan"];
const LIMITS: &[&str] = &["yes", "plan", "model", "max_turns", "max_cost"];
const HELPERS: &[&str] = &["yes", "overdrive", "plan", "events", "model", "max_turns", "max_cost"];

/// Every command takes the task options. This says whether one makes a difference to it.
fn heeds(path: &[&str], option: &str) -> bool {
    let options: &[&str] = match path {
        [] | ["run"] => return true,
        ["acp"] => &["yes", "overdrive", "plan", "model", "no_direct", "max_turns", "max_cost", "skills"],
        ["plan", "run" | "resume"] | ["bridges", "run"] => HELPERS,
        ["automations", "create" | "edit"] => LIMITS,
        ["tool"] | ["mcp", "serve"] => RULES,
        ["restore"] => &["yes"],
        ["status"] => &["continues", "resume", "model"],
        ["why"] => &["continues", "resume"],
        _ => &[],
    };
    options.contains(&option)
}

/// It parses as [`Arguments`] does. Each command shows its examples, and only the options that it heeds.
pub fn grammar() -> Command {
    let root = Arguments::command();
    let options =
        root.get_arguments().filter(|it| it.get_help_heading().is_some()).cloned().collect::<Vec<_>>();
    let examples = list(&examples(&root, &[]));
    root.after_help(format!("{NOTES}\n\n{examples}")).mut_subcommands(|it| describe(it, &[], &options))
}

fn describe(command: Command, parents: &[&str], options: &[Arg]) -> Command {
    let name = command.get_name().to_owned();
    let path = [parents, &[&name]].concat();
    let shown = options.iter().map(|it| it.clone().hide(!heeds(&path, it.get_id().as_str())));
    let examples = list(&examples(&command, &path));
    command.args(shown).after_help(examples).mut_subcommands(|it| describe(it, &path, options))
}

/// Those of the command at `path`, and of the commands under it.
fn examples(command: &Command, path: &[&str]) -> Vec<&'static str> {
    let mut lines = EXAMPLES.lines();
    let general: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
    if path.is_empty() {
        return general;
    }
    let calls_it = |line: &&str| {
        let words = line.split(' ').skip_while(|word| *word != "purlin").skip(1);
        words.take(path.len()).eq(path.iter().copied())
    };
    let mut examples: Vec<_> = lines.filter(calls_it).collect();
    if command.has_subcommands() {
        examples.dedup_by_key(|line| line.split(' ').nth(path.len() + 1));
    }
    examples
}

fn list(examples: &[&str]) -> String {
    let heading = STRONG.underline();
    format!("{heading}Examples:{heading:#}\n  {}", examples.join("\n  "))
}

/// Calls `visit` for each command under `command`, with the words that lead to it.
fn walk<'a>(command: &'a Command, path: &[&'a str], visit: &mut impl FnMut(&'a Command, &[&'a str])) {
    for inner in command.get_subcommands().filter(|it| it.get_name() != "help") {
        let path = [path, &[inner.get_name()]].concat();
        visit(inner, &path);
        walk(inner, &path, visit);
    }
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar(), "purlin", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

pub fn print(text: String, console: &Console) -> Exit {
    if console.is_json() {
        console.print_json(&Envelope::new(json!({"text": text}), None));
    } else {
        console.print(&text);
    }
    Exit::Done
}

#[cfg(test)]
mod tests;
