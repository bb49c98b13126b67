//! Seeded random text for this crate's tests. PURLIN_FUZZ_CASES and PURLIN_FUZZ_SEED give a longer or another run.

pub struct Random(fastrand::Rng);

pub fn for_each_case(cases: u64, mut check: impl FnMut(&mut Random)) {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let mut random = Random(fastrand::Rng::with_seed(number("PURLIN_FUZZ_SEED", 1)));
    (0..number("PURLIN_FUZZ_CASES", cases)).for_each(|_| check(&mut random));
}

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.usize(..bound)
    }

    pub fn chance(&mut self) -> bool {
        self.0.bool()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Up to `most` of `pieces`, and among them any character at all.
    pub fn noise(&mut self, pieces: &[&str], most: usize) -> String {
        let piece = |random: &mut Self| match random.below(12) {
            0 => random.0.char(..).to_string(),
            1 => random.0.char(..'\u{3100}').to_string(),
            _ => random.pick(pieces).to_owned(),
        };
        (0..self.below(most + 1)).map(|_| piece(self)).collect()
    }

    pub fn space(&mut self) -> &'static str {
        self.pick(&[" ", " ", " ", "  ", "\t", "\n", "\r\n", "\u{a0}", "\u{3000}"])
    }

    /// An identifier that is no English word, though it may start as one.
    pub fn name(&mut self) -> String {
        let start = self.pick(&["Get", "größe", "名前", "_", "to", "type", "the", "And", "İ", "$", "apply"]);
        format!("{start}{}", self.pick(&["1", "_x", "Of", "É2", "值"]))
    }

    /// The same words in other spacing and letter case.
    pub fn retyped(&mut self, words: &str) -> String {
        let retype = |letter: char| match letter {
            ' ' => self.space().to_owned(),
            _ if self.below(6) == 0 => letter.to_ascii_uppercase().to_string(),
            _ => letter.to_string(),
        };
        words.chars().map(retype).collect()
    }
}
