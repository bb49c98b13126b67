//! How the working tree, with its unsaved buffers, differs from a git revision.

use std::collections::BTreeMap;
use std::path::Path;

use git2::{Delta, DiffFile, DiffFindOptions, FileMode, Tree};
use purlin_graph::{Base, BaseChange, Graph};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_text::{Document, RelPath};

use crate::Git;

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
    let git = Git::discover(graph.snapshot().root())
        .map_err(|failure| usage(format!("there is no commit to compare with: {}", failure.message)))?;
    let repository = &git.repository;
    let tree = repository.revparse_single(revision).and_then(|it| it.peel_to_tree()).map_err(|error| {
        let is_unborn = repository.head().is_err();
        let reason =
            if is_unborn { "this branch has no commit yet" } else { crate::git::why_no_revision(&error) };
        usage(format!("cannot compare with `{revision}`: {reason}"))
    })?;
    Revision { git: &git, tree, graph }
        .difference(buffers)
        .map_err(|error| refused(format!("cannot read `{revision}`: {}", error.message())))
}

struct Revision<'a> {
    git: &'a Git,
    tree: Tree<'a>,
    graph: &'a Graph,
}

impl Revision<'_> {
    fn difference(&self, buffers: Vec<RelPath>) -> Result<Difference, git2::Error> {
        let mut options = self.git.diff_options(&RelPath::new(""))?;
        options.include_typechange(true);
        let mut diff =
            self.git.repository.diff_tree_to_workdir_with_index(Some(&self.tree), Some(&mut options))?;
        diff.find_similar(Some(DiffFindOptions::new().renames(true).for_untracked(true)))?;

        let mut found = Difference::default();
        let inside = |file: DiffFile<'_>| self.git.inside(str::from_utf8(file.path_bytes()?).ok()?);
        // Each file's path now, with its path in the revision.
        let mut paths: BTreeMap<_, _> = buffers.into_iter().map(|path| (path.clone(), path)).collect();
        for delta in diff.deltas() {
            let Some((now, before)) = inside(delta.new_file()).zip(inside(delta.old_file())) else {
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
        let entry = self.tree.get_path(Path::new(self.git.spelled(&earlier_path).as_str())).ok();
        let blob = entry.map(|entry| self.git.repository.find_blob(entry.id())).transpose()?;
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
