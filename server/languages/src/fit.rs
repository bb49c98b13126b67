//! The answer to whether a type fits another, for languages that choose between overloads.

/// Ordered, so that `min` is "and" and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(holds: bool) -> Self {
        if holds { Fit::Yes } else { Fit::No }
    }
}

impl Fit {
    /// The worst of them. It asks for none after a `No`.
    pub fn all(fits: impl IntoIterator<Item = Self>) -> Self {
        let mut worst = Fit::Yes;
        for fit in fits {
            worst = worst.min(fit);
            if worst == Fit::No {
                break;
            }
        }
        worst
    }
}
