//! The branches, the stash and the worktrees.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use git2::{BranchType, Repository, WorktreeLockStatus};
use purlin_protocol::failure::Failure;
use purlin_protocol::git::{Branch, Commit, Upstream, Worktree};
use purlin_text::Root;

use super::{Git, branch_of, describe, lossy, unreadable};

const STASH: &str = "refs/stash";

impl Git {
    /// The current one, the other local ones, then the remote ones.
    pub fn branches(&self) -> Result<Vec<Branch>, Failure> {
        let all: Result<Vec<_>, _> = self.repository.branches(None).map_err(unreadable)?.collect();
        let mut branches: Vec<_> = all
            .map_err(unreadable)?
            .iter()
            .filter_map(|(branch, kind)| self.describe_branch(branch, *kind))
            .collect();
        branches.sort_by_cached_key(|it| (!it.current, it.remote, Reverse(it.commit.time), it.name.clone()));
        Ok(branches)
    }

    /// `None` for another name of a branch, such as `origin/HEAD`.
    fn describe_branch(&self, branch: &git2::Branch<'_>, kind: BranchType) -> Option<Branch> {
        let commit = self.repository.find_commit(branch.get().target()?).ok()?;
        let upstream = branch.upstream().ok().and_then(|upstream| {
            let (ahead, behind) =
                self.repository.graph_ahead_behind(commit.id(), upstream.get().target()?).ok()?;
            Some(Upstream { name: lossy(upstream.name_bytes().ok()?), ahead, behind })
        });
        Some(Branch {
            name: lossy(branch.name_bytes().ok()?),
            current: branch.is_head(),
            remote: kind == BranchType::Remote,
            upstream,
            commit: describe(&commit),
        })
    }

    pub fn stashes(&self) -> Result<Vec<Commit>, Failure> {
        // Reading a log that is not there would create it.
        if self.repository.find_reference(STASH).is_err() {
            return Ok(Vec::new());
        }
        let log = self.repository.reflog(STASH).map_err(unreadable)?;
        let stash = |entry: git2::ReflogEntry<'_>| {
            let commit = describe(&self.repository.find_commit(entry.id_new()).map_err(unreadable)?);
            Ok(Commit { title: entry.message_bytes().map_or(commit.title, lossy), ..commit })
        };
        log.iter().map(stash).collect()
    }

    /// The main one, then the others by path.
    pub fn worktrees(&self) -> Result<Vec<Worktree>, Failure> {
        let main = Repository::open(self.repository.commondir()).map_err(unreadable)?;
        let mut worktrees = vec![self.describe_worktree(main.workdir().unwrap_or(main.path()), Some(&main))];
        for name in main.worktrees().map_err(unreadable)?.iter_bytes().map(lossy) {
            let linked = main.find_worktree(&name).map_err(unreadable)?;
            let opened = Repository::open_from_worktree(&linked).ok();
            let found = self.describe_worktree(linked.path(), opened.as_ref());
            // git2 cannot open one whose folder is gone, though it still holds its branch.
            let branch = found.branch.or_else(|| {
                let head = fs::read_to_string(main.path().join("worktrees").join(&name).join("HEAD")).ok()?;
                Some(head.trim_end().strip_prefix("ref: refs/heads/")?.to_owned())
            });
            let locked = matches!(linked.is_locked(), Ok(WorktreeLockStatus::Locked(_)));
            worktrees.push(Worktree { branch, locked, ..found });
        }
        worktrees[1..].sort_by(|a, b| a.path.cmp(&b.path));
        Ok(worktrees)
    }

    fn describe_worktree(&self, folder: &Path, repository: Option<&Repository>) -> Worktree {
        let real = |folder: &Path| {
            Root::new(folder)
                .map_or_else(|_| PathBuf::from_iter(folder.components()), |it| it.path().to_owned())
        };
        let checked_out = repository.filter(|repository| !repository.is_bare());
        Worktree {
            path: real(folder).display().to_string(),
            branch: checked_out.and_then(branch_of),
            commit: checked_out.and_then(|it| Some(describe(&it.head().ok()?.peel_to_commit().ok()?))),
            current: self.repository.workdir().is_some_and(|own| real(own) == real(folder)),
            locked: false,
            prunable: !folder.exists(),
        }
    }
}
