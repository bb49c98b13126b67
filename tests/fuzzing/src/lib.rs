//! The cases of a seeded test. `PURLIN_FUZZ_CASES` and `PURLIN_FUZZ_SEED` give more of them, and others.

use fastrand::Rng;

/// A generator for each case.
pub fn cases(usual: u64) -> impl Iterator<Item = Rng> {
    let number = |name| std::env::var(name).ok().map(|it| it.parse::<u64>().expect(name));
    let mut seeds = Rng::with_seed(number("PURLIN_FUZZ_SEED").unwrap_or(0));
    (0..number("PURLIN_FUZZ_CASES").unwrap_or(usual)).map(move |_| seeds.fork())
}

pub fn one_of<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Puts in one of `pieces`, or takes out a character, up to three times.
pub fn mangled(random: &mut Rng, mut text: String, pieces: &[&str]) -> String {
    for _ in 0..random.usize(1..=3) {
        let at = text.floor_char_boundary(random.usize(..=text.len()));
        match random.u8(..4) {
            0 if at < text.len() => _ = text.remove(at),
            _ => text.insert_str(at, one_of(random, pieces)),
        }
    }
    text
}

/// Up to `most` of `pieces`, and among them any character at all.
pub fn noise(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    let piece = |random: &mut Rng| match random.u8(..12) {
        0 => random.char(..).to_string(),
        1 => random.char(..'\u{3100}').to_string(),
        _ => one_of(random, pieces).to_owned(),
    };
    (0..random.usize(..=most)).map(|_| piece(random)).collect()
}
