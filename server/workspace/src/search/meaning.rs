//! Ranking chunks by what they mean. Each is embedded once, and known again by the hash of its text.

use std::collections::{HashMap, HashSet};

use purlin_store::Passage;
use purlin_text::{Document, RelPath, one_line};
use xxhash_rust::xxh3::xxh3_64;

use super::words::spaced;
use super::{Search, lines_of};

/// About what a small model reads of a text.
const GIST_BYTES: usize = 1000;
const BATCH: usize = 16;
/// Vectors of text that is gone are kept for other branches, until they are this many times the others.
const MAX_GARBAGE: usize = 3;

/// A model that turns texts into vectors.
pub trait Embedder: Send + Sync {
    /// Vectors are compared only with those of the same name.
    fn name(&self) -> &str;

    /// One vector for each text. It blocks. The error is a sentence for the user.
    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String>;
}

/// What is embedded of a chunk. Its path is no part of that, so that a file can move for free.
pub(super) fn gist(name: &str, text: &str) -> String {
    one_line(&format!("{} {}", spaced(name), one_line(text, 2 * GIST_BYTES)), GIST_BYTES)
}

pub(super) fn digest(gist: &str) -> u64 {
    xxh3_64(gist.as_bytes())
}

impl Search<'_> {
    /// `passages` with their likeness to `query` as their score, and a warning if some had to be left
    /// out. Those that are `urgent` are embedded first.
    pub(super) fn liken(
        &self,
        embedder: &dyn Embedder,
        query: &str,
        mut passages: Vec<Passage>,
        urgent: &[Passage],
        is_everything: bool,
    ) -> Result<(Vec<Passage>, Option<String>), String> {
        let (vectors, model) = (&self.workspace().indexes().vectors, embedder.name());
        let wanted = embed(embedder, &[one_line(&(self.aids.redact)(query), GIST_BYTES)])?.concat();
        let needed: HashSet<_> = passages.iter().map(|it| it.digest).collect();
        let (mut likeness, mut garbage) = (HashMap::new(), Vec::new());
        let visit = |digest, vector: &[u8]| match needed.contains(&digest) {
            true if vector.len() == wanted.len() => _ = likeness.insert(digest, cosine(vector, &wanted)),
            true => {}
            false => garbage.push((digest, None)),
        };
        vectors.for_each(model, visit).map_err(|error| error.to_string())?;
        if is_everything && garbage.len() > MAX_GARBAGE * needed.len() + 1000 {
            vectors.set(model, &garbage).map_err(|error| error.to_string())?;
        }

        let mut seen: HashSet<_> = likeness.keys().copied().collect();
        let missing: Vec<_> = urgent.iter().chain(&passages).filter(|it| seen.insert(it.digest)).collect();
        let (mut open, mut reason) = (None, "`purlin search` waits for them all".to_owned());
        for (number, batch) in missing.chunks(BATCH).enumerate().take_while(|_| !self.must_stop()) {
            self.report(number * BATCH, missing.len());
            let gists: Vec<_> = batch.iter().filter_map(|passage| self.gist_of(passage, &mut open)).collect();
            let Ok(made) = embed(embedder, &gists).map_err(|fault| reason = fault) else { break };
            let made = gists.iter().map(|gist| digest(gist)).zip(made);
            let made: Vec<_> = made.map(|(digest, vector)| (digest, Some(vector))).collect();
            vectors.set(model, &made).map_err(|error| error.to_string())?;
            likeness.extend(
                made.iter().filter_map(|(digest, it)| Some((*digest, cosine(it.as_ref()?, &wanted)))),
            );
        }
        let total = passages.len();
        passages.retain_mut(|it| likeness.get(&it.digest).map(|likeness| it.score = *likeness).is_some());
        passages.sort_by(|a, b| b.score.total_cmp(&a.score));
        let left = total - passages.len();
        Ok((passages, (left > 0).then(|| format!("{model} has yet to embed {left} chunks: {reason}"))))
    }

    /// `open` holds the last file, since a file's chunks come together.
    fn gist_of(&self, passage: &Passage, open: &mut Option<(String, Document)>) -> Option<String> {
        if open.as_ref().is_none_or(|(path, _)| *path != passage.path) {
            let document = self.version(&RelPath::new(&passage.path)).and_then(|it| it.read()).ok()?;
            *open = Some((passage.path.clone(), self.redacted(&document)));
        }
        open.as_ref().map(|(_, document)| gist(&passage.name, lines_of(document, passage.lines)))
    }
}

/// A byte for each dimension is enough to rank by, and a quarter of the size.
fn embed(embedder: &dyn Embedder, texts: &[String]) -> Result<Vec<Vec<u8>>, String> {
    let quantised = |vector: Vec<f32>| {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, it| largest.max(it.abs()));
        vector.iter().map(|it| ((it / largest * 127.0).round() as i8).cast_unsigned()).collect()
    };
    if texts.is_empty() {
        Ok(Vec::new())
    } else {
        Ok(embedder.embed(texts)?.into_iter().map(quantised).collect())
    }
}

fn cosine(one: &[u8], other: &[u8]) -> f64 {
    let dot = |a: &[u8], b: &[u8]| {
        a.iter().zip(b).map(|(a, b)| i64::from(a.cast_signed()) * i64::from(b.cast_signed())).sum::<i64>()
            as f64
    };
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(1.0)
}
