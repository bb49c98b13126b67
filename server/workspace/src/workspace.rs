//! The project's current state, shared between threads.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use purlin_config::{Environment, Home};
use purlin_graph::Graph;
use purlin_protocol::graph::Gap;
use purlin_text::{Document, EditSet, RelPath, Root, Snapshot, Utf16Position, read_document};

use crate::apply::{self, ApplyError};
use crate::buffers::Buffers;
use crate::cache::GraphCache;
use crate::journal::Journal;
use crate::lock;
use crate::plans::{Plan, Plans};
use crate::questions::Questions;
use crate::scan::scan;
use crate::watch::Watch;

/// The methods that open, change and close buffers return at once. The others may block on the disk.
pub struct Workspace {
    root: Root,
    environment: Environment,
    journal: Journal,
    cache_folder: PathBuf,
    cache: OnceLock<Arc<GraphCache>>,
    /// Apart from `view`, so that a keystroke never waits for a scan.
    buffers: Mutex<Buffers>,
    view: Mutex<View>,
    plans: Mutex<Plans>,
    notices: Mutex<Vec<String>>,
}

/// Each part is made when it is first needed.
#[derive(Default)]
struct View {
    snapshot: Option<Snapshot>,
    scan_gaps: Vec<Gap>,
    graph: Option<Graph>,
    watch: Option<Watch>,
}

