//! The disk layer of a snapshot: the files that one scan found, each read when first asked for.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::{Mutex, MutexGuard};

use crate::disk::Stamp;
use crate::{Document, ListedFile, ReadError, RelPath, Root};

/// The coarsest clock of a common file system. Two writes this close may leave the same stamp.
const CLOCK_TICK: Duration = Duration::from_secs(2);
/// The same for a file system whose times have fractions of a second.
const FINE_CLOCK_TICK: Duration = Duration::from_millis(50);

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
    /// False if the file was written between the scan and the reading.
    is_as_listed: bool,
}

impl Content {
    fn read(listed: &ListedFile, root: &Root) -> Self {
        let (read_at, document) = (SystemTime::now(), listed.read(root).map(Arc::new));
        Self { document, read_at, is_as_listed: Stamp::of(&root.join(&listed.path)) == listed.stamp }
    }
}

impl DiskFile {
    fn unread(listed: ListedFile) -> Arc<Self> {
        Arc::new(Self { listed, content: OnceLock::new() })
    }

    /// Itself if it has been read, since that text is the snapshot's from then on.
    pub(super) fn twin(self: &Arc<Self>) -> Arc<Self> {
        if self.content.get().is_some() { self.clone() } else { Self::unread(self.listed.clone()) }
    }

    pub(super) fn read(&self, root: &Root) -> Result<Arc<Document>, ReadError> {
        self.content.get_or_init(|| Content::read(&self.listed, root)).document.clone()
    }

    fn loaded(&self) -> Option<&Arc<Document>> {
        self.content.get().filter(|content| content.is_as_listed)?.document.as_ref().ok()
    }

    pub(super) fn length(&self) -> u64 {
        self.listed.stamp.map_or(0, |stamp| stamp.length)
    }

    pub(super) fn fingerprint(&self) -> Option<u64> {
        let stamp = self.listed.stamp.filter(|_| !self.may_have_changed())?;
        Some(BuildHasherDefault::<DefaultHasher>::new().hash_one((&self.listed.path, stamp)))
    }

    /// Whether what was read may differ from other content with the same stamp, as when the file was
    /// read so soon after a write that another could hide behind it.
    fn may_have_changed(&self) -> bool {
        let (Some(content), Some(stamp)) = (self.content.get(), self.listed.stamp) else { return false };
        let is_recent = |modified: SystemTime| {
            let is_fine = modified.duration_since(UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() != 0);
            let tick = if is_fine { FINE_CLOCK_TICK } else { CLOCK_TICK };
            content.read_at.duration_since(modified).ok().is_none_or(|age| age < tick)
        };
        content.document.is_ok() && (!content.is_as_listed || stamp.modified.is_none_or(is_recent))
    }

    /// The version that the disk holds now. Only a file that somebody has read is read again, so that
    /// one that was merely touched keeps its document, and with it everything derived from that.
    fn updated(self: &Arc<Self>, listed: ListedFile, root: &Root) -> Arc<Self> {
        if self.listed.stamp == listed.stamp && !self.may_have_changed() {
            return self.clone();
        }
        let Some(known) = self.loaded() else { return Self::unread(listed) };
        let mut content = Content::read(&listed, root);
        if content.document.as_ref().is_ok_and(|fresh| fresh.hash() == known.hash()) {
            content.document = Ok(known.clone());
        }
        Arc::new(Self { listed, content: OnceLock::from(content) })
    }
}

#[derive(Debug, Default)]
pub(super) struct Listing {
    /// As the scan found them.
    files: Arc<BTreeMap<RelPath, Arc<DiskFile>>>,
    /// The later versions of those that were looked at again.
    relisted: BTreeMap<RelPath, Arc<DiskFile>>,
    /// Those of `files` that are symbolic links.
    linked: Vec<Arc<DiskFile>>,
    /// Files that the scan left out, such as ignored ones, and that somebody asked for by name.
    unlisted: Mutex<BTreeMap<RelPath, Arc<DiskFile>>>,
}

impl Listing {
    pub(super) fn rescanned(&self, root: &Root, found: Vec<ListedFile>) -> Self {
        let mut unlisted = self.unlisted().clone();
        let mut files = Vec::with_capacity(found.len());
        for listed in found {
            let path = listed.path.clone();
            let file = match self.current(&path).cloned().or_else(|| unlisted.remove(&path)) {
                Some(known) => known.updated(listed, root),
                None => DiskFile::unread(listed),
            };
            files.push((path, file));
        }
        let files = BTreeMap::from_iter(files);
        unlisted.retain(|path, file| {
            *file = file.updated(ListedFile::inspect(root, path.clone(), true), root);
            file.listed.stamp.is_some()
        });
        let linked = files.values().filter(|file| file.listed.may_be_linked).cloned().collect();
        Self { files: files.into(), relisted: BTreeMap::new(), linked, unlisted: Mutex::new(unlisted) }
    }

    pub(super) fn relisted(&self, root: &Root, found: Vec<ListedFile>) -> Self {
        let mut relisted = self.relisted.clone();
        for listed in found {
            if let Some(file) = self.current(&listed.path) {
                relisted.insert(listed.path.clone(), file.updated(listed, root));
            }
        }
        let unlisted = Mutex::new(self.unlisted().clone());
        Self { files: self.files.clone(), relisted, linked: self.linked.clone(), unlisted }
    }

    fn current(&self, path: &RelPath) -> Option<&Arc<DiskFile>> {
        self.relisted.get(path).or_else(|| self.files.get(path))
    }

    fn all_current(&self) -> impl Iterator<Item = (&RelPath, &Arc<DiskFile>)> {
        self.files.iter().map(|(path, file)| (path, self.relisted.get(path).unwrap_or(file)))
    }

    /// The files that a watcher of the scanned folders cannot answer for, and that are no longer as listed.
    pub(super) fn has_unwatched_change(&self, root: &Root) -> bool {
        let has_changed =
            |file: &Arc<DiskFile>| Stamp::of(&root.join(&file.listed.path)) != file.listed.stamp;
        self.linked.iter().any(has_changed) || self.unlisted().values().any(has_changed)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.files.keys()
    }

    pub(super) fn listed(&self) -> impl Iterator<Item = &ListedFile> {
        self.all_current().map(|(_, file)| &file.listed)
    }

    pub(super) fn listed_at(&self, path: &RelPath) -> Option<&ListedFile> {
        self.current(path).map(|file| &file.listed)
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
        let replaced = earlier.all_current().chain(&earlier_unlisted);
        let replaced = replaced.filter(|(path, file)| !is_shared(path, file)).map(|(path, _)| path);
        let added = self.paths().filter(|path| !earlier.contains(path));
        replaced.chain(added).cloned().collect()
    }

    pub(super) fn file(&self, path: &RelPath) -> Option<Arc<DiskFile>> {
        self.current(path).cloned().or_else(|| self.unlisted().get(path).cloned())
    }

    fn unlisted(&self) -> MutexGuard<'_, BTreeMap<RelPath, Arc<DiskFile>>> {
        self.unlisted.lock()
    }
}
