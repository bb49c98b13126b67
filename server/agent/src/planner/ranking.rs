//! Choosing among the notes and the chunks of source that a search gives.

use std::collections::HashSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use purlin_extensions::is_in_a_skill;
use purlin_protocol::context::{Candidate, Score};
use purlin_protocol::memory::Note;
use purlin_text::{RelPath, head};
use purlin_tools::{numbered_lines, recalled};
use purlin_workspace::{Hit, Query, Role, SearchRequest, why_stale};

use super::{Planner, Portion};

const NOTES_CONSIDERED: u32 = 12;
const CHUNKS_CONSIDERED: u32 = 24;
const MOST_TAKEN: usize = 6;
/// What scores less than this much of the best is left for the model to ask for.
const FAIR_SHARE: f64 = 0.65;
/// A long task has many words that no one place could have.
const TELLING_WORDS: usize = 8;
const QUERY_BYTES: usize = 2000;
/// A task does not wait longer for the index. The rest is built while the model thinks.
const PATIENCE: Duration = Duration::from_secs(2);

/// A candidate with its text, and with what rules it out whatever its score.
type Contender = (Candidate, String, Option<String>);

impl Planner {
    pub(super) fn recall(&self, query: &Query, share: &mut Portion) {
        let found = self.workspace.notes().for_a_task(query, NOTES_CONSIDERED);
        let (mut notes, standing) = found.unwrap_or_else(|failure| {
            share.plan.warnings.push(format!("the task goes without your notes: {}", failure.message));
            Default::default()
        });
        notes.retain(|note| !standing.contains(note));
        let name = |note: &Note| format!("note {}, {}", note.id, note.title);
        let contender = |(place, note): (usize, &Note)| {
            let found = query.found_in(&format!("{} {}", note.title, note.text));
            let saved = UNIX_EPOCH + Duration::from_millis(note.time.unsigned_abs());
            let provenance = if !note.by_model {
                1.0
            } else if note.sources.is_empty() {
                0.4
            } else {
                0.8
            };
            let score = score(
                overlap(found, query),
                place,
                if note.global { 0.8 } else { 1.0 },
                recency(saved),
                provenance,
            );
            let obstacle = note.stale.then(|| {
                format!(
                    "it is stale: {}. If it still holds, run `purlin memory refresh {}`",
                    why_stale(note),
                    note.id
                )
            });
            let reason = format!("it has {found} of the task's {} words", query.len());
            (
                Candidate { name: name(note), score: Some(score), reason, ..Candidate::default() },
                recalled(note),
                obstacle,
            )
        };
        choose(notes.iter().enumerate().map(contender).collect(), share);
        for note in standing.iter().take(NOTES_CONSIDERED as usize) {
            let reason = "a short global note goes with every task".to_owned();
            share.offer(Candidate { name: name(note), reason, ..Candidate::default() }, recalled(note), None);
        }
    }

