//! The project's current state, shared between threads.

mod applying;
mod editing;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use purlin_config::{Config, ConfigError, Environment, Home};
use purlin_graph::Graph;
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::graph::{Gap, GapKind};
use purlin_store::{Editors, ProjectData};
use purlin_text::{DeniedPaths, RelPath, Root, Snapshot};

use crate::apply::ApplyError;
use crate::buffers::Buffers;
use crate::cache::GraphCache;
use crate::journal::Journal;
use crate::plans::{Plan, Plans};
use crate::questions::Questions;
use crate::scan::{Layout, look_again, scan};
use crate::search::Indexes;
use crate::watch::Watch;

/// The methods that open, change and close buffers return at once. The others may block on the disk.
pub struct Workspace {
    root: Root,
    environment: Environment,
    journal: Journal,
    home: Home,
    data: ProjectData,
    /// For a helper's worktree: the project that it is a copy of, and a folder that goes with the worktree.
    origin: Option<(Arc<Workspace>, PathBuf)>,
    /// Git fails if two worktrees are added at once.
    pub(crate) adding_worktree: Mutex<()>,
    editors: Mutex<Editors>,
    /// So that a home that cannot be written is not said at every keystroke.
    has_failed_to_announce: AtomicBool,
    /// The patterns that the root enforces.
    denied_paths: Mutex<Vec<Vec<String>>>,
    /// Patterns that hold whatever the settings say.
    also_denied: Vec<Vec<String>>,
    cache: OnceLock<Arc<GraphCache>>,
    indexes: OnceLock<Indexes>,
    /// Each [`Questions`] holds a clone, so that indexing text can give way to them.
    pub(crate) asking: Arc<()>,
    /// Apart from `view`, so that a keystroke never waits for a scan.
    buffers: Mutex<Buffers>,
    view: Mutex<View>,
    plans: Mutex<Plans>,
}

/// Each part is made when it is first needed.
#[derive(Default)]
struct View {
    snapshot: Option<Snapshot>,
    /// Set when we have written to the disk since the scan.
    is_stale: bool,
    layout: Arc<Layout>,
    scan_gaps: Vec<Gap>,
    denied: Vec<RelPath>,
    graph: Option<Graph>,
    watch: Option<Watch>,
}

impl Workspace {
    /// Settles any apply that a kill cut short. Scans nothing yet.
    pub fn open(root: Root, home: &Home, environment: Environment) -> Result<Self, ApplyError> {
        let journal = Journal::new(root.clone(), home.data_folder());
        let data = ProjectData::new(home.data_folder(), root.path());
        match journal.recover() {
            // Questions need no home.
            Err(error @ ApplyError::Journal { .. }) => {
                data.notices.add(format!("an earlier edit was interrupted, and may be half made: {error}"))
            }
            recovery => recovery?.into_iter().for_each(|notice| data.notices.add(notice)),
        }
        Ok(Self {
            root,
            environment,
            journal,
            home: home.clone(),
            editors: Mutex::new(Editors::new(&data)),
            has_failed_to_announce: AtomicBool::new(false),
            data,
            origin: None,
            adding_worktree: Mutex::default(),
            denied_paths: Mutex::default(),
            also_denied: Vec::new(),
            cache: OnceLock::new(),
            indexes: OnceLock::new(),
            asking: Arc::default(),
            buffers: Mutex::default(),
            view: Mutex::default(),
            plans: Mutex::default(),
        })
    }

    /// A copy of this project at `root`, with its settings, its notes and its graph's cache. What only the copy
    /// needs is kept in `scratch`.
    pub(crate) fn copy_at(self: &Arc<Self>, root: Root, scratch: PathBuf) -> Result<Self, ApplyError> {
        let origin = self.original().unwrap_or(self).clone();
        Ok(Self {
            journal: Journal::new(root.clone(), &scratch),
            data: self.data.clone(),
            cache: Arc::new(self.cache().for_a_copy()).into(),
            origin: Some((origin, scratch)),
            also_denied: self.also_denied.clone(),
            ..Self::open(root, &self.home, self.environment.clone())?
        })
    }

