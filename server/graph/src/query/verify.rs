//! Whether a change is finished: the contracts that it alters, and the sites that it leaves behind.
//!
//! The base revision gets a graph of its own, which says what depended on each contract. Each such
//! token is followed into the working tree, and judged there.

mod additions;
mod comparison;
mod names;
mod signatures;

use purlin_text::{Document, RelPath};

use super::coverage::{coverage, parse_gap};
use crate::{Binder, Graph, QueryError, Verification};
use comparison::Comparison;

/// How the working tree differs from a revision.
#[derive(Clone, Debug, Default)]
pub struct Base {
    pub changes: Vec<BaseChange>,
}

#[derive(Clone, Debug)]
pub struct BaseChange {
    /// `None` for a file that is gone.
    pub path: Option<RelPath>,
    /// Its path and text in the revision. `None` for a new file.
    pub before: Option<(RelPath, Document)>,
}

impl Graph {
    /// The graph of the project as it was.
    pub fn at(&self, base: &Base) -> Self {
        let hidden = base.changes.iter().filter_map(|change| Some((change.path.clone()?, None)));
        let restored =
            base.changes.iter().filter_map(|it| it.before.clone()).map(|(path, text)| (path, Some(text)));
        self.advance(self.snapshot().with_texts(hidden.chain(restored)))
    }

    pub fn verify(&self, base: &Base) -> Result<Verification, QueryError> {
        self.query(|now| {
            let earlier = self.at(base);
            let before = Binder::new(&earlier);
            let mut comparison = Comparison::new(&before, now, base);
            comparison.check_names()?;
            comparison.check_signatures()?;
            comparison.check_additions()?;
            comparison.check_kept_names();
            comparison.check_new_code();

            let Comparison { mut found, mut read, mut gaps, changed, lost_names, .. } = comparison;
            found.lost_names = lost_names.into_iter().map(str::to_owned).collect();
            found.lost_names.sort();
            // What did not parse in the base may have been a contract.
            gaps.extend(changed.iter().filter_map(|it| parse_gap(it.before?)));
            read.extend(changed.iter().filter_map(|it| it.now));
            read.sort_by_key(|file| file.origin());
            read.dedup();
            for remarks in [&mut found.missed, &mut found.review] {
                remarks.sort_by(|a, b| a.site.place.cmp(&b.site.place));
                remarks.dedup_by(|a, b| a.site.place == b.site.place);
            }
            found.review.retain(|it| {
                found.missed.binary_search_by(|missed| missed.site.place.cmp(&it.site.place)).is_err()
            });
            let files: Vec<_> = self.sources().project_files().collect();
            Ok(Verification { coverage: coverage(now, &files, &read, gaps), ..found })
        })
    }
}
