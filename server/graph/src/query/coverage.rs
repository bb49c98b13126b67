//! What an answer could not look at.

use rustc_hash::FxHashSet;

use crate::{Binder, Coverage, Gap, GapKind, SourceFile};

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

    let (mut tried, mut missing) = (FxHashSet::default(), FxHashSet::default());
    for &file in read {
        for (specifier, line) in &file.summary().imports {
            if tried.insert((file.folder().as_os_str(), specifier))
                && binder.rules(file).is_missing(binder, file, specifier)
            {
                let whole = binder.rules(file).missing_whole(specifier);
                if missing.insert(whole.unwrap_or(specifier)) {
                    let name = whole.map_or_else(|| format!("`{specifier}`"), str::to_owned);
                    let message = format!("{name} is not installed, so its types are unknown");
                    gaps.extend(gap(file, GapKind::MissingDependency, Some(*line), message));
                }
            }
        }
    }
    gaps.sort();
    gaps.dedup();
    Coverage { files: searched.len(), gaps }
}

pub(super) fn parse_gap(file: &SourceFile) -> Option<Gap> {
    let summary = file.summary();
    match &summary.skip_reason {
        Some(reason) => gap(file, GapKind::Skipped, None, format!("skipped: {reason}")),
        None => gap(
            file,
            GapKind::SyntaxError,
            Some(summary.broken_at?),
            "some of this file does not parse".into(),
        ),
    }
}

fn gap(file: &SourceFile, kind: GapKind, line: Option<u32>, message: String) -> Option<Gap> {
    Some(Gap { line, ..file.gap(kind, None, message)? })
}
