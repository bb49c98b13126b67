//! Which files have unsaved changes in the editors that are open on a project.
//!
//! Each server keeps a list beside a file that it holds locked. A list whose lock is free is a dead server's.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use tempfile::NamedTempFile;

use crate::ProjectData;
use crate::database::{make_folder_for, write_private};

const LIST: &str = "list";

pub struct Editors {
    folder: PathBuf,
    own_lock: Option<NamedTempFile>,
    announced: Vec<String>,
}

impl Editors {
    pub fn new(data: &ProjectData) -> Self {
        Self { folder: data.join("editors"), own_lock: None, announced: Vec::new() }
    }

    /// Replaces this process's list.
    pub fn announce(&mut self, unsaved: Vec<String>) -> io::Result<()> {
        if unsaved == self.announced {
            return Ok(());
        }
        let lock = match &self.own_lock {
            Some(lock) => lock,
            None => {
                let lock =
                    NamedTempFile::with_prefix_in("server-", make_folder_for(&self.folder.join(LIST))?)?;
                lock.as_file().lock()?;
                self.own_lock.insert(lock)
            }
        };
        self.announced = unsaved;
        write_private(&lock.path().with_extension(LIST), self.announced.join("\0").as_bytes())
    }

    /// What the other live processes have announced.
    pub fn unsaved_elsewhere(&self) -> BTreeSet<String> {
        let own = self.own_lock.as_ref().map(NamedTempFile::path);
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut unsaved = BTreeSet::new();
        for list in files.filter(|file| file.extension().is_some_and(|it| it == LIST)) {
            let lock = list.with_extension("");
            if Some(lock.as_path()) == own {
                continue;
            }
            if File::open(&lock).is_ok_and(|file| file.try_lock_shared().is_err()) {
                unsaved.extend(fs::read_to_string(list).unwrap_or_default().split('\0').map(str::to_owned));
            } else {
                // Whoever looks next tries again.
                let _ = [list, lock].map(fs::remove_file);
            }
        }
        unsaved
    }
}
