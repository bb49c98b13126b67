//! The tables of an assembly, as ECMA-335 lays them out in partition II, sections 22 to 25.
//!
//! A damaged file gives zeros and empty names, never a panic.

use std::ops::Range;

use Column::*;

pub const TYPE_REFERENCE: usize = 0x01;
pub const TYPE: usize = 0x02;
pub const FIELD: usize = 0x04;
pub const METHOD: usize = 0x06;
pub const PARAMETER: usize = 0x08;
pub const INTERFACE: usize = 0x09;
pub const MEMBER_REFERENCE: usize = 0x0A;
pub const ATTRIBUTE: usize = 0x0C;
pub const TYPE_SPECIFICATION: usize = 0x1B;
pub const NESTING: usize = 0x29;
pub const GENERIC: usize = 0x2A;
pub const CONSTRAINT: usize = 0x2C;
const UNUSED: usize = 0x3F;

#[derive(Clone, Copy)]
enum Column {
    Bytes(usize),
    Text,
    Guid,
    Blob,
    /// A row of one of these tables. Its low bits say which.
    Link(&'static [usize]),
}

const SHORT: Column = Bytes(2);
const LONG: Column = Bytes(4);
const ANY_TYPE: Column = Link(&[TYPE, TYPE_REFERENCE, TYPE_SPECIFICATION]);
const ANY_METHOD: Column = Link(&[METHOD, MEMBER_REFERENCE]);
const ANY_FILE: Column = Link(&[0x26, 0x23, 0x27]);
const BEARER: Column = Link(&[
    6, 4, 1, 2, 8, 9, 0xA, 0, 0xE, 0x17, 0x14, 0x11, 0x1A, 0x1B, 0x20, 0x23, 0x26, 0x27, 0x28, 0x2A, 0x2C,
    0x2B,
]);

/// Every table must be measured to find those after it.
const SCHEMA: [&[Column]; 0x2D] = [
    &[SHORT, Text, Guid, Guid, Guid],
    &[Link(&[0, 0x1A, 0x23, TYPE_REFERENCE]), Text, Text],
    &[LONG, Text, Text, ANY_TYPE, Link(&[FIELD]), Link(&[METHOD])],
    &[Link(&[FIELD])],
    &[SHORT, Text, Blob],
    &[Link(&[METHOD])],
    &[LONG, SHORT, SHORT, Text, Blob, Link(&[PARAMETER])],
    &[Link(&[PARAMETER])],
    &[SHORT, SHORT, Text],
    &[Link(&[TYPE]), ANY_TYPE],
    &[Link(&[TYPE, TYPE_REFERENCE, 0x1A, METHOD, TYPE_SPECIFICATION]), Text, Blob],
    &[SHORT, Link(&[FIELD, PARAMETER, 0x17]), Blob],
    &[BEARER, Link(&[UNUSED, UNUSED, METHOD, MEMBER_REFERENCE, UNUSED]), Blob],
    &[Link(&[FIELD, PARAMETER]), Blob],
    &[SHORT, Link(&[TYPE, METHOD, 0x20]), Blob],
    &[SHORT, LONG, Link(&[TYPE])],
    &[LONG, Link(&[FIELD])],
    &[Blob],
    &[Link(&[TYPE]), Link(&[0x14])],
    &[Link(&[0x14])],
    &[SHORT, Text, ANY_TYPE],
    &[Link(&[TYPE]), Link(&[0x17])],
    &[Link(&[0x17])],
    &[SHORT, Text, Blob],
    &[SHORT, Link(&[METHOD]), Link(&[0x14, 0x17])],
    &[Link(&[TYPE]), ANY_METHOD, ANY_METHOD],
    &[Text],
    &[Blob],
    &[SHORT, Link(&[FIELD, METHOD]), Text, Link(&[0x1A])],
    &[LONG, Link(&[FIELD])],
    &[Bytes(8)],
    &[LONG],
    &[Bytes(16), Blob, Text, Text],
    &[LONG],
    &[Bytes(12)],
    &[Bytes(12), Blob, Text, Text, Blob],
    &[LONG, Link(&[0x23])],
    &[Bytes(12), Link(&[0x23])],
    &[LONG, Text, Blob],
    &[LONG, LONG, Text, Text, ANY_FILE],
    &[LONG, LONG, Text, ANY_FILE],
    &[Link(&[TYPE]), Link(&[TYPE])],
    &[SHORT, SHORT, Link(&[TYPE, METHOD]), Text],
    &[ANY_METHOD, Blob],
    &[Link(&[GENERIC]), ANY_TYPE],
];

/// A table and a row in it, which counts from 1.
pub type Row = (usize, u32);

struct Table {
    start: usize,
    rows: u32,
    /// Where each column starts in a row, and then where the row ends.
    offsets: Vec<usize>,
}

pub struct Assembly {
    bytes: Vec<u8>,
    strings: usize,
    blobs: usize,
    tables: Vec<Table>,
}

fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(
        bytes
            .get(at..at.checked_add(width)?)?
            .iter()
            .rev()
            .fold(0, |sum, byte| sum << 8 | usize::from(*byte)),
    )
}

