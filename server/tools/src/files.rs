//! Reading, editing and writing single files.

pub(crate) mod archive;
pub(crate) mod entries;
mod masked;
mod new_file;
pub(crate) mod notebook;
pub(crate) mod patch;
mod placeholder;
pub(crate) mod removal;
mod replacement;

use std::num::NonZeroU32;
use std::sync::Arc;

use purlin_text::{Document, Edit, EditSet, ReadError, RelPath, head};
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use masked::{Masked, refuse_markers};
pub(crate) use new_file::NewFile;

use crate::effect::{Change, ChangeKind};
use crate::memory::Read;
use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Sight, Tool, ToolError};

/// Stands for a file's text when the model has all of it already.
pub const READ_POINTER: &str = "[unchanged since you last read it]";

const PAGE_LINES: u32 = 2000;
const PAGE_BYTES: usize = 30_000;
const LINE_BYTES: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadFile {
    /// Relative to the project's root.
    path: String,
    /// The first line to read, counted from 1.
    offset: Option<u32>,
    /// The most lines to read.
    limit: Option<NonZeroU32>,
}

impl ReadFile {
    pub fn from_the_start(path: String) -> Self {
        Self { path, offset: None, limit: None }
    }

    pub fn of_lines(path: String, first: u32, last: u32) -> Self {
        Self {
            path,
            offset: Some(first),
            limit: NonZeroU32::new(last.saturating_sub(first).saturating_add(1)),
        }
    }
}

impl Tool for ReadFile {
    const NAME: &'static str = "read_file";
    const DESCRIPTION: &'static str = "Read a text file, unsaved edits included. \
        Each line is preceded by its number and a tab, which are not part of the file.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn sight(&self) -> Sight {
        Sight::File(self.path.clone())
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.confine(&self.path)?;
        let real = read_text(context, &path)?;
        let document = Masked::new(real.clone(), context.redactor).shown;
        let (first, total) = (self.offset.unwrap_or(1).max(1), document.line_count());
        if first > total.max(1) {
            let lines = counted(total as usize, "line");
            return Err(ToolError::Failed(format!("{path} has {lines}, so there is no line {first}")));
        }
        let limit = self.limit.map_or(PAGE_LINES, NonZeroU32::get);
        let mut page = String::new();
        let mut next = first;
        while next <= total && next - first < limit && page.len() < PAGE_BYTES {
            page += &numbered_line(&document, next);
            next += 1;
        }
        if total == 0 {
            page += "[the file is empty]\n";
        } else if next <= total {
            page += &format!("[lines {first} to {} of {total}; read on with offset {next}]\n", next - 1);
        }
        if !real.is_utf8() {
            page += "[bytes that are not UTF-8 are shown as ? and cannot be edited]\n";
        }
        let is_whole = first == 1 && next > total && document.text().lines().all(|it| it.len() <= LINE_BYTES);
        context.traces.whole_read = is_whole.then(|| path.clone());
        context.traces.reads.push(Read { path, hash: real.hash(), lines: first..next, total });
        Ok(Effect::Answer(page))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EditFile {
    /// Relative to the project's root.
    path: String,
    /// The exact text to replace. It must occur once in the file.
    old_text: String,
    /// What to put in its place, taken literally.
    new_text: String,
}

impl Tool for EditFile {
    const NAME: &'static str = "edit_file";
    const DESCRIPTION: &'static str =
        "Replace one piece of text in a file. To rename a symbol, activate rename_plan instead.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn sight(&self) -> Sight {
        Sight::File(self.path.clone())
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.confine(&self.path)?;
        let document = read_text(context, &path)?;
        context.memory.refuse_if_stale(&path, &document)?;
        placeholder::refuse(&self.old_text, &self.new_text)?;
        let masked = Masked::new(document.clone(), context.redactor);
        let edit = masked.unmask(replacement::of_one_match(
            &path,
            &masked.shown,
            &self.old_text,
            &self.new_text,
        )?)?;
        if context.redactor.is_on() {
            refuse_markers(document.text(), &edit.replacement)?;
        }
        let answer = format!("Edited {path} at line {}.", document.line_at(edit.range.start));
        change(ChangeKind::Edit, format!("Edit {path}"), answer, path, &document, edit)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WriteFile {
    /// Relative to the project's root. Missing folders are created.
    path: String,
    /// The whole content, with nothing left out.
    content: String,
}

impl Tool for WriteFile {
    const NAME: &'static str = "write_file";
    const DESCRIPTION: &'static str =
        "Create a file, or replace all of one that you have read. For part of a file, use edit_file.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn sight(&self) -> Sight {
        Sight::File(self.path.clone())
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.confine(&self.path)?;
        let existing = read_text(context, &path);
        if context.redactor.is_on() {
            refuse_markers(existing.as_ref().map_or("", |it| it.text()), &self.content)?;
        }
        let document = match existing {
            Err(ToolError::Read(ReadError::NotFound(_))) => {
                let (title, answer) = (format!("Create {path}"), format!("Created {path}."));
                let mut edits = EditSet::new();
                edits.create(path, self.content);
                return Ok(Effect::Edit(Change::new(ChangeKind::Write, title, edits, answer)));
            }
            existing => existing?,
        };
        placeholder::refuse(document.text(), &self.content)?;
        if !document.text().is_empty() && !context.memory.has_read(&path) {
            return Err(ToolError::Failed(format!(
                "{path} already exists; read it before you replace it, and all of it"
            )));
        }
        context.memory.refuse_if_stale(&path, &document)?;
        let edit = replacement::of_everything(&document, &self.content);
        change(
            ChangeKind::Write,
            format!("Overwrite {path}"),
            format!("Wrote {path}."),
            path,
            &document,
            edit,
        )
    }
}

fn change(
    kind: ChangeKind,
    title: String,
    answer: String,
    path: RelPath,
    document: &Document,
    edit: Edit,
) -> Result<Effect, ToolError> {
    if edit.range.is_empty() && edit.replacement.is_empty() {
        return Ok(Effect::Answer(format!("{path} already has that text; nothing changed.")));
    }
    let mut edits = EditSet::new();
    edits.edit(path, document, vec![edit])?;
    Ok(Effect::Edit(Change::new(kind, title, edits, answer)))
}

pub(crate) fn read_text(context: &Context, path: &RelPath) -> Result<Arc<Document>, ToolError> {
    let document = context.workspace.read(context.root, path)?;
    if document.is_binary() {
        return Err(ToolError::Failed(format!("{path} is binary or UTF-16; these tools work on UTF-8 text")));
    }
    Ok(document)
}

/// These lines of a redacted text, as `read_file` would give them.
pub fn numbered_lines(shown: &Document, (first, last): (u32, u32)) -> String {
    (first..=last).map(|line| numbered_line(shown, line)).collect()
}

fn numbered_line(document: &Document, number: u32) -> String {
    format!("{number}\t{}\n", shortened(document.line(number).unwrap_or_default(), LINE_BYTES))
}

pub(crate) fn shortened(line: &str, limit: usize) -> String {
    match line.split_at(head(line, limit).len()) {
        (whole, "") => whole.to_owned(),
        (kept, cut) => format!("{kept}[cut by Purlin: {} bytes]", cut.len()),
    }
}
