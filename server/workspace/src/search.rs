//! Finding the chunks of the project's text that best match some words.
//!
//! The index is built only when somebody searches, and follows the snapshot that they search. It never
//! holds a denied file, a file of credentials, a secret that redaction finds, or an editor's unsaved text.

mod chunks;
mod indexing;
mod kinds;
mod meaning;
mod ranking;
mod words;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexing::Standing;
pub use kinds::{Role, may_hold_credentials};
pub use meaning::Embedder;
use parking_lot::Mutex;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::graph::Coverage;
use purlin_store::{Passage, StoreError, TextIndex, Vectors};
use purlin_text::{Document, FileVersion, ReadError, RelPath, Root};
pub use words::{Query, terms_of};

use crate::{Questions, Workspace};

const MAX_QUERY_BYTES: usize = 10_000;
const MAX_RESULTS: u32 = 100;
/// How many of the index's best are ranked again with their text at hand.
const CANDIDATES: u32 = 150;

pub(crate) struct Indexes {
    words: TextIndex,
    vectors: Vectors,
    /// Each search at work holds a clone.
    searching: Arc<()>,
    /// Held while `words` is brought up to date for a worktree, so that several do that work once.
    handing_down: Mutex<()>,
}

impl Indexes {
    pub(crate) fn new(cache_folder: &Path, root: &Root) -> Self {
        let (project, version) = crate::cache::keys(root);
        Self {
            words: TextIndex::new(&cache_folder.join("search"), project, version),
            vectors: Vectors::new(&cache_folder.join("embeddings"), project),
            searching: Arc::default(),
            handing_down: Mutex::default(),
        }
    }
}

/// What a search needs from the crates above this one.
#[derive(Clone)]
pub struct SearchAids {
    /// Takes the secrets out of a file's text, and leaves its lines where they are.
    pub redact: Arc<dyn Fn(&str) -> String + Send + Sync>,
    pub embedder: Option<Arc<dyn Embedder>>,
}

pub struct SearchRequest<'a> {
    pub text: &'a str,
    /// The words of `text` that count.
    pub query: Query,
    /// A file or a folder. The empty path is the root.
    pub under: RelPath,
    pub limit: u32,
    /// After this long, what has been indexed is searched and the rest is said to be missing.
    pub patience: Option<Duration>,
}

#[derive(Clone)]
pub struct Hit {
    pub path: RelPath,
    pub lines: (u32, u32),
    /// Of the declaration or the heading. It may be empty.
    pub name: String,
    /// The whole file, with its secrets until [`Findings::redacted`].
    pub document: Arc<Document>,
}

impl Hit {
    pub fn text(&self) -> &str {
        lines_of(&self.document, self.lines)
    }

    /// The first of its lines that have the most of `query`.
    pub fn focus(&self, query: &Query) -> u32 {
        let found = |line: &u32| query.found_in(self.document.line(*line).unwrap_or_default());
        (self.lines.0..=self.lines.1).rev().max_by_key(found).unwrap_or(self.lines.0)
    }
}

#[derive(Default)]
pub struct Findings {
    /// The best first.
    pub hits: Vec<Hit>,
    /// The model whose embeddings took part.
    pub embeddings: Option<String>,
    /// How many files may hold credentials.
    pub withheld: usize,
    /// How many there was no time to index.
    pub unindexed: usize,
    pub coverage: Coverage,
    pub warnings: Vec<String>,
}

impl Findings {
    /// Each file is redacted once, and whole, so that no cut can show part of a secret.
    pub fn redacted(mut self, redact: impl Fn(&str) -> String) -> Self {
        let mut done = HashMap::new();
        for Hit { path, document, .. } in &mut self.hits {
            let redacted =
                done.entry(path.clone()).or_insert_with(|| Document::new(redact(document.text())).into());
            *document = Arc::clone(redacted);
        }
        self
    }
}

/// One search at work.
struct Search<'a> {
    questions: &'a Questions<'a>,
    aids: &'a SearchAids,
    deadline: Option<Instant>,
    /// Nobody waits for it, so it ends when another begins.
    is_idle_work: bool,
    _searching: Arc<()>,
}

impl Questions<'_> {
    pub fn search(&self, request: &SearchRequest<'_>, aids: &SearchAids) -> Result<Findings, Failure> {
        let SearchRequest { text, under, limit, .. } = request;
        let fault = match text.trim().len() {
            0 => Some("the query is empty".to_owned()),
            length if length > MAX_QUERY_BYTES => {
                Some(format!("a query has at most {MAX_QUERY_BYTES} bytes"))
            }
            _ if !(1..=MAX_RESULTS).contains(limit) => Some(format!("ask for 1 to {MAX_RESULTS} results")),
            _ if !self.snapshot.contains(under) && !self.snapshot.root().join(under).exists() => {
                Some(format!("{under} does not exist"))
            }
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(usage(fault)))?;
        let deadline = request.patience.map(|it| Instant::now() + it);
        self.workspace.inherit_index(request, aids);
        let search = Search { deadline, ..Search::new(self, aids) };
        // An index that cannot be used has been replaced by the time that its error is seen.
        search.find(request).or_else(|_| search.find(request)).map_err(refused)
    }
}

