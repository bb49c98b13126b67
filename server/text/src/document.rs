//! One version of one file's text, and the ways to name a place in it.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Stands for a byte that is not UTF-8. It is one byte long, so that the offsets after it stay true.
const UNDECODABLE: char = '?';

/// A longer line is not counted through for each place in it: minified code has one line, and many places.
const BLOCK_BYTES: usize = 4096;

/// Identifies a document's bytes. A byte order mark is left out, because editors never send it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentHash(u128);

impl fmt::Display for ContentHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl std::str::FromStr for ContentHash {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u128::from_str_radix(text, 16).map(Self)
    }
}

/// A place as people name it: both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A place as editors name it: both count from 0, and `character` counts UTF-16 code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Utf16Position {
    pub line: u32,
    pub character: u32,
}

/// Immutable text. Every offset counts bytes of [`Document::text`]; lines end at `\n`, `\r\n` or `\r`.
#[derive(Clone, Debug)]
pub struct Document {
    text: String,
    /// The real bytes, kept only when `text` could not represent them.
    undecoded: Option<Vec<u8>>,
    has_byte_order_mark: bool,
    hash: ContentHash,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters start before each block.
    block_counts: OnceLock<Vec<usize>>,
}

impl Document {
    pub fn new(text: impl Into<String>) -> Self {
        Self::from_bytes(text.into().into_bytes())
    }

    pub fn from_bytes(mut bytes: Vec<u8>) -> Self {
        let has_byte_order_mark = bytes.starts_with(BYTE_ORDER_MARK.as_bytes());
        if has_byte_order_mark {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        let hash = ContentHash(xxhash_rust::xxh3::xxh3_128(&bytes));
        let (text, undecoded) = match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(error) => (mask_undecodable(error.as_bytes()), Some(error.into_bytes())),
        };
        Self {
            text,
            undecoded,
            has_byte_order_mark,
            hash,
            line_starts: OnceLock::new(),
            block_counts: OnceLock::new(),
        }
    }

    /// The text without its byte order mark, with `?` for each byte that is not UTF-8.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn hash(&self) -> ContentHash {
        self.hash
    }

    pub fn is_utf8(&self) -> bool {
        self.undecoded.is_none()
    }

    /// Whether a NUL byte near the start marks this as something other than text.
    pub fn is_binary(&self) -> bool {
        self.text.bytes().take(8192).any(|byte| byte == 0)
    }

    /// Whether it starts with the byte order mark of UTF-16.
    pub fn is_utf16(&self) -> bool {
        matches!(self.body(), [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
    }

    /// Exactly what the file holds.
    pub fn to_bytes(&self) -> Vec<u8> {
        [self.byte_order_mark(), self.body()].concat()
    }

    pub fn byte_order_mark(&self) -> &'static [u8] {
        if self.has_byte_order_mark { BYTE_ORDER_MARK.as_bytes() } else { &[] }
    }

    /// The real bytes behind [`Document::text`], offset for offset.
    pub fn body(&self) -> &[u8] {
        self.undecoded.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// The number of lines, not counting the empty one after a final line ending.
    pub fn line_count(&self) -> u32 {
        self.line_starts().partition_point(|&start| start < self.text.len()) as u32
    }

    /// The text of a line, counted from 1, without its ending.
    pub fn line(&self, line: u32) -> Option<&str> {
        self.line_range(line).map(|range| &self.text[range])
    }

    /// The offsets of a line, counted from 1, without its ending.
    pub fn line_range(&self, line: u32) -> Option<Range<usize>> {
        let starts = self.line_starts();
        let start = *starts.get(line.checked_sub(1)? as usize)?;
        let next = starts.get(line as usize).copied().unwrap_or(self.text.len());
        Some(start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len())
    }

    /// The ending that a new line at `offset` should have: that of its line, else of the one before.
    pub fn line_ending_at(&self, offset: usize) -> &'static str {
        let (before, after) = self.text.as_bytes().split_at(offset.min(self.text.len()));
        let nearest = memchr::memchr(b'\n', after)
            .map(|distance| before.len() + distance)
            .or_else(|| memchr::memrchr(b'\n', before));
        if nearest.is_some_and(|newline| self.text[..newline].ends_with('\r')) { "\r\n" } else { "\n" }
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_up_to(offset).0 + 1
    }

    pub fn position(&self, offset: usize) -> Position {
        let (index, before) = self.line_up_to(offset);
        let characters = if before.len() <= BLOCK_BYTES {
            before.chars().count()
        } else {
            let end = self.text.floor_char_boundary(offset);
            self.characters_before(end) - self.characters_before(end - before.len())
        };
        Position { line: index + 1, column: characters as u32 + 1 }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let since_block = |block: usize, end: usize| {
            self.text[self.text.ceil_char_boundary(block * BLOCK_BYTES)..self.text.ceil_char_boundary(end)]
                .chars()
                .count()
        };
        let counts = self.block_counts.get_or_init(|| {
            let mut counts = vec![0];
            for block in 0..self.text.len() / BLOCK_BYTES {
                counts.push(counts[block] + since_block(block, (block + 1) * BLOCK_BYTES));
            }
            counts
        });
        counts[offset / BLOCK_BYTES] + since_block(offset / BLOCK_BYTES, offset)
    }

    /// `None` when there is no such place. The column after a line's last character exists.
    pub fn offset(&self, position: Position) -> Option<usize> {
        let line = self.line_range(position.line)?;
        let starts = self.text[line.clone()].char_indices().map(|(index, _)| line.start + index);
        starts.chain([line.end]).nth(position.column.checked_sub(1)? as usize)
    }

    pub fn utf16_position(&self, offset: usize) -> Utf16Position {
        let (line, before) = self.line_up_to(offset);
        Utf16Position { line, character: before.encode_utf16().count() as u32 }
    }

    /// A place past the end of a line or of the text means that end, as editors expect.
    pub fn utf16_offset(&self, position: Utf16Position) -> usize {
        let Some(line) = self.line_range(position.line.saturating_add(1)) else { return self.text.len() };
        let mut units = 0;
        for (index, character) in self.text[line.clone()].char_indices() {
            units += character.len_utf16();
            if units > position.character as usize {
                return line.start + index;
            }
        }
        line.end
    }

    /// The index of the line that holds `offset`, and its text before `offset`.
    fn line_up_to(&self, offset: usize) -> (u32, &str) {
        let offset = self.text.floor_char_boundary(offset);
        let starts = self.line_starts();
        let index = starts.partition_point(|&start| start <= offset) - 1;
        (index as u32, &self.text[starts[index]..offset])
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let endings = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&index| !bytes[index..].starts_with(b"\r\n"));
            std::iter::once(0).chain(endings.map(|index| index + 1)).collect()
        })
    }
}

