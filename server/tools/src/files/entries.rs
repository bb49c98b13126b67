//! Files and folders as wholes: looking at, making, moving and deleting them.
//!
//! A move or a deletion is an edit set, so it is shown first, lands whole, and can be undone. What an edit set
//! cannot hold is refused, and not done in some way that could lose it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::UNIX_EPOCH;

use purlin_text::{EditSet, RelPath, Stamp};
use purlin_workspace::may_hold_credentials;
use schemars::JsonSchema;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::tool::{Change, ChangeKind};
use crate::wording::{ago, counted};
use crate::{Access, Context, Effect, Family, Need, Tool, ToolError};

const MAX_FILES: usize = 2000;
const MAX_BYTES: u64 = 128 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FileStat {
    /// Relative to the project's root.
    path: String,
}

impl Tool for FileStat {
    const NAME: &'static str = "file_stat";
    const DESCRIPTION: &'static str = "A file's or folder's kind, size, permissions and time of last change.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.root.confine_entry(&self.path)?;
        let place = context.root.join(&path);
        let found = place.symlink_metadata().map_err(|error| unusable(&self.path, &error))?;
        let kind = match fs::read_link(&place) {
            Ok(target) => format!("a link to {}", target.display()),
            _ if found.is_dir() => {
                format!("a folder of {}", counted(fs::read_dir(&place).into_iter().flatten().count(), "item"))
            }
            _ if found.is_file() => format!("a file of {}", counted(found.len() as usize, "byte")),
            _ => "a device, a pipe or a socket".to_owned(),
        };
        let changed = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let changed = changed
            .map(|it| format!(", changed {} (Unix time {})", ago(it.as_millis() as i64), it.as_secs()));
        let is_unsaved = context.workspace.modified_buffers().contains(&path);
        Ok(Effect::Answer(format!(
            "{} is {kind}, mode {:o}{}{}.",
            self.path,
            Stamp::from(&found).mode & 0o7777,
            changed.unwrap_or_default(),
            if is_unsaved { ", with unsaved changes in the editor" } else { "" }
        )))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FileHash {
    /// Relative to the project's root.
    path: String,
}

impl Tool for FileHash {
    const NAME: &'static str = "file_hash";
    const DESCRIPTION: &'static str = "The SHA-256 checksum of a file's saved bytes.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let place = context.root.join(&context.confine(&self.path)?);
        let hash = || {
            // Opening a named pipe would block for ever.
            if !place.metadata()?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            let (mut file, mut hasher, mut chunk) = (File::open(&place)?, Sha256::new(), vec![0; 1 << 16]);
            while let length @ 1.. = file.read(&mut chunk)?
                && !context.resources.cancel.is_cancelled()
            {
                hasher.update(&chunk[..length]);
            }
            Ok(hex(&hasher.finalize()))
        };
        Ok(Effect::Answer(format!(
            "{}  {}",
            hash().map_err(|error| unusable(&self.path, &error))?,
            self.path
        )))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MakeFolder {
    /// Relative to the project's root.
    path: String,
}

impl Tool for MakeFolder {
    const NAME: &'static str = "make_folder";
    const DESCRIPTION: &'static str = "Create a directory, with any that are missing above it.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.confine(&self.path)?;
        if context.root.join(&path).is_dir() {
            return Ok(Effect::Answer(format!("{} is there already.", self.path)));
        }
        Ok(on_disk(context, (format!("Create the folder {path}"), format!("Created {path}.")), path, |it| {
            fs::create_dir_all(it)
        }))
    }
}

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

/// For what has no text to show or to keep.
fn on_disk(
    context: &Context,
    (title, answer): (String, String),
    path: RelPath,
    work: fn(&Path) -> io::Result<()>,
) -> Effect {
    let (place, need) = (context.root.join(&path), Need::Write { title, paths: vec![path.clone()] });
    Effect::act([need], async move {
        work(&place).map(|()| answer).map_err(|error| unusable(path.as_str(), &error))
    })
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

/// A file to fill and then give `place`'s name, with the permissions of any new file.
pub(crate) fn staged_beside(place: &Path) -> io::Result<NamedTempFile> {
    let folder = place.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().prefix(".purlin-").suffix(".tmp").make_in(folder, |path| File::create_new(path))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn unusable(path: &str, error: &io::Error) -> ToolError {
    ToolError::Failed(match error.kind() {
        io::ErrorKind::NotFound => format!("{path} does not exist"),
        _ => format!("{path}: {error}"),
    })
}
