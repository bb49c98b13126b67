//! Differences between texts: to show, to make, and to merge.

use std::time::Duration;

use similar::{DiffTag, TextDiff, TextMerge};

use crate::{Edit, RelPath};

/// After this long the diff stays correct but stops looking for the shortest one.
const PATIENCE: Duration = Duration::from_secs(2);

/// A patch from `before` to `after`, empty when nothing changes. A new file has no `old` path, and a deleted
/// one no `new`.
pub fn unified_diff(old: Option<&RelPath>, new: Option<&RelPath>, before: &str, after: &str) -> String {
    if old == new && before == after {
        return String::new();
    }
    let name = |side, path: Option<&RelPath>| path.map_or("/dev/null".into(), |it| format!("{side}/{it}"));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(before, after);
    format!("--- {}\n+++ {}\n{}", name("a", old), name("b", new), diff.unified_diff().context_radius(2))
}

/// Line endings and the final newline are left out, since editors change them on their own.
pub fn same_lines(one: &str, other: &str) -> bool {
    one.lines().eq(other.lines())
}

/// The edits of whole lines that turn `before` into `after`.
pub fn edits_between(before: &str, after: &str) -> Vec<Edit> {
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let (mut edits, mut offset) = (Vec::<Edit>::new(), 0);
    for operation in diff.ops() {
        let end = offset + old[operation.old_range()].iter().map(|line| line.len()).sum::<usize>();
        if operation.tag() != DiffTag::Equal {
            edits.push(Edit { range: offset..end, replacement: new[operation.new_range()].concat() });
        }
        offset = end;
    }
    edits
}

/// `base` with the changes of both of its descendants. `None` where they changed the same lines.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let merged = TextMerge::from_lines(base, ours, theirs);
    (!merged.is_conflicted()).then(|| merged.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_new_and_unchanged_files() {
        let path = RelPath::new("a.go");
        let changed = unified_diff(Some(&path), Some(&path), "a\nb\n", "a\nc\n");
        assert_eq!(changed, "--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
        assert_eq!(
            unified_diff(None, Some(&path), "", "a\n"),
            "--- /dev/null\n+++ b/a.go\n@@ -0,0 +1 @@\n+a\n"
        );
        assert_eq!(unified_diff(Some(&path), Some(&path), "a", "a"), "");
    }
}
