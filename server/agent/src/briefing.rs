//! What a model is given before it asks: the project's instructions, and the files that the task names.

use std::collections::HashSet;
use std::fs;

use purlin_text::{RelPath, head};
use purlin_tools::Redactor;
use purlin_workspace::{Workspace, mentions};

const INSTRUCTIONS: &str = include_str!("instructions.md");
const PLAN_MODE: &str =
    "\nPlan mode is on. You can read and search, but every change is refused. End with a plan.\n";
pub(crate) const MAX_ATTACHMENTS: usize = 8;
const MAX_WORDS: usize = 2000;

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
    for path in instruction_files(workspace) {
        let document = match workspace.read(workspace.root(), &path) {
            Ok(document) if document.is_binary() => Err(format!("{path} is binary or UTF-16")),
            read => read.map_err(|error| error.to_string()),
        };
        let Ok(document) =
            document.inspect_err(|error| faults.push(format!("instructions were left out: {error}")))
        else {
            continue;
        };
        let text = redactor.redact(document.text().trim()).replace("\r\n", "\n");
        if text.is_empty() || !seen.insert(text.clone()) {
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
    let (field, _) = front_matter(text)?;
    (field("alwaysApply") == "false" && field("globs").is_empty())
        .then(|| format!("Read this file if it bears on the task: {}", field("description")))
}

/// The fields between a file's opening `---` lines, and the text after them. A missing field is empty.
pub(crate) fn front_matter<'a>(text: &'a str) -> Option<(impl Fn(&str) -> &'a str, &'a str)> {
    let (fields, body) = purlin_text::split_header(text)?;
    let field = move |name: &str| {
        let value = fields.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        value.unwrap_or_default().trim().trim_matches(['"', '\''])
    };
    Some((field, body.trim_start()))
}

/// The files that `task` names, by their paths or by a name that only one has. Whether each may be read is
/// for the gate to say.
pub(crate) fn named_files(workspace: &Workspace, task: &str) -> Vec<String> {
    let quoted = ['`', '"', '\''].into_iter().flat_map(|quote| task.split(quote).skip(1).step_by(2));
    let (mut files, snapshot) = (Vec::new(), std::cell::OnceCell::new());
    let marked: Vec<_> = mentions(task).take(MAX_WORDS).map(|word| format!("@{word}")).collect();
    for word in task.split_whitespace().chain(quoted).take(MAX_WORDS).chain(marked.iter().map(String::as_str))
    {
        let word = word
            .trim_start_matches(['(', '`', '"', '\''])
            .trim_end_matches([')', '`', '"', '\'', ',', '.', ';', '?', '!']);
        let name = word.strip_prefix('@').unwrap_or(word).split(':').next().unwrap_or_default();
        // A built program or a script is often named like a word: `test`, `run`.
        if !name.contains(['.', '/']) && !word.starts_with('@') && !name.ends_with("file") {
            continue;
        }
        let path = RelPath::new(name);
        let found = if workspace.root().path().join(name).is_file() || workspace.buffer(&path).is_some() {
            Some(name.to_owned())
        } else if crate::wording::is_file_name(name) || crate::images::has_image_name(name) {
            let (ending, paths) = (format!("/{name}"), snapshot.get_or_init(|| workspace.refresh()).paths());
            let mut matches = paths.iter().filter(|path| path.as_str().ends_with(&ending));
            matches.next().filter(|_| matches.next().is_none()).map(RelPath::to_string)
        } else {
            None
        };
        files.extend(found.filter(|found| !files.contains(found)));
    }
    files.truncate(MAX_ATTACHMENTS);
    files
}
