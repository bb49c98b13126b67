//! The one edit value. A preview, an editor's edit and a disk write are all views of an [`EditSet`].

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use crate::{ContentHash, Document, MAX_FILE_BYTES, ReadError, RelPath, Snapshot, unified_diff};

/// Literal text to put in place of a range of [`Document::text`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
}

/// Why an edit set cannot be built or applied. Nothing has changed when one is returned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("{0} changed after this edit was planned, so nothing was changed; plan it again")]
    Drift(RelPath),
    #[error("{0} already exists, so nothing was changed")]
    AlreadyExists(RelPath),
    #[error("two edits overlap at {path}:{line}")]
    Overlap { path: RelPath, line: u32 },
    #[error("bytes {}..{} are not a range of characters in {path}", .range.start, .range.end)]
    InvalidRange { path: RelPath, range: Range<usize> },
    #[error(
        "the edit at {path}:{line} covers bytes that are not UTF-8; edit around them or convert the file"
    )]
    Undecodable { path: RelPath, line: u32 },
    #[error("the edit would take {0} past the limit of {limit} MiB for one file", limit = MAX_FILE_BYTES >> 20)]
    TooLarge(RelPath),
    #[error(transparent)]
    Read(#[from] ReadError),
}

/// Changes to several files, each guarded by the content it was planned against.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EditSet {
    files: BTreeMap<RelPath, PlannedFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct PlannedFile {
    guard: Guard,
    /// Sorted and disjoint.
    edits: Vec<Edit>,
    moved_to: Option<RelPath>,
    /// In place of edits, with the file's new bytes.
    whole: Option<(Whole, Vec<u8>)>,
}

/// A change to a file as such, which only the disk can take: an editor has no words for bytes or modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whole {
    /// Without a `mode`, the file keeps its own.
    Replaced {
        mode: Option<u32>,
    },
    Deleted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Guard {
    /// A move alone carries whatever the file holds.
    #[default]
    Exists,
    Absent,
    Content(ContentHash),
}

/// What an edit set does to one file, once its guard has been checked.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: RelPath,
    pub moved_to: Option<RelPath>,
    /// `None` for a new file.
    pub before: Option<Arc<Document>>,
    /// Empty for a deleted file.
    pub after: Arc<Document>,
    pub whole: Option<Whole>,
    /// Sorted, disjoint, and in the offsets of `before`.
    pub edits: Vec<Edit>,
}

impl FileChange {
    /// Where the file is once the change is made.
    pub fn destination(&self) -> &RelPath {
        self.moved_to.as_ref().unwrap_or(&self.path)
    }

    /// What is at the destination afterwards.
    pub fn outcome(&self) -> Option<&Arc<Document>> {
        (self.whole != Some(Whole::Deleted)).then_some(&self.after)
    }

    /// Whether it changes nothing but lines of text, in a file that stays where it is.
    pub fn is_textual(&self) -> bool {
        let is_text = self.before.as_ref().is_some_and(|before| before.is_utf8() && !before.is_binary());
        is_text && self.whole.is_none() && self.moved_to.is_none()
    }

    pub fn unified_diff(&self) -> String {
        if self.before.iter().chain([&self.after]).any(|document| document.is_binary()) {
            return format!("Binary file {} differs\n", self.path);
        }
        let old_path = self.before.as_ref().map(|_| &self.path);
        let before = self.before.as_ref().map_or("", |before| before.text());
        unified_diff(old_path, self.outcome().map(|_| self.destination()), before, self.after.text())
    }
}

impl EditSet {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds edits, in any order, against `document`. An edit given twice counts once, and new lines take
    /// the file's line ending unless the replacement spells out `\r\n` itself.
    pub fn edit(&mut self, path: RelPath, document: &Document, edits: Vec<Edit>) -> Result<(), EditError> {
        if edits.is_empty() {
            return Ok(());
        }
        let guard = Guard::Content(document.hash());
        let mut file = self.files.get(&path).cloned().unwrap_or_default();
        if file.guard != Guard::Exists && file.guard != guard {
            return Err(EditError::Drift(path));
        }
        file.guard = guard;
        for edit in edits {
            file.edits.push(fit_to_document(edit, &path, document)?);
        }
        file.edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        file.edits.dedup();
        if let Some(pair) = file.edits.windows(2).find(|pair| pair[0].range.end > pair[1].range.start) {
            return Err(EditError::Overlap { path, line: document.line_at(pair[1].range.start) });
        }
        self.files.insert(path, file);
        Ok(())
    }

    /// Adds a file that must not exist yet.
    pub fn create(&mut self, path: RelPath, text: impl Into<String>) {
        let edits = vec![Edit { range: 0..0, replacement: text.into() }];
        self.files.insert(path, PlannedFile { guard: Guard::Absent, edits, ..PlannedFile::default() });
    }