fn tag_bits(tables: &[usize]) -> u32 {
    tables.len().next_power_of_two().trailing_zeros()
}

/// Takes a number in the packed form of signatures from the start of `bytes`.
pub fn packed(bytes: &mut &[u8]) -> Option<u32> {
    let (length, mask) = match bytes.first()? {
        ..0x80 => (1, 0x7F),
        0x80..0xC0 => (2, 0x3FFF),
        _ => (4, 0x1FFF_FFFF),
    };
    Some(bytes.split_off(..length)?.iter().fold(0, |sum, byte| sum << 8 | u32::from(*byte)) & mask)
}

/// Where the metadata starts in a portable executable.
fn metadata_root(bytes: &[u8]) -> Option<usize> {
    let header = number(bytes, 0x3C, 4).filter(|it| bytes.get(*it..it + 4) == Some(b"PE\0\0"))?;
    let optional = header + 24;
    let sections = optional + number(bytes, header + 20, 2)?;
    let offset_of = |address: usize| {
        (0..number(bytes, header + 6, 2)?).map(|it| sections + 40 * it).find_map(|section| {
            let inside = address.checked_sub(number(bytes, section + 12, 4)?)?;
            (inside < number(bytes, section + 16, 4)?).then_some(number(bytes, section + 20, 4)? + inside)
        })
    };
    let directories = optional + if number(bytes, optional, 2)? == 0x20B { 112 } else { 96 };
    let runtime = offset_of(number(bytes, directories + 14 * 8, 4)?)?;
    offset_of(number(bytes, runtime + 8, 4)?).filter(|it| bytes.get(*it..it + 4) == Some(b"BSJB"))
}

fn stream(metadata: &[u8], wanted: &str) -> Option<Range<usize>> {
    let mut at = 20 + number(metadata, 12, 4)?;
    for _ in 0..number(metadata, at - 2, 2)? {
        let name = metadata.get(at + 8..)?.split(|it| *it == 0).next()?;
        if name == wanted.as_bytes() {
            let start = number(metadata, at, 4)?;
            return Some(start..start + number(metadata, at + 4, 4)?);
        }
        at += 8 + (name.len() + 1).next_multiple_of(4);
    }
    None
}

impl Assembly {
    /// It keeps the metadata, and drops the code.
    pub fn new(file: Vec<u8>) -> Option<Self> {
        let metadata = &file[metadata_root(&file)?..];
        let [header, strings, blobs] =
            [stream(metadata, "#~")?, stream(metadata, "#Strings")?, stream(metadata, "#Blob")?];
        let bytes = metadata.get(..header.end.max(strings.end).max(blobs.end))?.to_vec();
        let (heaps, mut at) = (number(&bytes, header.start + 6, 1)?, header.start + 24);
        let mut counts = [0; UNUSED + 1];
        for (table, count) in counts.iter_mut().enumerate() {
            if number(&bytes, header.start + 8 + table / 8, 1)? >> (table % 8) & 1 == 1 {
                (*count, at) = (number(&bytes, at, 4)?, at + 4);
            }
        }
        let width = |column: &Column| {
            let is_wide = match column {
                Bytes(width) => return *width,
                Text => heaps & 1 != 0,
                Guid => heaps & 2 != 0,
                Blob => heaps & 4 != 0,
                Link(tables) => tables.iter().any(|it| counts[*it] >= 1 << (16 - tag_bits(tables))),
            };
            if is_wide { 4 } else { 2 }
        };
        let mut tables = Vec::new();
        for (columns, rows) in SCHEMA.iter().zip(counts) {
            let offsets: Vec<usize> =
                (0..=columns.len()).map(|it| columns[..it].iter().map(width).sum()).collect();
            let start = at;
            at = at.checked_add(rows.checked_mul(offsets[columns.len()])?).filter(|it| *it <= bytes.len())?;
            tables.push(Table { start, rows: rows as u32, offsets });
        }
        Some(Self { bytes, strings: strings.start, blobs: blobs.start, tables })
    }