impl Workspace {
    /// A worktree starts with its project's index, and so cuts only the files that differ. Half of the request's
    /// patience goes to completing that index first, since it outlasts the worktree.
    fn inherit_index(&self, request: &SearchRequest<'_>, aids: &SearchAids) {
        let words = &self.indexes().words;
        let Some(project) = self.original().filter(|_| words.is_unmade()) else { return };
        let deadline = request.patience.map(|it| Instant::now() + it / 2);
        if let Some(_turn) = deadline.and_then(|it| project.indexes().handing_down.try_lock_until(it)) {
            let questions = project.quick_questions();
            let standing =
                Search { deadline, ..Search::new(&questions, aids) }.catch_up(&request.query, cores());
            if standing.is_ok_and(|it| it.left > 0) {
                project.index_text_meanwhile(aids.clone());
            }
        }
        words.start_from(&project.indexes().words);
    }

    /// Indexes what a search had no time for, on one core, until the next search.
    pub fn index_text_meanwhile(self: &Arc<Self>, aids: SearchAids) {
        let workspace = self.clone();
        std::thread::spawn(move || {
            let questions = workspace.quick_questions();
            // The next search meets the same fault, and says so.
            let _ = Search { is_idle_work: true, ..Search::new(&questions, &aids) }
                .catch_up(&Query::default(), 1);
        });
    }
}

impl<'a> Search<'a> {
    fn new(questions: &'a Questions<'a>, aids: &'a SearchAids) -> Self {
        let searching = questions.workspace.indexes().searching.clone();
        Self { questions, aids, deadline: None, is_idle_work: false, _searching: searching }
    }

    fn find(&self, request: &SearchRequest<'_>) -> Result<Findings, StoreError> {
        let (index, under) = (&self.workspace().indexes().words, request.under.as_str());
        let standing = self.catch_up(&request.query, cores())?;
        let is_current = |it: &Passage| standing.current.contains(&RelPath::new(&it.path));
        let mut best = index.best(&standing.unsaved, under, &request.query.terms(), CANDIDATES)?;
        best.retain(is_current);
        let mut scored = self.with_texts(&best);
        ranking::by_words(&mut scored, request.text, &request.query);
        let mut findings =
            Findings { hits: scored.into_iter().map(|(hit, _)| hit).collect(), ..self.account(&standing) };

        if let Some(embedder) = &self.aids.embedder {
            let mut all = index.all(&standing.unsaved, under)?;
            all.retain(is_current);
            let (model, is_everything) = (embedder.name(), under.is_empty() && standing.left == 0);
            match self.liken(&**embedder, request.text, all, &best, is_everything) {
                Ok((mut alike, warning)) => {
                    alike.truncate(MAX_RESULTS as usize);
                    let alike = self.with_texts(&alike).into_iter().map(|(hit, _)| hit).collect();
                    findings.hits = ranking::fused(findings.hits, alike);
                    findings.embeddings = Some(model.to_owned());
                    findings.warnings.extend(warning);
                }
                Err(reason) => findings.warnings.push(format!(
                    "the search went by words alone, without the embeddings of {model}: {reason}"
                )),
            }
        }
        findings.hits.truncate(request.limit as usize);
        Ok(findings)
    }

    fn account(&self, Standing { current, left, withheld, gaps, .. }: &Standing) -> Findings {
        let unfinished =
            format!("{left} files are not indexed for search yet; `purlin search` waits for them all");
        Findings {
            withheld: *withheld,
            unindexed: *left,
            coverage: Coverage {
                files: current.len(),
                gaps: [&self.workspace().scan_gaps()[..], gaps].concat(),
            },
            warnings: Vec::from_iter((*left > 0).then_some(unfinished)),
            ..Findings::default()
        }
    }

    /// Each with its score.
    fn with_texts(&self, passages: &[Passage]) -> Vec<(Hit, f64)> {
        let mut documents = HashMap::new();
        let hit = |Passage { path, lines, name, score, .. }: &Passage| {
            let path = RelPath::new(path);
            let read = || self.version(&path).and_then(|version| version.read()).ok();
            let document = documents.entry(path.clone()).or_insert_with(read).clone()?;
            Some((Hit { path, lines: *lines, name: name.clone(), document }, *score))
        };
        passages.iter().filter_map(hit).collect()
    }

    /// The graph keeps its own files in memory in any case. The others are let go of.
    fn version(&self, path: &RelPath) -> Result<FileVersion, ReadError> {
        let version =
            self.questions.snapshot().version(path).ok_or_else(|| ReadError::NotFound(path.clone()))?;
        Ok(if self.questions.graph().covers(path) { version } else { version.detached() })
    }

    fn redacted(&self, document: &Document) -> Document {
        Document::new((self.aids.redact)(document.text()))
    }

    fn workspace(&self) -> &Workspace {
        self.questions.workspace
    }

    fn must_stop(&self) -> bool {
        // The workspace holds one, and this search another.
        let has_company = Arc::strong_count(&self.workspace().indexes().searching) > 2;
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
            || self.questions.graph().watcher().is_some_and(|watcher| watcher.is_cancelled())
            || (self.is_idle_work && has_company)
    }

    fn report(&self, done: usize, total: usize) {
        self.questions.graph().watcher().into_iter().for_each(|watcher| watcher.progress(done, total));
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn lines_of(document: &Document, (first, last): (u32, u32)) -> &str {
    let ends = document.line_range(first).zip(document.line_range(last));
    ends.map_or("", |(first, last)| &document.text()[first.start..last.end])
}
