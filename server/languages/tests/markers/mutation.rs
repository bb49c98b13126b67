//! Ways to damage a file at random.

use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// What typing, pasting and other encodings leave in a file.
#[rustfmt::skip]
const ODD_BYTES: &[&[u8]] = &[
    b"\0", b"\xff", b"\xc3", b"\r", b"\n", b"\r\n", b"\t", b"\x0c", b"\\", b"\\\n", b"\"", b"'", b"`", b"/*", b"*/", b"/**", b"//",
    b"#", b"@", b"$", b"(", b")", b"[", b"]", b"{", b"}", b"<", b">", b",", b";", b":", b"::", b".", b"...", b"=", b"*", b"?", b"99999999999999999999",
];
/// Characters of two to four bytes: letters, blanks, a mark that combines, and letters whose other case has another length.
const WIDE_CHARACTERS: &[&str] =
    &["é", "漢", "𝒳", "😀", "\u{a0}", "\u{2028}", "\u{3000}", "\u{feff}", "\u{301}", "İ", "\u{212a}"];

#[derive(Clone, Copy, Debug)]
enum Damage {
    /// Drops a few tokens.
    Cut,
    Truncate,
    /// Copies a few tokens to another place.
    Splice,
    Swap,
    Duplicate,
    /// Puts one word of the file for another, which mostly still parses: it makes rings and mismatches.
    Respell,
    Insert(&'static [u8]),
    /// Puts these bytes beside every token that is like one of them.
    Scatter(&'static [u8]),
}

#[derive(Clone, Debug)]
pub struct Mutation {
    damage: Damage,
    places: [Index; 2],
    length: usize,
}

pub fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    use Damage::*;
    let bytes = || prop_oneof![select(ODD_BYTES), select(WIDE_CHARACTERS).prop_map(str::as_bytes)];
    let damage = prop_oneof![
        8 => select(&[Cut, Cut, Truncate, Splice, Splice, Swap, Duplicate][..]),
        6 => Just(Respell),
        3 => bytes().prop_map(Insert),
        3 => bytes().prop_map(Scatter),
    ];
    let mutation = (damage, any::<[Index; 2]>(), 1..8usize);
    proptest::collection::vec(
        mutation.prop_map(|(damage, places, length)| Mutation { damage, places, length }),
        1..7,
    )
}

pub fn mutated(text: &str, mutations: &[Mutation]) -> Vec<u8> {
    mutations.iter().fold(text.as_bytes().to_vec(), |bytes, mutation| mutation.applied_to(&bytes))
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

impl Mutation {
    fn applied_to(&self, bytes: &[u8]) -> Vec<u8> {
        let mut tokens: Vec<_> =
            bytes.chunk_by(|a, b| (is_in_word(a) && is_in_word(b)) || [*a, *b] == *b"  ").collect();
        let words: Vec<_> = (0..tokens.len()).filter(|it| is_in_word(&tokens[*it][0])).collect();
        if words.is_empty() {
            return bytes.to_vec();
        }
        let [here, there] = self.places.map(|it| it.index(tokens.len()));
        let stretch: Range<usize> = here..tokens.len().min(here + self.length);
        let copy = tokens[stretch.clone()].to_vec();
        match self.damage {
            Damage::Cut => drop(tokens.drain(stretch)),
            Damage::Truncate => tokens.truncate(here),
            Damage::Splice => drop(tokens.splice(there..there, copy)),
            Damage::Swap => tokens.swap(here, there),
            Damage::Duplicate => drop(tokens.splice(here..here, copy)),
            Damage::Respell => tokens[*self.places[0].get(&words)] = tokens[*self.places[1].get(&words)],
            Damage::Insert(odd) => tokens.insert(here, odd),
            Damage::Scatter(odd) => {
                let like = tokens[here];
                let beside = if self.length.is_multiple_of(2) { [like, odd] } else { [odd, like] }.concat();
                return tokens
                    .iter()
                    .flat_map(|it| if *it == like { &beside[..] } else { *it })
                    .copied()
                    .collect();
            }
        }
        tokens.concat()
    }
}
