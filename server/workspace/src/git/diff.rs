//! The uncommitted changes, or a commit's, as one unified diff of bounded size. It never holds a denied file.

use std::path::Path;

use git2::{Commit, Delta, Diff, DiffDelta, DiffFindOptions, DiffOptions, FileMode, Patch};
use purlin_protocol::checkpoints::LeftAlone;
use purlin_protocol::failure::Failure;
use purlin_protocol::git::{GitDiffParams, GitDiffReport};
use purlin_text::{MAX_FILE_BYTES, RelPath};

use super::{Git, lossy, stop_if, unreadable};

const MAX_DIFF_BYTES: usize = 1 << 20;
const PAST_THE_LIMIT: &str = "the diff has reached its limit of 1 MiB; ask for this file alone";

/// One file's part of a diff, or why it has none.
type Shown = Result<String, &'static str>;

/// A file's path before the change and after it.
struct Names {
    old: RelPath,
    new: RelPath,
}

impl Git {
    pub fn diff(
        &self,
        params: &GitDiffParams,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<GitDiffReport, Failure> {
        let wanted = self.path(params.path.as_deref())?;
        let commit = params.revision.as_deref().map(|revision| self.commit(revision)).transpose()?;
        let report = self.draw(commit.as_ref(), &wanted, is_cancelled).map_err(unreadable)?;
        Ok(GitDiffReport {
            message: commit.map(|it| lossy(it.message_bytes()).trim_end().to_owned()),
            ..report
        })
    }

    /// It may hold more than is `wanted`.
    fn with_renames(&self, commit: Option<&Commit<'_>>, wanted: &RelPath) -> Result<Diff<'_>, git2::Error> {
        let (mut diff, root) = (self.compare(commit, wanted)?, RelPath::new(""));
        // A file that came or went may be one end of a rename, whose other end is anywhere.
        if *wanted != root && diff.deltas().any(|it| matches!(it.status(), Delta::Added | Delta::Deleted)) {
            diff = self.compare(commit, &root)?;
        }
        diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;
        Ok(diff)
    }

    fn patch_options(&self, path: &RelPath) -> Result<DiffOptions, git2::Error> {
        let mut options = self.diff_options(path)?;
        options.show_untracked_content(true).indent_heuristic(true).max_size(MAX_FILE_BYTES as i64);
        Ok(options)
    }

    fn compare(&self, commit: Option<&Commit<'_>>, path: &RelPath) -> Result<Diff<'_>, git2::Error> {
        let (repository, mut options) = (&self.repository, self.patch_options(path)?);
        let Some(commit) = commit else {
            return repository
                .diff_tree_to_workdir_with_index(self.head_tree()?.as_ref(), Some(&mut options));
        };
        let before = commit.parents().next().map(|parent| parent.tree()).transpose()?;
        let mut diff =
            repository.diff_tree_to_tree(before.as_ref(), Some(&commit.tree()?), Some(&mut options))?;
        // A stash keeps its untracked files in a third parent, which has no history.
        let is_of_a_stash = |it: &Commit<'_>| {
            it.parent_count() == 0 && it.message_bytes().starts_with(b"untracked files on ")
        };
        if let Some(untracked) = commit.parent(2).ok().filter(is_of_a_stash) {
            diff.merge(&repository.diff_tree_to_tree(None, Some(&untracked.tree()?), Some(&mut options))?)?;
        }
        Ok(diff)
    }

    fn draw(
        &self,
        commit: Option<&Commit<'_>>,
        wanted: &RelPath,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<GitDiffReport, git2::Error> {
        let diff = &self.with_renames(commit, wanted)?;
        let (mut report, mut is_full) = (GitDiffReport::default(), false);
        let is_wanted = |path: &RelPath| Path::new(path.as_str()).starts_with(wanted.as_str());
        for (index, delta) in diff.deltas().enumerate() {
            stop_if(is_cancelled)?;
            let Some(names) = self.names(&delta).filter(|it| is_wanted(&it.old) || is_wanted(&it.new)) else {
                continue;
            };
            let shown = match delta.status() {
                Delta::Deleted if commit.is_none() && self.is_left_out(&names.old) => continue,
                _ if self.root.denies(&names.old) || self.root.denies(&names.new) => {
                    Err("`paths_deny` covers it")
                }
                _ if is_full => Err(PAST_THE_LIMIT),
                Delta::Conflicted => self.show_conflict(&names)?,
                _ => show(diff, index, &names),
            };
            let reason = match shown {
                Ok(text) if text.len() > MAX_DIFF_BYTES => "its diff is over the limit of 1 MiB",
                Ok(text) if report.diff.len() + text.len() > MAX_DIFF_BYTES => {
                    is_full = true;
                    PAST_THE_LIMIT
                }
                Ok(text) => {
                    report.diff += &text;
                    continue;
                }
                Err(reason) => reason,
            };
            report.not_shown.push(LeftAlone { path: names.new.to_string(), reason: reason.to_owned() });
        }
        Ok(report)
    }

    fn names(&self, delta: &DiffDelta<'_>) -> Option<Names> {
        Some(Names {
            old: self.shown(delta.old_file().path_bytes())?,
            new: self.shown(delta.new_file().path_bytes())?,
        })
    }

    /// The index has no one version of such a file, so it is compared without the index.
    fn show_conflict(&self, names: &Names) -> Result<Shown, git2::Error> {
        let mut options = self.patch_options(&names.new)?;
        let diff = self.repository.diff_tree_to_workdir(self.head_tree()?.as_ref(), Some(&mut options))?;
        let is_the_file = |delta: DiffDelta<'_>| self.names(&delta).is_some_and(|it| it.new == names.new);
        let index = diff.deltas().position(is_the_file);
        Ok(index.map_or(Err("it is in conflict, and as it is in HEAD"), |index| show(&diff, index, names)))
    }
}

fn show(diff: &Diff<'_>, index: usize, names: &Names) -> Shown {
    const UNREADABLE: &str = "it cannot be read";
    if diff.get_delta(index).is_some_and(|it| it.new_file().mode() == FileMode::Tree) {
        return Err("it is a repository of its own");
    }
    let patch = Patch::from_diff(diff, index).map_err(|_| UNREADABLE)?.ok_or("it is binary")?;
    let delta = patch.delta();
    let (old, new) = (delta.old_file(), delta.new_file());
    if old.size().max(new.size()) > MAX_FILE_BYTES {
        return Err("it is over 16 MiB");
    } else if delta.flags().is_binary() {
        return Err("it is binary");
    } else if patch.num_hunks() == 0 && old.exists() && new.exists() && names.old == names.new {
        // Otherwise the index differs, and the file has been changed back.
        return if old.mode() == new.mode() { Ok(String::new()) } else { Err("only its mode differs") };
    }
    let header = |side, path: &RelPath, exists| {
        if exists { format!("{side}/{}", path.as_str().replace('\n', "\\n")) } else { "/dev/null".to_owned() }
    };
    let (old, new) = (header('a', &names.old, old.exists()), header('b', &names.new, new.exists()));
    Ok(format!("--- {old}\n+++ {new}\n{}", lossy(&hunks(&patch).map_err(|_| UNREADABLE)?)))
}

fn hunks(patch: &Patch<'_>) -> Result<Vec<u8>, git2::Error> {
    let mut text = Vec::new();
    for index in 0..patch.num_hunks() {
        let (hunk, lines) = patch.hunk(index)?;
        text.extend(hunk.header());
        for line in (0..lines).map(|line| patch.line_in_hunk(index, line)) {
            let line = line?;
            // The note on a missing final newline has no sign.
            text.extend([b' ', b'+', b'-'].iter().find(|sign| char::from(**sign) == line.origin()));
            text.extend(line.content());
        }
    }
    Ok(text)
}
