//! What git's index says the working tree holds. It is only ever read.

use std::path::Path;
use std::time::Duration;

use git2::{IndexEntry, IndexTime, Oid, Repository};
use purlin_store::ContentId;
use purlin_text::{RelPath, Root, Stamp};

use super::manifest::since_1970;
use crate::Git;

pub(super) struct Index {
    /// Those under the root, sorted.
    pub entries: Vec<(RelPath, IndexEntry)>,
    repository: Repository,
    written: Duration,
    converts_line_endings: bool,
}

impl Index {
    /// `None` outside a repository, and in one that git2 cannot read. Every file is then copied.
    pub fn read(root: &Root) -> Option<Self> {
        let git = Git::discover(root).ok()?;
        let repository = &git.repository;
        // Taken first: an index that is newer than this makes more entries doubtful, never fewer.
        let written = since_1970(repository.path().join("index").metadata().ok()?.modified().ok());
        let inside = |entry: IndexEntry| Some((git.inside(str::from_utf8(&entry.path).ok()?)?, entry));
        let mut entries: Vec<_> = repository.index().ok()?.iter().filter_map(inside).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let autocrlf = repository.config().ok()?.get_string("core.autocrlf");
        let converts_line_endings = autocrlf.is_ok_and(|value| value != "false");
        Some(Self { entries, repository: git.repository, written, converts_line_endings })
    }

    /// Whether git may store other bytes than a file holds: line endings, LFS, encryption.
    pub fn may_filter(&self, root: &Root) -> bool {
        let is_there = |folder: &Path| folder.join(".gitattributes").exists();
        self.converts_line_endings
            || root.path().ancestors().any(is_there)
            || self.repository.commondir().join("info/attributes").exists()
            || self.repository.config().is_ok_and(|it| it.get_path("core.attributesFile").is_ok())
            || self.entries.iter().any(|(path, _)| path.file_name() == ".gitattributes")
    }

    /// The id under which git holds a file, if it has not been touched since. This is git's own test.
    pub fn unchanged(&self, entry: &IndexEntry, stamp: &Stamp) -> Option<ContentId> {
        let time = |it: IndexTime| (i64::from(it.seconds()), i64::from(it.nanoseconds()));
        let modified = since_1970(stamp.modified);
        let is_same = u64::from(entry.file_size) == stamp.length
            && time(entry.mtime) == (modified.as_secs() as i64, modified.subsec_nanos().into())
            && (stamp.inode == 0 || (entry.ino == stamp.inode as u32 && time(entry.ctime) == stamp.changed));
        entry.id.as_bytes().try_into().ok().filter(|_| is_same && modified < self.written)
    }

    /// A filter that leaves the length as it is has, in practice, left the bytes too.
    pub fn has_length(&self, id: Oid, length: u64) -> bool {
        self.repository.odb().and_then(|odb| odb.read_header(id)).is_ok_and(|(size, _)| size as u64 == length)
    }
}
