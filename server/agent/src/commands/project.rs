//! A project's own commands: Markdown files whose text becomes the task. They are read at every use.

use std::fs;

use purlin_extensions::{FrontMatter, with_plain_endings};
use purlin_protocol::commands::SlashCommand;
use purlin_protocol::failure::{Failure, usage};
use purlin_text::{RelPath, one_line};
use purlin_workspace::Workspace;

use super::line::is_name;
use crate::briefing::read_markdown;
use crate::task::check_length;

const FOLDER: &str = ".purlin/commands";
const ARGUMENTS: &str = "$ARGUMENTS";
const DESCRIPTION_BYTES: usize = 70;

/// All that is in the folder and not hidden, sorted, each with its name in lower case if it is a command.
pub(super) fn entries(workspace: &Workspace) -> Vec<(Option<String>, RelPath)> {
    let entries = fs::read_dir(workspace.root().path().join(FOLDER)).into_iter().flatten().flatten();
    let command = |file: String| {
        let name = file.to_lowercase().strip_suffix(".md").filter(|name| is_name(name)).map(str::to_owned);
        (name, RelPath::new(&format!("{FOLDER}/{file}")))
    };
    let files = entries.map(|entry| entry.file_name().display().to_string());
    let mut entries: Vec<_> = files.filter(|file| !file.starts_with('.')).map(command).collect();
    entries.sort();
    entries
}

/// Each name with its file, sorted. Of two that differ only in case, the first counts.
pub(super) fn files(workspace: &Workspace) -> Vec<(String, RelPath)> {
    let mut files: Vec<_> =
        entries(workspace).into_iter().filter_map(|(name, path)| Some((name?, path))).collect();
    files.dedup_by(|a, b| a.0 == b.0);
    files
}

/// The description and the task.
fn read(workspace: &Workspace, path: &RelPath) -> Result<(String, String), Failure> {
    let document = read_markdown(workspace, path).map_err(usage)?;
    if !document.is_utf8() {
        return Err(usage(format!("{path} is not UTF-8 text; save it as that")));
    }
    check_length(document.text().len()).map_err(|fault| usage(format!("in {path}, {fault}")))?;
    let text = with_plain_endings(document.text());
    let command = FrontMatter::of(&text);
    let first_line = command.body.lines().next().ok_or_else(|| usage(format!("{path} has no task in it")))?;
    let description = match command.field("description") {
        described if described.is_empty() => first_line.trim_start_matches(['#', ' ']).to_owned(),
        described => described,
    };
    Ok((one_line(&description, DESCRIPTION_BYTES), command.body.to_owned()))
}

pub(super) fn describe(workspace: &Workspace, name: String, path: &RelPath) -> SlashCommand {
    let (description, body) =
        read(workspace, path).unwrap_or_else(|failure| (failure.message, String::new()));
    let arguments = if body.contains(ARGUMENTS) { "ARGUMENTS" } else { "" }.to_owned();
    SlashCommand { name, arguments, description, path: Some(path.to_string()) }
}

pub(super) fn expand(workspace: &Workspace, path: &RelPath, arguments: &str) -> Result<String, Failure> {
    filled(&read(workspace, path)?.1, arguments).map_err(|fault| usage(format!("with {path}, {fault}")))
}

/// Arguments that the text has no place for go after it.
fn filled(body: &str, arguments: &str) -> Result<String, String> {
    let places = body.matches(ARGUMENTS).count();
    if places == 0 && !arguments.is_empty() {
        return Ok(format!("{body}\n\n{arguments}"));
    }
    check_length(
        places.saturating_mul(arguments.len()).saturating_add(body.len() - places * ARGUMENTS.len()),
    )?;
    Ok(body.replace(ARGUMENTS, arguments))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::for_each_case;

    #[test]
    fn arguments_are_put_in_as_they_are_and_only_once() {
        for_each_case(2000, |random| {
            let arguments = random.noise(&[ARGUMENTS, "$1", "$&", "\\", "{}", " "], 5);
            let parts: Vec<_> =
                (0..2 + random.below(3)).map(|_| random.noise(&["$", "$ARG", "\n", "é"], 3)).collect();
            assert_eq!(filled(&parts.join(ARGUMENTS), &arguments), Ok(parts.join(&arguments)));
        });
    }
}
