//! How the working tree, with its unsaved buffers, differs from a git revision.

use std::collections::BTreeMap;
use std::path::Path;

use git2::{Delta, DiffFindOptions, DiffOptions, FileMode, Repository, Tree};
use purlin_graph::{Base, BaseChange, Graph};
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_text::{Document, RelPath};

pub(crate) const DEFAULT_BASE: &str = "HEAD";

#[derive(Default)]
pub(crate) struct Difference {
    /// The changes to sources and manifests.
    pub base: Base,
    pub other_files: Vec<RelPath>,
    pub submodules: Vec<RelPath>,
}

pub(crate) fn difference(
    graph: &Graph,
    buffers: Vec<RelPath>,
    revision: &str,
) -> Result<Difference, Failure> {
    let usage = |message: String| Failure::new(FailureKind::Usage, message);
    let root = graph.snapshot().root().path();
    let repository = Repository::discover(root).map_err(|error| {
        usage(format!("this needs a git repository to compare with: {}", error.message()))
    })?;
    let tree = repository.revparse_single(revision).and_then(|it| it.peel_to_tree()).map_err(|error| {
        let is_unborn = repository.head().is_err();
        let reason = if is_unborn { "this branch has no commit yet" } else { error.message() };
        usage(format!("cannot compare with `{revision}`: {reason}"))
    })?;
    let top = repository.workdir().and_then(|it| it.canonicalize().ok());
    let folder = top.as_ref().and_then(|top| root.strip_prefix(top).ok());
    let folder = folder.ok_or_else(|| usage("the project is not in its repository's working tree".into()))?;
    Revision { repository: &repository, tree, folder, graph }.difference(buffers).map_err(|error| {
        Failure::new(FailureKind::Refused, format!("cannot read `{revision}`: {}", error.message()))
    })
}

struct Revision<'a> {
    repository: &'a Repository,
    tree: Tree<'a>,
    /// The project's root, from the repository's.
    folder: &'a Path,
    graph: &'a Graph,
}

impl Revision<'_> {
    fn difference(&self, buffers: Vec<RelPath>) -> Result<Difference, git2::Error> {
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true);
        if self.folder != Path::new("") {
            options.pathspec(self.folder)?.disable_pathspec_match(true);
        }
        let mut diff =
            self.repository.diff_tree_to_workdir_with_index(Some(&self.tree), Some(&mut options))?;
        diff.find_similar(Some(DiffFindOptions::new().renames(true).for_untracked(true)))?;

        let mut found = Difference::default();
        let inside =
            |path: Option<&Path>| Some(RelPath::new(path?.strip_prefix(self.folder).ok()?.to_str()?));
        // Each file's path now, with its path in the revision.
        let mut paths: BTreeMap<_, _> = buffers.into_iter().map(|path| (path.clone(), path)).collect();
        for delta in diff.deltas() {
            let Some((now, before)) = inside(delta.new_file().path()).zip(inside(delta.old_file().path()))
            else {
                continue;
            };
            if [delta.new_file().mode(), delta.old_file().mode()].contains(&FileMode::Commit) {
                found.submodules.push(now);
            } else if delta.status() == Delta::Renamed && self.graph.role(&now) != self.graph.role(&before) {
                paths.extend([(now.clone(), now), (before.clone(), before)]);
            } else {
                paths.insert(now, before);
            }
        }
        for (now, before) in paths {
            let snapshot = self.graph.snapshot();
            let is_denied = snapshot.root().denies(&now) || snapshot.root().denies(&before);
            let is_ignored = is_denied || (!snapshot.contains(&now) && snapshot.root().join(&now).exists());
            if is_ignored || self.graph.role(&now).is_none() {
                found.other_files.push(now);
            } else {
                found.base.changes.extend(self.change(now, before)?);
            }
        }
        Ok(found)
    }

    fn change(&self, path: RelPath, earlier_path: RelPath) -> Result<Option<BaseChange>, git2::Error> {
        let snapshot = self.graph.snapshot();
        let now = snapshot.read(&path).ok();
        let entry = self.tree.get_path(&self.folder.join(earlier_path.as_str())).ok();
        let blob = entry.map(|entry| self.repository.find_blob(entry.id())).transpose()?;
        let before = blob.map(|blob| Document::from_bytes(blob.content().to_vec())).map(|before| {
            // Git may store a file with other line endings than the working tree has.
            match now.as_ref().map(|now| now.line_ending_at(0)).filter(|it| *it != before.line_ending_at(0)) {
                Some(ending) => Document::new(before.text().replace(before.line_ending_at(0), ending)),
                None => before,
            }
        });
        if path == earlier_path
            && now.is_some_and(|now| before.as_ref().is_some_and(|it| it.text() == now.text()))
        {
            return Ok(None);
        }
        let before = before.map(|before| (earlier_path, before));
        Ok(Some(BaseChange { path: snapshot.contains(&path).then_some(path), before }))
    }
}
