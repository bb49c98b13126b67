//! What an answer could not look at.

use rustc_hash::FxHashSet;

use crate::facts::{ExpressionFact, Shape};
use crate::{Binder, Coverage, Gap, GapKind, SourceFile, Type};

/// The coverage of an answer that searched `searched` and had to understand `read`.
pub(super) fn coverage<'g>(
    binder: &Binder<'g>,
    searched: &[&'g SourceFile],
    read: &[&'g SourceFile],
    mut gaps: Vec<Gap>,
) -> Coverage {
    let unreadable = searched.iter().filter(|file| file.is_unreadable());
    gaps.extend(unreadable.chain(read).filter_map(|file| parse_gap(file)));
    gaps.extend(binder.graph().manifest_gaps(searched));

    let mut missing = FxHashSet::default();
    for import in read.iter().flat_map(|file| file.all::<ExpressionFact>()) {
        if let Shape::Import(specifier) = &import.fact.shape
            && matches!(binder.type_of(import), Type::Foreign(..))
            && missing.insert(specifier)
        {
            let message = format!("`{specifier}` is not installed, so its types are unknown");
            gaps.extend(import.file.gap(GapKind::MissingDependency, Some(import.span), message));
        }
    }
    gaps.sort();
    gaps.dedup();
    Coverage { files: searched.len(), gaps }
}

fn parse_gap(file: &SourceFile) -> Option<Gap> {
    if let Some(reason) = file.skip_reason() {
        return file.gap(GapKind::Skipped, None, format!("skipped: {reason}"));
    }
    let first_error = *file.facts().broken.first()?;
    file.gap(GapKind::SyntaxError, Some(first_error), "some of this file does not parse".to_owned())
}
