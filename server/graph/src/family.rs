//! A family: the declarations that must change together.

use rustc_hash::FxHashSet;

use crate::{Declaration, Gap};

#[derive(Debug, Default)]
pub struct Family<'g> {
    pub members: Vec<Declaration<'g>>,
    /// The members that implement or override another.
    pub implementations: Vec<Declaration<'g>>,
    /// Declarations that match by shape, where that could not be settled.
    pub doubtful: Vec<Declaration<'g>>,
    /// What kept the search for members from being complete.
    pub gaps: Vec<Gap>,
}

impl<'g> Family<'g> {
    /// Everything that `related` leads to from `start`, directly or not.
    pub fn closure(
        start: Declaration<'g>,
        mut related: impl FnMut(Declaration<'g>) -> Vec<Declaration<'g>>,
    ) -> Self {
        let (mut members, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            next += 1;
            members.extend(related(member).into_iter().filter(|relative| seen.insert(*relative)));
        }
        Self { members, ..Self::default() }
    }

    pub fn contains(&self, declaration: Declaration<'g>) -> bool {
        self.members.contains(&declaration)
    }
}
