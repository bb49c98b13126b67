//! Noticing a start below the top of a repository, where a rename or `verify` would miss the callers above.

use std::path::Path;

pub fn warning(root: &Path) -> Option<String> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).filter(|top| *top != root)?;
    Some(format!(
        "only {} is read, so uses in the rest of its repository are not seen. Run from {}, or pass `--dir .` if this \
         folder is the whole project",
        root.strip_prefix(top).ok()?.display(),
        top.display()
    ))
}
