//! From the text that a model wrote to the smallest edit that it means.
//!
//! A model sees and writes `\n` whatever the file uses, so both sides are compared in that form.

use std::ops::Range;

use purlin_text::{Document, Edit, RelPath};

use super::numbered_line;
use crate::ToolError;

const MATCHES_SHOWN: usize = 5;
const LINES_SHOWN: usize = 20;

/// Lines are compared for likeness by this many bytes, which keeps a minified file cheap.
const COMPARED_BYTES: usize = 200;

pub(super) fn of_one_match(
    path: &RelPath,
    document: &Document,
    old: &str,
    new: &str,
) -> Result<Edit, ToolError> {
    let (file, old) = (Normalised::of(document), old.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err(ToolError::Failed("old_text is empty; to write a whole file, use write_file".into()));
    }
    let starts: Vec<usize> = overlapping_matches(&file.text, &old).take(MATCHES_SHOWN).collect();
    match starts[..] {
        [start] => Ok(file.smallest_edit(start..start + old.len(), &new.replace("\r\n", "\n"))),
        [] => Err(ToolError::Failed(format!("old_text is not in {path}.{}", nearest_place(document, &old)))),
        _ => {
            let line_of = |&start: &usize| numbered_line(document, document.line_at(file.original(start)));
            let lines: String = starts.iter().map(line_of).collect();
            Err(ToolError::Failed(format!(
                "old_text occurs more than once in {path}; include more of the text around it. It starts at:\n{lines}"
            )))
        }
    }
}

/// `old` is whole lines. Of several places that have them, the one nearest to `line` is meant.
pub(super) fn of_lines(
    path: &RelPath,
    document: &Document,
    (old, new): (&str, &str),
    line: u32,
) -> Result<Edit, ToolError> {
    let file = Normalised::of(document);
    let line_starts = [0].into_iter().chain(file.text.match_indices('\n').map(|(at, _)| at + 1)).zip(1_u32..);
    let places = line_starts.filter(|(start, _)| file.text[*start..].starts_with(old));
    match places.min_by_key(|(_, number)| number.abs_diff(line)) {
        Some((start, _)) => Ok(file.smallest_edit(start..start + old.len(), new)),
        None => Err(ToolError::Failed(format!(
            "the hunk for line {line} does not fit {path}, so nothing was changed.{}",
            nearest_place(document, old)
        ))),
    }
}

pub(super) fn of_everything(document: &Document, content: &str) -> Edit {
    let file = Normalised::of(document);
    // The document keeps its byte order mark apart, and a second one would be content.
    let mut content = content.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if file.text.ends_with('\n') && !content.is_empty() && !content.ends_with('\n') {
        content.push('\n');
    }
    file.smallest_edit(0..file.text.len(), &content)
}

/// A text with `\n` for each `\r\n`.
struct Normalised {
    text: String,
    /// The offsets in `text` of the newlines that lost a `\r`.
    shortened: Vec<usize>,
}

impl Normalised {
    fn of(document: &Document) -> Self {
        let endings = document.text().match_indices("\r\n").enumerate();
        let shortened = endings.map(|(earlier, (offset, _))| offset - earlier).collect();
        Self { text: document.text().replace("\r\n", "\n"), shortened }
    }

    fn original(&self, offset: usize) -> usize {
        offset + self.shortened.partition_point(|&newline| newline < offset)
    }

    fn smallest_edit(&self, range: Range<usize>, new: &str) -> Edit {
        let Edit { range, replacement } = smallest(&self.text, range, new);
        Edit { range: self.original(range.start)..self.original(range.end), replacement }
    }
}

/// Leaves out what both texts begin and end with, so those bytes stay exactly as they are.
pub(super) fn smallest(text: &str, range: Range<usize>, new: &str) -> Edit {
    let old = &text[range.clone()];
    let prefix = shared_bytes(old.chars(), new.chars());
    let suffix = shared_bytes(old[prefix..].chars().rev(), new[prefix..].chars().rev());
    Edit {
        range: range.start + prefix..range.end - suffix,
        replacement: new[prefix..new.len() - suffix].to_owned(),
    }
}

fn shared_bytes(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).map(|(shared, _)| shared.len_utf8()).sum()
}

/// `}\n}` occurs twice in `}\n}\n}`, though `str::matches` finds it once.
fn overlapping_matches<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    std::iter::successors(text.find(needle), move |&previous| {
        let from = text.ceil_char_boundary(previous + 1);
        Some(from + text[from..].find(needle)?)
    })
}

/// The lines around the one most like the longest line of `wanted`.
fn nearest_place(document: &Document, wanted: &str) -> String {
    fn comparable(line: &str) -> &str {
        let line = line.trim();
        &line[..line.floor_char_boundary(COMPARED_BYTES)]
    }
    let longest = wanted.lines().map(comparable).zip(0_u32..).max_by_key(|(line, _)| line.len());
    let Some((anchor, lines_before)) = longest else { return String::new() };
    let likeness =
        |number| strsim::sorensen_dice(anchor, comparable(document.line(number).unwrap_or_default()));
    let scored = (1..=document.line_count()).rev().map(|number| (likeness(number), number));
    match scored.max_by(|left, right| left.0.total_cmp(&right.0)) {
        Some((score, number)) if score > 0.0 => {
            let first = number.saturating_sub(lines_before).max(1);
            let shown = (first..=document.line_count()).take(wanted.lines().count().min(LINES_SHOWN));
            let lines: String = shown.map(|number| numbered_line(document, number)).collect();
            format!(" Spaces and tabs must match too. The nearest place is:\n{lines}")
        }
        _ => " Nothing there is like it; read the file again".to_owned(),
    }
}
