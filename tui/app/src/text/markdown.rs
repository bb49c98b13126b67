//! Markdown as rows. It may be cut off anywhere, as a reply is while it streams.

use std::ops::Range;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, OffsetIter, Options, Parser, Tag};

use super::code::Listing;
use super::{Row, row, rows};
use crate::tokens::{ACCENT, Band, FAINT, Ink, PLACE, PLAIN, RULE, STRONG};

/// Below this, what is nested is shown flat. It bounds the stack, and no gutter would leave room anyway.
const DEEPEST: usize = 24;
const COLUMN_GAP: usize = 2;

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

/// Where the last block but one starts. More text cannot change how what is before it looks.
pub(crate) fn settled_length(text: &str) -> usize {
    let (mut depth, mut starts) = (0, [0, 0]);
    for (event, range) in parser(text).into_offset_iter() {
        match event {
            Event::Start(_) if depth == 0 => (depth, starts) = (1, [starts[1], range.start]),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    text[..starts[0]].rfind('\n').map_or(0, |end| end + 1)
}

/// `listings` keeps the highlighting of its code from one call to the next.
pub(crate) fn render(text: &str, columns: usize, listings: &mut Vec<Listing>) -> Vec<Row> {
    let mut reader = Reader {
        text,
        events: parser(text).into_offset_iter(),
        columns,
        listings,
        listings_used: 0,
        depth: 0,
    };
    reader.content(PLAIN).finish()
}

struct Reader<'a> {
    text: &'a str,
    events: OffsetIter<'a>,
    columns: usize,
    listings: &'a mut Vec<Listing>,
    listings_used: usize,
    depth: usize,
}

/// Finished rows, and the one that is being written.
#[derive(Default)]
struct Sheet {
    rows: Vec<Row>,
    line: Row,
}

impl Sheet {
    fn write(&mut self, ink: Ink, text: &str) {
        for (index, part) in text.split('\n').enumerate() {
            self.rows.extend((index > 0).then(|| std::mem::take(&mut self.line)));
            self.line.push(ink, part.trim_end_matches('\r'));
        }
    }

    fn add_block(&mut self, block: Vec<Row>) {
        // A tight list's text is no paragraph, and has no gap after it.
        let is_after_text = !self.line.is_empty();
        if is_after_text || !self.rows.is_empty() {
            self.rows.push(std::mem::take(&mut self.line));
        }
        self.rows.extend(block);
    }

    fn finish(mut self) -> Vec<Row> {
        self.rows.extend(Some(self.line).filter(|line| !line.is_empty()));
        self.rows
    }
}

impl Reader<'_> {
    /// All that is in the element that has just started.
    fn content(&mut self, ink: Ink) -> Sheet {
        let mut sheet = Sheet::default();
        self.write_content(&mut sheet, ink);
        sheet
    }

    fn write_content(&mut self, sheet: &mut Sheet, ink: Ink) {
        self.depth += 1;
        let mut flattened = 0;
        while let Some((event, range)) = self.events.next() {
            match event {
                Event::Start(_) if self.depth > DEEPEST => flattened += 1,
                Event::End(_) if flattened > 0 => flattened -= 1,
                Event::End(_) => break,
                Event::Start(tag) if self.would_lose_text(&tag, range.clone()) => {
                    let source = self.text[range.clone()].trim_end();
                    self.events.find(|(event, own)| *event == Event::End(tag.to_end()) && *own == range);
                    if matches!(tag, Tag::Table(_)) {
                        sheet.add_block(rows(ink, source))
                    } else {
                        sheet.write(ink, source)
                    }
                }
                Event::Start(tag) => self.element(tag, sheet, ink),
                Event::Code(code) => sheet.write(PLACE.with(ink.effects), &code),
                Event::SoftBreak | Event::HardBreak => sheet.write(ink, "\n"),
                Event::Rule => sheet.add_block(vec![row(RULE, "─".repeat(self.columns.min(40)))]),
                Event::TaskListMarker(is_done) => sheet.write(FAINT, if is_done { "[x] " } else { "[ ] " }),
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => sheet.write(ink, &text),
                Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
            }
        }
        self.depth -= 1;
    }

    /// `__init__` and `a*b*c` are code, whatever Markdown says. A table drops the cells after a stray bar.
    fn would_lose_text(&self, tag: &Tag<'_>, range: Range<usize>) -> bool {
        let source = &self.text[range.clone()];
        let cells = |line: &str| line.replace("\\|", "").trim().trim_matches('|').split('|').count();
        match tag {
            Tag::Strong if source.starts_with("__") && !source.contains(' ') => true,
            Tag::Emphasis | Tag::Strong => {
                self.text[..range.start].ends_with(|it: char| it.is_ascii_alphanumeric())
            }
            Tag::Table(columns) => {
                source.lines().any(|line| cells(line.trim_start_matches('>')) > columns.len())
            }
            _ => false,
        }
    }

    fn element(&mut self, tag: Tag<'_>, sheet: &mut Sheet, ink: Ink) {
        let block = match tag {
            Tag::Emphasis => return self.write_content(sheet, ink.italic()),
            Tag::Strong => return self.write_content(sheet, ink.bold()),
            Tag::Strikethrough => return self.write_content(sheet, ink.struck()),
            // The address is always shown, so that a label cannot lie about it.
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.write_content(sheet, ink.underline());
                if sheet.line.pieces.last().is_none_or(|label| label.text != *dest_url) {
                    sheet.write(FAINT, &format!(" ({dest_url})"));
                }
                return;
            }
            Tag::Heading { level, .. } => {
                self.content(if level <= HeadingLevel::H2 { ACCENT.bold() } else { STRONG }).finish()
            }
            Tag::BlockQuote(_) => {
                self.content(ink.italic()).finish().into_iter().map(|it| it.barred(RULE, "│ ")).collect()
            }
            Tag::CodeBlock(kind) => self.code(kind),
            Tag::List(first) => self.list(first, ink),
            Tag::Table(alignments) => self.table(&alignments),
            _ => self.content(ink).finish(),
        };
        sheet.add_block(block);
    }

    fn code(&mut self, kind: CodeBlockKind<'_>) -> Vec<Row> {
        let mut text = String::new();
        while let Some((Event::Text(part), _)) = self.events.next() {
            text += &part;
        }
        let info = if let CodeBlockKind::Fenced(info) = &kind { info.as_ref() } else { "" };
        let name = info.split([' ', ',', ':']).next().unwrap_or_default();
        self.listings_used += 1;
        self.listings.resize_with(self.listings.len().max(self.listings_used), Listing::default);
        let lines = self.listings[self.listings_used - 1].of(name, &text);
        lines.into_iter().map(|line| line.indented(1).on(Band::Panel)).collect()
    }

    fn list(&mut self, first: Option<u64>, ink: Ink) -> Vec<Row> {
        let mut items = Vec::new();
        while let Some((Event::Start(_), _)) = self.events.next() {
            items.push(self.content(ink).finish());
        }
        let digits = (first.unwrap_or(0) + items.len().saturating_sub(1) as u64).to_string().len();
        let mut rows = Vec::new();
        for (item, index) in items.into_iter().zip(0..) {
            let marker = first.map_or("• ".to_owned(), |first| format!("{:>digits$}. ", first + index));
            let mut lines = item.into_iter();
            rows.push(lines.next().unwrap_or_default().marked(FAINT, &marker));
            rows.extend(lines.map(|line| line.indented(marker.chars().count())));
        }
        rows
    }

    fn table(&mut self, alignments: &[Alignment]) -> Vec<Row> {
        let mut records: Vec<Vec<Row>> = Vec::new();
        while let Some((Event::Start(_), _)) = self.events.next() {
            let (ink, mut cells) = (if records.is_empty() { STRONG } else { PLAIN }, Vec::new());
            while let Some((Event::Start(_), _)) = self.events.next() {
                cells.push(self.content(ink).line);
            }
            records.push(cells);
        }
        let widest =
            |column| records.iter().filter_map(|it| it.get(column)).map(Row::width).max().unwrap_or(0);
        let widths = shared_out((0..alignments.len()).map(widest).collect(), self.columns);
        let rules: Vec<_> = widths.iter().map(|width| row(RULE, "─".repeat(*width))).collect();
        records.insert(records.len().min(1), rules);
        records.iter().flat_map(|cells| side_by_side(cells, &widths, alignments)).collect()
    }
}

