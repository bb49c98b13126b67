//! The commits that changed a file or a folder, the latest first.
//!
//! libgit2's own walk sorts the whole history before it gives the first commit. This one reads only as far as it
//! must, and like git it follows a merge down one side if the file came from there unchanged.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use git2::{Commit, Delta, Diff, DiffFindOptions, ObjectType, Oid};
use purlin_protocol::failure::Failure;
use purlin_protocol::git::{GitLogParams, GitLogReport};
use purlin_text::RelPath;

use super::{Git, describe, lossy, stop_if, unreadable};

const DEFAULT_LIMIT: u32 = 100;
/// The most commits that one request looks at and does not give.
const MAX_PASSED: usize = 20_000;
/// The same from before a file was made, where only an earlier file of that name could be found.
const MAX_PASSED_BEFORE_BIRTH: usize = 500;

/// A commit that the walk has yet to look at.
struct Visit<'r> {
    commit: Commit<'r>,
    /// The file's name there, from the top of the repository. Empty for every commit.
    path: RelPath,
    /// The ids of the trees on the way to the file, then its own. It stops short if there is no such file.
    trail: Vec<Entry>,
}

/// An id and a mode.
type Entry = (Oid, i32);

impl Visit<'_> {
    fn entry(&self) -> Option<Entry> {
        self.trail.get(self.path.as_str().split('/').count()).copied()
    }
}

impl Git {
    /// The report has no `text` yet.
    pub fn log(
        &self,
        params: &GitLogParams,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<GitLogReport, Failure> {
        let wanted = self.path(params.path.as_deref())?;
        let start = match &params.revision {
            Some(revision) => Some(self.commit(revision)?),
            None => self.head().map_err(unreadable)?,
        };
        let Some(start) = start else { return Ok(GitLogReport::default()) };
        let mut first = self.visit(start, self.spelled(&wanted), &[]).map_err(unreadable)?;
        let is_new =
            first.entry().is_none() && params.revision.is_none() && self.root.join(&wanted).is_file();
        if is_new {
            let tree = first.commit.tree().map_err(unreadable)?;
            let staged = self.repository.diff_tree_to_index(Some(&tree), None, None);
            if let Some(old) = staged.and_then(|diff| earlier_name(diff, &first.path)).map_err(unreadable)? {
                first = self.visit(first.commit, old, &[]).map_err(unreadable)?;
            }
        }
        let limit = params.limit.unwrap_or(DEFAULT_LIMIT) as usize;
        self.walk(first, limit, is_new, is_cancelled).map_err(unreadable)
    }

    fn walk<'r>(
        &'r self,
        first: Visit<'r>,
        limit: usize,
        is_new: bool,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<GitLogReport, git2::Error> {
        let mut report = GitLogReport::default();
        let mut seen = HashSet::from([first.commit.id()]);
        // By time, and of two from the same second the one that was met first.
        let mut queue = BTreeMap::from([((0, Reverse(0)), first)]);
        let (mut passed, mut passed_before_birth) = (0, 0);
        while let Some((_, visit)) = queue.pop_last() {
            stop_if(is_cancelled)?;
            let (is_change, parents) = self.step(&visit)?;
            if is_change {
                report.commits.push(describe(&visit.commit));
            } else {
                let is_born = is_new || !report.commits.is_empty();
                passed_before_birth =
                    if is_born && visit.entry().is_none() { passed_before_birth + 1 } else { 0 };
                passed += 1;
            }
            if report.commits.len() > limit
                || passed > MAX_PASSED
                || passed_before_birth > MAX_PASSED_BEFORE_BIRTH
            {
                report.commits.truncate(limit);
                return Ok(GitLogReport { more: true, ..report });
            }
            report.more |= parents.is_empty() && visit.commit.header_field_bytes("parent").is_ok();
            for parent in parents {
                if seen.insert(parent.commit.id()) {
                    queue.insert((parent.commit.time().seconds(), Reverse(seen.len())), parent);
                }
            }
        }
        Ok(report)
    }

    /// Whether the commit changed the file, and the parents to go on with. A shallow clone lacks some.
    fn step<'r>(&'r self, visit: &Visit<'r>) -> Result<(bool, Vec<Visit<'r>>), git2::Error> {
        let is_filtered = !visit.path.as_str().is_empty();
        let mut parents = Vec::new();
        for parent in visit.commit.parent_ids().filter_map(|id| self.repository.find_commit(id).ok()) {
            let parent = self.visit(parent, visit.path.clone(), &visit.trail)?;
            if is_filtered && parent.entry() == visit.entry() {
                return Ok((false, vec![parent]));
            }
            parents.push(parent);
        }
        let is_file = visit.entry().is_some_and(|(_, mode)| mode != i32::from(git2::FileMode::Tree));
        for parent in parents.iter_mut().filter(|parent| is_file && parent.entry().is_none()) {
            let (before, after) = (parent.commit.tree()?, visit.commit.tree()?);
            let diff = self.repository.diff_tree_to_tree(Some(&before), Some(&after), None)?;
            if let Some(old) = earlier_name(diff, &visit.path)? {
                *parent = self.visit(parent.commit.clone(), old, &[])?;
            }
        }
        Ok((!is_filtered || !parents.is_empty() || visit.entry().is_some(), parents))
    }

    /// `known` is a child's trail. Most commits leave the file's folders alone, and those are not read again.
    fn visit<'r>(
        &self,
        commit: Commit<'r>,
        path: RelPath,
        known: &[Entry],
    ) -> Result<Visit<'r>, git2::Error> {
        let mut trail = vec![(commit.tree_id(), 0)];
        for (depth, name) in path.as_str().split('/').filter(|name| !name.is_empty()).enumerate() {
            if known.get(depth) == Some(&trail[depth]) {
                trail.extend(&known[depth + 1..]);
                break;
            }
            let tree = self.repository.find_tree(trail[depth].0)?;
            let Some(entry) = tree.get_name(name) else { break };
            let is_folder = entry.kind() == Some(ObjectType::Tree);
            if !is_folder && depth + 1 < path.as_str().split('/').count() {
                break;
            }
            trail.push((entry.id(), entry.filemode()));
        }
        Ok(Visit { commit, path, trail })
    }
}

fn earlier_name(mut diff: Diff<'_>, path: &RelPath) -> Result<Option<RelPath>, git2::Error> {
    diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;
    let mut renames = diff.deltas().filter(|delta| delta.status() == Delta::Renamed);
    let rename = renames.find(|delta| delta.new_file().path_bytes() == Some(path.as_str().as_bytes()));
    Ok(rename.and_then(|delta| delta.old_file().path_bytes()).map(|old| RelPath::new(&lossy(old))))
}
