//! A file that a tool fills with bytes from elsewhere. It appears whole or not at all, and replaces nothing.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use purlin_text::RelPath;
use tempfile::NamedTempFile;

use crate::{Context, Need, ToolError};

pub(crate) struct NewFile {
    pub path: RelPath,
    place: PathBuf,
}

impl NewFile {
    pub fn at(path: &str, context: &Context) -> Result<Self, ToolError> {
        let path = context.confine(path)?;
        match context.root.join(&path) {
            place if place.exists() => {
                Err(ToolError::Failed(format!("{path} exists already; choose another name")))
            }
            place => Ok(Self { path, place }),
        }
    }

    pub fn need(&self, title: String) -> Need {
        Need::Write { title, paths: vec![self.path.clone()] }
    }

    /// A file to fill, with the permissions of any new one. No folder is made for what may never be kept.
    pub fn stage(&self) -> io::Result<NamedTempFile> {
        let folder = self.place.ancestors().skip(1).find(|it| it.exists()).ok_or(io::ErrorKind::NotFound)?;
        tempfile::Builder::new()
            .prefix(".purlin-")
            .suffix(".tmp")
            .make_in(folder, |path| File::create_new(path))
    }

    pub fn keep(&self, staged: NamedTempFile) -> io::Result<()> {
        fs::create_dir_all(self.place.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
        Ok(staged.persist_noclobber(&self.place).map(drop)?)
    }
}