    pub fn cell(&self, (table, row): Row, column: usize) -> u32 {
        let Table { start, rows, offsets } = &self.tables[table];
        if !(1..=*rows).contains(&row) {
            return 0;
        }
        let at = start + (row as usize - 1) * offsets[offsets.len() - 1] + offsets[column];
        number(&self.bytes, at, offsets[column + 1] - offsets[column]).unwrap_or_default() as u32
    }

    pub fn text(&self, row: Row, column: usize) -> &str {
        let rest = self.bytes.get(self.strings + self.cell(row, column) as usize..).unwrap_or_default();
        str::from_utf8(&rest[..memchr::memchr(0, rest).unwrap_or_default()]).unwrap_or_default()
    }

    pub fn blob(&self, row: Row, column: usize) -> &[u8] {
        let mut rest = self.bytes.get(self.blobs + self.cell(row, column) as usize..).unwrap_or_default();
        packed(&mut rest).and_then(|length| rest.get(..length as usize)).unwrap_or_default()
    }

    pub fn link(&self, row: Row, column: usize) -> Option<Row> {
        let Link(tables) = SCHEMA[row.0][column] else { return None };
        let (value, bits) = (self.cell(row, column), tag_bits(tables));
        Some((*tables.get(value as usize % (1 << bits))?, value >> bits))
            .filter(|it| it.1 > 0 && it.0 != UNUSED)
    }

    pub fn rows(&self, table: usize) -> impl Iterator<Item = Row> + use<> {
        (1..=self.tables[table].rows).map(move |it| (table, it))
    }

    /// The rows of `table` from the one that this column gives, up to the one that the next row gives.
    pub fn run(&self, row: Row, column: usize, table: usize) -> impl Iterator<Item = Row> + use<> {
        let end = self.tables[table].rows + 1;
        let next = if row.1 < self.tables[row.0].rows { self.cell((row.0, row.1 + 1), column) } else { end };
        (self.cell(row, column)..next.min(end)).map(move |it| (table, it))
    }

    /// The rows that link to `target`, in a table that is ordered by that column.
    pub fn linking(&self, table: usize, column: usize, target: Row) -> impl Iterator<Item = Row> {
        let tables = if let Link(tables) = SCHEMA[table][column] { tables } else { &[] };
        let key = target.1 << tag_bits(tables)
            | tables.iter().position(|it| *it == target.0).unwrap_or_default() as u32;
        let rows = (self.first_from(table, column, key)..=self.tables[table].rows).map(move |it| (table, it));
        rows.take_while(move |it| self.cell(*it, column) == key)
    }

    /// The first row with at least this value, in a table that is ordered by that column.
    fn first_from(&self, table: usize, column: usize, value: u32) -> u32 {
        let (mut low, mut high) = (1, self.tables[table].rows + 1);
        while low < high {
            let middle = low.midpoint(high);
            if self.cell((table, middle), column) < value { low = middle + 1 } else { high = middle }
        }
        low
    }

    pub fn type_with_method(&self, method: u32) -> Row {
        (TYPE, self.first_from(TYPE, 5, method + 1) - 1)
    }

    /// The namespace and row of each that is not nested.
    pub fn public_types(&self) -> impl Iterator<Item = (&str, u32)> {
        self.rows(TYPE).filter(|it| self.cell(*it, 0) & 7 == 1).map(|it| (self.text(it, 2), it.1))
    }

    pub fn type_name(&self, row: u32) -> &str {
        self.text((TYPE, row), 1)
    }

    /// Such a class is both abstract and sealed.
    pub fn is_static_class(&self, row: u32) -> bool {
        self.cell((TYPE, row), 0) & 0x180 == 0x180
    }

    pub fn method_names(&self, row: u32) -> impl Iterator<Item = &str> {
        self.run((TYPE, row), 5, METHOD).map(|it| self.text(it, 3))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn packed_numbers_take_one_two_or_four_bytes() {
        let mut bytes = &[0x7F, 0xAE, 0x57, 0xC0, 0x00, 0x40, 0x00, 0x80][..];
        assert_eq!([(); 4].map(|()| packed(&mut bytes)), [Some(0x7F), Some(0x2E57), Some(0x4000), None]);
    }

    proptest! {
        #[test]
        fn a_header_followed_by_noise_is_no_assembly(noise in prop::collection::vec(any::<u8>(), 0..600)) {
            let file = [&[0; 0x3C][..], &[0x40, 0, 0, 0], b"PE\0\0", &noise].concat();
            prop_assert!(Assembly::new(file).is_none());
        }
    }
}
