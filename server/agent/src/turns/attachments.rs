//! What goes to the model with a task: the lines that the user is looking at, and the files and symbols that
//! it names.

use purlin_protocol::run::Focus;
use purlin_text::{RelPath, one_line};
use purlin_tools::ReadFile;
use purlin_workspace::{Meaning, Workspace, mentions};

use super::Turns;
use crate::transcript::Entry;
use crate::{compaction, images, wording};

/// Of files, and again of symbols.
const MAX_ATTACHMENTS: usize = 8;
/// So many are looked at for names.
pub(super) const MAX_WORDS: usize = 2000;
/// Lines given on each side of a selection.
const MARGIN: u32 = 20;
const MAX_DIAGNOSTICS: usize = 20;
const MAX_DIAGNOSTIC_BYTES: usize = 1000;

/// Some of a file, and what the model is told of it.
struct Excerpt {
    path: String,
    read: ReadFile,
    note: String,
}

impl Excerpt {
    fn of_focus(focus: Focus) -> Self {
        let path = focus.path.clone();
        let read = match lines(&focus) {
            Some((first, last)) => {
                ReadFile::of_lines(path, first.saturating_sub(MARGIN).max(1), last.saturating_add(MARGIN))
            }
            None => ReadFile::from_the_start(path),
        };
        Self { read, note: note_on(&focus), path: focus.path }
    }

    fn of_symbol(word: &str, Meaning { symbol, lines }: Meaning) -> Self {
        Self {
            read: ReadFile::of_lines(symbol.path.clone(), *lines.start(), *lines.end()),
            note: format!("[@{word} is the {} {}, at line {}]\n", symbol.kind, symbol.name, symbol.line),
            path: symbol.path,
        }
    }
}

impl Turns<'_, '_> {
    pub(super) async fn attach(&mut self) {
        let root = self.run.workspace.root();
        let from_the_root = |focus: &Focus| Focus {
            path: root.confine(&focus.path).map_or_else(|_| focus.path.clone(), |path| path.to_string()),
            ..focus.clone()
        };
        let mut wanted: Vec<_> = self.params.focus.iter().map(from_the_root).collect();
        let mut symbols = self.named_symbols().await;
        self.keep_the_first(&mut symbols, "symbols");
        // The place of a symbol stands for that symbol, and not for all of its file.
        let places = symbols.iter().map(|(word, _)| word).filter(|word| word.contains(':'));
        let task = places.fold(self.params.task.clone(), |task, place| task.replace(place, ""));
        let mut files = named_files(self.run.workspace, &task);
        self.keep_the_first(&mut files, "files");
        for path in files {
            if !wanted.iter().any(|focus| focus.path == path && focus.line.is_none()) {
                wanted.push(Focus { path, ..Focus::default() });
            }
        }
        let mut room = self.room / 3;
        for (number, (word, meaning)) in symbols.into_iter().enumerate() {
            self.attach_text(&format!("symbol-{number}"), Excerpt::of_symbol(&word, meaning), &mut room)
                .await;
        }
        for (number, focus) in wanted.into_iter().enumerate() {
            if images::has_image_name(&focus.path) {
                self.attach_image(&focus.path).await;
            } else {
                self.attach_text(&format!("attachment-{number}"), Excerpt::of_focus(focus), &mut room).await;
            }
        }
    }

    fn keep_the_first<T>(&self, named: &mut Vec<T>, kind: &str) {
        if named.len() > MAX_ATTACHMENTS {
            self.run
                .notice(format!("only the first {MAX_ATTACHMENTS} {kind} that the task names are attached"));
            named.truncate(MAX_ATTACHMENTS);
        }
    }

    /// Through the gate, so that what is denied or secret stays so.
    async fn attach_text(&mut self, call_id: &str, Excerpt { path, read, note }: Excerpt, room: &mut u64) {
        let reads = self.run.gate.with_memory(|memory| memory.clone());
        let Ok(mut output) = self.run.gate.pass(call_id, read.into()).await else { return };
        let pointed = if note.is_empty() { self.replace_with_pointer(&mut output) } else { None };
        let Some(left) = room.checked_sub(compaction::tokens(output.text.len() + note.len())) else {
            self.run.gate.with_memory(|memory| *memory = reads);
            return self
                .run
                .notice(format!("{path} was not attached, for want of room in the model's window"));
        };
        *room = left;
        let is_whole = output.whole_read.is_some() && note.is_empty();
        let path = output.whole_read.map(|path| path.to_string()).or(pointed).unwrap_or(path);
        self.run.push(Entry::Attachment { path, text: output.text + &note, is_whole });
    }

    async fn attach_image(&mut self, path: &str) {
        let root = self.run.workspace.root();
        let root = if self.params.overdrive { root.unconfined() } else { root.clone() };
        match images::named(&root, path, self.run.caller).await {
            Ok(image) if self.run.transcript.entries[self.run.transcript.task_start()..].contains(&image) => {
            }
            Ok(image) => {
                self.run.notice(format!("attached the image {path}"));
                self.run.push(image);
            }
            Err(reason) => self.run.notice(format!("an image was not attached: {reason}")),
        }
    }
}

fn lines(focus: &Focus) -> Option<(u32, u32)> {
    focus.line.map(|first| (first, focus.end_line.unwrap_or(first).max(first)))
}

fn note_on(focus: &Focus) -> String {
    let selection =
        lines(focus).map(|(first, last)| format!("[the task is about lines {first} to {last}]\n"));
    let diagnostics = focus.diagnostics.iter().take(MAX_DIAGNOSTICS).map(|it| {
        format!("[the editor reports at line {}: {}]\n", it.line, one_line(&it.message, MAX_DIAGNOSTIC_BYTES))
    });
    selection.into_iter().chain(diagnostics).collect()
}

/// The files that `task` names, by their paths or by a name that only one has. Whether each may be read is
/// for the gate to say.
fn named_files(workspace: &Workspace, task: &str) -> Vec<String> {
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
        } else if wording::is_file_name(name) || images::has_image_name(name) {
            let (ending, paths) = (format!("/{name}"), snapshot.get_or_init(|| workspace.refresh()).paths());
            let mut matches = paths.iter().filter(|path| path.as_str().ends_with(&ending));
            matches.next().filter(|_| matches.next().is_none()).map(RelPath::to_string)
        } else {
            None
        };
        files.extend(found.filter(|found| !files.contains(found)));
    }
    files
}