    /// The project as it is on disk, with these layers of patterns denied too.
    pub fn reopened_denying(&self, also_denied: Vec<Vec<String>>) -> Result<Self, Failure> {
        let root = Root::new(self.root.path()).map_err(refused)?;
        Ok(Self { also_denied, ..Self::open(root, &self.home, self.environment.clone()).map_err(refused)? })
    }

    /// The layers of patterns in force.
    pub fn denied_paths(&self) -> Vec<Vec<String>> {
        self.denied_paths.lock().clone()
    }

    /// Its own, unless it is a helper's worktree.
    pub fn original_root(&self) -> &Root {
        self.original().map_or(&self.root, |project| &project.root)
    }

    /// For a copy, the project that it or the first copy was made of.
    pub(crate) fn original(&self) -> Option<&Arc<Self>> {
        self.origin.as_ref().map(|(project, _)| project)
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn data(&self) -> &ProjectData {
        &self.data
    }

    /// Where the checkpoints are. A worktree's are no part of the user's undo.
    pub(crate) fn undo_data(&self) -> ProjectData {
        self.origin
            .as_ref()
            .map_or_else(|| self.data.clone(), |(_, scratch)| ProjectData::new(scratch, self.root.path()))
    }

    /// Reads the settings as they are now, and from then on keeps their denied paths from every reader.
    pub fn configure(&self) -> Result<Config, ConfigError> {
        let config = Config::load(&self.home, self.original_root().path())?;
        let (mut in_force, denied) =
            (self.denied_paths.lock(), [config.denied_paths(), self.also_denied.clone()].concat());
        if *in_force != denied {
            let mut view = self.view.lock();
            let origin = self.original().map(|project| project.root.path().to_owned());
            self.root.deny(DeniedPaths::new(&denied, self.environment.get("HOME")).for_a_copy_of(origin));
            *view = View { watch: view.watch.take(), ..View::default() };
            self.buffers.lock().mark_all_changed();
            *in_force = denied;
        }
        Ok(config)
    }

    /// From now on, and where the system allows, a refresh scans only after something has happened.
    pub fn watch(&self) {
        let mut view = self.view.lock();
        view.watch = view.watch.take().or_else(Watch::start);
    }

    /// What the user has yet to be told, such as that an interrupted edit was rolled back.
    pub fn take_notices(&self) -> Vec<String> {
        self.data.notices.take()
    }

    pub(crate) fn notify(&self, notice: String) {
        self.data.notices.add(notice);
    }

    /// The buffers as they are now, over the disk as of the last [`Workspace::refresh`] or edit.
    pub fn snapshot(&self) -> Snapshot {
        self.catch_up_with_buffers(&mut self.view.lock())
    }

    /// The buffers and the disk as they are now. Costs one `stat` for each file, unless the disk is watched.
    pub fn refresh(&self) -> Snapshot {
        let mut view = self.view.lock();
        self.catch_up_with_disk(&mut view);
        self.catch_up_with_buffers(&mut view)
    }

    /// What the last scan could not list.
    pub(crate) fn scan_gaps(&self) -> Vec<Gap> {
        self.view.lock().scan_gaps.clone()
    }

    /// A refreshed snapshot, with what else its scan found.
    pub(crate) fn survey(&self) -> (Snapshot, Arc<Layout>) {
        let mut view = self.view.lock();
        (self.catch_up_with_disk(&mut view), view.layout.clone())
    }

    fn catch_up_with_disk(&self, view: &mut View) -> Snapshot {
        if let (Some(snapshot), Some(watch)) = (&view.snapshot, &mut view.watch)
            && !view.is_stale
            && let Some(touched) = watch.take_touched()
            && !snapshot.has_unwatched_change()
            && let Some(files) = look_again(&touched, snapshot, (&view.layout, &view.denied))
        {
            if files.is_empty() {
                return snapshot.clone();
            }
            // A task's record takes the same layout for the same disk.
            view.layout = Arc::new(view.layout.with_relisted(&files));
            return view.snapshot.insert(snapshot.relisted(files)).clone();
        }
        view.is_stale = false;
        view.watch.iter_mut().for_each(Watch::begin_scan);
        let found = scan(&self.root);
        // Once the system has run out of watches, ours are given back.
        view.watch.take_if(|watch| watch.follow(&found.layout.folders).is_err());
        (view.layout, view.scan_gaps, view.denied) = (Arc::new(found.layout), found.gaps, found.denied);
        let snapshot = match &view.snapshot {
            Some(earlier) => earlier.rescanned(found.files),
            None => Snapshot::of_disk(self.root.clone(), found.files),
        };
        view.snapshot.insert(snapshot).clone()
    }

    fn catch_up_with_buffers(&self, view: &mut View) -> Snapshot {
        let mut snapshot =
            view.snapshot.clone().filter(|_| !view.is_stale).unwrap_or_else(|| self.catch_up_with_disk(view));
        let changes = self.buffers.lock().take_changes();
        for (path, buffer) in changes {
            snapshot = match buffer.filter(|_| !self.root.denies(&path)) {
                Some(buffer) => snapshot.with_overlay(path, buffer.to_document()),
                None => snapshot.without_overlay(&path),
            };
        }
        view.snapshot.insert(snapshot).clone()
    }

    /// Refreshes, and gives the graph of that moment to ask. No lock is held while it works.
    pub fn questions(&self) -> Questions<'_> {
        self.settle_interrupted_edit();
        let mut view = self.view.lock();
        self.catch_up_with_disk(&mut view);
        self.questions_about(&mut view)
    }

