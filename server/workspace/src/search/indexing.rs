//! Bringing the index of words up to a snapshot. It works on the files that have changed, and no others.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use purlin_protocol::graph::{Gap, GapKind};
use purlin_store::{ChunkRow, FileRow, StoreError, Stored};
use purlin_text::{Document, ReadError, RelPath};

use super::chunks::cut;
use super::words::{Speller, terms_of};
use super::{Query, Role, Search, may_hold_credentials, meaning};

const MAX_FILE_BYTES: usize = 2 << 20;
const BATCH_BYTES: usize = 2 << 20;
/// How long each file waits for the graph's questions to end. It is bounded so that a long one starves nothing.
const PAUSES: usize = 20;
const PAUSE: Duration = Duration::from_millis(5);

/// What the index holds of a snapshot.
#[derive(Default)]
pub(super) struct Standing {
    /// The editor's texts that the index lacks, which are never stored.
    pub unsaved: Vec<FileRow>,
    /// The files whose chunks are those of the snapshot.
    pub current: BTreeSet<RelPath>,
    /// How many there was no time for.
    pub left: usize,
    pub withheld: usize,
    pub gaps: Vec<Gap>,
}

impl Standing {
    fn note(&mut self, path: &RelPath, skipped: Option<String>) {
        match skipped {
            Some(message) => {
                self.gaps.push(Gap { kind: GapKind::Skipped, path: path.to_string(), line: None, message })
            }
            None => _ = self.current.insert(path.clone()),
        }
    }
}

impl Search<'_> {
    /// If time may run out, the files that `query` names go first.
    pub(super) fn catch_up(&self, query: &Query, workers: usize) -> Result<Standing, StoreError> {
        let (index, snapshot) = (&self.workspace().indexes().words, self.questions.snapshot());
        let (mut stored, mut standing, mut due) = (index.files()?, Standing::default(), Vec::new());
        let is_link: HashMap<_, _> =
            snapshot.listed().map(|it| (it.path(), it.own_stamp().is_none())).collect();
        for path in snapshot.paths() {
            let target = match is_link.get(path) {
                // It is ignored, and in the snapshot only because the editor has it open.
                None if snapshot.root().join(path).exists() => continue,
                Some(true) => snapshot.root().confine(path.as_str()).ok(),
                _ => None,
            };
            if target.iter().chain([path]).any(may_hold_credentials) {
                standing.withheld += 1;
                continue;
            }
            let stamp = snapshot.version(path).and_then(|version| version.fingerprint());
            match stored.remove(path.as_str()) {
                Some(known) if stamp.is_some() && known.stamp == stamp => standing.note(path, known.skipped),
                known => due.push((path, known)),
            }
        }
        index.write(&[], &Vec::from_iter(HashMap::into_keys(stored)))?;
        if self.deadline.is_some() {
            due.sort_by_cached_key(|(path, _)| {
                (query.found_in(path.as_str()) == 0, Role::of(path) != Role::Source)
            });
        }
        self.index(&due, workers, &mut standing)?;
        standing.gaps.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(standing)
    }

    /// The workers read and cut, while this thread writes.
    fn index(
        &self,
        due: &[(&RelPath, Option<Stored>)],
        workers: usize,
        standing: &mut Standing,
    ) -> Result<(), StoreError> {
        let (index, snapshot) = (&self.workspace().indexes().words, self.questions.snapshot());
        let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::sync_channel(64));
        standing.left = due.len();
        thread::scope(|scope| {
            for (sender, next) in std::iter::repeat_n((sender, &next), workers.min(due.len())) {
                scope.spawn(move || {
                    while let Some((path, known)) = due.get(next.fetch_add(1, Ordering::Relaxed))
                        && self.wait_for_turn()
                        && sender.send((*path, self.row(path, known.as_ref()))).is_ok()
                    {}
                });
            }
            let (mut batch, mut bytes) = (Vec::new(), 0);
            for (path, row) in receiver {
                standing.left -= 1;
                self.report(due.len() - standing.left, due.len());
                standing.note(
                    path,
                    row.as_ref().map_or_else(|it| Some(it.to_string()), |it| it.version.skipped.clone()),
                );
                match row {
                    Ok(row) if snapshot.version(path).is_some_and(|it| !it.is_on_disk()) => {
                        standing.unsaved.extend(row.chunks.is_some().then_some(row))
                    }
                    Ok(row) => {
                        bytes += row.chunks.iter().flatten().map(|chunk| chunk.body.len()).sum::<usize>();
                        batch.push(row);
                    }
                    Err(_) => {}
                }
                if bytes > BATCH_BYTES {
                    index.write(&std::mem::take(&mut batch), &[])?;
                    bytes = 0;
                }
            }
            index.write(&batch, &[])
        })
    }

    /// Gives way to the graph. False if the work is to stop.
    fn wait_for_turn(&self) -> bool {
        let (asking, searching) = (&self.workspace().asking, &self.workspace().indexes().searching);
        let is_graph_at_work = || Arc::strong_count(asking) > Arc::strong_count(searching);
        (0..PAUSES).take_while(|_| is_graph_at_work()).for_each(|_| thread::sleep(PAUSE));
        !self.must_stop()
    }

    fn row(&self, path: &RelPath, known: Option<&Stored>) -> Result<FileRow, ReadError> {
        let version = self.version(path)?;
        let document = version.read()?;
        let skipped = match document.body() {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("it is UTF-16; save it as UTF-8".to_owned()),
            _ if document.is_binary() => None,
            bytes => (bytes.len() > MAX_FILE_BYTES)
                .then(|| format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)),
        };
        let hash = document.hash().to_string();
        let chunks = known.is_none_or(|known| known.hash != hash).then(|| {
            if document.is_binary() || skipped.is_some() {
                Some(Vec::new())
            } else {
                self.chunks(path, &document)
            }
        });
        let cut_short =
            || ReadError::Io { path: path.clone(), reason: "the search was cancelled".to_owned() };
        Ok(FileRow {
            path: path.to_string(),
            version: Stored { stamp: version.fingerprint(), hash, skipped },
            place: terms_of(path.as_str()),
            chunks: chunks.map(|chunks| chunks.ok_or_else(cut_short)).transpose()?,
        })
    }

    /// `None` if the graph was stopped, since what a cancellation has cut short is never kept.
    fn chunks(&self, path: &RelPath, document: &Document) -> Option<Vec<ChunkRow>> {
        let extents = self.questions.graph().extents(path).ok()?;
        let (document, mut speller) = (self.redacted(document), Speller::default());
        let rows = cut(path, &document, &extents).into_iter().filter_map(|chunk| {
            let text = super::lines_of(&document, (chunk.first, chunk.last));
            let body = Some(speller.terms_of(text)).filter(|body| !body.is_empty())?;
            Some(ChunkRow {
                lines: (chunk.first, chunk.last),
                digest: meaning::digest(&meaning::gist(&chunk.name, text)),
                title: terms_of(&chunk.name),
                name: chunk.name,
                body,
            })
        });
        Some(rows.collect())
    }
}
