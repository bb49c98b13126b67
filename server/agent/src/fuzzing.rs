//! Seeded random text for this crate's tests.

pub struct Random(fastrand::Rng);

pub fn for_each_case(cases: u64, mut check: impl FnMut(&mut Random)) {
    purlin_fuzzing::cases(cases).for_each(|random| check(&mut Random(random)));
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

    pub fn noise(&mut self, pieces: &[&str], most: usize) -> String {
        purlin_fuzzing::noise(&mut self.0, pieces, most)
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
