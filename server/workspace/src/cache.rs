//! The graph's store, kept in the user's cache folder.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use purlin_graph::{Note, Store};
use purlin_store::{Cache, Notes, Shelf};
use purlin_text::{RelPath, Root, Snapshot};

pub(crate) struct GraphCache {
    cache: Arc<Cache>,
    /// A path keeps one note of each kind, which a worktree must leave to the project.
    is_a_copys: bool,
    /// What earlier runs noted. This run's own notes stay with their files.
    glances: OnceLock<Notes>,
    summaries: OnceLock<Notes>,
}

impl GraphCache {
    pub(crate) fn new(folder: &Path, root: &Root) -> Self {
        let (project, version) = keys(root);
        let cache = Cache::new(&folder.join("graph"), project, version);
        Self { cache: cache.into(), is_a_copys: false, glances: OnceLock::new(), summaries: OnceLock::new() }
    }

    pub(crate) fn for_a_copy(&self) -> Self {
        Self {
            cache: self.cache.clone(),
            is_a_copys: true,
            glances: OnceLock::new(),
            summaries: OnceLock::new(),
        }
    }

    pub(crate) fn flush(&self) {
        self.cache.flush();
    }

    /// For a server that runs for days, and indexes only as it starts.
    pub(crate) fn forget_files_deleted_between(&self, earlier: &Snapshot, later: &Snapshot) {
        // A keystroke leaves the very same list.
        if !self.is_a_copys
            && !std::ptr::eq(earlier.paths(), later.paths())
            && earlier.paths() != later.paths()
        {
            let deleted = earlier.paths().iter().filter(|path| !later.contains(path));
            self.cache.forget_paths(&Vec::from_iter(deleted.map(RelPath::as_str)));
        }
    }

    pub(crate) fn forget_files_gone_from(&self, snapshot: &Snapshot) {
        self.cache.forget(|path| !self.is_a_copys && !snapshot.contains(&RelPath::new(path)));
    }
}

/// What tells this project, and this build of the program, from others in the cache folder.
pub(crate) fn keys(root: &Root) -> (u64, u64) {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    // Any rebuild of the program may lower files in another way, so no number is left to be forgotten.
    let program = std::env::current_exe().and_then(std::fs::metadata).ok();
    let version = (env!("CARGO_PKG_VERSION"), program.map(|it| (it.len(), it.modified().ok())));
    (hasher.hash_one(root.path()), hasher.hash_one(version))
}

fn shelf(note: Note) -> Shelf {
    match note {
        Note::Glance => Shelf::Glances,
        Note::Summary => Shelf::Summaries,
    }
}

impl Store for GraphCache {
    fn facts(&self, key: u64) -> Option<Vec<u8>> {
        self.cache.blob(key)
    }

    fn keep_facts(&self, path: &str, key: u64, bytes: Vec<u8>) {
        self.cache.keep(Shelf::Blobs, path, key, bytes);
    }

    fn note(&self, note: Note, key: u64) -> Option<&[u8]> {
        let loaded = match note {
            Note::Glance => &self.glances,
            Note::Summary => &self.summaries,
        };
        loaded.get_or_init(|| self.cache.notes(shelf(note))).get(&key).map(Vec::as_slice)
    }

    fn keep_note(&self, note: Note, path: &str, key: u64, bytes: Vec<u8>) {
        if !self.is_a_copys {
            self.cache.keep(shelf(note), path, key, bytes);
        }
    }

    fn is_established(&self) -> bool {
        !self.cache.is_new()
    }
}
