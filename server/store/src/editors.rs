//! Which files have unsaved changes in the editors that are open on a project.
//!
//! Each server keeps a list beside a file that it holds locked. A list whose lock is free is a dead server's.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::ProjectData;
use crate::database::make_folder_for;

const LIST: &str = "list";
/// The next list, while it is written.
const DRAFT: &str = "tmp";

pub struct Editors {
    folder: PathBuf,
    own_lock: Option<NamedTempFile>,
    announced: Vec<String>,
}

impl Editors {
    /// Clears away what dead servers have left.
    pub fn new(data: &ProjectData) -> Self {
        let editors = Self { folder: data.join("editors"), own_lock: None, announced: Vec::new() };
        editors.unsaved_elsewhere();
        editors
    }

    /// Replaces this process's list.
    pub fn announce(&mut self, unsaved: Vec<String>) -> io::Result<()> {
        if unsaved == self.announced {
            return Ok(());
        }
        let lock = self.own_lock.take().map_or_else(|| self.new_lock(), Ok)?;
        let [draft, list] = [DRAFT, LIST].map(|ending| lock.path().with_extension(ending));
        self.own_lock = Some(lock);
        fs::write(&draft, unsaved.join("\0")).and_then(|()| fs::rename(draft, list))?;
        self.announced = unsaved;
        Ok(())
    }

    fn new_lock(&self) -> io::Result<NamedTempFile> {
        loop {
            let lock = NamedTempFile::with_prefix_in("server-", make_folder_for(&self.folder.join(LIST))?)?;
            lock.as_file().lock()?;
            // Until it was locked, it could be taken for a dead server's.
            if lock.path().exists() {
                return Ok(lock);
            }
        }
    }

    /// What the other live processes have announced.
    pub fn unsaved_elsewhere(&self) -> BTreeSet<String> {
        let own = self.own_lock.as_ref().map(NamedTempFile::path);
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let locks: BTreeSet<_> = files.map(|entry| entry.path().with_extension("")).collect();
        let mut unsaved = BTreeSet::new();
        for lock in locks.iter().filter(|lock| Some(lock.as_path()) != own) {
            let held = File::open(lock);
            if held.as_ref().is_ok_and(|file| file.try_lock_shared().is_err()) {
                let list = fs::read_to_string(lock.with_extension(LIST)).unwrap_or_default();
                unsaved.extend(list.split('\0').map(str::to_owned));
            } else {
                remove_files_of(lock);
            }
        }
        unsaved
    }
}

impl Drop for Editors {
    fn drop(&mut self) {
        self.own_lock.iter().for_each(|lock| remove_files_of(lock.path()));
    }
}

/// Whoever looks next tries again.
fn remove_files_of(lock: &Path) {
    let _ = [DRAFT, LIST, ""].map(|ending| fs::remove_file(lock.with_extension(ending)));
}
