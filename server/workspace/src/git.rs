//! The git repository that holds the project. It is only read here; [`Branches`](crate::Branches) is what adds to it.
//!
//! The project may be a folder inside it. Paths are then from that folder, and the rest is left out.

mod diff;
mod history;
mod references;
mod status;

use std::path::Path;

use git2::{DiffOptions, ErrorCode, Repository, Tree};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::git::Commit;
use purlin_text::{PathError, RelPath, Root};

pub struct Git {
    pub(crate) repository: Repository,
    /// The project's root, from the repository's. Empty if they are one.
    folder: RelPath,
    root: Root,
}

impl Git {
    pub fn discover(root: &Root) -> Result<Self, Failure> {
        let repository = Repository::discover(root.path()).map_err(|error| match error.code() {
            ErrorCode::NotFound => refused("the project is not in a git repository; `git init` makes one"),
            _ => unreadable(error),
        })?;
        let top = repository.workdir().and_then(|top| Root::new(top).ok());
        let folder = top.and_then(|top| top.relative(root.path()).ok());
        let folder = folder.ok_or_else(|| refused("the project is not in its repository's working tree"))?;
        Ok(Self { repository, folder, root: root.clone() })
    }

    /// The current branch, even before its first commit.
    pub fn branch(&self) -> Option<String> {
        branch_of(&self.repository)
    }

    /// The project's name for a path of the repository's.
    pub(crate) fn inside(&self, path: &str) -> Option<RelPath> {
        match self.folder.as_str() {
            "" => Some(RelPath::new(path)),
            folder => path.strip_prefix(folder)?.strip_prefix('/').map(RelPath::new),
        }
    }

    /// Like [`Self::inside`], to show: a name that is not UTF-8 is better garbled than left out.
    fn shown(&self, path: Option<&[u8]>) -> Option<RelPath> {
        self.inside(&String::from_utf8_lossy(path?))
    }

    /// The repository's name for a path of the project's.
    pub(crate) fn spelled(&self, path: &RelPath) -> RelPath {
        RelPath::new(&format!("{}/{path}", self.folder))
    }

    /// For a diff of one of the project's files or folders, whose name is taken literally.
    pub(crate) fn diff_options(&self, path: &RelPath) -> Result<DiffOptions, git2::Error> {
        let (mut options, spelled) = (DiffOptions::new(), self.spelled(path));
        options.include_untracked(true).recurse_untracked_dirs(true);
        if !spelled.as_str().is_empty() {
            options.pathspec(spelled.as_str())?.disable_pathspec_match(true);
        }
        Ok(options)
    }

    /// A path as a client gives it, or the root. Links are not followed, since to git a link is a file.
    fn path(&self, written: Option<&str>) -> Result<RelPath, Failure> {
        let written = written.unwrap_or_default();
        let path = match Path::new(written) {
            place if place.is_absolute() => self.root.relative(place).or_else(|_| self.root.confine(place)),
            _ => Ok(RelPath::new(&written.replace(std::path::MAIN_SEPARATOR, "/"))),
        };
        let path = path.map_err(refused)?;
        if path.is_outside() { Err(refused(PathError::OutsideRoot(written.into()))) } else { Ok(path) }
    }

    pub(crate) fn commit(&self, revision: &str) -> Result<git2::Commit<'_>, Failure> {
        self.repository
            .revparse_single(revision)
            .and_then(|it| it.peel_to_commit())
            .map_err(|error| usage(format!("`{revision}` is not a commit: {}", why_no_revision(&error))))
    }

    /// `None` before the branch's first commit.
    fn head(&self) -> Result<Option<git2::Commit<'_>>, git2::Error> {
        match self.repository.head() {
            Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
            head => head?.peel_to_commit().map(Some),
        }
    }

    fn head_tree(&self) -> Result<Option<Tree<'_>>, git2::Error> {
        self.head()?.map(|head| head.tree()).transpose()
    }

    /// Whether a sparse checkout leaves the file out. libgit2 takes such a file for deleted.
    fn is_left_out(&self, path: &RelPath) -> bool {
        let index = self.repository.index().ok();
        let entry = index.and_then(|index| index.get_path(Path::new(self.spelled(path).as_str()), 0));
        entry.is_some_and(|it| {
            git2::IndexEntryExtendedFlag::from_bits_truncate(it.flags_extended).is_skip_worktree()
        })
    }
}

fn branch_of(repository: &Repository) -> Option<String> {
    let head = repository.find_reference("HEAD").ok()?;
    Some(lossy(head.symbolic_target_bytes()?.strip_prefix(b"refs/heads/")?))
}

fn describe(commit: &git2::Commit<'_>) -> Commit {
    Commit {
        id: commit.id().to_string(),
        title: lossy(commit.message_bytes()).lines().next().unwrap_or_default().to_owned(),
        author: lossy(commit.author().name_bytes()),
        time: commit.time().seconds().saturating_mul(1000),
    }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(crate) fn why_no_revision(error: &git2::Error) -> &str {
    match error.code() {
        ErrorCode::NotFound => "no branch, tag or commit goes by that name",
        ErrorCode::Ambiguous => "several ids begin like that; give more of it",
        ErrorCode::InvalidSpec | ErrorCode::Peel => "name a branch, a tag or a commit, as in main or HEAD~2",
        _ => error.message(),
    }
}

fn unreadable(error: git2::Error) -> Failure {
    let advice = "`git status` may say how to mend it";
    refused(format!("cannot read the git repository ({}); {advice}", error.message()))
}

/// Ends a long piece of work. Its caller has gone, and will not see the error.
fn stop_if(is_cancelled: &dyn Fn() -> bool) -> Result<(), git2::Error> {
    if is_cancelled() { Err(git2::Error::from_str("cancelled")) } else { Ok(()) }
}
