//! A project's own commands: Markdown files whose text becomes the task. They are read at every use.

use std::fs;

use purlin_protocol::commands::SlashCommand;
use purlin_protocol::failure::{Failure, usage};
use purlin_text::{RelPath, one_line};
use purlin_workspace::Workspace;

use crate::briefing::front_matter;

const FOLDER: &str = ".purlin/commands";
const ARGUMENTS: &str = "$ARGUMENTS";
const DESCRIPTION_BYTES: usize = 70;

/// Each name in lower case, with its file, sorted.
pub(super) fn files(workspace: &Workspace) -> Vec<(String, RelPath)> {
    let entries = fs::read_dir(workspace.root().path().join(FOLDER)).into_iter().flatten().flatten();
    let command = |file: String| {
        let name = file.to_lowercase().strip_suffix(".md").filter(|name| super::is_name(name))?.to_owned();
        Some((name, RelPath::new(&format!("{FOLDER}/{file}"))))
    };
    let mut files: Vec<_> =
        entries.filter_map(|entry| command(entry.file_name().into_string().ok()?)).collect();
    files.sort();
    files
}

/// The description and the task.
fn read(workspace: &Workspace, path: &RelPath) -> Result<(String, String), Failure> {
    let document = workspace.read(workspace.root(), path).map_err(usage)?;
    if document.is_binary() || !document.is_utf8() {
        return Err(usage(format!("{path} is not UTF-8 text; save it as that")));
    }
    let text = document.text().replace("\r\n", "\n").replace('\r', "\n");
    let (described, body) =
        front_matter(text.trim()).map_or(("", text.trim()), |(field, body)| (field("description"), body));
    let first_line = body.lines().next().ok_or_else(|| usage(format!("{path} is empty")))?;
    let description =
        if described.is_empty() { first_line.trim_start_matches(['#', ' ']) } else { described };
    Ok((one_line(description, DESCRIPTION_BYTES), body.to_owned()))
}

pub(super) fn describe(workspace: &Workspace, name: String, path: &RelPath) -> SlashCommand {
    let (description, body) =
        read(workspace, path).unwrap_or_else(|failure| (failure.message, String::new()));
    let arguments = if body.contains(ARGUMENTS) { "ARGUMENTS" } else { "" }.to_owned();
    SlashCommand { name, arguments, description, path: Some(path.to_string()) }
}

/// Arguments that the file has no place for go after it.
pub(super) fn expand(workspace: &Workspace, path: &RelPath, arguments: &str) -> Result<String, Failure> {
    let (_, body) = read(workspace, path)?;
    Ok(if body.contains(ARGUMENTS) || arguments.is_empty() {
        body.replace(ARGUMENTS, arguments)
    } else {
        format!("{body}\n\n{arguments}")
    })
}
