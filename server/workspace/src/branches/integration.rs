//! What a branch has changed, and those changes as edits to the user's files.

use std::collections::HashMap;
use std::sync::Arc;

use git2::{DiffFile, FileMode, Tree};
use purlin_protocol::failure::{Failure, refused};
use purlin_text::{Document, EditSet, ReadError, RelPath, edits_between};

use super::{Branches, failed};

const BY_HAND: &str = "make that change yourself, take it back in the worktree, and integrate the rest";

/// One file that differs between two trees.
struct Difference {
    /// From the repository's root.
    path: String,
    /// Each side's mode, if it has the file.
    modes: [Option<FileMode>; 2],
}

impl Branches<'_> {
    fn tree(&self, commit: &str) -> Result<Tree<'_>, Failure> {
        self.git.commit(commit)?.tree().map_err(failed)
    }

    fn differences(&self, from: &Tree<'_>, to: &Tree<'_>) -> Result<Vec<Difference>, Failure> {
        let diff = self.git.repository.diff_tree_to_tree(Some(from), Some(to), None).map_err(failed)?;
        let mode = |file: DiffFile<'_>| file.exists().then(|| file.mode());
        let difference = |delta: git2::DiffDelta<'_>| Difference {
            path: String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default()).into_owned(),
            modes: [mode(delta.old_file()), mode(delta.new_file())],
        };
        Ok(diff.deltas().map(difference).collect())
    }

    /// From the project's root, or with `:/` before it from the repository's.
    pub fn changed_files(&self, from: &str, to: &str) -> Result<Vec<String>, Failure> {
        let name = |it: Difference| {
            self.git.inside(&it.path).map_or(format!(":/{}", it.path), |path| path.to_string())
        };
        Ok(self.differences(&self.tree(from)?, &self.tree(to)?)?.into_iter().map(name).collect())
    }

    /// Without the denied files.
    pub fn diff(&self, from: &str, to: &str) -> Result<String, Failure> {
        let differences = self.differences(&self.tree(from)?, &self.tree(to)?)?;
        let denied = differences
            .iter()
            .filter(|it| self.git.inside(&it.path).is_some_and(|it| self.workspace.root().denies(&it)));
        let left_out: Vec<_> = denied.map(|it| format!(":(exclude,literal){}", it.path)).collect();
        let mut arguments = vec!["diff", "--no-color", "--no-ext-diff", "--no-textconv", from, to, "--", "."];
        arguments.extend(left_out.iter().map(String::as_str));
        Ok(String::from_utf8_lossy(&self.run(&self.top, None, &arguments, &[])?).into_owned())
    }

    /// Each change in turn, from one commit to another, merged with whatever the user has done since. A conflict is an error.
    pub fn integration(&self, changes: &[(String, String)]) -> Result<EditSet, Failure> {
        let trees = changes.iter().map(|(from, to)| Ok((self.tree(from)?, self.tree(to)?)));
        let (repository, trees) = (&self.git.repository, trees.collect::<Result<Vec<_>, Failure>>()?);
        // They are read before the merge is made, so an edit in between fails their hashes.
        let mut found = HashMap::new();
        for (from, to) in &trees {
            for Difference { path, .. } in self.differences(from, to)? {
                found.insert(path.clone(), self.read(&path)?);
            }
        }
        let present = repository.find_tree(self.present_tree()?).map_err(failed)?;
        let mut sum = present.clone();
        for (from, to) in &trees {
            let merged = self.merged(repository.merge_trees(from, &sum, to, None))?.map_err(|paths| {
                refused(format!("it conflicts with the project in {paths}, so nothing was changed"))
            })?;
            sum = repository.find_tree(merged).map_err(failed)?;
        }

        let (mut edits, merged) = (EditSet::new(), sum.id());
        for Difference { path: spelled, modes } in self.differences(&present, &sum)? {
            let (path, before) = found.remove(&spelled).map_or_else(|| self.read(&spelled), Ok)?;
            if modes.iter().flatten().any(|mode| matches!(mode, FileMode::Link | FileMode::Commit)) {
                return Err(refused(format!("{path} is a link or a submodule; {BY_HAND}")));
            }
            if before.is_some() != modes[0].is_some() {
                return Err(refused(format!(
                    "it conflicts with {path}, which git does not track, so nothing was changed"
                )));
            }
            let reading =
                || self.run(&self.top, None, &["cat-file", "--filters", &format!("{merged}:{spelled}")], &[]);
            match (before, modes[1].map(|_| reading()).transpose()?) {
                (Some(before), None) => edits.delete(path, &before),
                (before, Some(bytes)) => rewrite(&mut edits, path, before.as_deref(), bytes, modes)?,
                (None, None) => {}
            }
        }
        Ok(edits)
    }

    fn read(&self, spelled: &str) -> Result<(RelPath, Option<Arc<Document>>), Failure> {
        let outside = || refused(format!("it changes {spelled}, outside this project; {BY_HAND}"));
        let path = self.git.inside(spelled).ok_or_else(outside)?;
        match self.workspace.read(self.workspace.root(), &path) {
            Err(ReadError::NotFound(_)) => Ok((path, None)),
            read => Ok((path, Some(read.map_err(refused)?))),
        }
    }
}

/// As text where it can be, which an editor can undo and the user can take in part.
fn rewrite(
    edits: &mut EditSet,
    path: RelPath,
    before: Option<&Document>,
    bytes: Vec<u8>,
    modes: [Option<FileMode>; 2],
) -> Result<(), Failure> {
    let (after, is_text) = (Document::from_bytes(bytes), |it: &Document| it.is_utf8() && !it.is_binary());
    let is_plain = is_text(&after) && modes[1] == modes[0].or(Some(FileMode::Blob));
    match before {
        Some(before)
            if is_plain && is_text(before) && before.byte_order_mark() == after.byte_order_mark() =>
        {
            edits.edit(path, before, edits_between(before.text(), after.text())).map_err(refused)?
        }
        None if is_plain && after.byte_order_mark().is_empty() => edits.create(path, after.text()),
        _ => {
            let mode = if modes[1] == Some(FileMode::BlobExecutable) { 0o755 } else { 0o644 };
            edits.replace(path, before, after.to_bytes(), (modes[0] != modes[1]).then_some(mode))
        }
    }
    Ok(())
}
