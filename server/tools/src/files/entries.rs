//! Files and folders as wholes: looking at them, and making a folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::UNIX_EPOCH;

use purlin_text::{RelPath, Stamp};
use schemars::JsonSchema;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::wording::{ago, counted};
use crate::{Access, Context, Effect, Family, Need, Tool, ToolError};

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

/// For what has no text to show or to keep.
pub(super) fn on_disk(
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

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn unusable(path: &str, error: &io::Error) -> ToolError {
    ToolError::Failed(match error.kind() {
        io::ErrorKind::NotFound => format!("{path} does not exist"),
        _ => format!("{path}: {error}"),
    })
}
