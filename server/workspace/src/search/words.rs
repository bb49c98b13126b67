//! Text as terms: `parseHTTPHeaders`, `parse_http_header` and "parsing an HTTP header" share theirs.

use std::collections::HashSet;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

const MAX_QUERY_WORDS: usize = 48;
/// A longer word is a hash or encoded data.
const MAX_WORD_BYTES: usize = 80;

#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "a", "about", "also", "am", "an", "and", "any", "are", "as", "at", "be", "been", "but", "by", "can", "could", "did",
    "do", "does", "for", "from", "had", "has", "have", "how", "i", "if", "in", "into", "is", "it", "its", "just", "me",
    "my", "of", "on", "or", "our", "please", "s", "should", "so", "t", "than", "that", "the", "their", "them", "then",
    "there", "these", "they", "this", "those", "to", "was", "we", "were", "what", "when", "where", "whether", "which",
    "who", "why", "will", "with", "would", "you", "your",
];

/// The terms of `text`, with spaces between them. A name gives each of its parts, and all of them as one.
pub fn terms_of(text: &str) -> String {
    Speller::default().terms_of(text)
}

/// A name as a reader would say it.
pub(super) fn spaced(name: &str) -> String {
    words(name).flat_map(parts).collect::<Vec<_>>().join(" ")
}

/// Remembers the words that it has met, which in one file are most of them.
#[derive(Default)]
pub(super) struct Speller<'a>(FxHashMap<&'a str, String>);

impl<'a> Speller<'a> {
    pub fn terms_of(&mut self, text: &'a str) -> String {
        let mut terms = String::with_capacity(text.len());
        for word in words(text) {
            terms += self.0.entry(word).or_insert_with(|| {
                let parts = parts(word);
                let whole = (parts.len() > 1).then(|| parts.concat());
                parts.iter().copied().chain(whole.as_deref()).map(|it| stem(it) + " ").collect()
            });
        }
        terms
    }
}

/// What is looked for.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// One for each distinct part of a word that says something.
    stems: Vec<String>,
    /// The names that it spells, each as one term.
    names: Vec<String>,
    /// Each two neighbouring words as one, since "file name" may be written `filename`.
    pairs: Vec<String>,
}

impl Query {
    /// A text of nothing but small words, such as `if`, is taken at its word.
    pub fn new(text: &str) -> Self {
        Some(Self::without(text, |_| false))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| Self::of(words(text)))
    }

    /// Leaves out the small words, and those that `is_noise` picks in lower case.
    pub fn without(text: &str, is_noise: impl Fn(&str) -> bool) -> Self {
        Self::of(words(text).filter(|word| {
            let word = word.to_lowercase();
            !STOP_WORDS.contains(&word.as_str()) && !is_noise(&word)
        }))
    }

    fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut seen = HashSet::new();
        let words: Vec<_> =
            words.filter(|word| seen.insert(*word)).take(MAX_QUERY_WORDS).map(parts).collect();
        let mut seen = HashSet::new();
        let mut new = |terms: Vec<String>| terms.into_iter().filter(|it| seen.insert(it.clone())).collect();
        Self {
            stems: new(words.iter().flatten().map(|part| stem(part)).collect()),
            names: new(words.iter().filter(|it| it.len() > 1).map(|it| stem(&it.concat())).collect()),
            pairs: new(words.windows(2).map(|it| stem(&it.concat().concat())).collect()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.stems.is_empty()
    }

    pub fn len(&self) -> usize {
        self.stems.len()
    }

    /// For an index of what [`terms_of`] gives.
    pub fn terms(&self) -> Vec<String> {
        [&self.stems[..], &self.names, &self.pairs].concat()
    }

    /// How many of its [`Self::len`] words `text` has.
    pub fn found_in(&self, text: &str) -> usize {
        let terms = terms_of(text);
        let terms: HashSet<_> = terms.split(' ').collect();
        self.stems.iter().filter(|stem| terms.contains(stem.as_str())).count()
    }

    /// How much of `name` it says, from 0 to 1. A part may be the start of a word, as `config` is.
    pub fn covers(&self, name: &str) -> f64 {
        let parts: Vec<_> = words(name).flat_map(parts).collect();
        let whole = stem(&parts.concat());
        if [&self.stems, &self.names, &self.pairs].iter().any(|terms| terms.contains(&whole)) {
            return 1.0;
        }
        let stems = parts.iter().filter(|part| !STOP_WORDS.contains(&part.to_lowercase().as_str()));
        let stems: Vec<_> = stems.map(|part| stem(part)).collect();
        let is_said = |part: &&String| {
            self.stems.iter().any(|it| it == *part || (part.len() > 2 && it.starts_with(*part)))
        };
        stems.iter().filter(is_said).count() as f64 / stems.len().max(1) as f64
    }
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into_owned()
}

/// Chinese and Japanese have no spaces, so each of their characters is a word.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_ideograph = |it: char| matches!(it, '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}');
    let runs = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    let pieces = runs.flat_map(move |run| run.split_inclusive(is_ideograph)).flat_map(move |piece| {
        let (before, ideograph) = piece.split_at(piece.trim_end_matches(is_ideograph).len());
        [before, ideograph]
    });
    pieces.map(|word| word.trim_matches('_')).filter(|word| (1..=MAX_WORD_BYTES).contains(&word.len()))
}

/// Cuts at underscores, before a capital that starts a word, and between letters and digits.
fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for run in word.split('_').filter(|run| !run.is_empty()) {
        let (letters, mut start) = (run.char_indices().collect::<Vec<_>>(), 0);
        for (index, pair) in letters.windows(2).enumerate() {
            let ((_, before), (at, this)) = (pair[0], pair[1]);
            // The `s` of `IDs` starts no word.
            let opens_word =
                letters.get(index + 2).is_some_and(|(next, it)| it.is_lowercase() && run[*next..] != *"s");
            if (this.is_uppercase() && (before.is_lowercase() || opens_word))
                || before.is_numeric() != this.is_numeric()
            {
                parts.push(&run[std::mem::replace(&mut start, at)..at]);
            }
        }
        parts.push(&run[start..]);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_the_same_terms_however_it_is_cased() {
        for name in ["parseHTTPHeader", "ParseHttpHeaders", "parse_http_header", "__PARSE_HTTP_HEADER"] {
            assert_eq!(terms_of(name), "pars http header parsehttphead ", "{name}");
        }
        assert_eq!(parts("userIDs"), ["user", "IDs"]);
        assert_eq!(parts("sha256Größe"), ["sha", "256", "Größe"]);
        assert_eq!(terms_of("x漢字y"), "x 漢 字 y ");
    }

    #[test]
    fn a_query_drops_small_words_unless_it_has_no_other() {
        assert_eq!(Query::new("where is the file name?").terms(), ["file", "name", "filenam"]);
        assert_eq!(Query::new("if").terms(), ["if"]);
        assert!(Query::new("\"*(^").is_empty());
        assert_eq!(Query::new("load the configuration").covers("loadConfigTwice_now"), 0.5);
    }
}
