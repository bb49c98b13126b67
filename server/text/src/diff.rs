//! Differences between two texts, in the unified format.

use std::time::Duration;

use similar::TextDiff;

use crate::RelPath;

/// After this long the diff stays correct but stops looking for the shortest one.
const PATIENCE: Duration = Duration::from_secs(2);

/// A patch from `before` to `after`, empty when nothing changes. A new file has no `old_path`.
pub fn unified_diff(old_path: Option<&RelPath>, new_path: &RelPath, before: &str, after: &str) -> String {
    if old_path == Some(new_path) && before == after {
        return String::new();
    }
    let old_name = old_path.map_or_else(|| "/dev/null".to_owned(), |path| format!("a/{path}"));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(before, after);
    format!("--- {old_name}\n+++ b/{new_path}\n{}", diff.unified_diff().context_radius(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_new_and_unchanged_files() {
        let path = RelPath::new("a.go");
        let changed = unified_diff(Some(&path), &path, "a\nb\n", "a\nc\n");
        assert_eq!(changed, "--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
        assert_eq!(unified_diff(None, &path, "", "a\n"), "--- /dev/null\n+++ b/a.go\n@@ -0,0 +1 @@\n+a\n");
        assert_eq!(unified_diff(Some(&path), &path, "a", "a"), "");
    }
}
