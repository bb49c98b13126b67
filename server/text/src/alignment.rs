//! Following the words of one text into a later version of it.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this long the alignment stays sound, but takes more of the text for rewritten.
const PATIENCE: Duration = Duration::from_secs(2);

/// What became of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It now starts at this offset.
    Kept(usize),
    /// Another word has taken its place, at this offset.
    Replaced(usize),
    Gone,
}

/// Lines are matched first, and then the words of the lines that differ. White space never counts.
#[derive(Debug, Default)]
pub struct Alignment {
    /// Stretches of the old text, in order, each with the fate of its first byte.
    stretches: Vec<(Range<usize>, Fate)>,
    changed: Vec<Range<usize>>,
}

impl Alignment {
    pub fn new(before: &str, after: &str) -> Self {
        let mut alignment = Self::default();
        let deadline = Some(Instant::now() + PATIENCE);
        let [old, new] = [before, after].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
        let mut operations = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
        operations
            .retain(|it| it.tag() != DiffTag::Equal || old[it.old_range()].iter().any(|it| !it.is_empty()));
        for group in operations.chunk_by(|a, b| a.tag() != DiffTag::Equal && b.tag() != DiffTag::Equal) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let ours = &old[first.old_range().start..last.old_range().end.max(first.old_range().start)];
            let theirs = &new[first.new_range().start..last.new_range().end.max(first.new_range().start)];
            if first.tag() == DiffTag::Equal {
                alignment.pair(before, after, ours, theirs);
                continue;
            }
            let following =
                new.get(first.new_range().start).map_or(after.len(), |it| range_in(after, it).start);
            alignment.changed.push(following..theirs.last().map_or(following, |it| range_in(after, it).end));
            let [ours, theirs] =
                [ours, theirs].map(|lines| lines.iter().flat_map(|it| words(it)).collect::<Vec<_>>());
            for operation in capture_diff_slices_deadline(Algorithm::Myers, &ours, &theirs, deadline) {
                let (ours, theirs) = (&ours[operation.old_range()], &theirs[operation.new_range()]);
                if ours.len() == theirs.len() {
                    alignment.pair(before, after, ours, theirs);
                }
            }
        }
        alignment
    }

    fn pair(&mut self, before: &str, after: &str, ours: &[&str], theirs: &[&str]) {
        for (old, new) in ours.iter().zip(theirs) {
            let fate = if old == new { Fate::Kept } else { Fate::Replaced };
            // A `$` is a letter of some languages' names, and stands before those of others.
            let bare = old.strip_prefix('$').zip(new.strip_prefix('$')).filter(|_| old != new);
            for (old, new) in [(*old, *new)].into_iter().chain(bare) {
                self.stretches.push((range_in(before, old), fate(range_in(after, new).start)));
            }
        }
    }

    /// The fate of the word that starts at an offset of the old text.
    pub fn fate(&self, offset: usize) -> Fate {
        let passed = self.stretches.partition_point(|(range, _)| range.start <= offset);
        match self.stretches[..passed].last().filter(|(range, _)| range.contains(&offset)) {
            Some((range, Fate::Kept(start))) => Fate::Kept(start + offset - range.start),
            Some((range, replaced)) if range.start == offset => *replaced,
            _ => Fate::Gone,
        }
    }

    /// The stretches of the new text whose lines were written or changed. An empty one marks a removal.
    pub fn changed(&self) -> &[Range<usize>] {
        &self.changed
    }
}

fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Runs of letters and digits, and every other sign by itself.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    let is_letter = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '#');
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let length = if is_letter(first) { rest.find(|it| !is_letter(it)) } else { Some(first.len_utf8()) };
        let (word, later) = rest.split_at(length.unwrap_or(rest.len()));
        rest = later;
        Some(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_name_is_found_at_its_dollar_and_after_it() {
        let alignment = Alignment::new("f($old)", "go($fresh)");
        assert_eq!(
            [2, 3, 4].map(|it| alignment.fate(it)),
            [Fate::Replaced(3), Fate::Replaced(4), Fate::Gone]
        );
    }

    #[test]
    fn words_are_followed_through_new_lines_indentation_and_line_endings() {
        let before = "get(a)\nput(get, b)\ndrop()\nend\n";
        let after = "// new\r\n  get(a)\r\nput(fetch, b)\r\nend\r\n";
        let alignment = Alignment::new(before, after);
        let at = |text: &str, word| text.find(word).unwrap();
        assert_eq!(alignment.fate(at(before, "a)")), Fate::Kept(at(after, "a)")));
        assert_eq!(alignment.fate(at(before, "get,")), Fate::Replaced(at(after, "fetch")));
        assert_eq!(alignment.fate(at(before, "b)")), Fate::Kept(at(after, "b)")));
        assert_eq!(alignment.fate(at(before, "drop")), Fate::Gone);
        let changed: Vec<_> = alignment.changed().iter().map(|it| &after[it.clone()]).collect();
        assert_eq!(changed, ["// new", "put(fetch, b)"]);
    }
}