fn mask_undecodable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| UNDECODABLE));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_true_far_into_a_long_line() {
        let line = "aé漢😀b".repeat(BLOCK_BYTES / 2);
        let document = Document::new(format!("é\n{line}"));
        let starts = line.char_indices().map(|(start, _)| start).chain([line.len()]);
        for (start, column) in starts.zip(1..) {
            assert_eq!(document.position("é\n".len() + start), Position { line: 2, column });
        }
    }

    #[test]
    fn columns_count_characters_and_editors_count_utf16() {
        let document = Document::new("one\r\né漢😀x\n");
        let offset = document.text().find('x').unwrap();
        assert_eq!(document.position(offset), Position { line: 2, column: 4 });
        assert_eq!(document.utf16_position(offset), Utf16Position { line: 1, character: 4 });
        assert_eq!((document.line(1), document.line_count()), (Some("one"), 2));
    }

    #[test]
    fn every_offset_survives_a_round_trip() {
        let document = Document::new("a😀\n\nb\ré");
        for (offset, _) in document.text().char_indices() {
            assert_eq!(document.offset(document.position(offset)), Some(offset));
            assert_eq!(document.utf16_offset(document.utf16_position(offset)), offset);
        }
    }

    #[test]
    fn a_missing_place_is_refused_for_people_and_clamped_for_editors() {
        let document = Document::new("ab\r\ncd");
        for (line, column) in [(0, 1), (1, 0), (1, 4), (3, 1)] {
            assert_eq!(document.offset(Position { line, column }), None);
        }
        assert_eq!(document.utf16_offset(Utf16Position { line: 0, character: 99 }), 2);
        assert_eq!(document.utf16_offset(Utf16Position { line: u32::MAX, character: 0 }), 6);
    }

    #[test]
    fn a_byte_order_mark_is_kept_but_never_seen() {
        let marked = Document::new("\u{feff}package a");
        assert_eq!(marked.text(), "package a");
        assert_eq!(marked.hash(), Document::new("package a").hash());
        assert_eq!(marked.to_bytes(), "\u{feff}package a".as_bytes());
    }

    #[test]
    fn bytes_that_are_not_utf8_keep_later_offsets_true() {
        let document = Document::from_bytes(b"// caf\xe9 \xf0\x9f\nname".to_vec());
        assert_eq!(document.text(), "// caf? ??\nname");
        assert_ne!(document.hash(), Document::new(document.text()).hash());
    }
}
