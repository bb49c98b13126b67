//! The files that differ from HEAD.

use git2::{Status, StatusEntry, StatusOptions};
use purlin_protocol::failure::Failure;
use purlin_protocol::git::{FileState, GitChange};

use super::{Git, unreadable};

const STAGED: Status = Status::INDEX_NEW
    .union(Status::INDEX_MODIFIED)
    .union(Status::INDEX_DELETED)
    .union(Status::INDEX_RENAMED)
    .union(Status::INDEX_TYPECHANGE);

impl Git {
    /// Sorted by path. As in git, a move is a rename only once it is staged.
    pub fn status(&self) -> Result<Vec<GitChange>, Failure> {
        let mut options = StatusOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).renames_head_to_index(true);
        if !self.folder.as_str().is_empty() {
            options.pathspec(self.folder.as_str()).map_err(unreadable)?.disable_pathspec_match(true);
        }
        let entries = self.repository.statuses(Some(&mut options)).map_err(unreadable)?;
        let mut changes: Vec<_> = entries.iter().filter_map(|entry| self.change(&entry)).collect();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    fn change(&self, entry: &StatusEntry<'_>) -> Option<GitChange> {
        let delta = entry.head_to_index().or_else(|| entry.index_to_workdir())?;
        let (path, mut status) = (self.shown(delta.new_file().path_bytes())?, entry.status());
        if status.is_wt_deleted() && self.is_left_out(&path) {
            status.remove(Status::WT_DELETED);
        }
        let state = match status {
            _ if status.is_empty() => return None,
            _ if status.is_conflicted() => FileState::Conflicted,
            _ if status.is_index_deleted() || status.is_wt_deleted() => FileState::Deleted,
            _ if status.is_index_renamed() => FileState::Renamed,
            _ if status.is_index_new() => FileState::Added,
            _ if status.is_wt_new() => FileState::Untracked,
            _ => FileState::Modified,
        };
        let moved_from = self.shown(delta.old_file().path_bytes()).filter(|_| status.is_index_renamed());
        Some(GitChange {
            path: path.to_string(),
            state,
            moved_from: moved_from.map(|path| path.to_string()),
            staged: status.intersects(STAGED),
            unstaged: !STAGED.contains(status),
        })
    }
}
