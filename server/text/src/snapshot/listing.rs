//! The disk layer of a snapshot: the files that one scan found, each read when first asked for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use crate::{Document, ListedFile, ReadError, RelPath, Root};

/// The coarsest clock of a common file system. Two writes this close may leave the same stamp.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// One version of a file on disk. Listings share it for as long as the file stays the same.
#[derive(Debug)]
pub(super) struct DiskFile {
    listed: ListedFile,
    content: OnceLock<Content>,
}

#[derive(Debug)]
struct Content {
    document: Result<Arc<Document>, ReadError>,
    read_at: SystemTime,
}

impl DiskFile {
    fn unread(listed: ListedFile) -> Arc<Self> {
        Arc::new(Self { listed, content: OnceLock::new() })
    }

    fn read(&self, root: &Root) -> Result<Arc<Document>, ReadError> {
        let read = || Content { read_at: SystemTime::now(), document: self.listed.read(root).map(Arc::new) };
        self.content.get_or_init(read).document.clone()
    }

    fn loaded(&self) -> Option<&Arc<Document>> {
        self.content.get()?.document.as_ref().ok()
    }

    /// Whether the file was read so soon after a write that another could hide behind the same stamp.
    fn was_read_too_soon(&self) -> bool {
        let (Some(content), Some(stamp)) = (self.content.get(), self.listed.stamp) else { return false };
        let age = stamp.modified.and_then(|modified| content.read_at.duration_since(modified).ok());
        content.document.is_ok() && age.is_none_or(|age| age < CLOCK_TICK)
    }

    /// The version that the disk holds now. Only a file that somebody has read is read again, so that
    /// one that was merely touched keeps its document, and with it everything derived from that.
    fn updated(self: &Arc<Self>, listed: ListedFile, root: &Root) -> Arc<Self> {
        if self.listed.stamp == listed.stamp && !self.was_read_too_soon() {
            return self.clone();
        }
        let Some(known) = self.loaded() else { return Self::unread(listed) };
        let read_at = SystemTime::now();
        let document = listed
            .read(root)
            .map(|fresh| if fresh.hash() == known.hash() { known.clone() } else { Arc::new(fresh) });
        Arc::new(Self { listed, content: OnceLock::from(Content { document, read_at }) })
    }
}

#[derive(Debug, Default)]
pub(super) struct Listing {
    files: BTreeMap<RelPath, Arc<DiskFile>>,
    /// Files that the scan left out, such as ignored ones, and that somebody asked for by name.
    unlisted: Mutex<BTreeMap<RelPath, Arc<DiskFile>>>,
}

impl Listing {
    pub(super) fn rescanned(&self, root: &Root, found: Vec<ListedFile>) -> Self {
        let mut unlisted = self.unlisted().clone();
        let mut files = BTreeMap::new();
        for listed in found {
            let path = listed.path.clone();
            let file = match self.files.get(&path).cloned().or_else(|| unlisted.remove(&path)) {
                Some(known) => known.updated(listed, root),
                None => DiskFile::unread(listed),
            };
            files.insert(path, file);
        }
        unlisted.retain(|path, file| {
            *file = file.updated(ListedFile::inspect(root, path.clone(), true), root);
            file.listed.stamp.is_some()
        });
        Self { files, unlisted: Mutex::new(unlisted) }
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.files.keys()
    }

    pub(super) fn contains(&self, path: &RelPath) -> bool {
        self.files.contains_key(path)
    }

    pub(super) fn read(&self, root: &Root, path: &RelPath) -> Result<Arc<Document>, ReadError> {
        if let Some(file) = self.file(path) {
            return file.read(root);
        }
        let file = DiskFile::unread(ListedFile::inspect(root, path.clone(), true));
        file.read(root)?;
        let first_read = self.unlisted().entry(path.clone()).or_insert(file).clone();
        first_read.read(root)
    }

    pub(super) fn loaded(&self, path: &RelPath) -> Option<Arc<Document>> {
        self.file(path)?.loaded().cloned()
    }

    /// The paths whose version is not shared with `earlier`, in no order and with repeats.
    pub(super) fn differences(&self, earlier: &Self) -> Vec<RelPath> {
        let is_shared = |path: &RelPath, file: &Arc<DiskFile>| {
            self.file(path).is_some_and(|current| Arc::ptr_eq(&current, file))
        };
        let earlier_unlisted = earlier.unlisted().clone();
        let replaced = earlier.files.iter().chain(&earlier_unlisted);
        let replaced = replaced.filter(|(path, file)| !is_shared(path, file)).map(|(path, _)| path);
        let added = self.paths().filter(|path| !earlier.contains(path));
        replaced.chain(added).cloned().collect()
    }

    fn file(&self, path: &RelPath) -> Option<Arc<DiskFile>> {
        self.files.get(path).cloned().or_else(|| self.unlisted().get(path).cloned())
    }

    fn unlisted(&self) -> MutexGuard<'_, BTreeMap<RelPath, Arc<DiskFile>>> {
        self.unlisted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
