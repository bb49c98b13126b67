//! The editor's open files, and how they reach a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use purlin_text::{Buffer, Document, RelPath, Utf16Position};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A keystroke only changes a rope here. Whole texts are made when somebody next wants a snapshot.
#[derive(Default)]
pub(crate) struct Buffers {
    open: BTreeMap<RelPath, Buffer>,
    changed: BTreeSet<RelPath>,
    /// The digest of each buffer's lines when the editor last saved it.
    saved: BTreeMap<RelPath, u64>,
    has_closed: bool,
}

impl Buffers {
    pub(crate) fn open(&mut self, path: RelPath, text: &str) {
        self.changed.insert(path.clone());
        self.open.insert(path, Buffer::new(text));
    }

    pub(crate) fn change(&mut self, path: &RelPath, range: Option<Range<Utf16Position>>, text: &str) {
        if let Some(buffer) = self.open.get_mut(path) {
            buffer.replace(range, text);
            self.changed.insert(path.clone());
        }
    }

    pub(crate) fn close(&mut self, path: &RelPath) {
        self.has_closed |= self.open.remove(path).is_some();
        self.changed.insert(path.clone());
    }

    /// Whether any has been closed since the last call.
    pub(crate) fn take_has_closed(&mut self) -> bool {
        std::mem::take(&mut self.has_closed)
    }

    pub(crate) fn note_save(&mut self, path: &RelPath) {
        self.saved
            .extend(self.open.get(path).map(|buffer| (path.clone(), digest_of_lines(&buffer.to_document()))));
    }

    pub(crate) fn take_saves(&mut self) -> BTreeMap<RelPath, u64> {
        std::mem::take(&mut self.saved)
    }

    pub(crate) fn mark_all_changed(&mut self) {
        self.changed.extend(self.open.keys().cloned());
    }

    pub(crate) fn all(&self) -> &BTreeMap<RelPath, Buffer> {
        &self.open
    }

    /// The buffers that have changed since the last call: `None` for one that was closed.
    pub(crate) fn take_changes(&mut self) -> Vec<(RelPath, Option<Buffer>)> {
        let changed = std::mem::take(&mut self.changed);
        changed.into_iter().map(|path| (path.clone(), self.open.get(&path).cloned())).collect()
    }
}

/// Line endings and the final newline are left out, since editors change them as they save.
pub(crate) fn digest_of_lines(document: &Document) -> u64 {
    document.text().lines().fold(0, |digest, line| xxh3_64_with_seed(line.as_bytes(), digest))
}
