//! Taking files and folders from their place, by a move or a deletion.
//!
//! Either is an edit set, so it is shown first, lands whole, and can be undone. What an edit set cannot hold is
//! refused, and not done in some way that could lose it.

use std::path::Path;
use std::{fs, io};

use purlin_text::{EditSet, RelPath};
use purlin_workspace::may_hold_credentials;
use schemars::JsonSchema;
use serde::Deserialize;

use super::entries::{on_disk, unusable};
use crate::effect::{Change, ChangeKind};
use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Tool, ToolError};

const MAX_FILES: usize = 2000;
const MAX_BYTES: u64 = 128 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MoveFile {
    /// Relative to the project's root.
    from: String,
    /// Its whole new path, which must not exist.
    to: String,
}

impl Tool for MoveFile {
    const NAME: &'static str = "move_file";
    const DESCRIPTION: &'static str =
        "Move or rename a file or a folder. Nothing is overwritten, and no import is updated.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        format!("{} to {}", self.from, self.to)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (from, to) = (context.root.confine_entry(&self.from)?, context.confine(&self.to)?);
        if context.root.join(&to).exists() {
            return Err(ToolError::Failed(format!("{} exists already; give the whole new path", self.to)));
        }
        if to.is_within(&from) {
            return Err(ToolError::Failed(format!("{} cannot be moved into itself", self.from)));
        }
        let mut edits = EditSet::new();
        for file in files_in(context, &from)? {
            refuse_to_move_credentials(&file)?;
            let below = &file.as_str()[from.as_str().len()..];
            edits.move_file(file.clone(), context.confine(&format!("{to}{below}"))?);
        }
        if edits.is_empty() {
            return Err(ToolError::Failed(format!(
                "{from} holds no file; delete it, and make the new folder"
            )));
        }
        let change = Change::new(
            ChangeKind::Write,
            format!("Move {from} to {to}"),
            edits,
            format!("Moved {from} to {to}."),
        );
        Ok(Effect::Edit(Change { vacated: Some((from, Some(to))), ..change }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeleteFile {
    /// Relative to the project's root.
    path: String,
    /// True to delete a folder with all that is in it.
    recursive: Option<bool>,
}

impl Tool for DeleteFile {
    const NAME: &'static str = "delete_file";
    const DESCRIPTION: &'static str = "Delete a file or a folder.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.root.confine_entry(&self.path)?;
        let (place, answer) = (context.root.join(&path), format!("Deleted {path}."));
        if place.is_symlink() {
            return Ok(on_disk(context, (format!("Delete the link {path}"), answer), path, |it| {
                fs::remove_file(it)
            }));
        }
        if path.as_str().split('/').all(|part| matches!(part, "" | "..")) {
            return Err(ToolError::failed("that would delete the whole project"));
        }
        let (files, mut edits) = (files_in(context, &path)?, EditSet::new());
        if files.is_empty() {
            return Ok(on_disk(context, (format!("Delete the empty folder {path}"), answer), path, |it| {
                remove_if_empty(it);
                if it.exists() { Err(io::ErrorKind::DirectoryNotEmpty.into()) } else { Ok(()) }
            }));
        }
        if place.is_dir() && self.recursive != Some(true) {
            let files = counted(files.len(), "file");
            return Err(ToolError::Failed(format!(
                "{path} is a folder with {files}; `recursive` deletes them all"
            )));
        }
        for file in &files {
            if place.is_dir() && may_hold_credentials(file) {
                return Err(ToolError::Failed(format!(
                    "{file} may hold credentials, which undo cannot bring back; delete it by itself first"
                )));
            }
            let document = context.workspace.read(context.root, file)?;
            context.memory.refuse_if_stale(file, &document)?;
            edits.delete(file.clone(), &document);
        }
        let title = match place.is_dir() {
            _ if path.is_outside() || may_hold_credentials(&path) => {
                format!("Delete {path}, which undo cannot bring back")
            }
            true => format!("Delete {path}, with {}", counted(files.len(), "file")),
            false => format!("Delete {path}"),
        };
        Ok(Effect::Edit(Change {
            vacated: Some((path, None)),
            ..Change::new(ChangeKind::Write, title, edits, answer)
        }))
    }
}

/// Under its new name it would be copied to the checkpoint, and undo could not put it back.
pub(super) fn refuse_to_move_credentials(file: &RelPath) -> Result<(), ToolError> {
    match may_hold_credentials(file) {
        true => Err(ToolError::Failed(format!(
            "{file} may hold credentials, which undo cannot bring back; use bash if that is meant"
        ))),
        false => Ok(()),
    }
}

/// `path` itself, or every file beneath it, ignored ones too.
fn files_in(context: &Context, path: &RelPath) -> Result<Vec<RelPath>, ToolError> {
    let refuse = |reason: String| {
        Err(ToolError::Failed(format!("{reason}, so nothing was changed; use bash if that is meant")))
    };
    let (mut pending, mut files, mut bytes) = (vec![path.clone()], Vec::new(), 0);
    while let Some(next) = pending.pop() {
        let (place, unreadable) = (context.root.join(&next), |error| unusable(next.as_str(), &error));
        context.root.confine_entry(next.as_str())?;
        let found = place.symlink_metadata().map_err(unreadable)?;
        if next.file_name().eq_ignore_ascii_case(".git") {
            return refuse(format!("{next} is a git repository's own"));
        } else if found.is_dir() {
            for entry in fs::read_dir(&place).map_err(unreadable)? {
                pending.push(RelPath::new(&format!(
                    "{next}/{}",
                    entry.map_err(unreadable)?.file_name().display()
                )));
            }
        } else if found.is_file() {
            bytes += found.len();
            files.push(next);
        } else {
            return refuse(format!("{next} is a link or a special file"));
        }
        if files.len() > MAX_FILES || bytes > MAX_BYTES {
            return refuse(format!("{path} holds over {MAX_FILES} files or {} MiB", MAX_BYTES >> 20));
        }
    }
    match context.workspace.modified_buffers().into_iter().find(|it| files.contains(it)) {
        Some(unsaved) => {
            Err(ToolError::Failed(format!("an editor holds unsaved changes to {unsaved}. Save them first")))
        }
        None => Ok(files),
    }
}

/// Gives `to` the empty folders that a move has left in `from`.
pub(crate) fn copy_folders(from: &Path, to: &Path) {
    for entry in fs::read_dir(from)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|it| it.file_type().is_ok_and(|it| it.is_dir()))
    {
        let _ = fs::create_dir_all(to.join(entry.file_name()));
        copy_folders(&entry.path(), &to.join(entry.file_name()));
    }
}

/// Takes out the folders in which no file is left, and no others.
pub(crate) fn remove_if_empty(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|it| it.file_type().is_ok_and(|it| it.is_dir()))
        .for_each(|it| remove_if_empty(&it.path()));
    let _ = fs::remove_dir(folder);
}
