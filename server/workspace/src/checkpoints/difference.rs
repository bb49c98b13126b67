//! What a command did, from the disk before it and after.
//!
//! A file that comes into view was not always made by the command. Calling it new would let undo delete it.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use purlin_store::ChangeRow;
use purlin_text::{RelPath, Root};

use super::IGNORED;
use super::manifest::{Cursor, Entry, Keeping, Manifest, why_uncopied};
use crate::scan::Layout;

pub(super) struct Moment<'a> {
    pub disk: &'a Manifest,
    pub layout: &'a Layout,
}

/// The files in `named` were looked for before, whether or not they are ignored.
pub(super) fn differences(
    root: &Root,
    before: &Moment,
    after: &Moment,
    named: &HashSet<RelPath>,
    started: SystemTime,
) -> Vec<ChangeRow> {
    let mut changes = Vec::new();
    let mut in_after = Cursor(&after.disk.0);
    for (path, was) in &before.disk.0 {
        let is = in_after.seek(path);
        if is.is_none_or(|is| is.differs_from(was)) {
            changes.push(change(path, Some(was), is));
        }
    }
    let vacated: HashSet<_> = changes.iter().filter_map(|it| Some(it.before?.content)).collect();
    let mut in_before = Cursor(&before.disk.0);
    for (path, is) in after.disk.0.iter().filter(|(path, _)| in_before.seek(path).is_none()) {
        let (place, mut change) = (root.join(path), change(path, None, Some(is)));
        let metadata = place.symlink_metadata().ok();
        let is_old = |time: Option<SystemTime>| time.is_some_and(|time| time < started);
        let mut upwards = std::iter::successors(Some(path.as_str()), |it| Some(it.rsplit_once('/')?.0));
        if !named.contains(path)
            && upwards.any(|it| before.layout.passed_over().contains_key(&RelPath::new(it)))
        {
            if is_old(metadata.and_then(|it| it.modified().ok())) {
                continue;
            }
            change.uncopied = Some(IGNORED.to_owned());
        } else if is_old(metadata.and_then(|it| it.created().ok())) && !vacated.contains(&is.content) {
            change
                .uncopied
                .get_or_insert("it was moved here from a place that checkpoints do not cover".into());
        }
        let is_new = |folder: &&Path| !before.layout.folders.contains(*folder);
        change.new_folders = place.ancestors().skip(1).take_while(is_new).count() as u32;
        changes.push(change);
    }
    changes.extend(unseen_differences(root, before, after));
    changes
}

/// What happened to ignored and denied files, and to whole ignored folders.
fn unseen_differences(root: &Root, before: &Moment, after: &Moment) -> Vec<ChangeRow> {
    let (earlier, later) = (before.layout.passed_over(), after.layout.passed_over());
    let paths = earlier.keys().chain(later.keys().filter(|path| !earlier.contains_key(path)));
    let unseen = paths.filter(|path| before.disk.get(path).or(after.disk.get(path)).is_none());
    let changes = unseen.filter_map(|path| {
        let reason = why_uncopied(root, path).unwrap_or(IGNORED);
        let [was, is] =
            [earlier, later].map(|it| it.get(path).map(|it| Entry::unread(it, Keeping::SwitchedOff)));
        let is_named = was != is && (was.is_some() || reason != IGNORED) && !root.join(path).is_dir();
        is_named.then(|| ChangeRow {
            uncopied: Some(reason.to_owned()),
            ..change(path, was.as_ref(), is.as_ref())
        })
    });
    changes.collect()
}

fn change(path: &RelPath, before: Option<&Entry>, after: Option<&Entry>) -> ChangeRow {
    ChangeRow {
        path: path.to_string(),
        before: before.map(Entry::version),
        after: after.map(Entry::version),
        new_folders: 0,
        uncopied: before.into_iter().chain(after).find_map(|it| it.keeping.why_uncopied()).map(str::to_owned),
        is_undone: false,
    }
}