    pub(super) fn retrieve(&self, query: &Query, changed: &HashSet<String>, share: &mut Portion) {
        let request = SearchRequest {
            text: head(self.task.trim(), QUERY_BYTES),
            query: query.clone(),
            under: RelPath::new(""),
            limit: CHUNKS_CONSIDERED,
            patience: Some(PATIENCE),
        };
        let found = self.workspace.questions().search(&request, &self.search);
        let found = match found {
            Ok(found) => found.redacted(|text| self.redactor.redact(text)),
            Err(failure) => {
                return share.plan.warnings.push(format!("no source was retrieved: {}", failure.message));
            }
        };
        if found.unindexed > 0 {
            self.workspace.index_text_meanwhile(self.search.clone());
        }
        if found.hits.is_empty() {
            share.plan.pass_over(share.part, "everything", "no file has the task's words");
        }
        let open = self.workspace.open_buffers();
        let contender = |(place, hit): (usize, &Hit)| {
            let Hit { path, lines: (first, last), name, document } = hit;
            let words = query.found_in(&format!("{path} {name} {}", hit.text()));
            let own_name = name.rsplit('.').next().unwrap_or_default();
            // In a longer task, one plain word is a name only by chance.
            let is_spelled = own_name.contains(|it: char| it.is_uppercase() || it == '_')
                && self.task.rfind(own_name).is_some_and(|at| at > 0);
            let is_named = query.covers(own_name) >= 0.5 && (words > 1 || query.len() <= 3 || is_spelled);
            let is_alike = found.embeddings.is_some() && place < 3;
            let (provenance, origin) = match () {
                () if open.contains(path) => (1.0, ", and is open in your editor"),
                () if self.had.familiar.contains(path.as_str()) => {
                    (0.8, ", and an earlier task used its file")
                }
                () if changed.contains(path.as_str()) => (0.5, ", and has uncommitted changes"),
                () => (0.3, ""),
            };
            let modified = self.workspace.root().join(path).metadata().and_then(|it| it.modified());
            let recency = if changed.contains(path.as_str()) { 1.0 } else { modified.map_or(1.0, recency) };
            let score =
                score(overlap(words, query), place, suitability(Role::of(path), query), recency, provenance);
            let has = format!("{words} of the task's {} words", query.len());
            let lines = numbered_lines(document, hit.lines);
            let obstacle = self.had.would_repeat(path, &lines).or_else(|| match () {
                () if is_in_a_skill(path) => Some("a skill is read only when it is activated".to_owned()),
                () if path.as_str().starts_with(".purlin/") => {
                    Some("it is one of Purlin's settings".to_owned())
                }
                () if is_named || is_alike || (words >= query.len().min(2) && score.overlap >= 1.0 / 3.0) => {
                    None
                }
                () => Some(format!("it has only {has}")),
            });
            let place_name = format!("{path}:{first}-{last} {name}").trim_end().to_owned();
            let text = format!("{path}:{first}-{last}\n{lines}");
            let reason = format!("it is result {} of the search, has {has}{origin}", place + 1);
            (
                Candidate {
                    name: place_name,
                    path: Some(path.to_string()),
                    score: Some(score),
                    reason,
                    ..Candidate::default()
                },
                text,
                obstacle,
            )
        };
        choose(found.hits.iter().enumerate().map(contender).collect(), share);
        share.plan.warnings.extend(found.warnings.iter().cloned());
    }
}

fn choose(mut contenders: Vec<Contender>, share: &mut Portion) {
    let total = |it: &Contender| it.0.score.as_ref().map_or(0.0, |score| score.total);
    contenders.sort_by(|a, b| total(b).total_cmp(&total(a)));
    let (best, before) =
        (contenders.iter().find(|it| it.2.is_none()).map_or(0.0, total), share.plan.pieces.len());
    for contender in contenders {
        let outranked = match share.plan.pieces.len() - before {
            MOST_TAKEN.. => Some(format!("only the best {MOST_TAKEN} are taken")),
            _ => (total(&contender) < FAIR_SHARE * best).then(|| "it scores well below the best".to_owned()),
        };
        share.offer(contender.0, contender.1, contender.2.or(outranked));
    }
}

fn score(overlap: f64, place: usize, role: f64, recency: f64, provenance: f64) -> Score {
    let retrieval = 3.0 / (3.0 + place as f64);
    let total = 0.35 * overlap + 0.35 * retrieval + 0.1 * (role + recency + provenance);
    let [total, overlap, retrieval, recency] =
        [total, overlap, retrieval, recency].map(|it| (it * 1000.0).ceil() / 1000.0);
    Score { total, overlap, retrieval, role, recency, provenance }
}

fn overlap(found: usize, query: &Query) -> f64 {
    (found as f64 / query.len().min(TELLING_WORDS) as f64).min(1.0)
}

/// It halves in a week.
fn recency(time: SystemTime) -> f64 {
    let days = time.elapsed().unwrap_or_default().as_secs() / 86_400;
    0.5_f64.powf(days as f64 / 7.0)
}

fn suitability(role: Role, query: &Query) -> f64 {
    let is_about = |words: &str| query.found_in(words) > 0;
    match role {
        Role::Source => 1.0,
        Role::Test if is_about("test spec") => 1.0,
        Role::Docs if is_about("docs documentation readme manual guide") => 1.0,
        Role::Data if is_about("config configuration settings dependency") => 1.0,
        Role::Docs => 0.6,
        Role::Test | Role::Data => 0.4,
        Role::Generated => 0.0,
    }
}
