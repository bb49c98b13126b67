//! The branches and worktrees in which helpers work.
//!
//! It adds commits, and branches under `purlin/`. It never touches the user's own branch, index, stash or files,
//! and runs none of their git hooks. Files go in and out through `git` itself, which knows their filters.

mod integration;
mod program;
mod worktrees;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use git2::{Commit, Oid, Signature};
use purlin_protocol::failure::{Failure, refused};
use purlin_text::RelPath;

use crate::{Git, Workspace, may_hold_credentials};

const NEEDS_GIT: &str = "work in a worktree needs git on PATH and a git repository, which `git init` makes; nothing was edited in place";

/// Every method blocks. A commit is given by its id.
pub struct Branches<'a> {
    workspace: &'a Arc<Workspace>,
    git: Git,
    /// The repository's root.
    top: PathBuf,
}

impl Workspace {
    pub fn branches(self: &Arc<Self>) -> Result<Branches<'_>, Failure> {
        let git = self.environment().program("git").and_then(|_| Git::discover(self.root()).ok());
        let top = git.as_ref().and_then(|git| git.repository.workdir()).map(Path::to_owned);
        let (git, top) = git.zip(top).ok_or_else(|| refused(NEEDS_GIT))?;
        if top.as_path() != self.root().path()
            && git.repository.is_path_ignored(self.root().path()).unwrap_or(false)
        {
            return Err(refused(format!(
                "the repository {} ignores this project, and {NEEDS_GIT}",
                top.display()
            )));
        }
        Ok(Branches { workspace: self, git, top })
    }
}

impl Branches<'_> {
    /// `parents[0]` itself, if it is the only one and has this tree.
    fn commit_tree(&self, tree: Oid, parents: &[&Commit<'_>], message: &str) -> Result<Oid, Failure> {
        let repository = &self.git.repository;
        if let [parent] = parents
            && parent.tree_id() == tree
        {
            return Ok(parent.id());
        }
        let author = repository
            .signature()
            .or_else(|_| Signature::now("Purlin", "purlin@localhost"))
            .map_err(failed)?;
        repository
            .commit(None, &author, &author, message, &repository.find_tree(tree).map_err(failed)?, parents)
            .map_err(failed)
    }

    /// What is denied stays out of a commit, as do a nested repository and what is new and named like a credential.
    fn is_kept_out(&self, path: &str, is_new: bool) -> bool {
        let is_denied = self.git.inside(path).is_some_and(|it| self.workspace.root().denies(&it));
        is_denied || path.ends_with('/') || (is_new && may_hold_credentials(&RelPath::new(path)))
    }

    fn stage(&self, folder: &Path, index: Option<&Path>) -> Result<(), Failure> {
        let listed = self.run(
            folder,
            index,
            &["ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard"],
            &[],
        )?;
        let entries = listed.split_inclusive(|byte| *byte == 0).filter_map(|entry| entry.split_at_checked(2));
        let wanted = entries.filter(|(tag, path)| {
            !self.is_kept_out(String::from_utf8_lossy(path).trim_end_matches('\0'), tag[0] == b'?')
        });
        let paths: Vec<_> = wanted.flat_map(|it| it.1).copied().collect();
        self.run(folder, index, &["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], &paths)
            .map(drop)
    }

    /// The user's files and unsaved buffers as a tree.
    fn present_tree(&self) -> Result<Oid, Failure> {
        let (scratch, own) =
            (tempfile::tempdir().map_err(refused)?, self.git.repository.path().join("index"));
        let index = scratch.path().join("index");
        if let Ok(written) = own.metadata().and_then(|it| it.modified()) {
            // Git trusts an entry only if its file is older than the index.
            fs::copy(&own, &index)
                .and_then(|_| fs::File::options().write(true).open(&index)?.set_modified(written))
                .map_err(refused)?;
        }
        let run = |arguments: &[&str], input: &[u8]| self.run(&self.top, Some(&index), arguments, input);
        self.stage(&self.top, Some(&index))?;
        for path in self.workspace.modified_buffers() {
            let (spelled, buffer) = (self.git.spelled(&path), self.workspace.buffer(&path));
            let is_ignored = self.git.repository.is_path_ignored(spelled.as_str()).unwrap_or(true);
            let Some(buffer) = buffer.filter(|_| !is_ignored && !self.is_kept_out(spelled.as_str(), true))
            else {
                continue;
            };
            let blob = self.run_for_id(
                &self.top,
                None,
                &["hash-object", "-w", "--stdin", &format!("--path={spelled}")],
                &buffer.to_bytes(),
            )?;
            let staged = run(&["--literal-pathspecs", "ls-files", "--stage", "--", spelled.as_str()], &[])?;
            let mode = if staged.starts_with(b"100755") { "100755" } else { "100644" };
            run(&["update-index", "--add", "--cacheinfo", &format!("{mode},{blob},{spelled}")], &[])?;
        }
        self.run_for_id(&self.top, Some(&index), &["write-tree"], &[])
    }

    /// The user's state at this moment, as a commit after their HEAD that no branch of theirs has.
    pub fn snapshot(&self) -> Result<String, Failure> {
        let head = self.git.commit("HEAD").ok();
        let parents: Vec<_> = head.iter().collect();
        Ok(self
            .commit_tree(
                self.present_tree()?,
                &parents,
                "Uncommitted work that Purlin's helpers started from",
            )?
            .to_string())
    }

    pub fn has_commit(&self, commit: &str) -> bool {
        self.git.commit(commit).is_ok()
    }

    /// `base` with the changes of these branches, which start from it.
    pub fn combine(&self, base: &str, branches: &[String]) -> Result<String, Failure> {
        let (repository, mut sum) = (&self.git.repository, self.git.commit(base)?);
        for branch in branches {
            let next = self.git.commit(&format!("refs/heads/{branch}"))?;
            let shared = repository.merge_base(sum.id(), next.id()).map_err(failed)?;
            if shared == sum.id() {
                sum = next;
            } else if shared != next.id() {
                let merged = self.merged(repository.merge_commits(&sum, &next, None))?;
                let tree = merged.map_err(|paths| {
                    refused(format!("the changes of its dependencies conflict in {paths}"))
                })?;
                sum = repository
                    .find_commit(self.commit_tree(tree, &[&sum, &next], &format!("Merge {branch}"))?)
                    .map_err(failed)?;
            }
        }
        Ok(sum.id().to_string())
    }

    /// The inner error names the files in conflict.
    fn merged(&self, merging: Result<git2::Index, git2::Error>) -> Result<Result<Oid, String>, Failure> {
        let mut index = merging.map_err(failed)?;
        let sides =
            index.conflicts().map_err(failed)?.flatten().filter_map(|it| it.our.or(it.their).or(it.ancestor));
        let paths: BTreeSet<_> = sides.map(|it| String::from_utf8_lossy(&it.path).into_owned()).collect();
        if !paths.is_empty() {
            return Ok(Err(Vec::from_iter(paths).join(", ")));
        }
        index.write_tree_to(&self.git.repository).map(Ok).map_err(failed)
    }
}

fn failed(error: git2::Error) -> Failure {
    refused(format!("git: {}", error.message()))
}
