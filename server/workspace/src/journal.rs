//! The record that lets an apply survive a kill.
//!
//! Before the first file is written, the old and new bytes of all of them are saved under the user's data
//! folder. Whoever next opens the project finds that record, and rolls back unless every write was made.
//! A file that holds neither version has been edited since, and is never touched.

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use purlin_text::{EditError, RelPath, Root, staging_path, write_atomically};
use serde::{Deserialize, Serialize};

use crate::ApplyError;

/// One project's journal. Its folder does not exist until the first apply.
pub(crate) struct Journal {
    root: Root,
    folder: PathBuf,
}

/// The journal, held against every other process and thread until this is dropped.
pub(crate) struct LockedJournal<'a> {
    journal: &'a Journal,
    lock: File,
}

impl Journal {
    pub(crate) fn new(root: Root, data_folder: &Path) -> Self {
        let project = xxhash_rust::xxh3::xxh3_128(root.path().as_os_str().as_encoded_bytes());
        Self { root, folder: data_folder.join("journal").join(format!("{project:032x}")) }
    }

    /// Settles an apply that was cut short, if there was one, and says what became of it. One that is still being
    /// made is left to its process.
    pub(crate) fn recover(&self) -> Result<Option<String>, ApplyError> {
        if !self.record().exists() && !self.draft().exists() {
            return Ok(None);
        }
        let lock = self.lock_file().map_err(|error| self.failure(error))?;
        match lock.try_lock() {
            Ok(()) => LockedJournal { journal: self, lock }.recover(),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(self.failure(error)),
        }
    }

    pub(crate) fn lock(&self) -> Result<LockedJournal<'_>, ApplyError> {
        let locked = self.lock_file().and_then(|lock| lock.lock().map(|()| lock));
        Ok(LockedJournal { journal: self, lock: locked.map_err(|error| self.failure(error))? })
    }

    fn lock_file(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        File::create(self.folder.join("lock"))
    }

    /// The record, while it is written.
    fn draft(&self) -> PathBuf {
        staging_path(&self.record())
    }

    fn record(&self) -> PathBuf {
        self.folder.join("pending.json")
    }

    fn failure(&self, source: io::Error) -> ApplyError {
        ApplyError::Journal { folder: self.folder.clone(), source }
    }
}

impl Drop for LockedJournal<'_> {
    /// A child that is being started has a copy of the file for a moment, which would keep it locked.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

impl LockedJournal<'_> {
    pub(crate) fn begin(&self, steps: &[Step]) -> Result<(), ApplyError> {
        // It is private to its owner, as a copy of the user's code should be.
        let save = || {
            write_atomically(&self.journal.record(), &serde_json::to_vec(steps)?, mode::to_permissions(0o600))
        };
        save().map_err(|error| self.journal.failure(error))
    }

    pub(crate) fn end(&self) -> Result<(), ApplyError> {
        fs::remove_file(self.journal.record()).map_err(|error| self.journal.failure(error))
    }

    pub(crate) fn recover(&self) -> Result<Option<String>, ApplyError> {
        // No file was written before the record was whole, so a draft is worth nothing. Mostly there is none.
        let _ = fs::remove_file(self.journal.draft());
        let Some(record) =
            read_if_present(&self.journal.record()).map_err(|error| self.journal.failure(error))?
        else {
            return Ok(None);
        };
        let Ok(steps) = serde_json::from_slice::<Vec<Step>>(&record) else {
            return self.set_aside().map(Some);
        };
        for step in &steps {
            step.clear_staging(&self.journal.root)
                .map_err(|source| ApplyError::Restore { path: step.path(), source })?;
        }
        if steps.iter().all(|step| step.finds(&self.journal.root, &step.after)) {
            return self.end().map(|()| None);
        }
        let edited_since = self.roll_back(&steps)?;
        let mut notice = "an earlier edit was interrupted, and has been rolled back".to_owned();
        if !edited_since.is_empty() {
            notice += &format!("; check these files, which changed since: {}", edited_since.join(", "));
        }
        Ok(Some(notice))
    }

    fn set_aside(&self) -> Result<String, ApplyError> {
        let place = self.journal.folder.join(format!("damaged-{}.json", purlin_store::now()));
        fs::rename(self.journal.record(), &place).map_err(|error| self.journal.failure(error))?;
        Ok(format!(
            "an earlier edit was interrupted, and may be half made: check your files. Its record is damaged, and has \
             been set aside as {}",
            place.display()
        ))
    }

    /// Undoes the steps that were made and ends the record. Returns the files that it had to leave alone.
    pub(crate) fn roll_back<'a>(&self, steps: &'a [Step]) -> Result<Vec<&'a str>, ApplyError> {
        let mut edited_since = Vec::new();
        for step in steps.iter().rev() {
            let restored = step.undo(&self.journal.root);
            if !restored.map_err(|source| ApplyError::Restore { path: step.path(), source })? {
                edited_since.push(step.path.as_str());
            }
        }
        self.end()?;
        Ok(edited_since)
    }
}

