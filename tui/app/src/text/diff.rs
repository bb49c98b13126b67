//! A unified diff in colour, with the changed part of each rewritten line picked out.

use std::ops::Range;

use super::{Row, row};
use crate::tokens::{BAD, Band, FAINT, GOOD, Ink, PLACE, PLAIN, STRONG};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    OldName,
    NewName,
    Hunk,
    Context,
    Removed,
    Added,
    /// Such as "No newline at end of file".
    Remark,
}

struct Line<'a> {
    kind: Kind,
    /// With its sign.
    text: &'a str,
    /// Where it is, or would be, in the old and the new text.
    numbers: (u32, u32),
    changed: Range<usize>,
}

/// Every character of the diff, for a stream that may be copied from.
pub fn patch(unified: &str) -> Vec<Row> {
    let paint = |line: &Line| match line.kind {
        Kind::OldName | Kind::NewName => row(STRONG, line.text),
        Kind::Hunk => row(PLACE, line.text),
        Kind::Context | Kind::Remark => row(PLAIN, line.text),
        Kind::Removed => line.picked_out(0, BAD, BAD.bold().underline()),
        Kind::Added => line.picked_out(0, GOOD, GOOD.bold().underline()),
    };
    parse(unified).iter().map(paint).collect()
}

/// With line numbers in place of the hunks' headers. `path` is the file of a diff that names none.
pub(crate) fn numbered<'a>(unified: &'a str, mut path: &'a str) -> Vec<Row> {
    let lines = parse(unified);
    let digits =
        lines.iter().map(|it| it.numbers.0.max(it.numbers.1)).max().unwrap_or(0).to_string().len().max(3);
    let (mut rows, mut old_name, mut is_first_hunk) = (Vec::new(), "", true);
    for line in &lines {
        let (old, new) = line.numbers;
        let code = |body: Row, number: u32, ink: Ink, band: Band| {
            let sign = format!("{:1} ", line.text.get(..1).unwrap_or_default());
            body.marked(ink, sign).marked(FAINT, format!("{number:>digits$} ")).on(band)
        };
        let painted = match line.kind {
            Kind::OldName => {
                old_name = name(line.text);
                continue;
            }
            Kind::NewName => {
                rows.extend((!rows.is_empty()).then(Row::default));
                let (file, note) = match (old_name, name(line.text)) {
                    (old, "/dev/null") => (old, "deleted".to_owned()),
                    ("/dev/null", new) => (new, "new".to_owned()),
                    (old, new) => (new, if old == new { String::new() } else { format!("moved from {old}") }),
                };
                (path, is_first_hunk) = (file, true);
                row(PLACE.bold(), path).aside(note)
            }
            Kind::Hunk if std::mem::take(&mut is_first_hunk) => continue,
            Kind::Hunk => row(FAINT, format!("{:>digits$}", "⋮")),
            Kind::Remark => row(FAINT, line.text),
            Kind::Context => code(line.picked_out(1, PLAIN, PLAIN), new, PLAIN, Band::None),
            Kind::Removed => {
                code(line.picked_out(1, BAD, BAD.on(Band::RemovedWord)), old, BAD, Band::Removed)
            }
            Kind::Added => code(line.picked_out(1, GOOD, GOOD.on(Band::AddedWord)), new, GOOD, Band::Added),
        };
        rows.push(painted.at(path, new.max(1)));
    }
    rows
}

/// "+3 −1".
pub(crate) fn tally(unified: &str) -> Row {
    let lines = parse(unified);
    let count = |kind| lines.iter().filter(|line| line.kind == kind).count();
    row(GOOD, format!("+{}", count(Kind::Added))).then(BAD, format!(" −{}", count(Kind::Removed)))
}

fn name(header: &str) -> &str {
    let name = header[4..].trim_end_matches('\t');
    name.strip_prefix("a/").or_else(|| name.strip_prefix("b/")).unwrap_or(name)
}

impl Line<'_> {
    fn picked_out(&self, start: usize, ink: Ink, emphasis: Ink) -> Row {
        let (from, to) = (self.changed.start.max(start), self.changed.end.max(start));
        let part = |range: Range<usize>| self.text.get(range).unwrap_or_default();
        row(ink, part(start..from)).then(emphasis, part(from..to)).then(ink, part(to..self.text.len()))
    }
}

