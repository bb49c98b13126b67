//! The editor's buffers: keeping them, reading through them, and telling other processes which are unsaved.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use purlin_text::{Document, ReadError, RelPath, Root, Utf16Position, read_document};

use super::Workspace;
use crate::buffers::digest_of_lines;

impl Workspace {
    /// From now on the editor's text stands in for the file.
    pub fn open_buffer(&self, path: RelPath, text: &str) {
        self.buffers.lock().open(path, text);
    }

    /// Replaces `range`, or the whole text when there is none. Does nothing unless the buffer is open.
    pub fn change_buffer(&self, path: &RelPath, range: Option<Range<Utf16Position>>, text: &str) {
        self.buffers.lock().change(path, range, text);
    }

    pub fn note_save(&self, path: &RelPath) {
        self.buffers.lock().note_save(path);
    }

    /// The files that the editor has saved since the last call, and that still hold what it saved.
    pub(crate) fn take_saves(&self) -> Vec<RelPath> {
        let saves = self.buffers.lock().take_saves();
        let is_kept = |(path, saved): &(RelPath, u64)| {
            read_document(&self.root, path).is_ok_and(|it| digest_of_lines(&it) == *saved)
        };
        saves.into_iter().filter(is_kept).map(|(path, _)| path).collect()
    }

    pub fn close_buffer(&self, path: &RelPath) {
        self.buffers.lock().close(path);
    }

    /// The editor's text for `path`, if it is open.
    pub fn buffer(&self, path: &RelPath) -> Option<Document> {
        let buffer = self.buffers.lock().all().get(path).cloned();
        buffer.map(|buffer| buffer.to_document())
    }

    /// One file's buffer, or else the disk, at this moment and without a scan. `root` gives the bounds.
    pub fn read(&self, root: &Root, path: &RelPath) -> Result<Arc<Document>, ReadError> {
        root.resolve(path)?;
        self.buffer(path).map_or_else(|| read_document(root, path), Ok).map(Arc::new)
    }

    /// Tells the other processes on this project which files not to write.
    pub fn announce_modified_buffers(&self) {
        let mut editors = self.editors.lock();
        let announced = editors.announce(self.modified_buffers().iter().map(RelPath::to_string).collect());
        let had_failed = self.has_failed_to_announce.swap(announced.is_err(), Ordering::Relaxed);
        if let (Err(error), false) = (announced, had_failed) {
            self.notify(format!("cannot tell other Purlin processes which files are unsaved: {error}"));
        }
    }

    /// The first of `paths` that another process has announced.
    pub fn unsaved_elsewhere(&self, paths: &[RelPath]) -> Option<RelPath> {
        let unsaved = self.editors.lock().unsaved_elsewhere();
        paths.iter().find(|path| unsaved.contains(path.as_str())).cloned()
    }

    pub fn open_buffers(&self) -> Vec<RelPath> {
        self.buffers.lock().all().keys().cloned().collect()
    }

    /// The open buffers whose text is not what the disk holds, sorted.
    pub fn modified_buffers(&self) -> Vec<RelPath> {
        self.open_buffers().into_iter().filter(|path| self.is_modified(path)).collect()
    }

    pub(super) fn is_modified(&self, path: &RelPath) -> bool {
        self.buffer(path).is_some_and(|buffer| {
            !read_document(&self.root, path).is_ok_and(|saved| saved.hash() == buffer.hash())
        })
    }
}