/// The widest columns give up what is lacking.
fn shared_out(widths: Vec<usize>, columns: usize) -> Vec<usize> {
    let room = columns.saturating_sub(COLUMN_GAP * widths.len().saturating_sub(1));
    let fits = |limit: &usize| widths.iter().map(|width| width.min(limit)).sum::<usize>() <= room;
    let limit = (4..=room).rev().find(fits).unwrap_or(4);
    widths.into_iter().map(|width| width.clamp(1, limit)).collect()
}

fn side_by_side(cells: &[Row], widths: &[usize], alignments: &[Alignment]) -> Vec<Row> {
    let wrapped: Vec<_> = cells.iter().zip(widths).map(|(cell, width)| cell.wrapped(*width)).collect();
    let line = |index: usize| {
        let (mut line, mut start) = (Row::default(), 0);
        for ((cell, width), alignment) in wrapped.iter().zip(widths).zip(alignments) {
            if let Some(part) = cell.get(index) {
                let spare = width.saturating_sub(part.width());
                let shift = match alignment {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                line = line.padded(start + shift).and(part.clone());
            }
            start += width + COLUMN_GAP;
        }
        line
    };
    (0..wrapped.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "# Title\n\nSome *text* with `Vec<T>` and <b>tags</b>,\na [link](https://example.com).\n\n\
        9. nine\n   - nested\n10. ten\n\n> quoted\n\n| 名前 | n |\n|---|--:|\n| a long cell that wraps | 10 |\n\n\
        ```go\nx := 1\n\n\ty()\n```\n\n- [x] done\n";

    fn texts(markdown: &str) -> Vec<String> {
        render(markdown, 20, &mut Vec::new()).iter().map(|row| row.text().trim_end().to_owned()).collect()
    }

    #[test]
    fn every_kind_of_block_has_its_layout() {
        insta::assert_snapshot!(texts(SAMPLE).join("\n"));
    }

    #[test]
    fn the_settled_part_of_a_stream_is_laid_out_as_in_the_whole() {
        let whole = texts(SAMPLE);
        for (end, _) in SAMPLE.char_indices() {
            let settled = texts(&SAMPLE[..settled_length(&SAMPLE[..end])]);
            assert_eq!(settled, whole[..settled.len()]);
        }
        assert!(settled_length(SAMPLE) > SAMPLE.len() / 2);
    }

    #[test]
    fn what_looks_like_markup_in_code_is_kept() {
        let table = "| a | b |\n|---|---|\n| `x|y` | z |";
        assert_eq!(
            texts(&format!("__init__.py a*b*c *d*\n\n{table}")).join("\n"),
            format!("__init__.py a*b*c d\n\n{table}")
        );
    }

    #[test]
    fn nesting_of_any_depth_keeps_its_text() {
        assert!(texts(&(">".repeat(50_000) + " deep")).concat().ends_with("deep"));
    }
}
