//! The graph of one snapshot, and how a query runs on it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use purlin_text::{RelPath, Snapshot, batches};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::source_file::UTF16_ADVICE;
use crate::usage::Usage;
use crate::{Binder, FileRole, Gap, Language, Project, QueryError, SourceFile, Sources, Store};

/// Room for the deepest tree that is lowered, on top of the deepest chain that is bound. Only the
/// pages that are touched take memory.
const STACK_BYTES: usize = 256 << 20;

/// How much source a whole-graph question works on at a time. Facts take some twenty times as much.
const BATCH_BYTES: usize = 1 << 20;

/// Whoever waits for a query.
pub trait Watcher: Send + Sync {
    /// Counts files.
    fn progress(&self, done: usize, total: usize);
    fn is_cancelled(&self) -> bool;
}

/// Immutable, and cheap to clone. Making one reads no file.
#[derive(Clone)]
pub struct Graph {
    sources: Arc<Sources>,
    /// One per language, built when a query first needs it.
    projects: Arc<[OnceLock<Arc<dyn Project>>]>,
    /// Built when a question about the whole graph first needs it.
    pub(crate) usage: Arc<OnceLock<Usage>>,
    /// The files that the latest [`Self::on_trial`] changed.
    tried: Arc<Mutex<Vec<Arc<SourceFile>>>>,
    pool: Arc<OnceLock<Option<ThreadPool>>>,
    watcher: Option<Arc<dyn Watcher>>,
}

impl Graph {
    /// `variables` is the environment, from which languages learn where outside code is installed.
    pub fn new(
        snapshot: Snapshot,
        languages: Vec<Arc<dyn Language>>,
        variables: BTreeMap<String, String>,
    ) -> Self {
        Self::with_store(snapshot, languages, variables, None)
    }

    /// A graph that keeps its work in `store`, and picks up what is there.
    pub fn with_store(
        snapshot: Snapshot,
        languages: Vec<Arc<dyn Language>>,
        variables: BTreeMap<String, String>,
        store: Option<Arc<dyn Store>>,
    ) -> Self {
        let sources = Sources::new(snapshot, languages, variables, store);
        Self {
            projects: no_projects(&sources),
            sources: Arc::new(sources),
            usage: Arc::default(),
            tried: Arc::default(),
            pool: Arc::default(),
            watcher: None,
        }
    }

    /// The graph of a later snapshot. It keeps the facts of every file that did not change.
    pub fn advance(&self, snapshot: Snapshot) -> Self {
        self.advance_with(snapshot, |_, _| {})
    }

    /// The graph of a snapshot with edits that are only being tried. A plan is made again after a keystroke, and
    /// then tries the same text in most of its files, which are not parsed again.
    pub(crate) fn on_trial(&self, snapshot: Snapshot) -> Self {
        self.advance_with(snapshot, |sources, changed| {
            let mut tried = self.tried.lock();
            sources.adopt(&tried);
            *tried = changed.iter().filter_map(|path| sources.shared(path)).collect();
        })
    }

    fn advance_with(&self, snapshot: Snapshot, adjust: impl FnOnce(&mut Sources, &[RelPath])) -> Self {
        let changed = snapshot.changes_since(self.snapshot());
        let (mut sources, layout_changed) = self.sources.advance(snapshot, &changed);
        adjust(&mut sources, &changed);
        let projects = if layout_changed { no_projects(&sources) } else { self.projects.clone() };
        let usage = if changed.is_empty() { self.usage.clone() } else { Arc::default() };
        Self { sources: Arc::new(sources), projects, usage, ..self.clone() }
    }