impl Workspace {
    /// Settles any apply that a kill cut short. Scans nothing yet.
    pub fn open(root: Root, home: &Home, environment: Environment) -> Result<Self, ApplyError> {
        let journal = Journal::new(root.clone(), home.data_folder());
        let notices = Mutex::new(journal.recover()?.into_iter().collect());
        Ok(Self {
            root,
            environment,
            journal,
            cache_folder: home.cache_folder().to_owned(),
            cache: OnceLock::new(),
            buffers: Mutex::default(),
            view: Mutex::default(),
            plans: Mutex::default(),
            notices,
        })
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// From now on, and where the system allows, a refresh scans only after something has happened.
    pub fn watch(&self) {
        lock(&self.view).watch = Watch::start();
    }

    /// What the user has yet to be told, such as that an interrupted edit was rolled back.
    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.notices))
    }

    /// From now on the editor's text stands in for the file.
    pub fn open_buffer(&self, path: RelPath, text: &str) {
        lock(&self.buffers).open(path, text);
    }

    /// Replaces `range`, or the whole text when there is none. Does nothing unless the buffer is open.
    pub fn change_buffer(&self, path: &RelPath, range: Option<Range<Utf16Position>>, text: &str) {
        lock(&self.buffers).change(path, range, text);
    }

    pub fn close_buffer(&self, path: &RelPath) {
        lock(&self.buffers).close(path);
    }

    /// The editor's text for `path`, if it is open.
    pub fn buffer(&self, path: &RelPath) -> Option<Document> {
        let buffer = lock(&self.buffers).all().get(path).cloned();
        buffer.map(|buffer| buffer.to_document())
    }

    /// The open buffers whose text is not what the disk holds, sorted.
    pub fn modified_buffers(&self) -> Vec<RelPath> {
        let open: Vec<_> = lock(&self.buffers).all().keys().cloned().collect();
        open.into_iter().filter(|path| self.is_modified(path)).collect()
    }

    fn is_modified(&self, path: &RelPath) -> bool {
        self.buffer(path).is_some_and(|buffer| {
            !read_document(&self.root, path).is_ok_and(|saved| saved.hash() == buffer.hash())
        })
    }

    /// The buffers as they are now, over the disk as it was at the last [`Workspace::refresh`].
    pub fn snapshot(&self) -> Snapshot {
        self.catch_up_with_buffers(&mut lock(&self.view))
    }

    /// The buffers and the disk as they are now. Costs one `stat` for each file, unless the disk is watched.
    pub fn refresh(&self) -> Snapshot {
        let mut view = lock(&self.view);
        self.catch_up_with_disk(&mut view);
        self.catch_up_with_buffers(&mut view)
    }

    fn catch_up_with_disk(&self, view: &mut View) -> Snapshot {
        if let (Some(snapshot), Some(watch)) = (&view.snapshot, &mut view.watch)
            && watch.is_calm()
            && !snapshot.has_unwatched_change()
        {
            return snapshot.clone();
        }
        view.watch.iter_mut().for_each(Watch::begin_scan);
        let found = scan(&self.root);
        // Once the system has run out of watches, ours are given back.
        view.watch.take_if(|watch| watch.follow(found.folders).is_err());
        view.scan_gaps = found.gaps;
        let snapshot = match &view.snapshot {
            Some(earlier) => earlier.rescanned(found.files),
            None => Snapshot::of_disk(self.root.clone(), found.files),
        };
        view.snapshot.insert(snapshot).clone()
    }

    fn catch_up_with_buffers(&self, view: &mut View) -> Snapshot {
        let mut snapshot = view.snapshot.clone().unwrap_or_else(|| self.catch_up_with_disk(view));
        let changes = lock(&self.buffers).take_changes();
        for (path, buffer) in changes {
            snapshot = match buffer {
                Some(buffer) => snapshot.with_overlay(path, buffer.to_document()),
                None => snapshot.without_overlay(&path),
            };
        }
        view.snapshot.insert(snapshot).clone()
    }

    /// Refreshes, and gives the graph of that moment to ask. No lock is held while it works.
    pub fn questions(&self) -> Questions<'_> {
        let mut view = lock(&self.view);
        self.catch_up_with_disk(&mut view);
        self.questions_about(&mut view)
    }

    /// Like [`Workspace::questions`] with the disk as last scanned, for what is asked at every cursor move.
    pub fn quick_questions(&self) -> Questions<'_> {
        self.questions_about(&mut lock(&self.view))
    }

    fn questions_about(&self, view: &mut View) -> Questions<'_> {
        let snapshot = self.catch_up_with_buffers(view);
        let graph = match &view.graph {
            Some(earlier) => earlier.advance(snapshot.clone()),
            None => {
                let variables = self.environment.iter().map(|(name, value)| (name.into(), value.into()));
                Graph::with_store(
                    snapshot.clone(),
                    purlin_languages::all(),
                    variables.collect(),
                    Some(self.cache().clone()),
                )
            }
        };
        view.graph = Some(graph.clone());
        Questions { workspace: self, snapshot, graph, scan_gaps: view.scan_gaps.clone() }
    }

    pub(crate) fn cache(&self) -> &Arc<GraphCache> {
        self.cache.get_or_init(|| Arc::new(GraphCache::new(&self.cache_folder, &self.root)))
    }

    /// A plan that [`Questions::plan`] made, unless many have been made since.
    pub fn plan(&self, id: &str) -> Option<Arc<Plan>> {
        lock(&self.plans).get(id)
    }

    pub(crate) fn keep_plan(&self, plan: Plan) -> Arc<Plan> {
        lock(&self.plans).keep(plan)
    }

    /// Writes `edits` to disk, whole or not at all, and returns the paths that it touched.
    pub fn apply(&self, edits: &EditSet) -> Result<Vec<RelPath>, ApplyError> {
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let paths = edits.paths();
        for path in &paths {
            let spellings = [path.clone(), self.root.confine(path.as_str())?];
            if let Some(modified) = spellings.into_iter().find(|path| self.is_modified(path)) {
                return Err(ApplyError::ModifiedBuffer(modified));
            }
        }
        let journal = self.journal.lock()?;
        let recovery = journal.recover()?;
        lock(&self.notices).extend(recovery);
        let written = apply::write(&self.root, &journal, edits);
        self.refresh();
        written.map(|()| paths)
    }
}

#[cfg(test)]
mod tests;
