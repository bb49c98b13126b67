//! The `@` words of a task, each of which names a file or a symbol: offering them, and reading them back.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use purlin_graph::{Declared, Roster, Selector};
use purlin_protocol::commands::Suggestion;
use purlin_protocol::failure::Failure;
use purlin_protocol::graph::Symbol;
use purlin_text::RelPath;

use super::Questions;
use crate::reports;

const MAX_SUGGESTIONS: usize = 50;
const CLOSING_PUNCTUATION: [char; 10] = [')', ']', '`', '"', '\'', ',', '.', ';', '?', '!'];

/// What an `@` word may become.
pub struct Offer {
    pub suggestions: Vec<Suggestion>,
    /// Some symbols are missing until [`Questions::fill_roster`] has run.
    pub is_partial: bool,
}

/// A symbol that an `@` word means, with the lines of its declaration.
pub struct Meaning {
    pub symbol: Symbol,
    pub lines: RangeInclusive<u32>,
}

/// The `@` words of `task`, without their marks and quotes. An address such as `a@b.c` is none.
pub fn mentions(task: &str) -> impl Iterator<Item = &str> {
    task.match_indices('@').filter_map(|(start, _)| {
        let (before, after) = (task[..start].chars().next_back(), &task[start + 1..]);
        before.is_none_or(|it| it.is_whitespace() || "([`\"'".contains(it)).then_some(())?;
        // No path is longer, and a word with many marks would be read once for each.
        let after = &after[..after.floor_char_boundary(4096)];
        let word = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?.0,
            None => {
                let word = after.split(char::is_whitespace).next()?;
                let word = word.trim_end_matches(|it| it == ':' || CLOSING_PUNCTUATION.contains(&it));
                word.strip_suffix("'s").or(word.strip_suffix('(')).unwrap_or(word)
            }
        };
        Some(word).filter(|word| !word.is_empty())
    })
}

fn marked(word: &str) -> String {
    let needs_quotes = word.contains(char::is_whitespace) || word.ends_with(CLOSING_PUNCTUATION);
    if needs_quotes { format!("@\"{word}\"") } else { format!("@{word}") }
}

/// How well a name answers what was typed. The best sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// It, or its last part, is just that.
    Exact,
    Start,
    StartOfLastPart,
    Inside,
    Scattered,
}

impl Fit {
    fn of(name: &str, last_part: &str, typed: &str) -> Self {
        let starts = |text: &str| text.get(..typed.len()).is_some_and(|it| it.eq_ignore_ascii_case(typed));
        match () {
            () if [name, last_part].iter().any(|it| it.eq_ignore_ascii_case(typed)) => Self::Exact,
            () if starts(name) => Self::Start,
            () if starts(last_part) => Self::StartOfLastPart,
            () if name.char_indices().any(|(index, _)| starts(&name[index..])) => Self::Inside,
            () => Self::Scattered,
        }
    }
}

/// A file, or a symbol in it.
struct Candidate<'a> {
    name: &'a str,
    path: &'a RelPath,
    symbol: Option<&'a Declared>,
}

impl Questions<'_> {
    /// `typed` is what follows the `@`.
    pub fn offer_mentions(&self, typed: &str) -> Result<Offer, Failure> {
        let typed = typed.trim_matches('"').trim_start_matches("./");
        let roster = if typed.is_empty() || typed.contains('/') {
            Roster::default()
        } else {
            self.graph.roster(&typed.replace("::", ".")).map_err(reports::failure)?
        };
        let files =
            self.snapshot.paths().iter().map(|path| Candidate { name: path.as_str(), path, symbol: None });
        let symbols =
            roster.symbols.iter().map(|&(path, it)| Candidate { name: &it.name, path, symbol: Some(it) });
        let suggest = |Candidate { name, path, symbol }| {
            let Some(Declared { kind, line, column, .. }) = symbol else {
                return Suggestion { word: marked(name), description: String::new() };
            };
            let kind = kind.as_str();
            if is_unique(name, &roster) {
                return Suggestion { word: marked(name), description: format!("{kind}, {path}:{line}") };
            }
            Suggestion {
                word: marked(&format!("{path}:{line}:{column}")),
                description: format!("{kind} {name}"),
            }
        };
        let suggestions = best(files.chain(symbols), &typed.replace("::", ".")).map(suggest).collect();
        Ok(Offer { suggestions, is_partial: roster.is_partial })
    }

    pub fn fill_roster(&self) -> Result<(), Failure> {
        self.graph.fill_roster().map_err(reports::failure)
    }

    /// The project's symbols that an `@` word may mean: none, for most words.
    pub fn meanings(&self, word: &str) -> Vec<Meaning> {
        let found = Selector::parse(word).and_then(|selector| self.graph.meanings(&selector));
        let meaning = |symbol: &purlin_graph::Symbol| {
            let document = self.snapshot.read(symbol.place.origin.in_project()?).ok()?;
            let lines = document.line_at(symbol.extent.start)..=symbol.end_line;
            Some(Meaning { symbol: reports::symbol(symbol), lines })
        };
        found.unwrap_or_default().iter().filter_map(meaning).collect()
    }
}

fn best<'a>(
    candidates: impl Iterator<Item = Candidate<'a>>,
    typed: &str,
) -> impl Iterator<Item = Candidate<'a>> {
    let pattern = Atom::new(typed, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
    let rank = |candidate: Candidate<'a>| {
        let Candidate { name, path, symbol } = candidate;
        let score = pattern.score(Utf32Str::new(name, &mut buffer), &mut matcher)?;
        let separator = if symbol.is_some() { '.' } else { '/' };
        let fit = Fit::of(name, name.rsplit(separator).next().unwrap_or(name), typed);
        let place = (path, symbol.map(|it| (it.line, it.column)));
        Some(((fit, Reverse(score), name.matches(separator).count(), name.len(), name, place), candidate))
    };
    let mut ranked: Vec<_> = candidates.filter_map(rank).collect();
    if ranked.len() > MAX_SUGGESTIONS {
        ranked.select_nth_unstable_by_key(MAX_SUGGESTIONS, |(rank, _)| *rank);
        ranked.truncate(MAX_SUGGESTIONS);
    }
    ranked.sort_unstable_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, candidate)| candidate)
}

/// Whether `name` would find one symbol. Any other that it would find contains it, and so is on the roster too.
fn is_unique(name: &str, roster: &Roster) -> bool {
    let is_found =
        |other: &str| other.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with('.'));
    let is_spellable =
        matches!(Selector::parse(name), Ok(Selector::Name { path, .. }) if path.join(".") == name);
    is_spellable && !roster.is_partial && roster.symbols.iter().filter(|it| is_found(&it.1.name)).count() == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_ends_before_the_punctuation_of_its_sentence() {
        let task = "@A.b's use (@c()), `@d`, @\"e f.go\" and @g.go:1:2: ask me@h.org @ once";
        assert_eq!(mentions(task).collect::<Vec<_>>(), ["A.b", "c", "d", "e f.go", "g.go:1:2"]);
    }
}