    /// The same graph on threads of its own, which leave half of the cores to other queries.
    pub fn in_background(&self) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
        Self { pool: Arc::new(OnceLock::from(thread_pool(threads))), ..self.clone() }
    }

    /// The same graph, whose queries report to `watcher` and stop when it cancels.
    pub fn watched_by(&self, watcher: Arc<dyn Watcher>) -> Self {
        Self { watcher: Some(watcher), ..self.clone() }
    }

    pub fn watcher(&self) -> Option<&dyn Watcher> {
        self.watcher.as_deref()
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.sources.snapshot()
    }

    /// Whether this is a source file of the project in a language that the graph knows.
    pub fn covers(&self, path: &RelPath) -> bool {
        self.sources.project_file(path).is_some()
    }

    /// What a file at this path is to the graph, whether or not there is one.
    pub fn role(&self, path: &RelPath) -> Option<FileRole> {
        self.sources.claim(path.as_str()).map(|(_, role)| role)
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.sources
    }

    pub(crate) fn project(&self, language: usize) -> &dyn Project {
        self.projects[language]
            .get_or_init(|| self.sources.languages()[language].project(&self.sources))
            .as_ref()
    }

    /// The manifests that the languages of these files could not understand.
    pub(crate) fn manifest_gaps(&self, files: &[&SourceFile]) -> Vec<Gap> {
        let is_used = |language: &usize| files.iter().any(|file| file.language_index() == *language);
        // A parser would only say that it cannot make out the first character.
        let explained = |gap: Gap| match self.snapshot().read(&gap.path) {
            Ok(document) if document.is_utf16() => {
                Gap { line: None, message: UTF16_ADVICE.to_owned(), ..gap }
            }
            _ => gap,
        };
        let gaps =
            (0..self.projects.len()).filter(is_used).flat_map(|language| self.project(language).gaps());
        gaps.map(explained).collect()
    }

    pub(crate) fn source_file(&self, path: &RelPath) -> Result<&SourceFile, QueryError> {
        let refusal =
            |reason: &str| QueryError::NotInGraph { path: path.to_string(), reason: reason.to_owned() };
        match self.sources.project_file(path) {
            Some(file) => file.skip_reason().map_or(Ok(file), |reason| Err(refusal(reason))),
            None if self.snapshot().contains(path) => {
                Err(refusal("it is not source code in a supported language"))
            }
            None => Err(refusal("there is no such file, or it is ignored")),
        }
    }

    pub(crate) fn check_cancelled(&self) -> Result<(), QueryError> {
        match &self.watcher {
            Some(watcher) if watcher.is_cancelled() => Err(QueryError::Cancelled),
            _ => Ok(()),
        }
    }

    /// Runs a query with a fresh binder, on a thread whose stack is deep enough.
    pub(crate) fn query<'g, T: Send>(
        &'g self,
        query: impl FnOnce(&Binder<'g>) -> Result<T, QueryError> + Send,
    ) -> Result<T, QueryError> {
        let run = || query(&Binder::new(self));
        let answer = match self.pool.get_or_init(|| thread_pool(0)) {
            Some(pool) => pool.install(run),
            None => return Err(QueryError::NoThreads),
        };
        self.check_cancelled()?;
        answer
    }

    /// Like [`Self::for_each_file`], in bounded memory: a large project is taken in batches, and the
    /// facts of each batch are dropped after it.
    pub(crate) fn sweep<T: Send>(
        &self,
        files: &[&SourceFile],
        work: impl for<'g> Fn(&Binder<'g>, &'g SourceFile) -> T + Sync,
    ) -> Result<Vec<T>, QueryError> {
        let batches = batches(files, BATCH_BYTES, |file| file.length());
        let mut results = Vec::with_capacity(files.len());
        for batch in &batches {
            let sources =
                if batches.len() == 1 { self.sources.clone() } else { Arc::new(self.sources.unlowered()) };
            let graph = Self { sources, ..self.clone() };
            let twins =
                batch.iter().filter_map(|file| graph.sources.project_file(file.origin().in_project()?));
            let twins: Vec<_> = twins.collect();
            results.extend(graph.work_on(&twins, (results.len(), files.len()), &work)?);
        }
        Ok(results)
    }

    /// Works on files in parallel and reports the progress. Results keep the files' order.
    pub(crate) fn for_each_file<'g, T: Send>(
        &'g self,
        files: &[&'g SourceFile],
        work: impl Fn(&Binder<'g>, &'g SourceFile) -> T + Sync,
    ) -> Result<Vec<T>, QueryError> {
        self.work_on(files, (0, files.len()), work)
    }

    fn work_on<'g, T: Send>(
        &'g self,
        files: &[&'g SourceFile],
        (done, total): (usize, usize),
        work: impl Fn(&Binder<'g>, &'g SourceFile) -> T + Sync,
    ) -> Result<Vec<T>, QueryError> {
        let done = AtomicUsize::new(done);
        // A binder for each few files of a folder: they ask the same questions, and the answers do not
        // depend on how the work was shared out.
        let in_folder = |folder: &[&'g SourceFile]| {
            let binder = Binder::new(self);
            let in_file = |file: &&'g SourceFile| {
                self.check_cancelled()?;
                let result = work(&binder, file);
                if let Some(watcher) = &self.watcher {
                    watcher.progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                }
                Ok(result)
            };
            folder.iter().map(in_file).collect::<Result<Vec<_>, _>>()
        };
        let folders: Vec<_> =
            files.chunk_by(|a, b| a.folder() == b.folder()).flat_map(|it| it.chunks(16)).collect();
        let results: Vec<_> =
            folders.into_par_iter().with_max_len(1).map(in_folder).collect::<Result<_, _>>()?;
        Ok(results.into_iter().flatten().collect())
    }
}

/// With 0 threads, it has one for each core.
fn thread_pool(threads: usize) -> Option<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok()
}

fn no_projects(sources: &Sources) -> Arc<[OnceLock<Arc<dyn Project>>]> {
    sources.languages().iter().map(|_| OnceLock::new()).collect()
}