    /// Gives a file exactly these bytes. `found` is what it holds now.
    pub fn replace(&mut self, path: RelPath, found: Option<&Document>, bytes: Vec<u8>, mode: Option<u32>) {
        let guard = found.map_or(Guard::Absent, |document| Guard::Content(document.hash()));
        let whole = Some((Whole::Replaced { mode }, bytes));
        self.files.insert(path, PlannedFile { guard, whole, ..PlannedFile::default() });
    }

    pub fn delete(&mut self, path: RelPath, found: &Document) {
        let (guard, whole) = (Guard::Content(found.hash()), Some((Whole::Deleted, Vec::new())));
        self.files.insert(path, PlannedFile { guard, whole, ..PlannedFile::default() });
    }

    pub fn is_whole(&self, path: &RelPath) -> bool {
        self.files.get(path).is_some_and(|file| file.whole.is_some())
    }

    /// Moves a file, with any edits made under its old path, to a path that must not exist yet.
    pub fn move_file(&mut self, from: RelPath, to: RelPath) {
        self.files.entry(from).or_default().moved_to = Some(to);
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Every path that the set touches, both ends of a move included, sorted.
    pub fn paths(&self) -> Vec<RelPath> {
        let destinations = self.files.values().filter_map(|file| file.moved_to.as_ref());
        let paths: BTreeSet<_> = self.files.keys().chain(destinations).collect();
        paths.into_iter().cloned().collect()
    }

    /// Splits the set into the files that `is_first` picks, by their old paths, and the others.
    pub fn partition(&self, is_first: impl Fn(&RelPath) -> bool) -> (Self, Self) {
        let (first, second) = self.files.clone().into_iter().partition(|(path, _)| is_first(path));
        (Self { files: first }, Self { files: second })
    }

    /// The edits under `path`, sorted.
    pub fn edits(&self, path: &RelPath) -> &[Edit] {
        self.files.get(path).map_or(&[], |file| &file.edits)
    }

    /// What the set would do to `snapshot`, file by file in path order.
    pub fn changes(&self, snapshot: &Snapshot) -> Result<Vec<FileChange>, EditError> {
        self.changes_against(|path| snapshot.read(path))
    }

    pub fn unified_diff(&self, snapshot: &Snapshot) -> Result<String, EditError> {
        Ok(self.changes(snapshot)?.iter().map(FileChange::unified_diff).collect())
    }

    /// Like [`EditSet::changes`], for text that comes from somewhere other than a snapshot.
    pub fn changes_against(
        &self,
        read: impl Fn(&RelPath) -> Result<Arc<Document>, ReadError>,
    ) -> Result<Vec<FileChange>, EditError> {
        let current = |path: &RelPath| match read(path) {
            Ok(document) => Ok(Some(document)),
            Err(ReadError::NotFound(_)) => Ok(None),
            Err(error) => Err(error),
        };
        let mut destinations = BTreeSet::new();
        let mut changes = Vec::new();
        for (path, file) in &self.files {
            let before = current(path)?;
            file.guard.check(path, before.as_deref())?;
            if let Some(to) = &file.moved_to
                && (self.files.contains_key(to) || !destinations.insert(to) || current(to)?.is_some())
            {
                return Err(EditError::AlreadyExists(to.clone()));
            }
            let bytes = match &file.whole {
                Some((_, bytes)) => bytes.clone(),
                None => splice(before.as_deref().unwrap_or(&Document::new("")), &file.edits),
            };
            if bytes.len() as u64 > MAX_FILE_BYTES {
                return Err(EditError::TooLarge(path.clone()));
            }
            changes.push(FileChange {
                path: path.clone(),
                moved_to: file.moved_to.clone(),
                before,
                after: Arc::new(Document::from_bytes(bytes)),
                whole: file.whole.as_ref().map(|(whole, _)| *whole),
                edits: file.edits.clone(),
            });
        }
        Ok(changes)
    }
}

impl Guard {
    fn check(self, path: &RelPath, current: Option<&Document>) -> Result<(), EditError> {
        match (self, current) {
            (Self::Absent, None) | (Self::Exists, Some(_)) => Ok(()),
            (Self::Content(hash), Some(document)) if document.hash() == hash => Ok(()),
            (Self::Absent, Some(_)) => Err(EditError::AlreadyExists(path.clone())),
            _ => Err(EditError::Drift(path.clone())),
        }
    }
}

fn fit_to_document(edit: Edit, path: &RelPath, document: &Document) -> Result<Edit, EditError> {
    let Edit { range, mut replacement } = edit;
    let Some(replaced) = document.text().get(range.clone()) else {
        return Err(EditError::InvalidRange { path: path.clone(), range });
    };
    // The replacement was written from masked text, so it cannot be trusted to stand for the real bytes.
    if replaced.as_bytes() != &document.body()[range.clone()] {
        return Err(EditError::Undecodable { path: path.clone(), line: document.line_at(range.start) });
    }
    if replacement.contains('\n') && !replacement.contains("\r\n") {
        replacement = replacement.replace('\n', document.line_ending_at(range.start));
        if replacement.starts_with("\r\n") && document.text()[..range.start].ends_with('\r') {
            replacement.remove(0);
        }
    }
    Ok(Edit { range, replacement })
}

/// Works on the real bytes, so that whatever lies between the edits is copied as it was.
fn splice(document: &Document, edits: &[Edit]) -> Vec<u8> {
    let body = document.body();
    let mut bytes = document.byte_order_mark().to_vec();
    let mut copied = 0;
    for edit in edits {
        bytes.extend_from_slice(&body[copied..edit.range.start]);
        bytes.extend_from_slice(edit.replacement.as_bytes());
        copied = edit.range.end;
    }
    bytes.extend_from_slice(&body[copied..]);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(range: Range<usize>, replacement: &str) -> Edit {
        Edit { range, replacement: replacement.to_owned() }
    }

    fn replace(bytes: &[u8], old: &str, new: &str) -> Result<Vec<u8>, EditError> {
        let document = Arc::new(Document::from_bytes(bytes.to_vec()));
        let start = document.text().find(old).unwrap();
        let mut set = EditSet::new();
        set.edit(RelPath::new("a"), &document, vec![edit(start..start + old.len(), new)])?;
        Ok(set.changes_against(|_| Ok(document.clone()))?[0].after.to_bytes())
    }

    #[test]
    fn new_lines_follow_the_line_ending_around_them() {
        assert_eq!(replace(b"a\r\nb\r\n", "a", "x\ny").unwrap(), b"x\r\ny\r\nb\r\n");
        assert_eq!(replace(b"a\r\nb", "b", "x\ny").unwrap(), b"a\r\nx\r\ny");
        assert_eq!(replace(b"a\r\nb\nc\r\n", "b", "x\ny").unwrap(), b"a\r\nx\ny\nc\r\n");
        assert_eq!(replace(b"a\r\nb\r\n", "\nb", "\nc").unwrap(), b"a\r\nc\r\n");
    }

    #[test]
    fn a_byte_order_mark_and_a_missing_final_newline_survive() {
        assert_eq!(replace(b"\xef\xbb\xbfa b", "a", "$1").unwrap(), b"\xef\xbb\xbf$1 b");
    }

    #[test]
    fn bytes_that_are_not_utf8_are_spliced_around_and_never_replaced() {
        assert_eq!(replace(b"\xe9 old \xff", "old", "new").unwrap(), b"\xe9 new \xff");
        let refused = replace(b"a\ncaf\xe9", "caf?", "bar?");
        assert_eq!(refused, Err(EditError::Undecodable { path: RelPath::new("a"), line: 2 }));
    }

    #[test]
    fn overlapping_and_broken_ranges_are_refused_and_repeats_count_once() {
        let (path, document) = (RelPath::new("a"), Document::new("abcé"));
        let mut set = EditSet::new();
        let mut add = |edits| set.edit(path.clone(), &document, edits);
        assert!(matches!(add(vec![edit(0..2, "x"), edit(1..3, "y")]), Err(EditError::Overlap { .. })));
        assert!(matches!(add(vec![edit(0..4, "x")]), Err(EditError::InvalidRange { .. })));
        assert_eq!(add(vec![edit(2..3, "y"), edit(0..1, "x"), edit(2..3, "y")]), Ok(()));
        assert_eq!(set.edits(&path), [edit(0..1, "x"), edit(2..3, "y")]);
    }

    #[test]
    fn guards_refuse_drift_and_occupied_paths() {
        let occupied = |_: &RelPath| Ok(Arc::new(Document::new("other")));
        let (first, second) = (RelPath::new("a"), RelPath::new("b"));
        let (mut edited, mut created, mut moved) = (EditSet::new(), EditSet::new(), EditSet::new());
        edited.edit(first.clone(), &Document::new("text"), vec![edit(0..1, "x")]).unwrap();
        created.create(first.clone(), "text");
        moved.move_file(first.clone(), second.clone());

        assert_eq!(edited.changes_against(occupied).unwrap_err(), EditError::Drift(first.clone()));
        assert_eq!(created.changes_against(occupied).unwrap_err(), EditError::AlreadyExists(first));
        assert_eq!(moved.changes_against(occupied).unwrap_err(), EditError::AlreadyExists(second));
    }
}
