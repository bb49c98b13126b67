//! What a model is given before it asks: the project's instructions, after Purlin's own.

use std::collections::HashSet;
use std::fs;
use std::sync::Arc;

use purlin_extensions::{FrontMatter, with_plain_endings};
use purlin_text::{Document, RelPath, head};
use purlin_tools::Redactor;
use purlin_workspace::Workspace;

const INSTRUCTIONS: &str = include_str!("instructions.md");
const PLAN_MODE: &str =
    "\nPlan mode is on. You can read and search, but every change is refused. End with a plan.\n";
const MAX_FILES: usize = 200;

/// Each folder with the names that it may hold, in lower case. One that starts with `*` is an ending.
const SOURCES: [(&str, &[&str]); 4] = [
    ("", &["agents.md", "purlin.md", "claude.md", ".cursorrules"]),
    (".github", &["copilot-instructions.md"]),
    (".github/instructions", &["*.instructions.md"]),
    (".cursor/rules", &["*.mdc", "*.md"]),
];

#[derive(Clone)]
pub(crate) struct Instructions {
    pub message: String,
    /// Each of the project's files in it, with the bytes that were given and those that it has.
    pub files: Vec<(RelPath, usize, usize)>,
    /// Why others are not.
    pub faults: Vec<String>,
}

/// The system message, with at most `room` bytes of the project's files.
pub(crate) fn instructions(
    workspace: &Workspace,
    redactor: &Redactor,
    is_plan: bool,
    mut room: usize,
) -> Instructions {
    let (mut message, mut seen) = (INSTRUCTIONS.to_owned(), HashSet::new());
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    let paths = instruction_files(workspace);
    if let Some(first) = paths.get(MAX_FILES) {
        faults.push(format!("instructions were left out from {first} on: the limit is {MAX_FILES} files"));
    }
    for path in paths.into_iter().take(MAX_FILES) {
        let document = match read_markdown(workspace, &path) {
            Ok(document) => document,
            Err(fault) => {
                faults.push(format!("instructions were left out: {fault}"));
                continue;
            }
        };
        if !document.is_utf8() {
            faults
                .push(format!("{path} is not UTF-8 text, so the model gets `?` for some of its characters"));
        }
        let text = redactor.redact(&with_plain_endings(document.text().trim()));
        if text.is_empty() || !seen.insert(Document::new(text.as_str()).hash()) {
            continue;
        }
        let text = summary_if_optional(&text).unwrap_or(text);
        let kept = head(&text, room);
        room -= kept.len();
        let rest = if kept.len() < text.len() { "\n[cut by Purlin; read the file for the rest]" } else { "" };
        message += &format!("\nThe project's instructions in {path}:\n\n{kept}{rest}\n");
        files.push((path, kept.len(), text.len()));
    }
    Instructions { message: message + if is_plan { PLAN_MODE } else { "" }, files, faults }
}

/// The error names the file.
pub(crate) fn read_markdown(workspace: &Workspace, path: &RelPath) -> Result<Arc<Document>, String> {
    let place = workspace.root().join(path);
    match (workspace.read(workspace.root(), path), place.read_link()) {
        (Ok(document), _) if document.is_binary() => {
            Err(format!("{path} is not UTF-8 text; save it as that"))
        }
        (Err(_), Ok(target)) if !place.exists() => {
            Err(format!("{path} is a link to {}, which does not exist", target.display()))
        }
        (read, _) => read.map_err(|error| error.to_string()),
    }
}

fn instruction_files(workspace: &Workspace) -> Vec<RelPath> {
    let mut files = Vec::new();
    for (folder, patterns) in SOURCES {
        let entries = fs::read_dir(workspace.root().path().join(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        for pattern in patterns {
            let fits = |name: &&String| match pattern.strip_prefix('*') {
                Some(ending) => name.to_lowercase().ends_with(ending),
                None => name.eq_ignore_ascii_case(pattern),
            };
            files.extend(names.iter().filter(fits).map(|name| RelPath::new(&format!("{folder}/{name}"))));
        }
    }
    files
}

/// A Cursor rule that applies neither always nor to given files is for the model to read if it needs it.
fn summary_if_optional(text: &str) -> Option<String> {
    let rule = FrontMatter::of(text);
    (rule.field("alwaysApply").eq_ignore_ascii_case("false") && rule.field("globs").is_empty())
        .then(|| format!("Read this file if it bears on the task: {}", rule.field("description")))
}
