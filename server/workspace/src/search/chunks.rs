//! Cutting a file where its declarations start and end. Every line with text is in exactly one chunk.

use purlin_graph::{Extent, Kind};
use purlin_text::{Document, RelPath};

const MAX_LINES: u32 = 60;
/// A paragraph that is shorter goes on into the next.
const MIN_LINES: u32 = 3;
const COMMENT_OPENINGS: [&str; 7] = ["//", "/*", "*", "#", "@", "--", ";"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Chunk {
    pub first: u32,
    pub last: u32,
    /// Of the declaration or the heading. It may be empty.
    pub name: String,
}

/// `extents` are the file's declarations, if the graph knows its language.
pub(super) fn cut(path: &RelPath, document: &Document, extents: &[Extent]) -> Vec<Chunk> {
    let line = |number: u32| document.line(number).unwrap_or_default();
    let total = document.line_count();
    let is_markdown =
        path.extension().is_some_and(|it| ["md", "mdx", "markdown"].contains(&&*it.to_lowercase()));
    let starts = match extents {
        [] if is_markdown => at_headings(total, line),
        [] => at_paragraphs(total, line),
        _ => at_declarations(total, line, extents),
    };
    let ends = starts.iter().skip(1).map(|(next, _)| next - 1).chain([total]);
    let mut chunks = Vec::new();
    for ((start, name), end) in starts.iter().zip(ends) {
        let has_text = |number: &u32| !line(*number).trim().is_empty();
        let mut from = *start;
        while let Some(first) = (from..=end).find(has_text) {
            let limit = first + MAX_LINES - 1;
            let pause = || (first + MAX_LINES / 2..=limit).rfind(|it| !has_text(it)).unwrap_or(limit);
            let stop = if end <= limit { end } else { pause() };
            chunks.push(Chunk {
                first,
                last: (first..=stop).rfind(has_text).unwrap_or(first),
                name: name.clone(),
            });
            from = stop + 1;
        }
    }
    chunks
}

type Starts = Vec<(u32, String)>;

/// A function is one chunk with all that it holds, and a type is one up to its first method.
fn at_declarations<'a>(total: u32, line: impl Fn(u32) -> &'a str, extents: &[Extent]) -> Starts {
    let mut extents: Vec<_> = extents.iter().filter(|it| it.kind != Kind::Module).collect();
    extents.sort_by_key(|it| (*it.lines.start(), std::cmp::Reverse(*it.lines.end())));
    let (mut owners, mut closed) = (vec![None::<usize>; total as usize + 1], 0);
    for (index, Extent { kind, lines, .. }) in extents.iter().enumerate() {
        let (head, last) = (*lines.start(), (*lines.end()).min(total));
        let is_inside = owners.get(head as usize).is_none_or(Option::is_some);
        if head <= closed || (is_inside && !kind.is_callable() && !kind.is_type()) {
            continue;
        }
        let first = (closed + 1..head).rev().take_while(|it| is_comment(line(*it))).last().unwrap_or(head);
        if kind.is_callable() || kind.is_type() || *kind == Kind::TypeAlias || first < last {
            owners[(first as usize).min(last as usize)..=last as usize].fill(Some(index));
            closed = if kind.is_callable() { last } else { head };
        }
    }
    let changes = (1..=total as usize).filter(|at| *at == 1 || owners[*at] != owners[at - 1]);
    let mut seen = vec![false; extents.len()];
    // What is left of a type between its methods is not named after it.
    let mut name =
        |owner: usize| (!std::mem::replace(&mut seen[owner], true)).then(|| extents[owner].name.clone());
    changes.map(|at| (at as u32, owners[at].and_then(&mut name).unwrap_or_default())).collect()
}

fn at_headings<'a>(total: u32, line: impl Fn(u32) -> &'a str) -> Starts {
    let (mut starts, mut is_fenced) = (vec![(1, String::new())], false);
    for number in 1..=total {
        let text = line(number);
        is_fenced ^= ["```", "~~~"].iter().any(|fence| text.trim_start().starts_with(fence));
        let title = text.trim_start_matches('#');
        if !is_fenced && title.len() < text.len() && title.starts_with(' ') {
            starts.push((number, purlin_text::one_line(title, 200)));
        }
    }
    starts
}

/// In most languages a declaration follows a blank line or a closing brace, and is indented no more than once.
fn at_paragraphs<'a>(total: u32, line: impl Fn(u32) -> &'a str) -> Starts {
    let indent = |text: &str| {
        text.chars()
            .take_while(|it| it.is_whitespace())
            .map(|it| if it == '\t' { 4 } else { 1 })
            .sum::<usize>()
    };
    let (mut starts, mut before) = (vec![(1, String::new())], 1);
    for number in (2..=total).filter(|it| !line(*it).trim().is_empty()) {
        let (text, previous) = (line(number), line(before));
        let is_closed = ["}", "};", "end"].contains(&previous.trim()) && indent(previous) == indent(text);
        let is_opening = match indent(text) {
            0 => is_closed || before + 1 < number,
            1..=4 => {
                is_closed
                    && before + 1 < number
                    && (is_comment(text) || text.contains('(') || text.contains("def "))
            }
            _ => false,
        };
        if is_opening && starts.last().is_some_and(|(start, _)| number - start >= MIN_LINES) {
            starts.push((number, String::new()));
        }
        before = number;
    }
    starts
}

/// Attributes and decorators count, since they too belong to what follows.
fn is_comment(line: &str) -> bool {
    COMMENT_OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chunks(path: &str, text: &str, extents: &[(&str, Kind, u32, u32)]) -> Vec<String> {
        let extent = |&(name, kind, first, last): &(&str, Kind, u32, u32)| Extent {
            name: name.to_owned(),
            kind,
            lines: first..=last,
        };
        let extents: Vec<_> = extents.iter().map(extent).collect();
        let chunks = cut(&RelPath::new(path), &Document::new(text), &extents);
        chunks.iter().map(|it| format!("{}-{} {}", it.first, it.last, it.name).trim().to_owned()).collect()
    }

    #[test]
    fn a_declaration_takes_its_comment_and_a_type_stops_at_its_methods() {
        let text = "import a\n\n// A\nclass A {\n  x\n\n  // m\n  m() {\n  }\n  y\n}\nconst b\n";
        let extents = [
            ("A", Kind::Class, 4, 11),
            ("A.x", Kind::Field, 5, 5),
            ("A.m", Kind::Method, 8, 9),
            ("b", Kind::Constant, 12, 12),
        ];
        assert_eq!(chunks("a.ts", text, &extents), ["1-1", "3-5 A", "7-9 A.m", "10-11", "12-12"]);
    }

    #[test]
    fn other_files_are_cut_at_headings_or_paragraphs_and_never_run_long() {
        assert_eq!(
            chunks("a.MD", "# One\r\n```\r\n# no\r\n```\r\n\r\n## Two\r\nx", &[]),
            ["1-4 One", "6-7 Two"]
        );
        assert_eq!(chunks("a.rb", "def a\n  1\n\n  2\nend\n\ndef b\n  3\nend\n", &[]), ["1-5", "7-9"]);
        assert_eq!(chunks("a.txt", &"x\n".repeat(130), &[]), ["1-60", "61-120", "121-130"]);
        assert_eq!(chunks("a.txt", "", &[]), [""; 0]);
    }
}
