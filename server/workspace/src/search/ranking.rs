//! The order of results: by their words, and then together with the order by meaning.

use super::{Hit, Query, Role};

const NAME_WEIGHT: f64 = 0.6;
const PHRASE_WEIGHT: f64 = 0.5;
/// Reciprocal rank fusion gives each list's n-th place 1 / (n + this).
const FUSION_OFFSET: f64 = 5.0;

/// BM25 cannot tell a declaration of a name from its uses, or words in a row from words apart.
pub(super) fn by_words(hits: &mut [(Hit, f64)], text: &str, query: &Query) {
    let phrase = text.trim().to_lowercase();
    let wants_tests = query.found_in("test") > 0;
    for (hit, score) in hits.iter_mut() {
        let own_name = hit.name.rsplit('.').next().unwrap_or_default();
        let has_phrase = hit.text().to_lowercase().contains(&phrase);
        let role = match Role::of(&hit.path) {
            Role::Source => 1.0,
            Role::Test if wants_tests => 1.0,
            Role::Docs => 0.85,
            Role::Test | Role::Data => 0.7,
            Role::Generated => 0.5,
        };
        *score *= role * (1.0 + NAME_WEIGHT * query.covers(own_name) + PHRASE_WEIGHT * f64::from(has_phrase));
    }
    hits.sort_by(|a, b| b.1.total_cmp(&a.1));
}

/// The two kinds of score have no common scale, so only places count. A tie goes to words.
pub(super) fn fused(by_words: Vec<Hit>, by_meaning: Vec<Hit>) -> Vec<Hit> {
    let mut all: Vec<(Hit, f64)> = Vec::new();
    for (place, hit) in by_words.into_iter().enumerate().chain(by_meaning.into_iter().enumerate()) {
        let share = 1.0 / (place as f64 + FUSION_OFFSET);
        match all.iter_mut().find(|(known, _)| (&known.path, known.lines) == (&hit.path, hit.lines)) {
            Some((_, score)) => *score += share,
            None => all.push((hit, share)),
        }
    }
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all.into_iter().map(|(hit, _)| hit).collect()
}