/// One real file's passage from one content to another. `None` is a file that does not exist.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Step {
    path: String,
    before: Option<Content>,
    after: Option<Content>,
    /// The mode that the file gets if it has to be created.
    mode: Option<u32>,
    /// The mode that the step gives it.
    #[serde(default)]
    pub(crate) new_mode: Option<u32>,
    /// How many of the folders above the file do not exist yet.
    missing_folders: usize,
}

/// Bytes, kept as a string when they can be, which makes the record a quarter of the size.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

impl Content {
    fn new(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl Step {
    pub(crate) fn new(
        root: &Root,
        path: &RelPath,
        before: Option<Vec<u8>>,
        after: Option<Vec<u8>>,
        permissions: Option<&Permissions>,
    ) -> Self {
        Self {
            path: path.to_string(),
            before: before.map(Content::new),
            after: after.map(Content::new),
            mode: permissions.and_then(mode::of),
            new_mode: None,
            missing_folders: missing_folders(root, path),
        }
    }

    fn path(&self) -> RelPath {
        RelPath::new(&self.path)
    }

    pub(crate) fn perform(&self, root: &Root) -> Result<(), ApplyError> {
        // Checked again, since the writes before this one took time.
        if !self.finds(root, &self.before) {
            return Err(EditError::Drift(self.path()).into());
        }
        self.put(root, &self.after, self.new_mode)
            .map_err(|source| ApplyError::Write { path: self.path(), source })
    }

    fn clear_staging(&self, root: &Root) -> io::Result<()> {
        let staged = staging_path(&root.join(&self.path()));
        if staged.is_file() { fs::remove_file(staged) } else { Ok(()) }
    }

    /// Returns whether the file is as it was before the step.
    fn undo(&self, root: &Root) -> io::Result<bool> {
        let target = root.join(&self.path());
        if self.finds(root, &self.after) {
            self.put(root, &self.before, self.new_mode.and(self.mode))?;
        }
        for folder in target.ancestors().skip(1).take(self.missing_folders) {
            // Fails, as it should, on a folder that has gained other files.
            let _ = fs::remove_dir(folder);
        }
        Ok(self.finds(root, &self.before))
    }

    fn finds(&self, root: &Root, expected: &Option<Content>) -> bool {
        let found = read_if_present(&root.join(&self.path()));
        found.is_ok_and(|found| found.as_deref() == expected.as_ref().map(Content::bytes))
    }

    fn put(&self, root: &Root, content: &Option<Content>, new_mode: Option<u32>) -> io::Result<()> {
        // A step leads outside only if it was made under a root that allowed that.
        let root = if self.path().is_outside() { &root.unconfined() } else { root };
        let target = root.resolve(&self.path()).map_err(io::Error::other)?;
        let Some(content) = content else { return fs::remove_file(target) };
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        write_atomically(&target, content.bytes(), new_mode.or(self.mode).and_then(mode::to_permissions))?;
        new_mode.and_then(mode::to_permissions).map_or(Ok(()), |it| fs::set_permissions(&target, it))
    }
}

/// How many of the folders above `path` do not exist.
pub(crate) fn missing_folders(root: &Root, path: &RelPath) -> usize {
    root.join(path).ancestors().skip(1).take_while(|folder| !folder.exists()).count()
}

fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

#[cfg(unix)]
pub(crate) mod mode {
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;

    pub(super) fn of(permissions: &Permissions) -> Option<u32> {
        Some(permissions.mode())
    }

    pub(crate) fn to_permissions(mode: u32) -> Option<Permissions> {
        Some(Permissions::from_mode(mode))
    }
}

#[cfg(not(unix))]
pub(crate) mod mode {
    use std::fs::Permissions;

    pub(super) fn of(_: &Permissions) -> Option<u32> {
        None
    }

    pub(crate) fn to_permissions(_: u32) -> Option<Permissions> {
        None
    }
}
