//! One word of a shell line, as far as it is known before the shell runs.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Literal,
    /// It has a wildcard, and so stands for the files that match.
    Pattern,
    /// It has a variable, a substitution or braces, and so may stand for any words or none.
    Computed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes and escapes. What is computed stands as it was written.
    pub text: String,
    pub certainty: Certainty,
    /// How many bytes at the start of `text` are sure.
    pub sure_start: usize,
    /// And at its end.
    pub sure_end: usize,
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            certainty: Certainty::Literal,
            sure_start: text.len(),
            sure_end: text.len(),
        }
    }

    /// Stands for words that the line does not show.
    pub fn unknown() -> Self {
        Self { text: "…".to_owned(), certainty: Certainty::Computed, sure_start: 0, sure_end: 0 }
    }

    pub fn is_literal(&self) -> bool {
        self.certainty == Certainty::Literal
    }

    /// As the name of a program, without its folder.
    pub fn program(&self) -> Option<&str> {
        let name = self.text.rsplit('/').next()?;
        (self.is_literal() || name.len() < self.sure_end).then_some(name)
    }

    pub(super) fn push(&mut self, text: &str, certainty: Certainty) {
        self.certainty = self.certainty.max(certainty);
        self.sure_start += if self.is_literal() { text.len() } else { 0 };
        self.sure_end = if certainty == Certainty::Literal { self.sure_end + text.len() } else { 0 };
        self.text += text;
    }
}