/// A hunk's header says how many lines follow, so a removed `-- comment` is never taken for a file's name.
fn parse(unified: &str) -> Vec<Line<'_>> {
    let (mut old, mut new) = (0..0, 0..0);
    let read = |text| {
        let (text, numbers): (&str, _) = (text, (old.start, new.start));
        let is_in_hunk = !old.is_empty() || !new.is_empty();
        let kind = match text.bytes().next() {
            _ if !is_in_hunk && text.starts_with("--- ") => Kind::OldName,
            _ if !is_in_hunk && text.starts_with("+++ ") => Kind::NewName,
            Some(b'@') => Kind::Hunk,
            Some(b'-') => Kind::Removed,
            Some(b'+') => Kind::Added,
            Some(b' ') | None => Kind::Context,
            Some(_) => Kind::Remark,
        };
        match kind {
            Kind::Hunk => [old, new] = [1, 2].map(|word| span(text, word).unwrap_or(0..0)),
            Kind::Removed => _ = old.next(),
            Kind::Added => _ = new.next(),
            Kind::Context => _ = (old.next(), new.next()),
            Kind::OldName | Kind::NewName | Kind::Remark => {}
        }
        Line { kind, text, numbers: if kind == Kind::NewName { (0, 0) } else { numbers }, changed: 0..0 }
    };
    let mut lines: Vec<_> = unified.lines().map(read).collect();
    let is_one_change = |above: &Line, below: &Line| {
        matches!(
            (above.kind, below.kind),
            (Kind::Removed, Kind::Removed) | (Kind::Removed | Kind::Added, Kind::Added)
        )
    };
    for change in lines.chunk_by_mut(is_one_change) {
        let removed = change.iter().filter(|line| line.kind == Kind::Removed).count();
        if let (old, new) = change.split_at_mut(removed)
            && old.len() == new.len()
        {
            for (old, new) in old.iter_mut().zip(new) {
                (old.changed, new.changed) = (changed(old.text, new.text), changed(new.text, old.text));
            }
        }
    }
    lines
}

/// The lines that one word of a hunk's header stands for: `-12,3`, or `+7`.
fn span(header: &str, word: usize) -> Option<Range<u32>> {
    let span = header.split(' ').nth(word)?.get(1..)?;
    let (start, length) = span.split_once(',').unwrap_or((span, "1"));
    let start: u32 = start.parse().ok()?;
    Some(start..start.checked_add(length.parse().ok()?)?)
}

/// What lies between the words that both lines start and end with.
fn changed(line: &str, other: &str) -> Range<usize> {
    let (ours, theirs) = (words(&line[1..]), words(&other[1..]));
    let same_start = ours.iter().zip(&theirs).take_while(|(left, right)| left == right).count();
    let endings = ours[same_start..].iter().rev().zip(theirs[same_start..].iter().rev());
    let same_end: usize = endings.take_while(|(left, right)| left == right).map(|it| it.0.len()).sum();
    1 + ours[..same_start].iter().map(|word| word.len()).sum::<usize>()..line.len() - same_end
}

/// Names and numbers whole, and every other character on its own.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let name = text.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(text.len());
        let (word, rest) = text.split_at(name.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNIFIED: &str = "--- a/a\n+++ b/a\n@@ -9,4 +9,3 @@\n-é.Status()\n+é.StatusCode()\n \n--- gone\n x\n@@ -20 +19 @@\n-y\n+z\n";

    #[test]
    fn a_patch_changes_no_text_and_marks_the_renamed_word() {
        let rows = patch(UNIFIED);
        assert_eq!(rows.iter().map(|row| row.text() + "\n").collect::<String>(), UNIFIED);
        assert!(rows[4].pieces().any(|it| it.text() == "StatusCode" && it.ink == GOOD.bold().underline()));
    }

    #[test]
    fn a_removed_line_that_looks_like_a_header_is_numbered_like_the_rest() {
        let texts: Vec<_> = numbered(UNIFIED, "").iter().map(Row::text).collect();
        let expected = [
            "a",
            "  9 - é.Status()",
            "  9 + é.StatusCode()",
            " 10   ",
            " 11 - -- gone",
            " 11   x",
            "  ⋮",
            " 20 - y",
            " 19 + z",
        ];
        assert_eq!(texts, expected);
    }
}