    /// Like [`Workspace::questions`] with the disk as last scanned, for what is asked at every cursor move.
    pub fn quick_questions(&self) -> Questions<'_> {
        // A closed buffer uncovers a file that may have been saved since the scan.
        let has_closed = self.buffers.lock().take_has_closed();
        if has_closed { self.questions() } else { self.questions_about(&mut self.view.lock()) }
    }

    fn questions_about(&self, view: &mut View) -> Questions<'_> {
        let snapshot = self.catch_up_with_buffers(view);
        let graph = match &view.graph {
            Some(earlier) => {
                self.cache().forget_files_deleted_between(earlier.snapshot(), &snapshot);
                earlier.advance(snapshot.clone())
            }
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
        let unseen = view.denied.iter().filter(|path| graph.role(path).is_some()).map(|path| Gap {
            kind: GapKind::Skipped,
            path: path.to_string(),
            line: None,
            message: "`paths_deny` covers it".to_owned(),
        });
        let scan_gaps = view.scan_gaps.iter().cloned().chain(unseen).collect();
        Questions { workspace: self, snapshot, graph, scan_gaps, _asking: self.asking.clone() }
    }

    pub(crate) fn cache(&self) -> &Arc<GraphCache> {
        self.cache.get_or_init(|| Arc::new(GraphCache::new(self.home.cache_folder(), &self.root)))
    }

    pub(crate) fn indexes(&self) -> &Indexes {
        let folder = self.origin.as_ref().map_or(self.home.cache_folder(), |(_, scratch)| scratch);
        self.indexes.get_or_init(|| Indexes::new(folder, &self.root))
    }

    /// A plan that [`Questions::plan`] made, unless many have been made since.
    pub fn plan(&self, id: &str) -> Option<Arc<Plan>> {
        self.plans.lock().get(id)
    }

    pub(crate) fn keep_plan(&self, plan: Plan) -> Arc<Plan> {
        self.plans.lock().keep(plan)
    }
}

#[cfg(test)]
mod tests;
