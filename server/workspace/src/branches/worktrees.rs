//! The life of one branch and its worktree: made, checked out, committed and removed.

use std::fs;
use std::path::PathBuf;

use git2::BranchType;
use purlin_protocol::failure::{Failure, refused};
use purlin_text::{RelPath, Root};

use super::{Branches, failed};
use crate::Workspace;

impl Workspace {
    /// Where the worktree of `branch` is, or would be.
    pub fn worktree_folder(&self, branch: &str) -> PathBuf {
        self.data().worktrees().join(branch.trim_start_matches("purlin/").replace('/', "."))
    }
}

impl Branches<'_> {
    /// Creates a branch at `start`, and returns its name: `purlin/NAME`, unless that is taken.
    pub fn create(&self, name: &str, start: &str) -> Result<String, Failure> {
        let (repository, start) = (&self.git.repository, self.git.commit(start)?);
        let plain = name.replace(|it: char| !it.is_alphanumeric() && !"/-_".contains(it), "-");
        let _one_at_a_time = self.workspace.adding_worktree.lock();
        let is_free = |branch: &String| {
            repository.find_branch(branch, BranchType::Local).is_err()
                && !self.workspace.worktree_folder(branch).exists()
        };
        let names = std::iter::once(format!("purlin/{plain}"))
            .chain((2..).map(|number| format!("purlin/{plain}-{number}")));
        let branch = names.into_iter().find(is_free).unwrap_or_default();
        if repository.find_branch("purlin", BranchType::Local).is_ok() {
            return Err(refused(
                "git cannot have branches under `purlin/` beside one named `purlin`; rename that",
            ));
        }
        repository.branch(&branch, &start, false).map_err(failed)?;
        Ok(branch)
    }

    /// The folder of the branch's worktree, which is checked out if it is not there.
    fn check_out(&self, branch: &str) -> Result<PathBuf, Failure> {
        let folder = self.workspace.worktree_folder(branch);
        if !folder.join(".git").exists() {
            let (_adding, place) = (self.workspace.adding_worktree.lock(), folder.to_string_lossy());
            let add = || {
                self.run(&self.top, None, &["worktree", "add", "--no-checkout", "--", &place, branch], &[])
            };
            // Git remembers a worktree whose folder has been deleted.
            add().or_else(|failure| {
                self.run(&self.top, None, &["worktree", "remove", "--", &place], &[]).map_err(|_| failure)?;
                add()
            })?;
        }
        let worktree = git2::Repository::open(&folder).map_err(failed)?;
        let head = worktree.head().map_err(failed)?;
        if head.name_bytes() != format!("refs/heads/{branch}").as_bytes() {
            return Err(refused(format!(
                "{} is not on its branch; run `git switch {branch}` there",
                folder.display()
            )));
        }
        // Without an index, its checkout has not been made, or was cut short.
        if !worktree.path().join("index").exists() {
            self.run(&folder, None, &["reset", "--quiet", "--hard"], &[])?;
        }
        Ok(folder)
    }

    pub fn open(&self, branch: &str) -> Result<Workspace, Failure> {
        let folder = self.check_out(branch)?;
        let place = folder.join(self.git.spelled(&RelPath::new("")).as_str());
        let root = fs::create_dir_all(&place).and_then(|()| Root::new(place)).map_err(refused)?;
        let copy = self.workspace.copy_at(root, folder.with_added_extension("scratch")).map_err(refused)?;
        copy.configure().map_err(refused)?;
        Ok(copy)
    }

    /// Commits whatever the branch's worktree holds, and returns the branch's tip.
    pub fn commit(&self, branch: &str, message: &str) -> Result<String, Failure> {
        let (folder, reference) = (self.check_out(branch)?, format!("refs/heads/{branch}"));
        self.stage(&folder, None)?;
        let (tree, parent) =
            (self.run_for_id(&folder, None, &["write-tree"], &[])?, self.git.commit(&reference)?);
        let tip = self.commit_tree(tree, &[&parent], message)?;
        self.git.repository.reference(&reference, tip, true, "commit by Purlin").map_err(failed)?;
        Ok(tip.to_string())
    }

    /// What the branch's worktree holds after a commit, and the commit does not.
    pub fn left_out(&self, branch: &str) -> Result<Vec<String>, Failure> {
        let listing = ["ls-files", "-z", "--modified", "--others", "--directory", "--no-empty-directory"];
        let listed = self.run(&self.workspace.worktree_folder(branch), None, &listing, &[])?;
        Ok(String::from_utf8_lossy(&listed).split_terminator('\0').map(str::to_owned).collect())
    }

    /// Deletes the branch and its worktree.
    pub fn remove(&self, branch: &str) -> Result<(), Failure> {
        let (folder, _one_at_a_time) =
            (self.workspace.worktree_folder(branch), self.workspace.adding_worktree.lock());
        match self.run(
            &self.top,
            None,
            &["worktree", "remove", "--force", "--", &folder.to_string_lossy()],
            &[],
        ) {
            Err(failure) if folder.exists() => return Err(failure),
            _ => _ = fs::remove_dir_all(folder.with_added_extension("scratch")),
        }
        let found = self.git.repository.find_branch(branch, BranchType::Local).ok();
        found.map_or(Ok(()), |mut branch| branch.delete().map_err(failed))
    }
}
